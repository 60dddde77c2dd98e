import lxml.html
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.support.players import client_of, sign_in_for
from tests.support.world import table
from titles.players.services import set_hidden
from titles.players.sharing import share_ids
from titles.results.submitting import return_result
from titles.statement import provisional


def client_for(world, *ids):
    return client_of(sign_in_for(*(world.player(one).accounts.get() for one in ids)))


def rows(page):
    found = lxml.html.fromstring(page.text).xpath("//table/tbody/tr")
    return [" ".join(" ".join(text for cell in row[1:] for text in cell.itertext()).split()) for row in found]


def test_someone_with_no_account_is_told_how_to_claim_one(world):
    world.post()
    client = client_of(sign_in_for())
    assert "First, claim your account" in client.get("/me/").text
    assert rows(client.get("/me/results/")) == []


def test_a_hidden_player_sees_their_points_and_statement_but_no_hidden_partner(world):
    world.give("a", 600)
    world.post(on="2026-05-29", entrants=("a partner", "c d", "e f", "g h"))
    for one in ("a", "partner"):
        set_hidden(world.secretary, world.player(one), hidden=True, reason="Asked")
    client, number = client_for(world, "a"), world.player("a").pk
    home, statement = client.get("/me/").text, client.get(f"/me/players/{number}/").text
    assert f"{world.standing('a')[0]:.2f}" in home
    assert all(words in home for words in ("WOTP", "What comes next", "Hidden from the public", "Proved"))
    assert f'"/players/{number}/"' not in home
    assert ".pdf" not in home
    assert "600.00" in statement
    assert ("WOTP was won" in statement, "/check/" + str(number) in statement) == (True, False)
    assert "partner" not in home + statement + client.get("/me/results/").text


def test_every_appearance_is_listed_and_one_that_waits_shows_what_it_then_pays(world, monkeypatch):
    world.post(on="2026-05-27", entrants=[f"p{n} q{n}" for n in range(19)] + ["a b"], name="Lost")
    returned = world.send(world.notify("2026-05-28", name="Sent back"))
    return_result(world.secretary, returned, reason="A private word")
    waiting = world.send(world.notify(name="Won"), table("a x", "y z", "v w", "t u"))
    client = client_for(world, "a")
    won, *decided = rows(home := client.get("/me/"))
    assert "No points have been posted" in home.text
    assert decided == [
        "Sent back 1 of 4 · Club ONE The result is: returned for mending 0.00",
        "Lost 20 of 20 · Club ONE Below the paid places 0.00",
    ]
    assert rows(client.get("/me/results/")) == [won, *decided]
    monkeypatch.setattr(provisional, "MOST_SCORED", 3)
    assert rows(client.get("/me/"))[0] == "Won Provisional 1 of 4 · Club ONE Not known yet"
    world.approve(waiting)
    assert won == f"Won Provisional 1 of 4 · Club ONE {world.standing('a')[0]:.2f}"
    assert rows(client.get("/me/")) == [won.replace("Provisional ", ""), *decided]


def test_a_first_result_at_another_club_of_the_platform_is_provisional_too(world):
    world.post(on="2026-05-27")
    club = world.sanction("TWO")
    client = client_for(world, "a")
    world.sender = world.join("two@example.org", club)
    world.send(world.notify(organiser=club, name="Away"), table("a x", "y z", "v w", "t u"))
    assert "Away" not in client.get("/me/").text
    share_ids(world.secretary, world.organiser, platform="Online", others=[club], reason="One platform")
    assert rows(client.get("/me/"))[0].startswith("Away Provisional 1 of 4 · Club TWO")


def test_more_results_take_no_more_queries(world):
    counts, client = [], None
    for day in range(20, 23):
        world.post(on=f"2026-05-{day}", entrants=("a b", f"c{day} d", "e f", "g h"))
        client = client or client_for(world, "a")
        with CaptureQueriesContext(connection) as queries:
            client.get("/me/results/")
        counts.append(len(queries))
    assert counts[1] == counts[2]
