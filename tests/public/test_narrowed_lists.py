import datetime as dt
import random
import re
from dataclasses import replace

import pytest

from registry.core.cached import forget_everything
from registry.models import Account, Player
from tests.support.world import day
from titles.models import Standing, YearEnd
from titles.players import linking
from titles.players import services as players
from titles.public import lists
from titles.standings import ranks

COUNTRIES = ("POL", "ENG")
YEAR = day("2026-01-01")


def ranking(chance):
    seated = chance.sample(range(12), 6)
    lines = [f"{place},p{n},Name p{n},{chance.choice(COUNTRIES)}\n" for place, n in enumerate(seated, 1)]
    return "".join(["place,id1,name1,country1\n", *lines]).encode()


def naively(filters):
    """Each player's number, and rank within the group."""
    rows = YearEnd.objects.filter(year_start=filters.year) if filters.year else Standing.objects.all()
    members = [
        row
        for row in rows.select_related("player")
        if row.balance >= 300
        and not (row.player.died_on and row.player.died_on < (filters.year or dt.date.max))
        and filters.country in ("", row.player.country)
        and (not filters.organiser or Account.objects.filter(organiser=filters.organiser, player=row.player).exists())
    ]
    ranked = [(1 + sum(other.balance > row.balance for other in members), row.player) for row in members]
    return sorted((rank, player.pk) for rank, player in ranked if not player.hidden)


@pytest.mark.parametrize("small", [False, True])
@pytest.mark.slow
def test_ranks_within_a_group_equal_a_naive_count_after_any_change(world, monkeypatch, small):
    monkeypatch.setattr(lists, "_is_small_group", lambda filters: small)
    chance, other, staff = random.Random(1), world.sanction("TWO"), world.secretary
    groups = [lists.Filters(country=code) for code in COUNTRIES] + [lists.Filters(organiser=other)]
    groups += [lists.Filters(country="POL", organiser=world.organiser), lists.Filters(country="POL", year=YEAR)]
    events, contested = [], set()

    def post(on, organiser=None):
        events.append(world.notify(on, organiser=organiser, kind="individual", table=[40, 20, 20, 4]))
        correct()

    def correct():
        world.approve(world.send(events[-1], ranking(chance), at=events[-1].ends_at))

    def best(organiser=None):
        found = Player.objects.filter(accounts__organiser=organiser or world.organiser, hidden=False, died_on=None)
        return found.filter(standing__balance__gt=0).order_by("-standing__balance", "pk")[0]

    def move_abroad(player):
        country = next(code for code in COUNTRIES if code != player.country)
        players.edit_player(staff, player, name=player.name, country=country, wbf_number="", reason="Moved")

    steps = [
        lambda: post("2025-06-01"),
        lambda: post("2025-07-01", other),
        lambda: post("2025-08-01"),
        lambda: world.start_year(str(YEAR)),
        lambda: post("2025-09-01"),
        correct,
        lambda: linking.link_players(staff, best(), other=best(other), reason="The same"),
        lambda: players.set_hidden(staff, best(), hidden=True, reason="Asked"),
        lambda: post("2026-02-01"),
        lambda: move_abroad(best()),
        lambda: players.record_death(staff, best(), day=day("2026-03-01"), reason="Told"),
        lambda: post("2026-02-15", other),
        correct,
    ]
    for number, step in enumerate(steps):
        step()
        for filters in groups:
            listing, expected = lists.GroupRanking(filters), naively(filters)
            paged = [row for first in range(0, len(listing), 2) for row in listing[first : first + 2]]
            assert [(row.group_rank, row.player) for row in paged] == expected, (number, filters)
            assert list(lists.rankings(filters)) == [row._replace(group_rank=None) for row in paged]
            for last in paged[-1:]:
                assert last in lists.GroupRanking(replace(filters, q=last.name))[:50]
            contested |= {filters} if len(paged) > 1 else set()
    assert contested == set(groups)


def offered(client, path):
    select = re.search(r'<select name="country".*?</select>', client.get(path).text, re.DOTALL)[0]
    return re.findall(r'<option value="(\w+)"( selected)?', select)


def test_filters_offer_the_countries_of_public_players_and_accept_any(world, client):
    event = world.notify(kind="individual", table=[40, 20, 10])
    lines = [f"{n},p{n},Name p{n},{code}\n" for n, code in enumerate(("POL", "ENG", "ISL", "USA", "FRA", "ITA"), 1)]
    world.approve(world.send(event, "".join(["place,id1,name1,country1\n", *lines]).encode(), at=event.ends_at))
    players.set_hidden(world.secretary, world.player("p3"), hidden=True, reason="Asked")
    for path in ("/rankings/", "/titles/"):
        assert offered(client, path) == [("ENG", ""), ("POL", "")]
        assert offered(client, f"{path}?country=NOR") == [("ENG", ""), ("NOR", " selected"), ("POL", "")]
    assert "No ranked player was found." in client.get("/rankings/?country=NOR").text
    assert client.get("/api/v1/rankings?country=NOR").json()["items"] == []
    assert "XYZ is not one of the available choices" in client.get("/rankings/?country=XYZ").text


def test_ranks_are_the_same_however_few_balances_are_read_at_first(world, monkeypatch):
    for number, points in enumerate((90, 70, 70, 50, 30, 30, 10)):
        world.give(f"p{number}", points, "2026-01-01")
    for leading in range(1, 7):
        monkeypatch.setattr(ranks, "LEADING", leading)
        forget_everything()
        listing = lists.rankings(lists.Filters())
        assert [row.rank for at in range(len(listing)) for row in listing[at : at + 1]] == [1, 2, 2, 4, 5, 5, 7]
