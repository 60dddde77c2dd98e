import pytest

from registry.core.refusal import Refusal
from registry.models import Question
from tests.players.scenes import ban, details, edit, hide, link, post, unlink
from titles.models import PrivateWbfNumber
from titles.players.linking import answer_question
from titles.standings import previews
from wbfpoints.verification import verify


def test_what_is_empty_is_filled_and_unlinking_gives_each_its_own(world):
    post(world, "owl,owl", "x"), post(world, "b,Ann Lund,SWE", "x")
    kept, other = world.player("owl"), world.player("b")
    edit(world, other, wbf_number="77")
    link(world, kept, other)
    assert details(world, "owl") == ("Ann Lund", "SWE", "77")
    unlink(world, kept, other)
    assert (details(world, "owl"), details(world, "b")) == (("owl", "", ""), ("Ann Lund", "SWE", "77"))


def test_what_is_there_stays(world):
    post(world, "a,A Lund,NOR", "x"), post(world, "b,Ann Lund,SWE", "x")
    edit(world, world.player("a"), wbf_number="1"), edit(world, world.player("b"), name="Anna", wbf_number="2")
    effects, _ = previews.preview(lambda: link(world, world.player("a"), world.player("b")))
    assert "different WBF numbers" in effects.remarks[0]
    link(world, world.player("a"), world.player("b"))
    assert details(world, "a") == ("A Lund", "NOR", "1")


def test_a_private_number_stays_private_and_one_that_is_removed_stays_away(world):
    post(world, "a,Ann Lund,SWE", "b", "c", "x", "y", "z")
    kept, other = world.player("a"), world.player("b")
    edit(world, other, wbf_number="770077")
    PrivateWbfNumber.objects.create(player=other)
    link(world, kept, other)
    assert (details(world, "a")[2], PrivateWbfNumber.objects.filter(player=kept).exists()) == ("770077", True)
    edit(world, kept, wbf_number="")
    link(world, kept, world.player("c"))
    assert details(world, "a")[2] == ""


def test_the_preview_says_that_the_two_have_played_in_one_event(world):
    post(world, "a", "b", name="May Cup"), post(world, "c", "x")
    said = [previews.preview(lambda r=ref: link(world, world.player("a"), world.player(r)))[0].warnings for ref in "bc"]
    assert ("played in one event: “May Cup”" in said[0][0], said[1]) == (True, [])


@pytest.mark.parametrize("banned", "ab")
def test_a_ban_reaches_and_leaves_the_other_account(world, banned):
    post(world, "a", "after-a"), post(world, "b", "after-b")
    kept, other = world.player("a"), world.player("b")
    ban(world, world.player(banned))
    before = world.balances()
    link(world, kept, other)
    assert world.balances() == {"after-a": 15, "after-b": 15}
    unlink(world, kept, other)
    assert (world.balances(), list(verify())) == (before, [])


def test_a_life_title_that_the_others_ban_would_take_is_not_lost_unseen(world):
    post(world, "x", "b"), world.give("master", 1000)
    kept, other = world.player("b"), world.player("master")
    ban(world, kept)
    with pytest.raises(Refusal, match="life title"):
        previews.confirm(world.secretary, lambda: link(world, kept, other))
    lost = previews.preview(lambda: link(world, kept, other))[0].at_stake
    keys = [title.key for title in lost]
    previews.confirm(world.secretary, lambda: link(world, kept, other), warned=keys, keep=keys)
    assert world.standing("master") == (0, "WOBM")


def test_people_who_never_earned_are_linked_and_nobody_hidden_is_published(world):
    post(world, "a", "unpaid,Ann Lund"), post(world, "a", "owl")
    link(world, world.player("owl"), world.player("unpaid"))
    player = world.player("owl")
    assert (player.name, world.client().get(player.get_absolute_url()).status_code) == ("Ann Lund", 404)
    hide(world, player)
    for pair in ((player, world.player("a")), (world.player("a"), player)):
        with pytest.raises(Refusal, match="hidden"):
            link(world, *pair)


def test_of_two_earners_the_one_with_an_id_keeps_their_number_even_if_it_is_the_newer(world):
    post(world, ",Ann Lund", "x"), post(world, "ann,Ann Lund", "y")
    question = Question.objects.get()
    without_id, with_id = question.account.player, world.player("ann")
    assert (without_id.has_earned, with_id.has_earned, without_id.pk < with_id.pk) == (True, True, True)
    answer_question(world.secretary, question, same=True, reason="She told us")
    assert world.player("ann") == with_id
    assert with_id.accounts.count() == 2
