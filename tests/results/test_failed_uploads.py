import io
import os
import time

import pytest

from registry.core import jobs, originals
from registry.models import Original
from tests.support.world import rolled_back

DATA = b"place,name1\n1,Zofia Quillfeather\n"


@pytest.fixture
def folder(db, settings):
    return settings.UPLOADS_FOLDER


def keep():
    return originals.store(io.BytesIO(DATA))


def left_after_a_sweep(folder, hours=2):
    files, then = [path for path in folder.rglob("*") if path.is_file()], time.time() - hours * 3600
    for path in files:
        os.utime(path, (then, then))
    jobs.sweep()
    return [path.read_bytes() for path in files if path.exists()]


def test_a_file_whose_row_was_never_committed_goes_after_an_hour(folder):
    with rolled_back():
        keep()
    assert DATA in left_after_a_sweep(folder, hours=0.5)
    assert left_after_a_sweep(folder) == []


def test_a_failed_upload_does_not_bring_an_erased_file_back(folder):
    originals.store_hash(io.BytesIO(DATA))
    with rolled_back():
        keep()
    assert left_after_a_sweep(folder) == []


def test_a_file_stays_if_its_process_is_killed_just_after_the_commit(folder):
    keep()  # in a test, nothing that waits for the commit runs
    assert left_after_a_sweep(folder) == [DATA]


def test_the_files_of_another_database_stay(folder, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        keep()
    Original.objects.all().delete()
    with rolled_back():
        keep()
    assert left_after_a_sweep(folder) == [DATA]
