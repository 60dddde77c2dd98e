"""What comes next for a player. Pure."""

from typing import NamedTuple

from titles.rules.replay import KEPT_PERCENT, TITLES, Title, depreciated

# The least balance of which 60%, rounded halves up, is still 500.
KEEPS_WOTP = -(-(Title.WOTP.threshold * 100 - 50) // KEPT_PERCENT)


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
        max(0, KEEPS_WOTP - balance) if held is Title.WOTP else None,
    )
