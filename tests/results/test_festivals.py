"""A festival that takes posted results follows them, and its correction waits for the secretary."""

import pytest

from registry.core.refusal import Refusal
from registry.intake.parts import Whole, results_to_take
from registry.models import Job, Sign
from registry.organisers.services import set_trust
from tests.support.commands import call
from tests.support.parts import places, session
from tests.support.world import day, rolled_back
from titles.farming import signs
from titles.players.bans import ban_player
from titles.players.linking import link_players, unlink_player
from titles.results import corrections, parts, submitting

MONDAY = session("a b 60", "c d 55", "e f 45", "g h 40", boards=18)
TUESDAY = session("c b 65", "a d 50", "e h 44", "g f 41", boards=18)
MENDED = session("g h 90", "a b 60", "c d 55", "e f 45", boards=18)


class Scene:
    def __init__(self, world):
        self.world, self.staff = world, world.secretary
        events = [world.notify(f"2026-05-{28 + n}", name=name) for n, name in enumerate(("Monday", "Tuesday"))]
        self.days = [world.approve(world.send(*sent)) for sent in zip(events, (MONDAY, TUESDAY), strict=True)]
        self.monday, self.event = events[0], world.notify("2026-05-29", name="Festival", boards=36)
        self.event.starts_at = events[0].starts_at
        self.event.save()
        for event in events:
            parts.add_result(world.sender, self.event, event)
        self.sent = world.send_parts(self.event, "best:2")

    def correct(self, data=MENDED):
        return self.world.approve(self.world.send(self.monday, data))

    def waiting(self):
        for _ in range(4):  # one job enqueues the next
            self.world.run_jobs()
        assert not Job.objects.exclude(status="done").exclude(kind="mail")
        return self.event.submissions.waiting().first()


@pytest.fixture
def scene(world):
    scene = Scene(world)
    world.approve(scene.sent)
    return scene


def test_it_is_not_taken_for_a_repeat_of_its_days(world):
    scene = Scene(world)
    assert (scene.sent.findings, places(scene.sent)[:2]) == ([], ["b", "c"])
    submitting.withdraw_result(world.sender, scene.sent)
    set_trust(world.secretary, world.organiser, trusted=True, size=4, reason="Reliable")
    assert world.send_parts(scene.event).status == "posted"


def test_a_change_by_any_path_prepares_its_correction(scene, tmp_path):
    world, staff, monday = scene.world, scene.staff, scene.days[0]
    set_trust(staff, world.organiser, trusted=True, size=4, reason="Reliable")
    file = tmp_path / "load.csv"
    facts = {"event": "Monday", "end_date": "2026-05-28", "start_time": "19:00", "kind": "pairs"}
    file.write_bytes(session("g h 90", "a b 60", "c d 55", "e f 45", boards=18, **facts))
    span = {"first_day": day("2026-05-28"), "last_day": day("2026-05-28")}
    for change in (
        scene.correct,
        lambda: corrections.disqualify_entrant(staff, monday, entrant=0, reason="Ruled"),
        lambda: corrections.withdraw_posted(staff, monday, reason="Ruled"),
        lambda: ban_player(staff, world.player("a"), reason="Ruled", **span),
        lambda: call("import_results", str(file), "--organiser", "ONE", "--replace", "--reason", "Mended"),
    ):
        with rolled_back():
            change()
            prepared = scene.waiting()
            assert (prepared.prepared, prepared.correction) == (True, True)
            assert "posted result of “Monday” has changed" in " ".join(map(str, prepared.findings))
            assert scene.event.submissions.posted().get() == scene.sent
            assert places(prepared) != places(scene.sent)
            assert not Whole(scene.event).unsent
            world.approve(prepared)
            assert scene.waiting() is None


def test_nothing_is_prepared_when_nothing_would_change(scene):
    corrections.restate(scene.staff, scene.days[0], end_date=day("2026-05-28"), boards=18, field_size=9, reason="Size")
    assert scene.waiting() is None
    assert not Whole(scene.event).unsent


def test_a_prepared_correction_goes_when_the_day_comes_back(scene):
    corrections.withdraw_posted(scene.staff, scene.days[0], reason="Slip")
    assert "part-withdrawn" in {found.code for found in scene.waiting().findings}
    corrections.lift_decision(scene.staff, scene.monday, decision=scene.monday.decisions.get(), reason="Slip")
    assert scene.waiting() is None
    assert not Whole(scene.event).unsent


def test_only_the_secretary_turns_it_down_and_it_then_stays_down(scene):
    scene.correct()
    prepared = scene.waiting()
    with pytest.raises(Refusal, match="only the secretary"):
        submitting.withdraw_result(scene.world.sender, prepared)
    submitting.reject_result(scene.staff, prepared, reason="The festival stands")
    assert scene.waiting() is None
    scene.correct(MENDED.replace(b"90", b"91"))
    assert scene.waiting().prepared


def test_it_takes_the_rulings_and_nothing_that_is_not_submitted(scene):
    corrections.disqualify_entrant(scene.staff, scene.sent, entrant=0, reason="Ruled")
    scene.world.add_part(scene.event, session("x y 70", "a b 30"))
    scene.correct()
    assert {"b", "x"}.isdisjoint(places(scene.waiting()))
    assert Whole(scene.event).unsent


def test_a_version_that_waits_or_is_reopened_follows_too(world):
    scene = Scene(world)
    scene.correct()
    second = scene.waiting()
    assert (second.version, second.prepared, places(second)[0]) == (2, False, "h")
    submitting.reject_result(world.secretary, second, reason="Slip")
    scene.correct(MONDAY)
    assert scene.waiting() is None
    submitting.reopen_result(world.secretary, second, reason="Slip")
    assert places(scene.waiting())[0] == "b"


def test_with_no_part_left_the_secretary_is_told(scene):
    for posted in scene.days:
        corrections.withdraw_posted(scene.staff, posted, reason="Ruled")
    for _ in range(2):
        scene.world.run_jobs()
    assert "cannot be prepared" in Job.objects.filter(status="failed").first().outcome


def test_it_takes_only_its_organisers_posted_results_and_never_itself(scene):
    world = scene.world
    foreign = world.post(organiser=world.sanction("TWO")).event
    for whole, part in ((scene.event, scene.event), (scene.monday, scene.event), (scene.event, foreign)):
        with pytest.raises(Refusal, match=r"part of itself|your own posted"):
            parts.add_result(world.sender, whole, part)
    assert not scene.monday.parts.exists()
    assert not results_to_take(scene.event)
    assert not parts.add_result(world.sender, scene.event, scene.monday).new


def test_signs_of_farming_count_its_boards_once(scene):
    for limit, signs_shown in ((18, 0), (17, 8)):
        signs.set_figures(scene.staff, boards_a_day=limit, reason="Tried")
        signs.look_for_signs()
        assert Sign.objects.filter(kind="too-many-boards").count() == signs_shown


def test_a_ruling_while_its_correction_waits_leaves_nothing_to_submit(scene):
    scene.correct()
    prepared = scene.waiting()
    corrections.disqualify_entrant(scene.staff, scene.sent, entrant=0, reason="Ruled")
    assert scene.waiting() == prepared
    assert not Whole(scene.event).unsent


def test_a_players_linked_ids_are_added_up_unless_they_met(world):
    event = world.notify(kind="individual", boards=36)
    world.add_part(event, MONDAY)
    world.add_part(event, session("c b 56", "other d 52", "e h 44", "g f 41", boards=18))
    for kept, linked in (("a", "other"), ("e", "f")):
        link_players(world.secretary, world.player(kept), other=world.player(linked), reason="One person")
    sent = world.approve(world.send_parts(event, "best:2"))
    assert "".join(places(sent)) == "bacdefhg"
    assert [(found.code, found.where) for found in sent.findings] == [("parts-linked", "part 2, row 3")]


def test_a_later_link_prepares_the_festivals_correction_and_so_does_undoing_it(world):
    event = world.notify(kind="individual", boards=36)
    world.add_part(event, MONDAY)
    world.add_part(event, session("c b 56", "other d 52", "e h 44", "g f 41", boards=18))
    apart = places(world.approve(world.send_parts(event, "best:2")))
    kept, other = world.player("a"), world.player("other")
    for act, expected in ((link_players, list("bacdefhg")), (unlink_player, list(apart))):
        act(world.secretary, kept, other=other, reason="Checked")
        world.run_jobs()
        prepared = event.submissions.waiting().get()
        assert prepared.findings[0].code == "parts-relinked"
        assert list(places(world.approve(prepared))) == expected
