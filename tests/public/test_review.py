from django.db.models import Sum

from tests.public.test_story import texts
from tests.support.world import day, table
from titles.ledger.posting import reverse_results
from titles.loading.openings import take_over
from titles.models import Entry, YearStart
from titles.players.services import set_hidden
from titles.rules.replay import Title


def facts(client, query=""):
    found = client.get(f"/review/{query}").context
    return {
        "totals": (found["events"], found["points"] // 100, found["earners"]),
        "winners": [(row.rank, row.name[5:], row.points // 100) for row in found["winners"]],
        "climbers": [(one.record.name[5:], one.rank_before, one.record.rank) for one in found["climbers"]],
        "titles": {title: [row.name[5:] for row in rows] for title, _, rows in found["titles"]},
    }


def test_each_year_has_its_own_winners_climbers_and_titles(world, client):
    for who, points in (("a", 300), ("b", 200), ("c", 100)):
        world.give(who, points, "2024-03-01")
    world.start_year("2024-08-20")
    world.give("c", 500, "2024-08-20")
    world.give("d", 1000, "2025-08-19")
    world.start_year("2025-08-20")
    data = b"id,name,balance\nold,Name old,900\n"
    take_over(world.secretary, data=data, cut_off=day("2025-09-01"), organiser=world.organiser, reason="Old")
    world.give("b", 990, "2026-01-10")
    reverse_results(world.secretary, [world.give("a", 800, "2026-02-01").pk], "Wrong")
    assert facts(client, "?year=2024-08-20") == {
        "totals": (2, 1500, 2),
        "winners": [(1, "d", 1000), (2, "c", 500)],
        "climbers": [("c", 3, 2)],
        "titles": {Title.WOBM: ["d"], Title.WOTP: ["c"]},
    }
    assert facts(client) == {
        "totals": (1, 990, 1),
        "winners": [(1, "b", 990)],
        "climbers": [("b", 4, 1)],
        "titles": {Title.WOBM: ["b"]},
    }
    headings = [texts(client, f"/review/{query}", "//h1") for query in ("", "?year=2024-08-20")]
    assert headings == [["The year so far"], ["A year in review"]]

    set_hidden(world.secretary, world.player("d"), hidden=True, reason="Asked")
    page = client.get("/review/?year=2024-08-20")
    assert ("Name d" in page.text, "Nobody won more" in page.text) == (False, False)
    assert facts(client, "?year=2024-08-20")["winners"] == [(2, "c", 500)]


def test_a_title_is_in_one_review_while_a_year_start_waits_to_be_applied(world, client):
    world.start_year("2024-08-20")
    world.give("a", 600, "2025-08-19")
    world.give("b", 600, "2025-08-20")
    YearStart.objects.create(date=day("2025-08-20"))
    assert facts(client, "?year=2024-08-20")["titles"] == {Title.WOTP: ["a"]}
    assert facts(client)["titles"] == {Title.WOTP: ["b"]}


def test_joint_leaders_are_named_with_and(world, client):
    for who in "ab":
        world.give(who, 300, "2026-03-01")
    assert "more than Name a and Name b, with 300 points" in client.get("/review/").text


def test_a_site_with_nothing_or_no_year_start_has_a_review(world, client):
    assert "No result of this year has been posted" in client.get("/review/").text
    small, large = world.post("2025-01-05"), world.post(entrants=[f"p{n} q{n}" for n in range(9)])
    world.approve(world.send(large.event, table(*(f"p{n} q{n}" for n in range(8)))))
    found = client.get("/review/").context
    assert [(result.event, result.entrants) for result in found["largest"]] == [(large.event, 8), (small.event, 4)]
    assert found["points"] == Entry.objects.aggregate(Sum("amount"))["amount__sum"]
    assert sum(column["value"] for column in found["charts"]["points"]["columns"]) == found["points"]


def test_a_year_that_has_not_begun_is_refused(world, client):
    world.start_year("2026-08-20")
    for asked in ("2026-08-20", "x"):
        answer = client.get(f"/review/?year={asked}")
        assert (answer.status_code, f"No year has begun on “{asked}”" in answer.text) == (400, True)
