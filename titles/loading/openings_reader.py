"""Reads a table of balances and titles from earlier records."""

import datetime as dt
from contextlib import suppress
from typing import NamedTuple

from registry.formats import cells, dates
from registry.formats.rows.fixed_columns import Columns
from registry.formats.rows.header import heading_key
from registry.formats.table.members import check_dotted_id, read_member
from registry.intake.plain_tables import amount, read_plain_table
from registry.scoring import checks, limits
from registry.scoring.countries import country_code
from registry.scoring.findings import Finding, Report
from registry.scoring.ranking import Member, Role
from registry.scoring.summaries import said_once
from registry.scoring.text import quoted
from titles.rules.replay import TITLES, Title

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
    written: list[dates.Written] = []
    for _, row in rows:
        with suppress(cells.BadCell):
            written += filter(None, [dates.written_date(row["title_date"])])
    day_first, openings = dates.day_comes_first(written), []
    for where, row in rows:
        try:
            openings.append(opening := _opening(where, row, day_first))
        except cells.BadCell as fault:
            report.error(fault.code, str(fault), where, name="")
        else:
            _warn(opening.who, where, report)
    return openings, said_once(report.findings)


def _warn(who: Member, where: str, report: Report) -> None:
    check_dotted_id(who.id, where, report)
    if not who.id:
        report.add(checks.no_id(who, where))
    if "?" in who.id or "?" in who.name:
        report.add(checks.letters_lost(who, where))
    if who.country and not country_code(who.country):
        report.add(checks.unknown_country(who, where))


def _player(row: dict[str, str]) -> Member:
    who = read_member((row["id"], row["name"], row["country"]))
    if who is None:
        raise cells.BadCell("member-empty", "This row needs a player's id or name.")
    if who.role is not Role.PLAYER:
        raise cells.BadCell("member-invalid", "A robot, a fill-in or an unnamed player cannot have points.")
    if max(len(who.id), len(who.name)) > limits.TEXT_LENGTH:
        raise cells.BadCell("text-too-long", f"A name or id is over {limits.TEXT_LENGTH} characters long.")
    if not (who.id and who.name) and cells.TOTAL.fullmatch(label := who.id or who.name):
        message = f"{quoted(label)} looks like a row of totals. Remove it or, for a player, give both id and name."
        raise cells.BadCell("row-total", message)
    if not who.id and who.name.isdigit():
        message = f"The name {quoted(who.name)} is a number. If it is the organiser's id, put it under “id”."
        raise cells.BadCell("name-is-number", message)
    return who


def _opening(where: str, row: dict[str, str], day_first: bool | None) -> Opening:
    who = _player(row)
    letters = heading_key(cells.words(row["title"]))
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
    code = cells.words(row["organiser"]).upper()
    balance = amount(cells.without_exponent(row["balance"]))
    return Opening(where, code, who, balance, _TITLES.get(letters, Title.NONE), won_on)
