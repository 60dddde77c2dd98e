"""The demo's made-up events in parts: a championship in stages, a pairs event of two sessions, and a festival."""

import csv
import datetime as dt
import io
from collections.abc import Sequence

from registry.core import clock
from registry.intake.parts import Whole, read_part
from registry.models import Event, EventPart
from registry.scoring.plan import Method
from titles.results import parts
from wbfpoints.demo.season import DAY, HOUR, DemoPlayer, Season

_TEAMS = "Albatross Bittern Curlew Dunlin Egret Fulmar Gannet Heron Ibis Jacana Kestrel Lapwing".split()  # noqa: SIM905
_POSTED_DAYS = (1, 4, 8)  # of the festival, which are events of their own too
_COUNTED = 5

_Row = tuple[str, Sequence[DemoPlayer], float]  # a team's name or none, its players, and its score


def fill_parts(seasons: list[Season], today: dt.date) -> None:
    _championship(seasons[1], today - 33 * DAY)
    _two_sessions(seasons[1], today - 16 * DAY)
    _festival(seasons[2], today - 36 * DAY)


def _file(rows: Sequence[_Row], kind: str, boards: int, unit: str = "") -> bytes:
    """A results table, ranked by score."""
    text, scores = io.StringIO(), [round(score, 2) for *_, score in rows]
    members = range(1, max(len(players) for _, players, _ in rows) + 1)
    writer = csv.writer(text)
    people = [f"{column}{n}" for n in members for column in ("id", "name", "country")]
    writer.writerow(["kind", "boards", "place", "team", "score", *people])
    for (team, players, _), score in sorted(zip(rows, scores, strict=True), key=lambda pair: -pair[1]):
        place = 1 + sum(other > score for other in scores)
        writer.writerow([kind, boards, place, team, f"{score:.2f}{unit}", *(cell for p in players for cell in p[:3])])
    return text.getvalue().encode()


def _session(season: Season, lineups: Sequence[Sequence[DemoPlayer]]) -> list[_Row]:
    """Percentages, in which the stronger players mostly do better."""
    skills = [sum(player.skill for player in players) / len(players) for players in lineups]
    return [("", one, 46 + 4 * skill + season.chance.gauss(0, 4)) for one, skill in zip(lineups, skills, strict=True)]


def _add(season: Season, event: Event, label: str, data: bytes) -> EventPart:
    return parts.add_part(season.person, event, read_part(event, "made-up-part.csv", data), label).part


def _submit(season: Season, event: Event, method: Method, best: int = 0, reason: str = "") -> None:
    parts.set_plan(season.person, event, Whole(event).proposal(method, best).plan)
    season.post(parts.submit_parts(season.person, event).submission, reason)


def _after(event: Event, delay: dt.timedelta = HOUR) -> dt.datetime:
    assert event.ends_at
    return event.ends_at + delay


def _championship(season: Season, last_day: dt.date) -> None:
    """A Swiss of twelve teams, two semi-finals and a final. The winners came fourth in the Swiss."""
    event = season.approved("Southern Cross Teams Championship", last_day, "teams", 112, special=True, days=3)
    teams = [(name, season.players[4 * n : 4 * n + 4]) for n, name in enumerate(_TEAMS)]
    swiss = [(*team, 92 - 5.5 * n + season.chance.uniform(0, 4)) for n, team in enumerate(teams)]
    first, second, third, (name, fourth) = teams[:4]
    with clock.pretend(_after(event)):
        _add(season, event, "Swiss", _file(swiss, "teams", 48))
        _add(season, event, "Semi-final A", _file([(name, fourth, 71), (*first, 58)], "teams", 32))
        _add(season, event, "Semi-final B", _file([(*second, 84), (*third, 49)], "teams", 32))
        with_a_fifth = [*fourth, season.players[48]]
        _add(season, event, "Final", _file([(name, with_a_fifth, 66), (*second, 63)], "teams", 32))
        _submit(season, event, Method.STAGES)


def _two_sessions(season: Season, last_day: dt.date) -> None:
    """Posted, and then corrected by replacing its second session."""
    event = season.approved("Reef Two-Session Pairs", last_day, boards=48, days=2)
    pairs = [season.players[start : start + 2] for start in range(0, 32, 2)]
    rows = _session(season, pairs)
    with clock.pretend(_after(event)):
        _add(season, event, "Session 1", _file(_session(season, pairs), "pairs", 24, "%"))
        second = _add(season, event, "Session 2", _file(rows, "pairs", 24, "%"))
        _submit(season, event, Method.SESSIONS)
    rows[1] = ("", rows[1][1], rows[1][2] + 4)
    with clock.pretend(_after(event, 2 * DAY)):
        parts.replace_part(season.person, second, read_part(event, "made-up-part.csv", _file(rows, "pairs", 24, "%")))
        _submit(season, event, Method.SESSIONS, reason="Made up: a score in the second session was entered wrongly.")


def _festival(season: Season, last_day: dt.date) -> None:
    """Ten days of pairs with changing partners, in which each player's best five count."""
    event = season.approved("Great Lakes Festival", last_day, "individual", 18 * _COUNTED, special=True, days=10)
    for number in range(1, 11):
        present = season.chance.sample(season.players[:32], 24)
        data = _file(_session(season, [present[n : n + 2] for n in range(0, 24, 2)]), "pairs", 18, "%")
        days_left = (10 - number) * DAY
        if number in _POSTED_DAYS:
            own = season.approved(f"Great Lakes Festival Pairs, day {number}", last_day - days_left)
            season.post(season.send(own, data=data))
            with clock.pretend(_after(own, DAY)):
                parts.add_result(season.person, event, own)
        else:
            with clock.pretend(_after(event) - days_left):
                _add(season, event, f"Day {number}", data)
    with clock.pretend(_after(event)):
        _submit(season, event, Method.BEST, _COUNTED)
