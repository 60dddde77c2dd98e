import datetime as dt
import random
import tracemalloc

import pytest

from registry.formats.reading import read_events
from registry.scoring import limits
from registry.scoring.ranking import Hints
from tests.formats.made_up import TWO_PAIRS, codes, lineups, located, usebio


def events(tmp_path, *lines, encoding="utf-8"):
    path = tmp_path / "results"
    path.write_text("\n".join(lines) + "\n", encoding)
    return list(read_events(path))


def ids(results):
    return [[entrant.members[0].id for entrant in result.ranking.entrants] for result in results]


def test_an_event_is_known_by_its_id_else_by_name_date_and_time(tmp_path):
    found = events(
        tmp_path,
        "event_id,event,end_date,start_time,place,id1",
        "7,Cup,2025-03-21,19:00,1,a",
        "8,Cup,2025-03-21,19:00,1,b",
        ",Daily,2025-03-21,00:00,1,c",
        ",Daily,2025-03-21,14:00,1,d",
        ",Daily,2025-03-22,14:00,1,e",
        "7.0,Cup,2025-03-21,19:00,2,f",
        ",DAILY,21/03/2025,2 pm,2,g",
    )
    assert ids(found) == [["a", "f"], ["b"], ["c"], ["d", "g"], ["e"]]


def test_facts_on_each_events_first_row_only(tmp_path):
    found = events(tmp_path, "event,boards,place,id1", "A,12,1,a", ",,2,b", "B,,1,c", ",,2,d")
    assert ids(found) == [["a", "b"], ["c", "d"]]
    assert [result.ranking.boards for result in found] == [12, None]


def test_an_event_without_a_time_is_not_swallowed_by_the_one_before(tmp_path):
    found = events(tmp_path, "event,start_time,place,id1", "A,10:00,1,a", "A,,2,b", "A,,1,c", "A,,2,d")
    assert ids(found) == [["a", "b"], ["c", "d"]]


def test_a_later_date_settles_an_earlier_one(tmp_path):
    rows = ("A,03/04/2026,1,a", "B,03/25/2026,1,b", "A,2026-03-04,2,c")
    found = events(tmp_path, "event,end_date,place,id1", *rows)
    assert [result.ranking.end_date for result in found] == [dt.date(2026, 3, 4), dt.date(2026, 3, 25)]
    assert ids(found) == [["a", "c"], ["b"]]


def test_dates_in_both_orders_settle_nothing(tmp_path):
    found = events(tmp_path, "end_date,place,id1", "03/04/2026,1,a", "03/25/2026,1,b", "26/03/2026,1,c")
    assert [codes(result) for result in found] == [["date-ambiguous"], [], []]


def test_each_fault_stays_with_its_event_and_a_files_warning_comes_once(tmp_path):
    found = events(tmp_path, "event,place,name1", "A,1,Zoë", "B,x,Bo", "C,1,Di", encoding="cp1252")
    assert list(map(located, found)) == [[("encoding-guessed", "")], [("place-invalid", "row 3")], []]


def test_a_cut_off_table_gives_no_event_at_all(tmp_path):
    [result] = events(tmp_path, "event,place,id1", "A,1,a", 'B,1,"b')
    assert (result.ranking, codes(result)) == (None, ["cut-off"])


def test_shuffled_rows_are_gathered_without_holding_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 100_000)
    monkeypatch.setattr("registry.formats.table.events._CELLS_HELD", 3000)
    rows = [f"E{event},{place},p{event + place}\n" for event in range(80) for place in range(1, 151)]
    random.Random(1).shuffle(rows)
    path = tmp_path / "results.csv"
    path.write_text("event,place,id1\n" + "".join(rows))
    tracemalloc.start()
    try:
        names = set()
        for result in read_events(path):
            name = result.ranking.event
            names.add(name)
            assert sorted(lineups(result)) == [(n, [(f"p{int(name[1:]) + n}", "")]) for n in range(1, 151)]
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert len(names) == 80
    assert peak < 2_000_000  # the rows alone would take twice this


def test_usebio_files_are_imported_too(tmp_path):
    second = usebio(TWO_PAIRS, EVENT_DESCRIPTION="Late").removeprefix('<USEBIO Version="1.2">')
    found = events(tmp_path, usebio(TWO_PAIRS).removesuffix("</USEBIO>") + second)
    assert [result.ranking.event for result in found] == ["Club Night", "Late"]


def test_a_missing_file_is_a_finding(tmp_path):
    assert list(map(codes, read_events(tmp_path / "absent.csv"))) == [["file-unreadable"]]


@pytest.mark.parametrize("codec", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("limit", [400, 404, 408])
def test_a_table_above_the_limit_keeps_its_letters(codec, limit, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", limit)
    [result] = events(tmp_path, "place,id1", *(f"{n},äëöüäëöü{n}" for n in range(1, 100)), encoding=codec)
    assert ids([result]) == [[f"äëöüäëöü{n}" for n in range(1, 100)]]


def test_another_encoding_beyond_the_limit_is_refused_until_it_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 200_000)
    [result] = events(tmp_path, "place,id1", "1,a", *[" " * 999] * 300, "2,Zoë", encoding="cp1252")
    assert (result.ranking, codes(result)) == (None, ["encoding-wrong"])
    assert ids(read_events(tmp_path / "results", Hints(encoding="windows-1252"))) == [["a", "Zoë"]]
