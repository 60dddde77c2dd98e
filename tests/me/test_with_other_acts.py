"""Claims and a player's own changes, when staff or an organiser then act on the same people."""

import logging

import pytest

from registry.core.changes import Actor
from registry.models import Account, FeedItem, Organiser, Request
from tests.me.test_claims import ask, held, new_id, prove, token
from tests.me.test_own_changes import WOTP, holding, link
from tests.support.players import sign_in_for
from titles.claims import services
from titles.claims.own_details import hide_self, set_details
from titles.claims.own_links import link_own
from titles.claims.taking_back import take_back
from titles.players.linking import link_players, unlink_player
from titles.players.sharing import share_ids, stop_sharing
from titles.privacy.sign_ins import delete_sign_in
from wbfpoints.logs import WithoutSecrets

WHY = {"reason": "Checked"}


def delete(sign_in):
    delete_sign_in(Actor.of_player(sign_in), sign_in)


def share(world, two):
    share_ids(world.secretary, world.organiser, platform="BBO", others=[two], **WHY)


@pytest.mark.parametrize("deleted", [False, True])
@pytest.mark.parametrize("points", [5, WOTP], ids=["theirs is linked in", "theirs survives"])
def test_an_own_link_goes_with_the_secretarys_link_that_it_reached_through(world, points, deleted):
    world.give("stranger", 5)
    sign_in, stranger = holding(world, a=5, c=points), world.player("stranger")
    a = world.player("a")
    link_players(world.secretary, stranger, other=a, **WHY)
    assert link(world, sign_in, "a", "c") is None
    if deleted:
        delete(sign_in)
    unlink_player(world.secretary, world.player("a"), other=a, **WHY)
    assert (world.player("stranger"), world.standing("stranger")[0]) == (stranger, 5)
    assert stranger.accounts.count() == 1


def test_an_own_link_stays_when_the_stranger_is_the_one_who_leaves(world):
    world.give("stranger", 5)
    sign_in, stranger = holding(world, a=5, c=5), world.player("stranger")
    link_players(world.secretary, world.player("a"), other=stranger, **WHY)
    link(world, sign_in, "a", "c")
    unlink_player(world.secretary, world.player("a"), other=stranger, **WHY)
    assert world.player("a") == world.player("c") != world.player("stranger")


def test_an_own_link_goes_with_the_platform_that_it_reached_through(world):
    two = world.sanction("TWO")
    world.give("a", 5), world.give("a", 5, organiser=two), world.give("c", 5, on="2026-05-10")
    share(world, two)
    sign_in = sign_in_for(two.accounts.get(player_ref="a"), Account.objects.get(player_ref="c"))
    assert link_own(sign_in, world.player("a"), world.player("c")) is None
    stop_sharing(world.secretary, two, **WHY)
    assert world.player("a") not in sign_in.players()


def test_the_secretarys_link_does_not_bring_a_title_holder_a_chosen_name(world):
    world.give("holder", WOTP)
    sign_in = holding(world, b=5)
    set_details(sign_in, world.player("b"), name="Mickey Mouse")
    link_players(world.secretary, world.player("holder"), other=world.player("b"), **WHY)
    assert world.player("b").name == "Name holder"
    assert list(Request.objects.values_list("kind", "wanted")) == [("edit", "Mickey Mouse")]


def test_sharing_a_platform_does_not_either(world):
    two = world.sanction("TWO")
    world.give("a", WOTP), world.give("a", 5, organiser=two)
    set_details(sign_in_for(two.accounts.get(player_ref="a")), world.player("a", two), name="Mickey Mouse")
    share(world, two)
    assert world.player("a", two).name == "Name a"


def test_a_take_back_outlasts_the_sign_in_until_the_secretary_grants_a_claim(world):
    first = holding(world, a=5)
    take_back(world.secretary, world.player("a"), claim=first.claims.get(), **WHY)
    delete(first)
    again = sign_in_for()
    asked = prove(world, again, "a")
    assert held(again) == []
    services.grant_claim(world.secretary, asked)
    delete(again)
    prove(world, third := sign_in_for(), "a")
    assert held(third) == ["a"]


def test_a_new_id_is_no_way_round_a_take_back(world):
    sign_in = holding(world, a=5)
    take_back(world.secretary, world.player("a"), claim=sign_in.claims.get(), **WHY)
    prove(world, sign_in, "fresh")
    assert [asked.kind for asked in new_id(world, "a", "fresh").waiting] == ["link"]
    assert world.player("a") not in sign_in.players()


@pytest.mark.parametrize("played", [False, True])
def test_one_id_on_a_platform_has_one_holder_before_it_has_played_too(world, played):
    share(world, two := world.sanction("TWO"))
    if played:
        world.give("a", 5)
    prove(world, sign_in_for(), "a", two)
    prove(world, second := sign_in_for(email="second@example.org"), "a")
    assert held(second) == []


def test_a_take_back_does_not_show_a_player_whom_another_holder_may_have_hidden(world):
    world.give("b", 5)
    first, second = holding(world, a=5), sign_in_for(world.player("b").accounts.get(), email="b@example.org")
    link_players(world.secretary, world.player("a"), other=world.player("b"), **WHY)
    hide_self(second, world.player("a"), hidden=True)
    take_back(world.secretary, world.player("a"), claim=first.claims.get(), **WHY)
    assert world.player("a").hidden


def test_a_new_id_takes_along_what_was_vouched_for_in_another_spelling(world):
    ann, bob = sign_in_for(), sign_in_for(email="bob@example.org")
    made, asked = token(world, "007"), ask(world, bob, "008")
    world.give("7", 5), world.give("8", 5)
    new_id(world, "7", "seven"), new_id(world, "8", "eight")
    services.use_link(ann, made)
    services.answer_as_organiser(world.sender, asked, confirmed=True)
    assert (held(ann), held(bob)) == (["seven"], ["eight"])


def test_a_deleted_sign_ins_claim_is_closed_in_the_organisers_feed_and_keeps_no_address(world):
    Organiser.objects.update(has_feed=True)
    sign_in = sign_in_for()
    services.ask(sign_in, world.organiser, player_ref="Player@Example.org", text="I am Player@Example.org")
    delete(sign_in)
    assert FeedItem.objects.latest("pk").kind == "claim.closed"
    assert "example.org" not in str(list(Request.objects.values())).lower()


def test_a_claim_link_on_its_way_through_signing_in_is_not_logged():
    record = logging.makeLogRecord({"msg": "Error handling request /me/code/?next=%2Fme%2Fclaim%2Fs3cret%2F"})
    assert "s3cret" not in WithoutSecrets().format(record)


def test_deleting_the_sign_in_does_not_save_its_links_from_a_take_back(world):
    first = holding(world, a=5, victim=5)
    link(world, first, "a", "victim")
    delete(first)
    prove(world, sign_in_for(), "a")
    services.grant_claim(world.secretary, prove(world, sign_in_for(email="victim@example.org"), "victim"))
    assert world.player("a") != world.player("victim")
