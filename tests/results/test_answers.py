"""What is asked and what is not, who may answer, and what an answer leads to."""

import pytest

from registry.core.refusal import Refusal
from registry.intake.checklist import reassess
from registry.models import Decision, Organiser
from tests.results.test_every_question import AS_READ, DOUBTS, PLAYERS, Doubt, Scene, solo
from tests.support.commands import call
from tests.support.desk import DeskForm
from tests.support.preview import Preview
from titles.ledger.amendments import doubts_in
from titles.results import corrections
from titles.results import submitting as results
from titles.results.submitting import answer_as_organiser, answer_at_the_desk

pytestmark = pytest.mark.sqlite_is_enough

CLASH = DOUBTS["places against scores"]
KEY = "places-against-scores"


@pytest.fixture
def scene(world, tmp_path):
    return Scene(world, CLASH, tmp_path)


@pytest.mark.parametrize(
    ("data", "notified"),
    [
        (solo(score=[70, 60, 50, 40, 10, 20, 30, 5]), {}),  # only unpaid places disagree
        (solo(id=[*PLAYERS[:7], "Robot"], name=[*"ABCDEFG", "Robot"]), {}),
    ],
)
def test_what_changes_no_award_needs_no_human(world, tmp_path, data, notified):
    scene = Scene(world, Doubt(data, "", "", {}, notified=notified), tmp_path)
    scene.trust()
    assert scene.by_api()["status"] == "posted"


def test_a_round_that_was_notified_as_an_event_of_its_own_is_not_asked_about(world):
    events = [world.notify(name=name, kind="individual") for name in ("League Round 3", "League")]
    assert [len(world.examine(solo(event="League Round 3"), one).assessment.questions) for one in events] == [0, 1]


def test_boards_within_one_band_are_only_a_warning(world):
    assessment = world.examine(solo(boards=20), world.notify(kind="individual")).assessment
    assert (assessment.questions, assessment.codes) == ([], {"boards-differ"})


@pytest.mark.parametrize(("on", "entrants", "asked"), [("05-31", 4, True), ("05-28", 4, False), ("05-30", 3, False)])
def test_a_repeat_is_asked_about_from_four_entrants_and_within_a_day(world, on, entrants, asked):
    first = world.post(f"2026-{on}", tuple(PLAYERS[:entrants]), kind="individual")
    assessment = world.examine(b"".join(solo().splitlines(True)[: entrants + 1]), world.notify(kind="individual"))
    assert bool(assessment.assessment.open_questions) is asked
    assert first.event.name in str(assessment.findings)


def test_of_two_like_events_in_one_load_the_second_waits(world, tmp_path):
    scene = Scene(world, Doubt(solo(event="A") + solo(event="B").split(b"\n", 1)[1], "", "", {}), tmp_path)
    assert scene.load()[1] == "1,0,0,1"
    assert scene.load()[1] == "0,0,1,1"


def test_a_file_that_only_corrects_its_date_is_not_paid_twice(world, tmp_path):
    for on, counts in (("2026-05-02", "1,0,0,0"), ("2026-05-20", "0,0,0,1")):
        scene = Scene(
            world, Doubt(solo(event="Other", event_id="77", end_date=on), "", "", {}, notified={"name": on}), tmp_path
        )
        assert scene.load("--replace")[1] == counts


@pytest.mark.parametrize(("value", "status"), [("places", "posted"), ("scores", "waiting")])
def test_a_trusted_result_posts_once_confirmed_but_waits_once_changed(scene, value, status):
    scene.trust()
    path = f"/api/v1/results/{scene.by_api()['id']}/answers"
    first, retry = (scene.api.post(path, {"answers": {KEY: value}}, "application/json").json() for _ in range(2))
    assert first["status"] == retry["status"] == status


def test_a_trusted_organiser_cannot_post_a_repeat_by_confirming_it(world, tmp_path):
    scene = Scene(world, DOUBTS["the order of yesterday's event"], tmp_path)
    scene.trust()
    scene.by_api()
    answer_as_organiser(world.sender, scene.latest, answers={"same-ranking": "yes"})
    assert (scene.latest.status, scene.latest.waits_because) == ("waiting", "It may repeat another result.")


@pytest.mark.parametrize(
    ("answers", "code"),
    [({KEY: "both"}, "answer-unknown"), ({KEY: "places", "other": "yes"}, "question-unknown"), ({}, "request-invalid")],
)
def test_the_api_takes_every_answer_or_none(scene, answers, code):
    path = f"/api/v1/results/{scene.by_api()['id']}/answers"
    refused = scene.api.post(path, {"answers": answers}, "application/json")
    assert (refused.status_code, refused.json()["code"], Decision.objects.count()) == (422, code, 0)


def test_either_side_can_change_their_mind_and_the_secretary_has_the_last_word(scene):
    world = scene.world
    preview = Preview(world, CLASH.data, scene.event)
    preview.post(answers=f"{KEY} places")
    preview.post(answers=f"{KEY} scores")
    sent = preview.submit()
    portal, url = preview.client, f"/organiser/results/{sent.pk}/answer/"
    assert "We have your answer" in portal.post(url, {"answers": f"{KEY} places"}, follow=True).text

    desk = world.client(world.secretary)
    before = DeskForm(desk, f"/admin/registry/submission/{sent.pk}/").page.context["form"].initial["seen"]
    page = desk.post(f"/admin/registry/submission/{sent.pk}/answer/", {"answers": f"{KEY} scores"}, follow=True)
    assert "Your answer is saved" in page.text
    assert "secretary&#x27;s to answer" in portal.post(url, {"answers": f"{KEY} places"}, follow=True).text
    stale = desk.post(f"/admin/registry/submission/{sent.pk}/approve/", {"seen": before}, follow=True)
    assert "The awards have changed" in stale.text

    world.approve(sent)
    assert scene.paid() == CLASH.paid
    assert call("appearances", "ONE:a")[0].split()[1] == "2026-05-30,Cup,3,8"
    assert "The scores, highest first" in portal.get(f"/organiser/results/{sent.pk}/").text


def test_a_file_that_only_removes_the_doubt_is_a_new_version(world, tmp_path):
    scene = Scene(world, DOUBTS["a status that we do not know"], tmp_path)
    world.send(scene.event, scene.doubt.data)
    assert world.send(scene.event, scene.doubt.data).version == 1
    assert world.approve(world.send(scene.event, solo())).version == 2


def test_an_answer_survives_a_rejection_and_its_reopening(scene):
    sent = scene.world.send(scene.event, CLASH.data)
    answer_at_the_desk(scene.world.secretary, sent, answers={KEY: "scores"})
    results.reject_result(scene.world.secretary, sent, reason="A slip")
    scene.world.approve(results.reopen_result(scene.world.secretary, sent, reason="Undone"))
    assert scene.paid() == CLASH.paid


def test_a_disqualification_cannot_move_a_doubtful_entrant_into_the_points(world, tmp_path):
    scene = Scene(world, Doubt(solo(status=["", "", "", "", "ineligible"]), "", "", {}), tmp_path)
    posted = world.approve(world.send(scene.event, scene.doubt.data))
    with pytest.raises(Refusal, match="Settle a doubt"):
        corrections.disqualify_entrant(world.secretary, posted, entrant=0, reason="Conduct")
    assert scene.paid() == AS_READ

    (asked,) = doubts_in(posted)
    sheet = DeskForm(world.client(world.secretary), f"/admin/registry/submission/{posted.pk}/settle/")
    sheet.carry_out(answers=f"{asked.key} disqualified", reason="Not a member")
    corrections.disqualify_entrant(world.secretary, scene.latest, entrant=0, reason="Conduct")
    assert scene.paid() == {"b": 15, "c": 11, "d": 8, "f": 6}


def test_who_is_a_player_is_asked_once_for_an_organiser(world, tmp_path):
    scene = Scene(world, DOUBTS["a person named like a robot"], tmp_path)
    sent = world.send(scene.event, scene.doubt.data)
    answer_as_organiser(world.sender, sent, answers={reassess(sent).questions[0].key: "player"})
    world.approve(sent)

    Organiser.objects.update(trusted_from_size=2)
    another = solo(end_date="2026-05-31", id=["b", "gib2", *PLAYERS[2:]], name=["B", "Gilda Ibsen", *"CDEFGH"])
    assert world.send(world.notify("2026-05-31", kind="individual"), another).status == "posted"
    assert world.standing("gib2") == (26, "")
    elsewhere = world.notify("2026-05-31", kind="individual", organiser=world.sanction("TWO"))
    assert world.examine(another, elsewhere).assessment.open_questions[0].code in ("person-unclear", "same-ranking")


def test_everyone_who_is_left_out_is_listed_with_the_reason(world, tmp_path):
    data = solo(id=["GIB", "", *PLAYERS[2:]], name=["GIB", "Director", *"CDEFGH"])
    scene = Scene(world, Doubt(data, "", "", {}), tmp_path)
    result = scene.by_api()
    assert [(one["who"], one["reason"].split(",")[0], one["where"]) for one in result["left_out"]] == [
        ("GIB", "a robot", "row 2"),
        ("Director", "a fill-in", "row 3"),
    ]
    for client, url in (
        (scene.api, "/organiser/results"),
        (world.client(world.secretary), "/admin/registry/submission"),
    ):
        assert "A robot, so the entry is not counted" in client.get(f"{url}/{result['id']}/").text


@pytest.mark.parametrize(
    ("data", "asked"),
    [
        (solo() + b"Page 1 of 3\n", True),
        (solo() + b"Page 1 of 1\n", False),
        (solo() + b"... and 32 more\n", True),
        (solo("Cancelled\n"), True),
        (solo(boards_played=[0, *[18] * 7]), True),
        (solo(boards_played=[16, *[18] * 7]), False),
    ],
    ids=range(6),
)
def test_more_pages_a_cancellation_and_an_entrant_without_boards_are_asked_about(world, data, asked):
    assert bool(world.examine(data, world.notify(kind="individual")).assessment.open_questions) is asked
