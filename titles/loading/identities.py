"""Who a sheet's rows are: the ids in one row are one player, with that row's WBF number. Only inside a change.

What a take-over links and numbers goes into its line of the action log, by number only, so that it can be undone.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from django.db.models import Exists, F, OuterRef, QuerySet

from registry.core import bulk
from registry.core.changes import Actor
from registry.models import Account, Action, Player, Question
from registry.scoring.findings import Finding, error, warning
from registry.scoring.names import very_different
from titles.ledger.links import fill_wbf_numbers
from titles.loading.balance_sheet import Opening
from titles.models import PrivateWbfNumber, Standing
from titles.players.linking import results_of_both, store_links, why_not_one
from titles.standings import effects

TAKEN_OVER = "player.taken-over"


class Joined(NamedTuple):
    """What a take-over did for one row, as the action log keeps it."""

    accounts: list[int]  # the first has the balance
    player: int
    linked: list[int]  # the players who were linked into that one
    numbered: bool  # the row gave them their WBF number


def number_key(number: str) -> str:
    """Equal for two spellings of one WBF number."""
    return number.replace(" ", "").casefold().lstrip("0")


def players_by_number() -> dict[str, list[int]]:
    """Who has each WBF number, by its key."""
    found = defaultdict(list)
    for pk, number in Player.objects.filter(linked_into=None).exclude(wbf_number="").values_list("pk", "wbf_number"):
        found[number_key(number)].append(pk)
    return found


def place_by_number(rows: Iterable[Opening], findings: list[Finding]) -> Iterator[Opening]:
    """The rows. One without an id gets an account of the player who has its WBF number, if anyone has."""
    holders = players_by_number()
    for row in rows:
        found = holders.get(number_key(row.wbf_number), []) if row.wbf_number and not row.who.id else []
        if len(found) == 1:
            theirs = Account.objects.filter(player=found[0]).select_related("organiser", "player")
            account = theirs.order_by(F("cut_off").asc(nulls_last=True), "pk")[0]
            if row.who.name and very_different(row.who.name, account.player.name):
                message = f"The WBF number {row.wbf_number} is that of player {found[0]}, {account.player.name}."
                findings.append(error("number-taken", f"{message} This row has another name.", row.where))
                continue
            who = row.who._replace(id=account.player_ref, name=account.name)
            yield row._replace(accounts=((account.organiser.code, who),))
        elif row.who.id or row.who.name:
            yield row
        else:
            message = f"This row has only the WBF number {row.wbf_number}, which is not one player's. Add a name or id."
            findings.append(error("member-empty", message, row.where))


def _players_of(accounts: Iterable[int]) -> dict[int, Player]:
    earned = Exists(Standing.objects.filter(player=OuterRef("player")))
    found = {}
    for some in bulk.chunks(accounts):
        for account in Account.objects.filter(pk__in=some).select_related("player").annotate(earned=earned):
            account.player.earned = account.earned  # type: ignore[attr-defined]
            found[account.pk] = account.player
    return found


def _earned(player: Player) -> bool:
    return bool(player.earned)  # type: ignore[attr-defined]


def plan(rows: Sequence[tuple[Opening, list[int]]]) -> tuple[list[Joined], list[Finding]]:
    """The links and numbers that rows, each with its accounts, call for; and what speaks against them."""
    player_of, holders = _players_of(pk for _, accounts in rows for pk in accounts), players_by_number()
    different = Question.objects.filter(answer=Question.Answer.DIFFERENT)
    apart = set(map(frozenset, different.values_list("account__player", "other__player")))
    row_of: dict[int, tuple[Opening, bool]] = {}
    number_at: dict[str, str] = {}
    joined, findings = [], []
    for row, accounts in rows:
        # A death must not be lost in a link, and a number that is public stays.
        players = sorted({player_of[pk] for pk in accounts}, key=lambda p: (not p.died_on, not _earned(p), p.pk))
        for player in players:
            other, linking = row_of.setdefault(player.pk, (row, len(players) > 1))
            if other is not row:
                numbers = {number_key(one.wbf_number) for one in (row, other)} - {""}
                clash = linking or len(players) > 1 or len(numbers) > 1
                said = f"This row and {other.where} are one player, by a link or by one id on a shared platform."
                then = "Make them one row." if clash else "Their balances add up."
                findings.append((error if clash else warning)("player-twice", f"{said} {then}", row.where))
        findings += _check_link(row, players, apart)
        if key := number_key(row.wbf_number):
            if number_at.setdefault(key, row.where) != row.where:
                message = f"The WBF number {row.wbf_number} is also at {number_at[key]}. Give one player one row."
                findings.append(error("number-twice", message, row.where))
            findings += _check_number(row, players, holders.get(key, []))
        numbered = bool(key) and not any(player.wbf_number or player.erased for player in players)
        joined.append(Joined(accounts, players[0].pk, [player.pk for player in players[1:]], numbered))
    return joined, findings


def _check_number(row: Opening, players: list[Player], holders: list[int]) -> Iterator[Finding]:
    if others := set(holders) - {player.pk for player in players}:
        message = f"The WBF number {row.wbf_number} is already that of player {min(others)}, who has none of these ids."
        yield error("number-taken", f"{message} If they are one person, add that player's id to the row.", row.where)
    for player in players:
        if number_key(player.wbf_number) not in ("", number_key(row.wbf_number)):
            message = f"Player {player.pk} has the WBF number {player.wbf_number}, not {row.wbf_number}."
            yield error("number-differs", f"{message} Mend the sheet, or edit the player.", row.where)


def _check_link(row: Opening, players: list[Player], apart: Collection[frozenset[int]]) -> Iterator[Finding]:
    for one, other in combinations(players, 2):
        said = f"This row's ids are those of players {one.pk} and {other.pk}"
        if why := _conflict(one, other, apart):
            yield error("ids-conflict", f"{said}, {why}. Mend the row, or those players.", row.where)
        elif _earned(one) and _earned(other):
            yield warning("players-linked", f"{said}, who become one player.", row.where)


def _conflict(one: Player, other: Player, apart: Collection[frozenset[int]]) -> str:
    if frozenset((one.pk, other.pk)) in apart:
        return "who are marked as different people"
    if why := why_not_one(one, other, may_hide=not _earned(other if one.hidden else one)):
        return why
    if len({number_key(one.wbf_number), number_key(other.wbf_number)} - {""}) > 1:
        return "who have different WBF numbers"
    if (_earned(one) or _earned(other)) and results_of_both(one.accounts.all(), other.accounts.all()):
        return "who have both played in one event"
    return ""


def _within_one_player() -> QuerySet[Question]:
    return Question.objects.filter(account__player=F("other__player"))


def join(actor: Actor, rows: Sequence[Opening], joined: Sequence[Joined], reason: str) -> None:
    """Makes the planned links, and gives the WBF numbers."""
    links = [(other, one.player) for one in joined for other in one.linked]
    for other, into in links:
        effects.note_absorbed(other, into)
    store_links(actor, links, reason)
    _within_one_player().filter(answer=Question.Answer.OPEN).update(answer=Question.Answer.SAME)
    numbers = {one.player: row.wbf_number for row, one in zip(rows, joined, strict=True) if one.numbered}
    sql = "UPDATE registry_player SET wbf_number = %s WHERE id = %s"
    bulk.execute_many(sql, [(number, pk) for pk, number in numbers.items()])
    # The promise of privacy was to the person, under any record.
    for pk in numbers.keys() & PrivateWbfNumber.objects.values_list("player__own_accounts__player", flat=True):
        PrivateWbfNumber.objects.get_or_create(player_id=pk)


def rows_with(accounts: Collection[int]) -> list[tuple[int, Joined]]:
    """The rows that gave these accounts their opening balances, each after the key of its line in the log."""
    wanted, seen, found = set(accounts), set[int](), []
    for action in Action.objects.filter(verb=TAKEN_OVER).order_by("-pk"):
        rows = list(map(Joined._make, action.details.get("_rows", ())))
        found += [(action.pk, row) for row in rows if seen.isdisjoint(row.accounts) and wanted & set(row.accounts)]
        seen.update(pk for row in rows for pk in row.accounts)
    return found


def undo(actor: Actor, rows: Sequence[tuple[int, Joined]], reason: str) -> None:
    """Takes back these rows' links and WBF numbers, except where the secretary has decided about them since."""
    decided = {}
    later = Action.objects.filter(verb__in=("player.edited", "player.linked")).order_by("pk")
    for pk, verb, subject, details in later.values_list("pk", "verb", "subject_id", "details"):
        if verb == "player.linked":
            decided["link", details.get("other")] = pk
        elif "wbf_number" in details.get("before", ()):
            decided["number", subject] = pk
    numbered = [row.player for at, row in rows if row.numbered and decided.get(("number", row.player), 0) < at]
    for some in bulk.chunks(numbered):
        Player.objects.filter(pk__in=some).update(wbf_number="")
        fill_wbf_numbers(set(Account.objects.filter(home__in=some).values_list("player", flat=True)))
    made = {other: row.player for at, row in rows for other in row.linked if decided.get(("link", other), 0) < at}
    now = Player.objects.filter(linked_into__isnull=False, same_id_at=None).values_list("pk", "linked_into")
    links = [(pk, None) for pk, into in now if made.get(pk) == into]
    store_links(actor, links, reason)
    settled = Question.objects.filter(answer=Question.Answer.SAME)
    settled.exclude(pk__in=_within_one_player()).update(answer=Question.Answer.OPEN)
    if links or numbered:
        effects.remark(f"Links that are undone with it: {len(links):,}. WBF numbers that go: {len(numbered):,}.")
