"""Writers of small made-up PBN files, BBO pages and workbooks. Every name and id in them is invented."""

import datetime as dt
import io
import struct
import zipfile
from html import escape

import openpyxl

PBN_COLUMNS = r"Rank\2R;PairId\2R;Names\30L;NrBoards\2R;MemberID1\5R;MemberID2\5R"
PBN_ROWS = [
    '1 7 "Zoë Lund - Bo Ek" 18 "11" "12"',
    '2 8 "Cy Näs - Di Orr" 18 "13" "14"',
    '3 9 "Ed Poe - Flo Ray" 18 "15" "16"',
]


def pbn(rows=PBN_ROWS, columns=PBN_COLUMNS, after="", meta=None, **tags):
    tags = {"Event": "Club Night", "Date": "2025.03.21", "Board": "1", "Competition": "Pairs"} | tags
    lines = ["% PBN 2.1", *(f'% <META  name={k}  content="{v}">' for k, v in (meta or {}).items())]
    lines += [f'[{name} "{value}"]' for name, value in tags.items() if value is not None]
    return "\n".join([*lines, f'[TotalScoreTable "{columns}"]', *rows, after])


KEY = "77-1742601600"  # midnight UTC, at the start of 22 March 2025
NORTH = [("Zoë L+bo_ek", "61.50"), ("cy+Robot", "50.00")]
EAST = [("ed+flo", "55.25"), ("gus+hal", "33.25")]
LEADERS = [(1, "Zoë L+bo_ek", "61.50"), (2, "ed+flo", "55.25")]


def html_rows(rows, tag="td"):
    return "".join("<tr>" + "".join(f"<{tag}>{cell}</{tag}>" for cell in row) + "</tr>\n" for row in rows)


def bbo(sections=(NORTH, EAST), leaders=LEADERS, tables=2, title="#77 Club Night"):
    def link(score):
        return f'<a href="hands.php?tourney={KEY}-&username=x">{score}</a>'

    page = f'<html><body>\n<table class="bbo_t_l">{html_rows([("Title", escape(title)), ("Tables", tables)])}'
    page += '</table>\n<div class="bbo_tr_o"><table>' + html_rows([("Rank", "Name", "Score (%)")], "th")
    page += html_rows((rank, escape(name), link(score)) for rank, name, score in leaders) + "</table></div>\n"
    for number, section in enumerate(sections, 1):
        page += f"<div class='sectionbreak'>Section {number}</div><div class='onesection'><table>"
        page += html_rows([("Name", "Score (%)", "Rank")], "th")
        page += html_rows((escape(name), link(score), n) for n, (name, score) in enumerate(section, 1))
        page += "</table></div>\n"
    return page + "</body></html>\n"


DAY = dt.date(2025, 3, 21)
CELLS = [
    ["event", "end_date", "kind", "boards", "place", "id1", "name1", "id2", "name2"],
    ["Club Night", DAY, "pairs", 18, 1, 11, "Zoë Lund", 12, "Bo Ek"],
    ["Club Night", DAY, "pairs", 18, 2, 13, "Cy Näs", 14, "Di Orr"],
    ["Club Night", DAY, "pairs", 18, 3, 15, "Ed Poe", 16, "Flo Ray"],
]


def xlsx(rows=CELLS, change=None, **more_sheets):
    book = openpyxl.Workbook()
    book.active.title = "Results"
    for name, sheet_rows in {"Results": rows, **more_sheets}.items():
        sheet = book[name] if name in book else book.create_sheet(name)
        for row in sheet_rows:
            sheet.append(row)
    if change:
        change(book)
    book.save(file := io.BytesIO())
    return file.getvalue()


def zipped(parts):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in parts.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, 1)
    return file.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def edited(data, part, old, new):
    parts = unzipped(data)
    assert old in parts[part]
    return zipped(parts | {part: parts[part].replace(old, new, 1)})


def ods_row(row, repeated=1):
    """A cell given as bytes is ready XML."""

    def cell(value):
        if isinstance(value, bytes):
            return value.decode()
        if isinstance(value, dt.date):
            return f'<table:table-cell office:value-type="date" office:date-value="{value}"/>'
        if isinstance(value, int | float):
            return f'<table:table-cell office:value-type="float" office:value="{value}"/>'
        text = f"<text:p>{escape(value or '')}</text:p>"
        return f'<table:table-cell office:value-type="string">{text}</table:table-cell>'

    cells = "".join(map(cell, row)) + '<table:table-cell table:number-columns-repeated="1000"/>'
    return f'<table:table-row table:number-rows-repeated="{repeated}">{cells}</table:table-row>'


def ods(rows=CELLS, manifest=""):
    body = "".join(row if isinstance(row, str) else ods_row(row) for row in rows)
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
    )
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": f"<manifest:manifest>{manifest}</manifest:manifest>",
            "content.xml": f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Results">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        }
    )


def record(kind, data=b""):
    return struct.pack("<HH", kind, len(data)) + data


def xls(rows=CELLS, in_book=b"", in_sheet=b""):
    """Excel 97's records, with one sheet. Style 1 shows a date."""

    def start(kind):
        return record(0x809, struct.pack("<HH12x", 0x600, kind))

    sheet = start(0x10)
    for r, row in enumerate(rows):
        for c, value in enumerate(row):
            if isinstance(value, dt.date):
                sheet += record(0x203, struct.pack("<HHHd", r, c, 1, (value - dt.date(1899, 12, 30)).days))
            elif isinstance(value, int | float):
                sheet += record(0x203, struct.pack("<HHHd", r, c, 0, value))
            elif value:
                sheet += record(0x204, struct.pack("<HHHHB", r, c, 0, len(value), 1) + value.encode("utf-16-le"))
    book = start(5) + in_book + b"".join(record(0xE0, struct.pack("<HH16x", 0, style)) for style in (0, 14))
    book += record(0x85, struct.pack("<IHBB", len(book) + 23, 0, 7, 0) + b"Results") + record(0xA)
    return compound("Workbook", book + sheet + in_sheet + record(0xA))


def compound(name, stream):
    """An older Office file with one stream, of up to 63 KB."""
    end, free = 0xFFFFFFFE, 0xFFFFFFFF
    count = max(8, len(stream) // 512 + 1)

    def entry(title, kind, child, first, size):
        written = f"{title}\0".encode("utf-16-le")
        return struct.pack("<64sHBBIII36xIQ", written, len(written), kind, 1, free, free, child, first, size)

    header = struct.pack(
        "<8s16x5H6x9I", bytes.fromhex("d0cf11e0a1b11ae1"), 62, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, end, 0, end, 0
    )
    chain = struct.pack(f"<{count + 2}I", 0xFFFFFFFD, end, *range(3, count + 2), end)
    folder = entry("Root Entry", 5, 1, end, 0) + entry(name, 2, free, 2, count * 512)
    blocks = (header + bytes(4)).ljust(512, b"\xff"), chain.ljust(512, b"\xff"), folder.ljust(512, b"\0")
    return b"".join(blocks) + stream.ljust(count * 512, b"\0")


def html_table(rows=CELLS):
    cells = ([escape("" if value is None else str(value)) for value in row] for row in rows)
    return f"<html><body><table>{html_rows(cells)}</table></body></html>".encode()


def excel_xml(rows=CELLS):
    def cell(value):
        if isinstance(value, bytes):
            return value.decode()
        if isinstance(value, dt.date):
            return f'<Cell><Data ss:Type="DateTime">{value}T00:00:00.000</Data></Cell>'
        return f'<Cell><Data ss:Type="String">{escape("" if value is None else str(value))}</Data></Cell>'

    space = "urn:schemas-microsoft-com:office:spreadsheet"
    body = "".join(f"<Row>{''.join(map(cell, row))}</Row>" for row in rows)
    return (
        f'<?xml version="1.0"?>\n<?mso-application progid="Excel.Sheet"?>\n<Workbook xmlns="{space}" '
        f'xmlns:ss="{space}"><Worksheet ss:Name="Results"><Table>{body}</Table></Worksheet></Workbook>'
    ).encode()


WORKBOOKS = [xlsx, xls, ods]
TABLE_WRITERS = [*WORKBOOKS, html_table, excel_xml]
TEAM_COLUMNS = "Rank;TeamId;TeamName;NrRounds;RosterDetails;CountryIOC"
TEAM_ROWS = [
    '1 1 "Oaks" 1 "11,Lund,Zoë|12,Ek,Bo|+3,Näs,Cy|14,Orr,Di|15,Poe,Ed" "SWE"',
    '2 2 "Elms" 1 "21,A,Al|22,B,Bea|23,C,Cat|24,D,Dan" -',
]
MATCH = (
    '[ScoreTable "TeamId_Home;TeamId_Away;LineupDetails_Home;LineupDetails_Away"]\n'
    '1 2 "1,O,N,11,Lund,Zoë|1,O,S,12,Ek,Bo|1,C,E,+3,Näs,Cy|1,C,W,14,Orr,Di" '
    '"1,O,E,21,A,Al|1,O,W,22,B,Bea|1,C,N,23,C,Cat|1,C,S,24,D,Dan"\n'
)
BYES = '[ScoreTable "PairId_NS;PairId_EW;Contract"]\n7 - "Bye"\n8 9 3N\n'
