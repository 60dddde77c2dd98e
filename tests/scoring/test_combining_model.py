"""Random events in parts, held to a naive model of the rules that shares no code with the combining."""

import random
from fractions import Fraction

import pytest

from registry.scoring.combining import combine
from registry.scoring.plan import Method, Part, Plan
from registry.scoring.ranking import Entrant, Kind, Member, Ranking, Role, Unit

ROBOT = Member("", "Robot", role=Role.ROBOT)


def made_up(rng, lineups, percent):
    """A file for the model: its boards, and for each row the players, the score, and whether it is disqualified."""
    # Few different scores, so that there are many ties.
    scores = [Fraction(rng.randrange(-4, 5) * 35 + (500 if percent else 0), 10) for _ in lineups]
    rows = [
        (set(own), score, n > 0 and rng.random() < 0.04)
        for n, (own, score) in enumerate(zip(lineups, scores, strict=True))
    ]
    return rng.choice([6, 6, 9, 14]), rows


def as_part(rng, key, file, kind, percent):
    """The file as a reader gives it, in any order, with its scores spelt in any way, and perhaps with robots on top."""
    boards, rows = file
    rows = [*rows, *[((), Fraction(99), False)] * rng.randrange(2)]
    entrants = []
    for players, score, out in rng.sample(rows, len(rows)):
        members = [
            Member(rng.choice([f"p{n}", f"P{n}"]), f"Name {n}") for n in rng.sample(sorted(players), len(players))
        ]
        text = rng.choice(["{:.1f}", "{:.2f}%" if percent else "{:+.1f} IMPs"]).format(float(score))
        place = 1 + sum(other > score for _, other, _ in rows)
        text = text.replace(".", rng.choice(".,"))
        entrants.append(Entrant(place, tuple(members or [ROBOT] * 2), score=text, disqualified=out))
    unit = Unit.PERCENT if percent else Unit.OTHER
    return Part(key, "", Ranking(tuple(entrants), kind=kind, boards=boards, unit=unit))


def lineup(rng, entrant, kind):
    """A team's five players take turns, so any two line-ups share at least three of four."""
    squad = list(range(10 * entrant, 10 * entrant + 5))
    return rng.sample(squad, 4) if kind is Kind.TEAMS else squad[: 2 if kind is Kind.PAIRS else 1]


def placed(merits):
    """Each player's place. `merits` has each entrant's players with a value, highest best, or None if it is out."""
    values = [merit for _, merit in merits if merit is not None]
    return {
        player: None if merit is None else 1 + sum(other > merit for other in values)
        for players, merit in merits
        for player in players
    }


def rows_of(entrant, files):
    return [(boards, row) for boards, rows in files for row in rows if min(row[0]) // 10 == entrant]


def added(entrant, files, percent):
    own = rows_of(entrant, files)
    if len(own) < len(files) or any(out for _, (_, _, out) in own):
        return None
    if percent:
        return sum(boards * score for boards, (_, score, _) in own) / sum(boards for boards, _ in own)
    return sum(score for _, (_, score, _) in own)


def everyone(entrant, files):
    return {player for _, (players, _, _) in rows_of(entrant, files) for player in players}


def sessions(rng, kind, percent):
    field = range(rng.randrange(2, 12))
    files = [
        made_up(rng, [lineup(rng, n, kind) for n in field if n == 0 or rng.random() < 0.93], percent)
        for _ in range(rng.randrange(1, 5))
    ]
    merits = [(everyone(n, files), added(n, files, percent)) for n in field if rows_of(n, files)]
    return [[file] for file in files], 0, merits, sum(boards for boards, _ in files)


def stages(rng, kind, percent):
    """Each stage has one or two groups, and each group one or two sessions."""
    field = going_on = list(range(rng.randrange(4, 17)))
    played, merits, out = [], {}, set()
    for stage in range(rng.randrange(1, 5)):
        played.append([])
        count = rng.randrange(1, min(2, len(going_on)) + 1)
        for group in (going_on[n::count] for n in range(count)):
            files = [made_up(rng, [lineup(rng, n, kind) for n in group], percent) for _ in range(rng.choice([1, 1, 2]))]
            played[-1] += files
            totals = {n: added(n, files, percent) for n in group}
            out |= {n for n, total in totals.items() if total is None}
            for n in set(group) - out:
                merits[n] = stage, -sum(other is not None and other > totals[n] for other in totals.values())
        going_on = rng.sample(going_on, max(2, len(going_on) // 2))
    files = [file for stage in played for file in stage]
    boards = max(sum(boards for boards, _ in rows_of(n, files)) for n in field)
    return played, 0, [(everyone(n, files), None if n in out else merits[n]) for n in field], boards


def festival(rng, kind, percent):
    size, best, files = {Kind.INDIVIDUAL: 1, Kind.PAIRS: 2, Kind.TEAMS: 4}[kind], rng.randrange(1, 5), []
    for _ in range(rng.randrange(1, 7)):
        players = rng.sample(range(24), size * rng.randrange(2, 6))
        files.append(made_up(rng, [players[n : n + size] for n in range(0, len(players), size)], percent))
    merits, most = [], 0
    for player in range(24):
        own = [(score, boards, out) for boards, rows in files for players, score, out in rows if player in players]
        counted = sorted((score, boards) for score, boards, out in own if not out)[-best:]
        most = max(most, sum(boards for _, boards in counted))
        merits += [({player}, sum(score for score, _ in counted) if counted else None)] if own else []
    return [[file] for file in files], best, merits, most


@pytest.mark.parametrize(("method", "model"), [("sessions", sessions), ("stages", stages), ("best", festival)])
def test_the_ranking_the_field_and_the_boards_are_the_models(method, model):
    for seed in range(200):
        rng = random.Random(seed)
        kind, percent = rng.choice(list(Kind)), rng.random() < 0.5
        played, best, merits, boards = model(rng, kind, percent)
        keys = iter(rng.sample(range(100), 50))
        parts = [[as_part(rng, next(keys), file, kind, percent) for file in stage] for stage in played]
        flat = [part for stage in parts for part in stage]
        # What no file can show: that none holds running totals, and that the last stage's groups are level.
        answers = {
            f"{topic}.{p.key}": answer for p in flat for topic, answer in (("totals", "own"), ("final", "level"))
        }
        plan = Plan(Method(method), tuple(tuple(part.key for part in stage) for stage in parts), best, answers)

        ranking = combine(rng.sample(flat, len(flat)), plan).ranking

        people = [one for one in ranking.entrants if one.members[0] != ROBOT]
        assert {int(who.id[1:]): one.place for one in people for who in one.members} == placed(merits), seed
        assert (len(people), ranking.boards) == (len(merits), boards), seed
