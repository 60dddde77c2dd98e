"""Writes awards and their reversals. Only inside a change; the caller refreshes the standings."""

import datetime as dt
from collections.abc import Sequence
from typing import NamedTuple

from registry import bulk, clock
from registry.formats.members import account_key
from registry.models import Organiser
from registry.scoring.awards import Award
from registry.services.accounts import open_accounts
from titles.models import Entry
from titles.renaming import forget_details

_COLUMNS = (
    "account_id", "kind", "amount", "counts_from", "recorded_at", "cause",
    "submission_id", "field", "place", "tied", "field_size",
)  # fmt: skip


class Posting(NamedTuple):
    submission_id: int
    end_date: dt.date
    awards: Sequence[Award]


def post(organiser: Organiser, postings: Sequence[Posting]) -> set[int]:
    """Returns the players concerned. The unique cause makes a second posting fail, whatever the caller missed."""
    accounts = open_accounts(organiser, ((a.member, p.end_date) for p in postings for a in p.awards))
    now, kind, rows = clock.now(), Entry.Kind.AWARD.value, []
    for submission_id, day, awards in postings:
        for who, placing, points in awards:
            account_id = accounts[account_key(who)].account_id
            cause = f"a{submission_id}.{account_id}"
            working = placing.entrant.field, placing.place, placing.tied, placing.field_size
            rows.append((account_id, kind, points, day, now, cause, submission_id, *working))
    bulk.insert(Entry, _COLUMNS, rows)
    return {known.player_id for known in accounts.values()}


def reverse(submission_ids: Sequence[int]) -> set[int]:
    """Cancels each award on its own date, so that it counts as never made."""
    if not submission_ids:
        return set()
    awards = Entry.objects.filter(submission_id__in=submission_ids, kind=Entry.Kind.AWARD).order_by("pk")
    found = list(awards.values_list("account__player_id", "pk", "account_id", "amount", "counts_from", *_COLUMNS[6:]))
    now, kind = clock.now(), Entry.Kind.REVERSAL.value
    rows = [(account, kind, -amount, day, now, f"r{pk}", *rest) for _, pk, account, amount, day, *rest in found]
    bulk.insert(Entry, _COLUMNS, rows)
    forget_details(submission_ids)
    return {row[0] for row in found}
