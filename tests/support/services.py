"""PostgreSQL and Redis servers of our own, on loopback.

`python -m tests.support.services COMMAND...` runs a command with DATABASE_URL and REDIS_URL set to new ones.
"""

import glob
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.support.installation import free_port, wait_for

# For a server that no test crashes. Autovacuum would find every table empty, and a test that fills one would crawl.
# Without statistics, the planner takes small queries for ones that are worth compiling.
DISPOSABLE = [f"-c {name}=off" for name in ("fsync", "synchronous_commit", "full_page_writes", "autovacuum", "jit")]
# As most servers have. Unlike SQLite and the C locale, it does not order text by its bytes.
LOCALE = "en_US.UTF-8"


class Postgres:
    def __init__(self, *options):
        found = [*sorted(glob.glob("/usr/lib/postgresql/*/bin/initdb"), reverse=True), shutil.which("initdb")]
        if not found[0]:
            pytest.skip("PostgreSQL's server programs are not installed")
        if not {LOCALE, "en_US.utf8"} & set(subprocess.check_output(["locale", "-a"], text=True).split()):
            pytest.skip(f"The locale {LOCALE} is missing. Make it with: localedef -i en_US -f UTF-8 {LOCALE}")
        self.programs, self.port, self.options = Path(found[0]).parent, free_port(), options
        self.url = f"postgres://wbfpoints@127.0.0.1:{self.port}/postgres"
        # PostgreSQL refuses to run as root.
        self.user = "postgres" if os.geteuid() == 0 else None

    def _run(self, program, *arguments):
        command = [self.programs / program, "-D", f"{self.folder}/data", *arguments]
        subprocess.run(command, user=self.user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)

    def __enter__(self):
        self.folder = tempfile.mkdtemp(prefix="wbfpoints-postgres-")
        if self.user:
            shutil.chown(self.folder, self.user)
        self._run("initdb", "-U", "wbfpoints", "-A", "trust", "-E", "UTF8", "--no-sync", f"--locale={LOCALE}")
        self.start()
        return self

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self.folder} {' '.join(self.options)}"
        self._run("pg_ctl", "start", "-w", "-l", f"{self.folder}/log", "-o", options)

    def stop(self):
        """As abruptly as a crash."""
        self._run("pg_ctl", "stop", "-w", "-m", "immediate")

    def __exit__(self, *fault):
        if os.path.exists(f"{self.folder}/data/postmaster.pid"):
            self.stop()
        shutil.rmtree(self.folder)


class Redis:
    def __init__(self):
        if not shutil.which("redis-server"):
            pytest.skip("redis-server is not on PATH")
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def __enter__(self):
        self.start()
        return self

    def start(self):
        """Always empty."""
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        wait_for(lambda: listening(self.port), "Redis")

    def stop(self):
        self.process.kill()
        self.process.wait()

    def __exit__(self, *fault):
        self.stop()


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


if __name__ == "__main__":
    with Postgres(*DISPOSABLE) as postgres, Redis() as redis:
        servers = {"DATABASE_URL": postgres.url, "REDIS_URL": redis.url}
        sys.exit(subprocess.run(sys.argv[1:], env=os.environ | servers).returncode)
