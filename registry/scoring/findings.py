"""What a reader or a check has to say about a result."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum

from registry.scoring import limits
from registry.scoring.wordings import Values, words

MORE = "more-findings"


class Level(StrEnum):
    """How grave a finding is."""

    ERROR = "error"  # the result is not accepted
    QUESTION = "question"  # it is accepted, but earns nothing until someone has answered
    WARNING = "warning"


@dataclass(frozen=True, slots=True)
class Finding:
    """An error, a question or a warning: a code, with the values from which its words are made."""

    code: str
    level: Level
    values: Values = field(hash=False)  # as JSON can hold them. `wordings.py` makes its words of them
    where: str = ""  # such as "row 5"; empty when it concerns the whole file
    # For saying many alike as one. Neither is stored.
    times: int = field(default=1, compare=False)  # how many it stands for
    also: tuple[str, ...] = field(default=(), compare=False)  # where those are, once it sums them up

    @property
    def message(self) -> str:
        return words(self.code, self.values)

    @property
    def numbers(self) -> list[int]:
        """The numbers that a question about the boards or the field's size offers as answers."""
        return list(self.values.get("numbers", ()))

    def ending(self, then: str, level: Level) -> "Finding":
        """This finding at another level, closed by one of the `ENDINGS` in `wordings.py`."""
        return replace(self, level=level, values={**self.values, "then": then})

    def __str__(self) -> str:
        return f"{self.where}: {self.message}" if self.where else self.message


def error(code: str, said: str, where: str = "", **about: str) -> Finding:
    """A fault that stops a result. None is stored, so it brings its own words.

    Those of one code that are `about` something are said as one.
    """
    return Finding(code, Level.ERROR, {"said": said, **about}, where)


def warning(code: str, said: str = "", where: str = "", **values: object) -> Finding:
    """Something to look at, worded in `wordings.py`. Only one that is never stored may bring its own words."""
    return Finding(code, Level.WARNING, {"said": said, **values} if said else values, where)


def question(code: str, *, where: str = "", **values: object) -> Finding:
    """A doubt, worded in `wordings.py`. `doubts.py` adds what is asked. If no award depends on it, it only warns."""
    return Finding(code, Level.QUESTION, values, where)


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
            self.findings.append(Finding(MORE, level, {"level": level, "most": limits.FINDINGS}))

    def error(self, code: str, said: str, where: str = "", **about: str) -> None:
        self.add(error(code, said, where, **about))

    def warning(self, code: str, said: str = "", where: str = "", **values: object) -> None:
        self.add(warning(code, said, where, **values))

    def question(self, code: str, *, where: str = "", **values: object) -> None:
        self.add(question(code, where=where, **values))


_LISTED = 20
_ERRORS_APART = 3  # each needs its own mending, so a few are clearer one by one
_INCIDENTAL = {"text", "name", "note", "beside", "row", "date", "tie"}  # as are all counts


def said_once(findings: Iterable[Finding]) -> list[Finding]:
    """Findings that differ only in whom or what they are about become one, where the first of them was."""
    groups: dict[object, list[Finding]] = defaultdict(list)
    for finding in findings:
        if finding.code != MORE:  # those beyond a report's limit are in the counts
            groups[finding.code, finding.level, _kind(finding)].append(finding)
    return [finding for group in groups.values() for finding in _summed_up(group)]


def _kind(finding: Finding) -> str:
    """What findings of one kind share: the values, without those that say whom or what each is about."""
    values = finding.values
    if "count" in values:
        return repr(values)
    if "said" in values and len(values) > 1:
        return ""
    return repr([(name, one) for name, one in values.items() if name not in _INCIDENTAL and not isinstance(one, int)])


def _summed_up(group: list[Finding]) -> list[Finding]:
    first, count = group[0], sum(finding.times for finding in group)
    if count == 1 or "count" in first.values or (first.level is Level.ERROR and count <= _ERRORS_APART):
        return group
    alike, wheres = all(one.values == first.values for one in group), tuple(one.where for one in group)
    each = [one.values.get("name") or ("" if alike else one.values.get("text", "")) for one in group[:_LISTED]]
    values = {**first.values, "count": count, "each": each, "wheres": list(wheres[:_LISTED])}
    return [replace(first, values=values, where=first.where if len(set(wheres)) == 1 else "", times=count, also=wheres)]
