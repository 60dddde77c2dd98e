import pytest

from registry.accounts.details import index_names
from registry.accounts.search import search
from registry.models import Player, Question, Request
from registry.organisers import services as organisers
from tests.players.scenes import codes, details, edit, link, post, send, take, unlink
from titles.inbox.services import grant_request
from titles.results import corrections


def test_each_source_outranks_those_before_it(world):
    send(world, "x", "a,Wrong Person,FRA")
    assert details(world, "a")[:2] == ("Wrong Person", "")
    steps = [
        (lambda: post(world, "a,Ann Lund,SWE", "x", on="2026-05-20"), ("Ann Lund", "SWE")),
        (lambda: post(world, "a,A Lund,NOR", "x", on="2026-05-10"), ("Ann Lund", "SWE")),
        (lambda: take(world, "a,Anna Lund,DEN,"), ("Anna Lund", "DEN")),
        (lambda: post(world, "a,Annie Lund,FIN", "x"), ("Anna Lund", "DEN")),
        (lambda: edit(world, world.player("a"), name="A. Lund", country=""), ("A. Lund", "")),
        (lambda: take(world, "a,Anne Lund,POL,"), ("A. Lund", "")),
    ]
    for step, expected in steps:
        step()
        assert details(world, "a")[:2] == expected


@pytest.mark.parametrize("paid_as", ["a", "a,a"])
def test_a_name_that_was_only_seen_is_not_published(world, paid_as):
    send(world, "x", "a,Wrong Person")
    post(world, paid_as, "x")
    assert world.player("a").name == "a"


def test_the_desk_finds_every_spelling_and_the_public_only_the_name(world):
    post(world, "x", "a,Wrong Person"), post(world, "a,Ann Lund", "x"), post(world, "x", "a,Someone Else")
    player, visitor = world.player("a"), world.client()
    for _ in range(2):
        for name, public in (("Ann Lund", True), ("Wrong Person", False), ("Someone Else", False)):
            assert search(name, Player.objects.all()) == [player.pk]
            for path in ("/players/", "/rankings/"):
                assert (player.get_absolute_url() in visitor.get(path, {"q": name}).text) == public, path
        index_names([player.pk])


def test_a_rosters_name_reaches_the_lists_for_a_linked_player(world):
    two = world.sanction("TWO")
    post(world, "a,A Lund,NOR", "x"), post(world, "owl,owl", "x", organiser=two)
    other = world.player("owl", two)
    link(world, world.player("a"), other)
    assert take(world, "owl,Ann Lund,SWE,", two).changes == [("owl", "A Lund", "Ann Lund"), ("owl", "NOR", "SWE")]
    post(world, "a,An Lund,FIN", "x", on="2026-05-31")
    assert "Ann Lund" in world.client().get("/rankings/?country=SWE").text
    unlink(world, world.player("a"), other)
    assert (details(world, "a")[:2], details(world, "owl", two)[:2]) == (("An Lund", "FIN"), ("Ann Lund", "SWE"))


def test_two_rosters_that_are_sent_again_do_not_take_turns(world):
    two = world.sanction("TWO")
    post(world, "a", "x"), post(world, "b", "x", organiser=two)
    link(world, world.player("a"), world.player("b", two))
    take(world, "a,A Lund,,"), take(world, "b,Ann Lund,,", two)
    assert (take(world, "a,A Lund,,").changes, world.player("a").name) == ([], "Ann Lund")


def test_a_linked_title_holders_name_waits(world):
    two = world.sanction("TWO")
    world.give("a", 1000), post(world, "owl", "x", organiser=two)
    link(world, world.player("a"), world.player("owl", two))
    take(world, "owl,Ann Lund,,", two)
    assert world.player("a").name == "Name a"
    grant_request(world.secretary, Request.objects.get())
    assert world.player("a").name == "Ann Lund"


@pytest.mark.parametrize("first", [("owl,Night Bird", "x"), ("x", "owl,Night Bird")])
def test_results_with_the_usual_nickname_still_post_by_themselves(world, first):
    post(world, *first, on="2026-05-01")
    take(world, "owl,Ann Lund,,")
    organisers.set_trust(world.secretary, world.organiser, trusted=True, size=2, events_a_day=None, reason="Good")
    usual, strange = send(world, "owl,Night Bird", "y"), send(world, "owl,Bob Stone", "z")
    for result in (usual, strange):
        result.refresh_from_db()
    assert (usual.waits_because, usual.status, codes(strange)) == ("", "posted", ["name-differs"])


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_who_is_who_is_asked_once_the_name_without_an_id_earns(world, order):
    post(world, "x", ",Ann Lund")
    steps = [lambda: post(world, "y", "a,Ann Lund"), lambda: post(world, ",Ann Lund", "x")]
    for number, asked in zip(order, (0, 1), strict=True):
        steps[number]()
        assert Question.objects.count() == asked


def test_nothing_is_asked_about_a_name_that_is_linked_already(world):
    post(world, "a,Ann Lund", "x"), post(world, "x", ",Ann Lund")
    link(world, world.player("a"), world.player(""))
    assert ("namesake" in codes(post(world, ",Ann Lund", "y")), Question.objects.count()) == (False, 0)


def test_a_withdrawn_result_takes_its_country_from_a_linked_player_too(world):
    post(world, "a,Ann Lund", "x")
    posted = post(world, "b,Ann Lund,SWE", "x")
    link(world, world.player("a"), world.player("b"))
    corrections.withdraw_posted(world.secretary, posted, reason="Void")
    assert world.player("a").country == ""
