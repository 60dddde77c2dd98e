"""The daily backup's job, its folder, and what the desk says of them."""

import shutil
from types import SimpleNamespace

import pytest

from registry.core import clock, disk, jobs, last_backup, originals
from registry.core.changes import log, one_at_a_time
from registry.models import Action, Installation, Job
from tests.support.world import DAY, NOW, rolled_back
from titles.models import Standing
from wbfpoints.backup import daily, schema
from wbfpoints.backup.archive import is_backup

PAGE = "/admin/registry/installation/"


@pytest.fixture(scope="module")
def tables():
    return {}


@pytest.fixture(autouse=True)
def switched_on(settings, monkeypatch, tables):
    settings.DAILY_BACKUPS = True
    real = schema.tables_after  # most of a small backup's time
    monkeypatch.setattr(schema, "tables_after", lambda applied: tables or tables.update(real(applied)) or tables)


def back_up(days=0):
    with clock.pretend(NOW + days * DAY):
        daily.plan_backup()
        for job in jobs.unfinished().filter(kind="backup"):
            jobs.run(job.pk)
    return [((one.made_at - NOW).days, one.good) for one in daily.made()]


def home(world, days=0):
    with clock.pretend(NOW + days * DAY):
        return world.client(world.secretary).get("/admin/").text


def test_one_a_day_whatever_the_clock_does_and_other_files_stay(world, settings):
    world.post()
    left = daily.folder() / ".unfinished" / "partial-killed"
    left.parent.mkdir(parents=True), left.touch()
    (theirs := daily.folder() / "daily-2026-06-01-120000.zip").write_text("The secretary's")
    old, recent = (settings.DATA_FOLDER / f"before-upgrade-{year}0501-120000.sqlite3" for year in (2025, 2026))
    old.touch(), recent.touch()
    assert back_up() == back_up() == [(0, True)]
    assert (is_backup(daily.folder() / daily.made()[0].name), left.exists(), old.exists()) == (True, False, False)
    recent.unlink()
    assert last_backup.made_at() == NOW
    assert "The newest good backup is old" in home(world, 3)
    back_up(3), back_up(1), back_up(2)
    assert back_up(3) == [(0, True), (1, True), (2, True), (3, True)]
    assert (len(list(daily.folder().glob("*.zip"))), theirs.read_text()) == (5, "The secretary's")
    assert "is old" not in home(world, 3)


@pytest.mark.parametrize(
    ("harm", "said"),
    [
        (lambda posted: Standing.objects.update(title=3), "but the ledger gives"),
        (lambda posted: Action.objects.filter(verb="event.approved").delete(), "The action log has lost entries"),
        (lambda posted: Installation.objects.update(erasure_key="new"), "The database is a new one"),
        (lambda posted: originals.path_of(posted.original.sha256).unlink(), "Original files are missing"),
    ],
)
def test_damaged_records_are_saved_but_do_not_count(world, harm, said):
    posted = world.post()
    back_up()
    harm(posted)
    assert back_up(1) == [(0, True), (1, False)]
    assert (said in home(world, 1), last_backup.made_at()) == (True, NOW)


@pytest.mark.sqlite_is_enough
def test_a_ledger_that_went_back_is_at_fault_until_the_secretary_accepts_it(world):
    with rolled_back():
        world.post()
        back_up()
    world.give("another", 700), world.post()  # it has since grown longer than it was
    assert back_up(1)[-1] == (1, False)
    assert "The ledger has lost entries" in home(world, 1)
    world.client(world.secretary).post(f"{PAGE}1/accept/", {"reason": "It was a trial"})
    assert back_up(1) == [(0, True), (1, False), (1, True)]  # the last from before is kept


@pytest.mark.sqlite_is_enough
def test_room_is_made_only_for_a_good_backup_and_never_from_the_newest(world, monkeypatch):
    world.post()
    back_up(), back_up(1)
    size, wanted = daily.made()[0].size, disk.room().wanted_mb << 20

    def room_for(backups):
        def usage(path):
            used = sum(file.stat().st_size for file in daily.folder().rglob("*") if file.is_file())
            return SimpleNamespace(free=wanted + int(backups * size) - used)

        monkeypatch.setattr(shutil, "disk_usage", usage)

    room_for(2.7)
    assert back_up(2) == [(1, True), (2, True)]
    room_for(1.5)
    assert back_up(3) == [(1, True), (2, True)]
    assert "The latest daily backup failed. There is no room" in home(world, 3)
    room_for(2.7)
    Standing.objects.update(title=3)
    assert back_up(4) == [(1, True), (2, True)]
    assert "no room" in Job.objects.filter(kind="backup").last().outcome


@pytest.mark.sqlite_is_enough
def test_only_the_secretary_downloads_one_and_is_reminded_to(world):
    world.post()
    back_up()
    desk, name = world.client(world.secretary), daily.made()[0].name
    assistant = world.client(world.join("assistant@example.org", role="assistant"))
    assert "No backup has been downloaded yet" in home(world)
    assert "Checked" in assistant.get(PAGE).text
    assert assistant.post(f"{PAGE}1/daily/", {"name": name}).status_code == 403
    assert "no longer kept" in desk.post(f"{PAGE}1/daily/", {"name": ".index.json"}).text
    answer = desk.post(f"{PAGE}1/daily/", {"name": name})
    assert b"".join(answer.streaming_content) == (daily.folder() / name).read_bytes()
    assert ("no-store" in answer["Cache-Control"], Action.objects.last().verb) == (True, "backup.copied")
    assert "No backup has been" not in home(world)
    assert "downloaded for a month" in home(world, 31)


def test_the_first_backup_after_a_restore_leaves_that_days_earlier_one(world):
    def again():
        with clock.pretend(NOW + DAY):
            daily.make_backup()
        return [one.name for one in daily.made()]

    back_up(), back_up(1)
    before = [one.name for one in daily.made()]
    with one_at_a_time():
        log(world.secretary, "backup.restored", None, "Restored an older backup")
    assert again()[:-1] == again()[:-1] == before
