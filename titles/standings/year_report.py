"""Who loses WOTP, drops to zero or wins a title at a year start: a forecast before it, and a report after."""

from dataclasses import dataclass, field
from typing import Any

from django.db.models import IntegerField, QuerySet
from django.db.models.expressions import RawSQL

from titles.models import Standing, YearEnd, YearStart
from titles.rules import sql
from titles.standings.schemes import scheme_book


@dataclass
class YearReport:
    lose_wotp: QuerySet[Any]
    drop_to_zero: QuerySet[Any]
    win_a_title: QuerySet[Any] = field(default_factory=YearEnd.objects.none)


def year_report(year: YearStart) -> YearReport | None:
    """None while an earlier year start is still to come, since today's balances then tell nothing."""
    lines: QuerySet[Any]
    scheme = scheme_book().from_year_start(year.date)
    if year.applied_at:
        lines = YearEnd.objects.filter(year_start=year.date)
    elif YearStart.objects.filter(applied_at=None, date__lt=year.date).exists():
        return None
    else:
        lines = Standing.objects.annotate(carried=RawSQL(sql.carried(scheme), (), IntegerField()))
    lines = lines.order_by("-balance", "player_id").values("player_id", "player__name", "balance", "carried")
    # The balance is never below what is carried, and has an index.
    winners = lines.filter(sql.wins_a_title(scheme), balance__gte=scheme.wotp).exclude(player__died_on__lt=year.date)
    return YearReport(lines.filter(sql.loses_wotp(scheme)), lines.filter(sql.DROPS_TO_ZERO), winners)
