import datetime as dt
from contextlib import suppress

from registry.core import bulk, clock, progress
from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.formats import cells
from registry.formats.rows.fixed_columns import Columns
from registry.intake.plain_tables import amount, read_plain_table
from registry.scoring import limits
from registry.scoring.findings import Report, errors
from registry.scoring.members import caseless
from registry.scoring.points import POINT
from registry.scoring.text import quoted
from registry.templatetags.words import number_of
from titles.wizard import models
from titles.wizard.models import Award, running_month
from titles.wizard.services import months, newcomers

COLUMNS = Columns(
    {"player": "player username name", "master_points": "masterpoints mp points balance", "level": "level"},
    needed=("player", "master_points"),
)
_COUNTS_TWICE = (
    " MP that were awarded here would count twice. If the cut-off is right, take them back first: in Wizard settings, "
    "switch awards off for those months, then close each of them again."
)


@change
def take_over(actor: Actor, *, data: bytes, cut_off: dt.date, reason: str) -> months.Closed:
    """The balances hold all MP for the months before `cut_off`. The names are those held today."""
    now, report = clock.now(), Report()
    if cut_off > running_month():
        raise Refusal("The cut-off month cannot be in the future.")
    rows = _without_total(_read(data, report), report)
    _warn_of_another(cut_off, report)
    players = newcomers.holders((name, now) for _, name, _ in rows)
    opened = set(Award.objects.filter(table=Award.OPENING).values_list("player_id", flat=True))
    earned = months.paid_before(cut_off)
    for player, (where, name, _) in zip(players, rows, strict=True):
        if player in opened:
            message = f"{name} already has an opening balance. If it is wrong, use Correct the opening balance."
            report.error("opened-before", message, where)
        elif player in earned:
            report.error("counts-twice", f"{name} has been awarded MP here for a month before the cut-off.", where)
    if (faults := errors(report.findings)) or not rows:
        advice = _COUNTS_TWICE if any(fault.code == "counts-twice" for fault in faults) else ""
        raise Refusal(f"Nothing was taken over: the file has errors, or no balances.{advice}", faults)
    before = {pk: mp for chunk in bulk.chunks(players) for pk, mp in months.mp_of(chunk).items()}
    paired = list(zip(players, rows, strict=True))
    awards = [(player, cut_off, Award.OPENING, mp, now) for player, (_, _, mp) in paired]
    bulk.insert(Award, ("player_id", "month", "table", "mp", "recorded_at"), awards)
    what = f"Took over {number_of(len(rows), 'Wizard opening balance')}, for the months before {cut_off:%B %Y}"
    log(actor, "wizard.taken-over", None, what, reason)
    changes = [months.Change(name, before.get(pk, 0), before.get(pk, 0) + mp) for pk, (_, name, mp) in paired]
    notes = [f"Warning, {finding}" if finding.where else str(finding) for finding in report.findings]
    return months.Closed(" ".join([f"Opening balances: {len(rows):,}.", *notes]), changes)


def _warn_of_another(cut_off: dt.date, report: Report) -> None:
    """The latest cut-off binds everyone."""
    if (first := models.cut_off()) and first != cut_off:
        effect = (
            "nobody's MP for the months between can be awarded or corrected"
            if cut_off > first
            else "these players get nothing for the months between"
        )
        report.warning("cut-off-differs", f"Take care: the cut-off so far is {first:%B %Y}. With this one, {effect}.")


def _without_total(rows: list[tuple[str, str, int]], report: Report) -> list[tuple[str, str, int]]:
    """A spreadsheet's row of totals would top the levels."""
    kept, everything = [], sum(mp for _, _, mp in rows)
    for where, name, mp in rows:
        if 2 * mp == everything and cells.TOTAL.fullmatch(name):
            report.warning("row-ignored", "This row is the sum of the others, so it is left out.", where)
        else:
            kept.append((where, name, mp))
    return kept


def _whole_mp(cell: str) -> int:
    with suppress(cells.BadCell):  # its advice is for bridge, where points have decimals
        mp, part = divmod(amount(cell), POINT)
        if not part:
            return mp
    advice = "Write MP as a whole number in digits only, such as 1490."
    raise cells.BadCell("points-invalid", f"We cannot take {quoted(cell)} as a balance. {advice}")


def _read(data: bytes, report: Report) -> list[tuple[str, str, int]]:
    rows = []
    seen: dict[str, str] = {}
    table = read_plain_table(data, COLUMNS, report)
    for where, row in progress.through(table, "Checking the balances", long=progress.is_long(len(table))):
        try:
            name, mp = cells.identifier(row["player"]), _whole_mp(row["master_points"])
            if not 0 < len(name) <= limits.TEXT_LENGTH:
                raise cells.BadCell("row-invalid", f"A row needs a user name of up to {limits.TEXT_LENGTH} characters.")
            if seen.setdefault(caseless(name), where) != where:
                raise cells.BadCell("player-twice", f"{name} is also at {seen[caseless(name)]}.")
        except cells.BadCell as fault:
            report.error(fault.code, str(fault), where)
        else:
            rows.append((where, name, mp))
    return rows
