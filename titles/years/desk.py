"""The desk's pages for year starts."""

import datetime as dt
from collections.abc import Iterator
from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.http import HttpRequest
from django.utils.functional import lazy

from registry.core import clock
from registry.desk.acts import NoteForm, ReasonForm
from registry.desk.cells import badge
from registry.desk.first_steps import FirstStep, then_home
from registry.desk.pages import Page
from registry.desk.site import HomeItem, Notice
from registry.scoring.dates import spelt
from registry.web.fields import DayField
from titles.models import YearStart
from titles.standings import long_work
from titles.standings.previews import PreviewedAct
from titles.standings.schemes import Schemes
from titles.years import services


def _unconfirmed() -> list[dt.date]:
    on_file = set(YearStart.objects.values_list("date", flat=True))
    return [day for day in services.KNOWN_STARTS if day not in on_file]


def _about() -> str:
    return (
        "A year runs from the start of one World Bridge Championship to the next. "
        f"At the next, balances lose {Schemes().next_year.lost_percent}%."
    )


class EnterForm(NoteForm):
    day = DayField(label="First day of the championship")

    def clean_day(self) -> Any:
        if YearStart.objects.filter(date=self.cleaned_data["day"]).exists():
            raise forms.ValidationError("That date is already on file.")
        return self.cleaned_data["day"]


class MoveYearForm(ReasonForm):
    day = DayField(label="The right date")

    def set_up(self) -> None:
        self.initial["day"] = self.subject.date


class KnownDatesForm(NoteForm):
    days = forms.TypedMultipleChoiceField(
        label="Dates", coerce=dt.date.fromisoformat, widget=forms.CheckboxSelectMultiple(attrs={"class": "columns"})
    )

    def set_up(self) -> None:
        choices = [(day.isoformat(), spelt(day)) for day in _unconfirmed()]
        self.fields["days"].choices = choices  # type: ignore[attr-defined]
        self.initial["days"] = [value for value, _ in choices]


class YearPage(Page[YearStart]):
    help = "secretary/years#enter-a-year-start"
    section = "Years and rules"
    about = lazy(_about, str)()
    list_display = ("date", "state", "applied_at")
    ordering = ("-date",)
    list_acts = [
        PreviewedAct(
            slug="enter",
            label="Enter a year start",
            service=services.enter_year_start,
            long=lambda form: long_work.replays_many(form.cleaned_data["day"]),
            form=EnterForm,
            follows=services.apply_due_years,
            about="A past date takes effect at once, and a future one when it comes.",
            done="The year start is entered. Balances are depreciated in the background once it is due.",
            tone="primary",
        ),
        PreviewedAct(
            slug="known",
            label="Confirm the known dates",
            service=services.enter_year_starts,
            long=lambda form: long_work.replays_many(*form.cleaned_data["days"]),
            form=KnownDatesForm,
            follows=services.apply_due_years,
            about="These championship starts were seen in public notices. None was held in 2020 or 2021; 2000 and "
            "2022 had two each. Check them, and untick any that should not start a year. Enter any later ones "
            "yourself, afterwards.",
            done="The year starts are entered. Balances are depreciated in the background.",
            offered=lambda _: bool(_unconfirmed()),
        ),
    ]
    acts = [
        PreviewedAct(
            slug="move",
            label="Move it",
            service=services.move_year_start,
            long=lambda form: long_work.many_players(),
            form=MoveYearForm,
            about="The standings come out as if the right date had been entered in the first place.",
            done="The year start is moved.",
        ),
        PreviewedAct(
            slug="remove",
            label="Remove it",
            service=services.remove_year_start,
            long=lambda form: long_work.many_players(),
            form=ReasonForm,
            about="The standings come out as if it had never been entered.",
            done="The year start is removed.",
            tone="danger",
        ),
    ]
    detail_template = "desk/year.html"

    def details(self, request: HttpRequest, row: YearStart) -> dict[str, Any]:
        if not row.applied_at and row.date <= clock.today():
            # Balances may be depreciated at any moment, and hold points from after the date.
            return {"applying": True}
        report = services.year_report(row)
        if report is None:
            return {}
        lists = [("Lose WOTP", "Lost WOTP", report.lose_wotp), ("Drop to zero", "Dropped to zero", report.drop_to_zero)]
        if report.win_a_title.exists():
            lists.append(("Win a title by the new thresholds", "Won a title by the new thresholds", report.win_a_title))
        pages = [(past if row.applied_at else coming, Paginator(lines, 100)) for coming, past, lines in lists]
        return {"lists": [(label, pager.get_page(request.GET.get("page"))) for label, pager in pages]}

    def state(self, year: YearStart) -> str:
        if year.applied_at:
            return badge("done", "Applied")
        return badge("awaited", "Still to come") if year.date > clock.today() else badge("waiting", "Being applied")

    def facts(self, row: YearStart) -> Iterator[tuple[str, object]]:
        yield from (("State", self.state(row)), ("Applied", row.applied_at))
        if row.applied_at:
            yield "Outcome", services.outcome(row.date)

    def on_home(self) -> Iterator[HomeItem]:
        known = list(YearStart.objects.order_by("date"))
        url = self.list_url() if known else then_home(self.act_url("known"))
        yield FirstStep("Confirm the dates on which years start", url, bool(known), 1)
        coming = next((year for year in known if year.date > clock.today()), None)
        if coming and coming.date - clock.today() <= dt.timedelta(days=30):
            yield Notice(
                f"A year starts on {spelt(coming.date)}.", "See who is affected", self.url_of(coming), level="info"
            )
        if coming is None:
            text = "No future year start is on file. Until there is one, points will not be depreciated again."
            yield Notice(text, "Enter the next year start", self.act_url("enter"))
