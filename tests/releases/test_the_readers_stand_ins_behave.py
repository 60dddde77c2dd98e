import pytest
from registry.formats.table_members import are_plain

from registry.formats.cells import records
from registry.formats.text import evident_codec
from registry.scoring.ranking import Member, Role


def test_records_makes_named_tuples():
    assert [who.name for who in records(Member, [("1", "Bo", "", Role.PLAYER)])] == ["Bo"]


@pytest.mark.parametrize(
    ("saved", "evident"),
    [("utf-8-sig", "utf-8"), ("utf-16", "utf-16"), ("utf-16-be", "utf-16-be"), ("utf-8", ""), ("cp1252", "")],
)
def test_evident_codec_names_only_what_is_beyond_doubt(saved, evident):
    assert evident_codec("place,name\n1,Zoë Lund\n".encode(saved)) == evident


@pytest.mark.parametrize(("written", "plain"), [("12", True), ("012", False), ("GIB", False), ("#N/A", False)])
def test_are_plain_says_whether_cells_are_taken_as_they_stand(written, plain):
    assert are_plain([written], ["Bo Ek"], [""]) is plain
