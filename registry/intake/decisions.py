"""What people decide about a file: as plain `Choices`, as `Decision` rows, and as carried over to the next file."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from registry.accounts.accounts import Written, spellings_of, written
from registry.core import clock
from registry.core.changes import Actor
from registry.formats.table.columns import COLUMN_CHOICES
from registry.formats.text import ENCODINGS
from registry.intake.records import Records
from registry.intake.seats import Source
from registry.models import Decision, Event, Named, Organiser, Submission
from registry.models.decisions import answer_key
from registry.scoring.doubts import FIELD_SIZE
from registry.scoring.findings import Finding, question
from registry.scoring.mends import Beside, ChangeNote, Edit, Verb, mend_key, subjects
from registry.scoring.packing import unpack_facts
from registry.scoring.questions import ResultQuestion
from registry.scoring.ranking import Member, Ranking, Reading, Role, Stated, stated_from

COLUMN = "column"  # the one change that is no decision: the organiser's column mapping has it
OF_PARTS = "parts"  # nor is what was said of an event's parts, which they and their plan hold
MENDS = frozenset(Verb)
_STILL_MEANT = ("waiting", "returned", "posted", "corrected")
LABELS = {
    "event": "name of the event",
    "end_date": "end date",
    "kind": "kind",
    "boards": "boards",
    "field_size": "size of the field",
}


@dataclass(frozen=True)
class Choices:
    """What the organiser, or the secretary, says about a file."""

    stated: Stated = field(default_factory=Stated)
    encoding: str = ""
    columns: Mapping[str, str] = field(default_factory=dict)
    edits: tuple[Edit, ...] = ()
    unnotified: bool = False  # it is none of the notified events
    taken_back: tuple[str, ...] = ()  # not to be carried over from the last file: names of facts, and keys
    afresh: bool = False  # nothing is to be carried over
    answers: Mapping[str, str] = field(default_factory=dict)  # by their questions' keys

    def pack(self) -> dict[str, Any]:
        """The choices as JSON can hold them, for a draft."""
        return {**vars(self), "stated": self.stated.packed(), "columns": dict(self.columns)}

    @classmethod
    def unpack(cls, stored: dict[str, Any]) -> "Choices":
        tuples = {
            "edits": tuple(map(_unpack_edit, stored.get("edits", ()))),
            "taken_back": tuple(stored.get("taken_back", ())),
        }
        return cls(**{**stored, **tuples, "stated": stated_from(stored.get("stated", {}))})

    def merged(self, before: "Choices", meanwhile: "Choices") -> "Choices":
        """These choices, which were made from those `before`, with what someone else has changed `meanwhile`."""
        if meanwhile == before:
            return self
        kept = [edit for edit in meanwhile.edits if edit in self.edits or edit not in before.edits]
        new_answers = {key: value for key, value in self.answers.items() if value != before.answers.get(key)}
        return replace(
            meanwhile,
            stated=meanwhile.stated if self.stated == before.stated else self.stated,
            edits=tuple(dict.fromkeys([*kept, *(edit for edit in self.edits if edit not in before.edits)])),
            taken_back=tuple(dict.fromkeys([*meanwhile.taken_back, *self.taken_back])),
            answers={**meanwhile.answers, **new_answers},
        )

    def described(self, otherwise: Ranking) -> Iterator[ChangeNote]:
        """The facts, encoding and columns in words, beside what would count `otherwise`. Edits word themselves."""
        for name, value in self.stated.given().items():
            if (before := getattr(otherwise, name)) != value:
                yield ChangeNote("stated", LABELS[name], str(before or "Not given"), str(value))
        if self.encoding:
            yield ChangeNote("encoding", "encoding", "Worked out", dict(ENCODINGS).get(self.encoding, self.encoding))
        for heading, column in self.columns.items():
            yield ChangeNote(COLUMN, "column", heading, dict(COLUMN_CHOICES).get(column, "Left out"))


def _unpack_edit(stored: list[Any]) -> Edit:
    def members(people: Iterable[Any]) -> tuple[Member, ...]:
        return tuple(Member(who[0], who[1], who[2], Role(who[3])) for who in people)

    edit = Edit(*stored)
    other = edit.other and Beside(edit.other[0], members(edit.other[1]), edit.other[2])
    return edit._replace(people=members(edit.people), other=other)


class NewDecision(NamedTuple):
    """A `Decision` that is not stored yet, with members in the place of spellings."""

    verb: str
    people: tuple[Member, ...] = ()
    entrant: int = 0
    seat: int = 0
    new: Member | None = None
    topic: str = ""
    detail: str = ""
    value: str = ""
    other_entrant: int | None = None
    others: tuple[Member, ...] = ()


def of_edit(edit: Edit) -> NewDecision:
    new = edit.new if edit.verb in (Verb.ADD, Verb.IDENTIFY) else None
    other = edit.other.entrant if edit.other else None
    return NewDecision(
        str(edit.verb), edit.people, edit.entrant, edit.member, new, other_entrant=other, others=edit.others
    )


def of_answer(asked: ResultQuestion, value: str) -> NewDecision:
    return NewDecision(Decision.Verb.ANSWER.value, asked.people, topic=asked.code, detail=asked.subject, value=value)


def of_facts(stated: Stated, in_file: Ranking | None = None) -> Iterator[NewDecision]:
    """A decision for each stated fact, but for what the file says itself."""
    for name, value in stated.given().items():
        if in_file is None or value != getattr(in_file, name):
            yield NewDecision(Decision.Verb.STATE.value, topic=name, value=str(value))


def store_decisions(
    actor: Actor, organiser: Organiser, decisions: Sequence[tuple[int, int, NewDecision]], **columns: Any
) -> None:
    """Writes decisions, each after the keys of its event and of the version that it is made on. Only in a change."""
    named = {written(who): None for *_, one in decisions for who in (*one.people, *one.others, one.new) if who}
    spelling = spellings_of(organiser, named)
    for event, made_on, one in decisions:
        own = {name: value for name, value in one._asdict().items() if name not in ("people", "others", "new")}
        own |= {"new_id": one.new and spelling[written(one.new)], "made_at": clock.now(), "made_by": actor.name}
        decision = Decision.objects.create(event_id=event, made_on_id=made_on, **own, **columns)
        store_people(decision, spelling, one.people, one.others)


def store_people(
    decision: Decision, spelling: Mapping[Written, int], people: Sequence[Member], others: Sequence[Member]
) -> None:
    """Writes whom a decision names, given the key of each one's `spelling`."""
    Named.objects.bulk_create(
        Named(decision=decision, spelling_id=spelling[written(who)], other=other)
        for other, members in ((False, people), (True, others))
        for who in members
    )


def subjects_of(decision: Decision) -> tuple[Member, ...]:
    """Whom a decision is about: its whole entrant, both entrants of a move, or the one member that a mend changes."""
    return (*subjects(edit_of(decision)), *decision.others) if decision.verb in MENDS else decision.lineup


def edit_of(decision: Decision, source: Source | None = None) -> Edit:
    """A stored mend as an edit. In the file that it was made on it knows its row; in others it seeks its people."""
    new = decision.new.member if decision.new else Member("", "")
    other = Beside(0, decision.others) if decision.others else None
    edit = Edit(decision.verb, 0, decision.seat, new.id, new.name, decision.lineup, other=other)
    if source is None or source.pk != decision.made_on_id:
        return edit
    if decision.other_entrant is not None:
        position = source.numbers.index(decision.other_entrant)
        edit = edit._replace(other=Beside(position, decision.others, source.ranking.entrants[position].where))
    position = source.numbers.index(decision.entrant)
    return edit._replace(entrant=position, where=source.ranking.entrants[position].where)


def choices_in(decisions: Iterable[Decision], source: Source | None = None) -> Choices:
    """Stored decisions as plain values. Of two that disagree, the later stands."""
    facts, encoding, edits, answers = {}, "", [], {}
    for one in decisions:
        if one.verb in MENDS:
            edits.append(edit_of(one, source))
        elif one.verb == Decision.Verb.STATE:
            facts[one.topic] = one.value
        elif one.verb == Decision.Verb.ANSWER:
            answers[answer_key(one)] = one.value
        elif one.verb == Decision.Verb.ENCODING:
            encoding = one.value
    return Choices(stated_from(facts), encoding, edits=tuple(edits), answers=answers)


def last_sent(records: Records, event: Event | None) -> Submission | None:
    """The latest version that came from a file. Beside a posted result, one that was turned down is passed over."""
    posted = event is not None and event.result == Event.Result.POSTED
    versions = [one for one in records.versions(event) if not one.by_staff]
    return next((one for one in reversed(versions) if not posted or one.status in _STILL_MEANT), None)


def carried_over(
    choices: Choices, records: Records, event: Event | None, reading: Reading, last: Submission | None = None
) -> Choices:
    """Adds what the organiser chose for the event's `last` file, unless they have taken it back.

    A stated fact holds while the file still says what it replaced. For the field's size, see `earlier_field_size`.
    """
    if choices.afresh or not (last := last or last_sent(records, event)):
        return choices
    made = [one for one in records.decisions(event) if not one.by_secretary and one.made_on_id == last.source_id]
    earlier, said = choices_in(made), unpack_facts(last.file_facts)
    stated = {
        name: value
        for name, value in earlier.stated.given().items()
        if name not in (*choices.taken_back, "field_size")
        and (getattr(reading.ranking, name, None) or None) in (None, getattr(said, name))
    }
    unsure = any(found.code.startswith("encoding-") for found in reading.findings)
    return replace(
        choices,
        stated=Stated(**stated | choices.stated.given()),
        encoding=choices.encoding or (earlier.encoding if unsure and "encoding" not in choices.taken_back else ""),
        edits=(*(edit for edit in earlier.edits if mend_key(edit) not in choices.taken_back), *choices.edits),
        answers={key: value for key, value in earlier.answers.items() if key not in choices.taken_back}
        | dict(choices.answers),
    )


def key_to_take_back(decision: Decision) -> str:
    """What stands for a decision in `Choices.taken_back`."""
    if decision.verb in MENDS:
        return mend_key(edit_of(decision))
    return answer_key(decision) if decision.verb == Decision.Verb.ANSWER else decision.topic or "encoding"


def earlier_field_size(
    choices: Choices, last: Submission | None, places_digest: str, found: list[Finding]
) -> tuple[Choices, list[Finding]]:
    """Carries a stated size over to the very same ranking. Another may list the whole field, so it is asked."""
    size = last and last.stated.get("field_size")
    if not (last and size) or choices.afresh or choices.stated.field_size or "field_size" in choices.taken_back:
        return choices, found
    if places_digest == last.places_digest:
        return replace(choices, stated=replace(choices.stated, field_size=size)), found
    if any(one.code == FIELD_SIZE for one in found):
        return choices, found
    return choices, [*found, question(FIELD_SIZE, wording="earlier", version=last.version, numbers=[size])]
