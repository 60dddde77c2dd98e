import datetime as dt
from collections.abc import Iterable, Iterator
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet, Subquery, Sum
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from registry.desk.site import HomeItem, Notice
from titles.wizard.balances import opening_of
from titles.wizard.desk.base import WizardPage
from titles.wizard.desk.openings import CORRECT_CUT_OFF, CORRECT_OPENING, TAKE_OVER
from titles.wizard.desk.openings import OpeningsForm as OpeningsForm
from titles.wizard.desk.renames import CORRECT_RENAME, RENAME, UNDO_RENAME
from titles.wizard.desk.renames import RenameForm as RenameForm
from titles.wizard.models import Award, Player, Seat, Tenure, calendar, known_as
from titles.wizard.rules import level
from titles.wizard.services import months, names, newcomers

_SHOWN = 10  # of the names that two players share


class PlayerPage(WizardPage[Player]):
    order = 2
    about = "MP never move from one user name to another, so there is no way to merge two."
    list_display = ("name", "master_points", "level")
    search_fields = ("name",)
    search_help_text = "Part of a present or former user name."
    detail_template = "wizard/desk_player.html"
    ordering = ("-pk",)
    list_acts = [TAKE_OVER, CORRECT_CUT_OFF]
    acts = [RENAME, CORRECT_RENAME, UNDO_RENAME, CORRECT_OPENING]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Player]:
        summed = Award.objects.filter(player=OuterRef("pk")).values("player").annotate(total=Sum("mp")).values("total")
        return (super().get_queryset(request) & known_as()).annotate(mp=Subquery(summed))

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> tuple[Any, bool]:
        return (queryset.filter(pk__in=known_as(search_term.strip())) if search_term.strip() else queryset), False

    def master_points(self, player: Any) -> int:
        return int(player.mp or 0)

    def level(self, player: Any) -> str:
        return level(player.mp or 0)

    def facts(self, row: Player) -> Iterator[tuple[str, object]]:
        mp = months.mp_of([row.pk])[row.pk]
        yield from (("Master points", mp), ("Level", level(mp)))
        if opening := opening_of(row):
            yield "Opening balance", f"{opening.mp:,} MP, for the months before {opening.month:%B %Y}"
        for rename in names.renames_of(row):
            yield "Renamed", names.described(rename)
        if not row.tenures.exists():
            yield "State", "A rename gave this record's games to another player, so it is in no list."
            return
        games = f"{reverse('admin:wizard_game_changelist')}?seats__player={row.pk}"
        yield "See", format_html('<a href="{}">Public page</a> · <a href="{}">Games</a>', row.get_absolute_url(), games)

    def details(self, request: HttpRequest, row: Player) -> dict[str, Any]:
        keys = row.tenures.values("key")
        pairs = _namesakes(_with_games(newcomers.overtaken()).filter(key__in=keys))
        shared = [
            (earlier, later, self.url_of(earlier.player), self.url_of(later.player), calendar().spelt(when))
            for earlier, later, when in pairs
            if row in (earlier.player, later.player)
        ]
        return {"namesakes": shared}

    def on_home(self) -> Iterator[HomeItem]:
        """Games from a program or a shell have no preview, so a second player of one name could go unnoticed."""
        for earlier, later, _ in _namesakes(_with_games(newcomers.overtaken())[:_SHOWN]):
            text = f"Two Wizard players have played as {earlier.name}. A rename may have the wrong day."
            yield Notice(text, "Look into it", self.url_of(later.player), in_digest=False)


def _with_games(tenures: QuerySet[Tenure]) -> QuerySet[Tenure]:
    return tenures.filter(Exists(Seat.objects.filter(player=OuterRef("player")).exclude(counts=Seat.Counts.NOT)))


def _namesakes(overtaken: Iterable[Tenure]) -> Iterator[tuple[Tenure, Tenure, dt.datetime]]:
    for earlier in overtaken:
        if earlier.until and (later := newcomers.successor(earlier)):
            yield earlier, later, earlier.until
