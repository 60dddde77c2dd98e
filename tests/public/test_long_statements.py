import datetime as dt

from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html

from registry.core import bulk
from tests.support.world import DAY, NOW, rolled_back
from titles.models import Entry
from titles.standings.refresh import refresh_standings
from titles.standings.schemes import Schemes
from titles.statement.lines import day_sums, paged_statement, statement

DAYS = st.integers(0, 14).map(lambda n: dt.date(2021, 1, 1) + 100 * n * DAY)


def adjust(player, entries):
    account = player.accounts.get().pk
    rows = [(account, *entry, f"made-up {n}", "adjustment", NOW) for n, entry in enumerate(entries)]
    bulk.insert(Entry, ("account_id", "counts_from", "amount", "cause", "kind", "recorded_at"), rows)
    refresh_standings([player.pk])


def test_the_parts_of_a_statement_make_up_the_whole(world, monkeypatch):
    monkeypatch.setattr("titles.statement.lines.AT_ONCE", 3)
    world.give("a", 5, "2021-01-01")
    for on in ("2021-07-20", "2022-09-01", "2024-01-01", "2025-08-20"):
        world.start_year(on)
    player, schemes = world.player("a"), Schemes()

    @settings(max_examples=25)
    @given(st.lists(st.tuples(DAYS, st.sampled_from([-900, -400, 400, 70_001])), min_size=3, max_size=14))
    def check(entries):
        with rolled_back():
            adjust(player, entries)
            for whole in statement(player):
                parts = [paged_statement(player, day_sums(player), schemes, whole.last_day)[1]]
                while parts[0].earlier:
                    parts.insert(0, paged_statement(player, day_sums(player), schemes, parts[0].earlier)[1])
                assert [line for part in parts for line in part.lines] == whole.lines
                assert [part.opening for part in parts] == [whole.opening, *(part.closing for part in parts[:-1])]
                assert [part.later for part in parts] == [*(part.lines[0].day for part in parts[1:]), None]
                assert parts[-1].closing == whole.closing

    check()


def test_every_line_can_be_reached_from_the_page(world, client):
    world.give("a", 5, "2024-01-01")
    world.start_year("2025-08-20")
    adjust(world.player("a"), [(NOW.date() - 2 * n * DAY, 100) for n in range(250)])
    path = world.player("a").get_absolute_url()
    seen, waiting, lines = set(), [""], set()
    while waiting:
        page = html.fromstring(client.get(path + waiting.pop()).text)
        days = page.xpath("//tr[contains(@class, 'line')]/td[@class='day']/text()")
        assert len(days) <= 101  # with a depreciation
        lines |= set(days)
        waiting += (
            found := {link.partition("#")[0] for link in page.xpath("//a[contains(@href, '#lines')]/@href")} - seen
        )
        seen |= found
    assert len(lines) == 252
    assert "Balance today" in client.get(f"{path}?on=nonsense").text
    assert "1 Jan 2024" in client.get(f"{path}?on=2001-01-01").text
