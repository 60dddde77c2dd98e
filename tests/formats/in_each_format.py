"""One made-up ranking, written in each format. An entrant is its place, its score, and each player's id and name."""

import csv
import io
from html import escape

from tests.formats import made_up, made_up_files
from tests.formats.made_up import tags

NAMES = ["Al Ek", "Bo Lund", "Cy Näs", "Di Orr", "Ed Poe", "Flo Ray", "Gus Sand", "Hal Thor"]


def pairs(**changes):
    """Four pairs, of which the first two earn 15 and 11. `Al=("7", "Al Ek (DQ)")` replaces a player."""
    people = [changes.get(name.split()[0], (str(11 + n), name)) for n, name in enumerate(NAMES)]
    return [[str(n + 1), f"{60 - n}.5", *people[2 * n], *people[2 * n + 1]] for n in range(4)]


def with_column(rows, index, cells):
    return [[*row[:index], cell, *row[index + 1 :]] for row, cell in zip(rows, cells, strict=True)]


def _headed(rows):
    people = [f"{part}{n}" for n in range(1, max(map(len, rows)) // 2) for part in ("id", "name")]
    return [["place", "score", *people], *(row + [""] * (len(people) + 2 - len(row)) for row in rows)]


def table(rows):
    csv.writer(text := io.StringIO()).writerows(_headed(rows))
    return text.getvalue()


def lined_up(rows, gap="  ", right=()):
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    padded = (
        [c.rjust(w) if n in right else c.ljust(w) for n, (c, w) in enumerate(zip(row, widths, strict=True))]
        for row in rows
    )
    return "".join(gap.join(row).rstrip() + "\n" for row in padded)


def aligned(rows):
    return lined_up(_headed(rows))


def page(rows):
    return made_up_files.html_table(_headed(rows))


def usebio(rows):
    def players(row):
        people = zip(row[2::2], row[3::2], strict=True)
        return "".join(
            tags(PLAYER=tags(PLAYER_NAME=escape(name), NATIONAL_ID_NUMBER=escape(id_))) for id_, name in people
        )

    entrants = (tags(PAIR=tags(PLACE=row[0], PERCENTAGE=row[1]) + players(row)) + "\n" for row in rows)
    return made_up.usebio(made_up.participants(*entrants))


def pbn(rows):
    count = max(map(len, rows)) // 2 - 1
    cells = ([*row[:2], " - ".join(row[3::2]), *row[2::2], *[""] * (count - len(row[2::2]))] for row in rows)
    columns = ";".join(["Rank;TotalPercentage;Names", *(f"MemberID{n + 1}" for n in range(count))])
    return made_up_files.pbn([" ".join('"' + cell.replace('"', '\\"') + '"' for cell in row) for row in cells], columns)


WRITERS = [table, aligned, page, usebio, pbn]

MAGIC_ROWS = [
    ["Rank", "Pair", "Score", "%", "Name", "M-ID", "Club"],
    ["1", "7", "103,5", "63,9", "Zoë Lund - Bo Ek", "11  12", "Oaks"],
    ["2", "3", "90,0", "55,6", "Cy  Näs - Di Orr", "13  +4", ""],
    ["", "12", "90,0", "55,6", "Ed Poe - Flo van Ray", "15 116", "Elms - Oaks"],
    ["4", "1", "-5,0", "31,9", "Gus Sand - Hal Thor", "+7  +8", ""],
]


def magic(rows=MAGIC_ROWS, first_line="2 tables, 4 pairs. Number of boards: 18.", **meta):
    facts = {"Generator": "Magic Contest", "ContestDate": "2025-03-21", "ContestName": "Club Night", "BoardCount": 18}
    head = "".join(f'<META name={name} content="{value}">\n' for name, value in (facts | meta).items())
    ranking = escape(lined_up(rows, right=(0, 1, 2, 3, 5)))
    boards = (
        "<a name='scoretables'>\n-----\nBoard:  1\n Pair  Contr    Result   Score\n 7  3  3N  N +2   460  6,0 0,0\n"
    )
    return f"<HTML><HEAD>{head}</HEAD><BODY><PRE>\n{first_line}\n\n{ranking}{boards}</PRE></BODY></HTML>"


def extractor(sections=(made_up_files.NORTH, made_up_files.EAST), boards=12, played=12, separator=","):
    rows = [
        ["#ProgramName", "BBO Extractor"],
        ["#Title", "#77 Club Night"],
        ["#BoardCount", boards],
        ["#Date", "03/04/2025"],
    ]
    for number, section in enumerate(sections, 1):
        rows += [["#Ranking", f"Section {number}", number, "NS"], ["#Rank", "Name", "Score", "pair"]]
        rows += [[rank, name, score, rank] for rank, (name, score) in enumerate(section, 1)]
    rows += [["#TravellerLines"], ["#Board", "North", "South", "East", "West"]]
    rows += [
        [board + 1, *f"{north}+{east}".split("+")]
        for board in range(played)
        for (north, _), (east, _) in zip(made_up_files.NORTH, made_up_files.EAST, strict=True)
    ]
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(
        [*rows, [], ["#Substitutions"], ["#Pair", "Name1"]]
    )
    return text.getvalue()
