"""What comes next for a player. Pure."""

from bisect import bisect_left
from typing import NamedTuple

from titles.rules.replay import TITLES, Title, depreciated


def keeps_wotp() -> int:
    """The least balance that still holds WOTP after a year start."""
    return bisect_left(range(100 * Title.WOTP.threshold + 1), Title.WOTP.threshold, key=depreciated)


class Outlook(NamedTuple):
    next_title: Title | None
    to_next_title: int
    after_year_start: int
    to_keep_wotp: int | None  # None unless WOTP is the highest title held; 0 if it is safe


def outlook(balance: int, held: Title) -> Outlook:
    coming = next((title for title in TITLES if title > held), None)
    return Outlook(
        coming,
        coming.threshold - balance if coming else 0,
        depreciated(balance),
        max(0, keeps_wotp() - balance) if held is Title.WOTP else None,
    )
