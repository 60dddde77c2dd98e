from collections.abc import Iterator, Sequence
from typing import Any

from django.http import HttpRequest

from registry.desk.acts import Act, TellOrganiserForm
from registry.desk.cells import badge, link_to
from registry.desk.pages import Page
from registry.desk.site import HomeItem, Queue
from registry.events import series
from registry.events.desk import ApproveForm, ReopenForm, has_table, undecided
from registry.events.scale import scale_context
from registry.models import Event, Series
from registry.models.people import Power


def _scale(row: Series) -> dict[str, Any]:
    return {"scale": scale_context(row.kind, row.boards, row.first_day, row.special_table)}


class SeriesPage(Page[Series]):
    section = "Work"
    order = 1
    about = "Recurring events. A series is approved once; each of its events has its own deadline."
    list_display = ("name", "organiser", "pattern", "first_day", "last_day", "state")
    list_filter = ("status", "organiser")
    list_select_related = ("organiser",)
    search_fields = ("name",)
    ordering = ("-pk",)
    detail_template = "desk/series.html"
    acts: Sequence[Act] = [
        Act(
            slug="approve",
            label="Approve the series",
            service=series.approve_series,
            form=ApproveForm,
            done="The series is approved, with all its events.",
            offered=undecided,
            power=Power.APPROVE,
            for_secretary=has_table,
            tone="primary",
            context=_scale,
        ),
        Act(
            slug="decline",
            label="Decline the series",
            service=series.decline_series,
            form=TellOrganiserForm,
            done="The series is declined.",
            offered=undecided,
            power=Power.APPROVE,
            tone="danger",
        ),
        Act(
            slug="reopen",
            label="Reopen",
            service=series.reopen_series,
            form=ReopenForm,
            about="For a series that was declined or cancelled by mistake. Its deadlines stay as they were.",
            done="The series waits for approval again.",
            offered=lambda row: row.status in (Event.Status.DECLINED, Event.Status.CANCELLED),
            power=Power.APPROVE,
        ),
    ]

    def state(self, row: Series) -> str:
        return badge(row.status, row.get_status_display())

    def facts(self, row: Series) -> Iterator[tuple[str, object]]:
        yield "Organiser", link_to(row.organiser)

    def details(self, request: HttpRequest, row: Series) -> dict[str, Any]:
        return {"series": row, **_scale(row)}

    def on_home(self) -> Iterator[HomeItem]:
        count = Series.objects.filter(status=Event.Status.NOTIFIED).count()
        yield Queue("Series to approve", count, self.list_url(status__exact="notified"), 1)
