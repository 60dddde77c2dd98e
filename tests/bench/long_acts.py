"""The desk's large changes, sent through its pages and really committed. So they need a copy of the data.

`python -m tests.bench.long_acts` prints their figures as JSON.
"""

import datetime as dt
import json
import random
import threading
import time
from contextlib import contextmanager

from tests.bench import work  # isort: skip - it sets Django up

from django.db import connection

from registry.accounts.appearances import appearances, seats_of
from registry.core import clock, jobs
from registry.core.changes import SYSTEM, one_at_a_time
from registry.models import Job, Organiser, Player
from tests.bench import data
from tests.support.desk import DeskForm
from tests.support.world import World
from titles.models import Entry

PLAYERS = "/admin/registry/player"


@contextmanager
def timed(figures, name):
    """The lock is measured as another writer meets it: by the longest wait of one who asks for it all the time."""
    waits, over = [], threading.Event()

    def ask():
        while not over.wait(0.01):
            start = time.perf_counter()
            with one_at_a_time():
                waits.append(time.perf_counter() - start)
        connection.close()

    (writer := threading.Thread(target=ask)).start()
    start = time.perf_counter()
    try:
        yield
        taken = time.perf_counter() - start
        assert writer.is_alive()
    finally:
        over.set()
        writer.join()
    figures[name] = {"seconds": taken, "lock": max(waits, default=0)}


def send(client, url, values):
    """Does the worker's part too. Returns the form that answers it, or the page that follows a Confirm."""
    page = client.post(url, values, follow=True)
    if page.request["PATH_INFO"].endswith("/progress/"):
        jobs.run(Job.objects.filter(kind="long-act").latest("pk").pk)
        page = client.get(page.request["PATH_INFO"], follow=True)
    sheet = DeskForm(client, url, page)
    assert not sheet.errors or "holds a title" in sheet.errors[0] or "A life title" in sheet.errors[0], sheet.errors
    return sheet


def act(figures, client, name, url, values, done=""):
    with timed(figures, f"{name}: preview"):
        sheet = send(client, url, values)
    assert 'name="confirm"' in sheet.page.text
    if done:
        with timed(figures, f"{name}: Confirm"):
            assert done in send(client, url, sheet.values() | {"confirm": ""}).page.text


def waiting_results(count):
    """Of 14 pairs, and each with a regular."""
    world, chance, players = World.__new__(World), random.Random(6), Player.objects.count()
    world.secretary = world.sender = SYSTEM
    world.organiser, keys = Organiser.objects.get(code="ONE"), []
    with one_at_a_time():
        for number in range(count):
            field = [1 + number % 3, *chance.sample(range(data.REGULARS.stop, players), 2 * data.PAIRS - 1)]
            seats = [f"u{n},{data.name_of(n)}" for n in field]
            rows = "".join(f"{n + 1},{seats[2 * n]},{seats[2 * n + 1]}\n" for n in range(data.PAIRS))
            event = world.notify("2025-08-10", name=f"Queued {number}")
            keys.append(world.send(event, f"place,id1,name1,id2,name2\n{rows}".encode(), at=event.ends_at).pk)
    return keys


def export(client):
    player = Player.objects.get(pk=1)

    def product():
        assert b'"rankings"' in client.post(f"{PLAYERS}/1/export/", {"reason": "Asked"}).content

    def listed():
        list(appearances(seats_of(player.accounts.all())))
        list(Entry.objects.filter(account__player=player).with_results())

    return work.in_turn(product, listed, 5)


def measure():
    client, figures, why = work._signed_in(), {}, {"reason": "Benchmark"}
    exported, ban = export(client), why | {"last_day": "2025-06-30"}
    act(figures, client, "A ban of six days", f"{PLAYERS}/4/disqualify/", ban | {"first_day": "2025-06-25"})
    ban |= {"first_day": "2025-05-01"}
    act(figures, client, "A ban of two months", f"{PLAYERS}/4/disqualify/", ban, "Events corrected")
    keys, url = waiting_results(300), "/admin/registry/submission/approve-selected/"
    act(figures, client, "30 approvals", url, {"_selected_action": keys[:30]})
    act(figures, client, "300 approvals", url, {"_selected_action": keys}, "approved and posted: 300")
    act(figures, client, "Erasing a regular", f"{PLAYERS}/5/erase/", why, "The player is erased")
    with timed(figures, "Erasing a regular: the job that follows"):
        jobs.run(Job.objects.get(kind="erasure").pk)
    assert Job.objects.get(kind="erasure").status == Job.Status.DONE
    return {"acts": figures, "export": exported}


if __name__ == "__main__":
    with clock.pretend(dt.datetime(2025, 8, 15, tzinfo=dt.UTC)):
        print(json.dumps(measure()))
