"""Fuzzes one reader with atheris: python -m tests.formats.fuzz READER [libFuzzer's options]."""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["registry"]):
    from registry.formats.rows import workbook, workbook_process
    from tests.formats import in_each_format, made_up
    from tests.formats import made_up_files as files
    from tests.formats.answers import assert_answered

XLSX, ODS = files.unzipped(files.xlsx()), files.unzipped(files.ods())
SHEET = "xl/worksheets/sheet1.xml"
FORMULAS = [*files.CELLS, [None, None, None, None, files.DAY, "#N/A", "=A1"]]
SEEDS = {
    "table": [made_up.TABLE, "Pos;Pair;Seat;Player;Date;Time;DQ\n1=;3;NS;Bo;3/4/26;7pm;\n2026-01-02;;;Di;;;x\n"],
    "usebio": [
        made_up.usebio(made_up.tags(SESSION=made_up.TWO_PAIRS + made_up.boards(2, (1, 2))) * 2),
        made_up.usebio(made_up.participants(made_up.team(1, 1, made_up.pair(1, None, 11, 12)))),
    ],
    "pbn": [
        files.pbn(after=files.BYES, meta={"CRSession": 1, "CRSessionCount": 2, "PairCount": 3}),
        files.pbn(files.TEAM_ROWS, files.TEAM_COLUMNS, files.MATCH, Competition="Teams"),
    ],
    "bbo": [files.bbo()],
    "aligned": [in_each_format.aligned(in_each_format.pairs(Al=("guest", "Al (npc)")))],
    "magic": [in_each_format.magic()],
    "extractor": [in_each_format.extractor(played=1)],
    "markup": [files.html_table(), files.excel_xml()],
    # Changes to packed bytes seldom get past the checksum, so bare XML is packed afterwards.
    "workbook": [
        files.xlsx(),
        files.xls(),
        files.ods(),
        files.unzipped(files.xlsx(FORMULAS))[SHEET],
        ODS["content.xml"],
    ],
}


def try_workbook(data):
    if data.startswith(b"<"):
        data = files.zipped(ODS | {"content.xml": data} if b"office" in data[:30] else XLSX | {SHEET: data})
    # XLSX is checked before the library sees it, and so can run here, where the fuzzer follows it.
    workbook.run_process = workbook_process.convert if SHEET.encode() in data else apart
    assert_answered(data)


if __name__ == "__main__":
    apart = workbook.run_process
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(SEEDS[sys.argv[1]]):
            Path(corpus, str(number)).write_bytes(seed if isinstance(seed, bytes) else seed.encode())
        options = ["-max_total_time=120", "-timeout=30", f"-artifact_prefix={tempfile.gettempdir()}/"]
        target = try_workbook if sys.argv[1] == "workbook" else assert_answered
        atheris.Setup([sys.argv[0], corpus, *options, *sys.argv[2:]], target)
        atheris.Fuzz()
