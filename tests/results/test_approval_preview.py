"""An approval's preview runs the real change and rolls it back."""

import threading

from registry.core import write_limit
from registry.intake.checklist import reassess
from registry.models import Submission
from tests.support.desk import DeskForm
from tests.support.world import day, table
from titles.farming import withdrawals
from titles.ledger.posting import taken_back
from titles.results import corrections, submitting
from titles.standings import previews, what_if
from titles.years.services import year_starts_begun


def test_a_result_can_be_read_while_the_write_lock_is_taken(world, monkeypatch):
    url, desk = f"/admin/registry/submission/{world.send(world.notify()).pk}/", world.client(world.secretary)
    assert "Approve and post" in desk.get(url).text
    assert (world.balances(), Submission.objects.get().status) == ({}, "waiting")
    monkeypatch.setattr(write_limit, "_places", threading.Semaphore(0))
    page = desk.get(url)
    assert (page.status_code, page.context["earners"]) == (200, 4)
    assert "Reload the page in a moment" in page.text
    assert "Approve and post" not in page.text


def test_results_whose_checks_depend_on_each_other_are_previewed_by_posting(world):
    keys = [world.send(world.notify(), table(pair, "c d", "e f", "g h")).pk for pair in ("a b", "~Name_b y")]
    page = world.client(world.secretary).post(
        "/admin/registry/submission/approve-selected/", {"_selected_action": keys}
    )
    assert "namesake" in {finding.code for finding in page.context["ready"][1].findings}


def test_undoing_a_withdrawal_can_be_confirmed_in_spite_of_a_warning(world):
    world.post("2026-05-29")
    span = {"first_day": day("2026-05-29"), "last_day": day("2026-05-29")}
    withdrawal = withdrawals.withdraw_span(world.secretary, world.organiser, **span, reason="Looking into it")
    world.run_jobs()
    world.post("2026-05-30")
    sheet = DeskForm(world.client(world.secretary), f"/admin/registry/withdrawal/{withdrawal.pk}/undo/").send(
        reason="Fine"
    )
    assert "The very same ranking" in sheet.page.text
    assert sheet.send(confirm="").errors == []
    world.run_jobs()
    assert world.balances()["a"] == 30


def test_the_replay_of_other_points_says_what_the_real_change_does(world):
    world.start_year("2025-08-20")
    first, _ = world.give("a", 990, "2025-01-10"), world.post("2025-02-01")
    real, _ = previews.preview(lambda: corrections.withdraw_posted(world.secretary, first, reason="Farmed"))
    worked_out = what_if.with_points(taken_back([first.pk]), year_starts_begun())
    assert worked_out.by_player == real.by_player
    assert [lost.title.name for lost in worked_out.lost_life_titles()] == ["WOBM"]


def test_a_change_that_gets_the_lock_before_the_preview_is_taken_into_account(world, monkeypatch):
    first = world.post()
    corrections.withdraw_posted(world.secretary, first, reason="Looking into it")
    waiting = world.send(first.event, table("c d", "a b", "e f", "g h"))
    withdrawn = first.event.decisions.get(verb="withdraw")
    desk = world.client(world.secretary)
    again = {asked.key: "yes" for asked in reassess(waiting).questions}
    submitting.answer_at_the_desk(world.secretary, waiting, answers=again)
    preview = previews.preview

    def restore_first(*arguments, **options):
        corrections.lift_decision(world.secretary, first.event, decision=withdrawn, reason="It was fine")
        return preview(*arguments, **options)

    monkeypatch.setattr(previews, "preview", restore_first)
    rows = desk.get(f"/admin/registry/submission/{waiting.pk}/").context["effects"]["rows"]
    assert {name: effect.balances for effect, name in rows}["Name a"] == (1500, 1100)
