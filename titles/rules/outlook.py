"""How far a player is from the next title, and what the next year start will leave them. Pure."""

from bisect import bisect_left
from typing import NamedTuple

from titles.rules.replay import TITLES, Title, depreciated
from titles.rules.scheme import REGULATION, Scheme


def keeps_wotp(next_year: Scheme = REGULATION) -> int | None:
    """The least balance that still holds WOTP after a year start. None if nothing is carried over."""
    if not next_year.carried_percent:
        return None
    balances = range(100 * next_year.wotp + 1)
    return bisect_left(balances, next_year.wotp, key=lambda balance: depreciated(balance, next_year))


class Outlook(NamedTuple):
    """What a player needs for the next title, and what the next year start will leave them."""

    next_title: Title | None
    to_next_title: int
    after_year_start: int
    to_keep_wotp: int | None  # None unless WOTP is the highest title held, and can be kept; 0 if it is safe


def outlook(balance: int, held: Title, this_year: Scheme = REGULATION, next_year: Scheme = REGULATION) -> Outlook:
    coming = next((title for title in TITLES if title > held), None)
    keeps = keeps_wotp(next_year) if held is Title.WOTP else None
    return Outlook(
        coming,
        this_year.threshold(coming) - balance if coming else 0,
        depreciated(balance, next_year),
        None if keeps is None else max(0, keeps - balance),
    )


def won_at_year_start(balance: int, held: Title, next_year: Scheme) -> Title | None:
    """The title that the year start itself would give, as only a lowered threshold can."""
    reached = Title(next_year.reached(depreciated(balance, next_year)))
    return reached if reached > held else None
