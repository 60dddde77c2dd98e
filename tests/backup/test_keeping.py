"""Which daily backups are kept, for any clock and any run of damaged days."""

import datetime as dt

from hypothesis import given, settings
from hypothesis import strategies as st

from wbfpoints.backup.keeping import Daily, expendable, lapsed

START = dt.datetime(2026, 1, 1, tzinfo=dt.UTC)
STEPS = st.tuples(st.sampled_from([1, 1, 1, 0, 31, 31, -40, 4000, -4000]), st.booleans())


def play(steps):
    """Makes a backup after each step of so many days, and prunes. Yields what was there before and after."""
    kept, moment = [], START
    for number, (days, good) in enumerate(steps):
        moment += dt.timedelta(days=days)
        before = [*kept, Daily(name=str(number), made_at=moment, size=1, damage=[] if good else ["Damaged."])]
        gone = {one.name for one in lapsed(before)}
        kept = [one for one in before if one.name not in gone]
        yield before, kept


def good(made):
    return [one for one in made if one.good]


def test_a_week_of_days_and_a_year_of_months():
    *_, (_, kept) = play([(1, True)] * 440)
    months = [f"2026-{month:02}-01" for month in range(4, 13)] + ["2027-01-01", "2027-02-01", "2027-03-01"]
    assert [str(one.day) for one in kept] == months + [f"2027-03-{day}" for day in range(11, 18)]


@settings(max_examples=40)
@given(st.lists(STEPS, min_size=25, max_size=50))
def test_no_clock_and_no_damage_costs_a_good_backup(steps):
    for before, kept in play(steps):
        assert kept[-1] is before[-1]
        assert good(kept)[-1:] == good(before)[-1:]
        assert before[-1].good or good(kept) == good(before)
        assert len({one.day for one in good(kept)}) >= min(7, len({one.day for one in good(before)}))
        assert max(len(good(kept)), len(kept) - len(good(kept))) <= 7 + 12
        assert not good(expendable(kept, for_good=False))
        going = expendable(kept, for_good=True)
        assert [one for one in kept if one not in going] == (good(kept) or kept)[-1:]
        assert going == sorted(going, key=lambda one: (one.good, int(one.name)))
