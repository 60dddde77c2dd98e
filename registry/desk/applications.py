from collections.abc import Iterator

from django.template.defaultfilters import linebreaksbr

from registry.desk.acts import Act, LinkAct, TellOrganiserForm
from registry.desk.cells import badge, link_to
from registry.desk.organiser_forms import SanctionForm
from registry.desk.pages import Page
from registry.desk.people import LINK_MADE
from registry.desk.site import HomeItem, Queue
from registry.models import Application
from registry.services import applications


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
        LinkAct(
            slug="approve",
            label="Sanction and invite",
            service=applications.approve_application,
            form=SanctionForm,
            done=f"The organiser is sanctioned. {LINK_MADE}",
            offered=_waiting,
            tone="primary",
        ),
        Act(
            slug="decline",
            label="Decline",
            service=applications.decline_application,
            form=TellOrganiserForm,
            done="The application is declined.",
            offered=_waiting,
            tone="danger",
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
