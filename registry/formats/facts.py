"""An event's date and boards, for formats that write each once."""

from dataclasses import replace

from registry.formats import dates
from registry.formats.cells import BadCell, read_boards
from registry.scoring.findings import Report
from registry.scoring.ranking import Hints, Ranking


def with_facts(ranking: Ranking, date: str, boards: str, hints: Hints, report: Report) -> Ranking:
    """The date has its day before its month. A bad value does not matter once it is stated."""
    try:
        written = dates.written_date(date)
        ranking = replace(ranking, end_date=written and dates.day_first(written, date, report))
    except BadCell as fault:
        if "end_date" not in hints.stated:
            report.error(fault.code, str(fault))
    try:
        return replace(ranking, boards=read_boards(boards))
    except BadCell as fault:
        if "boards" not in hints.stated:
            report.error(fault.code, str(fault))
        return ranking
