"""Runs `wbfpoints` in a new process that has the libraries loaded already. They are most of the cost of a start.

All of our own code, and the settings, are still loaded afresh. Servers, and tests of how a process starts or ends, use
`subprocess`.
"""

import atexit
import gc
import multiprocessing
import os
import runpy
import sys
from pathlib import Path
from subprocess import CompletedProcess
from tempfile import TemporaryDirectory

from tests.support.stack import with_room

# None of these may read Django's settings when it is imported.
LIBRARIES = """
    celery.app.base celery.app.task celery.beat celery.signals charset_normalizer cryptography.fernet
    django.contrib.admin django.contrib.postgres.fields django.core.management.commands.migrate django.test environ fpdf
    lxml.html markdown_it psycopg_pool pydantic.main pydantic.json_schema pydantic.types pytest redis waitress
    xlsxwriter
"""
_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload([__name__, *LIBRARIES.split()])


def _child(arguments, environment, folder, outputs):
    gc.disable()  # it is over in seconds, and collecting would be a seventh of them
    for number, path in enumerate(outputs, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600), number)
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    sys.path[:0] = [str(folder), *environment["PYTHONPATH"].split(os.pathsep)]
    sys.argv[1:] = arguments
    try:
        with_room(runpy.run_module)("wbfpoints", run_name="__main__")
    finally:
        atexit._run_exitfuncs()


def run(arguments, environment, folder, seconds=240):
    with TemporaryDirectory() as scratch:
        outputs = [Path(scratch, name) for name in ("stdout", "stderr")]
        process = _context.Process(target=_child, args=(arguments, environment, folder, outputs))
        process.start()
        process.join(seconds)
        if process.is_alive():
            process.kill()
            raise TimeoutError(arguments)
        return CompletedProcess(arguments, process.exitcode, *(path.read_text("utf-8") for path in outputs))
