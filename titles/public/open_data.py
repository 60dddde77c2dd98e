"""The lists for spreadsheets and feed readers. Only the fields in `FIELDS` ever leave, here or by the API."""

import datetime as dt
import html
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any

from django.conf import settings
from django.contrib.syndication.views import Feed
from django.http import Http404, HttpRequest
from django.http.response import HttpResponseBase
from django.urls import reverse
from django.utils.feedgenerator import Atom1Feed
from django.views.decorators.http import require_safe

from registry.models import Installation, Player
from registry.scoring.countries import COUNTRIES
from registry.scoring.dates import spelt
from registry.scoring.points import two_decimals
from registry.web.downloads import queued
from registry.web.errors import bad_request
from registry.web.spreadsheets import csv_download, download_name, xlsx_download
from titles.public import lists
from titles.public.forms import TitleFilterForm
from titles.public.lists import Filters, PublicStanding
from titles.rules.replay import Title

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


def wbf_numbers(country: str) -> dict[int, str]:
    """The published WBF numbers of a country's players."""
    published = Player.objects.filter(country=country, private_wbf_number=None).exclude(wbf_number="")
    return dict(published.values_list("pk", "wbf_number"))


def _numbered(country: str) -> dict[str, Callable[[PublicStanding], object]]:
    numbers = wbf_numbers(country)
    return {WBF_NUMBER: lambda row: numbers.get(row.player, "")}


def named_by(name: str, filters: Filters) -> str:
    """A download's name, with the filters that narrow it."""
    organiser, title = filters.organiser and filters.organiser.code, filters.title and Title(filters.title).name
    stood, search = filters.last_day and f"as of {filters.last_day}", filters.q and f"name {filters.q}"
    return download_name(name, filters.country, organiser, title, stood, search)


@require_safe
@queued
def download(request: HttpRequest, name: str, form: str) -> HttpResponseBase:
    filters = TitleFilterForm(request.GET)
    if not filters.is_valid():
        return bad_request(request)
    chosen = filters.filters()
    fields = FIELDS | _numbered(chosen.country) if chosen.country else FIELDS
    rows: Iterator[list[object]] = ([field(row) for field in fields.values()] for row in LISTS[name](chosen))
    return (csv_download if form == "csv" else xlsx_download)(named_by(name, chosen), list(fields), rows)


class NewTitlesFeed(Feed):  # type: ignore[type-arg]
    """The latest title holders, of the world or of one country, as an Atom feed. It is always in English."""

    feed_type = Atom1Feed

    def get_object(self, request: HttpRequest, *args: Any, code: str = "", **kwargs: Any) -> str:
        if code and code not in COUNTRIES:
            raise Http404
        return code

    def link(self, country: str) -> str:
        return reverse("country", args=[country]) if country else reverse("new-titles")

    def title(self, country: str) -> str:
        return f"{Installation.get().english_name}: new titles" + (country and f", {COUNTRIES[country]}")

    def author_name(self) -> str:
        site = Installation.get()
        return site.issuer or site.english_name

    def items(self, country: str) -> list[PublicStanding]:
        return lists.newest(Filters(country=country))[:50]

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
