"""The public pages, drawn afresh, and the results that are posted while they are read. Run as `work` is."""
# ruff: noqa: E402 - Django must be set up before its models are imported

import datetime as dt
import json
import statistics
import sys
import time

import django
from django.conf import settings

django.setup()

from django.test import Client

from registry.core import clock
from registry.core.changes import SYSTEM, Actor
from registry.models import Action, Organiser
from registry.organisers.services import set_trust
from tests.bench import data
from tests.support.world import World, rolled_back
from titles.results.approving import approve_result


def _world():
    world = World.__new__(World)
    world.secretary = world.sender = SYSTEM
    world.organiser = Organiser.objects.get(code="ONE")
    return world


def _large_event(players, paid):
    """Of pairs, of whom half are paid."""
    world = _world()
    event = world.notify("2025-08-01", name=f"Large {paid}", table=range(paid, 0, -1))
    ranking = data.results_table(1, 2 * paid, players, paid).replace(b"2021-09-01", b"2025-08-01")
    approve_result(SYSTEM, world.send(event, ranking, at=event.ends_at), reason="Benchmark")
    return event.pk


def log_a_change():
    """Drops what is kept until the next change, and nothing else."""
    Action.objects.create(at=clock.now(), who="Benchmark", verb="benchmark", what="Nothing")


def fresh(players):
    """Each page's goal and its median of 21 turns, in milliseconds: just after a change, and with the ranks at hand."""
    settings.PAGE_CACHE_SECONDS, client = 0, Client()

    def milliseconds(url):
        start = time.perf_counter()
        assert client.get(url).status_code == 200
        return 1000 * (time.perf_counter() - start)

    def twice(url):
        log_a_change()
        return milliseconds(url), milliseconds(url)

    with rolled_back():
        pages = {
            "The rankings": ("/rankings/", 19),
            "The rankings, half-way down": (f"/rankings/?page={players // 100}", 19),
            "The titles list": ("/titles/", 19),
            "The home page": ("/", None),
            "Search, two letters": ("/players/?q=ka", 25),
            "Search, a whole name": (f"/players/?q={data.name_of(players // 2)}", 25),
            "An event's page": ("/events/1/", 25),
            "An event's page, of 100 paid pairs": (f"/events/{_large_event(players, 100)}/", 25),
            "An event's page, of 500 paid pairs": (f"/events/{_large_event(players, 500)}/", 25),
        }
        turns = [[twice(url) for url, _ in pages.values()] for _ in range(21)]
    medians = (map(statistics.median, zip(*taken, strict=True)) for taken in zip(*turns, strict=True))
    return {"pages": {name: (goal, *taken) for (name, (_, goal)), taken in zip(pages.items(), medians, strict=True)}}


def ended_events(count):
    """Notifies events of a trusted organiser's that have just ended, and gives the header for posting their results."""
    world = _world()
    set_trust(SYSTEM, world.organiser, trusted=True, size=8, events_a_day=count, reason="Benchmark")
    client = world.api_client(Actor.of(world.organiser.people.get().user))
    for number in range(count):
        start = clock.now() - dt.timedelta(hours=2, minutes=count - number)
        event = {"event_id": f"E{number}", "name": "Open", "kind": "pairs", "boards": 12}
        times = {"starts_at": start, "ends_at": start + dt.timedelta(hours=1)}
        with clock.pretend(start - dt.timedelta(minutes=1)):
            assert client.post("/api/v1/events", event | times, "application/json").json()["status"] == "approved"
    return {"authorization": client.defaults["HTTP_AUTHORIZATION"]}


if __name__ == "__main__":
    name, argument = sys.argv[1:]
    print(json.dumps(globals()[name](int(argument))))
