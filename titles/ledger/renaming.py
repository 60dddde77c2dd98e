"""A reversed result counts as never sent, so the name or the country that it gave a player goes with it."""

import datetime as dt
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import groupby
from operator import itemgetter
from typing import Any

from django.db.models import F, Q

from registry.core import bulk
from registry.models import Account, Player, Submission
from registry.players.accounts import index_names
from registry.scoring.countries import country_code
from registry.scoring.members import account_key
from registry.scoring.names import name_key, very_different
from registry.scoring.packing import unpack_ranking
from titles.models import Entry

_LOOKED_BACK = 20

Details = tuple[str, str, str, str, dt.date]  # a member's key, id, name and country, and their result's date


def forget_details(submission_ids: Sequence[int], restated: Iterable[Details] = ()) -> None:
    """Only inside a change. They fall back to the latest other result in force.

    A correction is about to give again those that are `restated`, and that is most of them.
    """
    theirs = Q(account__home__name_from=F("counts_from")) | Q(account__home__country_from=F("counts_from"))
    named_here = Entry.objects.filter(theirs, submission__in=submission_ids, kind=Entry.Kind.AWARD)
    again = {(key, day): (name, country_code(country)) for key, _, name, country, day in restated}
    stored = (f"account__home__{column}" for column in ("name_from", "name", "country_from", "country"))
    going = set()
    for pk, key, day, name_from, name, country_from, country in named_here.values_list(
        "account_id", "account__key", "counts_from", *stored
    ):
        new_name, new_country = again.get((key, day), (None, None))
        if (name_from == day and name != new_name) or (country_from == day and country != new_country):
            going.add((pk, day))
    _forget(going, submission_ids)


def forget_opening_details(account_ids: Sequence[int], cut_off: dt.date) -> None:
    """The same for opening balances that have been undone. Most of those players have nothing to fall back to."""
    earned = Entry.objects.filter(account__in=account_ids, submission__status=Submission.Status.POSTED)
    _forget({(pk, cut_off) for pk in earned.values_list("account_id", flat=True)}, ())
    others = Player.objects.filter(own_accounts__in=account_ids).exclude(own_accounts__in=earned.values("account"))
    others.filter(name_from=cut_off).update(name_from=None)
    others.filter(country_from=cut_off).update(country_from=None, country="")


def _forget(named_on: set[tuple[int, dt.date]], reversed_ids: Sequence[int]) -> None:
    @cache
    def countries(submission_id: int) -> dict[str, str]:
        packed = Submission.objects.values_list("packed_ranking", flat=True).get(pk=submission_id)
        return {account_key(who): who.country for entrant in unpack_ranking(packed).entrants for who in entrant.members}

    renamed, reversed_here = set(), bulk.among("s.id", reversed_ids)
    accounts = Account.objects.select_related("home").in_bulk({pk for pk, _ in named_on})
    for account, day in ((accounts[pk], day) for pk, day in sorted(named_on)):
        player, seen = account.home, _latest_results(account, *reversed_here)
        # As when they were posted, a wholly different name is taken for a mistyped id.
        first = next((name for *_, name in reversed(seen) if name), "")
        seen = [result for result in seen if not very_different(first, result[2])]
        if player.name_from == day and _fall_back_to_name(account, [(on, name) for on, _, name in seen if name]):
            renamed.add(account.player_id)
        if player.country_from == day:
            # A day at a time, since only the ranking has the country, and the latest nearly always gives one.
            each_day = (
                [(on, code) for _, pk, _ in results if (code := country_code(countries(pk)[account.key]))]
                for on, results in groupby(seen, itemgetter(0))
            )
            nothing = (None, player.country if account.cut_off else "")
            player.country_from, player.country = max(next(filter(None, each_day), []), default=nothing)
        player.save()
    index_names(renamed)


def _latest_results(account: Account, left_out: str, parameters: list[Any]) -> list[tuple[dt.date, int, str]]:
    """Those in force that paid it, latest first: the date, the key, and the name as written there."""
    return bulk.fetch(
        "SELECT e.counts_from, s.id, (SELECT COALESCE(MAX(p.name), '') FROM registry_participant p"
        " JOIN registry_appearance a ON a.participant_id = p.id AND a.submission_id = s.id"
        " WHERE p.organiser_id = %s AND p.key = %s)"
        " FROM titles_entry e JOIN registry_submission s ON s.id = e.submission_id"
        f" WHERE e.account_id = %s AND s.status = 'posted' AND NOT {left_out}"
        f" ORDER BY e.counts_from DESC LIMIT {_LOOKED_BACK}",
        [account.organiser_id, account.key, account.pk, *parameters],
    )


def _fall_back_to_name(account: Account, names: list[tuple[dt.date, str]]) -> bool:
    """With nothing to fall back to, the name stays, but gives way to any other. Returns whether it changed."""
    player, before = account.home, (account.home.name, account.name)
    player.name_from, player.name = max(names, default=(None, player.name))
    if player.name_from and player.name != account.name:
        account.name, account.name_key = player.name, name_key(player.name)
        account.save()
    return before != (player.name, account.name)
