"""A new version never undoes a mend, a disqualification or a withdrawal by itself."""

import pytest

from registry.core.refusal import Refusal
from registry.intake.assessment import reassess
from registry.intake.choices import Choices
from registry.scoring.edits import Edit, Verb
from registry.scoring.result import Stated
from registry.services.answers import answer_as_organiser, answer_at_the_desk
from tests.questions.test_every_question_by_every_way import AS_READ, Doubt, Scene, solo
from tests.support.world import day
from titles.services import corrections

WITHOUT_A = {"b": 15, "c": 11, "d": 8, "e": 6}
TWELVE_BOARDS = {"a": 12, "b": 8, "c": 6, "d": 5}


@pytest.fixture
def scene(world, tmp_path):
    return Scene(world, Doubt(solo(), "", "", {}), tmp_path)


def post(scene, **choices):
    return scene.world.approve(scene.world.send(scene.event, solo(), choices=Choices(**choices)))


def disqualified_at_the_desk(scene):
    corrections.disqualify_entrant(scene.world.secretary, post(scene), entrant=0, reason="Conduct")


def disqualified_in_the_preview(scene):
    post(scene, edits=(Edit(Verb.DISQUALIFY, 0),))


def award_moved(scene):
    corrections.move_award(scene.world.secretary, post(scene), seat=(0, 0), player_ref="z", name="Zed", reason="Typo")


def boards_corrected(scene):
    corrections.restate(scene.world.secretary, post(scene), end_date=day("2026-05-30"), boards=12, reason="Cut short")


def field_size_stated(scene):
    post(scene, stated=Stated(field_size=10))


CHANGES = [
    (disqualified_at_the_desk, WITHOUT_A),
    (disqualified_in_the_preview, WITHOUT_A),
    (award_moved, {"z": 15, "b": 11, "c": 8, "d": 6}),
    (boards_corrected, TWELVE_BOARDS),
    (field_size_stated, AS_READ | {"e": 5}),
]


def answer_all(scene, *values):
    waiting = scene.latest
    while asked := reassess(waiting).open_questions:
        (value,) = [answer.value for answer in asked[0].answers if answer.value in values]
        answer_at_the_desk(scene.world.secretary, waiting, answers={asked[0].key: value})
    return waiting


@pytest.mark.parametrize(("change", "changed"), CHANGES)
@pytest.mark.parametrize("answer", ["keep", "undo"])
def test_a_load_that_would_undo_a_change_waits_for_an_answer(scene, change, changed, answer):
    change(scene)
    assert scene.load("--replace")[1] == scene.load("--replace")[1] == "0,0,0,1"
    assert scene.paid() == changed
    with pytest.raises(Refusal, match="has a question"):
        scene.world.approve(scene.latest)

    scene.world.approve(answer_all(scene, answer, "12" if answer == "keep" else "18"))
    assert scene.paid() == (changed if answer == "keep" else AS_READ)
    assert scene.load("--replace")[1] == "0,0,1,0"


def test_only_the_secretary_lifts_her_disqualification(scene):
    disqualified_at_the_desk(scene)
    sent = scene.world.send(scene.event, solo(name=list("ABCDEFGH")))
    (asked,) = reassess(sent).open_questions
    with pytest.raises(Refusal, match="secretary's to answer"):
        answer_as_organiser(scene.world.sender, sent, answers={asked.key: "undo"})
    again = scene.world.send(scene.event, solo(name=list("BCDEFGHI")), choices=Choices(answers={asked.key: "undo"}))
    assert [one.key for one in reassess(again).open_questions] == [asked.key]


def test_a_disqualification_that_was_lifted_is_not_asked_about(scene):
    disqualified_at_the_desk(scene)
    corrections.reinstate_entrant(scene.world.secretary, scene.latest, entrant=0, reason="Appeal")
    assert reassess(scene.world.send(scene.event, solo(name=list("ABCDEFGH")))).questions == []


def test_a_second_disqualification_is_asked_about_though_the_first_was_undone(scene):
    disqualified_at_the_desk(scene)
    scene.load("--replace")
    posted = scene.world.approve(answer_all(scene, "undo"))
    corrections.disqualify_entrant(scene.world.secretary, posted, entrant=0, reason="Again")
    assert (scene.load("--replace")[1], scene.paid()) == ("0,0,0,1", WITHOUT_A)


@pytest.mark.parametrize("answer", ["yes", "no"])
def test_a_load_does_not_bring_back_a_withdrawn_result(scene, answer):
    corrections.withdraw_posted(scene.world.secretary, post(scene), reason="Farming")
    assert scene.load("--replace")[1] == scene.load("--replace")[1] == "0,0,0,1"
    assert scene.paid() == {}

    waiting = answer_all(scene, answer)
    if answer == "yes":
        scene.world.approve(waiting)
    else:
        with pytest.raises(Refusal, match="cannot be approved"):
            scene.world.approve(waiting)
    scene.load("--replace")
    assert scene.paid() == (AS_READ if answer == "yes" else {})


def test_a_corrected_date_is_not_undone_by_a_load(world, tmp_path):
    scene = Scene(world, Doubt(solo(event="Other", event_id="77"), "", "", {}), tmp_path)
    scene.load()
    scene.event = world.organiser.events.get(name="Other")
    corrections.restate(world.secretary, scene.latest, end_date=day("2026-05-23"), boards=18, reason="Misdated")
    assert scene.load("--replace")[1] == "0,0,0,1"
    assert [asked.code for asked in reassess(scene.latest).open_questions] == ["undoes-date"]
