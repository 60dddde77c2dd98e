import shutil
import unicodedata

import pytest

from tests.certificate.made_up import CJK, NOTO, drawn, fonts_of, name_on, needs_cjk, needs_noto
from titles.certificate import fonts
from titles.certificate.fonts import MissingFont


@pytest.mark.parametrize(
    "name",
    [
        "Żaneta Łęcka-Świątkowa",
        "Işıl İpek Çağlıoğlu",
        "Ευθύμιος Ψαρόπουλος",
        "Йорданка Щёткина",
        "Nguyễn Thị Hường",
        "fiona van der McGRIFFIN",
        "=1+1 <b> **x** __y__ {nb} \\ )",
    ],
)
def test_a_name_is_real_text(name):
    assert name_on(drawn(name=name)) == [name]


def test_loose_accents_are_joined_to_their_letters():
    assert name_on(drawn(name=unicodedata.normalize("NFD", "Đỗ Thị Hường"))) == ["Đỗ Thị Hường"]


def shapes_of(name, folders=()):
    """The box of each closed shape in the name's outline, as its left, top, right and bottom."""
    operations = drawn(folders, name=name).pages[0].get_contents().operations
    invisible = operations.index(([3], b"Tr"))
    start = max(at for at, (_, operator) in enumerate(operations[:invisible]) if operator == b"cm")
    shapes = []
    for operands, operator in operations[start:invisible]:
        if operator == b"m":
            shapes.append([])
        if operator in (b"m", b"l", b"c"):
            shapes[-1].append(operands[-2:])
    sides = [list(zip(*points, strict=True)) for points in shapes if len(points) > 1]
    return [(min(across), min(down), max(across), max(down)) for across, down in sides]


def test_an_accent_with_no_composed_form_is_raised_over_a_capital():
    accent, capital, *_ = sorted(shapes_of("Ọ\u0300"), key=lambda box: box[1])
    assert accent[3] < capital[1]
    assert capital[0] < accent[0] < accent[2] < capital[2]
    assert "".join(name_on(drawn(name="Ọ\u0300ṣun"))).replace(" ", "") == "Ọ\u0300ṣun"


@needs_noto
def test_arabic_letters_are_joined_across_their_vowels():
    # Three letters that join, and no dots. Those that stand on the line must overlap or touch.
    shapes = shapes_of("مُحَم", [NOTO])
    line = 75 + 0.3 * 42 * 25.4 / 72
    standing = sorted(box for box in shapes if box[1] < line - 0.5 < box[3])
    assert len(standing) >= 3
    assert all(box[0] <= max(other[2] for other in standing[:at]) + 0.01 for at, box in enumerate(standing) if at)


def test_invisible_controls_are_left_out():
    assert name_on(drawn(name="\u202eOdile\n\tVarn\u00adhagen\0")) == ["Odile Varnhagen"]


@needs_cjk
@pytest.mark.parametrize(
    ("name", "country", "face"),
    [
        ("欧阳骨直 (Ouyang)", "CHN", "SC"),
        ("骨川 さくら", "BRA", "JP"),
        ("\ufa19骨 直", "JPN", "JP"),
        ("김하늘", "KOR", "KR"),
    ],
)
def test_the_optional_font_draws_chinese_japanese_and_korean(name, country, face):
    document = drawn([CJK], name=name, country=country)
    assert name_on(document) == [name]
    assert [font for font in fonts_of(document) if "CJK" in font] == [f"/MPDFAA+NotoSerifCJK{face}"]


@needs_cjk
def test_the_second_line_of_a_name_can_be_in_another_font_than_the_first():
    name = "欧阳骨直欧阳骨直欧阳骨直欧阳骨直欧阳骨直 Wolfeschlegelsteinhausen Bergerdorff"
    assert name_on(drawn([CJK], name=name)) == name.split(maxsplit=1)


def missing_letters(name, folders):
    try:
        drawn(folders, name=name)
    except MissingFont as refusal:
        return refusal.characters
    return ""


def test_without_the_font_the_letters_are_named_once_each(tmp_path):
    assert missing_letters("Lin 焱欧焱", [tmp_path / "absent"]) == "焱欧"
    with pytest.raises(MissingFont) as refusal:
        drawn([tmp_path / "absent"], name="Lin 焱欧焱", country="巍")
    assert refusal.value.characters == "焱欧巍"


@needs_noto
def test_broken_fonts_are_skipped_and_a_new_one_is_found(tmp_path):
    whole = NOTO / "NotoSerifHebrew-Regular.ttf"
    (tmp_path / "empty.ttc").touch()
    (tmp_path / "words.otf").write_text("Not a font.")
    (tmp_path / "short.ttf").write_bytes(whole.read_bytes()[:-200])
    (tmp_path / "folder.ttf").mkdir()
    (tmp_path / "gone.ttf").symlink_to(tmp_path / "nowhere")
    assert missing_letters("טל", [tmp_path]) == "טל"
    shutil.copy(whole, tmp_path / "folder.ttf" / "HEBREW.TTF")
    assert missing_letters("טל", [tmp_path]) == ""


@needs_noto
def test_a_hebrew_name_starts_on_the_right():
    # pypdf lists the words from left to right, and turns each back into reading order.
    (line,) = name_on(drawn([NOTO], name="אביגיל שחר"))
    assert line.split() == ["שחר", "אביגיל"]


@needs_noto
def test_a_name_that_runs_both_ways_is_refused():
    with pytest.raises(MissingFont) as refusal:
        drawn([NOTO], name="Tal טל")
    assert refusal.value.characters == "טל"


@needs_noto
def test_a_letter_that_is_drawn_in_parts_keeps_them(tmp_path):
    (thai,) = fonts.in_file(NOTO / "NotoSerifThai-Regular.ttf")
    thai.save_subset("\u0e33", tmp_path / "small.ttf")
    (small,) = fonts.in_file(tmp_path / "small.ttf")
    assert small.has("\u0e4d\u0e32")
