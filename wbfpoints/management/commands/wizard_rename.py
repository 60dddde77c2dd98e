from argparse import ArgumentParser
from typing import Any

from registry.core.changes import COMMAND_LINE
from titles.wizard.services.names import holder_of, rename
from wbfpoints.management.base import iso_date
from wbfpoints.management.wizard_command import WizardCommand


class Command(WizardCommand):
    help = "Change a Wizard user name from the start of a day. A name that someone holds is refused."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("old", metavar="OLD")
        parser.add_argument("new", metavar="NEW")
        parser.add_argument("--on", required=True, type=iso_date, metavar="DATE", help="as YYYY-MM-DD")

    def handle(self, *args: Any, **options: Any) -> None:
        rename(COMMAND_LINE, player := holder_of(options["old"]), name=options["new"], day=options["on"])
        self.say(f"{options['old']} is now {player}.")
