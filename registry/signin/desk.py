"""The desk's pages for people and their invitations."""

from collections.abc import Iterator
from typing import Any

from allauth.mfa.utils import is_mfa_enabled
from django import forms
from django.conf import settings
from django.contrib import admin
from django.db.models import Q

from registry.desk.acts import Act, ActForm, NoteForm, ReasonForm, SecretAct
from registry.desk.cells import badge, link_to
from registry.desk.pages import Page
from registry.models import Invitation, Person
from registry.models.people import PersonRole
from registry.signin import people

LINK_MADE = (
    f"Here is their link. It works once, for {people.INVITATION_DAYS} days, and is not shown again once you leave."
)


class InviteForm(ActForm):
    email = forms.EmailField(label="Their e-mail address", max_length=150)


class RoleField(forms.ChoiceField):
    def __init__(self) -> None:
        super().__init__(
            choices=[("", "Choose…"), *(choice for choice in PersonRole.choices if choice[0] != PersonRole.ORGANISER)],
            help_text="A secretary can do everything. An assistant approves and corrects results, and links players. "
            "An auditor can only look. Wizard staff run that scheme, and see nothing of bridge.",
        )


class StaffInviteForm(InviteForm):
    role = RoleField()


class RoleForm(ReasonForm):
    role = RoleField()

    def set_up(self) -> None:
        self.initial["role"] = self.subject.role


def _has_codes(person: Person) -> bool:
    return bool(is_mfa_enabled(person.user))


class InviteAct(SecretAct):
    """An act whose service returns an invitation's link."""

    def about_secret(self, secret: str) -> dict[str, Any]:
        invitation = people.open_invitation(secret.split("/")[-2])
        return {"invited": True, "invitation": invitation, "mailed": settings.MAIL_FOLDER is None}


class PersonPage(Page[Person]):
    help = "secretary/staff"
    list_title = "Who can sign in"
    order = 1
    about = "Everyone who can sign in. Invite an organiser's people from that organiser's page."
    list_display = ("name", "email", "role", "organiser", "access")
    list_filter = ("role", "organiser")
    list_select_related = ("user", "organiser")
    search_fields = ("name", "user__email")
    list_acts = [
        InviteAct(
            slug="invite",
            label="Invite a member of staff",
            service=people.invite,
            form=StaffInviteForm,
            done=LINK_MADE,
            tone="primary",
        )
    ]
    acts = [
        Act(
            slug="role",
            label="Change the role",
            service=people.change_role,
            form=RoleForm,
            done="The role is changed.",
            offered=lambda person: person.user.is_staff,
        ),
        Act(
            slug="reset-codes",
            help="secretary/staff#signing-in",
            label="Reset their sign-in codes",
            service=people.reset_codes,
            form=ReasonForm,
            about="For someone who has lost their phone and their recovery codes. Be sure that it is they who ask.",
            done="They are signed out everywhere. They can sign in with their password, and set up codes again.",
            offered=_has_codes,
        ),
        Act(
            slug="remove",
            label="Remove this person",
            service=people.remove_person,
            form=NoteForm,
            about="They are signed out at once and cannot sign in again. Their API tokens and the unused links "
            "that they made stop working. What they did stays on record.",
            done="They are removed.",
            offered=lambda person: person.user.is_active,
            tone="danger",
        ),
    ]

    @admin.display(description="E-mail address")
    def email(self, person: Person) -> str:
        return person.user.email

    def access(self, person: Person) -> str:
        return badge("approved", "Can sign in") if person.user.is_active else badge("cancelled", "Removed")

    def facts(self, row: Person) -> Iterator[tuple[str, object]]:
        yield from (("Access", self.access(row)), ("E-mail address", row.user.email))
        yield from (("Role", row.get_role_display()), ("Organiser", row.organiser and link_to(row.organiser)))
        yield "Sign-in codes", "In use" if _has_codes(row) else "Not set up"
        yield "Last signed in", row.user.last_login

    def logged(self, row: Person) -> Q:
        return super().logged(row) | Q(user=row.user)


class InvitationPage(Page[Invitation]):
    help = "secretary/staff#add-a-member-of-staff"
    folded_into = Person
    order = 2
    list_display = ("__str__", "role", "organiser", "expires_at", "state")
    list_select_related = ("organiser", "invited_by")
    acts = [
        Act(
            slug="cancel",
            label="Cancel the link",
            service=people.cancel_invitation,
            done="The link no longer works.",
            offered=lambda invitation: invitation.open,
            tone="danger",
        )
    ]

    def state(self, invitation: Invitation) -> str:
        if invitation.open:
            return badge("waiting", "Not used yet")
        return badge("approved", "Used") if invitation.used_at else badge("cancelled", "Expired or cancelled")

    def facts(self, row: Invitation) -> Iterator[tuple[str, object]]:
        yield from (("State", self.state(row)), ("For", row.organiser or row.get_role_display()))
        yield from (("Expires", row.expires_at), ("Used", row.used_at))
