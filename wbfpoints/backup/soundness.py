"""Whether the database is fit to take the place of an older backup."""

from itertools import islice

from django.db import DatabaseError, connection
from django.db.models import Count, Max, Sum, Value

from registry.core import bulk
from registry.core.originals import path_of
from registry.models import Action, Original
from titles.models import Entry
from titles.privacy.erasure_list import installation_mark
from titles.wizard.models import Award
from wbfpoints.backup.keeping import Extent
from wbfpoints.verification import verify

FRESH_STARTS = ("backup.restored", "backup.accepted")
_SHOWN = 3
_GROWING = {
    "The ledger": (Entry, Sum("amount")),
    "Wizard's ledger": (Award, Max(Value(0))),
    "The action log": (Action, Max(Value(0))),
}


def damage() -> list[str]:
    """The first few faults that the database's own check or `verify` finds."""
    try:
        checked = bulk.fetch(f"PRAGMA integrity_check({_SHOWN})") if connection.vendor == "sqlite" else []
        found = [f"The database's own check says: {text}" for (text,) in checked if text != "ok"]
        # Read to its end, so that its snapshot is closed.
        differences = verify()
        first = list(islice(differences, _SHOWN))
        more = sum(1 for _ in differences)
    except DatabaseError as fault:
        return [f"The database could not be checked: {fault}"]
    return [*found, *first, *([f"Further differences from the ledger: {more:,}."] if more else [])]


def _measure(table: str, through: int | None = None) -> tuple[int, int, int]:
    model, amount = _GROWING[table]
    rows = model._default_manager.filter(**{} if through is None else {"pk__lte": through})
    found = rows.aggregate(last=Max("pk"), rows=Count("pk"), total=amount)
    return found["last"] or 0, found["rows"], found["total"] or 0


def extent() -> Extent:
    start = Action.objects.filter(verb__in=FRESH_STARTS).order_by("pk").last()
    files = Original.objects.filter(deleted_at=None).values_list("sha256", flat=True)
    return Extent(
        installation=installation_mark(),
        fresh_start=int(start.at.timestamp() * 1e6) if start else 0,
        tables={table: _measure(table) for table in _GROWING},
        missing_files=sum(not path_of(sha256).exists() for sha256 in files),
    )


def losses(then: Extent, now: Extent) -> list[str]:
    """What has gone since an earlier backup, unless that was meant."""
    if now.fresh_start not in (0, then.fresh_start):
        return []
    if now.installation != then.installation:
        return ["The database is a new one, and not the one that the earlier backups hold."]
    found = [
        f"{table} has lost entries since the newest good backup."
        for table, was in then.tables.items()
        if table in _GROWING and _measure(table, through=was[0]) != was
    ]
    if now.missing_files > then.missing_files:
        found.append(f"Original files are missing from the uploads folder: {now.missing_files:,}.")
    return found
