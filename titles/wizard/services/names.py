"""User names. MP stay with the player through a rename, and nothing here moves them to another."""

import datetime as dt

from django.db.models import F

from registry.core import clock
from registry.core.changes import Actor, change, log, need_reason
from registry.core.refusal import Refusal
from registry.scoring import dates, limits
from registry.scoring.members import caseless
from registry.scoring.text import clean
from titles.wizard.calendar import in_utc
from titles.wizard.models import Player, Tenure, calendar
from titles.wizard.services import months
from titles.wizard.services.moves import Moves, others_holding, times_played


def holder_of(name: str) -> Player:
    tenure = Tenure.objects.filter(key=caseless(clean(name)), until=None).first()
    if tenure is None:
        raise Refusal(f"Nobody holds the name {name}.")
    return tenure.player


def renames_of(player: Player) -> list[Tenure]:
    """The names that they were renamed to, earliest first."""
    return list(player.tenures.order_by("pk")[1:])


def described(new: Tenure) -> str:
    assert new.since
    assert new.previous
    return f"{new.previous.name} to {new.name}, from {calendar().spelt(new.since)}"


def rename(
    actor: Actor,
    player: Player,
    *,
    name: str,
    day: dt.date,
    time: dt.time | None = None,
    take_over: bool = False,
    reason: str = "",
) -> list[months.Change]:
    """Returns whose MP change."""
    return enter_rename(actor, player, name=name, day=day, time=time, take_over=take_over, reason=reason).changes


@change
def enter_rename(
    actor: Actor, player: Player, *, name: str, day: dt.date, time: dt.time | None, take_over: bool, reason: str = ""
) -> months.Closed:
    """With `take_over`, games already recorded under the new name become the player's."""
    held, moves = player.tenures.order_by("pk").last(), Moves(player)
    if held is None:
        raise Refusal("This player no longer holds a name.")
    name, start = _checked_name(name), _checked_start(day, time)
    if name == held.name:
        raise Refusal("The new name must differ from the old.")
    what = f"{held.name} to {name} from {calendar().spelt(start)}"
    summary = f"{held.name} becomes {name}, and keeps their MP and history."
    if caseless(name) == held.key:
        held.name = name
        held.save()
    else:
        if others_holding(player, name, start, None):
            if not take_over:
                raise Refusal(
                    f"Someone holds the name {name}, so it cannot be taken. If that is this same player, tick “They "
                    "have already played under the new name”, in Rename at the desk.",
                    code="name-held",
                )
            need_reason(reason)
        if held.until and start > held.until:
            raise Refusal(f"Another player has had the name {held.name} since {calendar().spelt(held.until)}.")
        _check_end(held, start)
        moves.take(name, start, None)
        held.until = start
        held.save()
        player.tenures.create(name=name, key=caseless(name), since=start)
    return _finish(actor, moves, "wizard.renamed", f"Renamed {what}", summary, reason)


@change
def correct_rename(
    actor: Actor, player: Player, *, rename: Tenure, name: str, day: dt.date, time: dt.time | None = None, reason: str
) -> months.Closed:
    """Games and MP come out as if `rename` had always had this name and this start."""
    old, was = _before(player, rename)
    name, start, wrong, moves = _checked_name(name), _checked_start(day, time), described(rename), Moves(player)
    if (name, start) == (rename.name, was):
        raise Refusal("That is what is recorded already, so there is nothing to correct.")
    if caseless(name) == old.key:
        raise Refusal(f"{old.name} is the name that they had before. If it never changed, use Undo the last rename.")
    if rename.until and (following := rename.next) and (start > rename.until or caseless(name) == following.key):
        raise Refusal(f"That does not fit their next rename, {described(following)}. Correct or undo that first.")
    _check_end(old, start)
    same_name = caseless(name) == rename.key
    if same_name and (first := times_played(player, was, start).first()):
        raise Refusal(f"{rename.name} played under that name before then, first on {in_utc(first)}. Check the date.")

    # Meanwhile the player holds neither name, so that nobody ever shares one.
    Tenure.objects.filter(pk=rename.pk).update(until=F("since"))
    old.until = start
    old.save()
    if not same_name:
        moves.give_up(rename.name, was, rename.until)
    elif start > was:
        moves.give_up(rename.name, was, start)
    if start < was:
        moves.give_up(old.name, start, was)
    elif start > was:
        moves.take(old.name, was, start)
    moves.take(name, start, rename.until)
    rename.name, rename.key, rename.since = name, caseless(name), start
    rename.save()
    what = f"the rename of {wrong}. It is now {described(rename)}"
    return _finish(actor, moves, "wizard.rename-corrected", f"Corrected {what}", f"This corrects {what}.", reason)


@change
def undo_rename(actor: Actor, player: Player, *, rename: Tenure, reason: str) -> months.Closed:
    """Games and MP come out as if `rename`, their last, had never been entered."""
    (old, was), moves = _before(player, rename), Moves(player)
    if following := rename.next:
        raise Refusal(f"They have been renamed again: {described(following)}. Undo that first.")
    what = f"the rename of {described(rename)}"
    rename.delete()
    moves.give_up(rename.name, was, None)
    moves.take(old.name, was, None)
    old.until = None
    old.save()
    return _finish(actor, moves, "wizard.rename-undone", f"Undid {what}", f"This undoes {what}.", reason)


def _before(player: Player, rename: Tenure) -> tuple[Tenure, dt.datetime]:
    """The old name, and when it ended."""
    if rename.player_id != player.pk or not (old := rename.previous) or not rename.since:
        raise Refusal(f"That is not a rename of {player}.")
    return old, rename.since


def _checked_name(name: str) -> str:
    if not 0 < len(name := clean(name)) <= limits.TEXT_LENGTH:
        raise Refusal(f"The new name must have from 1 to {limits.TEXT_LENGTH} characters.")
    return name


def _checked_start(day: dt.date, time: dt.time | None) -> dt.datetime:
    if not dates.EARLIEST <= day < dates.LATEST or (start := calendar().moment(day, time)) > clock.now():
        raise Refusal("A rename is entered once its day and time have come. Please check the date.")
    return start


def _check_end(held: Tenure, end: dt.datetime) -> None:
    if held.since and end < held.since:
        raise Refusal(f"This player took the name {held.name} only on {calendar().spelt(held.since)}.")
    if last := times_played(held.player, end, held.until).last():
        raise Refusal(
            f"{held.name} has played under that name since then, last on {in_utc(last)}. "
            "Give a later day, or a time of day after that game."
        )


def _finish(actor: Actor, moves: Moves, verb: str, what: str, summary: str, reason: str) -> months.Closed:
    moves.player.name = moves.player.tenures.latest("pk").name
    moves.player.save()
    notes, changes = moves.settle(actor, reason)
    log(actor, verb, moves.player, f"{what}. {notes}" if notes else what, reason)
    return months.Closed(f"{summary} {notes}".strip(), changes)
