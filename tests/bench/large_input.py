"""Input that is as costly as its limits allow. Each is read or refused in a process of its own. Run as `work` is."""
# ruff: noqa: E402 - Django must be set up before its models are imported

import json
import multiprocessing
import resource
import sys
import time
from io import BytesIO

import django

django.setup()

from django.db import connection

from registry.core.refusal import Refusal
from registry.scoring.findings import Report, errors
from registry.scoring.limits import ENTRANTS, PLAYERS
from tests.support.world import World, rolled_back
from titles.loading.openings import read_openings
from titles.rosters.reader import MOST_ROWS, check_rows, read_roster
from titles.wizard.games_table import open_games
from wbfpoints.database import bring_up_to_date

FACTS = {"event": "Open", "end_date": "2025-08-01", "kind": "teams", "boards": 24}
GAMES = "game,played_at,kind,player,place\n"


def teams(size, seat, columns=("id",)):
    head = ",".join(["place", *(f"{column}{n + 1}" for n in range(size) for column in columns)])
    rows = (f"{n + 1},{','.join(map(seat.format, range(n * size + 1, (n + 1) * size + 1)))}" for n in range(ENTRANTS))
    return "\n".join([head, *rows, ""])


def json_teams(size, seat):
    seats = (",".join(map(seat.format, range(n * size, (n + 1) * size))) for n in range(ENTRANTS))
    entrants = ",".join(f'{{"place":{n},"players":[{players}]}}' for n, players in enumerate(seats, 1))
    return f'{json.dumps(FACTS)[:-1]},"entrants":[{entrants}]}}'


def lines(head, row, count):
    return head + "".join(row.format(n + 1, n // 4, n % 4 + 1) + "\n" for n in range(count))


def _checked(path, body, *content_type):
    """By the API, with the answer's awards."""
    with rolled_back():
        world = World()
        client = world.api_client(world.sender)
        client.get("/api/v1/results")  # a server's first request loads the API
        yield
        answer = client.post(f"/api/v1/results/{path}", body, *content_type)
    yield [finding["code"] for finding in answer.json()["findings"] if finding["level"] == "error"]


def as_file(data):
    return _checked("check-file", FACTS | {"file": BytesIO(data)})


def as_body(data):
    return _checked("check", data, "application/json")


def _table(read):
    def reading(data):
        yield
        try:
            findings = read(data)
        except Refusal as refusal:
            findings = refusal.findings
        yield [finding.code for finding in errors(findings)]

    return reading


@_table
def as_roster(data):
    rows, findings = read_roster(data)
    return [*findings, *check_rows(rows)]


@_table
def as_balances(data):
    return read_openings(data)[1]


@_table
def as_games(data):
    with open_games(data, report := Report()) as games:
        list(games.checked(report))
    return report.findings


INPUTS = {
    "50,000 teams of 40": (as_file, lambda: teams(40, "u{}")),
    "The same, each team in one cell": (as_file, lambda: lines("place,names\n", "{0}," + "a{0}&" * 39 + "b", ENTRANTS)),
    "50,000 teams of 4, at the cap": (as_file, lambda: teams(4, "u{0},Ann Lund{0}", ("id", "name"))),
    "4 million cells of unused text": (as_file, lambda: teams(80, "t{}", ("note",)).replace("note1,", "id1,")),
    "JSON of empty players, as a file": (as_file, lambda: json_teams(40, "{{}}")),
    "JSON of empty players, as a body": (as_body, lambda: json_teams(40, "{{}}")),
    "JSON of 50,000 teams of 4, at the cap": (as_body, lambda: json_teams(4, '{{"id":"u{0}","name":"Ann Lund{0}"}}')),
    "49 MB of newlines": (as_file, lambda: "place,id1\n1,a\n" + "\n" * 49_000_000),
    "49 MB of empty cells": (as_file, lambda: "place,id1\n1,a\n" + ",\n" * 24_500_000),
    "A roster of 49 MB": (as_roster, lambda: "id,name\n" + "a,b\n" * 12_000_000),
    "A roster at its cap": (as_roster, lambda: lines("id,name,country\n", "u{0},Ann Lund{0},SWE", MOST_ROWS)),
    "Opening balances at the cap": (as_balances, lambda: lines("id,name,balance\n", "u{0},Ann Lund{0},{1}", PLAYERS)),
    "Wizard games at the cap": (as_games, lambda: lines(GAMES, "g{1},2025-03-02T12:00:00Z,regular,w{0},{2}", PLAYERS)),
}


def _measure(name):
    way, text = INPUTS[name]
    next(steps := way(text().encode()))
    start = time.perf_counter()
    faults = next(steps)
    taken, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    assert bool(faults) != name.endswith(" cap"), (name, faults)
    return taken, peak, faults[0] if faults else "read"


def each(_):
    bring_up_to_date(print)
    connection.close()
    if connection.vendor == "postgresql":
        connection.close_pool()
    with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool:
        return {"inputs": dict(zip(INPUTS, pool.map(_measure, INPUTS, chunksize=1), strict=True))}


if __name__ == "__main__":
    name, argument = sys.argv[1:]
    print(json.dumps(globals()[name](int(argument))))
