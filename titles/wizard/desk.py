"""Wizard's pages at the desk for months, games and settings, and what all its pages there share."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from typing import Any, TypeVar

from django import forms
from django.contrib.auth.views import redirect_to_login
from django.db import models
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, reverse
from django.utils.html import format_html

from registry.core.changes import Actor
from registry.core.refusal import Refusal
from registry.desk.acts import Act, ActForm, ActPage, FileForm, ReasonForm, SecretAct
from registry.desk.cells import badge, link_to
from registry.desk.inbox import Queue
from registry.desk.pages import Page
from registry.desk.site import HomeItem
from registry.desk.two_steps import TwoStepAct, large_file
from registry.models import Installation, Token
from registry.models.people import Power
from registry.organisers import tokens
from registry.scoring import limits
from registry.scoring.text import quoted
from registry.web.fields import DayField, LineField, LocalTimeField, MonthField, time_zones
from titles.wizard import games, months, voiding
from titles.wizard.games_table import KINDS
from titles.wizard.models import TIE_ROUNDINGS, Game, Month, RuleChange, Upload, running_month, stored_calendar
from titles.wizard.outcomes import WizardOutcome
from titles.wizard.rules import MOST_PLAYERS
from titles.wizard.tables import month_sections

M = TypeVar("M", bound=models.Model)

FLAGS = "If its month is closed, the month is flagged, and its awards stay until you close it again."
_CLOSES = "A closed month is closed again at once, with any other differences that were waiting."
_MANY_GAMES = 10_000  # more are set aside by a job
_UNDOING = "wizard#undoing-an-upload-and-voiding-many-games"


class WizardPage(Page[M]):
    """A desk page of Wizard's. A visitor who is not signed in is sent to Wizard's own sign-in page."""

    section = "Wizard"
    sees = Power.SEE_WIZARD
    change_list_template = "wizard/desk_list.html"
    detail_template = "wizard/desk_detail.html"

    def get_urls(self) -> list[URLPattern]:
        urls = super().get_urls()
        return [URLPattern(url.pattern, _with_own_sign_in(url.callback), name=url.name) for url in urls]


def _with_own_sign_in(view: Callable[..., Any]) -> Callable[..., Any]:
    def guarded(request: HttpRequest, **kwargs: Any) -> Any:
        if not request.user.is_authenticated and Installation.get().wizard_shown:
            return redirect_to_login(request.get_full_path(), "wizard:sign-in")
        return view(request, **kwargs)

    return guarded


class FlaggingPage(WizardPage[M]):
    """A page whose acts can flag a month, so its list and its records lead to the months that need closing again."""

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        return super().changelist_view(request, _to_close() | (extra_context or {}))

    def details(self, request: HttpRequest, row: M) -> dict[str, Any]:
        return _to_close()


def _to_close() -> dict[str, Any]:
    flagged = Month.objects.filter(flagged=True).order_by("first_day").defer("packed_lines")
    return {"to_close": [link_to(month) for month in flagged]}


@dataclass(frozen=True, kw_only=True)
class WizardAct(TwoStepAct):
    """A previewed act of Wizard's staff. Unless it has a template of its own, its service returns a `WizardOutcome`."""

    power: Power = Power.WIZARD
    template: str = "wizard/desk_preview.html"


def _over(month: Month) -> bool:
    return month.first_day < running_month()


def _close(actor: Actor, month: Month, *, reason: str) -> WizardOutcome:
    return months.close_month(actor, month.first_day, reason=reason)


class MonthPage(WizardPage[Month]):
    help = "wizard#months"
    about = "Each month is awarded in the background once it is over. A late or corrected game flags it."
    list_display = ("__str__", "state", "total")
    list_filter = ("flagged",)
    ordering = ("-first_day",)
    detail_template = "wizard/desk_month.html"
    acts = [
        WizardAct(
            slug="close",
            label="Close the month",
            service=_close,
            form=ReasonForm,
            about="The three tables are worked out from the games as they are now, and any differences are posted.",
            done="The month is closed. {result.summary}",
            offered=lambda month: _over(month) and (month.flagged or not month.closed_at),
            tone="primary",
        )
    ]

    def state(self, month: Month) -> str:
        if month.closed_at:
            return badge("waiting", "Changed since it was closed") if month.flagged else badge("done", "Closed")
        return badge("open", "About to be closed" if _over(month) else "Running")

    def total(self, month: Month) -> str:
        return months.explained(month.first_day, month.paid_places) if month.closed_at else ""

    def facts(self, row: Month) -> Iterator[tuple[str, object]]:
        yield from (("State", self.state(row)), ("Closed", row.closed_at), ("Total", self.total(row)))

    def details(self, request: HttpRequest, row: Month) -> dict[str, Any]:
        return {"sections": month_sections(row.paid_places if row.closed_at else months.paid_places(row.first_day))}

    def on_home(self) -> Iterator[HomeItem]:
        flagged = Month.objects.filter(flagged=True).defer("packed_lines")
        label, url = "Wizard months to close again", self.list_url(flagged__exact=1)
        yield Queue(label, flagged, url, 10, kind="Wizard month", since="changed_at", power=Power.WIZARD)


class CorrectForm(ReasonForm):
    played_at = LocalTimeField(
        label="Played, in UTC", widget=forms.DateTimeInput({"type": "datetime-local", "step": 1}, "%Y-%m-%dT%H:%M:%S")
    )
    kind = forms.ChoiceField(choices=[(kind, kind.capitalize()) for kind in KINDS])
    players = forms.CharField(
        widget=forms.Textarea(attrs={"rows": MOST_PLAYERS}),
        max_length=10 * limits.TEXT_LENGTH,
        help_text="One to a line: the place, a space, and the user name that they had then.",
    )

    def set_up(self) -> None:
        lines = [f"{seat.place} {seat.name}" for seat in self.subject.seats.order_by("place", "pk")]
        self.initial = {"played_at": self.subject.played_at, "kind": self.subject.kind, "players": "\n".join(lines)}

    def clean_players(self) -> list[tuple[str, str]]:
        lines = [line.split(maxsplit=1) for line in self.cleaned_data["players"].splitlines() if line.strip()]
        if short := [line[0] for line in lines if len(line) < 2]:
            raise forms.ValidationError(f"The line {quoted(short[0])} needs both a place and a user name.")
        return [(name.strip(), place) for place, name in lines]


class CorrectAct(WizardAct):
    """Leads to the game's new version."""

    def leads_to(self, page: ActPage, subject: Any, result: Any) -> str:
        return super().leads_to(page, subject, result.game)


class VoidGamesForm(ReasonForm):
    first_day = DayField(label="Played from")
    last_day = DayField(label="To", help_text="Both days are included, in the months' time zone.")
    name = LineField(
        label="Only games under this user name",
        required=False,
        help_text="Those games are voided for everyone who played in them. Leave it empty for all games.",
    )
    send_again = forms.BooleanField(
        label="They will be sent again",
        required=False,
        help_text="A void game is skipped if it is sent again. With this tick the games are taken back instead, with "
        "any voiding or correction of them, and the next upload counts.",
    )


def _voids_many(form: ActForm) -> bool:
    first_day, last_day, name = (form.cleaned_data[field] for field in ("first_day", "last_day", "name"))
    return len(voiding.played_between(first_day, last_day, name, Game.Status.values)) > _MANY_GAMES


class GamePage(FlaggingPage[Game]):
    help = "wizard#games"
    order = 1
    list_display = ("key", "played_at", "kind", "state")
    list_filter = ("kind", "status")
    search_fields = ("key",)
    search_help_text = "A game's whole key."
    ordering = ("-played_at", "-pk")
    list_acts = [
        WizardAct(
            slug="upload",
            label="Upload games",
            service=games.record_file,
            long=large_file,
            form=FileForm,
            about="One row for each player of each game: game, played_at, kind, player, and place or score.",
            done="Games recorded: {result.games:,}. Already known: {result.skipped:,}.",
            template="wizard/desk_upload.html",
            tone="primary",
        ),
        WizardAct(
            slug="void-many",
            help=_UNDOING,
            label="Void many games",
            service=voiding.void_games,
            long=_voids_many,
            form=VoidGamesForm,
            about=f"{_CLOSES} To take back one file, open it under Uploads instead.",
            done="{result.summary}",
            tone="danger",
        ),
    ]
    acts = [
        CorrectAct(
            slug="correct",
            label="Correct the game",
            service=games.correct_game,
            form=CorrectForm,
            about=FLAGS,
            done="The game is corrected.",
            offered=lambda game: game.is_current,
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
        return lookup in ("seats__player", "upload") or super().lookup_allowed(lookup, value, request)

    def state(self, game: Game) -> str:
        return badge("done" if game.status == Game.Status.COUNTS else "cancelled", game.get_status_display())

    def facts(self, row: Game) -> Iterator[tuple[str, object]]:
        yield from (("State", self.state(row)), ("Played", row.played_at), ("Kind", row.get_kind_display()))
        yield "Came in", row.upload and link_to(row.upload)
        for seat in row.seats.order_by("place", "pk"):
            yield seat.placing, link_to(seat.player, seat.name)

    def logged(self, row: Game) -> Q:
        return Q(subject_type="wizard.game", subject_id__in=Game.objects.filter(key=row.key).values("pk"))


class UploadPage(FlaggingPage[Upload]):
    help = _UNDOING
    order = 1
    about = "Each file, and each call from the game's server, that brought new games. Open one to undo it."
    list_display = ("__str__", "at", "count", "first_played", "last_played", "state")
    ordering = ("-pk",)
    sortable_by = ()
    acts = [
        WizardAct(
            slug="undo",
            label="Undo the upload",
            service=voiding.undo_upload,
            long=lambda form: form.subject.count > _MANY_GAMES,
            form=ReasonForm,
            about=f"Its games are taken back, and can be sent again. {_CLOSES}",
            done="The upload is undone. {result.summary}",
            offered=lambda upload: not upload.undone_at,
            tone="danger",
        )
    ]

    def state(self, upload: Upload) -> str:
        return badge("cancelled", "Undone") if upload.undone_at else badge("done", "Recorded")

    def facts(self, row: Upload) -> Iterator[tuple[str, object]]:
        yield from (("State", self.state(row)), ("Uploaded", row.at), ("Undone", row.undone_at))
        listed = f"{reverse('admin:wizard_game_changelist')}?upload={row.pk}"
        yield "Games", format_html('<a href="{}">{}</a>', listed, f"{row.count:,}")
        yield from (("First game", row.first_played), ("Last game", row.last_played))


class SettingsForm(ReasonForm):
    first_month = MonthField(label="From the month")
    qualifying_games = forms.IntegerField(label="Regular games to enter the three tables", min_value=1, max_value=9_999)
    ranked_games = forms.IntegerField(label="Games for a rank number in all scores", min_value=1, max_value=9_999)
    tie_rounding = forms.ChoiceField(label="Shared places are pooled, divided and", choices=TIE_ROUNDINGS)
    time_zone = forms.ChoiceField(label="Months follow the time zone", choices=time_zones)
    awards = forms.BooleanField(label="MP are awarded for these months", required=False)

    def set_up(self) -> None:
        month = running_month()
        self.initial = {"first_month": month, **asdict(stored_calendar().settings(month))}


class WizardTokenForm(ActForm):
    name = forms.CharField(label="What is it for?", max_length=100)


def _working_tokens() -> QuerySet[Token]:
    return Token.objects.filter(revoked_at=None, owner__organiser=None)


class RevokeForm(ActForm):
    token = forms.ModelChoiceField(_working_tokens(), widget=forms.RadioSelect)


def _create_token(actor: Actor, *, name: str) -> str:
    if (person := getattr(actor.user, "person", None)) is None:
        raise Refusal("Only someone who joined by invitation can own a token.")
    return tokens.create_token(actor, person, name=name)


class SettingsPage(FlaggingPage[RuleChange]):
    help = "wizard#months"
    order = 3
    about = "Before the first change: 40 games, shared places rounded up, months in UTC, and awards from February 2021."
    list_display = ("__str__", "qualifying_games", "ranked_games", "tie_rounding", "time_zone", "awards")
    ordering = ("-first_month",)
    list_acts = [
        Act(
            slug="set",
            label="Change the settings",
            service=months.change_settings,
            form=SettingsForm,
            about="A closed month that this affects is flagged. Its awards stay until you close it again.",
            done="The settings are changed.",
            power=Power.WIZARD,
            tone="primary",
        ),
        SecretAct(
            slug="token",
            label="Create an API token",
            service=_create_token,
            form=WizardTokenForm,
            about="With it, the game's server can send games. It stops working if you are removed.",
            done="Copy the token now. We keep only a hash of it, so it cannot be shown again.",
            power=Power.WIZARD,
        ),
        Act(
            slug="revoke",
            label="Revoke an API token",
            service=tokens.revoke_token,
            form=RevokeForm,
            done="The token is revoked.",
            offered=lambda _: _working_tokens().exists(),
            power=Power.WIZARD,
        ),
    ]

    def facts(self, row: RuleChange) -> Iterator[tuple[str, object]]:
        yield from (("Games to enter the tables", row.qualifying_games), ("Games for a rank number", row.ranked_games))
        yield from (("Shared places", row.get_tie_rounding_display()), ("Time zone", row.time_zone))
        yield "MP are awarded", "Yes" if row.awards else "No"
