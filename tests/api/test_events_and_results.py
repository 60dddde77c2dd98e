import signal

import pytest
from django.core.cache import caches
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from registry.core import clock
from registry.models import Event, Series, Submission, Token
from registry.organisers import services as organisers
from registry.organisers import tokens
from registry.scoring import limits
from registry.signin import people
from tests.support.services import Redis
from tests.support.world import FOUR_PAIRS, HOUR, NOW, table
from titles.models import Entry

EVENT = {
    "name": "Open",
    "kind": "pairs",
    "boards": 18,
    "starts_at": "2026-07-01T19:00",
    "ends_at": "2026-07-01T22:00",
}


def result(*entrants, **facts):
    lineups = enumerate((entrant.split() for entrant in entrants), 1)
    return {
        **facts,
        "entrants": [{"place": n, "players": [{"id": who} for who in ids]} for n, ids in lineups],
    }


@pytest.fixture
def post(world):
    client = world.api_client(world.sender)
    return lambda path, body, **headers: client.post(f"/api/v1/{path}", body, "application/json", headers=headers)


def test_a_retried_notification_makes_one_event_or_series(post):
    series = {"name": "Daily", "kind": "pairs", "boards": 12, "times": ["19:00"], "minutes": 60}
    series |= {"first_day": "2026-07-01", "last_day": "2026-07-03", "special_table": [20, "10.5"]}
    for path, body in (("events", EVENT), ("series", series)):
        first, again = post(path, body), post(path, body)
        assert (first.status_code, again.status_code, first.json()) == (201, 200, again.json())
    assert (Event.objects.count(), Series.objects.get().special_table) == (4, [2000, 1050])
    assert post("events", EVENT | {"boards": 20}).json()["code"] == "event-twice"


def test_a_check_gives_awards_and_keeps_nothing(world, post):
    answer = post("results/check", result(*FOUR_PAIRS, notified=world.notify().pk)).json()
    assert (answer["valid"], [award["points"] for award in answer["awards"]][::2]) == (
        True,
        ["15", "11", "0", "0"],
    )
    assert not Submission.objects.exists()


def test_a_retried_result_never_posts_twice(world, post):
    organisers.set_trust(world.secretary, world.organiser, trusted=True, size=4, reason="Reliable")
    body, key = result(*FOUR_PAIRS, notified=world.notify().pk), {"Idempotency-Key": "one"}
    first = post("results", body, **key)
    assert (first.status_code, first.json()["status"]) == (201, "posted")
    assert post("results", body).status_code == 200
    correction = {**body, **result(*reversed(FOUR_PAIRS))}
    assert post("results", correction).json()["waits_because"] == "It is a correction."
    assert post("results", body, **key).json()["id"] == first.json()["id"]
    assert post("results", correction, **key).status_code == 409
    assert (Entry.objects.count(), Submission.objects.count()) == (4, 2)


def test_errors_are_the_same_coded_findings_as_on_the_web(world):
    event, data = world.notify(), table("a b", "c a")
    form = {"file": SimpleUploadedFile("r.csv", data), "notified": event.pk}
    response = world.api_client(world.sender).post("/api/v1/results/file", form)
    assert response.status_code == 422
    on_web = [(f.code, f.where, f.message) for f in world.examine(data, event).findings]
    assert [(f["code"], f["where"], f["message"]) for f in response.json()["findings"]] == on_web


def test_a_misspelt_field_is_refused(world, post):
    body = result(*FOUR_PAIRS, notified=world.notify().pk)
    body["entrants"][0]["disqualifed"] = True
    assert post("results", body).json()["findings"][0]["where"].endswith("entrants.0.disqualifed")


def test_another_organisers_event_takes_no_result(world, post):
    theirs = world.notify(organiser=world.sanction("TWO"))
    assert post("results", result(*FOUR_PAIRS, notified=theirs.pk)).status_code == 404


def test_a_token_is_shown_once_stored_hashed_and_revocable(world, client):
    pages = world.client(world.sender)
    secret = pages.post("/organiser/tokens/", {"name": "Server"}).context["secret"]
    assert secret not in pages.get("/organiser/tokens/").text
    assert secret not in str(Token.objects.values().get())
    headers = {"Authorization": f"Bearer {secret}"}
    assert client.get("/api/v1/events", headers=headers).status_code == 200
    tokens.revoke_token(world.secretary, Token.objects.get())
    assert client.get("/api/v1/events", headers=headers).status_code == 401


def test_removing_its_owner_revokes_a_token_for_good(world, post):
    people.remove_person(world.secretary, world.sender.user.person)
    world.join("one@example.org", world.organiser)
    assert post("events", EVENT).status_code == 401


def test_too_many_requests_get_429_with_retry_after(world, settings):
    settings.API_REQUESTS_A_MINUTE, client = 2, world.api_client(world.sender)
    responses = [client.get("/api/v1/events") for _ in range(3)]
    assert [response.status_code for response in responses] == [200, 200, 429]
    assert 1 <= int(responses[2]["Retry-After"]) <= 60
    with clock.pretend(NOW + HOUR):
        assert client.get("/api/v1/events").status_code == 200


def test_a_tokens_last_use_is_noted_to_the_minute(world):
    client = world.api_client(world.sender)
    assert Token.objects.get().used_at is None
    for moment in (NOW, NOW + HOUR):
        with clock.pretend(moment.replace(second=30)):
            assert client.get("/api/v1/events").status_code == 200
        assert Token.objects.get().used_at == moment


@pytest.mark.server
def test_requests_are_counted_in_redis_for_every_process_and_without_it_by_each(world, settings, request):
    def statuses(count):
        return [client.get("/api/v1/events").status_code for _ in range(count)]

    request.addfinalizer(caches["process"].clear)
    settings.API_REQUESTS_A_MINUTE, client = 3, world.api_client(world.sender)
    with Redis() as redis:
        settings.REDIS_URL = redis.url
        settings.CACHES = settings.CACHES | {"redis": settings.CACHES["redis"] | {"LOCATION": redis.url}}
        assert statuses(2) == [200, 200]
        caches["process"].clear()  # as in another process
        assert statuses(2) == [200, 429]
        redis.process.send_signal(signal.SIGSTOP)
        try:
            assert statuses(4) == [200, 200, 200, 429]
        finally:
            redis.process.send_signal(signal.SIGCONT)
    caches["process"].clear()
    assert statuses(4) == [200, 200, 200, 429]


@pytest.mark.parametrize(
    ("method", "path", "status", "code"),
    [
        ("GET", "nowhere", 404, "not-found"),
        ("POST", "nowhere", 404, "not-found"),
        ("GET", "events/", 404, "not-found"),
        ("GET", "", 404, "not-found"),
        ("POST", "", 404, "not-found"),
        ("DELETE", "events", 405, "method-not-allowed"),
        ("POST", "openapi.json", 405, "method-not-allowed"),
        ("POST", "docs", 405, "method-not-allowed"),
        ("GET", "titles?q=%00", 400, "request-unreadable"),
    ],
)
def test_an_unknown_address_or_method_is_answered_like_any_error(world, method, path, status, code):
    response = Client(enforce_csrf_checks=True).generic(method, f"/api/v1/{path}")
    answer = response.json()
    assert (response.status_code, answer["code"], answer["findings"]) == (status, code, [])
    assert int(response["Content-Length"]) == len(response.content)
    assert ("GET" in response.get("Allow", "")) == (status == 405)


def test_too_many_files_are_named_as_the_cause(world):
    files = [SimpleUploadedFile(f"{n}.csv", b"x") for n in range(501)]
    response = world.api_client(world.sender).post("/api/v1/results/file", {"file": files})
    assert (response.status_code, response.json()["code"]) == (413, "too-many-files")


def test_json_has_the_cap_on_players_and_is_refused_early_if_far_over(post, monkeypatch):
    def outcome(path, body):
        answer = post(path, body)
        return answer.status_code, [found["code"] for found in answer.json()["findings"] if found["level"] == "error"]

    monkeypatch.setattr(limits, "PLAYERS", 8)
    monkeypatch.setattr(limits, "ENTRANTS", 6)
    facts = {"event": "Open", "end_date": "2026-05-30", "kind": "pairs", "boards": 18}
    assert outcome("results/check", result(*FOUR_PAIRS, **facts)) == (200, [])
    assert outcome("results/check", result(*FOUR_PAIRS, "i", **facts)) == (200, ["too-many-players"])
    assert outcome("results", result(*FOUR_PAIRS, "i", **facts)) == (422, ["too-many-players"])
    for path, name in (("results/check", "entrants"), ("roster", "players")):
        for empty in ({}, []):
            assert outcome(path, {name: [empty] * 70}) == (422, ["too-many-players"])
        assert outcome(path, {name: [dict.fromkeys(range(101), 0)]}) == (422, ["request-invalid"])
