import datetime as dt
from argparse import ArgumentParser
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from registry.scoring.findings import Report
from registry.scoring.members import caseless
from titles.wizard.calendar import Calendar
from titles.wizard.games_table import open_games, refuse_faults
from titles.wizard.rules import MonthTable, Score, default_settings, month_tables
from wbfpoints.management.base import PlainCommand


class Command(PlainCommand):
    help = "Print each month's Wizard table from a games file. Needs no database."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--encoding", metavar="E", default="", help="such as utf-8 or windows-1250")

    def handle(self, *args: Any, **options: Any) -> None:
        report, calendar, names = Report(), Calendar(), dict[str, str]()
        months: dict[dt.date, dict[str, list[int]]] = defaultdict(lambda: defaultdict(lambda: [0, 0, 0]))
        with open_games(options["file"], report, options["encoding"]) as games:
            for number, game in enumerate(games.checked(report), 1):
                for name, place, points in game.seats() if game.kind == "regular" else ():
                    sums = months[calendar.month_of(game.played_at)][names.setdefault(caseless(name), name)]
                    sums[:] = sums[0] + 1, sums[1] + points, sums[2] + (place == 1)
                self.progress(f"Read {number:,} games.")
        refuse_faults(report)
        self.report(report.findings)
        header = ("month", "player", "games", "points", "wins", "mp_points", "mp_ratio", "mp_wins", "mp")
        self.write_csv(header, (row for month in sorted(months) for row in _rows(month, months[month])))


def _rows(month: dt.date, sums: dict[str, list[int]]) -> Iterator[tuple[object, ...]]:
    names = sorted(sums)
    lines = month_tables((Score(n, *sums[name]) for n, name in enumerate(names)), default_settings(month))
    paid = Counter({(names[line.score.player], line.table): line.mp for line in lines})
    awards = {name: [paid[name, table] for table in MonthTable] for name in names}
    for name in sorted(names, key=lambda name: -sum(awards[name])):
        yield (f"{month:%Y-%m}", name, *sums[name], *awards[name], sum(awards[name]))
