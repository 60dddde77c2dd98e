from collections.abc import Iterator, Sequence
from typing import Any

from django.contrib import admin
from django.db.models import Exists, F, Q, QuerySet
from django.http import HttpRequest

from registry.core import clock
from registry.desk.acts import Act, LinkAct
from registry.desk.cells import badge
from registry.desk.pages import Page
from registry.desk.site import FirstStep, HomeItem
from registry.events.punctuality import punctuality
from registry.models import Invitation, Organiser
from registry.models.people import Power
from registry.organisers import desk_forms as forms
from registry.organisers import services as organisers
from registry.organisers.sanctions import SanctionHistory
from registry.signin import people
from registry.signin.desk import LINK_MADE
from registry.web.access import powers


def _suspended(organiser: Organiser) -> bool:
    return organiser.suspensions.filter(lifted_from=None).exists()


def _open_ended(organiser: Organiser) -> bool:
    return organiser.sanctions.filter(revoked_from=None, last_day=None).exists()


def _unrevoked(organiser: Organiser) -> bool:
    return organisers.current_sanction(organiser) is not None


def _revocable(organiser: Organiser) -> bool:
    """A revocation from a future day leaves the days before it to be ruled on."""
    today = clock.today(organiser.time_zone)
    return organiser.sanctions.filter(Q(revoked_from=None) | Q(revoked_from__gt=today)).exists()


def _liftable(organiser: Organiser) -> bool:
    ending = Q(lifted_from__gt=clock.today(organiser.time_zone)) & Q(lifted_from__gt=F("first_day"))
    return organiser.suspensions.filter(Q(lifted_from=None) | ending).exists()


class OrganiserPage(Page[Organiser]):
    section = "Organisers"
    about = "Only a sanctioned organiser's events earn points."
    list_display = ("name", "code", "time_zone", "today", "record")
    search_fields = ("name", "code")
    detail_template = "desk/organiser.html"
    list_acts = [
        Act(
            slug="sanction",
            label="Sanction an organiser",
            service=organisers.sanction_organiser,
            form=forms.SanctionForm,
            done="{result} is sanctioned. Next, invite one of its people.",
            tone="primary",
        )
    ]
    acts: Sequence[Act] = [
        LinkAct(
            slug="invite",
            label="Invite a person",
            service=people.invite,
            form=forms.InviteForm,
            about="They will be able to notify events and send results for this organiser only.",
            done=LINK_MADE,
            tone="primary",
        ),
        Act(
            slug="edit",
            label="Edit details",
            service=organisers.edit_organiser,
            form=forms.DetailsForm,
            about="A new time zone applies to events notified from now on.",
            done="The details are saved.",
        ),
        Act(
            slug="trust",
            label="Posting without waiting",
            service=organisers.set_trust,
            form=forms.TrustForm,
            about="A trusted organiser's on-time results post at once if they have no warnings. That never covers a "
            "correction, a result changed in the preview, a special table, a small field, or a new life title.",
            done="The setting is saved.",
            button="Save",
        ),
        Act(
            slug="dates",
            label="Change the dates",
            service=organisers.set_sanction_dates,
            form=forms.SanctionDatesForm,
            about="Points that are already posted stay as they are.",
            done="The sanction's dates are changed.",
            offered=_unrevoked,
        ),
        Act(
            slug="renew",
            label="Grant a new sanction",
            service=organisers.renew_sanction,
            form=forms.RenewForm,
            done="The new sanction is granted.",
            offered=lambda organiser: not _open_ended(organiser),
        ),
        Act(
            slug="suspend",
            label="Suspend",
            service=organisers.suspend,
            form=forms.FromDayForm,
            about="Events that end while it is suspended earn nothing. Points that are already posted stay.",
            done="The sanction is suspended.",
            offered=lambda organiser: _revocable(organiser) and not _suspended(organiser),
        ),
        Act(
            slug="resume",
            label="Lift the suspension",
            service=organisers.lift_suspension,
            form=forms.FromDayForm,
            done="The suspension is lifted.",
            offered=_liftable,
        ),
        Act(
            slug="correct-suspension",
            label="Correct a suspension",
            service=organisers.correct_suspension,
            form=forms.SuspensionDatesForm,
            about="Points that are already posted stay, even for days that it now covers.",
            done="The suspension is corrected.",
            button="Save",
            offered=lambda _: False,  # each suspension has its link
        ),
        Act(
            slug="take-back-suspension",
            label="Take back a suspension",
            service=organisers.take_back_suspension,
            form=forms.SuspensionForm,
            about="For one that was entered by mistake. Events of its days can earn points again.",
            done="The suspension is taken back.",
            offered=lambda _: False,
        ),
        Act(
            slug="revoke",
            label="Revoke",
            service=organisers.revoke,
            form=forms.FromDayForm,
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
        return "{on_time:,} on time, {late:,} late, {missing:,} missing".format(**punctuality(organiser))

    def facts(self, row: Organiser) -> Iterator[tuple[str, object]]:
        yield from (("Today", self.today(row)), ("Code", row.code), ("Time zone", row.time_zone))
        yield "Website", row.website
        if others := row.others_on_platform():
            yield "Ids", f"Those of {row.platform}, shared with {', '.join(other.name for other in others)}"
        yield "Its record", self.record(row)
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
        yield FirstStep("Sanction an organiser", self.act_url("sanction"), first is not None, order=2)
        yield FirstStep(
            "Invite one of its people, who can then notify events and send results",
            self.act_url("invite", first) if first else self.list_url(),
            bool(first and first.any_invited),
            order=3,
        )
