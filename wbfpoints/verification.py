"""Replays the ledger and Wizard's months, and names every way in which what is stored differs. A job does it daily."""

from collections.abc import Callable, Iterator
from itertools import islice

from django.db import connection
from django.db.models import Count, F

from registry.core import bulk, clock, jobs
from registry.models import EventPart, Installation, Submission
from registry.scoring.points import two_decimals
from titles.models import BalanceCount
from titles.rules.replay import Position, Title
from titles.rules.sql import balance_counts
from titles.standings import histories
from titles.standings.schemes import applied_year_starts, scheme_book
from titles.wizard.months import check_months

_LABELS = {
    "title_since": "date of the title",
    "wotp_on": "date of WOTP",
    "wobm_on": "date of WOBM",
    "wobim_on": "date of WOBIM",
    "last_day": "date of the latest points",
}


def verify(progress: Callable[[str], None] = lambda message: None) -> Iterator[str]:
    with bulk.snapshot():
        year_starts, book = applied_year_starts(), scheme_book()
        for players in histories.every_player():
            for difference in histories.differences(players, year_starts, book):
                yield from (f"Player {difference.player_id}: {text}" for text in _described(difference))
            progress(f"Replayed {players[-1]:,} players.")
        yield from _check_balance_counts()
        yield from _check_results()
        yield from _check_parts()
        yield from check_months()
        yield from _check_guards()


jobs.daily("verify", "Check the standings against the ledger")


@jobs.job("verify", locked=False)
def check_standings() -> str:
    found = verify()
    first = list(islice(found, 50))
    count = len(first) + sum(1 for _ in found)
    Installation.objects.update(verified_at=clock.now(), differences=first)
    return f"Differences found: {count:,}. The first: {first[0]}" if count else "The standings agree with the ledger."


def _shown(name: str, value: object) -> str:
    if isinstance(value, int):
        return two_decimals(value) if name == "balance" else _title(value)
    return str(value or "none")


def _title(value: int) -> str:
    return (Title(value).letters or "none") if value in list(Title) else str(value)


def _described(difference: histories.ReplayDifference) -> Iterator[str]:
    _, (stored, stored_closes), (replayed, closes) = difference
    if stored and replayed:
        for name, old, new in zip(Position._fields, stored, replayed, strict=True):
            if old != new:
                label = _LABELS.get(name, name)
                yield f"the stored {label} is {_shown(name, old)}, but the ledger gives {_shown(name, new)}."
    elif stored:
        yield f"a balance of {two_decimals(stored.balance)} is stored, but the ledger gives no standing."
    elif replayed:
        yield f"no standing is stored, but the ledger gives a balance of {two_decimals(replayed.balance)}."
    for day in sorted({close.year_start for close in set(stored_closes) ^ set(closes)}):
        yield f"the stored line for the year start of {day} differs from the ledger."


def _check_balance_counts() -> Iterator[str]:
    stored, counted = dict(BalanceCount.objects.values_list("balance", "players")), dict(bulk.fetch(balance_counts()))
    for balance in sorted({balance for balance, _ in stored.items() ^ counted.items()}):
        yield (
            f"Ranks: they count {stored.get(balance, 0)} players with {two_decimals(balance)}, "
            f"but the standings have {counted.get(balance, 0)}."
        )


def _check_results() -> Iterator[str]:
    due = "CASE WHEN s.status = 'posted' THEN s.points ELSE 0 END"
    held = "COALESCE((SELECT SUM(amount) FROM titles_entry e WHERE e.submission_id = s.id), 0)"
    tables = "registry_submission s"
    if connection.vendor == "postgresql":  # where one pass is quicker than a look-up for each result
        held = "COALESCE(e.amount, 0)"
        tables += (
            " LEFT JOIN (SELECT submission_id, SUM(amount) AS amount FROM titles_entry GROUP BY submission_id) e"
            " ON e.submission_id = s.id"
        )
    for pk, points, amount in bulk.fetch(f"SELECT s.id, {due}, {held} FROM {tables} WHERE {due} <> {held} ORDER BY 1"):
        yield f"Result {pk}: it awards {two_decimals(points)}, but the ledger holds {two_decimals(int(amount))}."


def _check_parts() -> Iterator[str]:
    events = dict(EventPart.objects.values_list("pk", "event"))
    in_parts = Submission.objects.filter(made_of__isnull=False).order_by("pk")
    for pk, event, made_of in in_parts.values_list("pk", "event", "made_of"):
        if made_of and any(events.get(part) != event for part in made_of["parts"]):
            yield f"Result {pk}: a part that it was made of is missing."
    files = EventPart.objects.filter(result=None).annotate(stored=Count("seats__entrant", distinct=True))
    for pk, entrants, stored in (
        files.exclude(stored=F("entrants")).order_by("pk").values_list("pk", "entrants", "stored")
    ):
        yield f"Part {pk}: it had {entrants:,} entrants, but {stored:,} are stored."


def _check_guards() -> Iterator[str]:
    sql = (
        "SELECT tgname FROM pg_trigger WHERE tgenabled <> 'D'"
        if connection.vendor == "postgresql"
        else "SELECT name FROM sqlite_master WHERE type = 'trigger'"
    )
    present = {name for (name,) in bulk.fetch(sql)}
    for name in (f"{table}_no_{verb}" for table in ("titles_entry", "wizard_award") for verb in ("update", "delete")):
        if name not in present:
            yield f"Ledger: its guard {name} is missing from the database."
