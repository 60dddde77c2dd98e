"""Seeded sequences of acts, and the undoing of each, beside a naive model. No act may undo another by accident."""

import random
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field

import pytest
from django.db.models import Sum

from registry.accounts.appearances import appearances, seats_of
from registry.core.refusal import Refusal
from registry.intake.checklist import reassess
from registry.intake.decisions import Choices
from registry.models import Account, Ban, Decision, Submission
from registry.scoring.mends import Edit, Verb, anchored
from tests.support.commands import call
from tests.support.world import day
from titles.farming import withdrawals
from titles.models import Entry, Standing
from titles.players import bans, linking
from titles.privacy.erasure import erase_player
from titles.results import corrections
from titles.results import submitting as results
from titles.results.submitting import answer_at_the_desk
from titles.rosters.services import take_roster_file

pytestmark = [pytest.mark.slow, pytest.mark.postgresql_is_enough]

POINTS = (15, 11, 8, 6, 5, 3, 2)
NAMES = "Ash Birch Cedar Date Elm Fir Gum Hazel Ivy Jute Kapok Larch Maple Nut Oak Pine Quince Rowan Sloe Teak"
PEOPLE = range(16)  # the other four get only awards that are moved to them
DAYS = [day(f"2026-05-{n}") for n in (10, 14, 18)]
WHY = {"reason": "Ruled"}


class NothingToDo(Exception):
    """There is nothing for this act to act on."""


@dataclass
class Naive:
    """One event: the pairs of its posted file, best first, and each decision that has not been lifted."""

    pairs: list
    order: list = field(default_factory=list)
    mends: dict = field(default_factory=dict)  # the organiser's: (verb, pair) for a pair or for its first player
    rulings: dict = field(default_factory=dict)  # the secretary's disqualifications: pair -> the decision's key
    moves: dict = field(default_factory=dict)  # person -> (the other person, the decision's key)
    withdrawn: object = None  # a token of the act that withdrew it

    def seated(self, pair):
        return [self.moves.get(who, (who,))[0] for who in pair]

    def outcome(self, banned):
        """Each person's place and points."""
        if self.withdrawn:
            return {}
        out = [
            p
            for p in self.order
            if p in self.rulings or (Verb.DISQUALIFY, p) in self.mends or banned & {*self.seated(p)}
        ]
        found = {who: (None, 0) for pair in out for who in self.seated(pair)}
        for place, pair in enumerate((pair for pair in self.order if pair not in out), 1):
            points = POINTS[place - 1] if place <= len(self.order) // 2 else 0
            first, second = self.seated(pair)
            found |= {first: (place, 0 if (Verb.FILL_IN, pair) in self.mends else points), second: (place, points)}
        return found


class Run:
    def __init__(self, world, seed, folder):
        self.world, self.chance, self.folder, self.staff = world, random.Random(seed), folder, world.secretary
        self.ids = {who: [f"u{who}x"] for who in range(20)}
        self.accounts, self.erased, self.links, self.bans, self.spans, self.done = {}, set(), {}, {}, [], Counter()
        self.events = {}
        for number, on in enumerate(DAYS):
            people = self.chance.sample(PEOPLE, 14)
            self.events[world.notify(str(on), name=f"Cup {'ABC'[number]}")] = Naive(
                list(zip(people[::2], people[1::2], strict=True))
            )

    def player(self, who):
        return Account.objects.get(pk=self.accounts[who]).player

    def group(self, who):
        root = self.links.get(who, who)
        return {root, *(other for other, into in self.links.items() if into == root)}

    def pick(self, options):
        if not (options := list(options)):
            raise NothingToDo
        return self.chance.choice(options)

    def someone(self):
        return self.pick(sorted(self.accounts.keys() - self.erased))

    def posted(self):
        event = self.pick(event for event, naive in self.events.items() if naive.order and not naive.withdrawn)
        return event, self.events[event], Submission.objects.posted().get(event=event)

    def file(self, event, order):
        lines = ["event,end_date,kind,boards,place,id1,name1,id2,name2"]
        for place, pair in enumerate(order, 1):  # any id that they have had
            cells = [f"{self.chance.choice(self.ids[who])},{NAMES.split()[who]} Madeup" for who in pair]
            lines.append(f"{event.name},{event.end_date},pairs,18,{place},{','.join(cells)}")
        return "\n".join(lines).encode() + b"\n"

    def new_order(self):
        event = self.pick(self.events)
        return event, self.events[event], self.chance.sample(self.events[event].pairs, self.chance.choice((6, 7, 7)))

    def accept(self, event, naive, order, mends=()):
        if waiting := Submission.objects.waiting().filter(event=event).first():
            answers = {asked.key: "yes" for asked in reassess(waiting).open_questions}
            answer_at_the_desk(self.staff, waiting, answers=answers)
            self.world.approve(waiting)
        naive.order, naive.withdrawn = order, None
        naive.mends = {mend: None for mend in (*naive.mends, *mends) if mend[1] in order}

    def mended_upload(self, event, order):
        data, verb, number = self.file(event, order), self.pick((Verb.DISQUALIFY, Verb.FILL_IN)), self.pick(range(4))
        entrant = self.world.examine(data, event).assessment.case.source.ranking.entrants[number]
        choices = Choices(edits=(anchored(Edit(verb, number), entrant),))
        return self.world.send(event, data, choices=choices), (verb, order[number])

    def upload(self):
        event, naive, order = self.new_order()
        self.world.send(event, self.file(event, order))
        self.accept(event, naive, order)

    def mend(self):
        event, naive, order = self.new_order()
        self.accept(event, naive, order, [self.mended_upload(event, order)[1]])

    def mend_that_is_rejected(self):
        event, naive, _ = self.posted()
        sent, _ = self.mended_upload(event, self.chance.sample(naive.pairs, 7))
        with suppress(NothingToDo):
            self.ban()  # which must not apply the mend that waits
        if sent.status == "waiting":
            results.reject_result(self.staff, sent, **WHY)

    def lift_mend(self):
        event, naive, posted = self.posted()
        verb, pair = self.pick(naive.mends)
        for decision in posted.source.decisions.filter(
            by_secretary=False, verb=verb, entrant=naive.order.index(pair)
        ).in_force():
            corrections.lift_decision(self.staff, event, decision=decision, **WHY)
        del naive.mends[verb, pair]

    def load(self):
        event, naive, order = self.new_order()
        (path := self.folder / "load.csv").write_bytes(self.file(event, order))
        call("import_results", "--organiser", "ONE", path, "--replace")
        if naive.withdrawn:  # a load alone does not bring it back
            self.check_money()
        self.accept(event, naive, order)

    def disqualify(self):
        _, naive, posted = self.posted()
        corrections.disqualify_entrant(self.staff, posted, entrant=(number := self.pick(range(6))), **WHY)
        naive.rulings[naive.order[number]] = Decision.objects.latest("pk").pk

    def reinstate(self):
        _, naive, posted = self.posted()
        pair = self.pick(pair for pair in naive.order if pair in naive.rulings)
        corrections.reinstate_entrant(self.staff, posted, entrant=naive.order.index(pair), **WHY)
        del naive.rulings[pair]
        naive.mends.pop((Verb.DISQUALIFY, pair), None)

    def move_award(self):
        _, naive, posted = self.posted()
        number = self.pick(n for n in range(3) if naive.order[n][1] not in naive.moves)
        other = self.pick(sorted({*range(16, 20)} - {to for to, _ in naive.moves.values()} - self.erased))
        right = {"player_ref": self.ids[other][-1], "name": f"{NAMES.split()[other]} Madeup"}
        corrections.move_award(self.staff, posted, seat=(number, 1), **right, **WHY)
        naive.moves[naive.order[number][1]] = other, Decision.objects.latest("pk").pk

    def lift_ruling(self):
        event = self.pick(event for event, naive in self.events.items() if naive.rulings or naive.moves)
        naive = self.events[event]
        theirs, about, pk = self.pick(
            [(naive.rulings, *one) for one in naive.rulings.items()]
            + [(naive.moves, who, pk) for who, (_, pk) in naive.moves.items()]
        )
        corrections.lift_decision(self.staff, event, decision=Decision.objects.get(pk=pk), **WHY)
        del theirs[about]

    def new_id(self):
        ids = self.ids[self.someone()]
        roster = f"id,old_id\n{ids[-1]}n,{ids[-1]}\n".encode()
        take_roster_file(self.world.sender, self.world.organiser, data=roster)
        ids.append(f"{ids[-1]}n")

    def link(self):
        one, other = self.someone(), self.someone()
        if one == other or len(self.group(one)) > 1 or len(self.group(other)) > 1:
            raise NothingToDo
        linking.link_players(self.staff, self.player(one), other=self.player(other), **WHY)
        self.links[other] = one

    def unlink(self):
        other = self.pick(sorted(self.links.keys() - self.erased))
        home = Account.objects.get(pk=self.accounts[other]).home
        linking.unlink_player(self.staff, self.player(other), other=home, **WHY)
        del self.links[other]

    def ban(self):
        who, (first, last) = self.someone(), sorted(self.chance.choices(DAYS, k=2))
        bans.ban_player(self.staff, self.player(who), first_day=first, last_day=last, **WHY)
        self.bans[Ban.objects.latest("pk").pk] = self.links.get(who, who), first, last

    def lift_ban(self):
        ban = Ban.objects.get(pk=self.pick(self.bans))
        bans.lift_ban(self.staff, ban.account.player, ban=ban, **WHY)
        del self.bans[ban.pk]

    def withdraw(self):
        _, naive, posted = self.posted()
        corrections.withdraw_posted(self.staff, posted, **WHY)
        naive.withdrawn = "by itself"

    def lift_withdrawal(self):
        event = self.pick(event for event, naive in self.events.items() if naive.withdrawn)
        corrections.lift_decision(self.staff, event, decision=event.decisions.in_force().get(verb="withdraw"), **WHY)
        self.events[event].withdrawn = None

    def withdraw_span(self):
        first, last = sorted(self.chance.choices(DAYS, k=2))
        span = withdrawals.withdraw_span(self.staff, self.world.organiser, first_day=first, last_day=last, **WHY)
        self.spans.append(span)
        for event, naive in self.events.items():
            if first <= event.end_date <= last and naive.order:
                naive.withdrawn = naive.withdrawn or span

    def undo_span(self):
        self.spans.remove(span := self.pick(self.spans))
        withdrawals.undo_withdrawal(self.staff, span, **WHY)
        for naive in self.events.values():
            naive.withdrawn = None if naive.withdrawn is span else naive.withdrawn

    def erase(self):
        who = self.someone()
        erase_player(self.staff, self.player(who), **WHY)
        self.erased |= self.group(who)

    def expected(self):
        found = {}
        for event, naive in self.events.items():
            spans = [who for who, first, last in self.bans.values() if first <= event.end_date <= last]
            banned = {other for who in spans for other in self.group(who)}
            found |= {(event.pk, self.accounts[who]): one for who, one in naive.outcome(banned).items()}
        return found

    def check_money(self):
        for who, ids in self.ids.items():
            if who not in self.accounts and (account := Account.objects.filter(player_ref=ids[-1]).first()):
                self.accounts[who] = account.pk
        expected = self.expected()
        paid = Entry.objects.values_list("submission__event", "account").annotate(Sum("amount"))
        assert {(event, account): amount // 100 for event, account, amount in paid if amount} == {
            key: points for key, (_, points) in expected.items() if points
        }
        return expected

    def check(self):
        expected = self.check_money()
        played = appearances(seats_of(Account.objects.all()).filter(status="posted"))
        places = {(one.result.event_id, one.seat.spelling.account_id): one.place for one in played}
        assert places == {key: place for key, (place, _) in expected.items()}
        totals, person = Counter(), {pk: who for who, pk in self.accounts.items()}
        for (_, account), (_, points) in expected.items():
            totals[self.links.get(person[account], person[account])] += points * 100
        balances = Standing.objects.exclude(balance=0).values_list("player__own_accounts", "balance")
        assert {person[account]: balance for account, balance in balances} == +totals


ACTS = [
    "upload", "load", "mend", "mend_that_is_rejected", "lift_mend", "disqualify", "reinstate", "move_award",
    "lift_ruling", "new_id", "link", "unlink", "ban", "lift_ban", "withdraw", "lift_withdrawal", "withdraw_span",
    "undo_span", "erase",
]  # fmt: skip


def run(world, seed, folder, steps):
    one, story = Run(world, seed, folder), []
    for act in ["upload"] * 3 + one.chance.choices(ACTS, k=steps):
        try:
            getattr(one, act)()
            one.done[act] += 1
        except NothingToDo:
            continue
        except Refusal as refusal:  # and then it must have changed nothing
            assert act in ("disqualify", "reinstate", "withdraw_span"), (story, act, refusal, refusal.findings)  # noqa: PT017
        story.append(act)
        try:
            one.check()
        except AssertionError as fault:
            fault.add_note(f"Seed {seed}, after: {' '.join(story)}")
            raise
    call("verify")
    return one.done


@pytest.mark.parametrize("seed", range(3))
def test_every_decision_holds_until_it_is_lifted(world, tmp_path, seed):
    assert len(run(world, seed, tmp_path, steps=70)) >= len(ACTS) - 3
