"""One change of the rules that is in force, and one that is coming."""

import datetime as dt

from registry.core.changes import Actor
from registry.scoring.points import POINT
from registry.scoring.scale import Step
from titles.rule_changes import services as rules

_WHY = "Made up for the demo: no such change has been decided"


def change_rules(secretary: Actor, this_year: dt.date, next_year: dt.date) -> None:
    longer = [Step(12, 15), Step(18, 18), Step(24, 20)]
    rules.change_scale(secretary, first_day=this_year, teams_bands=longer, reason=_WHY)
    lower = [400 * POINT, 900 * POINT, 2_500 * POINT]
    rules.change_scheme(secretary, first_day=next_year, thresholds=lower, lost_percent=30, reason=_WHY)
