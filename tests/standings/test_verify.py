"""`verify` replays everyone, and names whatever is stored differently."""

import datetime as dt

import pytest

from registry.accounts.accounts import open_accounts
from registry.core import bulk, clock
from registry.scoring.ranking import Member
from tests.support.world import DAY, day, rolled_back
from titles.models import Entry, Standing, TitleGrant, YearEnd, YearStart
from titles.rules import replay
from titles.standings import histories
from titles.standings.refresh import refresh_everyone
from wbfpoints.verification import verify

STARTS = [day("2023-01-01"), day("2024-01-01"), day("2025-01-01")]
EVERYONE = range(1, 20)


def ledger(world, entries, starts=STARTS):
    """Entries of account "a" or "b", which belong to one player. Returns that player."""
    known = open_accounts(world.organiser, [(Member(ref, ref), STARTS[0]) for ref in "ab"])
    player = known["=a"].player_id
    world.organiser.accounts.update(player=player)
    rows = [(known[f"={ref}"].account_id, on, amount, str(n)) for n, (ref, on, amount) in enumerate(entries)]
    columns = ("account_id", "counts_from", "amount", "cause", "kind", "recorded_at")
    bulk.insert(Entry, columns, [(*row, "adjustment", clock.now()) for row in rows])
    YearStart.objects.bulk_create(YearStart(date=start, applied_at=clock.now()) for start in starts)
    refresh_everyone()
    return player


PLAIN = [("a", day("2022-06-01"), 2_000), ("b", day("2023-01-01"), 700), ("a", day("2025-03-01"), 900)]


def test_a_plain_record_is_replayed_too(world, monkeypatch):
    ledger(world, PLAIN, STARTS[:1])
    assert list(verify()) == []
    monkeypatch.setattr(replay, "reduced", lambda balance, scheme: balance // 2)
    assert "Player 1: the stored balance is 28.00, but the ledger gives 26.00." in verify()


def test_any_number_of_year_starts_can_be_checked(world):
    ledger(world, PLAIN, [dt.date(1950 + n, 1, 1) for n in range(70)])
    assert list(verify()) == []


def _wrong_values(model, rows):
    for row in rows:
        for name in (field.name for field in model._meta.concrete_fields if field.name != "player"):
            value = getattr(row, name)
            wrong = day("2020-02-02") if value is None else value + (DAY if isinstance(value, dt.date) else 1)
            yield model.objects.filter(pk=row.pk), {name: wrong}


def test_every_stored_value_is_checked(world):
    ledger(world, PLAIN)
    faults = [fault for model in (Standing, YearEnd) for fault in _wrong_values(model, model.objects.all())]
    assert len(faults) == 7 + 3 * 5
    for row, wrong in faults:
        with rolled_back():
            row.update(**wrong)
            assert any(text.startswith("Player 1:") for text in verify()), wrong


def test_rows_that_are_missing_or_should_not_be_there_are_found(world):
    player = ledger(world, PLAIN[1:])
    empty = {"balance": 0, "carried": 0, "title": 0}
    granted = {"title": 2, "counts_from": STARTS[0], "recorded_at": clock.now()}
    for fault in (
        Standing.objects.all().delete,
        YearEnd.objects.filter(year_start=STARTS[1]).delete,
        lambda: YearEnd.objects.create(player_id=player, year_start=STARTS[0], **empty),
        lambda: YearEnd.objects.create(player_id=player, year_start=day("2020-01-01"), balance=1, carried=0, title=0),
        lambda: YearEnd.objects.create(player_id=player + 1, year_start=STARTS[0], balance=1, carried=0, title=0),
        lambda: Standing.objects.create(player_id=player + 1, balance=0, title=0, last_day=STARTS[0]),
        lambda: TitleGrant.objects.create(account=world.organiser.accounts.first(), **granted),
    ):
        with rolled_back():
            fault()
            assert any(text.startswith("Player") for text in verify())


def test_a_wrong_depreciation_is_found_even_if_the_next_year_follows_from_it(world):
    ledger(world, PLAIN, STARTS[:1])
    YearEnd.objects.update(carried=1_300)
    Standing.objects.update(balance=1_300 + 700 + 900)
    assert "Player 1: the stored balance is 29.00, but the ledger gives 28.00." in verify()


@pytest.mark.parametrize("most", [1, 2, 3, 5])
def test_players_with_too_many_entries_to_fetch_together_are_replayed_whole(world, monkeypatch, most):
    for on in ("2026-01-01", "2026-02-01", "2026-03-01"):
        world.post(on, ("a b", f"c x{on}", "e f", "g h"))
    together = histories.replayed(EVERYONE, [])
    assert len(together) == 6
    monkeypatch.setattr(histories, "ENTRIES_AT_ONCE", most)
    assert histories.replayed(EVERYONE, []) == histories.replayed(list(EVERYONE), []) == together
