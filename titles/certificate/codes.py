"""A certificate's code names a player, a title and its date, and is signed. Nothing is stored."""

import base64
import datetime as dt
import re
from typing import NamedTuple

from django.utils.crypto import constant_time_compare, salted_hmac

from registry.models import Installation
from titles.models import Standing
from titles.rules.replay import TITLES, Title

_CODE = re.compile(r"([0-9]{1,15})-(WOTP|WOBM|WOBIM)-([0-9]{8})-[A-Z2-7]{8}")


class Claim(NamedTuple):
    player_id: int
    title: Title
    won_on: dt.date

    @property
    def code(self) -> str:
        text = f"{self.player_id}-{self.title.name}-{self.won_on:%Y%m%d}"
        # Signed with a key that stays with the data, since printed certificates outlive any secret key.
        signature = salted_hmac("certificate", text, Installation.get().erasure_key, algorithm="sha256").digest()
        return f"{text}-{base64.b32encode(signature).decode()[:8]}"


def claims(standing: Standing | None) -> list[Claim]:
    """Every title that stands today, highest first."""
    dated = [(title, getattr(standing, title.date_field, None)) for title in reversed(TITLES)]
    return [Claim(standing.pk, title, won_on) for title, won_on in dated if standing and won_on]


def read_code(typed: str) -> Claim | None:
    """None unless we made it."""
    code = "".join(typed.split()).upper()
    if not (match := _CODE.fullmatch(code)):
        return None
    try:
        claim = Claim(int(match[1]), Title[match[2]], dt.date.fromisoformat(match[3]))
    except ValueError:
        return None
    return claim if constant_time_compare(claim.code, code) else None
