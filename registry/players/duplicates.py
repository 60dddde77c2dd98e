"""Players who may be one person. They are only ever suggested."""

from typing import NamedTuple

from registry.core import bulk
from registry.models import Player, Question
from registry.scoring.names import very_different

SHOWN = 100
_CANDIDATES = 3_000

_SAME_NUMBER = (
    "SELECT a.id, b.id, '', '' FROM registry_player a JOIN registry_player b ON b.wbf_number = a.wbf_number"
    " WHERE NOT (a.wbf_number = '') AND NOT (b.wbf_number = '') AND a.id < b.id"
    " AND a.linked_into_id IS NULL AND b.linked_into_id IS NULL"
)
_SAME_NAME = (
    "SELECT a.player_id, b.player_id, '', '' FROM registry_account a"
    " JOIN registry_account b ON b.name_key = a.name_key WHERE a.name_key <> '' AND a.player_id < b.player_id"
)
_SAME_ID = (
    "SELECT a.player_id, b.player_id, a.name, b.name FROM registry_account a"
    " JOIN registry_organiser o ON o.id > a.organiser_id"
    " JOIN registry_account b ON b.organiser_id = o.id AND b.key = a.key"
    " WHERE a.player_ref <> '' AND a.player_id <> b.player_id"
)


class Lookalike(NamedTuple):
    one: Player
    other: Player
    why: str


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
            for one, other, *names in bulk.fetch(f"{sql} LIMIT %s", [_CANDIDATES + len(settled)]):
                if (pair := frozenset((one, other))) not in settled and not very_different(*names):
                    found.setdefault(pair, why)
    pairs = list(found.items())[:SHOWN]
    wanted = Player.objects.select_related("standing").prefetch_related("accounts__organiser")
    players = wanted.in_bulk({number for pair, _ in pairs for number in pair})
    return [Lookalike(players[min(pair)], players[max(pair)], why) for pair, why in pairs]
