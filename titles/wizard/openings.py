"""Opening balances: taking them over, and correcting one or its cut-off.

A correction adds awards and changes none, so that everything comes out as if it had been right from the start.
"""

import datetime as dt
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from django.db.models import Min, Sum

from registry.core import bulk, clock, progress
from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.formats import cells
from registry.formats.rows.fixed_columns import FixedColumns
from registry.intake.plain_tables import amount, read_plain_table
from registry.scoring import limits
from registry.scoring.findings import Report, errors
from registry.scoring.members import caseless
from registry.scoring.points import POINT
from registry.scoring.text import quoted
from registry.templatetags.words import number_of
from titles.wizard import months
from titles.wizard.games_table import note_doubtful_name, user_name
from titles.wizard.models import (
    Award,
    Month,
    Player,
    cut_offs,
    latest_cut_off,
    latest_openings,
    monthly_awards,
    running_month,
)
from titles.wizard.names import holders
from titles.wizard.outcomes import Baseline, WizardOutcome
from titles.wizard.rules import listed

COLUMNS = FixedColumns(
    {"player": "player username name", "master_points": "masterpoints mp points balance", "level": "level"},
    needed=("player", "master_points"),
)
_COUNTS_TWICE = (
    " MP that were awarded here would count twice. If the cut-off is right, take them back first: in Wizard settings, "
    "switch awards off for those months, then close each of them again."
)
_SAME = "That is what is recorded already, so there is nothing to correct."


class _Balance(NamedTuple):
    """A row of the file."""

    where: str
    name: str
    mp: int


@change
def take_over(actor: Actor, *, data: bytes, cut_off: dt.date, reason: str) -> WizardOutcome:
    """Opens balances that hold all MP for the months before `cut_off`. The file's names are those held today."""
    _check_cut_off(cut_off)
    now, report, baseline = clock.now(), Report(), Baseline()
    rows = _without_total(_read(data, report), report)
    _warn_of_another(cut_off, report)
    players = [held.player_id for held in holders((row.name, now) for row in rows)]
    balances = dict(zip(players, rows, strict=True))
    _check_players(balances, cut_off, report)
    if (faults := errors(report.findings)) or not rows:
        advice = _COUNTS_TWICE if any(fault.code == "counts-twice" for fault in faults) else ""
        raise Refusal(f"Nothing was taken over: the file has errors, or no balances.{advice}", faults)
    months.post({(player, cut_off, Award.OPENING): row.mp for player, row in balances.items()})
    what = f"Took over {number_of(len(rows), 'Wizard opening balance')}, for the months before {cut_off:%B %Y}"
    log(actor, "wizard.taken-over", None, what, reason)
    notes = [f"Warning, {finding}" if finding.where else str(finding) for finding in report.findings]
    return baseline.outcome(" ".join([f"Opening balances: {len(rows):,}.", *notes]))


def _check_cut_off(cut_off: dt.date) -> None:
    if cut_off > running_month():
        raise Refusal("The cut-off month cannot be in the future.")


def _check_players(balances: dict[int, _Balance], cut_off: dt.date, report: Report) -> None:
    """Reports each player who has an opening balance already, or MP awarded here for a month before the cut-off."""
    opened = set(Award.objects.filter(table=Award.OPENING).values_list("player", flat=True))
    earned = dict(monthly_awards().filter(month__lt=cut_off).values_list("player").annotate(Sum("mp")))
    for player, (where, name, _) in balances.items():
        if player in opened:
            message = f"{name} already has an opening balance. If it is wrong, use Correct the opening balance."
            report.error("opened-before", message, where)
        elif earned.get(player):
            report.error("counts-twice", f"{name} has been awarded MP here for a month before the cut-off.", where)


def _warn_of_another(cut_off: dt.date, report: Report) -> None:
    """Warns of a cut-off that differs from the latest, which binds everyone."""
    if (first := latest_cut_off()) and first != cut_off:
        effect = (
            "nobody's MP for the months between can be awarded or corrected"
            if cut_off > first
            else "these players get nothing for the months between"
        )
        report.warning("cut-off-differs", f"Take care: the cut-off so far is {first:%B %Y}. With this one, {effect}.")


def _without_total(rows: list[_Balance], report: Report) -> list[_Balance]:
    """The rows without a spreadsheet's row of totals, which would pass for the best player."""
    players, everything = [], sum(row.mp for row in rows)
    for row in rows:
        if 2 * row.mp == everything and cells.TOTAL.fullmatch(row.name):
            report.warning("row-ignored", "This row is the sum of the others, so it is left out.", row.where)
        else:
            players.append(row)
    return players


def _whole_mp(cell: str) -> int:
    with suppress(cells.BadCell):  # its advice is for bridge, where points have decimals
        mp, part = divmod(amount(cell), POINT)
        if not part:
            return mp
    advice = "Write MP as a whole number in digits only, such as 1490."
    raise cells.BadCell("points-invalid", f"We cannot take {quoted(cell)} as a balance. {advice}")


def _read(data: bytes, report: Report) -> list[_Balance]:
    rows, doubtful = [], set[str]()
    seen: dict[str, str] = {}
    table = read_plain_table(data, COLUMNS, report)
    for where, row in progress.through(table, "Checking the balances"):
        try:
            name, mp = user_name(row["player"]), _whole_mp(row["master_points"])
            note_doubtful_name(name, where, doubtful, report)
            if not 0 < len(name) <= limits.TEXT_LENGTH:
                raise cells.BadCell("row-invalid", f"A row needs a user name of up to {limits.TEXT_LENGTH} characters.")
            if seen.setdefault(caseless(name), where) != where:
                raise cells.BadCell("player-twice", f"{name} is also at {seen[caseless(name)]}.")
        except cells.BadCell as fault:
            report.error(fault.code, str(fault), where)
        else:
            rows.append(_Balance(where, name, mp))
    return rows


@change
def correct_opening(actor: Actor, player: Player, *, mp: int, cut_off: dt.date, reason: str) -> WizardOutcome:
    if (old := player.opening_balance()) is None:
        raise Refusal(f"{player} has no opening balance. Use Take over opening balances to give them one.")
    if mp < 0:
        raise Refusal("A balance cannot be less than 0.")
    if old == (mp, cut_off):
        raise Refusal(_SAME)
    parts = []
    if mp != old.mp:
        parts.append(f"from {old.mp:,} to {mp:,} MP")
    if cut_off != old.cut_off:
        parts.append(f"from the cut-off {old.cut_off:%B %Y} to {cut_off:%B %Y}")
    what = f"the opening balance of {player} {', and '.join(parts)}"
    outcome = _amend(actor, what, {player.pk: mp - old.mp}, cut_off, reason)
    log(actor, "wizard.opening-corrected", player, f"Corrected {what}", reason)
    return outcome


@change
def correct_cut_off(actor: Actor, *, wrong: dt.date, cut_off: dt.date, reason: str) -> WizardOutcome:
    """Gives `cut_off` to every balance that has the cut-off `wrong`."""
    players = list(latest_openings().filter(month=wrong).values_list("player_id", flat=True))
    if not players:
        raise Refusal(f"No opening balance has the cut-off {wrong:%B %Y}.")
    if wrong == cut_off:
        raise Refusal(_SAME)
    what = f"the cut-off of {number_of(len(players), 'Wizard opening balance')} from {wrong:%B %Y} to {cut_off:%B %Y}"
    outcome = _amend(actor, what, dict.fromkeys(players, 0), cut_off, reason)
    log(actor, "wizard.cut-off-corrected", None, f"Corrected {what}", reason)
    return outcome


def _amend(actor: Actor, what: str, differences: dict[int, int], cut_off: dt.date, reason: str) -> WizardOutcome:
    """Adds each player's difference and gives them the cut-off, then works out again the months that this affects."""
    _check_cut_off(cut_off)
    baseline, old = Baseline(), latest_cut_off() or cut_off
    months.post({(player, cut_off, Award.AMENDED): mp for player, mp in differences.items()})
    new, covered = latest_cut_off() or cut_off, _covered(set(differences), old, cut_off)
    months.post({key: -mp for key, mp in covered.items()})

    between = Month.objects.filter(first_day__gte=min(old, new), first_day__lt=max(old, new))
    affected = sorted({*between.values_list("first_day", flat=True), *(month for _, month, _ in covered)})
    for month in affected:
        months.close_month(actor, month, reason=reason)

    notes = [f"This changes {what}."]
    if affected:
        notes.append(f"Months worked out again: {listed(affected)}.")
    if bare := {player for player, _, _ in covered} - set(latest_openings().values_list("player_id", flat=True)):
        notes.append(
            f"Take care: this takes MP from {number_of(len(bare), 'player')} without an opening balance. "
            "If the earlier records hold those MP, take over their balances too."
        )
    if cut_offs().count() > 1:
        notes.append(
            "Take care: the balances have different cut-offs, and nothing more is awarded to anyone for the months "
            f"before the latest, {new:%B %Y}."
        )
    return baseline.outcome(" ".join(notes))


def _covered(players: set[int], old: dt.date, cut_off: dt.date) -> dict[months.AwardKey, int]:
    """The MP, by player, month and table, that would not be there had `players` always had this cut-off.

    Their own would count twice. Others keep what they had been awarded before those balances were taken over.
    """
    opened = Award.objects.filter(table=Award.OPENING)
    first = min(opened.filter(player__in=chunk).aggregate(first=Min("pk"))["first"] for chunk in bulk.chunks(players))
    found = Counter[months.AwardKey]()
    earlier = monthly_awards().filter(month__lt=cut_off)
    for pk, player, month, table, mp in earlier.values_list("pk", "player_id", "month", "table", "mp"):
        if player in players or (month >= old and pk > first):
            found[player, month, table] += mp
    # Less than nothing is an award that staff have taken back since, and it stays taken back.
    return {key: mp for key, mp in found.items() if mp > 0}
