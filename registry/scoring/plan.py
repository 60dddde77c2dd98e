"""The plain values of an event in several parts: a part, the plan that combines them, and the questions about it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, NamedTuple

from registry.scoring.findings import Finding, Report
from registry.scoring.names import words
from registry.scoring.ranking import Ranking


class Method(StrEnum):
    """The three ways in which parts make one ranking."""

    SESSIONS = "sessions"
    STAGES = "stages"
    BEST = "best"


class Part(NamedTuple):
    """One file or posted result of an event."""

    key: int  # by which a plan knows it
    label: str  # its file's name, or its event's
    ranking: Ranking  # with any stated facts over it
    findings: tuple[Finding, ...] = ()  # its reader's

    @property
    def title(self) -> str:
        """The words of its event's name and its label, in lower case."""
        return " ".join(words(f"{self.ranking.event} {self.label}"))


@dataclass(frozen=True, slots=True)
class Plan:
    """How an event's parts are combined. It names nobody: answers know an entrant by its position in a part."""

    method: Method
    # The parts' keys in order of play. Those of one stage, or the sections of one session, are together.
    stages: tuple[tuple[int, ...], ...]
    best: int = 0  # how many of a player's results count in a festival
    answers: Mapping[str, str] = field(default_factory=dict)  # by the keys of the questions

    @property
    def order(self) -> list[int]:
        """The parts' keys. A part's number is its position here, from 1."""
        return [key for stage in self.stages for key in stage]

    @property
    def written(self) -> str:
        """The method as `read_method` takes it."""
        return f"{self.method}:{self.best}" if self.method is Method.BEST else str(self.method)

    def answered(self, answers: Mapping[str, str]) -> "Plan":
        return replace(self, answers={**self.answers, **answers})

    def without(self, key: int) -> "Plan":
        stages = (tuple(other for other in stage if other != key) for stage in self.stages)
        return replace(self, stages=tuple(filter(None, stages)))

    def packed(self) -> dict[str, Any]:
        stages = list(map(list, self.stages))
        return {"method": str(self.method), "stages": stages, "best": self.best, "answers": dict(self.answers)}


def plan_from(packed: Mapping[str, Any]) -> Plan:
    """The reverse of `Plan.packed`."""
    return Plan(Method(packed["method"]), tuple(map(tuple, packed["stages"])), packed["best"], packed["answers"])


def read_method(text: str) -> tuple[Method, int]:
    """The method and the N of "sessions", "stages" or "best:N". Raises `ValueError`, with words for the user."""
    name, colon, count = map(str.strip, text.lower().partition(":"))
    if name in (Method.SESSIONS, Method.STAGES) and not colon:
        return Method(name), 0
    if name == Method.BEST and count.isascii() and count.isdigit() and len(count) < 5 and int(count):
        return Method.BEST, int(count)
    raise ValueError("Parts are combined as sessions, stages or best:N, where N results count, as in best:3.")


def staged(keys: Sequence[int], numbers: Sequence[int]) -> tuple[tuple[int, ...], ...]:
    """A plan's stages, from the number of each part's stage."""
    pairs = list(zip(keys, numbers, strict=True))
    return tuple(tuple(key for key, own in pairs if own == number) for number in sorted(set(numbers)))


class Proposal(NamedTuple):
    """The plan that the parts suggest, and why."""

    plan: Plan
    reason: str


class PartsQuestion(NamedTuple):
    """A doubt in combining. Its answer belongs in the plan."""

    key: str
    message: str
    options: tuple[tuple[str, str], ...]  # each value with its label. The first is used until there is an answer
    answer: str | None


class Combined(NamedTuple):
    """The one ranking of all the parts."""

    ranking: Ranking | None  # None when the parts cannot be combined; the findings then say why
    findings: tuple[Finding, ...]  # the parts' own too, and a question for each doubt that has no answer
    questions: tuple[PartsQuestion, ...] = ()  # the answered ones too


class Questions:
    """Collects the doubts of one combining, and gives the reading of each that is in force."""

    def __init__(self, answers: Mapping[str, str]) -> None:
        self.answers = answers
        self.asked: list[PartsQuestion] = []
        self.report = Report()

    def ask(self, key: str, doubt: Finding, asks: str, options: Mapping[str, str]) -> str:
        """The answer, or else the first of the `options`. `asks` is one of the `ENDINGS`."""
        answer = self.answers.get(key) if self.answers.get(key) in options else None
        message = str(doubt.ending(asks, doubt.level))
        self.asked.append(PartsQuestion(key, message, tuple(options.items()), answer))
        if answer is None:
            self.report.add(doubt)
        return answer or next(iter(options))


def question_key(topic: str, part: Part, *position: int) -> str:
    return ".".join(map(str, (topic, part.key, *position)))


def in_part(number: int, where: str = "") -> str:
    """A place in one of the parts. A file's name could name a person, so the part goes by its number."""
    return f"part {number}, {where}" if where else f"part {number}"
