import io
from pathlib import Path

import openpyxl
import pytest
from django.contrib import admin

from registry.core import clock, jobs
from registry.desk import exports
from registry.models import Job, Person
from tests.support.world import DAY, NOW, day
from titles.models import Entry
from titles.players.services import adjust
from titles.privacy.erasure import erase_player

LEDGER = "/admin/titles/entry/"


@pytest.fixture
def desk(world, monkeypatch):
    monkeypatch.setattr(exports, "MOST_AT_ONCE", 1)
    monkeypatch.setattr(admin.site.get_model_admin(Entry), "list_per_page", 1)
    for name in ('=1+1, "<b>" & co', "Second", "Third"):
        world.post(name=name)
    return world.client(world.secretary)


def content(response):
    return b"".join(response.streaming_content)


def open_in_menu(page):
    return [link for section in page.context["available_apps"] for link in section["links"] if link.current]


def files(settings):
    return list(Path(settings.UPLOADS_FOLDER).glob("exports/*"))


def test_the_ledgers_quick_export_has_the_cells_of_its_list(world, desk):
    player = world.player("a")
    adjust(world.secretary, player, account=player.accounts.get(), amount=-5, day=day("2026-05-31"), reason="Ruled")
    page = admin.site.get_model_admin(Entry)
    found = page.get_queryset(None)
    quick, plain = (
        [[(type(cell), str(cell)) for cell in row] for row in rows]
        for rows in (page.exported_rows(found), exports.cells_as_listed(page, found))
    )
    assert len(quick) == 13
    assert quick == plain


def test_a_long_list_is_made_by_one_job_and_keeps_its_filters(world, desk):
    assert f'formaction="{LEDGER}export.csv?kind__exact=award"' in desk.get(f"{LEDGER}?kind__exact=award").text
    first, second = (desk.post(f"{LEDGER}export.csv?q=ONE:a").url for _ in range(2))
    workbook = desk.post(f"{LEDGER}export.xlsx?q=ONE:a").url
    assert first == second != workbook
    assert 'http-equiv="refresh"' in desk.get(first).text
    assert [link.url for link in open_in_menu(desk.get(first))] == [LEDGER]
    assert desk.get(f"{first}file").url == first
    assert first in desk.get(LEDGER).text
    world.run_jobs()
    assert "Download the file" in desk.get(first).text
    assert content(desk.get(f"{first}file")) == content(desk.get(f"{LEDGER}export.csv?q=ONE:a"))
    assert openpyxl.load_workbook(io.BytesIO(content(desk.get(f"{workbook}file")))).active.max_row == 4
    assert "ONE" not in str(list(Job.objects.filter(kind="export").values("title", "arguments", "outcome")))


def test_a_short_list_comes_at_once(desk):
    assert content(desk.post(f"{LEDGER}export.csv?q=nobody")).count(b"\n") == 1


def test_the_file_is_for_whoever_asked_while_they_may_see_the_list(world, desk):
    auditor = world.client(world.join("auditor@example.org", role="auditor"))
    link = auditor.post(f"{LEDGER}export.csv").url + "file"
    world.run_jobs()
    assert [client.get(link).status_code for client in (auditor, desk)] == [200, 404]
    Person.objects.filter(role="auditor").update(role="wizard")
    assert auditor.get(link).status_code == 403


@pytest.mark.parametrize("made", [True, False])
def test_nothing_of_an_export_outlives_an_erasure(world, desk, settings, made):
    link = desk.post(f"{LEDGER}export.csv?q=Name+a").url
    if made:
        world.run_jobs()
    assert len(files(settings)) == made
    erase_player(world.secretary, world.player("a"), reason="Asked")
    assert "no longer kept" in desk.get(f"{link}file", follow=True).text
    world.run_jobs()
    assert files(settings) == []
    assert "Name+a" not in str(list(Job.objects.values()))


def test_an_export_can_be_called_off(world, desk, settings):
    link = desk.post(f"{LEDGER}export.csv").url
    assert "This export was called off." in desk.post(link, follow=True).text
    world.run_jobs()
    assert files(settings) == []


def test_a_file_is_deleted_after_a_day_with_whatever_a_killed_worker_left(world, desk, settings):
    link = desk.post(f"{LEDGER}export.csv").url
    world.run_jobs()
    left = files(settings)[0].with_suffix(".scratch")
    left.mkdir()
    (left / "partial").touch()
    (left.parent / "called-off.done").touch()
    exports.delete_lapsed()
    assert len(files(settings)) == 2
    with clock.pretend(NOW + DAY):
        jobs.sweep()
    assert files(settings) == []
    assert "no longer kept" in desk.get(link).text


def test_a_short_csv_has_its_size_so_that_no_proxy_can_hide_a_break(desk):
    response = desk.get(f"{LEDGER}export.csv?q=nobody")
    assert int(response["Content-Length"]) == len(content(response))
