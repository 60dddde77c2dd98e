import random
from collections import Counter

import lxml.html
import pytest

from registry.core import clock
from registry.core.cached import forget_everything
from tests.support.races import csv_rows, file_name, set_country
from tests.support.world import DAY, NOW, day, rolled_back
from titles.loading.openings import take_over
from titles.players import linking
from titles.players import services as players
from titles.races.ranking import points_won
from titles.results.corrections import restate, withdraw_posted

HEADER = ["rank", "player", "name", "country", "points"]
SPANS = {
    "": ("2026-03-15", "9999-12-31"),
    "year=2026-03-15": ("2026-03-15", "9999-12-31"),
    "year=2026-02-01": ("2026-02-01", "2026-03-14"),
    "month=2026-02": ("2026-02-01", "2026-02-28"),
    "month=2026-03": ("2026-03-01", "2026-03-31"),
}
DAYS = ["2026-01-31", "2026-02-01", "2026-02-28", "2026-03-01", "2026-03-14", "2026-03-15", "2026-03-31", "2026-04-01"]


def raced(client, query=""):
    return [
        (int(row["rank"]), row["name"], float(row["points"])) for row in csv_rows(client.get(f"/races.csv?{query}"))
    ]


class Model:
    """What the races should be, from a list of who won what and when. It reads nothing of the product's."""

    def __init__(self):
        self.results, self.linked, self.country, self.hidden, self.died = {}, {}, {}, set(), {}

    def race(self, first, last, country):
        points = Counter()
        for on, awards in self.results.values():
            for who, won in awards.items():
                who = self.linked.get(who, who)
                if first <= on <= last and self.died.get(who, "never") > last and country in ("", self.country[who]):
                    points[who] += won
        ranks = {who: 1 + sum(other > won for other in points.values()) for who, won in points.items()}
        return sorted((ranks[who], f"Name {who}", won) for who, won in points.items() if who not in self.hidden)


def test_races_equal_a_naive_model_after_every_change(world, client, monkeypatch):
    chance, model, by, why = random.Random(1), Model(), world.secretary, {"reason": "Asked"}
    everyone = list("abcdefgh")
    take_over(by, data=b"id,name,balance\na,Name a,90\n", cut_off=day("2026-01-01"), organiser=world.organiser, **why)
    world.post("2026-01-15", [*everyone, *(f"last{n}" for n in range(8))], kind="individual", table=[5] * 8)
    for who in everyone:
        model.country[who] = set_country(world, who, chance.choice(["POL", "WAL"]))
    world.start_year("2026-02-01")
    world.start_year("2026-03-15")
    record = {who: world.player(who) for who in everyone}

    def post():
        on, table = chance.choice(DAYS), sorted(chance.choices([1, 2, 3], k=3), reverse=True)
        winners = [*chance.sample(sorted(set("abcdef") - {*model.linked}), 2), chance.choice("gh")]
        posted = world.post(on, [*winners, "last0", "last1", "last2"], kind="individual", table=table)
        model.results[posted] = on, dict(zip(winners, table, strict=True))

    def withdraw():
        del model.results[posted := chance.choice(list(model.results))]
        withdraw_posted(by, posted, **why)

    def move():
        on, awards = model.results.pop(posted := chance.choice(list(model.results)))
        on = chance.choice([other for other in DAYS if other != on])
        model.results[restate(by, posted, end_date=day(on), boards=18, **why)] = on, awards

    def link():
        if model.linked.pop("b", None):
            linking.unlink_player(by, record["a"], other=record["b"], **why)
        else:
            linking.link_players(by, record["a"], other=record["b"], **why)
            model.linked["b"] = "a"

    def hide():
        model.hidden ^= {"c"}
        players.set_hidden(by, record["c"], hidden="c" in model.hidden, **why)

    def emigrate():
        model.country["d"] = set_country(world, "d", {"POL": "WAL", "WAL": "POL"}[model.country["d"]])

    def adjust():
        account = record["e"].accounts.get()
        players.adjust(by, record["e"], account=account, amount=700, day=day(chance.choice(DAYS)), **why)

    def die():
        model.died["g"] = "2026-03-14"
        players.record_death(by, record["g"], day=day(model.died["g"]), **why)

    def add_up_as_long_spans():
        monkeypatch.setattr("titles.races.ranking._LONG", 0 * DAY)
        forget_everything()

    steps = [post] * 8 + [withdraw, move, link, link, link, hide, emigrate, adjust]
    chance.shuffle(steps)
    for step in [post] * 3 + steps + [die, forget_everything, add_up_as_long_spans]:
        step()
        for query, span in SPANS.items():
            for country in ("", "POL"):
                found = raced(client, f"{query}&country={country}")
                assert sorted(found) == model.race(*span, country), (step.__name__, query, country)
                assert [row[0] for row in found] == sorted(row[0] for row in found)


def test_a_race_has_small_totals_and_keeps_the_dead_only_if_it_ended_before_they_died(world, client):
    world.give("small", 1, "2026-04-30")
    world.give("late", 9, "2026-04-30")
    world.give("late", 9, "2026-05-02")
    players.record_death(world.secretary, world.player("late"), day=day("2026-05-31"), reason="Told")
    assert raced(client, "month=2026-04") == [(1, "Name late", 9), (2, "Name small", 1)]
    assert raced(client, "month=2026-05") == []
    assert raced(client) == [(1, "Name small", 1)]
    assert list(csv_rows(client.get("/races.csv"))[0]) == HEADER


def test_totals_start_again_when_the_ledger_has_gone_back_as_after_a_restore(world):
    may = day("2026-05-01"), day("2026-05-31")
    world.give("a", 5)
    with rolled_back():
        world.give("a", 7)
        assert list(points_won(*may).values()) == [1200]
    world.give("a", 3)
    world.give("a", 1)
    assert list(points_won(*may).values()) == [900]


def links(client, url):
    page = lxml.html.fromstring(client.get(url).text)
    found = page.xpath("//nav[@aria-label='Other races' or @aria-label='Kind of race']/a")
    return {" ".join(link.text_content().strip("‹› \n").split()): link.get("href") for link in found}


def test_steps_lead_from_the_first_result_to_today_and_keep_the_country(world, client):
    world.give("a", 5, "2025-01-31")
    for start in ("2025-01-01", "2025-08-20", "2026-09-01"):
        world.start_year(start)
    assert links(client, "/races/?country=") == {
        "By year": "/races/?year=2025-08-20",
        "By month": "/races/?month=2026-06",
        "The year before": "/races/?year=2025-01-01",
    }
    set_country(world, "a", "POL")
    assert links(client, "/races/?month=2025-01&country=POL") == {
        "By year": "/races/?year=2025-01-01&country=POL",
        "By month": "/races/?month=2025-01&country=POL",
        "February 2025": "/races/?month=2025-02&country=POL",
    }
    assert set(links(client, "/races/?month=2026-06")) == {"By year", "By month", "May 2026"}
    assert set(links(client, "/races/?year=2025-01-01")) == {"By year", "By month", "The year after"}
    assert "has not begun" in client.get("/races/?year=2026-09-01").text
    assert "still on" in client.get("/races/").text
    assert "This race" not in client.get("/races/?month=2026-05").text


@pytest.mark.sqlite_is_enough
def test_a_bad_parameter_is_named_and_no_race_is_shown(world, client):
    world.give("a", 5)
    world.start_year("2026-01-01")
    answers = {
        "month=2026-13": "Write the month as 2026-03.",
        "month=2026-05-30": "Write the month as 2026-03.",
        "month=9999-12": "Please check the year.",
        "year=2026": "No year starts on 2026.",
        "year=2026-01-02": "No year starts on 2026-01-02.",
        "year=2026-01-01&month=2026-05": "not for both",
        "country=XXX": "XXX is not one of the available choices",
    }
    for query, answer in answers.items():
        for path in ("/races/", "/races.csv"):
            page = client.get(f"{path}?{query}")
            assert (page.status_code, answer in page.text, "Name a" in page.text) == (400, True, False), query


@pytest.mark.sqlite_is_enough
def test_the_home_page_has_the_months_leaders_or_else_the_years(world, client):
    assert [client.get(path).status_code for path in ("/races/", "/races.csv", "/countries/")] == [200] * 3
    assert "s race" not in client.get("/").text
    world.give("a", 5, "2026-05-30")
    assert "This year's race" in client.get("/").text
    with clock.pretend(NOW.replace(month=5, day=31)):
        world.give("b", 7, "2026-05-30")
        assert "This month's race" in client.get("/").text


@pytest.mark.sqlite_is_enough
def test_a_download_is_named_by_its_filters(world, client):
    world.give("a", 500)
    set_country(world, "a", "POL")
    world.start_year("2026-05-31")
    names = {
        "/titles.csv": "titles.csv",
        "/titles.csv?q=&country=": "titles.csv",
        "/titles.xlsx?country=POL&title=WOTP": "titles-POL-WOTP.xlsx",
        "/rankings.csv?organiser=ONE&year=2026-05-31": "rankings-ONE-as-of-2026-05-30.csv",
        '/rankings.csv?q=../Łukasz%0D%0A"; 王': "rankings-name-Lukasz-Wang.csv",
        f"/rankings.csv?q={'x' * 200}": f"rankings-name-{'x' * 35}.csv",
        "/races.csv": "races.csv",
        "/races.csv?country=POL&month=2026-05": "races-POL-month-2026-05.csv",
        "/races.csv?year=2026-05-31": "races-year-2026-05-31.csv",
    }
    assert {url: file_name(client.get(url)) for url in names} == names
