"""The command `wbfpoints wizard_rename`."""

import datetime as dt
from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

from registry.core.changes import COMMAND_LINE
from registry.core.refusal import Refusal
from titles.wizard.names import holder_of
from titles.wizard.renames import rename
from wbfpoints.management.database_command import WizardCommand


def _day_and_time(text: str) -> tuple[dt.date, dt.time | None]:
    with suppress(ValueError):
        return dt.date.fromisoformat(text.strip()), None
    with suppress(ValueError, OverflowError):
        moment = dt.datetime.fromisoformat(text.strip())
        moment = moment.astimezone(dt.UTC) if moment.tzinfo else moment
        return moment.date(), moment.time()
    raise Refusal(f"“{text}” is not a date. Write it as YYYY-MM-DD, or with a time as YYYY-MM-DDTHH:MM.")


class Command(WizardCommand):
    help = "Change a Wizard user name from the start of a day, or from a time. A name that someone holds is refused."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("old", metavar="OLD")
        parser.add_argument("new", metavar="NEW")
        parser.add_argument(
            "--on",
            required=True,
            metavar="DATE",
            help="as YYYY-MM-DD, or YYYY-MM-DDTHH:MM, which is UTC unless it has an offset",
        )

    def handle(self, *, old: str, new: str, on: str, **options: Any) -> None:
        day, time = _day_and_time(str(on))
        player = holder_of(old)
        rename(COMMAND_LINE, player, name=new, day=day, time=time)
        self.say(f"{old} is now {player}.")
