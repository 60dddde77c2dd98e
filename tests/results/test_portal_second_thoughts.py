import datetime as dt

import pytest

from registry.events.services import approve_move, decline_move, move_event
from registry.models import Event, Series, Token
from tests.support.world import DAY, HOUR, NOW

EVENT = {"name": "Open", "kind": "pairs", "boards": 18, "starts_at": "2026-07-01T19:00", "ends_at": "2026-07-01T22:00"}
SERIES = {"name": "Daily", "kind": "pairs", "boards": 18, "weekdays": [3, 1], "times": "20:00 14:00", "minutes": 60}
SERIES |= {"first_day": "2026-07-01", "last_day": "2026-07-09"}


@pytest.mark.parametrize(("path", "form", "model"), [("events", EVENT, Event), ("series", SERIES, Series)])
def test_a_double_click_on_notify_is_told_that_it_worked(world, path, form, model):
    client = world.client(world.sender)
    answers = [client.post(f"/organiser/{path}/new/", form, follow=True) for _ in range(2)]
    assert [page.redirect_chain for page in answers] == [[(f"/organiser/{path}/{model.objects.get().pk}/", 302)]] * 2
    assert "is notified" in answers[1].text


def test_a_double_click_on_cancel_is_told_that_it_worked(world):
    client, event = world.client(world.sender), world.notify("2026-07-01")
    for _ in range(2):
        page = client.post(f"/organiser/events/{event.pk}/cancel/", {"once": "a" * 32}, follow=True)
    assert "carried out once" in page.text


def test_reloading_the_token_page_makes_no_second_token(world):
    client = world.client(world.sender)
    pages = [client.post("/organiser/tokens/", {"name": "Server"}) for _ in range(2)]
    assert (Token.objects.count(), [bool(page.context["secret"]) for page in pages]) == (1, [True, False])


def ask_to_move(world, event):
    move_event(world.sender, event, starts_at=NOW + DAY, ends_at=NOW + DAY + HOUR, reason="Put off")


def test_move_opens_with_the_times_that_were_asked_for(world):
    client, event = world.client(world.sender), world.notify()
    ask_to_move(world, event)
    url = f"/organiser/events/{event.pk}/move/"
    shown = {field.name: field.value() for field in client.get(url).context["form"]}
    assert "The move waits" in client.post(url, shown, follow=True).text
    assert (Event.objects.get().new_starts_at, Event.objects.get().move_reason) == (NOW + DAY, "Put off")


@pytest.mark.parametrize("path", ["move/", "move/withdraw/"])
def test_taking_a_move_back_says_so(world, path):
    client, event = world.client(world.sender), world.notify()
    ask_to_move(world, event)
    times = {"starts_at": event.starts_at, "ends_at": event.ends_at}
    assert "is taken back" in client.post(f"/organiser/events/{event.pk}/{path}", times, follow=True).text
    assert Event.objects.get().new_starts_at is None


def test_a_declined_move_is_forgotten_once_another_is_approved(world):
    event = world.notify()
    ask_to_move(world, event)
    decline_move(world.secretary, event, reason="Too late")
    assert Event.objects.get().reason_in_full == "The move was declined: Too late"
    ask_to_move(world, event)
    approve_move(world.secretary, event)
    assert Event.objects.get().reason_in_full == ""


def test_events_opens_at_today(world):
    def listed(query=""):
        table = world.client(world.sender).get(f"/organiser/events/{query}").context["table"]
        return [row.record.name for row in table.rows]

    for name, on in (("Soon", "2026-06-05"), ("Far", "2027-06-05")):
        world.notify(on, name=f"{name} one")
    assert listed() == ["Soon one", "Far one"]
    for name, on in (("Old", "2026-01-05"), ("Last", "2026-05-30")):
        world.notify(on, name=f"{name} one")
    assert (listed(), listed("?coming")) == (["Last one", "Old one"], ["Soon one", "Far one"])
    assert len(listed("?q=one")) == 4


def test_a_posted_result_offers_a_correction(world):
    assert "Send a correction" in world.client(world.sender).get(f"/organiser/results/{world.post().pk}/").text


@pytest.fixture
def in_warsaw(world):
    return world.client(world.join("west@example.org", world.sanction("WAW", "Europe/Warsaw")))


@pytest.mark.parametrize(("which", "hour"), [(0, 0), (1, 1)])
def test_a_time_that_comes_twice_is_asked_about(in_warsaw, which, hour):
    form = EVENT | {"starts_at": "2026-10-25T02:30", "ends_at": "2026-10-25T05:00"}
    page = in_warsaw.post("/organiser/events/new/", form)
    assert "02:30 comes twice that night" in page.text
    answer = page.context["form"].fields["starts_at_which"].choices[which][0]
    in_warsaw.post("/organiser/events/new/", form | {"starts_at_which": answer})
    assert Event.objects.get().starts_at == dt.datetime(2026, 10, 25, hour, 30, tzinfo=dt.UTC)


def test_a_time_that_the_clocks_skip_is_refused_in_plain_words(in_warsaw):
    form = EVENT | {"starts_at": "2027-03-28T02:30", "ends_at": "2027-03-28T05:00"}
    assert "The clocks skip that time" in in_warsaw.post("/organiser/events/new/", form).text
