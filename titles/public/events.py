"""The calendar of sanctioned events, their results, and the sanctioned organisers."""

import calendar
import datetime as dt
from operator import attrgetter
from typing import Any

import django_tables2 as tables
from django import forms
from django.conf import settings
from django.core.paginator import Paginator
from django.db.models import Case, Count, F, Q, QuerySet, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.dates import WEEKDAYS_ABBR
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_safe

from registry.core import clock
from registry.events.scale import event_scale, result_scale
from registry.models import Event, Organiser, Submission
from registry.models.events import plain_name
from registry.organisers.sanctions import SanctionHistory, under_sanction
from registry.web.fields import MonthField
from registry.web.tables import NUMBER, PER_PAGE, WIDE_ONLY, Table, paged, styled
from titles.public.forms import FilterRow, OrganiserField
from titles.results.display import FIELDS, place_text
from titles.statement.lineups import lineups, paid_entrants

_RESULTS = {
    Event.Result.POSTED: _("Posted"),
    Event.Result.WAITING: _("Waiting for approval"),
    Event.Result.RETURNED: _("Being corrected"),
    Event.Result.REJECTED: _("Does not count"),
    Event.Result.WITHDRAWN: _("Does not count"),
}


def sanctioned_events() -> QuerySet[Event]:
    """The events with a posted result, and the approved ones that the sanction still covers."""
    listed = Q(result=Event.Result.POSTED) | Q(under_sanction(), status=Event.Status.APPROVED)
    return Event.objects.filter(listed).select_related("organiser")


def coming_events() -> QuerySet[Event]:
    """The sanctioned events that have not ended. The date says nothing more than the time, but it has an index."""
    return sanctioned_events().filter(end_date__gte=clock.today() - dt.timedelta(days=1), ends_at__gt=clock.now())


def next_events(most: int) -> list[Event]:
    """The next few to start, with only the first of each series."""
    firsts: dict[object, Event] = {}
    near = coming_events().filter(starts_at__gt=clock.now()).order_by("end_date", "start_time")[: 10 * most]
    for one in sorted(near, key=attrgetter("starts_at")):  # `start_time` is in each organiser's own zone
        firsts.setdefault(one.series_id or one, one)
    return list(firsts.values())[:most]


def _result_badge(event: Event) -> str:
    """Where an event's result has got to. It is empty until the event has ended."""
    if event.result != Event.Result.AWAITED:
        state, text = event.result, _RESULTS[Event.Result(event.result)]
    elif event.overdue:
        state, text = "late", _("Overdue")
    elif event.ends_at and event.ends_at <= clock.now():
        state, text = "awaited", _("Not sent yet")
    else:
        return ""
    return format_html('<span class="state state-{}">{}</span>', state, text)


class CalendarTable(Table):
    end_date = tables.TemplateColumn(template_name="public/event_time.html", verbose_name=_("Date"))
    name = tables.TemplateColumn(template_name="public/event_name.html", verbose_name=_("Event"))
    kind = tables.Column(_("Kind"), attrs=WIDE_ONLY)
    boards = tables.Column(_("Boards"), attrs=styled("number wide-only"))
    result = tables.Column(_("Result"), attrs=NUMBER)

    def render_result(self, record: Event) -> str:
        return _result_badge(record)


class CalendarForm(FilterRow):
    q = forms.CharField(label=_("Name of the event"), required=False, max_length=200, widget=forms.SearchInput)
    month = MonthField(label=_("Month"), required=False)
    organiser = OrganiserField()


def feed_addresses(organiser: Organiser | None) -> dict[str, str]:
    """The calendar feed's address: on this site, in full, and as it opens a calendar program."""
    path = reverse("events-ics", query={"organiser": organiser.code} if organiser else None)
    url = settings.SITE_URL + path
    return {"path": path, "url": url, "webcal": f"webcal:{url.partition(':')[2]}"}


def _named(found: QuerySet[Event], text: str) -> QuerySet[Event]:
    """The events that have each word somewhere in their name: the coming ones first, and then the latest."""
    wanted = [Q(plain_name__contains=word) for word in plain_name(text).split()[:10]]
    soonest = Case(When(end_date__gte=clock.today(), ends_at__gt=clock.now(), then="starts_at")).asc(nulls_last=True)
    found = found.filter(*wanted or [Q(name__contains=text)])
    return found.order_by(soonest, "-end_date", F("start_time").desc(nulls_last=True), "-pk")


@require_safe
def events(request: HttpRequest) -> HttpResponse:
    today = clock.today()
    form = CalendarForm({"month": f"{today:%Y-%m}", **request.GET.dict()})
    form.is_valid()
    organiser, found = form.cleaned_data.get("organiser"), sanctioned_events()
    if organiser:
        found = found.filter(organiser=organiser)
    context: dict[str, Any] = {"form": form, "feed": feed_addresses(organiser)}
    if text := form.cleaned_data.get("q"):
        form.fields["month"].widget = forms.HiddenInput()  # a search is of all months
        table = CalendarTable(_named(found, text), empty_text=_("No sanctioned event has that name."))
        return render(request, "public/events.html", context | {"table": paged(request, table)})
    first = (form.cleaned_data.get("month") or today).replace(day=1)
    weeks = calendar.Calendar().monthdatescalendar(first.year, first.month)
    days = {str(day.day): day for week in weeks for day in week if day.month == first.month}
    found = found.filter(end_date__range=(first, max(days.values())))
    counts: dict[Any, int] = dict(found.values_list("end_date").annotate(Count("pk")).order_by())
    if chosen := days.get(request.GET.get("day", "")):
        found = found.filter(end_date=chosen)
    table = CalendarTable(
        found.order_by("end_date", "start_time", "pk"), empty_text=_("No sanctioned event ends then.")
    )
    context |= {
        "month": first,
        "earlier": first - dt.timedelta(days=1),
        "later": first + dt.timedelta(days=31),
        "weekdays": WEEKDAYS_ABBR.values(),
        "weeks": [[(day if day.month == first.month else None, counts.get(day, 0)) for day in week] for week in weeks],
        "today": today,
        "chosen": chosen,
        "table": paged(request, table),
    }
    return render(request, "public/events.html", context)


def _result_context(request: HttpRequest, result: Submission) -> dict[str, Any]:
    """The context of `public/event_result.html`. Only the entrants on the page are read."""
    page = Paginator(paid_entrants(result), PER_PAGE).get_page(request.GET.get("page"))
    found = lineups([(result, one.number) for one in page])
    rows = [
        {"field": FIELDS[one.field], "place": place_text(one.place, one.tied), "points": one.points, "lineup": lineup}
        for one, lineup in zip(page, found, strict=True)
    ]
    sizes = sorted(result.field_sizes.items(), reverse=True)
    return {
        "result": result,
        "page": page,
        "rows": rows,
        "fields": [(FIELDS[field], size) for field, size in sizes if field],
        "has_scores": any(lineup.score for lineup in found),
    }


@require_safe
def event(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(sanctioned_events(), pk=pk)
    context: dict[str, Any] = {"event": found, "state": _result_badge(found)}
    if result := found.submissions.posted().light().first():
        context |= _result_context(request, result)
    context["scale"] = result_scale(result) if result else event_scale(found)
    return render(request, "public/event.html", context)


def organisers_today() -> dict[str, Any]:
    """Those that are `sanctioned`, each with the day since which, and the `former` ones."""
    histories = map(SanctionHistory, Organiser.objects.prefetch_related("sanctions", "suspensions").order_by("name"))
    now: list[tuple[Organiser, dt.date]] = []
    former = []
    for history in histories:
        today = clock.today(history.organiser.time_zone)
        begun = [sanction.first_day for sanction in history.sanctions if sanction.first_day <= today]
        if history.state(today) == "sanctioned":
            now.append((history.organiser, max(begun)))
        elif begun:
            former.append(history.organiser)
    return {"sanctioned": now, "former": former}


@require_safe
def organisers(request: HttpRequest) -> HttpResponse:
    return render(request, "public/organisers.html", organisers_today())
