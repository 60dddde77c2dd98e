"""What a reader or a check has to say about a result."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum

from registry.core import limits

MORE = "more-findings"


class Level(StrEnum):
    ERROR = "error"  # the result is not accepted
    QUESTION = "question"  # it is accepted, but earns nothing until someone has answered
    WARNING = "warning"


@dataclass(frozen=True, slots=True)
class Finding:
    code: str
    level: Level
    message: str
    where: str = ""  # such as "row 5"; empty when it concerns the whole file
    values: tuple[int, ...] = ()  # for a question of the boards or the field's size: what the number could be
    # For saying many alike as one. None of these is stored.
    about: str = field(default="", compare=False)  # whom the message names, unless it quotes them first
    times: int = field(default=1, compare=False)  # how many it stands for
    also: tuple[str, ...] = field(default=(), compare=False)  # where those are, once it sums them up

    def __str__(self) -> str:
        return f"{self.where}: {self.message}" if self.where else self.message


def error(code: str, message: str, where: str = "") -> Finding:
    return Finding(code, Level.ERROR, message, where)


def warning(code: str, message: str, where: str = "", about: str = "") -> Finding:
    return Finding(code, Level.WARNING, message, where, about=about)


def question(code: str, message: str, where: str = "", values: Iterable[int] = ()) -> Finding:
    """It states the doubt; `questions.py` adds what is asked. It is only a warning where no award depends on it."""
    return Finding(code, Level.QUESTION, message, where, tuple(values))


def errors(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.level is Level.ERROR]


def gravity(finding: Finding) -> int:
    """Errors sort first, then questions."""
    return list(Level).index(finding.level)


class Unreadable(Exception):
    """A fault after which a reader cannot go on. `read` turns it into a finding."""

    def __init__(self, code: str, message: str, where: str = "") -> None:
        self.finding = error(code, message, where)
        super().__init__(str(self.finding))


def entities_declared() -> Unreadable:
    message = "The file declares XML entities, which we refuse. Export it again from the scoring program."
    return Unreadable("xml-entities", message)


def cut_off(line: int) -> Unreadable:
    message = "The file is cut off: it ends before the result does. Export it again."
    return Unreadable("cut-off", message, f"line {line}")


def nested_too_deep() -> Unreadable:
    return Unreadable("xml-too-deep", f"The file's XML is nested more than {limits.XML_DEPTH} levels deep.")


def too_many_entrants(where: str = "") -> Unreadable:
    return Unreadable("too-many-entrants", f"An event can have at most {limits.ENTRANTS:,} entrants.", where)


def too_many_players() -> Unreadable:
    return Unreadable("too-many-players", f"An event can have at most {limits.PLAYERS:,} players.")


def too_many_cells() -> Unreadable:
    return Unreadable("too-many-cells", f"A table can have at most {limits.CELLS:,} cells. Remove the unused columns.")


def too_many_empty_rows() -> Unreadable:
    return Unreadable("too-many-rows", "The file has far too many rows without players. Remove them.")


class Report:
    """Collects findings, up to a limit, so that a huge bad file stays quick to read and to show."""

    def __init__(self, findings: Iterable[Finding] = ()) -> None:
        self.findings: list[Finding] = []
        self._counts: dict[Level, int] = {}
        self._latest: dict[tuple[str, Level], int] = {}  # positions in `findings`
        for finding in findings:
            self.add(finding)

    def add(self, finding: Finding) -> None:
        level = finding.level
        count = self._counts[level] = self._counts.get(level, 0) + 1
        latest = self._latest.get((finding.code, level))
        if count <= limits.FINDINGS or latest is None:  # many of one kind must not hide another
            self._latest[finding.code, level] = len(self.findings)
            self.findings.append(finding)
        else:
            self.findings[latest] = replace(self.findings[latest], times=self.findings[latest].times + 1)
        if count == limits.FINDINGS + 1:
            message = f"There are more {level}s. Only the first {limits.FINDINGS} are listed."
            self.findings.append(Finding(MORE, level, message))

    def error(self, code: str, message: str, where: str = "") -> None:
        self.add(error(code, message, where))

    def warning(self, code: str, message: str, where: str = "", about: str = "") -> None:
        self.add(warning(code, message, where, about))

    def question(self, code: str, message: str, where: str = "", values: Iterable[int] = ()) -> None:
        self.add(question(code, message, where, values))
