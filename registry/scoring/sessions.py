"""Ranks entrants over sessions: by the mean of percentages, weighted by boards, or by the sum of other scores."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from statistics import StatisticsError, correlation, fmean, pstdev
from typing import NamedTuple

from registry.scoring.findings import Unreadable, question, warning
from registry.scoring.following import TOTALS, Followed, Listing
from registry.scoring.part_scores import PartScores, written_means
from registry.scoring.plan import Part, Questions, question_key
from registry.scoring.ranking import Kind, Unit, is_entrant
from registry.scoring.scale import tied_groups

_SAYS_TOTALS = re.compile(
    r"\b(?:totals?|overall|cumulative|running|combined|gesamt\w*|after (?:\w+ )?(?:session|round|day)s?)\b"
)
_COMPARED = 200  # entrants, to see whether scores look like running totals


class Finish(NamedTuple):
    """How an entrant ended some sessions, or a stage."""

    rank: int | None  # None if it was disqualified or withdrew
    score: str


def keeps_fields(followed: Sequence[Followed], numbers: Sequence[int]) -> bool:
    """Whether North-South and East-West are ranked apart in all these parts, and nobody changes direction."""
    seats = ({one.listings[n].entrant.field for n in numbers if n in one.listings} for one in followed)
    return all(len(fields) == 1 and "" not in fields for fields in seats)


class Sessions:
    """Some sessions, added up. `sessions` holds the numbers of each one's parts."""

    def __init__(
        self,
        sessions: list[list[int]],
        followed: Sequence[Followed],
        parts: Sequence[Part],
        listed: Sequence[Sequence[Listing]],
        ask: Questions,
    ) -> None:
        self._sessions, self._followed, self._parts, self._ask = sessions, followed, parts, ask
        self._numbers = [n for session in sessions for n in session]
        self._scores = PartScores(self._numbers, parts, listed, ask)
        likely = self._scores.like_percentages and parts[0].ranking.kind is not Kind.TEAMS
        self._percent = self._scores.unit is Unit.PERCENT or (self._scores.unit is None and likely)
        self.boards = {n: parts[n - 1].ranking.boards or 0 for n in self._numbers}  # each part's own
        self.totals: dict[int, list[int]] = {}  # each part that holds running totals, with the parts that it holds
        for done, session in enumerate(sessions[1:], 1):
            for number in session:
                self._check_totals(number, sessions[:done])
        self.finishes = self._finishes()

    def _played(self, one: Followed, sessions: list[list[int]]) -> list[tuple[int, Decimal]] | None:
        """Its part and its score in each session. None if it lacks one."""
        values, listings = self._scores.values, one.listings
        played = [
            (n, value)
            for session in sessions
            for n in session
            if n in listings and (value := values[n].get(listings[n].position)) is not None
        ]
        return played if len(played) == len(sessions) else None

    def _total(self, played: list[tuple[int, Decimal]], percent: bool) -> Decimal | Fraction:
        total, boards = Decimal(0), 0
        for n, value in played:
            boards += self.boards[n]
            if n in self.totals:
                total = value * boards if percent else value
            else:
                total += value * self.boards[n] if percent else value
        return Fraction(total) / boards if percent else total

    def _check_totals(self, number: int, earlier: list[list[int]]) -> None:
        """Asks whether a part already holds the earlier ones, if its title, its boards or its scores suggest it."""
        part, own = self._parts[number - 1], self.boards[number]
        each = [max(self.boards[n] for n in session) for session in earlier]
        named = [set(_SAYS_TOTALS.findall(self._parts[n - 1].title)) for n in (number, earlier[0][0])]
        by_title = bool(named[0] - named[1]) or not self.totals.keys().isdisjoint(earlier[-1])
        by_boards, by_scores = own - sum(each) in each, self._look_like_totals(number, earlier)
        key = question_key(TOTALS, part)
        if not (by_title or by_boards or by_scores or key in self._ask.answers):
            return
        options = {"totals": f"Running totals, over {own} boards in all"} if own > sum(each) else {}
        options["totals-only"] = f"Running totals, but its {own} boards are this session's alone"
        alone = {"own": "This session alone: add it to the earlier ones"}
        # Without more boards, every team can hardly score so much more than before.
        grown = by_scores and not self._percent and own <= sum(each) and len(self._followed) >= 8
        if by_title or grown or (by_boards and by_scores):
            doubt, options = (
                question("parts-totals", wording="likely", part=number),
                options | alone,
            )
        else:
            doubt, options = (
                question("parts-totals", wording="maybe", part=number),
                alone | options,
            )
        answer = self._ask.ask(key, doubt, "what-held", options)
        if answer != "own":
            self.totals[number] = [n for session in earlier for n in session]
        if answer == "totals":
            self.boards[number] = own - sum(each)

    def _look_like_totals(self, number: int, earlier: list[list[int]]) -> bool:
        """Whether the scores follow the earlier ones as totals would. It only raises a question, so floats will do."""
        sample = self._followed[:: len(self._followed) // _COMPARED + 1]
        rows = [played for one in sample if (played := self._played(one, [*earlier, [number]]))]
        before = [float(self._total(played[:-1], self._percent)) for played in rows]
        now = [float(played[-1][1]) for played in rows]
        if len(rows) < 2:
            return False
        if not self._percent and min(before) >= 0 < max(before):  # such scores only grow
            return all(map(float.__le__, before, now)) and fmean(now) > fmean(before) * (1 + 0.5 / len(earlier))
        try:
            # A mean over more boards spreads less than the earlier one, and a sum spreads more.
            spread = pstdev(now) / pstdev(before)
            shaped = 0.5 < spread < 0.95 if self._percent else spread > 1.2
            return len(rows) >= 6 and shaped and correlation(before, now) > 0.5
        except (StatisticsError, ZeroDivisionError):
            return False

    def _finishes(self) -> dict[Followed, Finish]:
        complete = {}
        for one in self._followed:
            if played := self._played(one, self._sessions):
                complete[one] = played
                continue
            own = [one.listings[n] for n in self._numbers if n in one.listings]
            if is_entrant(own[0].entrant) and not any(listing.entrant.disqualified for listing in own):
                self._ask.report.add(warning("parts-withdrawn", where=own[0].where, name=own[0].name))
        if not complete:
            message = (
                "No entrant played in every session. If some files are sections of one session, put them together. "
                "If partners change, combine the parts as a festival."
            )
            raise Unreadable("parts-nobody", message)
        totals = {one: self._total(played, self._percent) for one, played in complete.items()}
        ranks = self._ranks(totals)
        if self._scores.unit is None and len(set(self.boards.values())) > 1:
            others = {one: self._total(played, not self._percent) for one, played in complete.items()}
            if (other_ranks := self._ranks(others)) != ranks and self._asked_unit() != self._percent:
                totals, ranks, self._percent = others, other_ranks, not self._percent
        texts = written_means(list(totals.values())) if self._percent else (f"{t:f}" for t in totals.values())
        finishes = {one: Finish(ranks[one], text) for one, text in zip(totals, texts, strict=True)}
        return {one: finishes.get(one) or Finish(None, "") for one in self._followed}

    def _asked_unit(self) -> bool:
        """Whether the scores are percentages."""
        mean = {"percent": "Percentages: take their mean, weighted by boards"}
        added = {"other": "Other scores, such as IMPs or victory points: add them up"}
        doubt = question("parts-unit", wording="percent" if self._percent else "other")
        key = question_key("unit", self._parts[self._numbers[0] - 1])
        return self._ask.ask(key, doubt, "what-scores", mean | added if self._percent else added | mean) == "percent"

    def _ranks(self, totals: Mapping[Followed, Decimal | Fraction]) -> dict[Followed, int]:
        apart, fields = keeps_fields(self._followed, self._numbers), defaultdict(list)
        for one in totals:
            field = next(one.listings[n].entrant.field for n in self._numbers if n in one.listings) if apart else ""
            fields[field].append(one)
        last, *beside = self._sessions[-1]

        def order(one: Followed) -> tuple[Decimal | Fraction, int]:
            """One file of final totals may have split a tie, and its places then stand."""
            at = one.listings[last] if last in self.totals and not beside else None
            return -self._scores.sign * totals[one], (at.rank or 0) if at and (apart or not at.entrant.field) else 0

        return {one: rank for field in fields.values() for rank, tied in tied_groups(field, order) for one in tied}
