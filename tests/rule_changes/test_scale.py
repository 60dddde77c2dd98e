import pytest
from django.core.management import CommandError

from registry.events import scale as only_on_file
from registry.models import Action, RuleChange, Submission, Withdrawal
from registry.scoring.scale import BandStart
from tests.support.commands import call
from tests.support.desk import DeskForm
from tests.support.world import day
from titles.farming.withdrawals import undo_withdrawal
from titles.results import corrections
from wbfpoints.verification import verify

DOUBLED = ("change_rules", "--from", "2026-05-01", "--pairs-bands", "8:30")
LEFT_BEHIND = "has not reached every posted result"


def test_two_like_events_of_one_day_pay_the_same(world):
    world.post("2026-04-30", ("early b", "c d"))
    world.post("2026-05-01", ("first b", "c d"))
    logged = Action.objects.count()
    with pytest.raises(CommandError, match=r"the awards of 1 posted result\. Give --recalculate"):
        call(*DOUBLED)
    assert (RuleChange.objects.count(), Action.objects.count(), world.balances()["first"]) == (0, logged, 15)
    call(*DOUBLED, "--recalculate")
    world.post("2026-05-01", ("second b", "c d"))
    assert [world.balances()[who] for who in ("early", "first", "second")] == [15, 30, 30]


def test_one_refusal_names_both_the_awards_and_the_titles(world):
    world.give("a", 985, "2026-01-01")
    world.post()
    with pytest.raises(CommandError, match=r"(?s)--recalculate.*WOBM of Name a.*--take-titles"):
        call("change_rules", "--from", "2026-05-01", "--pairs-bands", "20:15")
    call("change_rules", "--from", "2026-05-01", "--pairs-bands", "20:15", "--recalculate", "--take-titles")
    assert world.standing("a") == (985, "WOTP")


def test_a_change_that_alters_no_posted_award_needs_no_option_and_holds_for_a_later_mend(world):
    posted = world.post(entrants=("a b", "c d", "e f"))
    call("change_rules", "--from", "2026-05-01", "--percentages", "100,20")
    assert Submission.objects.get(pk=posted.pk).scale.places == (1500, 300)


def test_a_restored_result_is_paid_by_the_scale_that_changed_while_it_was_withdrawn(world):
    world.post()
    call("withdraw_results", "--organiser", "ONE", "--from", "2026-05-01", "--to", "2026-05-31", "--reason", "Why")
    call(*DOUBLED)
    undo_withdrawal(world.secretary, Withdrawal.objects.get(), reason="Honest")
    assert world.balances()["a"] == 30


@pytest.mark.parametrize("removed", [False, True])
def test_the_desk_tells_of_results_that_an_earlier_release_left_behind(world, removed):
    def change():
        return only_on_file.change_rules(world.secretary, first_day=day("2026-05-01"), **figures, reason="Ruled")

    figures, desk = {"pairs_bands": [BandStart(8, 15)], "percentages": [100, 20]}, world.client(world.secretary)
    changed = removed and change()
    world.post("2026-05-02", ("same x", "y z"))  # only first place is paid
    first, _ = world.post("2026-05-03", name="Spring Cup"), world.post("2026-05-10")
    assert LEFT_BEHIND not in desk.get("/admin/").text
    only_on_file.remove_rule_change(world.secretary, changed, reason="No") if removed else change()
    assert "left behind is “Spring Cup” of 3 May 2026" in desk.get("/admin/").text
    corrections.disqualify_entrant(world.secretary, first, entrant=3, reason="Ruled")
    assert "left behind is “Spring Cup” of 3 May 2026" in desk.get("/admin/").text

    DeskForm(desk, "/admin/registry/rulechange/recalculate/").carry_out(reason="Left behind")
    assert world.balances()["c"] == (22 if removed else 6)
    assert LEFT_BEHIND not in desk.get("/admin/").text
    assert list(verify()) == []
