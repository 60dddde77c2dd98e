"""The entrants of a USEBIO event and their players, gathered from its sessions and sections."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from registry.formats import dates
from registry.formats.cells import parsed, whole_number
from registry.formats.finishing import PHANTOM_ONLY, are_phantoms
from registry.formats.markup import Element, children, text_of
from registry.formats.places import WrittenPlace, written_place
from registry.formats.statuses import as_absent, as_no_show, as_note, in_role, unusual, with_status
from registry.scoring import limits
from registry.scoring.findings import Report, Unreadable, too_many_entrants, too_many_players
from registry.scoring.lexicon import OUT, SEATS
from registry.scoring.members import EMPTY_SEAT, account_key, caseless, is_phantom, member, with_stated_role
from registry.scoring.ranking import Doubt, Entrant, Kind, Member, Role, Unsure
from registry.scoring.text import clean

_KINDS = {"TEAM": Kind.TEAMS, "PAIR": Kind.PAIRS, "PLAYER": Kind.INDIVIDUAL}
_SEATS = {"N": "NS", "E": "EW"}
_SEAT_IN_NUMBER = re.compile(r"(?<![A-Z])(?:NS|EW)(?![A-Z])")
_STATUSES = ("STATUS", "NOTES", "NOTE", "COMMENT", "REMARKS")
_MOST_LISTINGS = 3 * limits.ENTRANTS  # an entrant can be listed once for each session


class Mention(NamedTuple):
    """One mention of a player."""

    who: Member
    boards: int | None  # None where the file does not say
    holder: Element | None  # the pair or team that mentions them


class EntrantListing(NamedTuple):
    """One mention of an entrant."""

    element: Element
    scope: Element  # the event, session or section whose list it is in
    number: str
    seat: str
    boards: int | None
    players: list[Mention]
    entrant: Entrant
    status: str


@dataclass(slots=True)
class UsebioEntrant:
    """An entrant, with each mention of it in the sessions."""

    entrant: Entrant
    listings: list[EntrantListing]


def read_entrants(event: Element, report: Report) -> tuple[Kind, list[UsebioEntrant]]:
    """The kind of event, and its entrants. Raises `Unreadable`."""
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
    sessions: dict[Element | None, list[EntrantListing]] = {}
    outranked: list[EntrantListing] = []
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
    order = [*([None] if None in sessions else []), *_in_order([key for key in sessions if key is not None])]
    entries = _finished(_across_sessions([sessions[key] for key in order], report), outranked, report)
    alone = all(len(entry.entrant.members) == 1 for entry in entries)
    individual = alone and event.get("EVENT_TYPE", "").upper().startswith("INDIVIDUAL")
    return Kind.INDIVIDUAL if individual else _KINDS[tag], entries


def _in_order(sessions: Sequence[Element]) -> list[Element]:
    """The sessions by date, and then by id. Each of those counts only if every session has one."""
    ordered = list(sessions)
    for key in (_number, _day):
        keys = {session: key(session) for session in ordered}
        if None not in keys.values():
            ordered.sort(key=lambda session: keys[session] or 0)
    return ordered


def _number(session: Element) -> int | None:
    written = session.get("SESSION_ID") or text_of(session, "SESSION_ID") or text_of(session, "SESSION_NUMBER")
    digits = "".join(filter(str.isdecimal, written))[:18]
    return int(digits) if digits else None


def _day(session: Element) -> int | None:
    day = dates.read_day_first(text_of(session, "DATE"), Report())
    return day.toordinal() if day else None


def _check_size(lists: list[Element], tag: str) -> None:
    """Refuses far too many entrants or players before any is read. The exact count comes later, for every format."""
    if len(lists) > 2_000:
        raise Unreadable("xml-too-big", "The file has far more sections than any event.")
    sizes = [sum(1 for _ in found.iterchildren(tag)) for found in lists]
    if max(sizes) > limits.ENTRANTS or sum(sizes) > _MOST_LISTINGS:
        raise too_many_entrants()
    players = [sum(1 for _ in found.iter("PLAYER")) for found in lists]
    if sum(players) > limits.MENTIONS:
        raise Unreadable("xml-too-big", f"The file lists more than {limits.MENTIONS:,} players.")
    if max(players) > limits.PLAYERS:
        raise too_many_players()


def _listings(participants: Element, tag: str, report: Report) -> list[EntrantListing]:
    above = list(participants.iterancestors())
    winners = next(filter(None, (text_of(element, "WINNER_TYPE") for element in above)), "")
    two_fields = tag == "PAIR" and whole_number(winners) == 2
    listings = []
    for element in participants.iterchildren(tag):
        values = children(element)
        number = clean(element.get("TEAM_ID") or values.get(f"{tag}_NUMBER") or values.get("TEAM_ID", ""))
        where = f"line {element.sourceline}" + (f" ({tag.lower()} {number[:20]})" if number else "")
        written = values.get("PLACE", "").strip()
        status = clean(next(filter(None, map(values.get, _STATUSES)), ""))
        out = bool(status and OUT.within(values.get("STATUS", "")))  # then its place need be none
        stands = parsed(
            written_place, "" if written == "0" else written, Report() if out else report, where, WrittenPlace()
        )
        seat = _seat(values.get("DIRECTION", ""), number) or stands.seat
        boards = whole_number(values.get("BOARDS_PLAYED", ""))
        players = _mentions_in(element, boards)
        team = clean(element.get("TEAM_NAME") or values.get("TEAM_NAME", ""))
        score = clean(values.get("PERCENTAGE") or values.get("TOTAL_SCORE", ""))
        members = tuple([mention.who for mention in players])
        field = seat if two_fields or (stands.seat and not winners) else ""
        entrant = Entrant(stands.place, members, where, field, team, score, out or stands.out)
        listings.append(
            EntrantListing(element, above[0], number, seat, boards, players, entrant, "" if out else status)
        )
    return listings


def _seat(direction: str, number: str) -> str:
    seat = SEATS(direction) or _SEATS.get(direction.strip().upper(), "")
    if not seat and (match := _SEAT_IN_NUMBER.search(number.upper())):
        return match[0]
    return seat


def _across_sessions(sessions: list[list[EntrantListing]], report: Report) -> list[UsebioEntrant]:
    """Each entrant once, with the place of the last session that gives it one."""
    if len(sessions) == 1:
        return [UsebioEntrant(listing.entrant, [listing]) for listing in sessions[0]]
    entries: dict[object, UsebioEntrant] = {}
    changed = False
    for listings in sessions:
        seen: Counter[object] = Counter()
        for listing in listings:
            # Pairs get new numbers in each session, whereas teams keep theirs and change their players.
            team = listing.element.tag == "TEAM" and (listing.entrant.team.casefold() or listing.number)
            who = team or frozenset(map(account_key, listing.entrant.members))
            seen[who] += 1
            entry = entries.setdefault((who, seen[who]), UsebioEntrant(listing.entrant, []))
            entry.listings.append(listing)
            if listing.entrant.place or listing.entrant.disqualified:
                changed |= entry.entrant.place not in (None, listing.entrant.place)
                entry.entrant = listing.entrant
    if changed:
        report.question("last-session")
    _doubt_part_timers(list(entries.values()), sessions)
    return list(entries.values())


def _doubt_part_timers(entries: list[UsebioEntrant], sessions: list[list[EntrantListing]]) -> None:
    """Doubts each entrant that is not in every session. One that the last lacks has withdrawn, or only stood in."""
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


def _finished(entries: list[UsebioEntrant], outranked: list[EntrantListing], report: Report) -> list[UsebioEntrant]:
    """The entries with each one's players listed once, and with phantoms, no-shows and statuses marked."""
    others: dict[str, list[EntrantListing]] = defaultdict(list)
    for listing in outranked:
        others[listing.number].append(listing)
    numbers = Counter(entry.listings[0].number for entry in entries)
    # Some programs write 0 for everyone's boards.
    counted = any(mention.boards != 0 for entry in entries for x in entry.listings for mention in x.players)
    entered, statuses = [], unusual([entry.listings[-1].status for entry in entries])
    for entry in entries:
        entrant, first = entry.entrant, entry.listings[0]
        players = _players_of(entry, others[first.number] if first.number and numbers[first.number] == 1 else [])
        if not _is_phantom(entrant, first, players):
            entrant = _with_players(entrant, first.element, players, counted, report)
        elif entrant.place or players:
            entrant = entrant._replace(members=PHANTOM_ONLY)
        else:
            continue
        status = entry.listings[-1].status
        entered.append(
            UsebioEntrant(with_status(entrant, status, report) if status in statuses else entrant, entry.listings)
        )
    return entered


def _players_of(entry: UsebioEntrant, outranked: list[EntrantListing]) -> list[Mention]:
    """An entrant's players, from all its listings and the `outranked` ones of its number, which may name more."""
    first = entry.listings[0]
    if first.players and first.element.tag != "TEAM" and len(entry.listings) == 1:
        return first.players
    own = set(map(account_key, first.entrant.members))
    more = [x for x in outranked if not own or not own.isdisjoint(map(account_key, x.entrant.members))]
    return _each_player_once([listing.players for listing in entry.listings + more])


def _with_players(entrant: Entrant, element: Element, players: list[Mention], counted: bool, report: Report) -> Entrant:
    """The entrant with these players as its members. If the file has `counted` boards, 0 marks one who played none."""
    if counted and players and all(mention.boards == 0 for mention in players):
        return as_no_show(entrant._replace(members=tuple(mention.who for mention in players)))
    members = entrant.members
    if not (entrant.doubts and entrant.disqualified):  # or else `_doubt_part_timers` has settled their roles
        members = tuple(_marked(mention, counted, entrant.where, report) for mention in players)
    empty_seats = min(2, len(element.findall("PLAYER"))) - len(players) if element.tag == "PAIR" else 0
    return entrant._replace(members=members + (EMPTY_SEAT,) * empty_seats)


def _is_phantom(entrant: Entrant, listing: EntrantListing, players: list[Mention]) -> bool:
    if players:
        return are_phantoms([mention.who for mention in players])
    # A nameless entrant with a score, or with a place and boards, did play: the checks ask who it is.
    played = entrant.score.strip("0.,%") or (entrant.place and listing.boards)
    return not played or listing.boards == 0 or is_phantom(entrant.team)


def _marked(mention: Mention, counted: bool, where: str, report: Report) -> Member:
    if counted and mention.boards == 0 and mention.who.role is Role.PLAYER:
        return as_absent(mention.who, where, report)
    return mention.who


def _mentions_in(element: Element, boards: int | None) -> list[Mention]:
    """The players of a PLAYER, a PAIR or a TEAM, without blank ones. `boards` is the element's own count."""
    players = []
    for player in element.iter("PLAYER"):
        values = children(player)
        name = clean(values.get("PLAYER_NAME", ""))
        who = member(clean(values.get("NATIONAL_ID_NUMBER", "")), name, clean(values.get("COUNTRY", "")))
        if who.id or who.name:
            if role := clean(values.get("ROLE") or values.get("STATUS", "")):
                who = in_role(who._replace(name=f"{who.name} ({note})") if (note := as_note(role)) else who, role)
            holder, played = player.getparent(), whole_number(values.get("BOARDS_PLAYED", ""))
            if played is None and holder is not None:
                if holder is not element:
                    played = whole_number(text_of(holder, "BOARDS_PLAYED"))
                elif element.tag == "PAIR" or boards == 0:
                    played = boards
            players.append(Mention(who, played, holder))
    return players


def _each_player_once(listings: Sequence[Sequence[Mention]]) -> list[Mention]:
    """Each player once, with their boards added up: one player can be in several pairs and sessions."""
    ids: dict[str, set[str]] = defaultdict(set)
    for mention in chain.from_iterable(listings):
        if mention.who.id:
            ids[caseless(mention.who.name)].add(account_key(mention.who))
    found: dict[object, Mention] = {}
    for players in listings:
        times: Counter[object] = Counter()
        for mention in players:
            who = mention.who
            # A second mention may lack the id.
            same_name = set() if who.id else ids[caseless(who.name)]
            account = min(same_name) if len(same_name) == 1 else account_key(who)
            # A team can have two robots, and a pair two people of one name.
            within = (account, mention.holder if who.role is Role.PLAYER else None)
            times[within] += 1
            key = (account, 1 if who.id and who.role is Role.PLAYER else times[within])
            if earlier := found.get(key):
                mention = Mention(earlier.who if earlier.who.id else who, _added(earlier, mention), mention.holder)
            found[key] = mention
    return list(found.values())


def _added(first: Mention, second: Mention) -> int | None:
    total = (first.boards or 0) + (second.boards or 0)
    # A team's roster says nothing about who played, but a pair without a count may have.
    unknown = [s for s in (first, second) if s.boards is None and s.holder is not None and s.holder.tag == "PAIR"]
    return total or (None if unknown or first.boards is second.boards is None else 0)
