import pytest
from playwright.sync_api import expect

from tests.support.browser import follow, press, says
from tests.support.installation import wait_for
from tests.support.wizard import games_table

pytestmark = pytest.mark.sqlite_is_enough


def send(desk, data, shown):
    desk.locator("[type=file]").set_input_files({"name": "made-up.csv", "mimeType": "text/csv", "buffer": data})
    press(desk, "Show the effect")
    says(desk, shown)
    press(desk, "Confirm")


def test_from_upload_through_the_months_close_to_a_new_level(visitors, installation):
    site = installation.serve()
    desk, public = visitors.first_secretary(site), visitors.page(site, 375)
    follow(desk, "Wizard master points")
    follow(desk, "Wizard players")
    follow(desk, "Take over opening balances")
    desk.get_by_label("Cut-off month").fill("2025-03")
    desk.get_by_label("Reason").fill("Handover")
    send(desk, b"player,master_points\nSlyOwl,460\nBoldElf,460\n", "460")

    follow(desk, "Games")
    follow(desk, "Upload games")
    send(desk, games_table("SlyOwl BoldElf Jester", on="2025-03-10"), "New games: 40")
    wait_for(lambda: site.sql("SELECT 1 FROM wizard_month WHERE closed_at IS NOT NULL"), "the worker")
    public.goto("/wizard/")
    follow(public, "Levels")
    earth = public.locator("section", has_text="Earth Wizard").locator("tbody tr")
    expect(earth).to_have_text(["SlyOwl 505"])

    follow(desk, "Upload games")
    send(desk, games_table("BoldElf Jester SlyOwl", 41, "2025-03-11", prefix="late"), "March 2025 is already closed")
    follow(desk, "What needs you")
    follow(desk, "Wizard months to close again: 1")
    follow(desk, "March 2025")
    follow(desk, "Close the month")
    desk.get_by_label("Reason").fill("Late games")
    press(desk, "Show the effect")
    says(desk, "None → Earth Wizard")
    press(desk, "Confirm")
    public.reload()
    expect(earth).to_have_text(["BoldElf 505"])
