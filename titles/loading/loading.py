"""The second pass: whole events are committed in short batches, so a run can be interrupted and repeated."""

import tempfile
import time
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from django.db import connection
from django.db.models import Max

from registry.core import bulk, clock, originals
from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.intake.matching import known_events
from registry.models import Event, Organiser, Original, Submission
from registry.scoring.text import clean
from registry.services import organisers
from registry.services.events import described
from registry.services.results import add_version
from titles import standings
from titles.ledger import entries
from titles.loading.batches import Batch, Checked, Request, conflict, digests_on_record
from titles.loading.checking import Checker
from titles.loading.kept_titles import TitleKeeper
from titles.services.years import catch_up
from titles.standings.effects import LostTitle


@dataclass
class Loaded:
    posted: int = 0
    corrected: int = 0
    skipped: int = 0
    held: int = 0
    new_organiser: bool = False
    kept_titles: list[LostTitle] = field(default_factory=list)


def import_results(actor: Actor, request: Request, reason: str = "") -> Loaded:
    request.code = organisers.clean_code(request.code)
    with tempfile.TemporaryFile() as spool:
        checker = Checker(request, spool)
        checker.check()
        loaded = Loaded(skipped=checker.skipped, new_organiser=bool(checker.span and not checker.organiser))
        if checker.span is None:
            return loaded
        organiser = _sanctioned(actor, request.code, checker)
        kept: dict[Path, Original] = {}
        keeper = TitleKeeper(actor, reason)
        for batch in checker.batches():
            if batch.path not in kept:
                kept[batch.path] = _keep(batch, request.keep_files and batch.path not in checker.naming_erased)
            with keeper.batch() if request.keep_titles else nullcontext():
                _post_batch(actor, organiser, batch, kept[batch.path], request.replace, reason, loaded)
            request.progress(f"Posted {loaded.posted + loaded.corrected:,} of {checker.to_post:,} events.")
            if connection.vendor == "sqlite" and checker.to_post > len(batch.events):
                time.sleep(0.01)  # SQLite's waiting writers poll for the lock: leave them a gap
    loaded.kept_titles = keeper.finish()
    return loaded


@change
def _sanctioned(actor: Actor, code: str, checker: Checker) -> Organiser:
    assert checker.span
    first_day, last_day = checker.span
    organiser = Organiser.objects.filter(code=code).first()
    if organiser is None:
        return organisers.sanction_organiser(
            actor,
            code=code,
            name=code,
            time_zone="UTC",
            first_day=first_day,
            last_day=last_day,
            from_import=True,
        )
    for sanction in organiser.sanctions.filter(from_import=True):
        organisers.stretch_imported_sanction(actor, sanction, first_day, last_day)
    return organiser


def _keep(batch: Batch, whole: bool) -> Original:
    with batch.path.open("rb") as file:
        original = originals.keep(file) if whole else originals.note(file)
    if original.sha256 != batch.sha256:
        raise Refusal(f"{batch.path} changed while it was being loaded. Run the command again.")
    return original


@change
def _post_batch(
    actor: Actor,
    organiser: Organiser,
    batch: Batch,
    original: Original,
    may_replace: bool,
    reason: str,
    loaded: Loaded,
) -> None:
    pairs = _still_to_post(organiser, batch.events, may_replace)
    loaded.skipped += len(batch.events) - len(pairs)
    file_name = "" if original.deleted_at else clean(batch.path.name)[-200:]
    for checked, event in pairs:
        if checked.held:
            _hold(actor, organiser, checked, event, {"original": original, "file_name": file_name})
            loaded.held += 1
    pairs = [pair for pair in pairs if not pair[0].held]
    if not pairs:
        return
    catch_up(max(checked.submission["end_date"] for checked, _ in pairs))
    now = clock.now()
    done = {"result": Event.Result.POSTED.value, "excused": True}
    known = Submission.objects.filter(event__in=[event for _, event in pairs if event])
    versions = dict(known.values_list("event").annotate(Max("version")))
    earlier = {version.event_id: version.pk for version in known.posted().only("event")}
    players = entries.reverse(list(earlier.values()))
    known.posted().update(status=Submission.Status.CORRECTED)
    known.waiting().update(status=Submission.Status.REPLACED, decided_at=now, decided_by=actor.name)

    new_ids = iter(bulk.next_ids(Event, sum(event is None for _, event in pairs)))
    events, submissions, postings = [], [], []
    fresh = {"organiser_id": organiser.pk, "status": Event.Status.APPROVED.value, "first_submitted_at": now}
    common = {
        "status": Submission.Status.POSTED.value,
        "original_id": original.pk,
        "file_name": file_name,
        "reason": reason,
        **dict.fromkeys(("sent_at", "decided_at"), now),
        **dict.fromkeys(("sent_by", "decided_by"), actor.name),
    }
    for pk, (checked, event) in zip(bulk.next_ids(Submission, len(pairs)), pairs, strict=True):
        event_pk = event.pk if event else next(new_ids)
        if event:
            facts = {} if event.notified_at else checked.event
            first = {"status": Event.Status.APPROVED, "first_submitted_at": event.first_submitted_at or now}
            Event.objects.filter(pk=event_pk).update(**facts, **done, **first)
        else:
            events.append({"id": event_pk, **checked.event, **done, **fresh})
        own = {"id": pk, "event_id": event_pk, "version": versions.get(event_pk, 0) + 1}
        submissions.append({**own, "correction": event_pk in earlier, **common, **checked.submission})
        postings.append(entries.Posting(pk, checked.submission["end_date"], checked.lines))
    _insert(Event, events)
    _insert(Submission, submissions)
    standings.refresh(players | entries.post(organiser, postings))

    loaded.corrected += len(earlier)
    loaded.posted += len(pairs) - len(earlier)
    what = f"Loaded results in bulk: {len(pairs) - len(earlier)} new and {len(earlier)} corrected"
    log(
        actor,
        "results.imported",
        organiser,
        what,
        reason,
        first=submissions[0]["id"],
        last=submissions[-1]["id"],
    )


def _hold(actor: Actor, organiser: Organiser, checked: Checked, event: Event | None, file: dict[str, Any]) -> None:
    event = event or organiser.events.create(status=Event.Status.APPROVED, **checked.event)
    event.excused = True
    flags = {"held": True, "correction": event.result == Event.Result.POSTED}
    submission = add_version(actor, event, **file, **flags, **checked.submission)
    log(actor, "result.submitted", submission, f"Loaded {described(event)}, which is held for its date")


def _insert(model: type[Event | Submission], rows: list[dict[str, Any]]) -> None:
    if rows:
        bulk.insert(model, list(rows[0]), [tuple(row.values()) for row in rows])


def _still_to_post(organiser: Organiser, batch: list[Checked], may_replace: bool) -> list[tuple[Checked, Event | None]]:
    """Looks again under the lock, since the site has gone on working."""
    by_pk = Event.objects.in_bulk([checked.event_pk for checked in batch if checked.event_pk])
    by_key = known_events(organiser, [checked.event["key"] for checked in batch if not checked.event_pk])
    on_record = digests_on_record([*by_pk.values(), *by_key.values()])
    pairs = []
    for checked in batch:
        event = by_pk[checked.event_pk] if checked.event_pk else by_key.get(checked.event["key"])
        if event and checked.submission["awards_digest"] in on_record[event.pk]:
            continue
        if conflict(event, may_replace) or (event and not event.live):
            name = checked.event["name"]
            raise Refusal(f"“{name}” was changed on the site during the load, which stopped. Run it again.")
        pairs.append((checked, event))
    return pairs
