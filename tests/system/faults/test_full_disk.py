"""A limit on the size of files, or on SQLite's pages, fails writes as a full disk does, and needs no mount."""

import json
import os
import resource
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest
import requests

from tests.support.installation import QUICK, Installation, wait_for
from tests.support.world import PASSWORD
from tests.system.faults.deployment import program
from tests.system.faults.traps import out_of_room
from tests.system.faults.visitors import Result, Visitor, hidden
from titles.loading.checking import EVENTS_AT_ONCE

pytestmark = pytest.mark.xdist_group("faults")

RECORDS = ("registry_action", "registry_submission", "registry_event", "registry_original", "titles_entry")
NO_ROOM = (0, resource.RLIM_INFINITY)

LOADS_WITHOUT_ROOM = """
import json
from django.core.management import CommandError
from django.db import connection
from registry.models import Event
from tests.support.commands import call
call("import_results", "--organiser", "X", "one.csv")
sql = connection.cursor().execute
sql("CREATE TABLE ballast (bytes)")
sql("CREATE TRIGGER fill BEFORE INSERT ON registry_action WHEN NEW.what LIKE '%: 7 new%' OR NEW.verb LIKE 'year.%'"
    " BEGIN INSERT INTO ballast VALUES (zeroblob(90000000)); END")
sql("PRAGMA max_page_count = 10000")
for command in ("start_year 2020-01-01", "import_results --organiser X many.csv"):
    try:
        call(*command.split())
    except CommandError as refusal:
        print(json.dumps([str(refusal).splitlines()[-1], Event.objects.count()]))
"""


@contextmanager
def no_room(process):
    before = resource.prlimit(process.pid, resource.RLIMIT_FSIZE, NO_ROOM)
    try:
        yield
    finally:
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, before)


def refused(request, *arguments, **more):
    with pytest.raises(requests.HTTPError, match="507") as caught:
        request(*arguments, **more)
    return caught.value.response


def test_pages_uploads_and_the_api_say_that_nothing_was_saved_and_work_once_there_is_room(one_process):
    site, results = one_process, [Result(f"No room {number}") for number in range(3)]
    approve = site.secretary.approval(site.organiser.submit(results[0]))
    submit, stranger = site.organiser.upload(results[1]), Visitor(site)
    stranger.get("/accounts/login/")
    leaving = Visitor(site).sign_in("one@example.org")
    before, files = [site.count(table) for table in RECORDS], set(site.data.glob("uploads/**/*"))
    with no_room(site.running["web"]):
        pages = [
            refused(approve),
            refused(submit),
            refused(site.organiser.upload, results[2]),
            refused(site.organiser.post, "/organiser/upload/", files={"file": ("large.csv", b"x" * 3_000_000)}),
            refused(stranger.post, "/accounts/login/", login="one@example.org", password=PASSWORD),
        ]
        problem = refused(site.organiser.submit, results[2]).json()
        assert stranger.get("/healthz").text == "ok\n"
        assert stranger.get("/rankings/").ok
        assert site.secretary.get("/admin/").ok
        assert 'sessionid=""' in leaving.post("/accounts/logout/").history[0].headers["Set-Cookie"]
    for page in pages:
        assert "Nothing was saved" in page.text
        assert "disk is full" in page.text
    assert problem["code"] == "nothing-saved"
    assert ([site.count(table) for table in RECORDS], set(site.data.glob("uploads/**/*"))) == (before, files)
    approve()
    site.secretary.approval(submit())()
    site.posted += results[:2]
    site.post(results[2])
    site.check()


def test_a_request_that_saved_a_part_does_not_say_nothing(servers):
    site, results = servers, [Result("Room 1"), Result("Room 2")]
    page = site.organiser.post("/organiser/upload/", files=[("file", (f"{one.name}.csv", one.data)) for one in results])
    drafts = site.sql("SELECT id FROM registry_draft WHERE file_name LIKE 'Room%'")
    seen = {f"seen-{pk}": hidden(page, f"seen-{pk}") for (pk,) in drafts}
    sent = "registry_submission WHERE file_name LIKE 'Room%'"
    with out_of_room(site, "%Room 2%"):
        assert "What was done before that is saved" in refused(site.organiser.post, page.url, **seen).text
        assert site.count(sent) == 1
        assert "Nothing was saved" in refused(site.organiser.post, page.url, **seen).text
        assert refused(site.organiser.submit, results[1]).json()["message"].startswith("Nothing was saved. The server")
        assert site.count(sent) == 1
    site.organiser.post(page.url, **seen)
    for (pk,) in site.sql(f"SELECT id FROM {sent}"):
        site.secretary.approval(pk)()
    site.posted += results
    site.check()


def test_a_command_says_whether_anything_was_saved(tmp_path, migrated_on_sqlite):
    site = Installation(tmp_path, DJANGO_SETTINGS_MODULE=QUICK)
    site.copy_sqlite_file(migrated_on_sqlite)
    for name, count in (("one", 1), ("many", EVENTS_AT_ONCE + 7)):
        lines = (f"{name} {n},2019-05-01,individual,18,{place},{n}-{place}\n" for n in range(count) for place in (1, 2))
        (tmp_path / f"{name}.csv").write_text("event,end_date,kind,boards,place,id1\n" + "".join(lines))
    full, again = "The disk is full. It is the one that holds the database.", "Put that right, then run this again."
    assert [json.loads(line) for line in site.python(LOADS_WITHOUT_ROOM).splitlines()] == [
        [f"{full} Nothing was saved. {again}", 1],
        [f"{full} What was done before that is saved. {again}", 1 + EVENTS_AT_ONCE],
    ]
    assert site.sql("SELECT * FROM titles_yearstart") == []


def size_of(journal):
    """SQLite's journal is there only while a connection is open."""
    try:
        return journal.stat().st_size
    except FileNotFoundError:
        return 0


@pytest.mark.server
def test_a_start_with_little_room_warns_and_a_full_disk_is_logged_without_tracebacks(tmp_path, migrated_on_sqlite):
    site = Installation(tmp_path, WBFPOINTS_DISK_MB="999999999", WBFPOINTS_SWEEP_SECONDS="0.2")
    site.copy_sqlite_file(migrated_on_sqlite)
    with closing(site):
        assert "Once it is full, nothing can be saved." in site.serve().announced
        # Room for the log to grow, and none for the database's journal.
        wait_for(lambda: size_of(site.data / "wbfpoints.sqlite3-wal") > 60_000, "the first sweeps")
        resource.prlimit(site.server.pid, resource.RLIMIT_FSIZE, (50_000, resource.RLIM_INFINITY))
        logged = site.server.log.read_text
        wait_for(lambda: "registry.tasks.sweep" in logged() and "database: The disk" in logged(), "a failed sweep")
    assert "Traceback" not in logged()


def fails(site, *arguments, most_bytes=resource.RLIM_INFINITY, output=subprocess.PIPE):
    """Returns its one line. Root is made to heed a folder's mode like anyone else."""
    heeding = [program("setpriv"), "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    limited = [program("prlimit"), f"--fsize={most_bytes}"]
    command = [*heeding, *limited, sys.executable, "-B", "-m", "wbfpoints", *arguments]  # -B: no half-written modules
    done = subprocess.run(command, env=site.environment, stdout=output, stderr=subprocess.PIPE, text=True, timeout=120)
    assert done.returncode == 1, done.stderr
    (line,) = done.stderr.splitlines()
    return line


def test_a_first_start_that_cannot_write_says_so_and_leaves_nothing_in_the_way(tmp_path):
    site, serve = Installation(tmp_path), ("serve", "--port", "0")
    unwritable = f"The data folder {site.data} cannot be written to: "
    site.data.mkdir(0o500)
    assert fails(site, *serve) == f"{unwritable}Permission denied."
    site.environment["WBFPOINTS_SECRET_KEY"] = "given"
    assert fails(site, *serve) == f"{unwritable}Permission denied."
    del site.environment["WBFPOINTS_SECRET_KEY"]
    site.data.chmod(0o700)
    assert fails(site, *serve, most_bytes=0) == f"{unwritable}File too large."
    assert list(site.data.iterdir()) == []
    assert fails(site, *serve, most_bytes=200_000).startswith(f"The database in {site.data} cannot be made ready.")
    site.run("verify")
    with open("/dev/full", "w") as full:
        assert fails(site, "standings", output=full) == "The output cannot be written: No space left on device."
