import pytest

from registry.core import clock
from registry.core.refusal import Refusal
from registry.events import series
from registry.events import services as events
from registry.events.services import move_event
from registry.models import Event, Submission
from tests.support.desk import DeskForm
from tests.support.world import DAY, FOUR_PAIRS, HOUR, NOW, day, table
from titles.loading.openings import take_over, undo_take_over
from titles.players import linking
from titles.results import corrections
from titles.results import submitting as results
from titles.results.corrections import change_table
from titles.years import services as years

pytestmark = pytest.mark.sqlite_is_enough

EVENTS, RESULTS = "/admin/registry/event/", "/admin/registry/submission/"


@pytest.fixture
def desk(world):
    return world.client(world.secretary)


@pytest.fixture
def assistant(world):
    return world.join("assistant@example.org", role="assistant")


def ticked(sheet):
    return sheet.values().get("keep", [])


def test_a_tick_survives_and_the_preview_shows_its_effect(world, desk):
    sheet = DeskForm(desk, f"{RESULTS}{world.give('a', 1000).pk}/withdraw/").send(reason="Wrong event")
    assert "WOBM → none" in sheet.page.text
    sheet.send(keep="1-WOBM")
    assert (ticked(sheet), "WOBM → none" in sheet.page.text) == (["1-WOBM"], False)
    sheet.send(reason="", confirm="")
    assert (ticked(sheet), sheet.errors) == (["1-WOBM"], ["This field is required."])
    sheet.carry_out(reason="Wrong event")
    assert world.standing("a") == (0, "WOBM")


def test_a_tick_needs_no_note_where_the_note_is_optional(world, desk):
    world.give("a", 600, "2025-01-01"), world.give("a", 500, "2026-01-01")
    DeskForm(desk, "/admin/titles/yearstart/enter/").send(day="2025-08-20").send(keep="1-WOBM", confirm="")
    assert world.standing("a") == (860, "WOBM")


def correction_that_costs_a_title(world):
    return world.send(world.give("a", 1000).event, table("z", "a"))


def test_a_results_page_keeps_the_tick_and_the_texts(world, desk):
    sheet = DeskForm(desk, f"{RESULTS}{correction_that_costs_a_title(world).pk}/")
    sheet.send("approve/", keep="1-WOBM", note="Asked K.")
    assert "Please give a reason" in sheet.page.text
    sheet.send("approve/", show="", reason="Checked")
    assert (ticked(sheet), sheet.values()["note"], world.standing("a")) == (
        ["1-WOBM"],
        ["Asked K."],
        (1000, "WOBM"),
    )
    sheet.send("approve/")
    assert (world.standing("a"), Submission.objects.posted().get().reason) == ((0, "WOBM"), "Checked")


def test_an_assistant_is_not_offered_what_only_the_secretary_may_do(world, assistant):
    client, waiting = world.client(assistant), correction_that_costs_a_title(world)
    sheet = DeskForm(client, f"{RESULTS}{Submission.objects.posted().get().pk}/withdraw/").send(reason="Wrong")
    assert ("Confirm" in sheet.buttons, "Only the secretary can decide" in sheet.page.text) == (False, True)
    assert "only the secretary can decide that" in sheet.send(confirm="").page.text
    assert "Approve and post" not in DeskForm(client, f"{RESULTS}{waiting.pk}/").buttons
    event = world.notify(approved=False, table=[40])
    assert "Approve the event" not in DeskForm(client, f"{EVENTS}{event.pk}/").buttons
    with pytest.raises(Refusal, match="Only the secretary"):
        events.approve_event(assistant, event, standard_table=True, reason="Too much")


def select(desk, url, action, rows):
    form = {"action": action, "_selected_action": [row.pk for row in rows]}
    return DeskForm(desk, url, desk.post(url, form, follow=True))


def test_bulk_approval_names_the_events_that_it_approves_and_the_results_that_it_drops(world, desk):
    sent = [
        world.send(world.notify(name=name, approved=name != "New"), table(f"{name} b", "c d"))
        for name in ("New", "Old", "Third")
    ]
    world.send(sent[1].event, table("x y", "c d"))
    sheet = select(desk, f"{RESULTS}?queue=approval", "approve_selected", sent)
    assert sheet.page.text.count("Its event is approved too") == 1
    assert "Old, version 1</a> is left out. Version 1 is no longer waiting" in sheet.page.text
    world.send(sent[2].event, table("v w", "c d"))
    assert "Third, version 1</a> is left out" in sheet.send(confirm="").page.text
    assert not Submission.objects.posted()
    sheet.send(confirm="")
    assert Submission.objects.posted().get() == sent[0]


def test_bulk_approval_of_events_names_one_that_has_been_cancelled(world, desk):
    event = world.notify("2026-07-01", approved=False, name="Gone")
    events.cancel_event(world.sender, event)
    assert "“Gone” was not approved" in select(desk, f"{EVENTS}?needs=approval", "approve_selected", [event]).page.text


def test_a_move_that_has_changed_can_be_approved_once_it_has_been_seen(world, desk):
    event = world.notify()
    move_event(world.sender, event, starts_at=NOW + DAY, ends_at=NOW + DAY + HOUR, reason="Snow")
    sheet = DeskForm(desk, f"{EVENTS}{event.pk}/approve-move/")
    move_event(world.sender, event, starts_at=NOW + 2 * DAY, ends_at=NOW + 2 * DAY + HOUR, reason="Snow")
    assert "Please look again" in sheet.send().page.text
    sheet.send()
    assert Event.objects.get().starts_at == NOW + 2 * DAY


def labels(sheet):
    return [label.text for label in sheet.tree.xpath("//table[contains(@class, 'effects')]//td/span")]


def test_only_new_players_are_called_new_and_places_are_todays(world, desk):
    posted = corrections.disqualify_entrant(world.secretary, world.post(), entrant=0, reason="Ruled")
    assert (
        DeskForm(desk, f"{RESULTS}{posted.pk}/disqualify/").form.fields["entrant"].choices[1][1].startswith("1: Name c")
    )
    assert "new" not in labels(DeskForm(desk, f"{RESULTS}{posted.pk}/reinstate/").send(entrant=0, reason="Appeal"))
    assert labels(DeskForm(desk, f"{RESULTS}{posted.pk}/disqualify/").send(entrant=1, reason="Ruled")).count("new") == 2
    moved = DeskForm(desk, f"{RESULTS}{posted.pk}/move-award/").send(
        seat="1.0", player_ref="z", name="Zed", reason="Typo"
    )
    assert labels(moved).count("new") == 1
    kept, other = world.player("c"), world.player("e")
    linking.link_players(world.secretary, kept, other=other, reason="One person")
    sheet = DeskForm(desk, f"/admin/registry/player/{kept.pk}/unlink/").send(other=other.pk, reason="Two")
    assert sorted(labels(sheet)) == [f"player {kept.pk}", f"player {other.pk}"]


def test_a_past_year_start_that_is_being_applied_has_no_forecast(world, desk):
    world.give("a", 600, "2026-01-01")
    year = years.enter_year_start(world.secretary, day=day("2025-08-20"))
    page = desk.get(f"/admin/titles/yearstart/{year.pk}/").text
    assert ("being depreciated in the background" in page, "360.00" in page) == (True, False)


@pytest.mark.parametrize("played", [False, True])
def test_a_corrected_take_over_has_its_own_names_and_countries(world, played):
    def take(row):
        data = f"id,name,country,balance\n{row},1200\n".encode()
        take_over(world.secretary, data=data, cut_off=day("2025-01-01"), organiser=world.organiser, reason="Old")

    take("a,Zofia Wrong,POL")
    if played:
        world.post()
    undo_take_over(world.secretary, organiser=world.organiser, cut_off=day("2025-01-01"), reason="Rows slipped")
    take("a,Name a,DEN")
    assert (world.player("a").name, world.player("a").country) == ("Name a", "DEN")


@pytest.mark.parametrize("close", [events.decline_event, events.cancel_event])
def test_an_event_that_was_closed_by_mistake_is_reopened_and_takes_its_result(world, desk, close):
    event = world.notify(approved=False, name="Open")
    close(world.secretary, event, reason="Slip")
    twin = world.notify(name="Open")
    assert "already on file" in DeskForm(desk, f"{EVENTS}{event.pk}/reopen/").send(reason="Slip").errors[0]
    events.cancel_event(world.sender, twin)
    DeskForm(desk, f"{EVENTS}{event.pk}/reopen/").send(reason="Slip")
    assert world.approve(world.send(event)).findings == []


def test_a_declined_series_comes_back_without_the_events_that_were_cancelled(world):
    found = world.series(approved=False)
    events.cancel_event(world.sender, found.events.earliest("starts_at"))
    series.decline_series(world.secretary, found, reason="Slip")
    series.reopen_series(world.secretary, found, reason="Slip")
    series.approve_series(world.secretary, found)
    assert (found.events.filter(status="approved").count(), found.events.count()) == (13, 14)


def test_a_decision_on_a_special_table_is_taken_back_either_way(world):
    event = world.notify(approved=False, table=[40, 20])
    events.approve_event(world.secretary, event, standard_table=True, reason="Slip")
    world.approve(world.send(event))
    for special, points in ((True, 40), (False, 15), (True, 40)):
        assert change_table(world.secretary, event, special=special, reason="Ruled") == 1
        assert world.standing("a") == (points, "")


def test_the_buttons_that_the_manual_names_are_there(world, desk):
    withdrawn = world.send(world.notify(), table(*FOUR_PAIRS))
    results.withdraw_result(world.sender, withdrawn)
    assert "Reopen" in DeskForm(desk, f"{RESULTS}{withdrawn.pk}/").buttons
    assert results.reopen_result(world.secretary, withdrawn, reason="They asked").status == "waiting"
    overdue = world.notify("2026-05-01", approved=False)
    with clock.pretend(NOW):
        assert "Cancel the event" in DeskForm(desk, f"{EVENTS}{overdue.pk}/").buttons
