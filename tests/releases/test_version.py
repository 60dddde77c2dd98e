import re
import subprocess
import sys

import pytest

from tests.support.installation import ROOT


@pytest.mark.parametrize(
    "asked", ["manage.py --version", "-m wbfpoints --version", "-m wbfpoints version", "manage.py verify --version"]
)
def test_the_version_is_the_changelogs_newest(asked):
    newest = re.search(r"^## (\S+)", (ROOT / "CHANGELOG.md").read_text(), re.MULTILINE)[1]
    assert subprocess.check_output([sys.executable, *asked.split()], cwd=ROOT, text=True) == f"wbfpoints {newest}\n"
