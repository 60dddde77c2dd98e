"""The forms with which a file is uploaded, and with which its preview is mended."""

import datetime as dt
from collections.abc import Iterator, Sequence
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.utils.html import escape, format_html
from django.utils.translation import gettext_lazy as _

from registry.core import clock
from registry.events.forms import ArrivalForm
from registry.formats.table.columns import COLUMN_CHOICES, choice_keys
from registry.formats.text import ENCODINGS
from registry.intake.decisions import Choices
from registry.intake.matching import nearby_events
from registry.intake.upload import Upload
from registry.models import Event
from registry.models.events import KINDS
from registry.scoring import limits, moves
from registry.scoring.members import account_key, label, lineup, member
from registry.scoring.mends import Edit, Verb, anchored
from registry.scoring.packing import digest
from registry.scoring.ranking import Entrant, Kind, Placing, Role, Stated
from registry.web.fields import BoardsField, DayField, LineField
from titles.results.display import field_and_place

_MOST_FILES = 100  # a request checks them all


class ManyFilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    def clean(self, data: Any, initial: Any = None) -> list[UploadedFile]:
        files = data if isinstance(data, list) else [data] if data else []
        return [super(FilesField, self).clean(file) for file in files]


class UploadForm(forms.Form):
    file = FilesField(label=_("Result file"), required=False, allow_empty_file=True)
    pasted = forms.CharField(
        label=_("Or paste the table from a spreadsheet, with its headings"),
        required=False,
        strip=False,
        widget=forms.Textarea(attrs={"rows": 4}),
    )

    def __init__(self, *args: Any, many: bool, matched: bool = False) -> None:
        super().__init__(*args)
        if many:
            self.fields["file"].widget, self.fields["file"].label = ManyFilesInput(), _("Result files")
            self.fields["file"].help_text = _("If it was played in sessions, stages or days, drop all their files.")
        if matched:
            self.fields["file"].help_text = _("Choose or drop several at once. Each is matched to its notified event.")

    def clean(self) -> dict[str, Any]:
        files, pasted = self.cleaned_data.get("file", []), self.cleaned_data.get("pasted", "").strip()
        if files and pasted:
            raise forms.ValidationError(_("Choose a file or paste a table, but not both."))
        if not (files or pasted or self.errors):
            raise forms.ValidationError(_("Please choose a file, or paste a table."))
        if len(files) > _MOST_FILES:
            advice = _("Nothing was kept. Go back, and send at most %(most)s files at a time.")
            raise forms.ValidationError(advice % {"most": _MOST_FILES})
        for file in files:
            if file.size > limits.FILE_BYTES:
                sizes = {"name": file.name, "size": limits.FILE_BYTES >> 20}
                self.add_error(None, _("%(name)s is over %(size)s MB.") % sizes)
        return self.cleaned_data

    def contents(self) -> Iterator[tuple[str, bytes]]:
        for file in self.cleaned_data["file"]:
            yield file.name, file.read()
        if self.cleaned_data["pasted"].strip():
            yield "pasted.txt", self.cleaned_data["pasted"].encode()


class EventChoiceForm(forms.Form):
    which = forms.ChoiceField(label=_("Which event is it?"))

    def __init__(self, data: Any, upload: Upload) -> None:
        fitting = upload.match.candidates if upload.match else ()
        super().__init__(data, initial={"which": upload.event.pk if upload.event else "" if fitting else "none"})
        ranking = upload.reading.ranking and upload.choices.stated.over(upload.reading.ranking)
        days: list[dt.date | None] = [ranking.end_date, *ranking.possible_dates] if ranking else []
        due = upload.organiser.events.awaiting_result().filter(starts_at__lte=clock.now()).order_by("-starts_at")
        groups = (
            (_("These fit the file"), fitting),
            (_("Chosen now"), [upload.event] if upload.event else []),
            (_("Others of the file's day"), nearby_events(upload.organiser, days)),
            (_("Other days, without a result"), due[:100]),
        )
        self.events: dict[str, Event] = {}
        choices: list[tuple[Any, Any]] = [("", _("Choose…"))]
        for heading, events in groups:
            if new := {str(event.pk): event for event in events if str(event.pk) not in self.events}:
                self.events |= new
                choices.append((heading, [(key, _event_label(event)) for key, event in new.items()]))
        choices.insert(2 if fitting else 1, ("none", _("Another event, which was not notified")))
        self.fields["which"].choices = choices  # type: ignore[attr-defined]


def _event_label(event: Event) -> str:
    return f"{event.name}, {event.when}" + ("" if event.open else f" ({_('replaces its result')})")


class FactsForm(forms.Form):
    """What the file lacks or has wrong. An empty field leaves it to the file."""

    event = LineField(label=_("Name of the event"), required=False)
    end_date = DayField(label=_("End date"), required=False)
    kind = forms.ChoiceField(label=_("Kind"), choices=[("", _("As in the file")), *KINDS], required=False)
    boards = BoardsField(required=False, help_text=_("The most that any entrant played, over all rounds."))
    field_size = forms.IntegerField(
        label=_("Size of the field"),
        required=False,
        min_value=1,
        max_value=limits.ENTRANTS,
        help_text=_("Only if the file does not list every entrant. With two fields, the size of each."),
    )
    encoding = forms.ChoiceField(
        label=_("Encoding"),
        choices=[("", _("Work it out")), *ENCODINGS],
        required=False,
        help_text=_("If accented letters in the names look wrong, try another."),
    )

    def __init__(self, data: Any, choices: Choices, event: Event | None) -> None:
        super().__init__(data, initial={**choices.stated.given(), "encoding": choices.encoding})
        # A notified event's own stand. But those that were stated may be what finds the event.
        for name in ("event", "end_date") if event and event.notified_at else ():
            if name not in self.initial:
                del self.fields[name]

    def stated(self) -> Stated:
        """The facts that the form states. A field that the page did not have when it was opened keeps its value."""
        given = self.cleaned_data | {name: value for name, value in self.initial.items() if name not in self.data}
        kind = Kind(given["kind"]) if given["kind"] else None
        return Stated(given.get("event") or None, given.get("end_date"), kind, given["boards"], given["field_size"])


class ColumnsForm(forms.Form):
    def __init__(
        self,
        data: Any,
        headings: Sequence[tuple[str, str, tuple[str, ...]]],
        choices: Sequence[tuple[str, str]] = COLUMN_CHOICES,
    ) -> None:
        super().__init__(data)
        self.headings, offered = headings, dict(choices)
        for number, (heading, column, samples) in enumerate(headings):
            as_read = [] if not column or column in offered else [(column, _("As it is read now"))]
            self.fields[f"column{number}"] = forms.ChoiceField(
                label=format_html("{}", heading),
                choices=[("", _("Leave it out")), *as_read, *choices],
                initial=column,
                required=False,
                # Crispy forms does not escape a help text.
                help_text=format_html("{}", ", ".join(samples)),
            )

    def columns(self) -> dict[str, str]:
        keys = choice_keys(heading for heading, _, _ in self.headings)
        chosen = {key: self.cleaned_data[f"column{n}"] for n, key in enumerate(keys)}
        return {heading: column for heading, column in chosen.items() if not column or column in dict(COLUMN_CHOICES)}


class EntrantForm(forms.Form):
    disqualified = forms.BooleanField(label=_("This entrant was disqualified"), required=False)
    fill_ins = forms.TypedMultipleChoiceField(
        label=_("Fill-ins, who earn nothing"), coerce=int, required=False, widget=forms.CheckboxSelectMultiple
    )
    name = LineField(label=_("Add a player: name"), required=False)
    id = LineField(label=_("Add a player: id"), required=False)
    move = forms.ChoiceField(
        label=_("Move it"), choices=[("", _("Leave it where it is")), *moves.CHOICES], required=False
    )
    place = forms.IntegerField(
        label=_("Place"),
        required=False,
        min_value=1,
        max_value=limits.ENTRANTS,
        help_text=_("The other entrant's place now, in the same field. To split a tie, give the tie's own place."),
    )
    seen = forms.CharField(required=False, widget=forms.HiddenInput)
    places_seen = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, data: Any, entrant: Entrant, number: int, placings: Sequence[Placing]) -> None:
        places = digest(*((at.number, at.place) for at in placings))
        super().__init__(data, initial={"seen": digest(lineup(entrant)), "places_seen": places})
        self.entrant, self.number, self.placings, self.moves = entrant, number, placings, list[Edit]()
        self.players = {n: who for n, who in enumerate(entrant.members) if who.role is Role.PLAYER}
        self.fields["fill_ins"].choices = [(n, label(who)) for n, who in self.players.items()]  # type: ignore[attr-defined]
        for n, who in self.players.items():
            asked = escape(_("The id of %(name)s") % {"name": who.name or who.id})
            self.fields[f"id{n}"] = LineField(label=asked, initial=who.id, required=False)
        self.order_fields(["disqualified", "fill_ins", *(f"id{n}" for n in self.players)])
        if entrant.disqualified:
            del self.fields["disqualified"]
        if own := next((at for at in placings if at.number == number and at.place), None):
            now = _("Its place is now %(place)s. Those in between move up or down.")
            self.fields["move"].help_text = now % {"place": field_and_place(own)}
        else:
            del self.fields["move"], self.fields["place"]

    def clean(self) -> dict[str, Any]:
        for name in ("id", *(f"id{n}" for n in self.players)):
            if (typed := self.cleaned_data.get(name)) and not member(typed, "").id:
                self.add_error(name, _("That is not an id."))
        move, place = self.cleaned_data.get("move"), self.cleaned_data.get("place")
        if move and place:
            try:
                self.moves = [moves.move_beside(self.placings, self.number, move, place)]
            except ValueError as why:
                self.add_error("place", str(why))
        elif place:
            self.add_error("move", _("Say how it moves, or leave the place empty."))
        elif move and "place" not in self.errors:
            self.add_error("place", _("Give the place of the other entrant."))
        return self.cleaned_data

    @property
    def stale(self) -> str:
        """What has changed since the page was shown, as by a first click. Empty if nothing that matters has."""
        if self.data.get("seen") not in (None, self.initial["seen"]):
            return str(_("That entrant had been changed already. Your changes are listed below."))
        if self.data.get("move") and self.data.get("places_seen") not in (None, self.initial["places_seen"]):
            return str(_("The places had changed since that page was opened, so it changed nothing. Check them below."))
        return ""

    def edits(self) -> list[Edit]:
        given = self.cleaned_data
        edits = [Edit(Verb.FILL_IN, self.number, position) for position in given["fill_ins"]]
        if given.get("disqualified"):
            edits.append(Edit(Verb.DISQUALIFY, self.number))
        for n, who in self.players.items():
            if given[f"id{n}"] and account_key(member(given[f"id{n}"], "")) != account_key(who):
                name = given[f"id{n}"] if who.name == who.id else ""  # a user name is both
                edits.append(Edit(Verb.IDENTIFY, self.number, n, given[f"id{n}"], name))
        if given["name"] or given["id"]:
            edits.append(Edit(Verb.ADD, self.number, 0, given["id"], given["name"]))
        return [*self.moves, *(anchored(edit, self.entrant) for edit in edits)]

    def after(self, earlier: Sequence[Edit]) -> tuple[Edit, ...]:
        """The `earlier` edits and this form's. A move that is made again counts from now."""
        return tuple(dict.fromkeys([*(edit for edit in earlier if edit not in self.moves), *self.edits()]))


class StaffUploadForm(UploadForm, ArrivalForm):
    pass
