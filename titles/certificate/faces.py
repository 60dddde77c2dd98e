"""Reads font files. HarfBuzz does it in milliseconds, where fontTools takes seconds over a Chinese font."""

from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import uharfbuzz as hb  # type: ignore[import-untyped]
from fontTools.ttLib import TTFont, TTLibError  # type: ignore[import-untyped]

from titles.certificate.letters import visible

_SUFFIXES = (".ttf", ".otf", ".ttc")
# What fpdf2 reads from every font that it embeds.
_TABLES = ("cmap", "head", "hhea", "hmtx", "maxp", "name", "post", "OS/2")


@dataclass(frozen=True)
class Face:
    path: Path
    index: int
    family: str = field(compare=False)
    oddness: float = field(compare=False)  # how far it is from upright, regular and of normal width
    codes: Container[int] = field(compare=False)

    def has(self, text: str) -> bool:
        return all(ord(character) in self.codes for character in visible(text))


def in_file(path: Path) -> tuple[Face, ...]:
    """Nothing, if the file is broken or cannot be read."""
    try:
        status = path.stat()
        return _read(path, status.st_mtime_ns, status.st_size) if path.is_file() else ()
    except (OSError, hb.HarfBuzzError, TTLibError):
        return ()


def in_folders(folders: Iterable[Path]) -> list[Face]:
    """Folders are listed afresh, so a new font needs no restart."""
    paths = [path for folder in folders for path in sorted(folder.rglob("*")) if path.suffix.lower() in _SUFFIXES]
    return [face for path in paths for face in in_file(path)]


@lru_cache(maxsize=4096)
def _read(path: Path, changed: int, size: int) -> tuple[Face, ...]:
    """`changed` and `size` are in the cache's key, so that a replaced file is read again."""
    blob = hb.Blob.from_file_path(path)
    found = []
    for index in range(hb.Face(blob).count):
        face = hb.Face(blob, index)
        if _has_outlines(face) and _is_whole(path, index, size):
            style = hb.Font(face).get_style_value
            oddness = (
                abs(style(hb.StyleTag.WEIGHT) - 400)
                + abs(style(hb.StyleTag.WIDTH) - 100)
                + 1000 * style(hb.StyleTag.ITALIC)
            )
            found.append(
                Face(path, index, face.get_name(hb.OTNameIdPredefined.FONT_FAMILY) or "", oddness, face.unicodes)
            )
    return tuple(found)


def _has_outlines(face: hb.Face) -> bool:
    """A font of pictures has none, and HarfBuzz measures nothing in a table of outlines that is damaged."""
    tags = face.table_tags
    if not all(tag in tags for tag in _TABLES) or not ("glyf" in tags or "CFF " in tags):
        return False
    font = hb.Font(face)
    return any((box := font.get_glyph_extents(glyph)) and box.width for glyph in range(face.glyph_count))


def _is_whole(path: Path, index: int, size: int) -> bool:
    """A download that was cut short still lists all its letters."""
    with path.open("rb") as file:
        tables = TTFont(file, fontNumber=index, lazy=True).reader.tables
    return all(table.offset + table.length <= size for table in tables.values())
