"""Keeping by a grant the life titles that a change would take away.

A command has no preview, so it takes or keeps one only when an option says which.
"""

import datetime as dt
from collections.abc import Iterable, Sequence
from enum import Enum, auto

from registry.core import bulk, clock
from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.models import Player
from registry.scoring.dates import spelt
from titles.models import TitleGrant
from titles.rules.replay import Title
from titles.standings.effects import LostTitle
from titles.standings.refresh import refresh_standings
from titles.standings.undated import undated_days


class TitleChoice(Enum):
    """What a command's user has said about the life titles that it would take."""

    NOT_MADE = auto()
    TAKE = auto()
    KEEP = auto()


def store_grant(actor: Actor, player: Player, title: Title, day: dt.date, reason: str) -> None:
    """Grants a life title from `day`. Only inside a change."""
    account = player.own_accounts.get()
    TitleGrant.objects.create(account=account, title=title, counts_from=day, recorded_at=clock.now(), reason=reason)
    refresh_standings([account.player_id])
    log(actor, "title.granted", player, f"Granted {title.name} to player {player.pk} from {spelt(day)}", reason)


@change
def keep_titles(actor: Actor, lost: Iterable[LostTitle], reason: str) -> None:
    reason = reason.strip() or "Kept when a change took away its basis"
    for player, title, won_on in lost:
        store_grant(actor, Player.objects.get(pk=player), title, won_on, reason)


def in_words(lost: Sequence[LostTitle]) -> list[str]:
    names: dict[int, str] = {}
    for players in bulk.chunks({title.player_id for title in lost}):
        names.update(Player.objects.filter(pk__in=players).values_list("pk", "name"))
    undated = undated_days(names)
    return [
        f"the {title.name} of {names[player]} (player {player}), "
        + (f"held since {day} or earlier" if (player, day) in undated else f"won on {day}")
        for player, title, day in lost
    ]


def objections(lost: Sequence[LostTitle], choice: TitleChoice) -> list[str]:
    if not lost or choice is not TitleChoice.NOT_MADE:
        return []
    lines = [f"This would take away {title}." for title in in_words(lost)]
    return [*lines, "Give --take-titles to take these life titles away, or --keep-titles to keep each by a grant."]


def refuse(objections: Sequence[str]) -> None:
    """Raises one Refusal that names all the objections, if there are any, so that the next try can answer them all."""
    if objections:
        raise Refusal("\n".join([*objections, "Nothing was changed."]))


def settle(actor: Actor, lost: Sequence[LostTitle], choice: TitleChoice, reason: str) -> None:
    """Refuses, takes or keeps the lost titles, as was chosen. Only inside the change that takes them."""
    refuse(objections(lost, choice))
    if choice is TitleChoice.KEEP:
        keep_titles(actor, lost, reason)
