"""Mends: the edits that a person makes to a ranking, such as a disqualification.

An edit follows the people whom it was made for, through any new reading or version of the file.
"""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

from registry.scoring.members import EMPTY_SEAT, account_key, caseless, label, lineup, member
from registry.scoring.names import name_key
from registry.scoring.packing import digest
from registry.scoring.ranking import Entrant, Member, Ranking, Role
from registry.scoring.wordings import WISHES


class Verb(StrEnum):
    """What a mend does."""

    DISQUALIFY = "disqualify"
    REINSTATE = "reinstate"
    ADD = "add"
    FILL_IN = "fill-in"
    IDENTIFY = "identify"  # the member is the player with this id
    COUNTED = "counted"  # the award is already in their opening balance
    DISTINCT = "distinct"  # the member is none of the known players of that name
    MOVE_UP = "move-up"  # to just above another entrant, unless it is above it already
    TIE = "tie"
    MOVE_DOWN = "move-down"


MOVES = (Verb.MOVE_UP, Verb.TIE, Verb.MOVE_DOWN)
_OF_ENTRANT = (Verb.DISQUALIFY, Verb.REINSTATE, Verb.ADD, *MOVES)


class Beside(NamedTuple):
    """The entrant beside which a move puts its own. It is found again as an edit's own entrant is."""

    entrant: int
    people: tuple[Member, ...]
    where: str = ""

    @classmethod
    def of(cls, number: int, entrant: Entrant) -> "Beside":
        return cls(number, _people(entrant), entrant.where)


class Edit(NamedTuple):
    """One mend of one entrant."""

    verb: str
    entrant: int  # positions in the ranking, from 0
    member: int = 0
    id: str = ""
    name: str = ""
    # Whom it was made for, so that it finds them when their positions change: the entrant's players, and its row.
    people: tuple[Member, ...] = ()
    where: str = ""
    other: Beside | None = None  # only a move has one

    @property
    def new(self) -> Member:
        """The member whom the edit adds, or identifies."""
        return Member(self.id, self.name)

    @property
    def others(self) -> tuple[Member, ...]:
        return self.other.people if self.other else ()

    @property
    def named(self) -> str:
        """Whom its wording names: the new member, or the other entrant of a move."""
        return ", ".join(map(label, self.others or (self.new,)))


class ChangeNote(NamedTuple):
    """Something that was changed, in words, beside what was there before. It is only for showing."""

    code: str
    where: str
    before: str
    after: str


class Outcome(NamedTuple):
    """What came of one edit."""

    placed: Edit | None = None  # with its people as this ranking has them; None if they are not in it
    change: ChangeNote | None = None  # None too if the ranking already says so


def mend(ranking: Ranking, edits: Iterable[Edit]) -> tuple[Ranking, list[Outcome]]:
    """The ranking with the edits made, and what came of each, in their order.

    A move only finds its entrants here: `moves.py` makes it.
    """
    entrants, outcomes = list(ranking.entrants), []
    for edit in edits:
        if (placed := _placed(edit, entrants)) is None:
            outcomes.append(Outcome())
            continue
        before = entrants[placed.entrant]
        if placed.other or _needless(placed, before):
            outcomes.append(Outcome(anchored(placed, before)))
        else:
            entrants[placed.entrant], old, new = edited(before, placed)
            outcomes.append(Outcome(anchored(placed, before), ChangeNote(edit.verb, before.where, old, new)))
    changed = any(outcome.change for outcome in outcomes)
    return (replace(ranking, entrants=tuple(entrants)) if changed else ranking), outcomes


def edited(entrant: Entrant, edit: Edit) -> tuple[Entrant, str, str]:
    """The entrant with the edit made, and how it reads before and after."""
    if edit.verb == Verb.DISQUALIFY:
        return entrant._replace(disqualified=True), f"{lineup(entrant)}, place {entrant.place}", "Disqualified"
    if edit.verb == Verb.REINSTATE:
        return entrant._replace(disqualified=False), f"{lineup(entrant)}, disqualified", f"Place {entrant.place}"
    if edit.verb == Verb.ADD:
        added = member(edit.id, edit.name)
        seats = entrant.members
        seat = seats.index(EMPTY_SEAT) if EMPTY_SEAT in seats else len(seats)
        seated = entrant._replace(members=(*seats[:seat], added, *seats[seat + 1 :]))
        return seated, lineup(entrant), f"Added {label(added)}"
    members = list(entrant.members)
    who = members[edit.member]
    if edit.verb == Verb.FILL_IN:
        members[edit.member], after = who._replace(role=Role.FILL_IN, doubts=()), "A fill-in, who earns nothing"
    elif edit.verb == Verb.COUNTED:
        members[edit.member], after = who._replace(role=Role.COUNTED), "Nothing is posted: it is in the opening balance"
    elif edit.verb == Verb.IDENTIFY:
        # A country in the file belongs to the name beside it.
        new = member(edit.id, edit.name or who.name, "" if edit.name not in ("", who.name) else who.country)
        members[edit.member] = new if who.role is Role.UNNAMED else new._replace(role=who.role, doubts=who.doubts)
        after = f"Is {label(new)}"
    else:
        after = "Is not the known player of that name"
    return entrant._replace(members=tuple(members)), label(who), after


def anchored(edit: Edit, entrant: Entrant) -> Edit:
    """The edit with its entrant's people and row, by which it finds them again."""
    return edit._replace(people=_people(entrant), where=entrant.where)


def without_stale_rows(edit: Edit, entrants: Sequence[Entrant]) -> Edit:
    """The edit without a row that now holds other people, as after a part is replaced. It then seeks its own."""

    def row(number: int, people: tuple[Member, ...], where: str) -> str:
        return (
            where if number < len(entrants) and Beside.of(number, entrants[number]) == (number, people, where) else ""
        )

    other = edit.other and edit.other._replace(where=row(*edit.other))
    return edit._replace(where=row(edit.entrant, edit.people, edit.where), other=other)


def _people(entrant: Entrant) -> tuple[Member, ...]:
    return tuple(who._replace(doubts=()) for who in entrant.members)


def mend_key(edit: Edit) -> str:
    *own, _ = edit._replace(people=())
    return digest(*own, *map(label, (*edit.people, *edit.others)))


def subjects(edit: Edit) -> tuple[Member, ...]:
    """Whom an edit is about: the whole entrant, or one member."""
    return edit.people if edit.verb in _OF_ENTRANT else edit.people[edit.member : edit.member + 1]


def wish(edit: Edit) -> ChangeNote:
    """What an edit asks for, in words, for where it has made no change that could describe it."""
    return ChangeNote(edit.verb, "", ", ".join(map(label, subjects(edit))), WISHES[edit.verb].format(new=edit.named))


def _needless(edit: Edit, entrant: Entrant) -> bool:
    """Whether the entrant already is as the edit would make it."""
    if edit.verb == Verb.ADD:
        return account_key(member(edit.id, edit.name)) in map(account_key, entrant.members)
    if edit.verb == Verb.IDENTIFY:
        return account_key(member(edit.id, edit.name)) == account_key(entrant.members[edit.member])
    return edit.verb != Verb.DISTINCT and edited(entrant, edit)[0] == entrant


def _likeness(meant: Member, who: Member, same_row: bool) -> int:
    """How surely this is the member who was meant, from 0 to 4.

    In the row that the edit was made for, other columns or another encoding may have changed the id or the letters.
    """
    if meant[:2] == who[:2]:
        return 4
    if meant.id and who.id:
        if caseless(meant.id) in (caseless(who.id), caseless(who.name) if same_row else None):
            return 3
        if not same_row:
            return 0
    name = meant.name or meant.id
    if name_key(name) and name_key(name) in (name_key(who.name), name_key(who.id)):
        return 2
    return int(same_row and not name.isascii() and _skeleton(name) == _skeleton(who.name or who.id))


def _skeleton(text: str) -> str:
    return re.sub("[^ -~]", "", text)


def _best(scores: Sequence[int], usual: int = -1) -> int | None:
    """The position of the one highest score. Only the `usual` position can win a tie."""
    top = max(scores, default=0)
    best = [position for position, score in enumerate(scores) if score == top] if top else []
    return best[0] if len(best) == 1 else usual if usual in best else None


def _placed(edit: Edit, entrants: Sequence[Entrant]) -> Edit | None:
    """The edit with the positions that its people have now. None if they are not in the ranking."""
    if not edit.people:
        there = edit.entrant < len(entrants) and edit.member < max(1, len(entrants[edit.entrant].members))
        return edit if there else None
    number = _entrant(edit, entrants)
    if number is not None and edit.other:
        position, people, where = edit.other
        other = _entrant(Edit(edit.verb, position, people=people, where=where), entrants)
        if other is None or other == number or not _ranked_together(entrants[number], entrants[other]):
            return None
        edit = edit._replace(other=Beside.of(other, entrants[other]))
    if number is None or edit.verb in _OF_ENTRANT:
        return None if number is None else edit._replace(entrant=number, member=0)
    members = entrants[number].members
    for meant in _subject(edit):
        if (seat := _best([_likeness(meant, who, bool(edit.where)) for who in members], edit.member)) is not None:
            return edit._replace(entrant=number, member=seat)
    return None


def _ranked_together(one: Entrant, other: Entrant) -> bool:
    return bool(one.place and other.place) and one.field == other.field


def _subject(edit: Edit) -> list[Member]:
    """The member whom an edit is about: as they were, or else as a new file with the right id would list them."""
    return [edit.people[edit.member], *([Member(edit.id, "")] if edit.verb == Verb.IDENTIFY else [])]


def _entrant(edit: Edit, entrants: Sequence[Entrant]) -> int | None:
    """The position of the one entrant that fits the edit's people best."""
    people = [who for who in edit.people if who[:2] != EMPTY_SEAT[:2]]  # an empty seat tells no entrant from another

    def has(entrant: Entrant, meant: Member) -> bool:
        return any(_likeness(meant, who, False) for who in entrant.members)

    def fit(entrant: Entrant) -> int:
        if edit.where and entrant.where != edit.where:
            return 0
        shared = sum(has(entrant, meant) for meant in people)
        if edit.where:
            return shared + 1
        if edit.verb in _OF_ENTRANT:
            return shared if 2 * shared >= len(people) else 0
        return shared + 1 if any(has(entrant, meant) for meant in _subject(edit)) else 0

    return _best([fit(entrant) for entrant in entrants], edit.entrant if edit.where else -1)


def pack_changes(changes: Iterable[ChangeNote]) -> str:
    return json.dumps(list(changes), ensure_ascii=False, separators=(",", ":"))


def unpack_changes(text: str) -> list[ChangeNote]:
    return [ChangeNote(*change) for change in json.loads(text)]
