"""Publishing, what follows from one edition to the next, and the one thing that reaches them all: privacy."""

import csv
import io

import lxml.html
import pytest
from django.core import serializers
from pypdf import PdfReader

from registry.core import clock
from registry.core.refusal import Refusal
from tests.support.desk import DeskForm
from tests.support.world import DAY, NOW, day
from titles.editions.services import awaiting_edition, draft, publish_edition
from titles.models import Edition, EditionLine
from titles.players import linking
from titles.players import services as players
from titles.privacy.erasure import erase_player
from titles.privacy.export import export_player
from titles.rule_changes import services as rules
from titles.years import services as years

PUBLISH = "/admin/titles/edition/publish/"
WHY = {"reason": "Asked"}


def publish(world, year_start=None):
    year_start = year_start and day(year_start)
    return publish_edition(world.secretary, year_start=year_start, seen=draft(year_start).fingerprint)


def edit(world, who, name, country="POL", wbf_number=""):
    players.edit_player(world.secretary, world.player(who), name=name, country=country, wbf_number=wbf_number, **WHY)


def adjust(world, who, points, on="2026-05-31"):
    player = world.player(who)
    account = player.accounts.get(player_ref=who)
    players.adjust(world.secretary, player, account=account, amount=points * 100, day=day(on), **WHY)


def lines(client, url):
    return list(csv.DictReader(io.StringIO(client.get(url).getvalue().decode("utf-8-sig"))))


def moves(client, number):
    found = lines(client, f"/editions/{number}.csv")
    return [(line["name"], line["title_before"], line["title"], line["change"]) for line in found]


def printed(response):
    return "\n".join(page.extract_text() for page in PdfReader(io.BytesIO(response.content)).pages)


def cells(client, url):
    page = lxml.html.fromstring(client.get(url).text)
    return [[" ".join(" ".join(cell.itertext()).split()) for cell in row] for row in page.xpath("//tbody/tr")]


def everything(client, number):
    pages = [client.get(f"/editions/{number}/{part}").text for part in ("", "changes/")]
    return [*pages, str(lines(client, f"/editions/{number}.csv")), printed(client.get(f"/editions/{number}.pdf"))]


@pytest.fixture
def holders(world):
    for who, points in (("ann", 2500), ("bob", 1000), ("cy", 900), ("di", 500)):
        world.give(who, points, "2026-03-01")


def test_the_desk_offers_the_year_that_ended_and_two_clicks_publish_it_once(world, holders):
    desk = world.client(world.secretary)
    assert "official list is not published" not in desk.get("/admin/").text
    world.start_year("2026-05-25")
    world.send(world.notify("2026-05-23"))
    assert "A year ended on 24 May 2026" in desk.get("/admin/").text
    sheet = DeskForm(desk, PUBLISH)
    assert "still wait for approval, and so are not counted: 1." in sheet.page.text
    assert "Organisers have until 7 June 2026" in sheet.page.text
    assert "Draft: not published" in printed(desk.get("/admin/titles/edition/draft.pdf?year_start=2026-05-25"))
    assert not Edition.objects.exists()
    assert "Edition 1 is published" in sheet.send().page.text
    assert "carried out once" in sheet.again().page.text
    assert list(Edition.objects.values_list("number", "as_of", "published_on")) == [(1, day("2026-05-24"), NOW.date())]
    assert [line["balance"] for line in lines(desk, "/editions/1.csv")] == ["2500.00", "1000.00", "900.00", "500.00"]
    assert "official list is not published" not in desk.get("/admin/").text
    assert "is this very list" in desk.get(f"{PUBLISH}?year_start=2026-05-25").text


def test_an_edition_of_a_years_last_day_does_not_stand_in_for_its_end(world, holders):
    publish(world)
    with clock.pretend(NOW + 9 * DAY):
        world.start_year("2026-06-02")
        assert awaiting_edition() == day("2026-06-02")
        publish(world)
        assert awaiting_edition() is None


def test_only_what_was_looked_at_is_published(world, holders):
    desk = world.client(world.secretary)
    sheet, other_tab = DeskForm(desk, PUBLISH), DeskForm(desk, PUBLISH)
    edit(world, "di", "Diana Late")
    sheet.send(reason="For the congress")
    assert "has changed since you looked" in sheet.errors[0]
    assert "Diana Late" in sheet.page.text
    assert not Edition.objects.exists()
    sheet.send()
    adjust(world, "di", 1)
    assert "has changed since you looked" in other_tab.send().errors[0]
    assert Edition.objects.count() == 1


def test_a_list_that_would_mislead_is_refused(world, client):
    with pytest.raises(Refusal, match="Nobody held a title"):
        publish(world)
    world.give("ann", 900, "2026-03-01")
    years.enter_year_start(world.secretary, day=day("2026-05-01"))
    with pytest.raises(Refusal, match="still being depreciated"):
        publish(world)
    world.run_jobs()
    publish(world)
    for year_start in ("2026-05-01", "2026-05-02"):
        with pytest.raises(Refusal, match="cannot be published"):
            publish(world, year_start)
    assert world.client(world.secretary).get(f"{PUBLISH}?year_start=soon").status_code == 404
    assert [client.get(url).status_code for url in ("/editions/2/", "/editions/1.csv?country=X")] == [404, 400]


def test_nothing_that_happens_later_changes_an_edition(world, holders, client):
    world.give("eve", 700, "2026-03-02")
    linking.link_players(world.secretary, world.player("cy"), other=(eve := world.player("eve")), **WHY)
    year = world.start_year("2026-04-01")
    publish(world, "2026-04-01"), publish(world)
    before, pdf = [everything(client, number) for number in (1, 2)], client.get("/editions/2.pdf").content
    edit(world, "ann", "Ann Wedded", wbf_number="77")
    adjust(world, "di", 2000, "2026-03-05")
    linking.unlink_player(world.secretary, world.player("cy"), other=eve, **WHY)
    linking.link_players(world.secretary, world.player("ann"), other=world.player("bob"), **WHY)
    players.record_death(world.secretary, world.player("cy"), day=day("2026-03-20"), **WHY)
    years.remove_year_start(world.secretary, year, **WHY)
    with clock.pretend(NOW + 400 * DAY):
        assert [everything(client, number) for number in (1, 2)] == before
        assert client.get("/editions/2.pdf").content == pdf
    assert client.get("/editions/1/live/?corrections").status_code == 200


def test_an_edition_keeps_the_thresholds_of_its_own_day(world, holders, client):
    change = rules.change_scheme(
        world.secretary, first_day=day("2026-04-01"), thresholds=[40_000, 98_700, 200_000], **WHY
    )
    world.start_year("2026-04-01")
    publish(world, "2026-04-01"), publish(world)
    rules.remove_scheme_change(world.secretary, change, **WHY)
    for number, needed in ((1, "Needs 1,000 points"), (2, "Needs 987 points")):
        assert [needed in text for text in everything(client, number)] == [True, False, False, True]


def test_new_promoted_and_gone_are_told_through_links(world, holders, client):
    world.give("eve", 600, "2026-03-02"), world.give("flo", 5, "2026-03-03"), world.give("gus", 5, "2026-03-04")
    publish(world)
    assert {change for *_, change in moves(client, 1)} == {""}
    linking.link_players(world.secretary, world.player("flo"), other=world.player("eve"), **WHY)
    adjust(world, "cy", 100), adjust(world, "gus", 500), adjust(world, "ann", -1, "2026-03-01")
    players.record_death(world.secretary, world.player("di"), day=day("2026-05-01"), **WHY)
    publish(world)
    assert moves(client, 2) == [
        ("Name ann", "WOBIM", "WOBM", "lowered"),
        ("Name bob", "WOBM", "WOBM", ""),
        ("Name cy", "WOTP", "WOBM", "promoted"),
        ("Name flo", "WOTP", "WOTP", ""),
        ("Name gus", "", "WOTP", "new"),
        ("Name di", "WOTP", "", "gone"),
    ]
    assert [row[0] for row in cells(client, "/editions/2/changes/")] == [
        *("Name gus", "Name cy", "Name ann", "Name di deceased")
    ]
    badged = [row[0] for row in cells(client, "/editions/2/") if row[0].endswith(("New", "Promoted"))]
    assert badged == ["Name cy Promoted", "Name gus New"]
    text = printed(client.get("/editions/2.pdf"))
    assert all(f"{heading}\n1 player with" in text for heading in ("New", "Promoted", "Under a lower title", "Gone"))


def test_the_page_says_where_the_live_list_differs(world, holders, client):
    def differing(query=""):
        return [[" ".join(cell.split()[:3]) for cell in row] for row in cells(client, f"/editions/1/live/{query}")]

    world.start_year("2026-04-01")
    publish(world, "2026-04-01")
    assert differing() == [["Name di WOTP", "Not in the"]]
    assert "still give this very list" in client.get("/editions/1/live/").text
    adjust(world, "bob", 1, "2026-03-09"), edit(world, "ann", "Ann Wedded"), world.give("eve", 500)
    assert differing("?corrections") == [["Name ann WOBIM", "Ann Wedded WOBIM"], ["Name bob WOBM", "Name bob WOBM"]]
    assert differing() == [
        ["Name ann WOBIM", "Ann Wedded WOBIM"],
        ["Name di WOTP", "Not in the"],
        ["Not in the", "Name eve WOTP"],
    ]
    assert [row[0] for row in cells(client, "/editions/1/?q=name ann")] == ["Name ann"]


@pytest.mark.parametrize("erased", [False, True])
@pytest.mark.slow
def test_hiding_and_erasure_reach_every_form_also_through_a_link(world, holders, client, erased):
    def naming():
        texts = [text for number in (1, 2) for text in everything(client, number)]
        return sum("Quillon" in text for text in [*texts, client.get("/editions/1/live/").text])

    edit(world, "di", "Diana Quillon", wbf_number="990077")
    publish(world)
    adjust(world, "di", -100)
    publish(world)
    world.give("twin", 5)
    linking.link_players(world.secretary, twin := world.player("twin"), other=world.player("di"), **WHY)
    assert naming() == 7
    held = export_player(world.secretary, twin, **WHY)["editions"]
    assert [(line["edition"], line["name"], line["title"]) for line in held] == [
        *((1, "Diana Quillon", "WOTP"), (2, "Diana Quillon", ""))
    ]
    if erased:
        erase_player(world.secretary, twin, **WHY)
        stored = serializers.serialize("json", EditionLine.objects.all())
        assert [word for word in ("Quillon", "990077", "POL") if word in stored] == []
    else:
        players.set_hidden(world.secretary, twin, hidden=True, **WHY)
    assert naming() == 0
    assert lines(client, "/editions/1.csv?country=POL") == []
    assert "1 holder in this edition is not shown" in client.get("/editions/1/").text
    if not erased:
        players.set_hidden(world.secretary, twin, hidden=False, **WHY)
        assert naming() == 7


def test_a_player_who_was_hidden_at_publication_is_not_new_afterwards(world, holders, client):
    players.set_hidden(world.secretary, world.player("di"), hidden=True, **WHY)
    assert "Name di" not in world.client(world.secretary).get(PUBLISH).text
    publish(world)
    assert not any("Name di" in text for text in everything(client, 1))
    players.set_hidden(world.secretary, world.player("di"), hidden=False, **WHY)
    adjust(world, "di", 1)
    publish(world)
    assert moves(client, 2)[-1] == ("Name di", "WOTP", "WOTP", "")


def test_erasure_reaches_a_name_that_was_published_for_the_wrong_player(world, holders, client):
    edit(world, "cy", "Diana Quillon")
    publish(world)
    edit(world, "cy", "Cyril Right"), edit(world, "di", "Diana Quillon")
    erase_player(world.secretary, world.player("di"), **WHY)
    assert [name for name, *_ in moves(client, 1)] == ["Name ann", "Name bob"]


def test_only_a_countrys_list_carries_the_wbf_number_and_as_its_last_column(world, holders, client):
    edit(world, "ann", "=Ann", wbf_number="0077"), edit(world, "bob", "Bob"), edit(world, "cy", "Cy", "FRA", "88")
    publish(world)
    for url in ("/editions/1.csv", "/titles.csv", "/rankings.csv"):
        whole, polish = lines(client, url), lines(client, f"{url}?country=POL")
        assert list(polish[0]) == [*whole[0], "wbf_number"]
        assert [(line["name"], line["wbf_number"]) for line in polish] == [("'=Ann", "0077"), ("Bob", "")]
    assert "0077" not in client.get("/api/v1/titles?country=POL").text
    desk = world.client(world.secretary)
    for url in ("/admin/registry/player/export.csv", "/admin/titles/entry/export.csv"):
        assert {list(line.items())[-1] for line in lines(desk, url)} == {("WBF number", n) for n in ("0077", "88", "")}


def test_the_files_are_the_same_in_every_language(world, holders, client):
    edit(world, "ann", "Ann", "GER")
    publish(world)
    french = {"Accept-Language": "fr"}
    assert "Allemagne" in client.get("/editions/1/", headers=french).text
    pdf = client.get("/editions/1.pdf", headers=french)
    assert pdf["Content-Language"] == "en-gb"
    assert all(words in printed(pdf) for words in ("Germany", "1 June 2026", "2,500.00", "International Master"))
    assert client.get("/editions/1.csv", headers=french).getvalue() == client.get("/editions/1.csv").getvalue()
