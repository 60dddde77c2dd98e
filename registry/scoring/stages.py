"""Ranks entrants by the last stage that they reached, and then by their place there."""

import re
from collections.abc import Sequence
from statistics import fmean

from registry.scoring.findings import question
from registry.scoring.following import Followed, Listing, sessions_of
from registry.scoring.plan import Part, Questions, in_part, question_key
from registry.scoring.ranking import Kind, Placing, is_entrant, ranks
from registry.scoring.scale import tied_groups
from registry.scoring.scores import placed_by_score, places_against_scores
from registry.scoring.sessions import Finish, Sessions

_LOWER_MATCH = re.compile(r"\b(?:third|3rd|bronze|consolation|plate|playoff|play off)\b")


class Stages:
    """An event's stages, each of which is one or more groups. A group's parts are its sessions."""

    def __init__(
        self,
        stages: list[list[int]],
        followed: Sequence[Followed],
        parts: Sequence[Part],
        listed: Sequence[Sequence[Listing]],
        ask: Questions,
    ) -> None:
        self._parts, self._listed, self._ask, self._size = parts, listed, ask, len(followed)
        self.boards = {n: part.ranking.boards or 0 for n, part in enumerate(parts, 1)}  # each part's own
        self.totals: dict[int, list[int]] = {}  # each part that holds running totals, with the parts that it holds
        self.order: dict[Followed, tuple[int, ...]] = {}  # lowest first. It lacks those who are out
        self.scores: dict[Followed, str] = {}
        out: set[Followed] = set()
        before: dict[Followed, Finish] = {}
        fields: list[set[frozenset[Followed]]] = [set()]  # who met whom, in each stage so far
        for reached, stage in enumerate(stages):
            here = [one for one in followed if not one.listings.keys().isdisjoint(stage)]
            groups = {group[0]: self._group(group, here, max(stage)) for group in _groups(stage, here)}
            winners = {one for one, finish in before.items() if finish.rank == 1}
            fields.append({frozenset(group) for group in groups.values()})
            if winners and winners.isdisjoint(here):
                ask.report.add(question("parts-stage", wording="no-winner", part=stage[0]))
            elif fields[-1] == fields[-2]:
                ask.report.add(question("parts-stage", wording="all", part=stage[0]))
            elif len(here) > len(before) and any(one in self.scores and one not in before for one in here):
                ask.report.add(question("parts-stage", wording="back", part=stage[0]))
            tiers = self._tiers(groups, before) if stage is stages[-1] else {}
            if stage is stages[-1] and len(groups) == 1:
                groups = {first: self._with_bronze(first, group, before) for first, group in groups.items()}
            before = {}
            for first, finishes in groups.items():
                before |= finishes
                for one, (rank, score) in finishes.items():
                    self.scores[one] = score
                    if rank is None:
                        out.add(one)
                    else:
                        # Robots and the like take no place, so one shares its rank with the next.
                        self.order[one] = (-reached, tiers.get(first, 0), rank, is_entrant(one.first.entrant))
        for one in out:
            self.order.pop(one, None)

    def _group(self, numbers: list[int], here: Sequence[Followed], last: int) -> dict[Followed, Finish]:
        own = [one for one in here if not one.listings.keys().isdisjoint(numbers)]
        if len(numbers) > 1:
            added = Sessions(sessions_of(numbers, own), own, self._parts, self._listed, self._ask)
            self.boards |= added.boards
            self.totals |= added.totals
            return added.finishes
        listings = {one: one.listings[numbers[0]] for one in own}
        ending = [listing for one, listing in listings.items() if next(reversed(one.listings)) <= last]
        if len(own) == len(here) and self._losers_tie(numbers[0], list(listings.values()), ending):
            lost = {at.position for at in ending}
            return {
                one: Finish(at.rank and (len(lost) + 1 if at.position in lost else 1), at.entrant.score)
                for one, at in listings.items()
            }
        by_score = self._by_score(numbers[0], ending, len(own) - len(ending))
        return {
            one: Finish(by_score[at.position] if by_score and at.rank else at.rank, at.entrant.score)
            for one, at in listings.items()
        }

    def _losers_tie(self, number: int, listings: list[Listing], ending: list[Listing]) -> bool:
        """Whether a whole stage in one file is a round of matches, whose losers' scores cannot be compared."""
        part = self._parts[number - 1]
        if part.ranking.kind is not Kind.TEAMS or len(ending) < 2 or len(ending) * 2 != len(listings):
            return False
        if len({at.rank for at in listings}) == 2 and {at.rank for at in ending} == {len(ending) + 1}:
            return True  # its places say so
        by_score = any(found.code == "ranked-by-score" for found in part.findings)
        if not by_score or len(ending) >= self._size // 2:  # no table of points pays more than the top half
            return False
        options = {"tied": "They lost their matches, and are tied", "scores": "By their scores"}
        doubt = question("parts-knockout", wording="losers", part=number)
        return self._ask.ask(question_key("losers", part), doubt, "how-ranked", options) == "tied"

    def _with_bronze(
        self, number: int, finishes: dict[Followed, Finish], before: dict[Followed, Finish]
    ) -> dict[Followed, Finish]:
        """The last stage's one group. If it has the four semi-finalists, it may hold two matches."""
        part, ranked = self._parts[number - 1], {one: at.rank for one, at in finishes.items() if at.rank}
        won = {one for one, finish in before.items() if finish.rank == 1}
        if part.ranking.kind is not Kind.TEAMS or len(won) != 2 or len(ranked) != 4 or ranked.keys() != before.keys():
            return finishes
        matches = tied_groups(ranked, lambda one: (one not in won, ranked[one]))
        apart = {one: finishes[one]._replace(rank=rank) for rank, tied in matches for one in tied}
        if apart == finishes:
            return finishes
        options = {"matches": "The final's teams first, then those who played for third place", "one": "As in the file"}
        doubt = question("parts-knockout", wording="bronze", part=number)
        answer = self._ask.ask(question_key("bronze", part), doubt, "how-ranked", options)
        return apart if answer == "matches" else finishes

    def _by_score(self, number: int, ending: list[Listing], going_on: int) -> list[int | None]:
        """The part's ranks by its scores, if they are to stand instead of its places. Those who go on do not matter."""
        part, ranked = self._parts[number - 1], sorted((at for at in ending if at.rank), key=lambda at: at.rank or 0)
        # No table of points pays more than the top half.
        placings = [
            Placing(at.entrant, at.position, at.rank, 1, self._size, int(going_on + above <= self._size // 2))
            for above, at in enumerate(ranked)
        ]
        if part.ranking.places_checked or not (clash := places_against_scores(placings)):
            return []
        doubt = question(
            "parts-against-scores", where=in_part(number), places=clash.values["places"], scores=clash.values["scores"]
        )
        options = {"places": "The places: they allow for something else, such as a carry-over", "scores": "The scores"}
        if self._ask.ask(question_key("order", part), doubt, "part-ranking", options) == "places":
            return []
        return ranks(placed_by_score(part.ranking.entrants))

    def _tiers(self, groups: dict[int, dict[Followed, Finish]], before: dict[Followed, Finish]) -> dict[int, int]:
        """Asks whether the last stage's groups are level, since one may be a match for third place."""
        if len(groups) < 2:
            return {}
        earlier = {n: [before[one].rank or self._size for one in group if one in before] for n, group in groups.items()}
        lower = {n: bool(_LOWER_MATCH.search(self._parts[n - 1].title)) for n in groups}
        top, *rest = ordered = sorted(groups, key=lambda n: (lower[n], fmean(earlier[n] or [0])))
        ahead = bool(earlier[top]) and all(max(earlier[top]) < min(earlier[n] or [0]) for n in rest)
        firsts = {f"group-{list(groups).index(n) + 1}": n for n in ordered}
        above = {
            value: f"Part {n} is the final, and the others are for the places below" for value, n in firsts.items()
        }
        level = {"level": "They are level: equal places in them are tied"}
        if ahead or lower[top] < lower[rest[0]]:
            doubt, options = question("parts-groups", wording="final", part=top), above | level
        else:
            doubt, options = question("parts-groups", wording="level"), level | above
        answer = self._ask.ask(question_key("final", self._parts[min(groups) - 1]), doubt, "how-ranked", options)
        return {n: 0 if n == firsts[answer] else tier for tier, n in enumerate(ordered, 1)} if answer in firsts else {}


def _groups(stage: list[int], followed: Sequence[Followed]) -> list[list[int]]:
    """A stage's parts, with those that share an entrant together."""
    groups = [{number} for number in stage]
    for route in {frozenset(one.listings) for one in followed}:
        joined = set().union(*(group for group in groups if group & route))
        groups = [group for group in groups if not group & route] + [joined]
    return sorted(map(sorted, groups))
