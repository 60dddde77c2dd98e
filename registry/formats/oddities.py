"""Scores, ties and ids that no ordinary result has, whatever its format."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from registry.formats.statuses import is_alarming, with_status
from registry.scoring import limits
from registry.scoring.findings import Report
from registry.scoring.ranking import Doubt, Entrant, Member, Role, Unsure, is_entrant
from registry.scoring.scores import score_value
from registry.scoring.text import excerpt, quoted

DOTTED = re.compile(r"[1-9]\d{0,2}(?:\.\d{3})+")
_ZERO = re.compile(r"0[0.,% ]*")
_NUMBERS = dict.fromkeys(map(ord, "0123456789.,+-% *"))
_FEWEST_SCORES = 4  # to tell what is usual
_LOWEST_PERCENTAGE = 20


def with_odd_scores_doubted(entrants: list[Entrant], report: Report) -> list[Entrant]:
    """A word for a score, no score, or 0 among percentages: such an entrant may never have played."""
    scores = [entrant.score for entrant in entrants]
    odd = {score for score in scores if score < "1" and (not score or _ZERO.fullmatch(score))}
    if "".join(scores).translate(_NUMBERS):
        odd |= {score for score in scores if score.translate(_NUMBERS) and score_value(score) is None}
    if not odd or len(usual := [score for score in scores if score not in odd]) < _FEWEST_SCORES:
        return entrants
    few = len(usual) * 4 >= len(scores) * 3
    percentages = all(_LOWEST_PERCENTAGE <= (score_value(score) or 0) <= 100 for score in usual)

    def checked(entrant: Entrant) -> Entrant:
        score = entrant.score
        if score not in odd or not entrant.place or entrant.disqualified or not is_entrant(entrant):
            return entrant
        if re.search(r"[^\W\d]", score):
            return with_status(entrant, score, report) if few or is_alarming(score) else entrant
        if not few or (_ZERO.fullmatch(score) and not percentages):
            return entrant
        doubt = Doubt(Unsure.ENTRANT, f"its score is {quoted(score)}" if score else "it has no score")
        return entrant._replace(doubts=(*entrant.doubts, doubt))

    return list(map(checked, entrants))


def check_ties(entrants: Sequence[Entrant], report: Report) -> None:
    """Places such as 1, 1, 2, 2, 3, 3 are two fields, or the pairs of teams."""
    places = [entrant.place for entrant in entrants if entrant.place and not entrant.field]
    if places.count(1) < 2:
        return
    counted = Counter(places)
    if min(counted[2], counted[3]) > 1 and list(counted.values()).count(1) < 2:
        report.question("places-shared")


def check_accounts(entrants: Sequence[Entrant], report: Report) -> None:
    """A spreadsheet may have changed what an account is kept under, and so sent its points to another."""
    keys = "".join([who.id or who.name for entrant in entrants for who in entrant.members])
    if "?" not in keys and "." not in keys:
        return
    for who, where in _may_earn(entrants):
        if "?" in (who.id or who.name):
            report.question("letters-lost", where=where, text=excerpt(who.id or who.name))
        elif DOTTED.fullmatch(who.id[: limits.TEXT_LENGTH]):
            report.question("id-dotted", where=where, text=excerpt(who.id))


def _may_earn(entrants: Sequence[Entrant]) -> Iterator[tuple[Member, str]]:
    """The players in the top half, which is the most that any table of points pays."""
    places = sorted(e.place for e in entrants if e.place and not e.disqualified and is_entrant(e))
    last = places[min(len(places), max(1, len(entrants) // 2)) - 1] if places else 0
    for entrant in entrants:
        if entrant.place and entrant.place <= last and not entrant.disqualified:
            yield from ((who, entrant.where) for who in entrant.members if who.role is Role.PLAYER)
