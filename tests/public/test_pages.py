import io

import lxml.etree
import lxml.html
import openpyxl
import pytest
from pypdf import PdfReader

from registry.models import Account, Player
from registry.organisers import services as organisers
from tests.support.installation import rows
from tests.support.world import day, table
from titles.certificate.codes import claims
from titles.models import Entry, Standing
from titles.players import services as players
from titles.privacy.erasure import erase_player
from titles.public import lists
from titles.public.open_data import FIELDS
from titles.results import corrections
from titles.rules.outlook import keeps_wotp
from titles.rules.replay import depreciated
from titles.statement.lines import calculation

pytestmark = pytest.mark.sqlite_is_enough


def name(world, who, text, country=""):
    players.edit_player(world.secretary, world.player(who), name=text, country=country, wbf_number="", reason="Asked")
    return world.player(who)


def body(response):
    return b"".join(response.streaming_content) if response.streaming else response.content


def listed(client, url):
    page = lxml.html.fromstring(client.get(url).text)
    return [" ".join(row.text_content().split()) for row in page.xpath("//table[contains(@class, 'list')]/tbody/tr")]


@pytest.mark.parametrize("query", ["lukasz", "LU", "wrob łuk", "Wróblik, Łukasz", "ace_99", "1", "#1"])
def test_search_finds_a_player_by_any_word_user_name_or_number(world, client, query):
    world.give("Ace_99", 20)
    world.give("other", 30)
    name(world, "Ace_99", "Łukasz Wróblik")
    page = client.get("/players/", {"q": query})
    assert [row.name for row in page.context["players"]] == ["Łukasz Wróblik"]


def test_search_asks_for_two_letters(world, client):
    assert "at least two letters" in client.get("/players/?q=n").text


def test_each_award_opens_to_its_working(world):
    data = table(*(f"a{n} b{n}" for n in range(1, 16))).replace(b"\n4,", b"\n3,").replace(b"\n8,", b"\n7,")
    world.approve(world.send(world.notify(boards=20), data))
    assert [calculation(Entry.objects.get(account__player_ref=f"a{n}")) for n in (1, 2, 3, 7)] == [
        "1st of 15 pairs, 20 boards: first place is worth 15",
        "2nd of 15 pairs, 20 boards: 70% of 15 = 10.5, rounded to 11",
        "tied 3rd of 15 pairs, 20 boards: (7.5 + 6) / 2 = 6.75, rounded to 7",
        "tied 7th of 15 pairs, 20 boards: (1.5 + 0) / 2 = 0.75, rounded to 1",
    ]


def test_a_statement_shows_corrections_and_what_comes_next(world, client):
    world.give("c", 600)
    corrections.disqualify_entrant(world.secretary, world.post(), entrant=0, reason="Ruled")
    world.start_year("2026-08-01")
    page = " ".join(lxml.html.fromstring(client.get(world.player("c").get_absolute_url()).text).text_content().split())
    for words in ("Reversed by a correction", "Corrected result", "385.00 more points make a WBF Online Bridge Master"):
        assert words in page
    assert "on 1 August 2026, today's balance becomes 369.00." in page
    assert "It takes 218.33 more points" in page
    assert (depreciated(keeps_wotp()), depreciated(keeps_wotp() - 1)) == (50_000, 49_999)


def test_lists_narrow_by_country_and_organiser_and_go_back_to_a_years_end(world, client):
    two = world.sanction("TWO")
    for who, points in (("a", 900), ("b", 600), ("c", 600)):
        world.give(who, points, "2025-01-10")
    world.give("d", 700, "2026-01-10", organiser=two)
    name(world, "b", "Bea", "POL")
    world.start_year("2025-08-20")
    assert listed(client, "/rankings/?year=2025-08-20") == [
        "1Name a WOTP900.00",
        "2Bea POLPolandWOTP600.00",
        "2Name c WOTP600.00",
    ]
    assert listed(client, "/rankings/?country=POL") == ["13Bea POLPoland360.00"]
    assert listed(client, "/titles/?organiser=TWO") == ["Name d 10 Jan 2026700.00"]
    assert len(listed(client, "/titles/?year=2025-08-20")) == 3


def test_every_page_of_the_rankings_follows_on_through_ties(world):
    world.post(entrants=[f"p{n}" for n in range(60)], kind="individual", table=[9] * 7 + [5] * 20 + [2] * 3)
    whole = lists.rankings(lists.Filters())
    paged = [row for first in range(0, 30, 4) for row in whole[first : first + 4]]
    assert paged == list(whole)
    assert [row.rank for row in paged] == [1] * 7 + [8] * 20


def test_the_calendar_holds_only_sanctioned_events_and_a_result_shows_who_earned(world, client):
    posted = world.post(name="Posted").event
    for title, on, approved in (
        ("Coming", "2026-05-10", True),
        ("Waiting", "2026-05-11", False),
        ("Barred", "2026-05-31", True),
    ):
        world.notify(on, name=title, approved=approved)
    organisers.suspend(world.secretary, world.organiser, day=day("2026-05-20"), reason="Inquiry")
    assert [row.name for row in client.get("/events/?month=2026-05").context["table"].data] == ["Coming", "Posted"]
    assert listed(client, f"/events/{posted.pk}/") == ["1Name aName b15", "2Name cName d11"]
    assert "<dt>Entrants</dt><dd>4</dd>" in client.get(f"/events/{posted.pk}/").text
    assert client.get("/organisers/").context["former"] == [world.organiser]


def test_the_calculator_gives_the_table_of_points(db, client):
    assert client.get("/rules/?kind=teams&boards=24&entrants=9").context["scale"]["places"] == [1800, 1300, 900, 700]
    assert "at least 12 boards" in client.get("/rules/?kind=teams&boards=10&entrants=9").text


def test_a_certificates_page_says_whether_the_title_stands_today(world, client):
    world.give("a", 600, "2025-01-10")
    code = claims(world.player("a").standing)[0].code
    assert "This title stands today" in client.get("/check/", {"code": f" {code.lower()}"}, follow=True).text
    assert client.get(f"/check/{code.replace('WOTP', 'WOBM')}/").status_code == 404
    assert client.get("/players/1/wobm.pdf").status_code == 404
    world.start_year("2025-08-20")
    assert "does not stand today" in client.get(f"/check/{code}/").text
    assert client.get("/players/1/wotp.pdf").status_code == 404


def test_without_its_font_a_certificate_is_refused_in_words(world, client, settings):
    world.give("a", 600)
    name(world, "a", "王小明")
    settings.FONT_FOLDERS = settings.FONT_FOLDERS[:1]
    assert "no font for some letters" in client.get("/players/1/wotp.pdf").text


def public_urls(world, player, code):
    lists = [
        "titles/",
        "rankings/",
        "titles.csv",
        "rankings.csv",
        "titles.xlsx",
        "rankings.xlsx",
        "api/v1/titles",
        "api/v1/rankings",
    ]
    own = [f"players/{player.pk}/", f"players/{player.pk}/wobm.pdf", f"api/v1/players/{player.pk}", f"check/{code}/"]
    found = [f"players/?q={player.pk}", f"players/suggestions/?q={player.pk}"]
    past = [f"{url}?year=2026-05-31" for url in lists]
    event = Entry.objects.filter(account__player=player).first().submission.event_id
    return [
        f"/{url}" for url in ["", *lists, *past, *own, *found, "titles/new/", "titles/new.atom", f"events/{event}/"]
    ]


def read(response):
    """The texts in a response, as a reader's program would show them."""
    data, kind = body(response), response["Content-Type"]
    if "spreadsheet" in kind:
        cells = [cell for row in openpyxl.load_workbook(io.BytesIO(data)).active.rows for cell in row]
        assert all(cell.data_type != "f" for cell in cells)
        return " ".join(str(cell.value) for cell in cells)
    if "pdf" in kind:
        return PdfReader(io.BytesIO(data)).pages[0].extract_text()
    if "csv" in kind:
        cells = [cell for row in rows(data.decode("utf-8-sig")) for cell in row.values()]
        assert not any(cell.startswith("=") for cell in cells)
        return " ".join(cells)
    if "atom" in kind:
        feed = lxml.etree.fromstring(data)
        summaries = [lxml.html.fromstring(node.text) for node in feed.iter("{*}summary")]
        assert not any(summary.findall(".//b") for summary in summaries)
        return " ".join(node.text for node in feed.iter("{*}title"))
    return str(response.json()) if "json" in kind else lxml.html.fromstring(f"<p></p>{data.decode()}").text_content()


@pytest.mark.parametrize(
    "remove", [lambda *args, reason: players.set_hidden(*args, hidden=True, reason=reason), erase_player]
)
@pytest.mark.slow
def test_a_name_stays_text_everywhere_until_the_player_is_hidden_or_erased(world, client, remove):
    world.give("a", 1000)
    world.start_year("2026-05-31")
    player = name(world, "a", "=1+1 <b>Bold</b>")
    urls = public_urls(world, player, claims(player.standing)[0].code)
    assert [url for url in urls if player.name not in read(client.get(url))] == []
    remove(world.secretary, player, reason="Asked")
    shown = {url: read(client.get(url)) for url in urls}
    assert [url for url, text in shown.items() if "Bold" in text or "Erased" in text or "600.00" in text] == []


def test_every_column_about_a_person_has_been_ruled_on():
    public = {
        "id",
        "name",
        "country",
        "player",
        "balance",
        "title",
        "title_since",
        "wotp_on",
        "wobm_on",
        "wobim_on",
        "organiser",
    }
    public |= {"wbf_number"}  # only in one country's download
    private = {"name_from", "country_from", "linked_into", "hidden", "erased", "last_day"}
    private |= {"name_source", "country_source", "same_id_at", "shared", "wbf_number_linked"}
    private |= {"self_hidden_at", "chosen_name", "chosen_country", "claim_taken_back"}
    private |= {"key", "player_ref", "name_key", "home", "cut_off", "died_on"}  # only the fact of a death is public
    assert {field.name for model in (Player, Account, Standing) for field in model._meta.fields} == public | private
    assert set(FIELDS) - {"rank", "title_held_by"} <= public  # the latter is an undated title's `title_since`


ODD = [
    "",
    "0",
    "-1",
    "9" * 30,
    "1e9",
    "١٢",
    "%00",
    "%ff%fe",
    "'--",
    "<b>",
    "9999-12",
    "0001-01-01",
    "2026-02-30",
    "a" * 3000,
]


@pytest.mark.parametrize("value", ODD, ids=range(len(ODD)))
@pytest.mark.slow
def test_odd_query_strings_never_give_a_500(world, value):
    world.give("a", 1000)
    client, desk = world.client(), world.client(world.secretary)
    names = ("q", "page", "country", "organiser", "year", "title", "month", "day", "code", "kind", "boards", "entrants")
    everything = "&".join(f"{key}={value}" for key in names)
    pages = (
        "",
        "titles/",
        "titles/new/",
        "rankings/",
        "rankings.csv",
        "players/",
        "events/",
        "rules/",
        "check/",
        "api/v1/rankings",
    )
    for url in pages:
        for query in (everything, f"page={value}", f"q={value}"):
            response = client.get(f"/{url}?{query}")
            assert response.status_code < 500
            assert body(response)
    for key in ("q", "p", "o", "organiser__id__exact", "series", "id__in", "needs", "end_date__gte"):
        assert desk.get(f"/admin/registry/event/?{key}={value}").status_code < 500
    assert client.get(f"/players/{value}/").status_code < 500


def test_a_strict_content_security_policy_is_on(db, client):
    policy = client.get("/")["Content-Security-Policy"]
    assert "default-src 'self'" in policy
    assert "unsafe" not in policy


def test_links_to_other_pages_keep_the_filters(world, client):
    world.post(entrants=[f"p{n}" for n in range(240)], kind="individual", table=[9] * 120)
    page = lxml.html.fromstring(client.get("/rankings/", {"page": 2, "q": 'name "&'}).text)
    links = {link.text: link.get("href") for link in page.xpath("//nav[@class='pages']/a")}
    pages = {"Previous": 1, "1": 1, "3": 3, "Next": 3}
    assert links == {text: f"?q=name+%22%26&page={number}" for text, number in pages.items()}
    assert page.xpath("//nav[@class='pages']/span[@aria-current]/text()") == ["2"]


@pytest.mark.parametrize(("query", "offered"), [("page=2", False), ("q=&country=", False), ("country=POL", True)])
def test_clear_is_offered_only_when_a_filter_is_set(db, client, query, offered):
    assert (">Clear</a>" in client.get(f"/rankings/?{query}").text) == offered


def test_the_pages_of_the_titles_list_are_its_download(world, client, monkeypatch):
    monkeypatch.setattr("titles.public.views.HOLDERS_PER_PAGE", 2)
    for number, points in enumerate((600, 2600, 1100, 700, 1200, 500)):
        world.give(f"p{number}", points, f"2026-05-{20 - number}")
    Player.objects.filter(pk=world.player("p3").pk).update(hidden=True)
    pages = [lxml.html.fromstring(client.get("/titles/", {"page": page}).text) for page in (1, 2, 3)]
    names = [name for page in pages for name in page.xpath("//td/a/text()")]
    assert names == [f"Name p{number}" for number in (1, 4, 2, 5, 0)]
    assert names == [row["name"] for row in rows(client.get("/titles.csv").getvalue().decode("utf-8-sig"))]
