import pytest

from registry.core.refusal import Refusal
from registry.models import Question, Submission
from tests.shared import SAMPLES, needs_samples
from tests.support.installation import rows
from tests.support.world import FOUR_PAIRS, day, table
from titles.loading.openings import take_over
from titles.models import Entry, TitleGrant
from titles.players import bans, linking
from titles.players import services as players
from titles.privacy.export import export_player
from titles.results import corrections
from titles.results import submitting as results
from titles.rule_changes.services import recalculate
from wbfpoints.verification import verify


@pytest.fixture(autouse=True)
def verified(world):
    yield
    assert list(verify()) == []


@needs_samples
def test_a_real_rescoring_shows_its_difference_and_ends_as_the_second_file(world):
    first, second = (SAMPLES / f"usebio/compscore_mp_3228_{letter}.xml" for letter in "ab")
    world.approve(world.send(None, first.read_bytes()))
    correction = world.send(None, second.read_bytes())
    page = world.client(world.secretary).get(f"/admin/registry/submission/{correction.pk}/")
    assert ("HAPI PAKEDA (93736)", "NS 9", "NS 6", 0, 300) in page.context["differences"]
    world.approve(correction)
    right = rows(second.with_suffix(".expected.csv").read_text())
    assert world.balances() == {row["player_id"]: int(row["points"]) for row in right if row["points"] != "0"}


def test_a_disqualification_years_later_moves_others_up_and_can_be_undone(world):
    posted = world.post("2022-01-10")
    world.start_year("2023-08-20")
    world.change_rules("2015-01-01")
    amended = corrections.disqualify_entrant(world.secretary, posted, entrant=0, reason="Cheating")
    assert world.balances() == {"c": 9, "d": 9, "e": 6.6, "f": 6.6}
    assert world.examine(table(*FOUR_PAIRS), posted.event).assessment.in_file.entrants[0].disqualified
    corrections.reinstate_entrant(world.secretary, amended, entrant=0, reason="Appeal upheld")
    assert world.balances() == {"a": 9, "b": 9, "c": 6.6, "d": 6.6}
    assert (Submission.objects.count(), Entry.objects.count()) == (3, 20)


def test_a_player_is_disqualified_across_a_span_on_every_account(world):
    two = world.sanction("TWO")
    world.post("2024-01-10")
    world.post("2025-01-10", ("x y", "z w", "a q", "r s"))
    world.post("2025-02-10", ("alias k", "l m"), organiser=two)
    linking.link_players(world.secretary, world.player("a"), other=world.player("alias", two), reason="Same")
    span = {"first_day": day("2025-01-01"), "last_day": day("2025-12-31")}
    assert bans.ban_player(world.secretary, world.player("a"), reason="Ban", **span) == 2
    assert (world.standing("a"), world.standing("k", two), world.standing("l", two)) == ((15, ""), None, (15, ""))


def test_an_award_moves_to_the_right_id(world):
    posted = world.post()
    with pytest.raises(Refusal, match="do not know the id"):
        corrections.move_award(world.secretary, posted, seat=(0, 0), player_ref="right", reason="Typo")
    with pytest.raises(Refusal, match="would leave errors"):
        corrections.move_award(world.secretary, posted, seat=(0, 0), player_ref="C", reason="Typo")
    corrections.move_award(world.secretary, posted, seat=(0, 0), player_ref="right", name="Right One", reason="Typo")
    assert world.balances() == {"right": 15, "b": 15, "c": 11, "d": 11}


def test_a_wrong_date_and_board_count_are_corrected(world):
    posted = world.post("2025-09-01")
    world.start_year("2025-08-20")
    corrections.restate(world.secretary, posted, end_date=day("2025-08-01"), boards=12, reason="Misread")
    assert world.standing("a") == (7.2, "")


def test_changed_rules_leave_posted_awards_until_a_recalculation(world):
    world.post("2025-01-10")
    world.post("2026-02-10", ("s t", "u v", "w x", "y z"))
    world.change_rules("2026-01-01", eighteen=False)
    world.post("2026-03-10", ("k l", "m n", "o p", "q r"))
    assert [world.balances()[who] for who in "cum"] == [11, 11, 8.4]
    assert recalculate(world.secretary, first_day=day("2015-01-01"), reason="Ruled") == 1
    assert [world.balances()[who] for who in "cum"] == [11, 8.4, 8.4]
    assert "18 boards do not reach the band above" in world.client().get("/rules/").text


@pytest.mark.parametrize(("keep", "left"), [(True, (0, "WOBM")), (False, None)])
def test_the_secretary_is_warned_of_a_life_title_and_can_keep_it(world, keep, left):
    posted = world.give("a", 1000, "2024-01-10")
    url, key = f"/admin/registry/submission/{posted.pk}/withdraw/", f"{world.player('a').pk}-WOBM"
    desk, assistant = world.client(world.secretary), world.client(world.join("as@example.org", role="assistant"))
    page = desk.post(url, {"reason": "Void"})
    assert "A life title would lose its basis" in page.text
    form = {"reason": "Void", "confirm": "", "previewed": page.context["previewed"]}
    assert "were not warned of" in desk.post(url, form).text
    assert "only the secretary can decide" in assistant.post(url, form | {"warned": key}).text
    assert world.standing("a") == (1000, "WOBM")
    desk.post(url, form | {"warned": key, "keep": [key] * keep})
    assert world.standing("a") == left
    assert list(TitleGrant.objects.values_list("counts_from", "reason")) == [(day("2024-01-10"), "Void")] * keep


def test_linked_accounts_of_300_and_250_make_one_wotp_and_the_old_link_redirects(world):
    world.give("a", 300)
    world.give("b", 250)
    kept, other = world.player("a"), world.player("b")
    linking.link_players(world.secretary, kept, other=other, reason="Same")
    assert world.standing("b") == (550, "WOTP")
    assert world.client().get(f"/players/{other.pk}/").url == f"/players/{kept.pk}/"
    world.give("b", 10)
    linking.unlink_player(world.secretary, kept, other=other, reason="Not so")
    assert (world.standing("a"), world.standing("b"), world.player("b")) == ((300, ""), (260, ""), other)


def test_duplicates_are_suggested_but_never_linked(world):
    two = world.sanction("TWO")
    for organiser, line in ((None, "1,Zoë Lund"), (two, "x9,LUND Zoe"), (two, "1,Kenji Mori")):
        data = f"place,id1,name1\n1,{line}\n2,other,Other\n".encode()
        world.approve(world.send(world.notify(kind="individual", organiser=organiser), data))
    desk = world.client(world.secretary)
    ((one, other, why),) = desk.get("/admin/registry/player/duplicates/").context["pairs"]
    assert (one.name, other.name, why) == ("Zoë Lund", "LUND Zoe", "The same name")
    desk.post(f"/admin/registry/player/{one.pk}/tell-apart/", {"other": "two:X9", "reason": "Asked them"})
    assert desk.get("/admin/registry/player/duplicates/").context["pairs"] == []
    assert Question.objects.get().answer == "different"


def test_an_upload_does_not_overwrite_an_edit(world):
    world.post("2026-01-10")
    players.edit_player(
        world.secretary, world.player("a"), name="Łucja Right", country="POL", wbf_number="77", reason="Asked"
    )
    data = b"place,id1,name1,country1,id2,name2\n1,a,Name Right,ENG,b,Name Newer\n2,c,C,,d,D\n"
    world.approve(world.send(world.notify(), data))
    assert (world.player("a").name, world.player("a").country, world.player("b").name) == (
        "Łucja Right",
        "POL",
        "Name Newer",
    )
    assert "Łucja" in world.client().get("/rankings/?q=lucja").text


def test_an_adjustment_is_made_once_and_never_makes_a_balance_negative(world):
    world.post("2026-01-10")
    player, desk = world.player("a"), world.client(world.secretary)
    url = f"/admin/registry/player/{player.pk}/adjust/"
    form = {"account": player.accounts.get().pk, "amount": "-40", "day": "2026-02-01", "reason": "Fine"}
    form |= {"previewed": desk.post(url, form).context["previewed"], "confirm": "", "once": "a" * 32}
    desk.post(url, form)
    assert "sent twice, and carried out once" in desk.post(url, form, follow=True).text
    world.give("a", 5)
    assert (world.standing("a"), Entry.objects.filter(kind="adjustment").count()) == ((5, ""), 1)
    assert "never negative" in world.client().get(player.get_absolute_url()).text


def named(world, line, on):
    data = f"place,id1,name1,country1\n1,{line}\n2,last-{on},Last\n".encode()
    return world.approve(world.send(world.notify(on, kind="individual"), data))


def test_a_mistyped_id_gives_nobody_another_name_and_a_reversal_takes_its_details_back(world):
    named(world, "2,Boris Ivanov,BUL", "2026-01-10")
    named(world, "2,Ann Smith,ENG", "2026-02-10")
    assert (world.player("2").name, world.player("2").country) == ("Boris Ivanov", "BUL")
    respelt = named(world, "2,Boris Iwanow,POL", "2026-03-10")
    assert world.player("2").name == "Boris Iwanow"
    corrections.withdraw_posted(world.secretary, respelt, reason="Void")
    assert (world.player("2").name, world.player("2").country) == ("Boris Ivanov", "BUL")


def test_a_stale_page_cannot_undo_a_disqualification(world):
    posted = world.post()
    waiting = world.send(posted.event, table("a b", "c d", "g h", "e f"))
    desk, url = world.client(world.secretary), f"/admin/registry/submission/{waiting.pk}/"
    seen = desk.get(url).context["form"].initial["seen"]
    corrections.disqualify_entrant(world.secretary, posted, entrant=0, reason="Cheating")
    assert "Please look again" in desk.post(f"{url}approve/", {"seen": seen, "reason": "Fine"}, follow=True).text
    assert world.standing("a") is None
    assert "same-ranking" in [finding.code for finding in world.examine(table(*FOUR_PAIRS), world.notify()).findings]


def test_a_result_that_comes_after_a_ban_and_falls_in_it_pays_them_nothing(world):
    world.post("2025-01-10")
    waiting = world.send(world.notify(), table("a x", "y z"))
    bans.ban_player(
        world.secretary, world.player("a"), first_day=day("2026-01-01"), last_day=day("2026-06-30"), reason="Ban"
    )
    world.approve(waiting, reason="")
    assert (world.standing("a"), world.standing("x"), world.standing("y")) == ((15, ""), None, (15, ""))
    assert "player-banned" in [finding.code for finding in world.examine(table("q a", "r s"), world.notify()).findings]


def test_a_withdrawn_result_can_be_reopened_and_posted_again(world):
    posted = world.post()
    corrections.withdraw_posted(world.secretary, posted, reason="A slip")
    world.approve(results.reopen_result(world.secretary, posted, reason="It was a slip"))
    assert world.standing("a") == (15, "")


def test_a_link_never_hides_a_player_by_the_way(world):
    world.post()
    players.set_hidden(world.secretary, world.player("c"), hidden=True, reason="Asked")
    with pytest.raises(Refusal, match="Hide or show one first"):
        linking.link_players(world.secretary, world.player("a"), other=world.player("c"), reason="Same")


def test_a_date_corrected_to_a_year_start_that_has_begun_in_the_east_shows_no_false_title(world):
    east = world.sanction("EAST", zone="Pacific/Kiritimati")
    world.give("a", 900, "2026-01-10", organiser=east)
    posted = world.give("a", 150, "2026-05-20", organiser=east)
    world.start_year("2026-06-02")
    corrections.restate(world.secretary, posted, end_date=day("2026-06-02"), boards=18, reason="Misread")
    assert world.standing("a", east) == (690, "WOTP")


@pytest.mark.parametrize("order", [1, -1])
def test_telling_two_players_apart_answers_the_question_about_them(world, order):
    world.post("2026-01-10")
    world.post("2026-02-10", ("~Name_a x", "y z"))
    question = Question.objects.get()
    one, other = (question.account.player, question.other.player)[::order]
    linking.mark_different(world.secretary, one, other=other, reason="Asked them")
    assert list(Question.objects.values_list("pk", "answer")) == [(question.pk, "different")]


def test_a_page_from_before_a_link_still_reaches_the_whole_player(world):
    world.post()
    stale = world.player("a")
    linking.link_players(world.secretary, world.player("c"), other=stale, reason="Same")
    assert export_player(world.secretary, stale, reason="Asked")["balance"] == "26.00"
    span = {"first_day": day("2026-01-01"), "last_day": day("2026-06-01")}
    assert bans.ban_player(world.secretary, stale, reason="Ban", **span) == 1
    assert world.standing("a") is None


def test_depreciation_is_blamed_only_when_it_is_why_an_approval_changes_nothing(world):
    def blamed(submission):
        page = world.client(world.secretary).get(f"/admin/registry/submission/{submission.pk}/").text
        assert "Nobody's balance or title would change today" in page
        return "depreciated these points to nothing" in page

    assert not blamed(world.send(world.post().event, table("a b", "c d", "g h", "e f")))
    old = b"id,balance\nk,50\nl,50\n"
    take_over(world.secretary, data=old, cut_off=day("2026-05-01"), organiser=world.organiser, reason="Handover")
    assert not blamed(world.send(world.notify("2026-04-01"), table("k l", "m n")))
    world.start_year("2025-08-20")
    world.start_year("2024-10-21")
    two = world.sanction("TWO")
    assert blamed(world.send(world.notify("2024-01-10", organiser=two, boards=8), table("p q", "r s")))
