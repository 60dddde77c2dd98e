"""What a load would do with each event and file, counted by cause, as plain data for the desk's preview."""

from collections import Counter
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import Any

from registry.scoring.doubts import FOR_THE_SECRETARY
from registry.scoring.findings import MORE, Finding, error
from registry.scoring.members import account_key
from registry.scoring.packing import digest
from registry.scoring.questions import ResultQuestion
from registry.scoring.ranking import Reading, Unsure

_LINES_A_FILE = 20
_OF_COLUMNS = ("column-missing", "column-twice", "column-unclear", "column-ignored", "no-ranking")
# What answers each finding: a field of `FileAnswers`.
_ANSWERED_BY = {
    "kind-missing": "kind",
    "boards-missing": "boards",
    "event-missing": "event",
    "date-missing": "end_date",
    "date-ambiguous": "day_first",
    "encoding-guessed": "encoding",
    "encoding-wrong": "encoding",
    "already-posted": "replace",
}


class Fate(StrEnum):
    """What becomes of an event, or of a file in which no event could be read."""

    POSTED = "posted"
    CORRECTED = "corrected"
    SKIPPED = "skipped"
    HELD = "held"
    REFUSED = "refused"
    PASSED_OVER = "passed over"


class Tally:
    """The events of each fate, and each cause with its files. An event with two causes is counted under both."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.causes: dict[str, dict[str, Any]] = {}

    def add(self, fate: Fate, file: int, about: str, said: str = "") -> None:
        """Counts an event, under the cause that is `said` if there is one."""
        self.counts[fate] += 1
        if said:
            self._note(fate, said, file, about.removesuffix(": "), said=said)

    def add_findings(self, fate: Fate, file: int, about: str, findings: Iterable[Finding], reading: Reading) -> None:
        """Notes the first finding of each kind."""
        kinds = {one.code in _OF_COLUMNS or one.code: one for one in reversed(list(findings)) if one.code != MORE}
        for found in kinds.values():
            alike: object = found.code
            if found.code == "already-posted":  # its own words name the command's option
                found = error(found.code, "This event already has another result, or one that was turned down.")
            line, asks, more = f"{about}{found}", _ANSWERED_BY.get(found.code, ""), dict[str, Any]()
            if found.code in _OF_COLUMNS and reading.headings:
                alike = sorted(heading for heading, _, _ in reading.headings)
                asks, more = "columns", {"headings": reading.headings}
            elif found.code == "no-sanction":
                more = {"unsanctioned": True}
            elif asks == "encoding" and reading.ranking:
                names = (who.name for one in reading.ranking.entrants for who in one.members if not who.name.isascii())
                line = f"{about}{next(names, reading.ranking.event)}"
            self._note(fate, alike, file, line, said=found.message, asks=asks, **more)

    def add_questions(self, file: int, about: str, questions: Sequence[ResultQuestion]) -> None:
        """Notes a held event's open questions. Those that are the same doubt, with the same answers, are one cause."""
        counted = set()
        for asked in questions:
            # An answer that names one of the entrant's players cannot serve another entrant.
            options = [(one.value, one.label) for one in asked.answers if not one.value.startswith("fill-in-")]
            who = [account_key(one) for one in asked.people] if asked.code == Unsure.PERSON else []
            word = asked.subject if asked.code in (Unsure.NOTE, Unsure.PLACE) else ""
            alike = repr((asked.code, sorted(options), who, word))
            asks = "" if asked.code in FOR_THE_SECRETARY else "doubts"
            new, line = alike not in counted, f"{about}{asked.asked}"
            noted = self._note(Fate.HELD, alike, file, line, new, said=asked.message, asks=asks, options=options)
            noted["keys"] = sorted({*noted.get("keys", ()), asked.key})
            counted.add(alike)

    def _note(self, fate: Fate, alike: object, file: int, line: str, new: bool = True, **about: Any) -> dict[str, Any]:
        """Adds a line to a cause, and returns what that has of this file."""
        key = digest(fate.value, alike)[:12]
        cause = self.causes.setdefault(key, {"key": key, "fate": fate.value, "events": 0, "files": {}, **about})
        noted: dict[str, Any] = cause["files"].setdefault(str(file), {"lines": [], "more": 0})
        cause["events"] += new
        cause["varies"] = cause.get("varies") or about["said"] != cause["said"]
        if len(noted["lines"]) < _LINES_A_FILE:
            noted["lines"].append(line)
        else:
            noted["more"] += 1
        return noted
