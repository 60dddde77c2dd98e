import io
import zipfile
from decimal import Decimal

import openpyxl
from django.db import connection
from django.test.utils import CaptureQueriesContext

from registry.models import Action, Event, Submission
from tests.support.desk import DeskForm
from tests.support.installation import rows
from tests.support.world import NOW, table

RESULTS = "/admin/registry/submission/"


def select(rows):
    return {"action": "approve_selected", "_selected_action": [row.pk for row in rows]}


def test_results_are_approved_in_bulk_with_one_reason_for_the_late_ones(world):
    ready = [
        world.send(world.notify(on), table(f"a b{on}", "c d")) for on in ("2026-05-29", "2026-05-30", "2026-01-01")
    ]
    correction, desk = world.send(world.post(entrants=("w x", "y z")).event), world.client(world.secretary)
    page = desk.post(RESULTS, select([*ready, correction]))
    left = [url for url, *_ in page.context["preview"]["left"]]
    assert (page.context["ready"], left) == (ready, [f"{RESULTS}{correction.pk}/"])
    form = select(ready) | {f"seen-{row.pk}": row.awards_digest for row in page.context["ready"]}
    form |= {"confirm": "", "once": "b" * 32}
    assert "give a reason" in desk.post(RESULTS, form, follow=True).text
    assert "a" not in world.balances()
    desk.post(RESULTS, form | {"reason": "An outage"})
    assert "carried out once" in desk.post(RESULTS, form | {"reason": "An outage"}, follow=True).text
    assert (world.standing("a"), Submission.objects.waiting().get()) == ((45, ""), correction)
    assert Submission.objects.get(reason="An outage") == ready[2]


def test_results_whose_checks_depend_on_each_other_are_approved_in_bulk_too(world):
    sent = [world.send(world.notify(), table(*pairs)) for pairs in (("a b", "c d"), ("~Name_a x", "y z"))]
    keys, desk = [one.pk for one in sent], world.client(world.secretary)
    url = f"{RESULTS}approve-selected/"
    DeskForm(desk, url, desk.post(url, {"_selected_action": keys})).send(confirm="")
    assert Submission.objects.posted().count() == 2


def test_a_shared_reason_does_not_accept_a_late_result_that_is_also_held_for_something_else(world):
    world.post()
    twin, desk = world.send(world.notify("2026-01-01")), world.client(world.secretary)
    assert f"{twin}</a> is left out. It needs a reason of its own. Open it." in desk.post(RESULTS, select([twin])).text
    form = select([twin]) | {f"seen-{twin.pk}": twin.awards_digest, "confirm": "", "reason": "An outage"}
    assert "approved none of them" in desk.post(RESULTS, form, follow=True).text
    assert world.standing("a") == (15, "")


def test_events_are_approved_in_bulk_except_special_tables_and_not_by_an_auditor(world):
    rows = [world.notify(approved=False), world.notify(approved=False, table=[50, 20])]
    world.client(world.join("auditor@example.org", role="auditor")).post("/admin/registry/event/", select(rows))
    assert Event.objects.to_approve().count() == 2
    world.client(world.secretary).post("/admin/registry/event/", select(rows))
    assert Event.objects.to_approve().get() == rows[1]


def test_a_filtered_list_exports_to_xlsx_and_text_stays_text(world):
    world.post(name="Posted")
    world.send(world.notify(name="=1+1 <b>"))
    response = world.client(world.secretary).get(f"{RESULTS}export.xlsx?queue=approval")
    header, row = openpyxl.load_workbook(io.BytesIO(b"".join(response.streaming_content))).active.rows
    cells = {title.value: cell for title, cell in zip(header, row, strict=True)}
    assert (cells["Result"].value, cells["Result"].data_type) == ("=1+1 <b>, version 1", "s")
    assert (cells["Points in all"].value, cells["State"].value) == (52, "Waiting: has a question")


def test_a_long_list_exports_to_csv_as_it_is_read_and_text_stays_text(world, monkeypatch):
    monkeypatch.setattr("registry.desk.exports.MOST_AT_ONCE", 0)
    world.post(name='=1+1, "<b>" & co > all')
    world.send(world.notify(name="Waiting"))
    desk = world.client(world.secretary)
    with CaptureQueriesContext(connection) as queries:
        response = desk.get("/admin/titles/entry/export.csv?kind__exact=award")
    assert not any('"titles_entry"."amount"' in query["sql"] for query in queries)
    lines = rows(b"".join(response.streaming_content).decode("utf-8-sig"))
    assert {line["Result"] for line in lines} == {"""'=1+1, "<b>" & co > all, version 1"""}
    assert sum(Decimal(line["Points"]) for line in lines) == 52
    (waiting,) = rows(b"".join(desk.get(f"{RESULTS}export.csv?queue=approval").streaming_content).decode("utf-8-sig"))
    assert (waiting["Result"], waiting["State"]) == ("Waiting, version 1", "Waiting: has a question")


def test_a_year_start_has_a_forecast_before_and_a_report_after(world):
    for who, points in (("loses", 800), ("keeps", 900), ("drops", 4)):
        world.give(who, points, "2026-01-10")
    year, desk = world.start_year("2026-06-20"), world.client(world.secretary)
    url = f"/admin/titles/yearstart/{year.pk}/"

    def lists():
        return {label: [line["player__name"] for line in page] for label, page in desk.get(url).context["lists"]}

    assert lists() == {"Lose WOTP": ["Name loses"], "Drop to zero": ["Name drops"]}
    remarks = desk.post("/admin/titles/yearstart/enter/", {"day": "2026-06-19"}).context["effects"]["remarks"]
    assert "20 June 2026 is a year start too" in remarks[0]
    assert "1 will lose WOTP and 1 will drop to zero" in remarks[1]
    form = {"day": "2026-05-20", "reason": "Wrong month"}
    desk.post(f"{url}move/", form | {"confirm": "", "previewed": desk.post(f"{url}move/", form).context["previewed"]})
    assert lists() == {"Lost WOTP": ["Name loses"], "Dropped to zero": ["Name drops"]}
    assert world.standing("keeps") == (540, "WOTP")


def test_the_secretary_downloads_a_backup_and_that_is_logged(world):
    submission = world.post()
    response = world.client(world.secretary).post("/admin/registry/installation/1/backup/")
    archive = zipfile.ZipFile(io.BytesIO(b"".join(response.streaming_content)))
    assert any(submission.original.sha256 in name for name in archive.namelist())
    assert Action.objects.last().verb == "backup.downloaded"


def test_a_csv_gives_times_to_the_second(world):
    Action.objects.update(at=NOW.replace(hour=9, minute=8, second=7, microsecond=654_321))
    assert (
        "09:08:07+00:00," in world.client(world.secretary).get("/admin/registry/action/export.csv").getvalue().decode()
    )
