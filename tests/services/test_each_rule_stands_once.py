"""Where SQL repeats a rule for speed, the two agree. Texts take their figures from the scheme."""

import datetime as dt

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from registry.core import bulk
from registry.intake.sanctions import SanctionHistory, under_sanction
from registry.models import Event
from tests.support.world import DAY, day, rolled_back
from titles.models import YearEnd
from titles.rules import scheme, sql
from titles.rules.outlook import outlook
from titles.rules.replay import Title, depreciated
from titles.standings.verification import verify

OTHER = scheme.Scheme(lost_percent=25, smallest=700, wotp=45_600, wobm=98_700, wobim=200_000)
DAYS = [day("2026-05-01") + n * DAY for n in range(6)]


@pytest.mark.parametrize("figures", [scheme.SCHEME, OTHER])
def test_the_database_depreciates_as_the_replay_does(db, monkeypatch, figures):
    monkeypatch.setattr(scheme, "SCHEME", figures)
    edges = [edge * 100 // figures.kept_percent + n for edge in (figures.smallest, figures.wotp) for n in range(-2, 3)]

    @given(st.sampled_from(edges) | st.integers(0, 10_000_000))
    def check(balance):
        [(carried, below)] = bulk.fetch(
            f"SELECT {sql.carried()}, {sql.below_wotp()} FROM (SELECT {balance} AS balance) b"
        )
        assert (carried, bool(below)) == (depreciated(balance), depreciated(balance) < figures.wotp)

    check()


def test_other_figures_reach_the_standings_the_forecast_and_the_texts(world, monkeypatch):
    monkeypatch.setattr(scheme, "SCHEME", OTHER)
    for who, points in (("keeps", 608), ("loses", 607), ("small", 9), ("life", 987)):
        world.give(who, points, "2025-05-01")
    assert outlook(60_700, Title.WOTP).to_keep_wotp == 100
    world.start_year("2025-08-20")
    world.start_year("2026-08-20")
    assert [world.standing(who) for who in ("keeps", "loses", "small", "life")] == [
        (456, "WOTP"),
        (455.25, ""),
        (0, ""),
        (740.25, "WOBM"),
    ]
    assert [end.player for end in YearEnd.objects.filter(sql.loses_wotp())] == [world.player("loses")]
    assert list(verify()) == []
    desk = world.client(world.secretary)
    for path, texts in {
        "/": ["loses 25%"],
        "/rules/": ["lose 25%", "75% of", "less than 7 ", "under 7,", ">456<", ">987<"],
        "/rankings/": ["with 7 points"],
        f"/players/{world.player('small').pk}/": ["Depreciation of 25%", "less than 7 points", "under 7 points"],
        "/admin/titles/yearstart/": ["lose 25%"],
    }.items():
        page = desk.get(path).text
        assert [text for text in texts if text not in page] == [], path
        assert "40%" not in page or path == "/rules/", path  # there, fourth place earns 40% of first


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
