"""The long lists. Each is kept until the next change of state, since a month can hold a million rows."""

import datetime as dt

from registry.core.cached import until_next_change
from registry.scoring.scale import tied_groups
from titles.wizard import scores
from titles.wizard.models import Seat, calendar
from titles.wizard.public.tables import ScoreRow
from titles.wizard.rules import Line
from titles.wizard.services.months import standing_lines


@until_next_change(most=3)
def all_scores(month: dt.date | None) -> list[ScoreRow]:
    """A month's regular games or, without one, all tournament games."""
    found = scores.scores(Seat.Counts.REGULAR if month else Seat.Counts.TOURNAMENT, month)
    fewest = calendar().settings(month).ranked_games if month else 1
    ranked = tied_groups((score for score in found if score.games >= fewest), lambda score: -score.points)
    ranks = {score.player: str(place) for place, group in ranked for score in group}
    names = scores.names(score.player for score in found)
    rows = [ScoreRow(ranks.get(score.player, ""), score.player, names[score.player], *score[1:]) for score in found]
    return sorted(rows, key=lambda row: (-row.points, -row.games, row.name))


@until_next_change(most=3)
def lines_so_far(month: dt.date) -> list[Line]:
    return standing_lines(month, calendar())
