"""A platform's month, and the work that is dear in it, sent through the pages and really committed. Run as `work` is.

It has 90 individual events of 5,000 to 40,000 entrants: a million seats, and 150,000 people, of whom some 600 earn.
"""

import datetime as dt
import json
import random
import sys
import time
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path

from tests.bench import work  # isort: skip - it sets Django up

from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection

from registry.core import clock, jobs
from registry.core.changes import Actor
from registry.models import Account, Job, Organiser, Submission
from tests.bench import data
from tests.bench.long_acts import PLAYERS, send
from tests.support.desk import DeskForm
from tests.support.world import DAY, World
from titles.models import Standing

PEOPLE, STRONG, LARGEST = 150_000, 12_000, 40_000
FIRST_DAY, LAST_DAY = dt.date(2026, 9, 1), dt.date(2026, 9, 30)
# These play every event. The first wins one a day, and the others never earn.
DAILY = WINNER, RENAMED, ERASED = range(3)
RARE = PEOPLE - 1
RESULTS, WHY = "/admin/registry/submission", {"reason": "Benchmark"}
figures = {}


def _table(name, day, order):
    facts = f"{name},{name},{day},individual,12"
    rows = (
        f"{facts},{n + 1},u{who},{data.name_of(who)},{data.country_of(who)},{80 - 60 * n / len(order):.4f}\n"
        for n, who in enumerate(order)
    )
    return "".join(["event,event_id,end_date,kind,boards,place,id1,name1,country1,score\n", *rows]).encode()


def _order(chance, size, new=()):
    """Best first, without the daily players. Low numbers play more often, and the strong take the leading places."""
    field = {*new} - {*DAILY}
    while len(field) < size - len(DAILY):
        field.add(len(DAILY) + int((PEOPLE - len(DAILY)) * chance.random() ** 2))
    return sorted(field, key=lambda who: (who >= STRONG, chance.random()))


def files():
    chance = random.Random(22)
    sizes = [LARGEST] * 4 + [20_000] * 10 + [5_000] * 10 + [chance.randint(6_000, 11_900) for _ in range(66)]
    chance.shuffle(sizes)
    for number, size in enumerate(sizes):
        others = _order(chance, size, range(number, PEOPLE, len(sizes)))
        order = [*others, *DAILY] if number % 3 else [WINNER, *others, RENAMED, ERASED]
        Path(f"event{number:02}.csv").write_bytes(_table(f"Daylong {number}", FIRST_DAY + number // 3 * DAY, order))


@contextmanager
def timed(name):
    queries = []

    def count(execute, sql, *more):
        queries.append(sql)
        return execute(sql, *more)

    start, processor = time.perf_counter(), time.process_time()
    with connection.execute_wrapper(count):
        yield
    taken = {"seconds": time.perf_counter() - start, "processor": time.process_time() - processor}
    figures[name] = taken | {"queries": len(queries)}


def _clients():
    """The secretary's and the platform's, each after its first request, which loads the pages' code."""
    world = World.__new__(World)
    platform = world.api_client(Actor.of(User.objects.get(username="platform@example.org")))
    desk = work._signed_in()
    assert desk.get("/admin/").status_code == platform.get("/api/v1/results").status_code == 200
    return desk, platform


def _act(name, client, url, values, done):
    with timed(f"{name}: preview"):
        sheet = send(client, url, values)
    with timed(f"{name}: Confirm"):
        assert done in send(client, url, sheet.values() | {"confirm": ""}).page.text


def _player(who):
    return Account.objects.get(player_ref=f"u{who}").player_id


def _upload(platform, name, order):
    file = BytesIO(_table(name, LAST_DAY, order))
    return lambda: platform.post("/api/v1/results/file", {"file": file}).json()["id"]


def _post(name, size):
    """One in forty is new to us."""
    desk, platform = _clients()
    order = _order(random.Random(name), size, range(PEOPLE, PEOPLE + size // 40))
    upload = _upload(platform, name, [*order, *DAILY])
    with timed(f"{name}: sending"):
        pk = upload()
    with timed(f"{name}: its page"):
        seen = DeskForm(desk, f"{RESULTS}/{pk}/").tree.xpath("//input[@name='seen']/@value")[0]
    with timed(f"{name}: approving"):
        desk.post(f"{RESULTS}/{pk}/approve/", WHY | {"seen": seen})
    assert Submission.objects.posted().filter(pk=pk).exists()


def _signs(name):
    jobs.enqueue("signs", str(Job.objects.count()), "Look for signs of farming")
    job = Job.objects.filter(kind="signs").latest("pk")
    with timed(name):
        jobs.run(job.pk)
    job.refresh_from_db()
    assert job.status == Job.Status.DONE


def people():
    World().join("platform@example.org", Organiser.objects.get(code="BBO"))
    return {"earners": Standing.objects.count()}


def new_id():
    platform, url = _clients()[1], "/organiser/roster/"
    for name, who in (("A rare player's new id", RARE), ("A daily player's new id", RENAMED)):
        roster = BytesIO(f"id,old_id\nnew{who},u{who}\n".encode())
        with timed(f"{name}: preview"):
            sheet = DeskForm(platform, url, platform.post(url, {"file": roster}))
        values = {field.name: field.value for field in sheet.tree.xpath("//input[@type='hidden'][@value]")}
        with timed(f"{name}: Confirm"):
            platform.post(url, values)
        assert Account.objects.filter(player_ref=f"new{who}").exists()


def erasure():
    desk = _clients()[0]
    for name, who in (("Erasing a rare player", RARE - 1), ("Erasing a daily player who never earned", ERASED)):
        _act(name, desk, f"{PLAYERS}/{_player(who)}/erase/", WHY, "The player is erased")


def ban():
    span, url = {"first_day": FIRST_DAY, "last_day": LAST_DAY}, f"{PLAYERS}/{_player(WINNER)}/disqualify/"
    _act("A month's ban of a daily winner", _clients()[0], url, WHY | span, "Events corrected")
    assert not Standing.objects.filter(player=_player(WINNER), balance__gt=0).exists()


def posting():
    _post(f"Posting {LARGEST}", LARGEST)


def queue():
    settings.API_REQUESTS_A_MINUTE = 10**6
    desk, platform = _clients()
    for number in range(300):
        _upload(platform, f"Queued {number}", range(1_000 + 14 * number, 1_014 + 14 * number))()
        if number in (0, 299):
            with timed(f"The queue with {number + 1} waiting"):
                assert "Queued" in desk.get(f"{RESULTS}/?queue=late").text


def disqualify():
    desk, result = _clients()[0], Submission.objects.posted().filter(entrants=LARGEST).first()
    url, name = f"{RESULTS}/{result.pk}/disqualify/", "Disqualify an entrant"
    with timed(f"{name}: the page"):
        page = desk.get(url)
    figures[f"{name}: the page"]["kilobytes"] = len(page.content) / 1000
    with timed(f"{name}: a search"):
        assert f"u{WINNER}" in desk.get(url, {"find": f"u{WINNER}"}).text
    _act(name, desk, url, WHY | {"entrant": 5}, "The correction is posted")


def first_signs():
    _signs("The signs job, after the load")


def signs():
    _signs("The signs job, after the work above")
    for size in (14, LARGEST):
        _post(f"Signs {size}", size)
        _signs(f"The signs job, after {size:,} entrants")
    for name in [name for name in figures if name.startswith("Signs")]:
        del figures[name]


def pages():
    desk, platform = _clients()
    name, player = data.name_of(WINNER), _player(WINNER)
    for label, client, url in (
        ("A daily winner's statement", platform, f"/players/{player}/"),
        ("Search, two letters", platform, "/players/?q=ka"),
        ("Rankings", platform, "/rankings/?organiser=BBO"),
        ("The feed", platform, "/api/v1/changes"),
        ("The organiser's home", platform, "/organiser/"),
        ("Desk: home", desk, "/admin/"),
        ("Desk: the players", desk, f"{PLAYERS}/"),
        ("Desk: finding one player", desk, f"{PLAYERS}/?q={name}"),
        ("Desk: a daily winner", desk, f"{PLAYERS}/{player}/"),
        ("Desk: the results", desk, f"{RESULTS}/"),
        ("Desk: a result of 40,000", desk, f"{RESULTS}/{Submission.objects.filter(entrants=LARGEST).first().pk}/"),
        ("Desk: the report", desk, f"/admin/titles/report/?from={FIRST_DAY}&to={LAST_DAY}"),
    ):
        with timed(label):
            assert client.get(url).status_code == 200, url


if __name__ == "__main__":
    with clock.pretend(dt.datetime.combine(LAST_DAY + DAY, dt.time(12), dt.UTC)):
        more = globals()[sys.argv[1]]()
    print(json.dumps({"timed": figures} | (more or {})))
