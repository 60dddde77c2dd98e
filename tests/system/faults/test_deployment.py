import logging
import re
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
import requests

from tests.support.installation import wait_for
from tests.system.faults.deployment import DEPLOY, UNITS, program, unit_command
from tests.system.faults.sites import PASSWORDS, OneProcess
from tests.system.faults.visitors import Visitor
from wbfpoints.logs import WithoutSecrets

pytestmark = pytest.mark.xdist_group("faults")


def test_the_link_that_prepare_prints_makes_the_first_secretary_over_https(servers):
    assert servers.first_page.url == f"{servers.url}/admin/"
    assert "max-age" in servers.first_page.headers["Strict-Transport-Security"]
    assert Visitor(servers).get("/static/admin/css/base.css").ok
    assert servers.run("prepare").stdout == ""


def test_djangos_deployment_check_is_clean(servers):
    assert "no issues (0 silenced)" in servers.run("check", "--deploy", "--fail-level", "DEBUG").stdout


def test_systemd_accepts_the_units(tmp_path):
    for unit in UNITS.values():
        text = (DEPLOY / unit).read_text().replace("/opt/wbfpoints/.venv/bin", str(Path(sys.executable).parent))
        (tmp_path / Path(unit).name).write_text(text)
    done = subprocess.run([program("systemd-analyze"), "verify", *tmp_path.iterdir()], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "wbfpoints" not in done.stderr


@pytest.mark.parametrize("name", ["worker@1", "beat"])
def test_a_separate_process_refuses_a_broker_that_only_it_could_see(tmp_path, name):
    with closing(OneProcess(tmp_path)) as site:
        assert site.launch(name, unit_command(name, "ExecStart", 0)).wait(60) == 1
        assert "needs REDIS_URL" in site.logs()


def test_logs_go_to_standard_output_and_no_failure_puts_a_secret_in_them(servers):
    site, reset = servers, "1-made-up-reset-token"
    links = (site.first_link, f"/accounts/password/reset/key/{reset}/")
    # A claim link passes through the sign-in page, in its query.
    players = [f"{start}{reset}/" for start in ("/me/claim/", "/me/mail/stop/", "/me/?next=/me/claim/")]
    # A browser would otherwise send the link as the referrer of its next requests.
    assert Visitor(site).get(links[1]).headers["Referrer-Policy"] == "strict-origin"
    site.sql("ALTER TABLE registry_invitation RENAME TO away")
    try:
        with pytest.raises(requests.HTTPError, match="500"):
            Visitor(site).get(site.first_link)
    finally:
        site.sql("ALTER TABLE away RENAME TO registry_invitation")
    site.crash("web")
    for link in (*links, *players, "/rules/"):
        with pytest.raises(requests.HTTPError, match="502"):
            Visitor(site).get(link)
    site.revive()

    said = {
        "web.out": "Internal Server Error: /invitation/***/",
        "worker@1.out": "ready",
        "beat.out": "beat: Starting",
        "nginx-access.log": '"GET /accounts/password/reset/key/***" 502',
        "nginx.err": "/rules/",
    }
    wait_for(lambda: all(text in (site.folder / name).read_text() for name, text in said.items()), "the logs", 30)
    for name in ("web", "worker@1", "beat"):
        assert not re.search("INFO|WARNING|ERROR|Traceback", (site.folder / f"{name}.err").read_text())
    key = (site.data / "secret_key").read_text()
    for secret in (site.first_link.split("/")[-2], reset, site.token, key, *PASSWORDS.values()):
        assert secret not in site.logs()


def test_a_traceback_that_quotes_a_password_is_logged_without_it(monkeypatch):
    monkeypatch.setenv("EMAIL_URL", "smtp://me%40example.org:open%2Fsesame@127.0.0.1")
    fault = ValueError("open/sesame, open%2Fsesame, wobp_abc-1 and /accounts/password/reset/key/1-abc/")
    text = WithoutSecrets().format(logging.makeLogRecord({"exc_info": (ValueError, fault, None)}))
    assert text.endswith("ValueError: ***, ***, wobp_*** and /accounts/password/reset/key/***/")


@pytest.mark.parametrize("start", ["/me/claim/", "/me/mail/stop/"])
def test_a_players_link_is_logged_without_its_token(start):
    text = WithoutSecrets().format(logging.makeLogRecord({"msg": f"Internal Server Error: {start}made-up_1/"}))
    assert text.endswith(f"{start}***/")
