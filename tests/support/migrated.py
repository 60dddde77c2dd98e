"""An empty database that is migrated once, kept until a migration changes, and copied for each use."""

import fcntl
import hashlib
import inspect
import os
import shutil
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import django
import pytest
from django.conf import settings
from django.db.migrations.loader import MigrationLoader

from tests.support.installation import Installation


@contextmanager
def own_folder(config, database):
    """In pytest's cache, and named after the migrations. Other workers wait while one is in it."""
    migrations = sorted(MigrationLoader(None).disk_migrations.items())
    sources = [(key, Path(inspect.getfile(type(migration))).read_bytes()) for key, migration in migrations]
    name = f"test_{database}_{hashlib.sha256(repr((django.VERSION, sources)).encode()).hexdigest()[:16]}"
    folder = config.cache.mkdir(name)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield folder


def prepare(installation):
    process = installation.start("prepare", "--no-link")
    assert process.wait() == 0, process.log.read_text()


@pytest.fixture(scope="session")
def migrated_on_sqlite(pytestconfig):
    with own_folder(pytestconfig, "sqlite") as folder:
        installation = Installation(folder)
        if not (folder / "ready").exists():
            shutil.rmtree(installation.data, ignore_errors=True)
            prepare(installation)
            (folder / "ready").touch()
    return installation


@pytest.fixture(scope="session")
def migrated(request, pytestconfig):
    if not (url := os.environ.get("DATABASE_URL")):
        return request.getfixturevalue("migrated_on_sqlite")
    with own_folder(pytestconfig, "postgresql") as folder:
        server, name = Installation(folder, DATABASE_URL=url), folder.name

        def on(database):
            return Installation(folder, DATABASE_URL=urlsplit(url)._replace(path=f"/{database}").geturl())

        if not server.sql(f"SELECT 1 FROM pg_database WHERE datname = '{name}'"):
            server.sql(f"DROP DATABASE IF EXISTS {name}_unfinished")
            server.sql(f"CREATE DATABASE {name}_unfinished")
            prepare(on(f"{name}_unfinished"))
            server.sql(f"ALTER DATABASE {name}_unfinished RENAME TO {name}")
    return on(name)


@pytest.fixture(scope="session")
def django_db_modify_db_settings(django_db_modify_db_settings_parallel_suffix, request):
    """Django's test database begins as a copy too, so it finds nothing to migrate."""
    migrated = request.getfixturevalue("migrated")  # as an argument, it would mark every test `slow`
    test = settings.DATABASES["default"]["TEST"]
    if url := migrated.environment.get("DATABASE_URL"):
        test["TEMPLATE"] = urlsplit(url).path[1:]
        yield
        return
    test["NAME"] = "file:tests?mode=memory&cache=shared"
    with closing(sqlite3.connect(test["NAME"], uri=True)) as memory:
        with closing(sqlite3.connect(f"file:{migrated.data / 'wbfpoints.sqlite3'}?immutable=1", uri=True)) as file:
            file.backup(memory)
        yield
