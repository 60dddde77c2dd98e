"""The desk's list of players, and each player's page."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import partial
from typing import Any

from django.contrib import admin
from django.core.paginator import Paginator
from django.db.models import BooleanField, Exists, ExpressionWrapper, OuterRef, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.html import format_html

from registry.accounts.appearances import latest_seats_of
from registry.accounts.details import DETAILS, source_of
from registry.accounts.search import matching, named_exactly
from registry.desk.acts import Act
from registry.desk.cells import link_to
from registry.desk.inbox import Queue
from registry.desk.lists import choice_filter
from registry.desk.pages import Page
from registry.desk.site import HomeItem
from registry.models import Account, Player
from registry.models.people import Power
from registry.scoring.points import two_decimals
from registry.web.access import require
from titles.models import Entry, Standing
from titles.players.desk_acts import LIST_ACTS, PLAYER_ACTS, grants_of
from titles.players.desk_linking import duplicates_context
from titles.players.services import with_private_numbers
from titles.results.decisions import about_player
from titles.rules.replay import TITLES, Title
from titles.standings.undated import is_undated
from titles.statement.played import played


def _titled(found: QuerySet[Player]) -> QuerySet[Player]:
    return found.filter(pk__in=Standing.objects.filter(title__gt=0).values("player"))


def _titled_without_id(found: QuerySet[Player]) -> QuerySet[Player]:
    return _titled(found).exclude(Exists(Account.objects.filter(player=OuterRef("pk")).exclude(player_ref="")))


def _holding(title: Title, found: QuerySet[Player]) -> QuerySet[Player]:
    return _titled(found).filter(standing__title=title)


_SHOW: Any = choice_filter(
    "show",
    "show",
    {"everyone": ("Also those who have not earned", lambda found: found)}
    | {title.name: (title.name, partial(_holding, title)) for title in TITLES}
    | {"no-id": ("A title, but no id", _titled_without_id)}
    | {"hidden": ("Hidden or erased", lambda found: found.filter(hidden=True))}
    | {"private-number": ("A private WBF number", lambda found: found.filter(pk__in=with_private_numbers()))},
)


class ShowFilter(_SHOW):  # type: ignore[misc]
    """Chooses which players are listed. At first, those who have earned: results name a hundred times as many."""

    def queryset(self, request: HttpRequest, queryset: QuerySet[Player]) -> Any:
        if self.value() or _sought(request):
            return super().queryset(request, queryset)
        return queryset.filter(standing__isnull=False)

    def choices(self, changelist: Any) -> Iterator[dict[str, Any]]:
        usual, *others = super().choices(changelist)
        yield from (usual if changelist.query.strip() else usual | {"display": "Those who have earned"}, *others)


def _sought(request: HttpRequest) -> str:
    return request.GET.get("q", "").strip()


def _public_page(player: Player) -> str:
    if player.erased:
        return "None: erased"
    if player.self_hidden_at:
        return "None: they have hidden themselves"
    if not player.has_earned:
        return "None: hidden, even once they earn" if player.hidden else "None until they earn"
    return "None: hidden" if player.hidden else format_html('<a href="{}">Statement</a>', player.get_absolute_url())


class PlayerPage(Page[Player]):
    help = "secretary/players"
    section = "Players"
    list_display = ("name", "number", "country", "known_as", "points", "title")
    exported_too = ("wbf_number",)
    list_filter = (ShowFilter,)
    search_fields = ("name",)
    search_help_text = "A name, an id, a player number or a WBF number. A search also finds those who have not earned."
    ordering = ("-pk",)
    sortable_by = ("number",)
    detail_template = "desk/player.html"
    change_list_template = "desk/players.html"
    acts = PLAYER_ACTS
    list_acts = LIST_ACTS

    def get_queryset(self, request: HttpRequest) -> QuerySet[Player]:
        players = super().get_queryset(request).filter(linked_into=None)
        return players.select_related("standing").prefetch_related("accounts__organiser")

    def get_ordering(self, request: HttpRequest) -> Any:
        earners_first = ExpressionWrapper(Q(standing__isnull=True), BooleanField()).asc()
        return (earners_first, "-pk") if _sought(request) else self.ordering

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> tuple[Any, bool]:
        if not (text := search_term.strip()):
            return queryset, False
        return queryset.filter(matching(text) | Q(pk__in=named_exactly(text))), False

    @admin.display(ordering="pk")
    def number(self, player: Player) -> int:
        return player.pk

    @admin.display(description="Accounts")
    def known_as(self, player: Player) -> str:
        return ", ".join(map(str, player.accounts.all()))

    @admin.display(description="Balance")
    def points(self, player: Player) -> Decimal | str:
        return Decimal(two_decimals(player.standing.balance)) if player.has_earned else "Has not earned"

    def title(self, player: Player) -> str:
        return player.standing.held.letters if player.has_earned else ""

    def facts(self, row: Player) -> Iterator[tuple[str, object]]:
        yield from (("Player number", row.pk), ("Country", row.country_name))
        yield "WBF number (private)" if hasattr(row, "private_wbf_number") else "WBF number", row.wbf_number
        yield "Died", row.died_on
        if row.linked_into:
            yield "Linked into", link_to(row.linked_into)
            return
        for detail in DETAILS:
            if not row.erased and (source := source_of(detail, row)) is not None:
                yield f"Source of the {detail}", source.label
        yield from (("Accounts", self.known_as(row)), ("Balance", self.points(row)))
        if row.has_earned and row.standing.title:
            yield "Title", row.standing.held.full_name
            undated = is_undated(row.pk, row.standing.title, row.standing.title_since)
            yield "Held by" if undated else "Won", row.standing.title_since
        for grant in grants_of(row):
            yield "Taken over" if grant.taken_over else "Granted", f"{grant}. {grant.reason}"
        yield "Public page", _public_page(row)

    def buttons(self, request: HttpRequest, row: Player | None) -> list[tuple[Act, str]]:
        return [] if row and (row.erased or row.linked_into_id) else super().buttons(request, row)

    def routes(self) -> list[tuple[str, Callable[..., Any], str]]:
        return [*super().routes(), ("duplicates/", self.duplicates_view, "duplicates")]

    def duplicates_view(self, request: HttpRequest) -> HttpResponse:
        require(request, self.sees)
        return render(request, "desk/duplicates.html", self.context(request) | duplicates_context(request))

    def details(self, request: HttpRequest, row: Player) -> dict[str, Any]:
        entries = Entry.objects.filter(account__player=row).order_by("-counts_from", "-pk")
        context = played_context(request, row.accounts.all()) | about_player(request, row)
        return context | {"entries": entries.select_related("account__organiser").with_results()[:50]}

    def on_home(self) -> Iterator[HomeItem]:
        if count := _titled_without_id(Player.objects.all()).count():
            yield Queue("Title holders without an id", count, self.list_url(show="no-id"), 6, power=Power.CORRECT)


def played_context(
    request: HttpRequest, accounts: QuerySet[Account], events: list[int] | None = None, on_a_page: int = 30
) -> dict[str, Any]:
    """What these accounts played, for `desk/played.html`."""
    found = latest_seats_of(accounts)
    if events is not None:
        found = found.filter(source__event__in=events)
    page = Paginator(found, on_a_page).get_page(request.GET.get("page"))
    return {"played": played(page), "played_page": page}
