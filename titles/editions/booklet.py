"""An edition as an A4 booklet. It is the official document, and so always in English. Pure."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from fpdf import FPDF

from registry.scoring.dates import spelt
from registry.scoring.points import POINT
from titles.certificate import ornaments
from titles.certificate.looks import DARK_GOLD, GOLD, INK, NAVY, QUIET, RED, Colour, look_of
from titles.certificate.typesetting import Document
from titles.editions.layout import HEIGHT, LEFT, RIGHT, WIDTH, Column, Layout
from titles.editions.pages import RESPELT, PageSetter, printable
from titles.editions.rows import Move, Row, by_move, by_title
from titles.rules.replay import Title

_NAME = "On-Line Bridge Points"
_MIDDLE = WIDTH / 2
_WHO = (Column("Name", 22, 58), Column("Country", 82, 32), Column("Player", 128, 13, "right"))
_HOLDERS = (
    *_WHO,
    Column("Date won", 153, 22, "right"),
    Column("Points", 172, 17, "right"),
    Column("", 175, 14, aside=True),
)
_MOVED = (*_WHO, Column("Before", 142, 20), Column("Now", 166, 22))
_MOVES = {
    Move.NEW: ("New", "{} with a title now, and none in edition {}."),
    Move.PROMOTED: ("Promoted", "{} with a higher title than in edition {}."),
    Move.LOWERED: ("Under a lower title", "{} with a lower title than in edition {}."),
    Move.GONE: ("Gone", "{} with a title in edition {}, and none now."),
}


@dataclass(frozen=True)
class Booklet:
    number: int
    published_on: dt.date
    as_of: dt.date
    year_end: bool
    thresholds: tuple[int, int, int]
    rows: tuple[Row, ...]
    withheld: int
    address: str
    demo: bool = False
    draft: bool = False

    @property
    def warning(self) -> str:
        marks = (("Draft: not published", self.draft), ("Made-up demo: not real players", self.demo))
        return " · ".join(words for words, applies in marks if applies)


def draw(booklet: Booklet, font_folders: Sequence[Path]) -> bytes:
    layout, names = Layout(), {row.name: printable(row.name, font_folders) for row in booklet.rows}
    _lists(layout, booklet, names)
    _margins(layout, booklet, any(name != printed for name, printed in names.items()))
    layout.page = 1
    _cover(layout, booklet)
    pdf = Document(format="A4")
    pdf.alias_nb_pages("")  # or "{nb}" in a name becomes the number of pages
    pdf.set_auto_page_break(False)
    pdf.c_margin = 0
    pdf.set_title(f"{_NAME}: official list of title holders, edition {booklet.number}")
    pdf.set_author(_NAME)
    pdf.set_lang("en-GB")
    # So that every download is the same file.
    pdf.set_creation_date(dt.datetime.combine(booklet.published_on, dt.time(), dt.UTC))

    def new_page(pdf: Document) -> None:
        pdf.add_page()
        for shape in layout.shapes[pdf.page]:
            shape(pdf)
        for heading in [heading for heading, page in layout.bookmarks.items() if page == pdf.page]:
            pdf.start_section(heading)

    return PageSetter(layout.cells, font_folders, new_page).finish(pdf)


def _points(hundredths: int) -> str:
    return f"{hundredths // POINT:,}.{hundredths % POINT:02}"


def _holders(count: int) -> str:
    return f"{count:,} holder{'' if count == 1 else 's'}"


def _short(day: dt.date | None) -> str:
    number, month, year = spelt(day).split() if day else ("", "", "")
    return f"{number} {month[:3]} {year}"


def _lists(layout: Layout, booklet: Booklet, names: dict[str, str]) -> None:
    def who(row: Row) -> tuple[str, str, str]:
        return names[row.name], row.country_name, str(row.player)

    for title, rows in by_title(booklet.rows).items():
        threshold = _points(booklet.thresholds[title - 1]).removesuffix(".00")
        tenure = "Needs {} points, and is kept for life." if title.for_life else "Held with {} points or more."
        lines = [
            (*who(row), _short(row.title_since), _points(row.balance or 0), _remark(row), row.country_name)
            for row in rows
        ]
        layout.section(
            title.full_name, f"{title.name}. {tenure.format(threshold)} {_holders(len(rows))}.", _HOLDERS, lines
        )
    if booklet.number == 1:
        return
    layout.make_room(HEIGHT)
    for move, rows in by_move(booklet.rows).items():
        if rows or move is not Move.LOWERED:
            heading, about = _MOVES[move]
            moved = [(*who(row), row.held_before.letters or "–", _now(row), row.country_name) for row in rows]
            count = f"{len(rows):,} player{'' if len(rows) == 1 else 's'}"
            layout.section(heading, about.format(count if rows else "Nobody", booklet.number - 1), _MOVED, moved)


def _remark(row: Row) -> str:
    return "deceased" if row.deceased else row.move if row.move in (Move.NEW, Move.PROMOTED) else ""


def _now(row: Row) -> str:
    return row.held.letters or ("deceased" if row.deceased else "–")


def _margins(layout: Layout, booklet: Booklet, respelt: bool) -> None:
    marked = {cell.page for cell in layout.cells if respelt and cell.words.endswith(f" {RESPELT}")}
    for page in range(2, layout.page + 1):
        write = partial(layout.write, page=page)
        write(f"{_NAME} · Official list of title holders", LEFT, 15, 8.5, DARK_GOLD)
        write(f"Edition {booklet.number} · {spelt(booklet.as_of)}", RIGHT, 15, 8.5, DARK_GOLD, align="right")
        layout.fill(page, 18.5, 0.25, GOLD)
        if page in marked:
            write(f"{RESPELT} Put into Latin letters here. The web page has the name as written.", LEFT, 278, 8, QUIET)
        write(booklet.warning, LEFT, 284, 8.5, RED, style="Bold")
        write(f"Page {page} of {layout.page}", RIGHT, 284, 8.5, QUIET, align="right")


def _cover(layout: Layout, booklet: Booklet) -> None:
    def centred(words: str, y: float, size: float, colour: Colour = INK, **more: Any) -> None:
        layout.write(words, _MIDDLE, y, size, colour, align="middle", **more)

    layout.shapes[1].append(partial(_cover_shapes, address=booklet.address))
    centred(booklet.warning, 25, 10.5, RED, style="Bold")
    centred(_NAME, 40, 15, DARK_GOLD, spacing=1)
    centred("OFFICIAL LIST", 57, 32, NAVY, spacing=2.6)
    centred("of title holders", 70, 17, QUIET, style="Italic")
    centred(f"Edition {booklet.number}", 97, 26, NAVY, style="Bold")
    when = "at the end of the year, on" if booklet.year_end else "on"
    centred(f"The list as it stood {when} {spelt(booklet.as_of)}", 109, 12)
    centred(f"{'Drafted' if booklet.draft else 'Published'} on {spelt(booklet.published_on)}", 116, 12, QUIET)
    for title, rows in by_title(booklet.rows).items():
        x = _seal_x(title)
        layout.write(title.name, x, 146.6, 14.5, look_of(title.name).trim, style="Bold", align="middle", width=23)
        layout.write(_holders(len(rows)), x, 177, 11, NAVY, align="middle")
    y = 191.0
    for heading, page in layout.bookmarks.items():
        layout.write(heading, 50, y, 10, INK)
        layout.write(f"page {page}", WIDTH - 50, y, 10, QUIET, align="right")
        y += 5.4
    if booklet.withheld:
        centred(f"Not shown, for their privacy: {_holders(booklet.withheld)}.", 231, 9, QUIET, style="Italic")
    centred(
        "This edition does not change. Its page tells where the live list now differs:", 266, 9, QUIET, style="Italic"
    )
    centred(booklet.address, 271.5, 9, NAVY)


def _seal_x(title: Title) -> float:
    return _MIDDLE + 50 * (Title.WOBM - title)


def _cover_shapes(pdf: FPDF, address: str) -> None:
    for inset, weight, colour in ((11, 1.6, NAVY), (14, 0.3, GOLD)):
        pdf.set_draw_color(*colour)
        pdf.set_line_width(weight)
        pdf.rect(inset, inset, WIDTH - 2 * inset, HEIGHT - 2 * inset)
    ornaments.rule(pdf, _MIDDLE, 83, 120)
    for title in by_title(()):
        ornaments.seal(pdf, _seal_x(title), 145, look_of(title.name))
    ornaments.qr_code(pdf, address, _MIDDLE - 11, 238, 22)
    pdf.link(LEFT, 238, RIGHT - LEFT, 36, address)
