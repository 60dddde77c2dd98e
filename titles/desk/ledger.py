from collections.abc import Iterator
from decimal import Decimal

from django.db.models import QuerySet
from django.http import HttpRequest

from registry.desk.cells import link_to
from registry.desk.pages import Page
from registry.scoring.points import two_decimals
from titles.models import Entry


class LedgerPage(Page[Entry]):
    section = "Players"
    order = 5
    about = "Every point that was ever posted or reversed. The database refuses to change or delete an entry."
    list_display = ("id", "counts_from", "kind", "player", "points", "result", "recorded_at")
    list_filter = ("kind",)
    ordering = ("-pk",)
    sortable_by = ()

    def get_queryset(self, request: HttpRequest) -> QuerySet[Entry]:
        return Entry.objects.select_related("account__player").with_results().order_by(*self.ordering)

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        return lookup == "account__player" or super().lookup_allowed(lookup, value, request)

    def player(self, entry: Entry) -> str:
        return link_to(entry.account.player)

    def points(self, entry: Entry) -> Decimal:
        return Decimal(two_decimals(entry.amount))

    def result(self, entry: Entry) -> str:
        return link_to(entry.submission) if entry.submission else ""

    def facts(self, row: Entry) -> Iterator[tuple[str, object]]:
        yield from (("Kind", row.get_kind_display()), ("Points", self.points(row)), ("Player", self.player(row)))
        yield from (("Account", row.account), ("Result", self.result(row)), ("Place", row.place))
        yield from (("Counts from", row.counts_from), ("Recorded", row.recorded_at))
