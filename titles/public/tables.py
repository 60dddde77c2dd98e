import django_tables2 as tables
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from registry.web.tables import NUMBER, WIDE_ONLY, BalanceColumn, Table, styled
from titles.public.lists import Row
from titles.replay import Title


def title_badge(title: Title) -> str:
    if not title:
        return ""
    return format_html('<abbr class="title title-{}" title="{}">{}</abbr>', title.value, title.full_name, title.name)


class PlayerTable(Table):
    rank = tables.Column(_("Rank"), attrs=styled("number rank"))
    name = tables.Column(_("Player"))
    country_name = tables.Column(_("Country"), attrs=WIDE_ONLY)
    title = tables.Column(_("Title"))
    title_since = tables.DateColumn(verbose_name=_("Date won"), attrs=NUMBER)
    balance = BalanceColumn(_("Points"))

    def render_name(self, record: Row) -> str:
        link = format_html('<a href="{}">{}</a>', reverse("statement", args=[record.player]), record.name)
        return format_html('{} <span class="quiet narrow-only">{}</span>', link, record.country)

    def render_title(self, value: Title) -> str:
        return title_badge(value)


class RankingTable(PlayerTable):
    class Meta:
        exclude = ("title_since",)


class HolderTable(PlayerTable):
    class Meta:
        exclude = ("rank", "title")
        attrs = {"class": "holders"}
