"""Putting posted results right at the desk. Each correction is a new version, so nothing is lost."""

import datetime as dt
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain

from registry.core import bulk, progress
from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.models import Appearance, Event, Player, Submission
from registry.models.answers import keep_answers
from registry.models.events import event_key
from registry.models.rules import RuleBook
from registry.players.appearances import participants_of
from registry.scoring import dates, packing
from registry.scoring.awards import place_entrants
from registry.scoring.dates import spelt
from registry.scoring.edits import Change, Edit, Verb
from registry.scoring.members import account_key, member
from registry.scoring.questions import Question, left_unasked
from registry.services import events
from registry.services.answers import picked
from registry.services.feed import note_results
from registry.templatetags.words import number_of
from titles import standings
from titles.ledger import entries
from titles.ledger.amendments import (
    Amendment,
    Batch,
    as_posted,
    checked_batches,
    edited,
    post_batches,
    repost,
    scale_now,
)
from titles.ledger.batches import RESULTS_AT_ONCE, in_batches
from titles.ledger.foresight import foresee_results
from titles.ledger.scales import compared
from titles.openings.overlap import leave_out_counted
from titles.services.linking import current
from titles.services.years import catch_up
from titles.standings import effects

_LOOKED_THROUGH_IN_A_REQUEST = 10_000


@change
def disqualify_entrant(actor: Actor, posted: Submission, *, entrant: int, reason: str) -> Submission:
    amendment = edited(posted, [Edit(Verb.DISQUALIFY, entrant)])
    return repost(actor, [amendment], reason, "Disqualified an entrant in")[0]


@change
def reinstate_entrant(actor: Actor, posted: Submission, *, entrant: int, reason: str) -> Submission:
    amendment = edited(posted, [Edit(Verb.REINSTATE, entrant)])
    return repost(actor, [amendment], reason, "Reinstated an entrant in")[0]


@change
def move_award(
    actor: Actor, posted: Submission, *, seat: tuple[int, int], player_ref: str, name: str = "", reason: str
) -> Submission:
    """`seat` is the entrant's position in the ranking, and the member's in the entrant."""
    right = member(player_ref, name)
    if not right.id:
        raise Refusal(f"“{player_ref}” is not an id.")
    known = posted.event.organiser.accounts.filter(key=account_key(right)).first()
    if not (name or known):
        raise Refusal(f"We do not know the id {right.id} at this organiser. Check it, and give the player's name.")
    edit = Edit(Verb.IDENTIFY, *seat, right.id, name or (known.name if known else "") or right.id)
    return repost(actor, [edited(posted, [edit])], reason, "Moved an award to another id in")[0]


def doubts_left(posted: Submission) -> list[Question]:
    return left_unasked(posted.ranking, lambda ranking: place_entrants(ranking.entrants, posted.scale))


@change
def settle_doubt(actor: Actor, posted: Submission, *, answers: Mapping[str, str], reason: str) -> Submission:
    amendment = edited(posted, [])
    picked(doubts_left(posted), answers)
    keep_answers(posted.event, answers, by_secretary=True)
    return repost(actor, [amendment], reason, "Settled a doubt in")[0]


@change
def restate(actor: Actor, posted: Submission, *, end_date: dt.date, boards: int, reason: str) -> Submission:
    ranking, event = replace(as_posted(posted), end_date=end_date, boards=boards), posted.event
    pairs = (("end date", posted.end_date, end_date), ("boards", posted.boards, boards))
    changes = [Change("stated", label, str(old), str(new)) for label, old, new in pairs if old != new]
    if not changes:
        raise Refusal("Those are the date and the boards that it already has.")
    if end_date != event.end_date:
        shift = end_date - event.end_date
        event.starts_at, event.ends_at = (moment and moment + shift for moment in (event.starts_at, event.ends_at))
        event.end_date, event.deadline = end_date, dates.deadline(end_date, event.time_zone)
        event.key = event_key(event.event_id, event.name, end_date, event.start_time)
        events.check_can_be_held(event)
    event.boards = boards
    event.save()
    amendment = Amendment(posted, ranking, scale_now(event, ranking, RuleBook()), changes)
    return repost(actor, [amendment], reason, "Corrected the date or the boards of")[0]


def check_span(first_day: dt.date, last_day: dt.date | None) -> None:
    if last_day and last_day < first_day:
        raise Refusal("The last day cannot be before the first.")


def _ban(player: Player, first_day: dt.date, last_day: dt.date) -> list[Batch]:
    """All are checked before any is posted, so the preview, which only reads, warns of just what the change does."""

    def amendments() -> Iterator[Amendment]:
        accounts = set(player.accounts.values_list("organiser", "key"))
        played = Appearance.objects.filter(
            participant__in=participants_of(player),
            submission__status=Submission.Status.POSTED,
            submission__end_date__range=(first_day, last_day),
        ).order_by("participant__organiser", "submission_id")
        sizes = dict(played.values_list("submission", "submission__entrants"))
        for posted in chain.from_iterable(in_batches(sizes, "Checking the results")):
            keys = {key for organiser, key in accounts if organiser == posted.event.organiser_id}
            entrants = enumerate(posted.ranking.entrants)
            theirs = [n for n, e in entrants if not e.disqualified and keys & set(map(account_key, e.members))]
            if theirs:
                effects.note_corrected(posted.pk)
                yield edited(posted, [Edit(Verb.DISQUALIFY, number) for number in theirs])

    check_span(first_day, last_day)
    batches = list(checked_batches(amendments()))
    count = _corrected(batches)
    effects.remark(
        f"Posted results that it corrects: {count}. Any other result of those dates that names them is held."
    )
    return batches


def _corrected(batches: list[Batch]) -> int:
    return sum(len(batch.results) for batch in batches)


def foresee_disqualification(actor: Actor, player: Player, *, first_day: dt.date, last_day: dt.date, **_: str) -> int:
    batches = _ban(current(player), first_day, last_day)
    foresee_results((batch.organiser, batch.results) for batch in batches)
    return _corrected(batches)


@change
def disqualify_player(
    actor: Actor, player: Player, *, first_day: dt.date, last_day: dt.date, reason: str, message: str = ""
) -> int:
    """Disqualifies every entrant that the player was part of. Returns the number of events."""
    player = current(player)
    batches = _ban(player, first_day, last_day)
    count = _corrected(batches)
    each = progress.through(batches, "Correcting the results", long=count > RESULTS_AT_ONCE)
    post_batches(actor, each, reason, "Disqualified an entrant in", message)
    player.own_accounts.get().bans.create(first_day=first_day, last_day=last_day)
    what = f"Disqualified player {player.pk} from {number_of(count, 'event')}, {spelt(first_day)} to {spelt(last_day)}"
    log(actor, "player.disqualified", player, what, reason)
    return count


@change
def recalculate(actor: Actor, *, first_day: dt.date, last_day: dt.date | None = None, reason: str) -> int:
    """Scores posted results again by the rules and opening balances now on file. Returns how many changed."""
    check_span(first_day, last_day)
    span = Submission.objects.posted().filter(end_date__range=(first_day, last_day or dates.LATEST))
    left_out = set(span.filter(packed_changes__contains=f'"{Verb.COUNTED}"').values_list("pk", flat=True))
    rows, sizes, scales = list(compared(span.order_by("event__organiser", "pk"))), {}, {}
    for one in progress.through(rows, "Looking through the results", long=len(rows) > _LOOKED_THROUGH_IN_A_REQUEST):
        if one.outdated or one.pk in left_out:
            sizes[one.pk], scales[one.pk] = one.entrants, one.scale

    def amendments() -> Iterator[Amendment]:
        for some in in_batches(sizes, "Scoring the results again"):
            same = []
            for posted in some:
                ranking, scale = posted.ranking, scales[posted.pk]
                if posted.pk in left_out:
                    ranking = leave_out_counted(posted.event.organiser, ranking, scale, posted.end_date)[0]
                if place_entrants(ranking.entrants, scale) != posted.placings:
                    changes = [Change("rules", "rules", "As they were when it was posted", "As now set for its date")]
                    effects.note_corrected(posted.pk)
                    yield Amendment(posted, as_posted(posted), scale, changes)
                else:  # nobody's points change today, but a later amendment must use the new rules
                    same.append((packing.pack_scale(scale), posted.pk))
            bulk.execute_many("UPDATE registry_submission SET packed_scale = %s WHERE id = %s", same)

    count = len(repost(actor, amendments(), reason, "Recalculated", "It was scored again by the rules for its date."))
    log(actor, "rules.recalculated", None, f"Recalculated results from {spelt(first_day)}: {count} changed", reason)
    return count


@change
def withdraw_posted(actor: Actor, posted: Submission, *, reason: str) -> None:
    as_posted(posted)
    reverse_results([posted.pk], reason)
    what = f"Withdrew the posted result of {events.described(posted.event)}"
    log(actor, "result.reversed", posted, what, reason, reason)


def reverse_results(posted: list[int], message: str) -> None:
    """The organiser reads the `message`. Only inside a change."""
    catch_up()
    Submission.objects.filter(pk__in=posted).update(status=Submission.Status.REVERSED)
    theirs = Event.objects.filter(pk__in=list(Submission.objects.filter(pk__in=posted).values_list("event", flat=True)))
    theirs.update(result=Event.Result.WITHDRAWN, reason=message)
    theirs.filter(submissions__status=Submission.Status.WAITING).update(result=Event.Result.WAITING)
    note_results("result.reversed", posted)
    standings.refresh(entries.reverse(posted))
