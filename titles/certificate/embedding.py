"""Cuts a face down to a small TrueType font, which fpdf2 parses quickly and every reader can copy text from."""

import unicodedata
from io import BytesIO

import uharfbuzz as hb  # type: ignore[import-untyped]
from fontTools.fontBuilder import FontBuilder  # type: ignore[import-untyped]
from fontTools.pens.cu2quPen import Cu2QuPen  # type: ignore[import-untyped]
from fontTools.pens.ttGlyphPen import TTGlyphPen  # type: ignore[import-untyped]
from fontTools.ttLib import TTFont  # type: ignore[import-untyped]

from titles.certificate.faces import Face


def cut_down(face: Face, text: str) -> bytes:
    # Shaping takes some letters apart, such as Thai's sara am, and then needs the parts.
    parts = unicodedata.normalize("NFKD", text)
    wanted = hb.SubsetInput()
    wanted.unicode_set.update({ord(character) for character in f"{text} {parts}"})
    wanted.flags = hb.SubsetFlags.NO_HINTING
    small = hb.subset(hb.Face(hb.Blob.from_file_path(face.path), face.index), wanted)
    return _as_truetype(small.blob.data) if "CFF " in small.table_tags else bytes(small.blob.data)


def _as_truetype(data: bytes) -> bytes:
    """fpdf2 gives a PostScript-flavoured font an encoding of its own, which some readers copy wrongly."""
    font = TTFont(BytesIO(data))
    glyphs = {}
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
    saved = BytesIO()
    builder.save(saved)
    return saved.getvalue()
