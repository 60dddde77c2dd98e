import csv
import io

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from registry.accounts.details import index_names
from registry.accounts.search import seats_named
from registry.models import Player, Question
from tests.support.desk import DeskForm
from tests.support.wizard import games_table
from tests.support.world import table
from titles.players import linking
from titles.wizard.games import record_file

EVENTS, RESULTS, LEDGER = "/admin/registry/event/", "/admin/registry/submission/", "/admin/titles/entry/"


@pytest.fixture
def desk(world):
    return world.client(world.secretary)


def listed(client, url, **query):
    return list(client.get(url, query).context["cl"].result_list)


def menu(client, url="/admin/"):
    return [link for section in client.get(url).context["available_apps"] for link in section["links"]]


@pytest.mark.parametrize(
    ("records", "listed", "entry"),
    [
        ("invitation", "person/invitations", "Who can sign in"),
        ("job", "installation/jobs", "Settings and backups"),
        ("mail", "installation/mail", "Settings and backups"),
        ("token", "installation/api-tokens", "Settings and backups"),
        ("question", "player/duplicates", "Likely duplicates"),
    ],
)
def test_a_folded_list_is_reached_by_its_entry(desk, records, listed, entry):
    address = f"/admin/registry/{listed}/"
    assert desk.get(f"{address}?q=a+b&o=1").status_code == 200
    [current] = [link for link in menu(desk, address) if link.current]
    assert current.text == entry
    assert f'href="{address}"' in desk.get(current.url).text
    assert desk.get(f"/admin/registry/{records}/export.csv").status_code == 200


def test_wizard_has_one_entry_except_for_its_own_staff(world, desk):
    [entry] = [link for link in menu(desk) if "/wizard/" in link.url]
    own = menu(world.client(world.join("wizard@example.org", role="wizard")))
    assert [tab.url for tab in desk.get(entry.url).context["tabs"]] == [link.url for link in own]
    assert len(own) >= 4


def test_a_question_is_asked_once_among_the_likely_duplicates(world, desk):
    world.post(entrants=("a ~Name_a", "c d"))
    sheet = DeskForm(desk, "/admin/registry/player/duplicates/")
    [different] = sheet.tree.xpath("//a[text()='Different']/@href")
    assert "No likely duplicates" in DeskForm(desk, different).carry_out(reason="Father and son").page.text
    answered = desk.get("/admin/registry/player/duplicates/?answer__exact=different")
    assert list(answered.context["questions"]) == [Question.objects.get()]


def test_lists_are_narrowed_to_days(world, desk):
    first, second, _third = (world.post(f"2026-05-{day}") for day in (10, 20, 21))
    days = {"since": "2026-05-10", "until": "2026-05-20"}
    assert listed(desk, EVENTS, **days) == [second.event, first.event]
    assert listed(desk, RESULTS, since="", until="2026-05-19") == [first]
    assert {entry.submission for entry in listed(desk, LEDGER, **days)} == {first, second}
    for wrong, why in (({"since": "soon"}, "year-month-day"), (days | {"since": "2026-06-01"}, "before the first")):
        assert listed(desk, EVENTS, **wrong) == []
        assert why in desk.get(EVENTS, wrong).text
    assert '<input type="hidden" name="q" value="Event">' in desk.get(EVENTS, {"q": "Event"}).text


def test_lists_are_searched_by_player_without_reading_a_ranking(world, desk):
    first = world.post(entrants=("ann bob", "c d", "e f", "g unpaid"))
    second = world.post(entrants=("alias x", "y z"))
    world.post()
    linking.link_players(world.secretary, world.player("ann"), other=world.player("alias"), reason="One person")
    ann = world.player("ann")
    Player.objects.filter(pk=ann.pk).update(name="Zoë Müller", wbf_number="W-77")
    index_names([ann.pk])
    with CaptureQueriesContext(connection) as asked:
        for text in ("mueller", f"#{ann.pk}", "ONE:alias", "W-77"):
            assert listed(desk, RESULTS, q=text) == [second, first], text
            assert listed(desk, EVENTS, q=text) == [second.event, first.event], text
            assert {entry.account.player_ref for entry in listed(desk, LEDGER, q=text)} == {"ann", "alias"}, text
        assert listed(desk, EVENTS, q="unpaid") == listed(desk, EVENTS, q="ONE:unpaid") == [first.event]
        assert listed(desk, RESULTS, q="unpaid", status__exact="waiting") == listed(desk, LEDGER, q="?") == []
    assert not any('"registry_seat"."score"' in query["sql"] for query in asked)
    assert connection.vendor != "sqlite" or "SCAN" not in seats_named("ONE:zoe mueller").explain()


def test_the_ledgers_export_says_whose_each_entry_is(world, desk):
    world.post()
    Player.objects.update(country="POL")
    text = b"".join(desk.get(f"{LEDGER}export.csv?q=ONE:a").streaming_content).decode("utf-8-sig")
    [row] = csv.DictReader(io.StringIO(text))
    assert (row["Player number"], row["Organiser"], row["Country"]) == (str(world.player("a").pk), "ONE", "POL")


def test_the_calendar_says_what_has_become_of_each_result(world, client):
    states = {"Overdue": world.notify("2026-05-01"), "Not sent yet": world.notify("2026-05-29")}
    states["Waiting for approval"] = world.send(world.notify("2026-05-02"), table("a b", "c d")).event
    for state, event in states.items():
        assert f">{state}<" in client.get(f"/events/?month=2026-05&day={event.end_date.day}").text
        assert f">{state}<" in client.get(f"/events/{event.pk}/").text
    assert "Not sent yet" not in client.get(f"/events/{world.notify('2026-06-09').pk}/").text


def test_a_search_ignores_the_case_and_the_accent_of_any_letter(world, desk):
    result = world.post(name="École d'été 100%", event_id="ÉTÉ")
    other = world.post(name="Łódź’s Straße Œuvre ΟΔΌΣ Йошкар")
    for text in ("école", "ÉCOLE", "e\u0301cole", "ÉTÉ 100%", "ecole", "d’ete"):
        assert listed(desk, EVENTS, q=text) == [result.event], text
    for text in ("LODZ'S", "strasse oeuvre", "straße", "οδος", "йошкар"):
        assert listed(desk, EVENTS, q=text) == [other.event], text
    assert listed(desk, EVENTS, q="éc%le") == []
    assert listed(desk, RESULTS, q="ecole") == [result]
    assert listed(desk, "/admin/registry/action/", q="ecole")
    assert "École" in world.client(world.sender).get("/organiser/events/", {"q": "ecole"}).text
    assert list(world.organiser.events.filter(event_id__iexact="été")) == [result.event]
    record_file(world.secretary, data=games_table("École bob cy"))
    assert len(listed(desk, "/admin/wizard/player/", q="ecole")) == 1
