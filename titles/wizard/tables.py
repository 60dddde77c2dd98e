"""The tables of scores and of MP, which the public pages and the desk show."""

from collections.abc import Sequence
from fractions import Fraction
from math import floor
from typing import Any, NamedTuple

import django_tables2 as tables
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from registry.web.tables import NUMBER, Table, styled
from titles.wizard import rules
from titles.wizard.models import Player

TITLES = {
    rules.MonthTable.POINTS: _("Points (PTS)"),
    rules.MonthTable.RATIO: _("Skill ratio (S.R.)"),
    rules.MonthTable.WINS: _("Games won (W.P.)"),
}
_MEASURES = {rules.MonthTable.POINTS: "points", rules.MonthTable.RATIO: "ratio", rules.MonthTable.WINS: "share"}


def decimals(value: Fraction, places: int) -> str:
    """A ratio, rounded to be shown. Ratios are compared exactly."""
    whole, part = divmod(floor(abs(value) * 10**places + Fraction(1, 2)), 10**places)
    return f"{'-' if value < 0 and (whole or part) else ''}{whole}.{part:0{places}}"


class ScoreRow(NamedTuple):
    rank: str
    player: int
    name: str
    games: int
    points: int
    wins: int
    mp: int = 0

    @property
    def ratio(self) -> str:
        return decimals(Fraction(self.points, self.games), 3)

    @property
    def share(self) -> str:
        return decimals(Fraction(100 * self.wins, self.games), 1)


class NamedTable(Table):
    def render_name(self, record: Any) -> str:
        return format_html('<a href="{}">{}</a>', reverse("wizard:player", args=[record.player]), record.name)


class ScoreTable(NamedTable):
    rank = tables.Column(_("Rank"), attrs=styled("number rank"))
    name = tables.Column(_("Player"))
    games = tables.Column(_("Games"), attrs=NUMBER)
    points = tables.Column(_("PTS"), attrs=NUMBER)
    ratio = tables.Column(_("S.R."), attrs=NUMBER)
    share = tables.Column(_("W.P."), attrs=NUMBER)
    mp = tables.Column(_("MP"), attrs=NUMBER)

    def render_share(self, value: str) -> str:
        return f"{value}%"


class MPHolder(NamedTuple):
    """Someone who has MP."""

    player: int
    name: str
    mp: int


class MPHolderTable(NamedTable):
    name = tables.Column(_("Player"))
    mp = tables.Column(_("Master points"), attrs=NUMBER)

    def render_mp(self, value: int) -> str:
        return f"{value:,}"


def month_sections(places: Sequence[rules.PaidPlace]) -> list[tuple[Any, ScoreTable]]:
    """A month's three tables, each with its title."""
    players, sections = Player.objects.in_bulk({place.score.player for place in places}), []
    for table, title in TITLES.items():
        rows = [
            ScoreRow(f"{place}=" if tied > 1 else str(place), score.player, players[score.player].name, *score[1:], mp)
            for kind, place, tied, score, mp in places
            if kind == table
        ]
        others = ["games", *(measure for measure in _MEASURES.values() if measure != _MEASURES[table])]
        sections.append((title, ScoreTable(rows, exclude=others, empty_text=_("Nobody has played enough games."))))
    return sections
