"""Whatever a write holds is used, or the write is refused."""

import copy
import json
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from registry.models import Action, Submission
from tests.support.parts import FIRST, SECOND
from tests.support.players import sign_in_for
from tests.support.world import FOUR_PAIRS, rolled_back, table
from titles.claims.services import ask
from wbfpoints.api import api

TIMES = {"starts_at": "2026-07-01T19:00", "ends_at": "2026-07-01T22:00"}
NOTIFIED = {"name": "Open", "kind": "pairs", "boards": 18}
FACTS = {"event": "Other", "end_date": "2026-05-20", "kind": "pairs", "boards": 18}
RESULT = FACTS | {"entrants": [{"place": n, "players": [{"id": f"a{n}"}, {"id": f"b{n}"}]} for n in (1, 2)]}
GAME = {"game": "G1", "played_at": "2026-05-20T19:30:00Z", "kind": "regular"}
GAMES = b"game,played_at,kind,player,place\n" + b"".join(
    b"G1,2026-05-20T19:30:00Z,regular,p%d,%d\n" % (n, n) for n in (1, 2, 3)
)
# A good request for each write: its JSON, or its file.
GOOD = {
    "/events": NOTIFIED | TIMES,
    "/events/{id}/move": TIMES,
    "/events/{id}/cancel": {"reason": "Snow"},
    "/events/{id}/describe": {"description": "All welcome"},
    "/series/{id}/describe": {"entry_url": "https://example.org/"},
    "/unnotified-events": NOTIFIED | {"end_date": "2026-05-20"},
    "/events/{id}/parts": {"boards": 9, "entrants": RESULT["entrants"]},
    "/events/{id}/parts/file": table("w x", "y z", boards=9),
    "/events/{id}/parts/posted": None,
    "/events/{id}/parts/{part}/replace": {"boards": 9, "entrants": RESULT["entrants"]},
    "/events/{id}/parts/{part}/replace-file": table("w x", "y z", boards=9),
    "/events/{id}/parts/{part}/remove": {},
    "/events/{id}/plan": {"method": "stages"},
    "/events/{id}/plan/answers": None,
    "/events/{id}/check": {"afresh": True},
    "/events/{id}/submit": {"afresh": True},
    "/series": NOTIFIED | {"times": ["19:00"], "minutes": 60, "first_day": "2026-07-01", "last_day": "2026-07-03"},
    "/results": RESULT,
    "/results/check": RESULT,
    "/results/file": table("w x", "y z", **FACTS),
    "/results/check-file": table("w x", "y z", **FACTS),
    "/results/{id}/answers": None,  # taken from the question that the result raises
    "/results/{id}/withdraw": {"reason": "A slip"},
    "/accounts/lookup": {"ids": ["a"]},
    "/roster": {"players": [{"id": "a", "name": "Made Up"}]},
    "/roster/file": b"id,name\na,Made Up\n",
    "/requests": {"kind": "hide", "player_id": "a", "reason": "Asked"},
    "/claim-links": {"player_id": "a"},
    "/claims/{id}/answer": {"confirmed": True},
    "/wizard/games": {"games": [GAME | {"players": [{"player": f"p{n}", "place": n} for n in (1, 2, 3)]}]},
    "/wizard/games/file": GAMES,
}


def writes():
    paths = api.get_openapi_schema()["paths"]
    return {path.removeprefix("/api/v1"): one for path in paths for how, one in paths[path].items() if how != "get"}


def objects_in(value):
    if isinstance(value, dict):
        yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from objects_in(inner)


def spoilt_json(good):
    """With an unknown field in each object in turn, and then with a field twice."""
    for number in range(len(list(objects_in(good)))):
        spoilt = list(objects_in(body := copy.deepcopy(good)))[number]
        spoilt["dry_run"], (name, value) = True, next(iter(spoilt.items()), ("dry_run", True))
        yield json.dumps(body), "dry_run"
        if name != "dry_run":  # or the object was empty
            yield json.dumps(body).replace('"dry_run": true', json.dumps({name: value})[1:-1]), name


def form(data, **more):
    return {"file": SimpleUploadedFile("r.csv", data), **more}


def spoilt_forms(good, fields):
    yield form(good, dry_run="true"), "form.dry_run"
    yield form(good, dry_run=""), "form.dry_run"
    yield form(good, second=SimpleUploadedFile("s.csv", good)), "form.second"
    yield {"file": [SimpleUploadedFile(name, good) for name in ("r.csv", "s.csv")]}, "form.file"
    yield {"file": [SimpleUploadedFile("r.csv", good), "text"]}, "form.file"
    if "boards" in fields:
        yield form(good, boards=[10, 18]), "form.boards"
        yield form(good, boards=SimpleUploadedFile("boards", b"10")), "form.boards"


@pytest.mark.slow
def test_every_write_refuses_what_it_would_not_use(world):
    assert set(writes()) == set(GOOD)
    ids = {
        "events": world.notify("2026-06-20").pk,
        "series": world.series(name="Weekly", weekdays=[2]).pk,
        "claims": ask(sign_in_for(), world.organiser, player_ref="a", text="Me").pk,
        "results": world.send(world.notify(), table(*FOUR_PAIRS, boards=10)).pk,
    }
    organiser, wizard = world.api_client(world.sender), world.api_client(world.join("w@example.org", role="wizard"))
    [asked] = organiser.get(f"/api/v1/results/{ids['results']}").json()["questions"]
    assert asked["for_secretary"] is False
    in_parts = world.notify()
    for data in (FIRST, SECOND.replace(b"d,Name d", b"x,Name x")):
        world.add_part(in_parts, data)
    world.send_parts(in_parts, "sessions")
    [of_plan] = organiser.get(f"/api/v1/events/{in_parts.pk}/parts").json()["questions"]
    found = {
        "/results/{id}/answers": {"answers": {asked["key"]: asked["answers"][0]["value"]}},
        "/events/{id}/plan/answers": {"answers": {of_plan["key"]: of_plan["answers"][0]["value"]}},
        "/events/{id}/parts/posted": {"event": world.post().event_id},
    }
    actions = Action.objects.count()
    for path, operation in writes().items():
        good, part = found.get(path, GOOD[path]), path.split("/")[1]
        pk = in_parts.pk if re.match(r"/events/{id}/(parts|plan|check|submit)", path) else ids.get(part)
        client, url = wizard if part == "wizard" else organiser, "/api/v1" + path.format(id=pk, part=1)

        def send(body, query="", client=client, url=url):
            return client.post(url + query, body, *(["application/json"] if isinstance(body, str) else []))

        def whole(good=good):
            return form(good) if isinstance(good, bytes) else json.dumps(good)

        [content] = operation["requestBody"]["content"].values()
        bodies = spoilt_forms(good, content["schema"]["properties"]) if isinstance(good, bytes) else spoilt_json(good)
        answers = [(send(body), named) for body, named in bodies]
        for query, name in (("?dry_run=true&board=10", "board"), ("?boards=10", "boards"), ("?dry_run", "dry_run")):
            answers.append((send(whole(), query), f"query.{name}"))
        for answer, named in answers:
            assert (answer.status_code, answer.json()["code"]) == (422, "request-invalid"), (path, named)
            assert named in json.dumps(answer.json()["findings"]), path
        assert Action.objects.count() == actions, path
        with rolled_back():
            assert send(whole()).status_code in (200, 201), path


def test_no_object_in_a_writes_schema_takes_unknown_fields():
    """Also those that the good requests leave out."""
    shapes = api.get_openapi_schema()["components"]["schemas"]
    bodies = [operation["requestBody"]["content"].get("application/json") for operation in writes().values()]
    names = [found["$ref"].split("/")[-1] for found in objects_in(bodies) if "$ref" in found]
    for name in names:
        names += {found["$ref"].split("/")[-1] for found in objects_in(shapes[name]) if "$ref" in found} - set(names)
    assert {"PlayerIn", "SeatIn"} <= set(names)
    assert [n for n in names if "properties" in shapes[n] and shapes[n].get("additionalProperties", True)] == []


def test_a_result_is_not_both_notified_and_unnotified(world):
    client, both = world.api_client(world.sender), {"notified": world.notify().pk, "unnotified": True}
    assert client.post("/api/v1/results", RESULT | both, "application/json").status_code == 422
    assert client.post("/api/v1/results/file", form(table(*FOUR_PAIRS), **both)).status_code == 422


@pytest.mark.parametrize(
    ("path", "body", "named"),
    [
        ("events?day=2026-05-30", "", []),
        ("events?result=returned", "", ["query.result"]),
        ("events?day=2026-05-29&day=2026-05-30", "", ["query.day"]),
        ("changes", '{"cursor": 5}', ["body"]),
        ("rankings?contry=POL", "", ["query.contry"]),
    ],
)
def test_a_read_is_answered_and_names_what_it_ignored(world, path, body, named):
    answer = world.api_client(world.sender).generic("GET", f"/api/v1/{path}", body)
    assert (answer.status_code, [one["where"] for one in answer.json().get("warnings", ())]) == (200, named)


@pytest.fixture(params=["file", "JSON"])
def send(request, world):
    client, event = world.api_client(world.sender), world.notify()

    def send(key, winner="a", **options):
        headers, options = {"Idempotency-Key": key} if key else {}, {"notified": event.pk, **options}
        if request.param == "file":
            answer = client.post("/api/v1/results/file", form(table(f"{winner} b", "c d"), **options), headers=headers)
        else:
            pairs = enumerate(((winner, "b"), "cd"), 1)
            entrants = [{"place": place, "players": [{"id": who} for who in pair]} for place, pair in pairs]
            answer = client.post(
                "/api/v1/results", {"entrants": entrants, **options}, "application/json", headers=headers
            )
        return answer.status_code, answer.json().get("version") or answer.json()["code"]

    return send


@pytest.mark.parametrize("had_it", [False, True])
def test_a_key_stands_for_one_request_and_its_first_answer(world, send, had_it):
    if had_it:
        send("")
    assert send("k") == (200 if had_it else 201, 1)
    others = ({"boards": 10}, {"afresh": True}, {"notified": world.notify().pk}, {"winner": "z"})
    assert [send("k", **other) for other in others] == [(409, "key-reused")] * 4
    assert send("next", "z") == (201, 2)
    assert send("k") == (200, 1)
    assert list(Submission.objects.order_by("pk").values_list("status", flat=True)) == ["replaced", "waiting"]


def test_a_refused_request_does_not_use_up_its_key(send):
    assert [send("k", "c"), send("k")] == [(422, "result-invalid"), (201, 1)]
