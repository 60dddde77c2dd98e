"""Cuts the bundled Chinese fonts down from Debian's fonts-noto-cjk."""

from pathlib import Path

import uharfbuzz as hb
from django.conf import settings
from django.utils import translation
from django.utils.formats import get_format

from registry.core.nations import nations
from titles.certificate import faces, fonts
from tools.translations import catalogues

WHOLE = "/usr/share/fonts/opentype/noto/NotoSerifCJK-{}.ttc"


def characters(style):
    """Those that a Chinese certificate can need beyond the Latin font's, but for a name."""
    text = "".join(
        message.string
        for message in catalogues.read("zh-hans")
        if any(name.startswith(("titles/certificate/", "titles/rules/")) for name, _ in message.locations)
    )
    if style == "Regular":
        with translation.override("zh-hans"):
            text += "".join(nations().values()) + get_format("LONG_DATE_FORMAT")
    (latin,) = faces.in_file(settings.FONT_FOLDERS[0] / f"NotoSerif-{style}.ttf")
    return {character for character in text if not latin.has(character)}


def lacking(style):
    bundled = faces.in_file(fonts.chinese_file(style, settings.FONT_FOLDERS[0]))
    return {character for character in characters(style) if not any(face.has(character) for face in bundled)}


def cut(style):
    whole = [face for face in faces.in_file(Path(WHOLE.format(style))) if "SC" in face.family.split()]
    if not whole:
        raise SystemExit("A Chinese certificate needs more characters. Install fonts-noto-cjk, and run this again.")
    wanted = hb.SubsetInput()
    wanted.unicode_set.update(set(map(ord, characters(style))))
    wanted.layout_feature_tag_set.clear()
    wanted.flags = hb.SubsetFlags.NO_HINTING | hb.SubsetFlags.DESUBROUTINIZE
    small = hb.subset(hb.Face(hb.Blob.from_file_path(whole[0].path), whole[0].index), wanted)
    fonts.chinese_file(style, settings.FONT_FOLDERS[0]).write_bytes(small.blob.data)
