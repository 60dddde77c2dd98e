"""What a cell holds, however it was spelled: numbers, places, ids, names, yes and no."""

import html
import re
import unicodedata
from collections.abc import Callable
from decimal import Decimal
from typing import TypeVar

from registry.scoring import limits
from registry.scoring.findings import Report
from registry.scoring.lexicon import Words
from registry.scoring.ranking import Kind
from registry.scoring.text import clean, excerpt, quoted

K = TypeVar("K")
V = TypeVar("V")

_KINDS, _ANSWERS, _PLACES = Words("kinds"), Words("answers"), Words("places")
TOTAL = re.compile(r"(?:(?:grand |sub[ -]?)?totals?|sum|average)(?: ?\(.*\))?:?", re.I)  # labels a row of sums
NOTHING = frozenset({"-", "--", "–", "—", "?", "n/a", "N/A", "NULL", "NaN"})
_SHEET_ERROR = re.compile(r"#(?:N/A|NV|[A-Z/0]{3,8}[!?]|#{2,})")
_EXPONENT = re.compile(r"(\d(?:[.,]\d{1,20})?)e\+?(\d{1,2})", re.ASCII | re.I)
_SCIENTIFIC = re.compile(r"\d(?:[.,]\d{1,20})?e[+-]?\d{1,2}", re.ASCII)
_WHOLE = re.compile(r"\+?(\d{1,12})(?:[.,]0{0,2})?|([1-9]\d{0,2}(?:[, ']\d{3}){1,3})", re.ASCII)
_TIE = r"(?:=|t|tie|tied|eq|equal|joint|ex ?[aæ]e?quo|并列|並列|\((?:=|t|tie|tied)\))"
_ORDINAL = r"(?:st|nd|rd|th|\.?[oa°]|er|[eè]re|[eè]me|re|e|[sdt]e|:[ae]|'?[iıuü]?nc[iıuü]|名|位)"
_PLACE = re.compile(
    rf"(?:{_TIE}[ -]?|#)?第?(\d{{1,7}}){_ORDINAL}?\.?(?: ?[-–/] ?(\d{{1,7}}){_ORDINAL}?\.?)?(?: place)? ?{_TIE}?",
    re.ASCII,
)
_ID_AS_NUMBER = re.compile(r"(\d+)[.,]00?|'(\d+)|=\"(.*)\"|([1-9]\d{0,2}(?:[, \xa0\u202f'’]\d{3})+)", re.ASCII)
_FORMATTED = re.compile(
    r"<(?P<tag>a|b|i|u|em|strong|span|font)(?:\s[^<>]*)?>(?P<html>[^<>]*)</(?P=tag)>"
    r"|(?<![\w*])\*\*(?P<bold>[^*\s](?:[^*]*[^*\s])?)\*\*(?![\w*])"
    r"|\[(?P<link>[^\[\]]+)\]\(https?://[^()\s]*\)",
    re.I,
)
_ENTITY = re.compile(r"&(?:nbsp|amp|quot|apos|szlig|#\d{2,5}|[A-Za-z](?:acute|grave|uml|circ|tilde|ring|slash|cedil));")


class BadCell(ValueError):
    """A cell that cannot be read. The message says why in plain words; the caller knows the row."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


def without_formatting(cell: str) -> str:
    """A cell without the HTML or Markdown that makes it bold or a link, as in text copied from a page or a chat."""
    for _ in range(3):  # a link can be bold, and so on
        cell = _FORMATTED.sub(lambda match: match["html"] or match["bold"] or match["link"] or "", cell)
    return _ENTITY.sub(lambda match: html.unescape(match[0]), cell)


def keyword(cell: str) -> str:
    """The text of a cell whose letter case and width mean nothing. Empty for a dash or the like."""
    text = clean(cell)
    return "" if text in NOTHING else unicodedata.normalize("NFKC", text).casefold()


def as_written(cell: str) -> str:
    """A name or a label, with its own spelling. Empty for a dash or the like."""
    text = clean(cell)
    if text in NOTHING:
        return ""
    if text[:1] == "#" and _SHEET_ERROR.fullmatch(text):
        raise BadCell("cell-error", f"A cell holds the spreadsheet error {quoted(text)} instead of a value.")
    return text


def whole_number(cell: str) -> int | None:
    """The whole number in a cell, such as 12, 12.0 or 1,200. None if it holds anything else."""
    text = cell and keyword(cell)
    if match := _WHOLE.fullmatch(text):
        return int(match[1] or re.sub(r"\D", "", match[2]))
    if match := _EXPONENT.fullmatch(text):
        number = Decimal(match[1].replace(",", ".")).scaleb(int(match[2]))
        return int(number) if number == int(number) else None
    return None


def place(cell: str) -> int | None:
    """The place in a cell, or None if it is empty. A tie such as 3= or 3/4 gives its first place."""
    if len(cell) < 8 and cell.isascii() and cell.isdigit() and int(cell):  # as nearly all are
        return int(cell)
    text = keyword(cell)
    if not text:
        return None
    if word := _PLACES(text.removesuffix(" place")):
        return int(word)
    match = _PLACE.fullmatch(text)
    number = int(match[1]) if match and int(match[2] or match[1]) >= int(match[1]) else whole_number(text)
    if number:
        return number
    message = f"{quoted(cell)} is not a place. Write a number from 1 up, and a tie as 3= or a repeated 3."
    if re.fullmatch(r"\d+[-/. ]+(?:[a-z]{3}.*|\d+[-/.]\d+)|[a-z]{3}[- ]\d+", text):
        message += " A spreadsheet may have turned a tie such as 3/4 into a date."
    raise BadCell("place-invalid", message)


def without_exponent(cell: str) -> str:
    """3.5E+00 as 3.5. Any other cell comes back as it is."""
    if not (match := _SCIENTIFIC.fullmatch(keyword(cell))):
        return cell
    number = Decimal(match[0].replace(",", "."))
    if number and int(number.as_tuple().exponent) > 0:
        raise BadCell(
            "number-ruined",
            f"A spreadsheet has shortened a number to {quoted(cell)}, so its last digits may be lost. "
            "Format the column as plain numbers, and save it again.",
        )
    return f"{number.normalize():f}"


def identifier(cell: str) -> str:
    """An id as it was before a spreadsheet took it for a number."""
    if cell.isascii() and cell.isalnum() and cell not in NOTHING:
        return cell
    text = as_written(cell)
    if text.isdigit():
        return unicodedata.normalize("NFKC", text)
    if match := _ID_AS_NUMBER.fullmatch(text):
        return match[1] or match[2] or re.sub(r"\D", "", match[4] or "") or match[3].strip()
    if "+" in text and (match := _EXPONENT.fullmatch(text)):
        digits, length = re.sub(r"\D", "", match[1]), int(match[2]) + 1
        if len(digits) >= length and not digits[length:].strip("0"):
            return digits[:length]
        raise BadCell(
            "id-ruined",
            f"A spreadsheet has shortened an id to {quoted(text)}, and its last digits are lost. "
            "Format the column as text, and enter the id again.",
        )
    return text


def yes_or_no(cell: str) -> bool | None:
    """Whether the cell says yes. An empty cell is no, and any other word gives None."""
    text = keyword(cell).rstrip(".")
    if text in ("", "✓", "✔"):
        return bool(text)
    return {"yes": True, "no": False}.get(_ANSWERS(text.removesuffix(".0")) if text[0].isalnum() else "")


def read_kind(cell: str) -> Kind | None:
    """The kind of event that a cell names, or None if it is empty."""
    text = keyword(cell)
    kinds = list(map(Kind, _KINDS.within(text)))
    if text and len(kinds) != 1:
        raise BadCell("kind-invalid", f"The kind {quoted(cell)} must be pairs, individual or teams.")
    return kinds[0] if kinds else None


def read_boards(cell: str) -> int | None:
    """The number of boards in a cell, or None if it is empty."""
    text = keyword(cell)
    boards = whole_number(re.sub(r" ?(?:boards|bds)\.?$", "", text))
    if text and (boards is None or boards > limits.BOARDS):
        message = f"The number of boards, {quoted(cell)}, must be a whole number from 1 to {limits.BOARDS:,}."
        raise BadCell("boards-invalid", message)
    return boards


def parsed(parse: Callable[[K], V], cell: K, report: Report, where: str, instead: V) -> V:
    """The cell's value. A bad cell is reported as an error, and gives `instead`."""
    try:
        return parse(cell)
    except BadCell as fault:
        report.error(fault.code, str(fault), where, text=excerpt(cell) if isinstance(cell, str) else "")
        return instead


def unless_bad(parse: Callable[[str], V], cell: str) -> V | None:
    """The cell's value, or None if it is bad. For a first look at a cell whose faults are reported elsewhere."""
    try:
        return parse(cell)
    except BadCell:
        return None
