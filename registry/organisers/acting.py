"""Staff who act for an organiser use the organiser's own pages.

For whom they act follows from the address alone, never from the session, so two tabs cannot mix two organisers up.
"""

from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from registry.events.forms import ArrivalForm, NotifyForm
from registry.events.services import ANOTHER_EVENT
from registry.models import Draft, Event, Organiser
from registry.models.people import Power
from registry.web.access import View, for_organiser, powers
from titles.results.upload_forms import UploadForm


def acting(request: HttpRequest) -> bool:
    return Power.APPROVE in powers(request)


def for_organiser_or_staff(record: str = "") -> Callable[[View], View]:
    """As `for_organiser`. For staff, `record` leads from the organiser to the `pk`; without one, `?for=` has a code."""

    def decorate(view: View) -> View:
        def for_staff(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
            if "pk" not in kwargs and "for" not in request.GET:
                raise PermissionDenied
            named = {record: kwargs["pk"]} if "pk" in kwargs else {"code": request.GET["for"]}
            organiser = get_object_or_404(Organiser.objects.distinct(), **named)
            vars(request)["acting_for"] = organiser  # for the templates
            with timezone.override(organiser.zone):
                return view(request, organiser, **kwargs)

        @wraps(view)
        def either(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
            # The desk's own guard, since it asks for sign-in codes.
            guarded: View = admin.site.admin_view(for_staff) if acting(request) else for_organiser(view)
            return guarded(request, **kwargs)

        return either

    return decorate


def own_drafts(request: HttpRequest, organiser: Organiser) -> QuerySet[Draft]:
    """Staff's drafts carry a time of arrival, so neither side may submit the other's."""
    return Draft.objects.filter(organiser=organiser, arrived_at__isnull=not acting(request))


class StaffNotifyForm(NotifyForm, ArrivalForm):
    result_of = forms.IntegerField(label=_("Which event is it?"), required=False, widget=forms.RadioSelect)

    def ask_which(self, events: Iterable[Event]) -> None:
        """Among those that are known only from their results."""
        choices = [(event.pk, f"{event.name}, {event.when} ({event.get_result_display().lower()})") for event in events]
        self.fields["result_of"].widget.choices = [*choices, (ANOTHER_EVENT, _("Another event, with no result yet"))]


class StaffUploadForm(UploadForm, ArrivalForm):
    pass
