import datetime as dt

import pytest
from django.core.management import CommandError
from django.db import DatabaseError, transaction

from registry.core import clock, jobs
from registry.core.refusal import Refusal
from registry.models import Installation, Player
from tests.shared import EXAMPLES
from tests.support.commands import call
from tests.support.installation import Installation as Site
from tests.support.installation import rows
from tests.support.wizard import APRIL, MARCH, USUAL, games_table, record, standings
from tests.support.world import HOUR, NOW, day
from titles.wizard import games, months, names, openings, renames
from titles.wizard.models import Award, Game, Month
from titles.wizard.months import change_settings
from wbfpoints.verification import verify

EXAMPLE = EXAMPLES / "wizard/games.csv"
EXPECTED = (EXAMPLES / "wizard/games.expected.csv").read_text()


@pytest.fixture
def march(world):
    record(world, "ann bob cy")
    months.close_month(world.secretary, MARCH)
    yield Month.objects.get()
    assert list(verify()) == []


def test_the_worked_example_gives_its_table_without_a_database(tmp_path):
    installation = Site(tmp_path)
    assert installation.run("wizard_score", EXAMPLE).stdout == EXPECTED
    assert not installation.data.exists()


def test_the_worked_example_gives_its_awards_however_often_it_is_sent(db):
    assert rows(call("wizard_import", EXAMPLE, EXAMPLE)[0])[0]["recorded"] == str(Game.objects.count())
    assert rows(call("wizard_import", EXAMPLE)[0])[0]["recorded"] == "0"
    for _ in range(2):
        said = call("wizard_close", "2025-03")[1]
    assert said == "244 MP against the usual 243: 1 more from rounding shared places.\n"
    assert standings() == {row["player"]: int(row["mp"]) for row in rows(EXPECTED) if row["mp"] != "0"}
    assert not Player.objects.exists()


@pytest.mark.parametrize(
    ("lines", "where", "code"),
    [
        (["x,regular,a,1", "x,regular,b,2"], "row 5", "players-count"),
        ([f"x,regular,p{n},{n}" for n in range(1, 8)], "row 5", "players-count"),
        (["x,regular,a,1", "x,regular,b,2", "x,regular,A,3"], "row 7", "player-twice"),
        (["x,regular,a,1", "x,blitz,b,2", "x,regular,c,3"], "row 6", "kind-invalid"),
        (["x,regular,a,1", "x,tournament,b,2", "x,regular,c,3"], "row 6", "game-differs"),
        (["x,regular,a,1", "x,regular,b,2", "x,regular,c,4"], "row 7", "rows-missing"),
        (["g0,regular,bob,1", "g0,regular,ann,2", "g0,regular,cy,3"], "row 5", "game-known"),
    ],
)
def test_a_bad_game_is_refused_by_its_row_and_nothing_from_the_file_is_kept(world, lines, where, code):
    record(world, "ann bob cy", count=1)
    bad = "".join(line.replace(",", ",2026-03-10T12:00Z,", 1) + "\n" for line in lines)
    with pytest.raises(Refusal) as refusal:
        games.record_file(world.secretary, data=games_table("a b c", count=1, prefix="fine") + bad.encode())
    assert [(finding.where, finding.code) for finding in refusal.value.findings] == [(where, code)]
    assert Game.objects.count() == 1


@pytest.mark.parametrize("played_at", ["2026-04-01T01:30+02:00", "31/03/2026 23:30", "3/31/2026 11:30:00 PM"])
def test_scores_stand_in_for_places_and_times_are_read_as_saved(world, played_at):
    seats = "".join(f"7;{played_at};Regular;{name};{score}\n" for name, score in (("a", -20), ("b", 310), ("c", 310)))
    games.record_file(world.secretary, data=f"Game;Played at;Kind;Player;Score\n{seats}{seats}".encode())
    assert Game.objects.get().played_at == dt.datetime(2026, 3, 31, 23, 30, tzinfo=dt.UTC)
    assert sorted(Game.objects.get().seats.values_list("player__name", "points", "win")) == [
        ("a", -2, 0),
        ("b", 1, 1),
        ("c", 1, 1),
    ]


def test_a_row_of_totals_is_left_out_with_a_warning_and_an_empty_table_is_refused(world):
    recorded = games.record_file(world.secretary, data=games_table("a b c", count=1) + b"Total,,,,6\n")
    assert (recorded.games, [(f.where, f.code) for f in recorded.warnings]) == (1, [("row 5", "row-ignored")])
    with pytest.raises(Refusal) as refusal:
        record(world, "a b c", count=0)
    assert refusal.value.findings[0].code == "no-games"


def test_the_scheduler_awards_finished_months_and_catches_up(world):
    for month in ("2021-01", "2026-02", "2026-03", "2026-06"):
        record(world, "ann bob cy", on=f"{month}-01", prefix=month)
    record(world, "cy bob ann", kind="tournament", prefix="t")
    with clock.pretend(NOW + HOUR):
        jobs.sweep()
        world.run_jobs()
    assert standings() == {"ann": 90, "bob": 76, "cy": 68}
    assert list(Month.objects.filter(closed_at=None).values_list("first_day", flat=True)) == [day("2026-06-01")]
    with pytest.raises(CommandError, match="not over yet"):
        call("wizard_close", "2026-06")
    assert (
        "117 MP against the usual 243: 126 fewer because only 3 qualified"
        in world.client(world.secretary).get("/admin/wizard/month/").text
    )


def test_a_changed_game_flags_its_month_and_closing_again_posts_the_differences(world, march):
    games.void_game(world.secretary, Game.objects.get(key="g0"), reason="Abandoned")
    assert (Month.objects.get().flagged, standings()["ann"]) == (True, 45)
    months.close_month(world.secretary, MARCH)
    assert (standings(), Award.objects.count()) == ({}, 18)
    assert record(world, "ann bob cy").skipped == 40
    seats = [("cy", "1"), ("bob", "2"), ("ann", "3")]
    details = {"played_at": dt.datetime(2026, 3, 9, tzinfo=dt.UTC), "kind": "regular", "players": seats}
    games.correct_game(world.secretary, Game.objects.get(key="g0"), reason="It was finished", **details)
    months.close_month(world.secretary, MARCH)
    assert standings() == {"ann": 45, "bob": 37, "cy": 35}
    with pytest.raises(DatabaseError, match="append-only"), transaction.atomic():
        Award.objects.update(mp=99)


def test_a_rename_keeps_the_points_and_a_newcomer_to_the_old_name_starts_from_zero(world, march):
    with pytest.raises(CommandError, match="Someone holds the name BOB"):
        call("wizard_rename", "ann", "BOB", "--on", "2026-04-01")
    with pytest.raises(CommandError, match="has played under that name since"):
        call("wizard_rename", "ann", "Anna", "--on", "2026-03-01")
    call("wizard_rename", "ANN", "Anna", "--on", "2026-04-01")
    record(world, "anna bob Ann", on="2026-04-01", prefix="april")
    record(world, "ann bob cy", count=1, prefix="late")
    for month in (MARCH, APRIL):
        months.close_month(world.secretary, month)
    assert standings() == {"Anna": 90, "bob": 76, "cy": 34, "Ann": 34}
    assert names.holder_of("anna").seats.count() == 81


def test_a_late_rename_takes_over_only_games_from_its_day_on(world, march):
    record(world, "anna bob cy", on="2026-04-10", prefix="april")
    months.close_month(world.secretary, APRIL)
    late = {"take_over": True, "reason": "Told late"}
    for name, on in (("bob", "2026-04-01"), ("anna", "2026-04-11")):
        with pytest.raises(Refusal, match="would merge two players"):
            renames.rename(world.secretary, names.holder_of("ann"), name=name, day=day(on), **late)
    renames.rename(world.secretary, names.holder_of("ann"), name="Anna", day=day("2026-04-10"), **late)
    assert standings() == {"Anna": 90, "bob": 76, "cy": 68}


def test_an_opening_balance_comes_once_and_nothing_more_is_awarded_before_its_cut_off(world):
    details = {"data": b"player,mp\nAnn,480\n", "cut_off": APRIL, "reason": "Handover"}
    openings.take_over(world.secretary, **details)
    with pytest.raises(Refusal) as refusal:
        openings.take_over(world.secretary, **details)
    assert refusal.value.findings[0].code == "opened-before"
    for month in (MARCH, APRIL):
        record(world, "ann bob cy", on=str(month), prefix=str(month))
        months.close_month(world.secretary, month)
    assert rows(call("wizard_standings")[0])[0] == {"player": "Ann", "master_points": "525", "level": "Earth Wizard"}


def test_changed_settings_flag_closed_months_and_move_games_across_midnight(world, march):
    record(world, "ann bob cy", count=1, on="2026-03-31", prefix="edge")
    months.close_month(world.secretary, MARCH)
    change_settings(world.secretary, first_month=APRIL, reason="Ruled", **USUAL | {"time_zone": "Pacific/Kiritimati"})
    assert (Game.objects.get(key="edge0").month, Month.objects.get(first_day=MARCH).flagged) == (APRIL, True)
    change_settings(world.secretary, first_month=MARCH, reason="Ruled", **USUAL | {"qualifying_games": 41})
    assert standings()["ann"] == 45
    months.close_month(world.secretary, MARCH)
    assert standings() == {}


def test_the_api_records_games_with_a_wizard_token_only(world):
    seats = [{"player": name, "score": score} for name, score in (("a", 10), ("b", 0), ("c", -10))]
    body = {"games": [{"game": 7, "played_at": "2026-03-10T12:00:00Z", "kind": "regular", "players": seats}]}
    client = world.api_client(world.join("wizard@example.org", role="wizard"))
    answers = [client.post("/api/v1/wizard/games", body, "application/json").json() for _ in range(2)]
    assert [(answer["recorded"], answer["skipped"]) for answer in answers] == [(1, 0), (0, 1)]
    del seats[2]
    assert (
        client.post("/api/v1/wizard/games", body, "application/json").json()["findings"][0]["where"]
        == "game 1, player 1"
    )


def test_the_public_pages_rank_only_from_40_games_and_never_name_the_wbf(world, march, client):
    record(world, "=new ann bob", count=39, prefix="more")
    record(world, "cy ann bob", count=2, kind="tournament", prefix="t")
    listed = rows(b"".join(client.get("/wizard/scores.csv?month=2026-03").streaming_content).decode("utf-8-sig"))
    assert [(row["rank"], row["player"]) for row in listed] == [("1", "ann"), ("", "'=new"), ("2", "bob"), ("3", "cy")]
    assert [row.games for row in client.get("/wizard/tournaments/").context["table"].data] == [2, 2, 2]
    assert "Provisional" in client.get("/wizard/").text
    assert "455 MP to go" in client.get(names.holder_of("ann").get_absolute_url()).text
    for page in ("", "scores/", "months/", "months/2026-03/", "tournaments/", "levels/", "players/1/", "rules/"):
        text = client.get(f"/wizard/{page}").text
        assert ("Wizard Master Points" in text, "WBF" in text, "Bridge" in text) == (True, False, False)


def test_wizard_staff_see_nothing_of_bridge_and_one_setting_hides_the_scheme(world, client):
    world.notify(approved=False)
    home = world.client(world.join("wizard@example.org", role="wizard")).get("/admin/")
    assert [section["name"] for section in home.context["available_apps"]] == ["Wizard"]
    assert home.context["queues"] == home.context["inbox"] == []
    desk = world.client(world.secretary)
    desk.post("/admin/registry/installation/1/wizard/", {"reason": "Bridge only"})
    assert not Installation.get().wizard_shown
    assert (client.get("/wizard/").status_code, desk.get("/admin/wizard/game/").status_code) == (404, 403)
    assert "Wizard" not in desk.get("/admin/").text + client.get("/").text


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (",regular", "This row has no date and time."),
        ("2026-03-10T12:00Z,", "This row has no kind."),
        ("2026-03-31 13:00 AM,regular", "“2026-03-31 13:00 AM” is not a date and time."),
        ("2026-03-31 25:00 PM,regular", "“2026-03-31 25:00 PM” is not a date and time."),
    ],
)
def test_a_missing_or_impossible_time_or_kind_is_named(world, cells, message):
    seats = "".join(f"x,{cells},p{n},{n}\n" for n in (1, 2, 3))
    with pytest.raises(Refusal) as refusal:
        games.record_file(world.secretary, data=games_table("", count=0) + seats.encode())
    assert refusal.value.findings[0].message.startswith(message)


def test_a_correction_takes_lines_pasted_from_a_spreadsheet_and_asks_for_a_missing_place(world):
    record(world, "ann bob cy", count=1)
    desk, url = world.client(world.secretary), f"/admin/wizard/game/{Game.objects.get().pk}/correct/"
    form = {"played_at": "2026-03-10T12:00", "kind": "regular", "reason": "Misread"}
    assert "“bob” needs both a place and a user name" in desk.post(url, form | {"players": "1 cy\nbob\n3 ann"}).text
    form["players"] = "1\tMr Owl\n2\tbob\n3\tann"
    desk.post(url, form | {"confirm": "", "previewed": desk.post(url, form).context["previewed"]})
    assert Game.objects.get(status="counts").seats.get(place=1).player.name == "Mr Owl"


@pytest.mark.parametrize(
    "page", ["/wizard/scores/?month=2026-03&", "/wizard/tournaments/?", "/wizard/levels/?", "/admin/wizard/player/?"]
)
def test_every_search_finds_a_player_by_a_former_name(world, march, page):
    record(world, "ann bob cy", count=1, kind="tournament", prefix="t")
    call("wizard_rename", "ann", "Zed", "--on", "2026-04-01")
    text = world.client(world.secretary).get(f"{page}q=ANN").text
    assert (">Zed<" in text, ">bob<" in text) == (True, False)


def test_files_that_disagree_about_a_game_are_refused_together(db, tmp_path):
    (first := tmp_path / "first.csv").write_bytes(games_table("ann bob cy", count=2))
    (second := tmp_path / "second.csv").write_bytes(games_table("cy bob ann", count=1))
    with pytest.raises(CommandError, match=r"second.csv, row 2: Game “g0” has other contents at first.csv, row 2\."):
        call("wizard_import", first, second)
    assert not Game.objects.exists()
