import csv
import datetime as dt
import io
from dataclasses import replace
from unittest.mock import patch
from xml.sax.saxutils import escape

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from registry.formats.reading import read
from registry.formats.rows import workbook, workbook_process
from registry.scoring.members import member
from registry.scoring.ranking import Entrant, Kind, Ranking
from tests.formats import in_each_format, made_up
from tests.formats import made_up_files as files
from tests.formats.answers import assert_answered
from tests.formats.made_up import tags

pytestmark = pytest.mark.slow

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=60)
names = st.text("abZéŁ李 ,;\"'&<-", max_size=8).map(lambda middle: " ".join(f"A{middle}z".split()).replace(" - ", "-"))
SIZES = {Kind.INDIVIDUAL: (1, 1), Kind.PAIRS: (2, 2), Kind.TEAMS: (4, 6)}
ELEMENTS = {Kind.INDIVIDUAL: "PLAYER", Kind.PAIRS: "PAIR", Kind.TEAMS: "TEAM"}


@st.composite
def rankings(draw):
    kind = draw(st.sampled_from(Kind))
    entrants = []
    for field in ("NS", "EW") if kind is Kind.PAIRS and draw(st.booleans()) else ("",):
        place = 1
        for position in range(1, draw(st.integers(1, 5)) + 1):
            place = draw(st.sampled_from([place, position]))
            members = [
                member(draw(st.sampled_from(["", f"{len(entrants) + 1}{n}"])), draw(names) + str(n))
                for n in range(draw(st.integers(*SIZES[kind])))
            ]
            entrants.append(Entrant(place, tuple(members), field=field))
    day = draw(st.dates(dt.date(2000, 1, 1), dt.date(2040, 1, 1)))
    shuffled = tuple(draw(st.permutations(entrants)))
    return Ranking(shuffled, draw(names), "E7", day, None, kind, draw(st.integers(1, 200)))


def as_cells(ranking):
    people = [f"{part}{n}" for n in range(1, 7) for part in ("id", "name")]
    rows = [["event", "event_id", "end_date", "kind", "boards", "place", "field", *people]]
    facts = [ranking.event, ranking.event_id, ranking.end_date, ranking.kind.value, ranking.boards]
    for entrant in ranking.entrants:
        players = [cell for who in entrant.members for cell in (who.id and float(who.id), who.name)]
        rows.append([*facts, entrant.place, entrant.field, *players])
    return rows


def as_table(ranking, separator):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(as_cells(ranking))
    return text.getvalue()


def as_pbn(ranking):
    rows = []
    for entrant in ranking.entrants:
        first, last = entrant.members[0], entrant.members[-1]
        people = {
            Kind.INDIVIDUAL: {"Name": first.name, "MemberID": first.id},
            Kind.PAIRS: {"Names": f"{first.name} - {last.name}", "MemberID1": first.id, "MemberID2": last.id},
            Kind.TEAMS: {"RosterDetails": "|".join(f"{who.id},{who.name}," for who in entrant.members)},
        }[ranking.kind]
        cells = " ".join(f'"{pbn_text(cell)}"' for cell in (entrant.field, *people.values()))
        rows.append(f"{entrant.place} {ranking.boards} {cells}")
    columns, date = ";".join(["Rank", "NrBoards", "Direction", *people]), f"{ranking.end_date:%Y.%m.%d}"
    return files.pbn(rows, columns, Event=pbn_text(ranking.event), Date=date, Competition=ranking.kind.title())


def pbn_text(text):
    return text.replace('"', '\\"')


def as_usebio(ranking):
    entrants = []
    for entrant in ranking.entrants:
        players = [tags(PLAYER_NAME=escape(who.name), NATIONAL_ID_NUMBER=who.id) for who in entrant.members]
        inside = players[0] if ranking.kind is Kind.INDIVIDUAL else "".join(tags(PLAYER=p) for p in players)
        entrants.append(tags(**{ELEMENTS[ranking.kind]: tags(PLACE=entrant.place, DIRECTION=entrant.field) + inside}))
    return made_up.usebio(
        made_up.participants(*entrants),
        EVENT_DESCRIPTION=escape(ranking.event),
        EVENT_IDENTIFIER=ranking.event_id,
        DATE=f"{ranking.end_date:%d/%m/%Y}",
        BOARDS_PLAYED=ranking.boards,
        WINNER_TYPE=2 if ranking.entrants[0].field else 1,
    )


def read_back(data):
    result = read(data)
    assert result.findings == ()
    entrants = (  # such names may well be doubted
        e._replace(where="", members=tuple(who._replace(doubts=()) for who in e.members))
        for e in result.ranking.entrants
    )
    return replace(result.ranking, entrants=tuple(entrants))


@seeded
@given(rankings(), st.sampled_from(",;\t"), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_a_table_gives_back_its_ranking(ranking, separator, codec):
    assert read_back(as_table(ranking, separator).encode(codec)) == ranking


@seeded
@given(rankings(), st.sampled_from(["utf-8", "utf-16"]))
def test_usebio_gives_back_its_ranking(ranking, codec):
    assert read_back(as_usebio(ranking).encode(codec)) == ranking


@pytest.mark.parametrize("write", files.TABLE_WRITERS)
@settings(seeded, max_examples=20)
@given(rankings())
def test_a_spreadsheet_gives_back_its_ranking(write, ranking):
    with patch.object(workbook, "run_process", workbook_process.convert):  # far quicker
        assert read_back(write(as_cells(ranking))) == ranking


@seeded
@given(rankings())
def test_pbn_gives_back_its_ranking(ranking):
    # PBN has no word for two fields, so all in first place might as well be one.
    assume(not ranking.entrants[0].field or any(entrant.place > 1 for entrant in ranking.entrants))
    ranking = replace(ranking, event_id="", entrants=tuple(sorted(ranking.entrants)))
    assert read_back(as_pbn(ranking).encode()) == ranking


@seeded
@given(st.lists(st.integers(-9, 9), min_size=4, max_size=24), names, st.sampled_from(["", "+Robot"]))
def test_a_bbo_page_gives_back_its_ranking(scores, name, partner):
    scores.sort(reverse=True)
    field = [(scores.index(score) + 1, f"{name}{n}{partner}", f"{score}.00") for n, score in enumerate(scores)]
    sections = [[row[1:] for row in field[start::3]] for start in range(3)]
    entrants = read(files.bbo(sections, field[:10], len(field) // 4).encode()).ranking.entrants
    assert sorted((e.place, "+".join(who.id for who in e.members), e.score) for e in entrants) == sorted(field)


ORIGINALS = [
    made_up.TABLE,
    "Pos;Pair;Direction;Player;Date;Time;DQ\n1=;3;NS;Bo Ek;3/4/26;7pm;\n;;;Di Orr;;;\n1=;3;EW;Al;;;x\n",
    "event_id\tplace\tids\tnames\tcountry\n7\t1\t11+12\tBo Ek & Di Orr\tSWE\n",
    made_up.usebio(tags(SESSION=made_up.TWO_PAIRS + made_up.boards(2, (1, 2))) * 2),
    made_up.usebio(
        made_up.participants(made_up.team(1, 1, made_up.pair(1, None, 11, 12, BOARDS_PLAYED=2))),
        tags(MATCH=tags(TEAM=1, OPPOSING_TEAM=2) + made_up.boards(2)),
    ),
    files.pbn(after=files.BYES),
    files.pbn(files.TEAM_ROWS, files.TEAM_COLUMNS, files.MATCH, Competition="Teams"),
    files.bbo(),
    files.html_table().decode(),
    files.excel_xml().decode(),
]
LINED_UP = in_each_format.aligned(in_each_format.pairs(Al=("guest", "Al (npc)*"), Bo=("", "王伟")))
NEWER = [
    f"N/S\n{LINED_UP}\nE/W\n{LINED_UP}",
    f"<pre>{LINED_UP}</pre>",
    in_each_format.magic(),
    in_each_format.extractor(played=1),
]
pieces = st.binary(max_size=3) | st.sampled_from([b'"', b",", b"\n", b"\x00", b"&#0;", b"<", b"\xed\xa0\x80", b"0"])


edits = st.lists(st.tuples(st.integers(0, 999), st.integers(0, 20), pieces), max_size=4)


def mangled(data, changes):
    for position, length, piece in changes:
        start = len(data) * position // 1000
        data = data[:start] + piece + data[start + length :]
    return data


@settings(seeded, max_examples=600)
@given(st.sampled_from(ORIGINALS), edits)
def test_mangled_bytes_give_a_result_or_a_refusal(original, changes):
    assert_answered(mangled(original.encode(), changes))


words = st.sampled_from(
    [" ", "  ", "\t", "\n", "#", "(", ")", "*", " & ", " - ", "=", "1", "DQ", "NS", "Rank", "名", "²", "1e99"]
)


@pytest.mark.parametrize("original", NEWER, ids=["lined up", "pre", "magic", "extractor"])
@settings(seeded, max_examples=250)
@given(st.lists(st.tuples(st.integers(0, 999), st.integers(0, 9), pieces | words.map(str.encode)), max_size=6))
def test_mangled_text_gives_a_result_or_a_refusal(original, changes):
    assert_answered(mangled(original.encode(), changes))


@settings(seeded, max_examples=60)
@given(st.lists(st.integers(-9, 9), min_size=4, max_size=12), names)
def test_an_extract_gives_back_its_ranking(scores, name):
    scores.sort(reverse=True)
    field = [(scores.index(score) + 1, f"{name}{n}+b{n}", f"{score}.00") for n, score in enumerate(scores)]
    text = in_each_format.extractor([[row[1:] for row in field[start::3]] for start in range(3)])
    entrants = read(text.encode()).ranking.entrants
    assert sorted((e.place, "+".join(who.id for who in e.members), e.score) for e in entrants) == sorted(field)


@pytest.mark.parametrize("write", files.WORKBOOKS)
@settings(seeded, max_examples=8)
@given(edits.filter(bool))
def test_a_mangled_workbook_gives_a_result_or_a_refusal(write, changes):
    if write is files.xls:
        assert_answered(mangled(write(), changes))
    else:  # the checksum would refuse changes to the packed bytes
        parts = files.unzipped(write())
        name = next(name for name in parts if name.endswith(("sheet1.xml", "content.xml")))
        assert_answered(files.zipped(parts | {name: mangled(parts[name], changes)}))
