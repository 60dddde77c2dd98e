"""Takes an erased name out of the reasons, notes and messages in every table, as `mentions.py` decides."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from django.db import models

from registry.core import bulk
from registry.models import (
    Action,
    Application,
    Delivery,
    Event,
    Installation,
    Job,
    Mail,
    NamedTable,
    Request,
    Series,
    Submission,
)
from registry.scoring.scrubbing import ERASED
from titles.models import Edition, TitleGrant
from titles.privacy.mentions import apart_from
from titles.privacy.plan import Plan
from titles.standings import effects

# Text that people typed. A new column of such text belongs here, or in `results.py` if it is part of a result.
FREE_TEXT: dict[type[models.Model], tuple[str, ...]] = {
    Action: ("why", "message"),
    Submission: ("reason",),
    Event: ("reason", "move_reason", "move_refusal", "description", "entry_url"),
    Series: ("reason", "description", "entry_url"),
    TitleGrant: ("reason",),
    Request: ("about", "other", "name", "text", "answer"),
    Application: ("about",),
}
# Text that can quote those. It follows what becomes of them.
QUOTING: dict[type[models.Model], tuple[str, ...]] = {Job: ("outcome",), Delivery: ("detail",), Mail: ("body",)}


class _StoredText(NamedTuple):
    row: models.Model
    field: str
    text: str
    tied: bool  # it is about the person, or about an event that they played in


def scrub_free_text(plan: Plan) -> None:
    """Rewords each text, and lists them for the preview. Their own requests must have been emptied already."""
    typed, anywhere = list(_texts(plan, FREE_TEXT)), plan.mentions.anywhere
    plan.mentions.tell((one.text, one.tied) for one in typed)
    for model in (NamedTable, Series, Event):
        for name in model._default_manager.order_by("name").values_list("name", flat=True).distinct():
            if anywhere(name) != name:
                effects.warn(f"This remains: the name of the {model._meta.verbose_name} “{name}”.")
    for what, signed in [("certificates", Installation.get()), *((str(one), one) for one in Edition.objects.all())]:
        if plan.mentions.are_in(signed.signatory):
            effects.warn(f"This remains: “{signed.signatory}” as the signatory of {what.lower()}.")
    reworded: dict[str, str] = {}
    for row, field, text, tied in typed:
        new = plan.mentions.reworded(text, tied)
        if new != text or text not in reworded:
            reworded[text] = new
        _store(row, field, new)
    quoting = apart_from(reworded, anywhere, lambda text: reworded.get(text, anywhere(text)))
    for row, field, text, _ in _texts(plan, QUOTING):
        _store(row, field, quoting(text))
    # Where someone else had their name by mistake.
    for edit in Action.objects.filter(verb="player.edited", details__before__has_key="name"):
        before = edit.details["before"]
        if anywhere(before["name"]) == ERASED:
            _store(edit, "details", edit.details | {"before": before | {"name": ""}})


def _texts(plan: Plan, columns: dict[type[models.Model], tuple[str, ...]]) -> Iterator[_StoredText]:
    """Each text in these columns that has one of their names or ids."""
    # The keys of the rows that are about them or their events, by table.
    tied = {"registry.player": set(plan.players), "registry.event": plan.events, "registry.submission": set[int]()}
    for events in bulk.chunks(plan.events):
        tied["registry.submission"].update(Submission.objects.filter(event__in=events).values_list("pk", flat=True))
    tied["titles.titlegrant"] = set(TitleGrant.objects.filter(account__in=plan.accounts).values_list("pk", flat=True))
    for model, fields in columns.items():
        rows = model._default_manager.exclude(pk__in=plan.spared_queries if model is Request else ()).order_by()
        for field in fields:
            typed = rows.exclude(**{field: ""}).values_list(field, flat=True).distinct()
            for texts in bulk.chunks(list(filter(plan.mentions.are_in, typed))):
                found = rows.filter(**{f"{field}__in": texts}).order_by("pk")
                for row in found.only(field) if model is Submission else found:
                    about = (row.subject_type, row.subject_id) if isinstance(row, Action) else None
                    table, key = about or (model._meta.label_lower, row.pk)
                    yield _StoredText(row, field, getattr(row, field), key in tied.get(table, ()))


def _store(row: models.Model, field: str, new: Any) -> None:
    if new != getattr(row, field):
        # A stand-in can be longer than the name that it replaces.
        longest = getattr(row._meta.get_field(field), "max_length", None)
        type(row)._default_manager.filter(pk=row.pk).update(**{field: new[:longest] if longest else new})
