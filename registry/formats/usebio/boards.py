"""Working out from a USEBIO file's results the most boards that any entrant played."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from registry.formats.cells import whole_number
from registry.formats.markup import Element, children, text_of
from registry.formats.usebio.entrants import Listing, UsebioEntrant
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

Tally = Counter[tuple[str, str]]  # boards, by an entrant's number and seat


class _Match(NamedTuple):
    round: object
    one: str  # the numbers of its two sides
    other: str
    boards: int  # 0 where the file does not say


def most_boards_played(event: Element, entries: list[UsebioEntrant]) -> int | None:
    """By the entrants' own counts, else their matches, else the travellers. None if no count can be trusted."""
    most = max(map(_own_count, entries), default=0)
    if not most and (most := _counted(event, entries, in_matches=True)):
        return most if most <= limits.BOARDS else None
    most = most or _counted(event, entries, in_matches=False) or max(map(_pairs_count, entries), default=0)
    return most if 0 < most <= (_boards_in_file(event) or limits.BOARDS) else None


def own_counts(entries: list[UsebioEntrant]) -> int | None:
    """The highest of the entrants' own counts, if each has one wherever it is listed."""
    if any(listing.boards is None for entry in entries for listing in entry.listings if listing.players):
        return None
    return max(map(_own_count, entries), default=None)


def has_every_match(event: Element, entrants: int, boards: int) -> bool:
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
    listed: dict[Element, list[Listing]] = defaultdict(list)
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
    tables: Counter[tuple[str | None, ...]] = Counter()
    for line in scope.iter("TRAVELLER_LINE"):
        values = children(line)
        if any(map(values.get, _RESULTS)):
            tables[tuple(map(values.get, _SIDES))] += 1
    tally: Tally = Counter()
    for numbers, boards in tables.items():
        sides = [
            (_key(number), seat) for number, seat in zip(numbers, _SIDES.values(), strict=True) if number is not None
        ]
        if not any(number in absent or _is_bye(number) for number, _ in sides):
            tally.update(dict.fromkeys(sides, boards))
    return tally


@lru_cache(maxsize=1 << 14)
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
    """Without the byes."""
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
