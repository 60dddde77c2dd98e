import email.policy
import io
import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from pypdf import PdfReader

from tests.support.browser import follow, press, says, upload
from tests.support.installation import new_installation, wait_for
from tests.support.manual import manual_code
from tests.support.world import FOUR_PAIRS, table

pytestmark = [pytest.mark.sqlite_is_enough, pytest.mark.xdist_group("demo")]

WCAG_22_AA = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"], "resultTypes": ["violations"]}
UNREACHABLE = """() => [...document.querySelectorAll("a, button, input, select, textarea, summary")]
    .filter(control => control.checkVisibility() && !control.disabled)
    .filter(control => (control.focus(), document.activeElement !== control || control.tabIndex < 0))
    .map(control => control.outerHTML)"""
FOUND = "#found tbody a[href^='/players/']"
# One page of each shape is enough for axe; these are the links that a crawl does not follow.
NOT_PAGES = re.compile(r"\.(pdf|csv|xlsx|atom|ics)|/original/|^/admin/|^/api/")


@pytest.fixture(scope="module")
def demo(chromium, migrated, tmp_path_factory):
    with new_installation(tmp_path_factory.mktemp("demo"), migrated) as installation:
        installation.serve("--demo")
        installation.password = re.search(r"demo-\w{8}", installation.announced)[0]
        yield installation


def sideways(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


@pytest.mark.parametrize("width", [375, 1280])
def test_from_search_to_statement_to_certificate_to_its_check_page(demo, visitors, width):
    page = visitors.page(demo, width)
    hosts = set()
    page.on("request", lambda request: hosts.add(request.url.split("/")[2] if "://" in request.url[:8] else None))
    page.goto("/titles/")
    name = page.locator("tbody a").first.inner_text()
    page.goto("/")
    page.get_by_role("searchbox").press_sequentially(" ".join(reversed(name.lower().split())))
    expect(page.locator(FOUND)).to_have_text([name])
    assert not sideways(page)
    for language in ("Français", "English"):  # what was typed but never sent stays
        page.get_by_role("link", name=language).click()
        expect(page.locator("a[hreflang][aria-current]")).to_have_text(language)
        expect(page.locator(FOUND)).to_have_text([name])
    page.get_by_role("searchbox").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text(name)
    page.go_back()
    page.locator(FOUND).click()  # the search is as it was left
    expect(page.locator("h1")).to_have_text(name)
    page.locator("summary").first.press("Enter")
    expect(page.locator("details[open]")).to_contain_text("boards:")
    assert not sideways(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="WOBIM certificate").click()
    sheet = PdfReader(download.value.path()).pages[0]
    assert name in sheet.extract_text()
    page.goto(sheet.annotations[0].get_object()["/A"]["/URI"])
    says(page, "This title stands today")
    assert not sideways(page)
    assert hosts - {None} == {demo.url.split("/")[2]}


def test_search_works_without_javascript(demo, visitors):
    page = visitors.page(demo, java_script_enabled=False)
    page.goto("/")
    page.get_by_role("searchbox").fill("lukasz")
    press(page, "Search")
    says(page, "Łukasz")


@pytest.fixture
def page(demo, visitors):
    """A phone's, with axe in every document. Sending it again for each costs more."""
    page = visitors.page(demo, 375)
    page.add_init_script(Axe().axe_script)
    return page


def faults(page):
    violations = page.evaluate("async options => (await axe.run(options)).violations", WCAG_22_AA)
    found = [f"{v['id']}: {v['nodes'][0]['html']}" for v in violations]
    found += [f"out of the keyboard's reach: {control}" for control in page.evaluate(UNREACHABLE)]
    return [f"{page.url}: {fault}" for fault in found + ["scrolls sideways"] * sideways(page)]


def crawl(page, starts, within):
    """Checks one page of each shape that links lead to. Returns the shapes and the faults."""
    queue, shapes, found = list(starts), set(), []
    while queue:
        url = queue.pop(0)
        shape = re.sub(
            r"[0-9a-f-]{36}|\d[\d-]*|(?<=/countries/)[A-Z]{3}", "N", url if url in starts else url.partition("?")[0]
        )
        if shape not in shapes and url.startswith(within) and not NOT_PAGES.search(url):
            shapes.add(shape)
            page.goto(url)
            found += faults(page)
            queue += page.eval_on_selector_all("a[href^='/']", "links => links.map(link => link.getAttribute('href'))")
    return shapes, found


def test_axe_finds_no_fault_on_any_public_page(demo, page):
    code = demo.python(
        "from titles.certificate.codes import *; print(claims(Standing.objects.filter(title=3)[0])[0].code)"
    )
    page.goto("/earn/")
    follow(page, "Amber Daily")
    says(page, "Enter at example.org")
    coming = faults(page)  # the crawl meets a past event first
    starts = [
        "/",
        "/players/?q=ma",
        "/earn/",
        "/events/?q=pairs",
        "/rankings/?country=POL&year=x",
        "/races/?month=2024-05&country=POL",
        "/review/",
        "/rules/?kind=pairs&boards=9&entrants=9",
        f"/check/{code}/",
    ]
    shapes, found = crawl(page, starts, "/")
    assert coming + found == []
    assert {"/races/", "/countries/", "/countries/N/"} <= shapes
    assert {"/players/N/", "/events/N/", "/apply/", "/accounts/password/reset/", "/organisers/"} <= shapes


def open_portal(demo, page, address):
    page.goto("/organiser/")
    page.get_by_label("Email").fill(address)
    page.get_by_label("Password").fill(demo.password)
    page.keyboard.press("Enter")
    return page


def test_axe_finds_no_fault_on_any_organiser_page(demo, page):
    open_portal(demo, page, "aurora@example.org")
    follow(page, "Midweek Pairs")
    starts = [page.url.removeprefix(demo.url), "/organiser/"]
    follow(page, "Send a new version")
    upload(page, table("a a", "c d"))
    page.evaluate("document.querySelectorAll('details').forEach(panel => panel.open = true)")
    found = faults(page)
    starts.append(page.url.removeprefix(demo.url))
    follow(page, "Upload")
    page.goto("/organiser/upload/")
    page.locator("[type=file]").set_input_files(
        [{"name": n, "mimeType": "text/csv", "buffer": table(*FOUR_PAIRS)} for n in "ab"]
    )
    press(page, "Check the file")
    found += faults(page)
    shapes, more = crawl(page, starts, ("/organiser/", "/accounts/"))
    assert found + more == []
    assert {"/organiser/series/N/", "/organiser/results/N/withdraw/", "/organiser/upload/N/entrants/N/"} <= shapes


def mailed(demo, subject):
    """Waits for the mail to the demo's player whose subject has these words."""

    def find():
        files = (demo.data / "mail").glob("*.eml")
        mails = (email.message_from_bytes(file.read_bytes(), policy=email.policy.default) for file in files)
        return [mail for mail in mails if mail["To"] == "player@example.org" and subject in mail["Subject"]]

    [mail] = wait_for(find, f"the mail of {subject}")
    return mail


def test_a_player_links_two_claimed_accounts_and_is_mailed_the_title_and_axe_finds_no_fault(demo, visitors, page):
    aurora = open_portal(demo, visitors.page(demo), "aurora@example.org")
    follow(aurora, "API tokens")
    aurora.get_by_label("What is it for?").fill("Links")
    press(aurora, "Create a token")
    exec(manual_code("def my_points_link"), manual := {})

    page.goto(manual["my_points_link"](demo.url, aurora.locator(".secret").inner_text(), "robin_a"))
    page.get_by_label("Your e-mail address").fill("player@example.org")
    press(page, "Send me a code")
    found = faults(page)
    page.get_by_label("Your code").fill(re.search(r"[A-Z\d]{4}-[A-Z\d]{4}", mailed(demo, "code").get_content())[0])
    press(page, "Sign in")
    found += faults(page)
    press(page, "This account is mine")

    page.goto("/players/?q=madeup")
    follow(page, "R. Madeup")
    follow(page, "This is me")
    page.get_by_label("A few words").fill("I won the Prairie Cup")
    press(page, "Send the claim")
    expect(page.locator(".secret")).to_be_in_viewport()
    found += faults(page)
    prairie = open_portal(demo, visitors.page(demo), "prairie@example.org")
    follow(prairie, "Players' claims")
    says(prairie, page.locator(".secret").inner_text())
    press(prairie, "Confirm")

    page.reload()
    follow(page, "Link players")
    found += faults(page)
    press(page, "Link them")
    follow(page, "Name and country")
    page.get_by_label("Country").select_option(label="Canada")
    press(page, "Save")
    says(page, "· Canada")
    shapes, more = crawl(page, ["/me/"], "/me/")
    assert {"/me/results/", "/me/mail/", "/me/players/N/hiding/", "/me/players/N/erase/", "/me/delete/"} <= shapes

    mail = mailed(demo, "you have won a title")
    [certificate] = mail.iter_attachments()
    assert "Robin Madeup" in PdfReader(io.BytesIO(certificate.get_content())).pages[0].extract_text()
    page.goto(mail["List-Unsubscribe"].strip("<>"))
    assert found + more + faults(page) == []


def test_the_api_documentation_is_served_from_here_within_the_policy(demo, visitors):
    page = visitors.page(demo)
    page.goto("/api/v1/docs")
    page.get_by_text("List Titles").click()
    expect(page.get_by_text("Title holders, under their highest title")).to_be_visible()
