"""The search of events and the calendar feed, among many events of which a sixth are to come. Run as `work` is."""
# ruff: noqa: E402 - Django must be set up before its models are imported

import datetime as dt
import json
import sys
import timeit
from functools import partial

import django

django.setup()

from django.db import connection
from django.test import Client, override_settings

from registry.core import bulk, clock
from registry.events.services import schedule
from registry.models import Event
from tests.support.world import World
from wbfpoints.database import bring_up_to_date

NAMES = ("Coupe d'Été", "Open Pairs", "Кубок", "Speedball", "Łódź Teams")
PAGES = ("/events/?q=ete+55", "/events/?q=open", "/events/?q=none", "/events.ics", "/earn/")


def pages(count):
    bring_up_to_date(print)
    world, events = World(), []
    for n in range(count):
        state = {"status": "approved", "result": "awaited" if n < count // 6 else "posted", "time_zone": "UTC"}
        events.append(Event(organiser=world.organiser, name=f"{NAMES[n % 5]} {n}", kind="pairs", boards=18, **state))
        start = clock.now() + dt.timedelta(hours=count // 6 - n)
        schedule(events[-1], start, start + dt.timedelta(hours=2))
    Event.objects.bulk_create(events, batch_size=1_000)
    if connection.vendor == "postgresql":
        bulk.execute("ANALYZE")
    with override_settings(PAGE_CACHE_SECONDS=0):
        assert all(Client().get(path).status_code == 200 for path in PAGES)
        return {"timed": {path: min(timeit.repeat(partial(Client().get, path), number=1)) for path in PAGES}}


if __name__ == "__main__":
    name, argument = sys.argv[1:]
    print(json.dumps(globals()[name](int(argument))))
