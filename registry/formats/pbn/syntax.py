"""PBN text as tags, each with the lines of data that follow it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from registry.scoring import limits
from registry.scoring.findings import Unreadable, cut_off

# Python before 3.11.5, such as Debian 12's, loses its place in (?:...)*+ but not in (?>...)*+.
_STRING = r'"(?>[^"\\\n]++|\\.)*+"'
_PIECE = re.compile(
    r'\[[ \t]*+(?P<name>\w++)\s*+"(?P<value>(?>[^"\n]++|"(?![ \t]*+\]))*+)"[ \t]*+\]'
    r"|(?P<note>%.*+)|(?P<comment>;.*+|\{[^}]*+\}?)|(?P<broken>\[.*+)"
    rf'|(?>[^"{{;\[%]++|{_STRING}|".*+|(?<=\S)%)++'
)
_CELL = re.compile(rf'{_STRING}|".*|[^\s"]+')
_WHOLE_STRING = re.compile(_STRING)
_META = re.compile(r'%\s*+<META\s++name="?(\w++)"?\s++content="([^"]*+)"', re.I)
_GAP = re.compile(r"\n[ \t]*+\n\s*+(?>%.*+\s*+)*+\Z")
_ESCAPE = re.compile(r'\\(["\\])')
_READ = frozenset({"event", "date", "eventdate", "competition", "board", "totalscoretable", "scoretable"})
_OWN = ("board", "totalscoretable", "scoretable")  # a game differs from the one before in one of these


class Tag(NamedTuple):
    """A tag's value, and the lines of data that follow it."""

    value: str
    line: int
    data: str
    meta: dict[str, str]  # what the comment lines before its game say, by lower-case name
    last: bool  # whether the file ends with it
    after_gap: bool = False  # whether an empty line comes between it and the tag before


Game = dict[str, Tag]  # by lower-case name
Record = tuple[int, dict[str, str]]  # a table row's line, and its cells by lower-case column


def games(text: str) -> list[Game]:
    """The file's games, with the tags that we read. Within a game, a tag that comes again is ignored."""
    tags = list(_tags(text))
    spaced = all(tag.after_gap for _, tag in tags[1:])  # then empty lines mean nothing
    found: list[Game] = [{}]
    lasting: Game = {}
    inherited = [lasting]  # by each game
    for position, (name, tag) in enumerate(tags):
        if name in found[-1]:
            if not _starts_game(tags[position : position + len(_READ)], found[-1], spaced):
                continue
            if len(found) == limits.PBN_GAMES:
                raise _too_big()
            found.append({})
            inherited.append(lasting)
        if tag.value in ("#", "##") and len(found) > 1 and name in found[-2]:  # "as in the game before"
            tag = tag._replace(value=found[-2][name].value)
        elif tag.value.startswith("##"):  # "and in the games that follow"
            tag = tag._replace(value=tag.value[2:])
            lasting = lasting | {name: tag} if name not in _OWN else lasting
        found[-1][name], inherited[-1] = tag, lasting
    return [{**earlier, **game} for earlier, game in zip(inherited, found, strict=True)]


def _starts_game(coming: list[tuple[str, Tag]], game: Game, spaced: bool) -> bool:
    """Whether a tag that comes again starts a game: after an empty line, or if several come again together."""
    name, tag = coming[0]
    if tag.after_gap and (name == "board" or not spaced):
        return True
    run = {name: tag}
    for name, tag in coming[1:]:
        if name in run or (tag.after_gap and not spaced):
            break
        run[name] = tag
    again = {name: tag for name, tag in run.items() if name in game}
    own = any(_said(again[name]) != _said(game[name]) for name in _OWN if name in again)
    return len(again) > (1 if own else 2)


def _said(tag: Tag) -> list[str]:
    return [tag.value, *tag.data.split()]


def columns(table: Tag) -> list[str]:
    """A table's columns in lower case, without their widths and the signs that say how it is sorted."""
    specs = table.value.split(";", limits.COLUMNS)
    if len(specs) > limits.COLUMNS:
        raise Unreadable("too-many-columns", f"A table has more than {limits.COLUMNS} columns.")
    return [name for spec in specs if (name := spec.partition("\\")[0].strip(" +-").lower())]


def records(table: Tag) -> Iterator[Record]:
    """A table's rows. One may run over several lines, and rows may share a line."""
    names = columns(table)
    cells: list[str] = []
    lines: list[int] = []  # of each cell
    line, position = table.line, 0
    for match in re.finditer(r"\S.*", table.data):
        line, position = line + table.data.count("\n", position, match.start()), match.start()
        cells += _CELL.findall(match[0]) if len(match[0]) <= limits.PBN_LINE else ['"']
        lines += [line] * (len(cells) - len(lines))
        if not names or len(cells) > limits.CELLS or (cells[-1][0] == '"' and not _WHOLE_STRING.fullmatch(cells[-1])):
            raise _fault(lines[0], table.last and not table.data[match.end() :].strip())
        if len(cells) % len(names) == 0:
            if not _in_step(cells, len(names)):
                raise _fault(lines[0], False)
            for n in range(0, len(cells), len(names)):
                yield lines[n], dict(zip(names, map(_value, cells[n : n + len(names)]), strict=True))
            cells, lines = [], []
    if cells:
        extra = len(names) < len(cells) < 2 * len(names)
        raise _fault(lines[0], table.last and not extra and _in_step(cells, len(names)))


def _in_step(cells: list[str], width: int) -> bool:
    """Whether rows that share a line look whole. A missing value makes strings and numbers share a column."""
    if len(cells) <= width:
        return True
    return all(len({cell[0] == '"' for cell in cells[n::width] if cell not in ("-", "?")}) < 2 for n in range(width))


def _tags(text: str) -> Iterator[tuple[str, Tag]]:
    name, value, start, line, gap = "", "", 1, 1, False
    data: list[str] = []
    meta: dict[str, str] = {}
    coming: dict[str, str] = {}
    for count, piece in enumerate(_PIECE.finditer(text)):
        kind, whole = piece.lastgroup, piece[0]
        if count > limits.PBN_PIECES:
            raise _too_big()
        if kind == "value":
            if name in _READ:
                yield name, Tag(_ESCAPE.sub(r"\1", value), start, "".join(data), meta, False, gap)
            gap = bool(_GAP.search(text, max(0, piece.start() - 200), piece.start())) or (gap and name not in _READ)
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
    if name in _READ:
        yield name, Tag(_ESCAPE.sub(r"\1", value), start, "".join(data), meta, True, gap)


def _value(cell: str) -> str:
    if cell[0] == '"':
        return _ESCAPE.sub(r"\1", cell[1:-1]) if "\\" in cell else cell[1:-1]
    return "" if cell in ("-", "?") else cell.removeprefix("^")  # which marks an adjusted value


def _fault(line: int, at_the_end: bool) -> Unreadable:
    message = "The file is damaged here: a value is missing or extra, or a quotation mark is. Export it again."
    return cut_off(line) if at_the_end else Unreadable("pbn-damaged", message, f"line {line}")


def _too_big() -> Unreadable:
    return Unreadable("pbn-too-big", "The file has far more boards and notes than any event.")
