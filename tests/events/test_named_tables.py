"""Named tables: keeping and allowing them, picking one, and what a field below the smallest is paid."""

import pytest

from registry.core.refusal import Refusal
from registry.events import series, services, tables
from registry.intake.checklist import reassess
from registry.models import Action, Event, NamedTable, Series, Submission
from registry.organisers.services import set_trust
from registry.scoring.packing import pack_scale, unpack_scale
from registry.scoring.ranking import Kind
from registry.scoring.scale import Rules, SpecialTable, scale_for
from tests.support.desk import DeskForm
from tests.support.world import HOUR, NOW, day, table
from titles.results import corrections
from titles.results.approving import approve_notification
from titles.rule_changes.services import change_scale, first_left_behind

pytestmark = pytest.mark.sqlite_is_enough

NOTICE = {"name": "Cup", "kind": "pairs", "boards": 18, "starts_at": "2026-06-10T19:00", "ends_at": "2026-06-10T22:00"}
FIGURES = {"name": "Bigger", "places": [50000], "smallest_field": 2, "reason": "Ruled"}


def pairs(count):
    return [f"a{n} b{n}" for n in range(1, count + 1)]


def paid(event):
    return [at.points / 100 for at in event.submissions.posted().get().placings if at.points]


def codes(version):
    return [finding.code for finding in Submission.objects.get(pk=version.pk).findings]


def test_a_scale_is_stored_whole_whatever_its_name():
    scale = scale_for(Kind.PAIRS, 18, Rules(), SpecialTable((20000, 14050), "Cup: 1,2:3", 40))
    assert unpack_scale(pack_scale(scale)) == scale
    assert (scale.paid(40), scale.paid(39)[:2], scale.reach) == ((20000, 14050), (1500, 1050), 7)


def test_the_wbfs_table_is_offered_and_allowed_to_nobody(world):
    desk = world.client(world.secretary)
    DeskForm(desk, "/admin/registry/namedtable/add-wbf/").carry_out()
    named = NamedTable.objects.get()
    assert tables.as_typed(named.places) == "200 140 100 80 60 40 20 18 16 14 12 10 9 8 7 6 5 4 3 2"
    assert "named_table" not in world.client(world.sender).get("/organiser/events/new/").text
    with pytest.raises(Refusal, match="not allowed you"):
        world.notify(named_table=named)
    with pytest.raises(Refusal, match="not allowed you"):
        world.series(named_table=named)


@pytest.mark.parametrize(
    ("figures", "said"),
    [
        ({"name": "BIG"}, "already a table"),
        ({"places": [100, 200]}, "No place can earn more"),
        ({"places": [100, 0]}, "more than 0"),
        ({"smallest_field": 1}, "from 2 to"),
    ],
)
def test_a_bad_table_is_refused(world, figures, said):
    world.named_table()
    with pytest.raises(Refusal, match=said):
        tables.add_table(world.secretary, **FIGURES | figures)


def test_it_is_picked_in_the_portal_and_an_assistant_approves_the_event(world):
    named, portal = world.named_table(), world.client(world.sender)
    notice = NOTICE | {"named_table": named.pk}
    assert "not both" in portal.post("/organiser/events/new/", notice | {"special_table": "9 8"}).text
    assert "This is the table “Big”" in portal.post("/organiser/events/new/", notice, follow=True).text
    assert "The event is notified" in portal.post("/organiser/events/new/", notice, follow=True).text
    approve_notification(world.join("help@example.org", role="assistant"), Event.objects.get())
    assert Event.objects.get().special == SpecialTable((20000, 14000, 10000), "Big", 6)
    tables.disallow_table(world.secretary, named, organiser=world.organiser, reason="Ruled")
    assert "no longer allowed" in portal.post("/organiser/events/new/", notice | {"name": "Other"}).text


def test_it_is_picked_by_the_api(world):
    named, other, api = world.named_table(), world.named_table("Other", allowed=False), world.api_client(world.sender)
    listed = {"id": named.pk, "name": "Big", "points": ["200.00", "140.00", "100.00"], "smallest_field": 6}
    assert api.get("/api/v1/tables").json()["items"] == [listed]

    def post(path, body, key):
        return api.post(f"/api/v1/{path}", body | {"table_id": key}, content_type="application/json")

    for key in (other.pk, 999):
        assert "table-not-allowed" in post("events", NOTICE, key).text
    daily = {"name": "Daily", "kind": "pairs", "boards": 18, "times": ["19:00"], "minutes": 90}
    for path, body in (("events", NOTICE), ("series", daily | {"first_day": "2026-07-01", "last_day": "2026-07-02"})):
        answers = [post(path, body, named.pk) for _ in range(2)]
        assert [(one.status_code, one.json()["table_name"]) for one in answers] == [(201, "Big"), (200, "Big")]
    assert [event.special for event in Event.objects.all()] == [named.special] * 3


def test_ties_the_top_half_and_a_disqualified_entrant(world):
    named = world.named_table(points=(200, 140, 100, 80))
    event = world.notify(named_table=named)
    data = "place,id1,id2\n" + "".join(f"{place},a{n},b{n}\n" for n, place in enumerate((1, 2, 3, 3, 5, 6)))
    posted = world.approve(world.send(event, data.encode()))
    assert (paid(event), "below-table" in codes(posted)) == ([200, 140, 50, 50], False)
    corrections.disqualify_entrant(world.secretary, posted, entrant=0, reason="Ruled")
    assert paid(event) == [200, 120, 120]


def test_each_direction_is_held_against_the_smallest_field_alone(world):
    event = world.notify(named_table=world.named_table())
    rows = [f"{n},{way},{way}a{n},{way}b{n}\n" for way, size in (("NS", 6), ("EW", 5)) for n in range(1, size + 1)]
    sent = world.send(event, ("place,direction,id1,id2\n" + "".join(rows)).encode())
    assert [str(one) for one in reassess(sent).findings if one.code == "below-table"] == [
        "The East-West field has 5 of the 6 entrants that the table “Big” needs, so it is paid by the standard table."
    ]
    world.approve(sent)
    assert paid(event) == [200, 140, 100, 15, 11]
    for who, working in (("NSa2", "the table “Big” gives 140"), ("EWa2", "70% of 15 = 10.5")):
        assert working in world.client().get(f"/players/{world.player(who).pk}/").text


def test_a_small_field_is_paid_by_the_standard_table_until_the_secretary_lowers_the_smallest(world):
    named, desk = world.named_table(), world.client(world.secretary)
    posted = world.post(entrants=pairs(5), named_table=named)
    event, page = posted.event, f"/events/{posted.event_id}/"
    assert (paid(event), codes(posted)) == ([15, 11], ["below-table"])
    assert "The table “Big” needs a field of at least 6" in world.client().get(page).text
    DeskForm(desk, f"/admin/registry/event/{event.pk}/choose-table/").carry_out(smallest_field=5, reason="One fell ill")
    now = event.submissions.posted().get()
    assert (paid(event), codes(now)) == ([200, 140], [])
    assert "This is the table “Big”" in world.client().get(page).text
    assert "Table of points: “Big”" in desk.get(f"/admin/registry/submission/{now.pk}/").text
    corrections.choose_table(world.secretary, event, table=None, reason="Ruled")
    assert paid(event) == [15, 11]
    with pytest.raises(Refusal, match="already has"):
        corrections.choose_table(world.secretary, event, table=None, reason="Ruled")


def test_an_amendment_can_cross_the_smallest_field_either_way(world):
    posted = world.post(entrants=pairs(14), named_table=world.named_table(points=[200], smallest=20))
    assert len(paid(posted.event)) == 7
    corrections.disqualify_entrant(world.secretary, posted, entrant=0, reason="Ruled")
    assert (len(paid(posted.event)), world.standing("a8")) == (7, (2, ""))  # deeper than the table's one place
    for size, awards, found in ((20, [200], []), (19, [15, 11, 8, 6, 5, 3, 2], ["below-table"])):
        corrections.restate(
            world.secretary,
            posted.event.submissions.posted().get(),
            end_date=posted.end_date,
            boards=18,
            field_size=size,
            reason="Counted",
        )
        assert (paid(posted.event), codes(posted.event.submissions.posted().get())) == (awards, found)


def test_a_change_of_the_scale_reaches_only_fields_that_the_standard_table_paid(world):
    named = world.named_table()
    small, big = (world.post(f"2026-05-0{n}", pairs(n), named_table=named).event for n in (5, 6))
    tables.edit_table(world.secretary, named, **FIGURES)
    change_scale(world.secretary, first_day=day("2026-01-01"), percentages=[100, 20], reason="Ruled")
    assert (paid(small), paid(big), big.submissions.count(), first_left_behind()) == ([15, 3], [200, 140, 100], 1, None)


def test_a_trusted_organisers_event_is_approved_at_once_but_its_result_waits(world):
    set_trust(world.secretary, world.organiser, trusted=True, size=4, events_a_day=5, reason="Good")
    event = world.notify(approved=False, named_table=world.named_table())
    sent = world.send(event, table(*pairs(6)))
    assert (event.status, sent.status, sent.obstacle) == ("approved", "waiting", "special-table")


@pytest.mark.parametrize("change_coming", [False, True])
@pytest.mark.parametrize("act", ["edit", "disallow", "retire"])
def test_only_events_that_have_not_started_can_follow_a_table(world, act, change_coming):
    named = world.named_table()
    old, posted = named.special, world.post(entrants=pairs(6), named_table=named)
    played, _ = (world.notify(on, named_table=named) for on in ("2026-05-31", "2026-06-20"))
    world.series(named_table=named)
    typed = {"edit": {"name": "Bigger", "places": "500"}, "disallow": {"organiser": world.organiser.pk}, "retire": {}}
    sheet = DeskForm(world.client(world.secretary), f"/admin/registry/namedtable/{named.pk}/{act}/")
    assert "have not started: 15" in sheet.page.text
    sheet.carry_out(**typed[act], **({"change_coming": "on"} if change_coming else {}), reason="Ruled")
    new = old if not change_coming else SpecialTable((50000,), "Bigger", 6) if act == "edit" else None
    assert {one.special for one in (*Event.objects.filter(starts_at__gt=NOW), Series.objects.get())} == {new}
    assert Action.objects.filter(verb__endswith=".table-changed").count() == 2 * change_coming
    corrections.disqualify_entrant(world.secretary, posted, entrant=5, reason="Ruled")
    world.approve(world.send(played, table(*reversed(pairs(6)))))
    assert paid(posted.event) == paid(played) == [200, 140, 100]


@pytest.mark.parametrize("refused", [False, True])
def test_a_decision_on_a_series_leaves_the_table_chosen_for_one_of_its_events(world, refused):
    named, daily = world.named_table(allowed=False), world.series(approved=False, special_table=[4000])
    chosen, cancelled = daily.events.order_by("pk")[:2]
    corrections.choose_table(world.secretary, chosen, table=named, reason="The final")
    services.cancel_event(world.sender, cancelled)
    series.approve_series(world.secretary, daily, standard_table=refused, reason="Ruled")
    assert Event.objects.get(pk=cancelled.pk).special_table == (None if refused else [4000])
    corrections.change_table(world.secretary, daily, special=refused, reason="After all")
    assert Event.objects.get(pk=chosen.pk).special == named.special


def test_a_late_notification_leaves_the_table_that_the_secretary_chose(world):
    named = world.named_table(allowed=False)
    sent = world.send(None, table(*pairs(6), event="Cup", end_date="2026-05-30", kind="pairs", boards=18))
    corrections.choose_table(world.secretary, sent.event, table=named, reason="Agreed")
    world.approve(sent)
    times = {"starts_at": NOW - 50 * HOUR, "ends_at": NOW - 48 * HOUR}
    event = services.notify_event(world.secretary, world.organiser, name="Cup", kind="pairs", boards=18, **times)
    assert (event.pk, event.special, paid(event)) == (sent.event_id, named.special, [200, 140, 100])
