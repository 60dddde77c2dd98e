"""What every command and server loads as it starts."""

import subprocess
import sys

import pytest

START = "import sys, django; django.setup(); import wbfpoints.urls; print(*sys.modules)"


@pytest.mark.slow
def test_the_libraries_for_pdfs_and_workbooks_wait_until_one_is_made():
    command = [sys.executable, "-c", f"import os; os.environ['DJANGO_SETTINGS_MODULE'] = 'tests.settings'; {START}"]
    loaded = set(subprocess.run(command, check=True, capture_output=True, text=True).stdout.split())
    assert "titles.editions.views" in loaded
    assert not loaded & {"fpdf", "fontTools", "uharfbuzz", "xlsxwriter"}
