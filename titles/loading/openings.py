"""Opening balances: taking over a sheet of balances and titles from earlier records, and undoing that."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple
from uuid import uuid4

from django.db.models import Max, QuerySet

from registry.accounts.accounts import accounts_for, open_accounts
from registry.core import bulk, clock, progress
from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.intake.erased_ids import ErasedIds
from registry.intake.records import Records
from registry.models import Account, Organiser, Player, Submission
from registry.scoring.dates import EARLIEST, spelt
from registry.scoring.findings import Finding, Report, error, errors, said_once, warning
from registry.scoring.members import account_key
from registry.scoring.points import two_decimals
from registry.scoring.ranking import Entrant, Member, Placing, paid_awards
from registry.templatetags.words import number_of, points
from titles.ledger.account_details import forget_opening_details
from titles.ledger.links import link_newcomers
from titles.loading import identities
from titles.loading.balance_sheet import AS_HEADED, Layout, Opening, read_openings
from titles.models import Entry, TitleGrant
from titles.rules.replay import Title
from titles.rules.scheme import Scheme
from titles.standings import effects
from titles.standings.refresh import refresh_standings
from titles.standings.schemes import Schemes
from titles.years.services import depreciate_if_due

_NO_ORGANISER = "This row names no organiser. Choose one below, or say whose ids its column holds."


class TakenOver(NamedTuple):
    """What a take-over has opened, with its warnings."""

    rows: int
    accounts: int
    links: int
    numbers: int
    points: int
    findings: list[Finding]


def read_sheet(
    data: bytes, organiser: Organiser | None, layout: Layout, *, opening: bool
) -> tuple[list[Opening], list[Finding]]:
    """The rows, each with its organisers' codes and without anyone who has been erased. `organiser` is the default.

    If they are `opening` accounts, the caller adds its own findings and refuses. Otherwise an error refuses here.
    """
    organisers = list(Organiser.objects.all())
    erased = {one.code: ErasedIds(one) for one in organisers}
    read, findings = read_openings(data, organisers, layout)
    rows = []
    for row in identities.place_by_number(read, findings) if opening else read:
        accounts = [(code or (organiser.code if organiser else ""), who) for code, who in row.accounts]
        # A comparison can find a row by its WBF number alone.
        if unknown := [code for code, who in accounts if code not in erased and (code or who.id or opening)]:
            message = f"No organiser has the code {unknown[0]}." if unknown[0] else _NO_ORGANISER
            findings.append(error("organiser-unknown", message, row.where))
            continue
        known = [(code, (code and erased[code].stand_in(who)) or who) for code, who in accounts]
        # Their other ids and their number would bring an erased person back.
        if gone := [new for new, old in zip(known, accounts, strict=True) if new[1].id != old[1].id]:
            known, row = gone, row._replace(wbf_number="")
        rows.append(row._replace(accounts=tuple({(at, account_key(who)): (at, who) for at, who in known}.values())))
    if not opening:
        _refuse_errors(findings, "Nothing was compared")
    if not (rows or errors(findings)):
        raise Refusal("The file has no balances in it.")
    return rows, findings


def _refuse_errors(findings: list[Finding], what: str = "Nothing was taken over") -> None:
    if faults := errors(findings):
        raise Refusal(f"{what}: the file has errors.", said_once(Report(faults).findings))


@change
def take_over(
    actor: Actor,
    *,
    data: bytes,
    cut_off: dt.date,
    organiser: Organiser | None = None,
    layout: Layout = AS_HEADED,
    reason: str,
) -> TakenOver:
    """Opens the balances as they stood at the start of `cut_off`. `organiser` serves rows that name none."""
    if cut_off > clock.today():
        raise Refusal("The cut-off date cannot be in the future.")
    rows, findings = read_sheet(data, organiser, layout, opening=True)
    codes, scheme = {known.code: known for known in Organiser.objects.all()}, Schemes().on(cut_off)
    by_organiser: dict[Organiser, list[_Named]] = defaultdict(list)
    for row in rows:
        findings += _check_title(row, cut_off, scheme)
        for code, who in row.accounts:
            by_organiser[codes[code]].append(_Named(who, row.where))
    for owner in progress.through(list(by_organiser), "Checking the balances"):
        named = by_organiser[owner]
        findings += [*_check_names(Records(owner), named), *_check_openings(owner, named, cut_off)]
    _refuse_errors(findings)
    depreciate_if_due()
    # Who is who shows only once a shared platform has linked the new accounts. A refusal rolls those back.
    opened = {owner.code: _open_accounts(owner, named, cut_off) for owner, named in by_organiser.items()}
    accounts = [[opened[code][account_key(who)] for code, who in row.accounts] for row in rows]
    joined, found = identities.plan(list(zip(rows, accounts, strict=True)))
    _refuse_errors(found)
    identities.join(actor, rows, joined, reason)
    _enter([(row, theirs[0]) for row, theirs in zip(rows, accounts, strict=True)], cut_off, reason)
    refresh_standings(one.player for one in joined)
    total = sum(row.balance for row in rows)
    what = f"Took over {number_of(len(rows), 'opening balance')}, of {two_decimals(total)} points"
    log(actor, identities.TAKEN_OVER, None, f"{what}, from {spelt(cut_off)}", reason, _rows=joined)
    links, numbers = sum(len(one.linked) for one in joined), sum(one.numbered for one in joined)
    return TakenOver(len(rows), sum(map(len, accounts)), links, numbers, total, said_once(findings + found))


class _Named(NamedTuple):
    """One account that a row names."""

    who: Member
    where: str


def _check_names(records: Records, rows: list[_Named]) -> list[Finding]:
    """Each row opens an account, so its name is checked as a winner's is."""
    paid = paid_awards(Placing(Entrant(1, (row.who,), row.where), 0, 1, 1, len(rows), 1) for row in rows)
    return [*records.names_that_differ(paid), *(namesake.finding for namesake in records.namesakes(paid))]


def _check_openings(organiser: Organiser, rows: list[_Named], cut_off: dt.date) -> Iterator[Finding]:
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
    for row in rows:
        key, who = account_key(row.who), row.who.id or row.who.name
        if seen.setdefault(key, row.where) != row.where:
            namesakes = "" if row.who.id else " Two people of one name need ids."
            yield error("id-twice", f"{who} is also at {seen[key]}.{namesakes}", row.where)
        elif key in opened:
            yield error("opened-before", f"{who} already has an opening balance. Undo that first.", row.where)
        elif key in earned:
            yield error("counts-twice", f"{who} has posted results from before the cut-off date.", row.where)
        elif key in elsewhere:
            message = f"{who} has an opening balance at another organiser on {organiser.platform}. The two add up."
            yield warning("opened-elsewhere", message, row.where)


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
    elif row.title and row.title.for_life and not row.won_on:
        message = "The title has no date, so it is shown as held since the cut-off date “or earlier”."
        yield warning("title-undated", message, row.where)


def _open_accounts(organiser: Organiser, rows: list[_Named], cut_off: dt.date) -> dict[str, int]:
    """Finds or makes the accounts, gives them the cut-off date, and returns their primary keys, by key."""
    known = open_accounts(organiser, [(row.who, cut_off) for row in rows])
    for chunk in bulk.chunks(one.account_id for one in known.values()):
        link_newcomers(organiser, some := Account.objects.filter(pk__in=chunk))
        some.update(cut_off=cut_off)
    organiser.cut_off = max(cut_off, organiser.cut_off or cut_off)
    organiser.save(update_fields=["cut_off"])
    return {key: one.account_id for key, one in known.items()}


def _enter(rows: list[tuple[Opening, int]], cut_off: dt.date, reason: str) -> None:
    """Writes each row's entry and life title, to the account that is given with it."""
    now, stamp = clock.now(), uuid4().hex[:12]
    entries = [(pk, Entry.Kind.OPENING.value, row.balance, cut_off, now, f"o{pk}.{stamp}") for row, pk in rows]
    bulk.insert(Entry, ("account_id", "kind", "amount", "counts_from", "recorded_at", "cause"), entries)
    titled = [(pk, int(row.title), row.won_on or cut_off) for row, pk in rows if row.title and row.title.for_life]
    columns = ("account_id", "title", "counts_from", "recorded_at", "taken_over", "reason")
    bulk.insert(TitleGrant, columns, [(*grant, now, True, reason) for grant in titled])


def _undo(actor: Actor, accounts: QuerySet[Account], reason: str) -> int:
    """Reverses the opening balances of these accounts, with all that their rows did. Returns how many there were."""
    opened, now = set(accounts.exclude(cut_off=None).values_list("pk", flat=True)), clock.now()
    if not opened:
        raise Refusal("There is no such opening balance.")
    depreciate_if_due()
    joined = identities.rows_with(opened)
    others = {pk for _, row in joined for pk in row.accounts[1:]}  # they have the cut-off date, but no entry
    chunks, players = list(bulk.chunks(opened.union(*(row.accounts for _, row in joined)))), set()
    count = 0
    for chunk in progress.through(chunks, "Undoing the balances"):
        theirs = list(Account.objects.filter(pk__in=chunk).values_list("pk", "player", "cut_off"))
        entries = Entry.objects.filter(account__in=set(chunk) - others, kind=Entry.Kind.OPENING).order_by("pk")
        # An account's latest is the one in force.
        latest = {row[0]: row for row in entries.values_list("account_id", "amount", "counts_from", "pk")}
        rows = [
            (pk, Entry.Kind.REVERSAL.value, -amount, day, now, f"r{entry}")
            for pk, amount, day, entry in latest.values()
        ]
        bulk.insert(Entry, ("account_id", "kind", "amount", "counts_from", "recorded_at", "cause"), rows)
        count += len(rows)
        players |= {player for _, player, _ in theirs}
        TitleGrant.objects.filter(account__in=chunk, taken_over=True, cancelled_at=None).update(cancelled_at=now)
        Account.objects.filter(pk__in=chunk).update(cut_off=None)
        for day in {day for _, _, day in theirs if day}:
            forget_opening_details([pk for pk, _, on in theirs if on == day], day)
    for organiser in Organiser.objects.exclude(cut_off=None):
        organiser.cut_off = organiser.accounts.aggregate(latest=Max("cut_off"))["latest"]
        organiser.save(update_fields=["cut_off"])
    refresh_standings(players)
    identities.undo(actor, joined, reason)
    effects.remark("Any awards that were left out because of it stay out until you recalculate posted results.")
    return count


@change
def undo_for_player(actor: Actor, player: Player, *, reason: str) -> None:
    _undo(actor, player.accounts.all(), reason)
    log(actor, "player.opening-undone", player, f"Undid the opening balance of player {player.pk}", reason)


@change
def undo_take_over(actor: Actor, *, organiser: Organiser | None, cut_off: dt.date, reason: str) -> int:
    """Undoes the opening balances of one cut-off date, at one organiser or at all."""
    accounts = organiser.accounts.all() if organiser else Account.objects.all()
    count = _undo(actor, accounts.filter(cut_off=cut_off), reason)
    what = f"Undid {number_of(count, 'opening balance')} from {spelt(cut_off)}"
    log(actor, "player.opening-undone", organiser, what, reason)
    return count
