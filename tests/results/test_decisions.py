"""A mend, a ruling, an answer or a withdrawal holds for whatever posts the result next, until it is lifted."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from registry.core import bulk
from registry.core.refusal import Refusal
from registry.intake.checklist import reassess
from registry.intake.decisions import Choices
from registry.models import Seat, Sign
from registry.scoring.mends import Edit, Verb
from registry.scoring.ranking import Stated
from tests.results.test_every_question import AS_READ, DOUBTS, PLAYERS, Doubt, Scene, solo
from tests.support.world import FOUR_PAIRS, day, table
from titles.farming import signs, withdrawals
from titles.players import bans
from titles.players import services as players
from titles.results import corrections
from titles.results.submitting import answer_at_the_desk
from titles.rosters.services import take_roster_file

pytestmark = pytest.mark.sqlite_is_enough

WITHOUT_A = {"b": 15, "c": 11, "d": 8, "e": 6}
WHY = {"reason": "Ruled"}


@pytest.fixture
def scene(world, tmp_path):
    return Scene(world, Doubt(solo(), "", "", {}), tmp_path)


def post(scene, data=None, **choices):
    return scene.world.approve(scene.world.send(scene.event, data or solo(), choices=Choices(**choices)))


def disqualified_at_the_desk(scene):
    corrections.disqualify_entrant(scene.world.secretary, post(scene), entrant=0, **WHY)


def disqualified_in_the_preview(scene):
    post(scene, edits=(Edit(Verb.DISQUALIFY, 0),))


def award_moved(scene):
    corrections.move_award(scene.world.secretary, post(scene), seat=(0, 0), player_ref="z", name="Zed", **WHY)


def boards_corrected(scene):
    corrections.restate(scene.world.secretary, post(scene), end_date=day("2026-05-30"), boards=12, **WHY)


CHANGES = [
    (disqualified_at_the_desk, WITHOUT_A),
    (disqualified_in_the_preview, WITHOUT_A),
    (award_moved, {"z": 15, "b": 11, "c": 8, "d": 6}),
    (boards_corrected, {"a": 12, "b": 8, "c": 6, "d": 5}),
]
LAST_TWO_SWAPPED = solo(place=[1, 2, 3, 4, 5, 6, 8, 7])


@pytest.mark.parametrize(("change", "changed"), CHANGES)
def test_a_change_holds_through_a_load_and_an_upload_until_it_is_lifted(scene, change, changed):
    change(scene)
    assert scene.load("--replace")[1] == scene.load()[1] == "0,0,1,0"
    scene.file.write_bytes(LAST_TWO_SWAPPED)
    assert (scene.load("--replace")[1], scene.paid()) == ("0,1,0,0", changed)
    posted = post(scene)
    assert scene.paid() == changed

    decision = scene.event.decisions.in_force().latest("pk")
    corrections.lift_decision(scene.world.secretary, scene.event, decision=decision, **WHY)
    assert (scene.paid(), scene.latest.version) == (AS_READ, posted.version + 1)
    assert (scene.load("--replace")[1], scene.paid()) == ("0,1,0,0", AS_READ)


def test_a_ruling_on_the_boards_is_shown_though_the_event_has_followed_it(world):
    corrected = corrections.restate(world.secretary, world.post(), end_date=day("2026-05-30"), boards=12, **WHY)
    corrected.refresh_from_db()
    assert [(change.where, change.after) for change in corrected.changes] == [("boards", "12")]


def test_a_reinstatement_holds_for_the_correction_that_waited_meanwhile(scene):
    disqualified_in_the_preview(scene)
    posted, waiting = scene.latest, scene.world.send(scene.event, LAST_TWO_SWAPPED)
    corrections.reinstate_entrant(scene.world.secretary, posted, entrant=0, **WHY)
    scene.world.approve(waiting)
    assert scene.paid() == AS_READ


def test_the_organiser_cannot_take_back_the_secretarys_disqualification(scene):
    disqualified_at_the_desk(scene)
    post(scene, LAST_TWO_SWAPPED, afresh=True, edits=(Edit(Verb.REINSTATE, 0),))
    assert scene.paid() == WITHOUT_A


def test_a_ruling_whose_people_are_not_in_a_new_file_is_asked_about(scene):
    disqualified_at_the_desk(scene)
    scene.file.write_bytes(solo(id=["x", *PLAYERS[1:]], name=["Xi", *"BCDEFGH"]))
    assert (scene.load("--replace")[1], scene.paid()) == ("0,0,0,1", WITHOUT_A)


@pytest.mark.parametrize("answer", ["yes", "no"])
def test_a_load_does_not_bring_back_a_withdrawn_result(scene, answer):
    corrections.withdraw_posted(scene.world.secretary, post(scene), reason="Farming")
    assert scene.load("--replace")[1] == scene.load("--replace")[1] == "0,0,0,1"
    assert scene.paid() == {}

    waiting = scene.latest
    answer_at_the_desk(scene.world.secretary, waiting, answers={reassess(waiting).open_questions[0].key: answer})
    if answer == "yes":
        scene.world.approve(waiting)
    else:
        with pytest.raises(Refusal, match="cannot be approved"):
            scene.world.approve(waiting)
    scene.load("--replace")
    assert scene.paid() == (AS_READ if answer == "yes" else {})


def test_a_stated_field_size_holds_for_the_same_ranking_and_is_asked_about_for_another(scene):
    post(scene, stated=Stated(field_size=80))
    assert (scene.load("--replace")[1], len(scene.paid())) == ("0,0,1,0", 7)
    for data in (LAST_TWO_SWAPPED, solo()):
        sent = scene.world.send(scene.event, data)
        (asked,) = reassess(sent).open_questions
        assert [answer.value for answer in asked.answers] == ["listed", "80"]
        answer_at_the_desk(scene.world.secretary, sent, answers={asked.key: "80"})
        scene.world.approve(sent)
        assert len(scene.paid()) == 7


def test_a_wrong_answer_about_the_fields_size_is_corrected_at_the_desk(world, tmp_path):
    scene = Scene(world, DOUBTS["part of a field"], tmp_path)
    (asked,) = world.examine(scene.doubt.data, scene.event).assessment.open_questions
    posted = post(scene, scene.doubt.data, answers={asked.key: "20"})
    corrections.restate(world.secretary, posted, end_date=posted.end_date, boards=18, field_size=8, **WHY)
    assert (scene.paid(), scene.load("--replace")[1]) == (AS_READ, "0,0,1,0")
    corrections.lift_decision(world.secretary, scene.event, decision=scene.event.decisions.latest("pk"), **WHY)
    assert scene.paid() == scene.doubt.paid


def test_mends_and_answers_outlast_a_new_id(world):
    teams = [" ".join(f"{team}{n}x" for n in range(4)) for team in "abcdef"]
    data, event = table(*teams).replace(b"Name c0x", b"Name c0x (barred)"), world.notify(kind="teams")
    edits = (Edit(Verb.DISQUALIFY, 0), Edit(Verb.FILL_IN, 1, 2), Edit(Verb.ADD, 2, 0, "new", "Name new"))
    (asked,) = world.examine(data, event, Choices(edits=edits)).assessment.open_questions
    world.approve(world.send(event, data, choices=Choices(edits=edits, answers={asked.key: "absent"})))
    before = world.balances()
    assert (before["new"], {"a0x", "b2x", "c0x"} & before.keys()) == (13, set())

    roster = "id,old_id\n" + "".join(f"{old}2,{old}\n" for old in ("a0x", "a1x", "a2x", "b2x", "c0x", "new"))
    take_roster_file(world.sender, world.organiser, data=roster.encode())
    before["new2"] = before.pop("new")
    world.approve(world.send(event, data.replace(b"Name f0x", b"Name Fox")))
    assert world.balances() == before
    corrections.disqualify_entrant(world.secretary, event.submissions.posted().get(), entrant=5, **WHY)
    assert world.balances() == before


def test_an_answer_can_be_changed_after_posting(world, tmp_path):
    scene = Scene(world, DOUBTS["places against scores"], tmp_path)
    posted = post(scene, scene.doubt.data, answers={"places-against-scores": "scores"})
    assert scene.paid() == scene.doubt.paid
    corrections.settle_doubt(world.secretary, posted, answers={"places-against-scores": "places"}, **WHY)
    assert scene.paid() == AS_READ


def test_no_award_is_moved_to_the_dead_and_none_is_approved_without_a_ruling(world):
    world.post("2026-05-01", ("p q", "r s"))
    posted = world.post()
    players.record_death(world.secretary, world.player("p"), day=day("2026-05-10"), reason="Told")
    with pytest.raises(Refusal, match="date of death"):
        corrections.move_award(world.secretary, posted, seat=(0, 0), player_ref="p", **WHY)
    sent = world.send(world.notify(), table("p x", "y z"))
    with pytest.raises(Refusal, match="has a question"):
        world.approve(sent)
    answer_at_the_desk(world.secretary, sent, answers={reassess(sent).questions[0].key: "guest"})
    world.approve(sent)
    assert (world.standing("p"), world.standing("x")) == ((15, ""), (15, ""))


def test_undoing_a_span_keeps_a_later_ban_and_a_later_withdrawal(world):
    first, second = world.post("2026-05-01"), world.post("2026-05-05", ("p q", "r s"))
    days = {"first_day": day("2026-05-01"), "last_day": day("2026-05-05")}
    span = withdrawals.withdraw_span(world.secretary, world.organiser, **days, **WHY)
    bans.ban_player(world.secretary, world.player("a"), **days, **WHY)
    another = world.send(second.event, table("r s", "p q"))
    answer_at_the_desk(world.secretary, another, answers={reassess(another).open_questions[0].key: "yes"})
    corrections.withdraw_posted(world.secretary, world.approve(another), **WHY)

    withdrawals.undo_withdrawal(world.secretary, span, **WHY)
    assert {who: points for who, points in world.balances().items() if points} == {"c": 15, "d": 15, "e": 11, "f": 11}
    assert [one.event.submissions.posted().exists() for one in (first, second)] == [True, False]


def test_a_ruling_reads_the_leading_places_and_stores_only_its_entrant(world):
    posted = world.post(entrants=[f"p{n}" for n in range(300)], kind="individual")
    with CaptureQueriesContext(connection) as queries:
        corrections.disqualify_entrant(world.secretary, posted, entrant=0, **WHY)
    reads = [query["sql"] for query in queries if query["sql"].startswith('SELECT "registry_seat"')]
    assert max(len(bulk.fetch(sql)) for sql in reads) < 12
    latest = posted.event.submissions.posted().get()
    assert (Seat.objects.count(), latest.entrants, latest.placings[6].points) == (301, 300, 200)


def test_after_a_ruling_the_signs_job_looks_only_at_those_who_won_or_earned(world):
    posted = world.post(entrants=[f"p{n}" for n in range(30)], kind="individual")
    assert signs.look_for_signs().startswith("Accounts looked at: 30.")
    corrections.disqualify_entrant(world.secretary, posted, entrant=0, **WHY)
    assert [signs.look_for_signs().split(".")[0][-2:] for _ in range(2)] == [" 8", " 0"]


def test_the_signs_job_looks_only_at_the_accounts_that_changed(world):
    for number in range(10):
        world.post(f"2026-05-{10 + number}", ("a b", f"c{number} d{number}"))
    assert signs.look_for_signs() == "Accounts looked at: 22. Open signs: 2."
    assert signs.look_for_signs() == "Accounts looked at: 0. Open signs: 2."
    last = world.post("2026-05-25", FOUR_PAIRS[2:])
    assert signs.look_for_signs() == "Accounts looked at: 4. Open signs: 2."
    corrections.withdraw_posted(world.secretary, last, **WHY)
    corrections.disqualify_entrant(world.secretary, world.organiser.events.first().submissions.get(), entrant=0, **WHY)
    assert (signs.look_for_signs(), Sign.objects.count()) == ("Accounts looked at: 8. Open signs: 0.", 0)
