"""An organiser's mends follow the people whom they were made for, through any new reading or version of the file."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from registry.scoring.edits import Change, Edit, Verb, edited, label
from registry.scoring.members import account_key, caseless, member
from registry.scoring.names import name_key
from registry.scoring.packing import digest
from registry.scoring.ranking import Entrant, Member, Ranking, Role

_OF_ENTRANT = (Verb.DISQUALIFY, Verb.REINSTATE, Verb.ADD)
_WISHES: dict[str, str] = {
    Verb.DISQUALIFY: "Disqualified",
    Verb.REINSTATE: "Not disqualified",
    Verb.ADD: "Added {}",
    Verb.FILL_IN: "A fill-in, who earns nothing",
    Verb.IDENTIFY: "Is {}",
    Verb.DISTINCT: "Is not the known player of that name",
}


class Mended(NamedTuple):
    ranking: Ranking
    made: list[tuple[Edit, Change]]
    needless: list[Edit]  # the file already says so
    unplaced: list[Edit]  # their people are not in the file


def anchored(edit: Edit, entrant: Entrant) -> Edit:
    return edit._replace(people=tuple(map(label, entrant.members)), where=entrant.where)


def mend_key(edit: Edit) -> str:
    return digest(*edit)


def wish(edit: Edit) -> Change:
    """What it asks for, where it makes no change that could describe it."""
    who = ", ".join(edit.people if edit.verb in _OF_ENTRANT else edit.people[edit.member : edit.member + 1])
    return Change(edit.verb, "", who, _WISHES.get(edit.verb, "").format(label(Member(edit.id, edit.name))))


def mend(ranking: Ranking, edits: Iterable[Edit]) -> Mended:
    entrants, mended = list(ranking.entrants), Mended(ranking, [], [], [])
    for edit in edits:
        placed = _placed(edit, entrants)
        if placed is None:
            mended.unplaced.append(edit)
        elif _needless(placed, before := entrants[placed.entrant]):
            mended.needless.append(edit)
        else:
            entrants[placed.entrant], old, new = edited(before, placed)
            mended.made.append((edit, Change(edit.verb, before.where, old, new)))
    return mended._replace(ranking=replace(ranking, entrants=tuple(entrants))) if mended.made else mended


def _needless(edit: Edit, entrant: Entrant) -> bool:
    if edit.verb == Verb.ADD:
        return account_key(member(edit.id, edit.name)) in map(account_key, entrant.members)
    if edit.verb == Verb.IDENTIFY:
        return account_key(member(edit.id, edit.name)) == account_key(entrant.members[edit.member])
    return edit.verb != Verb.DISTINCT and edited(entrant, edit)[0] == entrant


def _unlabelled(text: str) -> tuple[str, str] | None:
    """The id and the name. A label that has only one of them does not say which."""
    match = re.fullmatch(r"(.+) \(([^()]+)\)", text)
    return (match[2], match[1]) if match else None


def _likeness(text: str, who: Member, same_row: bool) -> int:
    """In the row that it was made for, other columns or another encoding may have changed the id or the letters."""
    if text == label(who):
        return 4
    both = _unlabelled(text)
    player_id, name = both or (text, text)
    if who.id and caseless(player_id) in (caseless(who.id), caseless(who.name) if same_row else None):
        return 3
    if both and who.id and not same_row:
        return 0
    if name_key(name) and name_key(name) in (name_key(who.name), name_key(who.id)):
        return 2
    return int(same_row and not text.isascii() and _skeleton(name) == _skeleton(who.name or who.id))


def _skeleton(text: str) -> str:
    return re.sub("[^ -~]", "", text)


def _best(scores: Sequence[int], usual: int = -1) -> int | None:
    """The position of the one highest score. Only the `usual` position can win a tie."""
    top = max(scores, default=0)
    best = [position for position, score in enumerate(scores) if score == top] if top else []
    return best[0] if len(best) == 1 else usual if usual in best else None


def _placed(edit: Edit, entrants: Sequence[Entrant]) -> Edit | None:
    """With the positions that its people have now."""
    if not edit.people:
        there = edit.entrant < len(entrants) and edit.member < max(1, len(entrants[edit.entrant].members))
        return edit if there else None
    number = _entrant(edit, entrants)
    if number is None or edit.verb in _OF_ENTRANT:
        return None if number is None else edit._replace(entrant=number, member=0)
    members = entrants[number].members
    for text in _subject(edit):
        if (seat := _best([_likeness(text, who, bool(edit.where)) for who in members], edit.member)) is not None:
            return edit._replace(entrant=number, member=seat)
    return None


def _subject(edit: Edit) -> list[str]:
    """As they were, or else as a new version that has the right id would list them."""
    return [edit.people[edit.member], *([edit.id] if edit.verb == Verb.IDENTIFY else [])]


def _entrant(edit: Edit, entrants: Sequence[Entrant]) -> int | None:
    def has(entrant: Entrant, text: str) -> bool:
        return any(_likeness(text, who, False) for who in entrant.members)

    def fit(entrant: Entrant) -> int:
        if edit.where and entrant.where != edit.where:
            return 0
        shared = sum(has(entrant, text) for text in edit.people)
        if edit.where:
            return shared + 1
        if edit.verb in _OF_ENTRANT:
            return shared if 2 * shared >= len(edit.people) else 0
        return shared + 1 if any(has(entrant, text) for text in _subject(edit)) else 0

    return _best([fit(entrant) for entrant in entrants], edit.entrant if edit.where else -1)


def mends_in(ranking: Ranking, changes: Sequence[Change]) -> list[Edit]:
    """The mends that gave a stored version its `ranking`, found by taking its `changes` back, last first."""
    rows: dict[str, list[list[Member]]] = {}
    for entrant in ranking.entrants:
        rows.setdefault(entrant.where, []).append(list(entrant.members))
    made = [change for change in reversed(changes) if change.code in _WISHES]
    return [next(_taken_back(change, rows.get(change.where, []))) for change in made][::-1]


def _taken_back(change: Change, lineups: list[list[Member]]) -> Iterator[Edit]:
    verb = change.code
    for members in lineups:
        labels = [label(who) for who in members]
        if verb in (Verb.DISQUALIFY, Verb.REINSTATE) and change.before.startswith(", ".join(labels)):
            yield Edit(verb, 0, people=tuple(labels))
        for seat, who in reversed(list(enumerate(members))):
            if verb in (Verb.FILL_IN, Verb.DISTINCT) and labels[seat] == change.before:
                if verb == Verb.DISTINCT or who.role is Role.FILL_IN:
                    members[seat] = who._replace(role=Role.PLAYER) if verb == Verb.FILL_IN else who
                    yield Edit(verb, 0, seat, people=tuple(labels))
            elif verb == Verb.ADD and change.after == _WISHES[verb].format(labels[seat]):
                del members[seat], labels[seat]
                yield Edit(verb, 0, 0, who.id, who.name, tuple(labels))
            elif verb == Verb.IDENTIFY and change.after == _WISHES[verb].format(labels[seat]):
                labels[seat], members[seat] = change.before, who._replace(id="", name=change.before)
                yield Edit(verb, 0, seat, who.id, who.name, tuple(labels))
    # An erasure has reworded it. It will find nobody, and the organiser is told so.
    yield Edit(verb, 0, people=(change.before,))
