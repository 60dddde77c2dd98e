import datetime as dt

from registry import jobs
from titles.models import YearStart
from titles.services import years

jobs.planner(years.enqueue_due_years)


@jobs.job("year-start")
def start_year(day: str) -> str:
    years.apply_due_years()
    year = YearStart.objects.filter(date=dt.date.fromisoformat(day)).first()
    return years.outcome(year.date) if year else "That year start has since been moved or removed."
