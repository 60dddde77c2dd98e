"""A title certificate as an A4 landscape PDF. Pure: nothing here imports Django."""

from collections.abc import Sequence
from pathlib import Path

from titles.certificate import fonts, letters, ornaments, wording
from titles.certificate.fonts import MissingFont
from titles.certificate.looks import DARK_GOLD, INK, NAVY, QUIET, RED, Look, look_of
from titles.certificate.typesetting import Document, Text, Typesetter
from titles.certificate.wording import Certificate

__all__ = ["Certificate", "MissingFont", "draw", "missing_letters"]

_MIDDLE = ornaments.WIDTH / 2
_LEFT, _RIGHT, _COLUMN = _MIDDLE - 77, _MIDDLE + 77, 88
_SEAL_Y = 161.5
_QR_TOP, _QR_SIDE = 147, 23


def missing_letters(text: str, font_folders: Sequence[Path]) -> str:
    """The letters for which `draw` would refuse this name, each once."""
    try:
        fonts.choose(letters.tidy(text), "Regular", font_folders)
    except MissingFont as error:
        return error.characters
    return ""


def draw(certificate: Certificate, font_folders: Sequence[Path]) -> bytes:
    """`font_folders` starts with the bundled fonts. Raises MissingFont rather than print empty boxes."""
    look = look_of(certificate.title_letters)
    typesetter = Typesetter(_texts(certificate, look), font_folders, certificate.country)
    pdf = _blank_page(certificate)
    ornaments.frame(pdf, look)
    ornaments.rule(pdf, _MIDDLE, 89.5, 150)
    ornaments.rule(pdf, _LEFT, 166.5, 58)
    ornaments.seal(pdf, _MIDDLE, _SEAL_Y, look)
    ornaments.qr_code(pdf, certificate.check_url, _RIGHT - _QR_SIDE / 2, _QR_TOP, _QR_SIDE)
    pdf.link(_RIGHT - _COLUMN / 2, _QR_TOP, _COLUMN, 41, certificate.check_url)
    return typesetter.finish(pdf)


def _blank_page(certificate: Certificate) -> Document:
    pdf = Document(orientation="landscape", format="A4")
    pdf.alias_nb_pages("")  # or "{nb}" in a name becomes the number of pages
    pdf.set_auto_page_break(False)
    pdf.c_margin = 0
    demo = " (made-up demo)" if certificate.demo else ""
    pdf.set_title(f"{certificate.title_name}: {letters.tidy(certificate.name)}{demo}")
    pdf.set_author(wording.ISSUER)
    pdf.set_lang("en-GB")
    pdf.add_page()
    return pdf


def _texts(certificate: Certificate, look: Look) -> list[Text]:
    """In reading order."""
    demo = [Text(wording.DEMO, _MIDDLE, 24.3, 10.5, RED, "Bold")] if certificate.demo else []
    return [
        *demo,
        Text(wording.ISSUER, _MIDDLE, 32.5, 14, DARK_GOLD, spacing=1),
        Text("CERTIFICATE", _MIDDLE, 44, 27, NAVY, spacing=2.6),
        Text("This is to certify that", _MIDDLE, 57, 13, QUIET, "Italic"),
        Text(certificate.name, _MIDDLE, 75, 42, NAVY, height=24),
        Text(wording.player(certificate), _MIDDLE, 95.5, 11, QUIET),
        Text(wording.verb(certificate), _MIDDLE, 106, 13, QUIET, "Italic"),
        Text(certificate.title_name, _MIDDLE, 117, 25, NAVY, "Bold"),
        Text(wording.grounds(certificate), _MIDDLE, 128.5, 12, INK),
        Text(wording.tenure(certificate), _MIDDLE, 135, 12, INK),
        Text(certificate.title_letters, _MIDDLE, _SEAL_Y + 1.6, 14.5, look.trim, "Bold", width=23),
        Text("Certificate code", _LEFT, 154, 9, QUIET, "Italic", _COLUMN),
        Text(certificate.code, _LEFT, 160.5, 13, NAVY, "Bold", _COLUMN),
        Text(f"Issued by {wording.ISSUER}", _LEFT, 173, 9, INK, width=_COLUMN),
        Text(f"Printed on {wording.long_date(certificate.printed_on)}", _LEFT, 178, 9, QUIET, width=_COLUMN),
        Text(wording.CHECK, _RIGHT, 176, 8.5, QUIET, "Italic", _COLUMN),
        Text(certificate.check_url, _RIGHT, 182, 8.5, NAVY, width=_COLUMN, height=7.5),
    ]
