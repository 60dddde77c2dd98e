import re
import threading

from django.conf import settings

from registry.web import downloads
from registry.web.downloads import _making
from titles.editions.services import draft, publish_edition

DOWNLOADS = [
    *("/titles.csv", "/titles.xlsx", "/rankings.csv", "/rankings.xlsx", "/editions/1.pdf", "/editions/1.csv"),
    *("/wizard/scores.csv", "/wizard/tournaments.csv", "/wizard/levels.csv"),
    *("/races.csv", "/countries/POL/month.csv?month=2026-05"),
]
CLOSED = [
    "/contact/write/",
    "/wizard/sign-in/",
    "/healthz/deep",
    "/players/1/wobm.pdf",
    "/rankings/?country=POL",
    "/rankings/?page=2&country=POL",
    "/language/fr/?next=/",
]
OPEN = ["/", "/rankings/", "/rankings/?page=2", "/players/1/", "/organisers/", "/editions/1/", "/static/css/site.css"]
OPEN += ["/players/1/card.png?v=1f", "/check/1-WOTP/", "/check/1-WOTP/card.png?v=1f"]
OPEN += ["/races/", "/countries/POL/"]


def allowed(robots, path):
    """As RFC 9309 has it: the longest rule that matches decides."""
    rules = re.findall(r"^(Allow|Disallow): (.*)", robots, re.MULTILINE)
    matching = [
        (len(rule), kind == "Allow") for kind, rule in rules if re.match(re.escape(rule).replace(r"\*", ".*"), path)
    ]
    return max(matching, default=(0, True))[1]


def test_robots_are_kept_off_exports_filters_and_certificates(client):
    robots = client.get("/robots.txt")
    assert robots["Content-Type"] == "text/plain"
    assert [path for path in DOWNLOADS + CLOSED + OPEN if allowed(robots.text, path)] == OPEN


def test_every_public_download_waits_its_turn_and_gives_its_place_back(world, client, monkeypatch):
    world.give("a", 500)
    publish_edition(world.secretary, year_start=None, seen=draft(None).fingerprint)  # its PDF is not made yet
    monkeypatch.setattr(downloads, "WAIT_SECONDS", 0)
    with _making:
        answers = [client.get(path) for path in DOWNLOADS]
        assert client.get("/rankings/").status_code == 200
    assert {(answer.status_code, answer["Retry-After"]) for answer in answers} == {(429, "60")}
    # None of these is read, as by a slow visitor, and some fail.
    for _ in range(settings.MOST_DOWNLOADS):
        assert [client.get(path).status_code for path in ("/titles.csv", "/editions/2.csv")] == [200, 404]


def test_a_download_is_refused_at_once_when_the_queue_is_full(db, client, monkeypatch):
    monkeypatch.setattr(downloads, "_places", threading.Semaphore(0))
    assert client.get("/titles.csv").status_code == 429
