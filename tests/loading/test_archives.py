import io
import zipfile

import pytest

from registry.formats.archives import GivenFile, unpacked
from registry.scoring import limits
from tests.support.world import FOUR_PAIRS, table

RESULT = table(*FOUR_PAIRS)


def zipped(members, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


@pytest.fixture
def unpack(tmp_path):
    def run(data, name="a.zip"):
        (tmp_path / "given").write_bytes(data)
        files = unpacked(GivenFile(name, tmp_path / "given"), tmp_path / "out")
        assert all(path.name.isdigit() or path.name in ("given", "out") for path in tmp_path.rglob("*"))
        return {f.name.removeprefix("a.zip/"): f.fault.code if f.fault else "clutter" * bool(f.clutter) for f in files}

    return run


def test_clutter_is_marked_but_nothing_that_holds_a_ranking(unpack):
    clutter = dict.fromkeys(("__MACOSX/x/._a.csv", "x/.DS_Store", "Thumbs.db", "desktop.ini", "x/~$a.xlsx"), b"\0\1")
    clutter |= {"x/": b"", "READ ME.txt": b"Our results.\n", "a.png": b"\x89PNG..", "a.pdf": b"%PDF-1.4"}
    clutter |= {"a_files/a.css": b"a{}", "a_files/ad.html": b"<html><body>Buy</body></html>"}
    results = {"readme.csv": RESULT, "result_files/a.csv": RESULT, "notes.txt": b"Who knows", "named.pdf": RESULT}
    results["book.xlsx"] = zipped({"xl/workbook.xml": "x"})
    assert unpack(zipped(clutter | results)) == dict.fromkeys(clutter, "clutter") | dict.fromkeys(results, "")


@pytest.mark.parametrize("part", ["xl/workbook.xml", "mimetype"])
def test_a_workbook_is_no_archive_whatever_its_name(unpack, part):
    assert unpack(zipped({part: "x"})) == {"a.zip": ""}


def locked(data):
    at = data.index(b"PK\x01\x02") + 8
    return data[:at] + b"\x01" + data[at + 1 :]


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (zipped({"../up.csv": RESULT}), "zip-odd-name"),
        (zipped({"/top.csv": RESULT}), "zip-odd-name"),
        (zipped({"in.zip": zipped({"a.csv": RESULT})}), "zip-nested"),
        (locked(zipped({"a.csv": RESULT})), "zip-locked"),
        (zipped({"a.csv": RESULT})[:-30], "zip-damaged"),
        (zipped({"a.csv": RESULT}, zipfile.ZIP_STORED).replace(b"Name a", b"Name z"), "zip-damaged"),
        (zipped({"a.csv": RESULT}, zipfile.ZIP_BZIP2), "zip-method"),
        (zipped({}), "zip-empty"),
        (zipped({"a.csv": b"x" * 600, "b.csv": b"x" * 600}), "unpacked-too-big"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_zip_is_named_as_such(unpack, monkeypatch, data, code):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    assert list(unpack(data).values()) == [code]
