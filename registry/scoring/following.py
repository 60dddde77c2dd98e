"""Follows each entrant from one part of an event to the next, and asks about those that it cannot follow."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from typing import NamedTuple

from registry.scoring.findings import question, warning
from registry.scoring.lexicon import folded
from registry.scoring.members import ELSEWHERE, account_key, key_of, label, lineup
from registry.scoring.plan import Method, Part, Plan, Questions, in_part, question_key
from registry.scoring.ranking import PEOPLE, Entrant, Kind, Member, Role, Unsure, is_entrant, ranks

PLAYED = (Role.PLAYER, Role.COUNTED)
ASK_AGAIN = "again"  # in a plan, in place of an answer that was about a part's earlier file
SAME, TOTALS = "same", "totals"  # topics of questions
_OFFERED = 12  # entrants that a newcomer may be
_UNLISTED = Member("", "Players not listed", "", Role.UNNAMED)


class Listing(NamedTuple):
    """An entrant as one part lists it."""

    number: int  # the part's
    position: int  # in the part's ranking
    entrant: Entrant
    rank: int | None
    players: frozenset[str]  # their account keys

    @property
    def where(self) -> str:
        return in_part(self.number, self.entrant.where)

    @property
    def name(self) -> str:
        return self.entrant.team or lineup(self.entrant)


@dataclass(eq=False, slots=True)
class Followed:
    """One entrant of the whole event."""

    listings: dict[int, Listing]  # by the parts' numbers, in order

    @property
    def first(self) -> Listing:
        return next(iter(self.listings.values()))

    @property
    def players(self) -> set[str]:
        return {key for listing in self.listings.values() for key in listing.players}


def players_of(entrant: Entrant) -> frozenset[str]:
    """Those who played, or may have."""
    return frozenset(
        [
            key_of(who.id, who.name)
            for who in entrant.members
            if who.role in PLAYED or (who.doubts and who.role is not Role.ABSENT)
        ]
    )


def listings_of(number: int, part: Part) -> list[Listing]:
    """The part's entrants, and those that an answer could make entrants."""
    entrants = part.ranking.entrants
    if part.ranking.kind is Kind.TEAMS:
        entrants = tuple(map(_known_by_name, entrants))
    return [
        Listing(number, position, entrant, None if entrant.disqualified else rank, players_of(entrant))
        for position, (entrant, rank) in enumerate(zip(entrants, ranks(entrants), strict=True))
        if is_entrant(entrant) or is_doubted(entrant)
    ]


def is_doubted(entrant: Entrant) -> bool:
    return bool(entrant.doubts) or any(who.doubts for who in entrant.members)


def team_without_players(entrant: Entrant) -> str:
    """The name of a team for which a file gives nothing else."""
    members = entrant.members
    if len(members) == 1 and not entrant.team and not members[0].id and members[0].role is Role.PLAYER:
        return members[0].name
    return "" if members else entrant.team


def _known_by_name(entrant: Entrant) -> Entrant:
    return entrant._replace(team=name, members=(_UNLISTED,)) if (name := team_without_players(entrant)) else entrant


def _surely_same(one: frozenset[str], other: frozenset[str], kind: Kind | None) -> bool:
    """A team with more than half of its players, or a pair that is listed once with its substitute."""
    shared = len(one & other)
    if kind is Kind.TEAMS:
        return shared * 2 > max(len(one), len(other))
    return shared == min(len(one), len(other)) > 1


def follow(
    parts: Sequence[Part], listed: Sequence[Sequence[Listing]], stages: list[list[int]], plan: Plan, ask: Questions
) -> list[Followed]:
    """Each entrant once. `stages` holds the parts' numbers."""
    kind = parts[0].ranking.kind
    followed: list[Followed] = []
    by_lineup: dict[frozenset[str], Followed] = {}
    by_player: dict[str, list[Followed]] = defaultdict(list)
    for number, listings in enumerate(listed, 1):
        changed = []
        for listing in listings:
            if (same := by_lineup.get(listing.players)) and number not in same.listings:
                same.listings[number] = listing
            else:
                changed.append(listing)
        for listing in changed:
            matches = [
                one
                for one in dict.fromkeys(one for key in listing.players for one in by_player.get(key, ()))
                if number not in one.listings
                and any(_surely_same(listing.players, own.players, kind) for own in one.listings.values())
            ]
            same = matches[0] if len(matches) == 1 else Followed({})
            if not same.listings:
                followed.append(same)
            same.listings[number] = listing
            if listing.players:
                by_lineup[listing.players] = same
            for key in listing.players:
                by_player[key].append(same)
    return _Newcomers(parts, followed, stages, plan.method, ask).settled()


def sessions_of(numbers: Iterable[int], followed: Iterable[Followed]) -> list[list[int]]:
    """These parts by session. Those that have no entrant in common are sections of one."""
    routes = {frozenset(one.listings) for one in followed}
    sessions: list[list[int]] = []
    for number in numbers:
        met = {other for route in routes if number in route for other in route}
        if (session := next((one for one in sessions if met.isdisjoint(one)), None)) is None:
            sessions.append(session := [])
        session.append(number)
    return sessions


class _Newcomers:
    """Asks who each entrant is that first appears after the start, and joins it to an earlier one if so answered."""

    def __init__(
        self, parts: Sequence[Part], followed: list[Followed], stages: list[list[int]], method: Method, ask: Questions
    ) -> None:
        self.parts, self.followed, self.ask, self.kind = parts, followed, ask, parts[0].ranking.kind
        self.later_stages = {n for stage in stages[1:] for n in stage} if method is Method.STAGES else set()
        self.by_sign: dict[str, list[Followed]] = defaultdict(list)  # by a player's key, or a team's name
        # For each part after the first session: those of the session before who are not in its own, best first.
        self.missing: dict[int, Sequence[Followed]] = {}
        sessions = [session for stage in stages for session in sessions_of(stage, followed)]
        for before, session in pairwise(sessions):
            gone = [
                (one.listings[n].rank or len(followed), one)
                for one in followed
                if one.listings.keys().isdisjoint(session)
                for n in before
                if n in one.listings
            ]
            self.missing |= dict.fromkeys(session, tuple(one for _, one in sorted(gone, key=lambda pair: pair[0])))

    def settled(self) -> list[Followed]:
        kept = []
        for one in self.followed:
            signs = self._signs(one)
            same = self._same_as(one, signs) if one.first.number > 1 and is_entrant(one.first.entrant) else one
            if same is one:
                kept.append(one)
            else:
                if same:
                    same.listings = dict(sorted((same.listings | one.listings).items()))
                one.listings = {}
            for sign in signs if same else ():
                self.by_sign[sign].append(same or one)
        return kept

    def _signs(self, one: Followed) -> list[str]:
        teams = {listing.entrant.team for listing in one.listings.values() if self.kind is Kind.TEAMS}
        return sorted({*one.players, *filter(None, map(folded, filter(None, teams)))})

    def _could_be(self, one: Followed, others: Iterable[Followed]) -> Iterator[Followed]:
        for other in others:
            apart = other.listings and other.listings.keys().isdisjoint(one.listings)
            if apart and (self.kind is not Kind.PAIRS or len(one.players | other.players) <= 3 or not one.players):
                yield other

    def _same_as(self, one: Followed, signs: list[str]) -> Followed | None:
        """The earlier entrant that it is, or itself if it is new. None if it is left out."""
        new = one.first
        alike = Counter(other for sign in signs for other in self.by_sign.get(sign, ()))
        related = list(islice(self._could_be(one, (other for other, _ in alike.most_common())), _OFFERED))
        if self.kind is Kind.TEAMS and not one.players and len(alike) == len(related) == 1:
            return related[0]  # it has only its name, and only one team has that
        missing = self.missing.get(new.number, ())
        if self.kind is not Kind.TEAMS and new.players:  # only a guest can have played under no name
            missing = [other for other in missing[: 10 * _OFFERED] if not other.first.players]
        offered = related or list(islice(self._could_be(one, missing), _OFFERED))
        if not offered and new.number not in self.later_stages:
            return one
        by_value = {f"{self.parts[o.first.number - 1].key}.{o.first.position}": o for o in offered}
        options = {value: f"The same as {other.first.name} ({other.first.where})" for value, other in by_value.items()}
        others = {"new": "Another entrant"}
        if new.number in self.later_stages:
            others = {
                "new": "Another entrant, which joined at this stage",
                "out": "It is not of this event: leave it out",
            }
        likely = bool(related) and self._is_likely(new, related[0])
        if likely and not (new.players and related[0].players):
            doubt = question("parts-entrant", where=new.where, wording="named", who=new.name)
        elif likely:
            doubt = question(
                "parts-entrant", where=new.where, wording="likely", who=new.name, other=related[0].first.name
            )
        elif related:
            doubt = question(
                "parts-entrant", where=new.where, wording="partly", who=new.name, other=related[0].first.name
            )
        else:
            doubt = question("parts-entrant", where=new.where, wording="new", who=new.name)
        key = question_key(SAME, self.parts[new.number - 1], new.position)
        answer = self.ask.ask(key, doubt, "which-entrant", options | others if likely else others | options)
        return None if answer == "out" else by_value.get(answer, one)

    def _is_likely(self, new: Listing, other: Followed) -> bool:
        """Whether a team has the other's name and some of its players, or more than half of the shorter list."""
        if self.kind is not Kind.TEAMS:
            return False
        shared = len(new.players & other.players)
        named = new.entrant.team and any(
            folded(new.entrant.team) == folded(o.entrant.team) for o in other.listings.values()
        )
        if not (new.players and other.players):
            return bool(named)
        fewest = min(len(listing.players) for listing in (new, *other.listings.values()) if listing.players)
        return shared * 2 > fewest or bool(named and shared * 2 == fewest)


def as_one(seen: Sequence[Member]) -> Member:
    """One person from their seats in several parts. Whoever played in any is a player."""
    if len(set(seen)) == 1:
        return seen[0]
    who = max(seen, key=lambda one: (one.role in PLAYED, bool(one.name) and one.name != one.id))
    played = any(one.role in PLAYED and not one.doubts for one in seen)
    doubts = (doubt for one in seen for doubt in one.doubts if not (played and doubt.code is Unsure.CAPTAIN))
    country = next((one.country for one in seen if one.country), "")
    return who._replace(country=country, doubts=tuple(dict.fromkeys(doubts)))


def members_of(one: Followed) -> tuple[Member, ...]:
    """Everyone who was listed for it, and as many robots and guests as then still fill a seat."""
    lineups = list(dict.fromkeys(listing.entrant.members for listing in one.listings.values()))
    lineups = [members for members in lineups if members != (_UNLISTED,)]
    if len(lineups) <= 1:
        return lineups[0] if lineups else ()
    seats: dict[str, list[Member]] = defaultdict(list)
    for members in lineups:
        for who in members:
            seats[account_key(who)].append(who)
    people = [who for who in map(as_one, seats.values()) if who.role in PEOPLE or who.doubts]
    known = set(map(account_key, people))
    others = [who for members in lineups for who in members if account_key(who) not in known]
    return (*people, *others[: max(0, max(map(len, lineups)) - len(people))])


def each_player_once(entrants: Sequence[Entrant], ask: Questions) -> Iterator[Entrant]:
    """A player can enter only once. One who played for two entrants stays with the first, so the best come first."""
    seats = [(key_of(who.id, who.name), who, one) for one in entrants for who in one.members if who.role in PEOPLE]
    firsts = {key: one for key, who, one in reversed(seats)}
    if len(firsts) == len(seats):
        yield from entrants
        return
    firsts |= {key: one for key, who, one in reversed(seats) if who.role in PLAYED}
    for entrant in entrants:
        members = []
        for who in entrant.members:
            first = firsts[account_key(who)] if who.role in PEOPLE else entrant
            # Two of one name in one part are two people.
            if first is entrant or not (who.id or {s.part for s in first.way}.isdisjoint(s.part for s in entrant.way)):
                members.append(who)
            elif who.role in PLAYED:
                ask.report.add(warning("parts-player-twice", where=entrant.where, name=label(who)))
                members.append(ELSEWHERE)
        yield entrant._replace(members=tuple(members))


def replacing(plan: Plan, old: Part, new: Part) -> Plan:
    """The plan with one part in place of another. Its answers move with the people that they are about."""
    before, after = listings_of(0, old), listings_of(0, new)
    signs = [[one.players or one.name for one in listings] for listings in (before, after)]
    once = {sign for sign, count in Counter(signs[0]).items() if count == 1}
    now = {sign: one for sign, one in zip(signs[1], after, strict=True) if sign in once}
    pairs = [(one, now[sign]) for sign, one in zip(signs[0], before, strict=True) if sign in now]
    moved = {f"{old.key}.{one.position}": f"{new.key}.{other.position}" for one, other in pairs}
    alike = sum(one.entrant.score == other.entrant.score for one, other in pairs) * 2 > len(before)
    if alike and old.ranking.boards == new.ranking.boards:
        moved[str(old.key)] = str(new.key)

    def now_at(at: str) -> str | None:
        return moved.get(at) if at.partition(".")[0] == str(old.key) else at

    answers = {}
    for key, answer in plan.answers.items():
        topic, _, at = key.partition(".")
        about, value = now_at(at), now_at(answer) if topic == SAME else answer
        if about and value:
            answers[f"{topic}.{about}"] = value
        elif topic == TOTALS:
            answers[question_key(TOTALS, new)] = ASK_AGAIN
    stages = tuple(tuple(new.key if key == old.key else key for key in stage) for stage in plan.stages)
    return replace(plan, stages=stages, answers=answers)
