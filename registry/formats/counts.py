"""What a file's header counts, held against what the file holds."""

import re
from collections.abc import Mapping, Sequence

from registry.formats.cells import whole_number
from registry.scoring.doubts import BOARDS, FIELD_SIZE, INTERIM, TITLED_PART
from registry.scoring.findings import Finding, Report, question
from registry.scoring.lexicon import Words, folded, spellings
from registry.scoring.names import words
from registry.scoring.ranking import Entrant, Hints, Kind
from registry.scoring.text import excerpt

_COUNTED = Words("counted")
# "5 tables, 9 pairs." and "Pairs: 9" count, but "21 March 2026 Pairs" and "#77 Pairs Lantern" do not.
_COUNT = re.compile(
    r"(?:^|[,;:(] ?|\b(?:of|de|von|van|av|af) )(\d{1,3}) ?([^\W\d]+)(?= ?(?:[,;.)]|$))|([^\W\d]+) ?[:=],? ?(\d{1,5})\b",
    re.I | re.M,
)
_STAGES = Words("stages")
_MONTH = "jan|feb|fév|mar|mär|apr|avr|may|mai|jun|jul|aug|sep|oct|okt|nov|dec|dez"
_DATE_OR_TIME = re.compile(
    rf"\d+[/.-]\d+[/.-]\d+|\d+[:.h]\d\d|\d+ ?[ap]m\b|\d+(?:st|nd|rd|th|\.)? (?:{_MONTH})|\d+ ?(?:boards|tables)", re.I
)
_PART, _ORDINAL, _NUMBER = (
    "|".join(map(folded, spellings("stages", meaning))) for meaning in ("part", "ordinal", "number")
)
_NUMBERED_PART = re.compile(
    rf"\b(?:(?:{_PART}) ?(?:no |nr )?(?:(\d\d?)(?: (?:[a-z]{{1,3}} )?(\d\d?))?|{_ORDINAL}|{_NUMBER}|(?<= )[ab]$)"
    rf"|(?:\d\d?(?:st|nd|rd|th|e|er|re|ere|eme|a|o)|{_ORDINAL}) (?:{_PART})|[sr]\d)\b|第.{{1,2}}[场轮节天場輪節]"
)
_STAGE_WORDS = {"s", "r"}.union(*([folded(one), *words(one)] for one in spellings("stages", "part", "unfinished")))
_LETTERS = re.compile("[a-z]+")
_ORDINAL_BY_POINT = re.compile(r"\b(\d)\.(?= ?[^\W\d])")
_LEADERS = re.compile(r"\btop ?(?:\d\d?|three|five|ten)\b|\b(?:prize ?winners|leaders) only\b", re.I)
_PAGE = re.compile(r"\b(?:page|seite|p[aá]gina|sida|side|strona) (\d{1,3}) ?(?:/|[a-z]{1,3}) ?(\d{1,3})\b", re.I)
_MORE = re.compile(r"\b\d{1,6} (?:more|others)\b|\b(?:show|load) more\b|\bnext page\b", re.I)
# Ruter and Magic Contest write the same META lines.
META_COUNTS = {Kind.PAIRS: "paircount", Kind.INDIVIDUAL: "playercount", Kind.TEAMS: "teamcount"}


def _counts(title: str) -> list[tuple[str, int]]:
    return [(_COUNTED(match[2] or match[3]), int(match[1] or match[4])) for match in _COUNT.finditer(title)]


def counted_in(title: str) -> dict[Kind, int]:
    return {Kind(what): count for what, count in _counts(title) if what in tuple(Kind)}


def check_boards_in_title(title: str, boards: int | None, hints: Hints, report: Report) -> None:
    check_boards(dict(_counts(title)).get("boards"), boards, hints, report)


def are_missing(counted: int, listed: Sequence[Entrant]) -> bool:
    """A header is often out by a phantom or a late entry."""
    return counted - len(listed) > max(1, counted // 10)


def field_sizes(counted: int, listed: Sequence[Entrant]) -> list[int]:
    return [counted // (len({entrant.field for entrant in listed} - {""}) or 1)]


def check_entrants(counted: int | None, listed: Sequence[Entrant], hints: Hints, report: Report) -> None:
    if counted and are_missing(counted, listed) and "field_size" not in hints.stated:
        report_fewer(counted, listed, report)


def report_fewer(counted: int, listed: Sequence[Entrant], report: Report) -> None:
    report.question(FIELD_SIZE, counted=counted, listed=len(listed), numbers=field_sizes(counted, listed))


def check_leaders_only(title: str, hints: Hints, report: Report) -> None:
    """For a title that does not count the field."""
    if (match := _LEADERS.search(title)) and "field_size" not in hints.stated:
        report.question("entrants-unchecked", wording="title", text=excerpt(match[0]))


def check_session(session: int | None, sessions: int | None, report: Report) -> None:
    if session and sessions and session < sessions:
        report.question(INTERIM, wording="after", session=session, sessions=sessions)


def check_session_in_meta(meta: Mapping[str, str], report: Report) -> None:
    check_session(whole_number(meta.get("crsession", "")), whole_number(meta.get("crsessioncount", "")), report)


def names_a_part(title: str) -> bool:
    """Whether it calls a ranking that of one session, round or day, or not yet final."""
    if title.isascii() and _STAGE_WORDS.isdisjoint(_LETTERS.findall(title.lower())):  # a long table has many titles
        return False
    text = _ORDINAL_BY_POINT.sub(r"\1th ", _DATE_OR_TIME.sub(" x ", title[:1000]))
    stages, parts = _STAGES.within(text), _NUMBERED_PART.findall(" ".join(words(text)))
    if "unfinished" in stages:
        return True
    if any(of and int(number) < int(of) for number, of in parts):
        return True
    last = any(of for _, of in parts) and "after" in words(text)
    return bool(parts) and "whole" not in stages and not last


def says_there_is_more(note: str) -> bool:
    """As "Page 1 of 3" and "and 32 more" do."""
    return any(int(page) < int(pages) for page, pages in _PAGE.findall(note)) or bool(_MORE.search(note))


def check_title(title: str, report: Report, where: str = "") -> None:
    if line := next(filter(names_a_part, title.splitlines()), ""):
        report.question(TITLED_PART, where=where, text=excerpt(line))


def ask_boards(doubt: Finding, hints: Hints, report: Report) -> None:
    if "boards" not in hints.stated:
        report.add(doubt)


def boards_played(counted: int, played: int | None, hints: Hints, report: Report) -> int:
    """`played` is the most that any entrant played, where the file says that of each."""
    if not played or played >= counted:
        check_boards(counted, played, hints, report)
        return counted
    if "boards" not in hints.stated:
        report.warning("boards-dealt", counted=counted, played=played)
    return played


def check_boards(counted: int | None, shown: int | None, hints: Hints, report: Report) -> None:
    """`shown` is the most that any entrant has results for. Those may be incomplete, so the count stands."""
    if counted and shown and shown != counted:
        doubt = question(BOARDS, wording="shown", numbers=[counted, shown])
        ask_boards(doubt, hints, report)
