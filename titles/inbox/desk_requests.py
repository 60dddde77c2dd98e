from collections.abc import Iterator
from typing import Any

from django.http import HttpRequest
from django.template.defaultfilters import linebreaksbr

from registry.desk.acts import Act, MessageForm, TellOrganiserForm
from registry.desk.cells import badge, link_to
from registry.desk.files import FileForm
from registry.desk.pages import Page
from registry.desk.site import HomeItem, Queue
from registry.models import Query, Request
from registry.models.people import Power
from registry.scoring.members import typed_key
from registry.web.fields import Readers, ReasonField
from titles.inbox.granting import account_of, grant_request
from titles.inbox.requests import decline_request
from titles.players.desk_forms import EraseForm
from titles.players.played import played_context
from titles.rosters.taking import take_roster_file
from titles.standings.previewed import PreviewedAct


def _erases(request: Request) -> bool:
    return request.kind == Request.Kind.ERASE


def _open(request: Request) -> bool:
    return request.status == Request.Status.OPEN


class GrantForm(MessageForm, EraseForm):
    reason = ReasonField(Readers.STAFF, label="Note", required=False)


TAKE_ROSTER = PreviewedAct(
    slug="roster",
    label="Take a roster",
    service=take_roster_file,
    form=FileForm,
    about="A table with the columns id, name and country. A row with an old_id changes that account's id.",
    done="The roster is taken.",
    template="desk/roster.html",
    power=Power.MEND,
)


class RequestPage(Page[Request]):
    folded_into = Query
    about = "Organisers send these through the API, or by a roster. Your answer goes to their feed, and by e-mail."
    list_display = ("__str__", "kind", "organiser", "player_ref", "received_at", "state")
    list_filter = ("status", "kind", "organiser")
    list_select_related = ("organiser",)
    search_fields = ("player_ref", "wanted")
    ordering = ("-pk",)
    detail_template = "desk/request.html"
    acts = [
        PreviewedAct(
            slug="grant",
            label="Grant it",
            service=grant_request,
            form=GrantForm,
            done="The request is granted, and carried out.",
            offered=_open,
            power=Power.MEND,
            for_secretary=_erases,
            tone="primary",
            template="desk/grant_request.html",
        ),
        Act(
            slug="decline",
            label="Decline",
            service=decline_request,
            form=TellOrganiserForm,
            done="The request is declined.",
            offered=_open,
            power=Power.MEND,
        ),
    ]

    def state(self, row: Request) -> str:
        return badge("waiting" if _open(row) else "done", row.get_status_display())

    def facts(self, row: Request) -> Iterator[tuple[str, object]]:
        yield from (("State", self.state(row)), ("Asks to", row.get_kind_display()), ("From", link_to(row.organiser)))
        yield from (("Id", row.player_ref), ("Result", row.submission and link_to(row.submission)))
        if account := account_of(row):
            yield "Player", link_to(account.player, f"{account.player}, player {account.player_id}")
        yield "New name" if row.kind == Request.Kind.RENAME else "New id", row.wanted
        if row.kind == Request.Kind.LINK and (other := account_of(row, typed_key(row.wanted))):
            yield "Who has it now", link_to(other.player, f"{other.player}, player {other.player_id}")
        yield from (("Their reason", linebreaksbr(row.reason)), ("Received", row.received_at))

    def details(self, request: HttpRequest, row: Request) -> dict[str, Any]:
        return played_context(request, row.organiser.accounts.filter(key=row.key)) if row.key else {}

    def on_home(self) -> Iterator[HomeItem]:
        if count := Request.objects.filter(status=Request.Status.OPEN).count():
            yield Queue("Organisers' requests", count, self.list_url(status__exact="open"), 5)
