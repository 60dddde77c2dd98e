"""Three previews only read. Each must say what the real change, rolled back, says."""

import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import given, settings
from hypothesis import strategies as st

from registry.models import Submission
from tests.support.desk import Sheet
from tests.support.world import day, rolled_back, table
from titles.farming import withdrawals
from titles.players import linking
from titles.results import approving as posting
from titles.standings import previews
from titles.years import services as years

ORDERS = st.permutations(["a", "b", "c", "d", "e", "new", "~New_Comer"]).map(lambda ids: ids[:4])


def shown(preview):
    """Newcomers by name, since their numbers are not settled yet."""
    effects, _ = preview
    rows = {
        (
            effects.names[e.player_id],
            e.player_id in effects.new,
            e.balances,
            e.titles,
            e.after and e.after.title_since,
        )
        for e in effects.changed()
    }
    return rows, effects.at_stake, effects.warnings, effects.remarks, effects.as_seen


def test_a_foreseen_approval_equals_its_rolled_back_preview(world):
    secretary, events = world.secretary, []
    for on, order, points in (("2025-01-10", "abcd", 2600), ("2025-09-01", "bcea", 1000), ("2026-05-20", "cade", 600)):
        events.append(world.post(on, order, kind="individual", table=[points, 450]).event)
    events.append(world.notify("2026-05-30", kind="individual", table=[700, 4]))
    events.append(world.notify("2026-05-31", kind="individual", approved=False))
    linking.link_players(secretary, world.player("a"), other=world.player("c"), reason="One person")
    world.start_year("2025-08-20")
    world.change_scheme("2026-05-01", (400, 900, 2000), lost=10)
    years.enter_year_start(secretary, day=day("2026-05-25"))  # due, and not applied yet
    keys = [f"{world.player(who).pk}-{title}" for who in "ab" for title in ("WOBM", "WOBIM")]
    compared = []

    def same(foresee, carry_out, keep):
        with CaptureQueriesContext(connection) as queries:
            foreseen = shown(previews.foresee(foresee, keep))
        assert [q["sql"] for q in queries if not re.match(r"\(?SELECT (?!pg_)", q["sql"])] == []
        assert foreseen == shown(previews.preview(carry_out, keep))
        compared.append(foreseen)

    @settings(max_examples=15)
    @given(st.dictionaries(st.integers(0, 4), ORDERS, min_size=1), st.sets(st.sampled_from(keys)))
    def check(orders, keep):
        with rolled_back():
            sent = [world.send(events[n], table(*order)) for n, order in orders.items()]
            waiting = [one.pk for one in sent if one.status == "waiting"]
            for pk in waiting[:1]:
                same(
                    lambda pk=pk: posting.foresee_approval(Submission.objects.get(pk=pk)),
                    lambda pk=pk: posting.approve_result(secretary, Submission.objects.get(pk=pk), reason="Why"),
                    keep,
                )
            same(
                lambda: posting.foresee_approvals(waiting),
                lambda: posting.approve_results(secretary, waiting, shared_reason="Late"),
                keep,
            )

    check()
    assert any(at_stake for _, at_stake, *_ in compared)
    assert any(new for rows, *_ in compared for _, new, *_ in rows)


def test_results_whose_checks_depend_on_each_other_are_previewed_by_posting(world):
    keys = [world.send(world.notify(), table(pair, "c d", "e f", "g h")).pk for pair in ("a b", "~Name_b y")]
    with pytest.raises(posting.Entangled):
        posting.foresee_approvals(keys)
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
    sheet = Sheet(world.client(world.secretary), f"/admin/registry/withdrawal/{withdrawal.pk}/undo/").send(
        reason="Fine"
    )
    assert "The very same ranking" in sheet.page.text
    assert sheet.send(confirm="").errors == []
    world.run_jobs()
    assert world.balances()["a"] == 30
