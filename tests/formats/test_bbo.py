import datetime as dt

import pytest

from registry.formats.reading import read
from registry.scoring import limits
from registry.scoring.ranking import Hints, Kind, Role
from tests.formats.made_up import codes
from tests.formats.made_up_files import DAY, EAST, KEY, LEADERS, NORTH, bbo

NEXT_DAY = DAY + dt.timedelta(1)
RANKED = [(1, "Zoë L+bo_ek"), (2, "ed+flo"), (3, "cy+Robot"), (4, "gus+hal")]


def reading(page):
    return read(page.encode(), Hints(days=(DAY,)))


def places(result):
    return [(e.place, "+".join(who.name for who in e.members)) for e in result.ranking.entrants]


@pytest.mark.parametrize(
    "change",
    [
        lambda page: page,
        lambda page: page.replace("<table>", "<TABLE><tbody>").replace("</td>", "").replace("ë", "&euml;"),
        lambda page: page.replace("Name", "Username").replace("(%)", "( IMPs )").replace("33.25", "-3.25"),
        lambda page: page.replace("<td>1</td>", "<td><table><tr><td>1</td><td>9</td></tr></table></td>"),
        lambda page: page.replace("ed+flo", "<a>ed</a> +\n<b>flo</b><script>x</script>").replace(".25", ",25"),
        lambda page: page.replace("<body>", "<body><table><tr><th>Username<th>Score<tr><td>ed<td>99</table>"),
        lambda page: "Notice: slow\n" + page,
    ],
)
def test_the_whole_field_is_ranked_by_score(change):
    result = reading(change(bbo()))
    assert (places(result), codes(result)) == (RANKED, [])


def test_what_the_page_says_of_the_event():
    found = reading(bbo()).ranking
    assert (found.event, found.event_id, found.kind, found.boards) == ("#77 Club Night", KEY, Kind.PAIRS, None)
    assert (found.started_at, found.start_time) == (dt.datetime(2025, 3, 22, tzinfo=dt.UTC), None)
    assert [(who.id, who.role) for who in found.entrants[2].members] == [("cy", Role.PLAYER), ("Robot", Role.ROBOT)]


@pytest.mark.parametrize(
    ("hints", "end_date", "found"),
    [
        (Hints(), NEXT_DAY, ["date-offered"]),
        (Hints(days=(DAY,)), None, []),
        (Hints(days=(NEXT_DAY,)), None, []),
        (Hints(days=(DAY - dt.timedelta(1),)), NEXT_DAY, ["date-offered"]),
        (Hints(stated=frozenset({"end_date"})), NEXT_DAY, []),
    ],
)
def test_the_start_day_is_only_offered(hints, end_date, found):
    result = read(bbo().encode(), hints)
    assert (result.ranking.end_date, codes(result)) == (end_date, found)


def individual(*ranks):
    field = [("a", "60"), ("b", "50"), ("c", "50.0"), ("d", "50"), ("e", "40")]
    return reading(bbo([field], [(rank, *row) for rank, row in zip(ranks, field, strict=False)], tables=1))


@pytest.mark.parametrize(
    ("ranks", "expected", "found"),
    [
        ((1,), [1, 2, 2, 2, 5], []),
        ((1, 2), [1, 2, 2, 2, 5], []),
        ((1, 2, 3), [1, 2, 3, 4, 5], []),
        ((1, 4, 2, 2, 5), [1, 4, 2, 2, 5], []),
        ((1, 2, 2, 2, 3), [1, 2, 2, 2, 5], ["places-renumbered"]),
        ((), [1, 2, 2, 2, 5], ["overall-missing"]),
    ],
)
def test_equal_scores_tie_unless_the_overall_list_splits_them(ranks, expected, found):
    result = individual(*ranks)
    assert result.ranking.kind is Kind.INDIVIDUAL
    assert ([place for place, _ in sorted(places(result), key=lambda p: p[1])], codes(result)) == (expected, found)


@pytest.mark.parametrize(
    "leaders",
    [
        [(2, *NORTH[0]), (1, *EAST[0])],
        [(1, *NORTH[0]), (1, *EAST[0])],
        [(1, *EAST[0])],
        [(1, NORTH[0][0], "62.00")],
        [*LEADERS, (3, "ivy+jo", "52.00")],
    ],
)
def test_any_other_disagreement_is_refused(leaders):
    assert codes(reading(bbo(leaders=leaders))) == ["overall-differs"]


def test_a_partial_page_is_refused():
    assert codes(reading(bbo([NORTH, EAST[:1]]))) == []
    assert codes(reading(bbo([]))) == ["page-partial"]
    assert codes(reading(bbo().replace("<td>2</td></tr>", "<td>3</td></tr>"))) == ["page-partial"]
    assert codes(reading(bbo().partition("gus+hal")[0])) == ["cut-off"]
    assert codes(reading(bbo(tables=""))) == ["tables-missing"]


def test_a_page_that_lists_far_fewer_than_its_tables_seat_is_read_with_a_warning():
    result = reading(bbo(tables=3))
    assert (len(result.ranking.entrants), codes(result)) == (4, ["entrants-fewer"])
    assert "3 tables seat 6 pairs, but it ranks only 4" in result.findings[0].message


def test_a_user_name_is_an_id_whatever_it_means():
    entrants = reading(bbo([[("guest+nm", "2"), ("bye+GIB 2", "1")]], [], tables=1)).ranking.entrants
    found = [(who.id, who.role) for entrant in entrants for who in entrant.members]
    assert found == [("guest", "player"), ("nm", "player"), ("bye", "player"), ("GIB 2", "robot")]


def test_a_score_that_cannot_be_read_stops_the_ranking():
    result = reading(bbo().replace("33.25", "n/a"))
    assert (result.ranking, codes(result)) == (None, ["score-invalid"])
    assert result.findings[0].where == "Section 2, row 2"


def test_a_declared_encoding_is_used():
    page = bbo().replace("<body>", '<meta charset="windows-1250"><body>').replace("gus", "Łuk")
    assert places(read(page.encode("cp1250")))[3] == (4, "Łuk+hal")


def test_the_limits(monkeypatch):
    assert codes(reading(bbo().replace("<body>", "<body>" + "<b>" * 300))) == ["page-damaged"]
    crowded = "<b " + " ".join(f"a{n}" for n in range(200)) + ">"
    assert codes(reading(bbo().replace("<body>", crowded))) == ["page-damaged"]
    monkeypatch.setattr(limits, "ENTRANTS", 3)
    assert codes(reading(bbo())) == ["too-many-entrants"]
    monkeypatch.setattr(limits, "XML_NODES", 1000)
    assert codes(reading(bbo().replace("<body>", "<br a b c d e f g h>" * 100))) == ["page-too-big"]
