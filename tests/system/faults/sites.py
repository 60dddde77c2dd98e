"""The two ways to run a site, as named processes that a test can kill and start again."""

import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import requests

from tests.support.installation import QUICK, Installation, free_port, rows, wait_for
from tests.support.mail import MailServer
from tests.support.services import Redis, listening
from tests.system.faults.deployment import (
    caddy_command,
    example_environment,
    make_certificate,
    nginx_command,
    unit_command,
)
from tests.system.faults.visitors import Visitor

PEOPLE = """
from registry.core import clock
from titles.api_access import tokens
from tests.support.world import DAY, World
world = World()
event = world.notify(str(clock.today() - 2 * DAY), name="Trusted", event_id="Trusted")
print(tokens.create_organiser_token(world.sender, world.sender.user.person, name="Test"), event.end_date)
"""
PASSWORDS = {"database": "made-up-database-word", "redis": "made-up-redis-word", "mail": "made-up-mail-word"}


class Site(Installation):
    postgres = redis = None
    certificate = True

    def __init__(self, folder, **environment):
        quick = {"WBFPOINTS_SWEEP_SECONDS": "1", "WBFPOINTS_LEASE_SECONDS": "2", "WBFPOINTS_API_RATE": "100000"}
        super().__init__(folder, **environment | quick, DJANGO_SETTINGS_MODULE=QUICK)
        self.environment.pop("PYTHONDONTWRITEBYTECODE", None)  # dozens of processes start
        self.running, self.posted, self.years = {}, [], []

    def launch(self, name, command=None, **environment):
        with (self.folder / f"{name}.out").open("a") as out, (self.folder / f"{name}.err").open("a") as err:
            self.running[name] = subprocess.Popen(
                command or self.command(name),
                env=self.environment | {"PGAPPNAME": name} | environment,
                cwd=self.folder,
                stdout=out,
                stderr=err,
                start_new_session=True,
            )
        self.processes.append(self.running[name])
        return self.running[name]

    @contextmanager
    def with_mail_server(self):
        """Before any process starts."""
        make_certificate(self.folder)
        with MailServer(self.folder, PASSWORDS["mail"]) as self.mail:
            self.environment["EMAIL_URL"] = f"smtp+tls://user:{PASSWORDS['mail']}@127.0.0.1:{self.mail.port}"
            self.environment["SSL_CERT_FILE"] = str(self.folder / "fullchain.pem")
            yield

    def crash(self, name):
        self.kill(self.running[name])

    def revive(self):
        for name in self.names:
            if name not in self.running or self.running[name].poll() is not None:
                self.launch(name)
        wait_for(self._healthy, "the site")

    def _healthy(self):
        assert self.running["web"].poll() is None, self.logs()
        try:
            return Visitor(self).get("/healthz").ok
        except requests.RequestException:
            return False

    def logs(self):
        return "".join(path.read_text() for kind in ("out", "err", "log") for path in self.folder.glob(f"*.{kind}"))

    def add_people(self):
        self.token, self.notified_day = self.python(PEOPLE).split()
        self.secretary = Visitor(self).sign_in("secretary@example.org")
        self.organiser = Visitor(self).sign_in("one@example.org")

    def count(self, where):
        return self.sql(f"SELECT count(*) FROM {where}")[0][0]

    def next_year(self):
        self.years.append(f"2021-{len(self.years) + 1:02}-01")
        return self.years[-1]

    def post(self, result):
        self.secretary.approval(self.organiser.submit(result))()
        self.posted.append(result)

    def check(self):
        """Waiting work finishes unaided, what was acknowledged is there once, and `verify` passes."""
        wait_for(lambda: not self.count("registry_job WHERE kind = 'year-start' AND status <> 'done'"), "the jobs")
        assert self.count("registry_action WHERE verb = 'year.applied'") == len(self.years)
        found = self.sql(
            "SELECT name, s.status, s.points - (SELECT sum(amount) FROM titles_entry WHERE submission_id = s.id)"
            " FROM registry_submission s JOIN registry_event e ON e.id = s.event_id WHERE name NOT LIKE 'Loaded%'"
        )
        assert sorted(found) == sorted((result.name, "posted", 0) for result in self.posted)
        # The job does what the command does, without a new process, and shows that a worker is still working.
        wait_for(lambda: not self.count("registry_job WHERE kind = 'verify' AND status <> 'done'"), "an earlier check")
        self.sql("UPDATE registry_installation SET verified_at = NULL")
        self.secretary.post("/admin/registry/installation/1/verify/")
        wait_for(lambda: self.count("registry_installation WHERE verified_at IS NOT NULL"), "the check")
        assert "They agree" in self.secretary.get("/admin/registry/installation/").text


def standings(installation):
    """Without the permanent numbers, which depend on who came first."""
    lines = rows(installation.run("standings").stdout)
    return {line["accounts"]: (line["balance"], line["title"]) for line in lines if line["accounts"].startswith("ONE:")}


class OneProcess(Site):
    names = ("web",)

    def __init__(self, folder):
        super().__init__(folder)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"

    def command(self, name):
        return [sys.executable, "-m", "wbfpoints", "serve", "--port", str(self.port)]


class BehindCaddy(Site):
    """As docs/deployment.md has it."""

    names = ("web", "caddy")

    def __init__(self, folder):
        self.port, public = free_port(), free_port()
        self.url, self.certificate = f"https://127.0.0.1:{public}", str(folder / "caddy/pki/authorities/local/root.crt")
        self.caddy = caddy_command(folder, public, self.port)
        ours = {"WBFPOINTS_URL": self.url, "WBFPOINTS_DATA": str(folder / "data")}
        super().__init__(folder, **example_environment("small/wbfpoints.env") | ours)

    def command(self, name):
        return self.caddy if name == "caddy" else unit_command("small", "ExecStart", self.port)

    def _healthy(self):
        assert self.running["caddy"].poll() is None, self.logs()
        return Path(self.certificate).exists() and super()._healthy()


class RedisWithPassword(Redis):
    def start(self):
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", "", "--requirepass", PASSWORDS["redis"]]
        self.process = subprocess.Popen(["redis-server", *options], stdout=subprocess.DEVNULL)
        wait_for(lambda: listening(self.port), "Redis")


class Servers(Site):
    """As docs/deployment-large.md has it."""

    names = ("web", "worker@1", "worker@2", "mail", "beat", "nginx")

    def __init__(self, folder, postgres, redis):
        self.postgres, self.redis, self.port, public = postgres, redis, free_port(), free_port()
        self.url, self.certificate = f"https://127.0.0.1:{public}", str(folder / "fullchain.pem")
        self.nginx = nginx_command(folder, public, self.port)
        ours = {
            "WBFPOINTS_URL": self.url,
            "WBFPOINTS_DATA": str(folder / "data"),
            "WBFPOINTS_UPLOADS": str(folder / "data/uploads"),
            "DATABASE_URL": postgres.url.replace("@", f":{PASSWORDS['database']}@"),
            "REDIS_URL": redis.url.replace("//", f"//:{PASSWORDS['redis']}@"),
            "EMAIL_URL": f"smtp://user:{PASSWORDS['mail']}@127.0.0.1:{free_port()}",
        }
        super().__init__(folder, **example_environment() | ours)

    def command(self, name):
        return self.nginx if name == "nginx" else unit_command(name, "ExecStart", self.port)

    @contextmanager
    def holding(self, statement):
        import psycopg

        with closing(psycopg.connect(self.postgres.url, autocommit=True)) as connection:
            connection.execute(statement)
            yield

    def waiting_for_locks(self, name):
        return self.count(f"pg_stat_activity WHERE wait_event_type = 'Lock' AND application_name = '{name}'")

    def prepare_together(self):
        """Each unit's first step, as if on machines of their own. Returns how each ended."""
        started = [
            self.launch(
                f"prepare-{name}", unit_command(name, "ExecStartPre", 0), WBFPOINTS_DATA=str(self.folder / name)
            )
            for name in ("web", "worker@1", "beat")
        ]
        return [process.wait(120) for process in started]
