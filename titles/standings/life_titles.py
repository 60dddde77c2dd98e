"""A command has no preview, so it takes or keeps a life title only when an option says which."""

from collections.abc import Sequence
from enum import Enum, auto

from registry.core import bulk
from registry.core.changes import Actor
from registry.core.refusal import Refusal
from registry.models import Player
from titles.standings.effects import LostTitle
from titles.standings.previews import keep_titles


class Choice(Enum):
    NOT_MADE = auto()
    TAKE = auto()
    KEEP = auto()


def in_words(lost: Sequence[LostTitle]) -> list[str]:
    names: dict[int, str] = {}
    for players in bulk.chunks({title.player_id for title in lost}):
        names.update(Player.objects.filter(pk__in=players).values_list("pk", "name"))
    return [f"the {title.name} of {names[player]} (player {player}), won on {won_on}" for player, title, won_on in lost]


def objections(lost: Sequence[LostTitle], choice: Choice) -> list[str]:
    if not lost or choice is not Choice.NOT_MADE:
        return []
    lines = [f"This would take away {title}." for title in in_words(lost)]
    return [*lines, "Give --take-titles to take these life titles away, or --keep-titles to keep each by a grant."]


def refuse(objections: Sequence[str]) -> None:
    """Names them all, so that the next try can answer them all."""
    if objections:
        raise Refusal("\n".join([*objections, "Nothing was changed."]))


def settle(actor: Actor, lost: Sequence[LostTitle], choice: Choice, reason: str) -> None:
    """Inside the change that takes them, or before it."""
    refuse(objections(lost, choice))
    if choice is Choice.KEEP:
        keep_titles(actor, lost, reason)
