import pytest
from django.db import DatabaseError, connection, transaction

from registry.core import originals
from registry.core.refusal import Refusal
from registry.events import services as events
from registry.models import Action, Event, Player, Submission
from registry.models.players import shown
from registry.organisers import services as organisers
from tests.support.world import FOUR_PAIRS, day, table
from titles.models import BalanceCount, Entry, YearEnd
from titles.results import submitting as results
from titles.results.approving import approve_result
from wbfpoints.verification import verify

NAMED = table(*FOUR_PAIRS, event="Open", end_date="2026-05-30", kind="pairs", boards=18)


def codes(upload):
    return [finding.code for finding in upload.findings]


def test_approval_posts_the_awards_and_gives_a_standing_only_to_those_who_earn(world):
    submission = world.post()
    assert world.balances() == {"a": 15, "b": 15, "c": 11, "d": 11}
    assert (Player.objects.count(), Player.objects.filter(shown()).count()) == (8, 4)
    assert originals.path_of(submission.original.sha256).read_bytes() == table(*FOUR_PAIRS)
    logged = Action.objects.get(verb="result.approved")
    assert (logged.user, logged.why) == (world.secretary.user, "Checked")


def test_a_second_click_posts_nothing(world):
    submission = world.send(world.notify())
    stale = Submission.objects.get(pk=submission.pk)
    world.approve(submission)
    with pytest.raises(Refusal, match="no longer waiting"):
        world.approve(stale)
    assert Entry.objects.count() == 4


@pytest.mark.parametrize("notified", [True, False])
def test_the_same_file_under_another_name_is_the_same_result(world, notified):
    first = world.send(world.notify(name="Called otherwise") if notified else None, NAMED)
    assert world.send(None, NAMED, name="copy.csv") == first
    world.approve(first)
    assert world.send(None, NAMED, name="again.csv") == first
    assert (Event.objects.count(), Entry.objects.count()) == (1, 4)


def test_the_same_ranking_for_a_second_event_gets_a_warning(world):
    world.post()
    assert codes(world.examine(table("b a", "d c", "e f", "g h"), world.notify())) == ["same-ranking"]


def test_approval_applies_to_the_version_that_was_on_the_screen(world):
    event = world.notify()
    seen, later = world.send(event), world.send(event, table(*reversed(FOUR_PAIRS)))
    with pytest.raises(Refusal, match="replaced by a later version"):
        world.approve(seen)
    with pytest.raises(Refusal, match="awards have changed"):
        approve_result(world.secretary, later, seen=seen.awards_digest)
    assert world.balances() == {}


@pytest.mark.parametrize(
    ("service", "left"),
    [
        (results.withdraw_result, "awaited"),
        (results.return_result, "returned"),
        (results.reject_result, "rejected"),
    ],
)
def test_a_result_that_is_closed_cannot_be_approved(world, service, left):
    submission = world.send(world.notify())
    service(world.secretary, submission, reason="Wrong file")
    assert Event.objects.get().result == left
    with pytest.raises(Refusal, match="no longer waiting"):
        world.approve(submission)


def test_a_file_that_differs_from_its_notification_is_flagged(world):
    data = table("a", "b", end_date="2026-05-20", kind="individual", boards=12)
    assert codes(world.examine(data, world.notify())) == ["other-event", "boards-unclear"]
    data = table("a", "b", end_date="2026-05-29", kind="individual", boards=20)
    assert codes(world.examine(data, world.notify())) == ["kind-differs", "boards-differ", "date-differs"]


def test_a_special_table_counts_only_once_it_is_approved(world):
    event = world.notify(table=[200, 100], approved=False)
    submission = world.send(event)
    with pytest.raises(Refusal, match="special table is not approved"):
        world.approve(submission)
    events.approve_event(world.secretary, event, standard_table=True, reason="Too generous")
    world.approve(submission)
    assert world.standing("a") == (15, "")


def test_a_sanction_must_cover_the_end_date_and_its_end_leaves_awards_alone(world):
    world.post("2026-05-01")
    before, during = world.notify("2026-05-19"), world.notify("2026-05-20")
    organisers.suspend(world.secretary, world.organiser, day=day("2026-05-20"), reason="Inquiry")
    assert codes(world.examine(table("w x", "y z"), before)) == []
    assert "no sanction on 20 May 2026 (it is suspended" in world.examine(table("w x", "y z"), during).errors[0].message
    organisers.lift_suspension(world.secretary, world.organiser, day=day("2026-05-20"), reason="Cleared")
    waiting = world.send(during, table("w x", "y z"))
    organisers.revoke(world.secretary, world.organiser, day=day("2026-04-01"), reason="Closed down")
    with pytest.raises(Refusal, match="cannot be approved"):
        world.approve(waiting)
    with pytest.raises(Refusal, match="revoked"):
        world.notify("2026-07-01")
    assert world.standing("a") == (15, "")


def test_ids_compare_without_case_or_leading_zeros_but_not_across_organisers(world):
    world.post(entrants=("Ann 007", "x y"))
    world.post(entrants=("ANN 7", "x z"))
    world.post(entrants=("Ann 7", "x w"), organiser=world.sanction("TWO"))
    assert (world.standing("Ann"), world.standing("7")) == ((30, ""), (30, ""))
    assert Player.objects.filter(shown()).count() == 4


@pytest.mark.parametrize("sql", ["UPDATE titles_entry SET amount = 1", "DELETE FROM titles_entry", "wipe"])
def test_the_database_refuses_to_change_or_delete_a_ledger_entry(world, sql):
    world.post()
    if sql == "wipe":
        postgres = "SET CONSTRAINTS ALL IMMEDIATE; TRUNCATE titles_entry"
        sql = postgres if connection.vendor == "postgresql" else "REPLACE INTO titles_entry SELECT * FROM titles_entry"
    with (
        pytest.raises(DatabaseError, match="append-only"),
        transaction.atomic(),
        connection.cursor() as cursor,
    ):
        cursor.execute(sql)
    assert sorted(Entry.objects.values_list("amount", flat=True)) == [1100, 1100, 1500, 1500]


@pytest.mark.parametrize(
    ("tamper", "named"),
    [
        (lambda: YearEnd.objects.update(carried=1), "line for the year start of 2026-05-31"),
        (lambda: BalanceCount.objects.update(players=9), "Ranks: they count 9"),
        (lambda: Submission.objects.update(status="rejected"), "it awards 0.00, but the ledger holds 52.00"),
    ],
)
def test_verify_catches_whatever_was_tampered_with(world, tamper, named):
    world.post()
    world.start_year("2026-05-31")
    assert list(verify()) == []
    tamper()
    assert named in next(verify())
