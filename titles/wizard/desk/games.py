from collections.abc import Iterator
from typing import Any

from django import forms
from django.db.models import Q
from django.http import HttpRequest

from registry.desk.acts import Act, ReasonForm
from registry.desk.cells import badge, link_to
from registry.desk.files import FileForm
from registry.models.people import Power
from registry.scoring import limits
from registry.scoring.text import quoted
from registry.web.fields import MomentField
from titles.wizard.desk.base import FlaggingPage, WizardAct
from titles.wizard.desk.game_preview import CorrectAct, correct_and_compare, name_then, placing
from titles.wizard.games_table import KINDS
from titles.wizard.models import Game
from titles.wizard.rules import MOST_PLAYERS
from titles.wizard.services import games

FLAGS = "If its month is closed, the month is flagged, and its awards stay until you close it again."


class CorrectForm(ReasonForm):
    played_at = MomentField(
        label="Played, in UTC", widget=forms.DateTimeInput({"type": "datetime-local", "step": 1}, "%Y-%m-%dT%H:%M:%S")
    )
    kind = forms.ChoiceField(choices=[(kind, kind.capitalize()) for kind in KINDS])
    players = forms.CharField(
        widget=forms.Textarea(attrs={"rows": MOST_PLAYERS}),
        max_length=10 * limits.TEXT_LENGTH,
        help_text="One to a line: the place, a space, and the user name that they had then.",
    )

    def set_up(self) -> None:
        lines = [f"{seat.place} {name_then(seat)}" for seat in self.subject.seats.order_by("place", "pk")]
        self.initial = {"played_at": self.subject.played_at, "kind": self.subject.kind, "players": "\n".join(lines)}

    def clean_players(self) -> list[tuple[str, str]]:
        lines = [line.split(maxsplit=1) for line in self.cleaned_data["players"].splitlines() if line.strip()]
        if short := [line[0] for line in lines if len(line) < 2]:
            raise forms.ValidationError(f"The line {quoted(short[0])} needs both a place and a user name.")
        return [(name.strip(), place) for place, name in lines]


class GamePage(FlaggingPage[Game]):
    order = 1
    list_display = ("key", "played_at", "kind", "state")
    list_filter = ("kind", "status")
    search_fields = ("key",)
    search_help_text = "A game's whole key."
    ordering = ("-pk",)
    list_acts = [
        WizardAct(
            slug="upload",
            label="Upload games",
            service=games.record_file,
            form=FileForm,
            about="One row for each player of each game: game, played_at, kind, player, and place or score.",
            done="Games recorded: {result.games:,}. Already known: {result.skipped:,}.",
            template="wizard/desk_upload.html",
            tone="primary",
        )
    ]
    acts = [
        CorrectAct(
            slug="correct",
            label="Correct the game",
            service=correct_and_compare,
            form=CorrectForm,
            about=FLAGS,
            done="The game is corrected.",
            offered=lambda game: game.status != Game.Status.REPLACED,
            template="wizard/desk_correct.html",
        ),
        Act(
            slug="void",
            label="Void the game",
            service=games.void_game,
            form=ReasonForm,
            about=FLAGS,
            done="The game no longer counts.",
            offered=lambda game: game.status == Game.Status.COUNTS,
            power=Power.WIZARD,
            tone="danger",
        ),
    ]

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> tuple[Any, bool]:
        return (queryset.filter(key=search_term.strip()) if search_term.strip() else queryset), False

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        return lookup == "seats__player" or super().lookup_allowed(lookup, value, request)

    def state(self, game: Game) -> str:
        return badge("done" if game.status == Game.Status.COUNTS else "cancelled", game.get_status_display())

    def facts(self, row: Game) -> Iterator[tuple[str, object]]:
        yield from (("State", self.state(row)), ("Played", row.played_at), ("Kind", row.get_kind_display()))
        for seat in row.seats.order_by("place", "pk"):
            yield placing(seat), link_to(seat.player, name_then(seat))

    def logged(self, row: Game) -> Q:
        return Q(subject_type="wizard.game", subject_id__in=Game.objects.filter(key=row.key).values("pk"))
