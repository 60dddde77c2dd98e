"""The command `wbfpoints wizard_score`."""

import datetime as dt
from argparse import ArgumentParser
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from registry.scoring.findings import Report
from registry.scoring.members import caseless
from titles.wizard.games_table import open_games, refuse_faults
from titles.wizard.rules import Calendar, MonthTable, Score, default_settings, month_tables
from wbfpoints.management.base import PlainCommand, add_encoding_option

_Sums = tuple[int, int, int]  # games, points and wins


class Command(PlainCommand):
    help = "Print each month's Wizard table from a games file. Needs no database."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        add_encoding_option(parser)

    def handle(self, *, file: Path, encoding: str, **options: Any) -> None:
        report, calendar, spellings = Report(), Calendar(), dict[str, str]()
        months: dict[dt.date, dict[str, _Sums]] = defaultdict(dict)
        with open_games(file, report, encoding) as table:
            for number, game in enumerate(table.checked(report), 1):
                self.progress(f"Read {number:,} games.")
                if game.kind == "regular":
                    sums = months[calendar.month_of(game.played_at)]
                    for written, place, points in game.seats():
                        name = spellings.setdefault(caseless(written), written)
                        games, total, wins = sums.get(name, (0, 0, 0))
                        sums[name] = games + 1, total + points, wins + (place == 1)
        refuse_faults(report)
        self.report(report.findings)
        header = ("month", "player", "games", "points", "wins", "mp_points", "mp_ratio", "mp_wins", "mp")
        self.write_csv(header, (row for month in sorted(months) for row in _rows(month, months[month])))


def _rows(month: dt.date, sums: dict[str, _Sums]) -> Iterator[tuple[object, ...]]:
    names = sorted(sums)
    places = month_tables((Score(n, *sums[name]) for n, name in enumerate(names)), default_settings(month))
    paid = Counter({(names[place.score.player], place.table): place.mp for place in places})
    awards = {name: [paid[name, table] for table in MonthTable] for name in names}
    for name in sorted(names, key=lambda name: -sum(awards[name])):
        yield (f"{month:%Y-%m}", name, *sums[name], *awards[name], sum(awards[name]))
