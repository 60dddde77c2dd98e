import shutil
import unicodedata

import pytest

from tests.certificate.made_up import CJK, NOTO, drawn, fonts_of, name_on, needs_cjk, needs_noto
from titles.certificate import embedding, faces
from titles.certificate.drawing import MissingFont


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


def test_an_accent_with_no_composed_form_is_raised_over_a_capital():
    def baselines(name):
        operations = drawn(name=name).pages[0].get_contents().operations
        return {operands[5] for operands, operator in operations if operator == b"Tm"}

    assert baselines("Ọ\u0300ṣun") - baselines("ọ\u0300ṣun")


def test_invisible_controls_are_left_out():
    assert name_on(drawn(name="\u202eOdile\n\tVarn\u00adhagen\0")) == ["Odile Varnhagen"]


@needs_cjk
@pytest.mark.parametrize(
    ("name", "country", "face"),
    [
        ("欧阳骨直 (Ouyang)", "China", "SC"),
        ("骨川 さくら", "Brazil", "JP"),
        ("\ufa19骨 直", "Japan", "JP"),
        ("김하늘", "Korea", "KR"),
    ],
)
def test_the_optional_font_draws_chinese_japanese_and_korean(name, country, face):
    document = drawn([CJK], name=name, country=country)
    assert name_on(document) == [name]
    assert [font for font in fonts_of(document) if "CJK" in font] == [f"/MPDFAA+NotoSerifCJK{face}"]


def missing_letters(name, folders):
    try:
        drawn(folders, name=name)
    except MissingFont as refusal:
        return refusal.characters
    return ""


def test_without_the_font_the_letters_are_named_once_each(tmp_path):
    assert missing_letters("Lin 林欧林", [tmp_path / "absent"]) == "林欧"
    with pytest.raises(MissingFont) as refusal:
        drawn([tmp_path / "absent"], name="Lin 林欧林", country="巍")
    assert refusal.value.characters == "林欧巍"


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
    (thai,) = faces.in_file(NOTO / "NotoSerifThai-Regular.ttf")
    (tmp_path / "small.ttf").write_bytes(embedding.cut_down(thai, "\u0e33"))
    (small,) = faces.in_file(tmp_path / "small.ttf")
    assert small.has("\u0e4d\u0e32")
