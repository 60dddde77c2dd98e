from argparse import ArgumentParser
from typing import Any

from registry import clock, jobs
from registry.changes import COMMAND_LINE
from registry.models import Job
from registry.scoring.dates import spelt
from titles.services import years
from wbfpoints.management.base import iso_date
from wbfpoints.management.database_command import DatabaseCommand


class Command(DatabaseCommand):
    help = "Enter a year start. A past or present date takes effect at once, a future one when it comes."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("date", type=iso_date, metavar="DATE", help="as YYYY-MM-DD")

    def handle(self, *args: Any, **options: Any) -> None:
        day = options["date"]
        new = years.enter_year_start(COMMAND_LINE, day=day)
        years.apply_due_years()
        for job in Job.objects.filter(kind="year-start", status=Job.Status.WAITING):
            jobs.run(job.pk)
        if not new:
            self.say(f"{spelt(day)} is already a year start. Nothing changed.")
        elif day > clock.today():
            self.say(f"Entered. The year starts on {spelt(day)}, and balances are depreciated then.")
        else:
            self.say(years.outcome(day))
