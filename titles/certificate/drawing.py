"""A title certificate as an A4 landscape PDF, in the reader's language. Lengths are in millimetres."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from registry.core.nations import nation
from registry.templatetags.words import long_date, points, translated
from titles.certificate import fonts, ornaments
from titles.certificate.document import Document, Text
from titles.certificate.letterhead import NO_LETTERHEAD, Letterhead
from titles.certificate.ornaments import DARK_GOLD, INK, LOOKS, NAVY, QUIET, RED
from titles.rules.replay import Title

_MIDDLE = 297 / 2
_LEFT, _RIGHT, _COLUMN = _MIDDLE - 77, _MIDDLE + 77, 88
_CORNER, _CORNER_WIDTH = 97, 54  # how far the logo and, opposite it, a signed certificate's code are from the middle
_SEAL_Y = 161.5
_QR_TOP, _QR_SIDE = 147, 23


@dataclass(frozen=True)
class Certificate:
    """What a certificate states."""

    name: str
    country: str  # a code
    player_number: int
    title: Title
    threshold: int  # on the day that it was won
    held_from: int  # what WOTP needs today
    granted: bool  # held by a ruling or taken over, so the threshold may never have been reached
    won_on: dt.date
    or_earlier: bool  # its date is only the cut-off date of an opening balance
    printed_on: dt.date
    code: str
    check_url: str
    demo: bool
    owner: Letterhead = NO_LETTERHEAD


def draw(certificate: Certificate, font_folders: Sequence[Path]) -> bytes:
    """The certificate as a PDF.

    `font_folders` starts with the bundled fonts. Raises MissingFont rather than print empty boxes.
    """
    pdf, texts, look = Document(font_folders, "landscape"), _texts(certificate), LOOKS[certificate.title]
    pdf.add_fallbacks(texts)
    title = _("%(title)s: %(name)s (made-up demo)") if certificate.demo else _("%(title)s: %(name)s")
    pdf.set_title(title % {"title": translated(certificate.title.full_name), "name": fonts.tidy(certificate.name)})
    pdf.set_author(certificate.owner.issuer or _site_name(certificate))
    pdf.set_lang("en-GB" if _in_english() else get_language())
    pdf.add_page()
    ornaments.frame(pdf, look)
    ornaments.rule(pdf, _MIDDLE, 89.5, 150)
    ornaments.rule(pdf, _LEFT, 166.5, 58)
    ornaments.seal(pdf, _MIDDLE, _SEAL_Y, look)
    ornaments.qr_code(pdf, certificate.check_url, _RIGHT - _QR_SIDE / 2, _QR_TOP, _QR_SIDE)
    pdf.link(_RIGHT - _COLUMN / 2, _QR_TOP, _COLUMN, 41, certificate.check_url)
    pdf.put_picture(certificate.owner.logo, _MIDDLE - _CORNER, 40, _CORNER_WIDTH - 4, 28)
    pdf.put_picture(certificate.owner.signature, _LEFT, 154.5, 58, 20)
    for text in texts:
        pdf.put(text)
    return pdf.finish()


def _in_english() -> bool:
    return get_language() == settings.LANGUAGE_CODE


def _site_name(certificate: Certificate) -> str:
    return certificate.owner.site_name or _("On-Line Bridge Points")


def _texts(certificate: Certificate) -> list[Text]:
    """All of its words, in reading order."""
    title, spacing = certificate.title, 0 if certificate.owner.site_name else 1  # it would part joined letters
    number = _("Player number %(number)s") % {"number": certificate.player_number}
    player = f"{nation(certificate.country)} · {number}" if certificate.country else number
    verb = _("holds the title of") if certificate.granted or certificate.or_earlier else _("has earned the title of")
    check = _("The page at this address tells whether the title stands today:")
    texts = [
        Text(_site_name(certificate), _MIDDLE, 32.5, 14, DARK_GOLD, width=132, height=10, spacing=spacing),
        Text(_("CERTIFICATE"), _MIDDLE, 44, 27, NAVY, spacing=2.6),
        Text(_("This is to certify that"), _MIDDLE, 57, 13, QUIET, "Italic"),
        Text(certificate.name, _MIDDLE, 75, 42, NAVY, height=24, country=certificate.country),
        Text(player, _MIDDLE, 95.5, 11, QUIET),
        Text(verb, _MIDDLE, 106, 13, QUIET, "Italic"),
        Text(translated(title.full_name), _MIDDLE, 117, 25, NAVY, "Bold"),
        Text(_grounds(certificate), _MIDDLE, 128.5, 12, INK),
        Text(_tenure(certificate), _MIDDLE, 135, 12, INK),
        Text(title.name, _MIDDLE, _SEAL_Y + 1.6, 14.5, LOOKS[title].trim, "Bold", width=23),
        *_issue(certificate),
        Text(check, _RIGHT, 176, 8.5, QUIET, "Italic", _COLUMN),
        Text(certificate.check_url, _RIGHT, 182, 8.5, NAVY, width=_COLUMN, height=7.5),
    ]
    if certificate.demo:
        warning = _("Made-up demo: not a real player, and not a real certificate")
        texts.insert(0, Text(warning, _MIDDLE, 24.3, 10.5, RED, "Bold"))
    if not _in_english():
        note = _("This is a machine translation. Only the English rules are binding. The title in English: %(title)s.")
        texts.append(Text(note % {"title": title.full_name}, _MIDDLE, 188.9, 7.5, QUIET))
    return texts


def _issue(certificate: Certificate) -> list[Text]:
    """Its code, and who issued it when. A signature takes the code's place, which then goes to a corner."""
    owner, label = certificate.owner, _("Certificate code")
    issuer = owner.issuer or _site_name(certificate)
    # A line that runs both ways cannot be laid out.
    issued = issuer if fonts.right_to_left(issuer) else _("Issued by %(issuer)s") % {"issuer": issuer}
    printed = _("Printed on %(day)s") % {"day": long_date(certificate.printed_on)}
    if not owner.signatory:
        return [
            Text(label, _LEFT, 154, 9, QUIET, "Italic", _COLUMN),
            Text(certificate.code, _LEFT, 160.5, 13, NAVY, "Bold", _COLUMN),
            Text(issued, _LEFT, 173, 9, INK, width=_COLUMN, height=7.5),
            Text(printed, _LEFT, 179 if len(issued) > 60 else 178, 9, QUIET, width=_COLUMN),
        ]
    corner = _MIDDLE + _CORNER
    return [
        Text(label, corner, 35, 9, QUIET, "Italic", _CORNER_WIDTH),
        Text(certificate.code, corner, 40, 9, NAVY, "Bold", _CORNER_WIDTH),
        Text(printed, corner, 45, 9, QUIET, width=_CORNER_WIDTH),
        Text(owner.signatory, _LEFT, 171, 11, NAVY, width=_COLUMN),
        Text(owner.office, _LEFT, 176, 9, QUIET, width=_COLUMN),
        Text(issued, _LEFT, 182, 9, INK, width=_COLUMN, height=7.5),
    ]


def _grounds(certificate: Certificate) -> str:
    words = {"day": long_date(certificate.won_on), "points": points(certificate.threshold)}
    if certificate.or_earlier:
        return _("since %(day)s or earlier.") % words
    if certificate.granted:
        return _("with effect from %(day)s.") % words
    return _("by reaching %(points)s points in on-line bridge on %(day)s.") % words


def _tenure(certificate: Certificate) -> str:
    if certificate.title.for_life:
        return _("The title is held for life.")
    needed = points(certificate.held_from)
    return _("The title is held while the balance is %(points)s points or more.") % {"points": needed}
