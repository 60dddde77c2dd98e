"""The tables in a file of any format that can hold one."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from registry.formats import safe_xml
from registry.formats.rows.delimited import Sheet, open_sheet
from registry.formats.rows.grids import Wanted, choose_sheets
from registry.formats.rows.markup_tables import page_grids, text_grids, xml_grids
from registry.formats.safe_html import Page, parse_page
from registry.formats.sniff import Content
from registry.formats.workbook import open_workbook
from registry.scoring.findings import Unreadable

TEXT_TABLE = "CSV or pasted text"
SPREADSHEET = "XLSX, XLS or ODS spreadsheet"


@contextmanager
def open_sheets(file: IO[bytes], content: Content, wanted: Wanted, encoding: str, bulk: bool) -> Iterator[list[Sheet]]:
    """Empty if the file holds no table. The rows can be read only while this is open."""
    if content in (Content.ZIP, Content.OLD_OFFICE):
        with open_workbook(file, bulk) as book:
            sheets = choose_sheets(book.grids, wanted, "", book.findings) if book else []
            if book and not sheets:
                raise Unreadable("file-empty", "The spreadsheet is empty.")
            yield sheets
    elif content is Content.SHEET_XML:
        root, found = safe_xml.parse(file, encoding)
        yield choose_sheets(xml_grids(root), wanted, *found)
    elif content is Content.HTML:
        yield page_sheets(parse_page(file, encoding), wanted)
    else:
        sheet = open_sheet(file, wanted.vocabulary, encoding) if content is Content.TEXT else None
        yield [sheet] if sheet else []


def page_sheets(page: Page, wanted: Wanted) -> list[Sheet]:
    """Any page can have tables, so one counts only if some heading is known."""
    grids = page_grids(page.root) + text_grids(page.root, wanted.vocabulary)
    sheets = [s for s in choose_sheets(grids, wanted, *page.encoding) if s.header.known]
    if sheets:
        page.check_whole()
    return sheets
