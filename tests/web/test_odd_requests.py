import html
import re

import lxml.html
import pytest
from django.contrib import admin
from django.urls import reverse

from registry.desk.pages import Page
from registry.models import Installation
from tests.support.players import client_of
from tests.support.routes import OWNER, PLAYER, ROUTES, SECRETARY, STRANGER
from tests.support.world import PASSWORD
from tests.web.test_every_url_and_role import scene  # noqa: F401

pytestmark = [pytest.mark.slow, pytest.mark.postgresql_is_enough]

SEARCHES = ["a " * 2_000, "é" * 30_000, "9" * 5_000, "ONE:²", "\"'\\%_\r\n\U0010ffff\u202e"]


@pytest.fixture
def lists(world, scene):  # noqa: F811
    """The client, address and text of each page that has a table or a search box."""
    Installation.objects.update(wizard_shown=True)
    clients = {STRANGER: world.client(), OWNER: world.client(world.sender), SECRETARY: world.client(world.secretary)}
    clients[PLAYER], found = client_of(scene["sign_in"]), []
    for name, (allowed, arguments) in ROUTES.items():
        desk_list = name.endswith(("list", "duplicates"))
        if desk_list or not re.search("^(admin:|api:|account_|mfa_)|csv|xlsx|pdf|certificate", name):
            client = next(client for role, client in clients.items() if role in allowed)
            url = reverse(name, args=[getattr(scene[key], "pk", scene[key]) for key in (arguments or "").split()])
            page = client.get(url)
            if not page.streaming and re.search(b'<table|name="q"', page.content):
                found.append((client, url, page.text))
    return found


def test_every_list_bears_any_order_and_every_search_box_any_text(lists):
    sorted_by, searched = set(), set()
    for client, url, text in lists:
        if url.startswith("/admin/"):
            orders = [f"?o={'.'.join(f'{way}{column}' for column in range(20))}" for way in ("", "-")]
        else:
            offered = [html.unescape(link) for link in re.findall(r'href="(\?[^"#]*sort=[^"#]*)', text)]
            orders = ["?sort=name&sort=-rank&sort=", *offered, *(re.sub("sort=-?", "sort=-", one) for one in offered)]
        for order in orders:
            assert client.get(url + order).status_code == 200, url + order
            sorted_by.add(url + order)
        for search in SEARCHES if 'name="q"' in text else ():
            assert client.get(url, {"q": search}).status_code == 200, (url, search[:20])
            searched.add(url)
    assert {"/organiser/events/?sort=-name", "/titles/new/?sort=name&sort=-rank&sort="} <= sorted_by
    desk = {page.list_url() for page in admin.site._registry.values() if isinstance(page, Page) and page.search_fields}
    assert {"/rankings/", "/players/", "/organiser/events/", "/wizard/levels/", *desk} <= searched


def test_a_list_that_offers_no_order_keeps_its_own(world):
    world.post(entrants=("z y", "a b", "c d", "e f", "g h", "i j"))
    pages = (lxml.html.fromstring(world.client().get(f"/rankings/{query}").text) for query in ("", "?sort=name"))
    usual, asked = (page.xpath("//tbody//a/text()") for page in pages)
    assert asked == usual
    assert asked[0] in ("Name z", "Name y")


def test_a_long_desk_search_finds_by_its_beginning_and_shows_that(world):
    event, _ = world.notify(name="Spring Cup"), world.notify(name="Autumn Pairs")
    desk, search = world.client(world.secretary), {"q": "cup " * 2_000}
    listed = desk.get("/admin/registry/event/", search).context["cl"]
    assert (list(listed.result_list), listed.query) == ([event], "cup " * 50)
    exported = desk.get("/admin/registry/event/export.csv", search).getvalue().decode()
    assert ("Spring Cup" in exported, "Autumn Pairs" in exported) == (True, False)


def test_a_filter_that_the_desk_does_not_offer_leads_back_to_the_list(world):
    world.post()
    desk, url = world.client(world.secretary), "/admin/registry/submission/"
    for query in ("end_date__year=-1", "id__range=1", "file_name__regex=[", "packed_ranking=x", "event=x", "what=1"):
        for address in (url, f"{url}export.csv"):
            assert desk.get(f"{address}?{query}").url == f"{url}?e=1", query


@pytest.mark.parametrize("value", ["abcdefgh\0ijk", r'"abcdefgh\000ijk"', "abcdefgh\xff\xed\xa0\x80", "9" * 5_000])
def test_a_damaged_cookie_is_as_none_and_signing_in_replaces_it(world, value):
    client = world.client()
    cookies = "; ".join(f"{name}={value}" for name in ("sessionid", "csrftoken", "messages", "django_language"))
    for url, status in {"/contact/": 200, "/accounts/login/": 200, "/admin/": 302, "/organiser/": 302}.items():
        assert client.get(url, HTTP_COOKIE=cookies).status_code == status
    client.post("/accounts/login/", {"login": "one@example.org", "password": PASSWORD}, HTTP_COOKIE=cookies)
    assert client.get("/organiser/").status_code == 200


def test_odd_characters_in_an_address_are_refused_or_passed_over(world):
    answers = {
        "/players/?q=a%00b": 400,
        "/invitation/a%00b/": 400,
        "/players/?q=%ff%ed%a0%80": 200,
        "/invitation/%ff%0a%E2%80%AE/": 404,
        "/accounts/login/?next=//[": 200,
        "/language/fr/?next=//[": 302,
    }
    assert {url: world.client().get(url).status_code for url in answers} == answers
