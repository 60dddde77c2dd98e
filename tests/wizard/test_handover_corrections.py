import re
from itertools import pairwise

import pytest
from django.db import transaction

from registry.core.refusal import Refusal
from registry.models import Action
from tests.support.wizard import APRIL, MARCH, record, standings
from tests.support.world import day
from titles.wizard import months, names, openings
from titles.wizard.models import Award, Month, latest_cut_off
from wbfpoints.verification import verify

pytestmark = pytest.mark.sqlite_is_enough

MAY = day("2026-05-01")
CUT_OFF = "/admin/wizard/player/correct-cut-off/"


def take_over(world, rows, month):
    openings.take_over(world.secretary, data=f"player,mp\n{rows}".encode(), cut_off=month, reason="Handover")


def play(world, month, order="ann bob cy"):
    record(world, order, on=f"{month:%Y-%m}-10", prefix=f"{month}-")
    months.close_month(world.secretary, month)


def balance_url(name):
    return f"/admin/wizard/player/{names.holder_of(name).pk}/correct-opening/"


def preview(world, url, **values):
    return world.client(world.secretary).post(url, {"reason": "Misread", **values})


def correct(world, url, **values):
    rows = list(Award.objects.order_by("pk").values())
    shown = preview(world, url, **values)
    assert list(Award.objects.order_by("pk").values()) == rows
    assert preview(world, url, confirm="", previewed=shown.context["previewed"], **values).status_code == 302
    assert list(Award.objects.order_by("pk").values())[: len(rows)] == rows
    return shown.text


def outcome(world):
    urls = ["/wizard/levels/", *(f"/wizard/months/{month:%Y-%m}/" for month in (MARCH, APRIL))]
    urls += [names.holder_of(name).get_absolute_url() for name in ("ann", "bob", "cy")]
    pages = [world.client().get(url) for url in urls]
    assert {page.status_code for page in pages} == {200}
    words = [re.sub(r"<[^>]*>", " ", page.text).split() for page in pages]
    return (
        standings(),
        latest_cut_off(),
        list(verify()),
        [months.explained(m.first_day, m.paid_places) for m in closed()],
        words,
    )


def closed():
    return Month.objects.filter(flagged=False).exclude(closed_at=None).order_by("first_day")


def history(world, mp, month):
    take_over(world, f"ann,{mp}\nbob,300", month)
    play(world, MARCH)
    play(world, APRIL)


def if_right(world, mp, month):
    with transaction.atomic():
        history(world, mp, month)
        right = outcome(world)
        transaction.set_rollback(True)
    return right


@pytest.mark.parametrize("mp", [0, 480, 5000])
def test_a_balance_is_corrected(world, mp):
    right = if_right(world, mp, APRIL)
    history(world, 4800, APRIL)
    assert "Astral Wizard →" in correct(world, balance_url("ann"), mp=mp, cut_off="2026-04")
    assert outcome(world) == right
    logged = Action.objects.get(verb="wizard.opening-corrected")
    assert (logged.why, f"from 4,800 to {mp:,} MP" in logged.what) == ("Misread", True)


@pytest.mark.parametrize("way", [(MARCH, APRIL), (MARCH, MAY), (MAY, MARCH), (MAY, APRIL), (APRIL, MAY, MARCH, APRIL)])
def test_a_cut_off_is_corrected(world, way):
    right = if_right(world, 480, way[-1])
    history(world, 480, way[0])
    for wrong, month in pairwise(way):
        correct(world, CUT_OFF, wrong=wrong, cut_off=f"{month:%Y-%m}")
    assert outcome(world) == right
    assert Action.objects.filter(verb="wizard.cut-off-corrected", why="Misread").count() == len(way) - 1


def test_a_later_cut_off_spares_what_was_awarded_before_the_handover_unless_it_would_count_twice(world):
    play(world, MARCH)
    earned = standings()
    take_over(world, "ann,480", MARCH)
    play(world, APRIL)
    shown = correct(world, CUT_OFF, wrong=MARCH, cut_off="2026-05")
    assert (standings(), list(verify())) == (earned | {"ann": 480}, [])
    assert "2 players without an opening balance" in shown


def test_one_files_cut_off_is_corrected_and_the_other_stays(world):
    take_over(world, "ann,480", MARCH)
    take_over(world, "bob,300", MAY)
    assert "Take care" in correct(world, CUT_OFF, wrong=MAY, cut_off="2026-04")
    assert latest_cut_off() == APRIL
    assert "Take care" not in correct(world, balance_url("bob"), mp=300, cut_off="2026-03")
    assert (latest_cut_off(), standings()) == (MARCH, {"ann": 480, "bob": 300})


@pytest.mark.parametrize(
    ("values", "said"),
    [
        ({"mp": 480, "cut_off": "2026-04"}, "nothing to correct"),
        ({"mp": 480, "cut_off": "2030-01"}, "cannot be in the future"),
        ({"mp": -1, "cut_off": "2026-04"}, "greater than or equal to 0"),
    ],
)
def test_a_correction_that_makes_no_sense_is_refused(world, values, said):
    take_over(world, "ann,480", APRIL)
    page = preview(world, balance_url("ann"), **values).text
    assert (said in page, "Confirm" in page) == (True, False)


def test_a_second_balance_is_refused_with_the_way_to_correct_the_first(world):
    take_over(world, "ann,480", APRIL)
    with pytest.raises(Refusal) as refusal:
        take_over(world, "ann,490", APRIL)
    assert "Correct the opening balance" in refusal.value.findings[0].message
