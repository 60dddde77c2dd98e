"""Processor time and queries of each address that `added.txt` names, just after a change. Run as `work` is.

It leaves records behind, so give it a copy of a site.
"""
# ruff: noqa: E402 - Django must be set up before its models are imported

import datetime as dt
import gc
import json
import sys
import time
from copy import deepcopy
from functools import partial
from pathlib import Path

import django
from django.conf import settings

django.setup()

from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from lxml import html

from registry.core import clock
from registry.core.changes import Actor
from registry.models import Account, Action, Organiser
from registry.scoring.plan import Plan, read_method
from tests.bench import data
from tests.support.parts import FIRST
from tests.support.players import client_of
from tests.support.routes import OWNER, PLAYER, ROUTES, SECRETARY, STRANGER
from tests.support.world import NOW, World, rolled_back
from tests.web.test_every_url_and_role import API_BODIES, one_of_each
from titles.results.parts import set_plan

PART = {
    "entrants": [{"place": n + 1, "players": [{"id": f"u{2 * n + 1}"}, {"id": f"u{2 * n + 2}"}]} for n in range(14)]
}
BODIES = API_BODIES | {
    **dict.fromkeys(("api:add_part", "api:replace_part"), PART),
    **{f"api:describe_{kind}": {"description": "All are welcome"} for kind in ("event", "series")},
    "api:name_unnotified_event": {"name": "Late", "end_date": "2026-05-20", "kind": "pairs", "boards": 18},
    "api:make_claim_link": {"player_id": "u2"},
}
QUERIES = {"country-month": "?month=2025-07", "races": "?year=2024-10-21", "races-csv": "?year=2024-10-21"}
QUERIES |= {"review": "?year=2023-08-20"}
TYPED = {"date": "2026-05-20", "datetime-local": "2026-05-30T23:00", "number": "2", "email": "new@example.org"}


def is_page(answer):
    return answer.status_code == 200 and "html" in answer["Content-Type"]


def filled_in(page):
    """What a browser would send of the page's last form, with something in each field that needs it."""
    forms = is_page(page) and html.fromstring(page.text).xpath(
        "//*[self::main or @id='content']//form[@method='post'][not(@action) or @action='']"
    )
    if not forms:
        return None
    values = dict(forms[-1].form_values())
    for field in forms[-1].xpath(".//*[@required or @name='reason']"):
        offered = [value for value in field.xpath("./option/@value | self::*[@type='radio']/@value") if value]
        if not values.get(field.name, "").strip():
            values[field.name] = offered[0] if offered else TYPED.get(field.get("type"), "Because")
    return values


def measured(work, client):
    """The quicker of two runs, each undone: its milliseconds and queries, and its answer."""
    runs, cookies = [], deepcopy(client.cookies)
    for _ in range(2):
        with rolled_back():
            change = Action.objects.last()  # which outdates what is kept until the next change
            change.pk, change.at = None, dt.datetime.now(dt.UTC)
            change.save(force_insert=True)
            connection.queries_log.clear()
            with CaptureQueriesContext(connection) as queries:
                start = time.process_time()
                answer = work()
                if getattr(answer, "streaming", False):
                    list(answer.streaming_content)
                runs.append((1000 * (time.process_time() - start), len(queries)))
        client.cookies = deepcopy(cookies)
    return min(runs), answer


def scene_and_clients():
    """The scene of the test of every URL, but its player is a regular, and 600 events are to come."""
    world = World.__new__(World)
    world.secretary, world.sender = (
        Actor.of(User.objects.get(username=f"{name}@example.org")) for name in ("secretary", "one")
    )
    world.organiser = Organiser.objects.get(code="ONE")
    scene, regular = one_of_each(world), Account.objects.get(pk=data.REGULARS[2])
    scene["sign_in"].claims.create(account=regular, proof=scene["claim"].proof, proved_at=NOW)
    world.series(name="Hourly", times=[dt.time(hour) for hour in range(20)], last_day=dt.date(2026, 7, 1))
    scene |= {"other": scene["player"], "player": regular.player, "request": world.ask("hide", regular.player_ref)}
    scene["unclaimed"] = data.REGULARS[0]
    set_plan(world.sender, scene["two_sessions"], Plan(read_method("sessions")[0], ((1,), (2,)), 0))
    clients = {STRANGER: Client(), PLAYER: client_of(scene["sign_in"]), OWNER: world.api_client(world.sender)}
    return scene, clients | {SECRETARY: world.client(world.secretary)}


def requests(name, scene, clients):
    """The page and then its form sent, which at the desk is the preview; or the call."""
    allowed, arguments = ROUTES[name]
    role = PLAYER if name == "me:home" else next(role for role in clients if role in allowed)
    client, keys = clients[role], "player other" if name == "me:link" else arguments or ""
    if name == "me:claim-player":
        keys = "unclaimed"
    if "part" in name or "plan" in name:
        keys = keys.replace("event", "two_sessions")
    url = reverse(name, args=[getattr(scene[key], "pk", scene[key]) for key in keys.split()]) + QUERIES.get(name, "")
    figures, page = measured(partial(client.get, url), client)
    if page.status_code != 405 and name not in BODIES.keys() - {"api:list_parts"}:
        yield name, figures if page.status_code == 200 else None
    if name.startswith("api:") and "list" not in name:
        bodies = BODIES | {"api:add_posted_part": {"event": scene["posted"].pk}}
        send = partial(client.post, url, bodies.get(name, {}), "application/json")
        if name.endswith("_file"):
            send = lambda: client.post(url, {"file": ContentFile(FIRST.replace(b"60", b"61"), "a.csv")})  # noqa: E731
    elif (values := {} if page.status_code == 405 else filled_in(page)) is not None:
        send = partial(client.post, url, values)
    else:
        return
    figures, answer = measured(send, client)
    refused = answer.status_code >= 400 or (
        is_page(answer) and any(mark in answer.text for mark in ("aria-invalid", "errornote"))
    )
    yield f"{name}, sent", None if refused else figures


def each(_):
    settings.PAGE_CACHE_SECONDS, settings.API_REQUESTS_A_MINUTE, timed = 0, 10**6, {}
    with clock.pretend(NOW):
        scene, clients = scene_and_clients()
        gc.freeze()
        for name in Path(__file__).with_suffix(".txt").read_text().split():
            timed.update(requests(name, scene, clients))
    return {"timed": timed}


if __name__ == "__main__":
    name, argument = sys.argv[1:]
    print(json.dumps(globals()[name](int(argument))))
