"""What a certificate states, and its words."""

import datetime as dt
from dataclasses import dataclass

from registry.scoring.dates import spelt

ISSUER = "On-Line Bridge Points"
DEMO = "Made-up demo: not a real player, and not a real certificate"
CHECK = "The page at this address tells whether the title stands today:"

long_date = spelt  # its released name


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


def player(certificate: Certificate) -> str:
    number = f"Player number {certificate.player_number}"
    return f"{certificate.country} · {number}" if certificate.country else number


def verb(certificate: Certificate) -> str:
    return "holds the title of" if certificate.granted or certificate.or_earlier else "has earned the title of"


def grounds(certificate: Certificate) -> str:
    day = spelt(certificate.won_on)
    if certificate.or_earlier:
        return f"since {day} or earlier."
    if certificate.granted:
        return f"with effect from {day}."
    return f"by reaching {certificate.threshold} points in on-line bridge on {day}."


def tenure(certificate: Certificate) -> str:
    if certificate.for_life:
        return "The title is held for life."
    return f"The title is held while the balance is {certificate.held_from or certificate.threshold} points or more."
