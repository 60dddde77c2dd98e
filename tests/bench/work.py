"""Each piece of work, and its baseline. `python -m tests.bench.work NAME ARGUMENT` prints its figures as JSON."""
# ruff: noqa: E402 - Django must be set up before its models are imported

import datetime as dt
import io
import json
import random
import sys
import time
from functools import partial
from xml.etree import ElementTree

import django
from django.conf import settings

django.setup()

from django.contrib.auth.models import User
from django.db import connection, transaction
from django.db.models import Count
from django.test import Client
from django.test.utils import CaptureQueriesContext

from registry.core import bulk, clock, jobs
from registry.core.cached import forget_everything
from registry.core.changes import SYSTEM, Actor, one_at_a_time
from registry.formats.reading import read
from registry.models import Account, Installation, Job, Organiser, Player
from registry.organisers.services import set_trust
from registry.scoring.ranking import paid_awards
from tests.bench import data
from tests.support.world import World, rolled_back
from titles.models import Entry, Standing
from titles.results.approving import approve_result
from titles.results.submitting import withdraw_result
from titles.rules.scheme import REGULATION
from titles.rules.sql import HAS_POINTS, carried
from titles.standings.refresh import refresh_everyone
from titles.wizard import models as wizard
from titles.wizard.months import close_month, mark_changed
from titles.years import services as years
from titles.years.services import start_year
from wbfpoints.database import bring_up_to_date
from wbfpoints.verification import verify


def seconds(work, times=3, undo=False):
    """The best of several runs."""
    taken = []
    for _ in range(times):
        with rolled_back() if undo else transaction.atomic():
            start = time.perf_counter()
            work()
            if undo and connection.vendor == "postgresql":
                bulk.execute("SET CONSTRAINTS ALL IMMEDIATE")  # what a commit would check
            taken.append(time.perf_counter() - start)
        if undo and connection.vendor == "postgresql" and not connection.in_atomic_block:
            bulk.execute("VACUUM titles_standing, titles_yearend")
    return min(taken)


def build(players):
    bring_up_to_date(print)
    data.build(players)


def in_turn(product, baseline, times, undo=False):
    """The best run of each. They take turns, so that a slow moment falls on both alike."""
    rounds = [(seconds(product, 1, undo), seconds(baseline, 1, undo)) for _ in range(times)]
    return dict(zip(("product", "baseline"), map(min, *rounds), strict=True))


def year_start(_):
    left = carried(REGULATION)

    def bare():
        bulk.execute(
            "INSERT INTO titles_yearend (player_id, year_start, balance, carried, title, title_since)"
            f" SELECT player_id, %s, balance, {left}, title, title_since FROM titles_standing WHERE {HAS_POINTS}",
            [data.NEXT_START],
        )
        bulk.execute(f"UPDATE titles_standing SET balance = {left} WHERE {HAS_POINTS}")

    def product():
        years.enter_year_start(SYSTEM, day=data.NEXT_START)
        start_year(str(data.NEXT_START))

    return in_turn(product, bare, 3, undo=True)


def verifying(_):
    def product():
        assert list(verify()) == []

    bare = "SELECT account_id, SUM(amount) FROM titles_entry GROUP BY account_id"
    return in_turn(product, lambda: bulk.fetch(bare), 3)


def report(_):
    """The desk's whole page for one WBF year and the year before, with nothing kept from the last time."""
    client, (first, following) = _signed_in(), data.YEAR_STARTS[1:]

    def product():
        forget_everything()
        page = client.get("/admin/titles/report/", {"from": first, "to": following - dt.timedelta(days=1)})
        assert page.status_code == 200

    return {"product": seconds(product)}


def posting(players):
    """A special table pays the top half: 1,000 players, of whom half are new."""
    world = World.__new__(World)
    world.secretary = world.sender = SYSTEM
    world.organiser = Organiser.objects.get(code="ONE")
    event = world.notify("2025-08-01", table=range(500, 0, -1))
    ranking = data.results_table(1, 1000, 2 * players).replace(b"2021-09-01", b"2025-08-01")
    submission = world.send(event, ranking, at=event.ends_at)

    def loop():
        for who, _, points in paid_awards(submission.placings):
            account = Account.objects.filter(organiser=world.organiser, key=f"={who.id}").first()
            if account is None:
                player = Player.objects.create(name=who.name)
                account = world.organiser.accounts.create(key=f"={who.id}", name=who.name, player=player, home=player)
            dated = {"counts_from": submission.end_date, "recorded_at": clock.now(), "cause": who.id}
            Entry.objects.create(account=account, kind="award", amount=points, submission=submission, **dated)
            empty = {"balance": 0, "title": 0, "last_day": submission.end_date}
            standing = Standing.objects.get_or_create(player_id=account.player_id, defaults=empty)[0]
            standing.balance += points
            standing.save()

    def product():
        approve_result(SYSTEM, submission, reason="Benchmark")

    with rolled_back(), CaptureQueriesContext(connection) as queries:
        product()
    figures = in_turn(product, loop, 7, undo=True)
    withdraw_result(SYSTEM, submission)  # or the desk's list would assess it each time, in the larger data alone
    return figures | {"queries": len(queries)}


def platform_day(players):
    """500 events of 14 pairs, notified and posted by a trusted organiser. It is rolled back."""
    world, chance, spent = World.__new__(World), random.Random(4), []
    world.secretary, organiser = SYSTEM, Organiser.objects.get(code="ONE")
    dawn = dt.datetime(2025, 8, 2, tzinfo=dt.UTC)
    settings.API_REQUESTS_A_MINUTE = 10**6
    with rolled_back():
        set_trust(SYSTEM, organiser, trusted=True, size=8, events_a_day=500, reason="Benchmark")
        client = world.api_client(Actor.of(organiser.people.get().user))
        before = organiser.feed.count()
        for number in range(500):
            start = dawn + dt.timedelta(minutes=2 * number)
            event = {"event_id": f"E{number}", "name": "Open", "kind": "pairs", "boards": 12}
            with clock.pretend(start - dt.timedelta(minutes=1)):
                times = {"starts_at": start, "ends_at": start + dt.timedelta(hours=1)}
                assert client.post("/api/v1/events", event | times, "application/json").json()["status"] == "approved"
            seats = [{"id": f"u{n}"} for n in chance.sample(range(players // 50, players), 28)]
            entrants = [{"place": n + 1, "players": seats[2 * n : 2 * n + 2]} for n in range(14)]
            connection.queries_log.clear()
            with clock.pretend(start + dt.timedelta(hours=1)), CaptureQueriesContext(connection) as queries:
                began = time.perf_counter()
                answer = client.post(
                    "/api/v1/results", {"event_id": f"E{number}", "entrants": entrants}, "application/json"
                )
                spent.append((time.perf_counter() - began, len(queries)))
            assert answer.json()["status"] == "posted", answer.json()
        changes = organiser.feed.count() - before
    seconds_in_all, queries_in_all = map(sum, zip(*spent, strict=True))
    return {"results_a_second": 500 / seconds_in_all, "queries": queries_in_all / 500, "changes": changes}


def reading(_):
    xml = data.usebio()
    assert read(xml).ranking.boards == 27
    return in_turn(lambda: read(xml), lambda: ElementTree.parse(io.BytesIO(xml)), 30)


def wizard_month(rows):
    bring_up_to_date(print)
    month, chance, players = dt.date(2025, 3, 1), random.Random(3), rows // 50
    with one_at_a_time():
        mark_changed([month])
        bulk.insert(wizard.Player, ("id", "name"), [(n, f"wiz{n}") for n in range(1, players + 1)])
        for games in bulk.chunks(range(1, rows // 4 + 1), 20_000):
            played = [(n, str(n), clock.now(), month, "regular") for n in games]
            bulk.insert(wizard.Game, ("id", "key", "played_at", "month", "kind"), played)
            seats = [
                (n, who, month, 1, place + 1, 3 - 2 * place, int(not place))
                for n in games
                for place, who in enumerate(chance.sample(range(1, players + 1), 4))
            ]
            bulk.insert(wizard.Seat, ("game_id", "player_id", "month", "counts", "place", "points", "win"), seats)
    if connection.vendor == "postgresql":
        bulk.execute("VACUUM ANALYZE")
    bare = (
        "SELECT player_id, COUNT(*), SUM(points), SUM(win) FROM wizard_seat WHERE counts = 1 AND month = %s GROUP BY 1"
    )
    return in_turn(lambda: close_month(SYSTEM, month), lambda: bulk.fetch(bare, [month]), 3, undo=True)


def wizard_games(rows):
    bring_up_to_date(print)
    Installation.objects.update(wizard_shown=True)
    chance = random.Random(4)
    with open("games.csv", "w") as file:
        file.write("game,played_at,kind,player,place\n")
        for game in range(rows // 4):
            for place, who in enumerate(chance.sample(range(rows // 50), 4), 1):
                file.write(f"g{game},2025-03-{2 + game % 27:02}T12:{game % 60:02}:00Z,regular,wiz{who},{place}\n")


def _signed_in():
    client = Client()
    client.force_login(User.objects.get(username="secretary@example.org"), "django.contrib.auth.backends.ModelBackend")
    return client


def pages(players):
    """The quickest of 40 requests each, taken in turn so that a slow moment falls on all alike."""
    usual = Entry.objects.values("account").annotate(n=Count("pk")).filter(n=10, account__lt=players // 100 + 200)
    client, player = _signed_in(), usual[0]["account"]
    lists = ("registry/player", "registry/event", "registry/submission", "titles/entry")
    urls = {"Search, two letters": "/players/?q=ka", "Search, a whole name": f"/players/?q={data.name_of(player)}"}
    urls |= {"Statement": f"/players/{player}/", "Desk: home": "/admin/"}
    urls |= {"Desk: finding one player": f"/admin/registry/player/?q={data.name_of(player)}"}
    urls |= {"Desk: what they played": f"/admin/registry/player/{player}/"}
    urls |= {f"Desk: {path.partition('/')[2]} list": f"/admin/{path}/" for path in lists}
    assert {client.get(url).status_code for url in urls.values()} == {200}
    rounds = [[seconds(partial(client.get, url), 1) for url in urls.values()] for _ in range(40)]
    return dict(zip(urls, map(min, zip(*rounds, strict=True)), strict=True))


def download(path):
    response = _signed_in().get(path)
    assert response.status_code == 200
    for _ in response.streaming_content:
        pass


def daily_jobs(_):
    Job.objects.all().delete()
    jobs.sweep()
    for pk in Job.objects.values_list("pk", flat=True):
        jobs.run(pk)
    assert {*Job.objects.values_list("kind", "status")} >= {("verify", "done")}


def rebuild(_):
    with one_at_a_time():
        assert refresh_everyone() == 0


if __name__ == "__main__":
    name, argument = sys.argv[1:]
    print(json.dumps(globals()[name](int(argument) if argument.isdigit() else argument)))
