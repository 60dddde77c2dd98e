import datetime as dt
from itertools import islice

from registry.core import clock, jobs
from registry.models import Installation
from titles.models import YearStart
from titles.standings.verification import verify
from titles.years import services as years

jobs.planner(years.enqueue_due_years)


@jobs.job("year-start")
def start_year(day: str) -> str:
    years.apply_due_years()
    year = YearStart.objects.filter(date=dt.date.fromisoformat(day)).first()
    return years.outcome(year.date) if year else "That year start has since been moved or removed."


jobs.daily("verify", "Check the standings against the ledger")


@jobs.job("verify", locked=False)
def check_standings() -> str:
    found = verify()
    first = list(islice(found, 50))
    count = len(first) + sum(1 for _ in found)
    Installation.objects.update(verified_at=clock.now(), differences=first)
    return f"Differences found: {count:,}. The first: {first[0]}" if count else "The standings agree with the ledger."
