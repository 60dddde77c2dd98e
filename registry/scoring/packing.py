"""A result's facts, scale and findings as they are stored, and the digests that compare results."""

import datetime as dt
import json
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from hashlib import blake2b
from typing import Any

from registry.scoring.findings import Finding, Level
from registry.scoring.members import account_key
from registry.scoring.ranking import PEOPLE, Award, Entrant, Kind, Placing, Ranking, Step, Unit, awards
from registry.scoring.scale import Rounding, Scale

_FACTS: dict[str, Callable[[Any], Any]] = {
    "event": str,
    "event_id": str,
    "end_date": dt.date.fromisoformat,
    "start_time": dt.time.fromisoformat,
    "kind": Kind,
    "boards": int,
    "places_checked": bool,
    "unit": Unit,
}
_dumps = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


def pack_facts(ranking: Ranking) -> dict[str, Any]:
    """What a ranking says beside its entrants."""
    facts = {name: getattr(ranking, name) for name in _FACTS}
    return {name: value if isinstance(value, int) else str(value) for name, value in facts.items() if value}


def unpack_facts(packed: Mapping[str, Any]) -> Ranking:
    return Ranking((), **{name: read(packed[name]) for name, read in _FACTS.items() if name in packed})


def pack_way(way: Sequence[Step]) -> str | None:
    """An entrant's way through the parts, or None if the event has none."""
    return _dumps(way) if way else None


def unpack_way(text: str | None) -> tuple[Step, ...]:
    return tuple(map(Step._make, json.loads(text))) if text else ()


def pack_scale(scale: Scale) -> str:
    places, standard = (",".join(map(str, table)) for table in (scale.places, scale.standard))
    named = f":{standard}:{scale.smallest_field}:{scale.name}" if scale.name else ""
    return f"{scale.rounding}:{places}{named}"


def unpack_scale(text: str) -> Scale:
    rounding, places, *named = text.split(":", 4)
    standard, smallest_field, name = named or ("", "0", "")
    return Scale(_places(places), Rounding(rounding), name, int(smallest_field), _places(standard))


def _places(text: str) -> tuple[int, ...]:
    return tuple(int(points) for points in text.split(",") if points)


def pack_findings(findings: Iterable[Finding]) -> str:
    return _dumps([(f.code, f.level, f.values, f.where) for f in findings])


def unpack_findings(text: str) -> list[Finding]:
    """Findings from their stored JSON. Earlier releases stored a sentence in place of the values."""
    return [
        Finding(code, Level(level), {"said": values} if isinstance(values, str) else values, where)
        for code, level, values, where in json.loads(text)
    ]


def digest(*parts: object) -> str:
    return blake2b("\n".join(map(str, parts)).encode(), digest_size=16).hexdigest()


def places_digest(entrants: Sequence[Entrant], ranks: Sequence[int | None]) -> str:
    """A digest of who came where. Row order does not matter."""
    lines = [
        f"{entrant.field}\t{None if entrant.disqualified else rank}\t{account_key(who)}"
        for entrant, rank in zip(entrants, ranks, strict=True)
        for who in entrant.members
        if who.role in PEOPLE
    ]
    return digest("\n".join(sorted(lines)))


def awards_digest(paid: Iterable[Award], end_date: dt.date | None) -> str:
    """A digest of who is paid what, and for which day."""
    return digest(end_date, *sorted((account_key(award.member), award.points) for award in paid))


def outcome_digest(placings: Sequence[Placing], end_date: dt.date | None) -> str:
    """A digest of everyone's place and points, and their date."""
    lines = [f"{at.entrant.field} {at.place} {points} {account_key(who)}" for who, at, points in awards(placings)]
    return digest(end_date, *sorted(lines))


def in_any_order(ranking: Ranking) -> object:
    """Equal for two rankings that list the same entrants, however the rows and the players in them are ordered."""
    entrants = Counter(
        (e._replace(where="", members=(), doubts=()), *sorted([who[:4] for who in e.members])) for e in ranking.entrants
    )
    return pack_facts(replace(ranking, places_checked=False, unit=None)), entrants
