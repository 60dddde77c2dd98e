from importlib import import_module

from registry.core import bulk
from tests.support.world import FOUR_PAIRS, day, table
from titles.models import Standing
from titles.openings.take_over import take_over
from titles.services import corrections


def test_the_figures_are_those_that_were_released(db):
    replay, standings = import_module("titles.replay"), import_module("titles.standings")
    assert (replay.KEPT_PERCENT, replay.SMALLEST_TOTAL, import_module("titles.outlook").KEEPS_WOTP) == (60, 300, 83_333)
    assert bulk.fetch(f"SELECT {standings.CARRIED} FROM (SELECT 1000 AS balance) b") == [(600,)]


def test_the_doubtful_are_those_whose_records_are_wrong(world):
    world.post()
    Standing.objects.filter(player=world.player("c")).update(balance=1)
    assert import_module("titles.screening").doubtful(range(1, 100_000), []) == [world.player("c").pk]


def test_the_checks_against_the_records_find_what_they_did(world):
    old, club, posted = import_module("registry.intake.record_checks"), world.organiser, world.post()
    take_over(world.secretary, data=b"id,balance\nb,5\n", cut_off=day("2025-01-01"), organiser=club, reason="Old")
    long_ago = {"first_day": day("2024-01-01"), "last_day": day("2024-01-01")}
    corrections.disqualify_player(world.secretary, world.player("a"), **long_ago, reason="Ruled")
    data = table("a b", "c ~Name_d", *FOUR_PAIRS[2:]).replace(b"Name c", b"Zofia Kowalczyk")
    placings = world.examine(data, world.notify("2026-05-31")).assessment.scored.placings
    findings = [
        *old.check_same_ranking(club, None, posted.places_digest),
        *old.check_names(club, placings),
        *old.check_cut_off(club, placings, day("2024-01-01")),
        *old.check_bans(club, placings, day("2024-01-01")),
    ]
    assert [finding.code for finding in findings] == ["same-ranking", "name-differs", "before-cut-off", "player-banned"]
    assert [namesake.award.member.name for namesake in old.find_namesakes(club, placings, set())] == ["Name d"]
    assert [award.member.id for award in old.already_counted(placings, club, day("2024-01-01"))] == ["b"]
