import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.world import PASSWORD

expect.set_options(timeout=20_000)


class Visitors:
    """Each page has cookies of its own. A console error on any of them fails the test."""

    def __init__(self, browser):
        self.browser, self.errors = browser, []

    def page(self, site, width=1280, **options):
        context = self.browser.new_context(base_url=site.url, viewport={"width": width, "height": 900}, **options)
        page = context.new_page()
        page.on("console", lambda m: m.type == "error" and self.errors.append(f"{page.url}: {m.text}"))
        page.on("pageerror", lambda error: self.errors.append(f"{page.url}: {error}"))
        return page

    def join(self, site, link, name, email=None):
        page = self.page(site)
        page.goto(link)
        page.get_by_label("Your name").fill(name)
        if email:
            page.get_by_label("E-mail address").fill(email)
        page.locator("[name=password]").fill(PASSWORD)
        page.locator("[name=again]").fill(PASSWORD)
        press(page, "Create my account")
        return page

    def first_secretary(self, site):
        link = re.search(r"http\S+/invitation/\S+", site.announced)[0]
        return self.join(site, link, "Test Secretary", "secretary@example.org")

    def organiser(self, site, desk, code="ONE", zone="UTC"):
        """Sanctions one at the desk, and returns the page of its first person."""
        desk.goto("/admin/registry/organiser/sanction/")
        desk.get_by_label("Name").fill(f"Club {code}")
        desk.get_by_label("Code").fill(code)
        desk.get_by_label("Time zone").select_option(zone)
        desk.get_by_label("First day").fill("2015-01-01")
        press(desk, "Sanction an organiser")
        follow(desk, "Invite a person")
        desk.get_by_label("Their e-mail address").fill(f"{code.lower()}@example.org")
        press(desk, "Invite a person")
        return self.join(site, desk.locator(".secret").inner_text(), "Test Organiser")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()
    page.wait_for_load_state()


def follow(page, name):
    page.get_by_role("link", name=name).first.click()
    page.wait_for_load_state()


def says(page, text):
    expect(page.locator("main")).to_contain_text(text)


def upload(page, data, name="result.csv"):
    page.locator("[type=file]").set_input_files({"name": name, "mimeType": "text/plain", "buffer": data})
    press(page, "Check the file")


@pytest.fixture(scope="session")
def chromium():
    # The first is the same engine without the browser's own windows, at half the work.
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    return path or pytest.skip("Chromium is not on PATH")


@pytest.fixture
def visitors(chromium):
    # For one test only: Django refuses to use its database while Playwright's event loop is running.
    with sync_playwright() as playwright:
        visitors = Visitors(playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"]))
        yield visitors
        visitors.browser.close()
    assert visitors.errors == []
