"""The model keeps only the facts that stand, and works out the standings with arithmetic of its own."""

import datetime as dt
from collections import Counter
from fractions import Fraction

import pytest
from django.db import transaction
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from registry.intake.checklist import reassess
from registry.models import Account, RuleChange
from tests.support.world import DAY, table
from titles.models import SchemeChange, Standing, YearStart
from titles.players import linking
from titles.results import corrections
from titles.results.submitting import answer_at_the_desk
from titles.rule_changes import services as rules
from titles.years import services as years
from wbfpoints.verification import verify

pytestmark = [pytest.mark.slow, pytest.mark.postgresql_is_enough]

DAYS = st.integers(0, 7).map(lambda n: dt.date(2020, 1, 1) + 200 * n * DAY)
ORDERS = st.permutations("abcde").map(lambda ids: ids[:4])
TABLES = st.sampled_from([(4, 1), (450, 260), (1100, 499), (2600, 700), None, None])
RATES = st.none() | st.sampled_from([0, 25, 60])
LEVELS = st.sampled_from([(), (150, 260, 450), (270, 660, 1560), (700, 1200, 3000)])


def expected(points_by_day, starts, changes):
    balance, since, lost, needed = Fraction(0), {}, 40, (500, 1000, 2500)

    def hold_against_the_thresholds(day):
        if balance < needed[0]:
            since.pop(1, None)
        for title, threshold in enumerate(needed, 1):
            if balance >= threshold:
                since.setdefault(title, day)

    for day in sorted({*points_by_day, *starts}):
        if day in starts:
            for _, (levels, rate) in sorted(change for change in changes.items() if change[0] <= day):
                needed, lost = levels or needed, lost if rate is None else rate
            balance = Fraction(int(balance * (100 - lost) + Fraction(1, 2)), 100)
            balance = balance if balance >= 3 else 0
            hold_against_the_thresholds(day)
        balance += points_by_day[day]
        hold_against_the_thresholds(day)
    return balance * 100, max(since, default=0), since.get(max(since, default=0))


def standard_awards(day, scales):
    """For four players over 18 boards."""
    first, second = 15, 70
    for _, (points, percent) in sorted(change for change in scales.items() if change[0] <= day):
        first, second = points or first, percent or second
    return first, int(Fraction(first * second, 100) + Fraction(1, 2))


def test_the_stored_standings_always_equal_a_replay_of_what_stands(world):
    secretary = world.secretary

    def approve(submission):
        """So few players repeat a ranking, and earn twice once they are linked."""
        asked = reassess(submission).open_questions
        assert {one.code for one in asked} <= {"same-ranking", "one-player-twice"}
        answer_at_the_desk(secretary, submission, answers={one.key: "yes" for one in asked})
        world.approve(submission)

    class Year(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.undo = transaction.savepoint()
            self.results, self.starts, self.linked_into = {}, set(), {}
            self.changes, self.scales, self.ruled_out = {}, {}, {}

        def teardown(self):
            transaction.savepoint_rollback(self.undo)

        def posted(self, data):
            event = data.draw(st.sampled_from(list(self.results)))
            return event, event.submissions.posted().get()

        def root(self, who):
            return self.root(self.linked_into[who]) if who in self.linked_into else who

        def home(self, who):
            return Account.objects.get(player_ref=who).home

        def known(self):
            return sorted(Account.objects.values_list("player_ref", flat=True))

        @initialize(day=DAYS, order=ORDERS, points=TABLES)
        def first_upload(self, day, order, points):
            self.upload(day, order, points)

        @rule(day=DAYS, order=ORDERS, points=TABLES)
        def upload(self, day, order, points):
            event = world.notify(str(day), kind="individual", table=points)
            approve(world.send(event, table(*order)))
            self.results[event] = list(order), points

        @rule(day=DAYS, order=ORDERS, points=TABLES)
        def upload_in_stages(self, day, order, points):
            event = world.notify(str(day), kind="individual", table=points)
            for stage in ([order[1], order[0], *order[2:]], order[:2]):
                world.add_part(event, table(*stage, boards=9))
            approve(world.send_parts(event, "stages"))
            self.results[event] = list(order), points

        @precondition(lambda self: self.results)
        @rule(data=st.data(), order=ORDERS)
        def correct(self, data, order):
            event, _ = self.posted(data)
            out = self.ruled_out.get(event, [])  # they stay in the file, and the ruling holds
            ranked = [who for who in order if who not in out][: 4 - len(out)]
            if (submission := world.send(event, table(*out, *ranked))).status == "waiting":
                approve(submission)
                self.results[event] = ranked, self.results[event][1]

        @precondition(lambda self: self.results)
        @rule(data=st.data())
        def disqualify_the_winner(self, data):
            event, posted = self.posted(data)
            if self.results[event][0]:
                corrections.disqualify_entrant(secretary, posted, entrant=posted.placings[0].number, reason="Why")
                self.ruled_out.setdefault(event, []).append(self.results[event][0].pop(0))

        @precondition(lambda self: self.results)
        @rule(data=st.data())
        def withdraw(self, data):
            event, posted = self.posted(data)
            corrections.withdraw_posted(secretary, posted, reason="Why")
            del self.results[event]

        @rule(data=st.data())
        def link(self, data):
            kept, other = (self.root(data.draw(st.sampled_from(self.known()))) for _ in range(2))
            if kept != other:
                linking.link_players(secretary, self.home(kept), other=self.home(other), reason="Why")
                self.linked_into[other] = kept

        @precondition(lambda self: self.linked_into)
        @rule(data=st.data())
        def unlink(self, data):
            other = data.draw(st.sampled_from(sorted(self.linked_into)))
            linking.unlink_player(secretary, self.home(self.root(other)), other=self.home(other), reason="Why")
            del self.linked_into[other]

        @rule(day=DAYS)
        def start_year(self, day):
            world.start_year(str(day))
            self.starts.add(day)

        @precondition(lambda self: self.starts)
        @rule(data=st.data(), day=DAYS)
        def move_or_remove_a_year_start(self, data, day):
            year = YearStart.objects.get(date=data.draw(st.sampled_from(sorted(self.starts))))
            removing = day in self.starts
            self.starts.remove(year.date)
            if removing:
                years.remove_year_start(secretary, year, reason="Why")
            else:
                years.move_year_start(secretary, year, day=day, reason="Why")
                self.starts.add(day)

        @rule(day=DAYS, early=st.booleans(), levels=LEVELS, rate=RATES)
        def change_the_scheme(self, day, early, levels, rate):
            day -= 30 * DAY * early
            if levels or rate is not None:
                world.change_scheme(str(day), levels, rate)
                old_levels, old_rate = self.changes.get(day, ((), None))
                self.changes[day] = levels or old_levels, old_rate if rate is None else rate

        @precondition(lambda self: self.changes)
        @rule(data=st.data())
        def remove_a_change_of_the_scheme(self, data):
            day = data.draw(st.sampled_from(sorted(self.changes)))
            rules.remove_scheme_change(secretary, SchemeChange.objects.get(first_day=day), reason="Why")
            del self.changes[day]

        @rule(day=DAYS, figures=st.sampled_from([(600, None), (None, 45), (1300, 33)]))
        def change_the_scale_or_remove_that(self, day, figures):
            common = {"reason": "Why"}
            if self.scales.pop(day, None):
                rules.remove_scale_change(secretary, RuleChange.objects.get(first_day=day), **common)
            else:
                points, percent = self.scales[day] = figures
                given = {"pairs_bands": [(8, points)] * bool(points), "percentages": [100, percent] * bool(percent)}
                rules.change_scale(secretary, first_day=day, **common, **given)

        @invariant()
        def standings_follow_the_facts(self):
            earned = {}
            for event, (order, points) in self.results.items():
                for who, award in zip(order, points or standard_awards(event.end_date, self.scales), strict=False):
                    earned.setdefault(self.root(who), Counter())[event.end_date] += award
            stored = Standing.objects.values_list("player__own_accounts__player_ref", "balance", "title", "title_since")
            assert {row[0]: row[1:] for row in stored} == {
                who: expected(days, self.starts, self.changes) for who, days in earned.items()
            }
            assert list(verify()) == []

    run_state_machine_as_test(Year, settings=settings(max_examples=12, stateful_step_count=20))
