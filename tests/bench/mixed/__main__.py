"""Uploads, approvals, corrections, a year start and visitors at once, on a server that is killed twice.

`python -m tests.bench.mixed sqlite|postgres` exits 1 if anything was lost or doubled, or the feed had a gap.
"""
# ruff: noqa: E402 - Django must be set up before its models are imported

import argparse
import datetime as dt
import os
import random
import statistics
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import django
import requests

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from tests.bench.measuring import work
from tests.support.services import Postgres
from tests.system.faults.sites import OneProcess, RedisWithPassword, Servers, standings
from tests.system.faults.visitors import Visitor, hidden

TOKEN = """
from registry.core.changes import Actor
from registry.models import Person
from titles.api_access import tokens
person = Person.objects.get(organiser__code="ONE")
print(tokens.create_organiser_token(Actor.of(person.user), person, name="Load"))
"""
TODAY = dt.datetime.now(dt.UTC).date()
TRY_AGAIN = (502, 503)


class Load:
    def __init__(self, site, players):
        self.site, self.players, self.over = site, players, threading.Event()
        self.versions, self.counts, self.waits = {}, Counter(), []
        self.cursors, self.copy = [0], {}
        site.token = site.python(TOKEN)
        self.secretary = Visitor(site).sign_in("secretary@example.org")
        self.organiser = Visitor(site).sign_in("one@example.org")

    def insist(self, step, *arguments):
        """As a patient client does: until there is an answer. Any fault but a busy or dead server ends the run."""
        for _ in range(240):
            try:
                return step(*arguments)
            except (requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
                self.counts["no answer"] += 1
            except requests.HTTPError as fault:
                if fault.response.status_code not in TRY_AGAIN:
                    raise
                self.counts[f"answered {fault.response.status_code}"] += 1
            time.sleep(1)
        raise AssertionError("The site did not come back.")

    def approve(self, pk):
        page = self.secretary.result_page(pk)
        if f"{pk}/approve/" in page.text:  # or only the answer to the last try was lost
            self.secretary.post(f"{page.url}approve/", seen=hidden(page, "seen"), reason="Checked")

    def platform(self, number):
        """Each event has the five regulars in it, and every third is corrected."""
        chance = random.Random(number)
        for event in count():
            if self.over.wait(1):
                return
            name, day = f"Load {number}.{event}", TODAY - dt.timedelta(days=chance.randint(2, 200))
            field = [*range(1, 6), *chance.sample(range(6, self.players + self.players // 10), 23)]
            for kind in ("posted", "corrected")[: 1 + (event % 3 == 0)]:
                chance.shuffle(field)
                lines = [f"{name},{name},{day},pairs,18,{n + 1},u{field[2 * n]},u{field[2 * n + 1]}" for n in range(14)]
                table = "\n".join(["event,event_id,end_date,kind,boards,place,id1,id2", *lines])
                pk = self.insist(self.organiser.submit, SimpleNamespace(data=table.encode()))
                self.insist(self.approve, pk)
                self.versions.setdefault(name, []).append(pk)
                self.counts[kind] += 1

    def visitor(self, number):
        chance, browser = random.Random(number), Visitor(self.site)

        def visit(path):
            began = time.perf_counter()
            browser.get(path)
            self.waits.append(time.perf_counter() - began)

        while not self.over.wait(0.5):
            pages = ["/", "/titles/", "/rankings/", "/rankings/?country=POL", "/players/?q=ka"]
            self.insist(visit, chance.choice([*pages, *(f"/players/{chance.randint(1, n)}/" for n in (5, 1000))]))

    def read_feed(self):
        bearer, more = {"Authorization": f"Bearer {self.site.token}"}, True
        while more:
            path = f"/api/v1/changes?cursor={self.cursors[-1]}"
            answer = self.insist(self.organiser.request, "GET", path, bearer).json()
            self.cursors += [item["cursor"] for item in answer["items"]]
            accounts = (item for item in answer["items"] if "player_id" in item)
            self.copy |= {f"ONE:{item['player_id']}": (item["balance"], item["title"]) for item in accounts}
            more = answer["more"]

    def follower(self):
        while not self.over.wait(1):
            self.read_feed()

    def run(self, seconds):
        def kill():
            for name in set(self.site.names) - {"nginx"}:
                self.site.crash(name)
            self.site.revive()

        def start_year():
            self.site.run("start_year", TODAY - dt.timedelta(days=100), "--take-titles")

        with ThreadPoolExecutor(8) as threads:
            clients = [threads.submit(client, n) for client in (self.platform, self.visitor) for n in range(3)]
            clients.append(threads.submit(self.follower))
            began = time.monotonic()
            try:
                for share, step in ((0.3, kill), (0.5, start_year), (0.7, kill), (1, self.over.set)):
                    time.sleep(max(0, began + share * seconds - time.monotonic()))
                    step()
            finally:
                self.over.set()
            for client in clients:
                client.result()

    def check(self):
        site = self.site
        site.run("verify")
        stored = site.sql(
            "SELECT s.id, s.status FROM registry_submission s JOIN registry_event e ON e.id = s.event_id"
            " WHERE e.name LIKE 'Load %'"
        )
        told = [(pk, "posted" if pk == sent[-1] else "corrected") for sent in self.versions.values() for pk in sent]
        assert sorted(stored) == sorted(told), "The results are not those that were acknowledged."
        self.read_feed()
        [(items,)] = site.sql("SELECT COUNT(*) FROM registry_feeditem")
        assert (self.cursors, len(self.cursors) - 1) == (sorted(set(self.cursors)), items), "A gap."
        actual = dict.fromkeys(self.copy, ("0.00", "")) | standings(site)
        wrong = [(who, self.copy.get(who), right) for who, right in actual.items() if self.copy.get(who) != right]
        assert not wrong, f"The feed differs from the standings for {len(wrong)} players, such as {wrong[:5]}."

    def describe(self):
        cuts = statistics.quantiles(self.waits, n=100, method="inclusive")
        print(", ".join(f"{what}: {number:,}" for what, number in sorted(self.counts.items())))
        print(f"Changes read from the feed: {len(self.cursors) - 1:,}")
        print(
            f"{len(self.waits):,} pages: median {cuts[49]:.3f} s, 99th {cuts[98]:.3f} s, worst {max(self.waits):.3f} s"
        )


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.bench.mixed", description=__doc__.splitlines()[0])
    parser.add_argument("database", choices=("sqlite", "postgres"))
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument("--players", type=int, default=20_000)
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="wbfpoints-mixed-")))
        if options.database == "postgres":
            site = Servers(folder, stack.enter_context(Postgres()), stack.enter_context(RedisWithPassword()))
        else:
            site = OneProcess(folder)
        stack.enter_context(closing(site))
        site.environment |= {"WBFPOINTS_SWEEP_SECONDS": "5", "WBFPOINTS_LEASE_SECONDS": "60"}
        site.environment["DJANGO_SETTINGS_MODULE"] = "wbfpoints.settings"
        work(site, "build", options.players)
        site.revive()
        load = Load(site, options.players)
        try:
            load.run(options.seconds)
            load.check()
        except Exception:
            print(site.logs()[-5000:])
            raise
        load.describe()
        print("verify agrees, every acknowledged result is there once, and the feed has no gap.")


if __name__ == "__main__":
    main()
