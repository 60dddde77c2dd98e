import io
from importlib import import_module
from zipfile import ZipFile

import pytest
from django.apps import apps
from django.core.management import CommandError
from lxml import html
from python_calamine import CalamineWorkbook

from registry.models import Action, Organiser, Player
from registry.scoring.countries import COUNTRIES
from tests.support.commands import call
from tests.support.desk import DeskForm
from tests.support.world import DAY, day, table
from titles.loading.openings import take_over
from titles.models import Nation, Zone
from titles.players import linking
from titles.players import services as players
from titles.reports.zones import set_zone
from titles.results import corrections

pytestmark = pytest.mark.sqlite_is_enough

DESK, OWN, YEAR = "/admin/titles/report/", "/organiser/report/", "?from=2025-03-01&to=2026-02-28"
WHY = {"reason": "Checked"}


@pytest.fixture
def two(world):
    """Two organisers. Four pairs share 15 + 15 + 11 + 11 = 52 points, and “a” is one player at both."""
    two = world.sanction("TWO")
    for start in ("2024-03-01", "2025-03-01", "2026-03-01"):
        world.start_year(start)
    world.post("2025-02-28")
    world.post("2025-03-01")
    world.post("2025-05-10", ("e a", "x ~Robot", "c d", "g h"))
    late = world.notify("2026-02-28", organiser=two)
    world.approve(world.send(late, table("a k", "l m", "n o", "p q"), at=late.deadline + DAY))
    world.notify("2025-07-01")  # and never sent
    linking.link_players(world.secretary, world.player("a"), other=world.player("a", two), **WHY)
    for ref, country in (("a", "POL"), ("b", "FRA"), ("c", "USA"), ("d", "AFG")):
        Player.objects.filter(pk=world.player(ref).pk).update(country=country)
    Nation.objects.filter(code="AFG").delete()
    return two


def rows(page, label):
    found = html.fromstring(page.text).xpath(f"//*[@aria-label='Table {label}']//tbody/tr")
    return [" | ".join(" ".join(cell.text_content().split()) for cell in row) for row in found]


def sheets(response):
    book = CalamineWorkbook.from_filelike(io.BytesIO(b"".join(response.streaming_content)))
    return {name: book.get_sheet_by_name(name).to_python() for name in book.sheet_names}


def test_the_command_counts_different_players_and_ends_with_the_whole(world, two):
    header = "organiser,events,players,earners,points\n"
    said = call("report", "--from", "2025-03-01", "--to", "2026-02-28")
    assert said == (header + "ONE,2,9,6,93\nTWO,1,8,4,52\n,3,16,9,145\n", "")
    assert call("report", "--from", "2025-03-02", "--to", "2026-02-27")[0] == header + "ONE,1,7,3,41\n,1,7,3,41\n"
    assert call("report", "--from", "0001-01-01", "--to", "2000-01-01")[0] == header + ",0,0,0,0\n"
    with pytest.raises(CommandError, match="cannot be before the first"):
        call("report", "--from", "2025-03-02", "--to", "2025-03-01")


def test_the_desk_drops_nobody_and_compares_with_the_year_before(world, two):
    page = world.client(world.secretary).get(DESK + YEAR)
    assert "The span before is 1 March 2024 to 28 February 2025" in page.text
    assert "Up 179% from 52" in page.text
    assert [row for row in rows(page, "by zone") if "| 0 | 0 | 0 | 0 |" not in row] == [
        "Zone 1: Europe | 3 | 2 | 2 | 60 | 2 | 30",
        "Zone 2: North America | 2 | 1 | 1 | 11 | 1 | 11",
        "Nations in no zone | 2 | 1 | 1 | 11 | 1 | 11",
        "No country given | 3 | 5 | 5 | 63 | 1 | 0",
        "Never earned: country not kept | 3 | 7 | 0 | 0 | 3 | 0",
        "In all | 3 | 16 | 9 | 145 | 8 | 52",
    ]
    assert rows(page, "by country")[0] == "Poland | 3 | 1 | 1 | 45 | 1 | 15"
    assert rows(page, "by month")[:2] == ["March 2025 | 1 | 8 | 4 | 52", "April 2025 | 0 | 0 | 0 | 0"]
    assert rows(page, "of results on time") == ["Club ONE | 2 | 0 | 1 | 66% | 100%", "Club TWO | 0 | 1 | 0 | 0% | –"]
    assert "style=" not in page.text


def test_it_opens_on_the_present_year_and_follows_a_withdrawal(world):
    desk = world.client(world.secretary)
    assert "1 July 2025 to 30 June 2026" in desk.get(DESK).text
    world.start_year("2026-03-01")
    posted = world.post()
    page = desk.get(DESK)
    assert "The WBF year, 1 March 2026 to 1 June 2026" in page.text
    assert "This span is not over" in page.text
    assert rows(page, "by month")[-1] == "In all | 1 | 8 | 4 | 52"
    corrections.withdraw_posted(world.secretary, posted, **WHY)
    assert "No posted result ends in this span" in desk.get(DESK).text


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("from=2026-02-01&to=2026-01-01", "To: The last day cannot be before the first."),
        ("from=soon&to=2026-01-01", "From: Write the date as year-month-day"),
        ("from=0001-01-01&to=2026-01-01", "From: Please check the year."),
        ("from=2026-01-01", "To: This field is required."),
        ("from=1990-01-01&to=2198-12-31", "May 2026"),
    ],
)
def test_any_span_gets_a_plain_answer(world, query, said):
    world.post()
    assert said in world.client(world.secretary).get(f"{DESK}?{query}").text


def test_titles_are_named_unless_hidden_and_those_taken_over_were_not_won(world):
    world.give("riser", 600, "2025-12-01"), world.give("riser", 700, "2026-02-01"), world.give("shy", 500, "2026-01-10")
    world.start_year("2026-01-01")
    old = {"data": b"id,name,balance\nold,Olga Oak,700\n", "organiser": world.organiser}
    take_over(world.secretary, cut_off=day("2026-01-20"), **old, **WHY)
    players.set_hidden(world.secretary, world.player("shy"), hidden=True, **WHY)
    desk = world.client(world.secretary)
    page = desk.get(DESK + YEAR)
    assert rows(page, "of titles by player") == [
        "1 Dec 2025 | Name riser |  | Won WOTP",
        "1 Jan 2026 | Name riser |  | Lost WOTP",
        "10 Jan 2026 | A hidden player |  | Won WOTP",
        "20 Jan 2026 | Olga Oak |  | Taken over WOTP",
        "1 Feb 2026 | Name riser |  | Won WOTP",
        "1 Feb 2026 | Name riser |  | Won WOBM",
    ]
    book = sheets(desk.get(f"{DESK}report.xlsx{YEAR}"))
    assert [row[:5] for row in book["Titles"][1:3]] == [["WOTP", 3, 1, 1, 2], ["WOBM", 1, 0, 0, 1]]
    assert "Name shy" not in str(book)


def test_a_change_of_the_scheme_gives_and_takes_titles_at_its_year_start(world):
    world.give("low", 400, "2025-12-01"), world.give("high", 900, "2025-12-02")
    world.start_year("2026-01-01")
    desk, span = world.client(world.secretary), "?from=2026-01-01&to=2026-01-01"
    assert rows(desk.get(DESK + span), "of titles by player") == []
    world.change_scheme("2026-01-01", (300, 800, 2500), 10)
    won = ["1 Jan 2026 | Name low |  | Won WOTP", "1 Jan 2026 | Name high |  | Won WOBM"]
    assert rows(desk.get(DESK + span), "of titles by player") == won
    world.change_scheme("2026-01-01", (850, 1000, 2500), 10)
    assert rows(desk.get(DESK + span), "of titles by player") == ["1 Jan 2026 | Name high |  | Lost WOTP"]


def test_the_workbook_has_every_table_with_numbers_as_numbers_and_text_as_text(world, two):
    Organiser.objects.filter(pk=two.pk).update(name="=1+1")
    desk, url = world.client(world.secretary), f"{DESK}report.xlsx{YEAR}"
    book = sheets(desk.get(url))
    assert " ".join(book) == "In all Organisers Months Zones Countries On time Titles Titles by player Notes"
    assert book["In all"][1] == ["This span", day("2025-03-01"), day("2026-02-28"), 3, 16, 9, 145]
    assert book["Organisers"][2] == ["=1+1", 1, 8, 4, 52, 0, 0, 0, 0]
    for name in ("Organisers", "Zones", "Countries"):
        assert sum(row[4] for row in book[name][1:-1]) == book[name][-1][4] == 145
    packed = ZipFile(io.BytesIO(b"".join(desk.get(url).streaming_content)))
    assert not [name for name in packed.namelist() if b"<f>" in packed.read(name)]


def test_an_organiser_sees_its_own_part_and_nothing_of_others(world, two):
    world.give("star", 500, "2025-06-01")
    world.client(world.secretary).get(DESK + YEAR)  # whose figures are now kept
    client = world.client(world.join("two@example.org", two))
    page = client.get(f"{OWN}{YEAR}&for=ONE&organiser={world.organiser.pk}")
    assert {rows(page, f"by {part}")[-1] for part in ("zone", "country")} == {"In all | 1 | 8 | 4 | 52 | 0 | 0"}
    assert rows(page, "by country")[0] == "Poland | 1 | 1 | 1 | 15 | 0 | 0"
    book = sheets(client.get(f"/organiser/report.xlsx{YEAR}"))
    assert book["In all"][1][3:] == [1, 8, 4, 52]
    for other in ("Club ONE", "France", "star"):
        assert other not in page.text.replace("year start", "") + str(book)


def test_every_nation_has_a_zone_and_the_upgrade_keeps_the_secretarys_choices(world):
    zones = dict(Nation.objects.values_list("code", "zone"))
    assert (set(zones), set(zones.values()), zones["CUB"]) == (set(COUNTRIES), set(Zone.values), Zone.CENTRAL_AMERICA)
    Nation.objects.filter(code="CUB").delete()
    set_zone(world.secretary, nation="PUR", zone=2), set_zone(world.secretary, nation="GUM", zone=0)
    import_module("titles.migrations.0012_a_zone_for_every_nation").seed(apps, None)
    del zones["GUM"]
    assert dict(Nation.objects.values_list("code", "zone")) == zones | {"PUR": 2}


def test_the_secretary_moves_a_nation_and_the_report_follows(world, two):
    desk = world.client(world.secretary)
    assert "Nations in no zone" in desk.get(DESK + YEAR).text
    zones = html.fromstring(desk.get(DESK + "zones/").text)
    assert "starting point" in zones.text_content()
    (link,) = zones.xpath("//h2[.='In no zone, but with players']/following::ul[1]//@href")
    sheet = DeskForm(desk, link).send(zone="4")
    assert Action.objects.latest("pk").what == "Moved Afghanistan from no zone to zone 4"
    assert "carried out once" in sheet.again().page.text
    assert DeskForm(desk, link).send(zone="4").errors == ["Afghanistan is already in zone 4."]
    page = desk.get(DESK + YEAR)
    assert "Nations in no zone" not in page.text
    assert rows(page, "by zone")[3] == "Zone 4: Asia and the Middle East | 2 | 1 | 1 | 11 | 1 | 11"
    DeskForm(desk, link).send(nation="USA", zone="0")
    assert "Nations in no zone | 2 | 1 | 1 | 11 | 1 | 11" in rows(desk.get(DESK + YEAR), "by zone")
