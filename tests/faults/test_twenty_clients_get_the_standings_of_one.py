import threading
from contextlib import closing

import pytest

from tests.faults.sites import standings
from tests.faults.traps import stalled
from tests.faults.visitors import Result
from tests.support.installation import Installation, wait_for

pytestmark = pytest.mark.xdist_group("faults")

ONE_BY_ONE = """
from pathlib import Path
from django.conf import settings
from tests.support.world import World
from wbfpoints.database import bring_up_to_date
bring_up_to_date(print)
settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]  # nobody signs in here
world = World()
for day in {years}:
    world.start_year(day)
for path in sorted(Path().glob("*.csv")):
    world.approve(world.send(data=path.read_bytes()))
"""


def serial_standings(site, folder):
    with closing(Installation(folder)) as serial:
        for result in site.posted:
            (folder / f"{result.day} {result.name}.csv").write_bytes(result.data)
        serial.python(ONE_BY_ONE.format(years=site.years))
        return standings(serial)


def test_overlapping_results_during_a_year_start_come_out_as_if_one_by_one(site, meanwhile, tmp_path):
    confirm = site.secretary.year_start(site.next_year())
    results = [Result(f"Crowd {number}", ("2020-12-01", "2022-02-01")[number % 2]) for number in range(20)]
    # Some have an approval ready, and click twice at once. The others begin by submitting.
    ready = {result: site.secretary.approval(site.organiser.submit(result)) for result in results[:4]}
    go = threading.Event()

    def client(result):
        go.wait(60)
        approve = ready.get(result) or site.secretary.approval(site.organiser.submit(result))
        return approve().text

    answers = [meanwhile(client, result) for result in (*results, *ready)]
    if site.postgres:
        with stalled(site, "year.applied") as caught:
            confirm()
            caught()
            go.set()
            wait_for(lambda: site.waiting_for_locks("web") >= 8, "clients to queue behind the year start")
    else:
        go.set()
        confirm()
    pages = [answer.result() for answer in answers]
    assert sum("its points are posted" in page for page in pages) == 20
    assert sum("posted once" in page for page in pages) == len(ready)
    site.posted += results
    site.check()
    site.run("verify")
    assert "database is locked" not in site.logs()
    assert len(found := standings(site)) == 16
    assert found == serial_standings(site, tmp_path)
