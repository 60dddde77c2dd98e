"""Reads a table of balances and titles from earlier records."""

import datetime as dt
from contextlib import suppress
from typing import NamedTuple

from registry.formats import cells, dates, limits
from registry.formats.countries import country_code
from registry.formats.findings import Finding, Report, error, warning
from registry.formats.fixed_columns import Columns
from registry.formats.header import heading_key
from registry.formats.members import member
from registry.formats.ranking import Member, Role
from registry.formats.text import quoted
from registry.intake.plain_tables import amount, read_plain_table
from titles.replay import TITLES, Title

COLUMNS = Columns(
    {
        "organiser": "organiser organizer organisercode code",
        "id": "id playerid username userid memberid",
        "name": "name player playername fullname",
        "country": "country nation",
        "balance": "balance points wobp openingbalance total",
        "title": "title",
        "title_date": "titledate titlesince datewon since won",
    },
    needed=["balance"],
)
_TITLES = {heading_key(text): title for title in TITLES for text in (title.name, title.full_name)}


class Opening(NamedTuple):
    where: str
    code: str
    who: Member
    balance: int
    title: Title
    won_on: dt.date | None


def read_openings(data: bytes) -> tuple[list[Opening], list[Finding]]:
    rows = read_plain_table(data, COLUMNS, report := Report())
    findings = report.findings
    written: list[dates.Written] = []
    for _, row in rows:
        with suppress(cells.BadCell):
            written += filter(None, [dates.written_date(row["title_date"])])
    day_first, openings = dates.day_comes_first(written), []
    for where, row in rows:
        try:
            openings.append(opening := _opening(where, row, day_first))
        except cells.BadCell as fault:
            findings.append(error(fault.code, str(fault), where))
        else:
            if opening.who.country and not country_code(opening.who.country):
                findings.append(warning("country-unknown", f"We do not know {quoted(opening.who.country)}.", where))
    return openings, findings


def _opening(where: str, row: dict[str, str], day_first: bool | None) -> Opening:
    who = member(cells.identifier(row["id"]), cells.words(row["name"]), cells.words(row["country"]))
    if who.role is not Role.PLAYER:
        raise cells.BadCell("member-invalid", "A robot or a fill-in cannot have points.")
    if not (who.id or who.name):
        raise cells.BadCell("member-empty", "This row needs a player's id or name.")
    if max(len(who.id), len(who.name)) > limits.TEXT_LENGTH:
        raise cells.BadCell("text-too-long", f"A name or id is over {limits.TEXT_LENGTH} characters long.")
    letters = heading_key(cells.words(row["title"]))
    if letters and letters not in _TITLES:
        raise cells.BadCell("title-invalid", f"{quoted(row['title'])} is not WOTP, WOBM or WOBIM.")
    won_on = None
    if written := dates.written_date(row["title_date"]):
        won_on, *other = dates.settle(written, day_first)
        if other:
            raise cells.BadCell(
                "date-ambiguous", f"{quoted(row['title_date'])} could be two days. Write it like 2026-03-21."
            )
    code = cells.words(row["organiser"]).upper()
    return Opening(where, code, who, amount(row["balance"]), _TITLES.get(letters, Title.NONE), won_on)
