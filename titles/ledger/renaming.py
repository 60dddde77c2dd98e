"""A reversed result counts as never sent, so the name or the country that it gave a player goes with it."""

import datetime as dt
from collections.abc import Sequence
from functools import cache

from django.db.models import F, Q

from registry.models import Account, Player, Submission
from registry.players.accounts import index_names
from registry.scoring.countries import country_code
from registry.scoring.members import account_key
from registry.scoring.names import name_key, very_different
from registry.scoring.ranking import Member
from titles.models import Entry

_LOOKED_BACK = 20


def forget_details(submission_ids: Sequence[int]) -> None:
    """Only inside a change. They fall back to the latest other result in force."""

    theirs = Q(account__home__name_from=F("counts_from")) | Q(account__home__country_from=F("counts_from"))
    named_here = Entry.objects.filter(theirs, submission__in=submission_ids, kind=Entry.Kind.AWARD)
    _forget(set(named_here.values_list("account_id", "counts_from")), submission_ids)


def forget_opening_details(account_ids: Sequence[int], cut_off: dt.date) -> None:
    """The same for opening balances that have been undone. Most of those players have nothing to fall back to."""
    earned = Entry.objects.filter(account__in=account_ids, submission__status=Submission.Status.POSTED)
    _forget({(pk, cut_off) for pk in earned.values_list("account_id", flat=True)}, ())
    others = Player.objects.filter(own_accounts__in=account_ids).exclude(own_accounts__in=earned.values("account"))
    others.filter(name_from=cut_off).update(name_from=None)
    others.filter(country_from=cut_off).update(country_from=None, country="")


def _forget(named_on: set[tuple[int, dt.date]], reversed_ids: Sequence[int]) -> None:
    @cache
    def members(submission_id: int) -> dict[str, Member]:
        entrants = Submission.objects.get(pk=submission_id).ranking.entrants
        return {account_key(who): who for entrant in entrants for who in entrant.members}

    for account_id, day in named_on:
        account = Account.objects.select_related("home").get(pk=account_id)
        others = account.entries.filter(submission__status=Submission.Status.POSTED).exclude(
            submission__in=reversed_ids
        )
        latest = others.order_by("-counts_from").values_list("counts_from", "submission_id")[:_LOOKED_BACK]
        _fall_back(account, day, [(on, members(pk)[account.key]) for on, pk in latest])


def _fall_back(account: Account, day: dt.date, seen: list[tuple[dt.date, Member]]) -> None:
    player = account.home
    # As when they were posted, a wholly different name is taken for a mistyped id.
    first = next((who.name for _, who in reversed(seen) if who.name), "")
    seen = [(on, who) for on, who in seen if not very_different(first, who.name)]
    if player.name_from == day:
        # With nothing to fall back to, the name stays, but gives way to any other.
        player.name_from, player.name = max(
            ((on, who.name) for on, who in seen if who.name), default=(None, player.name)
        )
        if player.name_from and player.name != account.name:
            account.name, account.name_key = player.name, name_key(player.name)
            account.save()
    if player.country_from == day:
        countries = [(on, code) for on, who in seen if (code := country_code(who.country))]
        player.country_from, player.country = max(countries, default=(None, player.country if account.cut_off else ""))
    player.save()
    index_names([account.player_id])
