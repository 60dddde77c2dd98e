import random

import pytest

from registry.models import Player, Submission
from tests.reports import naive
from tests.support.world import DAY, HOUR, day, table
from titles.farming import withdrawals
from titles.models import Nation
from titles.players import linking
from titles.players import services as players
from titles.privacy.erasure import erase_player
from titles.reports.figures import NO_COUNTRY, NO_RECORD, NO_ZONE, count
from titles.reports.spans import Span
from titles.reports.titles_won import titles_won
from titles.results import corrections
from titles.rosters.services import take_roster_file
from titles.rules.replay import Title

WHY = {"reason": "Checked"}


def spans_in(whole, chance, number):
    days = [whole.first + n * DAY for n in range(whole.days)]
    return [whole, *(Span(*sorted(chance.choices(days, k=2))) for _ in range(number))]


@pytest.mark.slow
def test_the_figures_follow_every_kind_of_change(world, monkeypatch):
    monkeypatch.setattr("titles.reports.figures._RESULTS_AT_ONCE", 2)
    chance, whole, boss = random.Random(1), Span(day("2026-02-20"), day("2026-04-10")), world.secretary
    organisers = [world.organiser, world.sanction("TWO")]
    people = [*(f"p{n}" for n in range(14)), "~Ann_Ash", "~Bo_Birch", "~Robot"]
    for number in range(12):
        seats = [*chance.sample(people, 10), f"last{number % 3}", f"~Never_{'XY'[number % 2]}er"]
        on = str(whole.first + chance.randrange(whole.days) * DAY)
        world.post(
            on, [f"{a} {b}" for a, b in zip(seats[::2], seats[1::2], strict=True)], organiser=organisers[number % 2]
        )
    for player in Player.objects.all():
        Player.objects.filter(pk=player.pk).update(country=chance.choice(["POL", "FRA", "USA", "JPN", "AFG", ""]))
    Nation.objects.filter(code="AFG").delete()
    posted = list(Submission.objects.order_by("pk"))
    ours, theirs = (list(Player.objects.filter(accounts__organiser=one).order_by("pk")) for one in organisers)
    event, other = posted[3].event, table("p1 p2", "p3 new", "p5 p6", "last0 p7")
    renamed = f"id,old_id,name\nfresh,{ours[2].accounts.get().player_ref or 'p1'},\nlater,last1,\n".encode()
    span = {"first_day": whole.first, "last_day": whole.last}
    changes = [
        lambda: linking.link_players(boss, ours[0], other=theirs[0], **WHY),
        lambda: linking.link_players(boss, ours[0], other=ours[3], **WHY),
        lambda: corrections.disqualify_entrant(boss, posted[0], entrant=0, **WHY),
        lambda: corrections.restate(boss, posted[1], end_date=posted[1].end_date - 31 * DAY, boards=12, **WHY),
        lambda: corrections.withdraw_posted(boss, posted[2], **WHY),
        lambda: world.send(event, other, at=event.ends_at + 2 * HOUR),
        lambda: world.approve(Submission.objects.waiting().get()),
        lambda: take_roster_file(boss, world.organiser, data=renamed),
        lambda: erase_player(boss, theirs[4], **WHY),
        lambda: players.adjust(boss, ours[1], account=ours[1].accounts.get(), amount=700, day=whole.first, **WHY),
        lambda: linking.unlink_player(boss, ours[0], other=theirs[0], **WHY),
        lambda: withdrawals.withdraw_span(boss, organisers[1], **span, **WHY),
        lambda: withdrawals.undo_withdrawal(boss, organisers[1].withdrawals.get(), **WHY),
    ]
    assert {NO_COUNTRY, NO_RECORD, NO_ZONE, 1} <= set(count(whole).zones)
    seen = []
    for change in changes:
        change()
        for one, only in zip(
            spans_in(whole, chance, 1), (None, chance.choice([None, world.organiser.pk])), strict=True
        ):
            assert count(one, only) == naive.counted(one, only)
        seen.append(count(whole).whole)
    assert len(set(seen)) >= 7


def test_an_earner_counts_whose_namesake_is_listed_first_and_did_not_play(world):
    data = b"place,id1,name1,id2,name2\n1,,Jo Ek (npc),a,A\n2,,Jo Ek,d,D\n3,e,E,f,F\n4,g,G,h,H (npc)\n"
    posted = world.approve(world.send(world.notify(), data))
    span = Span(posted.end_date, posted.end_date)
    assert count(span) == naive.counted(span)
    assert count(span).whole == (1, 6, 3, 3700)


@pytest.mark.parametrize(("seed", "thresholds", "lost"), [(1, (250, 600, 1200), 10), (2, (900, 1500, 2000), 50)])
def test_titles_won_and_lost_equal_a_replay_of_every_day(world, monkeypatch, seed, thresholds, lost):
    if seed == 2:  # as when their entries are too many to read at once
        monkeypatch.setattr("titles.standings.histories.ENTRIES_AT_ONCE", 30)
    chance, whole, boss = random.Random(seed), Span(day("2026-03-01"), day("2026-03-30")), world.secretary

    def some_day():
        return whole.first + chance.randrange(whole.days) * DAY

    world.post("2026-01-05", [f"p{n}" for n in range(14)], kind="individual")
    earners = [world.player(f"p{n}") for n in range(7)]
    world.change_scheme("2026-03-15", thresholds, lost)
    for start in ("2026-03-08", "2026-03-20"):
        world.start_year(start)
    for _ in range(40):
        player, points = chance.choice(earners), chance.choice([150, 300, 300, 520, -200])
        on = chance.choice([some_day(), some_day(), day("2026-03-20")])
        amount = {"amount": points * 100, "day": on}
        players.adjust(boss, player, account=player.accounts.get(), **amount, **WHY)
    world.give("dies", 600, "2026-03-09"), world.give("granted", 550, "2026-03-02")
    players.record_death(boss, world.player("dies"), day=day("2026-03-12"), **WHY)
    players.grant_title(boss, world.player("granted"), title=Title.WOBIM, day=some_day(), **WHY)
    positions = naive.each_day(whole)
    for span in spans_in(whole, chance, 25):
        changes, holders = titles_won(span)
        assert (changes, +holders) == naive.titles(span, positions), span
    kinds = {(change.title, change.what) for change in titles_won(whole).changes}
    assert kinds == {(Title.WOTP, "Lost"), *((title, "Won") for title in Title if title)}
