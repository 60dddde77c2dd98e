"""Writes awards and their reversals. Only inside a change; the caller refreshes the standings."""

import datetime as dt
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from registry.accounts.details import name_earners
from registry.core import bulk, clock
from registry.models import Organiser
from registry.scoring.members import account_key
from registry.scoring.ranking import Placing, paid_awards
from titles.ledger.renaming import Details, forget_details
from titles.models import Entry

_COLUMNS = (
    "account_id", "kind", "amount", "counts_from", "recorded_at", "cause",
    "submission_id", "field", "place", "tied", "field_size",
)  # fmt: skip


# A member's key, id, name and country; the points; then the field, the place, how many tied, and the field's size.
Line = tuple[str, str, str, str, int, str, int | None, int, int]


class Posting(NamedTuple):
    submission_id: int
    end_date: dt.date
    lines: Sequence[Line]


def lines_of(placings: Iterable[Placing]) -> list[Line]:
    """Plain tuples, since a bulk load keeps millions of them on disk between its passes."""
    return [
        (account_key(who), who.id, who.name, who.country, points, at.entrant.field, at.place, at.tied, at.field_size)
        for who, at, points in paid_awards(placings)
    ]


def post(organiser: Organiser, postings: Sequence[Posting]) -> set[int]:
    """Returns the players concerned. The unique cause makes a second posting fail, whatever the caller missed."""
    accounts = name_earners(organiser, ((*line[:4], day) for _, day, lines in postings for line in lines))
    now, kind, rows = clock.now(), Entry.Kind.AWARD.value, []
    for submission_id, day, lines in postings:
        for key, _, _, _, points, *placing in lines:
            account_id = accounts[key][0]
            rows.append((account_id, kind, points, day, now, f"a{submission_id}.{account_id}", submission_id, *placing))
    bulk.insert(Entry, _COLUMNS, rows)
    return {known.player_id for known in accounts.values()}


def reverse(submission_ids: Sequence[int], restated: Iterable[Details] = ()) -> set[int]:
    """Cancels each award on its own date, so that it counts as never made. `restated` is as for `forget_details`."""
    if not submission_ids:
        return set()
    awards = Entry.objects.filter(submission_id__in=submission_ids, kind=Entry.Kind.AWARD).order_by("pk")
    found = list(awards.values_list("account__player_id", "pk", "account_id", "amount", "counts_from", *_COLUMNS[6:]))
    now, kind = clock.now(), Entry.Kind.REVERSAL.value
    rows = [(account, kind, -amount, day, now, f"r{pk}", *rest) for _, pk, account, amount, day, *rest in found]
    bulk.insert(Entry, _COLUMNS, rows)
    forget_details(submission_ids, restated)
    return {row[0] for row in found}


def taken_back(submission_ids: Iterable[int]) -> Iterator[tuple[int, dt.date, int]]:
    """What reversing these results would take from each player, as `what_if.with_points` takes it."""
    for some in bulk.chunks(submission_ids):
        awards = Entry.objects.filter(submission__in=some, kind=Entry.Kind.AWARD)
        for player, day, amount in awards.values_list("account__player", "counts_from", "amount"):
            yield player, day, -amount
