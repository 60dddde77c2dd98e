"""Withdrawing a span of an organiser's results, and undoing that. Each is one change: all of it, or none."""

import datetime as dt
from collections.abc import Iterator

from registry.core import bulk, jobs, progress
from registry.core.changes import SYSTEM, Actor, change, log
from registry.core.refusal import Refusal
from registry.models import Organiser, Submission, Withdrawal
from registry.models.log import logged_about
from registry.scoring.dates import spelt
from registry.templatetags.words import number_of
from titles.ledger.amendments import RESULTS_AT_ONCE
from titles.ledger.posting import reverse_results
from titles.results.corrections import check_span, restore_results
from titles.standings import effects
from titles.standings.life_titles import keep_titles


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
