"""Made-up organisers and players. Any likeness to real ones is chance."""

import random
from typing import NamedTuple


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
    """The strongest first."""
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
