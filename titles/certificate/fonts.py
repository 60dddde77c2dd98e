"""Finds fonts for the letters that the bundled Noto Serif lacks, and prepares them for a PDF.

HarfBuzz reads and cuts the files, since fpdf2 takes half a second over each whole Chinese font.
"""

import re
import unicodedata
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import uharfbuzz as hb
from fontTools.fontBuilder import FontBuilder  # type: ignore[import-untyped]
from fontTools.pens.cu2quPen import Cu2QuPen  # type: ignore[import-untyped]
from fontTools.pens.ttGlyphPen import TTGlyphPen  # type: ignore[import-untyped]
from fontTools.ttLib import TTFont, TTLibError  # type: ignore[import-untyped]

_SUFFIXES = (".ttf", ".otf", ".ttc")
_TABLES_FPDF_READS = {"cmap", "head", "hhea", "hmtx", "maxp", "name", "post", "OS/2"}
_KANA = re.compile("[\u3041-\u3096\u30a1-\u30fa\uff66-\uff9d]")
_HANGUL = re.compile("[\u1100-\u11ff\uac00-\ud7a3]")
# Joiners and variation selectors choose the form of a letter, and need no glyph of their own.
_FORMING = re.compile("[\u200c\u200d\ufe00-\ufe0f\U000e0100-\U000e01ef]")
# NFC would swap the compatibility ideographs of some Japanese and Korean names for other forms.
_COMPOSABLE = re.compile("[^\uf900-\ufaff\U0002f800-\U0002fa1f]+")


class MissingFont(Exception):
    """A text cannot be drawn as it is written."""

    def __init__(self, characters: str) -> None:
        self.characters = "".join(dict.fromkeys(_FORMING.sub("", characters)))
        super().__init__(f"No font can draw {self.characters!r}.")


def tidy(text: str) -> str:
    """The text as one line, with accents composed and without invisible controls."""
    seen = "".join(c for c in text if c.isspace() or _FORMING.match(c) or unicodedata.category(c) not in ("Cc", "Cf"))
    return _COMPOSABLE.sub(lambda found: unicodedata.normalize("NFC", found[0]), " ".join(seen.split()))


def letters(text: str) -> list[str]:
    """Each letter together with its accents, which must come from the same font."""
    found: list[str] = []
    for character in text:
        if found and (unicodedata.category(character).startswith("M") or _FORMING.match(character)):
            found[-1] += character
        else:
            found.append(character)
    return found


def right_to_left(text: str) -> str:
    """The text's characters that are written from right to left."""
    return "".join(c for c in text if unicodedata.bidirectional(c) in ("R", "AL"))


@dataclass(frozen=True)
class Font:
    """One font in a file, which may hold several."""

    path: Path
    index: int
    family: list[str] = field(compare=False)  # the words of its name
    weight: float = field(compare=False)  # 400 is regular, and 700 bold
    distortion: float = field(compare=False)  # how far it is from upright and of normal width
    codes: Container[int] = field(compare=False)

    def has(self, text: str) -> bool:
        return all(ord(character) in self.codes for character in _FORMING.sub("", text))

    def open(self) -> hb.Face:
        return hb.Face(hb.Blob.from_file_path(self.path), self.index)

    def save_subset(self, text: str, path: Path) -> None:
        """Saves a small TrueType font with only what `text` needs."""
        wanted = hb.SubsetInput()
        # Shaping takes some letters apart, such as Thai's sara am, and then needs the parts.
        wanted.unicode_set.update(set(map(ord, f"{text} {unicodedata.normalize('NFKD', text)}")))
        wanted.flags = hb.SubsetFlags.NO_HINTING
        small = hb.subset(self.open(), wanted)
        path.write_bytes(small.blob.data)
        if "CFF " in small.table_tags:
            _convert_to_truetype(path)


def _convert_to_truetype(path: Path) -> None:
    """Rewrites a PostScript-flavoured font file as TrueType.

    fpdf2 gives a PostScript-flavoured font an encoding of its own, from which some readers copy the wrong text.
    """
    font, glyphs = TTFont(path, recalcTimestamp=False), {}
    for name, outline in font.getGlyphSet().items():
        pen = TTGlyphPen(None)
        outline.draw(Cu2QuPen(pen, max_err=0.5, reverse_direction=True))
        glyphs[name] = pen.glyph()
    del font["CFF "]
    font.sfntVersion = "\0\1\0\0"
    builder = FontBuilder(font=font)
    builder.isTTF = True
    builder.setupGlyf(glyphs)
    builder.setupMaxp()
    builder.save(path)


def in_file(path: Path) -> list[Font]:
    """The usable fonts in a file: none, if it is broken or cannot be read."""
    try:
        status = path.stat()
        return _read(path, status.st_mtime_ns, status.st_size) if path.is_file() else []
    except (OSError, hb.HarfBuzzError, TTLibError):
        return []


@lru_cache(maxsize=4096)
def _read(path: Path, changed: int, size: int) -> list[Font]:
    """The usable fonts in a file. `changed` and `size` are in the cache's key, so a replaced file is read again."""
    blob, found = hb.Blob.from_file_path(path), []
    for index in range(hb.Face(blob).count):
        face = hb.Face(blob, index)
        if _has_outlines(face) and _is_whole(path, index, size):
            style, family = hb.Font(face).get_style_value, face.get_name(hb.OTNameIdPredefined.FONT_FAMILY) or ""
            distortion = abs(style(hb.StyleTag.WIDTH) - 100) + 1000 * style(hb.StyleTag.ITALIC)
            found.append(Font(path, index, family.split(), style(hb.StyleTag.WEIGHT), distortion, face.unicodes))
    return found


def _has_outlines(face: hb.Face) -> bool:
    """Whether a font has outlines that we can draw.

    A font of pictures has none, and HarfBuzz measures nothing in a table of outlines that is damaged.
    """
    tags, font = set(face.table_tags), hb.Font(face)
    boxes = map(font.get_glyph_extents, range(face.glyph_count))
    return tags >= _TABLES_FPDF_READS and bool(tags & {"glyf", "CFF "}) and any(box and box.width for box in boxes)


def _is_whole(path: Path, index: int, size: int) -> bool:
    """Whether all of a font's tables lie within its file. A download that was cut short still lists all its letters."""
    with path.open("rb") as file:
        tables = TTFont(file, fontNumber=index, lazy=True).reader.tables
    return all(table.offset + table.length <= size for table in tables.values())


def bundled(style: str, folders: Sequence[Path]) -> Font:
    """Noto Serif in "Regular", "Bold" or "Italic". It is in the first of the folders."""
    path = folders[0] / f"NotoSerif-{style}.ttf"
    if not (found := in_file(path)):
        raise FileNotFoundError(f"The bundled font {path} is missing or broken.")
    return found[0]


def fallbacks(text: str, style: str, folders: Sequence[Path], country: str = "") -> list[Font]:
    """The further fonts that a tidy `text` needs, best first. Raises MissingFont if any letter has none."""
    if text.isascii():
        return []
    first = bundled(style, folders)
    lacking = [letter for letter in letters(text) if not first.has(letter)]
    region, weight = _region(text, country), 700 if style == "Bold" else 400

    def worse(font: Font) -> tuple[int, bool, float, bool]:
        """A sort key, best font first. Coverage counts most, so that a name keeps to one font."""
        off_style = abs(font.weight - weight) + font.distortion
        return -sum(map(font.has, lacking)), region not in font.family, off_style, "Serif" not in font.family

    chosen = []
    while lacking:
        best = min(_installed(folders), key=worse)
        if not any(map(best.has, lacking)):
            break
        chosen.append(best)
        lacking = [letter for letter in lacking if not best.has(letter)]
    # fpdf2 can put the parts of a text that runs both ways in the wrong order. Digits always run left to right.
    if any(unicodedata.bidirectional(character) in ("L", "EN", "AN") for character in text):
        lacking += right_to_left(text)
    if lacking:
        raise MissingFont("".join(lacking))
    return chosen


def _installed(folders: Sequence[Path]) -> list[Font]:
    """Every usable font in the folders. They are listed afresh, so a new font needs no restart."""
    paths = [path for folder in folders for path in sorted(folder.rglob("*")) if path.suffix.lower() in _SUFFIXES]
    return [font for path in paths for font in in_file(path)]


def _region(text: str, country: str) -> str:
    """The tag to prefer in a font's name: "JP", "KR" or "SC".

    Those regions write some shared characters differently.
    """
    if _KANA.search(text) or country == "JPN":
        return "JP"
    return "KR" if _HANGUL.search(text) or country in ("KOR", "PRK") else "SC"
