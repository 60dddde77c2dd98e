"""Mends, answers, rulings and bans about someone hold after their erasure, and hold nothing of their name."""

import json
from dataclasses import replace

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from registry.intake.checklist import reassess
from registry.intake.decisions import Choices
from registry.models import FormerId, Player, Seat, Spelling, Submission
from registry.scoring.members import account_key
from registry.scoring.mends import Edit
from registry.scoring.ranking import Stated
from tests.privacy.test_erasure import traces
from tests.support.commands import call
from tests.support.plans import A_WHOLE_FIELD, long_walks, on_sqlite
from tests.support.world import NOW, day, rolled_back
from titles.inbox.services import grant_request
from titles.models import Standing
from titles.players import bans, linking
from titles.privacy.erasure import erase_player
from titles.privacy.export import export_player
from titles.results import corrections
from titles.results.submitting import answer_at_the_desk
from titles.rosters.services import take_roster_file
from wbfpoints.verification import verify

pytestmark = pytest.mark.sqlite_is_enough

ZOFIA = "zquill,Zofia Quillfeather"
REST = [f"p{n},Name {n},q{n},Partner {n}," for n in range(7)]


def result(*lines, event="Cup", kind="pairs", columns="id1,name1,id2,name2,status"):
    rows = "".join(f"{event},2026-05-30,{kind},18,{place},{line}\n" for place, line in enumerate(lines, 1))
    return f"event,end_date,kind,boards,place,{columns}\n{rows}".encode()


def post(world, data, *edits, answer=None):
    asked = world.examine(data, choices=Choices(edits=edits)).assessment.open_questions
    assert bool(asked) == bool(answer)
    return world.approve(world.send(None, data, choices=Choices(edits=edits, answers={q.key: answer for q in asked})))


def posted(event="Cup"):
    return Submission.objects.posted().get(event__name=event)


def points():
    return dict(Standing.objects.exclude(balance=0).values_list("player", "balance"))


def erase(world, player_ref="zquill"):
    erase_player(world.secretary, world.player(player_ref), reason="Asked")
    world.run_jobs()


def score_again(world):
    for act in (corrections.disqualify_entrant, corrections.reinstate_entrant):
        act(world.secretary, posted(), entrant=len(posted().ranking.entrants) - 1, reason="Checking")


def fill_in(world):
    post(world, data := result(f"{ZOFIA},b,Bo,", *REST), Edit("fill-in", 0, 0))
    return data


def added(world):
    data = result(
        *(f"T{n},a{n},A {n},b{n},B {n},c{n},C {n},d{n},D {n}" for n in range(6)),
        kind="teams",
        columns="team," + ",".join(f"id{n},name{n}" for n in "1234"),
    )
    post(world, data, Edit("add", 0, 0, "zquill", "Zofia Quillfeather"))
    return data


def identified(world):
    post(world, data := result(",Zofia Quillfeather,b,Bo,", *REST), Edit("identify", 0, 0, "zquill"))
    return data


def disqualified(world):
    post(world, data := result(f"{ZOFIA},b,Bo,", *REST))
    corrections.disqualify_entrant(world.secretary, posted(), entrant=0, reason="Zofia Quillfeather cheated")
    return data


def moved_away(world):
    post(world, data := result(f"{ZOFIA},b,Bo,", *REST))
    corrections.move_award(world.secretary, posted(), seat=(0, 0), player_ref="c", name="Cy", reason="It was Cy")
    return data


def moved_from_under_anothers_id(world):
    post(world, result("c,Cy,b,Bo,", *REST[::-1], event="Earlier"))
    post(world, data := result("c,Zofia Quillfeather,b,Bo,", *REST))
    corrections.move_award(
        world.secretary, posted(), seat=(0, 0), player_ref="zquill", name="Zofia Quillfeather", reason="Typo"
    )
    return data


def banned(world):
    post(world, data := result(f"{ZOFIA},b,Bo,", *REST))
    bans.ban_player(
        world.secretary, world.player("zquill"), first_day=day("2026-05-01"), last_day=NOW.date(), reason="No"
    )
    return data


def answered(world):
    post(world, data := result(f"{ZOFIA},b,Bo,Zofia Quillfeather was barred", *REST), answer="disqualified")
    return data


def answered_where_only_the_note_names_them(world):
    post(world, result(*REST, f"{ZOFIA},b,Bo,", event="Earlier"))
    post(world, data := result('c,Cy,b,Bo,"instead of QUILLFEATHER, Zofia"', *REST), answer="disqualified")
    return data


def ruled_on_a_file_without_their_id(world):
    one = {"kind": "individual", "columns": "id1,name1"}
    rest = [f"p{n},Name {n}" for n in range(7)]
    post(world, result(*rest, ",Zofia Quillfeather", **one))
    corrections.disqualify_entrant(world.secretary, posted(), entrant=7, reason="Cheated")
    post(world, data := result(ZOFIA, *rest, **one))
    assert posted().ranking.entrants[0].disqualified
    return data


def guest(world):
    post(world, result(*REST, f"{ZOFIA},b,Bo,", event="Earlier"))
    post(world, data := result(*REST, ",Guest of Zofia Quillfeather,c,Cy,", "~~1,Robot for Zofia Quillfeather,d,Di,"))
    corrections.disqualify_entrant(world.secretary, posted(), entrant=7, reason="Cheated")
    return data


def note_in_anothers_name(world):
    post(world, result(*REST, f"{ZOFIA},b,Bo,", event="Earlier"))
    post(world, data := result(",Al Ek (with Zofia Quillfeather),c,Cy,", *REST), answer="fill-in")
    return data


def anothers_team(world):
    post(world, result(*REST, f"{ZOFIA},b,Bo,", event="Earlier"))
    post(world, data := result("c,Cy,b,Bo,Friends of Zofia Quillfeather", *REST, columns="id1,name1,id2,name2,team"))
    return data


@pytest.mark.parametrize(
    "decide",
    [
        *(fill_in, added, identified, disqualified, moved_away, moved_from_under_anothers_id, banned, answered),
        *(answered_where_only_the_note_names_them, ruled_on_a_file_without_their_id, guest, anothers_team),
        note_in_anothers_name,
    ],
)
@pytest.mark.slow
def test_a_correction_a_load_and_a_new_file_give_the_same_awards(world, settings, tmp_path, decide):
    data = decide(world)
    before, seats = points(), set(Seat.objects.values_list("pk", "spelling", "rank"))
    erase(world)
    assert (traces(settings, "quill", "zofia"), set(Seat.objects.values_list("pk", "spelling", "rank"))) == ([], seats)
    score_again(world)
    assert points() == before
    (tmp_path / "again.csv").write_bytes(data)
    assert "0,0,1" in call("import_results", "--organiser", "ONE", "--replace", tmp_path / "again.csv")[0]
    post(world, data.replace(b"Name 6", b"Name Six").replace(b"D 5", b"D Five"))
    assert (points(), traces(settings, "quill", "zofia"), list(verify())) == (before, [], [])


def test_the_secretarys_answer_about_a_ruling_that_finds_nobody_holds(world, settings):
    disqualified(world)
    waiting = world.send(None, result("c,Cy,d,Di,", *REST))
    (asked,) = reassess(waiting).open_questions
    answer_at_the_desk(world.secretary, waiting, answers={asked.key: "yes"})
    erase(world)
    waiting.refresh_from_db()
    assert (reassess(waiting).open_questions, traces(settings, "quill", "zofia")) == ([], [])


def test_a_note_that_names_two_people_who_are_erased_in_turn(world, settings):
    post(world, result(*REST, f"{ZOFIA},yek,Yan Ekholm,", event="Earlier"))
    post(world, data := result("c,Cy,b,Bo,for Zofia Quillfeather and Yan Ekholm", *REST), answer="disqualified")
    erase(world), erase(world, "yek")
    assert world.send(None, data) == posted()
    assert traces(settings, "quill", "ekholm") == []


def test_the_name_goes_from_what_the_file_and_the_organiser_call_the_event(world, settings):
    event = world.notify(name="Birthday Pairs")
    data = result(f"{ZOFIA},b,Bo,", *REST, event="Birthday Pairs Zofia Quillfeather")
    choices = Choices(Stated(event="Zofia Quillfeather Birthday Pairs"))
    answers = {asked.key: "yes" for asked in world.examine(data, event, choices).assessment.open_questions}
    waiting = world.send(event, data, choices=replace(choices, answers=answers))
    erase(world)
    waiting.refresh_from_db()
    world.approve(waiting)
    assert (traces(settings, "quill", "zofia"), world.standing("b")) == ([], (15, ""))


def test_someone_who_never_earned_and_was_first_written_with_their_name_gets_their_own(world, settings):
    post(world, result(*REST, "c,Zofia Quillfeather,b,Bo,"))
    post(world, result(*REST[::-1], "c,Cy,b,Bo,", f"{ZOFIA},d,Di,", event="Later"))
    erase(world)
    assert (traces(settings, "quill", "zofia"), world.player("c").name, world.player("c").erased) == ([], "Cy", False)


@pytest.mark.parametrize("earns", [True, False])
def test_their_name_beside_anothers_id_is_found_though_that_account_is_named_otherwise(
    world, settings, tmp_path, earns
):
    first = result(*REST, "c,Cy,b,Bo,", f"{ZOFIA},d,Di,", event="First")
    (tmp_path / "both.csv").write_bytes(first + result(*REST[::-1], "c,Zofia Quillfeather,b,Bo,").partition(b"\n")[2])
    call("import_results", "--organiser", "ONE", tmp_path / "both.csv")
    if earns:
        post(world, result("c,Cy Ek,b,Bo,", *REST, event="Third"))
    erase(world)
    assert traces(settings, "quill", "zofia") == []


@pytest.mark.parametrize("spared", [True, False])
def test_a_namesake_with_two_accounts_is_erased_or_spared_as_one(world, spared):
    post(world, result(f"{ZOFIA},b,Bo,", *REST, "one,Zofia Quillfeather,c,Cy,", "two,Zofia Quillfeather,d,Di,"))
    post(world, result(*REST, "two,Tam Other,d,Di,", event="Later"))
    linking.link_players(world.secretary, namesake := world.player("one"), other=world.player("two"), reason="Same")
    spare = [f"{world.organiser.pk}:=two"] * spared
    erase_player(world.secretary, world.player("zquill"), reason="Asked", spare=spare)
    namesake.refresh_from_db()
    assert namesake.erased != spared
    assert all(account_key(one.member) == one.account.key for one in Spelling.objects.all())


def test_an_old_file_still_leads_to_them_under_an_id_that_another_has_taken_since(world, settings):
    post(world, result(f"{ZOFIA},b,Bo,", *REST, event="Earlier"))
    post(world, result(*REST, "old,Cy,b,Bo,", event="Later"))
    FormerId.objects.create(account=world.player("zquill").accounts.get(), key="=old", until=day("2026-05-30"))
    player = world.player("zquill")
    erase(world)
    post(world, result("old,Zofia Quillfeather,b,Bo,", *REST[::-1]))
    assert (traces(settings, "quill", "zofia"), points()[player.pk], world.standing("old")) == ([], 3000, None)


def test_someone_whom_only_a_roster_gave_stays_erased(world, settings):
    take_roster_file(world.sender, world.organiser, data=b"id,name\nzquill,Zofia Quillfeather\n")
    asked = world.ask("erase", "zquill")
    grant_request(world.secretary, asked)
    post(world, result(f"{ZOFIA},b,Bo,", *REST))
    assert (traces(settings, "quill", "zofia"), Player.objects.get(erased=True).standing.balance) == ([], 1500)


def test_the_export_lists_the_decisions_about_them_and_not_those_about_a_partner(world):
    data = result(f"{ZOFIA},b,Bo,barred", *REST)
    post(world, data, Edit("fill-in", 0, 1), answer="played")
    corrections.disqualify_entrant(world.secretary, posted(), entrant=0, reason="Cheated")
    corrections.reinstate_entrant(world.secretary, posted(), entrant=0, reason="Appeal")
    player = world.player("zquill")
    bans.ban_player(world.secretary, player, first_day=day("2026-01-01"), last_day=day("2026-01-31"), reason="No")
    held = export_player(world.secretary, player, reason="Asked")
    assert [(one["decision"], one["note"], one["answer"], one["lifted_at"]) for one in held["decisions"]] == [
        ("answer", "barred", "played", None),
        ("disqualify", "", "", NOW),
    ]
    assert [ban["last_day"] for ban in held["bans"]] == [day("2026-01-31")]
    assert '"Bo"' not in json.dumps(held, default=str)


def queries_of_erasing(world):
    player = world.player("zquill")
    with rolled_back(), CaptureQueriesContext(connection) as queries:
        erase_player(world.secretary, player, reason="Asked")
    return [query["sql"] for query in queries]


def play(world, numbers):
    for n in numbers:
        data = result(
            f"w{n},Winner {n},b,Bo,",
            *REST,
            f"{ZOFIA},c,Cy,Quillfeather {n}",
            event=f"Daily {n}",
            columns="id1,name1,id2,name2,team",
        )
        world.approve(world.send(None, data, name=f"zquill {n}.csv"))


def test_the_queries_do_not_grow_with_their_appearances(world):
    play(world, [0])
    few = len(queries_of_erasing(world))
    play(world, range(1, 8))
    assert len(queries_of_erasing(world)) == few


@on_sqlite
def test_no_query_reads_all_seats_or_all_names(world):
    play(world, [0])
    assert long_walks(queries_of_erasing(world), A_WHOLE_FIELD) == []
