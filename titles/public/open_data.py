"""The lists for spreadsheets and feed readers. Only the fields in `FIELDS` ever leave, here or by the API."""

import datetime as dt
import html
from collections.abc import Callable, Iterator
from decimal import Decimal

from django.conf import settings
from django.contrib.syndication.views import Feed
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.urls import reverse, reverse_lazy
from django.utils.feedgenerator import Atom1Feed
from django.views.decorators.http import require_safe

from registry.models import Installation, Player
from registry.scoring.dates import spelt
from registry.scoring.points import two_decimals
from registry.web.downloads import queued
from registry.web.errors import bad_request
from registry.web.spreadsheets import csv_download, xlsx_download
from titles.public import lists
from titles.public.forms import TitleFilterForm
from titles.public.lists import PublicStanding

FIELDS: dict[str, Callable[[PublicStanding], object]] = {
    "rank": lambda row: row.rank,
    "player": lambda row: row.player,
    "name": lambda row: row.name,
    "country": lambda row: row.country,
    "balance": lambda row: Decimal(two_decimals(row.balance)),
    "title": lambda row: row.title.letters,
    "title_since": lambda row: None if row.undated else row.title_since,
    "title_held_by": lambda row: row.title_since if row.undated else None,
}
WBF_NUMBER = "wbf_number"  # a last column, only in one country's list: that is what its federation takes
LISTS = {"titles": lists.holders, "rankings": lists.rankings}


def _numbered(country: str) -> dict[str, Callable[[PublicStanding], object]]:
    published = Player.objects.filter(country=country, private_wbf_number=None).exclude(wbf_number="")
    numbers = dict(published.values_list("pk", "wbf_number"))
    return {WBF_NUMBER: lambda row: numbers.get(row.player, "")}


@require_safe
@queued
def download(request: HttpRequest, name: str, form: str) -> HttpResponseBase:
    filters = TitleFilterForm(request.GET)
    if not filters.is_valid():
        return bad_request(request)
    chosen = filters.filters()
    fields = FIELDS | _numbered(chosen.country) if chosen.country else FIELDS
    rows: Iterator[list[object]] = ([field(row) for field in fields.values()] for row in LISTS[name](chosen))
    return (csv_download if form == "csv" else xlsx_download)(name, list(fields), rows)


class NewTitlesFeed(Feed):  # type: ignore[type-arg]
    """The latest title holders, as an Atom feed. It is always in English."""

    feed_type = Atom1Feed
    link = reverse_lazy("new-titles")

    def get_object(self, request: HttpRequest, *args: object, **kwargs: object) -> Installation:
        return Installation.get()

    def title(self, site: Installation) -> str:
        return f"{site.english_name}: new titles"

    def author_name(self, site: Installation) -> str:
        return site.issuer or site.english_name

    def items(self) -> list[PublicStanding]:
        return lists.newest()[:50]

    def item_title(self, row: PublicStanding) -> str:
        return f"{row.name}: {row.title.full_name}"

    def item_description(self, row: PublicStanding) -> str:
        # Atom's summary is HTML, while its title is text.
        day = spelt(self.item_updateddate(row))
        return html.escape(f"{row.name} won the title {row.title.name} on {day}.")

    def item_link(self, row: PublicStanding) -> str:
        return reverse("statement", args=[row.player])

    def item_guid(self, row: PublicStanding) -> str:
        return f"{settings.SITE_URL}{self.item_link(row)}#{row.title.name}-{row.title_since}"

    def item_updateddate(self, row: PublicStanding) -> dt.datetime:
        return dt.datetime.combine(row.title_since or dt.date.min, dt.time(), dt.UTC)
