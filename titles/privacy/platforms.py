"""Rosters, former ids and organisers' requests, in an erasure and in an export."""

from collections.abc import Iterable, Mapping
from typing import Any

from django.db.models import Q

from registry.intake.masks import keep_erased
from registry.models import Account, FormerId, Installation, Organiser, Request
from registry.scoring.members import typed_key
from registry.scoring.ranking import Member
from registry.scoring.scrubbing import ERASED


def forget_at_platforms(accounts: list[Account], stand_ins: Mapping[Organiser, Mapping[str, Member]]) -> None:
    """Before the accounts lose their keys."""
    secret = Installation.get().erasure_key
    for organiser, theirs in stand_ins.items():
        former = FormerId.objects.filter(account__in=[a for a in accounts if a.organiser == organiser])
        # An id that someone else has taken since is no longer theirs.
        free = [one for one in former if not organiser.accounts.filter(key=one.key).exists()]
        for one in free:
            keep_erased(secret, organiser, one.key, theirs[one.account.key])
        keys = {*theirs, *(one.key for one in free)}
        former.delete()
        organiser.roster.filter(key__in=keys).delete()
        links = organiser.requests.filter(kind=Request.Kind.LINK)
        to_them = [request.pk for request in links if typed_key(request.wanted) in keys]
        about = organiser.requests.filter(Q(key__in=keys) | Q(pk__in=to_them))
        about.update(key="", player_ref=ERASED, wanted="", reason="", answer="")


def held_at_platforms(accounts: Iterable[Account]) -> list[dict[str, Any]]:
    return [
        {
            "organiser": account.organiser.name,
            "roster": list(account.organiser.roster.filter(key=account.key).values("player_ref", "name", "country")),
            "former_ids": [{"id": one.key[1:], "until": one.until} for one in account.former_ids.all()],
            "requests": list(
                account.organiser.requests.filter(key=account.key).values(
                    "kind", "wanted", "reason", "status", "answer"
                )
            ),
        }
        for account in accounts
    ]
