import lxml.html
import pytest

from registry.web.manual import OPEN_PAGES, rendered

pytestmark = pytest.mark.sqlite_is_enough


def test_the_walk_through_is_a_page_and_every_link_from_it_leads_to_its_heading(db, client):
    def opened(address):
        response = client.get(address)
        assert response.status_code == 200, address
        return lxml.html.fromstring(response.content.decode()).find_class("manual")[0]

    guide = opened("/organiser/tokens/walk-through/")
    assert guide.get_element_by_id("a-walk-through").tag == "h2"
    assert guide.xpath(".//table")
    assert "```" not in guide.text_content()
    pages = {f"/organiser/manual/{name}/": opened(f"/organiser/manual/{name}/") for name in OPEN_PAGES.names}
    links = [(at, link) for at, page in pages.items() for link in page.xpath(".//a/@href") if ":" not in link]
    assert len(links) > 10
    for at, link in links:
        address, _, anchor = link.partition("#")
        assert address or anchor
        target = pages[address or at]
        assert not anchor or target.xpath(".//*[@id=$anchor]", anchor=anchor), link


def test_the_secretarys_pages_are_not_shown(db, client):
    assert client.get("/organiser/manual/secretary/farming/").status_code == 404
    assert rendered("See [the signs](secretary/farming.md).").html == "<p>See the signs.</p>\n"


def test_raw_html_stays_text():
    assert rendered("A <b>word</b>").html == "<p>A &lt;b&gt;word&lt;/b&gt;</p>\n"
