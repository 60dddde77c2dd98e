"""The command `wbfpoints standings`."""

from argparse import ArgumentParser
from typing import Any

from registry.core import clock
from titles.models import YearStart
from titles.standings.listing import StandingsRow, standings_lines
from titles.years.services import apply_due_years
from wbfpoints.management.base import iso_date
from wbfpoints.management.database_command import DatabaseCommand


class Command(DatabaseCommand):
    help = "Print everyone who has earned points, today or at the end of a given day."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--as-of", type=iso_date, metavar="DATE", help="as YYYY-MM-DD")

    def handle(self, *args: Any, **options: Any) -> None:
        if YearStart.objects.filter(applied_at=None, date__lte=clock.today()).exists():
            apply_due_years()
        self.write_csv(StandingsRow._fields, standings_lines(options["as_of"], self.progress))
