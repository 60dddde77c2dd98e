"""Stands in for `registry.intake.record_checks`."""

import datetime as dt
from collections.abc import Iterator, Sequence

from registry.intake.records import Namesake, Records
from registry.models import Event, Organiser
from registry.scoring.awards import Award, Placing, paid_awards
from registry.scoring.findings import Finding


def check_same_ranking(organiser: Organiser, event: Event | None, places_digest: str) -> Iterator[Finding]:
    return Records(organiser).check_same_ranking(event, places_digest)


def check_names(organiser: Organiser, placings: Sequence[Placing]) -> Iterator[Finding]:
    return Records(organiser).check_names(paid_awards(placings))


def find_namesakes(organiser: Organiser, placings: Sequence[Placing], distinct: set[str]) -> list[Namesake]:
    return Records(organiser).namesakes(paid_awards(placings), distinct)


def already_counted(placings: Sequence[Placing], organiser: Organiser, day: dt.date) -> list[Award]:
    return Records(organiser).already_counted(placings, day)


def check_cut_off(organiser: Organiser, placings: Sequence[Placing], day: dt.date) -> Iterator[Finding]:
    return Records(organiser).check_cut_off(placings, day)


def check_bans(organiser: Organiser, placings: Sequence[Placing], day: dt.date) -> Iterator[Finding]:
    return Records(organiser).check_bans(placings, day)
