"""One site of each kind serves all these tests, so each test leaves it running and in order."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.support.services import Postgres
from tests.support.world import PASSWORD
from tests.system.faults.sites import OneProcess, RedisWithPassword, Servers
from tests.system.faults.visitors import Result, Visitor


@pytest.fixture(scope="package")
def servers(tmp_path_factory):
    with (
        Postgres() as postgres,
        RedisWithPassword() as redis,
        closing(Servers(tmp_path_factory.mktemp("servers"), postgres, redis)) as site,
        site.with_mail_server(),
    ):
        assert site.prepare_together() == [0, 0, 0], site.logs()
        site.sql("CREATE DATABASE unused TEMPLATE postgres")  # for restores, which then need not migrate
        site.first_link = site.run("prepare").stdout.strip()
        site.revive()
        first = Visitor(site)
        first.get(site.first_link)
        site.first_page = first.post(
            site.first_link, name="First", email="first@example.org", password=PASSWORD, again=PASSWORD
        )
        site.add_people()
        site.post(Result("First"))
        yield site


@pytest.fixture(scope="package")
def one_process(tmp_path_factory, migrated_on_sqlite):
    with closing(OneProcess(tmp_path_factory.mktemp("one-process"))) as site, site.with_mail_server():
        site.copy_sqlite_file(migrated_on_sqlite)
        site.revive()
        site.add_people()
        site.post(Result("First"))
        yield site


@pytest.fixture(params=["servers", "one_process"])
def site(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def meanwhile():
    with ThreadPoolExecutor(24) as threads:
        yield threads.submit
