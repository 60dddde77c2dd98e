"""The scores of parts that are to be added: their values, whether they are percentages, and which way they run."""

import re
from collections import defaultdict
from collections.abc import Sequence
from decimal import Context, Decimal
from fractions import Fraction
from itertools import pairwise

from registry.scoring.findings import Unreadable, question
from registry.scoring.following import Listing
from registry.scoring.plan import Part, Questions, in_part, question_key
from registry.scoring.ranking import Unit, is_entrant
from registry.scoring.scores import may_be_thousands, score_values
from registry.scoring.text import excerpt, quoted

EXACT = Context(prec=400)  # more digits than any sum of scores that we read can have
_OTHER_UNIT = re.compile(r"(?:imp|vp|mp|pt)s?\b", re.I)


class PartScores:
    """The scores of some parts. Raises `Unreadable` if they cannot be added."""

    def __init__(
        self, numbers: Sequence[int], parts: Sequence[Part], listed: Sequence[Sequence[Listing]], ask: Questions
    ) -> None:
        # By a part's number, then by an entrant's position. The disqualified have none.
        self.values = {n: _values(n, listed[n - 1], ask) for n in numbers}
        self._settle_thousands(parts, listed, ask)
        units = {n: _unit(parts[n - 1], self.values[n]) for n in numbers}
        first = {unit: n for n, unit in reversed(units.items()) if unit}
        if len(first) > 1:
            message = (
                f"Part {first[Unit.PERCENT]} has percentages, and part {first[Unit.OTHER]} has other scores, so they "
                "cannot be added. Export them with the same kind of score."
            )
            raise Unreadable("parts-units", message)
        self.unit = next(iter(first), None)
        odd = [n for n in numbers if not units[n] and not 40 <= _mean(self.values[n]) <= 60]
        self.like_percentages = not odd
        if odd and self.unit is Unit.PERCENT:
            ask.report.add(question("parts-unit", wording="taken", part=odd[0]))
        self.sign = 1 if self.unit is Unit.PERCENT else self._sign(parts[numbers[0] - 1], listed, ask)
        for n in numbers:
            if not parts[n - 1].ranking.places_checked and -self.sign in self._trends(listed[n - 1]):
                ask.report.add(question("parts-places", part=n))

    def _settle_thousands(self, parts: Sequence[Part], listed: Sequence[Sequence[Listing]], ask: Questions) -> None:
        """Asks about a part whose scores are all like 1,234, if the others' are large enough to make it thousands."""
        either = [
            n for n in self.values if all(may_be_thousands(one.entrant.score) for one in listed[n - 1] if one.rank)
        ]
        largest = max((max(values.values()) for n, values in self.values.items() if n not in either), default=0)
        for n in either:
            if largest > 30 * max(self.values[n].values()) > 0:
                doubt = question("parts-thousands", part=n, text=excerpt(listed[n - 1][0].entrant.score))
                options = {"thousands": "Thousands", "decimals": "Three decimals"}
                if ask.ask(question_key("marks", parts[n - 1]), doubt, "what-scores", options) == "thousands":
                    self.values[n] = {position: value.scaleb(3) for position, value in self.values[n].items()}

    def _trends(self, listings: Sequence[Listing]) -> set[int]:
        """Has 1 if a score falls from one place to the next, and -1 if one rises."""
        values, fields = self.values[listings[0].number], defaultdict(list)
        for one in listings:
            if one.rank and one.position in values:
                fields[one.entrant.field].append((one.rank, values[one.position]))
        steps = (step for field in fields.values() for step in pairwise(sorted(field)))
        return {1 if one > other else -1 for (at, one), (below, other) in steps if at != below and one != other}

    def _sign(self, first: Part, listed: Sequence[Sequence[Listing]], ask: Questions) -> int:
        """-1 if the lowest score is the best."""
        trends: set[int] = set()
        for n in self.values:
            if 1 in (trends := trends | self._trends(listed[n - 1])):
                return 1
        options = {"lowest": "The lowest", "highest": "The highest"}
        lowest = (
            trends
            and ask.ask(question_key("best", first), question("parts-lowest"), "which-score", options) == "lowest"
        )
        return -1 if lowest else 1


def _values(number: int, listings: Sequence[Listing], ask: Questions) -> dict[int, Decimal]:
    ranked = [one for one in listings if not one.entrant.disqualified]
    read = score_values([one.entrant.score for one in ranked])
    values = {one.position: value for one, value in zip(ranked, read, strict=True) if value is not None}
    if not values:
        message = "This part has no scores that we can read. Sessions and festivals go by scores, and stages by places."
        raise Unreadable("parts-no-scores", message, in_part(number))
    lacking = [one for one in ranked if one.position not in values and is_entrant(one.entrant)]
    last = max(one.rank or 0 for one in ranked if one.position in values) if lacking else 0
    for one in lacking:
        if (one.rank or last) < last:  # it is above some who have a score, so it played
            fault = f"we cannot read its score, {quoted(one.entrant.score)}" if one.entrant.score else "it has no score"
            raise Unreadable("score-invalid", f"The entry of {one.name} has a place, but {fault}.", one.where)
        ask.report.add(question("parts-no-score", where=one.where, who=one.name))
    return values


def _unit(part: Part, values: dict[int, Decimal]) -> Unit | None:
    written = " ".join([entrant.score for entrant in part.ranking.entrants[:20]])
    if "%" in written or part.ranking.unit is Unit.PERCENT:
        return Unit.PERCENT
    if _OTHER_UNIT.search(written) or min(values.values()) < 0 or max(values.values()) > 100:
        return Unit.OTHER
    return part.ranking.unit


def _mean(values: dict[int, Decimal]) -> Fraction:
    return Fraction(sum(values.values())) / len(values)


def written_means(means: Sequence[Decimal | Fraction]) -> list[str]:
    """Percentages to two decimals, halves up, or to as many more as it takes to tell unequal ones apart."""
    ratios = [mean.as_integer_ratio() for mean in means]
    for decimals in range(2, 7):
        scaled = [(2 * above * 10**decimals + below) // (2 * below) for above, below in ratios]
        if len(set(scaled)) == len(set(ratios)):
            break
    return [f"{Decimal(one).scaleb(-decimals):f}%" for one in scaled]
