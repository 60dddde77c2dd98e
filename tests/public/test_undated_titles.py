import csv
import io
from importlib import import_module

import pytest
from django.apps import apps
from pypdf import PdfReader

from registry.core.refusal import Refusal
from registry.models import Submission
from tests.support.desk import DeskForm
from tests.support.world import day
from titles.certificate.codes import claims
from titles.editions import services as editions
from titles.loading.openings import take_over, undo_for_player
from titles.models import EditionLine
from titles.players.services import edit_player
from titles.public import lists
from titles.reports.spans import Span
from titles.reports.titles_won import titles_won
from titles.rules.replay import Title
from titles.standings.effects import LostTitle
from titles.standings.life_titles import in_words, keep_titles

SHEET = b"id,name,balance,title,title_date\nold,Olga,40,WOBIM,\nrich,Rita,1200,,\ndated,Dan,40,WOBM,2009-03-21\n"


def move_in(world, cut_off="2025-01-01", sheet=SHEET):
    take_over(world.secretary, data=sheet, cut_off=day(cut_off), organiser=world.organiser, reason="Old")


def publish(world, year_start=None):
    return editions.publish_edition(world.secretary, year_start=year_start, seen=editions.draft(year_start).fingerprint)


def dates_in(download):
    rows = csv.DictReader(io.StringIO(download.getvalue().decode("utf-8-sig")))
    return {row["name"]: (row["title_since"], row["title_held_by"]) for row in rows}


def test_an_undated_title_is_nowhere_shown_as_won_on_the_cut_off_day(world):
    world.give("same", 1000, "2025-01-01")  # really won on that day
    move_in(world)
    world.start_year("2026-01-01")
    publish(world)
    client, olga = world.client(), world.player("old")
    for path in ("/titles/", "/titles/?all=1", "/titles/?year=2026-01-01", "/editions/1/"):
        text = client.get(path).text
        assert (text.count("1 Jan 2025"), text.count("1 Jan 2025 or earlier")) == (3, 2), path
    for path in ("/titles/new/", "/titles/new.atom"):
        assert [name in client.get(path).text for name in ("Olga", "Rita", "Dan", "Name same")] == [0, 0, 1, 1], path
    right = {"Dan": ("2009-03-21", ""), "Name same": ("2025-01-01", "")}
    right |= dict.fromkeys(("Olga", "Rita"), ("", "2025-01-01"))
    for path in ("/titles.csv", "/rankings.csv", "/editions/1.csv"):
        assert dates_in(client.get(path)) == right, path
    told = client.get(f"/api/v1/players/{olga.pk}").json()
    assert (told["title_since"], told["title_held_by"]) == (None, "2025-01-01")
    check = " ".join(client.get(f"/check/{claims(olga.standing)[0].code}/").text.split())
    assert check.count("1 January 2025") == check.count("1 January 2025 or earlier") == 2
    booklet = "".join(
        page.extract_text() for page in PdfReader(io.BytesIO(client.get("/editions/1.pdf").content)).pages
    )
    assert (booklet.count("1 Jan 2025"), booklet.count("by 1 Jan 2025")) == (3, 2)
    assert "Held by" in world.client(world.secretary).get(f"/admin/registry/player/{olga.pk}/").text

    EditionLine.objects.update(undated=False)
    import_module("titles.migrations.0011_undated_titles").fill(apps, None)
    undo_for_player(world.secretary, olga, reason="Wrong")
    assert dates_in(client.get("/editions/1.csv")) == right


def test_it_stays_undated_if_it_is_kept_when_its_balance_is_undone(world):
    move_in(world)
    lost = [
        LostTitle(world.player(ref).pk, title, day("2025-01-01"))
        for ref, title in (("old", Title.WOBIM), ("rich", Title.WOBM))
    ]
    for ref in ("old", "rich"):
        undo_for_player(world.secretary, world.player(ref), reason="Wrong")
    keep_titles(world.secretary, lost, "Kept")
    assert all("or earlier" in line for line in in_words(lost))
    dates = dates_in(world.client().get("/titles.csv"))
    assert dates == {"Olga": ("", "2025-01-01"), "Rita": ("", "2025-01-01"), "Dan": ("2009-03-21", "")}


def test_the_report_counts_no_lower_title_for_one_who_brought_a_higher(world):
    move_in(world, sheet=SHEET + b"early,Eve,1200,WOBIM,2009-03-21\n")
    world.give("old", 1000, "2025-06-01")
    changes = titles_won(Span(day("2025-01-01"), day("2025-12-31"))).changes
    assert [(one.player, one.title.name, one.what) for one in changes] == [
        (world.player("old").pk, "WOBIM", "Taken over"),
        (world.player("rich").pk, "WOBM", "Taken over"),
    ]


def test_a_title_that_took_an_award_of_the_cut_off_day_is_won_on_it(world):
    move_in(world, sheet=SHEET + b"near,Nora,995,,\n")
    for who in ("near", "rich", "old"):
        world.give(who, 10, "2025-01-01", name=f"Cup of {who}")
    nora, client = world.player("near"), world.client()
    dates = dates_in(client.get("/titles.csv"))
    assert [dates[world.player(who).name] for who in ("near", "rich", "old")] == [
        ("2025-01-01", ""),
        ("", "2025-01-01"),
        ("", "2025-01-01"),
    ]
    assert nora.name in client.get("/titles/new/").text
    cup = Submission.objects.get(event__name="Cup of near")
    sheet = DeskForm(world.client(world.secretary), f"/admin/registry/submission/{cup.pk}/withdraw/").send(reason="No")
    assert "won on 1 Jan 2025" in " ".join(sheet.page.text.split())
    checks = {one.title.name: client.get(f"/check/{one.code}/").text for one in claims(nora.standing)}
    assert {title: "or earlier" in text for title, text in checks.items()} == {"WOBM": False, "WOTP": True}
    changes = titles_won(Span(day("2025-01-01"), day("2025-12-31"))).changes
    assert [(one.title.name, one.what) for one in changes if one.player == nora.pk] == [
        ("WOTP", "Taken over"),
        ("WOBM", "Won"),
    ]


@pytest.mark.parametrize(("cut_off", "whole"), [("2025-12-31", True), ("2026-01-01", False)])
def test_no_edition_lists_a_day_before_the_cut_off(world, cut_off, whole):
    year_start = day("2026-01-01")
    world.start_year("2026-01-01")
    move_in(world, cut_off)
    assert ("is not published yet" in world.client(world.secretary).get("/admin/").text) == whole
    assert editions.open_year_starts() == [year_start] * whole
    if not whole:
        with pytest.raises(Refusal, match="lacks the balances and titles that were taken over on 1 January 2026"):
            publish(world, year_start)
    assert publish(world, year_start if whole else None).lines.count() == 3


def test_a_warning_of_a_lost_title_does_not_date_it_from_the_cut_off(world):
    move_in(world)
    lost = [
        LostTitle(world.player(who).pk, Title.WOBM, day(on))
        for who, on in (("rich", "2025-01-01"), ("dated", "2009-03-21"))
    ]
    assert [line.split(", ")[1] for line in in_words(lost)] == ["held since 2025-01-01 or earlier", "won on 2009-03-21"]
    sheet = DeskForm(world.client(world.secretary), "/admin/registry/player/undo-take-over/").send()
    text = " ".join(sheet.page.text.split())
    told = ("held since 1 Jan 2025 or earlier", "won on 21 Mar 2009", "won on 1 Jan 2025")
    assert [words in text for words in told] == [True, True, False]


def test_new_titles_are_counted_and_paged_without_the_undated(world, monkeypatch):
    monkeypatch.setattr(lists.NewTitles, "at_once", 1)
    world.give("later", 1000, "2025-06-01")
    move_in(world)
    newest = lists.newest()
    assert (len(newest), [row.name for at in range(3) for row in newest[at : at + 1]]) == (2, ["Name later", "Dan"])


def test_an_edition_offers_a_country_that_its_holder_has_left(world, client):
    move_in(world, sheet=b"id,name,balance,country\nrich,Rita,1200,POL\n")
    publish(world)
    edit_player(world.secretary, world.player("rich"), name="Rita", country="ENG", wbf_number="", reason="Moved")
    assert ['value="POL"' in client.get(path).text for path in ("/editions/1/", "/titles/")] == [True, False]
