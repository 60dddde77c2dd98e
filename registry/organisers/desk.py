"""The desk's pages for organisers, their applications and their API tokens."""

from collections.abc import Iterator, Sequence
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import Exists, F, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import linebreaksbr
from django.utils.html import format_html

from registry.core import clock
from registry.desk.acts import (
    Act,
    ActForm,
    ActPage,
    MessageForm,
    NeededReasonForm,
    NoteForm,
    ReasonForm,
    TellOrganiserForm,
)
from registry.desk.cells import badge, desk_url, link_to
from registry.desk.first_steps import FirstStep, then_home
from registry.desk.inbox import Queue
from registry.desk.pages import Page
from registry.desk.site import HomeItem
from registry.models import Application, Installation, Invitation, Organiser, Suspension, Token
from registry.models.people import Power
from registry.organisers import applications, services, tokens
from registry.organisers.sanctions import SanctionHistory
from registry.signin import people
from registry.signin.desk import LINK_MADE, InviteAct, InviteForm
from registry.web.access import powers
from registry.web.fields import DayField, Readers, ReasonField, WebsiteField, time_zones


class DetailsForm(ActForm):
    name = forms.CharField(max_length=200)
    time_zone = forms.ChoiceField(choices=time_zones, help_text="End dates and deadlines are reckoned in this zone.")
    website = WebsiteField()

    def set_up(self) -> None:
        if self.subject:
            self.initial = {name: getattr(self.subject, name) for name in self.fields if hasattr(self.subject, name)}


class SanctionSpanForm(ActForm):
    first_day = DayField(
        initial=clock.today,
        help_text="The sanction must cover each event's end date. To load past results, start it before the oldest.",
    )
    last_day = DayField(required=False, help_text="Leave it empty for a sanction without an end.")


class SanctionForm(SanctionSpanForm, DetailsForm):
    code = forms.CharField(max_length=20, help_text="A few letters, such as BBO. It cannot be changed later.")
    field_order = ["name", "code"]


class SanctionDatesForm(SanctionSpanForm, ReasonForm):
    def set_up(self) -> None:
        if sanction := services.current_sanction(self.subject):
            self.initial = {"first_day": sanction.first_day, "last_day": sanction.last_day}


class RenewForm(SanctionSpanForm, MessageForm, NoteForm):
    pass


class FromDayForm(MessageForm, ReasonForm):
    day = DayField(label="From", help_text="It applies to events that end on or after this day.")

    def set_up(self) -> None:
        self.initial["day"] = clock.today(self.subject.time_zone)


class StopForm(NeededReasonForm, FromDayForm):
    pass


class SuspensionForm(MessageForm, ReasonForm):
    """Chooses a suspension: the one that the link names, or else the latest."""

    suspension = forms.ModelChoiceField(Suspension.objects.none(), empty_label=None)

    def set_up(self) -> None:
        field: Any = self.fields["suspension"]
        field.queryset = self.subject.suspensions.all()
        field.label_from_instance = lambda one: f"The one {services.suspension_in_words(one)}"
        named = (one for one in field.queryset if str(one.pk) == self.initial.get("suspension"))
        if one := next(named, None) or field.queryset.last():
            self.initial = {"suspension": one.pk, "first_day": one.first_day, "lifted_from": one.lifted_from}


class SuspensionDatesForm(SuspensionForm):
    suspension = forms.ModelChoiceField(Suspension.objects.none(), widget=forms.HiddenInput)
    first_day = DayField(label="Suspended from", help_text="It applies to events that end on or after this day.")
    lifted_from = DayField(required=False, help_text="Empty this to undo a lifting. The suspension then goes on.")


class TrustForm(ReasonForm):
    trusted = forms.BooleanField(label="Trust this organiser", required=False)
    size = forms.IntegerField(
        label="Smallest field", min_value=2, max_value=50_000, help_text="A result with fewer entrants waits for you."
    )
    events_a_day = forms.IntegerField(
        label="Events that are approved at once, each day",
        required=False,
        min_value=0,
        max_value=100_000,
        help_text="Leave it empty to approve each yourself. A series counts as one, and must not have more start times "
        "than this. Typed tables, late notifications and moves of started events always wait.",
    )

    def set_up(self) -> None:
        size = self.subject.trusted_from_size
        self.initial = {"trusted": size is not None, "size": size or 8, "events_a_day": self.subject.events_a_day}

    def clean(self) -> dict[str, Any]:
        for name in ("size", "events_a_day"):
            if not self.cleaned_data.get("trusted") and self.cleaned_data.get(name) and name in self.changed_data:
                self.add_error(name, "This holds only for a trusted organiser. Tick “Trust this organiser” too.")
        return self.cleaned_data


def _suspended(organiser: Organiser) -> bool:
    return organiser.suspensions.filter(lifted_from=None).exists()


def _open_ended(organiser: Organiser) -> bool:
    return organiser.sanctions.filter(revoked_from=None, last_day=None).exists()


def _unrevoked(organiser: Organiser) -> bool:
    return services.current_sanction(organiser) is not None


def _revocable(organiser: Organiser) -> bool:
    """Whether some sanction is not revoked by today. One that is revoked from a future day can be revoked sooner."""
    today = clock.today(organiser.time_zone)
    return organiser.sanctions.filter(Q(revoked_from=None) | Q(revoked_from__gt=today)).exists()


def _liftable(organiser: Organiser) -> bool:
    ending = Q(lifted_from__gt=clock.today(organiser.time_zone)) & Q(lifted_from__gt=F("first_day"))
    return organiser.suspensions.filter(Q(lifted_from=None) | ending).exists()


class OrganiserPage(Page[Organiser]):
    help = "secretary/organisers"
    section = "Organisers"
    about = "Only a sanctioned organiser's events earn points."
    list_display = ("name", "code", "time_zone", "today", "record")
    search_fields = ("name", "code")
    detail_template = "desk/organiser.html"
    list_acts = [
        Act(
            slug="sanction",
            label="Sanction an organiser",
            service=services.sanction_organiser,
            form=SanctionForm,
            done="{result} is sanctioned. You can now invite one of its people.",
            tone="primary",
        )
    ]
    acts: Sequence[Act] = [
        InviteAct(
            slug="invite",
            label="Invite a person",
            service=people.invite,
            form=InviteForm,
            about="They will be able to notify events and send results for this organiser only.",
            done=LINK_MADE,
            tone="primary",
        ),
        Act(
            slug="edit",
            label="Edit details",
            service=services.edit_organiser,
            form=DetailsForm,
            about="A new time zone applies to events notified from now on.",
            done="The details are saved.",
        ),
        Act(
            slug="trust",
            help="secretary/organisers#let-it-post-without-waiting",
            label="Posting without waiting",
            service=services.set_trust,
            form=TrustForm,
            about="A trusted organiser's on-time results post at once if they have no warnings. That never covers a "
            "correction, a result changed in the preview, a special table, a small field, or a new life title.",
            done="The setting is saved.",
            button="Save",
        ),
        Act(
            slug="dates",
            help="secretary/organisers#suspend-or-revoke-it",
            label="Change the dates",
            service=services.set_sanction_dates,
            form=SanctionDatesForm,
            about="Points that are already posted stay as they are.",
            done="The sanction's dates are changed.",
            offered=_unrevoked,
        ),
        Act(
            slug="renew",
            help="secretary/organisers#suspend-or-revoke-it",
            label="Grant a new sanction",
            service=services.renew_sanction,
            form=RenewForm,
            done="The new sanction is granted.",
            offered=lambda organiser: not _open_ended(organiser),
        ),
        Act(
            slug="suspend",
            help="secretary/organisers#suspend-or-revoke-it",
            label="Suspend",
            service=services.suspend,
            form=StopForm,
            about="Events that end while it is suspended earn nothing. Points that are already posted stay.",
            done="The sanction is suspended.",
            offered=lambda organiser: _revocable(organiser) and not _suspended(organiser),
        ),
        Act(
            slug="resume",
            help="secretary/organisers#suspend-or-revoke-it",
            label="Lift the suspension",
            service=services.lift_suspension,
            form=FromDayForm,
            done="The suspension is lifted.",
            offered=_liftable,
        ),
        Act(
            slug="correct-suspension",
            help="secretary/organisers#suspend-or-revoke-it",
            label="Correct a suspension",
            service=services.correct_suspension,
            form=SuspensionDatesForm,
            about="Points that are already posted stay, even for days that it now covers.",
            done="The suspension is corrected.",
            button="Save",
            offered=lambda _: False,  # each suspension has its link
        ),
        Act(
            slug="take-back-suspension",
            help="secretary/organisers#suspend-or-revoke-it",
            label="Take back a suspension",
            service=services.take_back_suspension,
            form=SuspensionForm,
            about="For one that was entered by mistake. Events of its days can earn points again.",
            done="The suspension is taken back.",
            offered=lambda _: False,
        ),
        Act(
            slug="revoke",
            label="Revoke",
            service=services.revoke,
            form=StopForm,
            about="This ends the sanction. Points that are already posted stay, and you can grant a new one later.",
            done="The sanction is revoked.",
            offered=_revocable,
            tone="danger",
        ),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Organiser]:
        return super().get_queryset(request).prefetch_related("sanctions", "suspensions")

    @admin.display(description="Today")
    def today(self, organiser: Organiser) -> str:
        state = SanctionHistory(organiser).state(clock.today(organiser.time_zone))
        return badge(state.replace(" ", "-"), state.capitalize())

    @admin.display(description="Its results")
    def record(self, organiser: Organiser) -> str:
        return "{on_time:,} on time, {late:,} late, {missing:,} missing".format(**organiser.events.punctuality())

    def facts(self, row: Organiser) -> Iterator[tuple[str, object]]:
        yield from (("Today", self.today(row)), ("Code", row.code), ("Time zone", row.time_zone))
        yield "Website", row.website
        if others := row.others_on_platform():
            yield "Ids", f"Those of {row.platform}, shared with {', '.join(other.name for other in others)}"
        yield "Its record", self.record(row)
        yield "Named tables", ", ".join(table.name for table in row.named_tables.order_by("name"))
        size = row.trusted_from_size
        yield (
            "Events",
            f"Up to {row.events_a_day:,} a day are approved at once" if row.events_a_day else "All wait for you",
        )
        yield (
            "Results",
            f"Trusted: plain ones post at once, in fields of {size} or more" if size else "All wait for you",
        )

    def details(self, request: HttpRequest, row: Organiser) -> dict[str, Any]:
        return {
            "may_govern": Power.GOVERN in powers(request),
            "people": row.people.select_related("user"),
            "invitations": row.invitations.filter(used_at=None, expires_at__gt=clock.now()),
        }

    def logged(self, row: Organiser) -> Q:
        return Q(organiser=row)

    def on_home(self) -> Iterator[HomeItem]:
        first = Organiser.objects.annotate(any_invited=Exists(Invitation.objects.exclude(organiser=None))).first()
        about = "Enter each one whose ids or past results you will move in, from before its oldest result."
        yield FirstStep("Sanction an organiser", then_home(self.act_url("sanction")), first is not None, 2, about)
        yield FirstStep(
            "Invite one of an organiser's people, who can then notify events and send results",
            self.act_url("invite", first) if first else self.list_url(),
            bool(first and first.any_invited),
            order=6,
        )


class ApproveApplicationForm(SanctionForm):
    email = forms.EmailField(label="Invite this address", max_length=150, required=False)

    def set_up(self) -> None:
        super().set_up()
        if people.can_sign_in(self.subject.email):
            self.initial["email"] = ""
            self.fields["email"].help_text = format_html(
                "{} can already sign in, and an address has one role. Give another, or invite someone later.",
                self.subject.email,
            )


class ApproveAct(InviteAct):
    """Approves an application, and shows the invitation's link if there is one."""

    def finish(self, request: HttpRequest, page: ActPage, subject: Any, result: Any) -> HttpResponse:
        if result:
            return super().finish(request, page, subject, result)
        messages.success(request, "The organiser is sanctioned. Next, invite one of its people.")
        subject.refresh_from_db()
        return redirect(desk_url(subject.organiser))


class DeclineApplicationForm(TellOrganiserForm):
    reason = ReasonField(Readers.APPLICANT, label="Reason, for the applicant")


def _waiting(application: Application) -> bool:
    return application.status == Application.Status.WAITING


class ApplicationPage(Page[Application]):
    help = "secretary/organisers#decide-on-an-application"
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
            form=ApproveApplicationForm,
            done=f"The organiser is sanctioned. {LINK_MADE}",
            offered=_waiting,
            tone="primary",
        ),
        Act(
            slug="decline",
            label="Decline",
            service=applications.decline_application,
            form=DeclineApplicationForm,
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
        found, url = (
            Application.objects.filter(status=Application.Status.WAITING),
            self.list_url(status__exact="waiting"),
        )
        yield Queue("Applications for a sanction", found, url, 7, kind="Application")


class TokenPage(Page[Token]):
    help = "secretary/organisers#stop-one-of-its-programs"
    folded_into = Installation
    order = 4
    about = "Keys with which programs use the API. Removing a person revokes theirs."
    list_display = ("__str__", "owner", "organiser", "used_at", "revoked_at")
    list_select_related = ("owner__organiser",)
    acts = [
        Act(
            slug="revoke",
            label="Revoke the token",
            service=tokens.revoke_token,
            done="The token is revoked.",
            offered=lambda token: token.revoked_at is None,
            tone="danger",
        )
    ]

    def organiser(self, token: Token) -> object:
        return token.owner.organiser

    def facts(self, row: Token) -> Iterator[tuple[str, object]]:
        yield from (("Owner", link_to(row.owner)), ("Organiser", row.owner.organiser))
        yield from (("Created", row.created_at), ("Last used", row.used_at), ("Revoked", row.revoked_at))
