"""Correcting the time at which staff said that a notification or a result arrived."""

from typing import Any

from django.db import models
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from registry.desk.acts import Act, ActPage, ReasonForm
from registry.events.arrivals import correct_arrival
from registry.events.forms import ArrivalForm
from registry.models import Event
from registry.models.people import Power


class CorrectArrivalForm(ArrivalForm, ReasonForm):
    def set_up(self) -> None:
        row = self.subject
        self.initial["arrived_at"] = row.notified_at if isinstance(row, Event) else row.sent_at


class _InOrganisersTime(Act):
    """As the time was typed when it was entered."""

    def respond(self, request: HttpRequest, page: ActPage, subject: models.Model | None) -> HttpResponse:
        event: Any = getattr(subject, "event", subject)
        with timezone.override(event.time_zone):
            return super().respond(request, page, subject)


CORRECT_ARRIVAL = _InOrganisersTime(
    slug="arrival",
    label="Correct the time of arrival",
    service=correct_arrival,
    form=CorrectArrivalForm,
    about="Whether it was in time follows from this. Posted points stay: if their result turns out to be late or not "
    "notified, your reason accepts it.",
    done="The time of arrival is corrected.",
    offered=lambda row: row.entered_id is not None,
    power=Power.APPROVE,
)
