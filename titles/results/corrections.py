"""Putting posted results right at the desk. Each correction is a new version, so nothing is lost."""

import datetime as dt
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from django.db.models import QuerySet

from registry.core import clock
from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.events.services import check_can_be_held, move_to_day
from registry.events.tables import check_in_use, check_smallest_field, table_label
from registry.intake.decisions import (
    LABELS,
    MENDS,
    NewDecision,
    choices_in,
    edit_of,
    of_edit,
    of_facts,
    store_decisions,
)
from registry.intake.records import Records
from registry.intake.seats import whole_sources
from registry.models import Decision, Event, NamedTable, Seat, Series, Submission
from registry.models.decisions import applying_to
from registry.models.rules import RuleBook
from registry.models.tables import table_columns
from registry.scoring import packing
from registry.scoring.members import account_key, member
from registry.scoring.mends import ChangeNote, Verb, mend, wish
from registry.scoring.moves import move_beside
from registry.scoring.ranking import Entrant, Member, Ranking, Role, Stated, stated_from
from titles.ledger.amendments import Amendment, check_posted, doubts_in, facts_of, repost, scale_now
from titles.ledger.posting import reverse_results
from titles.results.submitting import chosen_answers, store_answers


def _entrant(posted: Submission, number: int) -> Entrant:
    check_posted(posted)
    if (entrant := posted.entrant(number)) is None:
        raise Refusal("This result has no such entrant.")
    return entrant


def _rule(actor: Actor, posted: Submission, *decisions: NewDecision) -> None:
    made = [(posted.event_id, posted.source_id, decision) for decision in decisions]
    store_decisions(actor, posted.event.organiser, made, by_secretary=True)


def _in_force(posted: Submission, verb: str) -> list[Decision]:
    return applying_to(posted.source_id, posted.event.decisions.in_force().filter(verb=verb).with_people())


def _lift(decisions: Iterable[Decision]) -> None:
    """Lifts decisions.

    An organiser's goes with its copy on a waiting correction, whose approval would bring it back.
    """

    def said(one: Decision) -> object:
        people = (frozenset(map(account_key, members)) for members in (one.lineup, one.others))
        return one.verb, one.topic, one.detail, one.value, one.new_id, *people

    keys = [decision.pk for decision in decisions]
    for own in Decision.objects.filter(pk__in=keys, by_secretary=False).with_people():
        later = Decision.objects.filter(event=own.event_id, by_secretary=False, made_on__gt=own.made_on_id).in_force()
        waiting = later.filter(made_on__status=Submission.Status.WAITING)
        keys += [one.pk for one in waiting.with_people() if said(one) == said(own)]
    Decision.objects.filter(pk__in=keys).update(lifted_at=clock.now())


def _amended(actor: Actor, amendment: Amendment, reason: str, what: str, otherwise: str) -> Submission:
    if not (versions := repost(actor, [amendment], reason, what)):
        raise Refusal(otherwise)
    return versions[0]


@change
def disqualify_entrant(actor: Actor, posted: Submission, *, entrant: int, reason: str) -> Submission:
    """Disqualifies the entrant at this position in the file."""
    _rule(actor, posted, NewDecision(Verb.DISQUALIFY, _entrant(posted, entrant).members, entrant))
    return _amended(actor, Amendment(posted), reason, "Disqualified an entrant in", "It is disqualified already.")


@change
def reinstate_entrant(actor: Actor, posted: Submission, *, entrant: int, reason: str) -> Submission:
    """Lifts the entrant's disqualification or, where that is the file's own, overrules the file."""
    members = _entrant(posted, entrant).members
    keys = set(map(account_key, members))
    _lift(
        one
        for one in _in_force(posted, Verb.DISQUALIFY)
        if (one.entrant == entrant if one.made_on_id == posted.source_id else keys & set(map(account_key, one.lineup)))
    )
    if Seat.objects.as_read([posted.source_id]).filter(entrant=entrant, disqualified=True).exists():
        _rule(actor, posted, NewDecision(Verb.REINSTATE, members, entrant))
    otherwise = "That would change nothing. If a ban or an answer disqualifies it, lift the ban or change the answer."
    return _amended(actor, Amendment(posted), reason, "Reinstated an entrant in", otherwise)


@change
def change_place(actor: Actor, posted: Submission, *, entrant: int, move: str, place: int, reason: str) -> Submission:
    """Moves the entrant above, level with or below whoever now has that place in its field."""
    check_posted(posted)
    try:
        edit = move_beside(posted.placings, entrant, move, place)
    except ValueError as why:
        raise Refusal(str(why)) from None
    _rule(actor, posted, of_edit(edit))
    return _amended(actor, Amendment(posted), reason, "Changed a place in", "That would change nothing.")


@change
def move_award(
    actor: Actor, posted: Submission, *, seat: tuple[int, int], player_ref: str, name: str = "", reason: str
) -> Submission:
    """Gives an award to another id. `seat` is the entrant's position in the file, and the member's in the entrant."""
    right = member(player_ref, name)
    if not right.id:
        raise Refusal(f"“{player_ref}” is not an id.")
    if right.role is not Role.PLAYER and not right.doubts:
        raise Refusal(f"“{name or player_ref}” stands for a robot or a fill-in, who earns nothing.")
    typed = Ranking((Entrant(1, (right,)),))
    (right,) = Records(posted.event.organiser).as_known(typed, posted.end_date)[0].entrants[0].members
    known = posted.event.organiser.accounts.filter(key=account_key(right)).first()
    if not (name or known):
        raise Refusal(f"We do not know the id {right.id} at this organiser. Check it, and give the player's name.")
    new = Member(right.id, right.name or (known.name if known else "") or right.id)
    _rule(actor, posted, NewDecision(Verb.IDENTIFY, _entrant(posted, seat[0]).members, *seat, new))
    return _amended(actor, Amendment(posted), reason, "Moved an award to another id in", "It has that id already.")


@change
def settle_doubt(actor: Actor, posted: Submission, *, answers: Mapping[str, str], reason: str) -> Submission:
    """Answers a question about a posted result, or changes an earlier answer."""
    check_posted(posted)
    given = chosen_answers(doubts_in(posted), answers)
    store_answers(actor, posted, given, by_secretary=True)
    changes = [ChangeNote("settled", asked.where, asked.message, answer.label) for asked, answer in given]
    return repost(actor, [Amendment(posted, changes)], reason, "Settled a doubt in")[0]


@change
def restate(
    actor: Actor, posted: Submission, *, end_date: dt.date, boards: int, field_size: int | None = None, reason: str
) -> Submission:
    check_posted(posted)
    before = facts_of(posted).packed()
    given = Stated(end_date=end_date, boards=boards, field_size=field_size).packed()
    if not (new := stated_from({name: value for name, value in given.items() if value != before.get(name)})).given():
        raise Refusal("Those are the facts that it already has.")
    _lift(one for one in _in_force(posted, Decision.Verb.STATE) if one.by_secretary and one.topic in new.given())
    _rule(actor, posted, *(one._replace(detail=str(before.get(one.topic, ""))) for one in of_facts(new)))
    return _restated(actor, posted, new.given(), reason, "Corrected the date, the boards or the size of")


def _restated(actor: Actor, posted: Submission, changed: Mapping[str, Any], reason: str, what: str) -> Submission:
    """Posts a version with the `changed` facts. The event follows its result's date and boards."""
    facts, event = replace(facts_of(posted), **changed), posted.event
    assert facts.end_date
    assert facts.boards
    if facts.end_date != event.end_date:
        move_to_day(event, facts.end_date)
        check_can_be_held(event)
    event.boards = facts.boards
    event.save()
    return repost(actor, [Amendment(posted, (), scale_now(posted, RuleBook(), facts), facts)], reason, what)[0]


def _check_nothing_rests_on(decision: Decision, posted: Submission) -> None:
    """Refuses to lift a mend if another names someone whom only this one puts in the result."""
    found = posted.event.decisions.in_force().filter(verb__in=MENDS).with_people()
    mends = sorted(applying_to(posted.source_id, found), key=lambda one: one.by_secretary)
    if not (others := [one for one in mends if one != decision]):
        return
    source = whole_sources([posted])[posted.pk]

    def placed(decisions: list[Decision]) -> list[Decision]:
        outcomes = mend(source.ranking, [edit_of(one, source) for one in decisions])[1]
        return [one for one, outcome in zip(decisions, outcomes, strict=True) if outcome.placed]

    for one in set(placed(mends)) - {decision, *placed(others)}:
        _, _, who, what = wish(edit_of(one))
        raise Refusal(f"Another decision would no longer find {who} in the result. Lift that one first: “{what}”.")


@change
def lift_decision(actor: Actor, event: Event, *, decision: Decision, reason: str) -> None:
    """Lifts a decision. The posted result is corrected at once, and a withdrawn one comes back."""
    if decision.event != event or decision.lifted_at:
        raise Refusal("That decision has been lifted already, or is about another event.")
    log(actor, "result.lifted", event, f"Lifted a decision about {event.described}", reason, decision=decision.pk)
    if decision.verb == Decision.Verb.WITHDRAW:
        if not restore_results(actor, [decision], reason):
            raise Refusal("This event is off, so its result cannot come back.")
        return
    if decision.verb == Decision.Verb.STATE and event.decisions.in_force().filter(verb="withdraw").exists():
        raise Refusal("This event's result is withdrawn. That can be lifted once a result is posted again.")
    posted, what = event.submissions.posted().first(), "Lifted a decision about"
    if posted and decision.verb in (Verb.IDENTIFY, Verb.ADD):
        _check_nothing_rests_on(decision, posted)
    _lift([decision])
    if posted is None or not applying_to(posted.source_id, [decision]):
        return
    if decision.verb != Decision.Verb.STATE:
        repost(actor, [Amendment(posted)], reason, what)
        return
    fact, left = decision.topic, sorted(_in_force(posted, Decision.Verb.STATE), key=lambda one: one.by_secretary)
    replaced = stated_from({fact: decision.detail} if decision.detail else {})
    sources = (choices_in(left).stated, packing.unpack_facts(posted.file_facts), replaced)
    if not (value := next(filter(None, (getattr(one, fact) for one in sources)), None)) and fact != "field_size":
        raise Refusal(f"The file does not give the {LABELS[fact]}, so that cannot be lifted. Correct it instead.")
    _restated(actor, posted, {fact: value}, reason, what)


def check_span(first_day: dt.date, last_day: dt.date | None) -> None:
    if last_day and last_day < first_day:
        raise Refusal("The last day cannot be before the first.")


@change
def withdraw_posted(actor: Actor, posted: Submission, *, reason: str) -> None:
    check_posted(posted)
    reverse_results(actor, [posted.pk], reason)
    what = f"Withdrew the posted result of {posted.event.described}"
    log(actor, "result.reversed", posted, what, reason, reason)


def restore_results(actor: Actor, withdrawals: Sequence[Decision], reason: str) -> int:
    """Posts withdrawn results again, unless their events are off. Returns how many. Only inside a change."""
    versions = Submission.objects.filter(pk__in=[one.made_on_id for one in withdrawals]).select_related(
        "event__organiser"
    )
    back = [one for one in versions.order_by("event__organiser", "pk") if one.event.live]
    _lift(one for one in withdrawals if one.made_on_id in {version.pk for version in back})
    changes = [ChangeNote("restored", "result", "Withdrawn", "Restored")]
    book = RuleBook()  # the scale may have changed while they were withdrawn
    repost(actor, [Amendment(one, changes, scale_now(one, book)) for one in back], reason, "Restored")
    Event.objects.filter(pk__in=[one.event_id for one in back]).update(reason="")
    return len(back)


def proposed_table(notified: Event | Series) -> list[int] | None:
    """The special table that the organiser asked for, once it has been approved or refused."""
    if notified.status != Event.Status.APPROVED:
        return None
    series = notified.series if isinstance(notified, Event) else None
    table: list[int] | None = notified.proposed_table or (series.proposed_table if series else None)
    return table


def _events_of(notified: Event | Series) -> QuerySet[Event]:
    return notified.events.all() if isinstance(notified, Series) else Event.objects.filter(pk=notified.pk)


def _give_table(actor: Actor, notified: Event | Series, events: QuerySet[Event], reason: str, message: str) -> int:
    """Saves `notified`, gives its table to the events, and scores their posted results again. Returns how many."""
    posted = list(Submission.objects.posted().filter(event__in=events).select_related("event__organiser"))
    events.update(**notified.table_columns)
    notified.save()
    amendments, book = [], RuleBook()
    for one in posted:
        if one.event.special != notified.special:
            note = ChangeNote("table", "table", _table_in_full(one.event), _table_in_full(notified))
            one.event.set_table(notified.table_columns)
            amendments.append(Amendment(one, [note], scale_now(one, book)))
    return len(repost(actor, amendments, reason, "Changed the table of", message))


def _table_in_full(notified: Event | Series) -> str:
    size = notified.smallest_field
    return table_label(notified) + (f", for fields of {size:,} or more" if size else "")


@change
def choose_table(
    actor: Actor,
    notified: Event | Series,
    *,
    table: NamedTable | None,
    smallest_field: int | None = None,
    reason: str,
    message: str = "",
) -> int:
    """Gives an event or a series a named table, allowed or not, or else the standard one.

    Posted results are scored again. Returns how many.
    """
    columns = table_columns(table)
    if table:
        check_in_use(table)
    if smallest_field is not None:
        if table is None:
            raise Refusal("The standard table has no smallest field.")
        check_smallest_field(smallest_field)
        columns["smallest_field"] = smallest_field
    before, events = notified.special, _events_of(notified)
    if notified.has_typed_table:  # so that it can be approved after all
        notified.proposed_table = notified.special_table
    notified.set_table(columns)
    tables = events.values_list("special_table", "table_name", "smallest_field")
    wanted = (notified.special_table, notified.table_name, notified.smallest_field)
    if notified.special == before and all(one == wanted for one in tables):
        raise Refusal("That is the table that it already has.")
    notified.reason = message or notified.reason
    count = _give_table(actor, notified, events, reason, message)
    whose = notified.described if isinstance(notified, Event) else f"the series “{notified}”"
    what = f"Chose the table of {whose}: {_table_in_full(notified)}"
    log(actor, f"{notified._meta.model_name}.table-changed", notified, what, reason, message)
    return count


@change
def change_table(actor: Actor, notified: Event | Series, *, special: bool, reason: str, message: str = "") -> int:
    """Takes back the decision on a special table, and scores posted results again. Returns how many."""
    proposed, kind = proposed_table(notified), notified._meta.model_name
    if not proposed or notified.named_table or special == bool(notified.special_table):
        raise Refusal("There is no such decision on a special table to take back.")
    notified.special_table, notified.reason = proposed if special else None, message
    count = _give_table(actor, notified, _events_of(notified).filter(named_table=None), reason, message)
    what = f"{'Approved' if special else 'Took back'} the special table of "
    what += notified.described if isinstance(notified, Event) else f"the series “{notified}”"
    log(actor, f"{kind}.table-changed", notified, what, reason, message)
    return count
