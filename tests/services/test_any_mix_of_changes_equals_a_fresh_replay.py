"""The model keeps only the facts that stand, and works out the standings with arithmetic of its own."""

import datetime as dt
from collections import Counter
from fractions import Fraction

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

from registry.models import Account
from tests.support.world import DAY, table
from titles.models import Standing, YearStart
from titles.services import corrections, linking, years
from titles.standings.verification import verify

DAYS = st.integers(0, 7).map(lambda n: dt.date(2020, 1, 1) + 200 * n * DAY)
ORDERS = st.permutations("abcde").map(lambda ids: ids[:4])
TABLES = st.sampled_from([(4, 1), (450, 260), (1100, 499), (2600, 700)])


def expected(points_by_day, starts):
    balance, since = Fraction(0), {}
    for day in sorted({*points_by_day, *starts}):
        if day in starts:
            balance = Fraction(int(balance * 60 + Fraction(1, 2)), 100)
            balance = balance if balance >= 3 else 0
        if balance < 500:
            since.pop(1, None)
        balance += points_by_day[day]
        for title, threshold in ((1, 500), (2, 1000), (3, 2500)):
            if balance >= threshold:
                since.setdefault(title, day)
    return balance * 100, max(since, default=0), since.get(max(since, default=0))


def test_the_stored_standings_always_equal_a_replay_of_what_stands(world):
    secretary = world.secretary

    class Year(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.undo = transaction.savepoint()
            self.results, self.starts, self.linked_into = {}, set(), {}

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
            event = world.post(str(day), order, kind="individual", table=points).event
            self.results[event] = list(order), points

        @precondition(lambda self: self.results)
        @rule(data=st.data(), order=ORDERS)
        def correct(self, data, order):
            event, _ = self.posted(data)
            if (submission := world.send(event, table(*order))).status == "waiting":
                world.approve(submission)
                self.results[event] = list(order), self.results[event][1]

        @precondition(lambda self: self.results)
        @rule(data=st.data())
        def disqualify_the_winner(self, data):
            event, posted = self.posted(data)
            if self.results[event][0]:
                corrections.disqualify_entrant(secretary, posted, entrant=posted.placings[0].number, reason="Why")
                del self.results[event][0][0]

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

        @invariant()
        def standings_follow_the_facts(self):
            earned = {}
            for event, (order, points) in self.results.items():
                for who, award in zip(order, points, strict=False):
                    earned.setdefault(self.root(who), Counter())[event.end_date] += award
            stored = Standing.objects.values_list("player__own_accounts__player_ref", "balance", "title", "title_since")
            assert {row[0]: row[1:] for row in stored} == {
                who: expected(days, self.starts) for who, days in earned.items()
            }
            assert list(verify()) == []

    run_state_machine_as_test(Year, settings=settings(max_examples=12, stateful_step_count=16))
