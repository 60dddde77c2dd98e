"""Mends of places: in the preview, on later files, and at the desk."""

import random

import pytest

from registry.core.refusal import Refusal
from registry.intake.checklist import reassess
from registry.intake.decisions import Choices
from registry.intake.parts import examine_whole, read_part
from registry.intake.seats import StoredPlacings
from registry.models import Decision, Seat
from registry.models.results import Obstacle
from registry.organisers.services import set_trust
from registry.scoring.moves import move_beside
from tests.players.scenes import take
from tests.support.preview import Preview
from tests.support.world import day, rolled_back, table
from titles.players import bans
from titles.privacy.erasure import erase_player
from titles.privacy.export import export_player
from titles.results import corrections, parts
from titles.results.submitting import answer_at_the_desk
from wbfpoints.verification import verify

UP, TIE, DOWN = "move-up", "tie", "move-down"


def individuals(rows, headings="place,id1"):
    return "\n".join([headings, *rows.split()]).encode()


def ranked(ids):
    return table(*ids)


def notified(world):
    return world.notify(kind="individual")


def order(placings):
    return " ".join(f"{at.place or 'x'}{at.entrant.members[0].id}" for at in placings)


def shown(preview):
    return order(preview.upload.assessment.scored.placings)


def asked(preview):
    return [one.code for one in preview.upload.assessment.open_questions]


def change(world, event, entrant, move, place):
    posted = event.submissions.posted().get()
    corrections.change_place(world.secretary, posted, entrant=entrant, move=move, place=place, reason="Appeal")
    return event.submissions.posted().get()


def test_an_entrant_is_moved_and_the_secretary_sees_it_beside_the_original(world):
    preview = Preview(world, ranked("abcdef"), notified(world))
    preview.post("entrants/3/", move=TIE, place=1)
    assert shown(preview) == "1a 1d 3b 4c 5e 6f"
    preview.post("entrants/3/", move=UP, place=1)
    assert shown(preview) == "1d 2a 3b 4c 5e 6f"
    preview.post("entrants/3/", move=TIE, place=2)  # the first mend, made again
    assert shown(preview) == "1a 1d 3b 4c 5e 6f"
    preview.post(undo=preview.page.context["edits"][0][0])
    preview.post("entrants/1/", move=DOWN, place=5)
    submission = preview.submit()
    assert [one[1:] for one in submission.changes] == [
        ("row 5", "Name d (d), place 4", "Tied with Name a (a): place 1="),
        ("row 3", "Name b (b), place 3", "Moved below Name e (e): place 5"),
    ]
    page = world.client(world.secretary).get(f"/admin/registry/submission/{submission.pk}/")
    assert "Moved below Name e (e): place 5" in page.text
    world.approve(submission)
    assert order(StoredPlacings(submission)[:9]) == "1a 1d 3c 4e 5b 6f"
    balances = world.balances()
    assert set(balances) == set("adc")
    assert balances["a"] == balances["d"] > balances["c"]


def test_a_move_that_makes_no_sense_is_refused_and_a_second_click_does_nothing(world):
    preview = Preview(world, individuals("1,a 1,b 3,c 4,d"), notified(world))
    for move, place, words in [
        (UP, 2, "Nobody in its field has place 2"),
        (UP, 3, "Place 3 is its own"),
        (UP, 4, "It is above place 4 already"),
        (UP, "", "Give the place"),
        ("", 1, "Say how it moves"),
    ]:
        preview.post("entrants/2/", move=move, place=place)
        assert words in preview.page.text
    seen = preview.page.context["form"].initial
    for _ in range(2):
        preview.post("entrants/2/", move=UP, place=1, **seen)
    assert "The places had changed" in preview.page.text
    assert shown(preview) == "1c 2a 2b 4d"


def test_a_move_keeps_to_its_field_and_passes_those_who_are_not_ranked(world):
    rows = "1,a,NS, 2,~~r,NS, 3,b,NS,yes 4,c,NS, 5,d,NS, 1,e,EW, 2,f,EW, 3,g,EW,"
    preview = Preview(world, individuals(rows, "place,id1,direction,disqualified"), notified(world))
    preview.post("entrants/4/", move=UP, place=2)
    assert (shown(preview), preview.upload.errors) == ("1a 2d 3c xb 1e 2f 3g", [])


def test_a_move_hides_no_missing_row(world):
    preview = Preview(world, individuals("1,a 2,b 5,c"), notified(world))
    preview.post("entrants/1/", move=UP, place=1)
    assert [one.code for one in preview.upload.errors] == ["rows-missing"]


def test_a_move_follows_both_entrants_to_the_next_file(world):
    event = notified(world)
    preview = Preview(world, ranked("abcdef"), event)
    preview.post("entrants/3/", move=UP, place=2)
    world.approve(preview.submit())
    for ids, wanted, remark in [
        ("cbaefd", "1c 2d 3b 4a 5e 6f", "From the last version"),
        ("dacbef", "1d 2a 3c 4b 5e 6f", "The file already says so"),
        ("aczdef", "1a 2c 3z 4d 5e 6f", "Not made: we do not find them in this file"),
    ]:
        preview = Preview(world, ranked(ids), event)
        assert (shown(preview), preview.page.context["edits"][0][2]) == (wanted, remark)
    assert "The place of Name d (d) cannot be changed" in preview.page.text
    preview = Preview(world, ranked("cbaefd"), event)
    preview.post(undo=preview.page.context["edits"][0][0])
    assert shown(preview) == "1c 2b 3a 4e 5f 6d"


def test_a_move_that_is_not_yet_submitted_follows_its_entrants_when_a_part_is_replaced(world):
    event = notified(world)
    world.add_part(event, table(*"abcdef", boards=12), "swiss.csv")
    final = world.add_part(event, table(*"abcd", boards=12), "final.csv")
    move = move_beside(examine_whole(event).assessment.scored.placings, 3, TIE, 1)
    parts.replace_part(world.sender, final, read_part(event, "final.csv", table(*"badc", boards=12)))
    event.refresh_from_db()
    assert order(examine_whole(event, Choices(edits=(move,))).assessment.scored.placings) == "1b 2a 2d 4c 5e 6f"


@pytest.mark.parametrize("by_secretary", [False, True])
def test_a_move_in_a_file_that_becomes_the_first_part_is_asked_about(world, by_secretary):
    event, swiss = notified(world), table(*"abcdef", boards=18)
    move = move_beside(world.examine(swiss, event).assessment.scored.placings, 1, UP, 1)
    world.approve(world.send(event, swiss, choices=Choices(edits=() if by_secretary else (move,))))
    if by_secretary:
        change(world, event, 1, UP, 1)
    world.add_part(event, table(*"acbd", boards=12), "final.csv")
    sent = world.send_parts(event, "stages")
    assert world.send_parts(event) == sent
    with pytest.raises(Refusal, match="has a question"):
        world.approve(sent)
    [question] = reassess(sent).open_questions
    assert question.message.endswith("Is it meant for the whole event?")
    with rolled_back():
        answer_at_the_desk(world.secretary, sent, answers={question.key: "yes"})
        corrections.disqualify_entrant(world.secretary, world.approve(sent), entrant=5, reason="Ruled")
        assert order(event.submissions.posted().get().placings) == "1b 2a 3c 4d 5e xf"
    corrections.lift_decision(world.secretary, event, decision=Decision.objects.filter(verb=UP).first(), reason="Swiss")
    assert order(world.approve(sent).placings) == "1a 2c 3b 4d 5e 6f"


def test_the_question_about_scores_is_about_the_files_own_places(world):
    def scored(scores):
        rows = " ".join(f"{n},{who},{score}" for n, (who, score) in enumerate(zip("abcdef", scores, strict=True), 1))
        return Preview(world, individuals(rows, "place,id1,score"), notified(world))

    sound = scored([60, 58, 56, 54, 52, 50])
    sound.post("entrants/2/", move=UP, place=1)
    assert asked(sound) == []

    slip = scored([58, 60, 56, 54, 52, 50])
    slip.post("entrants/3/", move=UP, place=3)
    assert asked(slip) == ["places-against-scores"]
    slip.post("entrants/1/", move=UP, place=1)
    assert asked(slip) == []

    low = scored([60, 58, 56, 52, 54, 50])
    assert asked(low) == []
    low.post("entrants/0/", move=DOWN, place=6)
    assert asked(low) == ["places-against-scores"]
    low.post(answers=f"{low.upload.assessment.open_questions[0].key} scores")
    assert shown(low) == "1b 2c 3e 4d 5f 6a"


def test_a_mended_place_does_not_accept_a_slip_that_a_disqualification_brings_into_the_points(world):
    event = notified(world)
    world.approve(world.send(event, individuals("1,a,60 2,b,58 3,c,56 4,d,52 5,e,54 6,f,50", "place,id1,score")))
    posted = change(world, event, 1, UP, 1)
    with pytest.raises(Refusal, match="nobody has answered"):
        corrections.disqualify_entrant(world.secretary, posted, entrant=2, reason="Ruled")


def test_the_secretarys_move_holds_for_later_files_and_can_be_lifted(world):
    event = notified(world)
    world.approve(world.send(event, ranked("abcdef")))
    assert order(change(world, event, 2, TIE, 1).placings) == "1a 1c 3b 4d 5e 6f"
    assert [one.code for one in world.examine(ranked("zbcdef"), event).assessment.open_questions] == ["undoes-unplaced"]
    assert order(world.approve(world.send(event, ranked("badcef"))).placings) == "1b 2a 2c 4d 5e 6f"
    corrections.lift_decision(world.secretary, event, decision=Decision.objects.get(verb=TIE), reason="Appeal")
    assert order(event.submissions.posted().get().placings) == "1b 2a 3d 4c 5e 6f"


def test_a_moved_place_keeps_a_trusted_result_waiting(world):
    set_trust(world.secretary, world.organiser, trusted=True, size=4, reason="Reliable")
    event, data = notified(world), ranked("abcdef")
    with rolled_back():
        assert world.send(event, data).status == "posted"
    move = move_beside(world.examine(data, event).assessment.scored.placings, 3, UP, 1)
    sent = world.send(event, data, choices=Choices(edits=(move,)))
    assert (sent.status, sent.obstacle, world.balances()) == ("waiting", Obstacle.CHANGED, {})


def test_a_disqualification_after_a_move_stores_no_seats_for_those_who_only_move_up(world):
    event = notified(world)
    world.approve(world.send(event, ranked("abcdefgh")))
    corrections.disqualify_entrant(world.secretary, change(world, event, 3, UP, 3), entrant=0, reason="Ruled")
    posted = event.submissions.posted().get()
    assert sorted(posted.own_seats.values_list("entrant", flat=True)) == [0, 2, 3]
    assert order(StoredPlacings(posted)[:9]) == "1b 2d 3c 4e 5f 6g 7h xa"


def test_an_added_player_takes_the_empty_seat_and_finds_no_other_entrant_by_it(world):
    event = world.notify()
    preview = Preview(world, b"place,players\n1,Al Ek &\n2,Cy Ek & Di Ek\n3,Ed Ek &\n", event)
    preview.post("entrants/0/", name="Bo Ek")
    assert [who.name for who in preview.submit().ranking.entrants[0].members] == ["Al Ek", "Bo Ek"]
    later = world.examine(b"place,players\n1,Cy Ek & Di Ek\n2,Ed Ek &\n", event)
    assert [outcome.placed for _, outcome in later.outcomes] == [None]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_any_mixture_of_moves_bans_and_lifts_gives_what_a_whole_reading_and_a_plain_list_give(world, seed):
    chance, event, ids = random.Random(seed), notified(world), [f"p{n}" for n in range(40)]
    world.approve(world.send(event, ranked(ids)))
    event.refresh_from_db()
    moves, out = {}, set()

    def by_hand():
        ties = [[who] for who in ids]
        for who, move, other in moves.values():
            own, beside = (next(n for n, tie in enumerate(ties) if one in tie) for one in (who, other))
            if not {UP: own < beside, TIE: own == beside, DOWN: own > beside}[move]:
                ties[own].remove(who)
                ties[beside].append(who) if move == TIE else ties.insert(beside + (move == DOWN), [who])
        ties = [[who for who in tie if who not in out] for tie in ties]
        return {who: 1 + sum(map(len, ties[:n])) for n, tie in enumerate(ties) for who in tie}

    for _ in range(12):
        posted, places = event.submissions.posted().get(), by_hand()
        who, other = chance.sample([one for one in places if places[one] < 9 or chance.random() < 0.2], 2)
        act = chance.choice(["move", "move", "disqualify", "ban", "lift"])
        if act == "disqualify":
            corrections.disqualify_entrant(world.secretary, posted, entrant=ids.index(who), reason="Ruled")
            out.add(who)
        elif act == "ban":
            span = {"first_day": day("2026-05-01"), "last_day": day("2026-05-31")}
            bans.ban_player(world.secretary, world.player(who), **span, reason="Ruled")
            out.add(who)
        elif act == "lift" and moves:
            del moves[lifted := chance.choice(list(moves))]
            corrections.lift_decision(world.secretary, event, decision=lifted, reason="Appeal")
        else:
            tied = places[who] == places[other]
            move = chance.choice([UP, DOWN] if tied else [TIE, UP if places[who] > places[other] else DOWN])
            change(world, event, ids.index(who), move, places[other])
            made = Decision.objects.with_people()[-1]
            assert places[made.others[0].id] == places[other]
            moves[made] = who, move, made.others[0].id

        posted = event.submissions.posted().get()
        whole = reassess(posted).scored.placings
        assert {at.entrant.members[0].id: at.place for at in whole if at.place} == by_hand()
        assert [at[1:] for at in StoredPlacings(posted)[:99]] == [at[1:] for at in whole]
        assert world.balances() == {at.entrant.members[0].id: at.points / 100 for at in whole if at.points}
        seats = Seat.objects.of_versions({posted.pk: posted.source_id}).filter(ranked=True)
        assert {ids[seat.entrant]: posted.place_of(seat) for seat in seats} == by_hand()
    assert list(verify()) == []


def test_a_move_outlasts_an_erasure_and_a_new_id_of_either_entrant(world):
    event = notified(world)
    preview = Preview(world, ranked(["ann", "bobby", "cyril", "dan", "eve", "fay"]), event)
    preview.post("entrants/3/", move=UP, place=2)
    world.approve(preview.submit())
    change(world, event, 2, TIE, 1)
    assert "another entrant was moved beside theirs" in str(
        export_player(world.secretary, world.player("bobby"), reason="Asked")
    )
    take(world, "new,,,dan\nnewer,,,ann")
    for who in ("bobby", "cyril"):
        erase_player(world.secretary, world.player(who), reason="Asked")
    later = world.approve(world.send(event, ranked(["eve", "ann", "bobby", "fay", "cyril", "dan"])))
    assert [(at.place, at.number) for at in later.placings] == [(1, 0), (2, 1), (2, 4), (4, 5), (5, 2), (6, 3)]
    for version in event.submissions.all():
        assert "bobby" not in version.packed_changes
        assert "cyril" not in version.packed_changes
