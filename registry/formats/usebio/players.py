"""The players of one USEBIO entrant."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from registry.formats.cells import whole_number
from registry.formats.safe_xml import Element, children, text_of
from registry.formats.statuses import as_note, in_role
from registry.scoring.members import account_key, caseless, member
from registry.scoring.ranking import Member, Role
from registry.scoring.text import clean


class Seat(NamedTuple):
    """One mention of a player."""

    who: Member
    boards: int | None  # None where the file does not say
    holder: Element | None  # the pair or team that mentions them


def board_count(text: str) -> int | None:
    return whole_number(text) if text else None


def seats_of(element: Element, boards: int | None) -> list[Seat]:
    """`element` is a PLAYER, a PAIR or a TEAM, and `boards` its own count. Blank players are left out."""
    seats = []
    for player in element.iter("PLAYER"):
        values = children(player)
        name = clean(values.get("PLAYER_NAME", ""))
        who = member(clean(values.get("NATIONAL_ID_NUMBER", "")), name, clean(values.get("COUNTRY", "")))
        if who.id or who.name:
            if role := clean(values.get("ROLE") or values.get("STATUS", "")):
                who = in_role(who._replace(name=f"{who.name} ({note})") if (note := as_note(role)) else who, role)
            holder, played = player.getparent(), board_count(values.get("BOARDS_PLAYED", ""))
            if played is None and holder is not None:
                if holder is not element:
                    played = board_count(text_of(holder, "BOARDS_PLAYED"))
                elif element.tag == "PAIR" or boards == 0:
                    played = boards
            seats.append(Seat(who, played, holder))
    return seats


def people(listings: Sequence[Sequence[Seat]]) -> list[Seat]:
    """Each player once, with their boards added up: one player can be in several pairs and sessions."""
    ids: dict[str, set[str]] = defaultdict(set)
    for seat in chain.from_iterable(listings):
        if seat.who.id:
            ids[caseless(seat.who.name)].add(account_key(seat.who))
    found: dict[object, Seat] = {}
    for seats in listings:
        mentions: Counter[object] = Counter()
        for seat in seats:
            who = seat.who
            # A second mention may lack the id.
            same_name = set() if who.id else ids[caseless(who.name)]
            account = min(same_name) if len(same_name) == 1 else account_key(who)
            # A team can have two robots, and a pair two people of one name.
            within = (account, seat.holder if who.role is Role.PLAYER else None)
            mentions[within] += 1
            key = (account, 1 if who.id and who.role is Role.PLAYER else mentions[within])
            if earlier := found.get(key):
                seat = Seat(earlier.who if earlier.who.id else who, _added(earlier, seat), seat.holder)
            found[key] = seat
    return list(found.values())


def _added(first: Seat, second: Seat) -> int | None:
    total = (first.boards or 0) + (second.boards or 0)
    # A team's roster says nothing about who played, but a pair without a count may have.
    unknown = [s for s in (first, second) if s.boards is None and s.holder is not None and s.holder.tag == "PAIR"]
    return total or (None if unknown or first.boards is second.boards is None else 0)
