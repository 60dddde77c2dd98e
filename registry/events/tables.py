"""The organisers' lists. Each order ends with the primary key, so that no row is on two pages or on none."""

from typing import Any

import django_tables2 as tables
from django.db.models import F, OrderBy, QuerySet
from django.db.models.functions import Lower
from django.utils.translation import gettext_lazy as _

from registry.models import Token
from registry.web.tables import NUMBER, WIDE_ONLY, Table

Ordered = tuple[QuerySet[Any], bool]

_BY_DAY = ("end_date", "starts_at", "start_time", "pk")
LATEST_FIRST = tuple(f"-{field}" for field in _BY_DAY)


def _ordered(rows: QuerySet[Any], key: OrderBy, descending: bool) -> Ordered:
    rows = rows.order_by(key, "pk")
    return rows.reverse() if descending else rows, True


class _Sortable(Table):
    def __init__(self, data: Any, **kwargs: Any) -> None:
        super().__init__(data, **{"orderable": True, **kwargs})

    def order_name(self, queryset: QuerySet[Any], is_descending: bool) -> Ordered:
        return _ordered(queryset, Lower("name").asc(), is_descending)


class EventTable(_Sortable):
    name = tables.Column(_("Event"), linkify=("organiser:event", [tables.A("pk")]))
    end_date = tables.TemplateColumn(template_name="parts/event_day.html", verbose_name=_("End date"), order_by=_BY_DAY)
    kind = tables.Column(_("Kind"), attrs=WIDE_ONLY, order_by=("kind", "pk"))
    last_day_on_time = tables.DateColumn(verbose_name=_("Result due by"), attrs=WIDE_ONLY, order_by=("deadline", "pk"))
    state = tables.TemplateColumn(
        template_name="parts/event_state.html", verbose_name=_("State"), order_by=("result", "status", "deadline", "pk")
    )


class TokenTable(_Sortable):
    name = tables.Column(_("Token"))
    owner = tables.Column(_("Owner"))
    used_at = tables.Column(_("Last used"), attrs=WIDE_ONLY, default=_("Never"))
    revoke = tables.Column(
        _("Revoke"), attrs=NUMBER, orderable=False, empty_values=(), linkify=("organiser:revoke", [tables.A("pk")])
    )

    def render_name(self, record: Token) -> str:
        return str(record)

    def render_revoke(self) -> str:
        return str(_("Revoke"))

    def order_owner(self, queryset: QuerySet[Any], is_descending: bool) -> Ordered:
        return _ordered(queryset, Lower("owner__name").asc(), is_descending)

    def order_used_at(self, queryset: QuerySet[Any], is_descending: bool) -> Ordered:
        return _ordered(queryset, F("used_at").asc(nulls_first=True), is_descending)
