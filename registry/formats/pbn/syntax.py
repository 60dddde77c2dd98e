"""PBN text as tags, each with the lines of data that follow it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from registry.core import limits
from registry.scoring.findings import Unreadable, cut_off

_STRING = r'"(?:[^"\\\n]++|\\.)*+"'
_PIECE = re.compile(
    r'\[[ \t]*+(?P<name>\w++)\s*+"(?P<value>(?:[^"\n]++|"(?![ \t]*+\]))*+)"[ \t]*+\]'
    r"|(?P<note>%.*+)|(?P<comment>;.*+|\{[^}]*+\}?)|(?P<broken>\[.*+)"
    rf'|(?:[^"{{;\[%]++|{_STRING}|".*+|(?<=\S)%)++'
)
_CELL = re.compile(rf'{_STRING}|".*|[^\s"]+')
_WHOLE_STRING = re.compile(_STRING)
_META = re.compile(r'%\s*+<META\s++name="?(\w++)"?\s++content="([^"]*+)"', re.I)
_ESCAPE = re.compile(r'\\(["\\])')
_KEPT = frozenset({"event", "date", "eventdate", "competition", "board", "totalscoretable", "scoretable"})


class Tag(NamedTuple):
    value: str
    line: int
    data: str
    meta: dict[str, str]  # what the comment lines before its game say, by lower-case name
    last: bool  # whether the file ends with it


Game = dict[str, Tag]  # by lower-case name
Record = tuple[int, dict[str, str]]  # a table row's line, and its cells by lower-case column


def games(text: str) -> list[Game]:
    """A game ends where a tag comes again: editors add and drop the empty lines meant to part them."""
    found: list[Game] = [{}]
    for name, tag in _tags(text):
        if name in found[-1]:
            if len(found) == limits.PBN_GAMES:
                raise _too_big()
            found.append({})
        if tag.value in ("#", "##") and len(found) > 1 and name in found[-2]:  # "as in the game before"
            tag = tag._replace(value=found[-2][name].value)
        found[-1][name] = tag
    return found


def columns(table: Tag) -> list[str]:
    """Without their widths, and the signs that say how the table is sorted."""
    specs = table.value.split(";", limits.COLUMNS)
    if len(specs) > limits.COLUMNS:
        raise Unreadable("too-many-columns", f"A table has more than {limits.COLUMNS} columns.")
    return [name for spec in specs if (name := spec.partition("\\")[0].strip(" +-").lower())]


def records(table: Tag) -> Iterator[Record]:
    """A row may run over several lines, but it ends where a line does."""
    names, start = columns(table), table.line
    cells: list[str] = []
    line, position = table.line, 0
    for match in re.finditer(r"\S.*", table.data):
        line, position = line + table.data.count("\n", position, match.start()), match.start()
        start = start if cells else line
        cells += _CELL.findall(match[0]) if len(match[0]) <= limits.PBN_LINE else ['"']
        if len(cells) > len(names) or (cells[-1][0] == '"' and not _WHOLE_STRING.fullmatch(cells[-1])):
            raise _fault(start, table.last and not table.data[match.end() :].strip())
        if len(cells) == len(names):
            yield start, dict(zip(names, map(_value, cells), strict=True))
            cells = []
    if cells:
        raise _fault(start, table.last)


def _tags(text: str) -> Iterator[tuple[str, Tag]]:
    name, value, start, line = "", "", 1, 1
    data: list[str] = []
    meta: dict[str, str] = {}
    coming: dict[str, str] = {}
    for count, piece in enumerate(_PIECE.finditer(text)):
        kind, whole = piece.lastgroup, piece[0]
        if count > limits.PBN_PIECES:
            raise _too_big()
        if kind == "value":
            if name in _KEPT:
                yield name, Tag(_ESCAPE.sub(r"\1", value), start, "".join(data), meta, False)
            name, value, start, data = piece["name"].lower(), piece["value"], line, []
            if coming:
                meta, coming = coming, {}
        elif kind == "note":
            if stated := _META.match(whole):
                coming[stated[1].lower()] = stated[2]
        elif kind == "broken":
            raise _fault(line, not text[piece.end() :].strip())
        elif kind == "comment":
            if whole[0] == "{" and whole[-1] != "}":
                raise cut_off(line)
            data.append(" " + "\n" * whole.count("\n"))
        else:
            data.append(whole)
        line += whole.count("\n")
    if name in _KEPT:
        yield name, Tag(_ESCAPE.sub(r"\1", value), start, "".join(data), meta, True)


def _value(cell: str) -> str:
    if cell[0] == '"':
        return _ESCAPE.sub(r"\1", cell[1:-1]) if "\\" in cell else cell[1:-1]
    return "" if cell in ("-", "?") else cell


def _fault(line: int, at_the_end: bool) -> Unreadable:
    message = "The file is damaged here: a value is missing or extra, or a quotation mark is. Export it again."
    return cut_off(line) if at_the_end else Unreadable("pbn-damaged", message, f"line {line}")


def _too_big() -> Unreadable:
    return Unreadable("pbn-too-big", "The file has far more boards and notes than any event.")
