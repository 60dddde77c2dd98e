"""Withdrawing a span of results or a whole load, and undoing that. Each is one change: all of it, or none."""

import datetime as dt
from collections.abc import Iterator

from django.db.models import Max, Min

from registry.core import bulk, clock, jobs, progress
from registry.core.changes import SYSTEM, Actor, change, log
from registry.core.refusal import Refusal
from registry.models import Decision, Event, Job, Load, Organiser, Submission, Withdrawal
from registry.models.log import logged_about
from registry.models.rules import RuleBook
from registry.scoring.dates import spelt
from registry.scoring.mends import ChangeNote
from registry.templatetags.words import number_of
from titles.ledger.amendments import RESULTS_AT_ONCE, Amendment, repost, scale_now
from titles.ledger.posting import reverse_results
from titles.results.corrections import check_span, restore_results
from titles.results.submitting import withdraw_result
from titles.standings import effects
from titles.standings.life_titles import keep_titles

_UNDONE = "The load of past results was undone."


@change
def withdraw_span(
    actor: Actor, organiser: Organiser, *, first_day: dt.date, last_day: dt.date, reason: str, message: str = ""
) -> Withdrawal:
    check_span(first_day, last_day)
    days = f"from {spelt(first_day)} to {spelt(last_day)}"
    span = Submission.objects.posted().filter(event__organiser=organiser, end_date__range=(first_day, last_day))
    if not (results := list(span.order_by("pk").values_list("pk", flat=True))):
        raise Refusal(f"{organiser} has no posted result {days}.", code="nothing-posted")
    withdrawal = organiser.withdrawals.create(first_day=first_day, last_day=last_day, results=results)
    effects.remark(f"Results that it withdraws: {len(results):,}.")
    what = f"Withdrew {number_of(len(results), 'posted result')}, {days}"
    log(actor, "results.withdrawn", withdrawal, what, reason, message)
    _withdraw(withdrawal, message)
    return withdrawal


@change
def undo_load(actor: Actor, load: Load, *, reason: str = "") -> None:
    """Withdraws what a load posted, as it has been amended since, and what it left waiting. It can be loaded again."""
    if load.job and load.job.unfinished:
        raise Refusal("The load is still under way. Stop it first, or wait until it has ended.")
    versions = load.in_force().light().select_related("source", "event").order_by("pk")
    posted, held = list(versions.posted()), list(versions.waiting())
    if not (posted or held):
        raise Refusal("No result of this load is posted or waiting, so there is nothing to undo.")
    earlier = [before for one in posted if one.source.correction and (before := _before_the_load(one))]
    restored = {one.event_id for one in earlier}
    results = [one.pk for one in posted if one.event_id not in restored]
    days = versions.aggregate(first_day=Min("end_date"), last_day=Max("end_date"))
    withdrawal = load.withdrawals.create(organiser_id=(posted or held)[0].event.organiser_id, results=results, **days)
    sent_since = Submission.objects.posted().filter(event__in=load.submissions.values("event"))
    kept = sent_since.exclude(source__load=load).exclude(event__in=[one.event_id for one in held]).count()
    for what, count in (
        ("Results that it withdraws", len(results)),
        ("Held results that it takes out of the queue", len(held)),
        ("Events that get back the result which the load had replaced", len(earlier)),
        ("Results that stay, since another file has replaced the loaded one", kept),
    ):
        if count:
            effects.remark(f"{what}: {count:,}.")
    log(actor, "results.withdrawn", withdrawal, f"Undid load {load.pk} of past results", reason, _UNDONE)
    jobs.forget(Job.objects.filter(load=load), "Its load was undone.")  # so that a failed one cannot be tried again
    _withdraw(withdrawal, _UNDONE)
    book, changes = RuleBook(), [ChangeNote("restored", "result", "Replaced by a load", "Restored")]
    repost(SYSTEM, [Amendment(one, changes, scale_now(one, book)) for one in earlier], _UNDONE, "Restored")
    made = {"verb": Decision.Verb.WITHDRAW, "topic": Decision.OF_A_LOAD, "by_secretary": True, "made_by": actor.name}
    for one in held:
        withdraw_result(SYSTEM, one, reason=_UNDONE)
        if not one.source.correction:
            one.event.decisions.create(made_on=one, made_at=clock.now(), **made)
            Event.objects.filter(pk=one.event_id, notified_at=None).update(result=Event.Result.WITHDRAWN)


def _before_the_load(posted: Submission) -> Submission | None:
    """The version that a loaded one corrected. One from a load that is undone does not come back."""
    replaced = posted.event.submissions.filter(pk__lt=posted.source_id, status__in=Submission.EVER_POSTED)
    for one in replaced.order_by("-pk"):
        if one.status != Submission.Status.CORRECTED:
            break
        if not (one.source.load and one.source.load.undone):
            return one
    return None


@change
def undo_withdrawal(actor: Actor, withdrawal: Withdrawal, *, reason: str, message: str = "") -> None:
    if withdrawal.undone is not None or withdrawal.running:
        raise Refusal("It is still being carried out, or has been undone already.")
    what = f"Restored the results from {spelt(withdrawal.first_day)} to {spelt(withdrawal.last_day)}"
    log(actor, "results.restored", withdrawal, what, reason, message)
    _restore(withdrawal)


def _events(results: list[int]) -> Iterator[list[int]]:
    """The results' events, in batches."""
    for some in progress.through(list(bulk.chunks(results, RESULTS_AT_ONCE)), "Going through the results"):
        yield list(Submission.objects.filter(pk__in=some).values_list("event_id", flat=True))


def _withdraw(withdrawal: Withdrawal, message: str) -> None:
    count = 0
    for events in _events(withdrawal.results[withdrawal.done :]):
        posted = list(Submission.objects.posted().filter(event__in=events).values_list("pk", flat=True))
        reverse_results(SYSTEM, posted, message, withdrawal)
        count += len(posted)
    log(SYSTEM, "result.reversed", withdrawal, f"Reversed the awards of {number_of(count, 'result')}")
    withdrawal.done = len(withdrawal.results)
    withdrawal.save()


def _restore(withdrawal: Withdrawal) -> None:
    """Restores what this span withdrew, where nothing has lifted that since."""
    results, restored = withdrawal.results[withdrawal.undone or 0 :], 0
    for events in _events(results):
        in_force = list(withdrawal.decisions.in_force().filter(event__in=events))
        restored += restore_results(SYSTEM, in_force, "Its withdrawal was undone.")
    if left := len(results) - restored:
        effects.remark(f"Results that do not come back, since their events have had another result or are off: {left}.")
    withdrawal.undone = len(withdrawal.results)
    withdrawal.save()


@jobs.job("withdrawal")
def carry_on() -> str:
    """Finishes what an earlier release, which committed each batch, left half done. A job takes no life title."""
    with effects.watching() as taken:
        for withdrawal in [one for one in Withdrawal.objects.order_by("pk") if one.running]:
            if withdrawal.undone is None:
                _withdraw(withdrawal, logged_about(withdrawal).earliest("pk").message)
            else:
                _restore(withdrawal)
    reason = "Won while its results were being withdrawn. Kept until the secretary cancels this grant"
    keep_titles(SYSTEM, taken.lost_life_titles(), reason)
    return "Done."
