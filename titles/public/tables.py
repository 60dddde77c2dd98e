import datetime as dt
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from html import escape

import django_tables2 as tables
from django.utils.formats import date_format
from django.utils.html import format_html
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _

from registry.models import Event
from registry.scoring.countries import COUNTRIES
from registry.templatetags.words import balance, path_of, points
from registry.web.result_view import FIELDS, place_text
from registry.web.tables import NUMBER, WIDE_ONLY, Table, styled
from titles.models import Entry
from titles.public.lists import Row
from titles.rules.replay import Title


@lru_cache(maxsize=20_000)
def _day(day: dt.date | None, language: str) -> str:
    return escape(date_format(day)) if day else ""


@cache
def _country(code: str) -> tuple[str, str]:
    return escape(code), escape(COUNTRIES.get(code, code))


@cache
def title_badge(title: Title) -> str:
    if not title:
        return ""
    return format_html('<abbr class="title title-{}" title="{}">{}</abbr>', title.value, title.full_name, title.name)


class _Column(tables.Column):  # type: ignore[misc]
    def __deepcopy__(self, memo: object) -> "_Column":
        """Each table copies its columns in case it changes them. These are never changed."""
        return self


class PlayerTable(Table):
    rank = _Column(_("Rank"), attrs=styled("number rank"))
    name = _Column(_("Player"))
    country_name = _Column(_("Country"), attrs=WIDE_ONLY)
    title = _Column(_("Title"))
    title_since = _Column(_("Date won"), attrs=NUMBER)
    balance = _Column(_("Points"), attrs=NUMBER)

    def cells(self) -> Iterator[list[str]]:
        """These are the busiest pages, and the general way to a cell costs them ten times what their query does."""
        players, language = path_of("players"), get_language()
        rows: list[Row] = list(self.paginated_rows.data)
        columns: dict[str, Callable[[], list[str]]] = {
            "rank": lambda: [str(row.rank or "") for row in rows],
            "group_rank": lambda: [str(row.group_rank or "") for row in rows],
            "name": lambda: [
                f'<a href="{players}{row.player}/">{escape(row.name)}</a> '
                f'<span class="quiet narrow-only">{_country(row.country)[0]}</span>'
                for row in rows
            ],
            "country_name": lambda: [_country(row.country)[1] for row in rows],
            "title": lambda: [title_badge(row.title) for row in rows],
            "title_since": lambda: [_day(row.title_since, language) for row in rows],
            "balance": lambda: [balance(row.balance) for row in rows],
        }
        return map(list, zip(*(columns[name]() for name in self.layout.names), strict=True))


class RankingTable(PlayerTable):
    class Meta:
        exclude = ("title_since",)


class GroupRankingTable(PlayerTable):
    group_rank = _Column(_("Rank"), attrs=styled("number rank"))
    rank = _Column(_("Overall"), attrs=styled("number rank wide-only"))

    class Meta:
        exclude = ("title_since",)
        sequence = ("group_rank", "rank", "...")


class NewTitleTable(PlayerTable):
    class Meta:
        exclude = ("rank", "balance")


class HolderTable(PlayerTable):
    class Meta:
        exclude = ("rank", "title")
        attrs = {"class": "holders"}


class EventTable(Table):
    end_date = tables.TemplateColumn(template_name="public/event_time.html", verbose_name=_("Date"))
    name = tables.TemplateColumn(template_name="public/event_name.html", verbose_name=_("Event"))
    kind = tables.Column(_("Kind"), attrs=WIDE_ONLY)
    boards = tables.Column(_("Boards"), attrs=styled("number wide-only"))
    result = tables.Column(_("Result"), attrs=NUMBER)

    def render_result(self, record: Event) -> str:
        posted = record.result == Event.Result.POSTED
        return format_html('<span class="state state-posted">{}</span>', _("Posted")) if posted else ""


class EarnerTable(Table):
    field = tables.Column(_("Field"))
    place = tables.Column(_("Place"), attrs=styled("rank"))
    player = tables.Column(_("Player"), accessor="account__player", linkify=True)
    country = tables.Column(_("Country"), accessor="account__player__country_name", attrs=WIDE_ONLY)
    amount = tables.Column(_("Points"), attrs=NUMBER)

    def render_field(self, value: str) -> str:
        return str(FIELDS[value])

    def render_place(self, record: Entry) -> str:
        return place_text(record.place, record.tied or 1)

    def render_amount(self, value: int) -> str:
        return points(value)
