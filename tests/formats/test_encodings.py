import pytest

from registry.formats.reading import read
from registry.formats.text import ENCODINGS
from registry.scoring.ranking import Hints
from tests.formats.made_up import PAIRS, TABLE, codes, lineups
from tests.support.preview import Preview


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_unicode_needs_no_warning(codec):
    result = read(TABLE.encode(codec))
    assert (lineups(result), codes(result)) == (PAIRS, [])


def test_windows_1252_is_a_guess_and_says_so():
    result = read(TABLE.encode("cp1252"))
    assert (lineups(result), codes(result), result.encoding) == (PAIRS, ["encoding-guessed"], "windows-1252")


def test_the_uploader_can_pick_the_encoding():
    result = read(TABLE.replace("Bo Ek", "Łucja Żak").encode("cp1250"), Hints(encoding="windows-1250"))
    assert (result.ranking.entrants[0].members[1].name, codes(result)) == ("Łucja Żak", [])


@pytest.mark.parametrize("codec", dict(ENCODINGS))
def test_every_offered_encoding_works(codec):
    assert lineups(read("place,name1\n1,Bo\n".encode(codec), Hints(encoding=codec))) == [(1, [("", "Bo")])]


def test_a_wrong_or_unknown_encoding_is_refused():
    assert codes(read(TABLE.encode("cp1252"), Hints(encoding="utf-8"))) == ["encoding-wrong"]
    for name in ("klingon", "rot13", "unicode_escape", "\x00"):
        assert codes(read(TABLE.encode(), Hints(encoding=name))) == ["encoding-unknown"]


@pytest.mark.parametrize("codec", ["utf-8", "cp1252", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("name", ["É", "Þóra Ævarsdóttir", "J.-P. Noël-O’Brien"])
def test_a_short_table_full_of_signs_keeps_its_names(name, codec):
    result = read(f"place|name1|%\n1=|{name}|+55.5%\n".encode(codec))
    assert lineups(result) == [(1, [("", name)])]


def test_a_byte_order_mark_outranks_the_chosen_encoding():
    for codec in ("utf-8-sig", "utf-16"):
        assert lineups(read(TABLE.encode(codec), Hints(encoding="windows-1250"))) == PAIRS


@pytest.mark.parametrize("name", ["Źak", "Źaki"])
def test_a_file_that_fits_no_usual_encoding_is_read_once_its_own_is_chosen(name):
    data = f"place,name1\n1,{name}\n".encode("cp1250")
    assert codes(read(data)) == ["encoding-wrong"]
    assert lineups(read(data, Hints(encoding="windows-1250"))) == [(1, [("", name)])]


def test_utf_8_is_known_by_one_letter_among_many_signs():
    rows = "".join(f"{n}=,+{n}%,**.{n}!!\n" for n in range(1, 900))
    result = read(f"place,score,id1\n{rows}".replace("\n100=,+100%,**.100!!", "\n100,1,Zoë").encode())
    assert (result.encoding, result.ranking.entrants[99].members[0].id) == ("utf-8", "Zoë")


def test_letters_far_down_a_file_are_never_replaced():
    filler = (b" " * 999 + b"\n") * 900
    assert lineups(read(b"place,name1\n1,Bo\n" + filler + b"2,Zo\xeb\n"))[1] == (2, [("", "Zoë")])
    mixed = read("place,name1\n1,Zoë\n".encode() + filler + b"2,Zo\xeb Ek\n")
    assert (lineups(mixed)[1], codes(mixed)) == ((2, [("", "Zoë Ek")]), ["encoding-guessed"])


def test_a_file_that_ends_within_a_letter_is_never_read_in_silence():
    assert codes(read((TABLE + "Club Night,2025-03-21,pairs,18,4,17,Al,18,Zoë").encode()[:-1])) == ["encoding-guessed"]
    [finding] = read(TABLE.encode("utf-16")[:-3]).findings
    assert (finding.code, "cut off" in finding.message) == ("encoding-wrong", True)


def test_an_upload_that_fits_no_usual_encoding_is_mended_on_its_preview(world):
    preview = Preview(world, "place,id1,name1,id2,name2\n1,a,Źak,b,B\n2,c,C,d,D\n".encode("cp1250"), world.notify())
    assert "It needs another encoding" in preview.page.text
    preview.post(facts="", encoding="windows-1250")
    world.approve(preview.submit())
    assert world.player("a").name == "Źak"
