import pytest

from registry.core.refusal import Refusal
from tests.support.wizard import APRIL, MARCH, USUAL, record, standings
from tests.support.world import day
from titles.wizard import months, names, openings, renames
from titles.wizard.months import change_settings
from wbfpoints.verification import verify

MAY = day("2026-05-01")


def take_over(world, rows, cut_off=APRIL):
    return openings.take_over(world.secretary, data=f"player,mp\n{rows}".encode(), cut_off=cut_off, reason="Handover")


def test_balances_can_follow_older_games_once_their_awards_are_taken_back(world):
    record(world, "ann bob cy")
    months.close_month(world.secretary, MARCH)
    with pytest.raises(Refusal) as refusal:
        take_over(world, "ann,480")
    assert refusal.value.findings[0].code == "counts-twice"
    change_settings(world.secretary, first_month=MARCH, reason="Too early", **USUAL | {"awards": False})
    change_settings(world.secretary, first_month=APRIL, reason="Too early", **USUAL)
    months.close_month(world.secretary, MARCH)
    take_over(world, "ann,480")
    assert (standings(), list(verify())) == ({"ann": 480}, [])
    assert "Wizard settings" in str(refusal.value)


@pytest.mark.parametrize("label", ["Total", "TOTALS:", "Grand total", "Sum"])
def test_a_row_of_totals_does_not_become_a_wizard(world, label):
    assert "row 4: This row is the sum" in take_over(world, f"ann,480\nbob,300\n{label},780").summary
    assert standings() == {"ann": 480, "bob": 300}


def test_a_player_may_be_called_total_or_hold_as_much_as_the_rest(world):
    take_over(world, "Total,480\nbob,300\ncy,780")
    assert standings() == {"Total": 480, "bob": 300, "cy": 780}


@pytest.mark.parametrize("written", ['"1,490"', "12.5", "-3", ""])
def test_the_advice_on_a_bad_balance_offers_no_decimals(world, written):
    with pytest.raises(Refusal) as refusal:
        take_over(world, f"ann,{written}")
    assert refusal.value.findings[0].message.endswith("Write MP as a whole number in digits only, such as 1490.")


def test_a_second_file_is_offered_the_same_cut_off_and_warned_of_another(world):
    take_over(world, "ann,480")
    assert 'value="2026-04"' in world.client(world.secretary).get("/admin/wizard/player/take-over/").text
    assert "Take care" not in take_over(world, "bob,300").summary
    assert "these players get nothing for the months between" in take_over(world, "cy,1", MARCH).summary
    assert "nobody's MP for the months between can be awarded or corrected" in take_over(world, "dee,1", MAY).summary


def test_a_late_rename_cannot_strand_awards_that_the_cut_off_has_fixed(world):
    record(world, "ann bob cy")
    record(world, "anna bob cy", on="2026-04-10", prefix="april")
    months.close_month(world.secretary, APRIL)
    take_over(world, "dee,1", MAY)
    with pytest.raises(Refusal, match="anna has MP for a month before"):
        renames.rename(world.secretary, names.holder_of("ann"), name="anna", day=APRIL, take_over=True, reason="Late")
