"""When a name changes hands, its games follow: a game belongs to whoever held the name when it was played."""

import datetime as dt

from django.db.models import Q, QuerySet

from registry.core.changes import Actor
from registry.core.refusal import Refusal
from registry.scoring.members import caseless
from registry.templatetags.words import number_of
from titles.wizard.balances import opening_of
from titles.wizard.calendar import in_utc, listed
from titles.wizard.models import Month, Player, Seat, Tenure, before_cut_off, calendar, really_held
from titles.wizard.services import months
from titles.wizard.services.newcomers import holders

_MERGES = "so this would merge two players. That is not allowed."


def seats_of(player: Player, since: dt.datetime | None, until: dt.datetime | None) -> QuerySet[Seat]:
    seats = player.seats.filter(game__played_at__gte=since) if since else player.seats.all()
    return seats.filter(game__played_at__lt=until) if until else seats


def times_played(player: Player, since: dt.datetime | None, until: dt.datetime | None) -> QuerySet[Seat, dt.datetime]:
    """Of the games that count, earliest first."""
    counted = seats_of(player, since, until).exclude(counts=Seat.Counts.NOT)
    return counted.order_by("game__played_at").values_list("game__played_at", flat=True)


def _tenures(name: str) -> QuerySet[Tenure]:
    return really_held().filter(key=caseless(name))


def others_holding(player: Player, name: str, since: dt.datetime, until: dt.datetime | None) -> list[Tenure]:
    held = _tenures(name).filter(Q(until=None) | Q(until__gt=since)).exclude(player=player)
    return list((held.filter(Q(since=None) | Q(since__lt=until)) if until else held).order_by("pk"))


class Moves:
    """The games that one player gains and loses with their names. Only inside a change, and `settle` ends it."""

    def __init__(self, player: Player) -> None:
        self.player = player
        self._notes: list[str] = []
        self._months: set[dt.date] = set()
        self._labels: dict[int, str] = {}

    def take(self, name: str, since: dt.datetime, until: dt.datetime | None) -> None:
        """Only from a "newcomer" who is in truth this player, seen under a name before we knew that it was theirs."""
        for held in others_holding(self.player, name, since, until):
            other, opening = held.player, opening_of(held.player)
            if held.previous:
                raise Refusal(_renamed(held.previous, held))
            if first := times_played(other, None, since).first():
                raise Refusal(
                    f"{held.name} played before then, first on {in_utc(first)}, {_MERGES} "
                    "If that game was this player's too, the rename is from that time or earlier."
                )
            balance = opening.mp if opening else 0
            outlasts = until and (held.until is None or held.until > until)
            if outlasts and (held.next or balance or times_played(other, until, None).exists()):
                self._gain(held, seats_of(other, None, until), "which keeps its later games")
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
        """To whoever would have had the name all along, had this player not been given it."""
        seats, heir = seats_of(self.player, since, until), _extend_neighbour(name, since, until)
        if count := times_played(self.player, since, until).count():
            whom = "the other player" if heir else "a new player"
            self._notes.append(f"{whom.capitalize()} called {name} gets the {number_of(count, 'game')} of that name.")
            heir = heir or _newcomer(name, since)
            if (opening := opening_of(self.player)) and opening.mp:
                self._notes.append(f"The opening balance of {opening.mp:,} MP does not go with them.")
        if heir:
            self._move(seats, self.player, heir)

    def settle(self, actor: Actor, reason: str) -> months.Closed:
        """Closes again the closed months whose games have moved."""
        last = months.last_award()
        months.touch(self._months)
        closed = Month.objects.filter(first_day__in=self._months, closed_at__isnull=False).order_by("first_day")
        if again := [month.first_day for month in closed]:
            self._notes.append(f"Months worked out again: {listed(again)}.")
        for month in again:
            months.close_month(actor, month, reason=reason)
        return months.Closed(" ".join(self._notes), months.changes_since(last, self._labels))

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
        f"Another player was renamed from {old.name} to {new.name} on {calendar().spelt(new.since)}, {_MERGES} "
        "If that rename is wrong, correct or undo it first."
    )


def _extend_neighbour(name: str, since: dt.datetime, until: dt.datetime | None) -> Player | None:
    """One who holds the name up to this span, or from it on, by no rename of their own."""
    if (held := _tenures(name).filter(until=since).first()) and not held.next:
        held.until = until
    elif until and (held := _tenures(name).filter(since=until).first()) and not held.previous:
        held.since = since
    else:
        return None
    held.save()
    return held.player


def _newcomer(name: str, moment: dt.datetime) -> Player:
    return Player.objects.get(pk=holders([(name, moment)])[0])
