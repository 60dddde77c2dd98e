"""A backup's format: its members' names, its manifest, and rows as JSON Lines.

Old backups must keep opening, so a new field needs a default.
"""

import base64
import datetime as dt
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Annotated, Any

from pydantic import AwareDatetime, BaseModel, Field

from registry.scoring.dates import spelt
from registry.templatetags.words import number_of

FORMAT = "wbfpoints backup"
VERSION = 1

MANIFEST = "manifest.json"
SECRET_KEY = "secret_key"
UPLOAD = re.compile(r"uploads/([0-9a-f]{2})/(?P<sha256>\1[0-9a-f]{62})")
BLOCK = 1 << 20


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
    def when(self) -> str:
        moment = self.made_at.astimezone(dt.UTC)
        return f"{spelt(moment.date())} at {moment:%H:%M} UTC"

    @property
    def contents(self) -> str:
        rows = sum(table.rows for table in self.tables.values())
        return f"{rows:,} records and {number_of(self.originals.count, 'original file')}"


_encode = json.JSONEncoder(
    ensure_ascii=False,
    check_circular=False,
    separators=(",", ":"),
    default=lambda value: base64.b64encode(value).decode(),
).encode


def blocks_of(rows: Iterable[Sequence[Any]]) -> Iterator[bytes]:
    """One JSON array to a line, with bytes in Base64."""
    lines, size = [], 0
    for row in rows:
        line = _encode(row)
        lines.append(line)
        size += len(line)
        if size >= BLOCK:
            yield "\n".join([*lines, ""]).encode()
            lines, size = [], 0
    if lines:
        yield "\n".join([*lines, ""]).encode()


def batches_in(source: IO[bytes], kinds: Sequence[str]) -> Iterator[list[list[Any]]]:
    """The reverse of `blocks_of`. `kinds` are Django's names for the types of the columns."""
    binary = [index for index, kind in enumerate(kinds) if kind == "BinaryField"]
    while block := source.read(BLOCK) + source.readline():
        # One call for the block is several times faster than one for each line.
        rows = json.loads(b"[" + block.rstrip(b"\n").replace(b"\n", b",") + b"]")
        for index in binary:
            for row in rows:
                if row[index] is not None:
                    row[index] = base64.b64decode(row[index], validate=True)
        yield rows
