"""How a correction differs from the version that is posted."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from registry.models import Event
from registry.scoring.members import account_key, label
from registry.scoring.ranking import Award, Placing, awards
from titles.results.result_view import place_text


class Difference(NamedTuple):
    player: str
    place_before: str
    place_after: str
    points_before: int
    points_after: int


def _place(award: Award | None) -> str:
    if award is None:
        return "Not listed"
    return f"{award.placing.entrant.field} {place_text(award.placing.place, award.placing.tied)}".strip()


def differences(before: Sequence[Placing], after: Sequence[Placing]) -> list[Difference]:
    """Those whose points change come first."""
    old, new = ({account_key(award.member): award for award in awards(placings)} for placings in (before, after))
    found = []
    for key, award in (new | old).items():
        was, now = old.get(key), new.get(key)
        row = Difference(
            label(award.member), _place(was), _place(now), was.points if was else 0, now.points if now else 0
        )
        if row.place_before != row.place_after or row.points_before != row.points_after:
            found.append(row)
    return sorted(found, key=lambda row: row.points_before == row.points_after)


def compared(event: Event | None, placings: Sequence[Placing]) -> dict[str, Any]:
    """For `parts/differences.html`."""
    posted = event and event.submissions.posted().first()
    return {"posted": posted, "differences": differences(posted.placings, placings)} if posted else {}
