from argparse import ArgumentParser
from typing import Any

from registry.core.changes import COMMAND_LINE
from registry.core.refusal import Refusal
from registry.services.organisers import by_code
from titles.farming.withdrawals import carry_on, withdraw_span
from titles.standings.effects import watching
from wbfpoints.management.base import iso_date
from wbfpoints.management.database_command import DatabaseCommand
from wbfpoints.management.lost_titles import warn_of_lost_titles


class Command(DatabaseCommand):
    help = "Withdraw an organiser's posted results that end in a span. It can be undone at the desk."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--organiser", required=True, metavar="CODE")
        parser.add_argument("--from", dest="first_day", required=True, type=iso_date, metavar="DATE")
        parser.add_argument("--to", dest="last_day", required=True, type=iso_date, metavar="DATE", help="included")
        parser.add_argument("--reason", required=True, metavar="TEXT", help="for the action log only")

    def handle(self, *args: Any, **options: Any) -> None:
        organiser = by_code(options["organiser"])
        with watching() as effects:
            try:
                span = withdraw_span(
                    COMMAND_LINE, organiser, **{n: options[n] for n in ("first_day", "last_day", "reason")}
                )
            except Refusal as refusal:
                if refusal.code != "nothing-posted":
                    raise
                self.say(f"{refusal} Nothing changed.")  # as when the command is repeated
                return
            carry_on()
        warn_of_lost_titles(effects.lost_life_titles(), self.say)
        self.say(f"Results withdrawn: {len(span.results):,}.")
