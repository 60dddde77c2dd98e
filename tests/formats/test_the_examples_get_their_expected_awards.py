import csv
import io
import sys

import pytest

from registry.formats.reading import read
from tests.shared import EXAMPLES, SAMPLES, needs_samples
from wbfpoints.cli import main

BOARDS = {
    "example_individual_v11.xml": 22,
    "aba_2018_tie.html": 12,
    "acbl_speedball_2013.html": 12,
    "ruter_teams.pbn": 48,
}
REFUSALS = {"bbo/acbl_2026_trimmed.html": "partial page", "pbn/realbridge_teams_no_ranking.pbn": "no ranking"}
REAL = sorted(p.relative_to(SAMPLES).as_posix() for p in SAMPLES.glob("*/*") if "expected" not in p.name)


@pytest.fixture
def score(monkeypatch, capsys, tmp_path):
    """Runs `wbfpoints score`, and gives its exit status and what it printed."""
    monkeypatch.setenv("WBFPOINTS_DATA", str(tmp_path))

    def run(path):
        options = ["--boards", str(BOARDS[path.name])] if path.name in BOARDS else []
        monkeypatch.setattr(sys, "argv", ["wbfpoints", "score", str(path), *options])
        try:
            main()
        except SystemExit as stop:
            return stop.code, *capsys.readouterr()
        return 0, *capsys.readouterr()

    return run


def assert_scored_as_expected(path, score):
    status, output, warnings = score(path)
    assert status == 0, warnings
    printed = list(csv.reader(io.StringIO(output)))
    expected = list(csv.reader(io.StringIO(path.with_suffix(".expected.csv").read_text("utf-8"))))
    assert printed[0] == expected[0]
    assert sorted(printed) == sorted(expected)
    assert ("interim ranking" in warnings) == (path.name == "ruter_pairs_session1.pbn")


@pytest.mark.parametrize(
    "name", sorted(path.name for path in (EXAMPLES / "events").glob("*.csv") if "expected" not in path.name)
)
def test_each_example_table(name, score):
    assert_scored_as_expected(EXAMPLES / "events" / name, score)


@needs_samples
@pytest.mark.parametrize("name", [name for name in REAL if name not in REFUSALS] or ["none"])
def test_each_real_file(name, score):
    assert_scored_as_expected(SAMPLES / name, score)


@needs_samples
@pytest.mark.parametrize(("name", "cause"), REFUSALS.items())
def test_each_real_file_that_is_refused(name, cause, score):
    status, output, message = score(SAMPLES / name)
    assert (status, output) == (1, "")
    assert cause in message


@needs_samples
def test_travellers_that_count_more_boards_than_the_file_has_are_no_count():
    assert read((SAMPLES / "usebio" / "example_individual_v11.xml").read_bytes()).ranking.boards is None
