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
from tests.bench.work import download, seconds
from titles.models import Entry

LISTS = {
    "Whole rankings": "/rankings/",
    "A country's rankings": "/rankings/?country=POL",
    "A country's last page": "/rankings/?country=POL&page=99999999",
    "An organiser's rankings": "/rankings/?organiser=ONE",
    "An organiser's last page": "/rankings/?organiser=ONE&page=99999999",
    "An organiser's titles": "/titles/?organiser=ONE",
}


def narrowed(players):
    """The quickest of ten, with no page cached: just after a change, which drops a group's ranks, and later.

    A third of the players are in the country, and all at the organiser.
    """
    settings.PAGE_CACHE_SECONDS = 0
    site = Client()
    assert {site.get(url).status_code for url in LISTS.values()} == {200}

    def after_a_change(url):
        forget_everything()
        site.get(url)

    ways = {", after a change": after_a_change, "": site.get}
    return {name + way: seconds(partial(get, url), 10) for name, url in LISTS.items() for way, get in ways.items()}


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
