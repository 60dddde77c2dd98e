"""USEBIO XML, versions 1.0 to 1.3: an event's facts, and its boards, which must often be counted from its results."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, cast

from registry.formats import dates, facts
from registry.formats.cells import BadCell, read_boards, whole_number
from registry.formats.markup import Element, children, parse_xml, text_of
from registry.formats.places import ranked_by_groups
from registry.formats.source import SourceFile
from registry.formats.usebio.entrants import EntrantListing, UsebioEntrant, read_entrants
from registry.scoring import limits
from registry.scoring.doubts import BOARDS, INTERIM
from registry.scoring.findings import Report, Unreadable
from registry.scoring.members import is_phantom
from registry.scoring.ranking import Entrant, Kind, Ranking, Reading, Unit
from registry.scoring.text import clean

_MOST_DATES = 1000
_COUNTS = {Kind.PAIRS: "PAIRS", Kind.TEAMS: "TEAMS", Kind.INDIVIDUAL: "PLAYERS"}
_SIDES = {
    "NS_PAIR_NUMBER": "NS",
    "EW_PAIR_NUMBER": "EW",
    "N_PLAYER_NUMBER": "NS",
    "S_PLAYER_NUMBER": "NS",
    "E_PLAYER_NUMBER": "EW",
    "W_PLAYER_NUMBER": "EW",
}
_RESULTS = ("SCORE", "CONTRACT", "NS_SCORE", "EW_SCORE", "NS_MATCH_POINTS", "EW_MATCH_POINTS")
_UNPLAYED = f"descendant::TRAVELLER_LINE[not({' or '.join(f'{tag}/text()' for tag in _RESULTS)})]"

Tally = Counter[tuple[str, str]]  # boards, by an entrant's number and seat


class _Match(NamedTuple):
    round: object
    one: str  # the numbers of its two sides
    other: str
    boards: int  # 0 where the file does not say


def read(source: SourceFile) -> Iterator[Reading]:
    root = parse_xml(source.text())
    if _plain(root.tag) != "USEBIO":
        return
    if root.find("EVENT") is None:
        for element in root.iter("*"):
            element.tag = _plain(element.tag)
    events = root.findall("EVENT")
    if not events:
        raise Unreadable("no-ranking", "The file has no event in it. Export the results, not the hands.")
    if len(events) > 1 and not source.many:
        named = events[: facts.EVENTS_NAMED + 1]
        raise facts.several_events([(_facts(event, Report()), f"line {event.sourceline}") for event in named])
    yield from facts.each_event(events, _read_event)


def _plain(tag: str) -> str:
    """A tag in capitals, without its namespace."""
    return tag.rpartition("}")[2].upper()


def _facts(event: Element, report: Report) -> Ranking:
    """The event's name, id and end date, which is the last of its own date and its sessions'."""
    lines = {date.text or "": date.sourceline for path in ("DATE", "SESSION/DATE") for date in event.iterfind(path)}
    if len(lines) > _MOST_DATES:
        raise Unreadable("xml-too-big", "The file has far more dates than any event.")
    days = [dates.read_day_first(text, report, f"line {line}") for text, line in lines.items()]
    event_id = text_of(event, "EVENT_IDENTIFIER") or text_of(event, "EVENT_ID") or clean(event.get("EVENT_ID", ""))
    return Ranking((), text_of(event, "EVENT_DESCRIPTION"), event_id, max(filter(None, days), default=None))


def _read_event(event: Element, report: Report) -> Ranking:
    ranking = _facts(event, report)
    kind, entries = read_entrants(event, report)
    entrants = tuple(entry.entrant for entry in entries)
    _check_one_ranking(entrants, [entry.listings[-1] for entry in entries], report)
    _check_header(event, kind, entrants, report)
    try:
        ranking = replace(ranking, boards=_boards(event, entries, report))
    except BadCell as fault:
        report.error(fault.code, str(fault))
    percent = any(text_of(entry.listings[-1].element, "PERCENTAGE") for entry in entries[:3])
    return replace(ranking, entrants=entrants, kind=kind, unit=Unit.PERCENT if percent else None)


def _check_one_ranking(entrants: Sequence[Entrant], listings: list[EntrantListing], report: Report) -> None:
    """Refuses sections or seats that each have their own 1st, 2nd and 3rd, which would otherwise pass for ties."""
    sections, seats = [listing.scope for listing in listings], [(listing.scope, listing.seat) for listing in listings]
    for labels, what in ((sections, "each section or session"), (seats, "North-South and East-West")):
        if ranked_by_groups(entrants, labels):
            report.error(
                "places-restart",
                f"The file has separate places for {what}, but describes one ranking. "
                "Export it with overall places or, for two fields, as a two-winner event.",
            )
            return


def _check_header(event: Element, kind: Kind, listed: Sequence[Entrant], report: Report) -> None:
    """Asks if the header counts more entrants or sessions than the file holds."""
    sessions = event.findall("SESSION")
    each = [_stated(part, _COUNTS[kind], whole_number, sum) or 0 for part in sessions or [event]]
    facts.check_entrants(whole_number(text_of(event, _COUNTS[kind])) or max(each), listed, report)
    counted = whole_number(text_of(event, "SESSION_COUNT")) or 0
    held = sum(1 for s in sessions if next(s.iter("PARTICIPANTS", "BOARD", "MATCH"), None) is not None) or 1
    if counted > held:
        report.question(INTERIM, wording="held", sessions=counted, held=held)
    elif text_of(event, "MPS_AWARDED_FLAG").upper() in ("N", "NO"):
        report.question(INTERIM, wording="no-points")


def _stated(
    part: Element, tag: str, read: Callable[[str], int | None], sections: Callable[[Iterable[int]], int]
) -> int | None:
    """A session's own count, or else what its sections' make together."""
    return read(text_of(part, tag)) or sections([read(text_of(s, tag)) or 0 for s in part.iter("SECTION")] or [0])


def _boards(event: Element, entries: list[UsebioEntrant], report: Report) -> int | None:
    """The event's own count, or else its sessions' added up, held against what was played. Raises `BadCell`."""
    each = [_stated(part, "BOARDS_PLAYED", read_boards, max) for part in event.findall("SESSION") or [event]]
    own, total = read_boards(text_of(event, "BOARDS_PLAYED")), sum(filter(None, each)) if all(each) else None
    if own and total and own != total:
        report.question(BOARDS, wording="sessions", numbers=[own, total])
    stated = own or total
    if stated and (played := _own_counts(entries)):
        return facts.boards_played(stated, played, report)
    shown = _most_boards_played(event, entries)
    if stated and shown and shown < stated and _has_every_match(event, len(entries), stated):
        return facts.boards_played(stated, shown, report)
    facts.check_boards(stated, shown, report)
    return stated or shown


def _most_boards_played(event: Element, entries: list[UsebioEntrant]) -> int | None:
    """The most that anyone played, by their own counts, else matches, else travellers. None if none can be trusted."""
    most = max(map(_own_count, entries), default=0)
    if not most and (most := _counted(event, entries, in_matches=True)):
        return most if most <= limits.BOARDS else None
    most = most or _counted(event, entries, in_matches=False) or max(map(_pairs_count, entries), default=0)
    return most if 0 < most <= (_boards_in_file(event) or limits.BOARDS) else None


def _own_counts(entries: list[UsebioEntrant]) -> int | None:
    """The highest of the entrants' own counts, if each has one wherever it is listed."""
    if any(listing.boards is None for entry in entries for listing in entry.listings if listing.players):
        return None
    return max(map(_own_count, entries), default=None)


def _has_every_match(event: Element, entrants: int, boards: int) -> bool:
    """Whether the rounds add up to `boards`, and at most one entrant is missing from each."""
    rounds: dict[object, dict[frozenset[str], int]] = defaultdict(dict)
    for match in _matches(event, event):
        rounds[match.round][frozenset((match.one, match.other))] = match.boards
    whole = all(len(matches) >= entrants // 2 for matches in rounds.values())
    return whole and sum(max(matches.values()) for matches in rounds.values()) == boards


def _own_count(entry: UsebioEntrant) -> int:
    return sum(listing.boards or 0 for listing in entry.listings)


def _pairs_count(entry: UsebioEntrant) -> int:
    """A team's boards by its pairs' counts, two of which play each. Four pairs may be a team of eight: no count."""
    total = 0
    for listing in entry.listings:
        counts = [whole_number(text_of(pair, "BOARDS_PLAYED")) for pair in listing.element.iterchildren("PAIR")]
        if len(counts) not in (2, 3) or None in counts:
            return 0
        total += sum(filter(None, counts)) // 2
    return total


def _boards_in_file(event: Element) -> int:
    """The number of different boards, or 0 if unknown. Sessions and rounds may use the same numbers again."""
    boards: set[object] = set()
    parts: dict[Element | None, object] = {}
    for board in event.iter("BOARD"):
        parent = board.getparent()
        if parent is None or parent.tag == "HANDSET":
            continue
        if parent not in parts:
            in_round = (text_of(parent, "ROUND_NUMBER") or parent) if parent.tag == "MATCH" else ""
            parts[parent] = (next(board.iterancestors("SESSION"), None), in_round)
        boards.add((parts[parent], text_of(board, "BOARD_NUMBER") or board))
    ranged = any(next(m.iterchildren("BOARD"), None) is None for m in event.iter("MATCH"))
    return 0 if ranged and any(p is not None and p.tag == "MATCH" for p in parts) else len(boards)


def _counted(event: Element, entries: list[UsebioEntrant], in_matches: bool) -> int:
    """The most boards that any entrant has in the matches, or else on the travellers."""
    tag = "MATCH" if in_matches else "TRAVELLER_LINE"
    if next(event.iter(tag), None) is None:
        return 0
    # A section's entrants are counted in their own section, since numbers start again in the next.
    homes: dict[Element, Element] = {}
    listed: dict[Element, list[EntrantListing]] = defaultdict(list)
    for listing in (listing for entry in entries for listing in entry.listings):
        if listing.scope not in homes:
            around = (listing.scope, *listing.scope.iterancestors())
            homes[listing.scope] = next(e for e in around if next(e.iter(tag), None) is not None)
        listed[homes[listing.scope]].append(listing)
    played: dict[Element, int] = {}
    for home, listings in listed.items():
        absent = {_key(x.number) for x in listings if all(is_phantom(s.who.name) for s in x.players)}
        tally = _in_matches(home, event, absent) if in_matches else _on_travellers(home, absent)
        numbers = Counter(_key(listing.number) for listing in listings)
        seats = Counter((_key(listing.number), listing.seat) for listing in listings)
        for listing in listings:
            number = _key(listing.number)
            if numbers[number] == 1:
                played[listing.element] = tally[number, "NS"] + tally[number, "EW"]
            elif seats[number, listing.seat] == 1:
                played[listing.element] = tally[number, listing.seat]
    return max((sum(played.get(x.element, 0) for x in entry.listings) for entry in entries), default=0)


def _key(number: str | None) -> str:
    return (number or "").strip().lstrip("0").upper()


def _on_travellers(scope: Element, absent: set[str]) -> Tally:
    """Counts the lines that have a result, and somebody on each side."""
    tally: Tally = Counter()
    for tag, seat in _SIDES.items():
        for number, count in Counter([element.text for element in scope.iter(tag)]).items():
            tally[_key(number), seat] += count
        if tag == "EW_PAIR_NUMBER" and tally:
            break
    # Lines without a result, and those against nobody, are few: it is quicker to take them off again.
    unplayed = set(cast(list[Element], scope.xpath(_UNPLAYED)))
    nobody = {number for number, _ in tally if number in absent or _is_bye(number)}
    if nobody:
        unplayed.update(side.getparent() for side in scope.iter(*_SIDES) if _key(side.text) in nobody)  # type: ignore[misc]
    for line in unplayed:
        tally.subtract((_key(side.text), _SIDES[side.tag]) for side in line.iterchildren(*_SIDES))
    return tally


def _is_bye(number: str) -> bool:
    return number in ("", "-", "-1") or is_phantom(number)


def _in_matches(scope: Element, event: Element, absent: set[str]) -> Tally:
    played: dict[object, _Match] = {}
    met: Counter[object] = Counter()
    for match in _matches(scope, event):
        if absent.isdisjoint((match.one, match.other)):
            if not match.boards:
                return Counter()  # a total that leaves out a match would be too low
            # Some programs list a match twice, once from each side.
            met[match[:3]] += 1
            played.setdefault((match.round, frozenset((match.one, match.other)), met[match[:3]]), match)
    tally: Tally = Counter()
    for match in played.values():
        tally.update({(match.one, "NS"): match.boards, (match.other, "EW"): match.boards})
    return tally


def _matches(scope: Element, event: Element) -> Iterator[_Match]:
    """The matches within `scope`, without the byes."""
    usual = whole_number(text_of(event, "BOARDS_PER_MATCH") or text_of(event, "BOARDS_PER_ROUND"))
    for match in scope.iter("MATCH"):
        values = children(match)
        one = _key(values.get("TEAM") or values.get("NS_PAIR_NUMBER"))
        other = _key(values.get("OPPOSING_TEAM") or values.get("EW_PAIR_NUMBER"))
        listed = len({text_of(board, "BOARD_NUMBER") or board for board in match.iterchildren("BOARD")})
        first, last = (whole_number(values.get(f"{end}_BOARD_NUMBER", "")) for end in ("START", "END"))
        ranged = last - first + 1 if first and last and last >= first else 0
        boards = listed or ranged or whole_number(values.get("BOARDS_PLAYED", "")) or usual or 0
        if not (_is_bye(one) or _is_bye(other)):
            yield _Match((match.getparent(), values.get("ROUND_NUMBER", "").strip()), one, other, boards)
