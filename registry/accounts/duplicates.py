"""Players who may be one person. They are only ever suggested, and only where a link would bring points together."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import product
from typing import Any, NamedTuple

from django.db.models import QuerySet

from registry.core import bulk
from registry.models import Account, Player, Question
from registry.scoring.names import KEY_MARK, same_name, very_different

SHOWN = 100
_CANDIDATES = 3_000

_BOTH_EARNED = (
    " AND EXISTS (SELECT 1 FROM titles_standing WHERE player_id = a.player_id)"
    " AND EXISTS (SELECT 1 FROM titles_standing WHERE player_id = b.player_id)"
)
# Only staff enter these, so even someone who has not earned is worth a look.
_SAME_NUMBER = (
    "SELECT a.id, b.id, '', '' FROM registry_player a JOIN registry_player b ON b.wbf_number = a.wbf_number"
    " WHERE NOT (a.wbf_number = '') AND NOT (b.wbf_number = '') AND a.id < b.id"
    " AND a.linked_into_id IS NULL AND b.linked_into_id IS NULL"
)
_SAME_NAME = (
    "SELECT a.player_id, b.player_id, '', '' FROM registry_nameword a JOIN registry_nameword b ON b.word = a.word"
    f" WHERE a.word > '{KEY_MARK}' AND a.word < '{KEY_MARK}\U0010ffff' AND a.player_id < b.player_id{_BOTH_EARNED}"
)
_SAME_ID = (
    "SELECT a.player_id, b.player_id, a.name, b.name FROM registry_account a"
    " JOIN registry_organiser o ON o.id > a.organiser_id"
    " JOIN registry_account b ON b.organiser_id = o.id AND b.key = a.key"
    f" WHERE a.player_ref <> '' AND a.player_id <> b.player_id{_BOTH_EARNED}"
)


class Lookalike(NamedTuple):
    one: Player
    other: Player
    why: str


def questions() -> QuerySet[Question]:
    """One that is open is not asked until the player without an id has earned."""
    unpaid = {"account__player_ref": "", "account__player__standing__isnull": True}
    return Question.objects.exclude(answer=Question.Answer.OPEN, **unpaid)


def names_of(players: Iterable[int]) -> dict[int, set[str]]:
    """As each is shown, and as their accounts have them."""
    found: dict[int, set[str]] = defaultdict(set)
    for chunk in bulk.chunks(players):
        for number, *names in Account.objects.filter(player__in=chunk).values_list("player", "player__name", "name"):
            found[number].update(names)
    return found


def _of_one_name(rows: list[tuple[Any, ...]]) -> list[tuple[Any, ...]]:
    names = names_of({number for row in rows for number in row[:2]})
    return [row for row in rows if any(same_name(*pair) for pair in product(names[row[0]], names[row[1]]))]


def lookalikes() -> list[Lookalike]:
    """The surest first, without pairs that have been told apart."""
    apart = Question.objects.filter(answer=Question.Answer.DIFFERENT).values_list("account__player", "other__player")
    settled = {frozenset(pair) for pair in apart}
    found: dict[frozenset[int], str] = {}
    for why, sql in (
        ("The same WBF number", _SAME_NUMBER),
        ("The same name", _SAME_NAME),
        ("The same id, and a like name", _SAME_ID),
    ):
        if len(found) < SHOWN:
            rows = bulk.fetch(f"{sql} LIMIT %s", [_CANDIDATES + len(settled)])
            for one, other, *names in _of_one_name(rows) if sql is _SAME_NAME else rows:
                if (pair := frozenset((one, other))) not in settled and not very_different(*names):
                    found.setdefault(pair, why)
    pairs = list(found.items())[:SHOWN]
    wanted = Player.objects.select_related("standing").prefetch_related("accounts__organiser")
    players = wanted.in_bulk({number for pair, _ in pairs for number in pair})
    return [Lookalike(*in_link_order(*(players[number] for number in pair)), why) for pair, why in pairs]


def in_link_order(one: Player, other: Player) -> tuple[Player, Player]:
    """First the one whose number should stay: a number that is public, and of two such the older."""
    kept, linked = sorted((one, other), key=lambda player: (not hasattr(player, "standing"), player.pk))
    return kept, linked
