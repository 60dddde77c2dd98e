"""The entrants of a USEBIO event, gathered from its sessions and sections."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from registry.formats import cells
from registry.formats.cells import BadCell
from registry.formats.finishing import PHANTOM_ONLY
from registry.formats.places import Standing, standing
from registry.formats.safe_xml import Element, children, text_of
from registry.formats.statuses import as_absent, as_no_show, unusual, with_status
from registry.formats.usebio.players import Seat, board_count, people, seats_of
from registry.formats.usebio.sessions import in_order
from registry.scoring import limits
from registry.scoring.findings import Report, Unreadable, too_many_entrants, too_many_players
from registry.scoring.lexicon import OUT, SEATS
from registry.scoring.members import EMPTY_SEAT, account_key, is_phantom, with_stated_role
from registry.scoring.ranking import Doubt, Entrant, Kind, Member, Role, Unsure
from registry.scoring.text import clean, excerpt

_KINDS = {"TEAM": Kind.TEAMS, "PAIR": Kind.PAIRS, "PLAYER": Kind.INDIVIDUAL}
_SEATS = {"N": "NS", "E": "EW"}
_SEAT_IN_NUMBER = re.compile(r"(?<![A-Z])(?:NS|EW)(?![A-Z])")
_STATUSES = ("STATUS", "NOTES", "NOTE", "COMMENT", "REMARKS")
_MOST_LISTINGS = 3 * limits.ENTRANTS  # an entrant can be listed once for each session


class Listing(NamedTuple):
    """One mention of an entrant."""

    element: Element
    scope: Element  # the event, session or section whose list it is in
    number: str
    seat: str
    boards: int | None
    seats: list[Seat]
    entrant: Entrant
    status: str


@dataclass(slots=True)
class Entry:
    entrant: Entrant
    listings: list[Listing]


def read_entries(event: Element, report: Report) -> tuple[Kind, list[Entry]]:
    lists = list(event.iter("PARTICIPANTS"))
    tag = next((t for t in _KINDS if any(next(found.iterchildren(t), None) is not None for found in lists)), "")
    if not tag:
        raise Unreadable("no-ranking", "The file lists no entrants. Export it again once the event is scored.")
    _check_size(lists, tag)
    listed = [(found, _listings(found, tag, report)) for found in lists]
    # A ranking of the whole event outranks its sessions', and a session's outranks its sections'.
    ranked = {listings[0].scope for _, listings in listed if any(x.entrant.place for x in listings)}
    placed = bool(ranked)
    ranked = ranked or {listings[0].scope for _, listings in listed if any(x.entrant.score for x in listings)}
    sessions: dict[Element | None, list[Listing]] = {}
    outranked: list[Listing] = []
    for found, listings in listed:
        above = list(found.iterancestors())
        empty_shell = ranked and above[0] not in ranked and any(above[0] in s.iterancestors() for s in ranked)
        if empty_shell or ranked.intersection(above[1:]):
            outranked += listings
        else:
            sessions.setdefault(next((a for a in above if a.tag == "SESSION"), None), []).extend(listings)
    if ranked and not placed and len(sessions) > 1:
        message = "The file has a score for each session, but no places. Export it again with the overall ranking."
        raise Unreadable("no-ranking", message)
    order = [*([None] if None in sessions else []), *in_order([key for key in sessions if key is not None])]
    entries = _finished(_across_sessions([sessions[key] for key in order], report), outranked, report)
    if len(entries) > limits.ENTRANTS:
        raise too_many_entrants()
    alone = all(len(entry.entrant.members) == 1 for entry in entries)
    individual = alone and event.get("EVENT_TYPE", "").upper().startswith("INDIVIDUAL")
    return Kind.INDIVIDUAL if individual else _KINDS[tag], entries


def _check_size(lists: list[Element], tag: str) -> None:
    if len(lists) > 2_000:
        raise Unreadable("xml-too-big", "The file has far more sections than any event.")
    sizes = [sum(1 for _ in found.iterchildren(tag)) for found in lists]
    if max(sizes) > limits.ENTRANTS or sum(sizes) > _MOST_LISTINGS:
        raise too_many_entrants()
    if sum(1 for found in lists for _ in found.iter("PLAYER")) > limits.MENTIONS:
        raise Unreadable("xml-too-big", f"The file lists more than {limits.MENTIONS:,} players.")
    if any(sum(1 for _ in found.iter("PLAYER")) > limits.PLAYERS for found in lists):
        raise too_many_players()


def _listings(participants: Element, tag: str, report: Report) -> list[Listing]:
    above = list(participants.iterancestors())
    winners = next(filter(None, (text_of(element, "WINNER_TYPE") for element in above)), "")
    two_fields = tag == "PAIR" and cells.whole_number(winners) == 2
    listings = []
    for element in participants.iterchildren(tag):
        values = children(element)
        number = clean(element.get("TEAM_ID") or values.get(f"{tag}_NUMBER") or values.get("TEAM_ID", ""))
        where = f"line {element.sourceline}" + (f" ({tag.lower()} {number[:20]})" if number else "")
        written = values.get("PLACE", "").strip()
        status = clean(next(filter(None, map(values.get, _STATUSES)), ""))
        out, stands = bool(OUT.within(values.get("STATUS", ""))) if status else False, Standing()
        try:
            stands = standing("" if written in ("0", "=") else written)
        except BadCell as fault:
            if not out:
                report.error(fault.code, str(fault), where, text=excerpt(written))
        seat = _seat(values.get("DIRECTION", ""), number) or stands.seat
        boards = board_count(values.get("BOARDS_PLAYED", ""))
        seats = seats_of(element, boards)
        team = clean(element.get("TEAM_NAME") or values.get("TEAM_NAME", ""))
        score = clean(values.get("PERCENTAGE") or values.get("TOTAL_SCORE", ""))
        members = tuple([seat.who for seat in seats])
        field = seat if two_fields or (stands.seat and not winners) else ""
        entrant = Entrant(stands.place, members, where, field, team, score, out or stands.out)
        listings.append(Listing(element, above[0], number, seat, boards, seats, entrant, "" if out else status))
    return listings


def _seat(direction: str, number: str) -> str:
    seat = SEATS(direction) or _SEATS.get(direction.strip().upper(), "")
    if not seat and (match := _SEAT_IN_NUMBER.search(number.upper())):
        return match[0]
    return seat


def _across_sessions(sessions: list[list[Listing]], report: Report) -> list[Entry]:
    if len(sessions) == 1:
        return [Entry(listing.entrant, [listing]) for listing in sessions[0]]
    entries: dict[object, Entry] = {}
    changed = False
    for listings in sessions:
        seen: Counter[object] = Counter()
        for listing in listings:
            # Pairs get new numbers in each session, whereas teams keep theirs and change their players.
            team = listing.element.tag == "TEAM" and (listing.entrant.team.casefold() or listing.number)
            who = team or frozenset(map(account_key, listing.entrant.members))
            seen[who] += 1
            entry = entries.setdefault((who, seen[who]), Entry(listing.entrant, []))
            entry.listings.append(listing)
            if listing.entrant.place or listing.entrant.disqualified:
                changed |= entry.entrant.place not in (None, listing.entrant.place)
                entry.entrant = listing.entrant
    if changed:
        report.question("last-session")
    _doubt_part_timers(list(entries.values()), sessions)
    return list(entries.values())


def _doubt_part_timers(entries: list[Entry], sessions: list[list[Listing]]) -> None:
    """An entrant that the last ranking lacks has withdrawn, unless it only stood in."""
    ranked = [{x.element for x in listings} for listings in sessions if any(x.entrant.place for x in listings)]
    played = [[any(x.element in session for x in entry.listings) for session in ranked] for entry in entries]
    if not any(map(all, played)):
        return  # these are separate rankings
    late = {entry.listings[0].number for entry, own in zip(entries, played, strict=True) if not own[0]} - {""}
    for entry, own in zip(entries, played, strict=True):
        if any(own) and not all(own) and not entry.entrant.disqualified:
            doubt = Doubt(Unsure.ENTRANT, f"it is in only {sum(own)} of the {len(own)} sessions")
            entrant = entry.entrant._replace(doubts=(doubt,))
            if not own[-1] and entry.listings[-1].number in late:  # it kept their seats
                entrant = entrant._replace(
                    members=tuple(with_stated_role(who, Role.FILL_IN) for who in entrant.members)
                )
            entry.entrant = entrant if own[-1] else entrant._replace(place=None, disqualified=True)


def _finished(entries: list[Entry], outranked: list[Listing], report: Report) -> list[Entry]:
    """Without phantoms, and with each team's players listed once."""
    others: dict[str, list[Listing]] = {}
    for listing in outranked:
        others.setdefault(listing.number, []).append(listing)
    numbers = Counter(entry.listings[0].number for entry in entries)
    # Some programs write 0 for everyone's boards.
    counted = any(seat.boards != 0 for entry in entries for x in entry.listings for seat in x.seats)
    kept, statuses = [], unusual([entry.listings[-1].status for entry in entries])
    for entry in entries:
        entrant, first = entry.entrant, entry.listings[0]
        seats = first.seats
        if first.element.tag == "TEAM" or len(entry.listings) > 1 or not seats:
            more = others.get(first.number, []) if first.number and numbers[first.number] == 1 else []
            more = [x for x in more if not seats or _overlap(x, first)]
            seats = people([listing.seats for listing in entry.listings + more])
        idle = counted and bool(seats) and all(seat.boards == 0 for seat in seats)
        if _is_phantom(entrant, first, seats):
            if entrant.place is None and not seats:
                continue
            entry.entrant = entrant._replace(members=PHANTOM_ONLY)
        elif idle:
            entry.entrant = as_no_show(entrant._replace(members=tuple(seat.who for seat in seats)))
        elif not (entrant.doubts and entrant.disqualified) and (
            seats is not first.seats or any(seat.boards == 0 for seat in seats)
        ):
            members = tuple(_marked(seat, counted, entrant.where, report) for seat in seats)
            entry.entrant = entrant._replace(members=members)
        if first.element.tag == "PAIR" and entry.entrant.members is not PHANTOM_ONLY and not idle:
            empty = min(2, len(first.element.findall("PLAYER"))) - len(seats)
            entry.entrant = entry.entrant._replace(members=entry.entrant.members + (EMPTY_SEAT,) * empty)
        if (status := entry.listings[-1].status) in statuses:
            entry.entrant = with_status(entry.entrant, status, report)
        kept.append(entry)
    return kept


def _overlap(one: Listing, other: Listing) -> bool:
    return not {*map(account_key, one.entrant.members)}.isdisjoint(map(account_key, other.entrant.members))


def _is_phantom(entrant: Entrant, listing: Listing, seats: list[Seat]) -> bool:
    if seats:
        named = all(seat.who.role is Role.FILL_IN and is_phantom(seat.who.name) for seat in seats)
        return named and (len(seats) > 1 or not seats[0].who.doubts)
    # Nameless entrants with a place and a score did play: the checks ask who they are.
    scored = bool(listing.boards or entrant.score.strip("0.,%"))
    return (
        (entrant.place is None and not entrant.score.strip("0.,%"))
        or listing.boards == 0
        or is_phantom(entrant.team)
        or not scored
    )


def _marked(seat: Seat, counted: bool, where: str, report: Report) -> Member:
    if counted and seat.boards == 0 and seat.who.role is Role.PLAYER:
        return as_absent(seat.who, where, report)
    return seat.who
