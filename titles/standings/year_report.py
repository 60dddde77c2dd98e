"""Who loses WOTP and who drops to zero at a year start: a forecast before it, and a report after."""

from dataclasses import dataclass
from typing import Any

from django.db.models import IntegerField, QuerySet
from django.db.models.expressions import RawSQL

from titles.models import Standing, YearEnd, YearStart
from titles.rules import sql


@dataclass
class YearReport:
    lose_wotp: QuerySet[Any]
    drop_to_zero: QuerySet[Any]


def year_report(year: YearStart) -> YearReport | None:
    """None while an earlier year start is still to come, since today's balances then tell nothing."""
    lines: QuerySet[Any]
    if year.applied_at:
        lines = YearEnd.objects.filter(year_start=year.date)
    elif YearStart.objects.filter(applied_at=None, date__lt=year.date).exists():
        return None
    else:
        lines = Standing.objects.annotate(carried=RawSQL(sql.carried(), (), IntegerField()))
    lines = lines.order_by("-balance", "player_id").values("player_id", "player__name", "balance", "carried")
    return YearReport(lines.filter(sql.loses_wotp()), lines.filter(sql.DROPS_TO_ZERO))
