"""A made-up certificate, and ways to read one back."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import pytest
from pypdf import PdfReader

from titles.certificate.drawing import Certificate, draw
from titles.rules.replay import Title

BUNDLED = Path(__file__).parents[2] / "static" / "vendor" / "noto"
CJK = Path("/usr/share/fonts/opentype/noto")
NOTO = Path("/usr/share/fonts/truetype/noto")

needs_cjk = pytest.mark.skipif(
    not (CJK / "NotoSerifCJK-Regular.ttc").exists(), reason="needs the optional font: apt-get install fonts-noto-cjk"
)
needs_noto = pytest.mark.skipif(
    not (NOTO / "NotoSerifHebrew-Regular.ttf").exists(), reason="needs more scripts: apt-get install fonts-noto-core"
)

MASTER = Certificate(
    name="Odile Varnhagen",
    country="FRA",
    player_number=10482,
    title=Title.WOBM,
    threshold=100_000,
    held_from=50_000,
    or_earlier=False,
    granted=False,
    won_on=dt.date(2024, 3, 9),
    printed_on=dt.date(2025, 9, 30),
    code="7KQ4-M2XD-9HTB",
    check_url="https://points.example.org/check/7KQ4-M2XD-9HTB/",
    demo=False,
)


def drawn(more_fonts: Sequence[Path] = (), **changes) -> PdfReader:
    return PdfReader(BytesIO(draw(replace(MASTER, **changes), [BUNDLED, *more_fonts])))


def text_of(document: PdfReader) -> str:
    (page,) = document.pages
    return page.extract_text()


def name_on(document: PdfReader) -> list[str]:
    """The lines between the opening words and the player's number."""
    lines = text_of(document).splitlines()
    end = next(at for at, line in enumerate(lines) if "Player number" in line)
    return lines[lines.index("This is to certify that") + 1 : end]


def fonts_of(document: PdfReader) -> list[str]:
    return [font.get_object()["/BaseFont"] for font in document.pages[0]["/Resources"]["/Font"].values()]
