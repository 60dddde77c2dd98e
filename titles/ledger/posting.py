"""The one routine that posts results, for an approval, an amendment at the desk or a bulk load, and its reverse.

Only inside a change.
"""

import datetime as dt
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from django.db.models import Max, Q, QuerySet

from registry.accounts.details import name_earners
from registry.core import bulk, clock, jobs
from registry.core.changes import Actor
from registry.intake.checklist import Assessment
from registry.intake.decisions import NewDecision, store_decisions
from registry.intake.matching import key_of
from registry.intake.seats import Seats, store_seats
from registry.models import Account, Decision, Event, EventPart, Organiser, Question, Seat, Submission, Withdrawal
from registry.models.events import plain_name
from registry.organisers.feed import note_results
from registry.scoring import dates
from registry.scoring.members import account_key
from registry.scoring.ranking import Ranking, paid_awards
from titles.ledger.account_details import Details, forget_details
from titles.ledger.links import link_newcomers
from titles.models import Entry
from titles.standings import effects
from titles.standings.refresh import refresh_standings
from titles.years.services import depreciate_if_due

FOLLOW_PARTS = "parts"  # the job, in `results/festivals.py`
_PLACING = ("submission_id", "field", "place", "tied", "field_size")
_ENTRY = ("account_id", "kind", "amount", "counts_from", "recorded_at", "cause", *_PLACING)

# One award: the member's key, id, name and country; the points; the field, the place, how many tied, the field's size.
# A plain tuple, since a bulk load keeps millions of them on disk between its passes.
PaidLine = tuple[str, str, str, str, int, str, int | None, int, int]


class Version(NamedTuple):
    """All that is stored of one version of a result."""

    columns: dict[str, Any]
    seats: Seats
    decisions: list[NewDecision]

    @classmethod
    def of(cls, assessment: Assessment, **columns: Any) -> "Version":
        return cls(assessment.columns() | columns, assessment.seats(), assessment.decisions())


class Checked(NamedTuple):
    """A result that has passed the checklist. Plain data, since a bulk load keeps it on disk between its passes."""

    event_pk: int | None  # if it is already on record
    event: dict[str, Any]  # the columns to set
    version: Version  # its columns have its "id", if it is on record as waiting
    lines: list[PaidLine]
    held: bool  # it needs the secretary's reason
    distinct: Collection[str] = ()  # the keys of name-only accounts that are not their namesakes
    in_doubt: bool = False  # it has an open question, and can only wait

    @classmethod
    def of(cls, assessment: Assessment, event: dict[str, Any], **submission: Any) -> "Checked":
        assert not assessment.errors
        version = Version.of(assessment, **submission)
        lines = [
            (account_key(who), who.id, who.name, who.country, won, at.entrant.field, at.place, at.tied, at.field_size)
            for who, at, won in paid_awards(assessment.scored.placings)
        ]
        event_pk, in_doubt = assessment.event.pk if assessment.event else None, bool(assessment.open_questions)
        return cls(event_pk, event, version, lines, version.columns["held"], assessment.case.distinct, in_doubt)

    @property
    def submission(self) -> dict[str, Any]:
        return self.version.columns


def event_columns(ranking: Ranking, time_zone: str) -> dict[str, Any]:
    """The columns of an event that is known only from its result."""
    assert ranking.end_date is not None
    return {
        "key": key_of(ranking),
        "name": ranking.event,
        "plain_name": plain_name(ranking.event),
        "event_id": ranking.event_id,
        "kind": str(ranking.kind),
        "boards": ranking.boards,
        "time_zone": time_zone,
        "end_date": ranking.end_date,
        "start_time": ranking.start_time,
        "deadline": dates.deadline(ranking.end_date, time_zone),
    }


def post_results(actor: Actor, organiser: Organiser, results: Sequence[Checked], message: str) -> list[int]:
    """Posts the results, each in place of its event's posted version, if any. Returns their keys.

    The organiser reads the `message`.
    """
    assert not any(result.in_doubt for result in results)
    days = [result.submission["end_date"] for result in results]
    depreciate_if_due(max(days))
    corrections = [result for result in results if result.submission["correction"]]
    earlier = Submission.objects.filter(event__in=[result.event_pk for result in corrections]).posted()
    corrected = dict(earlier.values_list("pk", "end_date"))
    players = _write_reversals(list(corrected), _details(corrections))
    Submission.objects.filter(pk__in=corrected).update(status=Submission.Status.CORRECTED)

    events = _write_events(organiser, results)
    keys = _write_versions(actor, results, events, message)
    waited = [result.submission["id"] for result in results if "id" in result.submission]
    Seat.objects.filter(version__in=waited).delete()  # decisions may have come since it was sent
    store_rows(actor, organiser, list(zip(events, keys, (result.version for result in results), strict=True)))
    link_newcomers(organiser, _named_in(results, keys))
    anew = [result.event_pk for result in results if result.event_pk and not result.submission["correction"]]
    Decision.objects.filter(event__in=anew, verb=Decision.Verb.WITHDRAW).in_force().update(lifted_at=clock.now())
    if organiser.has_feed:
        note_results("result.posted", keys)
    players |= _write_awards(organiser, results, keys)
    refresh_standings(players, since=min([*days, *corrected.values()]))
    follow_in_parts([result.event_pk for result in results if result.event_pk], f"posted-{keys[0]}")

    distinct = [key for result in results for key in result.distinct]
    asked = Question.objects.filter(account__organiser=organiser, account__key__in=distinct)
    asked.filter(answer=Question.Answer.OPEN).update(answer=Question.Answer.DIFFERENT)
    return keys


def reverse_results(actor: Actor, posted: list[int], message: str, span: Withdrawal | None = None) -> None:
    """Withdraws the posted versions with these keys. The organiser reads the `message`."""
    depreciate_if_due()
    versions = dict(Submission.objects.filter(pk__in=posted).values_list("pk", "event__id"))
    Submission.objects.filter(pk__in=posted).update(status=Submission.Status.REVERSED)
    made = {"verb": Decision.Verb.WITHDRAW, "by_secretary": True, "made_at": clock.now(), "made_by": actor.name}
    made["topic"] = Decision.OF_A_LOAD if span and span.load_id else ""
    Decision.objects.bulk_create(
        [Decision(event_id=event, made_on_id=pk, span=span, **made) for pk, event in versions.items()]
    )
    events = Event.objects.filter(pk__in=versions.values())
    events.update(result=Event.Result.WITHDRAWN, reason=message)
    events.filter(submissions__status=Submission.Status.WAITING).update(result=Event.Result.WAITING)
    note_results("result.reversed", posted)
    refresh_standings(_write_reversals(posted))
    follow_in_parts(list(versions.values()), f"reversed-{max(posted, default=0)}")


def follow_in_parts(events: Sequence[int], cause: str) -> None:
    """Enqueues a look at each event in parts that is one of these, or has taken the result of one as a part."""
    versions = Submission.objects.filter(event__in=events).values("pk")
    parts = EventPart.objects.filter(Q(event__in=events) | Q(result__in=versions))
    for whole in Event.objects.filter(pk__in=parts.values("event")).order_by("pk") if events else ():
        title = f"Bring the parts of {whole.described} up to date"
        jobs.enqueue(FOLLOW_PARTS, f"{whole.pk}:{cause}", title, event=whole.pk, cause=cause)
        if whole.parts.live().filter(result__in=versions).exists() and whole.first_submitted_at:
            effects.remark(f"This is a part of “{whole}”. If that changes too, its correction will wait for approval.")


def taken_back(submission_ids: Iterable[int]) -> Iterator[tuple[int, dt.date, int]]:
    """What reversing these results would take from each player, as `what_if.with_points` takes it."""
    for some in bulk.chunks(submission_ids):
        awards = Entry.objects.filter(submission__in=some, kind=Entry.Kind.AWARD)
        for player, day, amount in awards.values_list("account__player", "counts_from", "amount"):
            yield player, day, -amount


def store_rows(actor: Actor, organiser: Organiser, versions: Sequence[tuple[int, int, Version]]) -> None:
    """Writes the seats and the organiser's decisions of versions, each given after its event's key and its own."""
    store_seats(organiser, {(one.columns["source_id"] or pk, pk): one.seats for _, pk, one in versions})
    decisions = [(event, pk, decision) for event, pk, one in versions for decision in one.decisions]
    store_decisions(actor, organiser, decisions, by_secretary=False)


def _details(results: Iterable[Checked]) -> Iterator[Details]:
    return ((*line[:4], result.submission["end_date"]) for result in results for line in result.lines)


def _write_awards(organiser: Organiser, results: Sequence[Checked], keys: list[int]) -> set[int]:
    """Writes the results' awards to the ledger, and returns the players concerned.

    Each entry's unique cause makes a second posting fail, whatever the caller missed.
    """
    accounts = name_earners(organiser, _details(results))
    now, kind, rows = clock.now(), Entry.Kind.AWARD.value, []
    for pk, result in zip(keys, results, strict=True):
        day = result.submission["end_date"]
        for key, _, _, _, points, *placing in result.lines:
            account = accounts[key][0]
            rows.append((account, kind, points, day, now, f"a{pk}.{account}", pk, *placing))
    bulk.insert(Entry, _ENTRY, rows)
    return {known.player_id for known in accounts.values()}


def _write_reversals(posted: Sequence[int], restated: Iterable[Details] = ()) -> set[int]:
    """Cancels each award on its own date, so that it counts as never made. Returns the players concerned."""
    if not posted:
        return set()
    awards = Entry.objects.filter(submission__in=posted, kind=Entry.Kind.AWARD).order_by("pk")
    found = list(awards.values_list("account__player", "pk", "account", "amount", "counts_from", *_PLACING))
    now, kind = clock.now(), Entry.Kind.REVERSAL.value
    rows = [(account, kind, -amount, day, now, f"r{pk}", *rest) for _, pk, account, amount, day, *rest in found]
    bulk.insert(Entry, _ENTRY, rows)
    forget_details(posted, restated)
    return {row[0] for row in found}


def _named_in(results: Sequence[Checked], keys: list[int]) -> QuerySet[Account]:
    """The accounts in these results. Of an amendment only those that it adds, since its file was posted before."""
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
