import io

import pytest
from django.core.management import CommandError
from pypdf import PdfReader

from registry.core import clock, jobs
from registry.models import Player, RuleChange
from tests.support.commands import call
from tests.support.desk import DeskForm
from tests.support.world import DAY, NOW, day, table
from titles.models import SchemeChange
from titles.players import services as players
from titles.years import services as years
from wbfpoints.verification import verify

SET_SCHEME, SET_SCALE = "/admin/titles/schemechange/set/", "/admin/registry/rulechange/set/"


def missing(client, path, *texts):
    page = client.get(path).text
    return [text for text in texts if text not in page]


def counts(sheet):
    """For each table of the what-if: how many gain and lose WOBIM, WOBM and WOTP."""
    tables = sheet.tree.xpath("//table[contains(@class, 'moves')]")
    return [[tuple(map(int, row.xpath("td/text()"))) for row in found.xpath("tbody/tr")] for found in tables]


@pytest.mark.parametrize("late", [False, True])
def test_the_carried_balance_is_held_against_the_new_thresholds(world, late):
    for who, points in (("keeps", 608), ("loses", 607), ("rises", 999), ("life", 1000), ("under", 499)):
        world.give(who, points, "2025-05-01")
    steps = [
        lambda: world.change_scheme("2025-06-01", (456, 749, 3000), lost=25),
        lambda: world.start_year("2025-08-20"),
    ]
    for step in steps[:: -1 if late else 1]:
        step()
    found = {
        who: (*world.standing(who), world.player(who).standing.title_since)
        for who in world.balances()
        if "-" not in who
    }
    assert found == {
        "keeps": (456, "WOTP", day("2025-05-01")),
        "loses": (455.25, "", None),
        "rises": (749.25, "WOBM", day("2025-08-20")),
        "life": (750, "WOBM", day("2025-05-01")),
        "under": (374.25, "", None),
    }
    assert years.outcome(day("2025-08-20")).endswith(
        "Lost WOTP: 1. Dropped to zero: 0. Won a title by the new thresholds: 1."
    )
    assert list(verify()) == []


def test_a_change_waits_for_a_year_start_and_a_life_title_outlives_a_higher_threshold(world):
    world.change_scheme("2025-01-01", (600, 2000, 5000))
    world.give("early", 1000, "2025-05-01")
    world.start_year("2025-08-20")
    world.give("later", 1999, "2025-08-20")
    assert (world.standing("early"), world.standing("later")) == ((600, "WOBM"), (1999, "WOTP"))


def test_a_lowered_threshold_gives_no_title_after_death(world):
    world.give("a", 900, "2025-05-01")
    players.record_death(world.secretary, world.player("a"), day=day("2025-06-01"), reason="Told by the family")
    world.change_scheme("2025-08-20", (100, 200, 300))
    world.start_year("2025-08-20")
    assert world.standing("a") == (540, "")
    assert "Won a title" not in years.outcome(day("2025-08-20"))
    assert list(verify()) == []


def test_a_late_change_carries_on_past_later_ones_that_leave_its_figure_alone(world):
    world.give("a", 1000, "2023-01-01")
    for on in ("2023-08-20", "2024-10-21"):
        world.start_year(on)
    call("change_rules", "--from", "2024-01-01", "--thresholds", "400,900,2000", "--teams-bands", "12:20")
    call("change_rules", "--from", "2023-01-01", "--depreciation", "10%", "--percentages", "100, 50")
    assert world.standing("a") == (810, "WOBM")
    world.post()
    assert world.balances()["c"] == 8  # half of 15, rounded


def test_the_command_adds_up_two_changes_of_one_day_and_names_a_lost_life_title(world):
    world.post("2026-05-01")
    call("change_rules", "--from", "2026-01-01", "--percentages", "100,20", "--recalculate")
    call("change_rules", "--from", "2026-01-01", "--pairs-bands", "8:10, 18 : 50", "--recalculate")
    assert (world.balances()["a"], world.balances()["c"], RuleChange.objects.count()) == (50, 10, 1)
    world.start_year("2025-08-20")
    world.give("master", 1000)
    said = call("change_rules", "--from", "2025-08-20", "--thresholds", "500,1500,2500", "--take-titles")[1]
    assert "warning: the WOBM of Name master" in said
    assert "Today: 0 gain and 1 lose WOBM." in said


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("", "Say what changes"),
        ("--percentages 90,70", "must be 100"),
        ("--percentages 100,50,70", "higher percentage"),
        ("--percentages 100,12.5", "“12.5” is not a whole number"),
        ("--percentages 100,0", "1 or more"),
        ("--percentages ,", "No figure"),
        ("--thresholds 500,1,000,2,500", "not three numbers"),
        ("--percentages 100,50 --thresholds 1000,500,2500", "WOBM more than that"),
        ("--thresholds 0,500,2500", "3 points or more"),
        ("--depreciation 101", "from 0 to 100"),
        ("--depreciation 0.4", "not a whole number"),
        ("--pairs-bands 8:5,8:12", "Two bands begin at 8"),
        ("--pairs-bands 5:8,12:6", "would pay less"),
        ("--teams-bands 12", "boards:points"),
        ("--depreciation 30 --recalculate", "goes with"),
    ],
)
def test_wrong_figures_are_refused_and_change_nothing(db, options, cause):
    with pytest.raises(CommandError, match=cause):
        call("change_rules", "--from", "2026-01-01", *options.split())
    assert not RuleChange.objects.exists()
    assert not SchemeChange.objects.exists()


@pytest.mark.parametrize("known", [True, False])
def test_the_what_if_for_a_coming_year_is_what_then_happens(world, known):
    for who, points in (("gains", 700), ("loses", 840), ("rises", 990), ("life", 1000), ("under", 100)):
        world.give(who, points)
    if known:
        world.start_year("2026-08-01")
    desk, before = world.client(world.secretary), world.balances()
    stricter = DeskForm(desk, SET_SCHEME).send(lost_percent="45", reason="Council")
    assert counts(stricter) == [[(0, 0), (0, 0), (0, 1)]]
    assert "Name loses" in stricter.page.text
    sheet = stricter.send(wotp="350", wobm="540", wobim="2500")
    assert counts(sheet) == [[(0, 0), (1, 0), (1, 0)]]
    assert not SchemeChange.objects.exists()
    sheet.send(confirm="").again()
    assert (SchemeChange.objects.count(), world.balances()) == (1, before)
    world.start_year("2026-08-01")
    with clock.pretend(NOW + 90 * DAY):
        jobs.sweep()
        world.run_jobs()
    assert [world.standing(who)[1] for who in ("gains", "loses", "rises", "life")] == ["WOTP", "WOTP", "WOBM", "WOBM"]


def test_removing_a_change_warns_of_the_life_title_that_it_gave_and_can_keep_it(world):
    world.give("a", 900, "2025-05-01")
    world.start_year("2025-08-20")
    change = world.change_scheme("2025-08-20", (300, 500, 2500))
    sheet = DeskForm(world.client(world.secretary), f"/admin/titles/schemechange/{change.pk}/remove/").send(
        reason="Wrong"
    )
    assert "A life title would lose its basis" in sheet.page.text
    assert counts(sheet) == [[(0, 0), (0, 1), (0, 0)]]
    sheet.send(confirm="", keep=f"{world.player('a').pk}-WOBM")
    assert (world.standing("a"), SchemeChange.objects.count()) == ((540, "WOBM"), 0)


def test_a_change_is_corrected_in_one_step_but_never_onto_another(world):
    world.give("a", 1000, "2025-05-01")
    world.start_year("2025-08-20")
    change, desk = world.change_scheme("2025-01-01", (450, 1000, 2500), lost=10), world.client(world.secretary)
    world.change_scheme("2030-01-01", lost=50)
    sheet = DeskForm(desk, f"/admin/titles/schemechange/{change.pk}/correct/")
    assert "Another change is on file" in sheet.send(first_day="2030-01-01", reason="Typo").errors[0]
    assert "Give all three" in sheet.send(first_day="2026-01-01", wobm="").errors[0]
    sheet.carry_out(wobm="1000")
    assert SchemeChange.objects.get(first_day="2026-01-01").figures == change.figures
    assert world.standing("a") == (600, "WOBM")


def test_the_desk_changes_bands_and_always_scores_again(world):
    world.post("2026-05-01")
    desk = world.client(world.secretary)
    typed = {"first_day": "2026-05-01", "pairs_bands_boards_0": "10", "reason": "Council"}
    sheet = DeskForm(desk, SET_SCALE).send(**typed)
    assert sheet.errors == ["The points are missing."]
    assert sheet.tree.xpath("//*[@required]/@name") == ["first_day"]  # or a browser would not send it
    assert counts(sheet.send(pairs_bands_points_0="600")) == [[(0, 0), (0, 0), (2, 0)]]
    sheet.send(confirm="")
    assert (world.balances()["a"], world.balances()["c"]) == (600, 420)
    assert RuleChange.objects.get().figures == {"pairs_bands": ((10, 600),)}
    short = world.examine(table("a b", "c d"), world.notify(boards=9)).assessment
    assert "needs 10 boards" in str(short.findings[0])
    DeskForm(desk, f"/admin/registry/rulechange/{RuleChange.objects.get().pk}/remove/").carry_out(reason="No")
    assert world.balances()["a"] == 15
    assert list(verify()) == []


def test_each_page_uses_the_figures_of_its_own_date(world):
    world.give("a", 900, "2023-05-01")
    world.give("b", 1000, "2023-05-01")
    for on in ("2023-08-20", "2024-10-21", "2026-08-01"):
        world.start_year(on)
    world.change_scheme("2024-01-01", (400, 1200, 2400), lost=10)
    world.change_scheme("2026-02-01", (450, 460, 2400), lost=5)
    call("change_rules", "--from", "2027-01-01", "--percentages", "100,60,30")
    site, a, b = world.client(), world.player("a").pk, world.player("b").pk
    assert world.standing("a") == (486, "WOTP")
    statement = [
        "Depreciation of 40%",
        "Depreciation of 10%",
        ">WOTP 500<",
        ">WOTP 400<",
        "<strong>714.00</strong> more",
    ]
    statement += ["becomes <strong>461.70", "WOTP needs 450 points, WOBM 460", "enough to win WOBM on that day"]
    assert not missing(site, f"/players/{a}/", *statement)
    assert not missing(site, "/", "400 points", "1,200 points", "loses 5%")
    assert not missing(site, "/titles/", "balance is 400 points", "Needs 1,200 points")
    assert not missing(site, "/titles/?year=2024-10-21", "balance is 500 points", "Needs 1,000 points")
    today = ["lose 10%", "90% of", ">1,200<", "7th needs 14", "The rules are going to change"]
    today += ["From the year start of 1 August 2026", "Percentages of first place: 100, 60, 30."]
    assert not missing(site, "/rules/", *today)
    assert not missing(site, "/rules/?on=2027-01-01", "lose 5%", ">460<", "3rd needs 6", "at most 3")
    assert not missing(site, "/rules/?on=2024-10-20", "lose 40%", ">1,000<")
    assert not missing(site, "/rules/?on=soon", "year-month-day", "lose 10%")

    def certificate(path):
        return " ".join(PdfReader(io.BytesIO(site.get(path).content)).pages[0].extract_text().split())

    assert "by reaching 1,000 points" in certificate(f"/players/{b}/wobm.pdf")
    wotp = certificate(f"/players/{a}/wotp.pdf")
    assert "by reaching 500 points" in wotp
    assert "balance is 400 points or more" in wotp
    api = world.api_client(world.sender).post(
        "/api/v1/accounts/lookup", {"ids": ["a"]}, content_type="application/json"
    )
    assert [api.json()["items"][0][name] for name in ("to_next_title", "to_keep_wotp")] == ["714.00", "0.00"]


def test_a_forecast_says_when_it_depends_on_the_date_of_the_next_year(world):
    world.give("a", 600)
    world.change_scheme("2026-09-01", lost=100)
    path, site = Player.objects.get(name="Name a").get_absolute_url(), world.client()
    assert not missing(site, path, "becomes <strong>360.00", "depends on its date")
    world.start_year("2026-09-01")
    assert missing(site, path, "becomes <strong>0.00", "depends on its date", "to keep WOTP") == [
        "depends on its date",
        "to keep WOTP",
    ]
