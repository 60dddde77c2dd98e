"""Acts on an event or a series that can change posted points."""

from functools import partial
from typing import Any

from registry.events.desk import ReopenForm
from registry.events.scale import scale_context
from registry.models import Event, Series
from titles.results.special_tables import change_table, proposed_table
from titles.standings.previews import PreviewedAct


def _proposed_scale(notified: Event | Series) -> dict[str, Any]:
    return scale_context(notified.kind, notified.boards, notified.first_day, proposed_table(notified))


TABLE_ACTS = [
    PreviewedAct(
        slug="approve-table",
        label="Approve the special table after all",
        service=partial(change_table, special=True),
        form=ReopenForm,
        done="The special table is approved. Posted results that were scored again: {result:,}.",
        offered=lambda notified: not notified.special_table and bool(proposed_table(notified)),
        context=lambda notified: {"scale": _proposed_scale(notified)},
    ),
    PreviewedAct(
        slug="withdraw-table",
        label="Go back to the standard table",
        service=partial(change_table, special=False),
        form=ReopenForm,
        done="The standard table counts. Posted results that were scored again: {result:,}.",
        offered=lambda notified: bool(notified.special_table and proposed_table(notified)),
    ),
]
