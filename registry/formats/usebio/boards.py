"""Working out the most boards that any entrant played, for USEBIO files that do not say."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import cast

from registry.formats.safe_xml import Element, children, text_of
from registry.formats.usebio.entrants import Entry, Listing
from registry.formats.usebio.players import board_count
from registry.scoring import limits
from registry.scoring.members import is_phantom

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


def most_boards_played(event: Element, entries: list[Entry]) -> int | None:
    """None if the file gives no count that can be trusted."""
    most = max(map(_own_count, entries), default=0)
    if not most and (most := _counted(event, entries, in_matches=True)):
        return most if most <= limits.BOARDS else None
    most = most or _counted(event, entries, in_matches=False) or max(map(_pairs_count, entries), default=0)
    return most if 0 < most <= (_boards_in_file(event) or limits.BOARDS) else None


def own_counts(entries: list[Entry]) -> int | None:
    """The highest of the entrants' own counts, if each has one wherever it is listed."""
    if any(listing.boards is None for entry in entries for listing in entry.listings if listing.seats):
        return None
    return max(map(_own_count, entries), default=None)


def has_every_match(event: Element, entrants: int, boards: int) -> bool:
    """Whether the rounds add up to `boards`, and at most one entrant is missing from each."""
    rounds: dict[object, dict[frozenset[str], int]] = defaultdict(dict)
    usual = _usual_length(event)
    for match in event.iter("MATCH"):
        values = children(match)
        sides = frozenset(_sides(values))
        if not any(map(_is_bye, sides)):
            length = _match_length(match.iterchildren("BOARD"), values) or usual
            rounds[match.getparent(), values.get("ROUND_NUMBER", "").strip()][sides] = length or 0
    whole = all(len(matches) >= entrants // 2 for matches in rounds.values())
    return whole and sum(max(matches.values()) for matches in rounds.values()) == boards


def _sides(match: dict[str, str]) -> tuple[str, str]:
    one = _key(match.get("TEAM") or match.get("NS_PAIR_NUMBER"))
    return one, _key(match.get("OPPOSING_TEAM") or match.get("EW_PAIR_NUMBER"))


def _usual_length(event: Element) -> int | None:
    return board_count(text_of(event, "BOARDS_PER_MATCH") or text_of(event, "BOARDS_PER_ROUND"))


def _own_count(entry: Entry) -> int:
    return sum(listing.boards or 0 for listing in entry.listings)


def _pairs_count(entry: Entry) -> int:
    """Two of a team's pairs play each board. With four or more it may be a team of eight: no count."""
    total = 0
    for listing in entry.listings:
        counts = [board_count(text_of(pair, "BOARDS_PLAYED")) for pair in listing.element.iterchildren("PAIR")]
        if len(counts) not in (2, 3) or None in counts:
            return 0
        total += sum(filter(None, counts)) // 2
    return total


def _boards_in_file(event: Element) -> int:
    """Sections play the same boards, whereas sessions and rounds may use the same numbers again."""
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


def _counted(event: Element, entries: list[Entry], in_matches: bool) -> int:
    tag = "MATCH" if in_matches else "TRAVELLER_LINE"
    if next(event.iter(tag), None) is None:
        return 0
    # A section's entrants are counted in their own section, since numbers start again in the next.
    homes: dict[Element, Element] = {}
    listed: dict[Element, list[Listing]] = defaultdict(list)
    for listing in (listing for entry in entries for listing in entry.listings):
        if listing.scope not in homes:
            around = (listing.scope, *listing.scope.iterancestors())
            homes[listing.scope] = next(e for e in around if next(e.iter(tag), None) is not None)
        listed[homes[listing.scope]].append(listing)
    played: dict[Element, int] = {}
    for home, listings in listed.items():
        absent = {_key(x.number) for x in listings if all(is_phantom(s.who.name) for s in x.seats)}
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
    usual = _usual_length(event)
    lengths: dict[object, tuple[str, str, int]] = {}
    met: Counter[object] = Counter()
    for match in scope.iter("MATCH"):
        values = children(match)
        one, other = _sides(values)
        if _is_bye(one) or _is_bye(other) or one in absent or other in absent:
            continue
        length = _match_length(match.iterchildren("BOARD"), values) or usual
        if not length:
            return Counter()  # a total that leaves out a match would be too low
        # Some programs list a match twice, once from each side.
        when = (match.getparent(), values.get("ROUND_NUMBER", "").strip())
        met[when, one, other] += 1
        lengths.setdefault((when, frozenset((one, other)), met[when, one, other]), (one, other, length))
    tally: Tally = Counter()
    for one, other, length in lengths.values():
        tally[one, "NS"] += length
        tally[other, "EW"] += length
    return tally


def _match_length(boards: Iterable[Element], values: dict[str, str]) -> int | None:
    if listed := len({text_of(board, "BOARD_NUMBER") or board for board in boards}):
        return listed
    first, last = (board_count(values.get(f"{end}_BOARD_NUMBER", "")) for end in ("START", "END"))
    if first and last and last >= first:
        return last - first + 1
    return board_count(values.get("BOARDS_PLAYED", ""))
