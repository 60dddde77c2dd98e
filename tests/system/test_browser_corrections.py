import pytest
from playwright.sync_api import expect

from tests.support.browser import follow, press, says, upload
from tests.support.installation import wait_for

pytestmark = pytest.mark.sqlite_is_enough

HEAD = "event,end_date,kind,boards,place,id1,name1,id2,name2\n"
WINNERS, SECOND = "zquill,Zofia Quillfeather,b,Bo Ek", "c,Cy Näs,d,Di " + "Orr" * 30


def result(event, *pairs):
    return (HEAD + "".join(f"{event},2024-03-01,pairs,18,{n},{pair}\n" for n, pair in enumerate(pairs, 1))).encode()


@pytest.fixture
def desk(visitors, installation, tmp_path):
    site = installation.serve()
    desk = visitors.first_secretary(site)
    desk.organiser = visitors.organiser(site, desk)
    for code, data in (("ONE", result("Cup", WINNERS, SECOND)), ("TWO", result("Plate", "77,Bo Ek,x,Xi", SECOND))):
        (tmp_path / "result.csv").write_bytes(data)
        site.run("import_results", "--organiser", code, tmp_path / "result.csv")
    site.run("start_year", "2024-10-21")
    return desk


def carry_out(desk, reason, shown):
    desk.get_by_label("Reason").fill(reason)
    press(desk, "Show the effect")
    says(desk, shown)
    press(desk, "Confirm")


def ranking(desk):
    desk.goto("/rankings/")
    return [" ".join(row.split()) for row in desk.locator("tbody tr").all_inner_texts()]


def test_a_correction_across_a_year_start(desk, installation):
    follow(desk.organiser, "Upload")
    upload(desk.organiser, result("Cup", SECOND, WINNERS))
    says(desk.organiser, "will be a correction")
    press(desk.organiser, "Submit the result")
    desk.goto("/admin/")
    follow(desk, "Results to approve: 1")
    follow(desk, "Cup, version 2")
    says(desk, "How it differs from version 1")
    expect(desk.locator(".effects tr", has_text="Zofia").locator(".number")).to_have_text(["9.00", "0.00", "−9.00"])
    desk.get_by_label("Your reason for accepting it").fill("A score was reversed")
    press(desk, "Approve and post")
    assert [line for line in ranking(desk) if "Zofia" in line or "Cy" in line] == ["1 Cy Näs 9.00"]
    installation.run("verify")
    for page, path in (
        (desk, "/admin/registry/submission/1/"),
        (desk, "/events/1/"),
        (desk.organiser, "/organiser/results/1/"),
    ):
        page.set_viewport_size({"width": 375, "height": 800})
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") == 375, path


def test_a_link_and_its_undoing(desk):
    before = ranking(desk)
    desk.goto("/admin/registry/player/")
    follow(desk, "Likely duplicates")
    follow(desk, "The same")
    carry_out(desk, "He told us", "18.00")
    says(desk, "ONE:b, TWO:77")
    page = desk.url
    assert ranking(desk)[0] == "1 Bo Ek 18.00"
    desk.goto(page)
    follow(desk, "Undo a link")
    desk.get_by_label("TWO:77").check()
    carry_out(desk, "It was his father", "−9.00")
    assert ranking(desk) == before


def test_an_erasure_leaves_the_name_nowhere(desk, installation):
    desk.goto("/admin/registry/player/?q=zofia")
    follow(desk, "Zofia Quillfeather")
    follow(desk, "Grant a title")
    carry_out(desk, "Zofia Quillfeather held it before", "None → WOBM")
    desk.get_by_role("link", name="Erase", exact=True).click()
    says(desk, "This player holds a title")
    carry_out(desk, "She asked", "Original files that would be deleted: 1")
    wait_for(
        lambda: installation.sql("SELECT 1 FROM registry_job WHERE kind = 'erasure' AND status = 'done'"), "the job"
    )
    assert [line.split()[1] for line in ranking(desk)] == ["Bo", "Bo", "Xi"]

    postgres = "DATABASE_URL" in installation.environment
    tables = (
        "tablename FROM pg_tables WHERE schemaname = 'public'"
        if postgres
        else "name FROM sqlite_master WHERE type = 'table'"
    )
    stored = str(
        [installation.sql(f"SELECT * FROM {name}") for (name,) in installation.sql(f"SELECT {tables}")]
    ).encode()
    stored += b"".join(path.read_bytes() for path in installation.data.rglob("*") if path.is_file())
    assert b"Di Orr" in stored
    assert [word for word in (b"zofia", b"quill") if word in stored.lower()] == []
