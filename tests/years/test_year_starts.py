import datetime as dt

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from registry.accounts.accounts import open_accounts
from registry.core import bulk, clock, jobs
from registry.models import Job, Player
from registry.scoring.ranking import Member
from tests.support.world import DAY, HOUR, NOW, day, rolled_back, table
from titles.models import Entry, SchemeChange, Standing, YearStart
from titles.results import corrections
from titles.rules.replay import DIED, depreciated, eve_of, replay
from titles.rules.scheme import SchemeBook
from titles.standings import histories
from titles.standings.refresh import close_year, refresh_standings
from titles.years import services as years
from wbfpoints.verification import verify

DAYS = st.integers(0, 9).map(lambda n: dt.date(2020, 1, 1) + 100 * n * DAY)


@pytest.mark.parametrize(("before", "after"), [(1000, 600), (500, 300), (499, 0), (1001, 601), (1004, 602)])
def test_a_balance_keeps_60_percent_and_is_written_off_under_3(before, after):
    assert depreciated(before) == after


def test_wotp_follows_the_balance_and_a_life_title_stays(world):
    world.give("a", 600, "2024-01-10")
    world.give("b", 999, "2024-01-10")
    world.give("b", 1, "2024-02-10")
    assert (world.standing("a"), world.standing("b")) == ((600, "WOTP"), (1000, "WOBM"))
    world.start_year("2024-10-21")
    world.start_year("2025-08-20")
    assert (world.standing("a"), world.standing("b")) == ((216, ""), (360, "WOBM"))
    assert world.player("b").standing.title_since == day("2024-02-10")


def test_an_event_on_a_years_first_day_belongs_to_the_new_year(world):
    world.give("eve", 100, "2025-08-19")
    world.give("first", 100, "2025-08-20")
    world.start_year("2025-08-20")
    assert world.balances() == {"eve": 60, "first": 100}


def test_a_year_start_waits_for_its_day_and_is_caught_up_if_the_machine_was_off(world):
    world.give("a", 100)
    world.start_year("2026-08-01")
    jobs.sweep()
    world.run_jobs()
    assert world.standing("a") == (100, "")
    with clock.pretend(NOW + 90 * DAY):
        for _ in range(2):
            jobs.sweep()
            world.run_jobs()
    assert world.standing("a") == (60, "")
    assert "from 100.00 to 60.00" in Job.objects.get(kind="year-start", status="done").outcome


def test_a_posting_before_the_job_has_run_shows_no_false_title(world):
    world.give("a", 900, "2026-01-10")
    years.enter_year_start(world.secretary, day=day("2026-05-01"))
    world.give("a", 150, "2026-05-20")
    assert world.standing("a") == (690, "WOTP")


@settings(max_examples=12)
@given(
    results=st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from([4, 333, 500, 999, 1700]), DAYS), max_size=6),
    starts=st.lists(DAYS, unique=True, max_size=4),
    data=st.data(),
)
@pytest.mark.slow
def test_any_order_of_results_and_year_starts_gives_the_same_standings(world, results, starts, data):
    def outcome(steps):
        with rolled_back():
            for step in steps:
                if isinstance(step, dt.date):
                    world.start_year(str(step))
                else:
                    world.give(step[0], step[1], str(step[2]))
            assert list(verify()) == []
            names = dict(Standing.objects.values_list("player", "player__name"))
            return {names[player]: history for player, history in histories.stored(list(names)).items()}

    timely = sorted([*starts, *results], key=lambda step: (step, 0) if isinstance(step, dt.date) else (step[2], 1))
    assert outcome(data.draw(st.permutations(timely))) == outcome(timely)


AMOUNTS = st.integers(-600, 300_000) | st.sampled_from([499, 500, 83_332, 83_333, 50_000, 100_000])
RATES = st.fixed_dictionaries({"lost_percent": st.sampled_from([0, 25, 40, 100]) | st.integers(0, 100)})
THRESHOLDS = st.sets(st.sampled_from([300, 30_000, 49_999, 60_000]) | st.integers(300, 300_000), min_size=3, max_size=3)
LEVELS = THRESHOLDS.map(lambda three: dict(zip(("wotp", "wobm", "wobim"), sorted(three), strict=True)))
CHANGES = RATES | LEVELS | st.builds(dict.__or__, RATES, LEVELS)


@settings(max_examples=60)
@given(
    ledger=st.lists(st.dictionaries(DAYS, AMOUNTS, min_size=1, max_size=4), min_size=1, max_size=12),
    starts=st.lists(DAYS, unique=True, min_size=1, max_size=4).map(sorted),
    changes=st.dictionaries(DAYS, CHANGES, max_size=3),
    deaths=st.dictionaries(st.integers(0, 11), DAYS, max_size=3),
)
def test_the_set_based_year_close_equals_the_pure_replay(world, ledger, starts, changes, deaths):
    with rolled_back():
        for on, figures in changes.items():
            SchemeChange.objects.create(first_day=on, **figures)
        members = [(Member(f"p{number}", ""), NOW.date()) for number in range(len(ledger))]
        known = list(open_accounts(world.organiser, members).values())
        entries = [(k.account_id, on, n) for k, days in zip(known, ledger, strict=True) for on, n in days.items()]
        columns = ("account_id", "counts_from", "amount", "cause", "kind", "recorded_at")
        bulk.insert(Entry, columns, [(*entry, str(n), "adjustment", NOW) for n, entry in enumerate(entries)])
        died = {k.player_id: deaths[n] for n, k in enumerate(known) if n in deaths}
        for player, on in died.items():
            Player.objects.filter(pk=player).update(died_on=on)
        refresh_standings(k.player_id for k in known)
        for start in starts:
            YearStart.objects.create(date=start, applied_at=NOW)
            close_year(start)
        schemes = SchemeBook(sorted(changes.items())).by_year(starts)
        expected = {
            player: replay(days.items(), starts, [(died[player], DIED)] if player in died else [], schemes)
            for player, days in zip((k.player_id for k in known), ledger, strict=True)
        }
        assert histories.stored(list(expected)) == {player: h for player, h in expected.items() if h.position}
        assert list(verify()) == []


EVE = NOW + 10 * HOUR  # already 2 June in Auckland


def post_from_the_east(world):
    event = world.notify(
        "2026-06-02", organiser=world.sanction("EAST", "Pacific/Auckland"), hour=5, kind="individual", table=[100]
    )
    world.approve(world.send(event, table("east", "other")))


@pytest.mark.parametrize("year_first", [True, False])
@pytest.mark.parametrize("moved", [True, False])
def test_a_year_start_that_has_begun_in_the_east_applies_in_either_order(world, year_first, moved):
    def put_on_file(world):
        year = world.start_year("2026-08-01" if moved else "2026-06-02")
        if moved:
            years.move_year_start(world.secretary, year, day=day("2026-06-02"), reason="Brought forward")

    world.give("a", 600)
    with clock.pretend(EVE):
        for step in (put_on_file, post_from_the_east)[:: 1 if year_first else -1]:
            step(world)
        assert (world.standing("a"), world.balances()["east"]) == ((360, ""), 100)
        assert years.next_year_start() is None
        assert list(verify()) == []


def test_tomorrows_year_start_waits_while_no_points_count_from_it(world):
    world.give("a", 600)
    with clock.pretend(EVE):
        world.start_year("2026-06-02")
        world.give("b", 10)
        assert (world.standing("a"), years.next_year_start()) == ((600, "WOTP"), day("2026-06-02"))


@settings(max_examples=150)
@given(
    days=st.dictionaries(DAYS, st.integers(-100_000, 400_000), min_size=2, max_size=6),
    starts=st.lists(DAYS, unique=True, min_size=1, max_size=3).map(sorted),
    grants=st.lists(st.tuples(DAYS, st.sampled_from([DIED, 2, 3])), max_size=1),
    changes=st.dictionaries(DAYS, CHANGES, max_size=2),
    later=st.dictionaries(DAYS, AMOUNTS, max_size=3),
)
def test_a_replay_that_resumes_at_a_year_start_equals_a_whole_one(days, starts, grants, changes, later):
    schemes, start = SchemeBook(sorted(changes.items())).by_year(starts), starts[len(starts) // 2]
    if eve := eve_of(start, replay(days.items(), starts, grants, schemes)):
        later = {on: amount for on, amount in later.items() if on >= start} | {start + 2000 * DAY: 1}
        whole = {on: amount for on, amount in days.items() if on < start} | later
        since = [on for on in starts if on >= start], [grant for grant in grants if grant[0] >= start]
        assert replay(later.items(), *since, schemes, eve) == replay(whole.items(), starts, grants, schemes)


def test_a_regulars_correction_reads_no_earlier_year(world, monkeypatch):
    for on in ("2025-03-01", "2025-04-01"):
        world.give("a", 900, on)
    world.start_year("2025-08-20")
    event = world.post("2026-05-01").event
    corrected, read = world.send(event, table("a b", "e f", "c d", "g h")), []
    monkeypatch.setattr(histories, "replay", lambda days, *rest: read.extend(days) or replay(days, *rest))
    world.approve(corrected)
    assert {on for on, _ in read} == {day("2026-05-01")}
    assert world.standing("a") == (1095, "WOBM")
    corrections.restate(world.secretary, corrected, end_date=day("2025-08-01"), boards=18, reason="Wrong year")
    assert world.standing("a") == (1089, "WOBM")
    assert list(verify()) == []
