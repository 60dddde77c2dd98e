import pytest
from django.core.management import CommandError

from registry.accounts.duplicates import lookalikes
from registry.accounts.search import search
from registry.models import Player, Seat
from registry.scoring.names import same_name
from tests.support.commands import call
from tests.support.world import FOUR_PAIRS, day, table
from titles.players import services as players
from titles.results import corrections
from titles.results import submitting as results
from wbfpoints.verification import verify


def test_the_command_prints_posted_results_paid_or_not(world):
    first = world.post("2026-05-01", name="First")
    world.post("2026-04-01", FOUR_PAIRS[::-1], name="Earlier")
    corrections.disqualify_entrant(world.secretary, world.post("2026-05-02", name="Ruled"), entrant=0, reason="Ruled")
    world.send(first.event, table("a x", "y z"))
    assert call("appearances", "one:A")[0].splitlines() == [
        "end_date,event,place,points",
        "2026-04-01,Earlier,4,0",
        "2026-05-01,First,1,15",
        "2026-05-02,Ruled,,0",
    ]
    for unknown in ("ONE:nobody", "TWO:a", "a"):
        with pytest.raises(CommandError):
            call("appearances", unknown)


def test_the_index_holds_every_version_whichever_way_it_came(world, tmp_path):
    corrections.move_award(world.secretary, posted := world.post(), seat=(0, 0), player_ref="n", name="N", reason="Id")
    world.send(posted.event, table("a ~Ann", "c ~Ann"))
    (tmp_path / "old.csv").write_bytes(table("p q", "r s", event="Old", end_date="2020-01-01", kind="pairs", boards=18))
    call("import_results", "--organiser", "ONE", tmp_path / "old.csv")
    versions = type(posted).objects.all()
    listed = {(one.pk, *who[:2]) for one in versions for entrant in one.ranking.entrants for who in entrant.members}
    seats = Seat.objects.in_versions().values_list("result", "spelling__player_ref", "spelling__name")
    assert (len(versions), set(seats)) == (4, listed)
    assert [one in listed for one in ((2, "n", "N"), (1, "a", "Name a"), (2, "a", "Name a"))] == [True, True, False]


def test_the_desk_finds_someone_who_never_earned_and_says_why_nothing_was_paid(world):
    world.post()
    results.return_result(world.secretary, world.send(world.notify(), table("g x", "y z")), reason="Row 2")
    world.send(world.notify("2026-01-01"), table("g v", "y z"))
    world.send(world.notify(), table("g w", "y z"))
    desk = world.client(world.secretary)
    url = f"/admin/registry/player/{world.player('g').pk}/"
    for typed in ("name G", "ONE:g"):
        assert url in desk.get("/admin/registry/player/", {"q": typed}).text
    assert sorted(one.why_nothing for one in desk.get(url).context["played"]) == [
        "Below the paid places",
        "The result came late, and waits for the secretary",
        "The result is: returned for mending",
        "The result waits for the secretary",
    ]
    assert "Name g" not in world.client().get("/players/?q=name").text


def test_a_statement_can_show_the_events_that_paid_nothing(world):
    world.post(name="Won"), world.post("2026-05-01", FOUR_PAIRS[::-1], name="Lost")
    world.send(world.notify(name="Unposted"))
    url = world.player("a").get_absolute_url()
    assert "Lost" not in world.client().get(url).text
    assert [one.event.name for one in world.client().get(f"{url}?unpaid").context["unpaid"]] == ["Lost"]


SPELLINGS = [
    ("Jörg Blüher", "Joerg Blueher"),
    ("Jörg Blüher", "Jorg Bluher"),
    ("Søren Åby", "Soeren Aaby"),
    ("Радка Попова", "Radka Popova"),
    ("Jan De Wilde", "Jan Dewilde"),
    ("Anne-Marie Lund", "Annemarie Lund"),
    ("Sean O'Néill", "sean o neill"),
    ("MÜLLER, Zoë", "Zoë Müller"),
]


@pytest.mark.parametrize("names", SPELLINGS)
def test_two_spellings_find_each_other_and_are_suggested_but_not_linked(world, names):
    world.approve(
        world.send(world.notify(), 'place,id1,name1,id2,name2\n1,a,"{}",b,"{}"\n2,c,C,d,D\n'.format(*names).encode())
    )
    assert [sorted(search(name, Player.objects.all())) for name in names] == [[1, 2], [1, 2]]
    assert [(pair.one.pk, pair.other.pk) for pair in lookalikes()] == [(1, 2)]


@pytest.mark.parametrize("names", [("Ann Lee", "Len Ane"), ("王伟", "汪伟"), ("Ann Lund", "Ann Lund Berg"), ("", "")])
def test_other_names_stay_apart(names):
    assert not same_name(*names)


def test_an_edited_name_and_a_wbf_number_count_too(world):
    world.post()
    details = {"name": "NAME, b", "country": "", "wbf_number": "77001", "reason": "Asked"}
    players.edit_player(world.secretary, world.player("a"), **details)
    assert [(pair.one.pk, pair.other.pk) for pair in lookalikes()] == [(1, 2)]
    page = world.client(world.secretary).get("/admin/registry/player/?q=77001")
    assert list(page.context["cl"].result_list) == [world.player("a")]


def ranks(*arguments):
    return [
        line.split(",")[0] + line.split(",")[4] + line.split(",")[6]
        for line in call("standings", *arguments)[0].splitlines()[1:]
    ]


def test_a_player_who_has_died_keeps_life_titles_and_leaves_the_rankings(world, tmp_path):
    for who, points in (("life", 2000), ("wotp", 900), ("alive", 100)):
        world.give(who, points, "2025-01-01")
    world.start_year("2025-08-20")
    for who in ("life", "wotp"):
        players.record_death(world.secretary, world.player(who), day=day("2026-01-10"), reason="The family wrote")
    assert ranks() == ["ONE:lifeWOBM", "ONE:wotp", "1ONE:alive"]
    assert ranks("--as-of", "2026-01-09") == ["1ONE:lifeWOBM", "2ONE:wotpWOTP", "3ONE:alive"]
    client = world.client()
    assert [row["name"] for row in client.get("/api/v1/rankings").json()["items"]] == ["Name alive"]
    assert len(client.get("/api/v1/rankings?year=2025-08-20").json()["items"]) == 3
    assert "deceased" in client.get("/titles/").text
    assert "Deceased" in client.get(world.player("life").get_absolute_url()).text
    world.start_year("2026-03-01")
    assert [row["rank"] for row in client.get("/api/v1/rankings?year=2026-03-01").json()["items"]] == [1]
    assert list(verify()) == []

    held = [world.send(world.notify(on), table("x y", "wotp z")) for on in ("2026-01-10", "2026-05-30")]
    assert ["player-deceased" in [f.code for f in one.findings] for one in held] == [False, True]
    (tmp_path / "r.csv").write_bytes(
        table("life q", "r s", event="Old", end_date="2026-02-01", kind="pairs", boards=18)
    )
    assert "Held at the secretary's desk" in call("import_results", "--organiser", "ONE", tmp_path / "r.csv")[1]
    players.record_death(world.secretary, world.player("life"), day=None, reason="A namesake")
    assert (ranks()[0], list(verify())) == ("1ONE:lifeWOBM", [])
