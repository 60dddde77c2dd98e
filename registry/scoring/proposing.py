"""Proposes how parts make one event, from their names, their dates and who plays in each."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from registry.scoring.following import PLAYED, players_of, team_without_players
from registry.scoring.lexicon import folded
from registry.scoring.members import account_key
from registry.scoring.names import name_key, words
from registry.scoring.plan import Method, Part, Plan, Proposal
from registry.scoring.ranking import Entrant, Kind, is_entrant

# Words for a stage, in order of play. The first that fits counts, since "semi final" also has "final".
_STAGES = [
    re.compile(rf"\b(?:{stage})")
    for stage in (
        r"qualif|clasific|prelim|swiss|round robin|groups?\b|vorrunde",
        r"round of 64|last 64",
        r"round of 32|last 32",
        r"round of 16|last 16|r16\b|achtelfinal|huitieme|octavos|ottavi",
        r"quarter|qf\d?\b|viertelfinal|quarts?\b|cuartos|quarti\b",
        r"knock ?out|ko\d?\b",
        r"semi|sf\d?\b|halbfinal|demi\b|polfinal",
        r"final|bronze|third place|3rd place",
    )
]
_SESSION = re.compile(r"\b(?:session|sesion|sessione|seance|sitzung|durchgang|segment|stanza|set|half|s) ?(\d{1,3})\b")
_NUMBERED = re.compile(r"\b(?:day|stage|part|round|week|jour|tag|dia) ?(\d{1,3})\b")
_BEST = re.compile(r"\bbest ?([1-9]\d?)\b")


class _Seen(NamedTuple):
    """What a part shows of its place in the event."""

    part: Part
    stage: int | None  # by its title, as a position in `_STAGES`
    entrants: list[frozenset[str]]  # each as the signs by which it can be found in another part
    signs: frozenset[str]

    def share_in(self, others: Sequence["_Seen"]) -> float:
        """How many of its entrants have someone in those parts, from 0 to 1."""
        signs = frozenset().union(*(other.signs for other in others))
        return sum(not signs.isdisjoint(entrant) for entrant in self.entrants) / (len(self.entrants) or 1)


def propose(parts: Sequence[Part], method: Method | None = None, best: int = 0, in_order: bool = False) -> Proposal:
    """The likeliest plan. A `method` and a `best` that are given stand, and so does the order if it is `in_order`."""
    seen, reasons = _looked_at(parts), []
    if not in_order and len(seen) > 1:
        seen, basis = _ordered(seen)
        reasons.append(f"The order follows {basis}.")
    if method is None:
        method, why = _method(seen)
        reasons.insert(0, why)
    if method is Method.BEST and not best:
        stated = next((match for part in parts if (match := _BEST.search(part.title))), None)
        best = int(stated[1]) if stated else max(1, len(parts))
        reasons.append(
            f"A title says that the best {best} count." if stated else "Say how many results count for each player."
        )
    stages = {Method.STAGES: _stages, Method.SESSIONS: _sessions}.get(method, lambda seen: [[one] for one in seen])(
        seen
    )
    for stage in (stage for stage in stages if len(stage) > 1):
        names = " and ".join(f"“{one.part.label}”" for one in stage)
        if stage[-1].share_in(stage[:-1]) > 0.5:
            reasons.append(f"{names} are sessions of one stage, by their names.")
        else:
            reasons.append(f"{names} have different entrants, so they were played side by side.")
    keys = tuple(tuple(one.part.key for one in stage) for stage in stages)
    return Proposal(Plan(method, keys, best if method is Method.BEST else 0), " ".join(reasons))


def _looked_at(parts: Sequence[Part]) -> list[_Seen]:
    firsts = [(part.ranking.kind, entrant) for part in parts for entrant in part.ranking.entrants[:1]]
    by_team = any(kind is Kind.TEAMS and team_without_players(entrant) for kind, entrant in firsts)
    by_name = any(not any(who.id for who in entrant.members) for _, entrant in firsts if entrant.members)

    def signs(entrant: Entrant) -> frozenset[str]:
        if by_name:
            players = frozenset(name_key(who.name) or account_key(who) for who in entrant.members if who.role in PLAYED)
        else:
            players = players_of(entrant)
        team = by_team and folded(entrant.team or team_without_players(entrant))
        return players | {team} if team else players

    seen = []
    for part in parts:
        entrants = [signs(one) for one in part.ranking.entrants if is_entrant(one) or not one.members]
        seen.append(_Seen(part, _stage_of(part), entrants, frozenset().union(*entrants)))
    return seen


def _stage_of(part: Part) -> int | None:
    """The label goes first, since an event's name can be the same in all its parts, as "Swiss Teams" is."""
    for title in (" ".join(words(part.label)), part.title):
        title = re.sub(r"\bfinal (?:results?|rankings?|standings?)\b", "", title)
        found = [n for n, stage in enumerate(_STAGES) if stage.search(title)]
        if found:
            return next((n for n in found if n), 0) if "qualif" not in title else 0
    return None


def _ordered(seen: list[_Seen]) -> tuple[list[_Seen], str]:
    dated = all(one.part.ranking.end_date for one in seen)
    named = len({one.stage for one in seen}) > 1

    def key(one: _Seen) -> tuple[object, ...]:
        ranking, title = one.part.ranking, one.part.title
        numbers = [int(match[1]) if (match := named_as.search(title)) else 0 for named_as in (_NUMBERED, _SESSION)]
        in_label = [int(digits) for digits in re.findall(r"\d{1,18}", one.part.label)]
        size = -len(one.entrants).bit_length() if not any(numbers) else 0
        day = ranking.end_date if dated else None
        return (
            day or 0,
            (one.stage or 0) if named else 0,
            numbers,
            str(ranking.start_time or ""),
            size,
            in_label,
            one.part.label,
        )

    days = len({one.part.ranking.end_date for one in seen}) if dated else 0
    basis = "their dates" if days == len(seen) else "their dates and names" if days > 1 else "their names and sizes"
    return sorted(seen, key=key), basis


def _method(seen: list[_Seen]) -> tuple[Method, str]:
    if len({one.part.ranking.kind for one in seen} - {None}) > 1:
        return Method.BEST, "The parts are of different kinds, as in a festival."
    numbered = len({_session_number(one) for one in seen} - {""}) == len(seen)  # as in "Session 3, the final one"
    if len({one.stage for one in seen}) > 1 and not numbered:
        return Method.STAGES, "The names speak of stages, such as a qualifier and a final."
    if any("festival" in one.part.title or _BEST.search(one.part.title) for one in seen) and not all(
        _SESSION.search(one.part.title) for one in seen
    ):
        return Method.BEST, "The names speak of a festival."
    fields = [[entrant for one in session for entrant in one.entrants] for session in _sessions(seen)]
    if len(fields) < 2:
        return Method.SESSIONS, "Nothing shows yet how the parts belong together, so we take them for sessions."
    first, last = fields[0], fields[-1]
    players = frozenset().union(*first)
    if seen[0].part.ranking.kind is Kind.TEAMS:
        again = sum(not players.isdisjoint(entrant) for entrant in last)
    else:
        again = len(set(first) & set(last))
    if again * 4 < len(last) * 3 and again + 1 < len(last):
        return Method.BEST, "Players come and go, or change partners, as in a festival."
    if len(last) * 3 <= len(first) * 2:
        return Method.STAGES, "Only some of the entrants go on to the later parts, as in stages."
    return Method.SESSIONS, "Nearly the same entrants play throughout, as in sessions."


def _sessions(seen: list[_Seen]) -> list[list[_Seen]]:
    """Each part joins the first session in which none of its entrants played, unless its name has another number."""
    sessions: list[list[_Seen]] = []
    for one in seen:
        beside = (own for own in sessions if _session_number(own[0]) == _session_number(one) and not one.share_in(own))
        if (session := next(beside, None)) is None:
            sessions.append(session := [])
        session.append(one)
    return sessions


def _session_number(one: _Seen) -> str:
    return match[1] if (match := _SESSION.search(one.part.title)) else ""


def _stages(seen: list[_Seen]) -> list[list[_Seen]]:
    """A part begins a stage, unless it was played beside the last one, or is named as a further session of it."""
    named = len({one.stage for one in seen}) > 1
    stages = [seen[:1]] if seen else []
    for one in seen[1:]:
        stage, number = stages[-1], _session_number(one)
        met = [other for other in stage if one.share_in([other]) > 0.25]
        alike = stage[0].stage == one.stage
        if met:
            sections = [own for own in seen if number and (own.stage, _session_number(own)) == (one.stage, number)]
            same_field = all(other.share_in(sections or [one]) > 0.75 for other in met)
            joins = alike and same_field and bool(number or (named and one.stage is not None))
        else:
            joins = alike or None in (one.stage, stage[0].stage)
        if joins:
            stage.append(one)
        else:
            stages.append([one])
    return stages
