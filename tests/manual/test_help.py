"""Help leads to a page and a heading that exist. The sweep of every URL looks for it on each page."""

import re

import lxml.html
import pytest
from django.contrib import admin

from registry.models.people import Power
from registry.web.manual import OPEN_PAGES, STAFF_PAGES, WIZARD_PAGES
from tests.support.installation import ROOT
from tests.support.manual import is_topic

pytestmark = pytest.mark.sqlite_is_enough


def help_on(client, address):
    [link] = lxml.html.fromstring(client.get(address).text).xpath("//a[text()='Help']/@href")
    return link


def test_every_page_and_act_of_the_desk_names_its_help():
    wrong = []
    for page in admin.site._registry.values():
        manual = WIZARD_PAGES if page.sees is Power.SEE_WIZARD else STAFF_PAGES
        topics = [page.help, *(act.help for act in (*page.acts, *page.list_acts) if act.help)]
        wrong += [(type(page).__name__, topic) for topic in topics if not is_topic(topic, manual)]
    assert wrong == []


def test_the_portals_templates_name_help_that_exists():
    texts = " ".join(path.read_text() for path in (ROOT / "templates").rglob("*.html"))
    topics = re.findall(r'{% help_link "organiser:manual" "(.+?)"', texts)
    assert len(topics) > 10
    assert [topic for topic in topics if not is_topic(topic, OPEN_PAGES)] == []


def test_an_act_has_its_own_help_or_else_its_pages(world):
    desk, organiser = world.client(world.secretary), f"/admin/registry/organiser/{world.organiser.pk}/"
    assert help_on(desk, "/admin/") == "/admin/help/secretary/"
    assert help_on(desk, organiser) == help_on(desk, f"{organiser}edit/") == "/admin/help/secretary/organisers/"
    assert help_on(desk, f"{organiser}suspend/") == "/admin/help/secretary/organisers/#suspend-or-revoke-it"
    assert help_on(world.client(world.sender), "/organiser/upload/") == "/organiser/manual/organisers/#send-the-result"


def test_the_desks_manual_has_pictures_contents_and_links_that_lead_to_their_headings(world):
    desk = world.client(world.secretary)
    pages = {
        url: lxml.html.fromstring(desk.get(url).text) for url, _, _ in STAFF_PAGES.context("secretary")["contents"]
    }
    assert {f"/admin/help/secretary/{path.stem}/" for path in ROOT.glob("docs/secretary/*.md")} < set(pages)
    assert pages["/admin/help/secretary/"].xpath("//article//img/@src")[0].startswith("data:image/png;base64,iVBOR")
    for at, page in pages.items():
        for link in page.xpath("//*[@class='manual-with-contents']//a[not(contains(@href, ':'))]/@href"):
            address, _, anchor = link.partition("#")
            assert pages[address or at].xpath("//*[@id=$anchor]", anchor=anchor or "contents"), (at, link)
    for name in ("architecture", "secretary/../architecture", "../README"):
        assert desk.get(f"/admin/help/{name}/").status_code == 404


def test_wizards_staff_read_only_their_own_pages(world):
    desk = world.client(world.join("wizard@example.org", role="wizard"))
    assert desk.get(help_on(desk, "/admin/")).context["page"].title == "Wizard master points"
    assert desk.get("/admin/help/secretary/farming/").status_code == 404
