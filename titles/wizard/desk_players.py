"""Wizard's players at the desk, with the acts on their names and their opening balances."""

import datetime as dt
from collections.abc import Iterator
from itertools import islice
from typing import Any

from django import forms
from django.db.models import OuterRef, QuerySet, Subquery, Sum
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.html import format_html

from registry.core import clock
from registry.desk.acts import ActForm, ActPage, FileForm, ReasonForm
from registry.desk.site import HomeItem, Notice
from registry.desk.two_steps import large_file
from registry.scoring import limits
from registry.web.fields import DayField, MonthField
from titles.wizard import openings, renames
from titles.wizard.desk import WizardAct, WizardPage
from titles.wizard.models import Award, Player, Tenure, cut_offs, known_as, latest_cut_off, stored_calendar
from titles.wizard.names import namesakes
from titles.wizard.rules import level

_SHOWN = 10  # of the names that two players share
_HOLD = "The balances hold all MP for the months before this one."


class StartForm(ReasonForm):
    """A new name, and when it starts."""

    name = forms.CharField(label="New user name", max_length=limits.TEXT_LENGTH)
    day = DayField(label="From the day", initial=clock.today)
    time = forms.TimeField(
        label="From the time, in UTC",
        required=False,
        widget=forms.TimeInput({"type": "time"}, "%H:%M:%S"),
        help_text="Only if they played under both names that day. Left empty, it is the start of the day.",
        error_messages={"invalid": "Write the time as hours and minutes, such as 19:30."},
    )


class RenameForm(StartForm):
    take_over = forms.BooleanField(
        label="They have already played under the new name",
        required=False,
        help_text="Those games become theirs, if all are from then on and the old name has played none since.",
    )


class WhichRenameForm(ReasonForm):
    """A form about the rename that was shown, even if the player has been renamed again meanwhile."""

    rename = forms.ModelChoiceField(Tenure.objects.all(), widget=forms.HiddenInput)

    def set_up(self) -> None:
        if entered := self.subject.renames():
            self.initial = {"rename": entered[-1].pk}

    def clean(self) -> dict[str, Any]:
        if "rename" in self.errors:
            raise forms.ValidationError("There is no such rename. It may have been undone already.")
        return self.cleaned_data


class CorrectRenameForm(WhichRenameForm, StartForm):
    def set_up(self) -> None:
        self.fields["name"].label = "The right new name"
        if entered := self.subject.renames():
            self.show(entered[-1])

    def show(self, rename: Tenure) -> None:
        assert rename.since
        day, time = stored_calendar().day_and_time(rename.since)
        self.initial = {"rename": rename.pk, "name": rename.name, "day": day, "time": time}


class RenameAct(WizardAct):
    """An act on one of a player's renames: the last, unless the address names another."""

    def bound_form(self, request: HttpRequest, subject: Any) -> ActForm:
        form = super().bound_form(request, subject)
        for rename in subject.renames():
            if isinstance(form, CorrectRenameForm) and str(rename.pk) == request.GET.get("rename"):
                form.show(rename)
        return form

    def show(self, request: HttpRequest, page: ActPage, subject: Any, **more: Any) -> HttpResponse:
        chosen = str(more["form"]["rename"].value())
        entered = [(new.pk, renames.described(new), str(new.pk) == chosen) for new in subject.renames()]
        return super().show(request, page, subject, renames=entered, **more)


class OpeningsForm(FileForm, ReasonForm):
    cut_off = MonthField(label="Cut-off month", help_text=_HOLD)
    field_order = ["file"]

    def set_up(self) -> None:
        self.initial = {"cut_off": latest_cut_off()}


class BalanceForm(ReasonForm):
    mp = forms.IntegerField(
        label="The right opening balance, in MP",
        min_value=0,
        max_value=1_000_000,
        help_text="Without the MP that were awarded here. If they should have had no balance, write 0.",
    )
    cut_off = MonthField(
        label="Cut-off month",
        help_text="The balance holds all MP for the months before this one. If it is wrong for everyone, use Correct "
        "the cut-off, on the list of Wizard players.",
    )

    def set_up(self) -> None:
        if opening := self.subject.opening_balance():
            self.initial = {"mp": opening.mp, "cut_off": opening.cut_off}


class CutOffForm(ReasonForm):
    wrong = forms.TypedChoiceField(
        label="The wrong cut-off month",
        choices=lambda: [(month.isoformat(), f"{month:%B %Y}") for month in cut_offs()],
        coerce=dt.date.fromisoformat,
    )
    cut_off = MonthField(label="The right cut-off month", help_text=_HOLD)


class WizardPlayerPage(WizardPage[Player]):
    help = "wizard#names"
    order = 2
    about = "MP never move from one user name to another, so there is no way to merge two."
    list_display = ("name", "master_points", "level")
    search_fields = ("name",)
    search_help_text = "Part of a present or former user name."
    detail_template = "wizard/desk_player.html"
    ordering = ("-pk",)
    list_acts = [
        WizardAct(
            slug="take-over",
            help="wizard#opening-balances",
            label="Take over opening balances",
            service=openings.take_over,
            long=large_file,
            form=OpeningsForm,
            about="A spreadsheet with the columns player and master_points. A player gets one opening balance, which "
            "can be corrected on their page. Nothing more is awarded to anyone for the months before the cut-off.",
            done="{result.summary}",
        ),
        WizardAct(
            slug="correct-cut-off",
            help="wizard#correcting-an-opening-balance-or-a-cut-off",
            label="Correct the cut-off",
            service=openings.correct_cut_off,
            form=CutOffForm,
            about="For every opening balance that has the wrong month. An earlier cut-off awards the months between. "
            "A later one takes their MP back, since the balances hold them.",
            done="The cut-off is corrected.",
            offered=lambda _: latest_cut_off() is not None,
        ),
    ]
    acts = [
        WizardAct(
            slug="rename",
            label="Rename",
            service=renames.rename,
            form=RenameForm,
            about="Give the day on which the name changed in the game, not the day on which you heard of it.",
            done="The player is renamed.",
            offered=lambda player: player.tenures.exists(),
        ),
        RenameAct(
            slug="correct-rename",
            label="Correct a rename",
            service=renames.correct_rename,
            form=CorrectRenameForm,
            about="Games and MP will be as if the rename had been right from the start. If a wrong day or spelling "
            "has made two players of one, they become one again.",
            done="The rename is corrected.",
            offered=lambda player: bool(player.renames()),
            template="wizard/desk_rename.html",
        ),
        RenameAct(
            slug="undo-rename",
            label="Undo the last rename",
            service=renames.undo_rename,
            form=WhichRenameForm,
            about="Games and MP will be as if the rename had never been entered. Games under the old name are this "
            "player's, and games under the new name are someone else's.",
            done="The rename is undone.",
            offered=lambda player: bool(player.renames()),
            template="wizard/desk_rename.html",
            tone="danger",
        ),
        WizardAct(
            slug="correct-opening",
            help="wizard#correcting-an-opening-balance-or-a-cut-off",
            label="Correct the opening balance",
            service=openings.correct_opening,
            form=BalanceForm,
            about="Their MP, level and public page will be as if the balance had been right from the start.",
            done="The opening balance is corrected.",
            offered=lambda player: player.opening_balance() is not None,
        ),
    ]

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
        mp = row.total_mp()
        yield from (("Master points", mp), ("Level", level(mp)))
        if opening := row.opening_balance():
            yield "Opening balance", f"{opening.mp:,} MP, for the months before {opening.cut_off:%B %Y}"
        for rename in row.renames():
            yield "Renamed", renames.described(rename)
        if not row.tenures.exists():
            yield "State", "This record's games were taken back, or went to another player, so it is in no list."
            return
        games = f"{reverse('admin:wizard_game_changelist')}?seats__player={row.pk}"
        yield "See", format_html('<a href="{}">Public page</a> · <a href="{}">Games</a>', row.get_absolute_url(), games)

    def details(self, request: HttpRequest, row: Player) -> dict[str, Any]:
        shared = []
        for earlier, later in namesakes(Tenure.objects.filter(key__in=row.tenures.values("key"))):
            if earlier.until and row in (earlier.player, later.player):
                when = stored_calendar().spelt(earlier.until)
                shared.append((earlier, later, self.url_of(earlier.player), self.url_of(later.player), when))
        return {"namesakes": shared}

    def on_home(self) -> Iterator[HomeItem]:
        """Notices of two players with one name. Games from a program or a shell have no preview to show that."""
        for earlier, later in islice(namesakes(Tenure.objects.all()), _SHOWN):
            text = f"Two Wizard players have played as {earlier.name}. A rename may have the wrong day."
            yield Notice(text, "Look into it", self.url_of(later.player), in_digest=False)
