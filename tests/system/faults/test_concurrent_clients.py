import threading
import time

import pytest
import requests
from django.conf import settings

from tests.support.installation import QUICK, Installation, wait_for
from tests.system.faults.sites import standings
from tests.system.faults.traps import stalled
from tests.system.faults.visitors import Result

pytestmark = pytest.mark.xdist_group("faults")

ONE_BY_ONE = """
from pathlib import Path
from tests.support.world import World
world = World()
for day in {years}:
    world.start_year(day)
for path in sorted(Path().glob("*.csv")):
    world.approve(world.send(data=path.read_bytes()))
"""


@pytest.fixture
def serial(tmp_path, migrated_on_sqlite):
    serial = Installation(tmp_path, DJANGO_SETTINGS_MODULE=QUICK)
    serial.copy_sqlite_file(migrated_on_sqlite)
    return serial


def serial_standings(site, serial):
    for result in site.posted:
        (serial.folder / f"{result.day} {result.name}.csv").write_bytes(result.data)
    serial.python(ONE_BY_ONE.format(years=site.years))
    return standings(serial)


def patiently(step, *arguments):
    """More write at once than may wait, so some are told to come again."""
    for _ in range(200):
        try:
            return step(*arguments)
        except requests.HTTPError as fault:
            if fault.response.status_code != 503:
                raise
        time.sleep(0.5)
    raise AssertionError("Its turn never came.")


def test_overlapping_results_during_a_year_start_come_out_as_if_one_by_one(site, meanwhile, serial):
    confirm = site.secretary.year_start(site.next_year())
    results = [Result(f"Crowd {number}", ("2020-12-01", "2022-02-01")[number % 2]) for number in range(20)]
    # Some have an approval ready, and click twice at once. The others begin by submitting.
    ready = {result: site.secretary.approval(site.organiser.submit(result)) for result in results[:4]}
    go = threading.Event()

    def client(result):
        go.wait(60)
        approve = ready.get(result) or patiently(site.secretary.approval, patiently(site.organiser.submit, result))
        return patiently(approve).text

    answers = [meanwhile(client, result) for result in (*results, *ready)]
    if site.postgres:
        with stalled(site, "year.applied") as caught:
            confirm()
            caught()
            go.set()
            wait_for(lambda: site.waiting_for_locks("web") >= settings.MOST_WRITERS, "clients to queue")
    else:
        go.set()
        patiently(confirm)
    pages = [answer.result() for answer in answers]
    assert sum("its points are posted" in page for page in pages) == 20
    assert sum("posted once" in page for page in pages) == len(ready)
    site.posted += results
    site.check()
    site.run("verify")
    assert "database is locked" not in site.logs()
    assert len(found := standings(site)) == 16
    assert found == serial_standings(site, serial)
