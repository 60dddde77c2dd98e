"""Rosters, former ids and organisers' requests, in an erasure and in an export."""

from collections.abc import Iterable, Mapping
from typing import Any

from django.db.models import Q

from registry.intake.erased_ids import store_erased
from registry.models import Account, DetailSource, FormerId, Organiser, Request
from registry.scoring.members import account_key, typed_key
from registry.scoring.ranking import Member
from registry.scoring.scrubbing import ERASED


def forget_at_platforms(accounts: list[Account], stand_ins: Mapping[Organiser, Mapping[str, Member]]) -> None:
    """Before the accounts lose their keys."""
    for organiser, theirs in stand_ins.items():
        former = FormerId.objects.filter(account__in=[a for a in accounts if a.organiser == organiser])
        # An id that someone else has taken since is no longer theirs, but still leads to them in the files of its time.
        taken = {one for one in former if organiser.accounts.filter(key=one.key).exists()}
        free = [one for one in former if one not in taken]
        store_erased({(organiser.pk, one.key): theirs[one.account.key] for one in free})
        store_erased({(organiser.pk, account_key(who)): who for who in (theirs[one.account.key] for one in taken)})
        keys = {*theirs, *(one.key for one in free)}
        former.exclude(pk__in=[one.pk for one in taken]).delete()
        links = organiser.requests.filter(kind=Request.Kind.LINK)
        to_them = [request.pk for request in links if typed_key(request.wanted) in keys]
        about = organiser.requests.filter(Q(key__in=keys) | Q(pk__in=to_them))
        about.update(key="", player_ref=ERASED, wanted="", reason="", answer="")


def _from_roster(account: Account) -> list[dict[str, str]]:
    given = {
        detail: getattr(account, detail) if getattr(account, f"{detail}_source") == DetailSource.ROSTER else ""
        for detail in ("name", "country")
    }
    return [{"player_ref": account.player_ref, **given}] if any(given.values()) else []


def held_at_platforms(accounts: Iterable[Account]) -> list[dict[str, Any]]:
    return [
        {
            "organiser": account.organiser.name,
            "roster": _from_roster(account),
            "former_ids": [{"id": one.key[1:], "until": one.until} for one in account.former_ids.all()],
            "requests": list(
                account.organiser.requests.filter(key=account.key).values(
                    "kind", "wanted", "reason", "status", "answer"
                )
            ),
        }
        for account in accounts
    ]
