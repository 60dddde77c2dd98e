from io import BytesIO

import pytest
from lxml import html
from PIL import Image, ImageChops

from titles.certificate.card import draw
from titles.certificate.card_words import Card
from titles.certificate.codes import claims
from titles.players.services import set_hidden
from titles.public import cards
from titles.rules.replay import Title

pytestmark = pytest.mark.sqlite_is_enough


def tags(client, path):
    found = html.fromstring(client.get(path).text).xpath("//meta[@property]")
    return {tag.get("property"): tag.get("content") for tag in found}


def test_a_card_shows_a_title_only_while_it_stands_and_never_a_hidden_player(world, client, settings):
    settings.SITE_URL = "https://points.example.org"
    world.give("a", 600, "2025-03-01")
    player = world.player("a")
    pages = player.get_absolute_url(), f"/check/{claims(player.standing)[0].code}/"

    def look(page):
        found = tags(client, page)
        assert (found["og:url"], found["og:title"]) == (settings.SITE_URL + page, "Name a")
        picture = client.get(found["og:image"].removeprefix(settings.SITE_URL))
        assert (picture["Cache-Control"], Image.open(BytesIO(picture.content)).size) == ("no-store", (1200, 630))
        return found["og:description"], found["og:image"], picture.content

    before = list(map(look, pages))
    assert f'href="{pages[1]}#share"' in client.get(pages[0]).text
    assert f'src="{pages[1]}card.png"' in client.get(pages[1]).text
    world.start_year("2025-08-20")
    assert not any("Share this title" in client.get(page).text for page in pages)
    for held, lost in zip(before, map(look, pages), strict=True):
        assert (held[0], lost[0]) == ("WBF Online Tournament Player", "On-Line Bridge Points")
        assert (held[1] == lost[1], held[2] == lost[2]) == (False, False)
    set_hidden(world.secretary, player, hidden=True, reason="Asked")
    assert [(tags(client, page), client.get(f"{page}card.png").status_code) for page in pages] == [({}, 404)] * 2


def test_cards_are_drawn_one_at_a_time_and_once(world, client, monkeypatch):
    monkeypatch.setattr(cards, "WAIT_SECONDS", 0)
    world.post()
    drawn, new = (f"{world.player(who).get_absolute_url()}card.png" for who in "ab")
    client.get(drawn)
    with cards._drawing:
        assert [client.get(path).status_code for path in (drawn, new)] == [200, 429]
    assert client.get(new).status_code == 200


def picture(name, settings):
    card = Card("Made up", name, "", 7, Title.WOBM, "Poland", False)
    return Image.open(BytesIO(draw(card, settings.FONT_FOLDERS[:1])))


@pytest.mark.parametrize("name", ["Αικατερίνη Παπαδοπούλου-Κωνσταντινίδη", "Преображенский " * 12, "W" * 200])
def test_a_long_name_stays_in_its_box(name, settings):
    left, top, right, bottom = ImageChops.difference(picture(name, settings), picture("", settings)).getbbox()
    assert 110 < left < 300 < 900 < right < 1090
    assert 140 < top < bottom < 268


def test_a_name_without_a_font_gives_way_to_the_number(settings):
    assert picture("龘 Lee", settings) == picture("Player number 7", settings) != picture("Lee", settings)
