"""Records a release: `python -m tests.releases.record NUMBER`, on its commit. What is recorded is never edited."""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.installation import Installation, new_database
from tests.support.services import Postgres

_INTERFACE = """
import json
from tests.releases import interface
print(json.dumps({part: getattr(interface, part)() for part in ("commands", "addresses", "api")}))
"""
_STORED = "import json; from tests.releases.stored import stored; print(json.dumps(stored()))"


def _write_interface(site, path):
    """A line for each command and part, so that it can be searched."""
    found = json.loads(site.python(_INTERFACE))
    parts = []
    for part, values in found.items():
        if part == "commands":
            lines = ",\n".join(f"{json.dumps(key)}: {json.dumps(value)}" for key, value in values.items())
            parts.append(f'"{part}": {{\n{lines}\n}}')
        else:
            parts.append(f'"{part}": {json.dumps(values)}')
    path.write_text("{\n" + ",\n".join(parts) + "\n}\n")


def _fill(site):
    site.run("prepare")
    held = json.loads(site.python("from tests.releases.made_up import fill; fill()"))
    site.run("backup", "backup.zip")
    (site.folder / "expected.json").write_text(json.dumps(json.loads(site.python(_STORED)) | {"held": held}))


def record(folder):
    folder.mkdir()
    with tempfile.TemporaryDirectory() as scratch, Postgres() as postgres, new_database(postgres.url) as url:
        for name, environment in (("sqlite", {}), ("postgresql", {"DATABASE_URL": url})):
            _fill(site := Installation(Path(scratch) / name, **environment))
            if environment:
                dump = [postgres.programs / "pg_dump", "--no-owner", "--inserts", url]
                lines = subprocess.run(dump, check=True, capture_output=True, text=True).stdout.splitlines(True)
                # Without psql's own commands, so that any client can run it.
                (site.folder / "database.sql").write_text("".join(line for line in lines if line[0] != "\\"))
            shutil.make_archive(folder / name, "zip", site.folder)
        _write_interface(site, folder / "interface.json")


if __name__ == "__main__":
    record(Path(__file__).parent / sys.argv[1])
