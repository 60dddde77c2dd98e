"""Reads a sheet of balances from earlier records, to take it over or to compare it with ours."""

import datetime as dt
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from registry.formats import cells, dates
from registry.formats.finishing import DOTTED_ID
from registry.formats.rows.fixed_columns import FixedColumns, table_from_bytes
from registry.formats.rows.header import heading_key
from registry.formats.table.members import check_dotted_id, read_member
from registry.intake.plain_tables import amount, decimal_mark_of, read_plain_table
from registry.models import Organiser
from registry.scoring import checks, limits
from registry.scoring.countries import country_code
from registry.scoring.findings import Finding, Report, said_once
from registry.scoring.members import real_id
from registry.scoring.points import POINT, two_decimals
from registry.scoring.ranking import Member, Role
from registry.scoring.text import excerpt, quoted
from titles.rules.replay import TITLES, Title

_ID_WORDS = "id playerid username userid memberid"
_COLUMNS = {  # each one's label in the mapper, and its headings
    "balance": ("Balance", "balance points wobp openingbalance total"),
    "name": ("Name", "name player playername fullname"),
    "first": ("First name", "firstname givenname forename"),
    "last": ("Surname", "surname lastname familyname"),
    "country": ("Country", "country nation"),
    "wbf_number": ("WBF number", "wbfnumber wbfno wbfnr wbfcode wbfid"),
    "title": ("Title", "title"),
    "title_date": ("The title's date", "titledate titlesince datewon since won"),
    "organiser": ("The row's organiser, by its code", "organiser organizer organisercode code"),
    "id": ("Id at the row's organiser, or at the one chosen", _ID_WORDS),
}
_ID_AT = "id:"  # with an organiser's code, the column of ids there
_TITLES = {heading_key(text): title for title in TITLES for text in (title.name, title.full_name)}
_WBF_NUMBER = re.compile(r"(?=.*\d).{1,30}")

Row = dict[str, str]


class Layout(NamedTuple):
    """How the secretary has said that a sheet is read. What is empty is told from the sheet."""

    columns: Sequence[str] = ()  # what each holds, from left to right
    encoding: str = ""
    decimal_mark: str = ""


AS_HEADED = Layout()


class Opening(NamedTuple):
    """One row of the sheet, which is one player."""

    where: str
    accounts: tuple[tuple[str, Member], ...]  # each with its organiser's code, if the sheet gives one
    wbf_number: str
    balance: int
    title: Title | None  # None if the sheet has no titles
    won_on: dt.date | None

    @property
    def who(self) -> Member:
        return self.accounts[0][1]


def column_choices(organisers: Sequence[Organiser]) -> list[tuple[str, str]]:
    ids = [(_ID_AT + one.code, f"Id at {one.name} ({one.code})") for one in organisers]
    return [*((name, label) for name, (label, _) in _COLUMNS.items()), *ids]


def _columns(organisers: Sequence[Organiser]) -> FixedColumns:
    """The usual columns, and those such as “BBO id”. A heading that could mean two of them means neither."""
    spelt = {name: set(headings.split()) for name, (_, headings) in _COLUMNS.items()}
    plain = {heading for name in spelt.keys() - {"wbf_number"} for heading in spelt[name]}
    for one in organisers:
        pairs = product((heading_key(one.code), heading_key(one.name)), (*_ID_WORDS.split(), "number", "no"))
        spelt[_ID_AT + one.code] = {h for at, word in pairs for h in (at + word, word + at, f"{word}at{at}")} - plain
    every = [heading for headings in spelt.values() for heading in headings]
    twice = {heading for heading, times in Counter(every).items() if times > 1}
    return FixedColumns({name: " ".join(headings - twice) for name, headings in spelt.items()}, needed=["balance"])


def headings_of(data: bytes, organisers: Sequence[Organiser], encoding: str) -> list[tuple[str, str, tuple[str, ...]]]:
    """For the mapper: each heading, the column that it is taken for, and a few cells. Raises `Unreadable`."""
    columns = _columns(organisers)
    header = table_from_bytes(data, columns, encoding).header
    return [
        (heading, columns.of(heading), tuple(excerpt(cell) for cell in header.samples(position)[:3]))
        for position, heading in enumerate(header.headings)
    ]


def read_openings(
    data: bytes, organisers: Sequence[Organiser] = (), layout: Layout = AS_HEADED
) -> tuple[list[Opening], list[Finding]]:
    rows = read_plain_table(data, _columns(organisers), report := Report(), layout.columns, layout.encoding)
    written: list[dates.WrittenDate] = []
    for _, row in rows:
        with suppress(cells.BadCell):
            written += filter(None, [dates.written_date(row["title_date"])])
    day_first, openings, sums = dates.day_comes_first(written), [], _Sums()
    mark = layout.decimal_mark or decimal_mark_of(row["balance"] for _, row in rows)
    no_title = Title.NONE if any(row["title"].strip() for _, row in rows) else None
    for where, row in rows:
        try:
            if _is_note(row) or sums.are_given_by(row):
                said = excerpt(" ".join(sorted(row.values(), key=lambda cell: cell == row["balance"])).strip())
                report.warning("row-total", f"“{said}” is a total or a note, and is left out.", where)
                continue
            accounts, number = _accounts(row), _wbf_number(row["wbf_number"])
            title, won_on = _title(row, day_first)
            if not row["balance"].strip():
                raise cells.BadCell("points-invalid", "This row has no balance. Write 0 for none.")
            balance = amount(cells.without_exponent(row["balance"]), mark)
            opening = Opening(where, accounts, number, balance, title or no_title, won_on)
        except cells.BadCell as fault:
            ask = " Or say below how the numbers are written." if fault.code == "points-ambiguous" else ""
            report.error(fault.code, f"{fault}{ask}", where, name="")
        else:
            openings.append(opening)
            sums.add(opening.balance)
            _warn(opening, report)
    return openings, said_once(report.findings)


def _is_note(row: Row) -> bool:
    """Whether a row is a line such as “Printed on 3 May 2026”: one cell of several words, with a figure or a colon."""
    filled = [cell for cell in row.values() if cell.strip()]
    return len(filled) == 1 and len(filled[0].split()) > 2 and bool(re.search(r"[^\W\d].*[\d:]", filled[0]))


class _Sums:
    """Adds up the balances as they are read, to know a row of totals by its figure as well as its label."""

    def __init__(self) -> None:
        self.all = self.since_subtotal = self.rows = 0

    def add(self, balance: int) -> None:
        self.all, self.since_subtotal, self.rows = self.all + balance, self.since_subtotal + balance, self.rows + 1

    def are_given_by(self, row: Row) -> bool:
        """Whether the row is one of totals. Refuses one that is not the sum, since rows may be missing."""
        texts = [text for column, cell in row.items() if column != "balance" and (text := cell.strip())]
        label = next((text for text in texts if cells.TOTAL.fullmatch(text)), "")
        if texts and not label:
            return False
        alone = len(texts) == 1
        if alone and not cells.keyword(row["balance"]):
            return True
        if self.rows > 1 and {self.all, self.since_subtotal} & set(_figures(row["balance"])):
            self.since_subtotal = 0
            return True
        if alone:
            raise cells.BadCell(
                "row-total",
                f"{quoted(label)} looks like a row of totals, but the rows above it add up to "
                f"{two_decimals(self.all)}. Check that none is missing, and remove it. For a player, give id and name.",
            )
        return False


def _figures(cell: str) -> Iterator[int]:
    """The hundredths that a total could be, with either decimal mark. A spreadsheet's sum is not exact."""
    text = re.sub(r"[ ']", "", cells.keyword(cell))
    for reading in (text.replace(",", ""), text.replace(".", "").replace(",", ".")):
        with suppress(ValueError, OverflowError):
            yield round(float(reading) * POINT)


def _warn(row: Opening, report: Report) -> None:
    who, where = row.who, row.where
    for _, one in row.accounts:
        check_dotted_id(one.id, where, report)
        if "?" in one.id or (one is who and "?" in one.name):
            report.add(checks.letters_lost(one, where))
    if who.name and not who.id:
        report.add(checks.no_id(who, where))
    if who.country and not country_code(who.country):
        report.add(checks.unknown_country(who, where))


def _name(row: Row) -> str:
    """The name, from one column or from two. Beside a first name, “name” is the surname, unless it has both."""
    first, name, last = (cells.as_written(row[column]) for column in ("first", "name", "last"))
    if name and (last or first in name):
        return name
    return f"{first} {name or last}".strip()


def _accounts(row: Row) -> tuple[tuple[str, Member], ...]:
    """The row's ids, each with its organiser's code. Without any, its name alone."""
    code, name = cells.as_written(row["organiser"]).upper(), _name(row)
    ids = [(code, row["id"]), *((c.removeprefix(_ID_AT), cell) for c, cell in row.items() if c.startswith(_ID_AT))]
    found = [(at, who) for at, cell in ids if cell and (who := read_member((cell, name, row["country"]))) and who.id]
    if not found and (who := read_member((row["id"], name, row["country"]))):
        found = [(code, who)]
    if not found and not _wbf_number(row["wbf_number"]):
        raise cells.BadCell("member-empty", "This row needs a player's id, name or WBF number.")
    for _, who in found:
        if who.role is not Role.PLAYER:
            raise cells.BadCell("member-invalid", "A robot, a fill-in or an unnamed player cannot have points.")
        if max(len(who.id), len(who.name)) > limits.TEXT_LENGTH:
            raise cells.BadCell("text-too-long", f"A name or id is over {limits.TEXT_LENGTH} characters long.")
        if not who.id and who.name.isdigit():
            message = f"The name {quoted(who.name)} is a number. If it is the organiser's id, put it under “id”."
            raise cells.BadCell("name-is-number", message)
    return tuple(found) or ((code, Member("", "")),)


def _wbf_number(cell: str) -> str:
    """The number as it was before a spreadsheet grouped its digits. Empty for 0, “none” and the like."""
    number = cell and real_id(cells.identifier(cell))
    if number and not _WBF_NUMBER.fullmatch(number):
        raise cells.BadCell("wbf-number-invalid", f"{quoted(cell)} is not a WBF number. Mend it, or leave it empty.")
    return number.replace(".", "") if DOTTED_ID.fullmatch(number) else number


def _title(row: Row, day_first: bool | None) -> tuple[Title, dt.date | None]:
    letters = heading_key(cells.as_written(row["title"]))
    if letters and letters not in _TITLES:
        raise cells.BadCell("title-invalid", f"{quoted(row['title'])} is not WOTP, WOBM or WOBIM.")
    won_on = None
    if written := dates.written_date(row["title_date"]):
        if not letters:
            raise cells.BadCell("title-missing", "This row has a title's date, but no title. Give both, or neither.")
        won_on, *other = dates.settle(written, day_first)
        if other:
            raise cells.BadCell(
                "date-ambiguous", f"{quoted(row['title_date'])} could be two days. Write it like 2026-03-21."
            )
    return _TITLES.get(letters, Title.NONE), won_on
