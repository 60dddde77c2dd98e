"""The public pages' tables, and the badges in them."""

import django_tables2 as tables
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from registry.core import clock
from registry.models import Event
from registry.templatetags.words import balance, points, translated
from registry.web.tables import NUMBER, WIDE_ONLY, Table, styled
from titles.models import Entry
from titles.results.display import FIELDS, place_text
from titles.rules.replay import Title


def title_badge(title: Title) -> str:
    if not title:
        return ""
    return format_html(
        '<abbr class="title title-{}" title="{}">{}</abbr>', title.value, translated(title.full_name), title.name
    )


_RESULTS = {
    Event.Result.POSTED: _("Posted"),
    Event.Result.WAITING: _("Waiting for approval"),
    Event.Result.RETURNED: _("Being corrected"),
    Event.Result.REJECTED: _("Does not count"),
    Event.Result.WITHDRAWN: _("Does not count"),
}


def result_badge(event: Event) -> str:
    """Where an event's result has got to. It is empty until the event has ended."""
    if event.result != Event.Result.AWAITED:
        state, text = event.result, _RESULTS[Event.Result(event.result)]
    elif event.overdue:
        state, text = "late", _("Overdue")
    elif event.ends_at and event.ends_at <= clock.now():
        state, text = "awaited", _("Not sent yet")
    else:
        return ""
    return format_html('<span class="state state-{}">{}</span>', state, text)


class PlayerTable(Table):
    rank = tables.Column(_("Rank"), attrs=styled("number rank"))
    name = tables.TemplateColumn(template_name="public/player_name.html", verbose_name=_("Player"))
    country_name = tables.Column(_("Country"), attrs=WIDE_ONLY)
    title = tables.Column(_("Title"))
    title_since = tables.Column(_("Date won"), attrs=NUMBER)
    balance = tables.Column(_("Points"), attrs=NUMBER)

    def render_title(self, value: Title) -> str:
        return title_badge(value)

    def render_balance(self, value: int) -> str:
        return balance(value)


class RankingTable(PlayerTable):
    class Meta:
        exclude = ("title_since",)


class GroupRankingTable(PlayerTable):
    group_rank = tables.Column(_("Rank"), attrs=styled("number rank"))
    rank = tables.Column(_("Overall"), attrs=styled("number rank wide-only"))

    class Meta:
        exclude = ("title_since",)
        sequence = ("group_rank", "rank", "...")


class NewTitleTable(PlayerTable):
    class Meta:
        exclude = ("rank", "balance")


class EventTable(Table):
    end_date = tables.TemplateColumn(template_name="public/event_time.html", verbose_name=_("Date"))
    name = tables.TemplateColumn(template_name="public/event_name.html", verbose_name=_("Event"))
    kind = tables.Column(_("Kind"), attrs=WIDE_ONLY)
    boards = tables.Column(_("Boards"), attrs=styled("number wide-only"))
    result = tables.Column(_("Result"), attrs=NUMBER)

    def render_result(self, record: Event) -> str:
        return result_badge(record)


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
