"""Stand-ins for names that the readers no longer use."""

import codecs
import io
import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import starmap
from typing import Any

from registry.formats.cells import BadCell, V
from registry.formats.table.members import Column, read_member
from registry.formats.text import choose_encoding
from registry.scoring.ranking import Member

DISQUALIFIED = re.compile(r"\b(?:dq'?d?|dsq|disq|dis[qc]ualif\w*|disqualifiziert|squalificat\w)\b", re.I)
PHANTOM = re.compile(r"(?:phantom|missing|bye|sit[ -]?out|no)(?: (?:pair|player|team))?(?: ?\d+)?", re.I)
SPECIAL_WORDS = frozenset({"robot", "gib", "director", "director playing", "88888888"})


def records(kind: type[V], values: Iterable[tuple[Any, ...]]) -> list[V]:
    return list(starmap(kind, values))


def evident_codec(head: bytes) -> str:
    codec = choose_encoding(io.BytesIO(head)).codec
    return codec if codec.startswith(("utf-16", "utf-32")) or head.startswith(codecs.BOM_UTF8) else ""


def are_plain(ids: Column, names: Column, countries: Column) -> bool:
    with suppress(BadCell):
        return all(read_member(row) == Member(*row) for row in zip(ids, names, countries, strict=True))
    return False
