import datetime as dt

from django.conf import settings

from registry.core import clock, jobs
from registry.core.changes import SYSTEM
from registry.models import Installation
from titles.wizard.models import Month, running_month
from titles.wizard.services.months import close_month


@jobs.planner
def enqueue_finished_months() -> None:
    """Every one that is open, so missed months are caught up. One whose games are still arriving waits a minute."""
    now, pause = clock.now(), dt.timedelta(seconds=4 * settings.JOB_SWEEP_SECONDS)
    open_months = Month.objects.filter(closed_at=None).order_by("first_day")
    # One that changed far ahead did so before the clock was set back.
    months = list(open_months.exclude(changed_at__gt=now - pause, changed_at__lt=now + pause))
    if months and Installation.get().wizard_shown:
        running = running_month()
        for month in months:
            if month.first_day < running:
                key = month.first_day.isoformat()
                jobs.enqueue("wizard-month", key, f"Award the Wizard master points of {month}", month=key)


@jobs.job("wizard-month")
def award_month(month: str) -> str:
    first_day = dt.date.fromisoformat(month)
    if Month.objects.filter(first_day=first_day, closed_at__isnull=False).exists():
        return "It had already been closed."
    return close_month(SYSTEM, first_day).summary
