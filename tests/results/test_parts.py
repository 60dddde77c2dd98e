"""An event's result in parts: storing them, submitting the whole, and what holds when one is replaced."""

import pytest

from registry.core import clock
from registry.core.refusal import Refusal
from registry.events.reminders import remind
from registry.intake.checklist import reassess
from registry.intake.decisions import Choices, key_to_take_back
from registry.intake.parts import Further, Whole, examine_whole, further_file, read_part
from registry.models import Draft, Event, Mail
from registry.models.parts import parts_of
from registry.organisers.services import set_trust
from registry.scoring.mends import Edit, anchored
from registry.scoring.plan import Method, Plan
from registry.scoring.ranking import Kind, Stated, Step
from tests.support.parts import FIRST, SECOND, places, posted_in_parts, session, two_sessions
from tests.support.world import DAY, NOW, day, table
from titles.results import corrections, parts, submitting
from titles.rosters.services import take_roster_file
from wbfpoints.verification import verify


def replace_with(world, part, data, name="again.csv"):
    return parts.replace_part(world.sender, part, read_part(part.event, name, data))


def disqualifying(event, player_ref):
    entrants = examine_whole(event).reading.ranking.entrants
    number = next(n for n, one in enumerate(entrants) if one.members[0].id == player_ref)
    return anchored(Edit("disqualify", number), entrants[number])


def test_the_whole_is_posted_like_a_file_and_keeps_its_parts_and_ways(world):
    event, added = two_sessions(world)
    assert not world.balances()
    assert Whole(event).unsent
    sent = world.send_parts(event, "sessions")
    assert (sent.findings, sent.boards, sent.original) == ([], 18, None)
    assert not Whole(event).unsent
    world.approve(sent)
    assert places(sent) == ["c", "a", "e", "g"]
    assert world.balances()["c"] > 0
    assert sent.ranking.entrants[0].way == (Step(1, 2, "55%"), Step(2, 1, "65%"))
    assert (sent.plan.method, parts_of([sent])[sent.pk]) == (Method.SESSIONS, added)


def test_parts_come_before_the_end_and_only_the_whole_stops_the_clock(world):
    event = world.notify("2026-05-20")
    with clock.pretend(event.starts_at - DAY):
        for data in (FIRST, SECOND):
            world.add_part(event, data)
        assert [found.code for found in examine_whole(event).errors] == ["date-future"]
    with clock.pretend(event.deadline + DAY):
        assert list(Event.objects.overdue()) == [event]
        assert world.send_parts(event).late
        assert not Event.objects.overdue()


def test_a_parts_own_name_id_and_date_are_not_held_against_the_whole(world):
    event = world.notify(name="Cup", event_id="CUP")
    world.add_part(event, session("a b 60", "c d 55", "e f 45", "g h 40", event="Heat", event_id="H1"))
    world.add_part(event, session("c d 65", "a b 50", "e f 44", "g h 41", event_id="H2", end_date="2026-05-30"))
    assert world.send_parts(event, "sessions").findings == []


def test_a_part_from_before_the_event_is_pointed_out(world):
    event = world.notify()
    world.add_part(event, session("a b 60", "c d 55", "e f 45", "g h 40", end_date="2026-04-01"))
    world.add_part(event, SECOND)
    assert [found.code for found in world.send_parts(event, "sessions").findings] == ["part-early"]


def test_a_second_click_adds_nothing(world):
    event, (first, _) = two_sessions(world)
    assert world.add_part(event, FIRST) == first
    other = FIRST.replace(b"60", b"61")
    once, twice = (replace_with(world, first, other) for _ in range(2))
    assert (once.new, twice) == (True, (once.part, False))
    assert world.send_parts(event) == world.send_parts(event)
    for _ in range(2):
        parts.remove_part(world.sender, once.part)
    assert (event.parts.count(), event.parts.live().count(), event.submissions.count()) == (3, 1, 1)


def test_someone_with_a_stale_page_overwrites_nothing(world):
    event, (first, second) = two_sessions(world)
    plan = Whole(event).plan
    replace_with(world, first, FIRST.replace(b"60", b"61"))
    world.add_part(event, FIRST.replace(b"60", b"70"))
    for act in (
        lambda: replace_with(world, first, FIRST.replace(b"60", b"62")),
        lambda: parts.remove_part(world.sender, first),
        lambda: parts.set_plan(world.sender, event, plan),
    ):
        with pytest.raises(Refusal, match="in the meantime"):
            act()
    with pytest.raises(Refusal, match="already another part"):
        replace_with(world, second, FIRST.replace(b"60", b"70"))


def test_two_people_share_the_mends_of_the_whole_for_as_long_as_it_takes(world):
    event, _ = two_sessions(world)
    colleague = world.join("two@example.org", world.organiser)
    drafts = [parts.whole_draft(who.user, event) for who in (world.sender, colleague)]
    for draft, who in zip(drafts, "ac", strict=True):
        submitting.choose(draft, Choices(edits=(disqualifying(event, who),)))
    assert parts.whole_draft(world.secretary.user, event, NOW) != drafts[0]
    with clock.pretend(NOW + 3 * DAY):
        submitting.forget_old_drafts()
        draft = Draft.objects.get(pk=drafts[0].pk)
        seen = submitting.examine_draft(draft).assessment.awards_digest
        assert places(submitting.submit_draft(colleague, draft, seen).submission) == ["e", "g"]


def test_replacing_a_part_is_a_correction_in_which_mends_and_rulings_hold(world):
    event, (first, second) = two_sessions(world)
    posted = world.approve(world.send_parts(event, "sessions", Choices(edits=(disqualifying(event, "c"),))))
    amended = corrections.move_award(world.secretary, posted, seat=(1, 1), player_ref="z", name="Zed", reason="Slip")
    new = replace_with(world, second, session("g h 90", "c d 65", "a b 50", "e f 44")).part
    assert Whole(event).unsent
    sent = world.send_parts(event)
    assert (sent.correction, places(sent)) == (True, ["g", "a", "e"])
    assert [who.id for who in sent.placings[1].entrant.members] == ["a", "z"]
    amended.refresh_from_db()
    assert parts_of([amended, sent]) == {amended.pk: [first, second], sent.pk: [first, new]}
    assert all(one.way for one in amended.ranking.entrants)


def test_a_mend_that_was_carried_over_can_be_taken_back(world):
    event, (_, second) = two_sessions(world)
    world.send_parts(event, "sessions", Choices(edits=(disqualifying(event, "c"),)))
    replace_with(world, second, SECOND.replace(b"65", b"66"))
    url = f"/organiser/results/{world.send_parts(event).pk}/take-back/"
    key = key_to_take_back(event.decisions.with_people()[-1])
    assert world.client(world.sender).post(url, {"undo": key}, follow=True).status_code == 200
    assert submitting.examine_draft(Draft.objects.get()).assessment.changes == []


def test_an_answer_in_the_plan_holds_when_its_part_is_replaced(world):
    event = world.notify()
    world.add_part(event, FIRST)
    last = world.add_part(event, session("c sub 65", "a b 50", "e f 44", "g h 41"))
    assert world.send_parts(event, "sessions").open_questions
    asked = Whole(event).combined.questions
    parts.answer_parts(world.sender, event, {one.key: one.options[0][0] for one in asked})
    answered = world.send_parts(event)
    assert (answered.version, answered.open_questions) == (2, [])
    replace_with(world, last, session("a b 70", "c sub 65", "e f 44", "g h 41"))
    assert not world.send_parts(event).open_questions
    with pytest.raises(Refusal, match="none of the answers"):
        parts.answer_parts(world.sender, event, {Whole(event).combined.questions[0].key: "perhaps"})


def test_stated_boards_hold_for_the_replacement_and_need_no_file(world):
    event = world.notify()
    world.add_part(event, FIRST)
    bare = world.add_part(event, SECOND.replace(b"boards", b"remark"))
    assert [found.code for found in examine_whole(event).errors] == ["boards-missing"]
    stated = parts.restate_part(world.sender, bare, stated=Stated(boards=9), label="Evening").part
    new = replace_with(world, stated, SECOND.replace(b"boards", b"remark").replace(b"65", b"66")).part
    assert (new.label, new.key, world.send_parts(event).boards) == ("Evening", bare.key, 18)


def test_a_stated_field_size_outlasts_approval(world):
    event = world.notify()
    world.add_part(event, FIRST, choices=Choices(Stated(field_size=30)))
    world.add_part(event, session("c d 65", "a b 50"))
    assert world.approve(world.send_parts(event, "stages")).field_sizes == {"": 30}


def test_a_result_of_one_file_becomes_the_first_part_with_its_mends(world):
    event = world.notify()
    world.send(event, FIRST, choices=Choices(edits=(Edit("disqualify", 0),)), name="afternoon.csv")
    world.add_part(event, SECOND, "evening.csv")
    sent = world.send_parts(event, "sessions")
    assert [part.label for part in parts_of([sent])[sent.pk]] == ["afternoon.csv", "evening.csv"]
    assert places(sent) == ["c", "e", "g"]


def test_a_further_file_is_a_correction_if_most_scores_stand(world):
    event = world.notify()
    assert further_file(world.examine(FIRST, event)) is None
    world.send(event, FIRST)
    cases = {FIRST: "same", FIRST.replace(b"60", b"61"): "correction", SECOND: "part"}
    assert {data: further_file(world.examine(data, event, name="b.csv")).likely for data in cases} == cases
    second = world.add_part(event, SECOND)
    assert further_file(world.examine(SECOND.replace(b"65", b"66"), event)) == Further("correction", second)


def test_a_newer_part_follows_the_confirmed_order(world):
    event, _ = two_sessions(world)
    parts.set_plan(world.sender, event, Plan(Method.SESSIONS, ((2,), (1,))))
    world.add_part(event, FIRST.replace(b"60", b"70"))
    whole = Whole(event)
    assert (whole.confirmed, whole.plan.stages) == (False, ((2,), (1,), (3,)))


def test_a_closed_version_can_be_sent_again_or_reopened_with_its_own_parts(world):
    event, added = two_sessions(world)
    submitting.return_result(world.secretary, world.send_parts(event, "sessions"), reason="Look again")
    assert list(Event.objects.with_unsent_parts()) == [event]
    second = world.send_parts(event)
    submitting.reject_result(world.secretary, second, reason="Slip")
    replace_with(world, added[1], session("g h 90", "c d 65", "a b 50", "e f 44"))
    reopened = world.approve(submitting.reopen_result(world.secretary, second, reason="Slip"))
    assert (parts_of([reopened])[reopened.pk], places(reopened)[0]) == (added, "c")
    assert Whole(event).unsent


def test_a_single_file_posted_in_their_place_retires_the_parts(world):
    event = posted_in_parts(world).event
    waiting = world.send(event, table("g h", "e f", "c d", "a b"))
    world.run_jobs()
    assert event.parts.live().count() == 2
    world.approve(waiting)
    world.run_jobs()
    assert (waiting.made_of, event.parts.live().count(), list(Event.objects.with_unsent_parts())) == (None, 0, [])


def test_a_new_id_reaches_a_part_that_was_added_before_it(world):
    event = world.notify()
    world.add_part(event, FIRST)
    take_roster_file(world.sender, world.organiser, data=b"id,name,old_id\nnew,Name c,c\n")
    world.add_part(event, SECOND)
    sent = world.send_parts(event, "sessions")
    assert (places(sent), reassess(sent).open_questions) == (["new", "a", "e", "g"], [])


def test_an_event_that_was_not_notified_is_made_once_and_owes_nothing_meanwhile(world):
    facts = {"name": "Pick-up", "end_date": day("2026-05-29"), "kind": Kind.PAIRS, "boards": 9}
    event, again = (parts.event_for_parts(world.sender, world.organiser, **facts) for _ in range(2))
    assert event == again
    for data in (FIRST, SECOND):
        world.add_part(event, data)
    assert not Event.objects.to_send()
    assert not any(Event.objects.punctuality().values())
    posted = world.approve(world.send_parts(event, "sessions"))
    assert ([found.code for found in posted.findings], posted.event.boards) == (["unnotified"], 18)


def test_what_cannot_be_a_part_is_refused(world):
    event = world.notify()
    with pytest.raises(Refusal, match="has errors"):
        world.add_part(event, b"nothing to see")
    world.add_part(event, FIRST)
    assert [found.code for found in examine_whole(event).errors] == ["parts-few"]
    Event.objects.update(status="cancelled")
    with pytest.raises(Refusal, match="takes no result"):
        world.add_part(event, SECOND)


def test_a_team_that_a_part_knows_only_by_name_is_nobodys_account(world):
    event = world.notify(kind="teams", boards=48)
    teams = [f"24,{n},Team {t},{t}1,A {t},{t}2,B {t},{t}3,C {t},{t}4,D {t}\n" for n, t in enumerate("wxyz", 1)]
    world.add_part(event, f"boards,place,team,id1,name1,id2,name2,id3,name3,id4,name4\n{''.join(teams)}".encode())
    world.add_part(event, b"boards,place,team\n24,1,Team x\n24,2,Team w\n")
    parts.answer_parts(world.sender, event, {one.key: one.options[0][0] for one in Whole(event).combined.questions})
    assert places(world.approve(world.send_parts(event, "stages"))) == ["x1", "w1", "y1", "z1"]
    assert world.organiser.accounts.count() == 16


def test_the_secretary_sees_the_parts_their_files_and_what_was_said_of_them(world):
    set_trust(world.secretary, world.organiser, trusted=True, size=4, reason="Reliable")
    event, (_, second) = two_sessions(world)
    parts.restate_part(world.sender, second, stated=Stated(boards=10))
    sent, client = world.send_parts(event, "sessions"), world.client(world.secretary)
    url = f"/admin/registry/submission/{sent.pk}/"
    assert (sent.status, [one[1:] for one in sent.changes]) == ("waiting", [("part 2, boards", "9", "10")])
    page = client.get(url).text
    assert all(words in page for words in ("Played in sessions", "Session 2", "second.csv", "Part 2, boards"))
    assert b"".join(client.get(f"{url}original/?part=2").streaming_content) == SECOND
    assert [client.get(f"{url}original/{query}").status_code for query in ("?part=3", "?part=x", "")] == [404] * 3


def test_a_reminder_says_that_parts_are_not_the_result(world):
    event, _ = two_sessions(world)
    with clock.pretend(event.deadline - DAY):
        remind()
    assert "the whole has not been submitted" in Mail.objects.last().body


def test_verify_finds_a_part_that_has_lost_its_rows(world):
    posted = posted_in_parts(world)
    assert list(verify()) == []
    first, second = parts_of([posted])[posted.pk]
    first.seats.filter(entrant=0).delete()
    second.seats.all().delete()
    second.delete()
    assert [line.split(": ")[1] for line in verify()] == [
        "a part that it was made of is missing.",
        "it had 4 entrants, but 3 are stored.",
    ]


@pytest.mark.parametrize("nobody", ["", "- & -"])
def test_an_entrant_with_no_players_is_an_error_that_names_its_row(world, nobody):
    event = world.notify(boards=9)
    data = f"boards,place,players,score\n9,1,Al Ek & Bo Ek,60%\n9,2,{nobody},50%\n9,3,Cy Ek & Di Ek,40%\n".encode()
    assert world.examine(data, event).assessment.questions == []
    world.add_part(event, FIRST)
    world.add_part(event, data)
    for way in (Method.SESSIONS, Method.STAGES):
        parts.set_plan(world.sender, event, Plan(way, ((1,), (2,))))
        event.refresh_from_db()
        [found] = examine_whole(event).findings
        assert str(found).startswith("part 2, row 3: This entrant has no players.")
