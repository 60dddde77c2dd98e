"""The real command, in processes of its own, on a new data folder and database."""

import csv
import io
import os
import re
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import time
import uuid
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.support import forking

ROOT = Path(__file__).resolve().parents[2]
QUICK = "tests.support.quick"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, what, seconds=90):
    start = time.monotonic()
    while not (result := condition()):
        waited = time.monotonic() - start
        assert waited < seconds, f"gave up waiting for {what}"
        time.sleep(min(0.05 + waited / 10, 0.3))  # asking takes the processor from what is awaited
    return result


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


@contextmanager
def new_database(server_url, template="template1"):
    import psycopg

    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(server_url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
    try:
        yield urlsplit(server_url)._replace(path=f"/{name}").geturl()
    finally:
        with psycopg.connect(server_url, autocommit=True) as connection:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


class Installation:
    def __init__(self, folder, **environment):
        folder.mkdir(exist_ok=True)
        self.folder, self.data, self.processes = folder, folder / "data", []
        ours = ("DATABASE_URL", "REDIS_URL", "DJANGO_SETTINGS_MODULE")
        self.environment = {name: value for name, value in os.environ.items() if name not in ours} | {
            "WBFPOINTS_DATA": str(self.data),
            "WBFPOINTS_SWEEP_SECONDS": "2",
            "WBFPOINTS_LEASE_SECONDS": "5",
            "WBFPOINTS_DAILY_BACKUPS": "0",
            "PYTHONPATH": str(ROOT),
            **environment,
        }

    def copy_sqlite_file(self, other):
        self.data.mkdir()
        shutil.copy(other.data / "wbfpoints.sqlite3", self.data)

    def run(self, *arguments, status=0):
        done = forking.run([*map(str, arguments)], self.environment, self.folder)
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def python(self, code):
        """Runs code with the installation's settings, and returns what it prints."""
        return self.run("shell", "--verbosity=0", "--command", code).stdout.strip()

    def start(self, *arguments, module="wbfpoints"):
        log = self.folder / f"process-{len(self.processes)}.log"
        with log.open("w") as output:
            process = subprocess.Popen(
                [sys.executable, "-m", module, *map(str, arguments)],
                env=self.environment,
                cwd=self.folder,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        process.log = log
        self.processes.append(process)
        return process

    def serve(self, *options, port=0):
        self.server = self.start("serve", "--port", port, *options)
        wait_for(
            lambda: "Ctrl-C" in self.server.log.read_text() or self.server.poll() is not None,
            "the server",
            240,
        )
        self.announced = self.server.log.read_text()
        assert self.server.poll() is None, self.announced
        self.url = re.search(r"serving at (\S+)/", self.announced)[1]
        return self

    def sql(self, statement):
        if url := self.environment.get("DATABASE_URL"):
            import psycopg

            connection = psycopg.connect(url, autocommit=True)
        else:
            connection = sqlite3.connect(self.data / "wbfpoints.sqlite3", isolation_level=None, timeout=60)
        with closing(connection):
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def kill(self, process):
        """With its children, and without warning."""
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def close(self):
        for process in self.processes:
            self.kill(process)


@contextmanager
def new_installation(folder, like=None):
    """On PostgreSQL and Redis if the tests are. It begins with the database of the one that it is `like`."""
    environment = {"DJANGO_SETTINGS_MODULE": QUICK} if like else {}
    if url := os.environ.get("REDIS_URL"):
        # Tests that run side by side must not take each other's messages.
        number = 1 + int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:]) % 15
        environment["REDIS_URL"] = urlsplit(url)._replace(path=f"/{number}").geturl()
    with ExitStack() as stack:
        if url := os.environ.get("DATABASE_URL"):
            template = [urlsplit(like.environment["DATABASE_URL"]).path[1:]] if like else []
            environment["DATABASE_URL"] = stack.enter_context(new_database(url, *template))
        installation = stack.enter_context(closing(Installation(folder, **environment)))
        if like and not url:
            installation.copy_sqlite_file(like)
        yield installation


@pytest.fixture
def prepared(tmp_path, migrated):
    """An installation whose empty database is already there."""
    with new_installation(tmp_path, migrated) as installation:
        yield installation


@pytest.fixture
def installation(request, tmp_path):
    """Migrating takes seconds, so only the tests of commands and releases begin without a database."""
    from_nothing = request.path.parent.name in ("commands", "releases")
    with new_installation(tmp_path, None if from_nothing else request.getfixturevalue("migrated")) as installation:
        yield installation
