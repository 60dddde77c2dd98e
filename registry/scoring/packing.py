"""Rankings, scales and findings as they are stored, and the digests that compare them."""

import datetime as dt
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from hashlib import blake2b
from typing import Any

from registry.scoring.awards import Placing, awards
from registry.scoring.edits import Change
from registry.scoring.findings import Finding, Level
from registry.scoring.members import account_key, key_of
from registry.scoring.ranking import Doubt, Entrant, Kind, Member, Ranking, Role, Unsure
from registry.scoring.scale import Rounding, Scale

_dumps = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


def pack_ranking(ranking: Ranking) -> str:
    """Entrants and members are stored as lists: add to those tuples only at the end, with a default."""
    return _dumps(
        {
            "event": ranking.event,
            "event_id": ranking.event_id,
            "end_date": ranking.end_date and ranking.end_date.isoformat(),
            "start_time": ranking.start_time and ranking.start_time.isoformat(),
            "kind": ranking.kind,
            "boards": ranking.boards,
            "entrants": ranking.entrants,
            "places_checked": ranking.places_checked,
        }
    )


def _doubts(stored: list[Any]) -> tuple[Doubt, ...]:
    return tuple([Doubt(Unsure(code), *rest) for code, *rest in stored])


def _member(stored: list[Any]) -> Member:
    doubts = _doubts(stored[4]) if stored[4:] and stored[4] else ()
    return Member(stored[0], stored[1], stored[2], Role(stored[3]), doubts)


def _entrant(stored: list[Any], members: Iterable[list[Any]]) -> Entrant:
    doubts = _doubts(stored[8]) if stored[8:] and stored[8] else ()
    return Entrant(stored[0], tuple(map(_member, members)), *stored[2:8], doubts=doubts)  # type: ignore[misc]


def unpack_ranking(text: str) -> Ranking:
    stored = json.loads(text)
    return Ranking(
        entrants=tuple(_entrant(entrant, entrant[1]) for entrant in stored["entrants"]),
        event=stored["event"],
        event_id=stored["event_id"],
        end_date=stored["end_date"] and dt.date.fromisoformat(stored["end_date"]),
        start_time=stored["start_time"] and dt.time.fromisoformat(stored["start_time"]),
        kind=stored["kind"] and Kind(stored["kind"]),
        boards=stored["boards"],
        places_checked=stored.get("places_checked", False),
    )


def seats_in(text: str, key: str) -> Iterator[tuple[Entrant, Member]]:
    """Where a packed ranking has this account, without unpacking everyone else. The entrant comes without members."""
    for entrant in json.loads(text)["entrants"]:
        for who in entrant[1]:
            if key_of(who[0], who[1]) == key:
                yield _entrant(entrant, ()), _member(who)


def pack_scale(scale: Scale) -> str:
    return f"{scale.rounding}:{','.join(map(str, scale.places))}"


def unpack_scale(text: str) -> Scale:
    rounding, _, places = text.partition(":")
    return Scale(tuple(int(points) for points in places.split(",") if points), Rounding(rounding))


def pack_findings(findings: Iterable[Finding]) -> str:
    return _dumps([(f.code, f.level, f.message, f.where, *f.values) for f in findings])


def unpack_findings(text: str) -> list[Finding]:
    stored = json.loads(text)
    return [
        Finding(code, Level(level), message, where, tuple(values)) for code, level, message, where, *values in stored
    ]


def pack_changes(changes: Iterable[Change]) -> str:
    return _dumps(list(changes))


def unpack_changes(text: str) -> list[Change]:
    return [Change(*change) for change in json.loads(text)]


def digest(*parts: object) -> str:
    return blake2b("\n".join(map(str, parts)).encode(), digest_size=16).hexdigest()


def digests(placings: Sequence[Placing], end_date: dt.date | None) -> tuple[str, str]:
    """One for who came where, and one that adds the points and their date. Row order does not matter."""
    lines = sorted(
        [(f"{placing.entrant.field}\t{placing.place}\t{account_key(who)}", points)
         for who, placing, points in awards(placings)]
    )  # fmt: skip
    places = digest("\n".join([line for line, _ in lines]))
    return places, digest(places, end_date, [points for _, points in lines])


def in_any_order(ranking: Ranking) -> object:
    """Equal for two rankings that list the same entrants, however the rows and the players in them are ordered."""
    entrants = Counter(
        (e._replace(where="", members=(), doubts=()), *sorted([who[:4] for who in e.members])) for e in ranking.entrants
    )
    return pack_ranking(replace(ranking, entrants=(), places_checked=False)), entrants
