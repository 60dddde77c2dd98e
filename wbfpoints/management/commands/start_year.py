from argparse import ArgumentParser
from typing import Any

from registry.core import jobs
from registry.core.changes import COMMAND_LINE
from registry.models import Job
from registry.scoring.dates import spelt
from titles.models import Standing, YearStart
from titles.rules.replay import Title
from titles.services import years
from titles.standings import histories
from titles.standings.effects import Effect, Effects
from wbfpoints.management.base import iso_date
from wbfpoints.management.database_command import DatabaseCommand
from wbfpoints.management.lost_titles import warn_of_lost_titles


class Command(DatabaseCommand):
    help = "Enter a year start. A past or present date takes effect at once, a future one when it comes."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("date", type=iso_date, metavar="DATE", help="as YYYY-MM-DD")

    def handle(self, *args: Any, **options: Any) -> None:
        day = options["date"]
        # Only a life title won since that day can go. Watching the change instead would replay everyone.
        at_stake = Standing.objects.filter(title__gte=Title.WOBM, title_since__gte=day)
        before = histories.stored(list(at_stake.values_list("pk", flat=True)))
        new = years.enter_year_start(COMMAND_LINE, day=day)
        years.apply_due_years()
        for job in Job.objects.filter(kind="year-start", status=Job.Status.WAITING):
            jobs.run(job.pk)
        after = histories.stored(list(before))
        effects = Effects({pk: Effect(pk, before[pk].position, after[pk].position) for pk in after})
        warn_of_lost_titles(effects.lost_life_titles(), self.say)
        if not new:
            self.say(f"{spelt(day)} is already a year start. Nothing changed.")
        elif YearStart.objects.filter(date=day, applied_at=None).exists():
            self.say(f"Entered. The year starts on {spelt(day)}, and balances are depreciated then.")
        else:
            self.say(years.outcome(day))
