from django.db import connection
from django.test.utils import CaptureQueriesContext

from registry.models import Action, Event, Question, Submission
from tests.support.world import DAY, NOW, rolled_back, table
from titles.results import submitting as results
from titles.results.approving import approve_results
from wbfpoints.verification import verify


def stored(world):
    return {
        "balances": world.balances(),
        "results": list(Submission.objects.order_by("pk").values()),
        "events": list(Event.objects.order_by("pk").values()),
        "log": sorted(Action.objects.values_list("verb", "what", "why", "subject_type")),
        "questions": sorted(Question.objects.values_list("account__key", "other__key", "answer")),
    }


def test_whatever_one_result_means_for_the_next(world):
    other, corrected = world.sanction("TWO"), world.post(entrants=("k l", "m n", "o p", "q r")).event
    world.send(world.notify(), table("a b", "c d", "e f", "g h"))
    world.send(world.notify(), table("a x", "c d", "e f", "g h").replace(b"Name a", b"Wholly Different"))
    world.send(world.notify(), table("~Name_b y", "c d", "e f", "g h"))
    world.send(world.notify(approved=False), table("a z", "c d", "e f", "g h"))
    world.send(world.notify("2026-01-05"), table("a late", "c d", "e f", "g h"), at=NOW - DAY)
    world.send(corrected, table("m n", "k l", "o p", "q r"))
    world.send(world.notify(organiser=other), table("t1 t2", "t3 t4", "t5 t6", "t7 t8"))
    world.send(None, table("a w", "c d", event="Unannounced", end_date="2026-05-29", kind="pairs", boards=18))
    gone = world.send(world.notify(), table("a gone", "c d", "e f", "g h"))
    keys = list(Submission.objects.waiting().order_by("pk").values_list("pk", flat=True))
    results.withdraw_result(world.sender, gone)

    with rolled_back():
        refused = {}
        for pk in keys:
            refused |= approve_results(world.secretary, [pk], shared_reason="Late").left_out
        each = stored(world)
    left = approve_results(world.secretary, keys, shared_reason="Late").left_out
    assert {pk: refusal.code for pk, refusal in left.items()} == {pk: refusal.code for pk, refusal in refused.items()}
    assert sorted(refusal.code for refusal in refused.values()) == ["not-waiting", "reason-missing"]
    assert stored(world) == each
    assert {"name-differs", "namesake", "late"} <= {f.code for one in Submission.objects.posted() for f in one.findings}
    assert list(verify()) == []


def test_one_more_result_costs_only_its_own_few_queries(world):
    keys = [world.send(world.notify(), table(f"a p{n}", "c d", "e f", "g h")).pk for n in range(6)]

    def queries(count):
        with rolled_back(), CaptureQueriesContext(connection) as made:
            assert approve_results(world.secretary, keys[:count]).left_out == {}
        return len(made)

    assert queries(6) - queries(2) <= 4 * 4
