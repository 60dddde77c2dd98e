"""Takes a roster. The secretary's own edits win, and what could move a title waits for the secretary."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass, field

from registry.core import bulk, clock, progress
from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.intake.masks import Masks
from registry.models import Account, FormerId, Organiser, Request, RosterLine
from registry.players.accounts import FROM_ROSTER, index_names
from registry.scoring.countries import country_code
from registry.scoring.findings import Finding, Report, errors, warning
from registry.scoring.members import account_key, is_only_the_id, member, typed_key
from registry.scoring.names import name_key
from registry.scoring.ranking import Entrant, Ranking
from registry.scoring.spelling import spelling_key
from registry.scoring.summaries import said_once
from registry.services.requests import open_request
from titles.rosters.checks import check_rows
from titles.rosters.reader import Row, read_roster
from titles.standings import feed


@dataclass
class Taken:
    rows: int
    findings: list[Finding]
    changes: list[tuple[str, str, str]] = field(default_factory=list)  # an id, and what it had before and after
    waiting: list[Request] = field(default_factory=list)


@change
def take_roster_file(actor: Actor, organiser: Organiser, *, data: bytes) -> Taken:
    return take_roster(actor, organiser, *read_roster(data))


@change
def take_roster(actor: Actor, organiser: Organiser, rows: Sequence[Row], found: Sequence[Finding] = ()) -> Taken:
    taken = Taken(len(rows), [*found, *check_rows(rows)])
    rows = [] if errors(taken.findings) else _without_erased(organiser, rows, taken)
    long = progress.is_long(len(rows))
    for row in progress.through(rows, "Looking for changed ids", long=long):
        if row.old_id and typed_key(row.old_id) != typed_key(row.id):
            _change_id(actor, organiser, row, taken)
    if faults := errors(taken.findings):
        raise Refusal("Nothing was taken: the roster has errors.", Report(faults).findings, code="roster-invalid")
    for some in progress.through(list(bulk.chunks(rows, 2_000)), "Taking the names and countries", long=long):
        _take_details(actor, organiser, _kept(organiser, some), taken)
    what = (
        f"Took a roster of {taken.rows:,}. Changes: {len(taken.changes):,}. For the secretary: {len(taken.waiting):,}"
    )
    log(actor, "player.roster", organiser, what)
    taken.findings = said_once(taken.findings)
    return taken


def _without_erased(organiser: Organiser, rows: Sequence[Row], taken: Taken) -> list[Row]:
    masks, left = Masks(organiser), []
    for row in rows:
        if masks.scrub_for(Ranking((Entrant(1, (member(row.id, ""), member(row.old_id or row.id, ""))),))):
            taken.findings.append(warning("erased", "This player has been erased, so the row is left out.", row.where))
        else:
            left.append(row)
    return left


def _change_id(actor: Actor, organiser: Organiser, row: Row, taken: Taken) -> None:
    old, new, new_id = typed_key(row.old_id), typed_key(row.id), member(row.id, "").id
    account, other = (organiser.accounts.filter(key=key).first() for key in (old, new))
    if other and (other.former_ids.filter(key=old).exists() or (account and account.player_id == other.player_id)):
        return  # it has been done
    if account and other:
        taken.waiting.append(open_request(actor, organiser, Request.Kind.LINK, account.player_ref, new_id))
        return
    if not organiser.roster.filter(key=new).exists():
        organiser.roster.filter(key=old).update(key=new, player_ref=new_id)
    if account:
        organiser.requests.filter(key=old).update(key=new, player_ref=new_id)
        FormerId.objects.create(account=account, key=old, until=clock.today(organiser.time_zone))
        taken.changes.append((new_id, f"Id {account.player_ref}", f"Id {new_id}"))
        account.key, account.player_ref = new, new_id
        account.save()
        account.spellings.update(player_ref=new_id)
        index_names([account.player_id])
        feed.note_accounts("a.id = %s", [account.pk])


def _kept(organiser: Organiser, rows: list[Row]) -> dict[str, RosterLine]:
    """An empty cell, or a name that repeats the id, leaves what an earlier roster said."""
    earlier = {line.key: line for line in organiser.roster.filter(key__in=[typed_key(row.id) for row in rows])}
    lines = {}
    for row in rows:
        who = member(row.id, row.name, row.country)
        before = earlier.get(key := account_key(who)) or RosterLine()
        name = who.name if who.name and not is_only_the_id(who.name, who.id) else before.name
        details = {
            "name": name,
            "country": country_code(who.country) or before.country,
            "spelling_key": spelling_key(name),
        }
        lines[key] = RosterLine(organiser=organiser, key=key, player_ref=who.id, **details)
    columns = ["player_ref", "name", "country", "spelling_key"]
    RosterLine.objects.bulk_create(
        lines.values(), update_conflicts=True, unique_fields=["organiser", "key"], update_fields=columns
    )
    return lines


def _take_details(actor: Actor, organiser: Organiser, lines: dict[str, RosterLine], taken: Taken) -> None:
    asked, renamed = (
        set(organiser.requests.filter(kind=Request.Kind.RENAME, status="open").values_list("key", flat=True)),
        [],
    )
    for account in organiser.accounts.filter(key__in=list(lines)).select_related("home", "player__standing"):
        line, player = lines[account.key], account.home
        before = (player.name, player.name_from, player.country, player.country_from)
        new_name = line.name not in ("", player.name)
        if account.key in asked:
            outdated = organiser.requests.filter(kind=Request.Kind.RENAME, status="open", key=account.key)
            outdated.exclude(wanted=line.name).update(status=Request.Status.REPLACED)
        if new_name and player.name_from == dt.date.max:
            message = f"The secretary has set the name of {account.player_ref}, and that stays."
            taken.findings.append(warning("name-edited", message))
        elif new_name and hasattr(account.player, "standing") and account.player.standing.title:
            taken.waiting.append(open_request(actor, organiser, Request.Kind.RENAME, account.player_ref, line.name))
        elif new_name:
            taken.changes.append((account.player_ref, player.name, line.name))
            rename(account, line.name)
            renamed.append(account.player_id)
        elif line.name and player.name_from != dt.date.max:
            player.name_from = FROM_ROSTER
        if line.country and player.country_from != dt.date.max:
            if line.country != player.country:
                taken.changes.append((account.player_ref, player.country or "No country", line.country))
            player.country, player.country_from = line.country, FROM_ROSTER
        if before != (player.name, player.name_from, player.country, player.country_from):
            player.save()
    index_names(renamed)


def rename(account: Account, name: str) -> None:
    """Leaves its `home` for the caller to save and to index."""
    account.name, account.name_key = name, name_key(name)
    account.save()
    account.home.name, account.home.name_from = name, FROM_ROSTER
