from registry.scoring import limits
from registry.scoring.findings import Report, error, said_once, warning
from registry.scoring.members import member
from tests.scoring.made_up import entrants, scored


def test_players_without_an_id_are_counted_and_named():
    pairs = [
        e._replace(members=(member("", f"Al {e.place}"), member("", f"Bo {e.place}"))) for e in entrants(range(1, 8))
    ]
    [finding] = scored(pairs).findings
    assert finding.message.startswith(
        "14 players have no id, so any points are kept under their names alone: Al 1 (row 2),"
    )
    assert finding.message.endswith("Bo 7 (row 8).")


def test_any_other_kind_is_said_once_too():
    found = [warning("row-unclear", where=f"row {n}", text=f"{n}x") for n in (2, 3)]
    [finding] = said_once(found)
    assert finding.message == ("We have not acted on the note “2x”. There are 2 like this: “2x” (row 2), “3x” (row 3).")
    assert said_once([finding]) == [finding]


def test_other_words_and_a_few_errors_stay_apart():
    found = [
        *(warning("second-ranking", wording=which) for which in ("first", "last")),
        *(warning("player-deceased", who=who) for who in ("Al", "Bo")),
        warning("odd", "One thing."),
        warning("odd", "Another."),
        *(error("bad", "Bad.", f"row {n}") for n in "123"),
    ]
    assert said_once(found) == found


def test_a_flood_of_one_kind_is_counted_in_full_and_hides_no_other():
    report = Report()
    for row in range(limits.FINDINGS + 50):
        report.warning("row-skipped", where=f"row {row}", text="Total")
    report.warning("interim-ranking", wording="no-points")
    many, other = said_once(report.findings)
    assert (many.message[:8], other.code) == (f"{limits.FINDINGS + 50} rows", "interim-ranking")


def test_rows_whose_errors_were_summed_up_are_not_reported_again():
    unread = said_once(error("place-invalid", "No place.", f"row {n}") for n in range(2, 8))
    assert [finding.code for finding in scored(entrants([None] * 6), found=unread).findings] == ["place-invalid"]


def test_errors_of_one_code_are_said_once_with_what_each_is_about():
    [finding] = said_once(error("bad", f"“{cell}” is bad.", f"row {n}", text=cell) for n, cell in enumerate("abcd"))
    assert finding.message == "“a” is bad. There are 4 like this: “a” (row 0), “b” (row 1), “c” (row 2), “d” (row 3)."
