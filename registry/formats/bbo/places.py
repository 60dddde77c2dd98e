"""Overall places for a BBO tournament's whole field, which BBO ranks only within sections and directions."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import NamedTuple

from registry.formats import cells
from registry.formats.cells import parsed
from registry.scoring.findings import Report, Unreadable
from registry.scoring.members import member, real_id, user
from registry.scoring.ranking import Entrant, Kind, Member
from registry.scoring.text import excerpt, quoted

_SCORE = re.compile(r"([+-]?(?:\d{1,3}(?:,\d{3}){1,2}|\d{0,9}))(?:[.,](\d{1,9}))? ?(?:%|imps?)?", re.A | re.I)


class ScoreLine(NamedTuple):
    """An entrant in a section's list, or in the list of overall leaders."""

    names: tuple[str, ...]
    score: Decimal
    rank: int | None
    where: str
    ids: tuple[str, ...] = ()  # where the names are real ones

    @property
    def key(self) -> tuple[str, ...]:
        return tuple(sorted(name.casefold() for name in self.names))


Listed = tuple[ScoreLine, int | None]  # with its rank among the overall leaders, if it is one


def read_line(name: str, written: str, rank: str, where: str, report: Report) -> ScoreLine | None:
    """Reports a bad score or rank as an error. Without a score there is no line."""
    match = _SCORE.fullmatch(written.replace("−", "-"))
    if not match or not re.search(r"\d", written):
        message = f"{quoted(name)} has no score that we can read: {quoted(written)}."
        report.error("score-invalid", message, where, text=excerpt(name))
        return None
    names = tuple(filter(None, map(str.strip, name.split("+", 4))))
    score = Decimal(match[1].replace(",", "") + (f".{match[2]}" if match[2] else ""))
    return ScoreLine(names, score, parsed(cells.place, rank, report, where, None), where)


def kind_of(field: Sequence[ScoreLine]) -> Kind:
    return Kind.PAIRS if any(len(line.names) > 1 for line in field) else Kind.INDIVIDUAL


def overall_places(
    field: Sequence[ScoreLine], leaders: Sequence[ScoreLine], report: Report
) -> list[tuple[int, ScoreLine]]:
    """Each line with its place by score, best first. Equal scores tie, unless the overall leaders split them."""
    leaders = [line for line in leaders if line.rank]
    by_score: dict[Decimal, list[Listed]] = defaultdict(list)
    for line, rank in _matched(field, leaders):
        by_score[line.score].append((line, rank))
    tiers = [tier for score in sorted(by_score, reverse=True) for tier in _split(by_score[score])]
    placed: list[tuple[int, ScoreLine]] = []
    skipping, counting = [], []  # those whom the list contradicts, if it numbers 1, 1, 3 and if 1, 1, 2
    left = len(leaders)
    for count, tier in enumerate(tiers, 1):
        place = len(placed) + 1
        placed += [(place, line) for line, _ in tier]
        ranks = [rank for _, rank in tier if rank]
        left -= len(ranks)
        if left and len(ranks) < len(tier):
            missing = next(line for line, rank in tier if not rank)
            raise _disagreement(missing, f"is in place {place} by score, but is not among the overall leaders")
        skipping += [(line, place, rank) for line, rank in tier if rank and rank != place]
        counting += [rank for rank in ranks if rank != count]
    if skipping and counting:
        line, place, rank = skipping[0]
        raise _disagreement(line, f"is in place {place} by score, but in place {rank} of the overall leaders")
    if skipping:
        line, place, rank = skipping[0]
        report.warning("places-renumbered", where=line.where, place=rank, counts_as=place)
    return placed


def _matched(field: Sequence[ScoreLine], leaders: Sequence[ScoreLine]) -> list[Listed]:
    """Each line, with its rank among the leaders. Refuses a leader who is in no section."""
    waiting: dict[object, list[ScoreLine]] = defaultdict(list)  # several pairs of robots can look alike
    for leader in reversed(leaders):
        waiting[leader.key, leader.score].append(leader)
    matched = [(line, same.pop().rank if (same := waiting.get((line.key, line.score))) else None) for line in field]
    for lost in waiting.values():
        if lost:
            raise _disagreement(lost[0], f"is an overall leader with {lost[0].score}, but no section shows that")
    return matched


def _split(equal: list[Listed]) -> list[list[Listed]]:
    """Splits a tie as the list of leaders does. Those left off that list are behind only if it splits the tie."""
    ranks = {rank for _, rank in equal if rank}
    unlisted = max(ranks, default=0) + (len(ranks) > 1)
    tiers: dict[int, list[Listed]] = defaultdict(list)
    for line, rank in equal:
        tiers[rank or unlisted].append((line, rank))
    return [tiers[rank] for rank in sorted(tiers)]


def _disagreement(line: ScoreLine, what: str) -> Unreadable:
    message = (
        f"The page disagrees with itself: {quoted('+'.join(line.names))} {what}. "
        "Save it again once the results are final, or send a results table."
    )
    return Unreadable("overall-differs", message, line.where)


def as_entrants(placed: Iterable[tuple[int, ScoreLine]]) -> tuple[Entrant, ...]:
    return tuple(Entrant(place, _players(line), line.where, score=str(line.score)) for place, line in placed)


def _players(line: ScoreLine) -> tuple[Member, ...]:
    """A line's members. Whoever is not in the organiser's names file keeps their user name."""
    if not line.ids:
        return tuple(map(user, line.names))
    return tuple(
        member(written, name) if real_id(written) or (" " in name and name.istitle()) else user(name)
        for written, name in zip(line.ids, line.names, strict=True)
    )


def check_no_gaps(sections: Sequence[Sequence[ScoreLine]], advice: str, what: str = "page") -> None:
    """Refuses a section whose ranks show that rows are missing."""
    for section in sections:
        ranked = sorted((line for line in section if line.rank), key=lambda line: line.rank or 0)
        for position, line in enumerate(ranked, len(section) - len(ranked) + 1):
            if (line.rank or 0) > position:
                message = f"This is a partial {what}: rows are missing above this one, which is place {line.rank}."
                raise Unreadable("page-partial", f"{message} {advice}", line.where)
