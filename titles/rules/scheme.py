"""The scheme's figures. The replay, its SQL twin, the forecast and the texts all read them from here."""

from dataclasses import dataclass

from registry.scoring.points import POINT


@dataclass(frozen=True, slots=True)
class Scheme:
    """Points are in hundredths."""

    lost_percent: int = 40  # of every balance, at each year start
    smallest: int = 3 * POINT  # a smaller balance has no rank, and is written off at a year start
    wotp: int = 500 * POINT
    wobm: int = 1_000 * POINT
    wobim: int = 2_500 * POINT

    @property
    def kept_percent(self) -> int:
        return 100 - self.lost_percent


SCHEME = Scheme()


def in_force() -> Scheme:
    return SCHEME
