"""Renaming a player, and correcting or undoing that."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse

from registry.core import clock
from registry.desk.acts import ActForm, ActPage, ReasonForm
from registry.scoring import limits
from registry.web.fields import DayField
from titles.wizard.desk.base import WizardAct, naming_newcomers
from titles.wizard.models import Player, Tenure, calendar
from titles.wizard.services import names


class StartForm(ReasonForm):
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
    """It keeps to the rename that was shown, even if the player has been renamed again meanwhile."""

    rename = forms.ModelChoiceField(Tenure.objects.all(), widget=forms.HiddenInput)

    def set_up(self) -> None:
        if renames := names.renames_of(self.subject):
            self.initial = {"rename": renames[-1].pk}

    def clean(self) -> dict[str, Any]:
        if "rename" in self.errors:
            raise forms.ValidationError("There is no such rename. It may have been undone already.")
        return self.cleaned_data


class CorrectRenameForm(WhichRenameForm, StartForm):
    def set_up(self) -> None:
        self.fields["name"].label = "The right new name"
        if renames := names.renames_of(self.subject):
            self.show(renames[-1])

    def show(self, rename: Tenure) -> None:
        assert rename.since
        day, time = calendar().day_and_time(rename.since)
        self.initial = {"rename": rename.pk, "name": rename.name, "day": day, "time": time}


class RenameAct(WizardAct):
    """On one of a player's renames: the last, unless the address names another."""

    def bound_form(self, request: HttpRequest, subject: Any) -> ActForm:
        form = super().bound_form(request, subject)
        for rename in names.renames_of(subject):
            if isinstance(form, CorrectRenameForm) and str(rename.pk) == request.GET.get("rename"):
                form.show(rename)
        return form

    def show(self, request: HttpRequest, page: ActPage, subject: Any, **more: Any) -> HttpResponse:
        chosen = str(more["form"]["rename"].value())
        renames = [(new.pk, names.described(new), str(new.pk) == chosen) for new in names.renames_of(subject)]
        return super().show(request, page, subject, renames=renames, **more)


def _renamed(player: Player) -> bool:
    return bool(names.renames_of(player))


RENAME = WizardAct(
    slug="rename",
    label="Rename",
    service=names.enter_rename,
    form=RenameForm,
    about="Give the day on which the name changed in the game, not the day on which you heard of it.",
    done="The player is renamed.",
    offered=lambda player: player.tenures.exists(),
)
CORRECT_RENAME = RenameAct(
    slug="correct-rename",
    label="Correct a rename",
    service=naming_newcomers(names.correct_rename),
    form=CorrectRenameForm,
    about="Games and MP will be as if the rename had been right from the start. If a wrong day or spelling has made "
    "two players of one, they become one again.",
    done="The rename is corrected.",
    offered=_renamed,
    template="wizard/desk_rename.html",
)
UNDO_RENAME = RenameAct(
    slug="undo-rename",
    label="Undo the last rename",
    service=naming_newcomers(names.undo_rename),
    form=WhichRenameForm,
    about="Games and MP will be as if the rename had never been entered. Games under the old name are this player's, "
    "and games under the new name are someone else's.",
    done="The rename is undone.",
    offered=_renamed,
    template="wizard/desk_rename.html",
    tone="danger",
)
