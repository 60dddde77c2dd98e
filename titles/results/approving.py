"""Approving waiting results: one, many at once, or a trusted organiser's as soon as nothing stands in their way."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from copy import copy
from typing import Any, NamedTuple

from django.db import transaction
from django.utils.translation import gettext as _

from registry.core.changes import SYSTEM, Actor, change, log, need_reason
from registry.core.refusal import Refusal
from registry.events.arrivals import NEEDS_REASON, TIMING
from registry.events.series import approve_series
from registry.events.services import approve_event, check_can_be_held
from registry.intake.checklist import Assessment, reassess, reassess_each
from registry.intake.waiting import show_waiting, why_it_waits
from registry.models import Event, Organiser, Series, Submission
from registry.models.results import Obstacle
from registry.scoring.names import name_key
from registry.scoring.points import plain
from titles.ledger.amendments import in_batches
from titles.ledger.posting import Checked, event_columns, post_results
from titles.standings.effects import watching

TRUSTED = "Posted without waiting, since the organiser is trusted."


class Approval(NamedTuple):
    """A waiting result that may be posted, with what the log will say of it."""

    submission: Submission
    result: Checked
    reason: str
    what: str


class Approvals(NamedTuple):
    """What came of approving many results, by their keys."""

    approved: dict[int, str]  # the digest of each one's awards
    left_out: dict[int, Refusal]


def check_waiting(submission: Submission) -> None:
    if submission.status != Submission.Status.WAITING:
        message = _("Version %(version)s is no longer waiting, so nothing was done. It is now: %(status)s.")
        status = submission.get_status_display().lower()
        raise Refusal(message % {"version": submission.version, "status": status}, code="not-waiting")


@change
def approve_result(
    actor: Actor,
    submission: Submission,
    *,
    seen: str | None = None,
    reason: str = "",
    everyone: bool = False,
    assessment: Assessment | None = None,
) -> None:
    """Posts a waiting result. `seen` is the digest of the awards that were on the secretary's screen.

    An award that an opening balance covers is left out, unless it is to go to `everyone`.
    A caller who holds the lock, and has assessed the result since the last change, can pass that `assessment` on.
    """
    check_waiting(submission)
    submission.event = Event.objects.select_related("organiser").get(pk=submission.event_id)
    _post(actor, [_approval(submission, assessment or reassess(submission), seen, reason, everyone)])
    submission.refresh_from_db(from_queryset=Submission.objects.select_related("event"))


@change
def approve_results(
    actor: Actor, keys: Collection[int], *, seen: Mapping[int, str] | None = None, shared_reason: str = ""
) -> Approvals:
    """Approves each result in turn, as `approve_result` would, but posts them in batches.

    The `shared_reason` counts only for a result that is merely late or un-notified.
    """
    outcome = Approvals({}, {})
    on_record = Submission.objects.filter(pk__in=keys).order_by("pk").values_list("pk", flat=True)
    for batch in in_batches(on_record, "Checking and posting the results"):
        waiting = []
        for submission in batch:
            try:
                check_waiting(submission)
                waiting.append(submission)
            except Refusal as refusal:
                outcome.left_out[submission.pk] = refusal
        _approve_together(actor, waiting, seen, shared_reason, outcome)
    return outcome


def post_if_trusted(submission: Submission, assessment: Assessment) -> None:
    """Posts a trusted organiser's waiting result, or stores why it still waits. Only inside a change."""
    size = submission.event.organiser.trusted_from_size
    if size is None or assessment.errors:
        return
    show_waiting(submission, assessment)
    obstacle = why_it_waits(submission, assessment.case.versions, size)
    if not obstacle:
        with transaction.atomic(), watching() as effects:
            approve_result(SYSTEM, copy(submission), reason=TRUSTED, assessment=assessment)
            if effects.gives_life_title():
                obstacle = Obstacle.LIFE_TITLE, None
                transaction.set_rollback(True)
    if obstacle:
        Submission.objects.filter(pk=submission.pk).update(obstacle=obstacle[0], obstacle_value=obstacle[1])
    submission.refresh_from_db()


@change
def approve_notification(
    actor: Actor, notified: Event | Series, *, standard_table: bool = False, reason: str = "", message: str = ""
) -> None:
    """Approves an event or a series, and posts a trusted organiser's results that waited only for that.

    It posts them only where trust covers events too, so that it does no more than the secretary is used to.
    """
    if isinstance(notified, Series):
        approve_series(actor, notified, standard_table=standard_table, reason=reason, message=message)
        results = Submission.objects.filter(event__series=notified)
    else:
        approve_event(actor, notified, standard_table=standard_table, reason=reason, message=message)
        results = Submission.objects.filter(event=notified)
    if notified.organiser.events_a_day:
        for submission in results.waiting().exclude(obstacle="").filter(event__new_starts_at=None).order_by("pk"):
            post_if_trusted(submission, reassess(submission))


def approve_events(actor: Actor, events: Iterable[Event]) -> dict[Event, str]:
    """Approves each event that needs no decision on its table. Returns the others, each with a sentence on why not."""
    left = {}
    for event in events:
        try:
            if event.has_typed_table and event.status == Event.Status.NOTIFIED:
                raise Refusal("It has a special table. Open it to decide on that.")
            approve_notification(actor, event)
        except Refusal as refusal:
            left[event] = f"“{event}” was not approved. {refusal}"
    return left


def _approve_together(
    actor: Actor, waiting: list[Submission], seen: Mapping[int, str] | None, shared_reason: str, outcome: Approvals
) -> None:
    """Approves results and posts them together, but early wherever the check of a later one could depend on that."""
    pending: list[Approval] = []
    names_with_id: set[str] = set()
    for submission, assessment in reassess_each(waiting):
        case = assessment.case
        if names_with_id & _names_without_namesake(assessment):
            _post(actor, pending)  # which may give an account this name
            pending, assessment = [], reassess(submission)
        reason = shared_reason if _merely_late(assessment) else ""
        try:
            approval = _approval(submission, assessment, None if seen is None else seen.get(submission.pk, ""), reason)
        except Refusal as refusal:
            outcome.left_out[submission.pk] = refusal
            continue
        pending.append(approval)
        outcome.approved[submission.pk] = assessment.awards_digest
        event, day = submission.event, approval.result.submission["end_date"]
        case.records.remember(case.paid, submission.places_digest, day, event.described)
        names_with_id.update(name_key(award.member.name) for award in case.paid if award.member.id)
        if approval.result.event.get("key", event.key) != event.key:
            _post(actor, pending)  # or the next could take the same name and date
            pending = []
    _post(actor, pending)


def _names_without_namesake(assessment: Assessment) -> set[str]:
    """The name keys of those who earn without an id, and whom the checklist has found no namesake for."""
    without_id = {name_key(award.member.name) for award in assessment.case.paid if not award.member.id}
    return without_id - {name_key(namesake.award.member.name) for namesake in assessment.namesakes}


def _approval(
    submission: Submission, assessment: Assessment, seen: str | None, reason: str, everyone: bool = False
) -> Approval:
    """Refuses a result that cannot be approved as things stand. It only reads."""
    event = submission.event
    if assessment.errors:
        raise Refusal("This result cannot be approved as things stand.", assessment.errors)
    if assessment.open_questions:
        raise Refusal("It has a question, and earns nothing until that is answered.", code="question-open")
    if seen not in (None, assessment.awards_digest, assessment.as_seen):
        raise Refusal("The awards have changed since this page was shown, or the posted ones have. Please look again.")
    if assessment.held:
        need_reason(reason)
    if event.new_starts_at:
        raise Refusal("A move of this event is waiting. Decide on that first, on the event's page.")
    if event.status == Event.Status.NOTIFIED and event.has_typed_table:
        raise Refusal("The event's special table is not approved yet. Decide on the event first.")
    if not everyone and "before-cut-off" in assessment.codes:
        assessment = assessment.counted_once()
    columns = {"excused": event.excused or bool(assessment.codes & TIMING), **_from_result(event, assessment)}
    if event.status == Event.Status.NOTIFIED:
        check_can_be_held(event)
    result = Checked.of(assessment, columns, id=submission.pk, to_everyone=everyone)
    what = f"Approved version {submission.version} of {event.described}"
    if posted := [one for one in assessment.case.versions if one.status == Submission.Status.POSTED]:
        what += f" in place of version {posted[0].version}"
    what += f": {plain(result.submission['points'])} points to {len(result.lines)} players"
    return Approval(submission, result, reason, what)


def _post(actor: Actor, approvals: list[Approval]) -> None:
    """Posts and logs the approvals. It approves each event too, if that still waits."""
    alike: dict[tuple[Organiser, str], list[Checked]] = defaultdict(list)
    for submission, result, reason, _what in approvals:
        if submission.event.status == Event.Status.NOTIFIED:
            approve_event(actor, submission.event)
        alike[submission.event.organiser, reason].append(result)
    for (organiser, reason), theirs in alike.items():
        post_results(actor, organiser, theirs, reason)
    for submission, _result, reason, what in approvals:
        log(actor, "result.approved", submission, what, reason, reason)


def _merely_late(assessment: Assessment) -> bool:
    return assessment.held and not assessment.correction and assessment.codes & NEEDS_REASON <= TIMING


def _from_result(event: Event, assessment: Assessment) -> dict[str, Any]:
    """The columns that an event which was never notified takes from its result. Empty for a notified one."""
    if event.notified_at:
        return {}
    columns = event_columns(assessment.scored.ranking, event.time_zone)
    if event.event_id and not columns["event_id"]:
        columns |= {"event_id": event.event_id, "key": event.key}
    check_can_be_held(Event(pk=event.pk, organiser=event.organiser, **columns))
    return columns
