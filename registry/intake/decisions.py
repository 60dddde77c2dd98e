"""Between the rows of decisions and the plain values that scoring takes."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from registry.accounts.spellings import spellings_of, written
from registry.core import clock
from registry.core.changes import Actor
from registry.intake.choices import Choices
from registry.intake.sources import Source
from registry.models import Decision, Named, Organiser
from registry.scoring.doubts import key_of_question
from registry.scoring.edits import Edit, Verb
from registry.scoring.questions import Question
from registry.scoring.ranking import Member, Ranking
from registry.scoring.result import Stated, stated_from

MENDS = frozenset(Verb)


class NewDecision(NamedTuple):
    """As `Decision`, with members in the place of spellings."""

    verb: str
    people: tuple[Member, ...] = ()
    entrant: int = 0
    seat: int = 0
    new: Member | None = None
    topic: str = ""
    detail: str = ""
    value: str = ""


def of_edit(edit: Edit) -> NewDecision:
    new = edit.new if edit.verb in (Verb.ADD, Verb.IDENTIFY) else None
    return NewDecision(str(edit.verb), edit.people, edit.entrant, edit.member, new)


def of_answer(asked: Question, value: str) -> NewDecision:
    return NewDecision(Decision.Verb.ANSWER.value, asked.people, topic=asked.code, detail=asked.subject, value=value)


def of_facts(stated: Stated, in_file: Ranking | None = None) -> Iterator[NewDecision]:
    """Leaves out what the file says itself."""
    for name, value in stated.given().items():
        if in_file is None or value != getattr(in_file, name):
            yield NewDecision(Decision.Verb.STATE.value, topic=name, value=str(value))


def keep_decisions(
    actor: Actor, organiser: Organiser, decisions: Sequence[tuple[int, int, NewDecision]], **columns: Any
) -> None:
    """Each with the keys of its event and of the version that it is made on. Only inside a change."""
    named = {written(who): None for *_, one in decisions for who in (*one.people, one.new) if who}
    spelling = spellings_of(organiser, named)
    for event, made_on, one in decisions:
        own = {name: value for name, value in one._asdict().items() if name not in ("people", "new")}
        own |= {"new_id": one.new and spelling[written(one.new)], "made_at": clock.now(), "made_by": actor.name}
        decision = Decision.objects.create(event_id=event, made_on_id=made_on, **own, **columns)
        Named.objects.bulk_create([Named(decision=decision, spelling_id=spelling[written(who)]) for who in one.people])


def answer_key(decision: Decision) -> str:
    """From its people as they are now, so that it outlasts a new id."""
    return key_of_question(decision.topic, decision.detail, decision.lineup)


def edit_of(decision: Decision, source: Source | None = None) -> Edit:
    """In the file that it was made on, it knows its row. In any other it looks for its people."""
    new = decision.new.member if decision.new else Member("", "")
    edit = Edit(decision.verb, 0, decision.seat, new.id, new.name, decision.lineup)
    if source is None or source.pk != decision.made_on_id:
        return edit
    position = source.numbers.index(decision.entrant)
    return edit._replace(entrant=position, where=source.ranking.entrants[position].where)


def choices_in(decisions: Iterable[Decision], source: Source | None = None) -> Choices:
    """Of two that disagree, the later stands."""
    by_verb: dict[str, list[Decision]] = {verb: [] for verb in ("state", "encoding", "answer", "withdraw", "mend")}
    for decision in decisions:
        by_verb["mend" if decision.verb in MENDS else decision.verb].append(decision)
    return Choices(
        stated=stated_from({one.topic: one.value for one in by_verb["state"]}),
        encoding="".join(one.value for one in by_verb["encoding"][-1:]),
        edits=tuple(edit_of(one, source) for one in by_verb["mend"]),
        answers={answer_key(one): one.value for one in by_verb["answer"]},
    )
