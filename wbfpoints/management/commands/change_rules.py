"""The command `wbfpoints change_rules`."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from typing import Any

from registry.core.changes import COMMAND_LINE, one_at_a_time
from registry.core.refusal import Refusal
from registry.scoring.dates import spelt
from registry.templatetags.words import number_of
from titles.rule_changes import figures
from titles.rule_changes.services import change_scale, change_scheme
from titles.standings import life_titles
from titles.standings.effects import Effect, watching
from titles.standings.what_if import moves
from wbfpoints.management.base import iso_date
from wbfpoints.management.database_command import LifeTitleCommand

_SCALE = ("percentages", "pairs_bands", "teams_bands")


def _typed(read: Callable[[str], Any]) -> Callable[[str], Any]:
    def checked(text: str) -> Any:
        try:
            if (found := read(text)) == []:
                raise figures.FigureError("No figure was given.")
        except figures.FigureError as fault:
            raise ArgumentTypeError(fault) from None
        return found

    return checked


class Command(LifeTitleCommand):
    help = "Change the scheme from a date. Posted awards, balances and titles follow at once."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add, bands = parser.add_argument, "each band's fewest boards and its first place"
        add("--from", dest="first_day", required=True, type=iso_date, metavar="DATE")
        add("--percentages", type=_typed(figures.percentages), metavar="100,70,...", help="of first place")
        add("--pairs-bands", type=_typed(figures.steps), metavar="8:5,12:12,...", help=f"{bands}; individuals too")
        add("--teams-bands", type=_typed(figures.steps), metavar="12:15,18:18", help=bands)
        add("--recalculate", action="store_true", help="change the awards of results that are already posted")
        add("--thresholds", type=_typed(figures.thresholds), metavar="A,B,C", help="for WOTP, WOBM and WOBIM")
        add("--depreciation", type=_typed(figures.percent), metavar="PERCENT", help="that a balance loses")
        add("--reason", default="Changed on the command line", metavar="TEXT", help="for the action log")
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        common = {"first_day": options["first_day"], "reason": options["reason"]}
        scale = {name: options[name] for name in _SCALE if options[name]}
        thresholds, lost_percent = options["thresholds"] or (), options["depreciation"]
        scheme = bool(thresholds) or lost_percent is not None
        if not scale and not scheme:
            raise Refusal(
                "Say what changes: --percentages, --pairs-bands, --teams-bands, --thresholds or --depreciation."
            )
        if options["recalculate"] and not scale:
            raise Refusal("--recalculate goes with a change of the percentages or the bands.")
        with one_at_a_time(), watching() as effects:
            if scale:
                change_scale(COMMAND_LINE, **common, **scale)
            if scheme:
                change_scheme(COMMAND_LINE, **common, thresholds=thresholds, lost_percent=lost_percent)
            lost, choice = effects.lost_life_titles(), options["titles"]
            if effects.corrected and not options["recalculate"]:
                rescored = (
                    f"This would change the awards of {number_of(len(effects.corrected), 'posted result')}. "
                    "Give --recalculate to score posted results again, or a later date with --from."
                )
                life_titles.refuse([rescored, *life_titles.objections(lost, choice)])
            life_titles.settle(COMMAND_LINE, lost, choice, options["reason"])
        self.warn(*effects.warnings)
        self.warn_of_lost_titles(lost, choice)
        for remark in effects.remarks:
            self.say(remark)
        self._count("Today", effects.changed())
        for year_start, foreseen in effects.forecasts:
            self._count(
                f"By today's balances, {f'on {spelt(year_start)}' if year_start else 'at that year start'}", foreseen
            )

    def _count(self, when: str, effects: list[Effect]) -> None:
        counts = [
            f"{len(gain):,} gain and {len(lose):,} lose {title.name}"
            for title, gain, lose in moves(effects)
            if gain or lose
        ]
        self.say(f"{when}: {'; '.join(counts) or 'no title changes'}.")
