"""A reversed result counts as never sent, so the name or the country that it gave a player goes with it."""

import datetime as dt
from collections.abc import Iterable, Sequence

from django.db.models import F, Q

from registry.models import Account, Player, Submission
from registry.players.accounts import index_names
from registry.players.appearances import seats_of
from registry.scoring.countries import country_code
from registry.scoring.names import name_key, very_different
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
    renamed = set()
    accounts = Account.objects.select_related("home").in_bulk({pk for pk, _ in named_on})
    for account, day in ((accounts[pk], day) for pk, day in sorted(named_on)):
        player, seen = account.home, _latest_results(account, reversed_ids)
        # As when they were posted, a wholly different name is taken for a mistyped id.
        first = next((name for _, name, _ in reversed(seen) if name), "")
        seen = [result for result in seen if not very_different(first, result[1])]
        if player.name_from == day and _fall_back_to_name(account, [(on, name) for on, name, _ in seen if name]):
            renamed.add(account.player_id)
        if player.country_from == day:
            given = [(on, code) for on, _, country in seen if (code := country_code(country))]
            player.country_from, player.country = max(given, default=(None, player.country if account.cut_off else ""))
        player.save()
    index_names(renamed)


def _latest_results(account: Account, left_out: Sequence[int]) -> list[tuple[dt.date, str, str]]:
    """Those in force that paid it, latest first: the date, and the name and the country as written there."""
    paid = account.entries.filter(submission__status=Submission.Status.POSTED).exclude(submission__in=left_out)
    latest = list(paid.order_by("-counts_from").values_list("submission", flat=True)[:_LOOKED_BACK])
    seats = seats_of(Account.objects.filter(pk=account.pk)).filter(result__in=latest)
    return list(seats.values_list("end_date", "spelling__name", "spelling__country"))


def _fall_back_to_name(account: Account, names: list[tuple[dt.date, str]]) -> bool:
    """With nothing to fall back to, the name stays, but gives way to any other. Returns whether it changed."""
    player, before = account.home, (account.home.name, account.name)
    player.name_from, player.name = max(names, default=(None, player.name))
    if player.name_from and player.name != account.name:
        account.name, account.name_key = player.name, name_key(player.name)
        account.save()
    return before != (player.name, account.name)
