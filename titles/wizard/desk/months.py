from collections.abc import Iterator
from typing import Any

from django.http import HttpRequest

from registry.core.changes import Actor
from registry.desk.acts import ReasonForm
from registry.desk.cells import badge
from registry.desk.site import HomeItem, Queue
from titles.wizard.desk.base import WizardAct, WizardPage
from titles.wizard.models import Month, calendar, running_month
from titles.wizard.public.tables import month_sections
from titles.wizard.services import months


def _over(month: Month) -> bool:
    return month.first_day < running_month()


def _close(actor: Actor, month: Month, *, reason: str) -> months.Closed:
    return months.close_month(actor, month.first_day, reason=reason)


class MonthPage(WizardPage[Month]):
    about = "Each month is awarded in the background once it is over. A late or corrected game flags it."
    list_display = ("__str__", "state", "total")
    list_filter = ("flagged",)
    ordering = ("-first_day",)
    detail_template = "wizard/desk_month.html"
    acts = [
        WizardAct(
            slug="close",
            label="Close the month",
            service=_close,
            form=ReasonForm,
            about="The three tables are worked out from the games as they are now, and any differences are posted.",
            done="The month is closed. {result.summary}",
            offered=lambda month: _over(month) and (month.flagged or not month.closed_at),
            tone="primary",
        )
    ]

    def state(self, month: Month) -> str:
        if month.closed_at:
            return badge("waiting", "Changed since it was closed") if month.flagged else badge("done", "Closed")
        return badge("open", "About to be closed" if _over(month) else "Running")

    def total(self, month: Month) -> str:
        return months.explained(month.first_day, month.lines) if month.closed_at else ""

    def facts(self, row: Month) -> Iterator[tuple[str, object]]:
        yield from (("State", self.state(row)), ("Closed", row.closed_at), ("Total", self.total(row)))

    def details(self, request: HttpRequest, row: Month) -> dict[str, Any]:
        return {
            "sections": month_sections(row.lines if row.closed_at else months.standing_lines(row.first_day, calendar()))
        }

    def on_home(self) -> Iterator[HomeItem]:
        flagged = Month.objects.filter(flagged=True).count()
        yield Queue("Wizard months to close again", flagged, self.list_url(flagged__exact=1), 10)
