"""A title certificate as an A4 landscape PDF. Pure: nothing here imports Django."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from titles.certificate import letters, ornaments, wording
from titles.certificate.fonts import MissingFont
from titles.certificate.looks import DARK_GOLD, INK, NAVY, QUIET, RED, Look, look_of
from titles.certificate.typesetting import Document, Text, Typesetter
from titles.certificate.wording import ENGLISH, Certificate

__all__ = ["Certificate", "MissingFont", "draw"]

_MIDDLE = ornaments.WIDTH / 2
_LEFT, _RIGHT, _COLUMN = _MIDDLE - 77, _MIDDLE + 77, 88
_SEAL_Y = 161.5
_QR_TOP, _QR_SIDE = 147, 23


def draw(certificate: Certificate, font_folders: Sequence[Path]) -> bytes:
    """`font_folders` starts with the bundled fonts. Raises MissingFont rather than print empty boxes."""
    look = look_of(certificate.title_letters)
    texts = [replace(text, own_words=text.words != certificate.name) for text in _texts(certificate, look)]
    typesetter = Typesetter(texts, font_folders, certificate.country)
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
    _ = certificate.language.gettext
    title = _("%(title)s: %(name)s (made-up demo)") if certificate.demo else _("%(title)s: %(name)s")
    pdf.set_title(title % {"title": _(certificate.title_name), "name": letters.tidy(certificate.name)})
    pdf.set_author(_(wording.ISSUER))
    pdf.set_lang(certificate.language.tag)
    pdf.add_page()
    return pdf


def _texts(certificate: Certificate, look: Look) -> list[Text]:
    """In reading order."""
    _ = certificate.language.gettext
    demo = [Text(_(wording.DEMO), _MIDDLE, 24.3, 10.5, RED, "Bold")] if certificate.demo else []
    caveat = [Text(wording.caveat(certificate), _MIDDLE, 188.9, 7.5, QUIET)] if certificate.language != ENGLISH else []
    return [
        *demo,
        Text(_(wording.ISSUER), _MIDDLE, 32.5, 14, DARK_GOLD, spacing=1),
        Text(_("CERTIFICATE"), _MIDDLE, 44, 27, NAVY, spacing=2.6),
        Text(_("This is to certify that"), _MIDDLE, 57, 13, QUIET, "Italic"),
        Text(certificate.name, _MIDDLE, 75, 42, NAVY, height=24),
        Text(wording.player(certificate), _MIDDLE, 95.5, 11, QUIET),
        Text(wording.verb(certificate), _MIDDLE, 106, 13, QUIET, "Italic"),
        Text(_(certificate.title_name), _MIDDLE, 117, 25, NAVY, "Bold"),
        Text(wording.grounds(certificate), _MIDDLE, 128.5, 12, INK),
        Text(wording.tenure(certificate), _MIDDLE, 135, 12, INK),
        Text(certificate.title_letters, _MIDDLE, _SEAL_Y + 1.6, 14.5, look.trim, "Bold", width=23),
        Text(_("Certificate code"), _LEFT, 154, 9, QUIET, "Italic", _COLUMN),
        Text(certificate.code, _LEFT, 160.5, 13, NAVY, "Bold", _COLUMN),
        Text(wording.issued(certificate), _LEFT, 173, 9, INK, width=_COLUMN),
        Text(wording.printed(certificate), _LEFT, 178, 9, QUIET, width=_COLUMN),
        Text(_(wording.CHECK), _RIGHT, 176, 8.5, QUIET, "Italic", _COLUMN),
        Text(certificate.check_url, _RIGHT, 182, 8.5, NAVY, width=_COLUMN, height=7.5),
        *caveat,
    ]
