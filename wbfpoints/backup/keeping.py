"""Which daily backups are kept. Pure. It goes by the order in which they were made, and never by today's date."""

import datetime as dt
from collections.abc import Sequence

from pydantic import AwareDatetime, BaseModel

DAYS, MONTHS = 7, 12


class Extent(BaseModel):
    """How much a database held, in the things that only ever grow."""

    installation: str
    fresh_start: int = 0  # the time of the latest restore, or of the secretary's word that a loss is meant
    tables: dict[str, tuple[int, int, int]]  # the last key, the number of rows, and the sum of their amounts
    missing_files: int = 0


class Daily(BaseModel):
    """A daily backup, as the folder's index lists it."""

    name: str
    made_at: AwareDatetime
    size: int
    extent: Extent | None = None
    damage: list[str] = []  # what was wrong with the database
    losses: list[str] = []  # what it had lost since the newest good backup
    warnings: list[str] = []

    @property
    def good(self) -> bool:
        return not (self.damage or self.losses)

    @property
    def day(self) -> dt.date:
        return self.made_at.astimezone(dt.UTC).date()


def _days_and_months(made: Sequence[Daily]) -> set[str]:
    """The last of each of the latest days, and the first of each of the latest months.

    A day also keeps its last from before a restore or an accepted loss, since the later ones hold less.
    """
    days: dict[dt.date, dict[int, str]] = {}
    months: dict[dt.date, str] = {}
    for one in reversed(made):
        days.setdefault(one.day, {}).setdefault(one.extent.fresh_start if one.extent else 0, one.name)
        months[one.day.replace(day=1)] = one.name
    return {name for day in list(days.values())[:DAYS] for name in day.values()} | {*list(months.values())[:MONTHS]}


def lapsed(made: Sequence[Daily]) -> list[Daily]:
    """Those whose time is up. Only good backups take the place of a good one."""
    good, any_kind = _days_and_months([one for one in made if one.good]), _days_and_months(made)
    return [one for one in made if one.name not in (good if one.good else any_kind)]


def expendable(made: Sequence[Daily], for_good: bool) -> list[Daily]:
    """Those that may go to make room for a new one, in order. The newest good one stays, or else the newest of all."""
    good = [one for one in made if one.good]
    others = [one for one in made if not one.good]
    return [*others, *(good[:-1] if for_good else ())] if good else others[:-1]
