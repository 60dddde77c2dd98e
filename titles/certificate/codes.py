"""A certificate's code names a player, a title and its date, and is signed. Nothing is stored."""

import base64
import datetime as dt
import re
from typing import NamedTuple

from django.utils.crypto import constant_time_compare, salted_hmac

from registry.models import Installation
from titles.models import Standing
from titles.rules.replay import TITLES, Title

_CODE = re.compile(r"([0-9OI]{1,15})(W[A-Z01]{3,4}?)([0-9OI]{8})([A-Z0-9]{8})")
# Each part has only one of the two that look alike.
_AS_DIGITS, _AS_LETTERS = str.maketrans("OI", "01"), str.maketrans("018", "OIB")


class Claim(NamedTuple):
    """What a certificate claims: that a player won a title on a day."""

    player_id: int
    title: Title
    won_on: dt.date

    @property
    def code(self) -> str:
        return self.code_at(Installation.get())

    def code_at(self, site: Installation) -> str:
        text = f"{self.player_id}-{self.title.name}-{self.won_on:%Y%m%d}"
        # Signed with a key that stays with the data, since printed certificates outlive any secret key.
        signature = salted_hmac("certificate", text, site.erasure_key, algorithm="sha256").digest()
        return f"{text}-{base64.b32encode(signature).decode()[:8]}"


def claims(standing: Standing | None) -> list[Claim]:
    """Every title that stands today, highest first."""
    dated = [(title, getattr(standing, title.date_field, None)) for title in reversed(TITLES)]
    return [Claim(standing.pk, title, won_on) for title, won_on in dated if standing and won_on]


def read_code(typed: str) -> Claim | None:
    """The claim in a code, or None unless we signed it. It may be typed with its address, or with any separators."""
    last = typed.partition("?")[0].strip().strip("/.").rpartition("/")[2]
    if not (match := _CODE.fullmatch(re.sub("[^A-Z0-9]", "", last.upper()))):
        return None
    number, day = (part.translate(_AS_DIGITS) for part in (match[1], match[3]))
    letters, signature = (part.translate(_AS_LETTERS) for part in (match[2], match[4]))
    try:
        claim = Claim(int(number), Title[letters], dt.date.fromisoformat(day))
    except (KeyError, ValueError):
        return None
    return claim if claim.title and constant_time_compare(claim.code[-8:], signature) else None
