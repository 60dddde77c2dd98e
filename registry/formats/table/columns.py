"""The columns of the results table: the headings that people give them, and which is which in one table."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

from registry.formats.cells import BadCell, parsed
from registry.formats.lineup import split_names
from registry.formats.rows.header import Header, NumberedRow, Vocabulary, heading_key
from registry.scoring import limits
from registry.scoring.findings import Report
from registry.scoring.lexicon import Words, folded, spellings
from registry.scoring.names import words
from registry.scoring.ranking import Unit
from registry.scoring.scores import unit_named
from registry.scoring.text import clean, quoted

_BLANK_MEMBERS = 6
MEMBER_COLUMN = re.compile(r"(id|name|first|last|country|role)([1-9]\d?)")
UNUSED = "unused"  # a usual column that has no bearing on the awards

COLUMN_CHOICES: tuple[tuple[str, str], ...] = (
    ("place", "Place"),
    *(
        (f"{part}{number}", f"Player {number}: {label}")
        for number in range(1, 9)
        for part, label in (
            ("id", "id"),
            ("name", "name"),
            ("first", "first name"),
            ("last", "surname"),
            ("country", "country"),
            ("role", "role, such as npc"),
        )
    ),
    ("names", "All the players' names in one cell"),
    ("ids", "All the players' ids in one cell"),
    ("countries", "Country of the whole pair or team"),
    ("entrant", "Pair or team number (one row per player)"),
    ("team", "Team name"),
    ("field", "Field: NS or EW, ranked apart"),
    ("direction", "Seat: NS or EW, perhaps ranked together"),
    ("score", "Score"),
    ("disqualified", "Disqualified"),
    ("status", "Status or notes, such as “DQ” or “WD”"),
    ("event", "Event name"),
    ("event_id", "Event id"),
    ("end_date", "End date"),
    ("start_time", "Start time"),
    ("kind", "Kind: pairs, individual or teams"),
    ("boards", "Number of boards"),
)

_HEADINGS, _PARTS, _WHO, _ISSUERS = map(Words, ("headings", "parts", "who", "issuers"))
_OTHER_PLACES = Words("other_places")
_ORDER = {key: order for order, key in enumerate(_HEADINGS.meanings)}
_OF = ("", *spellings("joining", "of"))
_ORDINALS = {"one": "1", "two": "2", "three": "3", "four": "4", "five": "5", "six": "6", "a": "1", "b": "2"}
_SPELLED = re.compile(rf"({'|'.join(_WHO.meanings)}|name|id)({'|'.join(_ORDINALS)})(name|id|country)?")
_NUMERALS = str.maketrans("一二三四五六甲乙", "12345612")
K = TypeVar("K")
V = TypeVar("V")
Column = Sequence[str]

_PLACES = Words("places")
_UNNUMBERED = ("id", "name", "first", "last", "country", "role")
LEFT_OUT = "left-out"  # by the uploader


def blank_table() -> str:
    """The agreed header row, as a CSV file to fill in."""
    members = (f"id{n},name{n},country{n}" for n in range(1, _BLANK_MEMBERS + 1))
    others = "event,event_id,end_date,start_time,kind,boards,place,field,team,score,disqualified"
    return ",".join((others, *members)) + "\r\n"


def choice_keys(headings: Iterable[str]) -> list[str]:
    """What the uploader's choice for each column is stored under: its heading, numbered if it comes again."""
    seen: Counter[str] = Counter()
    keys = []
    for heading in headings:
        seen[same := heading_key(heading) or heading] += 1
        keys.append(heading if seen[same] == 1 else f"{heading[:150]} (repeat {seen[same]})")
    return keys


def column_for(heading: str) -> str:
    """The column that a heading stands for, or "" if it is unknown. A player's may lack its number: "name"."""
    column = _column(_key(heading)) or _column(_key(heading.partition("(")[0]))
    return {"pair": "entrant", "notes": UNUSED, "entries": UNUSED}.get(column, column)


def meaning_of(heading: str) -> str:
    """What a heading means. Unlike `column_for`, it can give "pair", "notes" and "entries"."""
    return _column(_key(heading))


def _is_number(heading: str) -> bool:
    """Whether it is a word for a number or an id."""
    return _part(_key(heading)) == "id"


def _is_licence(heading: str) -> bool:
    """Whether it heads a federation's number, and not the organiser's own id."""
    return bool(_ISSUERS.within(heading))


def _may_be_the_place(heading: str) -> bool:
    """Whether it may head the final place, as "Ranking" and "Rank after appeals" may, but not "Previous rank"."""
    named = column_for(heading) == "place" or any(
        _column(word) == "place" or word == "final" for word in words(heading)
    )
    return named and not _OTHER_PLACES.within(heading)


def is_bare_number(heading: str) -> bool:
    """Whether it says "number", but not whose."""
    return _key(heading).startswith(("num", "nr")) and _key(heading) in _PARTS.meanings


def _vagueness(heading: str) -> int:
    """Lower for a heading that names its column more surely."""
    key = _key(heading)
    return _ORDER.get(key, 0 if MEMBER_COLUMN.fullmatch(key) else len(_ORDER))


def _key(heading: str) -> str:
    return folded(heading_key(heading.replace("°", "o")))


@lru_cache(maxsize=4096)
def _column(key: str) -> str:
    return _HEADINGS.meanings.get(key) or _member_column(key)


def _member_column(key: str) -> str:
    """One player's column, from a word for who, a number and a part, in any order: "Nom du joueur 2"."""
    if (spelled := _SPELLED.fullmatch(key)) and key not in _WHO.meanings:
        key = spelled[1] + _ORDINALS[spelled[2]] + (spelled[3] or "")
    match = re.fullmatch(r"(\D*)(\d\d?)?(\D*)", re.sub(r"^p(?=\d)", "player", key.translate(_NUMERALS)))
    for who, rest in _without_who(match[1] + match[3]) if match else ():
        if match and (part := _part(rest) if rest else who and "name"):
            return part + (match[2] or ("2" if who == "partner" else "")).lstrip("0")
    return ""


def _without_who(key: str) -> Iterator[tuple[str, str]]:
    """Each way to take a word such as "player" off the heading, with what is left."""
    yield "", key
    for word, who in _WHO.meanings.items():
        if key.startswith(word):
            yield who, key.removeprefix(word)
            yield who, key.removeprefix(word + "s")
        if key.endswith(word):
            yield from ((who, key.removesuffix(of + word)) for of in _OF)


def _part(key: str) -> str:
    if key in _PARTS.meanings:
        return _PARTS.meanings[key]
    for issuer in _ISSUERS.meanings:
        rests = {key.removeprefix(issuer), *(key.removesuffix(of + issuer) for of in _OF)} - {key}
        if any(not rest or _PARTS.meanings.get(rest) == "id" for rest in rests):
            return "id"
    return ""


@dataclass(frozen=True, slots=True)
class Layout:
    """What each column of a table holds."""

    header: Header
    index: dict[str, int]  # of each column that the table has
    members: tuple[int, ...]  # the numbers of the players that have an id or a name column
    people: tuple[int, ...]  # the indexes of all id and name columns
    unread: tuple[int, ...]  # the indexes of the columns that nobody has ruled on
    left_out: tuple[int, ...] = ()
    other_places: tuple[int, ...] = ()  # the indexes of unread columns that are headed like the place
    set_aside: tuple[int, ...] = ()  # of those that are known to have no bearing on the awards

    @property
    def unit(self) -> Unit | None:
        """What the heading calls the scores."""
        heading = self.header.headings[self.index["score"]] if "score" in self.index else ""
        return unit_named(_key(heading))

    def place(self, values: list[str]) -> str:
        """A row's cell for its place. A table that has scores need have no such column."""
        return values[self.index["place"]] if "place" in self.index else ""

    def described(self) -> tuple[tuple[str, str, tuple[str, ...]], ...]:
        """Each heading, the column that it was read as, and its first cells, for the uploader to check."""
        columns, described = {index: column for column, index in self.index.items()}, []
        for index, heading in enumerate(self.header.headings):
            shown = tuple(clean(cell[: limits.TEXT_LENGTH]) for cell in self.header.samples(index)[:3])
            described.append((heading, columns.get(index, ""), shown))
        return tuple(described)


class EventCells:
    """The rows of one event, a column at a time, which is far quicker than a row at a time."""

    def __init__(self, layout: Layout, rows: Sequence[NumberedRow]) -> None:
        self.layout = layout
        self.numbers, values = zip(*rows, strict=True)
        self.wheres = [f"row {number}" for number in self.numbers]
        self.columns: list[Column] = list(zip(*values, strict=True))
        self.blank: Column = ("",) * len(rows)

    def column(self, name: str) -> Column:
        """The cells of the named column, or `blank` if the table has no such column."""
        return self.columns[self.layout.index[name]] if name in self.layout.index else self.blank

    def cleaned(self, name: str) -> Column:
        """The cells of the named column, each on one line and without outer spaces."""
        return list(map(clean, self.column(name))) if name in self.layout.index else self.blank

    def parsed(self, parse: Callable[[K], V], cells: Sequence[K], report: Report, instead: V) -> list[V]:
        """The value of each cell, one for each row. A bad one is reported with its row, and gives `instead`."""
        try:
            values = {cell: parse(cell) for cell in dict.fromkeys(cells)}  # in order, which is quicker than a set
        except BadCell:
            return [parsed(parse, cell, report, where, instead) for cell, where in zip(cells, self.wheres, strict=True)]
        return [values[cell] for cell in cells]


def vocabulary(mapped: Mapping[str, str]) -> Vocabulary:
    """Knows our headings, and those that the uploader has mapped to columns."""
    own = {
        heading_key(heading) or clean(heading): column
        if column in dict(COLUMN_CHOICES) or MEMBER_COLUMN.fullmatch(column)
        else LEFT_OUT
        for heading, column in mapped.items()
    }
    return lambda heading: own.get(heading_key(heading) or clean(heading)) or column_for(heading)


def lay_out(header: Header, mapped: Mapping[str, str], report: Report) -> Layout:
    """Settles each column by the uploader's choices, then by its heading, then by its first cells."""
    headings, known = header.headings, vocabulary(mapped)
    chosen = {heading_key(heading) for heading in mapped}
    # A choice that was stored by its heading alone stands for each column with that heading.
    keys = choice_keys(headings)
    columns = [known(key if heading_key(key) in chosen else h) for key, h in zip(keys, headings, strict=True)]
    for position, heading in enumerate(headings):
        if heading_key(heading) not in chosen:
            columns[position] = _by_its_cells(header, position, columns)
    nicknames = _settle_ids(columns, header)
    _number_members(columns, headings)

    claims: dict[str, list[int]] = defaultdict(list)
    for position, column in enumerate(columns):
        if column not in ("", UNUSED, LEFT_OUT):
            claims[column].append(position)
    index = {}
    for column, positions in claims.items():
        ranked = sorted((-1 if heading_key(headings[p]) in chosen else _vagueness(headings[p]), p) for p in positions)
        index[column] = ranked[0][1]
        if len(ranked) > 1 and ranked[0][0] == ranked[1][0] and column != "score":
            first, second = (quoted(headings[position]) for _, position in ranked[:2])
            message = f"The columns {first} and {second} mean the same to us. Rename or remove one."
            report.error("column-twice", message, f"row {header.number}")

    for position in nicknames:
        index.setdefault(columns[position].replace("id", "name"), position)

    found = [(m[2], index[m[0]]) for m in map(MEMBER_COLUMN.fullmatch, index) if m and m[1] not in ("country", "role")]
    people = [position for _, position in found] + [index[c] for c in ("names", "ids") if c in index]
    unread = [p for p, column in enumerate(columns) if column != LEFT_OUT and p not in index.values()]
    members = sorted({int(number) for number, _ in found})
    left_out = [position for position, column in enumerate(columns) if column == LEFT_OUT]
    settled = "place" not in index or heading_key(headings[index["place"]]) in chosen
    places = [] if settled else [position for position in unread if _may_be_the_place(headings[position])]
    unused = tuple(position for position, column in enumerate(columns) if column == UNUSED)
    return Layout(header, index, tuple(members), tuple(people), tuple(unread), tuple(left_out), tuple(places), unused)


def _settle_ids(columns: list[str], header: Header) -> list[int]:
    """Tells the players' ids from other numbers. Gives the positions of nicknames, which are both id and name."""
    ids = [position for position, column in enumerate(columns) if column == "id"]
    whole = [p for p in ids if any(len(cell.split()) > 1 for cell in header.samples(p))]
    if "names" in columns and len(whole) == 1:
        for position in set(ids) - set(whole):  # one number for several players is the pair's
            columns[position] = UNUSED
    nicknames = [position for position, column in enumerate(columns) if column == "nickname"]
    for position in ids if nicknames else ():
        if _is_licence(header.headings[position]) and "name" not in columns:
            columns[position] = UNUSED
    has_id, has_name = (any(c.startswith(parts) for c in columns) for parts in (("id",), ("name", "last")))
    for position in nicknames:
        columns[position] = "id" if not has_id else UNUSED if has_name else "name"
    return [] if has_id or has_name else nicknames


def _by_its_cells(header: Header, position: int, columns: list[str]) -> str:
    """The column, for the few headings that have two meanings."""
    samples = header.samples(position)
    named = any(column.startswith(("name", "last")) for column in columns)
    if meaning_of(header.headings[position]) == "pair" and not named and any(map(_names_several, samples)):
        return "names"
    if is_unheaded(header.headings[position]) and not named and samples and all(map(_names_people, samples)):
        return "names"
    if columns[position] == "score" and "place" not in columns and samples and all(map(_PLACES, samples)):
        return "place"  # a knockout's "Result"
    return columns[position]


def is_unheaded(heading: str) -> bool:
    return heading.startswith("(column ")


def _names_people(cell: str) -> bool:
    names = split_names(cell)
    return len(names) > 1 and all(re.search(r"[^\W\d] [^\W\d]", name) for name in names)


def _names_several(cell: str) -> bool:
    """True of "Bo Ek & Di Orr", but not of a pair's number, such as "3 N/S"."""
    return sum(1 for name in split_names(cell) if re.search(r"[^\W\d]{2}", name)) > 1


def _number_members(columns: list[str], headings: tuple[str, ...]) -> None:
    """Gives "id, name, id, name" its numbers. A lone country column is the whole entrant's."""
    numbers = [n for n, heading in enumerate(headings) if columns[n] == UNUSED and _is_number(heading)]
    people = [column for column in columns if column.startswith(("name", "id"))]
    if 1 < len(numbers) == len(people) and all(column.startswith("name") for column in people):
        for position in numbers:  # one "No" is the pair's, but one beside each name is the player's
            columns[position] = "id"
    several = any(c in ("names", "ids") or (MEMBER_COLUMN.fullmatch(c) and c[-1] != "1") for c in columns)
    several = several or columns.count("name") > 1 or columns.count("id") > 1
    if several and columns.count("country") == 1 and not any(re.match(r"country\d", c) for c in columns):
        columns[columns.index("country")] = "countries"
    for one, many in (("id", "ids"), ("name", "names")):
        if columns.count(one) == 1 and many not in columns and {"ids", "names"} & set(columns):
            columns[columns.index(one)] = many
    if columns.count("id") == 1 and "id2" not in columns and ("name2" in columns or columns.count("name") > 1):
        columns[columns.index("id")] = ""  # one id for two players may be the pair's
    if several and columns.count("role") == 1 and not any(re.match(r"role\d", c) for c in columns):
        columns[columns.index("role")] = ""  # it cannot say whose role it gives
    repeats: dict[str, int] = defaultdict(int)
    for position, column in enumerate(columns):
        if column in _UNNUMBERED:
            # Only the same heading again is the next player: "ID" and "Username" are one player's.
            key = heading_key(headings[position])
            repeats[key] += 1
            columns[position] = f"{column}{min(repeats[key], 99)}"


def missing_columns(layout: Layout, of_part: bool = False) -> list[str]:
    """A sentence for each needed column that the table lacks."""
    missing = []
    if "place" not in layout.index and "score" not in layout.index:
        missing.append("The table has no column for the place. Head one “place” or, to rank by it, “score”.")
    if not layout.people and not (of_part and "team" in layout.index):
        missing.append("The table has no column for the players. Head them “id1”, “name1”, “id2” and so on.")
    return missing
