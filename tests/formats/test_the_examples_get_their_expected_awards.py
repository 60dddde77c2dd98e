import csv
import io
import os
import subprocess
import sys

import pytest

from registry.formats.reading import read
from tests.shared import EXAMPLES, SAMPLES, needs_samples

OPTIONS = {"example_individual_v11.xml": ["--boards", "22"]}


def assert_scored_as_expected(path, tmp_path):
    command = [sys.executable, EXAMPLES.parents[1] / "manage.py", "score", path, *OPTIONS.get(path.name, [])]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"WBFPOINTS_DATA": str(tmp_path)})
    assert done.returncode == 0, done.stderr.decode()
    printed = list(csv.reader(io.StringIO(done.stdout.decode())))
    expected = list(csv.reader(io.StringIO(path.with_suffix(".expected.csv").read_text("utf-8"))))
    assert printed[0] == expected[0]
    assert sorted(printed) == sorted(expected)


@pytest.mark.parametrize(
    "name", sorted(path.name for path in (EXAMPLES / "events").glob("*.csv") if "expected" not in path.name)
)
def test_each_example_table(name, tmp_path):
    assert_scored_as_expected(EXAMPLES / "events" / name, tmp_path)


@needs_samples
@pytest.mark.parametrize("name", sorted(path.name for path in SAMPLES.glob("usebio/*.xml")) or ["none"])
def test_each_real_usebio_file(name, tmp_path):
    assert_scored_as_expected(SAMPLES / "usebio" / name, tmp_path)


@needs_samples
def test_travellers_that_count_more_boards_than_the_file_has_are_no_count():
    assert read((SAMPLES / "usebio" / "example_individual_v11.xml").read_bytes()).ranking.boards is None
