import pytest
from lxml import html

from registry.intake.checklist import reassess
from registry.intake.decisions import Choices
from registry.models import Ban, Decision, Draft, Submission
from registry.scoring.mends import Edit, Verb
from registry.scoring.ranking import Stated
from tests.support.desk import DeskForm
from tests.support.world import FOUR_PAIRS, day, table
from titles.players import bans
from titles.results import corrections
from titles.results.submitting import answer_as_organiser

pytestmark = pytest.mark.sqlite_is_enough
MAY = {"first_day": day("2026-05-01"), "last_day": day("2026-05-31")}


def rows(page, heading):
    found = html.fromstring(page.text).xpath(f"//h2[@id='{heading}']/following::table[1]/tbody/tr")
    return [" ".join(" ".join(row.itertext()).split()) for row in found]


def lift_links(page):
    return html.fromstring(page.text).xpath("//a[text()='Lift']/@href")


def posted_of(result):
    return result.event.submissions.posted().get()


def pages_about(world, result, who):
    paths = (f"submission/{posted_of(result).pk}", f"event/{result.event_id}", f"player/{world.player(who).pk}")
    return [f"/admin/registry/{path}/" for path in paths]


@pytest.mark.parametrize("page", range(3))
def test_a_disqualification_is_shown_where_it_applies_and_is_lifted_with_a_preview(world, page):
    result, desk = world.post(), world.client(world.secretary)
    before = world.balances()
    corrections.disqualify_entrant(world.secretary, result, entrant=0, reason="Cheated")
    shown = desk.get(pages_about(world, result, "b")[page])
    [row] = rows(shown, "decisions")
    for words in (
        "Name a (a), Name b (b) Disqualified",
        "The secretary",
        "secretary@example.org), 1 Jun 2026",
        "In force",
    ):
        assert words in row

    sheet = DeskForm(desk, *lift_links(shown)).send(reason="The appeal succeeded")
    assert "Name a" in sheet.page.text.partition("What this would change")[2]
    assert "a" not in world.balances()
    sheet.send(confirm="")
    assert world.balances() == before
    shown = desk.get(pages_about(world, result, "b")[page])
    assert ("Lifted" in rows(shown, "decisions")[0], lift_links(shown)) == (True, [])
    assert "no longer in force" in str(DeskForm(desk, sheet.url).send(decision=Decision.objects.get().pk).errors)


def test_an_auditor_sees_decisions_and_bans_but_has_no_button(world):
    result = world.post()
    corrections.disqualify_entrant(world.secretary, result, entrant=0, reason="Cheated")
    bans.ban_player(world.secretary, world.player("a"), **MAY, reason="Cheated")
    auditor = world.client(world.join("auditor@example.org", role="auditor"))
    for page in map(auditor.get, pages_about(world, result, "a")):
        assert (len(rows(page, "decisions")), len(rows(page, "bans")), lift_links(page)) == (1, 1, [])


def test_a_player_is_shown_only_what_is_about_them(world):
    result, desk = world.post(), world.client(world.secretary)
    corrections.move_award(world.secretary, result, seat=(0, 0), player_ref="z", name="Zed", reason="Mistyped")
    found = {who: rows(desk.get(pages_about(world, result, who)[2]), "decisions") for who in "abcz"}
    assert {who: len(theirs) for who, theirs in found.items()} == {"a": 1, "b": 0, "c": 0, "z": 1}
    assert "Name a (a) Is Zed (z)" in found["z"][0]


def test_a_ban_is_shown_on_the_player_and_on_the_results_that_it_affects(world):
    result, desk = world.post(), world.client(world.secretary)
    others = world.post("2026-04-30"), world.post(entrants=("p q", "r s"))
    before = world.balances()
    bans.ban_player(world.secretary, world.player("a"), **MAY, reason="Cheated")
    for page in map(desk.get, pages_about(world, result, "a")):
        assert "1 May 2026 to 31 May 2026 In force" in rows(page, "bans")[0]
    assert [rows(desk.get(url), "bans") for other in others for url in pages_about(world, other, "b")] == [[]] * 6

    sheet = DeskForm(desk, *lift_links(page)).send(reason="Cleared")
    assert (Ban.objects.get().lifted_at, "Posted results that it corrects: 1" in sheet.page.text) == (None, True)
    assert "Lifted" in rows(sheet.send(confirm="").page, "bans")[0]
    assert world.balances() == before


def test_a_withdrawal_is_lifted_from_the_events_page(world):
    result, desk = world.post(), world.client(world.secretary)
    before = world.balances()
    corrections.withdraw_posted(world.secretary, result, reason="Wrong event")
    page = desk.get(f"/admin/registry/event/{result.event_id}/")
    assert rows(page, "decisions")[0].startswith("Withdrawn")
    DeskForm(desk, *lift_links(page)).carry_out(reason="It was right")
    assert world.balances() == before


def test_each_kind_of_the_organisers_decisions_is_in_plain_words(world):
    data = table(*FOUR_PAIRS, boards=24).replace(b"Name a", b"Name a (barred)")
    choices = Choices(Stated(field_size=9), "windows-1252", edits=(Edit(Verb.FILL_IN, 1, 1),))
    sent = world.send(world.notify(boards=12), data, choices=choices)
    answers = {one.key: "24" if "boards" in one.code else "absent" for one in reassess(sent).questions}
    answer_as_organiser(world.sender, sent, answers=answers)
    page = world.client(world.secretary).get(f"/admin/registry/submission/{sent.pk}/")
    found = [row.partition(" The organiser, for the file of version 1") for row in rows(page, "decisions")]
    assert [(what, rest.endswith("Lift")) for what, _, rest in found] == [
        ("The file is read as Western European (Windows)", False),
        ("Size of the field: 9", True),
        ("Name d (d) A fill-in, who earns nothing", True),
        ("What is the most that any entrant played? 24 boards", True),
        ("Name a (a) Marked “barred”. Which are they? Someone who did not play, and earns nothing", True),
    ]


def test_an_answer_on_a_posted_result_can_be_changed(world):
    data = table(*FOUR_PAIRS).replace(b"Name a", b"Name a (barred)")
    sent, desk = world.send(world.notify(), data), world.client(world.secretary)
    key = reassess(sent).questions[0].key
    answer_as_organiser(world.sender, sent, answers={key: "absent"})
    world.approve(sent)
    assert "a" not in world.balances()
    assert "Settle a doubt" in DeskForm(desk, f"/admin/registry/submission/{sent.pk}/").buttons
    sheet = DeskForm(desk, f"/admin/registry/submission/{sent.pk}/settle/")
    assert "earns nothing (the answer now)" in sheet.page.text
    sheet.carry_out(answers=f"{key} player", reason="She did play")
    assert world.balances()["a"] == world.balances()["b"]
    assert [("Lifted" in row, "The secretary" in row) for row in rows(sheet.page, "decisions")] == [
        (True, False),
        (False, True),
    ]


def preview(client, event, data):
    return client.post(f"/organiser/events/{event.pk}/upload/", {"pasted": data.decode()}, follow=True)


def test_the_organiser_sees_the_rulings_but_no_private_reason(world):
    result, portal = world.post(), world.client(world.sender)
    sheet = DeskForm(world.client(world.secretary), f"/admin/registry/submission/{result.pk}/disqualify/")
    sheet.carry_out(entrant=0, reason="Ruled", note="tip-off")
    bans.ban_player(world.secretary, world.player("c"), **MAY, reason="tip-off")
    again = preview(portal, result.event, table(*FOUR_PAIRS, "i j"))
    for page in (again, portal.get(f"/organiser/results/{posted_of(result).pk}/")):
        assert rows(page, "rulings") == ["Name a (a), Name b (b) Disqualified 1 Jun 2026"]
        assert "The secretary has disqualified Name c (c)" in page.text
        assert "tip-off" not in page.text


@pytest.mark.parametrize(("fact", "words"), [("boards", "Boards: 12"), ("field_size", "Size of the field: 12")])
def test_a_fact_that_is_carried_over_is_shown_and_can_be_taken_back(world, fact, words):
    event, portal = world.notify(), world.client(world.sender)
    world.send(event, choices=Choices(Stated(**{fact: 12})))
    page = preview(portal, event, table(*FOUR_PAIRS))
    assert rows(page, "carried") == [f"{words} Take back"]
    assert page.context["preview"].facts.initial[fact] == 12
    page = portal.post(page.request["PATH_INFO"], {"undo": fact}, follow=True)
    assert (rows(page, "carried"), page.context["assessment"].case.chosen.stated) == ([], Stated())


def test_an_answer_that_is_carried_over_can_be_taken_back(world):
    event, portal = world.notify(), world.client(world.sender)
    data = table(*FOUR_PAIRS).replace(b"Name a", b"Name a (barred)")
    sent = world.send(event, data)
    key = reassess(sent).questions[0].key
    answer_as_organiser(world.sender, sent, answers={key: "absent"})
    page = preview(portal, event, data)
    assert "Someone who did not play" in rows(page, "carried")[0]
    page = portal.post(page.request["PATH_INFO"], {"undo": key}, follow=True)
    assert (rows(page, "carried"), page.context["in_doubt"]) == ([], True)


def test_what_was_carried_over_is_taken_back_from_the_results_page(world):
    event, portal = world.notify(), world.client(world.sender)
    first = world.send(event, choices=Choices(edits=(Edit(Verb.DISQUALIFY, 0),)))
    second = world.send(event, table(*FOUR_PAIRS, "i j"))
    assert rows(portal.get(f"/organiser/results/{first.pk}/"), "carried") == []
    page = portal.get(f"/organiser/results/{second.pk}/")
    assert rows(page, "carried") == ["Name a (a), Name b (b): Disqualified Take back"]
    undo = {"undo": page.context["carried"][0][0]}
    page = portal.post(page.context["take_back_url"], undo, follow=True)
    portal.post(page.request["PATH_INFO"], {"submit": "", "seen": page.context["assessment"].awards_digest})
    world.approve(Submission.objects.waiting().get(version=3))
    assert "a" in world.balances()
    portal.post(f"/organiser/results/{first.pk}/take-back/", undo)
    assert Draft.objects.count() == 1
