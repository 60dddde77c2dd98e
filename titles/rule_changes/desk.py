"""The desk's pages for changes of the scale, the thresholds and the depreciation. An empty field changes nothing."""

import datetime as dt
from collections.abc import Iterator, Mapping
from itertools import zip_longest
from typing import Any

from django import forms
from django.contrib import admin
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from registry.core import clock
from registry.desk.acts import ActForm, ReasonForm
from registry.desk.cells import badge
from registry.desk.pages import Page
from registry.desk.site import HomeItem, Notice
from registry.events.scale import band_in_words, in_words
from registry.models import RuleChange
from registry.models.rules import ROUNDINGS, RuleBook
from registry.scoring import limits, points
from registry.scoring.dates import spelt
from registry.scoring.ranking import Kind
from registry.scoring.scale import BandStart, bands
from registry.templatetags import words
from registry.web.fields import DayField
from titles.models import SchemeChange
from titles.rule_changes import services
from titles.rule_changes.figures import FigureError, percentages, step
from titles.rules.replay import TITLES
from titles.standings import long_work
from titles.standings.previews import PreviewedAct
from titles.standings.schemes import Schemes

UNCHANGED = ("", "No change")


class BandsWidget(forms.Widget):
    """A row of two boxes for each band: its fewest boards, and its first place."""

    use_fieldset = True

    def value_from_datadict(self, data: Mapping[str, Any], files: Any, name: str) -> list[tuple[str, str]]:
        typed = (
            tuple(data.get(f"{name}_{part}_{n}", "").strip() for part in ("boards", "points"))
            for n in range(limits.BANDS)
        )
        return [(boards, first) for boards, first in typed if boards or first]

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        line = (
            '<p class="band"><label>From <input name="{0}_boards_{1}" value="{2}" inputmode="numeric"> boards,</label> '
            '<label>first place gets <input name="{0}_points_{1}" value="{3}" inputmode="numeric"> points</label></p>'
        )
        rows = [(name, n, *(band or ("", ""))) for n, band in zip_longest(range(limits.BANDS), value or ())]
        return format_html(
            "<details{}><summary>Give all the bands anew</summary>{}</details>",
            " open" * bool(value),
            format_html_join("", line, rows),
        )


class BandsField(forms.Field):
    widget = BandsWidget

    def to_python(self, value: Any) -> list[BandStart]:
        try:
            return [step(boards, first) for boards, first in value]
        except FigureError as fault:
            raise forms.ValidationError(str(fault)) from None


def _ruling(boards: int) -> forms.NullBooleanField:
    choices = [UNCHANGED, (True, "Join the band above"), (False, "Do not reach the band above")]
    return forms.NullBooleanField(
        label=f"Events of exactly {boards} boards", required=False, widget=forms.Select(choices=choices)
    )


class RulesForm(ReasonForm):
    first_day = DayField(
        label="For events that end on or after",
        initial=clock.today,
        help_text="Results that are already posted from that day on are scored again.",
    )
    pairs_bands = BandsField(label="Bands for pairs and individual events", required=False)
    teams_bands = BandsField(label="Bands for team events", required=False)
    percentages = forms.CharField(label="Each place's percentage of first place", required=False, max_length=400)
    rounding = forms.ChoiceField(choices=[UNCHANGED, *ROUNDINGS], required=False)
    twelve_joins_above = _ruling(12)
    eighteen_joins_above = _ruling(18)
    field_order = [
        "first_day",
        "pairs_bands",
        "teams_bands",
        "percentages",
        "rounding",
        "twelve_joins_above",
        "eighteen_joins_above",
    ]

    def set_up(self) -> None:
        today = RuleBook().on(clock.today())
        above = {True: "they join the band above", False: "they do not reach the band above"}
        only = "This counts only while the bands are the regulation's"
        for name, figures in {
            "pairs_bands": "; ".join(map(band_in_words, bands(Kind.PAIRS, today))),
            "teams_bands": "; ".join(map(band_in_words, bands(Kind.TEAMS, today))),
            "percentages": ", ".join(map(str, today.percentages)),
            "rounding": dict(ROUNDINGS)[today.rounding].lower(),
            "twelve_joins_above": f"{above[today.twelve_joins_above]}. {only}",
            "eighteen_joins_above": f"{above[today.eighteen_joins_above]}. {only}",
        }.items():
            self.fields[name].help_text = f"Today: {figures}."
        if self.subject:
            self.initial = self.subject.figures | {"first_day": self.subject.first_day}
            self.initial["percentages"] = ", ".join(map(str, self.subject.percentages or ()))

    def clean_percentages(self) -> list[int]:
        try:
            return percentages(self.cleaned_data["percentages"])
        except FigureError as fault:
            raise forms.ValidationError(str(fault)) from None


def _threshold(letters: str) -> forms.DecimalField:
    return forms.DecimalField(label=f"Points for {letters}", required=False, max_digits=9, decimal_places=2)


class SchemeForm(ReasonForm):
    first_day = DayField(
        label="From",
        initial=clock.today,
        help_text="It takes effect at the first year start on or after this date, that day's depreciation included.",
    )
    wotp, wobm, wobim = (_threshold(title.name) for title in TITLES)
    lost_percent = forms.IntegerField(label="Percentage that a balance loses at a year start", required=False)

    def set_up(self) -> None:
        today = Schemes().this_year
        self.fields["lost_percent"].help_text = f"This year: {today.lost_percent}."
        for title in TITLES:
            name = title.name.lower()
            self.fields[name].help_text = f"This year: {words.points(today.threshold(title))}."
            if self.subject and self.subject.wotp:
                self.initial[name] = points.plain(getattr(self.subject, name))
        if self.subject:
            self.initial = {
                **self.initial,
                "first_day": self.subject.first_day,
                "lost_percent": self.subject.lost_percent,
            }

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        given = [figure for title in TITLES if (figure := values.pop(title.name.lower(), None)) is not None]
        if 0 < len(given) < len(TITLES) and not self.errors:
            raise forms.ValidationError("Give all three thresholds, even those that stay the same, or none.")
        return values | {"thresholds": [int(figure * points.POINT) for figure in given]}


WHAT_IF = "desk/what_if.html"
TRY_IT = "Leave empty what stays as it is. To try out a proposal, show its effect and do not confirm."
CHANGED = "The rules are changed, and the public rules page shows it."


class RecalculateForm(ReasonForm):
    first_day = DayField(label="Events that ended from")
    last_day = DayField(label="To", required=False, help_text="Leave it empty for all since.")

    def set_up(self) -> None:
        if not self.is_bound and (posted := services.first_left_behind()):
            self.initial["first_day"] = posted.end_date


def _earliest_day(form: ActForm) -> dt.date:
    """The earlier of the change's first day as it is typed, and as it is on file."""
    days = (form.cleaned_data.get("first_day"), form.subject and form.subject.first_day)
    return min(filter(None, days))  # type: ignore[no-any-return]


def _scores_many(form: ActForm) -> bool:
    last_day = form.cleaned_data.get("last_day") or dt.date.max
    return long_work.many_results(end_date__range=(_earliest_day(form), last_day))


def _replays_many(form: ActForm) -> bool:
    return long_work.replays_many(_earliest_day(form))


class RulesPage(Page[RuleChange]):
    help = "secretary/years#change-the-scheme"
    section = "Years and rules"
    order = 1
    about = (
        "Changes of the bands, first places, percentages and rounding. An event is scored by those in force on its end "
        "date. Before the first change, they are the regulation's."
    )
    list_display = ("first_day", "what_changes")
    list_acts = [
        PreviewedAct(
            slug="set",
            label="Change the scale",
            service=services.change_scale,
            long=_scores_many,
            form=RulesForm,
            template=WHAT_IF,
            about=TRY_IT,
            done=CHANGED,
            tone="primary",
        ),
        PreviewedAct(
            slug="recalculate",
            label="Recalculate posted results",
            service=services.recalculate,
            long=_scores_many,
            form=RecalculateForm,
            template=WHAT_IF,
            about="Each result is scored again by the rules now set for its end date.",
            done="Results whose awards changed: {result:,}.",
        ),
    ]
    acts = [
        PreviewedAct(
            slug="correct",
            label="Correct it",
            service=services.change_scale,
            long=_scores_many,
            form=RulesForm,
            template=WHAT_IF,
            about="What you give here takes the place of this change.",
            done=CHANGED,
        ),
        PreviewedAct(
            slug="remove",
            label="Remove this change",
            service=services.remove_scale_change,
            long=_scores_many,
            form=ReasonForm,
            template=WHAT_IF,
            about="Posted results are scored again, as if it had never been entered.",
            done="The change is removed.",
            tone="danger",
        ),
    ]

    def what_changes(self, row: RuleChange) -> str:
        return " ".join(in_words(row))

    def facts(self, row: RuleChange) -> Iterator[tuple[str, object]]:
        yield "For events that end from", row.first_day
        yield "What changes", self.what_changes(row)

    def on_home(self) -> Iterator[HomeItem]:
        if posted := services.first_left_behind():
            text = (
                "A change of the scale has not reached every posted result, so like events have paid differently. "
                f"The earliest that it left behind is {posted.event.described}."
            )
            yield Notice(text, "Recalculate posted results", self.act_url("recalculate"))


class SchemePage(Page[SchemeChange]):
    help = "secretary/years#change-the-scheme"
    section = "Years and rules"
    order = 2
    about = (
        "Changes of the points that each title needs, and of the rate of depreciation. They take effect only at a year "
        "start. Before the first change, they are the regulation's."
    )
    list_display = ("first_day", "what_changes", "state")
    list_acts = [
        PreviewedAct(
            slug="set",
            label="Change the titles or the depreciation",
            service=services.change_scheme,
            long=_replays_many,
            form=SchemeForm,
            template=WHAT_IF,
            about=TRY_IT,
            done=CHANGED,
            tone="primary",
        )
    ]
    acts = [
        PreviewedAct(
            slug="correct",
            label="Correct it",
            service=services.change_scheme,
            long=_replays_many,
            form=SchemeForm,
            template=WHAT_IF,
            about="The standings come out as if this had been entered in the first place.",
            done=CHANGED,
        ),
        PreviewedAct(
            slug="remove",
            label="Remove this change",
            service=services.remove_scheme_change,
            long=_replays_many,
            form=ReasonForm,
            template=WHAT_IF,
            about="The standings come out as if it had never been entered.",
            done="The change is removed.",
            tone="danger",
        ),
    ]

    def what_changes(self, row: SchemeChange) -> str:
        return " ".join(services.scheme_in_words(row))

    @admin.display(description="Takes effect")
    def state(self, row: SchemeChange) -> str:
        schemes = Schemes()
        if (start := schemes.takes_effect(row.first_day)) is None:
            return badge("awaited", "At a year start that is not on file yet")
        return (
            badge("done", f"Since {spelt(start)}")
            if start in schemes.applied
            else badge("awaited", f"On {spelt(start)}")
        )

    def facts(self, row: SchemeChange) -> Iterator[tuple[str, object]]:
        yield from (
            ("From", row.first_day),
            ("Takes effect", self.state(row)),
            ("What changes", self.what_changes(row)),
        )
