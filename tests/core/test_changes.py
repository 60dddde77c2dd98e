from registry.events import services as events
from registry.events.services import approve_move, move_event
from registry.models import Submission
from registry.organisers import services as organisers
from tests.support.world import DAY, HOUR, NOW, day
from titles.results import corrections
from titles.rule_changes.services import recalculate

RESULTS = "/admin/registry/submission/"


def pages(world, result):
    """Everywhere that a waiting result is shown."""
    desk, portal = world.client(world.secretary), world.client(world.sender)
    shown = [desk.get(RESULTS), desk.get(f"{RESULTS}{result.pk}/")]
    shown += [portal.get(f"/organiser/results/{result.pk}/"), portal.get(f"/organiser/events/{result.event_id}/")]
    shown += [world.api_client(world.sender).get(f"/api/v1/results/{result.pk}")]
    assert [page.status_code for page in shown] == [200] * len(shown)
    return " ".join(page.text for page in shown)


def test_an_approved_event_is_no_longer_what_its_result_waits_for(world):
    organisers.set_trust(world.secretary, world.organiser, trusted=True, size=2, reason="Reliable")
    event = world.notify(approved=False)
    result = world.send(event)
    assert "Its event is not approved yet" in pages(world, result)
    event.refresh_from_db()
    events.approve_event(world.secretary, event)
    assert "Its event is not approved yet" not in pages(world, result)


def test_a_move_that_puts_a_result_on_time_takes_it_out_of_the_late_queue(world):
    event, desk = world.notify("2026-05-01"), world.client(world.secretary)
    move_event(world.sender, event, starts_at=NOW - DAY, ends_at=NOW - DAY + HOUR, reason="Put off")
    result = world.send(event)
    assert list(desk.get(RESULTS, {"queue": "late"}).context["cl"].result_list) == [result]
    assert "This result is late" in pages(world, result)
    event.refresh_from_db()
    approve_move(world.secretary, event)
    assert list(desk.get(RESULTS, {"queue": "late"}).context["cl"].result_list) == []
    assert "This result is late" not in pages(world, result)


def test_a_refused_table_no_longer_gives_the_points_that_are_shown(world):
    event = world.notify(approved=False, table=[777, 555])
    result = world.send(event)
    assert "777" in pages(world, result)
    event.refresh_from_db()
    events.approve_event(world.secretary, event, standard_table=True, reason="Too generous")
    shown = pages(world, result)
    assert not [old for old in (">777<", "2,664", "2664", "77700") if old in shown]
    assert world.client(world.secretary).get(RESULTS).context["cl"].result_list[0].points == 2 * (1500 + 1100)


def test_an_amendment_uses_the_rules_of_the_last_recalculation_even_if_that_changed_nothing(world):
    places = (1, 2, 3, 4, 4, 6, 7, 8, 9, 10)
    rows = "".join(f"{place},a{n},b{n}\n" for n, place in enumerate(places, 1))
    world.approve(world.send(world.notify(boards=8), f"place,id1,id2\n{rows}".encode()))
    world.change_rules("2026-01-01", rounding="up")
    assert recalculate(world.secretary, first_day=day("2026-01-01"), reason="Ruled") == 0
    corrections.disqualify_entrant(world.secretary, Submission.objects.posted().get(), entrant=0, reason="Ruled")
    assert [world.standing(ref)[0] for ref in ("a4", "a5")] == [3, 3]
