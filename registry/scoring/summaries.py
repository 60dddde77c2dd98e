"""Saying a finding once: "14 players have no id", not 14 warnings."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from registry.scoring.findings import MORE, Finding, Level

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
    """Its values, but for those in which findings of one kind differ."""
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
