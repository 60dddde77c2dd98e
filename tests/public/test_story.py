from lxml import html

from registry.core.cached import forget_everything
from tests.public.test_long_statements import adjust as adjust_often
from tests.support.world import day, rolled_back, table
from titles.certificate.codes import claims
from titles.ledger.posting import reverse_results
from titles.models import Standing, TitleGrant
from titles.players.services import adjust, cancel_grant, grant_title, record_death, set_hidden
from titles.races.ranking import points_won
from titles.rules.replay import Title


def texts(client, path, where):
    return [" ".join(one.text_content().split()) for one in html.fromstring(client.get(path).text).xpath(where)]


def history(client, player):
    return texts(client, player.get_absolute_url(), "//*[@id='titles']//li")


def figures(client, player):
    return texts(client, player.get_absolute_url(), "//dl[@class='figures']//dd")


def take(world, player, points, on):
    adjust(world.secretary, player, account=player.accounts.get(), amount=-100 * points, day=day(on), reason="Ruled")


def test_the_history_has_each_title_that_came_or_went(world, client):
    world.give("a", 600, "2025-03-01")
    world.start_year("2025-08-20")
    player = world.player("a")
    assert figures(client, player)[3] == "None Held WOTP until 20 Aug 2025"
    world.give("a", 200, "2025-10-01")
    take(world, player, 100, "2025-11-01")
    grant_title(world.secretary, player, title=Title.WOBM, day=day("2026-01-05"), reason="Ruled")
    assert history(client, player) == [
        "5 Jan 2026 WOBM was granted by the secretary. WOBM link to share",
        "1 Nov 2025 WOTP was lost when an adjustment left a balance of 460, under the 500 needed.",
        "1 Oct 2025 WOTP was won by reaching 500 points.",
        "20 Aug 2025 WOTP was lost when a new year began with a balance of 360, under the 500 needed.",
        "1 Mar 2025 WOTP was won by reaching 500 points.",
    ]
    assert f'href="/check/{claims(world.player("a").standing)[0].code}/"' in client.get(player.get_absolute_url()).text
    assert figures(client, player)[2] == "200.00 800.00 won in all, before depreciation."
    assert points_won(day("2025-08-20"), day("2026-08-19"))[player.pk] == 200_00


def test_an_opening_balance_is_not_won(world, client):
    world.give("a", 10, "2026-03-01")
    player = world.player("a")
    opening = {
        "kind": "opening",
        "counts_from": day("2026-01-01"),
        "recorded_at": player.accounts.get().entries.get().recorded_at,
    }
    player.accounts.get().entries.create(amount=700_00, cause="made up", **opening)
    player.accounts.update(cut_off=opening["counts_from"])
    adjust_often(player, [(day("2026-04-01"), 5_00)])
    assert history(client, player) == [
        "1 Jan 2026 or earlier WOTP was taken over from earlier records. WOTP link to share"
    ]
    assert figures(client, player)[2:] == [
        "10.00 10.00 won in all, before depreciation. That leaves out 700.00 taken over from earlier records.",
        "WOTP WBF Online Tournament Player, since 1 Jan 2026 or earlier",
    ]


def test_the_rank_in_a_country_is_that_of_its_rankings(world, client, monkeypatch):
    monkeypatch.setattr("titles.public.players.LEADERS", 2)
    for who, points in zip("abcdef", (90, 80, 70, 60, 60, 50), strict=True):
        world.give(who, points)
        if who != "a":
            type(world.player(who)).objects.filter(pk=world.player(who).pk).update(country="POL")
    set_hidden(world.secretary, world.player("b"), hidden=True, reason="Asked")
    record_death(world.secretary, world.player("c"), day=day("2026-05-31"), reason="Told")
    listed = [(row.name, row.group_rank) for row in client.get("/rankings/?country=POL").context["players"]]
    assert listed == [("Name d", 2), ("Name e", 2), ("Name f", 4)]
    ranks = [figures(client, world.player(who))[1] for who in "acdef"]
    assert ranks == ["1", "Unranked", "3 Poland: 2nd", "3 Poland: 2nd", "5 Poland: 4th"]


def test_a_correction_that_left_an_award_as_it_was_is_one_line(world, client):
    rest = ("g h", "i j", "k l", "m n", "o p")
    event = world.post(entrants=("a b", "c d", "e f", *rest)).event
    for partner in "bx":
        world.approve(world.send(event, table(f"a {partner}", "e f", "c d", *rest)))

    def amounts(who):
        path = world.player(who).get_absolute_url()
        return texts(client, path, "//table[contains(@class, 'statement')]//tr/td[@class='number']")[1:]

    first, (won, undone, second, closing) = amounts("a"), amounts("c")
    assert first == [f"+{world.standing('a')[0]:.2f}", f"{world.standing('a')[0]:.2f}"]
    assert (undone, second, closing) == (won.replace("+", "−"), f"+{closing}", f"{world.standing('c')[0]:.2f}")


def test_the_check_page_says_why_a_title_no_longer_stands(world, client):
    posted, staff = world.give("a", 600, "2025-03-01"), world.secretary
    player = world.player("a")
    grant_title(staff, player, title=Title.WOBM, day=day("2025-04-01"), reason="Ruled")
    wobm, wotp = claims(Standing.objects.get(player=player))

    def raise_threshold():
        world.change_scheme("2025-08-01", (700, 1000, 2500), lost=1)
        world.start_year("2025-08-20")

    cases = [
        (
            lambda: record_death(staff, player, day=day("2025-05-01"), reason="Told"),
            wotp,
            "the player has died",
        ),
        (lambda: record_death(staff, player, day=day("2025-02-01"), reason="Told"), wotp, "the player has died"),
        (lambda: world.start_year("2025-08-20"), wotp, "a new year began with a balance of 360, under the 500"),
        (raise_threshold, wotp, "a new year began with a balance of 594, under the 700"),
        (lambda: take(world, player, 101, "2025-06-01"), wotp, "an adjustment left a balance of 499"),
        (lambda: reverse_results(staff, [posted.pk], "Wrong"), wotp, "the record has since been corrected"),
        (
            lambda: cancel_grant(staff, player, grant=TitleGrant.objects.get(), reason="Wrong"),
            wobm,
            "cancelled the grant",
        ),
    ]
    for act, claim, words in cases:
        with rolled_back():
            forget_everything()
            act()
            [verdict] = texts(client, f"/check/{claim.code}/", "//*[contains(@class, 'verdict')]")
            assert verdict.startswith("This title does not stand today")
            assert words in verdict


def test_the_day_of_a_death_is_not_given_away(world, client):
    world.give("a", 600, "2025-03-01")
    [claim] = claims(world.player("a").standing)
    record_death(world.secretary, world.player("a"), day=day("2025-11-17"), reason="Told")
    assert history(client, world.player("a"))[0] == "WOTP ended with the player's death."
    for path in (world.player("a").get_absolute_url(), f"/check/{claim.code}/"):
        assert "17 Nov" not in client.get(path).text


def test_paging_stays_at_the_list(world, client, monkeypatch):
    monkeypatch.setattr("titles.public.views.page_asked.__defaults__", (1,))
    world.give("a", 5)
    for on in ("2026-05-01", "2026-05-02"):
        world.post(on, ("b", "a"), kind="individual", table=[5])
    page = html.fromstring(client.get(f"{world.player('a').get_absolute_url()}?unpaid").text)
    assert page.xpath("//*[@id='unpaid']//a[@rel='next']/@href") == ["?unpaid=&page=2#unpaid"]
