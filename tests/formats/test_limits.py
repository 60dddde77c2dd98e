"""The limits are lowered here. The benchmark times input of full size."""

import pytest

from registry.core.refusal import Refusal
from registry.formats import notes
from registry.formats.reading import read, read_events
from registry.formats.table import members
from registry.scoring import limits
from registry.scoring.checks import check_entrants
from registry.scoring.findings import Report, errors
from tests.support.world import table
from titles.loading.balance_sheet import read_openings
from titles.rosters.reader import read_roster
from titles.wizard import openings
from titles.wizard.games_table import open_games

PAIRS = [(f"a{n}", f"b{n}") for n in range(1, 5)]
PLAYER = "<PLAYER><NATIONAL_ID_NUMBER>{}</NATIONAL_ID_NUMBER></PLAYER>"


def rows(head, row, end=""):
    return (head + "".join(row.format(n, *pair) for n, pair in enumerate(PAIRS, 1)) + end).encode()


EIGHT_PLAYERS = {
    "columns": rows("place,id1,id2\n", "{},{},{}\n"),
    "one cell": rows("place,ids\n", "{},{} & {}\n"),
    "a row each": rows("place,pair,id\n", "{0},{0},{1}\n{0},{0},{2}\n"),
    "lined up": rows("place   id1   id2\n", "{}       {}    {}\n"),
    "page": rows("<table><tr><th>place<th>id1<th>id2", "<tr><td>{}<td>{}<td>{}", "</table>"),
    "PBN": rows('[Event "Open"]\n[TotalScoreTable "Rank;Names"]\n', '{} "{} - {}"\n'),
    "extractor": rows("#Ranking,Section 1\n#Rank,Name,Score\n", "{0},{1}+{2},-{0}\n"),
    "USEBIO": rows(
        "<USEBIO><EVENT><PARTICIPANTS>",
        f"<PAIR><PLACE>{{}}</PLACE>{PLAYER * 2}</PAIR>",
        "</PARTICIPANTS></EVENT></USEBIO>",
    ),
}


def faults(data):
    return [finding.code for finding in errors(read(data).findings)]


@pytest.mark.parametrize("data", EIGHT_PLAYERS.values(), ids=EIGHT_PLAYERS)
def test_every_format_has_the_same_cap_on_players(data, monkeypatch):
    monkeypatch.setattr(limits, "PLAYERS", 8)
    assert sum(len(entrant.members) for entrant in read(data).ranking.entrants) == 8
    monkeypatch.setattr(limits, "PLAYERS", 7)
    assert (read(data).ranking, faults(data)) == (None, ["too-many-players"])


def test_the_cap_is_for_each_event_of_a_load(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "PLAYERS", 2)
    (path := tmp_path / "results.csv").write_bytes(rows("event,place,id1,id2\n", "Open {},1,{},{}\n"))
    assert [reading.ranking.event for reading in read_events(path)] == [f"Open {n}" for n in range(1, 5)]


@pytest.mark.parametrize("data", [table(*["a b c d e f"] * 4), rows("place,names\n", "{},{}&{}&c&d&e&f\n")])
def test_a_table_of_far_too_many_is_refused_before_any_player_is_read(data, monkeypatch):
    monkeypatch.setattr(limits, "PLAYERS", 8)
    for costly in ("read_member", "lineup", "split_names"):
        monkeypatch.setattr(members, costly, None)
    assert faults(data) == ["too-many-players"]


def _games(data):
    with open_games(data, Report()) as games:
        return list(games.checked(Report()))


OTHER_TABLES = [
    (read_roster, rows("id,name\n", "{1},{2}\n")),
    (read_openings, rows("id,balance\n", "{1},{0}\n")),
    (lambda data: openings._read(data, Report()), rows("player,master_points\n", "{1},{0}\n")),
    (_games, rows("game,played_at,kind,player,place\n", "g,2026-03-02T12:00:00Z,regular,{1},{0}\n")),
]


@pytest.mark.parametrize(("reader", "data"), OTHER_TABLES)
@pytest.mark.parametrize(
    ("limit", "more", "code"),
    [("PLAYERS", b"", "too-many-players"), ("CELLS", b"", "too-many-cells"), ("EMPTY_ROWS", b",\n", "too-many-rows")],
)
def test_other_tables_are_capped_too(reader, data, limit, more, code, monkeypatch):
    assert reader(data + more * 30)
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(Refusal) as refused:
        reader(data + more * 30)
    assert [finding.code for finding in refused.value.findings] == [code]


@pytest.mark.parametrize("end", [b"\n", b"\r", b"\r\n"])
@pytest.mark.parametrize(
    ("form", "code"), [("columns", "too-many-rows"), ("extractor", "too-many-rows"), ("lined up", "line-too-long")]
)
def test_endless_empty_lines_are_refused(form, code, end, monkeypatch):
    for limit in ("EMPTY_ROWS", "SHEET_ROWS"):
        monkeypatch.setattr(limits, limit, 1000)
    assert faults(EIGHT_PLAYERS[form] + end * 900) == []
    assert faults(EIGHT_PLAYERS[form] + end * 300_000) == [code]


def test_a_long_table_may_have_an_empty_line_after_every_row(monkeypatch):
    monkeypatch.setattr(limits, "EMPTY_ROWS", 10)
    data = "place,name\r\r\n" + "".join(f"{n},{'Long' * 40} {n}\r\r\n" for n in range(1, 2001))
    assert len(read(data.encode()).ranking.entrants) == 2000


def test_unused_columns_are_searched_only_so_far(monkeypatch):
    monkeypatch.setattr(limits, "UNREAD_TEXT", 60)
    assert faults(rows("place,id1,club,fee\n", "{0},{1},Harbour,{0}\n")) == []
    assert faults(rows("place,id1,club\n", "{},{},Harbour {}\n")) == ["too-many-cells"]


@pytest.mark.parametrize("column", ["name1", "team"])
def test_a_text_far_too_long_for_a_name_is_refused_and_not_searched_for_notes(column, monkeypatch):
    monkeypatch.setattr(notes, "_BARE", None)
    ranking = read(f"place,id1,{column}\n1,a,{'Long' * 100} (DQ)\n".encode()).ranking
    assert [finding.code for finding in check_entrants(ranking)] == ["text-too-long"]
