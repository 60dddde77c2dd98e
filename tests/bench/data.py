"""Seeded data of any size: ten ledger entries a player, over four years.

It is skewed as real data is. Five regulars are in every twelfth event: with 100,000 players, that is about 6,000 events
and 3,000 awards each. A hundredth of the others take a sixth of the seats, unevenly, so that every title has holders.
"""

import datetime as dt
import random
from functools import lru_cache

from django.db import connection

from registry.core import bulk, clock
from registry.core.changes import one_at_a_time
from registry.intake.seats import Source
from registry.models import Account, Event, NameWord, Player, Seat, Spelling, Submission
from registry.models.events import event_key
from registry.scoring.awards import place_entrants
from registry.scoring.names import index_words, name_key
from registry.scoring.packing import pack_findings, pack_scale
from registry.scoring.ranking import Entrant, Kind, Member, Ranking
from registry.scoring.scale import Rules, scale_for
from tests.support.world import World
from titles.models import Entry, YearStart
from titles.standings.refresh import refresh_everyone

YEAR_STARTS = [dt.date(2022, 8, 19), dt.date(2023, 8, 20), dt.date(2024, 10, 21)]
NEXT_START, FIRST_DAY, DAYS = dt.date(2025, 8, 20), dt.date(2021, 9, 1), 1440
PAIRS = 14  # in each event. Half are paid, so it has as many awards
REGULARS = range(1, 6)
# No "r": a reader asks whether "Robo" is a robot.
_SYLLABLES = [consonant + vowel for consonant in "bdfghklmnpstvz" for vowel in "aeiou"]


def country_of(number):
    return "ISL" if number % 1000 == 999 else ("POL", "ENG", "USA")[number % 3]


@lru_cache(maxsize=200_000)
def name_of(number):
    chance = random.Random(number)
    return " ".join("".join(chance.choices(_SYLLABLES, k=k)).title() for k in (2, 3))


def build(players):
    """Straight into the tables, since posting a million entries is what is to be measured, not waited for."""
    organiser = World().organiser
    with one_at_a_time():
        if connection.vendor == "postgresql":
            bulk.execute("SET LOCAL session_replication_role = replica")  # no checks of foreign keys
        for numbers in bulk.chunks(bulk.next_ids(Player, players), 50_000):
            named = [(n, name_of(n)) for n in numbers]
            bulk.insert(Player, ("id", "name", "country"), [(n, name, country_of(n)) for n, name in named])
            columns = ("id", "organiser_id", "key", "player_ref", "name", "name_key", "player_id", "home_id")
            bulk.insert(
                Account,
                columns,
                [(n, organiser.pk, f"=u{n}", f"u{n}", name, name_key(name), n, n) for n, name in named],
            )
            words = [(word, n) for n, name in named for word in index_words(name, f"u{n}")]
            bulk.insert(NameWord, ("word", "player_id"), words)
            spelt = [(n, n, f"u{n}", name, country_of(n)) for n, name in named]
            bulk.insert(Spelling, ("id", "account_id", "player_ref", "name", "country"), spelt)
        bulk.next_ids(Account, 1)
        bulk.next_ids(Spelling, 1)
        chance, count = random.Random(1), players * 10 // PAIRS
        bulk.next_ids(Submission, count)
        for numbers in bulk.chunks(bulk.next_ids(Event, count), 5_000):
            _events(
                organiser, [(n, FIRST_DAY + dt.timedelta(days=n * DAYS // count)) for n in numbers], players, chance
            )
        latest = "(SELECT MAX(counts_from) FROM titles_entry WHERE account_id = registry_account.id)"
        country = "(SELECT country FROM registry_player WHERE id = home_id)"
        bulk.execute(
            f"UPDATE registry_account SET name_from = {latest}, country_from = {latest}, country = {country},"
            f" name_source = 1, country_source = 1 WHERE {latest} IS NOT NULL"
        )
        YearStart.objects.bulk_create(YearStart(date=day, applied_at=clock.now()) for day in YEAR_STARTS)
        if connection.vendor == "postgresql":
            bulk.execute("ANALYZE")
        refresh_everyone()
    if connection.vendor == "postgresql":
        bulk.execute("VACUUM ANALYZE")


def _field(number, players, chance):
    seated = dict.fromkeys(REGULARS if number % 12 == 0 else ())
    while len(seated) < 2 * PAIRS:
        share = chance.random() ** 1.5 / 100 if chance.random() < 1 / 6 else chance.random()
        seated[REGULARS.stop + int((players - len(REGULARS)) * share)] = None
    return chance.sample(list(seated), len(seated))


def _events(organiser, events, players, chance):
    now, listed, results, entries, seats = clock.now(), [], [], [], []
    for n, day in events:
        field, name = _field(n, players, chance), f"Open {n}"
        members = [Member(f"u{who}", name_of(who), country_of(who)) for who in field]
        pairs = tuple(Entrant(p + 1, tuple(members[2 * p : 2 * p + 2]), f"row {p + 2}") for p in range(PAIRS))
        ranking = Ranking(pairs, event=name, end_date=day, kind=Kind.PAIRS, boards=18)
        scale = scale_for(Kind.PAIRS, 18, Rules())
        placings, source = place_entrants(pairs, scale), Source.of(ranking, ranking)
        listed.append(
            {"id": n, "key": event_key("", name, day, None), "name": name, "end_date": day, "deadline": now}
            | {"plain_name": name.lower()}
            | {"organiser_id": organiser.pk, "kind": "pairs", "boards": 18, "time_zone": "UTC"}
            | {"status": "approved", "result": "posted"}
        )
        results.append(
            {"id": n, "event_id": n, "version": 1, "status": "posted", "sent_at": now, "source_id": n}
            | {"places_digest": source.places_digest, "file_facts": source.file_facts(), "field_sizes": {"": PAIRS}}
            | {"end_date": day, "kind": "pairs", "boards": 18, "entrants": PAIRS, "warnings": 0}
            | {"points": 2 * sum(placing.points for placing in placings), "packed_scale": pack_scale(scale)}
            | dict.fromkeys(("packed_findings", "packed_read_findings"), pack_findings([]))
        )
        for seat, who in enumerate(field):
            placing = placings[seat // 2]
            seats.append(
                (n, seat // 2, who, "player", placing.place, placing.place, placing.entrant.where, True, False)
            )
            if placing.points:
                entries.append((who, "award", placing.points, day, now, f"a{n}.{who}", n, placing.place, 1, PAIRS))
    for model, rows in ((Event, listed), (Submission, results)):
        bulk.insert(model, list(rows[0]), [tuple(row.values()) for row in rows])
    columns = "account_id kind amount counts_from recorded_at cause submission_id place tied field_size"
    bulk.insert(Entry, columns.split(), entries)
    columns = "source_id entrant spelling_id role place rank location ranked disqualified"
    bulk.insert(Seat, columns.split(), seats)


def results_table(events, pairs, players, seed=2):
    chance, lines = random.Random(seed), ["event,end_date,kind,boards,place,id1,name1,id2,name2\n"]
    names = {}
    for event in range(events):
        day, field = (
            FIRST_DAY + dt.timedelta(days=event * DAYS // events),
            chance.sample(range(1, players + 1), 2 * pairs),
        )
        seats = [f"u{n},{names.get(n) or names.setdefault(n, name_of(n))}" for n in field]
        lines += [f"Load {event},{day},pairs,18,{n + 1},{seats[2 * n]},{seats[2 * n + 1]}\n" for n in range(pairs)]
    return "".join(lines).encode()


def skewed_table(events, players):
    """Past results, of players as skewed as those that `build` makes."""
    chance, lines = random.Random(2), ["event,end_date,kind,boards,place,id1,name1,id2,name2\n"]
    for event in range(events):
        day = FIRST_DAY + dt.timedelta(days=event * DAYS // events)
        seats = [f"u{n},{name_of(n)}" for n in _field(event, players, chance)]
        lines += [f"Load {event},{day},pairs,18,{n + 1},{seats[2 * n]},{seats[2 * n + 1]}\n" for n in range(PAIRS)]
    return "".join(lines).encode()


def usebio(pairs=40, boards=27):
    def player(n):
        return f"<PLAYER><PLAYER_NAME>{name_of(n)}</PLAYER_NAME><NATIONAL_ID_NUMBER>{n}</NATIONAL_ID_NUMBER></PLAYER>"

    entrants = "\n".join(
        f"<PAIR><PAIR_NUMBER>{n}</PAIR_NUMBER><PLACE>{n}</PLACE>{player(2 * n)}{player(2 * n + 1)}</PAIR>"
        for n in range(1, pairs + 1)
    )
    played = "<CONTRACT>3NT</CONTRACT><PLAYED_BY>S</PLAYED_BY><LEAD>2D</LEAD><TRICKS>9</TRICKS><SCORE>400</SCORE>"
    lines = "\n".join(
        f"<TRAVELLER_LINE><NS_PAIR_NUMBER>{n}</NS_PAIR_NUMBER><EW_PAIR_NUMBER>{n + 1}</EW_PAIR_NUMBER>{played}"
        "<NS_MATCH_POINTS>19</NS_MATCH_POINTS><EW_MATCH_POINTS>19</EW_MATCH_POINTS></TRAVELLER_LINE>"
        for n in range(1, pairs, 2)
    )
    deals = "\n".join(f"<BOARD><BOARD_NUMBER>{n + 1}</BOARD_NUMBER>{lines}</BOARD>" for n in range(boards))
    event = f'<EVENT EVENT_TYPE="PAIRS"><DATE>21/03/2025</DATE><PARTICIPANTS>{entrants}</PARTICIPANTS>{deals}</EVENT>'
    return f'<?xml version="1.0"?><USEBIO Version="1.2">{event}</USEBIO>'.encode()
