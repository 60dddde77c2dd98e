"""Approving waiting results."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, NamedTuple

from registry.core import progress
from registry.core.changes import Actor, change, log, need_reason
from registry.core.refusal import Refusal
from registry.events import services as events
from registry.events.arrivals import HELD_FOR, TIMING
from registry.intake.checklist import Assessment, reassess, replaced_late
from registry.intake.records import Records
from registry.intake.seats import paid_placings, whole_sources
from registry.models import Event, Organiser, Submission
from registry.scoring.names import name_key
from registry.scoring.points import plain
from registry.scoring.ranking import Award, paid_awards
from titles.ledger.batches import RESULTS_AT_ONCE, in_batches
from titles.ledger.foresight import foresee_results
from titles.ledger.posting import Checked, post_results
from titles.results import submitting as results


class _Approval(NamedTuple):
    submission: Submission
    result: Checked
    reason: str
    what: str
    paid: list[Award]
    seen: str  # the digest of those


@change
def approve_result(
    actor: Actor,
    submission: Submission,
    *,
    seen: str | None = None,
    reason: str = "",
    shared_reason: str = "",
    everyone: bool = False,
) -> None:
    """`seen` is the digest of the awards that were on the secretary's screen.

    `shared_reason` was given for many results at once, so it counts only for one that is merely late or un-notified.
    An award that an opening balance covers is left out, unless it is to go to `everyone`.
    """
    event = submission.event = Event.objects.select_related("organiser").get(pk=submission.event_id)
    _post_approved(actor, [_approval(submission, Records(event.organiser), seen, shared_reason, reason, everyone)])
    submission.refresh_from_db(from_queryset=Submission.objects.select_related("event"))


def foresee_approval(submission: Submission, everyone: bool = False) -> None:
    """What `approve_result` would do if it is given a reason, by reading alone."""
    organiser = submission.event.organiser
    foresee_results([(organiser, [_approval(submission, Records(organiser), None, "", "foreseen", everyone).result])])


@change
def approve_results(
    actor: Actor, keys: Collection[int], *, seen: Mapping[int, str] | None = None, shared_reason: str = ""
) -> dict[int, Refusal]:
    """As `approve_result` on each in turn, but they are posted in batches. Returns why any was left out."""
    left: dict[int, Refusal] = {}
    for some in in_batches(_sizes(keys), "Checking and posting the results"):
        batch = _Batch(some, lambda approvals: _post_approved(actor, approvals))
        left |= batch.add_each(some, seen, shared_reason)
        batch.post()
    return left


class Entangled(Exception):
    """The check of one result depends on another having been posted, so only posting can tell the outcome."""


def foresee_approvals(keys: Collection[int]) -> tuple[dict[int, Refusal], dict[int, dict[str, Any]]]:
    """What `approve_results` would do with a shared reason: why any is left out, and the columns of the others."""

    def give_up(approvals: list[_Approval]) -> None:
        raise Entangled

    submissions = [one for some in in_batches(_sizes(keys), "Reading the results") for one in some]
    batch = _Batch(submissions, give_up)
    each = progress.through(submissions, "Checking the results", long=len(submissions) > RESULTS_AT_ONCE)
    left = batch.add_each(each, None, "foreseen")
    foresee_results((organiser, theirs) for (organiser, _), theirs in _alike(batch.approvals).items())
    return left, {one.submission.pk: one.result.submission | {"awards_digest": one.seen} for one in batch.approvals}


def _sizes(keys: Collection[int]) -> dict[int, int]:
    return dict(Submission.objects.filter(pk__in=keys).order_by("pk").values_list("pk", "entrants"))


class _Batch:
    """Approvals that wait to be posted together. It posts them early where a later check could depend on that."""

    def __init__(self, submissions: list[Submission], post: Callable[[list[_Approval]], None]) -> None:
        waiting = {one for one in submissions if one.status == Submission.Status.WAITING}
        paid = paid_placings(waiting)
        self._post, self._paid = post, {one: paid_awards(paid.get(one.pk, ())) for one in submissions}
        self._sources = whole_sources(waiting)
        self.approvals: list[_Approval] = []
        self._records: dict[Organiser, Records] = {}
        self._with_id: set[str] = set()

    def add_each(
        self, submissions: Iterable[Submission], seen: Mapping[int, str] | None, shared_reason: str
    ) -> dict[int, Refusal]:
        left = {}
        for submission in submissions:
            try:
                self._add(submission, None if seen is None else seen.get(submission.pk, ""), shared_reason)
            except Refusal as refusal:
                left[submission.pk] = refusal
        return left

    def _add(self, submission: Submission, seen: str | None, shared_reason: str) -> None:
        if any(name_key(who.name) in self._with_id for who, _, _ in self._paid[submission] if not who.id):
            self.post()  # their namesake may have no account yet
        event = submission.event
        records = self._records.get(event.organiser) or self._look_up(event.organiser)
        approval = _approval(submission, records, seen, shared_reason)
        self.approvals.append(approval)
        columns = approval.result.submission
        records.remember(approval.paid, columns["places_digest"], columns["end_date"], events.described(event))
        self._with_id.update(name_key(who.name) for who, _, _ in approval.paid if who.id)
        if approval.result.event.get("key", event.key) != event.key:
            self.post()  # or the next could take the same name and date

    def _look_up(self, organiser: Organiser) -> Records:
        records = self._records[organiser] = Records(organiser)
        theirs = [one for one in self._paid if one.event.organiser == organiser and one.pk in self._sources]
        records.look_up((award for one in theirs for award in self._paid[one]), (one.places_digest for one in theirs))
        records.shared.look_up_events(one.event_id for one in theirs)
        records.shared.look_up_paid(
            filter(None, (replaced_late(one.event, records.versions(one.event), one.sent_at) for one in theirs))
        )
        records.sources = self._sources
        return records

    def post(self) -> None:
        self._post(self.approvals)
        self.approvals, self._records, self._with_id = [], {}, set()


def _approval(
    submission: Submission,
    records: Records,
    seen: str | None,
    shared_reason: str,
    reason: str = "",
    everyone: bool = False,
) -> _Approval:
    """It only reads, so a refusal comes before anything is written."""
    results.check_waiting(submission)
    event, assessment = submission.event, reassess(submission, records)
    if assessment.errors:
        raise Refusal("This result cannot be approved as things stand.", assessment.errors)
    if assessment.open_questions:
        raise Refusal("It has a question, and earns nothing until that is answered.", code="question-open")
    if seen not in (None, assessment.awards_digest) and seen != assessment.as_seen:
        raise Refusal("The awards have changed since this page was shown, or the posted ones have. Please look again.")
    if not reason and _merely_late(assessment):
        reason = shared_reason
    if assessment.held:
        need_reason(reason)
    if event.new_starts_at:
        raise Refusal("A move of this event is waiting. Decide on that first, on the event's page.")
    if event.status == Event.Status.NOTIFIED and event.special_table:
        raise Refusal("The event's special table is not approved yet. Decide on the event first.")
    paid, seen = paid_awards(assessment.scored.placings), assessment.awards_digest
    if not everyone and "before-cut-off" in assessment.codes:
        assessment = assessment.counted_once()
    columns = {"excused": event.excused or bool(assessment.codes & TIMING), **_from_result(event, assessment)}
    if event.status == Event.Status.NOTIFIED:
        events.check_can_be_held(event)
    result = Checked.of(assessment, columns, id=submission.pk, to_everyone=everyone)
    what = f"Approved version {submission.version} of {events.described(event)}"
    if assessment.correction:
        what += f" in place of version {next(one.version for one in records.versions(event) if one.status == 'posted')}"
    what += f": {plain(result.submission['points'])} points to {len(result.lines)} players"
    return _Approval(submission, result, reason, what, paid, seen)


def _alike(approvals: list[_Approval]) -> dict[tuple[Organiser, str], list[Checked]]:
    alike: dict[tuple[Organiser, str], list[Checked]] = defaultdict(list)
    for approval in approvals:
        alike[approval.submission.event.organiser, approval.reason].append(approval.result)
    return alike


def _post_approved(actor: Actor, approvals: list[_Approval]) -> None:
    """It approves each event too, if that still waits."""
    for event in (approval.submission.event for approval in approvals):
        if event.status == Event.Status.NOTIFIED:
            events.approve_alone(actor, event)
    for (organiser, reason), theirs in _alike(approvals).items():
        post_results(actor, organiser, theirs, reason)
    for submission, _, reason, what, *_ in approvals:
        log(actor, "result.approved", submission, what, reason, reason)


def _merely_late(assessment: Assessment) -> bool:
    return assessment.held and not assessment.correction and assessment.codes & HELD_FOR <= TIMING


def _from_result(event: Event, assessment: Assessment) -> dict[str, Any]:
    """An event that was never notified is whatever its result says."""
    if event.notified_at:
        return {}
    columns = results.event_columns(assessment.scored.ranking, event.time_zone)
    if event.event_id and not columns["event_id"]:
        columns |= {"event_id": event.event_id, "key": event.key}
    events.check_can_be_held(Event(pk=event.pk, organiser=event.organiser, **columns))
    return columns
