import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from registry.intake.decisions import Choices
from registry.intake.seats import StoredPlacings
from registry.models import seats
from registry.scoring.mends import Edit, Verb
from tests.support.desk import DeskForm
from tests.support.world import FOUR_PAIRS, rolled_back, table
from titles.results import corrections

pytestmark = pytest.mark.sqlite_is_enough

ROW = st.tuples(st.sampled_from(["NS", "EW"]), st.booleans(), st.sampled_from(["", "", "", "robot", "out", "later"]))


@settings(max_examples=12)
@given(st.lists(ROW, min_size=6, max_size=14), st.integers(1, 5))
def test_any_slice_of_a_stored_result_is_as_in_the_whole(world, entrants, size):
    lines, count, place = ["field,place,id1,name1,id2,name2"], {"NS": 0, "EW": 0}, {"NS": 1, "EW": 1}
    entrants = [("NS", False, ""), ("EW", False, ""), *entrants]
    for n, (field, tied, fate) in enumerate(entrants):
        count[field] += 1
        place[field] = place[field] if tied else count[field]
        players = ",Robot,,Robot" if fate == "robot" else f"a{n},Name a{n},b{n},Name b{n}"
        lines.append(f"{field},{place[field]},{players}")
    edits = tuple(Edit(Verb.DISQUALIFY, n) for n, row in enumerate(entrants) if row[2] == "out")
    with rolled_back():
        event = world.notify(table=[30, 20, 10])
        result = world.approve(world.send(event, "\n".join(lines).encode(), choices=Choices(edits=edits)))
        for number in (n for n, row in enumerate(entrants) if row[2] == "later"):
            corrections.disqualify_entrant(world.secretary, result, entrant=number, reason="Ruled")
            result = event.submissions.posted().get()
        stored, whole = StoredPlacings(result), result.placings
        assert [at for start in range(0, len(stored), size) for at in stored[start : start + size]] == whole
        assert (len(stored), stored.paid) == (len(whole), [at for at in whole if at.points])


@pytest.fixture
def read(monkeypatch):
    """The entrants that have been made from their seats."""
    found, make = [], seats._entrant
    monkeypatch.setattr(seats, "_entrant", lambda rows: found.append(rows) or make(rows))
    return found


@pytest.fixture
def large(world):
    return world.post(entrants=[f"p{n}" for n in range(1500)], kind="individual", table=[30, 20, 10])


def offered(sheet, name="entrant"):
    return [option.text for option in sheet.tree.xpath(f"//select[@name='{name}']/option")][1:]


def test_the_pages_of_a_large_result_read_little_more_than_they_show(world, large, read):
    desk, at_desk = world.client(world.secretary), f"/admin/registry/submission/{large.pk}/"
    for client, url, shows, most in (
        (desk, f"{at_desk}?page=8", "Name p1499", 110),
        (world.client(world.sender), f"/organiser/results/{large.pk}/?page=2", "Name p200", 210),
        (world.client(), f"/events/{large.event_id}/", "Name p2", 0),
        (desk, f"{at_desk}move-award/", "Name p2", 10),
        (desk, f"{at_desk}disqualify/", "Find the entrant", 210),
        (desk, f"{at_desk}disqualify/?find=p1234", "Name p1234", 10),
    ):
        read.clear()
        assert (shows in client.get(url).text, len(read) <= most) == (True, True), (url, len(read))


def test_an_entrant_of_a_large_result_is_found_disqualified_and_reinstated(world, large):
    desk = world.client(world.secretary)
    world.post(entrants=("p1234x other", "c d"))
    url = f"/admin/registry/submission/{large.pk}/disqualify/"
    assert "Nobody who can be chosen here matches" in DeskForm(desk, f"{url}?find=other").page.text
    assert "More match" in DeskForm(desk, f"{url}?find=name").page.text
    assert DeskForm(desk, url).send(entrant=1500, reason="Ruled").errors
    sheet = DeskForm(desk, f"{url}?find=P1234")
    assert offered(sheet) == ["1235: Name p1234 (p1234)"]
    sheet.carry_out(reason="Ruled")
    posted = large.event.submissions.posted().get()
    assert posted.entrant(1234).disqualified
    sheet = DeskForm(desk, f"/admin/registry/submission/{posted.pk}/reinstate/")
    assert (offered(sheet), "Find the entrant" in sheet.page.text) == (["Disqualified: Name p1234 (p1234)"], False)
    sheet.carry_out(entrant=1234, reason="Cleared")
    assert not large.event.submissions.posted().get().entrant(1234).disqualified


def test_a_small_result_offers_every_entrant_without_a_search(world):
    result = world.approve(world.send(world.notify(), table(*FOUR_PAIRS)))
    sheet = DeskForm(world.client(world.secretary), f"/admin/registry/submission/{result.pk}/disqualify/")
    assert (len(offered(sheet)), "Find the entrant" in sheet.page.text) == (4, False)
