"""The desk's list of ledger entries, and each entry's page."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from registry.accounts import search
from registry.desk.cells import link_to
from registry.desk.lists import DaysFilter
from registry.desk.pages import Page
from registry.models.results import version_name
from registry.scoring.points import two_decimals
from registry.web.spreadsheets import Rows
from titles.models import Entry


class LedgerPage(Page[Entry]):
    help = "secretary#the-ledger"
    list_title = "Ledger of points"
    section = "Players"
    order = 5
    about = "Every point that was ever posted or reversed. The database refuses to change or delete an entry."
    list_display = ("id", "counts_from", "kind", "player", "points", "result", "recorded_at")
    exported_too = ("player_number", "organiser", "country", "wbf_number")
    list_filter = (("counts_from", DaysFilter), "kind")
    search_fields = ("account__name",)  # only so that the box is shown
    search_help_text = f"Search by {search.HELP}."
    ordering = ("-pk",)
    sortable_by = ()

    def get_queryset(self, request: HttpRequest) -> QuerySet[Entry]:
        return (
            Entry.objects.select_related("account__player", "account__organiser")
            .with_results()
            .order_by(*self.ordering)
        )

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        return lookup == "account__player" or super().lookup_allowed(lookup, value, request)

    def player(self, entry: Entry) -> str:
        return link_to(entry.account.player)

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> tuple[Any, bool]:
        return (
            queryset.filter(account__in=search.accounts_named(search_term)) if search_term.strip() else queryset
        ), False

    def player_number(self, entry: Entry) -> int:
        return entry.account.player_id

    def organiser(self, entry: Entry) -> str:
        return entry.account.organiser.code

    def country(self, entry: Entry) -> str:
        return entry.account.player.country

    @admin.display(description="WBF number")
    def wbf_number(self, entry: Entry) -> str:
        return entry.account.player.wbf_number

    def points(self, entry: Entry) -> Decimal:
        return Decimal(two_decimals(entry.amount))

    def result(self, entry: Entry) -> str:
        return link_to(entry.submission) if entry.submission else ""

    def exported_rows(self, found: QuerySet[Entry]) -> Rows:
        """The export's rows: the same cells as the list's, without making six records for each of a million rows."""
        kinds = dict(Entry.Kind.choices)
        first = ("pk", "counts_from", "kind", "account__player__name", "amount")
        result = ("submission__event__name", "submission__version")
        rest = ("recorded_at", "account__player_id", "account__organiser__code")
        rows = found.values_list(*first, *result, *rest, "account__player__country", "account__player__wbf_number")
        for pk, day, kind, name, amount, event, version, *others in rows.iterator(2_000):
            named = version_name(event, version) if version else ""
            yield pk, day, kinds[kind], name, Decimal(two_decimals(amount)), named, *others

    def facts(self, row: Entry) -> Iterator[tuple[str, object]]:
        yield from (("Kind", row.get_kind_display()), ("Points", self.points(row)), ("Player", self.player(row)))
        yield from (("Account", row.account), ("Result", self.result(row)), ("Place", row.place))
        yield from (("Counts from", row.counts_from), ("Recorded", row.recorded_at))
