"""Links the accounts that have one id on one platform. Only inside a change.

An account takes part once a posted result names it. So a roster, or a file that nobody approved, tells an organiser
nothing about the others' ids, and changes none of their players.
"""

import datetime as dt
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

from django.db.models import QuerySet

from registry.core import bulk, progress
from registry.core.changes import SYSTEM, log
from registry.models import Account, DetailSource, FormerId, Organiser, Player, Question
from registry.organisers.requests import ask_to_rename
from registry.templatetags.words import number_of
from titles.ledger.links import relink


class Holder(NamedTuple):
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
    links: list[tuple[Holder, Holder]] = field(default_factory=list)  # the one who keeps their number, and the other
    asked: list[tuple[Holder, Holder]] = field(default_factory=list)  # for the secretary to say
    apart: list[tuple[Holder, Holder]] = field(default_factory=list)  # marked as different, or asked about before


class _Matching:
    """Follows each link as it is planned, since the secretary's own links can join one id's holders to another's."""

    def __init__(self, organisers: list[int]) -> None:
        self.matched = Matched()
        self._into: dict[int, int] = {}
        self._apart: dict[int, set[int]] = defaultdict(set)
        self._heads: dict[int, Holder] = {}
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

    def _are_apart(self, one: Holder, other: Holder) -> bool:
        return self._now(other.player) in map(self._now, self._apart.get(self._now(one.player), ()))

    def add(self, holders: list[Holder], new: Collection[int], previewed: bool) -> None:
        """The holders of one id."""
        for one in holders:
            self._heads.setdefault(one.player, one)
        first, *others = sorted(holders, key=lambda one: (one.account in new, one.account in self._renamed))
        # An id that someone has given up may be another person's by now.
        in_doubt = first.key in self._given_up or any(self._are_apart(*pair) for pair in combinations(holders, 2))
        for other in (one for one in others if one.account in new):
            kept, joining = (self._heads[self._now(one.player)] for one in (first, other))
            if kept.player == joining.player:
                continue
            if self._are_apart(first, other):
                self.matched.apart.append((first, other))
            elif in_doubt or not (_deaths_agree(kept, joining) if previewed else _changes_nothing(kept, joining)):
                self.matched.asked.append((first, other))
            elif previewed and _seniority(joining) > _seniority(kept):
                self._link(other, first)
            else:
                self._link(first, other)

    def _link(self, kept: Holder, other: Holder) -> None:
        into, joining = self._now(kept.player), self._now(other.player)
        self._into[joining] = into
        if joining in self._apart:
            self._apart[into] |= self._apart[joining]
        self.matched.links.append((kept, other._replace(player=joining)))


def _deaths_agree(one: Holder, other: Holder) -> bool:
    return not (one.died_on and other.died_on) or one.died_on == other.died_on


def _changes_nothing(kept: Holder, joining: Holder) -> bool:
    """Whether a link needs no preview: the newcomer brings nothing that could move points, a title or a public page."""
    brings = joining.balance is not None or joining.banned or joining.died_on or joining.hidden > kept.hidden
    return not brings and joining.accounts == 1


def _seniority(one: Holder) -> tuple[int, ...]:
    """A death stays with its record. Otherwise the number that more people have seen is kept."""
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
        by_key: dict[str, list[Holder]] = defaultdict(list)
        for row in bulk.fetch(_HOLDERS.format(theirs, named), [*first, *second]):
            by_key[row[1]].append(Holder(*row))
        for holders in by_key.values():
            if len(holders) > 1:
                matching.add(holders, keys, previewed)
    asked = [Question(account_id=other.account, other_id=first.account) for first, other in matching.matched.asked]
    Question.objects.bulk_create(asked, ignore_conflicts=True)
    return matching.matched


def link_matched(matched: Matched) -> set[int]:
    """Each is linked into the very record that has their id, and so stays with it if another link is undone."""
    return relink([(other.player, kept.home, other.organiser) for kept, other in matched.links])


def not_yet_shared(accounts: QuerySet[Account]) -> list[tuple[int, str]]:
    return list(accounts.filter(shared=False).exclude(player_ref="").values_list("pk", "key"))


def link_newcomers(organiser: Organiser, accounts: QuerySet[Account]) -> None:
    """For its accounts that are about to be posted. Nobody previews this."""
    if organiser.platform and (new := not_yet_shared(accounts)):
        matched = match(organiser.platform, new, previewed=False)
        if matched.links:
            _hold_names(matched)
            link_matched(matched)
            what = f"Linked {number_of(len(matched.links), 'account')} of {organiser} by the id on {organiser.platform}"
            log(SYSTEM, "player.linked-by-id", None, what)


def _hold_names(matched: Matched) -> None:
    """What an earlier roster calls a title holder waits for the secretary, as a later one's would."""
    holders = {other.account: kept.player for kept, other in matched.links if kept.title}
    for account in Account.objects.filter(pk__in=holders, name_source=DetailSource.ROSTER):
        if account.name != Player.objects.get(pk=holders[account.pk]).name:
            ask_to_rename(SYSTEM, account, account.name)
            Account.objects.filter(pk=account.pk).update(name_source=DetailSource.SEEN)


def ask_about_new_id(account: Account) -> None:
    """One organiser's word joins nobody to another's player, and its answer does not show that there is one."""
    if account.shared:
        others = Account.objects.filter(organiser__in=account.organiser.others_on_platform(), shared=True)
        for other in others.filter(key=account.key).exclude(player=account.player_id).order_by("pk")[:1]:
            Question.objects.get_or_create(account=account, other=other)
