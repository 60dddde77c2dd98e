"""Building an event's result from parts: adding, replacing and removing them, their plan, and submitting the whole."""

import datetime as dt
import hashlib
import io
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db.models import Max
from django.utils.translation import gettext as _

from registry.core import clock, originals
from registry.core.changes import Actor, change, log, one_at_a_time
from registry.core.refusal import Refusal
from registry.intake.applying import as_stored
from registry.intake.decisions import Choices
from registry.intake.matching import key_of
from registry.intake.parts import (
    MOST_PARTS,
    Whole,
    examine_whole,
    one_file,
    part_errors,
    part_findings,
    read_part,
    read_parts,
    resting_on,
)
from registry.intake.records import Records
from registry.intake.seats import store_part_seats, whole_sources
from registry.intake.upload import Upload
from registry.models import Draft, Event, EventPart, Organiser, Submission
from registry.scoring import dates
from registry.scoring.following import replacing
from registry.scoring.packing import digest, pack_facts, pack_findings, unpack_findings
from registry.scoring.plan import Method, Plan, plan_from
from registry.scoring.ranking import Entrant, Kind, Ranking, Stated
from registry.scoring.text import clean, quoted
from titles.ledger.amendments import facts_of
from titles.ledger.posting import event_columns
from titles.results.submitting import Receipt, submit_result, submit_with_key


class Added(NamedTuple):
    """A part that has been stored."""

    part: EventPart
    new: bool  # False if we already had it


class NewPart(NamedTuple):
    """A part that is not stored yet."""

    columns: dict[str, Any]
    entrants: Sequence[Entrant] = ()


def _check_open(event: Event) -> None:
    if not event.live:
        status = event.get_status_display().lower()
        raise Refusal(_("This event takes no result. It is: %(status)s.") % {"status": status}, code="event-closed")


def _of_file(event: Event, upload: Upload, label: str) -> NewPart:
    """A file as a part, with today's ids and without anyone who has been erased. It stores the file."""
    if (found := part_errors(upload)) or upload.reading.ranking is None:
        raise Refusal(_("The file has errors, so it was not added."), found, code="result-invalid")
    read, stated = upload.reading.ranking, upload.choices.stated
    day = stated.end_date or read.end_date or event.end_date
    ranking, findings, scrub = as_stored(Records(event.organiser), read, day, part_findings(upload.reading.findings))
    name, label = (scrub.file_name(text) if scrub else text for text in (clean(upload.sent_as), clean(label)))
    columns = {
        "original": (originals.store_hash if scrub else originals.store)(io.BytesIO(upload.data)),
        "file_name": name[-200:],
        "label": (label or name or ranking.event)[:200],
        "options": {"encoding": upload.choices.encoding, "columns": dict(upload.choices.columns)},
        "file_facts": pack_facts(ranking),
        "stated": stated.packed(),
        "packed_findings": pack_findings(findings),
    }
    return NewPart(columns, ranking.entrants)


def _of_version(version: Submission) -> NewPart:
    """A result's single file as a part. Its mends and rulings follow their people into the whole."""
    columns = {name: getattr(version, name) for name in ("original", "file_name", "stated")}
    ranking = whole_sources([version])[version.pk].ranking
    columns |= {
        "label": version.file_name or version.event.name,
        "file_facts": pack_facts(ranking),
        "packed_findings": pack_findings(part_findings(unpack_findings(version.packed_read_findings))),
    }
    if not ranking.boards and not version.event.notified_at:  # a notified number is that of all the parts
        columns["stated"] = {"boards": version.boards, **version.stated}
    return NewPart(columns, ranking.entrants)


def of_result(posted: Submission) -> NewPart:
    facts = replace(facts_of(posted), event=posted.event.name).over(posted.facts)
    columns = {"result": posted, "label": posted.event.name, "file_facts": pack_facts(facts)}
    return NewPart(columns | {"entrants": posted.entrants})


def store_part(actor: Actor, event: Event, key: int, new: NewPart, live: bool = True) -> EventPart:
    """Writes a part's rows. One that is not `live` is only for a version to be made of. Only inside a change."""
    now = clock.now()
    own = {"event": event, "key": key, "added_at": now, "added_by": actor.name, "removed_at": None if live else now}
    part = EventPart.objects.create(**{"entrants": len(new.entrants)} | new.columns | own)
    store_part_seats(event.organiser, part.pk, new.entrants)
    return part


def _add(actor: Actor, event: Event, new: NewPart) -> Added:
    if event.parts.live().count() >= MOST_PARTS:
        raise Refusal(_("An event can have at most %(most)s parts.") % {"most": MOST_PARTS}, code="parts-many")
    part = store_part(actor, event, (event.parts.aggregate(last=Max("key"))["last"] or 0) + 1, new)
    log(actor, "part.added", event, f"Added a part to {event.described}", part=part.pk)
    return Added(part, new=True)


def _begin(actor: Actor, event: Event) -> None:
    """Makes a result that is one file the first part."""
    _check_open(event)
    if not event.parts.live().exists() and (version := one_file(event)):
        _add(actor, event, _of_version(version))


def _with_file(event: Event, upload: Upload) -> EventPart | None:
    return event.parts.live().filter(original__sha256=hashlib.sha256(upload.data).hexdigest()).first()


@change
def add_part(actor: Actor, event: Event, upload: Upload, label: str = "") -> Added:
    """Adds a file that `read_part` has read, unless it is a part already."""
    _begin(actor, event)
    if same := _with_file(event, upload):
        return Added(same, new=False)
    return _add(actor, event, _of_file(event, upload, label))


@change
def add_result(actor: Actor, event: Event, other: Event) -> Added:
    """Adds the posted result of another of the organiser's events, unless it is a part already."""
    _begin(actor, event)
    posted = other.submissions.posted().first() if other.organiser_id == event.organiser_id else None
    if posted is None:
        raise Refusal(_("Only one of your own posted results can be a part."), code="part-not-posted")
    if same := event.parts.live().filter(result__event=other).first():
        return Added(same, new=False)
    if other.pk in resting_on(event):
        raise Refusal(_("A result cannot be a part of itself, or of one of its own parts."), code="part-circular")
    return _add(actor, event, of_result(posted))


def put_in_place(actor: Actor, old: EventPart, new: NewPart) -> EventPart:
    """Replaces a live part. The plan's answers go with their people. Only inside a change."""
    event = old.event
    EventPart.objects.filter(pk=old.pk).update(removed_at=clock.now())
    part = store_part(actor, event, old.key, new)
    event.refresh_from_db(fields=["plan"])
    if event.plan and event.plan["answers"]:
        _store_plan(event, replacing(plan_from(event.plan), *read_parts([old, part])))
    return part


def _replace(actor: Actor, old: EventPart, new: NewPart) -> Added:
    _check_open(old.event)
    now = old.event.parts.live().filter(key=old.key).first()
    if now and all(getattr(now, name) == value for name, value in new.columns.items()):
        return Added(now, new=False)
    if now != old:
        message = _("Someone has changed or removed that part in the meantime. Please look at the parts again.")
        raise Refusal(message, code="part-changed")
    part = put_in_place(actor, old, new)
    log(actor, "part.replaced", old.event, f"Replaced a part of {old.event.described}", part=part.pk)
    return Added(part, new=True)


@change
def replace_part(actor: Actor, part: EventPart, upload: Upload, label: str = "") -> Added:
    """Puts a file in a part's place. A label that was typed holds, and so do stated facts while the file agrees."""
    if (same := _with_file(part.event, upload)) and same.key != part.key:
        raise Refusal(_("That file is already another part: %(label)s.") % {"label": same.label}, code="part-twice")
    typed = part.label if part.label != part.file_name and not part.result_id else ""
    new = _of_file(part.event, upload, label or typed)
    said = new.columns["file_facts"]
    held = {
        name: value
        for name, value in part.stated.items()
        if name not in (*upload.choices.taken_back, "field_size")
        and said.get(name) in (None, part.file_facts.get(name))
    }
    new.columns["stated"] = held | new.columns["stated"]
    return _replace(actor, part, new)


@change
def restate_part(actor: Actor, part: EventPart, *, stated: Stated | None = None, label: str = "") -> Added:
    """Gives a part another label, or other `stated` facts in place of those that it had."""
    if part.result_id and stated and stated.given():
        raise Refusal(_("A posted result's facts are changed by correcting that result."), code="part-posted")
    kept = ("result", "original", "file_name", "options", "file_facts", "packed_findings", "entrants")
    columns = {name: getattr(part, name) for name in kept}
    columns |= {"label": clean(label)[:200] or part.label, "stated": stated.packed() if stated else part.stated}
    return _replace(actor, part, NewPart(columns, [one.entrant for one in part.seats.entrants()]))


@change
def remove_part(actor: Actor, part: EventPart) -> None:
    """Takes a part out. A version that was made of it keeps it."""
    event = part.event
    if part.removed_at:
        if event.parts.live().filter(key=part.key).exists():
            message = _("Someone has changed or removed that part in the meantime. Please look at the parts again.")
            raise Refusal(message, code="part-changed")
        return
    EventPart.objects.filter(pk=part.pk).update(removed_at=clock.now())
    if event.plan:
        _store_plan(event, plan_from(event.plan).without(part.key) if event.parts.live().exists() else None)
    log(actor, "part.removed", event, f"Removed a part of {event.described}", part=part.pk)


def _store_plan(event: Event, plan: Plan | None) -> None:
    event.plan = plan.packed() if plan else None
    event.save(update_fields=["plan"])


@change
def set_plan(actor: Actor, event: Event, plan: Plan) -> None:
    """Confirms how the parts are combined. Earlier answers hold, unless the plan has others."""
    _check_open(event)
    if sorted(plan.order) != sorted(event.parts.live().values_list("key", flat=True)) or not all(plan.stages):
        message = _("The plan must have each part once. Someone may have added or removed one in the meantime.")
        raise Refusal(message, code="plan-invalid")
    if (plan.method is Method.BEST) != (plan.best > 0):
        raise Refusal(_("Only a festival says how many results count, and it must."), code="plan-invalid")
    plan = replace(plan, answers={**(event.plan["answers"] if event.plan else {}), **plan.answers})
    if plan.packed() != event.plan:
        _store_plan(event, plan)
        log(actor, "part.planned", event, f"Said how the parts of {event.described} are combined: {plan.written}")


@change
def answer_parts(actor: Actor, event: Event, answers: Mapping[str, str]) -> None:
    """Answers questions about combining, which confirms the plan. Refuses whatever is no answer to one of them."""
    whole = Whole(event)
    asked = {one.key: dict(one.options) for one in whole.combined.questions}
    for key, value in answers.items():
        if key not in asked:
            message = f"These parts do not ask {quoted(key)}, or no longer do. Please look at them again."
            raise Refusal(message, code="question-unknown")
        if value not in asked[key]:
            raise Refusal(f"{quoted(value)} is none of the answers to {quoted(key)}.", code="answer-unknown")
    set_plan(actor, event, whole.plan.answered(answers))


@change
def event_for_parts(
    actor: Actor, organiser: Organiser, *, name: str, end_date: dt.date, kind: Kind, boards: int
) -> Event:
    """The event of this name and date. If there is none, it makes one that was not notified."""
    if not clean(name) or not dates.EARLIEST <= end_date < dates.LATEST:
        raise Refusal(_("Give the event's name and its end date."), code="event-invalid")
    facts = Ranking((), clean(name)[:200], end_date=end_date, kind=kind, boards=boards)
    if known := organiser.events.live().filter(key=key_of(facts)).first():
        return known
    columns = event_columns(facts, organiser.time_zone)
    event = Event.objects.create(organiser=organiser, status=Event.Status.UNNOTIFIED, **columns)
    log(actor, "part.begun", event, f"Began {event.described}, which was not notified, for its parts")
    return event


def read_draft_as_part(draft: Draft, event: Event) -> Upload:
    return read_part(event, draft.file_name, bytes(draft.data), Choices.unpack(draft.choices))


def whole_draft(user: User, event: Event, arrived_at: dt.datetime | None = None) -> Draft:
    """The draft in which the whole is mended. The organiser's people share one, and so do staff who act for them."""
    with one_at_a_time():
        theirs = Draft.objects.filter(event=event, whole=True, submission=None, arrived_at__isnull=arrived_at is None)
        theirs.update(arrived_at=arrived_at)
        own = {"organiser": event.organiser, "created_at": clock.now(), "arrived_at": arrived_at}
        return theirs.first() or Draft.objects.create(user=user, event=event, whole=True, data=b"", **own)


@change
def submit_parts(
    actor: Actor,
    event: Event,
    choices: Choices | None = None,
    seen: str | None = None,
    arrived_at: dt.datetime | None = None,
    key: str | None = None,
) -> Receipt:
    """Submits the whole, as `submit_result` does a file, or under a program's idempotency `key`."""
    upload = examine_whole(event, choices, arrived_at)
    if key:
        return submit_with_key(actor, upload, key, digest(event.pk, upload.choices.afresh))
    return submit_result(actor, upload, seen)
