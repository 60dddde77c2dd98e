"""The models of points and titles, gathered from a module for each subject."""

from titles.models.editions import Edition, EditionLine
from titles.models.ledger import Entry, EntryQuerySet, TitleGrant, earning_accounts
from titles.models.players import PrivateWbfNumber
from titles.models.standings import BalanceCount, Standing, YearEnd
from titles.models.years import SchemeChange, YearStart
from titles.models.zones import Nation, Report, Zone

__all__ = [
    "BalanceCount",
    "Edition",
    "EditionLine",
    "Entry",
    "EntryQuerySet",
    "Nation",
    "PrivateWbfNumber",
    "Report",
    "SchemeChange",
    "Standing",
    "TitleGrant",
    "YearEnd",
    "YearStart",
    "Zone",
    "earning_accounts",
]
