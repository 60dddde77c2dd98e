"""The forms for an event in parts: whose parts some files are, how they are combined, and the facts of one part."""

import datetime as dt
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any, NamedTuple

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from registry.core import clock
from registry.events.forms import ArrivalForm
from registry.intake.decisions import Choices
from registry.intake.matching import nearby_events
from registry.intake.parts import Whole
from registry.models import Event, EventPart, Organiser, Submission
from registry.models.events import KINDS
from registry.scoring.plan import Method, Plan, staged
from registry.scoring.ranking import Kind, Ranking, Stated, stated_from
from registry.web.fields import BoardsField, DayField, LineField
from titles.results.upload_forms import FactsForm

METHODS = {
    Method.STAGES: _("Stages, such as a qualifier and a final: by the last stage reached, then by the place in it"),
    Method.SESSIONS: _("Sessions: by each entrant's scores in all of them"),
    Method.BEST: _("A festival: players as individuals, by the sum of their best scores"),
}
_NEW, _NEW_FACTS = "new", ("name", "last_day", "whole_kind", "whole_boards")


class OfferedFile(NamedTuple):
    """A file that could become a part."""

    pk: str  # its draft's
    name: str
    facts: Ranking | None
    fitting: Sequence[Event]  # its event, or those that it could be
    likely: bool = True  # to be a part


def _shared_start(names: Sequence[str]) -> str:
    """The words with which all the names begin. A word before a number, as in “Day 2”, is a part's own."""
    columns = zip(*(re.sub(r"\s\w+ \d{1,2}$", "", name).split() for name in names), strict=False)
    return " ".join(words[0] for words in takewhile(lambda words: len(set(words)) == 1, columns))


class PartsOfForm(forms.Form):
    """Which files are parts, and of which event."""

    ticked = forms.MultipleChoiceField(label=_("The parts"), widget=forms.CheckboxSelectMultiple)
    whose = forms.ChoiceField(label=_("Of which event?"))
    name = LineField(label=_("Name of the whole event"), required=False)
    last_day = DayField(label=_("The day on which its last part ends"), required=False)
    whole_kind = forms.ChoiceField(label=_("Played as"), choices=[("", _("Choose…")), *KINDS], required=False)
    whole_boards = BoardsField(
        label=_("Boards in all"), required=False, help_text=_("Roughly. The parts' own counts decide the awards.")
    )

    def __init__(self, data: Any, organiser: Organiser, offered: Sequence[OfferedFile]) -> None:
        likely = [one for one in offered if one.likely] or offered
        facts = [one.facts for one in likely if one.facts]
        days = [one.end_date for one in facts if one.end_date]
        fitting = Counter(event for one in likely for event in one.fitting).most_common()
        clear = fitting and [count for _event, count in fitting].count(fitting[0][1]) == 1
        initial = {
            "ticked": [one.pk for one in likely],
            "whose": fitting[0][0].pk if clear else "",
            "name": _shared_start([one.event for one in facts if one.event]),
            "last_day": max(days, default=None),
            "whole_kind": next((one.kind for one in facts if one.kind), None),
            "whole_boards": sum(one.boards or 0 for one in facts) or None,
        }
        super().__init__(data, initial=initial)
        self.offered = offered
        begun = organiser.events.live().exclude(starts_at__gt=clock.now())
        found = [
            *(event for event, _count in fitting),
            *begun.filter(pk__in=EventPart.objects.live().values("event")).order_by("-end_date")[:20],
            *nearby_events(organiser, days),
            *begun.awaiting_result().order_by("-end_date")[:100],
        ]
        self.events = {str(event.pk): event for event in found}
        self.fields["ticked"].choices = [(one.pk, one.name) for one in offered]  # type: ignore[attr-defined]
        self.fields["whose"].choices = [  # type: ignore[attr-defined]
            ("", _("Choose…")),
            *((key, f"{event.name}, {event.when}") for key, event in self.events.items()),
            (_NEW, _("Another event, which was not notified")),
        ]
        if len(offered) == 1:
            self.fields["ticked"].widget = forms.MultipleHiddenInput()

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        for name in _NEW_FACTS if given.get("whose") == _NEW else ():
            if not given.get(name) and name not in self.errors:
                self.add_error(name, _("An event that was not notified needs this."))
        return self.cleaned_data

    @property
    def event(self) -> Event | None:
        return self.events.get(self.cleaned_data["whose"])

    def new_event(self) -> dict[str, Any]:
        """The facts of an event that was not notified."""
        name, last_day, kind, boards = (self.cleaned_data[name] for name in _NEW_FACTS)
        return {"name": name, "end_date": last_day, "kind": Kind(kind), "boards": boards}


class PlanForm(forms.Form):
    """How an event's parts are combined, and in which order."""

    method = forms.ChoiceField(
        label=_("How do the parts make one ranking?"), choices=list(METHODS.items()), widget=forms.RadioSelect
    )
    best = forms.IntegerField(
        label=_("In a festival, how many of each player's scores count?"), min_value=1, max_value=999, required=False
    )
    shown = forms.CharField(widget=forms.HiddenInput)

    def __init__(self, data: Any, whole: Whole, arrived_at: dt.datetime | None = None) -> None:
        plan = whole.plan
        numbers = {f"stage{key}": number for number, stage in enumerate(plan.stages, 1) for key in stage}
        shown = " ".join(map(str, plan.order))
        initial = {"method": plan.method, "shown": shown, "arrived_at": arrived_at}
        # No file says how many scores count, so we fill in only what someone has said.
        initial["best"] = (whole.event.plan or {}).get("best") or None
        super().__init__(data, initial=initial | numbers)
        self.whole = whole
        for part in whole.parts:
            said = _("The stage or session of %(part)s") % {"part": part.label}
            widget = forms.NumberInput({"class": "form-control", "aria-label": said})
            self.fields[f"stage{part.key}"] = forms.IntegerField(min_value=1, max_value=999, widget=widget)
            if not part.facts.boards:
                field = self.fields[f"boards{part.key}"] = BoardsField(required=False)
                said = _("The boards of %(part)s") % {"part": part.label}
                field.widget.attrs |= {"class": "form-control", "aria-label": said}

    @property
    def stale(self) -> bool:
        """Whether parts have come, gone or moved since the page was shown."""
        return self.is_bound and self.data.get("shown") != self.initial["shown"]

    def rows(self) -> list[tuple[EventPart, forms.BoundField, forms.BoundField | None]]:
        """Each part, with the field for its stage, and one for its boards if it has no count."""
        return [
            (part, self[f"stage{part.key}"], None if part.facts.boards else self[f"boards{part.key}"])
            for part in self.whole.parts
        ]

    def stated(self) -> list[tuple[EventPart, Stated]]:
        """The parts whose boards were typed, each with all that is then stated of it."""
        typed = ((part, self.cleaned_data.get(f"boards{part.key}")) for part in self.whole.parts)
        return [(part, replace(stated_from(part.stated), boards=boards)) for part, boards in typed if boards]

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if given.get("method") == Method.BEST and not given.get("best") and "best" not in self.errors:
            self.add_error("best", _("Say how many scores count."))
        return self.cleaned_data

    def plan(self) -> Plan:
        """The plan as it was typed, with the part whose “Move up” was pressed in the place of the one above it."""
        given, keys = self.cleaned_data, self.whole.plan.order
        method, numbers = Method(given["method"]), [given[f"stage{key}"] for key in keys]
        if (moved := self.data.get("up")) in (later := list(map(str, keys[1:]))):
            at = later.index(moved)
            keys[at], keys[at + 1] = keys[at + 1], keys[at]
        return Plan(method, staged(keys, numbers), given["best"] if method is Method.BEST else 0)


class StaffPlanForm(PlanForm, ArrivalForm):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.fields["arrived_at"].label = _("When did the last of it reach the office?")


class ResultsForm(forms.Form):
    """Posted results that a festival takes as parts."""

    results = forms.MultipleChoiceField(label=_("Posted results"), widget=forms.CheckboxSelectMultiple)

    def __init__(self, data: Any, posted: QuerySet[Submission]) -> None:
        super().__init__(data)
        latest = posted.select_related("event").order_by("-event__end_date", "-event__starts_at", "-pk")[:200]
        self.events = {str(one.event_id): one.event for one in reversed(latest)}
        choices = [(key, f"{event.name}, {event.when}") for key, event in self.events.items()]
        self.fields["results"].choices = choices  # type: ignore[attr-defined]

    def chosen(self) -> list[Event]:
        return [event for key, event in self.events.items() if key in self.cleaned_data["results"]]


class FileFactsForm(FactsForm):
    """What a part's file lacks or has wrong. The name and the field are the whole event's."""

    def __init__(self, data: Any, choices: Choices) -> None:
        super().__init__(data, choices, None)
        del self.fields["event"], self.fields["end_date"], self.fields["field_size"]
        self.fields["boards"].help_text = _("Of this part alone: the most that any entrant played in it.")

    def over(self, choices: Choices) -> Choices:
        """The choices with these facts. One that was emptied is not to come back from the part that is replaced."""
        given = self.cleaned_data
        stated = replace(choices.stated, kind=Kind(given["kind"]) if given["kind"] else None, boards=given["boards"])
        emptied = [name for name in ("kind", "boards") if self.initial.get(name) and not given[name]]
        return replace(choices, stated=stated, encoding=given["encoding"], taken_back=(*choices.taken_back, *emptied))


class PartFactsForm(forms.Form):
    """What is stated of a part that we hold."""

    label = LineField(label=_("What you call it"))
    kind = forms.ChoiceField(label=_("Kind"), choices=[("", _("As in the file")), *KINDS], required=False)
    boards = BoardsField(required=False, help_text=_("Of this part alone. Leave it empty for the file's own count."))

    def __init__(self, data: Any, part: EventPart) -> None:
        self.before = stated_from(part.stated)
        super().__init__(data, initial={"label": part.label, **self.before.given()})

    def stated(self) -> Stated:
        given = self.cleaned_data
        return replace(self.before, kind=Kind(given["kind"]) if given["kind"] else None, boards=given["boards"])
