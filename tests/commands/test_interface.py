import os
import shutil
import subprocess
import sys
import urllib.request

import pytest
from django.core.management import CommandError

from registry.models import Action, Event, Organiser, Question, Submission
from tests.shared import EXAMPLES
from tests.support.commands import call
from tests.support.installation import ROOT, Installation, rows
from tests.support.world import FOUR_PAIRS, table
from titles.models import Entry, TitleGrant
from wbfpoints import cli
from wbfpoints.management.base import PlainCommand

HISTORY = EXAMPLES / "history"
FACTS = {"event": "Open", "end_date": "2026-01-10", "kind": "pairs", "boards": 18}


@pytest.fixture
def load(tmp_path, db, now):
    def load(*files, code="NEW", options=()):
        paths = [tmp_path / f"{number}.csv" for number in range(len(files))]
        for path, data in zip(paths, files, strict=True):
            path.write_bytes(data)
        out, err = call("import_results", "--organiser", code, *paths, *options)
        return tuple(map(int, rows(out)[0].values())), err

    return load


@pytest.mark.parametrize("years_first", [True, False])
def test_the_worked_history_gives_its_standings(db, years_first):
    steps = [("start_year", row["date"]) for row in rows((HISTORY / "year_starts.csv").read_text())]
    steps.append(("import_results", "--organiser", "X", HISTORY / "results.csv"))
    if not years_first:
        steps = [(*step, "--take-titles") for step in steps[:-1]] + [(*steps[-1], "--no-year-starts")]
    for step in steps if years_first else reversed(steps):
        call(*step)
    for as_of in ("2022-08-18", "2022-08-19", "2025-12-31", None):
        expected = rows((HISTORY / f"as_of_{as_of or '2025-12-31'}.expected.csv").read_text())
        found = rows(call("standings", *(["--as-of", as_of] if as_of else []))[0])
        assert {(r["accounts"], r["balance"], r["title"]) for r in found} == {
            (f"X:{r['player_id']}", r["balance"], r["title"]) for r in expected
        }
    call("verify")


def test_standings_share_ranks_and_leave_small_balances_unranked(load):
    load(table("007 ~Ann_Lee", "c d", *(f"e{n} f{n}" for n in range(12)), **{**FACTS, "boards": 8}))
    found = rows(call("standings")[0])
    assert list(found[0]) == ["rank", "player", "name", "country", "accounts", "balance", "title"]
    assert [(r["rank"], r["accounts"], r["balance"]) for r in found[:3]] == [
        ("1", "NEW:7", "5.00"),
        ("1", "NEW:~Ann Lee", "5.00"),
        ("3", "NEW:c", "4.00"),
    ]
    assert (found[-1]["rank"], found[-1]["balance"]) == ("", "1.00")


def test_a_repeated_load_is_skipped_and_a_different_one_needs_replace(load):
    assert load(table(*FOUR_PAIRS, **FACTS))[0] == (1, 0, 0, 0)
    assert load(table(*FOUR_PAIRS, **FACTS), table(*FOUR_PAIRS, **FACTS))[0] == (0, 0, 2, 0)
    changed = table(*reversed(FOUR_PAIRS), **FACTS)
    with pytest.raises(CommandError, match="already posted with a different result"):
        load(changed)
    assert load(changed, options=["--replace"])[0] == (0, 1, 0, 0)
    assert {r["accounts"] for r in rows(call("standings")[0])} == {"NEW:e", "NEW:f", "NEW:g", "NEW:h"}
    call("verify")


def test_replace_shows_its_effect_first_and_can_keep_a_life_title(load, world):
    world.give("a", 1000, "2026-01-10", name="Open")
    swapped = table("b", "a", **{**FACTS, "kind": "individual"})
    said = load(swapped, code="ONE", options=["--replace", "--dry-run"])[1]
    assert "Name a (player 1): 1000.00 WOBM -> 0.00" in said
    assert "the WOBM of Name a (player 1), won on 2026-01-10, loses its basis" in said
    assert world.balances() == {"a": 1000}
    load(swapped, code="ONE", options=["--replace", "--keep-titles"])
    assert (world.standing("a"), world.standing("b")) == ((0, "WOBM"), (1000, "WOBM"))


def test_a_load_that_is_interrupted_keeps_the_titles_that_it_has_already_taken(load, world, monkeypatch):
    def interrupt(command, message):
        if message.startswith("Posted"):
            raise SystemExit  # which nothing handles, as with a kill

    world.give("a", 1000, "2026-01-10", name="Open")
    swapped, options = table("b", "a", **{**FACTS, "kind": "individual"}), ["--replace", "--keep-titles"]
    monkeypatch.setattr(PlainCommand, "progress", interrupt)
    with pytest.raises(SystemExit):
        load(swapped, code="ONE", options=options)
    counts, said = load(swapped, code="ONE", options=options)
    assert (counts, world.standing("a")) == ((0, 0, 1, 0), (0, "WOBM"))
    assert "kept by a grant" not in said


@pytest.mark.parametrize(("winners", "own", "standing"), [("ab", 500, (1000, "WOBM")), ("ba", 1, (501, "WOTP"))])
def test_a_title_that_comes_and_goes_between_batches_needs_no_grant(load, world, winners, own, standing):
    """Each file is a batch. "a" loses WOBM in one and wins it back in the next, or holds it only in between."""
    world.give("a", own, "2026-01-09")
    files = []
    for name, order in (("One", winners), ("Two", winners[::-1])):
        world.post("2026-01-10", order, kind="individual", table=[500], name=name)
        files.append(table(*reversed(order), **{**FACTS, "event": name, "kind": "individual"}))
    said = load(*files, code="ONE", options=["--replace", "--keep-titles"])[1]
    assert world.standing("a") == standing
    assert not TitleGrant.objects.filter(cancelled_at=None).exists()
    assert "kept by a grant" not in said


def test_a_dry_run_does_not_claim_to_have_created_the_organiser(load):
    said = load(table(*FOUR_PAIRS, **FACTS), options=["--dry-run"])[1]
    assert "Would create the organiser NEW" in said
    assert not Organiser.objects.exists()


def test_a_late_year_start_names_each_life_title_that_it_takes_away(world):
    for who, points in (("loses", 600), ("keeps", 900)):
        world.give(who, points, "2025-01-10")
        world.give(who, 600, "2026-01-10")
    said = call("start_year", "2025-08-20", "--take-titles")[1]
    assert (world.standing("loses"), world.standing("keeps")) == ((960, "WOTP"), (1140, "WOBM"))
    assert "the WOBM of Name loses (player 1), won on 2026-01-10, loses its basis" in said
    assert "Name keeps" not in said


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (table("a b", "c a", **{**FACTS, "event": "Other"}), "row 3: The id a appears"),
        (table(*FOUR_PAIRS, **{**FACTS, "end_date": "2027-01-01"}), "1 January 2027, is in the future"),
        (table(*reversed(FOUR_PAIRS), **FACTS), "comes twice in these files"),
        (table(*FOUR_PAIRS, kind="pairs", boards=18), "Give it with --end-date"),
        (b"", "empty"),
    ],
)
def test_one_bad_file_stops_the_whole_load(load, bad, message, settings):
    with pytest.raises(CommandError, match=message):
        load(table(*FOUR_PAIRS, **FACTS), bad)
    assert not any(model.objects.exists() for model in (Organiser, Event, Entry, Action))
    assert not list(settings.UPLOADS_FOLDER.iterdir())


def test_a_load_stretches_its_own_sanction_but_not_the_secretarys(load, world):
    load(table(*FOUR_PAIRS, **FACTS))
    old = table(*FOUR_PAIRS, **{**FACTS, "end_date": "2010-01-01"})
    counts, said = load(old)
    assert counts == (1, 0, 0, 0)
    assert "very same ranking" in said
    with pytest.raises(CommandError, match="no sanction on 1 January 2010"):
        load(old, code="one")


def test_a_load_finds_the_notified_event_and_what_was_uploaded(load, world):
    event = world.notify("2026-01-10", name="OPEN", table=[40, 20])
    assert load(table(*FOUR_PAIRS, **FACTS), code="ONE")[0] == (1, 0, 0, 0)
    assert Submission.objects.get().event == event
    assert world.standing("a") == (40, "")
    named_otherwise = table("w x", "y z", **{**FACTS, "event": "Its name in the file", "end_date": "2026-05-30"})
    world.approve(world.send(world.notify(), named_otherwise))
    assert load(named_otherwise, code="ONE")[0] == (0, 0, 1, 0)


@pytest.mark.parametrize("order", [1, -1])
def test_who_is_who_goes_to_the_desk_whichever_comes_first(load, order):
    files = [table("~Name_a b", "c d", **FACTS), table("a b", "c d", **{**FACTS, "event": "Second"})]
    for data in files[::order]:
        said = load(data)[1]
    assert "wait at the secretary's desk: 1" in said
    assert Question.objects.get().other.player_ref == "a"


def test_verify_names_a_standing_that_was_tampered_with(prepared):
    prepared.run("import_results", "--organiser", "X", EXAMPLES / "events/team_of_five.csv")
    prepared.run("verify")
    prepared.sql("UPDATE titles_standing SET balance = 99900, title = 1 WHERE player_id = 2")
    said = prepared.run("verify", status=1).stdout
    assert "Player 2: the stored balance is 999.00, but the ledger gives 18.00" in said
    assert "Player 2: the stored title is WOTP, but the ledger gives none" in said


def test_refusals_exit_1_with_a_plain_message(prepared):
    assert "Write it as YYYY-MM-DD" in prepared.run("start_year", "next week", status=1).stderr
    assert "cannot be opened" in prepared.run("score", "missing.csv", status=1).stderr
    assert "cannot be" in prepared.run("import_results", "--organiser", "X", "missing.csv", status=1).stderr


@pytest.mark.parametrize(
    ("name", "url"),
    [
        ("DATABASE_URL", "postgres://user:hunter2/x@localhost/name"),
        ("EMAIL_URL", "smtp://user:hunter2/x@localhost"),
    ],
)
def test_a_mistyped_address_is_refused_in_one_line_without_its_password(tmp_path, name, url):
    (said,) = Installation(tmp_path, **{name: url}).run("help", status=1).stderr.splitlines()
    assert said.startswith(name)
    assert "hunter2" not in said


def test_the_demo_takes_none_of_the_real_sites_addresses(monkeypatch):
    real = ("DATABASE_URL", "REDIS_URL", "EMAIL_URL", "WBFPOINTS_UPLOADS", "WBFPOINTS_URL")
    monkeypatch.setattr(os, "environ", dict.fromkeys(real, "real"))
    cli.keep_demo_apart()
    assert list(os.environ) == ["WBFPOINTS_DATA"]


def test_score_needs_no_database_and_makes_no_data_folder(installation):
    assert len(rows(installation.run("score", EXAMPLES / "events/robots.csv").stdout)) == 9
    assert not installation.data.exists()


@pytest.mark.server
def test_serve_answers_refuses_a_busy_port_and_stops_cleanly(prepared):
    site = prepared.serve()
    assert urllib.request.urlopen(f"{site.url}/healthz").read() == b"ok\n"
    assert "cannot be used" in site.run("serve", "--port", site.url.rpartition(":")[2], status=1).stderr
    site.server.terminate()
    assert site.server.wait(30) == 0


@pytest.mark.slow
def test_an_sqlite_file_is_copied_before_it_is_migrated(tmp_path):
    installation = Installation(tmp_path)
    installation.run("migrate", "registry", "0001")
    assert "A copy of it as it was" in installation.run("standings").stderr
    (copy,) = installation.data.glob("before-upgrade-*.sqlite3")
    copy.replace(installation.data / "wbfpoints.sqlite3")
    assert installation.sql("SELECT name FROM django_migrations WHERE app = 'registry'") == [("0001_initial",)]


@pytest.mark.server
def test_the_wheel_serves_outside_the_checkout(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), tmp_path / "installed", "zip")
    site = Installation(tmp_path, PYTHONPATH=str(tmp_path / "installed"))
    try:
        site.serve()
        assert site.python("import titles; print(titles.__file__)").startswith(str(tmp_path))
        for path in ("/titles/", "/organiser/manual/organisers/", "/static/css/site.css", "/static/admin/css/base.css"):
            assert urllib.request.urlopen(site.url + path).status == 200
        for language, heading in (("es", "Jugadores con título"), ("fr", "Joueurs titrés"), ("zh", "称号获得者")):
            asked = urllib.request.Request(f"{site.url}/titles/", headers={"Accept-Language": language})
            assert heading in urllib.request.urlopen(asked).read().decode()
    finally:
        site.close()
