from functools import partial

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from registry.core import bulk
from registry.core.cached import forget_everything
from registry.models import Player, Submission
from registry.organisers import services as organisers
from tests.support.world import table
from titles.years import services as years

LISTS = ["/", "/titles/", "/rankings/", "/players/?q=name", "/players/1/", "/events/?month=2026-05", "/api/v1/rankings"]
LISTS += ["/races/", "/races/?month=2026-05", "/countries/", "/countries/POL/"]
LISTS += ["/review/"]
DESK = [
    "/admin/",
    *(f"/admin/{path}/" for path in ("registry/player", "registry/event", "registry/submission", "titles/entry")),
]


def queries(work):
    with CaptureQueriesContext(connection) as captured:
        work()
    return [query["sql"] for query in captured]


def test_posting_1000_pairs_takes_at_most_40_queries(world):
    world.post(entrants=("a0 b0", "x y"))
    event = world.notify(table=range(500, 0, -1))
    submission = world.send(event, table(*(f"a{n} b{n}" for n in range(1000))))
    assert len(queries(lambda: world.approve(submission))) <= 40
    assert len(world.balances()) == 1000


def test_a_year_start_takes_the_same_few_queries_however_many_players(world):
    counts = []
    for size, on in ((4, "2025-01-01"), (400, "2026-01-01")):
        world.post(f"{int(on[:4]) - 1}-06-01", [f"p{n}" for n in range(size)], kind="individual", table=[9] * size)
        years.enter_year_start(world.secretary, day=world.notify(on).end_date)
        counts.append(len(queries(years.apply_due_years)))
    assert counts[0] == counts[1] <= 15


def test_a_year_start_goes_through_the_standings_in_the_order_of_the_table(world):
    world.post("2024-06-01")
    years.enter_year_start(world.secretary, day=world.notify("2025-01-01").end_date)
    written = [sql for sql in queries(years.apply_due_years) if "last_day <" in sql]
    assert len(written) == 2
    if connection.vendor == "sqlite":
        for sql in written:
            assert [step[-1] for step in bulk.fetch(f"EXPLAIN QUERY PLAN {sql}")] == ["SCAN titles_standing"]


@pytest.mark.sqlite_is_enough
@pytest.mark.slow
def test_a_page_takes_no_more_queries_for_more_rows(world):
    client, counts = world.client(world.secretary), {url: [] for url in LISTS + DESK}
    for url in counts:
        client.get(url)  # what is done only once
    for size in (1, 6):
        for number in range(size):
            world.post(entrants=(f"a x{size}{number}", f"b y{size}{number}"), table=[600])
        Player.objects.update(country="POL")
        for url, found in counts.items():
            forget_everything()  # or one page would profit from another
            found.append(len(queries(partial(client.get, url))))
    most = dict.fromkeys(counts, 35) | {"/admin/": 40}  # it asks about each kind of work, and each first step
    assert {url: (few, more) for url, (few, more) in counts.items() if not few == more <= most[url]} == {}


def test_the_rankings_never_read_the_whole_list(world, client):
    world.post()
    read = [sql for sql in queries(lambda: client.get("/rankings/")) if "titles_standing" in sql]
    assert [" LIMIT " in sql for sql in read] == [True, True]  # the page, and the filter's countries


def test_a_kept_page_costs_one_query_and_shows_an_approval_at_once(world, client, settings):
    settings.PAGE_CACHE_SECONDS = 10**9
    assert "Name a" not in client.get("/rankings/").text
    world.post()
    fresh = client.get("/rankings/")
    assert "Name a" in fresh.text
    assert len(queries(lambda: client.get("/rankings/"))) == 1
    kept = client.get("/rankings/")
    assert (kept.text, kept["Content-Security-Policy"]) == (fresh.text, fresh["Content-Security-Policy"])


def wait(world, organiser, n):
    """A trusted organiser's result that overlaps others, and a late correction of a posted one."""
    world.send(world.notify(organiser=organiser), table(f"a{n} b", "c d"))
    posted = world.post("2026-04-01", (f"e{n} ~Some_Name", "g h"), organiser=organiser)
    world.send(posted.event, table(f"i{n} j", "k l"))


@pytest.mark.sqlite_is_enough
@pytest.mark.slow
def test_every_list_takes_as_many_queries_for_many_waiting_results_as_for_one(world):
    desk, portal = world.client(world.secretary), world.api_client(world.sender)
    results = "/admin/registry/submission/"
    at_desk = ("", "?queue=approval", "?queue=late", "?warned=yes", "?status__exact=waiting", "export.csv")
    pages = [(desk, url) for url in ("/admin/", "/admin/registry/event/", *(results + end for end in at_desk))]
    pages += [(portal, url) for url in ("/organiser/", "/organiser/events/", "/api/v1/results", "/api/v1/events")]

    def counts():
        return {url: len(queries(lambda: client.get(url).getvalue())) for client, url in pages}  # noqa: B023

    clubs = [world.organiser, world.sanction("TWO"), world.sanction("THREE")]
    for club in clubs:
        organisers.set_trust(world.secretary, club, trusted=True, size=8, reason="Reliable")
    wait(world, world.organiser, 0)
    world.send(world.notify("2026-03-01"), table("late r", "s t"))
    counts()  # what is done only once
    few = counts()
    for n in range(1, 7):
        wait(world, clubs[n % 3], n)
    waiting = Submission.objects.waiting()
    assert waiting.exclude(obstacle="").count() == 15
    assert sum("late-change" in [found.code for found in one.findings] for one in waiting) == 7
    assert counts() == few
