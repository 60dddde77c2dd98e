"""The XML inside XLSX and ODS files. It is searched as bytes: parsing 200 MB would take a minute."""

import re
from itertools import accumulate

from registry.formats.rows.grids import UNCALCULATED, too_large
from registry.formats.workbook import damaged
from registry.scoring import limits
from registry.scoring.findings import Unreadable, entities_declared, nested_too_deep

_NOT_ELEMENTS = re.compile(rb"<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:\]\]>|\Z)|<[?!]", re.S)
_STEPS = bytes.maketrans(b"<", b"\x01"), bytes(set(range(255)) - set(b"<"))
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d{1,9})"[^<>/]*+><[^/]')
_ERROR = re.compile(rb"""(<(?:\w+:)?c\s[^<>]*?\bt=)["']e["']""")
_FORMULA = re.compile(
    rb"<(?P<prefix>(?:\w+:)?)c(?P<attributes>\s[^<>/]*+|)>\s*+<(?P=prefix)f\b(?:[^<>]*+(?<=/)>|[^<>]*+>[^<]*+</[^<>]*+>)"
    rb"\s*+(?:<(?P=prefix)v\s*+/>|<(?P=prefix)v>(?P<zero>0)?</[^<>]*+>)?\s*+</(?P=prefix)c>"
)
_TYPE = re.compile(rb"""\st=["'](\w*+)["']""")
_ODS_TABLE = re.compile(rb"(<table:table[\s>])")
_ODS_REPEATED = re.compile(rb"""[^<>]*?number-rows-repeated=["'](\d{1,20})""")
_ODS_ERROR = re.compile(rb'<table:table-cell\s[^<>]*?calcext:value-type="error"[^<>]*+>')
_ODS_VALUE = re.compile(rb'\s(?:office|calcext):(?:string-value|value-type|value)="[^"]*+"')
_ODS_FORMULA = re.compile(rb"<table:table-cell(\s[^<>]*?table:formula=[^<>]*?)(?:/>|>\s*+</table:table-cell>)")
_ODS_SHAPE = re.compile(rb"<(/?)(?:draw|dr3d):[^<>]*?(/?)>")
_MARK = UNCALCULATED.encode()


class PartChecker:
    """Takes one XML file in pieces."""

    def __init__(self, room: int) -> None:
        self._room = room  # for elements
        self._depth = self._rows = 0
        self._column = b""

    def check(self, chunk: bytes) -> None:
        chunk = chunk.replace(b"\0", b"")  # as good as decoding UTF-16, for markup
        if b"<!ENTITY" in chunk:
            raise entities_declared()
        if b"<!" in chunk or b"<?" in chunk:
            chunk = _NOT_ELEMENTS.sub(b"", chunk)
        # Each start of an element becomes the signed byte 1, and each end -1.
        marked = chunk.replace(b"\xff", b"").replace(b"</", b"\xff").replace(b"/>", b"\xff")
        steps = marked.translate(*_STEPS)
        self._room -= steps.count(1)
        if self._room < 0:
            raise Unreadable(
                "sheet-too-big",
                f"The spreadsheet has far too many cells. An event can have at most {limits.ENTRANTS:,} "
                "entrants. Remove the unused rows and sheets, or save the table as CSV.",
            )
        if max(accumulate(memoryview(steps).cast("b"), initial=self._depth)) > limits.XML_DEPTH:
            raise nested_too_deep()
        self._depth += len(steps) - 2 * steps.count(0xFF)
        self._check_area(chunk)
        self._check_ods_rows(chunk)

    def finish(self) -> int:
        """The room that is left for other parts."""
        if self._depth > 0:
            raise damaged()
        return self._room

    def _check_ods_rows(self, chunk: bytes) -> None:
        """The library drops rows past a sheet's usual end without a word."""
        for table in _ODS_TABLE.split(chunk):
            if _ODS_TABLE.fullmatch(table):
                self._rows = 0
            for row in table.split(b"<table:table-row")[1:]:
                if row[:1] not in b"s-":  # else a group of rows
                    repeated = _ODS_REPEATED.match(row)
                    self._rows += int(repeated[1]) if repeated else 1
                    if self._rows > limits.SHEET_ROWS and b"office:value-type" in row:
                        raise too_large(f"row {self._rows:,}")

    def _check_area(self, chunk: bytes) -> None:
        """The library sets memory aside for every cell up to the furthest, empty or not."""
        if found := _FILLED_CELL.findall(chunk):
            columns, rows = zip(*found, strict=True)
            self._rows = max(self._rows, *map(int, set(rows)))
            self._column = max(self._column, *set(columns), key=lambda letters: (len(letters), letters))
            width = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(self._column)))
            if width * self._rows > limits.SHEET_AREA:
                raise too_large(f"{self._column.decode()}{self._rows}")


def with_gaps_shown(chunk: bytes, stale: bool) -> bytes:
    """Turns errors, and formulas without a result, into text. The library would read both as empty.

    A `stale` workbook asks to be recalculated: the program that wrote it put 0 for each result.
    """
    if b'"e"' in chunk or b"'e'" in chunk:
        chunk = _ERROR.sub(rb'\1"str"', chunk)
    if b"<f" in chunk or b":f>" in chunk or b":f " in chunk:
        chunk = _FORMULA.sub(lambda match: _formula(match, stale), chunk)
    if b'value-type="error"' in chunk:
        chunk = _ODS_ERROR.sub(lambda match: _as_string(match[0]), chunk)
    if b"table:formula=" in chunk:
        chunk = _ODS_FORMULA.sub(_ods_formula, chunk)
    return chunk


def without_shapes(chunk: bytes) -> bytes:
    """In ODS a shape lies inside the cell that it is anchored to, and the library would read its text as the cell's."""
    kept, depth, start = [], 0, 0
    for tag in _ODS_SHAPE.finditer(chunk):
        if not depth:
            kept.append(chunk[start : tag.start()])
            start = tag.start()
        depth += -1 if tag[1] else 0 if tag[2] else 1
        if not depth:
            start = tag.end()
    if depth:
        raise damaged()
    return b"".join([*kept, chunk[start:]])


def _formula(match: re.Match[bytes], stale: bool) -> bytes:
    attributes = match["attributes"]
    empty_text = _TYPE.findall(attributes) == [b"str"] and not stale
    if (match["zero"] and not stale) or empty_text:
        return match[0]
    return b'<%bc%b t="str"><v>%b</v></%bc>' % (
        match["prefix"],
        _TYPE.sub(b"", attributes),
        _MARK,
        match["prefix"],
    )


def _as_string(tag: bytes) -> bytes:
    return _ODS_VALUE.sub(b"", tag).replace(b"table-cell", b'table-cell office:value-type="string"', 1)


def _ods_formula(match: re.Match[bytes]) -> bytes:
    if re.search(rb"office:(?:\w+-)?value=", match[1]):
        return match[0]
    return _as_string(b"<table:table-cell%b/>" % match[1])[:-2] + b' office:string-value="%b"/>' % _MARK
