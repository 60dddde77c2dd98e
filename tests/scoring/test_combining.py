"""Events in several parts: what combining makes of real files, what it asks, and what it refuses."""

import datetime as dt
import io
import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from registry.formats.reading import read
from registry.scoring.awards import left_out, score
from registry.scoring.combining import combine
from registry.scoring.findings import Level
from registry.scoring.following import replacing
from registry.scoring.packing import pack_facts, pack_way, unpack_facts, unpack_way
from registry.scoring.plan import Part, plan_from, read_method, staged
from registry.scoring.proposing import propose
from registry.scoring.ranking import Hints, Role, Stated, Step, Unit
from registry.scoring.scale import Rules
from tests.formats import in_each_format

EXAMPLES = Path(__file__).parent / "parts"
KINDS = {1: "individual", 2: "pairs", 3: "pairs"}
WORDS = {"R": ",Robot", "G": ",Guest", "T": ",Director"}


def table(rows, heading="percent", boards=12, event="", day="", kind=""):
    """Rows such as "ab 60; cd 40": each small letter is a player, and the places follow the rows.

    R is a robot, G a guest and T the director. "Oak:abcd" names a team, and "NS/ab" gives a direction.
    """
    lines, places = [], {}
    for row in rows.split(";"):
        who, _, points = row.strip().partition(" ")
        field, _, who = who.rpartition("/")
        team, _, players = who.rpartition(":")
        places[field] = places.get(field, 0) + 1
        people = [WORDS.get(one, f"{one}1,{one.upper()}an {one.upper()}ek") for one in players] + [","] * (
            6 - len(players)
        )
        kind = kind or KINDS.get(len(players), "teams")
        lines.append(f'{event},{day},{kind},{boards},{places[field]},{field},{team},"{points}",{",".join(people)}')
    people = ",".join(f"id{n},name{n}" for n in range(1, 7))
    return "\n".join([f"event,end_date,kind,boards,place,field,team,{heading},{people}", *lines])


def parts_of(*files):
    """Each file is its text, or its name and its text."""
    named = [file if isinstance(file, tuple) else ("", file) for file in files]
    readings = [(name, read(text.encode(), Hints(part=True))) for name, text in named]
    return [Part(key, name, one.ranking, one.findings) for key, (name, one) in enumerate(readings, 1)]


def whole(way, *files, stages=None, answers=()):
    parts = parts_of(*files)
    plan = propose(parts, *read_method(way), in_order=True).plan.answered(dict(answers))
    return combine(parts, replace(plan, stages=staged(plan.order, stages)) if stages else plan)


def order(combined):
    """Such as "1 ab, 2 cd, - ef", after the one scoring of every result, which must find no error."""
    scored = score(combined.ranking, Rules(), found=combined.findings)
    assert scored.errors == []
    lineups = ["".join(sorted(who.id[:1] or "?" for who in at.entrant.members)) for at in scored.placings]
    return ", ".join(
        f"{at.entrant.field}{at.place or '-'} {who}" for at, who in zip(scored.placings, lineups, strict=True)
    )


def codes(combined, level=Level.QUESTION):
    return [found.code for found in combined.findings if found.level is level]


def run(*arguments):
    out, err = io.StringIO(), io.StringIO()
    call_command("score", *map(str, arguments), stdout=out, stderr=err)
    return out.getvalue(), err.getvalue()


@pytest.mark.parametrize(("name", "way"), [("sessions", "sessions"), ("stages", "stages"), ("festival", "best:3")])
def test_the_examples_give_their_awards_without_a_question(name, way):
    files = sorted((EXAMPLES / name).glob("*_*.csv"))
    out, err = run(*files, "--combine", way)
    assert out == (EXAMPLES / name / "expected.csv").read_text("utf-8")
    assert "question" not in err
    plan = propose(parts_of(*((file.name, file.read_text("utf-8")) for file in reversed(files)))).plan
    assert (plan.method, plan.order) == (way.partition(":")[0], list(range(len(files), 0, -1)))


def test_percentages_are_weighted_by_boards_exactly_however_they_are_written():
    # In floats, 0.1 + 0.2 is not 0.3.
    both = whole(
        "sessions", table("ab 50,3; cd 50.1%; ef 49", boards=10), table("ef 51; cd 50.2 %; ab 50,1", boards=20)
    )
    assert order(both) == "1 ef, 2 ab, 2 cd"
    assert [one.score for one in both.ranking.entrants] == ["50.33%", "50.17%", "50.17%"]
    assert both.ranking.entrants[0].way == (Step(1, 3, "49"), Step(2, 1, "51"))
    assert (both.ranking.boards, codes(both)) == (30, ["parts-totals"])  # 20 boards could be 10 and 10


def test_unequal_means_are_never_shown_alike():
    both = whole("sessions", table("ab 50.01; cd 50", boards=5), table("ab 50; cd 50", boards=21))
    assert [one.score for one in both.ranking.entrants] == ["50.002%", "50.000%"]


def test_other_scores_are_added():
    both = whole("sessions", table("ab +12 IMPs; cd −12", "score", 6), table("cd 11,5; ab -11.5", "score", 18))
    assert (order(both), both.ranking.entrants[0].score, codes(both)) == ("1 ab, 2 cd", "0.5", [])


def test_whether_scores_are_percentages_is_asked_only_if_the_order_depends_on_it():
    def scored(boards, heading="score", **answers):
        both = whole("sessions", table("ab 60; cd 40", heading, 6), table("cd 55; ab 45", "score", boards), **answers)
        return order(both), codes(both)

    assert scored(8) == ("1 ab, 2 cd", [])
    assert scored(18) == ("1 cd, 2 ab", ["parts-unit"])
    assert scored(18, answers={"unit.1": "other"}) == scored(18, "VPs") == ("1 ab, 2 cd", [])
    assert scored(18, "Pourcentage") == ("1 cd, 2 ab", [])


def test_formats_say_that_their_scores_are_percentages_and_combine():
    rows = in_each_format.pairs()
    for number, writer in enumerate((in_each_format.usebio, in_each_format.pbn)):
        (part,) = parts_of(writer(rows))
        assert part.ranking.unit is unpack_facts(pack_facts(part.ranking)).unit is Unit.PERCENT, number
    later = in_each_format.with_column(in_each_format.with_column(rows[::-1], 0, "1234"), 1, ["70", "50", "45", "35"])
    parts = parts_of(in_each_format.usebio(rows), in_each_format.pbn(later))
    parts = [part._replace(ranking=Stated(boards=12).over(part.ranking)) for part in parts]
    ranking = combine(parts, propose(parts).plan).ranking
    assert [one.members[0].name for one in ranking.entrants] == ["Gus Sand", "Ed Poe", "Cy Näs", "Al Ek"]


def test_thousands_are_not_added_as_decimals():
    both = whole("sessions", table("ab 1,400; cd 1,100", "score"), table("cd 900; ab 800", "score"))
    assert (order(both), both.ranking.entrants[0].score, codes(both)) == ("1 ab, 2 cd", "2200", ["parts-thousands"])


def test_the_lowest_score_can_be_the_best():
    files = table("ab 3; cd 9; ef 20", "score"), table("cd 1; ab 5; ef 6", "score")
    for way, expected in (("sessions", "1 ab, 2 cd, 3 ef"), ("best:1", "1 c, 1 d, 3 a, 3 b, 5 e, 5 f")):
        assert (order(whole(way, *files)), codes(whole(way, *files))) == (expected, ["parts-lowest"])
    assert order(whole("sessions", *files, answers={"best.1": "highest"})) == "1 ef, 2 cd, 3 ab"


def test_places_against_scores_and_a_missing_score_are_asked_about():
    both = whole("sessions", table("ab 45; cd 55; ef 50"), table("cd 60; ab 50; ef "))
    assert (order(both), codes(both)) == ("1 cd, 2 ab, - ef", ["parts-no-score", "parts-places"])


def test_directions_stay_apart_only_if_nobody_changes():
    first = table("NS/ab 60; NS/cd 40; EW/ef 55; EW/gh 45")
    assert (
        order(whole("sessions", first, table("NS/cd 52; NS/ab 48; EW/gh 58; EW/ef 42")))
        == "NS1 ab, NS2 cd, EW1 gh, EW2 ef"
    )
    mixed = whole("sessions", first, table("NS/gh 58; NS/ab 48; EW/cd 52; EW/ef 42"))
    assert (order(mixed), codes(mixed, Level.WARNING)) == ("1 ab, 2 gh, 3 ef, 4 cd", ["parts-one-field"])


def test_sections_of_a_session_are_one_session():
    files = table("ab 60; cd 40"), table("ef 55; gh 45"), table("ef 70; ab 30"), table("gh 52; cd 48", boards=14)
    both = whole("sessions", *files)
    assert (order(both), both.ranking.boards) == ("1 ef, 2 gh, 3 ab, 4 cd", 26)
    assert codes(whole("sessions", *files, stages=[1, 2, 3, 4]), Level.ERROR) == ["parts-nobody"]


def test_robots_fill_ins_and_guests():
    files = table("RR 70; aR 60; bG 50; cT 40; de 30"), table("de 71; RR 50; cT 48; bG 45; aR 44")
    both = whole("sessions", *files)
    assert (order(both), both.questions) == ("1 ?a, 2 de, 3 ?b, 4 ?c", ())
    assert {one.reason.partition(",")[0] for one in left_out(both.ranking)} == {
        "a robot",
        "a fill-in",
        "no named player",
    }
    assert order(whole("best:2", *files)) == "1 a, 2 d, 2 e, 4 b, 5 c, 6 ?, 7 ?"


def test_a_captain_earns_only_by_playing_in_some_part():
    first = table("abcde 9; fghij 8", "vps").replace("Ean Eek", "Ean Eek (npc)").replace("Jan Jek", "Jan Jek (npc)")
    ranking = whole("stages", first, table("abce 9; fghi 8", "vps")).ranking
    assert [one.members[-1].role for one in ranking.entrants] == [Role.PLAYER, Role.ABSENT]


def test_a_disqualification_is_for_the_event_but_in_a_festival_for_the_day():
    files = table("ab 60; cd 50; ef 40").replace("Aan Aek", "Aan Aek (DQ)"), table("ab 70; ef 45; cd 35")
    assert order(whole("sessions", *files)) == "1 cd, 1 ef, - ab"
    assert order(whole("stages", *files)) == "1 ef, 2 cd, - ab"
    festival = whole("best:2", *files)
    assert order(festival) == "1 c, 1 d, 1 e, 1 f, 5 a, 5 b"
    assert festival.ranking.entrants[-1].way == (Step(1, None, "60", False), Step(2, 1, "70", True))


def test_a_readers_doubt_is_carried_into_the_whole():
    noted = table("ab 60; cd 50; ef 45; gh 40").replace("Aan Aek", "Aan Aek (late)")
    both = whole("sessions", noted, noted.replace('0"', '1"'))
    assert [asked.code for asked in score(both.ranking, Rules()).questions] == ["note-unknown"]


def test_a_parts_doubt_about_its_boards_is_about_that_part():
    first, second = parts_of(table("ab 60; cd 40"), table("cd 55; ab 45"))
    found = read(b"kind,boards,place,name\n" + b"individual,6,1,A\n" * 7 + b"individual,60,8,B\n").findings
    parts = [first, second._replace(findings=tuple(one for one in found if one.code == "boards-unclear"))]
    plan = propose(parts).plan
    assert codes(combine(parts, plan)) == ["parts-doubt"]
    assert combine(parts, plan.answered({"boards.2": "6"})).ranking.boards == 18


SUBSTITUTE = table("ab 60; cd 50; ef 40"), table("ax 61; ef 50; cd 39")


def test_a_pair_with_a_substitute_is_asked_about():
    both = whole("sessions", *SUBSTITUTE)
    (asked,) = both.questions
    assert (order(both), codes(both), asked.answer) == ("1 ef, 2 cd, - ab, - ?x", ["parts-entrant"], None)
    same = whole("sessions", *SUBSTITUTE, answers={asked.key: asked.options[1][0]})
    assert (order(same), same.findings, same.questions[0].answer) == ("1 abx, 2 ef, 3 cd", (), "1.0")


def test_an_answer_moves_with_its_people_when_a_part_is_replaced():
    first, second = parts_of(*SUBSTITUTE)
    plan = propose([first, second]).plan.answered({"same.2.0": "1.0", "totals.2": "own"})
    moved, other, scored_anew = parts_of(
        table("cd 65; ab 60; ef 40"), table("ab 60; cy 50; ef 40"), table("ef 70; ax 44; cd 36")
    )
    after = replacing(plan, first, moved := moved._replace(key=7))
    assert order(combine([moved, second], plan_from(json.loads(json.dumps(after.packed()))))) == "1 abx, 2 cd, 3 ef"
    assert "same.2.0" not in replacing(plan, second, other._replace(key=2)).answers
    anew = combine([first, scored_anew], replacing(plan, second, scored_anew))
    assert (order(anew), codes(anew)) == ("1 ef, 2 abx, 3 cd", ["parts-totals"])


QUALIFIER = table("Oak:abcd 40; Elm:efgh 30; Ash:ijkl 20; Yew:mnop 10", "vps")


@pytest.mark.parametrize(
    ("final", "expected", "asks"),
    [
        ("efgx 9; abcd 8", "1 efghx, 2 abcd, 3 ijkl, 4 mnop", False),
        ("efxy 9; abcd 8", "1 efxy, 2 abcd, 3 ??gh, 4 ijkl, 5 mnop", True),
        ("Elm:efxy 9; Oak:abcd 8", "1 efghxy, 2 abcd, 3 ijkl, 4 mnop", True),
        ("efgxyz 9; abcd 8", "1 efghxyz, 2 abcd, 3 ijkl, 4 mnop", True),
        ("wxyz 9; abcd 8", "1 wxyz, 2 abcd, 3 efgh, 4 ijkl, 5 mnop", True),
    ],
)
def test_a_team_is_followed_by_more_than_half_of_its_players(final, expected, asks):
    both = whole("stages", QUALIFIER, table(final, "imps"))
    assert (order(both), codes(both)) == (expected, ["parts-entrant"] * asks)


def test_a_new_team_can_be_an_earlier_one_or_be_left_out():
    files = QUALIFIER, table("wxyz 9; abcd 8", "imps")
    assert order(whole("stages", *files, answers={"same.2.0": "1.1"})) == "1 efghwxyz, 2 abcd, 3 ijkl, 4 mnop"
    assert order(whole("stages", *files, answers={"same.2.0": "out"})) == "1 abcd, 2 efgh, 3 ijkl, 4 mnop"


@pytest.mark.parametrize("heading", ["team", "name"])
def test_a_knockout_may_give_only_the_teams_names(heading):
    both = whole("stages", QUALIFIER, f"kind,boards,place,{heading},imps\nteams,12,1,ELM,50\nteams,12,2,Oak,41\n")
    assert (order(both), codes(both)) == ("1 efgh, 2 abcd, 3 ijkl, 4 mnop", [])


def test_a_player_of_two_entrants_is_not_also_called_unnamed():
    both = whole("sessions", table("ab 60; cd 50; ef 40"), table("ax 55; cd 51; ef 44"))
    found = [one.code for one in score(both.ranking, Rules(), found=both.findings).findings]
    assert ("parts-player-twice" in found, "unnamed" in found) == (True, False)


def test_a_name_that_two_teams_have_is_asked_about():
    swiss = table("Oak:abcd 9; Oak:efgh 8; Elm:ijkl 7; Ash:mnop 6", "imps")
    both = whole("stages", swiss, "kind,boards,place,team\nteams,12,1,Elm\nteams,12,2,Oak\n")
    assert codes(both) == ["parts-entrant"]


SWISS = "kind,boards,place,team,vps,names\n" + "".join(
    f"teams,12,{n},{team},{60 - n}," + " & ".join(f"{team}an {name}" for name in ("Ek", "Lund", "Orr", "Ray")) + "\n"
    for n, team in enumerate("ABCDEFGHIJKLMNOP", 1)
)


def matches(rows, heading="team,imps"):
    return f"kind,boards,{heading}\n" + "".join(f"teams,12,{row}\n" for row in rows.split())


def top_eight(combined):
    return " ".join(f"{one.place}{one.team}" for one in combined.ranking.entrants[:8])


@pytest.mark.parametrize(
    ("quarters", "asked"),
    [
        (matches("A,71 H,66 B,41 G,30 C,88 F,12 D,52 E,45"), ["parts-knockout"]),
        (matches("1,A,71 2,H,66 1,B,41 2,G,30 1,C,88 2,F,12 1,D,52 2,E,45", "rank,team,imps"), []),
    ],
)
def test_the_losers_of_a_round_of_matches_are_tied_whatever_they_scored(quarters, asked):
    files = SWISS, quarters, matches("A,9 D,8"), matches("B,7 C,6"), matches("B,5 A,4")
    both = whole("stages", *files, stages=[1, 2, 3, 3, 4])
    assert (top_eight(both), codes(both)) == ("1B 2A 3C 3D 5E 5F 5G 5H", asked)
    by_scores = whole("stages", *files, stages=[1, 2, 3, 3, 4], answers={"losers.2": "scores"})
    assert top_eight(by_scores).endswith("5H 6E 7G 8F") == bool(asked)


def test_quarter_finals_that_come_after_the_final_are_asked_about():
    late = matches("A,71 H,66 B,41 G,30 C,88 F,12 D,52 E,45")
    both = whole("stages", SWISS, matches("B,5 A,4"), late, stages=[1, 2, 3])
    assert [one.values["wording"] for one in both.findings if one.code == "parts-stage"] == ["back"]


def test_a_final_and_a_match_for_third_place_in_one_file_are_not_ranked_together():
    files = SWISS, matches("A,9 D,8"), matches("B,7 C,6"), matches("B,50 A,40 C,90 D,10")
    both = whole("stages", *files, stages=[1, 2, 2, 3])
    assert (top_eight(both)[:11], codes(both)) == ("1B 2A 3C 4D", ["parts-knockout"])
    assert top_eight(whole("stages", *files, stages=[1, 2, 2, 3], answers={"bronze.4": "one"}))[:11] == "1C 2B 3A 4D"


def test_victory_points_that_have_all_doubled_are_taken_for_running_totals_until_answered():
    both = whole("sessions", SWISS, re.sub(r",([45]\d),", lambda vps: f",{int(vps[1]) + 60},", SWISS))
    assert (both.ranking.entrants[0].score, codes(both)) == ("119", ["parts-totals"])


def test_players_without_ids_are_followed_by_name_after_a_question():
    bare = "kind,boards,place,percent,name1,name2\npairs,12,1,70,Can Cek,DEK Dan\npairs,12,2,30,Ban Bek,Aan Aek\n"
    both = whole("sessions", table("ab 60; cd 40"), bare)
    assert (order(both), codes(both)) == ("1 cd, 2 ab", ["parts-no-ids"])
    assert whole("sessions", bare, bare.replace("0,", "1,")).questions == ()


CHAMPIONSHIP = (
    ("swiss.csv", QUALIFIER),
    ("semi-final A.csv", table("mnop 30; abcd 20", "imps", 14)),
    ("semi-final B.csv", table("efgh 31; ijkl 2", "imps", 16)),
    ("final session 1.csv", table("efgh 40; mnop 10", "imps", 8)),
    ("final session 2.csv", table("mnop 25; efgh 5", "imps", 8)),
)


def test_a_qualifier_two_semi_finals_and_a_final_of_two_sessions_are_seen_in_any_order():
    parts = parts_of(*CHAMPIONSHIP)
    plan, reason = propose(parts[::-1])
    assert (plan.written, plan.stages) == ("stages", ((1,), (2, 3), (4, 5)))
    assert "side by side" in reason
    assert "sessions of one stage" in reason
    combined = combine(parts, plan)
    assert (order(combined), combined.findings) == ("1 efgh, 2 mnop, 3 abcd, 3 ijkl", ())
    assert (combined.ranking.boards, combined.ranking.entrants[0].score) == (44, "45")
    way = combined.ranking.entrants[0].way
    assert [step[:2] for step in unpack_way(pack_way(way))] == [(1, 2), (3, 1), (4, 1), (5, 2)]


ALL, HALF = "abcd 9; efgh 8; ijkl 7; mnop 6", "abcd 5; efgh 4"


@pytest.mark.parametrize(
    ("files", "way", "stages"),
    [
        ({"Swiss day 1": ALL, "Swiss day 2": ALL, "Final": HALF}, "stages", ((1, 2), (3,))),
        ({"Swiss session 1": ALL, "Swiss session 2": HALF}, "stages", ((1,), (2,))),
        ({"Session 1": ALL, "Session 2 (final)": ALL}, "sessions", ((1,), (2,))),
        ({"z": ALL, "a": HALF}, "stages", ((1,), (2,))),
        ({"Festival, best 2, day 9": ALL, "Festival, best 2, day 10": ALL}, "best:2", ((1,), (2,))),
        ({"1": "ab 60; cd 50; ef 40", "2": "ac 60; be 50; df 40", "10": "ad 60; bc 40"}, "best:3", ((1,), (2,), (3,))),
    ],
)
def test_the_way_and_the_order_are_proposed_from_the_names_and_the_players(files, way, stages):
    plan = propose(parts_of(*((name, table(rows, "score")) for name, rows in files.items()))[::-1]).plan
    assert (plan.written, plan.stages) == (way, stages)


def test_in_a_festival_a_doubt_about_an_entrant_is_about_that_day_alone():
    files = table("ab 70; cd 60; ef 50; gh 45; ij 0"), table("ij 68; gh 59; ef 51; cd 44; ab 30")
    festival = whole("best:1", *files)
    assert codes(festival) == ["parts-doubt"]
    out = whole("best:1", *files, answers={festival.questions[0].key: "disqualified"})
    assert (order(out)[:18], codes(out)) == ("1 a, 1 b, 3 i, 3 j", [])


def test_a_match_for_third_place_does_not_share_first():
    files = *CHAMPIONSHIP[:3], table("ijkl 50; abcd 1", "imps"), table("efgh 9; mnop 8", "imps")
    combined = whole("stages", *files)
    assert (order(combined), codes(combined)) == ("1 efgh, 2 mnop, 3 ijkl, 4 abcd", ["parts-groups"])
    assert order(whole("stages", *files, answers={"final.4": "level"})) == "1 efgh, 1 ijkl, 3 abcd, 3 mnop"
    assert codes(whole("stages", *files[:4])) == ["parts-stage"]


def test_a_stage_of_the_same_entrants_and_a_winner_with_the_lower_score_are_asked_about():
    files = table("abcd 9; efgh 8", "imps"), table("efgh 7; abcd 20", "imps")
    assert (order(whole("stages", *files)), codes(whole("stages", *files))) == (
        "1 efgh, 2 abcd",
        ["parts-against-scores", "parts-stage"],
    )
    assert order(whole("stages", *files, answers={"order.2": "scores"})) == "1 abcd, 2 efgh"


@pytest.mark.parametrize(
    ("later", "boards"),
    [
        (table("cd 61; ab 55; ef 34", "vps", 24), 24),
        (table("cd 61; ab 55; ef 34", "vps", 12, "Cup: totals after session 2"), 24),
    ],
)
def test_running_totals_are_not_added_again(later, boards):
    files = table("ab 40; cd 20; ef 15", "vps"), later
    both = whole("sessions", *files)
    assert (order(both), codes(both), both.ranking.boards) == ("1 cd, 2 ab, 3 ef", ["parts-totals"], boards)
    assert both.ranking.entrants[0].way == (Step(1, 2, "20", False), Step(2, 1, "61", True))
    assert order(whole("sessions", *files, answers={"totals.2": "own"})) == "1 ab, 2 cd, 3 ef"


def test_a_tie_that_the_final_totals_split_stays_split():
    files = table("ab 40; cd 20; ef 15", "vps"), table("cd 61; ab 61; ef 34", "vps", 24)
    assert order(whole("sessions", *files)) == "1 cd, 2 ab, 3 ef"


def test_percentages_that_follow_the_earlier_ones_closely_may_be_totals():
    first, later = "ab 62; cd 57; ef 52; gh 48; ij 43; kl 38", "cd 57.5; ab 56; gh 51; ef 49; kl 44; ij 42.5"
    assert codes(whole("sessions", table(first), table(later))) == ["parts-totals"]
    third = table("ab 58; kl 55; cd 54; ef 50; gh 43; ij 40")
    three = whole("sessions", table(first), table(later), third, answers={"totals.2": "totals-only", "totals.3": "own"})
    assert (three.ranking.entrants[0].score, three.ranking.boards) == ("56.67%", 36)


@pytest.mark.parametrize("way", ["sessions", "best:2"])
def test_a_copy_or_a_correction_of_a_part_is_asked_about(way):
    rows = "ab 60; cd 55; ef 45; gh 40"
    for again in (rows, rows.replace("60", "61")):
        assert codes(whole(way, table(rows), table(again))) == ["parts-repeated"]


@pytest.mark.parametrize(
    ("way", "later", "code"),
    [
        ("sessions", table("a 60; b 40"), "parts-kinds"),
        ("best:2", table("ab 6; cd -6", "imps"), "parts-units"),
        ("sessions", table("ab ; cd "), "parts-no-scores"),
        ("sessions", table("ab NaN; cd 40"), "score-invalid"),
        ("stages", table("ab 60; cd 40", boards=""), "boards-missing"),
        ("best:2", table("ab 60; ad 40"), "id-twice"),
        ("sessions", table("ab 60; cd 40").replace("12,2,", "12,5,"), "rows-missing"),
        ("stages", table("RR 60; RR 40"), "no-entrants"),
    ],
)
def test_what_cannot_be_combined_is_an_error_that_names_the_part(way, later, code):
    ranking, (found,), _ = whole(way, table("ab 60; cd 40"), later)
    assert (ranking, found.code) == (None, code)
    assert "part 2" in str(found)


def test_a_festival_takes_parts_of_any_kind():
    assert order(whole("best:2", table("ab 60; cd 40"), table("c 65; a 35"))) == "1 c, 2 a, 3 b, 4 d"


def test_the_whole_has_the_common_name_and_the_last_day_and_misses_no_session():
    def sessions(of):
        return whole(
            "sessions",
            table("ab 60; cd 40", event=f"Winter Cup - Session 1 of {of}", day="2026-03-01"),
            table("ab 55; cd 45", event=f"Winter Cup - Session 2 of {of}", day="2026-03-02"),
        )

    ranking, findings, _ = sessions(2)
    assert (ranking.event, ranking.end_date, findings) == ("Winter Cup", dt.date(2026, 3, 2), ())
    assert codes(sessions(3)) == ["titled-as-part"]


def test_the_command_prints_doubts_takes_answers_and_refuses_clearly(tmp_path):
    files = [tmp_path / "one.csv", tmp_path / "two.csv"]
    for file, text in zip(files, SUBSTITUTE, strict=True):
        file.write_text(text)
    sessions = *files, "--combine", "sessions"
    out, err = run(*sessions)
    assert ",1,e1,Ean Eek,15" in out
    assert "--answer same.2.0=1.0" in err
    assert "likelier reading" in err
    out, err = run(*sessions, "--answer", "same.2.0=1.0", "--part-boards", "5,6")
    assert ",1,x1,Xan Xek,5" in out
    assert "question" not in err
    assert ",1,a1,Aan Aek,12" in run(*files, "--combine", "best:2", "--kind", "pairs", "--boards", "6")[0]
    assert "part 2 (stage 1)" in run(*files, "--combine", "stages", "--stages", "1,1")[1]
    for arguments, said in (
        (files, "with --combine"),
        ((files[0], *sessions), "same file is given twice"),
        ((*files, "--combine", "best:0"), "as in best:3"),
        ((*sessions, "--stages", "1"), "each of the 2 files"),
        ((*sessions, "--answer", "same.2.0=yes"), "none of the questions"),
    ):
        with pytest.raises(CommandError, match=said):
            run(*arguments)
