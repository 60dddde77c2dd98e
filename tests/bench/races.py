"""Races, countries and the year in review: first in a process, just after a posting, and as files. Run as `work` is."""
# ruff: noqa: E402 - Django must be set up before its models are imported

import json
import sys
import time

import django
from django.conf import settings

django.setup()

from django.test import Client

from registry.core.cached import forget_everything
from registry.core.changes import SYSTEM
from registry.models import Organiser
from tests.support.world import World, rolled_back, table

PAGES = {
    "This year's race": "/races/",
    "The year in review": "/review/",
    "A leader's statement": "/players/3/",
    "A month's race": "/races/?month=2025-07",
    "A country's race": "/races/?country=POL",
    "The countries": "/countries/",
    "A country's page": "/countries/POL/",
}
FILES = {"This year's race as CSV": "/races.csv", "A federation's month": "/countries/POL/month.csv?month=2025-07"}


def taken(site, url):
    start = time.perf_counter()
    assert site.get(url).status_code == 200
    return time.perf_counter() - start


def races(_):
    """A third of the players are in the country. Each page is the quickest of three, each after its own posting."""
    settings.PAGE_CACHE_SECONDS = 0
    world, site, figures = World.__new__(World), Client(), {}
    world.secretary = world.sender = SYSTEM
    world.organiser = Organiser.objects.get(code="ONE")

    def after_a_posting(url):
        event = world.notify("2025-07-31", hour=1)
        pairs = (f"new{world.notified}-{pair}a new{world.notified}-{pair}b" for pair in range(14))
        world.approve(world.send(event, table(*pairs), at=event.ends_at))
        return taken(site, url)

    taken(site, "/races/")
    forget_everything()
    figures["This year's race, first in a process"] = taken(site, "/races/")
    figures |= {name: taken(site, url) for name, url in FILES.items()}
    figures["A card, drawn afresh"] = min(taken(site, f"/players/{number}/card.png") for number in range(3, 7))
    with rolled_back():
        figures |= {
            f"{name}, after a posting": min(after_a_posting(url) for _ in range(3)) for name, url in PAGES.items()
        }
    return figures


if __name__ == "__main__":
    name, argument = sys.argv[1:]
    print(json.dumps(globals()[name](int(argument))))
