import datetime as dt

import pytest

from registry.core import clock, jobs
from registry.events import services as events
from registry.intake.checklist import reassess
from registry.models import Sign, Submission, Withdrawal
from registry.organisers import services as organisers
from tests.shared import SHARED, needs_samples
from tests.support.commands import call
from tests.support.desk import DeskForm
from tests.support.world import DAY, FOUR_PAIRS, HOUR, NOW, day, table
from titles.farming import signs, withdrawals
from titles.farming.signs import SIGNS, PlayedEvent, SignFigures
from titles.models import TitleGrant
from titles.results import corrections
from titles.results.submitting import answer_at_the_desk
from wbfpoints.verification import verify


@needs_samples
def test_a_season_has_its_expected_signs(db):
    call("import_results", "--organiser", "EB", SHARED / "examples/signs/results.csv")
    assert call("signs")[0].split() == (SHARED / "examples/signs/signs.expected.csv").read_text().split()


def history(days, **same):
    usual = {"boards": 10, "place": 2, "points": 0}
    values = [
        {name: value[n] if isinstance(value, list) else value for name, value in same.items()} for n in range(len(days))
    ]
    return [
        PlayedEvent(day("2026-01-01") + d * DAY, n, **{**usual, "company": n} | values[n]) for n, d in enumerate(days)
    ]


@pytest.mark.parametrize(
    ("kind", "shown", "not_quite"),
    [
        ("too-many-boards", history([0, 0], boards=[150, 151]), history([0, 0, 1], boards=150)),
        ("streak", history(range(12), place=[1] * 9 + [2, 2, 1]), history(range(13), place=[1] * 9 + [2, 2, 2, 1])),
        ("quick-title", history([0, 59], points=[0, 50_000]), history([0, 59, 60], points=[0, 49_999, 100])),
        ("closed-circle", history([0] * 9 + [6], company="x"), history([0] * 9 + [7], company="x")),
    ],
)
def test_each_sign_begins_exactly_at_its_figure(kind, shown, not_quite):
    assert (bool(SIGNS[kind](shown, SignFigures())), SIGNS[kind](not_quite, SignFigures())) == (True, set())


def sweep(world, minutes):
    with clock.pretend(NOW + dt.timedelta(minutes=minutes)):
        signs.follow_results()
        world.run_jobs()
    return list(Sign.objects.filter(open=True).values_list("kind", flat=True))


def test_a_sign_follows_corrections_and_is_dismissed_until_there_is_more(world):
    posted = world.give("a", 500)
    assert sweep(world, 0) == ["quick-title"]
    corrections.withdraw_posted(world.secretary, posted, reason="Void")
    assert (sweep(world, 1), sweep(world, 11)) == (["quick-title"], [])
    world.give("a", 500, "2026-05-20", name="Rich")
    assert sweep(world, 22) == ["quick-title"]
    desk, url = world.client(world.secretary), f"/admin/registry/sign/{Sign.objects.get().pk}/"
    assert [one.event.name for one in desk.get(url).context["played"]] == ["Rich"]
    DeskForm(desk, f"{url}dismiss/").send(reason="A champion")
    world.give("b", 5)
    assert sweep(world, 33) == []
    world.give("a", 5)
    assert sweep(world, 44) == ["quick-title"]
    signs.set_figures(world.secretary, quick_points=600, reason="Too many")
    assert sweep(world, 45) == []


@pytest.fixture
def trusted(world):
    organisers.set_trust(world.secretary, world.organiser, trusted=True, size=2, reason="Reliable")


@pytest.mark.parametrize(("minutes", "status"), [(35, "waiting"), (36, "posted")])
def test_a_rushed_event_waits(world, trusted, minutes, status):
    with clock.pretend(NOW - DAY):
        times = {"starts_at": NOW - HOUR, "ends_at": NOW - HOUR + dt.timedelta(minutes=minutes)}
        event = events.notify_event(world.sender, world.organiser, name="Quick", kind="pairs", boards=18, **times)
        events.approve_event(world.secretary, event)
    assert world.send(event).status == status


@pytest.mark.parametrize(
    ("hour", "paid", "status"), [(21, "h g f", "waiting"), (22, "h g f", "posted"), (19, "h g y", "posted")]
)
def test_a_result_waits_if_most_of_its_paid_players_were_elsewhere(world, trusted, hour, paid, status):
    world.send(world.notify())
    first, second, third = paid.split()
    sent = world.send(world.notify(hour=hour), table(f"{first} {second}", f"{third} x", "p q", "r s"))
    assert (sent.status, "another event at the same time" in sent.waits_because) == (status, status == "waiting")


def test_a_span_is_withdrawn_in_batches_and_comes_back(world, monkeypatch):
    monkeypatch.setattr(withdrawals, "RESULTS_AT_ONCE", 2)
    posted = [world.post(f"2026-05-0{n}") for n in range(1, 6)]
    before, desk = world.balances(), world.client(world.secretary)
    sheet = DeskForm(desk, f"/admin/registry/organiser/{world.organiser.pk}/withdraw-span/")
    assert (
        "Results that it withdraws: 3"
        in sheet.send(first_day="2026-05-02", last_day="2026-05-04", reason="Farmed").page.text
    )
    assert world.balances() == before
    corrections.disqualify_entrant(world.secretary, posted[1], entrant=3, reason="Meanwhile")
    assert "The results are withdrawn." in sheet.send(confirm="").page.text
    assert world.standing("a") == (30, "")
    another = world.send(posted[2].event, table("x y", *FOUR_PAIRS[1:]))
    answer_at_the_desk(world.secretary, another, answers={reassess(another).open_questions[0].key: "yes"})
    world.approve(another)
    DeskForm(desk, f"/admin/registry/withdrawal/{Withdrawal.objects.get().pk}/undo/").carry_out(reason="Cleared")
    assert (world.balances(), list(verify())) == (before | {"a": 60, "b": 60, "x": 15, "y": 15}, [])


def test_a_job_finishes_what_an_earlier_release_began_and_keeps_a_title_that_nobody_has_seen(world):
    posted = [world.post(f"2026-01-1{n}") for n in range(2)]
    days = {"first_day": day("2026-01-10"), "last_day": day("2026-01-10")}
    span = withdrawals.withdraw_span(world.secretary, world.organiser, **days, reason="Why")
    Withdrawal.objects.update(results=[one.pk for one in posted])  # so one of two is done
    jobs.enqueue("withdrawal", str(span.pk), "Withdraw")
    world.give("a", 985)
    world.run_jobs()
    assert (world.standing("a"), Withdrawal.objects.get().done) == ((985, "WOBM"), 2)
    assert "until the secretary cancels" in TitleGrant.objects.get().reason


def test_the_command_withdraws_only_that_organisers_span_and_warns_of_titles(world):
    world.give("a", 1000, "2026-05-02"), world.post("2026-05-02", organiser=world.sanction("TWO"))
    command = (
        "withdraw_results",
        "--organiser",
        "one",
        "--from",
        "2026-05-02",
        "--to",
        "2026-05-02",
        "--reason",
        "Farmed",
    )
    assert "the WOBM of Name a" in call(*command, "--take-titles")[1]
    assert "Nothing changed" in call(*command)[1]
    assert Submission.objects.posted().get().event.organiser.code == "TWO"
