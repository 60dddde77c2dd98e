import gc
import os

import pytest
from hypothesis import HealthCheck, settings

from tests.support.stack import with_room

pytest_plugins = [f"tests.support.{name}" for name in ("world", "installation", "migrated", "browser", "mail")]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


SERVER_FIXTURES = {"chromium", "servers", "one_process", "postgres", "smtp"}
PROCESS_FIXTURES = {"installation", "migrated", "migrated_on_sqlite"}
DATABASE_FIXTURES = {"db", "transactional_db", "installation", "migrated"}
DATABASE_MARKERS = ("django_db", "postgresql_is_enough")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Adds the markers that follow from a test's fixtures, even from one that a parameter names."""
    for item in items:
        parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
        fixtures = {*item.fixturenames, *(value for value in parameters if isinstance(value, str))}
        if fixtures & SERVER_FIXTURES:
            item.add_marker("server")
        if fixtures & PROCESS_FIXTURES or item.path.parent.name == "faults":
            item.add_marker("slow")
        if not (fixtures & DATABASE_FIXTURES or any(map(item.get_closest_marker, DATABASE_MARKERS))):
            item.add_marker("sqlite_is_enough")


@pytest.fixture(autouse=True)
def no_unmarked_server(request, monkeypatch):
    if not request.node.get_closest_marker("server"):
        for start in ("installation.Installation.serve", "services.Postgres.__enter__", "services.Redis.__enter__"):
            monkeypatch.setattr(f"tests.support.{start}", lambda *_, **__: pytest.fail("Mark this test `server`."))


def pytest_collection_finish():
    """Or each collection of garbage would walk every module that the tests have loaded."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(200_000, 20, 20)


@with_room
def pytest_runtest_protocol(item, nextitem):
    return item.config.pluginmanager.get_plugin("runner").pytest_runtest_protocol(item, nextitem)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """Where every service should be there, a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("WBFPOINTS_NO_SKIPS"):
        reason = report.longrepr[-1]
        if "no sample files" not in reason:
            report.outcome, report.longrepr = "failed", f"This test may not skip here. {reason}"
    return report
