"""One-word names and ids in text that people typed, and queries that nobody filed."""

import json
from contextlib import closing

import pytest

from registry.core import clock
from registry.events import services as events
from registry.intake.decisions import Choices
from registry.mail.summaries import tell_organisers
from registry.models import Action, Mail, Request, Submission
from registry.scoring.mends import Edit
from tests.support.desk import DeskForm
from tests.support.world import HOUR, NOW, World
from titles.inbox import services as inbox
from titles.players import bans
from titles.players import services as players
from titles.privacy.erasure import erase_player
from titles.privacy.export import export_player
from titles.results import corrections
from titles.results import submitting as results

pytestmark = pytest.mark.sqlite_is_enough

SHARK = "cardshark88,王小明"
REASONS = {
    "CardShark88 tipped us off": "[erased] tipped us off",
    "据王小明说，比分有误": "据[erased]说，比分有误",
    "ID王 小明2026": "ID[erased]2026",
    "cardshark88_2 and 王小明华 are others, as is cardshark889": None,
}


def post(world, *people):
    data = "place,id1,name1\n" + "".join(f"{place},{who}\n" for place, who in enumerate(people, 1))
    return world.approve(world.send(world.notify(kind="individual"), data.encode()), reason="")


def give_reasons(world, *reasons):
    """On results that do not have the person, and so in the feed and the mail."""
    for n, reason in enumerate(reasons):
        data = f"place,id1,name1\n1,x{n},X {n}\n2,y,Y\n".encode()
        results.return_result(world.secretary, world.send(world.notify(kind="individual"), data), reason=reason)
    with clock.pretend(NOW + HOUR):
        tell_organisers()


def reasons_now():
    """Once it is sure that the log and the mail say the same."""
    found = list(Submission.objects.filter(status="returned").order_by("pk").values_list("reason", flat=True))
    logged = Action.objects.filter(verb="result.returned").order_by("pk").values_list("why", "message")
    body = Mail.objects.get(key__startswith="decisions:").body
    assert list(logged) == [(reason, reason) for reason in found]
    assert [reason for reason in found if f"Reason: {reason}\n" not in body] == []
    return found


def preview(world, player_ref):
    url = f"/admin/registry/player/{world.player(player_ref).pk}/erase/"
    return DeskForm(world.client(world.secretary), url).send(reason="Asked")


def ticks(sheet, name):
    boxes = sheet.tree.xpath(f"//input[@type='checkbox'][@name='{name}']")
    return {box.getparent().text_content().strip(): box.get("value") for box in boxes}


def ask(sender, **written):
    return inbox.send_query(sender, None, kind="erase", **{"text": "Please", **written})


def decide_about(world, who):
    """A mend, an answer to a note that names them, a ruling, a ban and a lifted ruling."""
    data = f"place,id1,name1,status\n1,cy,Cy,for 王小明\n2,{who},\n3,di,Di,\n4,ed,Ed,\n".encode()
    event = world.notify(kind="individual")
    answers = {asked.key: "played" for asked in world.examine(data, event).assessment.questions}
    assert answers
    world.approve(world.send(event, data, choices=Choices(edits=(Edit("fill-in", 1),), answers=answers)))
    for act in (corrections.disqualify_entrant, corrections.reinstate_entrant):
        act(world.secretary, event.submissions.posted().get(), entrant=1, reason="王小明 again")
    bans.ban_player(
        world.secretary, world.player("cardshark88"), first_day=event.end_date, last_day=NOW.date(), reason="No"
    )


def erase_and_search():
    """Runs in an installation of its own. Prints where the words are before the erasure, and afterwards."""
    from django.conf import settings
    from django.db import connection

    words = ("cardshark88", "王小明", json.dumps("王小明")[1:-1], "wang@example.org")

    def search():
        places = {str(path): path.read_bytes() for path in settings.DATA_FOLDER.rglob("*") if path.is_file()}
        with closing(connection.cursor()) as cursor:
            for table in connection.introspection.table_names():
                cursor.execute(f'SELECT * FROM "{table}"')
                places[table] = " ".join(str(cell) for row in cursor.fetchall() for cell in row).encode()
        places["feed"] = feed.get("/api/v1/changes", HTTP_HOST="localhost").content
        places["export"] = str(export_player(world.secretary, world.player("bo"), reason="Asked")).encode()
        return sorted(place for place, held in places.items() if any(word.encode() in held.lower() for word in words))

    with clock.pretend(NOW):
        world = World()
        feed = world.api_client(world.sender)
        post(world, SHARK, "cy,Cy"), post(world, "bo,Bo", "cy,Cy", ",cardshark88")
        bo = world.player("bo")
        for name in ("王小明", "Bo"):
            players.edit_player(world.secretary, bo, name=name, country="", wbf_number="", reason="cardshark88 rang")
        events.decline_event(world.secretary, world.notify(approved=False), reason="王小明投诉了")
        query = ask("1", about="cardshark88 on BBO", name="王小明", email="wang@example.org")
        inbox.answer_query(world.secretary, query, reason="Dear 王小明, we will")
        ask("2", name="W.", email="WANG@example.org"), ask("3", name="Cy", email="c@example.org", text="我和王小明搭档")
        decide_about(world, SHARK)
        give_reasons(world, *list(REASONS)[:3], "Ask wang@example.org")
        world.run_jobs()
        before = search()
        erase_player(world.secretary, world.player("cardshark88"), reason="cardshark88 asked")
        world.run_jobs()
        print(json.dumps([before, search(), Request.objects.get(name="Cy").text]))


def test_no_table_and_no_file_in_the_data_folder_holds_them(prepared):
    before, after, others = json.loads(prepared.python(f"from {__name__} import *; erase_and_search()"))
    assert {"registry_action", "registry_mail", "registry_request", "registry_event", "feed", "export"} <= set(before)
    assert {"registry_decision", "registry_seat", "registry_spelling", "registry_submission"} <= set(before)
    assert any(place.endswith(".eml") for place in before)
    assert (after, others) == ([], "我和[erased]搭档")


def test_the_preview_lists_each_text_and_they_go_by_default(world):
    post(world, SHARK, "cardshark88_2,王小明华")
    give_reasons(world, *REASONS)
    sheet = preview(world, "cardshark88")
    assert list(ticks(sheet, "spare")) == [f"The text “{text}”" for text, new in REASONS.items() if new]
    sheet.send(confirm="")
    assert reasons_now() == [new or text for text, new in REASONS.items()]


def test_a_text_can_be_spared_and_one_that_came_later_is_not_erased_unseen(world):
    post(world, "lucky,Zed Quill", "b,Bo")
    give_reasons(world, "A lucky guess by Zed Quill", "lucky rang")
    sheet = preview(world, "lucky")
    sheet.send(spare=ticks(sheet, "spare")["The text “A lucky guess by Zed Quill”"])
    events.decline_event(world.secretary, world.notify(approved=False), reason="Lucky for some")
    assert "warnings have changed" in sheet.send(confirm="").page.text
    sheet.send(confirm="")
    assert reasons_now() == ["A lucky guess by [erased]", "[erased] rang"]


@pytest.mark.parametrize(
    ("term", "unrelated"),
    [
        ("late", "It came late"),
        ("12", "Only 12 boards"),
        ("2026", "Not in 2026"),
        ("结果", "结果有误"),
        ("quill", "Ann Quill rang"),
    ],
)
def test_a_common_word_or_a_word_of_another_name_is_listed_and_goes_only_where_ticked(world, term, unrelated):
    post(world, f"{term},Zed Ek", "b,Ann Quill")
    give_reasons(world, unrelated, f"Player {term} cheated")
    sheet = preview(world, term)
    offered = ticks(sheet, "erase_too")
    assert (ticks(sheet, "spare"), f"The text “{unrelated}”" in offered) == ({}, term != "quill")
    sheet.send(erase_too=offered[f"The text “Player {term} cheated”"]).send(confirm="")
    assert reasons_now() == [unrelated, "Player [erased] cheated"]


def test_a_name_is_not_cut_out_of_a_longer_word(world):
    post(world, "z1,Zann", "b,Bo")
    give_reasons(world, "Zannée, Suzann and Zann")
    erase_player(world.secretary, world.player("z1"), reason="Asked")
    assert reasons_now() == ["Zannée, Suzann and [erased]"]


def test_a_query_that_was_not_filed_is_listed_and_can_be_spared(world):
    post(world, "zm,Zoë Müller", "b,Bo")
    ask("1", about="MUELLER, Zoe", name="Her son", email="son@example.org")
    namesake = ask("2", name="Zoe Muller", email="other@example.org")
    sheet = preview(world, "zm")
    assert "Erased too: Query" in sheet.page.text
    assert len(ticks(sheet, "spare")) == 2
    sheet.send(spare=f"query:{namesake.pk}").send(confirm="")
    assert list(Request.objects.order_by("pk").values_list("name", "email")) == [
        ("", ""),
        ("Zoe Muller", "other@example.org"),
    ]


def test_someone_who_never_earned_has_their_query_exported_and_erased(world):
    post(world, "a,Al", "b,Bo", SHARK)
    (
        ask("1", about="cardshark88", name="Wang", email="wang@example.org"),
        ask("2", about="Bo", name="Bo", email="b@example.org"),
    )
    desk, page = world.client(world.secretary), f"/admin/registry/player/{world.player('cardshark88').pk}"
    sheet = DeskForm(desk, f"{page}/export/")
    assert "wang@example.org" in sheet.page.text
    assert [query["email"] for query in sheet.send(reason="Asked").page.json()["requests"]] == ["wang@example.org"]
    DeskForm(desk, f"{page}/erase/").carry_out(reason="Asked")
    assert list(Request.objects.order_by("pk").values_list("email", flat=True)) == ["", "b@example.org"]


def test_granting_an_organisers_request_offers_the_same_ticks(world):
    post(world, SHARK, "b,Bo")
    give_reasons(world, "cardshark88 is our sponsor's brand", "王小明 rang")
    request = world.ask("erase", "cardshark88")
    sheet = DeskForm(world.client(world.secretary), f"/admin/registry/request/{request.pk}/grant/").send()
    sheet.send(spare=ticks(sheet, "spare")["The text “cardshark88 is our sponsor's brand”"]).send(confirm="")
    assert reasons_now() == ["cardshark88 is our sponsor's brand", "[erased] rang"]


def test_a_plain_word_is_not_taken_unseen_from_other_peoples_results(world):
    post(world, "lucky,Zed Quill", "b,Bo")
    other = world.send(world.notify(), name="lucky dip.csv")
    erase_player(world.secretary, world.player("lucky"), reason="Asked")
    assert Submission.objects.get(pk=other.pk).file_name == "lucky dip.csv"


def test_someone_who_is_called_by_their_id_does_not_keep_their_full_name_on_record(world):
    post(world, "sunny,Zed Quill", "b,Bo"), post(world, "s2,Sunny", "b,Bo")
    give_reasons(world, "Sunny and Zed Quill rang")
    erase_player(world.secretary, world.player("sunny"), reason="Asked")
    assert (reasons_now(), world.player("s2").name) == (["Sunny and [erased] rang"], "Sunny")
