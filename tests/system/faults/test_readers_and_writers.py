import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from html.parser import HTMLParser

import pytest
import requests
from django.conf import settings

from registry.core.changes import _LOCK
from tests.support.installation import wait_for
from tests.support.world import PASSWORD
from tests.system.faults.deployment import unit_command

SET_UP = """
from allauth.account.forms import default_token_generator
from allauth.account.utils import user_pk_to_url_str
from titles.api_access.tokens import create_organiser_token
from tests.support.world import World
sender = World().sender
print(create_organiser_token(sender, sender.user.person, name="Test"))
print(f"{user_pk_to_url_str(sender.user)}-{default_token_generator.make_token(sender.user)}")
"""
EVENT = {"name": "Open", "kind": "pairs", "boards": 18, "starts_at": "2099-01-01T19:00", "ends_at": "2099-01-01T21:00"}
ABOUT = 'Pairs & "teams" <b>'


@contextmanager
def write_lock(installation):
    if url := installation.environment.get("DATABASE_URL"):
        import psycopg

        holder = psycopg.connect(url)
        holder.execute(f"SELECT pg_advisory_xact_lock({_LOCK})")
        holder.execute("LOCK django_session, wbfpoints_cache, registry_token IN EXCLUSIVE MODE")
    else:
        holder = sqlite3.connect(installation.data / "wbfpoints.sqlite3", isolation_level=None, timeout=60)
        holder.execute("BEGIN IMMEDIATE")
    with closing(holder):
        yield


def hidden_fields(page):
    found, parser = {}, HTMLParser()
    parser.handle_starttag = lambda tag, pairs: (
        tag == "input" and found.update({dict(pairs)["name"]: dict(pairs)["value"]})
    )
    parser.feed(page.text)
    return found


@pytest.mark.server
def test_writers_are_turned_away_with_nothing_saved_while_pages_are_served(installation):
    wait = 3
    installation.environment["WBFPOINTS_WAIT_SECONDS"] = str(wait)
    token, reset_link = installation.python(SET_UP).split()
    url, bearer, csrf = installation.serve().url, {"Authorization": f"Bearer {token}"}, "x" * 32

    def send(method, path, **more):
        with requests.Session() as session:
            session.trust_env = False
            return session.request(method, url + path, cookies={"csrftoken": csrf}, timeout=60, **more)

    def post(path, **typed):
        return send("POST", path, data={"csrfmiddlewaretoken": csrf, **typed})

    def apply(name):
        return post("/apply/", name=name, time_zone="UTC", contact="Made Up", email="a@example.org", about=ABOUT)

    assert [send("GET", path).status_code for path in ("/apply/", "/rankings/")] == [200, 200]
    with ThreadPoolExecutor(30) as threads, write_lock(installation):
        command = installation.start("start_year", "2020-01-01")
        writers = [threads.submit(apply, f"Club {n}") for n in range(settings.WEB_THREADS + 4)]
        wait_for(lambda: sum(not writer.done() for writer in writers) <= settings.MOST_WRITERS, "the refusals")
        assert send("GET", "/rankings/").status_code == 200
        assert send("GET", "/api/v1/events", headers=bearer).status_code == 200
        pages = [writer.result() for writer in writers]
        assert sum(page.elapsed.total_seconds() >= wait for page in pages) >= 1
        api, sign_in, session = threads.map(
            lambda step: step(),
            (
                lambda: send("POST", "/api/v1/events", headers=bearer, json=EVENT),
                lambda: post("/accounts/login/", login="one@example.org", password=PASSWORD),
                lambda: send("GET", f"/accounts/password/reset/key/{reset_link}/"),
            ),
        )
        assert command.poll() is None
    assert {(page.status_code, page.headers["Retry-After"]) for page in (*pages, api, sign_in, session)} == {(503, "5")}
    assert api.json()["code"] == "busy"
    assert "reload this page" in sign_in.text
    assert PASSWORD not in sign_in.text
    assert command.wait(60) == 0
    assert installation.sql("SELECT name FROM registry_application UNION SELECT name FROM registry_event") == []

    assert "has not been saved" in pages[0].text
    assert send("POST", "/apply/", data=hidden_fields(pages[0])).status_code == 200
    assert installation.sql("SELECT name, about FROM registry_application") == [("Club 0", ABOUT)]

    def use_is_noted():  # a sweep may be in the way of one request
        assert send("GET", "/api/v1/events", headers=bearer).status_code == 200
        return installation.sql("SELECT count(*) FROM registry_token WHERE used_at IS NOT NULL") == [(1,)]

    wait_for(use_is_noted, "the token's use")
    assert "Traceback" not in installation.server.log.read_text()


def test_both_servers_have_threads_left_for_pages():
    command = unit_command("web", "ExecStart", 8000)
    threads = int(command[command.index("--threads") + 1])
    assert threads == settings.WEB_THREADS > settings.MOST_WRITERS + settings.MOST_DOWNLOADS
