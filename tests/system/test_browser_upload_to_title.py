import datetime as dt
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from tests.shared import EXAMPLES
from tests.support.browser import follow, press, says, upload
from tests.support.installation import wait_for
from tests.support.world import FOUR_PAIRS, table

pytestmark = pytest.mark.postgresql_is_enough

ZONE = "Asia/Tokyo"


def notify(page, name, start, special=""):
    follow(page, "Notify")
    page.get_by_label("Name of the event").fill(name)
    page.get_by_label("Start").fill(f"{start:%Y-%m-%dT%H:%M}")
    page.get_by_label("End").fill(f"{start + dt.timedelta(minutes=1):%Y-%m-%dT%H:%M}")
    page.get_by_label("Boards").fill("18")
    expect(page.locator(".scale strong")).to_have_text(["15", "11", "8", "6", "5", "3", "2"])
    if special:
        page.get_by_label("Propose another table").fill(special)
        expect(page.locator(".scale strong")).to_have_text([f"{int(n):,}" for n in special.split()])
    press(page, "Notify the event")
    says(page, "Waiting for approval")


def open_queue(desk, queue, name):
    follow(desk, "What needs you")
    follow(desk, queue)
    follow(desk, name)


def test_from_an_empty_system_to_the_public_titles_list(visitors, installation):
    site = installation.serve()
    desk = visitors.first_secretary(site)
    says(desk, "What to do first")
    says(desk, "No future year start is on file")
    organiser = visitors.organiser(site, desk, zone=ZONE)
    expect(organiser).to_have_url(f"{site.url}/organiser/")

    def local_now():
        return dt.datetime.now(ZoneInfo(ZONE))

    # The event must start after now and end today.
    wait_for(lambda: local_now().time() < dt.time(23, 56), "midnight to pass", 300)
    start = local_now() + dt.timedelta(minutes=2)
    notify(organiser, "Called Off", start + dt.timedelta(days=1))
    follow(organiser, "Cancel the event")
    press(organiser, "Cancel the event")
    says(organiser, "The event is cancelled")
    notify(organiser, "Not Wanted", start + dt.timedelta(days=2))
    notify(organiser, "Grand Final", start, special="1200 600 40")

    open_queue(desk, "Events to approve: 2", "Not Wanted")
    follow(desk, "Decline the event")
    desk.get_by_label("Reason").fill("It clashes with another")
    press(desk, "Decline the event")
    open_queue(desk, "Events to approve: 1", "Grand Final")
    follow(desk, "Approve the event")
    press(desk, "Approve the event")

    follow(organiser, "Upload the result")
    upload(organiser, table("a b", "c a"))
    says(organiser, "row 3: The id a appears here and at row 2")
    expect(organiser.get_by_role("button", name="Submit the result")).to_have_count(0)
    follow(organiser, "Upload another file")
    sample = (EXAMPLES / "events/pairs_14_entrants_18_boards.csv").read_bytes()
    upload(organiser, sample)
    says(organiser, "The file is dated 21 March 2025")
    press(organiser, "Choose this: Yes, it is")
    says(organiser, "On time")
    expect(organiser.get_by_role("row").nth(1)).to_contain_text("1,200")
    press(organiser, "Submit the result")

    open_queue(desk, "Results to approve: 1", "Grand Final")
    with desk.expect_download() as download:
        desk.get_by_role("link", name="result.csv").click()
    assert download.value.path().read_bytes() == sample
    says(desk, "None → WOBM")
    desk.get_by_role("button", name="Approve and post").dblclick()
    expect(desk.locator(".facts .state")).to_have_text("Posted")
    assert site.sql("SELECT COUNT(*) FROM titles_entry") == [(6,)]

    follow(organiser, "Upload")
    upload(organiser, table(*FOUR_PAIRS, event="Forgotten", end_date="2024-01-10", kind="pairs", boards=18))
    says(organiser, "This result is late")
    press(organiser, "Submit the result")
    open_queue(desk, "Late or not notified: 1", "Forgotten")
    desk.get_by_label("Your reason for accepting it").fill("Their server was down")
    press(desk, "Approve and post")

    follow(desk, "Year starts")
    follow(desk, "Confirm the known dates")
    press(desk, "Show the effect")
    press(desk, "Confirm")
    unfinished = "SELECT 1 FROM registry_job WHERE kind = 'year-start' AND status <> 'done'"
    wait_for(lambda: not site.sql(unfinished), "the worker")
    follow(desk, "Settings and backups")
    follow(desk, "Jobs")
    says(desk, "Balances depreciated: 4, from 31.20 to 18.72 points")

    public = visitors.page(site, width=375)
    public.goto("/titles/")
    expect(public.locator("section").first).to_contain_text("Łukasz Müller")
    expect(public.locator("section").first).to_contain_text(f"{start.day} {start:%b %Y}")
    public.get_by_label("Name").fill("soren")
    press(public, "Show")
    expect(public.locator("section")).to_contain_text(["WBF Online Tournament Player"])
    follow(public, "Rankings")
    follow(public, "Name a")
    expect(public.locator(".figures strong").first).to_have_text("5.40")
    follow(public, "Rules")
    says(public, "Regulation")
    says(public, "20 Aug 2025")
    site.run("verify")
    assert "Traceback" not in site.server.log.read_text()
