import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from registry.core.refusal import Refusal
from registry.formats.cells import BadCell
from registry.intake.plain_tables import amount
from registry.models import Player, Submission
from tests.support.commands import call
from tests.support.world import FOUR_PAIRS, day, table
from titles.loading.openings import take_over, undo_for_player, undo_take_over
from titles.results import corrections
from titles.results.approving import approve_result
from titles.rule_changes.services import recalculate
from wbfpoints.verification import verify

OLD = b"ID;Name;Points;Title;Date won\na;Name a;1.200,50;;\nlife;Old Hand;40;wobim;21/03/2009\n"


def take(world, data=OLD, cut_off="2025-01-01"):
    return take_over(world.secretary, data=data, cut_off=day(cut_off), organiser=world.organiser, reason="Handover")


def test_the_desk_previews_a_spreadsheet_and_then_takes_it_over(world):
    world.start_year("2025-08-20")
    desk, url = world.client(world.secretary), "/admin/registry/player/take-over/"
    form = {"cut_off": "2025-01-01", "organiser": world.organiser.pk, "reason": "Handover"}
    page = desk.post(url, form | {"file": SimpleUploadedFile("old.csv", OLD)})
    assert "720.30" in page.text
    assert not Player.objects.exists()
    desk.post(
        url,
        form | {"kept": page.context["form"]["kept"].value(), "previewed": page.context["previewed"], "confirm": ""},
    )
    assert (world.standing("a"), world.standing("life")) == ((720.3, "WOBM"), (24, "WOBIM"))
    assert (world.player("a").pk, world.player("life").standing.title_since) == (1, day("2009-03-21"))


def test_an_account_gets_one_and_none_that_repeats_posted_results(world):
    take(world)
    world.post("2024-01-10", ("x y", "z w"))
    with pytest.raises(Refusal) as refusal:
        take(world, b"id,balance\nA,5\nx,5\nnew,5\nNEW,6\nq,lots\n")
    assert {(f.where, f.code) for f in refusal.value.findings} == {
        ("row 2", "opened-before"),
        ("row 3", "counts-twice"),
        ("row 5", "id-twice"),
        ("row 6", "points-invalid"),
    }
    assert "new" not in world.balances()


@pytest.mark.parametrize(("everyone", "balance"), [(False, 1200.5), (True, 1215.5)])
def test_a_result_from_before_the_cut_off_is_held(world, tmp_path, everyone, balance):
    take(world)
    (tmp_path / "old.csv").write_bytes(table(*FOUR_PAIRS, event="Old", end_date="2024-12-31", kind="pairs", boards=18))
    assert "Held at the secretary's desk" in call("import_results", "--organiser", "ONE", tmp_path / "old.csv")[1]
    call("import_results", "--organiser", "ONE", tmp_path / "old.csv")
    held = Submission.objects.get()
    with pytest.raises(Refusal, match="give a reason"):
        approve_result(world.secretary, held)
    approve_result(world.secretary, held, reason="Checked against the old records", everyone=everyone)
    assert (world.balances()["a"], world.balances()["b"]) == (balance, 15)
    assert not world.send(world.notify("2025-01-01"), table("a q", "r s"), at=held.event.deadline).held
    assert list(verify()) == []


@pytest.mark.parametrize("text", ["1234.5", "1234,50", "1,234.50", "1.234,5", "1 234,50"])
def test_points_are_read_in_any_usual_spelling(text):
    assert amount(text) == 123450


@pytest.mark.parametrize("text", ["1,234", "1.234", "12.3456", "-5", ""])
def test_points_are_never_guessed(text):
    with pytest.raises(BadCell):
        amount(text)


def test_a_correction_decides_afresh_what_the_opening_balance_holds(world):
    take(world, b"id,balance\na,990\n", cut_off="2026-05-15")
    posted = world.post("2026-05-20")
    earlier = corrections.restate(world.secretary, posted, end_date=day("2026-05-10"), boards=18, reason="Misread")
    assert (world.standing("a"), world.standing("b")) == ((990, "WOTP"), (15, ""))
    corrections.restate(world.secretary, earlier, end_date=day("2026-05-20"), boards=18, reason="Misread again")
    assert world.standing("a") == (1005, "WOBM")
    other = world.post("2026-05-01", ("x y", "z w"))
    corrections.move_award(world.secretary, other, seat=(0, 0), player_ref="a", reason="Typo")
    assert world.standing("a") == (1005, "WOBM")
    assert list(verify()) == []


def test_a_mistyped_opening_balance_is_undone_with_its_title_and_entered_again(world):
    take(world, b"id,balance,title\na,9900,WOBIM\nb,5,\n")
    world.post("2024-06-01")
    undo_for_player(world.secretary, world.player("a"), reason="A slip")
    take(world, b"id,balance\na,99\n")
    assert world.standing("a") == (99, "")
    assert (
        undo_take_over(world.secretary, organiser=world.organiser, cut_off=day("2025-01-01"), reason="Wrong file") == 2
    )
    recalculate(world.secretary, first_day=day("2024-01-01"), reason="No old records after all")
    assert world.balances() == {"a": 15, "b": 15, "c": 11, "d": 11}
    assert list(verify()) == []


@pytest.mark.parametrize("won_on", ["21/03/1909", "2025-01-02"])
def test_a_title_is_not_taken_over_with_a_date_that_cannot_be_right(world, won_on):
    with pytest.raises(Refusal) as refusal:
        take(world, f"id,balance,title,title_date\na,40,WOBM,{won_on}\n".encode())
    assert [(f.where, f.code) for f in refusal.value.findings] == [("row 2", "date-invalid")]
