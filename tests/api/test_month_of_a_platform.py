"""The client in the manual plays a made-up platform against a real server, over a line that keeps dropping."""

import datetime as dt
import itertools
import random
import socket
import socketserver
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from urllib.parse import urlsplit

import pytest

from tests.support.installation import rows
from tests.support.manual import manual_client

pytestmark = [pytest.mark.server, pytest.mark.postgresql_is_enough]

SET_UP = """
from registry.organisers import services as organisers
from titles.api_access import tokens
from tests.support.world import World
world = World()
organisers.set_trust(world.secretary, world.organiser, trusted=True, size=4, events_a_day=50, reason="Made up")
world.start_year("2025-01-01")
print(tokens.create_organiser_token(world.sender, world.sender.user.person, name="Test"))
"""
APPROVE = """
from registry.models import Person, Submission
from tests.support.desk import DeskForm
from django.test import Client

desk = Client(HTTP_HOST="localhost")
desk.force_login(Person.objects.get(role="secretary").user, "django.contrib.auth.backends.ModelBackend")
waiting = Submission.objects.waiting().get()
DeskForm(desk, f"/admin/registry/submission/{waiting.pk}/").send("approve/", reason="Checked")
"""
FIRST = dt.datetime(2025, 3, 1, tzinfo=dt.UTC)


@pytest.fixture
def site(installation):
    installation.environment |= {"DJANGO_SETTINGS_MODULE": "tests.support.api_clock", "WBFPOINTS_API_RATE": "100000"}
    installation.set_clock = lambda moment: (installation.folder / "now").write_text(moment.isoformat())
    installation.set_clock(FIRST)
    installation.serve()
    installation.token = installation.python(SET_UP)
    return installation


@pytest.fixture
def bad_line(site):
    """Passes each request on, but loses every fifth answer."""
    count = itertools.count(1)

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", urlsplit(site.url).port)) as server:
                threading.Thread(target=self.pass_on, args=[server], daemon=True).start()
                answer = b"".join(iter(lambda: server.recv(65536), b""))
            self.request.sendall(answer if next(count) % 5 else answer[: len(answer) // 2])

        def pass_on(self, server):
            with suppress(OSError):
                for data in iter(lambda: self.request.recv(65536), b""):
                    server.sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{relay.server_address[1]}"
        relay.shutdown()


def copy_of(client):
    return {f"ONE:{id}": (balance, title) for _, id, balance, title in client.db.execute("SELECT * FROM standings")}


def standings(site):
    return {row["accounts"]: (row["balance"], row["title"]) for row in rows(site.run("standings").stdout)}


def ranking(chance, users):
    seats = chance.sample(users, 12)
    return [seats[n : n + 2] for n in range(0, 12, 2)]


class Crash(Exception):
    pass


def test_a_month_needs_one_click_and_the_feed_gives_the_standings(site, bad_line, tmp_path):
    client, chance = manual_client()(bad_line, site.token, tmp_path / "copy.db"), random.Random(1)
    users, heard, crashed = [f"owl{n}" for n in range(30)], {}, set()

    def hear(change):
        if len(heard) % 7 == 6 and change["cursor"] not in crashed:
            crashed.add(change["cursor"])
            raise Crash
        heard[change["cursor"]] = change["kind"]

    def follow():
        while True:
            with suppress(Crash):
                return client.follow(hear)

    series = {"name": "Weekly", "kind": "pairs", "boards": 12, "weekdays": ["mon", "thu"], "times": ["20:00"]}
    series |= {"minutes": 60, "first_day": "2025-03-01", "last_day": "2025-03-30"}
    assert client.call("/series", series)["status"] == "approved"
    for number in range(30):
        site.set_clock(dawn := FIRST + dt.timedelta(days=number))
        times = {"starts_at": f"{dawn:%F}T10:00", "ends_at": f"{dawn:%F}T12:00"}
        assert client.notify(f"T{number}", name="Open", kind="pairs", boards=18, **times)["status"] == "approved"
        site.set_clock(dawn + dt.timedelta(hours=22))
        sent = [client.send_result(played := ranking(chance, users), event_id=f"T{number}")]
        if dawn.weekday() in (0, 3):
            sent += [client.send_result(ranking(chance, users), event="Weekly", end_date=f"{dawn:%F}")]
        assert {result["status"] for result in sent} == {"posted"}
        if number == 10:
            earlier, winner = played, played[0][0]
        if number == 15:
            client.call("/roster", {"players": [{"id": "hawk", "old_id": winner, "name": "Made Up"}]})
            users[users.index(winner)] = "hawk"
        if number == 18:
            # It still has the old id, as the platform's own record of that day does.
            correction = client.send_result([earlier[1], earlier[0], *earlier[2:]], event_id="T10")
            assert correction["status"] == "waiting"
            site.python(APPROVE)
        follow()

    assert copy_of(client) == standings(site)
    assert ("ONE:hawk" in copy_of(client), f"ONE:{winner}" in copy_of(client), bool(crashed)) == (True, False, True)
    assert Counter(heard.values()) == {"series.approved": 1, "event.approved": 30, "result.posted": 30 + 8 + 1}
    assert (client.call("/results")["count"], client.call("/results?status=waiting")["count"]) == (39, 0)


def test_a_reader_misses_nothing_while_writers_are_at_work(site, tmp_path):
    make, users = manual_client(), [f"owl{n}" for n in range(200)]
    reader, heard = make(site.url, site.token, tmp_path / "copy.db"), []
    for number in range(24):
        start = FIRST + dt.timedelta(hours=1 + number)
        times = {"starts_at": start.isoformat(), "ends_at": (start + dt.timedelta(hours=1)).isoformat()}
        reader.notify(f"T{number}", name="Open", kind="pairs", boards=18, **times)
    site.set_clock(FIRST + dt.timedelta(days=2))

    def write(number):
        writer = make(site.url, site.token, ":memory:")
        return writer.send_result(ranking(random.Random(number), users), event_id=f"T{number}")["id"]

    with ThreadPoolExecutor(6) as pool:
        written = [pool.submit(write, number) for number in range(24)]
        while not all(one.done() for one in written):
            reader.follow(heard.append)
    reader.follow(heard.append)
    assert sorted(change["result"] for change in heard if "result" in change) == sorted(one.result() for one in written)
    assert copy_of(reader) == standings(site)
