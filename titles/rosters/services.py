"""Takes a roster. The secretary's own edits win, and what could move a title waits for the secretary."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from registry.accounts.accounts import create_accounts
from registry.accounts.details import refresh_details, save_all, show_details
from registry.accounts.duplicates import ask_about_namesakes
from registry.core import bulk, progress
from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.intake.erased_ids import ErasedIds
from registry.models import Account, DetailSource, FormerId, Organiser, Player, Request
from registry.organisers.requests import ask_to_rename, open_request
from registry.scoring.countries import country_code
from registry.scoring.findings import Finding, Report, error, errors, said_once, warning
from registry.scoring.members import account_key, is_only_the_id, member, typed_key
from registry.scoring.names import name_key
from registry.scoring.ranking import Member
from titles.players.linking import results_of_both
from titles.rosters.new_ids import change_id, ever_earned, go_by_new_id, merge
from titles.rosters.reader import RosterLine, check_rows, read_roster


@dataclass
class TakenRoster:
    """What came of a roster."""

    rows: int
    findings: list[Finding]
    changes: list[tuple[str, str, str]] = field(default_factory=list)  # an id, and what it had before and after
    waiting: list[Request] = field(default_factory=list)


def take_roster_file(actor: Actor, organiser: Organiser, *, data: bytes) -> TakenRoster:
    return take_roster(actor, organiser, *read_roster(data))


@change
def take_roster(
    actor: Actor, organiser: Organiser, rows: Sequence[RosterLine], found: Sequence[Finding] = ()
) -> TakenRoster:
    taken = TakenRoster(len(rows), [*found, *check_rows(rows)])
    rows = [] if errors(taken.findings) else _without_erased(organiser, rows, taken)
    rows = [
        row
        for row in progress.through(rows, "Looking for changed ids")
        if not row.old_id or typed_key(row.old_id) == typed_key(row.id) or _take_id(actor, organiser, row, taken)
    ]
    if faults := errors(taken.findings):
        raise Refusal("Nothing was taken: the roster has errors.", Report(faults).findings, code="roster-invalid")
    for some in progress.through(list(bulk.chunks(rows, 2_000)), "Taking the names and countries"):
        _take_details(actor, organiser, {account_key(who): who for who in map(_given, some)}, taken)
    what = (
        f"Took a roster of {taken.rows:,}. Changes: {len(taken.changes):,}. For the secretary: {len(taken.waiting):,}"
    )
    log(actor, "player.roster", organiser, what)
    taken.findings = said_once(taken.findings)
    return taken


def _without_erased(organiser: Organiser, rows: Sequence[RosterLine], taken: TakenRoster) -> list[RosterLine]:
    erased, left = ErasedIds(organiser), []
    for row in rows:
        if erased.stand_in(member(row.id, "")) or (row.old_id and erased.stand_in(member(row.old_id, ""))):
            taken.findings.append(warning("erased", "This player has been erased, so the row is left out.", row.where))
        else:
            left.append(row)
    return left


def _take_id(actor: Actor, organiser: Organiser, row: RosterLine, taken: TakenRoster) -> bool:
    """Changes a row's old id to its new one, or asks the secretary. Returns whether the rest of the row still holds."""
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
    earned, old_id = [ever_earned(account) for account in (old, new) if account], old.player_ref
    if new and not all(earned) and results_of_both(*(Account.objects.filter(pk=one.pk) for one in (old, new))):
        taken.findings.append(error("id-twice", f"{row.old_id} and {row.id} are in one result.", row.where))
    elif new and not merge(actor, old, new, new_id):
        link, _ = open_request(actor, organiser, Request.Kind.LINK, old_id, account=old, new_account=new, wanted=new_id)
        taken.waiting.append(link)
    else:
        if not new:
            change_id(old, old_key, new_id)
        if any(earned):
            taken.changes.append((new_id, f"Id {old_id}", f"Id {new_id}"))
    return True


def _given(row: RosterLine) -> Member:
    """What a row says. A name that repeats an id is none: like an empty cell, it leaves what was there."""
    who = member(row.id, row.name, row.country)
    name = "" if is_only_the_id(who.name, who.id) or is_only_the_id(who.name, row.old_id) else who.name
    return Member(who.id, name, country_code(who.country) or "")


def _take_details(actor: Actor, organiser: Organiser, given: dict[str, Member], taken: TakenRoster) -> None:
    accounts = organiser.accounts.filter(key__in=list(given))
    known = set(accounts.values_list("key", flat=True))
    create_accounts(organiser, [(key, who.id, who.name) for key, who in given.items() if key not in known])
    renames = organiser.requests.filter(kind=Request.Kind.RENAME, status=Request.Status.OPEN)
    for pk, key, wanted in renames.filter(account__key__in=list(given)).values_list("pk", "account__key", "wanted"):
        if given[key].name not in ("", wanted):
            renames.filter(pk=pk).update(status=Request.Status.REPLACED)
    names, countries = [], defaultdict(list)
    for account in accounts.select_related("player__standing"):
        who, player = given[account.key], account.player
        # What another organiser calls a hidden player is not this one's to read.
        name, country = (account.name, account.country) if player.hidden else (player.name, player.country)
        changes = []
        if who.name not in ("", player.name) and player.name_source:
            message = (
                f"{DetailSource(player.name_source).label} has set the name of {account.player_ref}, and that stays."
            )
            taken.findings.append(warning("name-edited", message, name=account.player_ref))
        elif not _is_news(account, "name", who.name):
            pass
        elif who.name != player.name and player.has_title:
            taken.waiting.append(ask_to_rename(actor, account, who.name))
        else:
            names.append((account, who.name))
            changes.append((name or account.player_ref, who.name))
        if _is_news(account, "country", who.country) and not player.country_source:
            countries[who.country].append(account)
            changes.append((country or "No country", who.country))
        taken.changes += [(account.player_ref, *pair) for pair in changes if player.has_earned and pair[0] != pair[1]]
    for code, theirs in countries.items():
        moved = Account.objects.filter(pk__in=[account.pk for account in theirs])
        moved.update(country=code, country_source=DetailSource.ROSTER, country_from=None)
        Player.objects.filter(pk__in=[account.player_id for account in theirs]).update(country=code)
    show_details({account.player_id for theirs in countries.values() for account in theirs})
    rename(organiser, names)


def _is_news(account: Account, detail: str, text: str) -> bool:
    """Whether to take a name or a country. One that is sent again replaces a result's, but no other roster's."""
    if not text or (getattr(account, detail), getattr(account, f"{detail}_source")) != (text, DetailSource.ROSTER):
        return bool(text)
    shown = getattr(account.player, detail)
    return (
        shown != text
        and not account.player.accounts.filter(**{detail: shown, f"{detail}_source": DetailSource.ROSTER}).exists()
    )


def rename(organiser: Organiser, names: Sequence[tuple[Account, str]]) -> None:
    """Gives an organiser's accounts a roster's names, and their players too, whichever record those were opened for."""
    named = Account.objects.filter(pk__in=[account.pk for account, _ in names])
    named.update(name_source=DetailSource.ROSTER, name_from=None)
    accounts, players = [], {}
    for account, name in names:
        if name != account.name:
            account.name, account.name_key = name, name_key(name)
            accounts.append(account)
        if name != account.player.name:
            account.player.name = name
            players[account.player_id] = account.player
    save_all(Account, accounts, ["name", "name_key"])
    save_all(Player, players.values(), ["name"])
    refresh_details({*players, *(account.player_id for account in accounts)})
    ask_about_namesakes(organiser, {account.name_key for account in accounts})
