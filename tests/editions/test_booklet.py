import datetime as dt
import io

from django.conf import settings
from pypdf import PdfReader

from tests.certificate.made_up import CJK, needs_cjk
from titles.editions.booklet import Booklet, draw
from titles.editions.holders import TitleHolder

DAY = dt.date(2026, 8, 19)


def pages(names, folders):
    rows = tuple(TitleHolder(number, name, "POL", "", 1, DAY, 50_000, False) for number, name in enumerate(names, 1))
    booklet = Booklet(1, DAY, DAY, True, (50_000, 100_000, 250_000), rows, 0, "https://example.org/editions/1/")
    return [page.extract_text() for page in PdfReader(io.BytesIO(draw(booklet, tuple(folders)))).pages]


def test_a_long_list_runs_over_pages_and_loses_nobody():
    names = [*(f"Żaneta Δάφνη Радка {number:03}" for number in range(120)), "{nb} Q\u0301"]
    cover, *others = pages(names, settings.FONT_FOLDERS[:1])
    assert "121 holders" in cover
    assert [name for name in names[:-1] if "".join(others).count(name) != 1] == []
    assert "{nb}" in others[-1]
    assert [f"Page {number} of 5" in page for number, page in enumerate(others, 2)] == [True] * 4
    assert all("Tournament Player, continued" in page for page in others[1:])


def test_a_name_without_a_font_is_marked_and_does_not_stop_the_list():
    _, page = pages(["王小明", "Ann"], settings.FONT_FOLDERS[:1])
    assert "WangXiaoMing *" in page
    assert "Put into Latin letters" in page
    assert "Latin letters" not in pages(["Ann"], settings.FONT_FOLDERS[:1])[1]


@needs_cjk
def test_the_cells_after_a_name_in_another_font_are_right():
    _, page = pages(["王小明", "Ann", "김하늘"], [settings.FONT_FOLDERS[0], CJK])
    for number, name in enumerate(["王小明", "Ann", "김하늘"], 1):
        assert f"{name} Poland {number} 19 Aug 2026 500.00" in " ".join(page.split())
