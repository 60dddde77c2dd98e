"""Works out the signs from the posted results, and keeps what the secretary has dismissed."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict

from django.db.models import Max, Min

from registry.core import bulk, clock, jobs
from registry.core.changes import Actor, change, log, one_at_a_time
from registry.core.refusal import Refusal
from registry.models import Action, Installation, Job, Organiser, Participant, Sign, Submission
from registry.scoring.packing import digest
from registry.scoring.signs import SIGNS, Figures, Outing
from titles.models import Entry

ACCOUNTS_AT_ONCE = 2_000
PAUSE = dt.timedelta(minutes=10)  # between runs, however many results are posted

_CAUSES = ("result.approved", "result.amended", "result.reversed", "results.imported", "player.erased", "signs.figures")
_PLAYED = (
    " FROM registry_appearance a JOIN registry_participant p ON p.id = a.participant_id"
    " WHERE a.role = 'player' AND p.organiser_id = %s AND {}"
)


def figures() -> Figures:
    return Figures(**Installation.get().sign_figures)


def _found(organiser: Organiser, limits: Figures) -> Iterator[tuple[int, str, set[int]]]:
    """An account goes by its first participant."""
    posted = Submission.objects.posted().filter(event__organiser=organiser)
    rows = sorted(
        posted.values_list("end_date", "event__start_time", "event_id", "pk", "boards"),
        key=lambda row: (row[0], row[1] or dt.time.min, row[2]),
    )
    results = {pk: (order, day, event, boards) for order, (day, _, event, pk, boards) in enumerate(rows)}
    first = dict(organiser.participants.values_list("key").annotate(Min("pk")).order_by())
    company: dict[int, str] = {}
    for some in bulk.chunks(results, 500):
        players = defaultdict(set)
        condition, parameters = bulk.among("a.submission_id", some)
        # "+ 0" keeps SQLite on the index of results instead of the organiser's whole list.
        sql = "SELECT a.submission_id, p.key" + _PLAYED.format(condition).replace("organiser_id", "organiser_id + 0")
        for result, key in bulk.fetch(sql, [organiser.pk, *parameters]):
            players[result].add(first[key])
        company |= {result: digest(*sorted(keys)) for result, keys in players.items()}
    for keys in bulk.chunks(first, ACCOUNTS_AT_ONCE):
        awards = Entry.objects.filter(account__organiser=organiser, account__key__in=keys, kind=Entry.Kind.AWARD)
        paid = {
            (key, result): points for key, result, points in awards.values_list("account__key", "submission", "amount")
        }
        outings: dict[str, dict[int, Outing]] = defaultdict(dict)
        condition, parameters = bulk.among("p.key", keys)
        sql = "SELECT p.key, a.submission_id, a.place" + _PLAYED.format(condition)
        for key, result, place in bulk.fetch(sql, [organiser.pk, *parameters]):
            if result in results:
                order, day, event, boards = results[result]
                outings[key][order] = Outing(day, event, boards, place, paid.get((key, result), 0), company[result])
        for key, by_order in outings.items():
            in_order = [by_order[order] for order in sorted(by_order)]
            yield from ((first[key], kind, shown) for kind, sign in SIGNS.items() if (shown := sign(in_order, limits)))


@jobs.job("signs", locked=False, leases=10)
def look_for_signs() -> str:
    with bulk.snapshot():
        limits = figures()
        found = {(who, kind): events for one in Organiser.objects.all() for who, kind, events in _found(one, limits)}
    with one_at_a_time():
        known = {(sign.participant_id, sign.kind): sign for sign in Sign.objects.all()}
        for who, kind in {*known, *found}:
            sign = known.get((who, kind)) or Sign(participant_id=who, kind=kind)
            events = sorted(found.get((who, kind), ()))
            if not (events or sign.dismissed_events):
                sign.delete()
            elif events != sign.events and (sign.pk or Participant.objects.filter(pk=who).exists()):
                sign.events, sign.open = events, bool(set(events) - set(sign.dismissed_events))
                sign.save()
    return f"Open signs: {Sign.objects.filter(open=True).count():,}."


@jobs.planner
def follow_results() -> None:
    last = Job.objects.filter(kind="signs").order_by("pk").last()
    if last and abs(clock.now() - last.created_at) < PAUSE:  # the clock may have been set back
        return
    causes = Action.objects.filter(pk__gt=int(last.key) if last else 0, verb__in=_CAUSES)
    if latest := causes.aggregate(pk=Max("pk"))["pk"]:
        jobs.enqueue("signs", str(latest), "Look for signs of farming")


@change
def dismiss_sign(actor: Actor, sign: Sign, *, seen: str = "", reason: str) -> None:
    """It comes back when another event shows it."""
    if not sign.open:
        raise Refusal("This sign is not open.")
    if seen and seen != digest(*sign.events):
        raise Refusal("The evidence has changed since this page was shown. Please look again.")
    sign.open, sign.dismissed_events = False, sorted({*sign.dismissed_events, *sign.events})
    sign.save()
    log(actor, "signs.dismissed", sign, f"Dismissed a sign of farming: {sign.get_kind_display().lower()}", reason)


@change
def reopen_sign(actor: Actor, sign: Sign, *, reason: str) -> None:
    if sign.open or not sign.events:
        raise Refusal("This sign has not been dismissed, or nothing shows it any more.")
    sign.open, sign.dismissed_events = True, []
    sign.save()
    log(actor, "signs.reopened", sign, f"Reopened a sign of farming: {sign.get_kind_display().lower()}", reason)


@change
def set_figures(actor: Actor, *, reason: str, **given: int) -> None:
    new = Figures(**given)
    if new.streak_wins > new.streak_events:
        raise Refusal("A streak cannot need more wins than it has events.")
    before = asdict(figures())
    Installation.objects.update(sign_figures=asdict(new))
    action = log(actor, "signs.figures", None, "Changed the figures of the signs of farming", reason, before=before)
    jobs.enqueue("signs", str(action.pk), "Look for signs of farming")
