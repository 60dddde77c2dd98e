"""An answer, a ruling, a ban and a death on one entrant: none undoes another, and none pays a doubt."""

import pytest

from registry.core.refusal import Refusal
from registry.intake.checklist import reassess
from registry.models import Ban
from tests.players.scenes import ban, take
from tests.results.test_every_question import AS_READ, DOUBTS, PLAYERS, Doubt, Scene, solo
from tests.support.world import day
from titles.ledger.amendments import doubts_in
from titles.players import bans
from titles.players import services as players
from titles.privacy.erasure import erase_player
from titles.results import corrections
from titles.results import submitting as results
from titles.results.submitting import answer_as_organiser, answer_at_the_desk

pytestmark = pytest.mark.sqlite_is_enough

WHY = {"reason": "Ruled"}
WITHOUT_A = {"b": 15, "c": 11, "d": 8, "e": 6}
CLASH, SCORES = DOUBTS["places against scores"], "places-against-scores"
LIKE_A_ROBOT = solo(id=["robot", *PLAYERS[1:]], name=["Rob Otto", *"BCDEFGH"])


class Desk(Scene):
    def send(self, data, answer=None, answering=answer_as_organiser):
        sent = self.world.send(self.event, data)
        if answer:
            actor = self.world.sender if answering is answer_as_organiser else self.world.secretary
            answering(actor, sent, answers={reassess(sent).questions[0].key: answer})
        return sent

    def post(self, *sent):
        return self.world.approve(self.send(*sent or [solo()]))

    def rule(self, act, **given):
        return act(self.world.secretary, self.event.submissions.posted().get(), **given, **WHY)

    def lift(self, verb):
        decision = self.event.decisions.in_force().filter(verb=verb).earliest("pk")
        corrections.lift_decision(self.world.secretary, self.event, decision=decision, **WHY)


@pytest.fixture
def desk(world, tmp_path):
    return Desk(world, Doubt(solo(), "", "", {}), tmp_path)


def another_file(data):
    return data.replace(b",h,", b",hh,")


@pytest.mark.parametrize("answering", [answer_as_organiser, answer_at_the_desk])
def test_an_answer_about_a_rejected_correction_never_reaches_the_posted_result(world, desk, answering):
    desk.post(CLASH.data, "scores", answering)
    results.reject_result(world.secretary, desk.send(another_file(CLASH.data), "places", answer_at_the_desk), **WHY)
    desk.rule(corrections.disqualify_entrant, entrant=7)
    assert desk.paid() == CLASH.paid


def test_a_ban_reaches_a_player_who_was_first_read_as_a_robot(world, desk):
    desk.post(LIKE_A_ROBOT, "player")
    ban(world, world.player("robot"))
    assert desk.paid() == WITHOUT_A


def test_so_does_a_death(world, desk):
    desk.post(LIKE_A_ROBOT, "player")
    players.record_death(world.secretary, world.player("robot"), day=day("2026-05-30"), **WHY)
    later = world.send(
        world.notify("2026-05-31", kind="individual"), another_file(LIKE_A_ROBOT).replace(b"-30", b"-31")
    )
    assert [asked.code for asked in reassess(later).open_questions] == ["deceased-earns"]


def test_a_ban_does_not_count_an_entrant_that_never_played(world, desk):
    desk.post(solo(status=["", "hmm"]), "no-show")
    ban(world, world.player("b"))
    assert desk.paid() == {"a": 15, "c": 11, "d": 8}


@pytest.mark.parametrize(
    ("data", "answer", "paid"),
    [(CLASH.data, "scores", CLASH.paid), (solo(status=["hmm"]), "played", AS_READ)],
    ids=["scores", "note"],
)
def test_an_answer_outlasts_a_new_file_while_its_entrant_is_banned(world, desk, data, answer, paid):
    desk.post(data, answer)
    ban(world, world.player("a"))
    desk.post(another_file(data))
    bans.lift_ban(world.secretary, world.player("a"), ban=Ban.objects.get(), **WHY)
    assert desk.paid() == paid


def test_a_disqualification_moves_nobody_into_the_points_against_the_scores(desk):
    desk.post(solo(score=[70, 60, 50, 40, 10, 20, 30, 5]))
    with pytest.raises(Refusal, match="Settle a doubt"):
        desk.rule(corrections.disqualify_entrant, entrant=0)
    assert [asked.key for asked in doubts_in(desk.latest)] == [SCORES]
    desk.rule(corrections.settle_doubt, answers={SCORES: "scores"})
    desk.rule(corrections.disqualify_entrant, entrant=0)
    assert desk.paid() == {"b": 15, "c": 11, "d": 8, "g": 6}


def test_an_answer_about_the_dead_outlasts_a_change_of_the_date(world, desk):
    world.post("2026-05-02", ("a q", "r s"))
    players.record_death(world.secretary, world.player("a"), day=day("2026-05-10"), **WHY)
    desk.post(solo(), "guest", answer_at_the_desk)
    players.record_death(world.secretary, world.player("a"), day=None, **WHY)
    desk.rule(corrections.disqualify_entrant, entrant=7)
    assert "a" not in desk.paid()
    desk.lift("answer")
    assert desk.paid() == AS_READ


def test_lifting_a_moved_award_does_not_lift_a_disqualification_with_it(desk):
    desk.post()
    desk.rule(corrections.move_award, seat=(0, 0), player_ref="z", name="Zed")
    desk.rule(corrections.disqualify_entrant, entrant=0)
    desk.post(another_file(solo()))
    with pytest.raises(Refusal, match="Lift that one first"):
        desk.lift("identify")
    desk.lift("disqualify")
    desk.lift("identify")
    assert desk.paid() == AS_READ


def test_corrected_boards_are_not_lifted_while_the_result_is_withdrawn(desk):
    desk.post()
    desk.rule(corrections.restate, end_date=day("2026-05-30"), boards=12)
    desk.rule(corrections.withdraw_posted)
    with pytest.raises(Refusal, match="is withdrawn"):
        desk.lift("state")
    desk.lift("withdraw")
    desk.lift("state")
    assert desk.paid() == AS_READ


def test_a_moved_award_follows_a_new_id_and_an_erasure_and_goes_to_no_robot(world, desk):
    world.post("2026-05-02", ("old gone", "r s"))
    take(world, "new,,,old")
    erased = world.player("gone")
    erase_player(world.secretary, erased, **WHY)
    desk.post()
    for number, player_ref in enumerate(["old", "gone"]):
        desk.rule(corrections.move_award, seat=(number, 0), player_ref=player_ref, name=f"Name {player_ref}")
    assert desk.paid() == {"new": 15, erased.accounts.get().player_ref: 11, "c": 8, "d": 6}
    with pytest.raises(Refusal, match="robot"):
        desk.rule(corrections.move_award, seat=(2, 0), player_ref="GIB", name="GIB")


@pytest.mark.parametrize("name", ['"Berg, Jan van der"', "Cruz Maria de la", "Ravi Kumar k"])
def test_a_particle_or_an_initial_is_no_note(desk, name):
    desk.trust()
    assert desk.send(solo(name=[name, *"BCDEFGH"])).status == "posted"


@pytest.mark.parametrize(("name", "status"), [("Kim Min jun", "posted"), ("Kim Min (on probation)", "waiting")])
def test_the_end_of_a_name_is_asked_about_once_but_a_note_each_time(world, desk, name, status):
    data = solo(name=[name, *"BCDEFGH"])
    desk.post(data, "player")
    desk.trust()
    event = world.notify("2026-05-31", kind="individual")
    assert world.send(event, another_file(data).replace(b"-30", b"-31")).status == status
