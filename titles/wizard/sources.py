"""Opens a games table from a file or from bytes. Pure."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from registry.core.refusal import Refusal
from registry.formats.rows.any_table import table_from_bytes, table_from_path
from registry.scoring.findings import Report, Unreadable, errors
from titles.wizard.games_table import COLUMNS, Games, rows_of


@contextmanager
def open_games(source: Path | bytes, report: Report, encoding: str = "") -> Iterator[Games]:
    try:
        if isinstance(source, bytes):
            games = Games(rows_of(table_from_bytes(source, COLUMNS.of, COLUMNS.needed, encoding), report), report)
        else:
            with table_from_path(source, COLUMNS.of, COLUMNS.needed, encoding) as sheet:
                games = Games(rows_of(sheet, report), report)
    except Unreadable as fault:
        raise Refusal("The file cannot be read, so nothing was kept.", [fault.finding], code="games-invalid") from fault
    with closing(games):
        yield games


def refuse_faults(report: Report) -> None:
    if faults := errors(report.findings):
        raise Refusal("There are errors in these games, so none of them was kept.", faults, code="games-invalid")
