import pytest

from registry.scoring.awards import score
from registry.scoring.findings import error
from registry.scoring.members import member
from registry.scoring.ranking import Kind, Member, Ranking, Stated
from registry.scoring.scale import Rules
from tests.scoring.made_up import entrants, located, scored


def with_players(*changes):
    """Four pairs, with the first player of some replaced."""
    listed = entrants([1, 2, 3, 4])
    for index, who in changes:
        listed[index] = listed[index]._replace(members=(who, listed[index].members[1]))
    return scored(listed)


@pytest.mark.parametrize("places", [[1, 2, 3], [3, 1, 2], [1, 1, 3], [1, 2, 2, 2, 5]])
def test_a_sound_ranking_has_no_findings(places):
    assert scored(entrants(places)).findings == []


def test_missing_facts_are_errors_until_stated():
    ranking = Ranking(tuple(entrants([1, 2])))
    assert [finding.code for finding in score(ranking, Rules()).errors] == ["kind-missing", "boards-missing"]
    assert score(Stated(kind=Kind.PAIRS, boards=8).over(ranking), Rules()).findings == []


@pytest.mark.parametrize("boards", [0, -1, 10_000])
def test_an_impossible_number_of_boards(boards):
    assert located(scored(entrants([1, 2]), boards=boards)) == [("boards-invalid", "")]


def test_a_short_event_says_why_it_earns_nothing():
    result = scored(entrants([1, 2], Kind.TEAMS), Kind.TEAMS, 11)
    assert (result.errors, located(result)) == ([], [("too-short", "")])
    assert "needs 12 boards, and it had 11" in result.findings[0].message


def test_every_gap_in_the_places_is_missing_rows():
    assert located(scored(entrants([1, 2, 5, 6, 9]))) == [
        ("rows-missing", "row 4"),
        ("rows-missing", "row 6"),
    ]
    assert located(scored(entrants([2, 3]))) == [("rows-missing", "row 2")]


def test_places_that_do_not_skip_a_tie_are_renumbered_with_one_warning():
    result = scored(entrants([1, 1, 2, 3]))
    assert (result.errors, located(result)) == ([], [("places-renumbered", "row 4")])


@pytest.mark.parametrize("places", [[None, 1, 2], [None, 2, 3], [1, 1, 2], [1, 2, 3]])
def test_a_disqualified_entrant_may_keep_or_leave_its_place(places):
    first, *others = entrants(places)
    assert scored([first._replace(disqualified=True), *others]).findings == []


def test_others_need_a_place():
    assert located(scored(entrants([1, None, 3]))) == [("place-missing", "row 3")]


def test_with_two_fields_everyone_is_in_one():
    assert located(scored(entrants([1, 2], field="NS") + entrants([1, 2]))) == [
        ("field-missing", "row 2"),
        ("field-missing", "row 3"),
    ]


@pytest.mark.parametrize("kind", [Kind.INDIVIDUAL, Kind.TEAMS])
def test_an_entrant_has_the_right_number_of_players(kind):
    assert located(scored(entrants([1, 2]), kind)) == [("members-count", "row 2"), ("members-count", "row 3")]


def test_a_ranking_needs_people():
    robots = entrants([1])[0]._replace(members=(member("Robot", ""),) * 2)
    assert located(scored([robots])) == located(scored([])) == [("no-entrants", "")]


def test_a_lone_entrant_is_told_why_it_earns_nothing():
    assert located(scored(entrants([1]))) == [("field-too-small", "row 2")]


@pytest.mark.parametrize(("one", "other"), [("Ann", " ANN "), ("007", "7")])
def test_one_id_twice_is_an_error(one, other):
    result = with_players((0, member(one, "Al")), (3, member(other, "Bo")))
    assert located(result) == [("id-twice", "row 5")]
    assert "row 2" in result.errors[0].message


@pytest.mark.parametrize("written", ["", "0", "-", "88888888", "+12"])
def test_a_player_without_a_real_id_gets_a_warning(written):
    result = with_players((0, member(written, "Al")))
    assert (result.errors, located(result)) == ([], [("no-id", "row 2")])


def test_one_name_twice_is_an_error_only_if_both_earn():
    al = member("", "Al Ek")
    assert [finding.code for finding in with_players((0, al), (1, al)).errors] == ["name-twice"]
    unpaid = with_players((0, al), (3, al))
    assert (unpaid.errors, ("name-twice", "row 5") in located(unpaid)) == ([], True)


def test_an_empty_or_endless_player_is_an_error():
    result = with_players((0, Member("", "")), (1, member("a", "A" * 201)))
    assert located(result) == [("member-empty", "row 2"), ("text-too-long", "row 3")]


def test_an_endless_event_name_is_an_error():
    ranking = Ranking(tuple(entrants([1, 2])), "A" * 201, kind=Kind.PAIRS, boards=8)
    assert located(score(ranking, Rules())) == [("text-too-long", "")]


def test_an_unknown_country_matters_only_for_those_who_earn():
    result = with_players((0, member("a", "", "Oz")), (1, member("b", "", "wales")), (3, member("c", "", "Oz")))
    assert located(result) == [("country-unknown", "row 2")]


def test_what_the_reader_could_not_make_out_is_not_also_missing():
    found = [error("place-invalid", "Bad.", "row 3"), error("boards-invalid", "Bad.", "row 2")]
    assert scored(entrants([1, None]), boards=None, found=found).findings == found
