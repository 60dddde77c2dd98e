import pytest
from playwright.sync_api import expect

from tests.support.browser import follow, press, says, upload

pytestmark = pytest.mark.sqlite_is_enough

EXPORT = """Klubkvæld;;;;
Stilling;Kode A;Spiller A;Kode B;Spiller B
1;101;Søren Ærø;102;Zoë Müller
2;103;Inès Cœur;104;João Šimek
"""


def state_facts(page, event):
    page.get_by_label("Name of the event").fill(event)
    page.get_by_label("End date").fill("2025-11-01")
    page.get_by_label("Kind", exact=True).select_option("pairs")
    page.get_by_label("Boards", exact=True).fill("18")
    press(page, "Check again")


def test_a_windows_1252_export_is_mapped_posted_and_remembered(visitors, installation):
    site = installation.serve()
    desk = visitors.first_secretary(site)
    page = visitors.organiser(site, desk)
    follow(page, "Upload")
    upload(page, EXPORT.encode("cp1252"))
    says(page, "cannot be submitted yet")
    columns = {
        "Stilling": "place",
        "Kode A": "id1",
        "Spiller A": "name1",
        "Kode B": "id2",
        "Spiller B": "name2",
    }
    for heading, column in columns.items():
        page.get_by_label(heading).select_option(column)
    press(page, "Use these columns")
    state_facts(page, "Club Night")
    press(page, "Submit the result")

    desk.goto("/admin/registry/submission/")
    follow(desk, "Club Night")
    says(desk, "Changed or answered by hand")
    desk.get_by_label("Your reason for accepting it").fill("An old result")
    press(desk, "Approve and post")
    page.goto("/rankings/")
    expect(page.locator("tbody a")).to_have_text(["Søren Ærø", "Zoë Müller"])

    page.goto("/organiser/upload/")
    upload(page, EXPORT.replace("Stilling", "STILLING").encode("cp1252"))
    state_facts(page, "Next Week")
    says(page, "João Šimek")
    expect(page.get_by_role("button", name="Submit the result")).to_be_visible()
