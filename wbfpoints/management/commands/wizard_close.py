"""The command `wbfpoints wizard_close`."""

from argparse import ArgumentParser
from typing import Any

from registry.core.changes import COMMAND_LINE
from registry.core.refusal import Refusal
from titles.wizard.months import close_month
from titles.wizard.rules import parse_month
from wbfpoints.management.database_command import WizardCommand


class Command(WizardCommand):
    help = "Award a finished Wizard month. Run again, it corrects the month to its games."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("month", metavar="YYYY-MM")

    def handle(self, *, month: str, **options: Any) -> None:
        if (first_day := parse_month(month)) is None:
            raise Refusal(f"“{month}” is not a month. Write it as YYYY-MM.")
        closed = close_month(COMMAND_LINE, first_day)
        self.say(closed.summary)
        self.write_csv(
            ("player", "before", "after"), sorted(closed.changes, key=lambda c: (c.before - c.after, c.name))
        )
