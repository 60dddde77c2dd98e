import hashlib
import os
import sys

import pytest
import requests

from tests.support.installation import rows, wait_for
from tests.system.faults.traps import stalled
from tests.system.faults.visitors import Result
from titles.loading.checking import EVENTS_AT_ONCE

pytestmark = pytest.mark.xdist_group("faults")


def kill_the_site_during(site, meanwhile, verb, request):
    tables = ("registry_submission", "titles_entry", "registry_original")
    before = [site.count(table) for table in tables]
    with stalled(site, verb) as caught:
        answer = meanwhile(request)
        assert caught() == "web"
        site.crash("web")
    assert isinstance(answer.exception(), requests.RequestException)
    assert [site.count(table) for table in tables] == before
    site.revive()


def test_a_year_start_is_finished_after_its_worker_is_killed(site):
    confirm = site.secretary.year_start(day := site.next_year())
    with stalled(site, "year.applied") as caught:
        confirm()
        site.crash(caught())
    if not site.postgres:  # otherwise the other worker takes over
        site.revive()
    site.check()
    assert site.count(f"titles_yearend WHERE year_start = '{day}'") > 0
    assert site.count(f"registry_job WHERE key LIKE '%:{day}' AND attempts > 1") == 1
    site.revive()


def test_an_approval_that_is_cut_short_posts_nothing_and_can_be_repeated(site, meanwhile):
    approve = site.secretary.approval(site.organiser.submit(result := Result("Approved")))
    kill_the_site_during(site, meanwhile, "result.approved", approve)
    assert "its points are posted" in approve().text
    assert "posted once" in approve().text
    site.posted.append(result)
    site.check()


def test_a_trusted_result_that_is_cut_short_is_posted_once_when_sent_again(site, meanwhile):
    result = Result("Trusted", site.notified_day)
    site.sql("UPDATE registry_organiser SET trusted_from_size = 2")
    kill_the_site_during(site, meanwhile, "result.approved", lambda: site.organiser.submit(result))
    assert site.organiser.submit(result) == site.organiser.submit(result)
    site.sql("UPDATE registry_organiser SET trusted_from_size = NULL")
    site.posted.append(result)
    site.check()


def test_an_upload_that_is_cut_short_is_submitted_from_the_same_preview(site, meanwhile):
    submit = site.organiser.upload(result := Result("Uploaded"))
    kill_the_site_during(site, meanwhile, "result.submitted", submit)
    pk = submit()
    assert submit() == pk
    assert site.organiser.get(f"/organiser/results/{pk}/original/").content == result.data
    site.secretary.approval(pk)()
    site.posted.append(result)
    site.check()


def test_half_a_file_that_a_kill_left_is_removed_once_nobody_can_be_writing_it(site):
    whole = hashlib.sha256(Result("First").data).hexdigest()
    fresh, old, kept = (site.data / "uploads" / name for name in ("partial-new", "partial-old", f"{whole[:2]}/{whole}"))
    fresh.write_text("place,na")
    old.write_text("place,na")
    for path in (kept, old):
        os.utime(path, (0, 0))
    wait_for(lambda: not old.exists(), "the sweep")
    assert fresh.exists()
    assert kept.exists()


def test_a_load_that_is_killed_half_way_keeps_whole_events_and_can_be_repeated(site):
    lines = (
        f"Loaded {event},2019-05-01,individual,18,{place},{event}-{place}\n"
        for event in range(EVENTS_AT_ONCE + 7)
        for place in (1, 2)
    )
    (site.folder / "past.csv").write_text("event,end_date,kind,boards,place,id1\n" + "".join(lines))
    load = ["import_results", "--organiser", "PAST", "past.csv"]
    with stalled(site, "results.imported", what="%: 7 new%") as caught:
        site.launch("load", [sys.executable, "-m", "wbfpoints", *load])
        caught()
        site.crash("load")
    assert site.count("registry_event WHERE name LIKE 'Loaded%'") == EVENTS_AT_ONCE
    site.run("verify")
    assert rows(site.run(*load).stdout) == [
        {"posted": "7", "corrected": "0", "skipped": str(EVENTS_AT_ONCE), "held": "0"}
    ]
    awards = site.sql("SELECT count(*) FROM titles_entry WHERE counts_from = '2019-05-01' GROUP BY submission_id")
    assert (len(awards), len(set(awards))) == (EVENTS_AT_ONCE + 7, 1)
    site.check()
