"""Withdrawing a span of an organiser's results, and undoing that. A job does it in short batches."""

import datetime as dt

from registry.core import jobs, progress
from registry.core.changes import SYSTEM, Actor, change, log, one_at_a_time
from registry.core.refusal import Refusal
from registry.models import Organiser, Submission, Withdrawal
from registry.models.log import logged_about
from registry.scoring.dates import spelt
from registry.templatetags.words import number_of
from titles.ledger.batches import RESULTS_AT_ONCE
from titles.results.corrections import check_span, restore_results, reverse_results
from titles.standings import effects
from titles.standings.previews import keep_titles

AT_ONCE = RESULTS_AT_ONCE
_KEPT = "Won while its results were being withdrawn. Kept until the secretary cancels this grant"


@change
def withdraw_span(
    actor: Actor, organiser: Organiser, *, first_day: dt.date, last_day: dt.date, reason: str, message: str = ""
) -> Withdrawal:
    """The results are withdrawn once `carry_on` has run."""
    check_span(first_day, last_day)
    span = Submission.objects.posted().filter(event__organiser=organiser, end_date__range=(first_day, last_day))
    if not (results := list(span.order_by("pk").values_list("pk", flat=True))):
        raise Refusal(
            f"{organiser} has no posted result from {spelt(first_day)} to {spelt(last_day)}.", code="nothing-posted"
        )
    withdrawal = organiser.withdrawals.create(first_day=first_day, last_day=last_day, results=results)
    what = f"Withdrew {number_of(len(results), 'posted result')}, from {spelt(first_day)} to {spelt(last_day)}"
    effects.remark(f"Results that it withdraws: {len(results):,}.")
    log(actor, "results.withdrawn", withdrawal, what, reason, message)
    jobs.enqueue("withdrawal", str(withdrawal.pk), f"Withdraw: {withdrawal}")
    return withdrawal


@change
def undo_withdrawal(actor: Actor, withdrawal: Withdrawal, *, reason: str, message: str = "") -> None:
    if withdrawal.undone is not None or withdrawal.running:
        raise Refusal("It is still being carried out, or has been undone already.")
    withdrawal.undone = 0
    withdrawal.save()
    what = f"Restored the results from {spelt(withdrawal.first_day)} to {spelt(withdrawal.last_day)}"
    log(actor, "results.restored", withdrawal, what, reason, message)
    jobs.enqueue("withdrawal", f"{withdrawal.pk}:undo", f"Restore: {withdrawal}")


@jobs.job("withdrawal", locked=False)
def carry_on() -> str:
    """Finishes whatever is under way. Each batch is committed with the count of what is done."""
    for withdrawal in [one for one in Withdrawal.objects.order_by("pk") if one.running]:
        batches = range(withdrawal.progress, len(withdrawal.results), AT_ONCE)
        for _ in progress.through(batches, "Going through the results"):
            _next_batch(withdrawal.pk)
    return "Done."


def _next_batch(pk: int) -> None:
    with one_at_a_time():
        withdrawal = Withdrawal.objects.get(pk=pk)
        if not (some := withdrawal.results[withdrawal.progress :][:AT_ONCE]):
            return
        if withdrawal.undone is None:
            _withdraw(withdrawal, some)
            withdrawal.done += len(some)
        else:
            _restore(withdrawal, some)
            withdrawal.undone += len(some)
        withdrawal.save()


def _withdraw(withdrawal: Withdrawal, some: list[int]) -> None:
    """One that has been corrected since is withdrawn as it now stands."""
    events = dict(Submission.objects.filter(pk__in=some).values_list("pk", "event"))
    posted = dict(Submission.objects.filter(event__in=events.values()).posted().values_list("event", "pk"))
    told = logged_about(withdrawal).earliest("pk").message
    with effects.watching() as taken:
        reverse_results(SYSTEM, list(posted.values()), told, withdrawal)
    if not effects.watched():  # a job has nobody to ask
        keep_titles(SYSTEM, taken.lost_life_titles(), _KEPT)
    log(SYSTEM, "result.reversed", withdrawal, f"Reversed the awards of {number_of(len(posted), 'result')}")


def _restore(withdrawal: Withdrawal, some: list[int]) -> None:
    """Only what this span withdrew, and where nothing has lifted that since."""
    events = Submission.objects.filter(pk__in=some).values("event")
    back = restore_results(
        SYSTEM, list(withdrawal.decisions.in_force().filter(event__in=events)), "Its withdrawal was undone."
    )
    if left := len(some) - back:
        effects.remark(f"Results that do not come back, since their events have had another result or are off: {left}.")
