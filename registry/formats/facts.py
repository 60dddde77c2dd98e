"""What a file says about its event as a whole, such as its title and its counts, held against what the file holds."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from registry.formats import dates
from registry.formats.cells import parsed, read_boards, whole_number
from registry.scoring.dates import spelt
from registry.scoring.doubts import BOARDS, FIELD_SIZE, INTERIM, TITLED_PART
from registry.scoring.findings import Finding, Report, Unreadable
from registry.scoring.lexicon import Words, folded, spellings
from registry.scoring.names import words
from registry.scoring.ranking import Entrant, Kind, Ranking, Reading
from registry.scoring.text import excerpt, quoted

E = TypeVar("E")

EVENTS_NAMED = 5  # in the refusal of a file that holds several
# Ruter and Magic Contest write the same META lines.
META_COUNTS = {Kind.PAIRS: "paircount", Kind.INDIVIDUAL: "playercount", Kind.TEAMS: "teamcount"}
# The findings that no longer matter once someone has stated the fact.
_SETTLED_BY = {
    "end_date": {"date-invalid", "date-ambiguous", "date-offered", "date-month-first"},
    "boards": {"boards-invalid", "boards-dealt", "boards-differ", BOARDS},
    "field_size": {"tables-missing", FIELD_SIZE},
}

_COUNTED = Words("counted")
# "5 tables, 9 pairs." and "Pairs: 9" count, but "21 March 2026 Pairs" and "#77 Pairs Lantern" do not.
_COUNT = re.compile(
    r"(?:^|[,;:(] ?|\b(?:of|de|von|van|av|af) )(\d{1,3}) ?([^\W\d]+)(?= ?(?:[,;.)]|$))|([^\W\d]+) ?[:=],? ?(\d{1,5})\b",
    re.I | re.M,
)
_STAGES = Words("stages")
_STAGE_WORDS = {"s", "r"}.union(*([folded(one), *words(one)] for one in spellings("stages", "part", "unfinished")))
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
_ORDINAL_BY_POINT = re.compile(r"\b(\d)\.(?= ?[^\W\d])")
_LEADERS = re.compile(r"\btop ?(?:\d\d?|three|five|ten)\b|\b(?:prize ?winners|leaders) only\b", re.I)
_PAGE = re.compile(r"\b(?:page|seite|p[aá]gina|sida|side|strona) (\d{1,3}) ?(?:/|[a-z]{1,3}) ?(\d{1,3})\b", re.I)
_MORE = re.compile(r"\b\d{1,6} (?:more|others)\b|\b(?:show|load) more\b|\bnext page\b", re.I)


def unless_stated(findings: Iterable[Finding], stated: Collection[str]) -> tuple[Finding, ...]:
    """The findings, less those about a fact that the uploader, an option or the notified event has stated."""
    settled = {code for fact in stated for code in _SETTLED_BY.get(fact, ())}
    return tuple(finding for finding in findings if finding.code not in settled)


def with_date_and_boards(ranking: Ranking, date: str, boards: str, report: Report) -> Ranking:
    """The ranking with its end date and boards, for a format that writes each once, and the day before the month."""
    end_date = dates.read_day_first(date, report)
    return replace(ranking, end_date=end_date, boards=parsed(read_boards, boards, report, "", None))


def counted_in(title: str) -> dict[str, int]:
    """What a title such as "5 tables, 9 pairs, 18 boards" counts, under a kind of event or under "boards"."""
    return {_COUNTED(match[2] or match[3]): int(match[1] or match[4]) for match in _COUNT.finditer(title)}


def check_entrants(counted: int | None, listed: Sequence[Entrant], report: Report) -> None:
    """Asks if a header counts far more entrants than are listed. It is often out by a phantom or a late entry."""
    if counted and counted - len(listed) > max(1, counted // 10):
        report.question(FIELD_SIZE, counted=counted, listed=len(listed), numbers=field_sizes(counted, listed))


def field_sizes(counted: int, listed: Sequence[Entrant]) -> list[int]:
    """The sizes to offer for each field of a file that lists fewer entrants than it counts."""
    fields = len({entrant.field for entrant in listed} - {""}) or 1
    return [counted // fields]


def check_leaders_only(title: str, report: Report) -> None:
    """Asks about a title such as "Top 10"."""
    if match := _LEADERS.search(title):
        report.question("entrants-unchecked", wording="title", text=excerpt(match[0]))


def check_boards(counted: int | None, shown: int | None, report: Report) -> None:
    """Asks if a header's boards are not the most that any entrant has results for. Those may be incomplete."""
    if counted and shown and shown != counted:
        report.question(BOARDS, wording="shown", numbers=[counted, shown])


def boards_played(counted: int, played: int, report: Report) -> int:
    """The boards that count, where the file says how many each entrant played, and `played` is the most."""
    if played < counted:
        report.warning("boards-dealt", counted=counted, played=played)
        return played
    check_boards(counted, played, report)
    return counted


def check_session(meta: Mapping[str, str], report: Report) -> None:
    """Asks if the META lines of Ruter or Magic Contest show an interim ranking."""
    session, sessions = whole_number(meta.get("crsession", "")), whole_number(meta.get("crsessioncount", ""))
    if session and sessions and session < sessions:
        report.question(INTERIM, wording="after", session=session, sessions=sessions)


def check_title(title: str, report: Report) -> None:
    """Asks if any line of the title names only a part of an event."""
    if line := next(filter(names_a_part, title.splitlines()), ""):
        report.question(TITLED_PART, text=excerpt(line))


def names_a_part(title: str) -> bool:
    """Whether a title calls a ranking that of one session, round or day, or not yet final."""
    if title.isascii() and _STAGE_WORDS.isdisjoint(re.findall("[a-z]+", title.lower())):  # a long table has many titles
        return False
    text = _ORDINAL_BY_POINT.sub(r"\1th ", _DATE_OR_TIME.sub(" x ", title[:1000]))
    stages, parts = _STAGES.within(text), _NUMBERED_PART.findall(" ".join(words(text)))
    if "unfinished" in stages or any(of and int(number) < int(of) for number, of in parts):
        return True
    last = any(of for _, of in parts) and "after" in words(text)
    return bool(parts) and "whole" not in stages and not last


def says_there_is_more(note: str) -> bool:
    """Whether a note says that the list goes on, as "Page 1 of 3" and "and 32 more" do."""
    return any(int(page) < int(pages) for page, pages in _PAGE.findall(note)) or bool(_MORE.search(note))


def each_event(events: Sequence[E], read: Callable[[E, Report], Ranking]) -> Iterator[Reading]:
    """A reading for each of a file's events. One bad event does not hide the others."""
    for event in events:
        report = Report()
        try:
            yield Reading(read(event, report), tuple(report.findings))
        except Unreadable as fault:
            yield Reading(None, (fault.finding,))


def several_events(events: Sequence[tuple[Ranking, str]]) -> Unreadable:
    """The refusal of a file with several events. `events` has each one's facts, and where it starts."""
    listed = "; ".join(f"{_named(ranking)} ({where})" for ranking, where in events[:EVENTS_NAMED])
    more = "; and more" if len(events) > EVENTS_NAMED else ""
    message = f"The file holds more than one event: {listed}{more}. Give each event a file of its own."
    return Unreadable("several-events", message)


def _named(ranking: Ranking) -> str:
    name = quoted(ranking.event) if ranking.event else "one without a name"
    if ranking.event_id:
        name += f" with the id {quoted(ranking.event_id)}"
    if days := (ranking.end_date,) if ranking.end_date else ranking.possible_dates:
        name += " on " + " or ".join(map(spelt, days))
    return f"{name} at {ranking.start_time:%H:%M}" if ranking.start_time else name
