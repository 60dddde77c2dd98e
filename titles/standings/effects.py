"""What a change does to players' points and titles, with whatever else its preview should say.

Services note these as they go, and whoever wants them runs the service inside `watching()`. Otherwise noting does
nothing.
"""

import datetime as dt
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from heapq import nsmallest
from typing import NamedTuple

from registry.core import bulk
from registry.models import Player
from registry.scoring.packing import digest
from titles.rules.replay import TITLES, Position, Title

SHOWN = 300


class Effect(NamedTuple):
    """One player's standing before and after a change."""

    player_id: int
    before: Position | None
    after: Position | None

    @property
    def balances(self) -> tuple[int, int]:
        return self.before.balance if self.before else 0, self.after.balance if self.after else 0

    @property
    def titles(self) -> tuple[Title, Title]:
        return Title(self.before.title if self.before else 0), Title(self.after.title if self.after else 0)

    @property
    def change(self) -> int:
        return self.balances[1] - self.balances[0]

    @property
    def retitled(self) -> bool:
        return self.titles[0] != self.titles[1]

    @property
    def redated(self) -> bool:
        return bool(self.before and self.after and self.before.title_since != self.after.title_since)


class LostTitle(NamedTuple):
    """A life title whose basis a change takes away."""

    player_id: int
    title: Title
    won_on: dt.date

    @property
    def key(self) -> str:
        return f"{self.player_id}-{self.title.name}"


class Forecast(NamedTuple):
    """What a change would come to at a year start that is still ahead, if nobody won another point."""

    year_start: dt.date | None  # None while its date is not known
    effects: list[Effect]  # without the change, and with it


@dataclass
class Effects:
    """All that was noted during one change."""

    by_player: dict[int, Effect] = field(default_factory=dict)
    names: dict[int, str] = field(default_factory=dict)
    # Players who become part of another, and which. Their titles move there, unless a ban comes with the link.
    absorbed: dict[int, int] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    at_stake: list[LostTitle] = field(default_factory=list)  # the life titles lost, before any is saved by a grant
    new: set[int] = field(default_factory=set)  # those of the `leading` who would earn for the first time
    forecasts: list[Forecast] = field(default_factory=list)
    corrected: list[int] = field(default_factory=list)  # the results that a change of many takes in
    ticks: dict[str, dict[str, str]] = field(default_factory=dict)  # the keys and labels to offer, by form field

    @property
    def as_seen(self) -> str:
        """A digest of what must be the same at Confirm as it was in the preview."""
        return digest(*self.warnings, *self.corrected)

    def changed(self) -> list[Effect]:
        return [e for e in self.by_player.values() if e.change or e.retitled or e.redated]

    def leading(self) -> list[Effect]:
        """The effects that a preview lists: changes of title first, then the largest."""
        return nsmallest(SHOWN, self.changed(), key=lambda e: (not e.retitled, -abs(e.change), e.player_id))

    def gives_life_title(self) -> bool:
        return any(e.titles[1].for_life and e.titles[1] > e.titles[0] for e in self.by_player.values())

    def lost_life_titles(self) -> list[LostTitle]:
        lost: dict[tuple[int, Title], dt.date] = {}
        for player, before, after in self.by_player.values():
            if player in self.absorbed:
                if (holder := self.by_player.get(self.absorbed[player])) is None:
                    continue
                player, after = holder.player_id, holder.after
            for title in TITLES:
                won_on = getattr(before, title.date_field, None)
                if title.for_life and won_on and title > (after.title if after else 0):
                    lost[player, title] = min(won_on, lost.get((player, title), won_on))
        return sorted(LostTitle(*key, won_on) for key, won_on in lost.items())

    def look_up_names(self) -> None:
        """Reads the names of those who are shown. Call it before a rollback, while new players still exist."""
        every = [*self.by_player.values(), *(effect for forecast in self.forecasts for effect in forecast.effects)]
        shown = [*self.leading(), *(effect for effect in every if effect.retitled)]
        wanted = {effect.player_id for effect in shown} | {title.player_id for title in self.at_stake}
        for chunk in bulk.chunks(wanted):
            self.names.update(Player.objects.filter(pk__in=chunk).values_list("pk", "name"))


_watchers: ContextVar[tuple[Effects, ...]] = ContextVar("watchers", default=())


@contextmanager
def watching() -> Iterator[Effects]:
    """Collects what is noted inside. Any outer `watching` gets it too."""
    effects = Effects()
    token = _watchers.set((*_watchers.get(), effects))
    try:
        yield effects
    finally:
        _watchers.reset(token)


@contextmanager
def unwatched() -> Iterator[None]:
    """Hides what is noted inside from every outer `watching`."""
    token = _watchers.set(())
    try:
        yield
    finally:
        _watchers.reset(token)


def watched() -> bool:
    return bool(_watchers.get())


def note(player_id: int, before: Position | None, after: Position | None) -> None:
    for effects in _watchers.get():
        first = effects.by_player.get(player_id)
        effects.by_player[player_id] = Effect(player_id, first.before if first else before, after)


def note_absorbed(player_id: int, into: int) -> None:
    for effects in _watchers.get():
        effects.absorbed[player_id] = into


def note_corrected(submission_id: int) -> None:
    for effects in _watchers.get():
        effects.corrected.append(submission_id)


def note_forecast(forecast: Forecast) -> None:
    for effects in _watchers.get():
        effects.forecasts.append(forecast)


def remark(text: str) -> None:
    """Notes something for the preview to point out."""
    for effects in _watchers.get():
        effects.remarks.append(text)


def offer(form_field: str, key: str, label: str) -> None:
    """Notes something that the secretary can tick in the preview, to have it dealt with otherwise."""
    for effects in _watchers.get():
        effects.ticks.setdefault(form_field, {})[key] = label


def warn(text: str) -> None:
    """Notes a warning. The change goes ahead only if its preview showed it."""
    for effects in _watchers.get():
        effects.warnings.append(text)
