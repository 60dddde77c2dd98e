import lxml.etree
import lxml.html
import pytest

from tests.support.races import csv_rows, file_name, set_country
from tests.support.world import day
from titles.editions.services import draft, publish_edition
from titles.loading.openings import take_over
from titles.models import PrivateWbfNumber
from titles.players import services as players
from titles.races.countries import month_rows
from titles.races.periods import month_of
from titles.results.corrections import withdraw_posted
from titles.standings.listing import standings_lines


@pytest.fixture
def scene(world):
    """Of Wales: a hidden leader, a master who has died, two winners, an undated title and a withdrawn result."""
    by, why = world.secretary, {"reason": "Asked"}
    sheet = b"id,name,balance,title\nold,Name old,40,WOBM\n"
    take_over(by, data=sheet, cut_off=day("2026-01-01"), organiser=world.organiser, **why)
    for who, points, on in (
        ("dead", 1900, "03-05"),
        ("one", 600, "03-31"),
        ("one", 200, "04-20"),
        ("small", 1, "04-30"),
    ):
        world.give(who, points, f"2026-{on}")
    world.give("hidden", 3000, "2026-04-20")
    world.give("scot", 500, "2026-05-01")
    withdraw_posted(by, world.give("gone", 9, "2026-04-20"), **why)
    world.start_year("2026-04-10")
    for who in ("old", "dead", "one", "small", "hidden", "gone"):
        set_country(world, who, "WAL", f"W-{who}")
    set_country(world, "scot", "SCO")
    PrivateWbfNumber.objects.create(player=world.player("small"))
    players.set_hidden(by, world.player("hidden"), hidden=True, **why)
    players.record_death(by, world.player("dead"), day=day("2026-04-02"), **why)
    return world


def cells(rows):
    return [[" ".join(cell.text_content().split()) for cell in row] for row in rows]


def test_the_table_and_a_countrys_page_and_feed_have_only_its_public_players(scene, client):
    assert cells(lxml.html.fromstring(client.get("/countries/").text).xpath("//tbody/tr")) == [
        ["Scotland Name scot", "1", "1", "500", "Name scot"],
        ["Wales Name one", "4", "3", "201", "Name one"],
    ]
    page = client.get("/countries/WAL/").text
    sections = lxml.html.fromstring(page).xpath("//div[contains(@class, 'columns')]/section")
    names = [[link.text[5:] for link in one.xpath(".//a[starts-with(@href, '/players/')]")] for one in sections]
    assert names == [["one", "old"], ["one", "small"], ["old", "dead", "one"], ["one", "dead"]]
    assert [row[0] for row in cells(sections[1].xpath(".//tbody/tr"))] == ["2", "3"]  # the hidden keep their rank
    assert "Name hidden" not in page
    feed = lxml.etree.fromstring(client.get("/countries/WAL/new.atom", headers={"Accept-Language": "fr"}).content)
    assert [node.text.split(":")[0] for node in feed.iterfind("{*}entry/{*}title")] == ["Name one", "Name dead"]
    assert feed.find("{*}title").text.endswith("new titles, Wales")


def test_a_federations_month_has_the_balances_of_the_standings_command(scene, client):
    def month(text):
        download = client.get(f"/countries/WAL/month.csv?month={text}")
        return file_name(download), csv_rows(download)

    for text, last in (("2025-12", "2025-12-31"), ("2026-03", "2026-03-31"), ("2026-04", "2026-04-30")):
        name, rows = month(text)
        standings = [row for row in standings_lines(day(last), lambda _: None) if row.country == "WAL"]
        public = {row.name: (row.balance, row.title) for row in standings if row.name != "Name hidden"}
        assert {row["name"]: (row["balance"], row["title"]) for row in rows} == public
        assert name == f"points-WAL-{text}.csv"
        assert all((row["month"], row["as_of"], row["month_ended"]) == (text, last, "yes") for row in rows)
    assert [[row[key] for key in ("name", "points", "balance", "deceased", "wbf_number")] for row in rows] == [
        ["Name old", "0.00", "24.00", "", "W-old"],
        ["Name dead", "0.00", "1140.00", "yes", "W-dead"],
        ["Name one", "200.00", "560.00", "", "W-one"],
        ["Name small", "1.00", "1.00", "", ""],
    ]
    name, rows = month("2026-06")
    assert name == "points-WAL-2026-06-so-far.csv"
    assert {(row["as_of"], row["month_ended"]) for row in rows} == {("2026-06-01", "no")}


@pytest.mark.sqlite_is_enough
def test_a_wrong_country_or_month_gets_a_clear_answer(world, client):
    for path in ("", "new.atom", "month.csv?month=2026-05"):
        assert [client.get(f"/countries/{code}/{path}").status_code for code in ("XXX", "ENG")] == [404, 200]
    assert client.get("/countries/eng/").url == "/countries/ENG/"
    for query, answer in (("", "Write the month"), ("month=May", "Write the month"), ("month=2026-07", "not begun")):
        page = client.get(f"/countries/ENG/month.csv?{query}")
        assert (page.status_code, answer in page.text) == (400, True)


@pytest.mark.sqlite_is_enough
def test_an_editions_download_is_named_by_its_filters(world, client):
    world.give("a", 500)
    set_country(world, "a", "POL")
    publish_edition(world.secretary, year_start=None, seen=draft(None).fingerprint)
    names = [file_name(client.get(f"/editions/1.csv?{query}")) for query in ("", "country=POL", "country=POL&q=Ann B")]
    assert names == ["official-list-1.csv", "official-list-1-POL.csv", "official-list-1-POL-name-Ann-B.csv"]


def test_a_federations_month_is_read_outside_a_transaction_as_a_server_does(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock():
        assert list(month_rows("WAL", month_of(day("2026-05-01")))) == []
