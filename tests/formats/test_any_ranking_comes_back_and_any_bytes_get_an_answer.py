import csv
import datetime as dt
import io
import unicodedata
from dataclasses import replace
from xml.sax.saxutils import escape

from hypothesis import given, settings
from hypothesis import strategies as st

from registry.formats.findings import errors
from registry.formats.members import member
from registry.formats.ranking import Entrant, Kind, Ranking
from registry.formats.reading import read
from registry.formats.table_members import are_plain, read_member
from registry.scoring.result import score
from registry.scoring.scale import Rules
from tests.formats import made_up
from tests.formats.made_up import tags

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)
names = st.text("abZéŁ李 ,;\"'&<-", max_size=8).map(lambda middle: f"A{middle}z")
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


def as_table(ranking, separator):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator)
    people = [f"{part}{n}" for n in range(1, 7) for part in ("id", "name")]
    writer.writerow(["event", "event_id", "end_date", "kind", "boards", "place", "field", *people])
    facts = [ranking.event, ranking.event_id, ranking.end_date, ranking.kind, ranking.boards]
    for entrant in ranking.entrants:
        writer.writerow([*facts, entrant.place, entrant.field, *(c for m in entrant.members for c in m[:2])])
    return text.getvalue()


def as_usebio(ranking):
    entrants = []
    for entrant in ranking.entrants:
        players = [tags(PLAYER_NAME=escape(who.name), NATIONAL_ID_NUMBER=who.id) for who in entrant.members]
        inside = players[0] if ranking.kind is Kind.INDIVIDUAL else "".join(tags(PLAYER=p) for p in players)
        entrants.append(
            tags(**{ELEMENTS[ranking.kind]: tags(PLACE=entrant.place, DIRECTION=entrant.field) + inside})
        )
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
    return replace(result.ranking, entrants=tuple(e._replace(where="") for e in result.ranking.entrants))


@seeded
@given(rankings(), st.sampled_from(",;\t"), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_a_table_gives_back_its_ranking(ranking, separator, codec):
    assert read_back(as_table(ranking, separator).encode(codec)) == ranking


@seeded
@given(rankings(), st.sampled_from(["utf-8", "utf-16"]))
def test_usebio_gives_back_its_ranking(ranking, codec):
    assert read_back(as_usebio(ranking).encode(codec)) == ranking


tricky = st.text("a10 .|#~-é\u0301\xa0", max_size=3) | st.sampled_from(
    ["GIB", "Director", "88888888", "NULL", "p1"]
)


@settings(seeded, max_examples=1000)
@given(st.just("p1") | tricky, st.just("Bo") | tricky, st.just("") | tricky)
def test_the_quick_way_to_read_players_agrees_with_the_careful_one(player_id, name, country):
    if are_plain([player_id], [name], [country]):
        assert read_member((player_id, name, country)) == (player_id, name, country, "player")


ORIGINALS = [
    made_up.TABLE,
    "Pos;Pair;Direction;Player;Date;Time;DQ\n1=;3;NS;Bo Ek;3/4/26;7pm;\n;;;Di Orr;;;\n1=;3;EW;Al;;;x\n",
    "event_id\tplace\tids\tnames\tcountry\n7\t1\t11+12\tBo Ek & Di Orr\tSWE\n",
    made_up.usebio(tags(SESSION=made_up.TWO_PAIRS + made_up.boards(2, (1, 2))) * 2),
    made_up.usebio(
        made_up.participants(made_up.team(1, 1, made_up.pair(1, None, 11, 12, BOARDS_PLAYED=2))),
        tags(MATCH=tags(TEAM=1, OPPOSING_TEAM=2) + made_up.boards(2)),
    ),
]
pieces = st.binary(max_size=3) | st.sampled_from(
    [b'"', b",", b"\n", b"\x00", b"&#0;", b"<", b"\xed\xa0\x80", b"0"]
)


@settings(seeded, max_examples=600)
@given(
    st.sampled_from(ORIGINALS),
    st.lists(st.tuples(st.integers(0, 999), st.integers(0, 20), pieces), max_size=4),
)
def test_mangled_bytes_give_a_result_or_a_refusal(original, edits):
    data = original.encode()
    for position, length, piece in edits:
        start = len(data) * position // 1000
        data = data[:start] + piece + data[start + length :]
    result = read(data)
    assert "reader-failed" not in made_up.codes(result)
    assert result.ranking or errors(result.findings)
    texts = [str(finding) for finding in result.findings]
    texts += [text for heading, _, samples in result.headings for text in (heading, *samples)]
    if ranking := result.ranking:
        texts += [ranking.event, ranking.event_id, *map(str, score(ranking, Rules()).findings)]
        for entrant in ranking.entrants:
            texts += [
                entrant.where,
                entrant.team,
                entrant.score,
                *(t for who in entrant.members for t in who),
            ]
    assert not {"Cc", "Cs"} & set(map(unicodedata.category, "".join(texts)))
