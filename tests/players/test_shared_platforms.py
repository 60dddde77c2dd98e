import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from registry.core.refusal import Refusal
from registry.models import Account, Organiser, Player, Question, Request
from tests.players.scenes import Platform, account, ban, codes, details, edit, hide, link, post, send, take, unlink
from tests.support.commands import call
from tests.support.desk import DeskForm
from tests.support.world import FOUR_PAIRS, day, rolled_back, table
from titles.inbox.services import grant_request
from titles.loading.openings import take_over
from titles.players import linking
from titles.players import services as players
from titles.players.sharing import share_ids, stop_sharing
from titles.privacy.erasure import erase_player
from titles.standings import previews
from wbfpoints.verification import verify


@pytest.fixture
def two(world):
    yield world.sanction("TWO")
    assert list(verify()) == []


def share(world, *others):
    count = share_ids(world.secretary, world.organiser, platform="BBO", others=others, reason="Clubs on BBO")
    for organiser in (world.organiser, *others):
        organiser.refresh_from_db()
    return count


def stop(world, organiser):
    return stop_sharing(world.secretary, organiser, reason="A mistake")


def one_player(world, ref, other):
    return world.player(ref) == world.player(ref, other)


def records():
    columns = ("pk", "player", "player__name", "player__country", "player__standing__balance")
    return list(Account.objects.order_by("pk").values_list(*columns))


def test_equal_ids_are_one_player_now_and_later_but_names_are_not(world, two):
    post(world, "Owl,owl", ",Bo Ek", "later", "x")
    post(world, "owl,Ann Lund,SWE", ",Bo Ek", "y", "z", organiser=two)
    assert share(world, two) == 1
    post(world, "later", "y", organiser=two)
    assert (world.standing("Owl"), details(world, "Owl")[:2]) == ((30, ""), ("Ann Lund", "SWE"))
    assert (world.standing("later"), one_player(world, "", two)) == ((15, ""), False)


def test_undoing_takes_back_its_own_links_only(world, two):
    post(world, "a,a", "b", "x", "y"), post(world, "a,Ann Lund,SWE", "b", "c", "d", organiser=two)
    link(world, world.player("b"), world.player("b", two)), link(world, world.player("a", two), world.player("c", two))
    before = records()
    share(world, two)
    assert (stop(world, two), records(), set(Organiser.objects.values_list("platform", flat=True))) == (1, before, {""})
    post(world, "x", "y", organiser=two)
    assert not one_player(world, "x", two)


def test_the_others_stay_one_player_when_the_first_leaves(world, two):
    three = world.sanction("THREE")
    for organiser in (world.organiser, two, three):
        post(world, "a", "x", organiser=organiser)
    share(world, two, three)
    stop(world, world.organiser)
    assert [world.standing("a", at) for at in (world.organiser, two, three)] == [(15, ""), (30, ""), (30, "")]


def test_the_number_of_queries_does_not_grow_with_the_people(world, two):
    counts = []
    for size in (4, 60):
        with rolled_back():
            for organiser in (world.organiser, two):
                post(world, *(f"p{number}" for number in range(size)), organiser=organiser)
            with CaptureQueriesContext(connection) as queries:
                assert (share(world, two), stop(world, two)) == (size, size)
            counts.append(len(queries))
    assert counts[0] == counts[1]


def test_the_desk_shows_a_life_title_that_is_won_or_lost(world, two):
    world.give("a", 600), world.give("a", 600, organiser=two)
    desk, path = world.client(world.secretary), f"/admin/registry/organiser/{two.pk}"
    DeskForm(desk, f"{path}/share-ids/").carry_out(platform="BBO", others=[world.organiser.pk], reason="Clubs")
    assert world.standing("a") == (1200, "WOBM")
    with pytest.raises(Refusal, match="life title"):
        previews.confirm(world.secretary, lambda: stop(world, two))
    DeskForm(desk, f"{path}/stop-sharing/").carry_out(reason="A mistake")
    assert [world.standing("a", at) for at in (world.organiser, two)] == [(600, "WOTP")] * 2


def test_an_approvals_preview_knows_the_player_of_a_new_account(world, two):
    world.give("a", 990), share(world, two)
    waiting = send(world, "a", "x", organiser=two)
    page = world.client(world.secretary).get(f"/admin/registry/submission/{waiting.pk}/")
    assert "WOTP → WOBM" in page.text


def test_whoever_is_hidden_at_one_club_is_hidden_at_all(world, two):
    post(world, "a", "later"), post(world, "x", "a", organiser=two)
    hide(world, world.player("a", two)), hide(world, world.player("later"))
    assert any("Hidden under one" in text for text in previews.preview(lambda: share(world, two))[0].remarks)
    share(world, two), post(world, "later", "x", organiser=two), stop(world, two)
    assert [world.player(ref, at).hidden for ref in ("a", "later") for at in (world.organiser, two)] == [True] * 4


def test_a_ban_holds_at_every_club_until_the_sharing_is_undone(world, two):
    three = world.sanction("THREE")
    post(world, "x", "a"), post(world, "a", "second", organiser=two)
    ban(world, world.player("a"))
    share(world, two, three)
    post(world, "a", "third", organiser=three)
    assert [world.standing(*who) for who in (("a",), ("second", two), ("third", three))] == [None, (15, ""), (15, "")]
    stop(world, two), stop(world, three)
    assert [world.standing("a", at) for at in (two, three)] == [(15, "")] * 2


def test_a_death_holds_at_every_club(world, two):
    three = world.sanction("THREE")
    post(world, "a", "x", on="2026-05-01"), post(world, "x", "a", on="2026-05-01", organiser=two)
    players.record_death(world.secretary, world.player("a", two), day=day("2026-05-10"), reason="Told")
    share(world, two, three)
    assert world.player("a").died_on == day("2026-05-10")
    with pytest.raises(Refusal):
        post(world, "a", "y", organiser=three)


def test_someone_who_is_erased_does_not_come_back_at_another_club(world, two):
    three = world.sanction("THREE")
    post(world, "101,Zofia Quill", "102,Early Leaver"), post(world, "x", "102", organiser=two)
    erase_player(world.secretary, world.player("102"), reason="Asked")
    assert any("TWO:102" in text for text in previews.preview(lambda: share(world, two, three))[0].remarks)
    share(world, two, three), take(world, "101,,POL,", three)
    erase_player(world.secretary, world.player("101"), reason="Asked")
    post(world, "101,Zofia Quill", "y", organiser=two)
    assert not Account.objects.filter(player_ref="101").exists()
    assert list(Player.objects.filter(accounts__organiser=two, erased=True).values_list("hidden", flat=True)) == [True]


def test_those_marked_as_different_stay_apart_and_a_third_is_asked_about(world, two):
    three = world.sanction("THREE")
    post(world, "a", "b"), post(world, "a", "b", organiser=two)
    linking.mark_different(world.secretary, world.player("a"), other=world.player("a", two), reason="Two people")
    other = world.player("b", two)
    share(world, two, three), unlink(world, world.player("b"), other)
    post(world, "a", "x", organiser=three)
    stop(world, two), share(world, two)
    assert [one_player(world, *who) for who in (("a", two), ("b", two), ("a", three))] == [False] * 3
    page = world.client(world.secretary).get("/admin/registry/player/duplicates/")
    assert [str(one) for one in page.context["questions"]] == ["Is THREE:a the same person as ONE:a?"]


def test_a_new_id_at_one_club_keeps_the_link_and_takes_nobody_elses_player(world, two):
    post(world, "old", "star", "x", "y"), post(world, "old", "mine", "x", "y", organiser=two)
    share(world, two)
    taken = take(world, "new,,,old\nstar,,,mine", two)
    assert (taken.waiting, codes(taken), one_player(world, "star", two)) == ([], [], False)
    post(world, "new", "x", on="2026-05-31")
    assert (world.standing("new"), world.player("old").name) == ((45, ""), "new")
    linking.answer_question(world.secretary, Question.objects.get(), same=True, reason="Confirmed")
    assert one_player(world, "star", two)


def test_an_id_that_was_given_up_is_not_linked_unasked(world, two):
    three = world.sanction("THREE")
    post(world, "old", "x"), post(world, "old", "x", organiser=two)
    share(world, two, three), take(world, "new,,,old", two)
    post(world, "old", "y", organiser=three)
    assert (one_player(world, "old", three), Question.objects.get().answer) == (False, "open")


def test_a_roster_or_a_waiting_file_tells_and_changes_nothing(world, two):
    post(world, "a,Ann Lund,SWE", "x")
    share(world, two)
    club = Platform(world, world.join("two@example.org", two))
    send(world, "a,Other Name", "y", organiser=two)
    answer = club.post(
        "/roster", players=[{"id": ref, "name": "Other Name", "country": "FRA"} for ref in ("a", "unseen")]
    )
    assert (answer["changes"], answer["findings"], details(world, "a")[:2]) == (0, [], ("Ann Lund", "SWE"))
    assert club.post("/accounts/lookup", ids=["a"])["items"][0]["player"] is None
    assert [item for item in club.news("kind") if item == ("account.standing",)] == []


def test_a_roster_that_came_before_a_title_holders_first_result_waits_too(world, two):
    post(world, "star,star", "x", table=[1000])
    share(world, two), take(world, "star,Ann Lund,,", two)
    post(world, "y", "star", organiser=two)
    assert world.player("star").name == "star"
    grant_request(world.secretary, Request.objects.get())
    assert world.player("star").name == "Ann Lund"


def test_the_feed_tells_each_club_of_its_own_accounts(world, two):
    post(world, "a", "secret", "x", "y"), post(world, "z", "a", organiser=two)
    club, number = Platform(world, world.join("two@example.org", two)), world.player("a").pk
    club.news()
    share(world, two)
    assert club.news("player_id", "player", "balance") == [("a", number, "15.00")]
    stop(world, two)
    assert club.news("player_id", "player", "balance")[-1] == ("a", None, None)


def test_the_secretarys_name_is_kept_whichever_number_is(world, two):
    post(world, "a,Ann Lund", "x"), post(world, "x", "a,Ann Lund", organiser=two)
    edit(world, world.player("a", two), name="A. L.")
    share(world, two)
    assert world.player("a").name == "A. L."


def test_a_new_organiser_shares_nothing_until_the_secretary_says_so(world, two, tmp_path):
    world.post(), share(world, two)
    for month in (1, 2):
        facts = {"event": "Old", "end_date": f"2026-0{month}-01", "kind": "pairs", "boards": 18}
        (tmp_path / f"{month}.csv").write_bytes(table(f"{'ac'[month - 1]} n{month}", "i j", **facts))
    call("import_results", "--organiser", "NEW", "--new-organiser", tmp_path / "1.csv")
    new = Organiser.objects.get(code="NEW")
    assert world.standing("a") == (15, "")
    share(world, new)
    call("import_results", "--organiser", "NEW", tmp_path / "2.csv")
    assert (world.standing("a"), world.standing("c")) == ((30, ""), (26, ""))


def test_opening_balances_count_once_across_the_clubs(world, two):
    world.post(entrants=FOUR_PAIRS, on="2026-01-01"), share(world, two)

    def open_at_two(ref, cut_off):
        data = f"id,name,balance\n{ref},Name {ref},100\n".encode()
        return take_over(world.secretary, data=data, cut_off=day(cut_off), organiser=two, reason="Earlier records")

    with pytest.raises(Refusal):
        open_at_two("a", "2026-02-01")
    open_at_two("c", "2025-12-01"), open_at_two("new", "2026-02-01")
    assert (world.standing("c"), account(world, "c", two).shared) == ((111, ""), True)
    assert "before-cut-off" in codes(send(world, "new", "x", on="2026-01-15"))


def test_an_organiser_is_on_one_platform(world, two):
    share(world, two)
    for platform, others in (("Other", [world.sanction("THREE")]), ("bbo", [])):
        with pytest.raises(Refusal, match="already"):
            share_ids(world.secretary, two, platform=platform, others=others, reason="Clubs")
