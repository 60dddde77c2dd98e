"""The desk's pages for past results: giving the files, their preview, the answers, and loading them."""

import datetime as dt
from collections.abc import Iterator
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.http import HttpRequest
from django.utils.html import format_html

from registry.core import progress
from registry.desk.acts import Act, ActForm
from registry.desk.cells import badge, link_to
from registry.desk.pages import Page
from registry.desk.site import HomeItem, Notice
from registry.formats.text import ENCODINGS
from registry.models import Job, Load, Organiser
from registry.models.events import KINDS
from registry.models.people import Power
from registry.scoring import limits
from registry.web.access import powers
from registry.web.fields import BoardsField, DayField, LineField
from titles.loading import steps
from titles.loading.tally import Fate
from titles.results.upload_forms import ColumnsForm, FilesField, ManyFilesInput

# Each fate's heading in a preview and once it is loaded, and what to say of its causes.
_FATES = {
    Fate.REFUSED: ("Refused", "Refused", "These are left out. Answer for them here, or mend them and load them later."),
    Fate.HELD: ("To be held", "Held", "Without an answer here, each waits for you among the results to approve."),
    Fate.POSTED: ("To be posted", "Posted", "These warnings do not stop a result."),
    Fate.CORRECTED: ("To be corrected", "Corrected", ""),
    Fate.SKIPPED: ("To be skipped", "Skipped", ""),
    Fate.PASSED_OVER: ("Passed over", "Passed over", "No result is read from these."),
}
_CONSENTS = {
    "no_year_starts": "Load them without those year starts, so that their points are not depreciated there",
    "new_organiser": "This is another organiser: create it",
}


class StartForm(ActForm):
    organiser = forms.ModelChoiceField(Organiser.objects.order_by("name"), required=False, empty_label="A new one")
    code = LineField(label="Code of a new organiser", required=False, help_text="A short name, such as BBO.")
    uploads = FilesField(
        label="Files",
        widget=ManyFilesInput,
        allow_empty_file=True,
        help_text=f"A zip of up to {limits.FILE_BYTES >> 20} MB, one long table, or up to "
        f"{settings.DATA_UPLOAD_MAX_NUMBER_FILES} files. If you have more, put them in a zip.",
    )

    def clean(self) -> None:
        files = self.cleaned_data.get("uploads", ())
        if bool(self.cleaned_data.get("organiser")) == bool(self.cleaned_data.get("code")):
            self.add_error("organiser", "Choose the organiser, or give the code of a new one, but not both.")
        if not files:
            self.add_error("uploads", "Please choose a file.")
        elif sum(file.size for file in files) > limits.UNPACKED_BYTES:
            self.add_error("uploads", f"These are over {limits.UNPACKED_BYTES >> 20} MB. Load them a part at a time.")


def _choice(label: str, choices: Any) -> forms.Field:
    return forms.ChoiceField(label=label, choices=choices, widget=forms.RadioSelect)


def _field_for(cause: dict[str, Any]) -> forms.Field:
    days = [("day", "The day: 03/04/2026 is 3 April"), ("month", "The month: 03/04/2026 is 4 March")]
    return {
        "kind": _choice("Kind of event", KINDS),
        "boards": BoardsField(label="Boards", help_text="The most that any entrant played, over all rounds."),
        "event": LineField(label="Name of the event"),
        "end_date": DayField(label="End date"),
        "day_first": _choice("What comes first in a date", days),
        "encoding": forms.ChoiceField(label="Encoding", choices=[("", "Choose…"), *ENCODINGS]),
        "replace": _choice("Which result counts", [("yes", "The one in these files, in place of the one on record")]),
        "doubts": _choice("Answer", cause.get("options", ())),
    }[cause["asks"]]


class AnswerForm(ActForm):
    """One answer, for the ticked files of one cause."""

    cause = forms.CharField(widget=forms.HiddenInput, required=False)

    def set_up(self) -> None:
        preview, key = steps.kept(self.subject).get("preview", {}), self.data.get("cause") or self.initial.get("cause")
        self.asked = next((one for one in preview.get("causes", ()) if one["key"] == key and one.get("asks")), None)
        if not self.asked:
            return
        if self.asked["asks"] == "columns":
            self.mapper = ColumnsForm(self.data or None, self.asked["headings"])
            self.fields |= self.mapper.fields
        else:
            self.fields["value"] = _field_for(self.asked)
        files = [
            (number, format_html('{} <span class="quiet">{}</span>', name, _listed(noted)))
            for number, name, noted in _files_of(self.asked, preview)
        ]
        self.fields["ticked"] = forms.MultipleChoiceField(
            label="The files that it is true of",
            choices=files,
            initial=[number for number, _ in files],
            widget=forms.CheckboxSelectMultiple,
            help_text="Untick any that need another answer. They are asked about again.",
            error_messages={"required": "Tick at least one file."},
        )

    def clean(self) -> dict[str, Any]:
        if not self.asked:
            raise forms.ValidationError("This is no longer asked. Go back to the preview.")
        if self.errors:
            return self.cleaned_data
        asks, value = self.asked["asks"], self.cleaned_data.get("value")
        if asks == "columns":
            self.mapper.is_valid()
            value = self.mapper.columns()
            said = "Columns: " + ", ".join(f"{heading} is {column or 'left out'}" for heading, column in value.items())
        else:
            field = self.fields["value"]
            shown = dict(getattr(field, "choices", ())).get(value, value)
            said = f"{self.asked['said']} {shown}" if asks == "doubts" else f"{field.label}: {shown}"
        if isinstance(value, dt.date):
            value = value.isoformat()
        value = {"day_first": value == "day", "replace": True}.get(asks, value)
        files = {
            number: {asks: dict.fromkeys(self.asked["files"][number]["keys"], value) if asks == "doubts" else value}
            for number in self.cleaned_data["ticked"]
        }
        return {"said": said, "files": files}


def _files_of(cause: dict[str, Any], tallied: dict[str, Any]) -> list[tuple[str, str, dict[str, Any]]]:
    """A cause's files: each one's position, its name, and what was noted of it."""
    return [
        (number, tallied["files"][int(number)], cause["files"][number]) for number in sorted(cause["files"], key=int)
    ]


def _listed(noted: dict[str, Any]) -> str:
    return " ".join(noted["lines"]) + (f" And {noted['more']:,} more." if noted["more"] else "")


class TakeBackForm(ActForm):
    key = forms.CharField(widget=forms.HiddenInput)


class ConfirmForm(ActForm):
    """Asks for each consent that the preview calls for."""

    previewed = forms.CharField(widget=forms.HiddenInput)

    def set_up(self) -> None:
        preview = steps.kept(self.subject).get("preview", {})
        self.initial["previewed"] = preview.get("seen")
        for name, what in preview.get("mistakes", {}).items():
            self.fields[name] = forms.BooleanField(
                label=_CONSENTS[name], help_text=what, error_messages={"required": "Tick this, or do not load them."}
            )
        if lost := preview.get("lost"):
            choices = [("KEEP", "Keep each by a grant"), ("TAKE", "Take them away")]
            self.fields["titles"] = _choice("Life titles that would lose their basis", choices)
            self.fields["titles"].help_text = f"They are {'; '.join(lost)}."


def _idle(load: Load) -> bool:
    return bool(load.job and steps.kept(load) and not load.job.unfinished)


class LoadPage(Page[Load]):
    section = "Players"
    order = 50
    help = "secretary/past-results"
    about = "Results from before this site. They are posted as approved and on time, and a whole load can be undone."
    list_display = ("__str__", "created_at", "state")
    ordering = ("-pk",)
    detail_template = "desk/load.html"
    list_acts = [
        Act(
            slug="start",
            label="Load past results",
            service=steps.start_load,
            form=StartForm,
            about="Give the files of one organiser. You see what would be posted before anything is.",
            button="Check the files",
            done="The files have arrived.",
            tone="primary",
        )
    ]
    acts = [
        Act(
            slug="answer",
            label="Answer for these files",
            service=steps.answer,
            form=AnswerForm,
            template="desk/load_answer.html",
            done="The answer is noted.",
            offered=lambda load: False,  # beside its cause
        ),
        Act(
            slug="take-back",
            label="Take back the answer",
            service=steps.take_back,
            form=TakeBackForm,
            about="The files are checked again without it.",
            done="The answer is taken back.",
            offered=lambda load: False,  # beside the answer
        ),
        Act(
            slug="confirm",
            label="Load the results",
            service=steps.confirm,
            form=ConfirmForm,
            done="The load has begun.",
            offered=lambda load: False,  # below the preview
        ),
        Act(
            slug="check",
            label="Check the files again",
            service=steps.check_again,
            about="For when you have changed something else, such as a year start, or want to go on with what is left.",
            done="The files are checked again.",
            offered=_idle,
        ),
        Act(
            slug="discard",
            label="Stop, and discard the files",
            service=steps.discard,
            about="Whatever has been posted stays, and can be undone.",
            done="The load is stopped.",
            offered=lambda load: bool(steps.kept(load)) and "outcome" not in steps.kept(load),
        ),
    ]

    @admin.display(description="State")
    def state(self, load: Load) -> str:
        if load.undone:
            return badge("withdrawn", "Undone")
        if load.job and load.job.unfinished:
            return badge("running", "Being posted" if "confirmed" in steps.kept(load) else "Being checked")
        if load.job and load.job.status == Job.Status.FAILED:
            return badge("failed", "Failed")
        if steps.is_open(load):
            return badge("waiting", "Waits for you")
        if not load.submissions.exists():
            return badge("cancelled", "Nothing was loaded")
        return badge("done", "Loaded") if load.whole else badge("returned", "Stopped part of the way")

    def facts(self, row: Load) -> Iterator[tuple[str, object]]:
        organiser = Organiser.objects.filter(code=row.code).first()
        yield from (("State", self.state(row)), ("Organiser", link_to(organiser) if organiser else f"{row.code} (new)"))
        yield "Results that are posted", f"{count:,}" if (count := row.in_force().posted().count()) else ""
        yield "Results that wait for approval", row.in_force().waiting().count() or ""
        for withdrawal in row.withdrawals.filter(undone=None):
            yield "Undone by", link_to(withdrawal, "its withdrawal")

    def details(self, request: HttpRequest, row: Load) -> dict[str, Any]:
        shown: dict[str, Any] = {"job": row.job, "step": row.job and progress.latest(row.job.pk)}
        if Power.GOVERN not in powers(request):
            return shown
        preview = steps.kept(row).get("preview")
        shown["organiser"] = Organiser.objects.filter(code=row.code).first()
        if tallied := preview or steps.kept(row).get("outcome"):
            shown["fates"] = [
                {
                    "label": before if preview else after,
                    "about": about if preview else "",
                    "count": tallied["counts"].get(fate, 0),
                    "causes": [
                        cause | {"files": _files_of(cause, tallied)}
                        for cause in sorted(tallied["causes"], key=lambda one: (not one.get("asks"), -one["events"]))
                        if cause["fate"] == fate
                    ],
                }
                for fate, (before, after, about) in _FATES.items()
            ]
        span = preview and preview["span"] and list(map(dt.date.fromisoformat, preview["span"]))
        return shown | {"kept": steps.kept(row), "preview": preview, "span": span, "form": ConfirmForm(row)}

    def on_home(self) -> Iterator[HomeItem]:
        for load in Load.objects.filter(job__private__preview__to_post__gt=0):
            text = f"The past results of {load.code} are checked, and wait for you to load them."
            yield Notice(text, "See the preview", self.url_of(load), in_digest=False, level="info")
