"""What a certificate states, and its words."""

import datetime as dt
from collections.abc import Callable
from dataclasses import dataclass

from registry.scoring.dates import spelt

ISSUER = "On-Line Bridge Points"
DEMO = "Made-up demo: not a real player, and not a real certificate"
CHECK = "The page at this address tells whether the title stands today:"


@dataclass(frozen=True)
class Language:
    """English, unless it is given another's words."""

    tag: str = "en-GB"
    gettext: Callable[[str], str] = str
    date: Callable[[dt.date], str] = spelt


ENGLISH = Language()


@dataclass(frozen=True)
class Certificate:
    name: str
    country: str
    player_number: int
    title_letters: str
    title_name: str
    threshold: str  # on the day that it was won
    for_life: bool
    granted: bool  # held by a ruling or taken over, so the threshold may never have been reached
    won_on: dt.date
    printed_on: dt.date
    code: str
    check_url: str
    demo: bool
    or_earlier: bool = False  # its date is only the cut-off date of an opening balance
    held_from: str = ""  # what WOTP needs today
    language: Language = ENGLISH
    local_country: str = ""  # `country` is in English, and chooses the forms of a name's characters


def player(certificate: Certificate) -> str:
    _ = certificate.language.gettext
    number = _("Player number %(number)s") % {"number": certificate.player_number}
    return f"{certificate.local_country or certificate.country} · {number}" if certificate.country else number


def verb(certificate: Certificate) -> str:
    _ = certificate.language.gettext
    return _("holds the title of") if certificate.granted or certificate.or_earlier else _("has earned the title of")


def grounds(certificate: Certificate) -> str:
    _ = certificate.language.gettext
    words = {"day": certificate.language.date(certificate.won_on), "points": certificate.threshold}
    if certificate.or_earlier:
        return _("since %(day)s or earlier.") % words
    if certificate.granted:
        return _("with effect from %(day)s.") % words
    return _("by reaching %(points)s points in on-line bridge on %(day)s.") % words


def tenure(certificate: Certificate) -> str:
    _ = certificate.language.gettext
    if certificate.for_life:
        return _("The title is held for life.")
    needed = certificate.held_from or certificate.threshold
    return _("The title is held while the balance is %(points)s points or more.") % {"points": needed}


def issued(certificate: Certificate) -> str:
    _ = certificate.language.gettext
    return _("Issued by %(issuer)s") % {"issuer": _(ISSUER)}


def printed(certificate: Certificate) -> str:
    _ = certificate.language.gettext
    return _("Printed on %(day)s") % {"day": certificate.language.date(certificate.printed_on)}


def caveat(certificate: Certificate) -> str:
    """Under a translation."""
    _ = certificate.language.gettext
    note = _("This is a machine translation. Only the English rules are binding. The title in English: %(title)s.")
    return note % {"title": certificate.title_name}
