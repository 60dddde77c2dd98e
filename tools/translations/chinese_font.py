"""Cuts the bundled Chinese fonts down from Debian's fonts-noto-cjk."""

from pathlib import Path

import uharfbuzz as hb
from django.conf import settings
from django.utils import translation
from django.utils.formats import get_format

from registry.core.nations import nations
from titles.certificate import fonts
from tools.translations import catalogues

WHOLE = "/usr/share/fonts/opentype/noto/NotoSerifCJK-{}.ttc"


def file_of(style: str) -> Path:
    return Path(settings.FONT_FOLDERS[0]) / f"NotoSerifSC-Certificate-{style}.otf"


def characters(style: str) -> set[str]:
    """The characters that a Chinese certificate can need beyond the Latin font's, but for a name."""
    text = "".join(
        "".join(catalogues.forms(message.string))
        for message in catalogues.read("zh-hans")
        if any(name.startswith(("titles/certificate/", "titles/rules/")) for name, _ in message.locations)
    )
    if style == "Regular":
        with translation.override("zh-hans"):
            text += "".join(nations().values()) + get_format("LONG_DATE_FORMAT")
    latin = fonts.bundled(style, settings.FONT_FOLDERS)
    return {character for character in text if not latin.has(character)}


def lacking(style: str) -> set[str]:
    bundled = fonts.in_file(file_of(style))
    return {character for character in characters(style) if not any(face.has(character) for face in bundled)}


def cut(style: str) -> None:
    whole = [face for face in fonts.in_file(Path(WHOLE.format(style))) if "SC" in face.family]
    if not whole:
        raise SystemExit("A Chinese certificate needs more characters. Install fonts-noto-cjk, and run this again.")
    wanted = hb.SubsetInput()
    wanted.unicode_set.update(set(map(ord, characters(style))))
    wanted.layout_feature_tag_set.clear()
    wanted.flags = hb.SubsetFlags.NO_HINTING | hb.SubsetFlags.DESUBROUTINIZE
    small = hb.subset(whole[0].open(), wanted)
    file_of(style).write_bytes(small.blob.data)
