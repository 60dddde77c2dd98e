"""The demo's made-up organisers and players, and the steps of an event. Any likeness to real ones is chance."""

import csv
import datetime as dt
import io
import random
from dataclasses import dataclass
from typing import NamedTuple

from registry.core import clock
from registry.core.changes import Actor
from registry.events import services as events
from registry.intake.upload import examine
from registry.models import Event, Organiser, Submission
from registry.scoring.points import POINT
from titles.results.approving import approve_result
from titles.results.submitting import submit_result


class DemoOrganiser(NamedTuple):
    code: str
    name: str
    time_zone: str
    events: tuple[str, ...]


ORGANISERS = (
    DemoOrganiser("AURORA", "Aurora Bridge Online (demo)", "Europe/Warsaw", ("Northern Lights", "Vistula", "Amber")),
    DemoOrganiser("HARBOUR", "Harbour Club Online (demo)", "Australia/Sydney", ("Southern Cross", "Reef", "Ferry")),
    DemoOrganiser("PRAIRIE", "Prairie Tables (demo)", "America/Chicago", ("Great Lakes", "Harvest", "Bison")),
)

_NAMES = {
    "POL": ("Łukasz Żaneta Paweł Małgorzata", "Wróblik Świątniak Gałązek Dębowiec"),
    "TUR": ("Ayşe Çağrı İpek Gökhan", "Yıldızhan Öztoprak Şenkaya Doğanay"),
    "GRE": ("Ελένη Νίκος Δάφνη Στέλιος", "Ανεμούλη Κυματά Ελαιώνα Πετρίδη"),
    "BUL": ("Мила Стоян Радка Боян", "Ветрен Росен Ясен Извор"),
    "ENG": ("Harriet Owen Imogen Rufus", "Thistlewood Marlbrook Ashgrove Pennyfold"),
    "FRA": ("Inès Benoît Maëlle Rémi", "Clairvallon Duverchêne Montbrisé Lefaucon"),
    "NOR": ("Søren Åse Eirik Tuva", "Fjellbø Nordskjær Havstrøm Lyngås"),
    "BRA": ("João Letícia Caio Conceição", "Valverão Ribeirama Montalvão Serrazul"),
    "IND": ("Priya Arjun Meera Kabir", "Varnekar Sundaresh Talwani Devrakar"),
    "USA": ("Carter June Wade Loretta", "Hollowell Brightwater Cobbleton Fairbrook"),
    "AUS": ("Bronte Lachlan Matilda Angus", "Wattlebury Stonehaven Gumley Redfearn"),
    "JPN": ("Kenji Haruka Sōta Yui", "Morishiro Takanezawa Kawabuki Hoshimura"),
}


class DemoPlayer(NamedTuple):
    user_name: str
    name: str
    country: str
    skill: float


def made_up_players(chance: random.Random, count: int) -> list[DemoPlayer]:
    """Made-up players, the strongest first."""
    everyone = [
        (f"{first} {last}", country)
        for country, (firsts, lasts) in _NAMES.items()
        for first in firsts.split()
        for last in lasts.split()
    ]
    return [
        DemoPlayer(f"demo{number + 101}", name, country, skill=4 / (1 + number / 5))
        for number, (name, country) in enumerate(chance.sample(everyone, count))
    ]


CHAMPIONSHIP = [points * POINT for points in (200, 150, 120, 100, 80, 60, 50, 40, 30, 20)]
_SIZES = {"individual": 1, "pairs": 2, "teams": 4}
REASON = "Made up for the demo"
HOUR, DAY = dt.timedelta(hours=1), dt.timedelta(days=1)


@dataclass
class Season:
    """One organiser's events, from notification to posted result, each step at its own made-up time."""

    organiser: Organiser
    person: Actor
    secretary: Actor
    players: list[DemoPlayer]
    chance: random.Random

    def notify(
        self, name: str, day: dt.date, kind: str = "pairs", boards: int = 18, special: bool = False, days: int = 1
    ) -> Event:
        """An event whose last `day` is given."""
        start = dt.datetime.combine(day - (days - 1) * DAY, dt.time(19), self.organiser.zone)
        with clock.pretend(min(start - 10 * DAY, clock.now())):
            return events.notify_event(
                self.person,
                self.organiser,
                name=name,
                kind=kind,
                boards=boards,
                starts_at=start,
                ends_at=start + (days - 1) * DAY + 3 * HOUR,
                special_table=CHAMPIONSHIP if special else None,
            )

    def approved(
        self, name: str, day: dt.date, kind: str = "pairs", boards: int = 18, special: bool = False, days: int = 1
    ) -> Event:
        """An event that is notified, and approved a day later."""
        event = self.notify(name, day, kind, boards, special, days)
        assert event.notified_at
        with clock.pretend(min(event.notified_at + DAY, clock.now())):
            events.approve_event(self.secretary, event)
        return event

    def ranking(self, kind: str) -> list[list[DemoPlayer]]:
        size = _SIZES[kind]
        present = [p for p in self.players if self.chance.random() < 0.55 + p.skill / 10]
        present.sort(key=lambda player: -player.skill + self.chance.gauss(0, 1.1))
        return [present[start : start + size] for start in range(0, len(present) - size + 1, size)]

    def table(self, entrants: list[list[DemoPlayer]]) -> bytes:
        text = io.StringIO()
        writer, place = csv.writer(text), 0
        members = range(1, len(entrants[0]) + 1)
        writer.writerow(["place", *(f"{column}{n}" for n in members for column in ("id", "name", "country"))])
        for position, entrant in enumerate(entrants, 1):
            place = place if position > 1 and self.chance.random() < 0.08 else position
            writer.writerow([place, *(value for player in entrant for value in player[:3])])
        return text.getvalue().encode()

    def send(self, event: Event, after: dt.timedelta = HOUR, data: bytes = b"") -> Submission:
        assert event.ends_at
        with clock.pretend(event.ends_at + after):
            upload = examine(self.organiser, "made-up-result.csv", data or self.table(self.ranking(event.kind)), event)
            return submit_result(self.person, upload).submission

    def post(self, submission: Submission, reason: str = "") -> Submission:
        with clock.pretend(submission.sent_at + 12 * HOUR):
            approve_result(self.secretary, submission, reason=reason)
        return submission
