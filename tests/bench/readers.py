"""Narrowed lists and the ledger's export. Run as `work` is."""
# ruff: noqa: E402 - Django must be set up before its models are imported

import csv
import json
import sys
import tempfile
from functools import partial

import django
from django.conf import settings

django.setup()

from django.db import connection
from django.db.models import DateField
from django.test import Client

from registry.core.cached import forget_everything
from registry.core.changes import SYSTEM
from registry.models import Organiser
from tests.bench import data
from tests.bench.work import download, seconds
from tests.support.world import World, rolled_back
from titles.models import Entry

LISTS = {
    "Whole rankings": "/rankings/",
    "A country's rankings": "/rankings/?country=POL",
    "A country's last page": "/rankings/?country=POL&page=99999999",
    "An organiser's rankings": "/rankings/?organiser=ONE",
    "An organiser's titles": "/titles/?organiser=ONE",
}


def narrowed(players):
    """The quickest of ten, with no page kept. A third of the players are in the country, and all at the organiser."""
    settings.PAGE_CACHE_SECONDS = 0
    site, world = Client(), World.__new__(World)
    world.secretary = world.sender = SYSTEM
    world.organiser = Organiser.objects.get(code="ONE")

    def post():
        event = world.notify("2025-08-15")
        table = data.results_table(1, data.PAIRS, players, world.notified).replace(b"2021-09-01", b"2025-08-15")
        world.approve(world.send(event, table, at=event.ends_at))

    def quickest(before, url, times):
        taken = []
        for _ in range(times):
            before()
            taken.append(seconds(partial(site.get, url), 1))
        return min(taken)

    assert {site.get(url).status_code for url in LISTS.values()} == {200}
    found = {name: quickest(lambda: None, url, 10) for name, url in LISTS.items()}
    rankings = {name: url for name, url in LISTS.items() if name.endswith("rankings")}
    found |= {f"{name}, read afresh": quickest(forget_everything, url, 3) for name, url in rankings.items()}
    with rolled_back():
        return found | {f"{name}, after a posting": quickest(post, url, 4) for name, url in rankings.items()}


def ledger_export(_):
    """The baseline reads the ledger alone, with no names, and leaves its dates as text."""
    fields = Entry._meta.concrete_fields
    columns = ", ".join(f"CAST({f.column} AS TEXT)" if isinstance(f, DateField) else f.column for f in fields)

    def bare():
        with tempfile.TemporaryFile("w") as file, connection.chunked_cursor() as cursor:
            cursor.execute(f"SELECT {columns} FROM titles_entry ORDER BY id DESC")
            while rows := cursor.fetchmany(2_000):
                csv.writer(file).writerows(rows)

    return {"product": seconds(partial(download, "/admin/titles/entry/export.csv"), 1), "baseline": seconds(bare, 1)}


if __name__ == "__main__":
    name, argument = sys.argv[1:]
    print(json.dumps(globals()[name](int(argument))))
