"""Undoing an upload, and voiding many games at once. Closed months are closed again in the same change."""

import datetime as dt
from collections.abc import Sequence

from django.db.models import Exists, F, OuterRef, Sum

from registry.core import bulk, clock
from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.scoring.dates import spelt
from registry.scoring.members import caseless
from registry.templatetags.words import number_of
from titles.wizard import months
from titles.wizard.models import Award, Game, Player, Seat, Tenure, Upload, really_held, stored_calendar
from titles.wizard.outcomes import Baseline, WizardOutcome

Status = Game.Status
_NAMES_SHOWN = 20


@change
def undo_upload(actor: Actor, upload: Upload, *, reason: str) -> WizardOutcome:
    """Takes back its games, so that they can be sent again. One that was voided or corrected since stays so."""
    if upload.undone_at:
        raise Refusal("This upload has been undone already.")
    baseline, kept = Baseline(), upload.games.filter(status__in=(Status.VOID, Status.REPLACED)).count()
    games = list(upload.games.filter(status=Status.COUNTS).values_list("pk", flat=True))
    summary = _set_aside(actor, games, Status.TAKEN_BACK, reason)
    if kept:
        summary += f" Voided or corrected since, and left so: {number_of(kept, 'game')}."
    upload.undone_at = clock.now()
    upload.save()
    log(actor, "wizard.upload-undone", upload, f"Undid Wizard upload {upload.pk}. {summary}", reason)
    return baseline.outcome(summary)


def played_between(first_day: dt.date, last_day: dt.date, name: str, states: Sequence[str]) -> list[int]:
    """The games of these days, in the months' time zone, or only those that were played under a user name."""
    calendar = stored_calendar()
    start, end = calendar.moment(first_day, None), calendar.moment(last_day + dt.timedelta(days=1), None)
    games = Game.objects.filter(played_at__gte=start, played_at__lt=end, status__in=states).values_list("pk", flat=True)
    if not name:
        return list(games)
    # Not a join, which takes PostgreSQL minutes until it has statistics of a fresh upload.
    theirs = set[int]()
    for held in really_held().filter(key=caseless(name)):
        played = set(Seat.objects.filter(player=held.player_id).values_list("game", flat=True))
        theirs |= played.intersection(games.filter(played_at__gte=held.since or start, played_at__lt=held.until or end))
    return sorted(theirs)


@change
def void_games(
    actor: Actor, *, first_day: dt.date, last_day: dt.date, name: str = "", send_again: bool = False, reason: str
) -> WizardOutcome:
    """With `send_again`, the games are taken back as an upload's are, with every version of each."""
    which = f"from {spelt(first_day)} to {spelt(last_day)}" + (f" under the name {name}" if name else "")
    baseline, states = Baseline(), (Status.COUNTS, Status.VOID) if send_again else (Status.COUNTS,)
    if not (games := played_between(first_day, last_day, name, states)):
        raise Refusal(f"No game that counts was played {which}.")
    summary = _set_aside(actor, games, Status.TAKEN_BACK if send_again else Status.VOID, reason)
    log(actor, "wizard.games-voided", None, f"Voided the Wizard games {which}. {summary}", reason)
    return baseline.outcome(summary)


def _set_aside(actor: Actor, games: Sequence[int], status: Game.Status, reason: str) -> str:
    """Stops the games from counting, and says what followed."""
    changed, players = set[dt.date](), set[int]()
    for some in bulk.chunks(games):
        found = Game.objects.filter(pk__in=some)
        changed.update(month for month, kind in found.values_list("month", "kind") if kind == "regular")
        if status == Status.TAKEN_BACK:  # with the versions before a correction, or a file of those would be skipped
            found = Game.objects.filter(key__in=list(found.values_list("key", flat=True)))
        seats = Seat.objects.filter(game__in=list(found.values_list("pk", flat=True)))
        players.update(seats.values_list("player", flat=True))
        seats.update(counts=Seat.Counts.NOT)
        found.update(status=status)
    notes = [f"Games {'voided' if status == Status.VOID else 'taken back'}: {len(games):,}."]
    notes += months.close_again(actor, changed, reason)
    if freed := _free_names(players):
        more = f" and {len(freed) - _NAMES_SHOWN:,} more" if len(freed) > _NAMES_SHOWN else ""
        notes.append(f"Players who have nothing left, and leave the lists: {', '.join(freed[:_NAMES_SHOWN])}{more}.")
    return " ".join(notes)


def _free_names(players: set[int]) -> list[str]:
    """Frees the names of those who have no game, MP, opening balance or rename, so that a rename can take one."""
    names, them = list[str](), OuterRef("pk")
    played = Seat.objects.filter(player=them).exclude(game__status=Status.TAKEN_BACK)
    opened = Award.objects.filter(player=them, table=Award.OPENING)
    renamed = Tenure.objects.filter(player=them, player__tenures__pk__gt=F("pk"))
    for some in bulk.chunks(players):
        bare = Player.objects.filter(~Exists(played), ~Exists(opened), ~Exists(renamed), pk__in=some)
        found = dict(bare.alias(mp=Sum("awards__mp", default=0)).filter(mp=0).values_list("pk", "name"))
        Tenure.objects.filter(player__in=found).delete()
        names += found.values()
    return sorted(names, key=caseless)
