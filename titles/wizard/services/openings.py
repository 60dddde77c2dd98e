import datetime as dt

from registry import bulk, clock
from registry.changes import Actor, change, log, need_reason
from registry.formats import cells, limits
from registry.formats.findings import Report, errors
from registry.formats.fixed_columns import Columns
from registry.formats.members import caseless
from registry.intake.plain_tables import amount, read_plain_table
from registry.refusal import Refusal
from registry.scoring.points import POINT
from titles.wizard.models import Award, calendar
from titles.wizard.services import months, names

COLUMNS = Columns(
    {"player": "player username name", "master_points": "masterpoints mp points balance", "level": "level"},
    needed=("player", "master_points"),
)


@change
def take_over(actor: Actor, *, data: bytes, cut_off: dt.date, reason: str) -> months.Closed:
    """The balances hold all MP for the months before `cut_off`. The names are those held today."""
    need_reason(reason)
    now, report = clock.now(), Report()
    if cut_off > calendar().month_of(now):
        raise Refusal("The cut-off month cannot be in the future.")
    rows = _read(data, report)
    players = names.holders((name, now) for _, name, _ in rows)
    opened = set(Award.objects.filter(table=Award.OPENING).values_list("player_id", flat=True))
    earned = set(Award.objects.filter(month__lt=cut_off).values_list("player_id", flat=True))
    for player, (where, name, _) in zip(players, rows, strict=True):
        if player in opened:
            report.error("opened-before", f"{name} already has an opening balance.", where)
        elif player in earned:
            report.error("counts-twice", f"{name} has been awarded MP here for a month before the cut-off.", where)
    if (faults := errors(report.findings)) or not rows:
        raise Refusal("Nothing was taken over: the file has errors, or no balances.", faults)
    before = {pk: mp for chunk in bulk.chunks(players) for pk, mp in months.mp_of(chunk).items()}
    paired = list(zip(players, rows, strict=True))
    awards = [(player, cut_off, Award.OPENING, mp, now) for player, (_, _, mp) in paired]
    bulk.insert(Award, ("player_id", "month", "table", "mp", "recorded_at"), awards)
    what = f"Took over {len(rows):,} Wizard opening balances, for the months before {cut_off:%B %Y}"
    log(actor, "wizard.taken-over", None, what, reason)
    changes = [months.Change(name, before.get(pk, 0), before.get(pk, 0) + mp) for pk, (_, name, mp) in paired]
    return months.Closed(" ".join([f"Opening balances: {len(rows):,}.", *map(str, report.findings)]), changes)


def _read(data: bytes, report: Report) -> list[tuple[str, str, int]]:
    rows = []
    seen: dict[str, str] = {}
    for where, row in read_plain_table(data, COLUMNS, report):
        try:
            name, (mp, part) = cells.identifier(row["player"]), divmod(amount(row["master_points"]), POINT)
            if part or not 0 < len(name) <= limits.TEXT_LENGTH:
                raise cells.BadCell("row-invalid", "A row needs a user name, and a whole number of MP.")
            if seen.setdefault(caseless(name), where) != where:
                raise cells.BadCell("player-twice", f"{name} is also at {seen[caseless(name)]}.")
        except cells.BadCell as fault:
            report.error(fault.code, str(fault), where)
        else:
            rows.append((where, name, mp))
    return rows
