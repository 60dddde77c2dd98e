"""Takes a roster. The secretary's own edits win, and what could move a title waits for the secretary."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from registry.accounts.accounts import create_accounts
from registry.accounts.details import refresh_details, show_details
from registry.accounts.duplicates import ask_about_namesakes
from registry.core import bulk, progress
from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.intake.erased_ids import ErasedIds
from registry.models import Account, DetailSource, FormerId, Organiser, Request
from registry.scoring.countries import country_code
from registry.scoring.findings import Finding, Report, error, errors, said_once, warning
from registry.scoring.members import account_key, is_only_the_id, member, typed_key
from registry.scoring.names import name_key
from registry.scoring.ranking import Entrant, Member, Ranking
from titles.inbox.requests import open_request
from titles.players.linking import results_of_both
from titles.rosters.checks import check_rows
from titles.rosters.new_ids import change_id, go_by_new_id, has_earned, merge
from titles.rosters.reader import Row, read_roster

_ROSTER = DetailSource.ROSTER.value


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
    rows = [
        row
        for row in progress.through(rows, "Looking for changed ids", long=long)
        if not row.old_id or typed_key(row.old_id) == typed_key(row.id) or _take_id(actor, organiser, row, taken)
    ]
    if faults := errors(taken.findings):
        raise Refusal("Nothing was taken: the roster has errors.", Report(faults).findings, code="roster-invalid")
    for some in progress.through(list(bulk.chunks(rows, 2_000)), "Taking the names and countries", long=long):
        _take_details(actor, organiser, {account_key(who): who for who in map(_given, some)}, taken)
    what = (
        f"Took a roster of {taken.rows:,}. Changes: {len(taken.changes):,}. For the secretary: {len(taken.waiting):,}"
    )
    log(actor, "player.roster", organiser, what)
    taken.findings = said_once(taken.findings)
    return taken


def _without_erased(organiser: Organiser, rows: Sequence[Row], taken: Taken) -> list[Row]:
    masks, left = ErasedIds(organiser), []
    for row in rows:
        if masks.scrub_for(Ranking((Entrant(1, (member(row.id, ""), member(row.old_id or row.id, ""))),))):
            taken.findings.append(warning("erased", "This player has been erased, so the row is left out.", row.where))
        else:
            left.append(row)
    return left


def _take_id(actor: Actor, organiser: Organiser, row: Row, taken: Taken) -> bool:
    """Returns whether the rest of the row still holds."""
    old_key, new_id = typed_key(row.old_id), member(row.id, "").id
    old, new = (organiser.accounts.filter(key=key).first() for key in (old_key, typed_key(row.id)))
    given_up = FormerId.objects.filter(account__organiser=organiser, key=old_key)
    if new and given_up.filter(account=new).exists():
        return True  # it has been done
    if old and new and old.player_id == new.player_id:
        go_by_new_id(old, new)
        return True
    if old is None:
        if given_up.filter(account__former_ids__key=typed_key(row.id)).exists():
            return False  # it has been done, and the id has changed again since
        message = f"No id was changed, since none of your results or rosters has the old id {row.old_id}. Is it right?"
        taken.findings.append(warning("old-id-unknown", message, row.where, name=row.old_id))
        return True
    earned, old_id = [has_earned(account) for account in (old, new) if account], old.player_ref
    if new and not all(earned) and results_of_both(*(Account.objects.filter(pk=one.pk) for one in (old, new))):
        taken.findings.append(error("id-twice", f"{row.old_id} and {row.id} are in one result.", row.where))
    elif new and not merge(actor, old, new, new_id):
        taken.waiting.append(open_request(actor, organiser, Request.Kind.LINK, old_id, new_id))
    else:
        if not new:
            change_id(old, old_key, new_id)
        if any(earned):
            taken.changes.append((new_id, f"Id {old_id}", f"Id {new_id}"))
    return True


def _given(row: Row) -> Member:
    """A name that repeats an id is none. Like an empty cell, it leaves what was there."""
    who = member(row.id, row.name, row.country)
    name = "" if is_only_the_id(who.name, who.id) or is_only_the_id(who.name, row.old_id) else who.name
    return Member(who.id, name, country_code(who.country) or "")


def _take_details(actor: Actor, organiser: Organiser, given: dict[str, Member], taken: Taken) -> None:
    accounts = organiser.accounts.filter(key__in=list(given))
    known = set(accounts.values_list("key", flat=True))
    create_accounts(organiser, [(key, who.id, who.name) for key, who in given.items() if key not in known])
    renames = organiser.requests.filter(kind=Request.Kind.RENAME, status=Request.Status.OPEN)
    for request in renames.filter(key__in=list(given)):
        if given[request.key].name not in ("", request.wanted):
            renames.filter(pk=request.pk).update(status=Request.Status.REPLACED)
    names, countries = [], []
    for account in accounts.select_related("player__standing"):
        who, player = given[account.key], account.player
        standing = getattr(player, "standing", None)
        # What another organiser calls a hidden player is not this one's to read.
        name, country = (account.name, account.country) if player.hidden else (player.name, player.country)
        changes = []
        if who.name not in ("", player.name) and player.name_source:
            message = f"The secretary has set the name of {account.player_ref}, and that stays."
            taken.findings.append(warning("name-edited", message, name=account.player_ref))
        elif not _is_news(account, "name", who.name):
            pass
        elif who.name != player.name and standing and standing.title:
            taken.waiting.append(open_request(actor, organiser, Request.Kind.RENAME, account.player_ref, who.name))
        else:
            names.append((account, who.name))
            changes.append((name or account.player_ref, who.name))
        if _is_news(account, "country", who.country) and not player.country_source:
            countries.append((account, who.country))
            changes.append((country or "No country", who.country))
        taken.changes += [(account.player_ref, *pair) for pair in changes if standing and pair[0] != pair[1]]
    _store("country", countries)
    show_details({account.player_id for account, _ in countries})
    rename(organiser, names)


def _is_news(account: Account, detail: str, text: str) -> bool:
    """A roster that is sent again does not undo another organiser's later one. But it does replace a result's."""
    if not text or (getattr(account, detail), getattr(account, f"{detail}_source")) != (text, _ROSTER):
        return bool(text)
    shown = getattr(account.player, detail)
    return shown != text and not account.player.accounts.filter(**{detail: shown, f"{detail}_source": _ROSTER}).exists()


def _store(detail: str, given: Sequence[tuple[Account, str]]) -> None:
    sql = f"UPDATE registry_account SET {detail} = %s, {detail}_source = %s, {detail}_from = NULL WHERE id = %s"
    bulk.execute_many(sql, [(text, _ROSTER, account.pk) for account, text in given])
    shown = [(text, account.player_id) for account, text in given if text != getattr(account.player, detail)]
    bulk.execute_many(f"UPDATE registry_player SET {detail} = %s WHERE id = %s", shown)


def rename(organiser: Organiser, names: Sequence[tuple[Account, str]]) -> None:
    """Gives its accounts a roster's names, and their players too, whichever record those were opened for."""
    _store("name", names)
    keys = [(name_key(name), account.pk) for account, name in names if name != account.name]
    bulk.execute_many("UPDATE registry_account SET name_key = %s WHERE id = %s", keys)
    changed = {one.player_id for one, name in names if (one.name, one.player.name) != (name, name)}
    refresh_details(changed)
    ask_about_namesakes(organiser, {key for key, _ in keys})
