"""The small site of docs/deployment.md, run from its own files."""

import ssl
from contextlib import closing
from http.client import HTTPSConnection
from urllib.parse import urlencode, urlsplit

import pytest
import requests

from tests.support.world import PASSWORD
from tests.system.faults.sites import BehindCaddy
from tests.system.faults.visitors import Visitor

pytestmark = [pytest.mark.server, pytest.mark.sqlite_is_enough]


def write_in(site, token, *, address, claims):
    """The status of a query that is sent from one loopback address, and claims to come from another."""
    letter = {"kind": "missing", "about": claims, "text": "My points?", "name": "Vi", "email": "vi@example.org"}
    headers = {
        "Content-Type": "application/x-www-form-urlencoded",
        "Origin": site.url,
        "Cookie": f"csrftoken={token}",
        "X-CSRFToken": token,
        "X-Forwarded-For": claims,
    }
    trusting = ssl.create_default_context(cafile=site.certificate)
    with closing(HTTPSConnection(urlsplit(site.url).netloc, source_address=(address, 0), context=trusting)) as line:
        line.request("POST", "/contact/write/", urlencode(letter), headers)
        return line.getresponse().status


def test_one_service_behind_caddy(tmp_path, migrated_on_sqlite):
    with closing(BehindCaddy(tmp_path)) as site:
        site.copy_sqlite_file(migrated_on_sqlite)
        link, secretary = site.run("prepare").stdout.strip(), Visitor(site)
        site.revive()

        # The link outlives a start of the service, and a form from another site is refused.
        assert secretary.get(link).cookies.get_dict().keys() == {"csrftoken"}
        token = secretary.cookies["csrftoken"]
        with pytest.raises(requests.HTTPError, match="403"):
            secretary.request("POST", link, {"X-CSRFToken": token, "Origin": "https://other.example.org"})
        desk = secretary.post(link, name="First", email="first@example.org", password=PASSWORD, again=PASSWORD)
        assert desk.url == f"{site.url}/admin/"
        assert "max-age" in desk.headers["Strict-Transport-Security"]
        secure = {cookie.name for cookie in desk.history[0].cookies if cookie.secure}
        assert secure >= {"csrftoken", "sessionid"}
        assert secretary.get("/static/css/desk.css").headers["Content-Type"].startswith("text/css")

        # Five a day from one address, whatever it claims.
        statuses = [write_in(site, token, address="127.0.0.2", claims=f"192.0.2.{n}") for n in range(6)]
        assert statuses == [302] * 5 + [429]
        assert write_in(site, token, address="127.0.0.3", claims="127.0.0.2") == 302

        # An upload larger than any zip of past results reaches the site, whose form then refuses it.
        page = secretary.post("/admin/registry/player/take-over/", files={"file": ("past.zip", bytes(201 << 20))})
        assert "This file is over" in page.text

        site.running["web"].terminate()
        assert site.running["web"].wait(30) == 0
        for secret in (link, *(link.replace("/invitation/", start) for start in ("/me/claim/", "/me/mail/stop/"))):
            with pytest.raises(requests.HTTPError, match="502"):
                secretary.request("GET", secret, {"Referer": secret})
        site.revive()
        assert secretary.get("/admin/").url == desk.url
        assert "connection refused" in site.logs()
        assert link.split("/")[-2] not in site.logs()
