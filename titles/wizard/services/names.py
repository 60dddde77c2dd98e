"""User names. MP stay with the player through a rename, and nothing here moves them to another."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable

from django.db.models import Q, QuerySet

from registry.core import bulk, clock, limits
from registry.core.changes import Actor, change, log, need_reason
from registry.core.refusal import Refusal
from registry.scoring import dates
from registry.scoring.members import caseless
from registry.scoring.text import clean
from titles.wizard.models import Award, Month, Player, Seat, Tenure, calendar, cut_off
from titles.wizard.services import months

_NEVER, _EVER = dt.datetime.min.replace(tzinfo=dt.UTC), dt.datetime.max.replace(tzinfo=dt.UTC)
Span = tuple[dt.datetime, dt.datetime, int]


def holders(wanted: Iterable[tuple[str, dt.datetime]]) -> list[int]:
    """Who held each name at each moment. A name that nobody held then gets a newcomer. Only inside a change."""
    keyed = [(caseless(name), name, moment) for name, moment in wanted]
    spans: dict[str, list[Span]] = defaultdict(list)
    for keys in bulk.chunks({key for key, _, _ in keyed}):
        for key, since, until, player in Tenure.objects.filter(key__in=keys).values_list(
            "key", "since", "until", "player_id"
        ):
            spans[key].append((since or _NEVER, until or _EVER, player))
    found: list[int] = []
    newcomers: list[tuple[str, str, dt.datetime | None, dt.datetime | None]] = []
    for key, name, moment in keyed:
        holder = next((player for since, until, player in spans[key] if since <= moment < until), None)
        if holder is None:
            since = max((until for _, until, _ in spans[key] if until <= moment), default=_NEVER)
            until = min((start for start, _, _ in spans[key] if start > moment), default=_EVER)
            holder = -len(newcomers) - 1  # stands for a key that is not made yet
            spans[key].append((since, until, holder))
            newcomers.append((name, key, None if since == _NEVER else since, None if until == _EVER else until))
        found.append(holder)
    new_ids = bulk.next_ids(Player, len(newcomers))
    numbered = [(pk, *newcomer) for pk, newcomer in zip(new_ids, newcomers, strict=True)]
    bulk.insert(Player, ("id", "name"), [row[:2] for row in numbered])
    bulk.insert(Tenure, ("player_id", "name", "key", "since", "until"), numbered)
    return [holder if holder > 0 else new_ids[-holder - 1] for holder in found]


def holder_of(name: str) -> Player:
    tenure = Tenure.objects.filter(key=caseless(clean(name)), until=None).first()
    if tenure is None:
        raise Refusal(f"Nobody holds the name {name}.")
    return tenure.player


@change
def rename(
    actor: Actor, player: Player, *, name: str, day: dt.date, take_over: bool = False, reason: str = ""
) -> list[months.Change]:
    """With `take_over`, games already recorded under the new name become the player's. Returns whose MP change."""
    name, held = clean(name), player.tenures.filter(until=None).first()
    if held is None:
        raise Refusal("This player no longer holds a name.")
    if not name or len(name) > limits.TEXT_LENGTH or name == held.name:
        raise Refusal(f"The new name must differ from the old, and have up to {limits.TEXT_LENGTH} characters.")
    if day < dates.EARLIEST or day > clock.today() + dt.timedelta(days=1) or calendar().midnight(day) > clock.now():
        raise Refusal("A rename is entered once its day has come. Please check the date.")
    what, changes = f"Renamed {held.name} to {name} from {dates.spelt(day)}", []
    if caseless(name) == held.key:
        held.name = name
        held.save()
    else:
        changes = _hand_over(actor, held, name, calendar().midnight(day), take_over, reason)
    player.name = name
    player.save()
    log(actor, "wizard.renamed", player, what, reason)
    return changes


def _hand_over(
    actor: Actor, held: Tenure, name: str, start: dt.datetime, take_over: bool, reason: str
) -> list[months.Change]:
    player, changes = held.player, []
    others = list(Tenure.objects.filter(Q(until=None) | Q(until__gt=start), key=caseless(name)))
    if others and not take_over:
        raise Refusal(f"Someone holds the name {name}, so it cannot be taken.", code="name-held")
    if held.since and start < held.since:
        raise Refusal(f"This player took the name {held.name} only after that day.")
    if _played(player).filter(game__played_at__gte=start).exists():
        raise Refusal(f"{held.name} has played under that name since that day. Please check the date.")
    if others:
        changes = _take_over(actor, player, others, start, reason)
    held.until = start
    held.save()
    player.tenures.create(name=name, key=caseless(name), since=start)
    return changes


def _played(player: Player) -> QuerySet[Seat]:
    return player.seats.exclude(counts=Seat.Counts.NOT)


def _take_over(
    actor: Actor, player: Player, others: list[Tenure], start: dt.datetime, reason: str
) -> list[months.Change]:
    """Only for a "newcomer" who is in truth this player, seen under the new name before we knew of it."""
    need_reason(reason)
    other = others[0].player
    has_past = other.tenures.count() > 1 or other.awards.filter(table=Award.OPENING).exists()
    if len(others) > 1 or others[0].until or has_past or _played(other).filter(game__played_at__lt=start).exists():
        raise Refusal(
            f"{other} has a record from before that day, so this would merge two players. That is not allowed."
        )
    if (first := cut_off()) and other.pk in months.paid_before(first):
        raise Refusal(f"{other} has MP for a month before the opening balances' cut-off, and those cannot be changed.")
    affected = set(other.seats.values_list("month", flat=True).distinct())
    other.seats.update(player=player)
    other.tenures.all().delete()
    months.touch(affected)
    closed = Month.objects.filter(first_day__in=affected, closed_at__isnull=False).order_by("first_day")
    return [c for month in list(closed) for c in months.close_month(actor, month.first_day, reason=reason).changes]
