"""An edition as an A4 booklet. It is the official document, and so always in English. Lengths are in millimetres."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from anyascii import anyascii
from django.conf import settings
from django.utils import translation
from django.utils.formats import date_format
from fpdf import FPDF
from fpdf.outline import OutlineSection

from registry.models.owner import DEFAULT_NAME
from registry.scoring.dates import spelt
from registry.templatetags.words import balance, number_of, points
from titles.certificate import fonts, ornaments
from titles.certificate.document import Document, Text
from titles.certificate.letterhead import NO_LETTERHEAD, Letterhead
from titles.certificate.ornaments import DARK_GOLD, GOLD, INK, LOOKS, NAVY, QUIET, RED, Colour
from titles.editions.holders import Move, TitleHolder, by_move, by_title
from titles.rules.replay import Title

_LEFT, _MIDDLE, _RIGHT, _TOP, _BOTTOM = 20, 105, 190, 27, 273
_WIDTH, _ROW = _RIGHT - _LEFT, 6.2
_STRIPE = (0xF5, 0xF3, 0xEC)
_PAGE_COUNT = "\u2060\u2060"  # fpdf2 puts the number of pages in its place. No tidy name can contain it
_IN_LATIN = "*"

# A column is its heading, with the place and style of its cells.
_NAME = Text("Name", 22, 0, 9.5, width=58, height=_ROW, align="L")
_WHO = (
    _NAME,
    Text("Country", 82, 0, 9.5, width=32, height=_ROW, align="L"),
    Text("Player", 128, 0, 9.5, width=13, align="R"),
)
_HOLDER_COLUMNS = (
    *_WHO,
    Text("Date won", 153, 0, 9.5, width=22, align="R"),
    Text("Points", 172, 0, 9.5, width=17, align="R"),
    Text("", 175, 0, 8, QUIET, "Italic", width=14, align="L"),
)
_MOVE_COLUMNS = (*_WHO, Text("Before", 142, 0, 9.5, width=20, align="L"), Text("Now", 166, 0, 9.5, width=22, align="L"))
_MOVES = {
    Move.NEW: ("New", "{} with a title now, and none in edition {}."),
    Move.PROMOTED: ("Promoted", "{} with a higher title than in edition {}."),
    Move.LOWERED: ("Under a lower title", "{} with a lower title than in edition {}."),
    Move.GONE: ("Gone", "{} with a title in edition {}, and none now."),
}


@dataclass(frozen=True)
class Booklet:
    """All that a booklet says."""

    number: int
    published_on: dt.date
    as_of: dt.date
    year_end: bool
    thresholds: tuple[int, int, int]
    holders: tuple[TitleHolder, ...]
    withheld: int
    address: str
    demo: bool = False
    draft: bool = False
    owner: Letterhead = NO_LETTERHEAD

    @property
    def warning(self) -> str:
        marks = (("Draft: not published", self.draft), ("Made-up demo: not real players", self.demo))
        return " · ".join(words for words, applies in marks if applies)


def printable(name: str, font_folders: Sequence[Path]) -> str:
    """The name as the booklet gives it. One without a font must not stop the list: it is put into Latin letters."""
    try:
        fonts.fallbacks(fonts.tidy(name), "Regular", font_folders)
    except fonts.MissingFont:
        return f"{anyascii(name)} {_IN_LATIN}"
    return name


@lru_cache(maxsize=4)
def draw(booklet: Booklet, font_folders: tuple[Path, ...]) -> bytes:
    """The PDF. It is cached by all that it says, so one with a name that has since been hidden is never given again."""
    with translation.override(settings.LANGUAGE_CODE):
        pdf = _BookletDocument(booklet, font_folders)
        pdf.cover()
        pdf.titles()
        if booklet.number > 1:
            pdf.moves()
        return pdf.finish()


class _BookletDocument(Document):
    def __init__(self, booklet: Booklet, font_folders: Sequence[Path]) -> None:
        super().__init__(font_folders)
        self.booklet = booklet
        self.names = {holder.name: printable(holder.name, font_folders) for holder in booklet.holders}
        self.pages_with_latinised_names: set[int] = set()
        names = [_NAME._replace(words=self.names[holder.name], country=holder.country) for holder in booklet.holders]
        owner = booklet.owner
        given = [owner.site_name or DEFAULT_NAME, owner.issuer, owner.signatory, owner.office]
        own = [printable(name, font_folders) for name in given]
        self.site_name, self.issuer, self.signatory, self.office = own
        self.cover_in_latin = own != given
        self.add_fallbacks([*names, *(_NAME._replace(words=words) for words in (booklet.address, *own))])
        self.alias_nb_pages(_PAGE_COUNT)
        self.set_title(f"{given[0]}: official list of title holders, edition {booklet.number}")
        self.set_author(owner.issuer or given[0])
        self.set_lang("en-GB")
        # So that every download is the same file.
        self.set_creation_date(dt.datetime.combine(booklet.published_on, dt.time(), dt.UTC))

    def header(self) -> None:
        if self.page == 1:
            return
        edition = f"Edition {self.booklet.number} · {spelt(self.booklet.as_of)}"
        # A line that runs both ways cannot be laid out.
        name = self.site_name + ("" if fonts.right_to_left(self.site_name) else " · Official list of title holders")
        self.put(Text(name, _LEFT, 15, 8.5, DARK_GOLD, width=120, align="L"))
        self.put(Text(edition, _RIGHT, 15, 8.5, DARK_GOLD, width=_WIDTH, align="R"))
        self.band(18.5, 0.25, GOLD)
        self.set_y(_TOP)

    def footer(self) -> None:
        if self.page == 1:
            return
        if self.page in self.pages_with_latinised_names:
            note = f"{_IN_LATIN} Put into Latin letters here. The web page has the name as written."
            self.at_left(note, 278, 8, QUIET)
        self.at_left(self.booklet.warning, 284, 8.5, RED, "Bold")
        self.set_font("Regular")
        self.set_text_color(QUIET)
        self.set_xy(_LEFT, 282)
        self.cell(_WIDTH, 4, f"Page {self.page} of {_PAGE_COUNT}", align="R")

    def at_left(self, words: str, y: float, size: float, colour: Colour, style: str = "Regular") -> None:
        self.put(Text(words, _LEFT, y, size, colour, style, _WIDTH, align="L"))

    def band(self, y: float, height: float, colour: Colour) -> None:
        self.set_fill_color(colour)
        self.rect(_LEFT, y, _WIDTH, height, style="F")

    def cover(self) -> None:
        booklet = self.booklet
        self.add_page()
        for inset, weight, colour in ((11, 1.6, NAVY), (14, 0.3, GOLD)):
            ornaments.set_pen(self, colour, weight)
            self.rect(inset, inset, self.w - 2 * inset, self.h - 2 * inset)
        down = 16 if booklet.owner.logo else 0  # the heading makes room for a logo
        self.put_picture(booklet.owner.logo, _MIDDLE, 38.5, 80, 20)
        ornaments.rule(self, _MIDDLE, 83 + down * 0.7, 120)
        # The QR code makes room for a signature.
        check, column = (_MIDDLE + 43, 82) if self.signatory else (_MIDDLE, _WIDTH)
        ornaments.qr_code(self, booklet.address, check - 11, 238, 22)
        self.link(check - column / 2, 238, column, 36, booklet.address)
        stood = f"The list as it stood {'at the end of the year, on' if booklet.year_end else 'on'}"
        published = f"{'Drafted' if booklet.draft else 'Published'} on {spelt(booklet.published_on)}"
        texts = [
            Text(booklet.warning, _MIDDLE, 25, 10.5, RED, "Bold"),
            Text(
                self.site_name, _MIDDLE, 40 + down, 15, DARK_GOLD, height=11, spacing=int(not booklet.owner.site_name)
            ),
            Text("OFFICIAL LIST", _MIDDLE, 57 + down * 0.85, 32, NAVY, spacing=2.6),
            Text("of title holders", _MIDDLE, 70 + down * 0.8, 17, QUIET, "Italic"),
            Text(f"Edition {booklet.number}", _MIDDLE, 97 + down * 0.5, 26, NAVY, "Bold"),
            Text(f"{stood} {spelt(booklet.as_of)}", _MIDDLE, 109 + down * 0.4, 12),
            Text(published, _MIDDLE, 116 + down * 0.35, 12, QUIET),
            *self.issue(),
        ]
        for title, holders in by_title(booklet.holders).items():
            x = _MIDDLE + 50 * (Title.WOBM - title)
            ornaments.seal(self, x, 145, LOOKS[title])
            texts.append(Text(title.name, x, 146.6, 14.5, LOOKS[title].trim, "Bold", width=23))
            texts.append(Text(number_of(len(holders), "holder"), x, 177, 11, NAVY, width=48))
        if booklet.withheld:
            withheld = f"Not shown, for their privacy: {number_of(booklet.withheld, 'holder')}."
            texts.append(Text(withheld, _MIDDLE, 231, 9, QUIET, "Italic"))
        unchanging = "This edition does not change. Its page tells where the live list now differs:"
        texts.append(Text(unchanging, check, 266, 9, QUIET, "Italic", column))
        texts.append(Text(booklet.address, check, 271.5, 9, NAVY, width=column))
        for text in texts:
            self.put(text._replace(width=min(text.width, _WIDTH)))
        self.insert_toc_placeholder(self.contents)  # and goes on to the next page

    def issue(self) -> list[Text]:
        """Draws the cover's signature, and returns the words about who signed and issued it."""
        x, texts = _MIDDLE - 43, []
        if self.signatory:
            self.put_picture(self.booklet.owner.signature, x, 248, 58, 20)
            ornaments.rule(self, x, 260, 58)
            texts += [
                Text(self.signatory, x, 265.5, 11, NAVY, width=82),
                Text(self.office, x, 271.5, 9, QUIET, width=82, height=7),
            ]
        if self.issuer:
            issued = self.issuer if fonts.right_to_left(self.issuer) else f"Issued by {self.issuer}"
            texts.append(Text(issued, _MIDDLE, 278.5, 10))
        if self.cover_in_latin:
            texts.append(Text(f"{_IN_LATIN} Put into Latin letters here.", _MIDDLE, 19, 8, QUIET))
        return texts

    def contents(self, pdf: FPDF, sections: list[OutlineSection]) -> None:
        """The cover's list of sections. fpdf2 asks for it when their pages are known."""
        for number, section in enumerate(sections):
            y = 191 + 5.4 * number
            self.put(Text(section.name, 50, y, 10, INK, width=90, align="L"))
            self.put(Text(f"page {section.page_number}", self.w - 50, y, 10, QUIET, width=20, align="R"))

    def titles(self) -> None:
        for title, holders in by_title(self.booklet.holders).items():
            tenure = "Needs {} points, and is kept for life." if title.for_life else "Held with {} points or more."
            needed = tenure.format(points(self.booklet.thresholds[title - 1]))
            about = f"{title.name}. {needed} {number_of(len(holders), 'holder')}."
            self.section(title.full_name, about, _HOLDER_COLUMNS, [(holder, _won(holder)) for holder in holders])

    def moves(self) -> None:
        self.add_page()
        for move, holders in by_move(self.booklet.holders).items():
            if holders or move is not Move.LOWERED:
                heading, about = _MOVES[move]
                about = about.format(
                    number_of(len(holders), "player") if holders else "Nobody", self.booklet.number - 1
                )
                self.section(heading, about, _MOVE_COLUMNS, [(holder, _moved(holder)) for holder in holders])

    def section(
        self, heading: str, about: str, columns: Sequence[Text], rows: list[tuple[TitleHolder, list[str]]]
    ) -> None:
        """A heading and its table. A row is a holder, with the cells that follow their name, country and number.

        The rows are plain cells, since fpdf2's `table` takes many times as long over thousands of shaped names.
        """
        if self.y + 22 + 3 * _ROW > _BOTTOM:
            self.add_page()
        self.start_section(heading)
        y = self.y + 16
        self.at_left(heading, y - 12, 15, NAVY, "Bold")
        self.at_left(about, y - 5, 9.5, QUIET, "Italic")
        if rows:
            y = self.column_headings(columns, y)
        for number, (holder, cells) in enumerate(rows):
            if y + _ROW > _BOTTOM:
                self.add_page()
                self.at_left(f"{heading}, continued", _TOP + 2, 10, NAVY, "Italic")
                y = self.column_headings(columns, _TOP + 6)
            if number % 2:
                self.band(y, _ROW, _STRIPE)
            name = self.names[holder.name]
            if name != holder.name:
                self.pages_with_latinised_names.add(self.page)
            for column, words in zip(columns, [name, holder.country_name, str(holder.player), *cells], strict=True):
                self.put(column._replace(words=words, y=y + _ROW / 2, country=holder.country))
            y += _ROW
        if rows:
            self.band(y, 0.25, GOLD)
        self.set_y(y + 9)

    def column_headings(self, columns: Sequence[Text], y: float) -> float:
        """Draws a table's headings, and returns where the first row starts."""
        for column in columns:
            self.put(column._replace(y=y + 3, size=8, colour=NAVY, style="Bold"))
        self.band(y + _ROW - 0.4, 0.4, NAVY)
        return y + _ROW


def _won(holder: TitleHolder) -> list[str]:
    """The date won, the points and a remark."""
    remark = holder.move if holder.move in (Move.NEW, Move.PROMOTED) else ""
    won_on = date_format(holder.title_since) if holder.title_since else ""
    won_on = f"by {won_on}" if holder.undated else won_on
    return [won_on, balance(holder.balance or 0), "deceased" if holder.deceased else remark]


def _moved(holder: TitleHolder) -> list[str]:
    """The title before, and now."""
    return [holder.held_before.letters or "–", holder.held.letters or ("deceased" if holder.deceased else "–")]
