"""The one routine that posts results: for an approval, an amendment at the desk, or a bulk load."""

import datetime as dt
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from django.db.models import Max, Q, QuerySet

from registry.core import bulk, clock
from registry.core.changes import Actor
from registry.intake.checklist import Assessment
from registry.models import Account, Decision, Event, Organiser, Question, Seat, Submission
from registry.organisers.feed import note_results
from titles import standings
from titles.ledger import entries
from titles.ledger.equal_ids import link_newcomers
from titles.results.submitting import Version, store_rows
from titles.years.services import catch_up


class Checked(NamedTuple):
    """A result that has passed the checklist. Plain data, since a bulk load keeps it on disk between its passes."""

    event_pk: int | None  # if it is already on record
    event: dict[str, Any]  # the columns to set
    version: Version  # its columns have its "id", if it is on record as waiting
    lines: list[entries.Line]
    held: bool  # it needs the secretary's reason
    distinct: Collection[str] = ()
    in_doubt: bool = False  # it has an open question, and can only wait

    @classmethod
    def of(cls, assessment: Assessment, event: dict[str, Any], **submission: Any) -> "Checked":
        assert not assessment.errors
        version, lines = Version.of(assessment, **submission), entries.lines_of(assessment.scored.placings)
        event_pk, in_doubt = assessment.event.pk if assessment.event else None, bool(assessment.open_questions)
        return cls(event_pk, event, version, lines, version.columns["held"], assessment.case.distinct, in_doubt)

    @property
    def submission(self) -> dict[str, Any]:
        return self.version.columns


def post_results(actor: Actor, organiser: Organiser, results: Sequence[Checked], message: str) -> list[int]:
    """Each takes the place of its event's posted version, if any. Returns their keys. Only inside a change.

    The organiser reads the `message`.
    """
    assert not any(result.in_doubt for result in results)
    catch_up(max(result.submission["end_date"] for result in results))
    corrections = [result.event_pk for result in results if result.submission["correction"]]
    earlier = dict(Submission.objects.filter(event__in=corrections).posted().values_list("pk", "end_date"))
    restated = (
        (*line[:4], r.submission["end_date"]) for r in results if r.submission["correction"] for line in r.lines
    )
    players = entries.reverse(list(earlier), restated)
    Submission.objects.filter(pk__in=earlier).update(status=Submission.Status.CORRECTED)

    events = _write_events(organiser, results)
    keys = _write_versions(actor, results, events, message)
    if waited := [result.submission["id"] for result in results if "id" in result.submission]:
        Seat.objects.filter(version__in=waited).delete()  # decisions may have come since it was sent
    store_rows(actor, organiser, list(zip(events, keys, (result.version for result in results), strict=True)))
    link_newcomers(organiser, _named_in(results, keys))
    if known := [result.event_pk for result in results if result.event_pk and not result.submission["correction"]]:
        Decision.objects.filter(event__in=known, verb=Decision.Verb.WITHDRAW).in_force().update(lifted_at=clock.now())
    if organiser.has_feed:
        note_results("result.posted", keys)
    postings = [entries.Posting(pk, r.submission["end_date"], r.lines) for pk, r in zip(keys, results, strict=True)]
    since = min(*earlier.values(), *(posting.end_date for posting in postings), dt.date.max)
    standings.refresh(players | entries.post(organiser, postings), since)

    distinct = [key for result in results for key in result.distinct]
    asked = Question.objects.filter(account__organiser=organiser, account__key__in=distinct)
    asked.filter(answer=Question.Answer.OPEN).update(answer=Question.Answer.DIFFERENT)
    return keys


def _named_in(results: Sequence[Checked], keys: list[int]) -> QuerySet[Account]:
    """Of an amendment, only those that it may add: its file has been posted before."""
    files = [pk for pk, one in zip(keys, results, strict=True) if "id" in one.submission or one.version.seats.as_read]
    sources = Submission.objects.filter(pk__in=files).values("source")
    seats = Seat.objects.filter(Q(source__in=sources, version=None) | Q(version__in=keys))
    return Account.objects.filter(pk__in=seats.values("spelling__account"))


def _write_events(organiser: Organiser, results: Sequence[Checked]) -> list[int]:
    new_keys = iter(bulk.next_ids(Event, sum(result.event_pk is None for result in results)))
    keys, new = [result.event_pk or next(new_keys) for result in results], []
    for pk, result in zip(keys, results, strict=True):
        columns = result.event | {"result": Event.Result.POSTED.value}
        if result.event_pk:
            Event.objects.filter(pk=pk).update(**columns)
        else:
            new.append({"id": pk, "organiser_id": organiser.pk, **columns})
    _insert(Event, new)
    return keys


def _write_versions(actor: Actor, results: Sequence[Checked], event_keys: list[int], message: str) -> list[int]:
    now, unsent = clock.now(), [result for result in results if "id" not in result.submission]
    before = Submission.objects.filter(event__in=[result.event_pk for result in unsent if result.event_pk])
    versions = dict(before.values_list("event").annotate(Max("version")))
    decided = {"status": Submission.Status.POSTED.value, "reason": message, "decided_at": now, "decided_by": actor.name}
    new_keys = iter(bulk.next_ids(Submission, len(unsent)))
    keys, new = [result.submission.get("id") or next(new_keys) for result in results], []
    for pk, event_pk, result in zip(keys, event_keys, results, strict=True):
        if "id" in result.submission:
            Submission.objects.filter(pk=pk).update(**result.submission | decided)
        else:
            own = {"id": pk, "event_id": event_pk, "version": versions.get(event_pk, 0) + 1}
            own["source_id"] = result.submission["source_id"] or pk
            new.append({"sent_at": now, "sent_by": actor.name, **result.submission, **own, **decided})
    _insert(Submission, new)
    return keys


def _insert(model: type[Event | Submission], rows: list[dict[str, Any]]) -> None:
    if rows:
        bulk.insert(model, list(rows[0]), [tuple(row.values()) for row in rows])
