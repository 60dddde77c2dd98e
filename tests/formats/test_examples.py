import csv
import io
import re
import sys

import pytest

from registry.formats.reading import read
from registry.scoring.ranking import paid_awards
from tests.formats.made_up import scored
from tests.shared import EXAMPLES, SAMPLES, SHARED, needs_samples
from wbfpoints.cli import main

BOARDS = {
    "example_individual_v11.xml": 22,
    "aba_2018_tie.html": 12,
    "acbl_speedball_2013.html": 12,
    "survivor_2013.html": 12,
    "ruter_teams.pbn": 48,
}
REFUSALS = {"bbo/acbl_2026_trimmed.html": "partial page", "pbn/realbridge_teams_no_ranking.pbn": "no ranking"}
REAL = sorted(p.relative_to(SAMPLES).as_posix() for p in SAMPLES.glob("*/*") if "expected" not in p.name)
CASES = SHARED / "cases"
# Each row of their README's table: the file, its options, and whether it must warn.
_ROW = re.compile(r"^\| `(\S+)` \| `?(.*?)`? \|.*\| (yes|) \|$", re.M)
CASE_ROWS = _ROW.findall((CASES / "README.md").read_text("utf-8")) if CASES.is_dir() else []
needs_cases = pytest.mark.skipif(not CASES.is_dir(), reason=f"no sample files in {CASES}")
# Without these, a warning about something else could pass for the one that a case is about.
WARNINGS = {
    "substitute.xml": "substitute",
    "boards_dealt.xml": "counts 18 boards, but no entrant played more than 16",
    "one_session_of_two.xml": "counts 2 sessions, but holds only 1",
    "top_only.xml": "counts 30 entrants, but it ranks only 7",
    "captain_in_name.csv": "4 people are marked as not playing",
    "captain_in_column.csv": "4 people are marked as not playing",
    "placeholder_ids.csv": "4 players have no id",
    "unnamed_players.csv": "3 players are not named",
    "notes_in_names.csv": "marked “DQ”",
    "shared_surname.csv": "“Ann Ray”",
    "scores_only.csv": "ranked by score",
    "scores_only_usebio.xml": "ranked by score",
    "places_against_scores.csv": "do not follow the scores",
}


@pytest.fixture
def score(monkeypatch, capsys, tmp_path):
    """Runs `wbfpoints score`, and gives its exit status and what it printed."""
    monkeypatch.setenv("WBFPOINTS_DATA", str(tmp_path))

    def run(path, *options):
        options = ["--boards", str(BOARDS[path.name])] if path.name in BOARDS else options
        monkeypatch.setattr(sys, "argv", ["wbfpoints", "score", str(path), *options])
        try:
            main()
        except SystemExit as stop:
            return stop.code, *capsys.readouterr()
        return 0, *capsys.readouterr()

    return run


def assert_scored_as_expected(path, score, *options):
    status, output, warnings = score(path, *options)
    assert status == 0, warnings
    printed = list(csv.reader(io.StringIO(output)))
    expected = list(csv.reader(io.StringIO(path.with_suffix(".expected.csv").read_text("utf-8"))))
    assert printed[0] == expected[0]
    assert sorted(printed) == sorted(expected)
    assert ("interim ranking" in warnings) == (path.name in ("ruter_pairs_session1.pbn", "one_session_of_two.xml"))
    assert ("16 tables seat 32 pairs, but it ranks only 12" in warnings) == (path.name == "survivor_2013.html")
    return warnings


@pytest.mark.parametrize(
    "name", sorted(path.name for path in (EXAMPLES / "events").glob("*.csv") if "expected" not in path.name)
)
def test_each_example_table(name, score):
    assert_scored_as_expected(EXAMPLES / "events" / name, score)


DOUBTS = EXAMPLES / "doubts"
ASKED = {
    "deleted_user.csv": "person-unclear",
    "dummy_entrant.csv": "person-unclear",
    "named_like_robots.csv": "person-unclear",
    "ranking_is_seed.csv": "place-unclear",
    "session_file.xml": "interim-ranking",
    "standby_pair.xml": "entrant-unclear last-session",
    "status_fill_in.csv": "person-unclear",
    "status_no_show.csv": "entrant-unclear",
    "status_not_ranked.csv": "note-unknown",
    "td_after_name.xml": "person-unclear",
}


@pytest.mark.parametrize("name", sorted(path.name for path in DOUBTS.iterdir() if "expected" not in path.name))
def test_each_doubtful_file_is_read_the_likelier_way_and_asked_about_only_if_need_be(name):
    result = scored((DOUBTS / name).read_bytes())
    assert result.errors == []
    assert {asked.code for asked in result.questions} == set(ASKED.get(name, "").split())
    if (answer := (DOUBTS / name).with_suffix(".expected.csv")).exists():
        rows = csv.DictReader(io.StringIO(answer.read_text("utf-8")))
        expected = [(row["player_id"], row["name"], int(row["points"]) * 100) for row in rows if row["points"] != "0"]
        assert sorted((*award.member[:2], award.points) for award in paid_awards(result.placings)) == sorted(expected)


@needs_samples
@pytest.mark.parametrize("name", [name for name in REAL if name not in REFUSALS] or ["none"])
def test_each_real_file(name, score):
    assert_scored_as_expected(SAMPLES / name, score)
    asks = name in ("pbn/ruter_pairs_session1.pbn", "magic/byes_and_split_ties.html")
    assert bool(scored((SAMPLES / name).read_bytes()).questions) == asks


@needs_samples
@pytest.mark.parametrize(("name", "cause"), REFUSALS.items())
def test_each_real_file_that_is_refused(name, cause, score):
    status, output, message = score(SAMPLES / name)
    assert (status, output) == (1, "")
    assert cause in message


@needs_cases
@pytest.mark.parametrize(("name", "options", "must_warn"), CASE_ROWS or [("none", "", "")])
def test_each_habit_of_real_files(name, options, must_warn, score):
    warnings = assert_scored_as_expected(CASES / name, score, *options.split())
    if must_warn:
        assert WARNINGS.get(name, "warning") in warnings
    else:
        assert [line for line in warnings.splitlines() if " no id" not in line and "left out: " not in line] == []


@needs_cases
def test_no_case_is_passed_over():
    answered = {path.name.split(".")[0] for path in CASES.glob("*.expected.csv")}
    assert {name.split(".")[0] for name, _, _ in CASE_ROWS} == answered


@needs_cases
def test_two_events_of_one_name_and_date_differ_in_their_ids():
    one, other = (read((CASES / f"event_id_{letter}.xml").read_bytes()).ranking for letter in "ab")
    assert (one.event, one.end_date) == (other.event, other.end_date)
    assert "" != one.event_id != other.event_id != ""


@needs_samples
def test_travellers_that_count_more_boards_than_the_file_has_are_no_count():
    assert read((SAMPLES / "usebio" / "example_individual_v11.xml").read_bytes()).ranking.boards is None
