from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.utils.translation import gettext_lazy as _

from registry.formats import limits
from registry.formats.ranking import Kind
from registry.formats.text import ENCODINGS
from registry.intake.upload import Choices
from registry.models.events import KINDS
from registry.scoring.result import Stated
from registry.web.fields import BoardsField, DayField, MomentField, PointsListField, ReasonField


class TableForm(forms.Form):
    """What decides an event's table of points."""

    kind = forms.ChoiceField(label=_("Kind"), choices=KINDS)
    boards = BoardsField(
        help_text=_("The most that any entrant plays. For teams, the total over all matches.")
    )
    special_table = PointsListField(
        label=_("Propose another table"),
        required=False,
        max_length=10_000,
        help_text=_(
            "Leave this empty for the standard table. Otherwise give the points from first place down, "
            "such as 30 24 18 12 6. It counts only once the secretary approves it."
        ),
    )


class NotifyForm(TableForm):
    name = forms.CharField(label=_("Name of the event"), max_length=limits.TEXT_LENGTH)
    starts_at = MomentField(label=_("Start"))
    ends_at = MomentField(label=_("End"))
    event_id = forms.CharField(
        label=_("Your own id for it"),
        required=False,
        max_length=limits.TEXT_LENGTH,
        help_text=_("Optional. A result file that carries this id finds its event by itself."),
    )


class NoteForm(forms.Form):
    reason = ReasonField(required=False, help_text=_("Optional. The secretary sees it."))


class UploadForm(forms.Form):
    file = forms.FileField(label=_("Result file"))

    def clean_file(self) -> UploadedFile:
        file: UploadedFile = self.cleaned_data["file"]
        if (file.size or 0) > limits.FILE_BYTES:
            raise forms.ValidationError(
                _("This file is over %(size)s MB.") % {"size": limits.FILE_BYTES >> 20}
            )
        return file


class FactsForm(forms.Form):
    """What the file lacks or has wrong. An empty field leaves it to the file."""

    event = forms.CharField(label=_("Name of the event"), required=False, max_length=limits.TEXT_LENGTH)
    end_date = DayField(label=_("End date"), required=False)
    kind = forms.ChoiceField(label=_("Kind"), choices=[("", _("As in the file")), *KINDS], required=False)
    boards = BoardsField(required=False, help_text=_("The most that any entrant played, over all rounds."))
    encoding = forms.ChoiceField(
        label=_("Encoding"),
        choices=[("", _("Work it out")), *ENCODINGS],
        required=False,
        help_text=_("If accented letters in the names look wrong, try another."),
    )

    def __init__(self, data: Any, choices: Choices, notified: bool) -> None:
        super().__init__(data, initial={**choices.stated.given(), "encoding": choices.encoding})
        if notified:
            del self.fields["event"], self.fields["end_date"]

    def stated(self) -> Stated:
        given = self.cleaned_data
        kind = Kind(given["kind"]) if given["kind"] else None
        return Stated(given.get("event") or None, given.get("end_date"), kind, given["boards"])
