"""The command `wbfpoints withdraw_results`."""

from argparse import ArgumentParser
from typing import Any

from registry.core.changes import COMMAND_LINE, one_at_a_time
from registry.core.refusal import Refusal
from registry.organisers.services import by_code
from titles.farming.withdrawals import withdraw_span
from titles.standings import life_titles
from titles.standings.effects import watching
from wbfpoints.management.base import add_span_options
from wbfpoints.management.database_command import LifeTitleCommand


class Command(LifeTitleCommand):
    help = "Withdraw an organiser's posted results that end in a span. It can be undone at the desk."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--organiser", required=True, metavar="CODE")
        add_span_options(parser)
        parser.add_argument("--reason", required=True, metavar="TEXT", help="for the action log only")
        super().add_arguments(parser)

    def handle(self, *, organiser: str, reason: str, titles: life_titles.TitleChoice, **options: Any) -> None:
        days = {"first_day": options["first_day"], "last_day": options["last_day"]}
        with one_at_a_time():
            try:
                with watching() as effects:
                    span = withdraw_span(COMMAND_LINE, by_code(organiser), **days, reason=reason)
            except Refusal as refusal:
                if refusal.code != "nothing-posted":
                    raise
                self.say(f"{refusal} Nothing changed.")  # as when the command is repeated
                return
            lost = effects.lost_life_titles()
            life_titles.settle(COMMAND_LINE, lost, titles, reason)
        self.warn_of_lost_titles(lost, titles)
        self.say(f"Results withdrawn: {len(span.results):,}.")
