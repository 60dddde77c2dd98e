"""The coming events as an iCalendar file, to subscribe to or to add one of them."""

import datetime as dt
from collections import Counter
from collections.abc import Iterable, Sequence
from urllib.parse import urlsplit

from django.conf import settings
from django.db.models import Count, F, Window
from django.db.models.functions import RowNumber
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.views.decorators.http import require_safe

from registry.core import clock
from registry.models import Action, Event, Installation, Organiser
from registry.scoring.text import clean
from registry.web.languages import in_english
from titles.public.events import coming_events, sanctioned_events

MOST_EVENTS = 500


def _changes(model: str, keys: Iterable[int | None]) -> Counter[int | None]:
    logged = Action.objects.filter(subject_type=f"registry.{model}", subject_id__in=set(keys))
    return Counter(dict(logged.values_list("subject_id").annotate(Count("pk")).order_by()))


def _calendar(events: Sequence[Event], name: str = "") -> HttpResponse:
    """An event keeps its UID for ever, and its SEQUENCE counts the logged changes to it and to its series."""
    import icalendar

    calendar = icalendar.Calendar(prodid="-//wbfpoints//Events//EN", version="2.0", method="PUBLISH")
    if name:  # with a name, some programs would make a new calendar of a single event
        calendar.add("name", name)
        calendar.add("x-wr-calname", name)
        calendar.add("refresh-interval", dt.timedelta(hours=6), parameters={"VALUE": "DURATION"})
    own, of_series = _changes("event", (e.pk for e in events)), _changes("series", (e.series_id for e in events))
    for event in events:
        page = settings.SITE_URL + reverse("event", args=[event.pk])
        facts = f"{event.organiser}: {event.get_kind_display()}, {event.boards} boards"
        entry = event.shown_entry_url and f"Enter: {event.shown_entry_url}"
        properties = {
            "uid": f"event-{event.pk}@{urlsplit(settings.SITE_URL).hostname}",
            "sequence": own[event.pk] + of_series[event.series_id],
            "dtstamp": clock.now(),
            # One that is known only from its result fills its day.
            "dtstart": event.starts_at or event.end_date,
            "dtend": event.ends_at or event.end_date + dt.timedelta(days=1),
            "summary": event.name,
            "description": "\n\n".join(filter(None, (facts, event.shown_description, entry, page))),
            "url": page,
        }
        calendar.add_component(component := icalendar.Event())
        for key, value in properties.items():
            component.add(key, value)
    return HttpResponse(calendar.to_ical(), content_type="text/calendar; charset=utf-8")


@require_safe
@in_english
def coming(request: HttpRequest) -> HttpResponse:
    """A cancelled event is left out, which takes it from a subscriber's calendar."""
    found, name = coming_events(), Installation.get().english_name
    if code := request.GET.get("organiser"):
        organiser = get_object_or_404(Organiser, code=clean(code).upper())
        found, name = found.filter(organiser=organiser), f"{name}: {organiser}"
    # Each series, and each organiser's single events, give their next in turn, so that an hourly game crowds out none.
    turn = Window(RowNumber(), partition_by=[F("organiser"), F("series")], order_by=["starts_at", "pk"])
    keys = list(found.alias(turn=turn).order_by("turn", "starts_at", "pk").values_list("pk", flat=True)[:MOST_EVENTS])
    events = Event.objects.filter(pk__in=keys).select_related("organiser", "series").order_by("starts_at", "pk")
    return _calendar(list(events), name)


@require_safe
@in_english
def one(request: HttpRequest, pk: int) -> HttpResponse:
    response = _calendar([get_object_or_404(sanctioned_events(), pk=pk)])
    response["Content-Disposition"] = f'attachment; filename="event-{pk}.ics"'
    return response
