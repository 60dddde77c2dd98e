from collections.abc import Iterator
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import linebreaksbr
from django.utils.html import format_html

from registry.desk.acts import Act, ActPage, LinkAct, NoteForm, TellOrganiserForm
from registry.desk.cells import badge, desk_url, link_to
from registry.desk.pages import Page
from registry.desk.site import HomeItem, Queue
from registry.models import Application
from registry.organisers import applications
from registry.organisers.desk_forms import SanctionForm
from registry.signin.desk import LINK_MADE
from registry.signin.people import can_sign_in
from registry.web.fields import Readers, ReasonField


class ApproveForm(SanctionForm):
    email = forms.EmailField(label="Invite this address", max_length=150, required=False)

    def set_up(self) -> None:
        super().set_up()
        if can_sign_in(self.subject.email):
            self.initial["email"] = ""
            self.fields["email"].help_text = format_html(
                "{} can already sign in, and an address has one role. Give another, or invite someone later.",
                self.subject.email,
            )


class ApproveAct(LinkAct):
    def finish(self, request: HttpRequest, page: ActPage, subject: Any, result: Any) -> HttpResponse:
        if result:
            return super().finish(request, page, subject, result)
        messages.success(request, "The organiser is sanctioned. Next, invite one of its people.")
        subject.refresh_from_db()
        return redirect(desk_url(subject.organiser))


class DeclineForm(TellOrganiserForm):
    reason = ReasonField(Readers.APPLICANT, label="Reason, for the applicant")


def _waiting(application: Application) -> bool:
    return application.status == Application.Status.WAITING


class ApplicationPage(Page[Application]):
    section = "Organisers"
    order = 1
    about = "Anyone can apply on the public site. Nothing in an application has been checked."
    list_display = ("name", "contact", "email", "received_at", "state")
    list_filter = ("status",)
    search_fields = ("name", "contact", "email")
    ordering = ("-pk",)
    acts = [
        ApproveAct(
            slug="approve",
            label="Sanction and invite",
            service=applications.approve_application,
            form=ApproveForm,
            done=f"The organiser is sanctioned. {LINK_MADE}",
            offered=_waiting,
            tone="primary",
        ),
        Act(
            slug="decline",
            label="Decline",
            service=applications.decline_application,
            form=DeclineForm,
            done="The application is declined.",
            offered=_waiting,
            tone="danger",
        ),
        Act(
            slug="close",
            label="Close without a reply",
            service=applications.close_application,
            form=NoteForm,
            done="The application is closed. No mail was sent.",
            offered=_waiting,
        ),
    ]

    def state(self, application: Application) -> str:
        return badge(application.status, application.get_status_display())

    def facts(self, row: Application) -> Iterator[tuple[str, object]]:
        yield from (("State", self.state(row)), ("Organiser", row.organiser and link_to(row.organiser)))
        yield from (("Website", row.website), ("Time zone", row.time_zone), ("Contact", f"{row.contact}, {row.email}"))
        yield from (("Its events", linebreaksbr(row.about)), ("Received", row.received_at))

    def on_home(self) -> Iterator[HomeItem]:
        if count := Application.objects.filter(status=Application.Status.WAITING).count():
            yield Queue("Applications for a sanction", count, self.list_url(status__exact="waiting"), 7)
