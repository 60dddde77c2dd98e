"""Renaming a player, and correcting or undoing that.

MP stay with the player. When a name changes hands its games follow, since a game belongs to whoever held the name when
it was played.
"""

import datetime as dt

from django.db.models import F, Q, QuerySet

from registry.core import clock
from registry.core.changes import Actor, change, log, need_reason
from registry.core.refusal import Refusal
from registry.scoring import dates, limits
from registry.scoring.members import caseless
from registry.scoring.text import clean
from registry.templatetags.words import number_of
from titles.wizard import months
from titles.wizard.models import Player, Seat, Tenure, before_cut_off, really_held, stored_calendar
from titles.wizard.names import holders
from titles.wizard.outcomes import Baseline, WizardOutcome
from titles.wizard.rules import in_utc

_MERGES = "so this would merge two players. That is not allowed."


def described(new: Tenure) -> str:
    """A rename, such as "ann to Anna, from 1 May 2026"."""
    assert new.since
    assert new.previous
    return f"{new.previous.name} to {new.name}, from {stored_calendar().spelt(new.since)}"


@change
def rename(
    actor: Actor,
    player: Player,
    *,
    name: str,
    day: dt.date,
    time: dt.time | None = None,
    take_over: bool = False,
    reason: str = "",
) -> WizardOutcome:
    """Gives a player a new name. With `take_over`, games already recorded under it become theirs."""
    held, moves = player.tenures.order_by("pk").last(), _GameMoves(player)
    if held is None:
        raise Refusal("This player no longer holds a name.")
    name, start = _checked_name(name), _checked_start(day, time)
    if name == held.name:
        raise Refusal("The new name must differ from the old.")
    what = f"{held.name} to {name} from {stored_calendar().spelt(start)}"
    summary = f"{held.name} becomes {name}, and keeps their MP and history."
    if caseless(name) == held.key:
        held.name = name
        held.save()
    else:
        if _others_holding(player, name, start, None):
            if not take_over:
                raise Refusal(
                    f"Someone holds the name {name}, so it cannot be taken. If that is this same player, tick “They "
                    "have already played under the new name”, in Rename at the desk.",
                    code="name-held",
                )
            need_reason(reason)
        if held.until and start > held.until:
            raise Refusal(f"Another player has had the name {held.name} since {stored_calendar().spelt(held.until)}.")
        _check_end(held, start)
        moves.take(name, start, None)
        held.until = start
        held.save()
        player.tenures.create(name=name, key=caseless(name), since=start)
    return moves.finish(actor, "wizard.renamed", f"Renamed {what}", summary, reason)


@change
def correct_rename(
    actor: Actor, player: Player, *, rename: Tenure, name: str, day: dt.date, time: dt.time | None = None, reason: str
) -> WizardOutcome:
    """Games and MP come out as if `rename` had always had this name and this start."""
    old, was = _before(player, rename)
    name, start = _checked_name(name), _checked_start(day, time)
    wrong, moves = described(rename), _GameMoves(player)
    if (name, start) == (rename.name, was):
        raise Refusal("That is what is recorded already, so there is nothing to correct.")
    if caseless(name) == old.key:
        raise Refusal(f"{old.name} is the name that they had before. If it never changed, use Undo the last rename.")
    if rename.until and (following := rename.next) and (start > rename.until or caseless(name) == following.key):
        raise Refusal(f"That does not fit their next rename, {described(following)}. Correct or undo that first.")
    _check_end(old, start)
    same_name = caseless(name) == rename.key
    if same_name and (first := _times_played(player, was, start).first()):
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
    return moves.finish(actor, "wizard.rename-corrected", f"Corrected {what}", f"This corrects {what}.", reason)


@change
def undo_rename(actor: Actor, player: Player, *, rename: Tenure, reason: str) -> WizardOutcome:
    """Games and MP come out as if `rename`, their last, had never been entered."""
    (old, was), moves = _before(player, rename), _GameMoves(player)
    if following := rename.next:
        raise Refusal(f"They have been renamed again: {described(following)}. Undo that first.")
    what = f"the rename of {described(rename)}"
    rename.delete()
    moves.give_up(rename.name, was, None)
    moves.take(old.name, was, None)
    old.until = None
    old.save()
    return moves.finish(actor, "wizard.rename-undone", f"Undid {what}", f"This undoes {what}.", reason)


def _before(player: Player, rename: Tenure) -> tuple[Tenure, dt.datetime]:
    """The old name, and when it ended."""
    if rename.player_id != player.pk or not (old := rename.previous) or not rename.since:
        raise Refusal(f"That is not a rename of {player}.")
    return old, rename.since


def _checked_name(name: str) -> str:
    name = clean(name)
    if not 0 < len(name) <= limits.TEXT_LENGTH:
        raise Refusal(f"The new name must have from 1 to {limits.TEXT_LENGTH} characters.")
    return name


def _checked_start(day: dt.date, time: dt.time | None) -> dt.datetime:
    if not dates.EARLIEST <= day < dates.LATEST or (start := stored_calendar().moment(day, time)) > clock.now():
        raise Refusal("A rename is entered once its day and time have come. Please check the date.")
    return start


def _check_end(held: Tenure, end: dt.datetime) -> None:
    """Refuses to end a tenure before its start, or before its last game."""
    if held.since and end < held.since:
        raise Refusal(f"This player took the name {held.name} only on {stored_calendar().spelt(held.since)}.")
    if last := _times_played(held.player, end, held.until).last():
        raise Refusal(
            f"{held.name} has played under that name since then, last on {in_utc(last)}. "
            "Give a later day, or a time of day after that game."
        )


def _seats_of(player: Player, since: dt.datetime | None, until: dt.datetime | None) -> QuerySet[Seat]:
    seats = player.seats.filter(game__played_at__gte=since) if since else player.seats.all()
    return seats.filter(game__played_at__lt=until) if until else seats


def _times_played(player: Player, since: dt.datetime | None, until: dt.datetime | None) -> QuerySet[Seat, dt.datetime]:
    """When they played the games that count, earliest first."""
    counted = _seats_of(player, since, until).exclude(counts=Seat.Counts.NOT)
    return counted.order_by("game__played_at").values_list("game__played_at", flat=True)


def _tenures(name: str) -> QuerySet[Tenure]:
    return really_held().filter(key=caseless(name))


def _others_holding(player: Player, name: str, since: dt.datetime, until: dt.datetime | None) -> list[Tenure]:
    held = _tenures(name).filter(Q(until=None) | Q(until__gt=since)).exclude(player=player)
    return list((held.filter(Q(since=None) | Q(since__lt=until)) if until else held).order_by("pk"))


class _GameMoves:
    """The games that one player gains and loses with their names. Only inside a change; `finish` ends it."""

    def __init__(self, player: Player) -> None:
        self.player, self._baseline = player, Baseline()
        self._notes: list[str] = []
        self._months: set[dt.date] = set()
        self._labels: dict[int, str] = {}  # tell the other records from this player in the preview

    def take(self, name: str, since: dt.datetime, until: dt.datetime | None) -> None:
        """Takes a name's games, only from a record that was made for this player before we knew of the name."""
        for held in _others_holding(self.player, name, since, until):
            other, opening = held.player, held.player.opening_balance()
            if held.previous:
                raise Refusal(_renamed(held.previous, held))
            if first := _times_played(other, None, since).first():
                raise Refusal(
                    f"{held.name} played before then, first on {in_utc(first)}, {_MERGES} "
                    "If that game was this player's too, the rename is from that time or earlier."
                )
            balance = opening.mp if opening else 0
            outlasts = until and (held.until is None or held.until > until)
            if outlasts and (held.next or balance or _times_played(other, until, None).exists()):
                self._gain(held, _seats_of(other, None, until), "which keeps its later games")
                held.since = until
                held.save()
            elif held.next:
                raise Refusal(_renamed(held, held.next))
            elif balance:
                raise Refusal(
                    f"{other} has an opening balance, {_MERGES} If the balance is this player's, correct it to 0 "
                    "first, and take it over again afterwards."
                )
            else:
                self._gain(held, other.seats.all(), "which leaves the lists")
                held.delete()

    def give_up(self, name: str, since: dt.datetime, until: dt.datetime | None) -> None:
        """Passes a name's games to whoever would have had it all along, had this player not been given it."""
        seats, receiver = _seats_of(self.player, since, until), _extend_neighbour(name, since, until)
        if count := _times_played(self.player, since, until).count():
            whom = "The other player" if receiver else "A new player"
            self._notes.append(f"{whom} called {name} gets the {number_of(count, 'game')} of that name.")
            receiver = receiver or holders([(name, since)])[0].player
            if (opening := self.player.opening_balance()) and opening.mp:
                self._notes.append(f"The opening balance of {opening.mp:,} MP does not go with them.")
        if receiver:
            self._move(seats, self.player, receiver)

    def finish(self, actor: Actor, verb: str, what: str, summary: str, reason: str) -> WizardOutcome:
        """Gives the player their latest name, closes again the closed months whose games have moved, and logs it."""
        self.player.name = self.player.tenures.latest("pk").name
        self.player.save()
        self._notes += months.close_again(actor, self._months, reason)
        notes = " ".join(self._notes)
        log(actor, verb, self.player, f"{what}. {notes}" if notes else what, reason)
        return self._baseline.outcome(f"{summary} {notes}".strip(), self._labels)

    def _gain(self, held: Tenure, seats: QuerySet[Seat], fate: str) -> None:
        games = number_of(seats.exclude(counts=Seat.Counts.NOT).count(), "game")
        self._notes.append(f"They get {games} from the other record called {held.name}, {fate}.")
        self._labels[held.player_id] = f"{held.player} (the other record)"
        self._move(seats, held.player, self.player)

    def _move(self, seats: QuerySet[Seat], giver: Player, taker: Player) -> None:
        # Void games too: what they were paid stands until their month is closed again.
        regular = set(seats.filter(game__kind="regular").values_list("month", flat=True).distinct())
        for month in filter(before_cut_off, regular):
            if any(mp for (player, _), mp in months.awarded(month).items() if player == giver.pk):
                raise Refusal(
                    f"{giver} has MP for a month before the opening balances' cut-off, and those cannot be changed."
                )
        self._months |= regular
        seats.update(player=taker)


def _renamed(old: Tenure, new: Tenure) -> str:
    assert new.since
    return (
        f"Another player was renamed from {old.name} to {new.name} on {stored_calendar().spelt(new.since)}, {_MERGES} "
        "If that rename is wrong, correct or undo it first."
    )


def _extend_neighbour(name: str, since: dt.datetime, until: dt.datetime | None) -> Player | None:
    """Gives the span to one who holds the name up to it, or from it on, by no rename of their own."""
    if (held := _tenures(name).filter(until=since).first()) and not held.next:
        held.until = until
    elif until and (held := _tenures(name).filter(since=until).first()) and not held.previous:
        held.since = since
    else:
        return None
    held.save()
    return held.player
