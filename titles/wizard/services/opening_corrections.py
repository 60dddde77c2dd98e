"""A wrong opening balance or cut-off is put right by further awards, as if it had been right from the start."""

import datetime as dt
from collections import Counter

from django.db.models import Min

from registry.core import bulk, clock
from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.templatetags.words import number_of
from titles.wizard import models
from titles.wizard.balances import cut_offs, opening_of
from titles.wizard.calendar import listed
from titles.wizard.models import Award, Month, Player, latest_openings, running_month
from titles.wizard.services import months

_COLUMNS = ("player_id", "month", "table", "mp", "recorded_at")
_SAME = "That is what is recorded already, so there is nothing to correct."


@change
def correct_opening(actor: Actor, player: Player, *, mp: int, cut_off: dt.date, reason: str) -> months.Closed:
    if (old := opening_of(player)) is None:
        raise Refusal(f"{player} has no opening balance. Use Take over opening balances to give them one.")
    if mp < 0:
        raise Refusal("A balance cannot be less than 0.")
    if old == (mp, cut_off):
        raise Refusal(_SAME)
    parts = [f"from {old.mp:,} to {mp:,} MP"] * (mp != old.mp)
    parts += [f"from the cut-off {old.month:%B %Y} to {cut_off:%B %Y}"] * (cut_off != old.month)
    what = f"the opening balance of {player} {', and '.join(parts)}"
    notes, changes = _amend(actor, {player.pk: mp - old.mp}, cut_off, reason)
    log(actor, "wizard.opening-corrected", player, f"Corrected {what}", reason)
    return months.Closed(" ".join([f"This changes {what}.", *notes]), changes)


@change
def correct_cut_off(actor: Actor, *, wrong: dt.date, cut_off: dt.date, reason: str) -> months.Closed:
    """For every balance that has the cut-off `wrong`."""
    players = list(latest_openings().filter(month=wrong).values_list("player_id", flat=True))
    if not players:
        raise Refusal(f"No opening balance has the cut-off {wrong:%B %Y}.")
    if wrong == cut_off:
        raise Refusal(_SAME)
    what = f"the cut-off of {number_of(len(players), 'Wizard opening balance')} from {wrong:%B %Y} to {cut_off:%B %Y}"
    notes, changes = _amend(actor, dict.fromkeys(players, 0), cut_off, reason)
    log(actor, "wizard.cut-off-corrected", None, f"Corrected {what}", reason)
    return months.Closed(" ".join([f"This changes {what}.", *notes]), changes)


def _amend(
    actor: Actor, differences: dict[int, int], cut_off: dt.date, reason: str
) -> tuple[list[str], list[months.Change]]:
    if cut_off > running_month():
        raise Refusal("The cut-off month cannot be in the future.")
    now, last, old = clock.now(), months.last_award(), models.cut_off() or cut_off
    bulk.insert(Award, _COLUMNS, [(player, cut_off, Award.AMENDED, mp, now) for player, mp in differences.items()])
    new, covered = models.cut_off() or cut_off, _covered(set(differences), old, cut_off)
    bulk.insert(Award, _COLUMNS, [(*key, -mp, now) for key, mp in covered.items()])

    between = Month.objects.filter(first_day__gte=min(old, new), first_day__lt=max(old, new))
    affected = sorted({*between.values_list("first_day", flat=True), *(month for _, month, _ in covered)})
    for month in affected:
        months.close_month(actor, month, reason=reason)

    notes = [f"Months worked out again: {listed(affected)}."] * bool(affected)
    if bare := {player for player, _, _ in covered} - set(latest_openings().values_list("player_id", flat=True)):
        notes.append(
            f"Take care: this takes MP from {number_of(len(bare), 'player')} without an opening balance. "
            "If the earlier records hold those MP, take over their balances too."
        )
    if len(cut_offs()) > 1:
        notes.append(
            "Take care: the balances have different cut-offs, and nothing more is awarded to anyone for the months "
            f"before the latest, {new:%B %Y}."
        )
    return notes, months.changes_since(last)


def _covered(players: set[int], old: dt.date, cut_off: dt.date) -> dict[tuple[int, dt.date, str], int]:
    """The MP, by player, month and table, that would not be there had `players` always had this cut-off.

    Their own would count twice. Others keep what they had been awarded before those balances were taken over.
    """
    opened = Award.objects.filter(table=Award.OPENING)
    first = min(opened.filter(player__in=chunk).aggregate(first=Min("pk"))["first"] for chunk in bulk.chunks(players))
    found = Counter[tuple[int, dt.date, str]]()
    earlier = Award.objects.filter(month__lt=cut_off).exclude(table__in=Award.OPENINGS)
    for pk, player, month, table, mp in earlier.values_list("pk", "player_id", "month", "table", "mp"):
        if player in players or (month >= old and pk > first):
            found[player, month, table] += mp
    # Less than nothing is an award that staff have taken back since, and it stays taken back.
    return {key: mp for key, mp in found.items() if mp > 0}
