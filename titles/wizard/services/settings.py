import datetime as dt
from typing import Any

from registry.core.changes import Actor, change, log
from titles.wizard.calendar import Calendar, following, preceding
from titles.wizard.models import Game, Month, RuleChange, Seat, calendar
from titles.wizard.services.months import touch


@change
def change_settings(actor: Actor, *, first_month: dt.date, reason: str, **settings: Any) -> RuleChange:
    """Closed months that it affects are flagged. Their awards stay until they are closed again."""
    before = calendar()
    rules = RuleChange.objects.update_or_create(first_month=first_month, defaults=settings)[0]
    after = calendar()
    known = Month.objects.filter(first_day__gte=first_month).values_list("first_day", flat=True)
    touch([month for month in known if before.settings(month) != after.settings(month)])
    _move_games(before, after, first_month)
    log(
        actor,
        "wizard.settings-changed",
        rules,
        f"Changed the Wizard settings from {first_month:%B %Y}",
        reason,
        **settings,
    )
    return rules


def _move_games(before: Calendar, after: Calendar, month: dt.date) -> None:
    """Another time zone puts the games around each month's start on its other side."""
    latest = Game.objects.order_by("played_at").last()
    while latest and month <= following(latest.month):
        old, new = before.start(month), after.start(month)
        between = Game.objects.filter(played_at__gte=min(old, new), played_at__lt=max(old, new))
        belongs = month if new < old else preceding(month)
        if between.update(month=belongs):
            Seat.objects.filter(game__in=between).update(month=belongs)
            touch([month, preceding(month)])
        month = following(month)
