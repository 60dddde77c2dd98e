import pytest
import requests

from tests.support.installation import wait_for
from tests.system.faults.traps import stalled
from tests.system.faults.visitors import Result, Visitor

pytestmark = pytest.mark.xdist_group("faults")


def wait_for_a_new(site, column):
    before = site.sql(f"SELECT {column} FROM registry_installation")
    wait_for(lambda: site.sql(f"SELECT {column} FROM registry_installation") != before, column)


def still_running(site):
    return all(site.running[name].poll() is None for name in site.names)


def test_without_redis_the_site_works_and_jobs_wait_until_it_is_back_empty(servers):
    site = servers
    site.redis.stop()
    try:
        site.secretary.approval(site.organiser.upload(result := Result("Without Redis"))())()
        site.posted.append(result)
        site.secretary.year_start(site.next_year())()
        for path in ("/", "/titles/", "/rankings/", "/events/", "/players/?q=name", "/rankings.csv", "/healthz"):
            assert Visitor(site).get(path).status_code == 200
        # Even a scheduler that starts now shows that it is alive.
        site.crash("beat")
        site.revive()
        wait_for_a_new(site, "beat_at")
        assert site.count("titles_yearstart WHERE applied_at IS NULL") == 1
    finally:
        site.redis.start()
    site.check()
    assert still_running(site)


def test_a_job_whose_message_redis_lost_is_sent_again(servers):
    site = servers
    confirm = site.secretary.year_start(site.next_year())
    site.crash("worker@1")
    site.crash("worker@2")
    confirm()
    site.redis.stop()
    site.redis.start()
    site.revive()
    site.check()


def test_after_postgresql_crashes_in_the_middle_of_changes_every_process_carries_on(servers, meanwhile):
    site = servers
    site.post(Result("Acknowledged"))
    approve = site.secretary.approval(site.organiser.submit(result := Result("Cut off")))
    confirm = site.secretary.year_start(site.next_year())
    with stalled(site, "year.applied") as caught:
        confirm()
        caught()
        answer = meanwhile(approve)
        wait_for(lambda: site.waiting_for_locks("web"), "the approval")
        # These fill the web processes' pools with connections, which will all be dead.
        with site.holding("BEGIN; LOCK registry_installation"):
            pages = [meanwhile(Visitor(site).get, "/healthz") for _ in range(20)]
            wait_for(lambda: site.waiting_for_locks("web") >= 8, "the visitors")
        assert all(page.result().ok for page in pages)
        site.postgres.stop()
        site.postgres.start()
    assert isinstance(answer.exception(), requests.HTTPError)
    assert "its points are posted" in approve().text
    assert all(Visitor(site).get("/rankings/").ok for _ in range(10))
    site.posted.append(result)
    site.check()
    wait_for_a_new(site, "beat_at")
    assert still_running(site)
