"""An event in parts, as a program sends it."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from registry.models import Action, Submission
from tests.support.world import FOUR_PAIRS, table
from titles.results.corrections import disqualify_entrant

TEAMS = {name: " ".join(f"{name}{n}" for n in range(4)) for name in "abcdef"}


def part(*entrants, scores=(), label="", kind="pairs", boards=18):
    rows = [{"place": n, "players": [{"id": who} for who in one.split()]} for n, one in enumerate(entrants, 1)]
    for row, score in zip(rows, scores, strict=False):
        row["score"] = f"{score}%"
    return {"label": label, "kind": kind, "boards": boards, "entrants": rows}


def teams(names, label=""):
    return part(*map(TEAMS.get, names), label=label, kind="teams", boards=24)


FIRST = part(*FOUR_PAIRS, scores=(60, 52, 48, 40), label="Session 1")
SECOND = part("c d", "e f", "a b", "g h", scores=(62, 51, 46, 41), label="Session 2")
MENDED = part("a b", "c d", "e f", "g h", scores=(56, 54, 49, 41))


class Program:
    def __init__(self, world, event):
        self.client, self.under = world.api_client(world.sender), f"/api/v1/events/{event.pk}"

    def __call__(self, path, body=None, status=200, **headers):
        answer = self.client.post(self.under + path, body or {}, "application/json", headers=headers)
        assert answer.status_code == status, answer.text
        return answer.json()

    def parts(self):
        return self.client.get(self.under + "/parts").json()


@pytest.fixture
def sessions(world):
    call = Program(world, world.notify(boards=36))
    call("/parts", FIRST, 201)
    call("/parts", SECOND, 201)
    call("/plan", {"method": "sessions"})
    return call


def ranked(result):
    return [entrant["players"][0]["id"] for entrant in result["combined"]["entrants"]]


def test_a_championship_is_paid_by_stages_and_a_ruling_outlasts_a_replaced_final(world):
    call = Program(world, world.notify(kind="teams", boards=72))
    assert (call.parts()["parts"], call.parts()["plan"]) == ([], None)
    for names, label in (("abcdef", "Swiss"), ("da", "Semi-final A"), ("bc", "Semi-final B"), ("db", "Final")):
        listed = call("/parts", teams(names, label), 201)
    assert listed["plan"] == {"method": "stages", "best": None, "stages": [[1], [2, 3], [4]]}
    assert listed["proposed_because"]
    checked = call("/check")
    assert not Submission.objects.exists()
    assert call("/submit", status=409)["code"] == "plan-not-set"
    call("/plan", listed["plan"])
    sent = call("/submit", status=201)
    assert (checked["combined"], checked["awards"]) == (sent["combined"], sent["awards"])
    assert [entrant["place"] for entrant in sent["combined"]["entrants"]] == [1, 2, 3, 3, 5, 6]
    assert [(step["part"], step["place"]) for step in sent["combined"]["entrants"][0]["way"]] == [
        (1, 4),
        (2, 1),
        (4, 1),
    ]

    posted = world.approve(Submission.objects.get())
    disqualify_entrant(world.secretary, posted, entrant=5, reason="Ruled")
    assert call("/parts/4/replace", teams("bd"), 201)["parts"][3]["label"] == "Final"
    corrected = call("/submit", status=201)
    assert ranked(corrected)[:2] == ["b0", "d0"]
    assert "f0" not in [award["player_id"] for award in corrected["awards"] if award["place"]]


def test_every_call_can_be_sent_again(sessions):
    for path, body, status in (
        ("/parts", part(*FOUR_PAIRS, scores=(70, 50, 45, 35)), 201),
        ("/parts/3/remove", None, 200),
        ("/parts/2/replace", MENDED, 201),
        ("/plan", {"method": "sessions", "stages": [[2], [1]]}, 200),
        ("/submit", None, 201),
    ):
        first, logged = sessions(path, body, status), Action.objects.count()
        assert (sessions(path, body), Action.objects.count()) == (first, logged), path
    assert sessions.parts()["unsent"] is False


def test_a_late_retry_undoes_nothing(sessions):
    key = {"Idempotency-Key": "first"}
    first = sessions("/submit", status=201, **key)
    sessions("/parts/2/replace", MENDED, 201)
    assert sessions("/parts", SECOND, 409)["code"] == "part-replaced"
    assert sessions("/submit", **key)["id"] == first["id"]
    assert sessions("/submit", {"afresh": True}, 409, **key)["code"] == "key-reused"
    assert ranked(sessions("/submit", status=201))[0] == "a"
    sessions("/parts/2/remove")
    assert sessions("/parts", MENDED, 201)["part"] == 3
    assert len(sessions("/parts/2/remove")["parts"]) == 2


def test_a_late_retry_under_its_key_undoes_no_replacement_or_removal(world, sessions):
    def send(path, body, key, status=200):
        return sessions(path, body, status, **{"Idempotency-Key": key})

    def send_file(path, key, **options):
        form = {"file": SimpleUploadedFile("late.csv", table(*FOUR_PAIRS, boards=9, event=key)), **options}
        return sessions.client.post(sessions.under + path, form, headers={"Idempotency-Key": key}).status_code

    posted = {"event": world.post("2026-05-29").event_id}
    calls = [("/parts/2/replace", MENDED, "a"), ("/parts", SECOND | {"boards": 9}, "b"), ("/parts/posted", posted, "c")]
    numbers = [send(*call, 201)["part"] for call in calls]
    assert send_file("/parts/1/replace-file", "d") == 201
    sessions("/parts/1/replace", FIRST, 201)
    assert send_file("/parts/file", "e") == 201
    sessions("/parts/2/replace", SECOND, 201)
    for number in (3, 4, 5):
        sessions(f"/parts/{number}/remove")
    before = Action.objects.count()
    assert [send(*call)["part"] for call in calls] == numbers == [2, 3, 4]
    assert [send_file("/parts/1/replace-file", "d"), send_file("/parts/file", "e")] == [200, 200]
    for path, body, key in (("/parts/1/replace", MENDED, "a"), ("/parts", FIRST, "b"), ("/submit", {}, "c")):
        assert send(path, body, key, 409)["code"] == "key-reused"
    assert send_file("/parts/file", "e", boards=12) == 409
    assert Action.objects.count() == before


def test_a_substitute_is_asked_about(sessions):
    with_substitute = part("c x", "e f", "a b", "g h", scores=(62, 51, 46, 41))
    [asked] = sessions("/parts/2/replace", with_substitute, 201)["questions"]
    assert "question" in [finding["level"] for finding in sessions("/submit", status=201)["findings"]]
    sessions("/plan/answers", {"answers": {asked["key"]: "perhaps"}}, 422)
    sessions("/plan/answers", {"answers": {"nothing": "yes"}}, 422)
    value = asked["answers"][0]["value"]
    for _ in range(2):
        assert sessions("/plan/answers", {"answers": {asked["key"]: value}})["questions"][0]["answer"] == value
    assert "question" not in [finding["level"] for finding in sessions("/submit", status=201)["findings"]]


def test_a_festival_takes_a_posted_result_and_a_file(world):
    day = world.notify("2026-05-29")
    data = b"place,score,id1,id2\n1,60%,a,b\n2,50%,c,d\n3,40%,e,f\n"
    call = Program(world, world.notify(kind="individual"))
    call("/parts/posted", {"event": day.pk}, 409)
    world.approve(world.send(day, data))
    assert call("/parts/posted", {"event": day.pk}, 201)["parts"][0]["posted_event"] == day.pk
    call("/parts/posted", {"event": day.pk})
    file = SimpleUploadedFile("day2.csv", b"place,score,id1,id2\n1,65%,a,c\n2,45%,b,e\n3,40%,d,f\n")
    assert (
        call.client.post(call.under + "/parts/file", {"file": file, "boards": 18, "kind": "pairs"}).status_code == 201
    )
    call("/plan", {"method": "best", "best": 1})
    entrants = call("/submit", status=201)["combined"]["entrants"]
    assert [entrant["place"] for entrant in entrants[:3]] == [1, 1, 3]
    assert [step["counted"] for step in entrants[0]["way"]] == [False, True]


def test_a_second_result_is_still_a_correction(world, sessions):
    event = world.approve(Submission.objects.get(pk=sessions("/submit", status=201)["id"])).event
    body = {"notified": event.pk, "entrants": MENDED["entrants"]}
    sent = sessions.client.post("/api/v1/results", body, "application/json").json()
    assert (sent["version"], sent["combined"], sent["awards"][0]["player_id"]) == (2, None, "a")


@pytest.mark.parametrize(
    "plan",
    [
        {"method": "best"},
        {"method": "stages", "best": 2},
        {"method": "stages", "stages": [[1]]},
        {"method": "stages", "stages": [[1], [2], []]},
        {"method": "stages", "stages": [[1], [2], [2]]},
        {"method": "stages", "stages": [[1], [2], [9]]},
    ],
)
def test_a_plan_that_does_not_fit_is_refused(sessions, plan):
    before = sessions.parts()
    sessions("/plan", plan, 422)
    assert sessions.parts() == before


def test_bad_parts_and_missing_ones_are_refused(world, sessions):
    assert sessions("/parts", part(), 422)["findings"]
    sessions("/parts/9/remove", status=404)
    sessions("/parts/9/replace", MENDED, 404)
    foreign = world.notify(organiser=world.sanction("TWO"))
    sessions("/parts/posted", {"event": foreign.pk}, 404)
    empty = Program(world, world.notify())
    assert empty("/check")["valid"] is False
    empty("/submit", status=422)
    empty("/plan", {"method": "sessions"}, 422)
    empty("/plan/answers", {"answers": {"a": "b"}}, 422)
    assert len(sessions.parts()["parts"]) == 2


def test_a_one_file_result_becomes_the_first_part(world):
    event = world.notify(kind="teams", boards=48)
    world.send(event, table(*TEAMS.values(), boards=24))
    assert [one["entrants"] for one in Program(world, event)("/parts", teams("ba"), 201)["parts"]] == [6, 2]


def test_an_event_that_was_not_notified_can_have_parts(world):
    client, facts = world.api_client(world.sender), {"name": "Cup", "end_date": "2026-05-30", "kind": "pairs"}
    made, again = (client.post("/api/v1/unnotified-events", facts | {"boards": 36}, "application/json") for _ in "12")
    assert made.json() == again.json()
    call = Program(world, world.organiser.events.get())
    call("/parts", FIRST, 201)
    call("/parts", SECOND, 201)
    call("/plan", {"method": "sessions"})
    assert call("/submit", status=201)["unnotified"] is True


def test_another_organiser_finds_no_such_event(world, sessions):
    other = world.api_client(world.join("two@example.org", world.sanction("TWO")))
    bodies = {"/parts": MENDED, "/parts/1/replace": MENDED, "/parts/posted": {"event": 1}}
    for path, body in bodies.items():
        assert other.post(sessions.under + path, body, "application/json").status_code == 404
    for path in ("/parts/file", "/parts/1/replace-file"):
        assert other.post(sessions.under + path, {"file": SimpleUploadedFile("a.csv", b"a")}).status_code == 404
