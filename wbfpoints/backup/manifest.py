"""What a backup holds, and under which names. Old backups must keep opening, so new fields need defaults."""

import datetime as dt
import re
from collections.abc import Callable
from typing import Annotated

from pydantic import AwareDatetime, BaseModel, Field

from registry.scoring.dates import spelt

FORMAT = "wbfpoints backup"
VERSION = 1

MANIFEST = "manifest.json"
SECRET_KEY = "secret_key"
UPLOAD = re.compile(r"uploads/([0-9a-f]{2})/(?P<sha256>\1[0-9a-f]{62})")
BLOCK = 1 << 20

Say = Callable[[str], None]


def quiet(message: str) -> None:
    """For a caller that wants no messages."""


def table_member(table: str) -> str:
    return f"tables/{table}.jsonl"


def upload_member(sha256: str) -> str:
    return f"uploads/{sha256[:2]}/{sha256}"


class SavedTable(BaseModel):
    columns: list[str]
    rows: int
    sha256: str
    # The highest number ever given out, which a deleted row may have had.
    last_id: Annotated[int, Field(ge=0, lt=2**63)]


class SavedOriginals(BaseModel):
    """An original's name is its checksum, so only the exceptions are listed."""

    count: int = 0
    missing: list[str] = []
    altered: dict[str, str] = {}  # the checksum of what was found in its place
    erased: dict[str, AwareDatetime] = {}  # while the backup was being made


class Manifest(BaseModel):
    format: str = FORMAT
    version: int = VERSION
    made_at: AwareDatetime
    database: str
    migrations: list[tuple[str, str]]
    tables: dict[str, SavedTable]
    left_out: list[str]
    originals: SavedOriginals
    secret_key_sha256: str
    warnings: list[str]

    @property
    def rows(self) -> int:
        return sum(table.rows for table in self.tables.values())

    @property
    def when(self) -> str:
        moment = self.made_at.astimezone(dt.UTC)
        return f"{spelt(moment.date())} at {moment:%H:%M} UTC"

    @property
    def contents(self) -> str:
        files = self.originals.count
        return f"{self.rows:,} records and {files:,} original file{'' if files == 1 else 's'}"
