"""What a reader or a check has to say about a result."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum


class Level(StrEnum):
    ERROR = "error"
    WARNING = "warning"


@dataclass(frozen=True, slots=True)
class Finding:
    code: str
    level: Level
    message: str
    where: str = ""  # such as "row 5"; empty when it concerns the whole file

    def __str__(self) -> str:
        return f"{self.where}: {self.message}" if self.where else self.message


def error(code: str, message: str, where: str = "") -> Finding:
    return Finding(code, Level.ERROR, message, where)


def warning(code: str, message: str, where: str = "") -> Finding:
    return Finding(code, Level.WARNING, message, where)


def errors(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.level is Level.ERROR]


class Unreadable(Exception):
    """A fault after which a reader cannot go on. `read` turns it into a finding."""

    def __init__(self, code: str, message: str, where: str = "") -> None:
        self.finding = error(code, message, where)
        super().__init__(str(self.finding))
