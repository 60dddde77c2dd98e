from collections.abc import Iterator
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest

from registry.desk.acts import Act, ActForm, NoteForm
from registry.desk.cells import badge, link_to
from registry.desk.pages import Page
from registry.desk.site import HomeItem, Queue
from registry.models import Query
from registry.models.people import Power
from registry.web.fields import Readers, ReasonField
from titles.inbox import queries
from titles.inbox.leads import Leads
from titles.players.desk_forms import OtherPlayerForm


class ReplyForm(ActForm):
    reason = ReasonField(Readers.SENDER, label="Your reply", max_length=4000, widget=forms.Textarea({"rows": 8}))
    keep_open = forms.BooleanField(label="Keep it in the queue: there is more to do", required=False)


class WhichPlayerForm(NoteForm, OtherPlayerForm):
    def set_up(self) -> None:
        self.fields["other"].label = "The player"


def _open(query: Query) -> bool:
    return query.status == Query.Status.OPEN


def _kept(query: Query) -> bool:
    return not query.erased


class QueryPage(Page[Query]):
    section = "Work"
    order = 3
    about = "Anyone can write in, in any name. Nothing in a query has been checked."
    list_display = ("__str__", "kind", "whom", "name", "received_at", "state")
    list_filter = ("status", "kind")
    list_select_related = ("player",)
    search_fields = ("name", "email", "about", "player__name", "text")
    ordering = ("-pk",)
    detail_template = "desk/query.html"
    acts = [
        Act(
            slug="reply",
            label="Reply by mail",
            service=queries.answer_query,
            form=ReplyForm,
            done="Your reply is on its way.",
            button="Send the reply",
            offered=_kept,
            power=Power.MEND,
            tone="primary",
            template="desk/query_reply.html",
        ),
        Act(
            slug="player",
            label="Say which player it is about",
            service=queries.name_player,
            form=WhichPlayerForm,
            about="It is then shown beside what they played. It goes into their export, and is erased with them.",
            done="The query is filed with that player.",
            button="Save",
            offered=_kept,
            power=Power.MEND,
        ),
        Act(
            slug="close",
            label="Close without a reply",
            service=queries.close_query,
            form=NoteForm,
            done="The query is closed. No mail was sent.",
            offered=_open,
            power=Power.MEND,
        ),
        Act(
            slug="reopen",
            label="Reopen",
            service=queries.reopen_query,
            form=NoteForm,
            done="The query is waiting again.",
            offered=lambda query: _kept(query) and not _open(query),
            power=Power.MEND,
        ),
        Act(
            slug="erase",
            label="Erase only this query",
            service=queries.erase_query,
            form=NoteForm,
            about="Its names, address and text go, and so do the replies. No player changes. It cannot be undone.",
            done="The query is erased.",
            offered=_kept,
            tone="danger",
        ),
    ]

    @admin.display(description="About")
    def whom(self, query: Query) -> str:
        return link_to(query.player) if query.player else query.about

    def state(self, query: Query) -> str:
        return badge("waiting" if _open(query) else "done", "Erased" if query.erased else query.get_status_display())

    def facts(self, row: Query) -> Iterator[tuple[str, object]]:
        yield from (("State", self.state(row)), ("Subject", row.get_kind_display()))
        yield "Player", row.player and link_to(row.player, f"{row.player}, player {row.player.pk}")
        yield from (("Player's name, as given", row.about), ("Other record, as given", row.other))
        yield from (("From", row.name), ("E-mail address", row.email), ("Received", row.received_at))

    def details(self, request: HttpRequest, row: Query) -> dict[str, Any]:
        return {} if row.erased else Leads(request, row).context()

    def on_home(self) -> Iterator[HomeItem]:
        count = Query.objects.filter(status=Query.Status.OPEN).count()
        yield Queue("Players' queries", count, self.list_url(status__exact="open"), 5)
