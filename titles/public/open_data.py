"""The titles list and the rankings, for spreadsheets and programs. Only the fields listed here ever leave."""

from collections.abc import Callable, Iterator
from decimal import Decimal

from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.views.decorators.http import require_safe

from registry.models import Player
from registry.scoring.points import two_decimals
from registry.web.downloads import queued
from registry.web.errors import bad_request
from registry.web.spreadsheets import csv_download, xlsx_download
from titles.public import lists
from titles.public.forms import TitleFilterForm
from titles.public.lists import Row

FIELDS: dict[str, Callable[[Row], object]] = {
    "rank": lambda row: row.rank,
    "player": lambda row: row.player,
    "name": lambda row: row.name,
    "country": lambda row: row.country,
    "balance": lambda row: Decimal(two_decimals(row.balance)),
    "title": lambda row: row.title.letters,
    "title_since": lambda row: row.title_since,
}
WBF_NUMBER = "wbf_number"  # a last column, only in one country's list: that is what its federation takes
LISTS = {"titles": lists.holders, "rankings": lists.rankings}


def _numbered(country: str) -> dict[str, Callable[[Row], object]]:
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
