from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.translation import gettext as _

from registry.core import clock
from registry.events import series
from registry.events.forms import NoteForm, SeriesForm
from registry.events.portal import notification_page
from registry.events.scale import scale_context
from registry.events.tables import EventTable
from registry.models import Organiser
from registry.web.access import for_organiser
from registry.web.submitting import confirm
from registry.web.tables import paged


@for_organiser
def notify(request: HttpRequest, organiser: Organiser) -> HttpResponse:
    done = _("The series is notified, and waits for the secretary's approval.")
    return notification_page(request, organiser, SeriesForm, series.notify_series_once, "series", done)


@for_organiser
def detail(request: HttpRequest, organiser: Organiser, pk: int) -> HttpResponse:
    found = get_object_or_404(organiser.series, pk=pk)
    context = {
        "organiser": organiser,
        "series": found,
        "scale": scale_context(found.kind, found.boards, found.first_day, found.special_table),
        "table": paged(request, EventTable(found.events.all(), order_by="end_date")),
        "coming": found.events.filter(starts_at__gt=clock.now()).awaiting_result().exists(),
    }
    return render(request, "organiser/series.html", context)


@for_organiser
def cancel(request: HttpRequest, organiser: Organiser, pk: int) -> HttpResponse:
    found = get_object_or_404(organiser.series, pk=pk)
    return confirm(
        request,
        NoteForm,
        series.cancel_series,
        found,
        title=_("Cancel the rest of “%(name)s”") % {"name": found.name},
        about=_("Every event of the series that has not started is cancelled. This cannot be undone."),
        button=_("Cancel the coming events"),
        done=lambda count: _("Events cancelled: %(count)s.") % {"count": count},
        back=reverse("organiser:series", args=[pk]),
    )
