"""Links between players: moving their accounts, and finding those that have one id on one platform.

The ledger points at accounts, so nothing in it is rewritten. Only inside a change; the caller makes bans follow.

An account is matched by its id once a posted result names it. So a roster, or a file that nobody approved, tells an
organiser nothing about the others' ids, and changes none of their players.

Posting and a load link their newcomers here, and sharing a platform links all of an organiser's accounts. So the long
lists of keys go to SQL as one parameter each, which the ORM cannot do.
"""

import datetime as dt
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any, NamedTuple

from django.db.models import QuerySet

from registry.accounts.chosen_names import hold_chosen_name
from registry.accounts.details import refresh_details
from registry.core import bulk, clock, progress
from registry.core.changes import SYSTEM, log
from registry.models import Account, DetailSource, FormerId, Organiser, OwnLink, Player, Question
from registry.organisers.requests import ask_to_rename
from registry.templatetags.words import number_of
from titles.models import PrivateWbfNumber
from titles.standings import effects, feed
from titles.standings.refresh import refresh_standings
from titles.years.services import depreciate_if_due


def _players(columns: str, where: str, column: str, values: Iterable[int]) -> list[Any]:
    condition, parameters = bulk.among(column, list(values))
    return bulk.fetch(f"SELECT {columns} FROM registry_player WHERE {where} AND {condition}", parameters)


def families(players: Iterable[int]) -> list[int]:
    """The players, and all who were linked into them, however deeply."""
    members, level = dict[int, None](), list(players)
    while level:
        members |= dict.fromkeys(level)
        level = [pk for (pk,) in _players("id", "TRUE", "linked_into_id", level)]
    return list(members)


def _holders(players: Iterable[int]) -> dict[int, int]:
    """The player in whom each of these players' links end."""
    holder = {pk: pk for pk in players}
    while above := dict(_players("id, linked_into_id", "linked_into_id IS NOT NULL", "id", set(holder.values()))):
        holder = {pk: above.get(found, found) for pk, found in holder.items()}
    return holder


def relink(links: Collection[tuple[int, int | None, int | None]]) -> set[int]:
    """Stores links, each a player with their `linked_into` and `same_id_at`. Returns who gains or loses accounts."""
    depreciate_if_due()
    sql = "UPDATE registry_player SET linked_into_id = %s, same_id_at_id = %s WHERE id = %s"
    bulk.execute_many(sql, [(into, at, pk) for pk, into, at in links])
    holder = _holders(families(link[0] for link in links))
    condition, homes = bulk.among("home_id", list(holder))
    accounts = bulk.fetch(f"SELECT id, player_id, home_id FROM registry_account WHERE {condition}", homes)
    moves = [(pk, old, holder[home]) for pk, old, home in accounts if old != holder[home]]
    bulk.execute_many("UPDATE registry_account SET player_id = %s WHERE id = %s", [(new, pk) for pk, _, new in moves])
    touched = {player for move in moves for player in move[1:]}
    moved = {move[0] for move in moves}
    for some in progress.through(list(bulk.chunks(sorted(touched))), "Linking"):
        _hold_chosen_names(some, moved)
        _keep_hidden(some)
        fill_wbf_numbers(some)
        refresh_details(some)
    earned = {pk for (pk,) in _players("id", "id IN (SELECT player_id FROM titles_standing)", "id", touched)}
    # An account whose awards were all reversed has a number in the feed, though no standing.
    feed.note_accounts(*bulk.among("a.id", [move[0] for move in moves if earned.isdisjoint(move[1:])]))
    moves = [move for move in moves if earned.intersection(move[1:])]
    refresh_standings(player for move in moves for player in move[1:])
    # Their number changes, even if no balance does.
    feed.note_accounts(*bulk.among("a.id", [move[0] for move in moves]), told_before=True)
    if undone := [pk for pk, into, _at in links if into is None]:
        for some in bulk.chunks(undone):
            OwnLink.objects.filter(player__in=some).delete()
        touched |= _undo_unproved(touched)
    return touched


def _undo_unproved(players: Collection[int]) -> set[int]:
    """Undoes each of these players' own links that no longer has a proved account on both its sides.

    It reached across a link that has just been undone, and would leave its maker with someone else's record.
    """
    proved = defaultdict(list)
    for some in bulk.chunks(players):
        rows = OwnLink.objects.filter(player__own_accounts__player__in=some)
        for pk, holder, *account in rows.values_list(
            "player", "player__own_accounts__player", "account__home", "account__player"
        ):
            proved[pk, holder].append(account)
    unproved = []
    for (pk, holder), accounts in sorted(proved.items()):
        brought = families([pk])
        if {home in brought for home, player in accounts if player == holder} != {True, False}:
            unproved.append((pk, None, None))
            why = "a player linked them by way of a link that is undone"
            effects.warn(f"Player {pk} is also split off from player {holder}: {why}.")
            what = f"Unlinked player {pk} from player {holder}, since {why}"
            log(SYSTEM, "player.own-link-undone", Player.objects.get(pk=holder), what)
    return relink(unproved) if unproved else set()


def _hold_chosen_names(players: Collection[int], moved: Collection[int]) -> None:
    """No link, whoever makes it, brings a title holder a name that a player has set."""
    for account in Account.objects.filter(player__in=players).exclude(chosen_name=None).select_related("player"):
        if account.pk in moved:
            hold_chosen_name(SYSTEM, Account.objects.filter(pk=account.pk), account.player)


def _keep_hidden(players: Collection[int]) -> None:
    """Marks all of a player's linked records as hidden, or as erased, if one is. The secretary's hiding wins."""
    hidden = Account.objects.filter(player__in=players, home__hidden=True)
    by_secretary = {pk for (pk,) in hidden.filter(home__self_hidden_at=None).values_list("player")}
    if by_themselves := {pk for (pk,) in hidden.exclude(home__self_hidden_at=None).values_list("player")}:
        records = Player.objects.filter(own_accounts__player__in=by_themselves)
        records.filter(hidden=False).update(self_hidden_at=clock.now())
        records.filter(own_accounts__player__in=by_secretary).update(self_hidden_at=None)
    for flag in ("hidden", "erased"):
        if found := set(Account.objects.filter(player__in=players, **{f"home__{flag}": True}).values_list("player")):
            theirs = Player.objects.filter(own_accounts__player__in=[pk for (pk,) in found], **{flag: False})
            newly = list(theirs.filter(linked_into=None).values_list("pk", flat=True))
            theirs.update(**{flag: True})
            feed.note_players(newly)


def fill_wbf_numbers(players: Collection[int]) -> None:
    """Gives each player without a WBF number that of a record linked into theirs, as private as it was."""
    Player.objects.filter(pk__in=players, wbf_number_linked=True).update(wbf_number="", wbf_number_linked=False)
    lacking = Account.objects.filter(player__in=players, player__wbf_number="")
    given = lacking.exclude(home__wbf_number="").filter(home__wbf_number_linked=False).order_by("-pk")
    for pk, number in dict(given.values_list("player", "home__wbf_number")).items():
        Player.objects.filter(pk=pk).update(wbf_number=number, wbf_number_linked=True)
        if PrivateWbfNumber.objects.filter(player__own_accounts__player=pk).exists():
            PrivateWbfNumber.objects.get_or_create(player_id=pk)


class IdHolder(NamedTuple):
    """An account with an id that another has too, and its player."""

    account: int
    key: str
    organiser: int
    name: str
    home: int
    player: int
    hidden: bool
    died_on: dt.date | None
    balance: int | None  # None if they have never earned
    title: int | None
    banned: bool
    accounts: int


_HOLDERS = (
    "SELECT a.id, a.key, a.organiser_id, a.name, a.home_id, p.id, p.hidden, p.died_on, s.balance, s.title,"
    " p.id IN (SELECT b.player_id FROM registry_ban JOIN registry_account b ON b.id = account_id"
    " WHERE lifted_at IS NULL),"
    " (SELECT COUNT(*) FROM registry_account b WHERE b.player_id = p.id)"
    " FROM registry_account a JOIN registry_player p ON p.id = a.player_id"
    " LEFT JOIN titles_standing s ON s.player_id = p.id WHERE a.shared AND {} AND {} ORDER BY a.id"
)


@dataclass
class Matched:
    """Pairs of holders of one id, by what becomes of them."""

    links: list[tuple[IdHolder, IdHolder]] = field(default_factory=list)  # the first keeps their number
    asked: list[tuple[IdHolder, IdHolder]] = field(default_factory=list)  # for the secretary to say
    apart: list[tuple[IdHolder, IdHolder]] = field(default_factory=list)  # marked as different, or asked about before


class _Matching:
    """Plans the links, and follows each: the secretary's own links can join one id's holders to another's."""

    def __init__(self, organisers: list[int]) -> None:
        self.matched = Matched()
        self._into: dict[int, int] = {}
        self._apart: dict[int, set[int]] = defaultdict(set)
        self._heads: dict[int, IdHolder] = {}
        unsettled = Question.objects.exclude(answer=Question.Answer.SAME)
        for one, other in unsettled.values_list("account__player", "other__player"):
            self._apart[one].add(other)
            self._apart[other].add(one)
        former = dict(FormerId.objects.filter(account__organiser__in=organisers).values_list("key", "account"))
        self._given_up, self._renamed = set(former), set(former.values())

    def _now(self, player: int) -> int:
        while player in self._into:
            player = self._into[player]
        return player

    def _are_apart(self, one: IdHolder, other: IdHolder) -> bool:
        return self._now(other.player) in map(self._now, self._apart.get(self._now(one.player), ()))

    def add(self, holders: list[IdHolder], new: Collection[int], previewed: bool) -> None:
        """Decides about the holders of one id, of whom those with the `new` accounts are yet to be linked."""
        for one in holders:
            self._heads.setdefault(one.player, one)
        first, *others = sorted(holders, key=lambda one: (one.account in new, one.account in self._renamed))
        # An id that someone has given up may be another person's by now.
        in_doubt = first.key in self._given_up or any(self._are_apart(*pair) for pair in combinations(holders, 2))
        for other in (one for one in others if one.account in new):
            surviving, joining = (self._heads[self._now(one.player)] for one in (first, other))
            if surviving.player == joining.player:
                continue
            if self._are_apart(first, other):
                self.matched.apart.append((first, other))
            elif in_doubt or not (
                _deaths_agree(surviving, joining) if previewed else _changes_nothing(surviving, joining)
            ):
                self.matched.asked.append((first, other))
            elif previewed and _seniority(joining) > _seniority(surviving):
                self._link(other, first)
            else:
                self._link(first, other)

    def _link(self, surviving: IdHolder, other: IdHolder) -> None:
        into, joining = self._now(surviving.player), self._now(other.player)
        self._into[joining] = into
        if joining in self._apart:
            self._apart[into] |= self._apart[joining]
        self.matched.links.append((surviving, other._replace(player=joining)))


def _deaths_agree(one: IdHolder, other: IdHolder) -> bool:
    return not (one.died_on and other.died_on) or one.died_on == other.died_on


def _changes_nothing(surviving: IdHolder, joining: IdHolder) -> bool:
    """Whether a link needs no preview: the newcomer brings nothing that could move points, a title or a public page."""
    brings = joining.balance is not None or joining.banned or joining.died_on or joining.hidden > surviving.hidden
    return not brings and joining.accounts == 1


def _seniority(one: IdHolder) -> tuple[int, ...]:
    """A sort key: of two records, the greater survives a link. A death counts most, then being better known."""
    return bool(one.died_on), one.balance is not None, one.title or 0, -one.player


def match(platform: str, new: Iterable[tuple[int, str]], *, previewed: bool) -> Matched:
    """Plans the links of these accounts, each with its key, and asks the secretary about those that are in doubt."""
    keys = dict(new)
    condition, accounts = bulk.among("id", list(keys))
    bulk.execute(f"UPDATE registry_account SET shared = TRUE WHERE {condition}", accounts)
    organisers = list(Organiser.objects.filter(platform=platform).values_list("pk", flat=True))
    matching = _Matching(organisers)
    ids = list(bulk.chunks(sorted(set(keys.values()))))
    for some in progress.through(ids, "Comparing the ids"):
        (theirs, first), (named, second) = bulk.among("a.organiser_id", organisers), bulk.among("a.key", some)
        by_key: dict[str, list[IdHolder]] = defaultdict(list)
        for row in bulk.fetch(_HOLDERS.format(theirs, named), [*first, *second]):
            by_key[row[1]].append(IdHolder(*row))
        for holders in by_key.values():
            if len(holders) > 1:
                matching.add(holders, keys, previewed)
    asked = [
        Question(account_id=other.account, other_id=first.account, asked_at=clock.now())
        for first, other in matching.matched.asked
    ]
    Question.objects.bulk_create(asked, ignore_conflicts=True)
    return matching.matched


def link_matched(matched: Matched) -> set[int]:
    """Links each player into the very record that has their id, so that they stay with it if another link is undone."""
    return relink([(other.player, surviving.home, other.organiser) for surviving, other in matched.links])


def not_yet_shared(accounts: QuerySet[Account]) -> list[tuple[int, str]]:
    return list(accounts.filter(shared=False).exclude(player_ref="").values_list("pk", "key"))


def link_newcomers(organiser: Organiser, accounts: QuerySet[Account]) -> None:
    """Links an organiser's accounts that are about to be posted, where that needs no preview."""
    if organiser.platform and (new := not_yet_shared(accounts)):
        matched = match(organiser.platform, new, previewed=False)
        if matched.links:
            _hold_names(matched)
            link_matched(matched)
            what = f"Linked {number_of(len(matched.links), 'account')} of {organiser} by the id on {organiser.platform}"
            log(SYSTEM, "player.linked-by-id", None, what)


def _hold_names(matched: Matched) -> None:
    """Asks the secretary before a newly linked account's roster name renames a title holder."""
    holders = {other.account: surviving.player for surviving, other in matched.links if surviving.title}
    for account in Account.objects.filter(pk__in=holders, name_source=DetailSource.ROSTER):
        if account.name != Player.objects.get(pk=holders[account.pk]).name:
            ask_to_rename(SYSTEM, account, account.name)
            Account.objects.filter(pk=account.pk).update(name_source=DetailSource.SEEN)


def ask_about_new_id(account: Account) -> None:
    """Asks the secretary if an account's new id is one that another organiser has. The organiser is not told."""
    if account.shared:
        others = Account.objects.filter(organiser__in=account.organiser.others_on_platform(), shared=True)
        for other in others.filter(key=account.key).exclude(player=account.player_id).order_by("pk")[:1]:
            Question.objects.get_or_create(account=account, other=other, defaults={"asked_at": clock.now()})
