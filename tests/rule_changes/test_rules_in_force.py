"""Where SQL repeats a rule for speed, the two agree."""

import datetime as dt

from hypothesis import given, settings
from hypothesis import strategies as st

from registry.core import bulk
from registry.models import Event
from registry.organisers.sanctions import SanctionHistory, under_sanction
from tests.support.world import DAY, day, rolled_back
from titles.rules import sql
from titles.rules.replay import depreciated
from titles.rules.scheme import SMALLEST, Scheme

DAYS = [day("2026-05-01") + n * DAY for n in range(6)]


def test_the_database_depreciates_as_the_replay_does(db):
    @given(st.integers(0, 100), st.integers(300, 300_000), st.data())
    def check(lost, wotp, data):
        figures = Scheme(lost_percent=lost, wotp=wotp)
        edges = [edge * 100 // (figures.carried_percent or 1) + n for edge in (SMALLEST, wotp) for n in range(-2, 3)]
        balance = data.draw(st.sampled_from(edges) | st.integers(0, 10_000_000))
        row = f"(SELECT CAST({balance} AS BIGINT) AS balance) b"
        [(carried, below)] = bulk.fetch(f"SELECT {sql.carried(figures)}, {sql.below_wotp(figures)} FROM {row}")
        left = depreciated(balance, figures)
        assert (carried, bool(below)) == (left, left < wotp)

    check()


def test_lists_agree_with_the_checks_on_which_days_are_sanctioned(world):
    events = [world.notify(str(on)) for on in DAYS]
    world.sanction("TWO").suspensions.create(first_day=dt.date(2020, 1, 1))
    some, maybe = st.sampled_from(DAYS), st.none() | st.sampled_from(DAYS)

    @settings(max_examples=60)
    @given(st.lists(st.tuples(some, maybe, maybe), max_size=3), st.lists(st.tuples(some, maybe), max_size=2))
    def check(sanctions, suspensions):
        with rolled_back():
            world.organiser.sanctions.all().delete()
            for first, last, revoked in sanctions:
                world.organiser.sanctions.create(
                    first_day=first, last_day=last and max(first, last), revoked_from=revoked
                )
            for first, lifted in suspensions:
                world.organiser.suspensions.create(first_day=first, lifted_from=lifted and max(first, lifted))
            history = SanctionHistory(world.organiser)
            assert set(Event.objects.filter(under_sanction())) == {e for e in events if not history.gap(e.end_date)}

    check()
