"""A posted result as the public sees it, on the event's page and in a statement's working."""

import lxml.html
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from registry.intake.decisions import Choices
from registry.models import Player
from registry.scoring.mends import Edit, Verb
from registry.scoring.plan import Method, Plan
from registry.scoring.ranking import Step
from tests.support.parts import FIRST, SECOND, session, two_sessions
from tests.support.world import rolled_back
from titles.players import linking
from titles.players.services import set_hidden
from titles.privacy.erasure import erase_player
from titles.results import corrections
from titles.results.ways import outline_of, way_shown
from titles.statement.withheld import has_word_of

WINNERS = ("Ann Lee", "Bo Ekdahl", "Cy Müller", "Di Poe")


def teams(*names, score="88.5", captain=""):
    """Four teams. The first has the `WINNERS`, whose ids are w0 to w3."""
    lines = ["place,team,score,id1,name1,id2,name2,id3,name3,id4,name4,id5,name5"]
    for n, name in enumerate((*names, "Fir", "Gale", "Heath")[:4]):
        people = [f"t{n}x{m},Other{n} Person{m}" if n else f"w{m},{WINNERS[m]}" for m in range(4)]
        lines.append(",".join([str(n + 1), name, str(50 - n) if n else score, *people, (not n and captain) or ","]))
    return "\n".join(lines).encode()


def post(world, data, kind="teams", **more):
    return world.approve(world.send(world.notify(kind=kind, boards=24), data, **more))


def texts(nodes):
    return [" ".join(" ".join(node.itertext()).split()) for node in nodes]


def rows(client, result, **headers):
    page = lxml.html.fromstring(client.get(f"/events/{result.event_id}/", headers=headers).text)
    return texts(page.xpath("//table/tbody/tr"))


def workings(client, player):
    page = lxml.html.fromstring(client.get(player.get_absolute_url()).text)
    return [text.replace(" ,", ",") for text in texts(page.xpath("//table//details"))]


def hide(world, who):
    set_hidden(world.secretary, world.player(who), hidden=True, reason="Asked")


def test_a_team_is_one_row_and_its_players_statements_name_it(world, client):
    result = post(world, teams("Delta"))
    result.seats.filter(team="Delta").update(team="<b>Delta</b>")
    Player.objects.filter(name="Di Poe").update(name="<i>Di</i> {0}")
    assert rows(client, result) == [
        "1 <b>Delta</b> Ann Lee Bo Ekdahl Cy Müller <i>Di</i> {0} 88.5 18",
        "2 Fir Other1 Person0 Other1 Person1 Other1 Person2 Other1 Person3 49 13",
    ]
    assert rows(client, result, accept_language="fr")[0].endswith("88,5 18")
    named = "Team: <b>Delta</b> · Team-mates: Bo Ekdahl, Cy Müller, <i>Di</i> {0} · Score: 88.5"
    assert named in workings(client, world.player("w0"))[0]
    for url in (f"/events/{result.event_id}/", world.player("w0").get_absolute_url()):
        assert f'href="{world.player("w1").get_absolute_url()}"' in client.get(url).text


def test_two_fields_ties_and_robots(world, client):
    lines = ["field,place,id1,name1,id2,name2"]
    for field in ("EW", "NS"):
        lines += [f"{field},{place},{field}{n},Name {field}{n},,Robot" for n, place in enumerate((4, 3, 1, 1))]
    result = post(world, "\n".join(lines).encode(), "pairs")
    assert [row.rpartition(" Robot")[0] or row for row in rows(client, result)] == [
        *("North-South", "1= Name NS2", "1= Name NS3"),
        *("East-West", "1= Name EW2", "1= Name EW3"),
    ]
    assert "Partner: Robot" in workings(client, world.player("NS2"))[0]


@pytest.mark.sqlite_is_enough
@pytest.mark.parametrize(
    ("team", "stays"), [("Delta", True), ("Lee", True), ("Team MUELLER", False), ("Müllers", False), ("w2 & co", False)]
)
def test_a_hidden_player_leaves_their_team_and_takes_a_name_that_is_theirs(world, client, team, stays):
    result = post(world, teams(team))
    hide(world, "w2")
    assert rows(client, result)[0] == f"1 {team + ' ' if stays else ''}Ann Lee Bo Ekdahl Di Poe 88.5 18"
    working = workings(client, world.player("w0"))[0]
    assert (f"Team: {team}" in working, "Team-mates: Bo Ekdahl, Di Poe ·" in working) == (stays, True)
    set_hidden(world.secretary, world.player("w2"), hidden=False, reason="Asked")
    assert rows(client, result)[0] == f"1 {team} Ann Lee Bo Ekdahl Cy Müller Di Poe 88.5 18"


@pytest.mark.parametrize(
    ("text", "private", "public", "found"),
    [
        ("王队", "王小明", "李华", True),
        ("北京", "王小明", "李华", False),
        ("Wu", "Jo Wu", "Al Bo", True),
        ("Wuppertal", "Jo Wu", "Al Bo", False),
        ("Lund", "Ann Lund", "Bo Lund", False),
        ("Ann Lund", "Ann Lund", "Bo Lund", True),
        ("Poland A", "A Nowak", "Bo Lund", False),
    ],
)
def test_the_words_of_a_name_in_a_teams(text, private, public, found):
    assert has_word_of(text, [private], [public]) is found


def test_a_teams_name_does_not_publish_someone_outside_it(world, client):
    result = post(world, teams("Friends of Person0 Other3", "Beat Ann Lee"))
    assert [row.split()[1] for row in rows(client, result)] == ["Ann", "Beat"]  # the fourth team has never earned
    for act in (lambda: hide(world, "w0"), lambda: erase_player(world.secretary, world.player("w0"), reason="Asked")):
        with rolled_back():
            act()
            shown = " ".join([*rows(client, result), *workings(client, world.player("t1x0"))])
            assert [word for word in ("Ann", "Lee", "Beat", "rased") if word in shown] == []


def test_a_captain_who_did_not_play_and_a_remark_for_a_score_are_left_out(world, client):
    event = world.notify(kind="teams", boards=24)
    data = teams("Lavezzi", score="ask Eva Lavezzi", captain="npc1,Eva Lavezzi (npc)")
    answers = {asked.key: asked.answers[0].value for asked in world.examine(data, event).assessment.questions}
    result = world.approve(world.send(event, data, choices=Choices(answers=answers)))
    assert rows(client, result)[0] == "1 Ann Lee Bo Ekdahl Cy Müller Di Poe 18"
    assert "Lavezzi" not in workings(client, world.player("w0"))[0]


def test_an_entrant_with_nobody_to_show_has_no_row(world, client):
    result = world.post()
    hide(world, "a")
    assert (rows(client, result)[0], "Partner" in workings(client, world.player("b"))[0]) == ("1 Name b 15", False)
    hide(world, "b")
    assert rows(client, result) == ["2 Name c Name d 11"]


def test_rows_and_workings_follow_mends_rulings_and_links(world, client):
    data = b"place,id1,name1,id2,name2\n" + b"".join(b"%d,a%d,Al %d,b%d,Bo %d\n" % ((n,) * 5) for n in range(1, 7))
    result = post(world, data, "pairs", choices=Choices(edits=(Edit(Verb.DISQUALIFY, 1),)))
    corrections.disqualify_entrant(world.secretary, result, entrant=0, reason="Ruled")
    world.give("z", 5, "2026-05-01")
    linking.link_players(world.secretary, world.player("z"), other=world.player("b3"), reason="Same")
    partner = world.player("b3")
    assert partner.accounts.count() == 2
    listed = [row.rpartition(" ")[0] for row in rows(client, result)]
    assert listed == [f"1 Al 3 {partner.name}", "2 Al 4 Bo 4", "3 Al 5 Bo 5"]
    assert [f"Partner: {partner.name}" in one for one in workings(client, world.player("a3"))] == [False, False, True]
    assert "Partner: Al 3" in workings(client, partner)[-1]
    assert "Bo 1" not in client.get(world.player("a1").get_absolute_url()).text


@pytest.mark.sqlite_is_enough
def test_more_awards_and_entrants_take_no_more_queries(world, client):
    def queries(url):
        client.get(url)
        with CaptureQueriesContext(connection) as made:
            client.get(url)
        return len(made)

    small, url = world.post(), world.player("a").get_absolute_url()
    before = queries(url), queries(f"/events/{small.event_id}/")
    for n in range(3):
        large = world.post(f"2026-05-1{n}", (f"a p{n}", *(f"x{m} y{m}" for m in range(30))))
    assert (queries(url), queries(f"/events/{large.event_id}/")) == before


@pytest.mark.parametrize(
    ("stages", "names"),
    [
        ("swiss-final-ranking.xml | semi-final-A.csv + Semifinal B | FINAL.csv", "Swiss Semi-final Semi-final Final"),
        ("Swiss Teams qualifier | Swiss Teams final", "Qualifier Final"),
        ("final standings day 1 | for Bo Ek.csv", "Stage_1 Stage_2"),
        ("swiss 1 | swiss 2 | sf1 + table 2 | Finale", "Stage_1 Stage_2 Stage_3 Stage_3 Final"),
        ("Swiss | Final.csv + Play-off 3rd place.csv", "Swiss Final Match_for_third_place"),
        ("Swiss | Bronze final + Final", "Swiss Match_for_third_place Final"),
        ("预赛 | 半决赛 | 决赛", "Qualifier Semi-final Final"),
    ],
)
def test_a_stage_is_named_in_our_own_words_or_by_its_number(stages, names):
    labels = [stage.split(" + ") for stage in stages.split(" | ")]
    outline = outline_of(Plan(Method.STAGES, labels), {label: label for stage in labels for label in stage})
    assert [name.replace(" ", "_") for name in outline.names] == names.split()


def test_the_sessions_of_one_stage_are_told_apart():
    outline = outline_of(Plan(Method.STAGES, ((1,), (2, 3))), {1: "Swiss", 2: "Final 1", 3: "Final 2"})
    way = way_shown([Step(1, 3), Step(2, 2), Step(3, 1)], outline)
    assert [step[:2] for step in way.steps] == [
        ("Swiss", "3rd"),
        ("Final, session 1", "2nd"),
        ("Final, session 2", "1st"),
    ]


def ways(client, url, **headers):
    return texts(lxml.html.fromstring(client.get(url, headers=headers).text).xpath("//ol[contains(@class, 'way')]"))


def test_a_way_through_stages_shows_everywhere_and_no_label_reaches_the_public(world, client):
    event = world.notify()
    world.add_part(event, FIRST, "Swiss as sent by Eva Lavezzi.csv")
    world.add_part(event, session("c d 60", "a b 50", "e f 40", event="Cup semi-final"), "Lavezzi 2.csv")
    world.add_part(event, session("a b 70", "c d 30"), "Lavezzi 3.csv")
    result, first = world.send_parts(event, "stages"), "Swiss 1st Semi-final 2nd Stage 3 1st"
    staff = [
        (world.client(world.sender), f"/organiser/results/{result.pk}/"),
        (world.client(world.secretary), f"/admin/registry/submission/{result.pk}/"),
    ]
    assert [ways(*page)[0] for page in staff] == [first, first]
    world.approve(result)
    public = [(client, f"/events/{event.pk}/"), (client, world.player("a").get_absolute_url())]
    for reader, url in staff + public:
        assert (ways(reader, url)[0], "Played in stages." in reader.get(url).text) == (first, "players" not in url)
    assert ["Lavezzi" in client.get(url).text for _, url in public] == [False, False]
    assert ways(*public[0], accept_language="fr")[0] == "Suisse 1er Demi-finale 2e Phase 3 1er"
    assert ways(*public[1], accept_language="zh")[0] == "瑞士移位赛 第1名 半决赛 第2名 第3阶段 第1名"


def test_sessions_show_their_scores_also_after_a_ruling(world, client):
    result = world.approve(world.send_parts(two_sessions(world)[0], "sessions"))
    assert rows(client, result)[0].startswith("1 Name c Name d Session 1 55% Session 2 65% 60")
    corrections.disqualify_entrant(world.secretary, result, entrant=0, reason="Ruled")
    assert rows(client, result)[0].startswith("1 Name a Name b Session 1 60% Session 2 50% 55")


def test_a_festival_marks_in_words_the_scores_that_did_not_count(world, client):
    event = world.notify()
    for n, data in enumerate((FIRST, SECOND, session("a c 70", "b d 52", "e g 48", "f h 30"))):
        world.add_part(event, data, f"{n}.csv")
    world.approve(world.send_parts(event, "best:2"))
    page = client.get(f"/events/{event.pk}/").text
    assert ways(client, f"/events/{event.pk}/")[0] == "No. 1 (55%) not counted No. 2 65% No. 3 70%"
    assert "the sum of their best scores: 2 of 3" in page
