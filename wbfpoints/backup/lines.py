"""Rows as JSON Lines: one array to a row, with bytes in Base64."""

import base64
import json
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any

from wbfpoints.backup.manifest import BLOCK

_encode = json.JSONEncoder(
    ensure_ascii=False,
    check_circular=False,
    separators=(",", ":"),
    default=lambda value: base64.b64encode(value).decode(),
).encode


def blocks_of(rows: Iterable[Sequence[Any]]) -> Iterator[bytes]:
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
    binary = [index for index, kind in enumerate(kinds) if kind == "BinaryField"]
    while block := source.read(BLOCK) + source.readline():
        # One call for the block is several times faster than one for each line.
        rows = json.loads(b"[" + block.rstrip(b"\n").replace(b"\n", b",") + b"]")
        for index in binary:
            for row in rows:
                if row[index] is not None:
                    row[index] = base64.b64decode(row[index], validate=True)
        yield rows
