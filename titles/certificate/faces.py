"""Reads font files. HarfBuzz does it in milliseconds, where fontTools takes seconds over a Chinese font."""

from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import uharfbuzz as hb  # type: ignore[import-untyped]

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

    def cut_down(self, text: str) -> bytes:
        """A font of `text` alone, which fpdf2 parses quickly."""
        wanted = hb.SubsetInput()
        wanted.unicode_set.update({ord(character) for character in text + " "})
        wanted.flags = hb.SubsetFlags.NO_HINTING
        return bytes(hb.subset(hb.Face(hb.Blob.from_file_path(self.path), self.index), wanted).blob.data)


def in_file(path: Path) -> tuple[Face, ...]:
    """Nothing, if the file is broken or cannot be read."""
    try:
        status = path.stat()
        return _read(path, status.st_mtime_ns, status.st_size) if path.is_file() else ()
    except (OSError, hb.HarfBuzzError):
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
        if _can_be_embedded(face):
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


def _can_be_embedded(face: hb.Face) -> bool:
    """A font of pictures has no outlines, and a file that was cut short has lost the end of a table."""
    tags = face.table_tags
    if not all(tag in tags for tag in _TABLES) or not ("glyf" in tags or "CFF " in tags):
        return False
    return all(len(face.reference_table(tag)) for tag in tags if tag != "DSIG")
