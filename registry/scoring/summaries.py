"""Saying a finding once: "14 players have no id", not 14 warnings."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

from registry.scoring.findings import MORE, Finding, Level

_QUOTED = re.compile(r"“[^”]*”")
_LISTED = 20
_ERRORS_APART = 3  # each needs its own mending, so a few are clearer one by one
# What follows the count. A code that is not here repeats its first message.
_SEVERAL = {
    "no-id": "players have no id, so any points are kept under their names alone",
    "country-unknown": "players have a country that we do not know, which is left out",
    "letters-lost": "players have a question mark, so letters may have been lost. "
    "If so, save the file again as XLSX or in UTF-8. They are",
    "played-no-board": "players played no board, and so earn nothing",
    "non-playing": "people are marked as not playing, and so earn nothing",
    "unnamed": "players are not named, and so earn nothing. Their entrants keep their places",
    "substitute": "pairs list a substitute, who earns like the others. They are",
    "surname-shared": "players have only a first name, so we gave each their partner's surname",
    "note-out": "entrants are marked as disqualified or withdrawn. They earn nothing, and those below move up",
    "row-skipped": "rows name no players, so they are left out",
    "column-ignored": "columns are not used",
    "column-unknown": "columns are left out",
    "place-missing": "entrants have no place",
}


def said_once(findings: Iterable[Finding]) -> list[Finding]:
    """Findings that differ only in whom or what they are about become one, where the first of them was."""
    groups: dict[object, list[Finding]] = defaultdict(list)
    for finding in findings:
        if finding.code != MORE:  # those beyond a report's limit are in the counts
            groups[finding.code, finding.level, finding.values, _wording(finding)].append(finding)
    return [finding for group in groups.values() for finding in _summed_up(group)]


def _wording(finding: Finding) -> str:
    return finding.message if finding.also else _bare(finding.message.replace(finding.about, "", 1))


@lru_cache(maxsize=64)
def _bare(message: str) -> str:
    return re.sub(r"\d+", "", _QUOTED.sub("", message))


def _summed_up(group: list[Finding]) -> list[Finding]:
    first, count = group[0], sum(finding.times for finding in group)
    alike = all(finding.message == first.message for finding in group)
    if count == 1 or first.also or (first.level is Level.ERROR and count <= _ERRORS_APART):
        return group
    named = [_named(finding, alike) for finding in group[:_LISTED]]
    listed = ", ".join(dict.fromkeys(filter(None, named)))
    listed += f", and {count - len(named):,} more" if count > len(named) else ""
    if first.code in _SEVERAL:
        message = f"{count:,} {_SEVERAL[first.code]}: {listed}."
    else:
        message = f"{first.message} There are {count:,} like this: {listed}." if listed else first.message
    where = first.where if all(finding.where == first.where for finding in group) else ""
    return [replace(first, message=message, where=where, times=count, also=tuple(f.where for f in group))]


def _named(finding: Finding, alike: bool) -> str:
    quoted = None if alike else _QUOTED.search(finding.message)
    about = finding.about or (quoted[0] if quoted else "")
    return f"{about} ({finding.where})" if about and finding.where else about or finding.where
