"""The command `wbfpoints start_year`."""

from argparse import ArgumentParser
from typing import Any

from registry.core import jobs
from registry.core.changes import COMMAND_LINE, one_at_a_time
from registry.models import Job
from registry.scoring.dates import spelt
from titles.models import YearStart
from titles.standings import histories, life_titles
from titles.standings.effects import Effect, Effects
from titles.years.services import apply_due_years, enter_year_start, life_titles_since, outcome
from wbfpoints.management.base import iso_date
from wbfpoints.management.database_command import LifeTitleCommand


class Command(LifeTitleCommand):
    help = "Enter a year start. A past or present date takes effect at once, a future one when it comes."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("date", type=iso_date, metavar="DATE", help="as YYYY-MM-DD")
        parser.add_argument("--reason", default="", metavar="TEXT", help="for the action log")
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        day, reason, choice = options["date"], options["reason"], options["titles"]
        with one_at_a_time():
            # Watching the change instead would replay everyone.
            before = histories.stored(life_titles_since(day))
            new = enter_year_start(COMMAND_LINE, day=day, reason=reason)
            apply_due_years()
            after = histories.stored(list(before))
            lost = Effects({pk: Effect(pk, before[pk].position, after[pk].position) for pk in after}).lost_life_titles()
            life_titles.settle(COMMAND_LINE, lost, choice, reason)
        for job in Job.objects.filter(kind="year-start", status=Job.Status.WAITING):
            jobs.run(job.pk)
        self.warn_of_lost_titles(lost, choice)
        if not new:
            self.say(f"{spelt(day)} is already a year start. Nothing changed.")
        elif YearStart.objects.filter(date=day, applied_at=None).exists():
            self.say(f"Entered. The year starts on {spelt(day)}, and balances are depreciated then.")
        else:
            self.say(outcome(day))
