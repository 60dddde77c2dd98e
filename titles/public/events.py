"""The calendar of sanctioned events, their results, and the sanctioned organisers."""

import calendar
import datetime as dt
from typing import Any

from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.dates import WEEKDAYS_ABBR
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_safe

from registry.core import clock
from registry.events.scale import event_scale, scale_context
from registry.models import Event, Organiser
from registry.models.players import shown
from registry.organisers.sanctions import SanctionHistory, under_sanction
from registry.web.fields import MonthField
from registry.web.tables import paged
from titles.models import Entry
from titles.public.forms import Filtering, OrganiserField
from titles.public.tables import EarnerTable, EventTable, result_badge
from titles.results.display import FIELDS


def sanctioned_events() -> QuerySet[Event]:
    """The events with a posted result, and the approved ones that the sanction still covers."""
    listed = Q(result=Event.Result.POSTED) | Q(under_sanction(), status=Event.Status.APPROVED)
    return Event.objects.filter(listed).select_related("organiser")


class CalendarForm(Filtering):
    month = MonthField(label=_("Month"), required=False)
    organiser = OrganiserField()


@require_safe
def events(request: HttpRequest) -> HttpResponse:
    today = clock.today()
    form = CalendarForm({"month": f"{today:%Y-%m}", **request.GET.dict()})
    form.is_valid()
    first = (form.cleaned_data.get("month") or today).replace(day=1)
    weeks = calendar.Calendar().monthdatescalendar(first.year, first.month)
    days = {str(day.day): day for week in weeks for day in week if day.month == first.month}
    found = sanctioned_events().filter(end_date__range=(first, max(days.values())))
    if organiser := form.cleaned_data.get("organiser"):
        found = found.filter(organiser=organiser)
    counts: dict[Any, int] = dict(found.values_list("end_date").annotate(Count("pk")).order_by())
    if chosen := days.get(request.GET.get("day", "")):
        found = found.filter(end_date=chosen)
    table = EventTable(found.order_by("end_date", "start_time", "pk"), empty_text=_("No sanctioned event ends then."))
    context = {
        "form": form,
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


@require_safe
def event(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(sanctioned_events(), pk=pk)
    context: dict[str, Any] = {"event": found, "scale": event_scale(found), "state": result_badge(found)}
    if result := found.submissions.posted().light().first():
        awards = result.entries.filter(kind=Entry.Kind.AWARD)
        earners = awards.filter(shown("account__player__")).select_related("account__player")
        sizes = dict(awards.values_list("field", "field_size").distinct())
        table = EarnerTable(
            earners.order_by("-field", "place", "pk"),
            exclude=() if any(sizes) else ("field",),
            empty_text=_("No player is listed as earning points."),
        )
        fields = [(FIELDS[field], size) for field, size in sorted(sizes.items(), reverse=True) if field]
        context |= {"result": result, "table": paged(request, table, 200), "fields": fields}
        as_played = scale_context(result.kind, result.boards, result.end_date, found.special_table)
        context["scale"] = as_played | {"places": result.scale.rounded()}
    return render(request, "public/event.html", context)


@require_safe
def organisers(request: HttpRequest) -> HttpResponse:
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
    return render(request, "public/organisers.html", {"sanctioned": now, "former": former})
