import pytest

from tests.support.browser import press, says
from tests.support.wizard import games_table

pytestmark = pytest.mark.sqlite_is_enough

LONG = "MadeUp" + "Wizard" * 10


def test_no_page_or_table_is_wider_than_a_phone(visitors, installation):
    (installation.folder / "games.csv").write_bytes(games_table(f"{LONG} BoldElf Jester", on="2025-03-10"))
    installation.run("wizard_import", "games.csv")
    installation.run("wizard_close", "2025-03")
    installation.run("wizard_rename", LONG, f"{LONG}2", "--on", "2025-04-01")
    site = installation.serve()
    page = visitors.first_secretary(site)
    page.set_viewport_size({"width": 390, "height": 800})

    def width():
        says(page, LONG)
        edges = "[...document.querySelectorAll('table')].map(table => table.getBoundingClientRect().right)"
        return page.evaluate(f"Math.max(document.documentElement.scrollWidth, ...{edges})")

    for url in (
        *(f"/wizard/{end}" for end in ("months/2025-03/", "scores/?month=2025-03", "levels/", "players/1/")),
        *(f"/admin/wizard/{end}" for end in ("month/1/", "game/1/", "player/", "player/1/", "game/1/correct/")),
    ):
        page.goto(url)
        assert width() == 390, url
    page.get_by_label("Reason").fill("Misreported")
    press(page, "Show the effect")
    says(page, "What this would change")
    assert width() == 390
