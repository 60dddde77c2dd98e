"""Combining ten parts in each way, against reading them. Run as `work` is; it needs no database."""

import json
import random
import sys
import time

from registry.formats.reading import read
from registry.scoring.combining import combine
from registry.scoring.plan import Part, read_method
from registry.scoring.proposing import propose

PARTS = 10


def table(rng, entrants, seats, partners_change):
    """A part in the format that is quickest to read. Teams swap a reserve in and out."""
    players = list(range(seats * entrants))
    if partners_change:
        rng.shuffle(players)
    lineups = [players[n : n + seats] for n in range(0, len(players), seats)]
    if seats > 2:
        lineups = [[*lineup[:-1], lineup[-1] + rng.randrange(2) * len(players)] for lineup in lineups]
    rng.shuffle(lineups)
    scores = sorted((f"{rng.gauss(50, 6):05.2f}" for _ in lineups), reverse=True)
    kind, unit = ("pairs", "percent") if seats == 2 else ("teams", "vps")
    rows = [f"kind,boards,place,{unit}," + ",".join(f"id{n},name{n}" for n in range(1, seats + 1))]
    places, boards = {}, rng.randrange(20, 28)
    for position, (score, lineup) in enumerate(zip(scores, lineups, strict=True), 1):
        people = ",".join(f"{100_000 + n},Player {n}" for n in lineup)
        rows.append(f"{kind},{boards},{places.setdefault(score, position)},{score},{people}")
    return "\n".join(rows).encode()


def quickest(work):
    """The least processor time of three, and what the work gave."""
    taken = []
    for _ in range(3):
        start = time.process_time()
        given = work()
        taken.append(time.process_time() - start)
    return min(taken), given


def measured(way, seats, entrants):
    rng = random.Random(1)
    files = [table(rng, entrants, seats, way.startswith("best")) for _ in range(PARTS)]
    reading, readings = quickest(lambda: list(map(read, files)))
    parts = [Part(n, f"{n}.csv", one.ranking, one.findings) for n, one in enumerate(readings, 1)]
    combining, whole = quickest(lambda: combine(parts, propose(parts, *read_method(way), in_order=True).plan))
    assert len(whole.ranking.entrants) >= entrants
    return {"product": combining, "baseline": reading}


def ways(entrants):
    cases = (("sessions", 2), ("sessions", 4), ("stages", 2), ("stages", 4), ("best:5", 2))
    return {"ways": {f"{way}, {'pairs' if n == 2 else 'teams'}": measured(way, n, entrants) for way, n in cases}}


if __name__ == "__main__":
    name, argument = sys.argv[1:]
    print(json.dumps(globals()[name](int(argument))))
