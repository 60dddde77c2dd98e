"""What the tests of races and of countries share."""

import csv
import io

from titles.players.services import edit_player


def csv_rows(download):
    assert download.status_code == 200
    return list(csv.DictReader(io.StringIO(download.getvalue().decode("utf-8-sig"))))


def file_name(download):
    return download["Content-Disposition"].removeprefix('attachment; filename="').removesuffix('"')


def set_country(world, who, country, wbf_number=""):
    details = {"name": f"Name {who}", "country": country, "wbf_number": wbf_number}
    edit_player(world.secretary, world.player(who), **details, reason="Told")
    return country
