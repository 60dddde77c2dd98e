import datetime as dt

import pytest
from icalendar import Calendar

from registry.core import clock
from registry.core.refusal import Refusal
from registry.events import descriptions, series, services
from registry.models import Action, Player
from tests.support.world import day
from titles.privacy.erasure import erase_player
from titles.public import calendar_feed
from titles.public.events import next_events

TEXT, LINK = "<b>All</b> welcome, free;\nno robots", "https://example.org/enter?a=1&b=2"


def feed(client, address="/events.ics"):
    response = client.get(address)
    assert response["Content-Type"] == "text/calendar; charset=utf-8"
    return {str(event["SUMMARY"]): event for event in Calendar.from_ical(response.content).events}


def test_the_page_on_earning_has_the_figures_in_force_the_organisers_and_the_next_events(world, client):
    world.notify("2026-06-10", name="Summer Pairs")
    page = client.get("/earn/")
    assert page.context["bands"] == client.get("/rules/").context["bands"]
    for words in (world.organiser.name, "Summer Pairs", "has 14 days", "ranked from 3 points", "loses 40%", "2,500"):
        assert words in page.text
    for address in ("/", "/players/?q=nobody"):
        assert 'href="/earn/"' in client.get(address).text


def test_the_next_events_are_in_the_order_in_which_they_start_whatever_their_zones(world):
    world.notify("2026-06-10", name="London", hour=12)
    world.notify("2026-06-10", name="Sydney", hour=19, organiser=world.sanction("SYD", "Australia/Sydney"))
    assert [one.name for one in next_events(5)] == ["Sydney", "London"]


def test_a_description_stays_text_and_the_link_and_local_time_go_when_the_event_ends(world, client):
    event = world.notify("2026-06-10", description=TEXT, entry_url=LINK)
    address, start = f"/events/{event.pk}/", '<time datetime="2026-06-10T19:00:00+00:00">'
    page = client.get(address).text
    assert "&lt;b&gt;All&lt;/b&gt; welcome, free;<br>no robots" in page
    assert "Enter at example.org" in page
    assert "Who earned points" not in page
    assert all(start in client.get(one).text for one in ("/", "/events/", address))
    with clock.pretend(event.ends_at):
        page = client.get(address).text
    assert "no robots" in page
    assert "Who earned points" in page
    assert "example.org/enter" not in page
    assert "<time" not in page


@pytest.mark.parametrize("link", ["javascript:alert(1)", "ftp://example.org/", "//example.org", "https://a b.org"])
def test_only_a_web_address_is_a_link(world, link):
    with pytest.raises(Refusal, match="must be a web address"):
        world.notify("2026-06-10", entry_url=link)


def test_an_organiser_changes_them_without_approval_and_staff_see_and_remove_them(world, client):
    portal, desk = world.client(world.sender), world.client(world.secretary)
    waiting = world.notify("2026-06-11", approved=False, description="Bring tea", entry_url=LINK)
    for address in ("/admin/", *(f"/admin/registry/event/{waiting.pk}/{end}" for end in ("", "approve/"))):
        assert "Bring tea" in desk.get(address).text
    event = world.notify("2026-06-10")
    portal.post(f"/organiser/events/{event.pk}/describe/", {"description": TEXT, "entry_url": "example.org/x"})
    event.refresh_from_db()
    assert (event.status, event.description, event.entry_url) == ("approved", TEXT, "https://example.org/x")
    assert Action.objects.get(verb="event.described").why == f"{TEXT}\nhttps://example.org/x"
    desk.post(f"/admin/registry/event/{event.pk}/remove-description/", {"reason": "An advertisement"})
    assert "example.org/x" not in client.get(f"/events/{event.pk}/").text
    assert Action.objects.get(verb="event.description-removed").message == "An advertisement"


def test_an_erasure_takes_a_name_out_of_descriptions_links_and_their_log(world, client):
    world.post(entrants=("~Zofia_Quillfeather b", "c d"))
    said = {"description": "In honour of Zofia Quillfeather", "entry_url": "https://example.org/zofia-quillfeather"}
    event, daily = world.notify("2026-06-10"), world.series(**said)
    descriptions.describe(world.sender, event, **said)
    erase_player(world.secretary, Player.objects.get(name="Zofia Quillfeather"), reason="Asked")
    pages = [client.get(f"/events/{one.pk}/").text for one in (event, daily.events.first())]
    for text in (*pages, Action.objects.get(verb="event.described").why):
        assert "In honour of" in text
        assert "quillfeather" not in text.lower()


def test_an_event_shows_what_its_series_says_unless_it_has_its_own(world, client):
    daily = world.series(description="Every day", entry_url=LINK)
    event = daily.events.first()
    descriptions.describe(world.sender, event, description="With prizes", entry_url="")
    page = client.get(f"/events/{event.pk}/").text
    assert ("With prizes" in page, "Every day" in page, "example.org/enter" in page) == (True, False, True)
    descriptions.remove_description(world.secretary, daily, reason="Wrong site")
    assert "example.org/enter" not in client.get(f"/events/{event.pk}/").text


def test_the_api_changes_only_what_is_sent_and_a_retry_is_still_the_same_event(world):
    api = world.api_client(world.sender)

    def post(address, **body):
        return api.post(f"/api/v1/{address}", body, content_type="application/json")

    sent = {
        "name": "Open",
        "kind": "pairs",
        "boards": 18,
        "starts_at": "2026-06-10T19:00",
        "ends_at": "2026-06-10T22:00",
    }
    made = post("events", **sent, entry_url=LINK).json()
    changed = post(f"events/{made['id']}/describe", description=TEXT).json()
    assert (changed["description"], changed["entry_url"]) == (TEXT, LINK)
    assert post("events", **sent, entry_url=LINK).status_code == post("events", **sent).status_code == 200
    assert "link-invalid" in post(f"events/{made['id']}/describe", entry_url="mailto:a@example.org").text
    assert post(f"series/{world.series().pk}/describe", description="Daily").json()["description"] == "Daily"


def test_the_feed_follows_a_move_and_a_cancellation(world, client):
    event = world.notify("2026-06-10", name="Été, 夏; Pairs", description=TEXT, entry_url=LINK)
    world.notify("2026-06-11", approved=False), world.notify("2026-05-11")
    (before,) = feed(client).values()
    assert before.start == event.starts_at
    assert f"{TEXT}\n\nEnter: {LINK}" in before["DESCRIPTION"]
    later = {name: getattr(event, name) + dt.timedelta(days=2) for name in ("starts_at", "ends_at")}
    services.move_event(world.sender, event, **later)
    for address in ("/events.ics?organiser=one", f"/events/{event.pk}.ics"):
        after = feed(client, address)[event.name]
        assert (after["UID"], after.start, after.end) == (before["UID"], *later.values())
        assert after["SEQUENCE"] > before["SEQUENCE"]
    assert feed(client, f"/events.ics?organiser={world.sanction('TWO').code}") == {}
    assert client.get("/events.ics?organiser=NONE").status_code == 404
    services.cancel_event(world.sender, event)
    assert feed(client) == {}


def test_a_series_crowds_no_later_event_out_of_the_feed(world, client, monkeypatch, django_assert_max_num_queries):
    monkeypatch.setattr(calendar_feed, "MOST_EVENTS", 4)
    daily = world.series()
    world.notify("2026-09-10", name="Championship")
    with django_assert_max_num_queries(7):
        content = client.get("/events.ics").content
    assert [str(one["SUMMARY"]) for one in Calendar.from_ical(content).events] == ["Daily"] * 3 + ["Championship"]
    before = feed(client)["Daily"]["SEQUENCE"]
    descriptions.describe(world.sender, daily, description="Now free", entry_url="")
    assert feed(client)["Daily"]["SEQUENCE"] > before
    series.cancel_series(world.sender, daily)
    assert list(feed(client)) == ["Championship"]


def test_events_are_found_by_name_in_any_month_the_coming_ones_first(world, client, django_assert_max_num_queries):
    for on in ("2025-01-10", "2026-09-10", "2026-03-10", "2026-07-10"):
        world.notify(on, name="Coupe d'ÉTÉ de Łódź")
    world.notify(name="Été", approved=False), world.notify(name="КУБОК 100%"), world.series(name="Ζεύγη", weekdays=[2])

    def found(text):
        with django_assert_max_num_queries(8):
            rows = client.get("/events/", {"q": text, "month": "2026-06"}).context["table"].data
        return [event.end_date for event in rows]

    assert found("lodz ete") == found("Été") == [*map(day, ("2026-07-10", "2026-09-10", "2026-03-10", "2025-01-10"))]
    assert [len(found(text)) for text in ("кубок", "%", "_", "ΖΕΥΓΗ")] == [1, 1, 0, 2]
