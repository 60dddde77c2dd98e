"""Opening balances: reading a table of balances and titles from earlier records, taking it over, and undoing that."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple
from uuid import uuid4

from django.db.models import Max, QuerySet

from registry.accounts.accounts import accounts_for, open_accounts
from registry.core import bulk, clock, progress
from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.formats import cells, dates
from registry.formats.rows.fixed_columns import FixedColumns
from registry.formats.rows.header import heading_key
from registry.formats.table.members import check_dotted_id, read_member
from registry.intake.plain_tables import amount, read_plain_table
from registry.intake.records import Records
from registry.models import Account, Organiser, Player, Submission
from registry.scoring import checks, limits
from registry.scoring.countries import country_code
from registry.scoring.dates import EARLIEST, spelt
from registry.scoring.findings import Finding, Report, error, errors, said_once, warning
from registry.scoring.members import account_key
from registry.scoring.points import two_decimals
from registry.scoring.ranking import Entrant, Member, Placing, Ranking, Role, paid_awards
from registry.scoring.text import quoted
from registry.templatetags.words import number_of, points
from titles.ledger.account_details import forget_opening_details
from titles.ledger.links import link_newcomers
from titles.models import Entry, TitleGrant
from titles.rules.replay import TITLES, Title
from titles.rules.scheme import Scheme
from titles.standings import effects
from titles.standings.refresh import refresh_standings
from titles.standings.schemes import Schemes
from titles.years.services import depreciate_if_due

COLUMNS = FixedColumns(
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
    """One row of the table."""

    where: str
    code: str  # the organiser's
    who: Member
    balance: int
    title: Title
    won_on: dt.date | None


def read_openings(data: bytes) -> tuple[list[Opening], list[Finding]]:
    rows = read_plain_table(data, COLUMNS, report := Report())
    written: list[dates.WrittenDate] = []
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
    code = cells.as_written(row["organiser"]).upper()
    balance = amount(cells.without_exponent(row["balance"]))
    return Opening(where, code, who, balance, _TITLES.get(letters, Title.NONE), won_on)


class TakenOver(NamedTuple):
    """What a take-over has opened, with its warnings."""

    accounts: int
    points: int
    findings: list[Finding]


@change
def take_over(
    actor: Actor, *, data: bytes, cut_off: dt.date, organiser: Organiser | None = None, reason: str
) -> TakenOver:
    """Opens the balances as they stood at the start of `cut_off`. `organiser` serves rows that name none."""
    if cut_off > clock.today():
        raise Refusal("The cut-off date cannot be in the future.")
    openings, findings = read_openings(data)
    codes = {known.code: known for known in Organiser.objects.all()} | ({"": organiser} if organiser else {})
    by_organiser: dict[Organiser, list[Opening]] = defaultdict(list)
    for opening in openings:
        if opening.code in codes:
            by_organiser[codes[opening.code]].append(opening)
        else:
            message = f"No organiser has the code {opening.code}." if opening.code else "This row names no organiser."
            findings.append(error("organiser-unknown", message, opening.where))
    for owner in progress.through(list(by_organiser), "Checking the balances"):
        by_organiser[owner], found = _checked(Records(owner), by_organiser[owner])
        findings += [*found, *_check_openings(owner, by_organiser[owner], cut_off)]
    if faults := errors(findings):
        raise Refusal("Nothing was taken over: the file has errors.", Report(faults).findings)
    if not openings:
        raise Refusal("The file has no balances in it.")
    depreciate_if_due()
    players = [player for owner, rows in by_organiser.items() for player in _open(owner, rows, cut_off, reason)]
    refresh_standings(players)
    total = sum(opening.balance for opening in openings)
    what = f"Took over {number_of(len(openings), 'opening balance')}, of {two_decimals(total)} points"
    what += f", from {spelt(cut_off)}"
    log(actor, "player.taken-over", None, what, reason)
    return TakenOver(len(openings), total, findings)


def _checked(records: Records, rows: list[Opening]) -> tuple[list[Opening], list[Finding]]:
    """The rows without anyone who has been erased. Each opens an account, so its name is checked as a winner's is."""
    ranking, _ = records.erased.taken_out_of(Ranking(tuple(Entrant(1, (row.who,), row.where) for row in rows)))
    paid = paid_awards(Placing(entrant, 0, 1, 1, len(rows), 1) for entrant in ranking.entrants)
    findings = [*records.names_that_differ(paid), *(namesake.finding for namesake in records.namesakes(paid))]
    return [row._replace(who=entrant.members[0]) for row, entrant in zip(rows, ranking.entrants, strict=True)], findings


def _check_openings(organiser: Organiser, rows: list[Opening], cut_off: dt.date) -> Iterator[Finding]:
    opened, earned, elsewhere = set(), set(), set()
    for keys in bulk.chunks({account_key(row.who) for row in rows}):
        known = organiser.accounts.filter(key__in=keys)
        opened |= set(known.exclude(cut_off=None).values_list("key", flat=True))
        if organiser.platform:
            theirs = Account.objects.filter(organiser__in=organiser.others_on_platform(), key__in=keys)
            elsewhere |= set(theirs.exclude(cut_off=None).exclude(player_ref="").values_list("key", flat=True))
        before = accounts_for(organiser, keys).filter(
            player__accounts__entries__counts_from__lt=cut_off,
            player__accounts__entries__submission__status=Submission.Status.POSTED,
        )
        earned |= set(before.values_list("key", flat=True))
    seen: dict[str, str] = {}
    scheme = Schemes().on(cut_off)
    for row in rows:
        key, who = account_key(row.who), row.who.id or row.who.name
        if seen.setdefault(key, row.where) != row.where:
            yield error("id-twice", f"{who} is also at {seen[key]}.", row.where)
        elif key in opened:
            yield error("opened-before", f"{who} already has an opening balance. Undo that first.", row.where)
        elif key in earned:
            yield error("counts-twice", f"{who} has posted results from before the cut-off date.", row.where)
        elif key in elsewhere:
            message = f"{who} has an opening balance at another organiser on {organiser.platform}. The two add up."
            yield warning("opened-elsewhere", message, row.where)
        yield from _check_title(row, cut_off, scheme)


def _check_title(row: Opening, cut_off: dt.date, scheme: Scheme) -> Iterator[Finding]:
    if row.won_on and row.won_on > cut_off:
        yield error("date-invalid", "The title's date is after the cut-off date.", row.where)
    if row.won_on and row.won_on < EARLIEST:
        yield error("date-invalid", f"The title's date, {spelt(row.won_on)}, is too long ago to be right.", row.where)
    if row.title is Title.WOTP and row.balance < scheme.wotp:
        message = f"WOTP is held only from {points(scheme.wotp)} points, so this player has no title."
        yield warning("title-lapsed", message, row.where)
    elif row.title is Title.WOTP and row.won_on:
        yield warning("title-redated", "WOTP follows the balance, so it will date from the cut-off.", row.where)
    elif row.title.for_life and not row.won_on:
        yield warning("title-undated", "The title has no date, so it will date from the cut-off.", row.where)


def _open(organiser: Organiser, rows: list[Opening], cut_off: dt.date, reason: str) -> list[int]:
    """Writes the entries and the life titles, and returns the players' numbers."""
    known, now = open_accounts(organiser, [(row.who, cut_off) for row in rows]), clock.now()
    stamp = uuid4().hex[:12]
    accounts = [(known[account_key(row.who)].account_id, row) for row in rows]
    chunks = [Account.objects.filter(pk__in=chunk) for chunk in bulk.chunks(pk for pk, _ in accounts)]
    for some in chunks:
        link_newcomers(organiser, some)
    entries = [(pk, Entry.Kind.OPENING.value, row.balance, cut_off, now, f"o{pk}.{stamp}") for pk, row in accounts]
    bulk.insert(Entry, ("account_id", "kind", "amount", "counts_from", "recorded_at", "cause"), entries)
    grants = [
        (pk, int(row.title), row.won_on or cut_off, now, True, reason) for pk, row in accounts if row.title.for_life
    ]
    bulk.insert(TitleGrant, ("account_id", "title", "counts_from", "recorded_at", "taken_over", "reason"), grants)
    for some in chunks:
        some.update(cut_off=cut_off)
    organiser.cut_off = max(cut_off, organiser.cut_off or cut_off)
    organiser.save(update_fields=["cut_off"])
    return [player for some in chunks for player in some.values_list("player", flat=True)]


def _undo(accounts: QuerySet[Account]) -> int:
    """Reverses the opening balances of these accounts, and returns how many there were."""
    opened, now = list(accounts.exclude(cut_off=None).values_list("pk", "player_id")), clock.now()
    if not opened:
        raise Refusal("There is no such opening balance.")
    depreciate_if_due()
    chunks = list(bulk.chunks(pk for pk, _ in opened))
    for chunk in progress.through(chunks, "Undoing the balances"):
        entries = Entry.objects.filter(account__in=chunk, kind=Entry.Kind.OPENING).order_by("pk")
        # An account's latest is the one in force.
        latest = {row[0]: row for row in entries.values_list("account_id", "amount", "counts_from", "pk")}
        rows = [
            (pk, Entry.Kind.REVERSAL.value, -amount, day, now, f"r{entry}")
            for pk, amount, day, entry in latest.values()
        ]
        bulk.insert(Entry, ("account_id", "kind", "amount", "counts_from", "recorded_at", "cause"), rows)
        TitleGrant.objects.filter(account__in=chunk, taken_over=True, cancelled_at=None).update(cancelled_at=now)
        Account.objects.filter(pk__in=chunk).update(cut_off=None)
        for day in {day for _, _, day, _ in latest.values()}:
            forget_opening_details([pk for pk, _, on, _ in latest.values() if on == day], day)
    for organiser in Organiser.objects.exclude(cut_off=None):
        organiser.cut_off = organiser.accounts.aggregate(latest=Max("cut_off"))["latest"]
        organiser.save(update_fields=["cut_off"])
    refresh_standings((player for _, player in opened))
    effects.remark("Any awards that were left out because of it stay out until you recalculate posted results.")
    return len(opened)


@change
def undo_for_player(actor: Actor, player: Player, *, reason: str) -> None:
    _undo(player.accounts.all())
    log(actor, "player.opening-undone", player, f"Undid the opening balance of player {player.pk}", reason)


@change
def undo_take_over(actor: Actor, *, organiser: Organiser, cut_off: dt.date, reason: str) -> int:
    count = _undo(organiser.accounts.filter(cut_off=cut_off))
    what = f"Undid {number_of(count, 'opening balance')} from {spelt(cut_off)}"
    log(actor, "player.opening-undone", organiser, what, reason)
    return count
