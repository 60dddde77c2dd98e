"""The organisers' home page, and their pages for events and series."""

import datetime as dt
from collections.abc import Callable
from typing import Any

import django_tables2 as tables
from django.contrib import messages
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from registry.core import clock
from registry.events import descriptions, series, services
from registry.events.forms import (
    DescriptionForm,
    MoveForm,
    NoteToOfficeForm,
    NotifyForm,
    SeriesForm,
    StaffNotifyForm,
    TableForm,
)
from registry.events.scale import event_scale, scale_context
from registry.models import Event, Organiser, Series, Submission
from registry.organisers.sanctions import SanctionHistory
from registry.scoring.scale import SpecialTable
from registry.web.access import acting, for_organiser, for_organiser_or_staff
from registry.web.submitting import carry_out, confirm, posted
from registry.web.tables import WIDE_ONLY, SortableTable, paged

ON_HOME = 15
CORRECTIONS_SHOWN_FOR = dt.timedelta(days=90)  # once they are returned or rejected


_BY_DAY = ("end_date", "starts_at", "start_time", "pk")
LATEST_FIRST = tuple(f"-{field}" for field in _BY_DAY)


class EventTable(SortableTable):
    name = tables.Column(gettext_lazy("Event"), linkify=("organiser:event", [tables.A("pk")]))
    end_date = tables.TemplateColumn(
        template_name="parts/event_day.html", verbose_name=gettext_lazy("End date"), order_by=_BY_DAY
    )
    kind = tables.Column(gettext_lazy("Kind"), attrs=WIDE_ONLY, order_by=("kind", "pk"))
    last_day_on_time = tables.DateColumn(
        verbose_name=gettext_lazy("Result due by"), attrs=WIDE_ONLY, order_by=("deadline", "pk")
    )
    state = tables.TemplateColumn(
        template_name="parts/event_state.html",
        verbose_name=gettext_lazy("State"),
        order_by=("result", "status", "deadline", "pk"),
    )


def _first(request: HttpRequest, found: QuerySet[Event], most: int, prefix: str, empty_text: str) -> EventTable:
    """A table of the first few events. A click on a heading sorts these, and does not bring others."""
    few = found.filter(pk__in=found.values("pk")[:most])
    return paged(request, EventTable(few, prefix=prefix, empty_text=empty_text))


def _corrections(organiser: Organiser) -> QuerySet[Submission]:
    """Corrections that wait or were turned down, the returned ones first. Their events still count as posted."""
    sent_since = Submission.objects.filter(event=OuterRef("event"), version__gt=OuterRef("version"), by_staff=False)
    turned_down = Q(status__in=("returned", "rejected"), decided_at__gt=clock.now() - CORRECTIONS_SHOWN_FOR)
    own = Submission.objects.light().filter(event__organiser=organiser, event__result=Event.Result.POSTED)
    found = own.filter(turned_down | Q(status="waiting"), ~Exists(sent_since)).select_related("event")
    return found.alias(returned=Q(status="returned")).order_by("-returned", "-pk")


@for_organiser
def home(request: HttpRequest, organiser: Organiser) -> HttpResponse:
    today, due = clock.today(organiser.time_zone), organiser.events.to_send()
    coming = organiser.events.awaiting_result().filter(starts_at__gt=clock.now(), result=Event.Result.AWAITED)
    coming = coming.order_by("deadline", "starts_at", "pk")
    decided = organiser.events.filter(
        ~Q(result__in=("awaited", "returned")) | Q(status=Event.Status.DECLINED, series=None)
    )
    context = {
        "organiser": organiser,
        "sanction": SanctionHistory(organiser).state(today),
        "due": _first(request, due, ON_HOME, "due-", _("No result is due.")),
        "series": organiser.series.filter(last_day__gte=today).order_by("-pk")[:ON_HOME],
        "record": organiser.events.punctuality(),
        "corrections": _corrections(organiser)[:ON_HOME],
        "held": organiser.events.live().with_unsent_parts().order_by("deadline", "pk"),
        "claims": organiser.requests.to_vouch_for().count(),
        "due_count": due.count(),
        "coming": _first(request, coming, 8, "coming-", _("No coming event has been notified.")),
        "sent": _first(request, decided.order_by(*LATEST_FIRST), ON_HOME, "sent-", _("Nothing yet.")),
    }
    return render(request, "organiser/home.html", context)


@for_organiser
def event_list(request: HttpRequest, organiser: Organiser) -> HttpResponse:
    found, text = organiser.events.order_by(*LATEST_FIRST), request.GET.get("q", "").strip()[:200]
    if text:
        found = found.filter(Q(name__icontains=text) | Q(event_id__iexact=text))
    coming, shown = Q(starts_at__gt=clock.now()), ""
    if "due" in request.GET:
        found = found.to_send()
    elif not text and ("coming" in request.GET or not found.exclude(coming).exists()):
        found, shown = found.filter(coming).reverse(), "coming"
    elif not text:
        found, shown = found.exclude(coming), "begun"
    table = paged(request, EventTable(found, empty_text=_("No event was found.")))
    context = {"organiser": organiser, "table": table, "text": text, "shown": shown}
    return render(request, "organiser/events.html", context)


def proposed_table(request: HttpRequest, organiser: Organiser) -> dict[str, object] | None:
    """The table for what has been typed so far."""
    form = TableForm(organiser, posted(request) or request.GET)
    form.is_valid()
    typed = form.cleaned_data
    if "kind" not in typed or "boards" not in typed:
        return None
    day = _typed_day(form.data.get("ends_at") or form.data.get("first_day", "")) or clock.today(organiser.time_zone)
    named, places = typed.get("named_table"), typed.get("special_table")
    special = named.special if named else SpecialTable(tuple(places)) if places else None
    return scale_context(typed["kind"], typed["boards"], day, special)


def _typed_day(text: str) -> dt.date | None:
    try:
        return dt.date.fromisoformat(text[:10])
    except ValueError:
        return None


@for_organiser_or_staff()
def table_of_points(request: HttpRequest, organiser: Organiser) -> HttpResponse:
    return render(request, "parts/scale.html", {"scale": proposed_table(request, organiser)})


def notification_page(
    request: HttpRequest,
    organiser: Organiser,
    form_class: type[TableForm],
    service: Callable[..., Any],
    shown: str,
    done: str,
) -> HttpResponse:
    """The form that notifies an event or a series; `shown` names which."""
    if "show_table" in request.POST:
        # Without JavaScript, a button shows the table. What was typed stays, and is not complained about.
        form = form_class(organiser, initial={**request.POST.dict(), "weekdays": request.POST.getlist("weekdays")})
    else:
        form = form_class(organiser, posted(request))

    def notify_or_ask(*args: Any, **values: Any) -> Any:
        try:
            return service(*args, **values)
        except services.WhichResult as asked:
            assert isinstance(form, StaffNotifyForm)
            form.ask_which(asked.candidates)
            raise

    if notified := carry_out(request, form, notify_or_ask, organiser):
        record, new = notified[0]
        approved = _("It is notified, and approved.") if new else _("You have notified this already.")
        messages.success(request, done if record.status == "notified" else approved)
        if isinstance(record, Series) and (count := record.events.filter(status=Event.Status.CANCELLED).count()):
            words = _("Events of it that stay cancelled: %(count)s. To hold one after all, notify it by itself.")
            messages.warning(request, words % {"count": count})
        if new and isinstance(record, Event) and record.first_submitted_at:
            messages.info(request, _("Its result came first, and is now this event's."))
            if record.named_table != form.cleaned_data["named_table"]:
                messages.warning(request, _("It keeps the table that it had, until the secretary chooses another."))
            elif form.cleaned_data["special_table"] and record.status == "approved":
                messages.warning(
                    request, _("It keeps the standard table until the secretary approves the special one.")
                )
        return redirect(f"organiser:{shown}", record.pk)
    context = {"organiser": organiser, "form": form, "scale": proposed_table(request, organiser)}
    return render(request, f"organiser/notify_{shown}.html", context)


@for_organiser_or_staff()
def notify(request: HttpRequest, organiser: Organiser) -> HttpResponse:
    done = _("The event is notified, and waits for the secretary's approval.")
    form = StaffNotifyForm if acting(request) else NotifyForm
    return notification_page(request, organiser, form, services.notify_event_once, "event", done)


@for_organiser_or_staff("events")
def event(request: HttpRequest, organiser: Organiser, pk: int) -> HttpResponse:
    found = get_object_or_404(organiser.events, pk=pk)
    context = {
        "organiser": organiser,
        "event": found,
        "scale": event_scale(found),
        "part_count": found.parts.live().count(),
        "unsent": organiser.events.live().filter(pk=pk).with_unsent_parts().exists(),
        "versions": found.submissions.light().order_by("-version"),
    }
    return render(request, "organiser/event.html", context)


@for_organiser
def cancel(request: HttpRequest, organiser: Organiser, pk: int) -> HttpResponse:
    found = get_object_or_404(organiser.events, pk=pk)
    return confirm(
        request,
        NoteToOfficeForm,
        services.cancel_event,
        found,
        title=_("Cancel “%(name)s”") % {"name": found.name},
        about=_("A cancelled event takes no result. This cannot be undone, but you can notify it again."),
        button=_("Cancel the event"),
        done=_("The event is cancelled."),
        back=reverse("organiser:event", args=[pk]),
    )


@for_organiser
def move(request: HttpRequest, organiser: Organiser, pk: int) -> HttpResponse:
    found = get_object_or_404(organiser.events, pk=pk)
    before, asked = (found.starts_at, found.ends_at), (found.new_starts_at, found.new_ends_at)

    def done(moved: bool) -> str:
        if not moved:
            return _("The move waits for the secretary's approval.")
        if (found.starts_at, found.ends_at) != before:
            return _("The event is moved.")
        return _("The request to move it is taken back.") if asked[0] else _("Those are its times already.")

    about = _("Its deadline moves with it. Once it has started, the move needs the secretary's approval.")
    return confirm(
        request,
        MoveForm,
        services.move_event,
        found,
        initial={"starts_at": asked[0] or before[0], "ends_at": asked[1] or before[1], "reason": found.move_reason},
        title=_("Move “%(name)s”") % {"name": found.name},
        about=_("This move waits for the secretary. You can ask for other times instead.") if asked[0] else about,
        button=_("Move the event"),
        done=done,
        back=reverse("organiser:event", args=[pk]),
    )


@for_organiser
def withdraw_move(request: HttpRequest, organiser: Organiser, pk: int) -> HttpResponse:
    found = get_object_or_404(organiser.events, pk=pk)
    return confirm(
        request,
        NoteToOfficeForm,
        services.withdraw_move,
        found,
        title=_("Take back the move of “%(name)s”") % {"name": found.name},
        about=_("The event keeps its present times, and its deadline."),
        button=_("Take back the move"),
        done=_("The request to move it is taken back."),
        back=reverse("organiser:event", args=[pk]),
    )


@for_organiser
def describe(request: HttpRequest, organiser: Organiser, pk: int, shown: str) -> HttpResponse:
    """Changes the description and the link of an event or a series; `shown` names which."""
    own: QuerySet[Any] = organiser.events.all() if shown == "event" else organiser.series.all()
    found = get_object_or_404(own, pk=pk)
    about = _("These need no new approval. The link is shown until the event ends.")
    if getattr(found, "series_id", None):
        about += " " + _("Where you leave one empty, that of the series is shown.")
    return confirm(
        request,
        DescriptionForm,
        descriptions.describe,
        found,
        initial={"description": found.description, "entry_url": found.entry_url},
        title=_("Describe “%(name)s”") % {"name": found.name},
        about=about,
        button=_("Save"),
        done=_("The description and the link are saved."),
        back=reverse(f"organiser:{shown}", args=[pk]),
    )


@for_organiser
def notify_series(request: HttpRequest, organiser: Organiser) -> HttpResponse:
    done = _("The series is notified, and waits for the secretary's approval.")
    return notification_page(request, organiser, SeriesForm, series.notify_series_once, "series", done)


@for_organiser
def series_page(request: HttpRequest, organiser: Organiser, pk: int) -> HttpResponse:
    found = get_object_or_404(organiser.series, pk=pk)
    context = {
        "organiser": organiser,
        "series": found,
        "scale": event_scale(found),
        "table": paged(request, EventTable(found.events.all(), order_by="end_date")),
        "coming": found.events.filter(starts_at__gt=clock.now()).awaiting_result().exists(),
    }
    return render(request, "organiser/series.html", context)


@for_organiser
def cancel_series(request: HttpRequest, organiser: Organiser, pk: int) -> HttpResponse:
    found = get_object_or_404(organiser.series, pk=pk)
    return confirm(
        request,
        NoteToOfficeForm,
        series.cancel_series,
        found,
        title=_("Cancel the rest of “%(name)s”") % {"name": found.name},
        about=_("Every event of the series that has not started is cancelled. This cannot be undone."),
        button=_("Cancel the coming events"),
        done=lambda count: _("Events cancelled: %(count)s.") % {"count": count},
        back=reverse("organiser:series", args=[pk]),
    )
