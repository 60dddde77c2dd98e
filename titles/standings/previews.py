"""Showing what a change would do, and then doing it without surprises."""

from collections.abc import Callable, Collection
from typing import TypeVar

from django.db.models import Q

from registry.core.changes import SYSTEM, Actor, dry_run, one_at_a_time
from registry.core.refusal import Refusal
from registry.models.people import Power
from titles.models import earning_accounts
from titles.standings.effects import Effects, watching
from titles.standings.life_titles import keep_titles

R = TypeVar("R")


def preview(run: Callable[[], R], keep: Collection[str] = ()) -> tuple[Effects, R]:
    """A dry run of the change: whose standings it would alter, and what it would return."""
    with dry_run(), watching() as effects:
        result = run()
        effects.at_stake = effects.lost_life_titles()
        keep_titles(SYSTEM, [title for title in effects.at_stake if title.key in keep], "")
        effects.look_up_names()
    _note_newcomers(effects)
    return effects, result


def _note_newcomers(effects: Effects) -> None:
    """It reads the records as they are without the change."""
    if first := {effect.player_id for effect in effects.leading() if not effect.before}:
        earned = earning_accounts().filter(Q(player__in=first) | Q(home__in=first))
        effects.new = first.difference(*earned.values_list("player", "home"))


def confirm(
    actor: Actor,
    run: Callable[[], R],
    *,
    warned: Collection[str] = (),
    keep: Collection[str] = (),
    reason: str = "",
    warnings_seen: str | None = None,
) -> R:
    """No life title is lost unless it is among `warned`. Those in `keep` are granted from their old dates."""
    with one_at_a_time():
        with watching() as effects:
            result = run()
        if warnings_seen not in (None, effects.as_seen):
            what = "The results that it corrects, or their warnings," if effects.corrected else "The warnings"
            raise Refusal(f"{what} have changed since this page was shown. Please look at them again.")
        lost = effects.lost_life_titles()
        if lost and not actor.may(Power.GOVERN):
            raise Refusal("A life title would be lost, and only the secretary can decide that.")
        if any(title.key not in warned for title in lost):
            raise Refusal("A life title would be lost that you were not warned of. Please look at it first.")
        keep_titles(actor, [title for title in lost if title.key in keep], reason)
        return result
