"""What a file's header counts, held against what the file holds."""

import re
from collections.abc import Mapping

from registry.formats.cells import whole_number
from registry.scoring.findings import Report
from registry.scoring.lexicon import Words
from registry.scoring.ranking import Hints, Kind

_COUNTED = Words("counted")
# "5 tables, 9 pairs." and "Pairs: 9" count, but "21 March 2026 Pairs" and "#77 Pairs Lantern" do not.
_COUNT = re.compile(
    r"(?:^|[,;:(] ?|\b(?:of|de|von|van|av|af) )(\d{1,3}) ?([^\W\d]+)(?= ?(?:[,;.)]|$))|([^\W\d]+) ?[:=],? ?(\d{1,5})\b",
    re.I | re.M,
)
_PART = re.compile(r"([^\W\d]+) (\d\d?) ?(?:/|[^\W\d]{1,3}) ?(\d\d?)\b(?![/.-]\d)")
# Ruter and Magic Contest write the same META lines.
META_COUNTS = {Kind.PAIRS: "paircount", Kind.INDIVIDUAL: "playercount", Kind.TEAMS: "teamcount"}


def counted_in(title: str) -> dict[Kind, int]:
    found = [(_COUNTED(match[2] or match[3]), int(match[1] or match[4])) for match in _COUNT.finditer(title)]
    return {Kind(what): count for what, count in found if what in tuple(Kind)}


def check_entrants(counted: int | None, listed: int, hints: Hints, report: Report, source: str = "") -> None:
    """A header is often out by a phantom or a late entry. `source` says how the file counts, if not outright."""
    if counted and counted - listed > max(1, counted // 10) and "field_size" not in hints.stated:
        report_fewer(counted, listed, report, source)


def report_fewer(counted: int, listed: int, report: Report, source: str = "") -> None:
    report.warning(
        "entrants-fewer",
        f"{source or f'The file counts {counted:,} entrants'}, but it ranks only {listed:,}. The number of paid "
        "places depends on the field's size: if only part of the field is listed, state its size.",
    )


def check_session(session: int | None, sessions: int | None, report: Report) -> None:
    if session and sessions and session < sessions:
        report.warning(
            "interim-ranking",
            f"This is an interim ranking, after session {session} of {sessions}. "
            "Points are for the final ranking, which is in the last session's file.",
        )


def check_session_in_meta(meta: Mapping[str, str], report: Report) -> None:
    check_session(whole_number(meta.get("crsession", "")), whole_number(meta.get("crsessioncount", "")), report)


def check_session_in_title(title: str, report: Report) -> None:
    for word, session, sessions in _PART.findall(title):
        if _COUNTED(word) == "sessions":
            check_session(int(session), int(sessions), report)


def boards_played(counted: int, played: int | None, hints: Hints, report: Report) -> int:
    """`played` is the most that any entrant played, where the file says that of each."""
    if not played or played >= counted:
        return counted
    if "boards" not in hints.stated:
        message = f"The file counts {counted} boards, but no entrant played more than {played}. We took {played}."
        report.warning("boards-dealt", message)
    return played


def check_boards(counted: int | None, shown: int | None, hints: Hints, report: Report) -> None:
    """`shown` is the most that any entrant has results for. Those may be incomplete, so the count stands."""
    if counted and shown and shown < counted and "boards" not in hints.stated:
        report.warning(
            "boards-fewer",
            f"The file counts {counted} boards, but has results of at most {shown} for any entrant. "
            f"We took {counted}. If nobody played that many, state the right number.",
        )
