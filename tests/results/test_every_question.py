"""Every kind of question, crossed with every way in which a result can be posted."""

from collections.abc import Callable
from typing import NamedTuple

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from registry.core.refusal import Refusal
from registry.intake.checklist import reassess
from registry.models import Organiser, Submission
from tests.players.scenes import link
from tests.support.commands import call
from tests.support.preview import Preview
from titles.models import Entry
from titles.results.approving import approve_results
from titles.results.submitting import answer_at_the_desk

pytestmark = pytest.mark.sqlite_is_enough

PLAYERS = "abcdefgh"
AS_READ = {"a": 15, "b": 11, "c": 8, "d": 6}
FACTS = {"event": "Cup", "end_date": "2026-05-30", "kind": "individual", "boards": 18}


def solo(title="", **columns):
    """Eight players, in order. A column is one value for all, or the values of the first rows."""
    columns = (
        FACTS | {"place": list(range(1, 9)), "id": list(PLAYERS), "name": [f"Name {p}" for p in PLAYERS]} | columns
    )

    def cell(column, row):
        return (column[row] if row < len(column) else "") if isinstance(column, list) else column

    rows = [list(columns), *([cell(column, row) for column in columns.values()] for row in range(8))]
    return (title + "".join(",".join(map(str, row)) + "\n" for row in rows)).encode()


class Doubt(NamedTuple):
    data: bytes
    code: str
    answer: str  # not the likelier one, where another can be posted
    paid: dict
    prepare: Callable = lambda world: None
    notified: dict = {}


def twin(world):
    world.post("2026-05-29", tuple(PLAYERS), kind="individual")


def one_player(world):
    world.post("2026-05-01", ("a q", "b s"))
    link(world, world.player("a"), world.player("b"))


DOUBTS = {
    "a status that we do not know": Doubt(
        solo(status=["", "ineligible"]), "note-unknown", "disqualified", {"a": 15, "c": 11, "d": 8, "e": 6}
    ),
    "a note that we do not know": Doubt(
        solo(name=["Ann Ek (on probation)", *"BCDEFGH"]), "note-unknown", "fill-in", {"b": 15, "c": 11, "d": 8}
    ),
    "two columns that could be the place": Doubt(
        solo(Ranking=[8, 7, 6, 5, 4, 3, 2, 1]), "place-unclear", "other", {"h": 15, "g": 11, "f": 8, "e": 6}
    ),
    "places against scores": Doubt(
        solo(score=[50, 70, 60, 40, 30, 20, 10, 5]),
        "places-against-scores",
        "scores",
        {"b": 15, "c": 11, "a": 8, "d": 6},
    ),
    "one session of several": Doubt(solo("Session 1 of 2\n"), "titled-as-part", "yes", AS_READ),
    "part of a field": Doubt(solo("Players: 20\n"), "entrants-fewer", "20", AS_READ | {"e": 5, "f": 3, "g": 2}),
    "boards that disagree in the file": Doubt(
        solo("Boards: 18\n", boards=12), "boards-unclear", "18", AS_READ, notified={"boards": 12}
    ),
    "boards against the notification": Doubt(
        solo(), "boards-unclear", "12", {"a": 12, "b": 8, "c": 6, "d": 5}, notified={"boards": 12}
    ),
    "a person named like a robot": Doubt(
        solo(id=["gib2", *PLAYERS[1:]], name=["Gilda Ibsen", *"BCDEFGH"]),
        "person-unclear",
        "player",
        {"gib2": 15, "b": 11, "c": 8, "d": 6},
    ),
    "the order of yesterday's event": Doubt(solo(), "same-ranking", "yes", AS_READ, prepare=twin),
    "two ids of one player": Doubt(solo(), "one-player-twice", "yes", AS_READ, prepare=one_player),
    "another kind than was notified": Doubt(solo(), "other-event", "yes", AS_READ, notified={"kind": "teams"}),
}


class Scene:
    def __init__(self, world, doubt, folder):
        self.world, self.doubt, self.file = world, doubt, folder / "cup.csv"
        doubt.prepare(world)
        self.event = world.notify(**{"name": "Cup", "kind": "individual"} | doubt.notified)
        self.file.write_bytes(doubt.data)

    def trust(self):
        Organiser.objects.update(trusted_from_size=2)

    @property
    def latest(self):
        return Submission.objects.filter(event=self.event).latest("version")

    def paid(self):
        entries = Entry.objects.filter(submission__event=self.event, submission__status="posted")
        return {entry.account.player_ref: entry.amount // 100 for entry in entries}

    def key(self, questions):
        (key,) = [asked.key for asked in questions if asked.code == self.doubt.code]
        return key

    def by_api(self):
        self.api = self.world.api_client(self.world.sender)
        form = {"file": SimpleUploadedFile("cup.csv", self.doubt.data), "notified": self.event.pk}
        return self.api.post("/api/v1/results/file", form).json()

    def load(self, *options):
        return call("import_results", "--organiser", "ONE", self.file, *options)[0].split()


@pytest.fixture(params=DOUBTS)
def scene(request, world, tmp_path):
    return Scene(world, DOUBTS[request.param], tmp_path)


def trusted_in_the_portal(scene):
    scene.trust()
    Preview(scene.world, scene.doubt.data, scene.event).submit()


def trusted_by_the_api(scene):
    scene.trust()
    assert scene.by_api()["waits_because"] == "It has a question that nobody has answered."


def approved_alone(scene):
    with pytest.raises(Refusal, match="has a question"):
        scene.world.approve(scene.world.send(scene.event, scene.doubt.data))


def approved_in_bulk(scene):
    sent = scene.world.send(scene.event, scene.doubt.data)
    assert (
        approve_results(scene.world.secretary, [sent.pk], shared_reason="Fine").left_out[sent.pk].code
        == "question-open"
    )


def loaded(scene):
    assert scene.load() == scene.load() == ["posted,corrected,skipped,held", "0,0,0,1"]


def loaded_to_replace(scene):
    assert scene.load("--replace", "--take-titles")[1] == "0,0,0,1"


@pytest.mark.parametrize(
    "way", [trusted_in_the_portal, trusted_by_the_api, approved_alone, approved_in_bulk, loaded, loaded_to_replace]
)
@pytest.mark.slow
def test_an_open_question_posts_nothing_until_the_secretary_answers(scene, way):
    way(scene)
    waiting = scene.latest
    assert (waiting.version, waiting.status, scene.paid()) == (1, "waiting", {})
    assert waiting.event.first_submitted_at, "the deadline's clock has stopped"

    answers = {scene.key(reassess(waiting).open_questions): scene.doubt.answer}
    answer_at_the_desk(scene.world.secretary, waiting, answers=answers)
    scene.world.approve(waiting)
    assert scene.paid() == scene.doubt.paid
    assert scene.load()[1] == "0,0,1,0", "the answer holds for a load of the same file"


@pytest.mark.slow
def test_the_organiser_answers_in_the_preview_and_it_holds_for_the_next_version(scene):
    preview = Preview(scene.world, scene.doubt.data, scene.event)
    choice = f"{scene.key(preview.upload.assessment.open_questions)} {scene.doubt.answer}"
    assert f'value="{choice}"' in preview.page.text
    preview.post(answers=choice)
    scene.world.approve(preview.submit())
    assert scene.paid() == scene.doubt.paid

    respelt = scene.doubt.data.replace(b",h,", b",h,Mac")
    scene.world.approve(scene.world.send(scene.event, respelt))
    assert (scene.latest.version, scene.latest.status, scene.paid()) == (2, "posted", scene.doubt.paid)


@pytest.mark.slow
def test_the_api_shows_each_answers_awards_and_takes_one(scene):
    result = scene.by_api()
    (asked,) = result["questions"]
    (awards,) = [answer["awards"] for answer in asked["answers"] if answer["value"] == scene.doubt.answer]
    assert (asked["code"], asked["answer"]) == (scene.doubt.code, None)
    assert {award["player_id"]: int(award["points"]) for award in awards} == scene.doubt.paid

    body = {"answers": {asked["key"]: scene.doubt.answer}}
    answered = scene.api.post(f"/api/v1/results/{result['id']}/answers", body, "application/json").json()
    assert answered["questions"][0]["answer"] == scene.doubt.answer
    scene.world.approve(Submission.objects.get(pk=result["id"]))
    assert scene.paid() == scene.doubt.paid
