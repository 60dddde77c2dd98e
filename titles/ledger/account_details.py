"""Takes back the name or the country that a reversed result gave an account, since it now counts as never sent."""

import datetime as dt
from collections.abc import Iterable, Sequence

from django.db.models import F, Q

from registry.accounts.appearances import seats_of
from registry.accounts.details import index_names, refresh_details, show_details
from registry.models import Account, DetailSource, Submission
from registry.scoring.countries import country_code
from registry.scoring.names import name_key, very_different
from titles.models import Entry

_LOOKED_BACK = 20

Details = tuple[str, str, str, str, dt.date]  # a member's key, id, name and country, and their result's date


def forget_details(submission_ids: Sequence[int], restated: Iterable[Details] = ()) -> None:
    """Each account that these results named falls back to its latest other result. Only inside a change.

    It leaves alone the details that are `restated`: a correction is about to give those again.
    """
    theirs = Q(account__name_from=F("counts_from")) | Q(account__country_from=F("counts_from"))
    named_here = Entry.objects.filter(theirs, submission__in=submission_ids, kind=Entry.Kind.AWARD)
    again = {(key, day): (name, country_code(country)) for key, _, name, country, day in restated}
    stored = (f"account__{column}" for column in ("key", "name_from", "name", "country_from", "country"))
    going = set()
    for pk, day, key, name_from, name, country_from, country in named_here.values_list(
        "account_id", "counts_from", *stored
    ):
        new_name, new_country = again.get((key, day), (None, None))
        if (name_from == day and name != new_name) or (country_from == day and country != new_country):
            going.add((pk, day))
    _forget(going, submission_ids)


def forget_opening_details(account_ids: Sequence[int], cut_off: dt.date) -> None:
    """Takes back the details that undone opening balances gave. Most such accounts have nothing to fall back to."""
    earned = Entry.objects.filter(account__in=account_ids, submission__status=Submission.Status.POSTED)
    _forget({(pk, cut_off) for pk in earned.values_list("account_id", flat=True)}, ())
    others = Account.objects.filter(pk__in=account_ids).exclude(pk__in=earned.values("account"))
    others.filter(name_from=cut_off).update(name_source=DetailSource.SEEN, name_from=None)
    others.filter(country_from=cut_off).update(country_source=DetailSource.SEEN, country_from=None, country="")
    index_names(show_details(set(others.values_list("player", flat=True))))


def _forget(named_on: set[tuple[int, dt.date]], reversed_ids: Sequence[int]) -> None:
    """Takes back the names and countries that accounts were given on these days.

    With nothing to fall back to, a name stays, but gives way to any other. So does an opening balance's country.
    """
    accounts = Account.objects.in_bulk({pk for pk, _ in named_on})
    for account, day in ((accounts[pk], day) for pk, day in sorted(named_on)):
        seen = _latest_results(account, reversed_ids)
        # As when they were posted, a wholly different name is taken for a mistyped id.
        first = next((name for _, name, _ in reversed(seen) if name), "")
        seen = [result for result in seen if not very_different(first, result[1])]
        if account.name_from == day:
            names = [(on, name) for on, name, _ in seen if name]
            account.name_from, name = max(names, default=(account.cut_off, account.name))
            account.name_source = DetailSource.RESULT if account.name_from else DetailSource.SEEN
            if name != account.name:
                account.name, account.name_key = name, name_key(name)
        if account.country_from == day:
            given = [(on, code) for on, _, country in seen if (code := country_code(country))]
            left = account.country if account.cut_off else ""
            account.country_from, account.country = max(given, default=(None, left))
            account.country_source = DetailSource.RESULT if account.country_from else DetailSource.SEEN
        account.save()
    refresh_details({account.player_id for account in accounts.values()})


def _latest_results(account: Account, left_out: Sequence[int]) -> list[tuple[dt.date, str, str]]:
    """The posted results that paid an account, latest first: the date, and the name and country written there."""
    paid = account.entries.filter(submission__status=Submission.Status.POSTED).exclude(submission__in=left_out)
    latest = list(paid.order_by("-counts_from").values_list("submission", flat=True)[:_LOOKED_BACK])
    seats = seats_of(Account.objects.filter(pk=account.pk)).filter(result__in=latest)
    return list(seats.values_list("end_date", "spelling__name", "spelling__country"))
