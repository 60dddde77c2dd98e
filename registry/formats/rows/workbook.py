"""XLSX, XLS and ODS. Another process opens them, since a bad file can make the library abort."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from registry.formats.rows.header import Grid, NumberedRow, sheet_too_large
from registry.scoring import limits
from registry.scoring.findings import Finding, Unreadable, warning

ORIGINAL, INDEX = "original", "index.json"
_MODULE = "registry.formats.rows.workbook_process"
_PATIENCE = 3  # a busy computer gives a process only part of its time
_DIMENSION = re.compile(rb"""dimension ref=["'][A-Z]+\d+:([A-Z]{1,3}\d{1,9})["']""")
_STOPPED = {-getattr(signal, name) for name in ("SIGXCPU", "SIGKILL") if hasattr(signal, name)}


class Workbook(NamedTuple):
    """The sheets of an opened workbook, with what was found wrong in opening it."""

    grids: list[Grid]
    findings: tuple[Finding, ...]


@contextmanager
def open_workbook(file: IO[bytes], bulk: bool) -> Iterator[Workbook | None]:
    """The file's sheets, or None if it is some other archive or document. `bulk` is for the import commands."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        file.seek(0)
        with (folder / ORIGINAL).open("wb") as copy:
            shutil.copyfileobj(file, copy)
        run_process(folder, limits.IMPORT_FACTOR if bulk else 1)
        index = json.loads((folder / INDEX).read_bytes())
        if "refusal" in index:
            raise Unreadable(*index["refusal"])
        if "sheets" not in index:
            yield None
            return
        sheets = enumerate(index["sheets"])
        grids = [Grid(title, partial(_rows, folder / str(n)), hidden) for n, (title, hidden) in sheets]
        yield Workbook(grids, (warning("cell-error", cells=index["errors"]),) if index["errors"] else ())


def run_process(folder: Path, factor: int) -> None:
    """Has `workbook_process` convert the file in the folder. `factor` multiplies its limits on time and text."""
    import_path = filter(None, [str(Path(__file__).resolve().parents[3]), os.environ.get("PYTHONPATH")])
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-m", _MODULE, folder, str(factor)],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=limits.WORKBOOK_SECONDS * factor * _PATIENCE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(import_path), "RUST_BACKTRACE": "0"},
        )
    except subprocess.TimeoutExpired:
        raise sheet_too_large() from None
    if done.returncode in _STOPPED:
        raise sheet_too_large()
    if done.returncode and b"memory allocation" in done.stderr:
        raise reaches_too_far(folder)
    if done.returncode == 1:  # Python's own failure, which no file should cause
        raise RuntimeError(done.stderr.decode(errors="replace")[-2000:])
    if done.returncode:
        raise damaged()


def reaches_too_far(folder: Path) -> Unreadable:
    """The refusal when the library has no room for every cell up to the furthest. An XLSX file says which that is."""
    xlsx, cells = (folder / ORIGINAL).with_suffix(".xlsx"), []
    if xlsx.exists():
        with zipfile.ZipFile(xlsx) as archive:
            for name in archive.namelist():
                with archive.open(name) as part:
                    cells += _DIMENSION.findall(part.read(4096))
    return sheet_too_large(max(cells, key=len, default=b"").decode())


def damaged() -> Unreadable:
    message = "The spreadsheet is damaged or cut off. Open it in a spreadsheet program, and save it again."
    return Unreadable("workbook-damaged", message)


def _rows(path: Path) -> Iterator[NumberedRow]:
    with path.open(encoding="ascii") as lines:
        for line in lines:
            yield from map(tuple, json.loads(line))
