"""Our balances and titles on a day, beside those in a sheet from another system. Nothing is changed or kept."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from registry.accounts.accounts import accounts_for
from registry.core import bulk
from registry.models import FormerId, Organiser, Player
from registry.models.players import account_label
from registry.scoring.dates import spelt
from registry.scoring.members import account_key
from registry.scoring.points import plain, two_decimals
from titles.loading.balance_sheet import Opening
from titles.loading.identities import number_key, players_by_number
from titles.models import YearStart
from titles.rules.replay import NO_HISTORY, History, Title, reduced
from titles.rules.scheme import SMALLEST
from titles.standings.histories import every_player, replayed
from titles.standings.schemes import scheme_book

DIFFERENT, ONLY_THEIRS, ONLY_OURS = "Different", "Only in the sheet", "Only in our records"
SMALL = f"Explained by a balance under {plain(SMALLEST)}"


@dataclass
class Line:
    """One player about whom the sheet and our records disagree."""

    rows: Sequence[Opening]  # theirs
    players: Sequence[int]  # ours
    theirs: int | None
    ours: int | None
    their_title: Title | None  # None where titles are not compared
    our_title: Title | None
    notes: list[str] = field(default_factory=list)
    records: list[Player] = field(default_factory=list)  # see `look_up_players`

    @property
    def difference(self) -> int:
        return (self.ours or 0) - (self.theirs or 0)

    @property
    def retitled(self) -> bool:
        return (self.their_title or 0) != (self.our_title or 0)

    @property
    def where(self) -> str:
        return ", ".join(row.where for row in self.rows)

    @property
    def in_sheet(self) -> str:
        """Their name, ids and WBF number, as the sheet has them."""
        said = [row.who.name for row in self.rows]
        said += [account_label(at, who.id, "").lstrip(":") for row in self.rows for at, who in row.accounts if who.id]
        said += [f"WBF {row.wbf_number}" for row in self.rows if row.wbf_number]
        return ", ".join(filter(None, dict.fromkeys(said)))


class Comparison(NamedTuple):
    """What a comparison found."""

    agree: int  # players
    groups: dict[str, list[Line]]  # the largest differences first, after those of title
    their_total: int
    our_total: int
    lowest_title: Title | None  # that is compared


def compare(rows: Sequence[Opening], as_of: dt.date) -> Comparison:
    """Compares the rows with where everyone stood at the end of the day `as_of`."""
    starts = list(YearStart.objects.filter(date__lte=as_of).order_by("date").values_list("date", flat=True))
    histories = {pk: one for some in every_player() for pk, one in replayed(some, starts, as_of).items()}
    # Many lists have only the life titles.
    given = {row.title for row in rows if row.title}
    lowest = (Title.WOTP if Title.WOTP in given else Title.WOBM) if given else None
    schemes = scheme_book().by_year(starts)

    def line_of(theirs: Sequence[Opening], players: Sequence[int]) -> Line:
        ours = [position for pk in players if (position := histories.get(pk, NO_HISTORY).position)]
        held = Title(max((position.title for position in ours), default=0))
        return Line(
            theirs,
            players,
            sum(row.balance for row in theirs) if theirs else None,
            sum(position.balance for position in ours) if ours else None,
            max((row.title or Title.NONE for row in theirs), default=Title.NONE) if lowest else None,
            (held if held >= lowest else Title.NONE) if lowest else None,
        )

    def written_off(history: History, lacking: int) -> dt.date | None:
        """The day of the latest write-off, if carrying the remainders on would have given the `lacking` points."""
        gone = {close.year_start: close.closing for close in history.closes if close.closing and not close.carried}
        left, years = 0, [start for start in starts if gone and start >= min(gone)]
        for start in years:
            left = reduced(left + gone.get(start, 0), schemes[start])
        # Each later year's rounding can move it by a hundredth.
        return max(gone) if lacking > 0 and abs(left - lacking) < len(years) else None

    def group_of(line: Line) -> str:
        if len(line.players) > 1:
            line.notes.append("These ids are different players here, so they are added up. Are they one person?")
        if len(line.rows) > 1:
            line.notes.append("These rows are one player here, so they are added up.")
        if len(line.players) < 2 and not (line.difference or line.retitled):
            return ""
        if len(line.players) == 1 and not line.retitled:
            if day := written_off(histories.get(line.players[0], NO_HISTORY), -line.difference):
                line.notes.append(f"Under {plain(SMALLEST)} was left at the year start of {spelt(day)}: written off.")
                return SMALL
            if not line.theirs and (line.ours or 0) < SMALLEST:
                line.notes.append(f"Our {two_decimals(line.difference)} is unranked, and public lists leave it out.")
                return SMALL
        return ONLY_OURS if not line.rows else ONLY_THEIRS if line.ours is None else DIFFERENT

    matched = list(_matched(rows))
    named = {pk for _, players in matched for pk in players}
    lines = [line_of(*pair) for pair in (*matched, *(((), (pk,)) for pk in histories if pk not in named))]
    groups: dict[str, list[Line]] = {name: [] for name in (DIFFERENT, ONLY_THEIRS, ONLY_OURS, SMALL, "")}
    for line in sorted(lines, key=lambda line: (not line.retitled, -abs(line.difference))):
        groups[group_of(line)].append(line)
    agree = sum(bool(line.rows) for line in groups.pop(""))
    our_total = sum(one.position.balance for one in histories.values() if one.position)
    return Comparison(agree, groups, sum(row.balance for row in rows), our_total, lowest)


def _matched(rows: Sequence[Opening]) -> Iterator[tuple[list[Opening], tuple[int, ...]]]:
    """The rows of each player. A row is found by its ids, or else by its WBF number, or else by its name alone."""
    holders, numbers = dict[tuple[str, str], int](), players_by_number()
    for organiser in Organiser.objects.all():
        keys = {account_key(who) for row in rows for at, who in row.accounts if at == organiser.code}
        former = FormerId.objects.filter(account__organiser=organiser).order_by("until")
        holders |= {(organiser.code, key): pk for key, pk in former.values_list("key", "account__player")}
        for some in bulk.chunks(keys):
            found = accounts_for(organiser, some).values_list("key", "player")
            holders |= {(organiser.code, key): pk for key, pk in found}
    by_players = defaultdict(list)
    for row in rows:
        own = {holders[key] for at, who in row.accounts if (key := (at, account_key(who))) in holders}
        numbered = numbers.get(number_key(row.wbf_number), []) if row.wbf_number else []
        if players := (own or numbered) if row.who.id else (numbered or own):
            by_players[tuple(sorted(players))].append(row)
        else:
            yield [row], ()
    yield from ((theirs, players) for players, theirs in by_players.items())


def look_up_players(lines: Sequence[Line]) -> None:
    """Fills in the `records` of the lines that are to be shown."""
    players = Player.objects.in_bulk({pk for line in lines for pk in line.players})
    for line in lines:
        line.records = [players[pk] for pk in line.players]
