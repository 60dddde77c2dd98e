import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from registry.core.refusal import Refusal
from registry.models import Account, Player, Request, Sign, Spelling
from registry.scoring.members import key_of
from tests.players.scenes import account, ban, codes, details, edit, hide, post, send, take
from tests.support.world import FOUR_PAIRS, NOW, table
from titles.farming.signs import dismiss_sign, look_for_signs, set_figures
from titles.inbox.services import grant_request, send_request
from titles.players import linking
from titles.results import corrections
from wbfpoints.verification import verify


@pytest.fixture(autouse=True)
def consistent(world):
    yield
    assert list(verify()) == []
    for spelling in Spelling.objects.exclude(account=None).select_related("account"):
        assert key_of(spelling.player_ref, spelling.name) == spelling.account.key
    assert Player.objects.count() == Account.objects.count()


def test_a_daily_players_new_id_takes_as_many_queries_as_anyones(world):
    for number in range(1, 7):
        post(world, "daily", f"x{number}", on=f"2026-05-{number:02}")
    post(world, "once", "x")
    counts = []
    for old in ("once", "daily"):
        with CaptureQueriesContext(connection) as queries:
            take(world, f"{old}2,,,{old}")
        counts.append(len(queries))
    assert (counts[0], world.standing("daily2")) == (counts[1], (90, ""))


def test_a_disqualification_and_a_ban_hold_for_the_next_correction(world):
    posted = world.post(entrants=(*FOUR_PAIRS, "i j", "k l"))
    corrections.disqualify_entrant(world.secretary, posted, entrant=0, reason="Ruled")
    ban(world, world.player("c"))
    take(world, "a2,,,a\nc2,,,c")
    for first, second in (("a b", "c d"), ("a2 b", "c2 d")):
        world.approve(world.send(posted.event, table(first, second, "g h", "e f", "i j", f"k l{len(first)}")))
        assert [world.balances().get(ref) for ref in ("a2", "c2", "g", "e")] == [None, None, 15, 11]


def test_signs_stay_open_or_dismissed(world):
    set_figures(world.secretary, streak_wins=2, streak_events=2, reason="Fewer")
    for number, winner in enumerate(("a", "a", "b", "b"), 1):
        post(world, winner, f"x{number}", on=f"2026-05-{number:02}")
    post(world, "y", "a2", on="2026-04-01")
    look_for_signs()
    dismiss_sign(world.secretary, Sign.objects.get(account=account(world, "a")), reason="A good player")
    take(world, "a2,,,a\nb2,,,b")
    look_for_signs()
    assert dict(Sign.objects.values_list("account__player_ref", "open")) == {"a2": False, "b2": True}


def test_someone_who_never_earned_keeps_their_results_and_requests(world):
    post(world, "a", "last")
    asked, _ = send_request(
        world.sender, world.organiser, kind="hide", player_ref="last", submission=None, reason="Asked"
    )
    assert codes(take(world, "first,,,last")) == []
    grant_request(world.secretary, asked)
    post(world, "last", "a", on="2026-05-29")
    assert (world.standing("first"), world.player("first").hidden) == ((15, ""), True)


@pytest.mark.parametrize(("earner", "other"), [("old", "new"), ("new", "old")])
def test_an_account_that_never_earned_is_merged_with_all_that_it_has(world, earner, other):
    post(world, earner, "second", "x", "y")
    post(world, "z", other, on="2026-05-20")
    number, unpaid = world.player(earner).pk, world.player(other)
    ban(world, unpaid), hide(world, unpaid), edit(world, unpaid, country="POL", wbf_number="77")
    query = Request.objects.create(
        account=unpaid.own_accounts.get(), name="Ann", text="Where are my points?", received_at=NOW
    )
    assert take(world, "new,,,old").waiting == []
    player = world.player("new")
    assert (player.pk, player.hidden, details(world, "new")) == (number, True, ("new", "POL", "77"))
    assert (Request.objects.get(pk=query.pk).player, account(world, "new").spellings.count()) == (player, 2)
    assert (world.standing("new"), world.standing("second")) == (None, (15, ""))


def test_a_merge_that_would_cost_a_life_title_waits_for_the_secretary(world):
    world.give("old", 1000), post(world, "z", "new")
    ban(world, world.player("new"))
    assert [request.kind for request in take(world, "new,,,old").waiting] == ["link"]
    assert world.standing("old") == (1000, "WOBM")


def test_two_who_are_marked_as_different_are_not_merged(world):
    post(world, "old", "x"), post(world, "z", "new")
    linking.mark_different(world.secretary, world.player("old"), other=world.player("new"), reason="Two people")
    assert [request.kind for request in take(world, "new,,,old").waiting] == ["link"]


def test_two_ids_of_one_result_are_refused(world):
    send(world, "old", "new")
    with pytest.raises(Refusal) as refusal:
        take(world, "new,,,old")
    assert codes(refusal.value) == ["id-twice"]


def test_the_old_user_name_is_not_the_public_name(world):
    post(world, "owl,Owl", "bare", "named,Ann Lund", "x", "y", "z")
    post(world, "hen,hen", "x"), post(world, "cock,cock", "x")
    take(world, "Lark,owl,,owl\nbare2,,,bare\nnamed2,,,named\ncock,,,hen")
    grant_request(world.secretary, Request.objects.get())
    post(world, "owl,Owl", "x", on="2026-05-31")
    assert [world.player(ref).name for ref in ("Lark", "bare2", "named2", "hen")] == [
        "Lark",
        "bare2",
        "Ann Lund",
        "cock",
    ]


def test_a_mistyped_old_id_is_pointed_out_and_a_repeat_is_not(world):
    post(world, "owl", "x")
    assert codes(take(world, "lark,Ann Lund,,olw")) == ["old-id-unknown"]
    assert [codes(take(world, row)) for row in ("lark,,,owl", "lark,,,owl", "wren,,,lark", "lark,,,owl")] == [[]] * 4
    assert (world.balances(), world.player("wren").name, Account.objects.count()) == ({"wren": 15}, "Ann Lund", 2)
