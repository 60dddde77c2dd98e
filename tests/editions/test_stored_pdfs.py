"""The job that stores an edition's PDF, and what a reader gets before, during and after it."""

import datetime as dt
import shutil

import pytest

from registry.core import clock
from registry.models import Job
from tests.editions.test_publishing import WHY, holders, printed, publish  # noqa: F401
from tests.support.world import NOW, rolled_back
from titles.editions import pdfs
from titles.players import linking
from titles.players.services import set_hidden
from titles.privacy.erasure import erase_player

pytestmark = pytest.mark.usefixtures("holders")


@pytest.fixture
def drawings(monkeypatch):
    """Each drawing's names. They stand in for its PDF, which is slow to make."""
    made = []

    def names(edition, rows, withheld):
        made.append(" ".join([*(row.name.removeprefix("Name ") for row in rows), f"+{withheld}"]))
        return made[-1].encode()

    monkeypatch.setattr(pdfs, "drawn", names)
    return made


def files(settings):
    return sorted(path.read_text() for path in settings.UPLOADS_FOLDER.glob("editions/*"))


def sweep(world):
    pdfs.delete_outdated(), pdfs.make_missing(), world.run_jobs()


def hide(world, who, hidden=True):
    set_hidden(world.secretary, world.player(who), hidden=hidden, **WHY)


def test_publishing_stores_the_very_file_that_an_earlier_reader_had_drawn(world, client, monkeypatch):
    publish(world)
    early = client.get("/editions/1.pdf")
    world.run_jobs()
    monkeypatch.delattr(pdfs, "drawn")
    late = client.get("/editions/1.pdf")
    assert "Name di" in printed(late)
    assert (late.content, late.headers) == (early.content, early.headers)


def test_an_outdated_file_is_never_given_and_is_made_again(world, client, settings, drawings):
    publish(world), sweep(world)
    world.give("twin", 5), hide(world, "twin"), sweep(world)
    assert drawings == ["ann bob cy di +0"]
    linking.link_players(world.secretary, world.player("twin"), other=world.player("di"), may_hide=True, **WHY)
    assert (files(settings), client.get("/editions/1.pdf").text) == (["ann bob cy di +0"], "ann bob cy +1")
    sweep(world)
    assert files(settings) == ["ann bob cy +1"]
    hide(world, "twin", False), sweep(world)
    assert files(settings) == ["ann bob cy di +0"]


def test_an_erasure_leaves_no_file_behind_nor_part_of_one(world, settings, drawings):
    publish(world), sweep(world)
    (settings.UPLOADS_FOLDER / "editions" / "1-killed.partial").write_text("ann bob cy di")
    erase_player(world.secretary, world.player("di"), **WHY)
    world.run_jobs()
    assert files(settings) == []
    sweep(world)
    assert files(settings) == ["ann bob cy +1"]


def test_someone_who_is_hidden_during_a_drawing_is_neither_stored_nor_sent(
    world, client, settings, drawings, monkeypatch
):
    hiding, draw = ["cy", "di"], pdfs.drawn

    def slowly(*booklet):
        if hiding:
            hide(world, hiding.pop())
        return draw(*booklet)

    monkeypatch.setattr(pdfs, "drawn", slowly)
    publish(world), world.run_jobs()
    assert files(settings) == []
    assert client.get("/editions/1.pdf").text == "ann bob +2"


def test_editions_without_a_file_get_one_in_turn_as_after_an_upgrade_or_a_restore(world, settings, drawings):
    publish(world), world.give("eve", 500), publish(world), sweep(world)
    shutil.rmtree(settings.UPLOADS_FOLDER / "editions")
    sweep(world)
    assert files(settings) == ["ann bob cy di eve +0"]
    sweep(world), sweep(world)
    assert (len(files(settings)), len(drawings)) == (2, 4)


def test_a_number_that_is_published_again_after_a_restore_has_its_own_file(world, client, drawings):
    with rolled_back():
        publish(world), sweep(world)
    with clock.pretend(NOW + dt.timedelta(minutes=1)):
        world.give("eve", 500), publish(world)
    assert client.get("/editions/1.pdf").text == "ann bob cy di eve +0"


def test_hiding_and_showing_over_and_over_makes_few_jobs(world, client, settings, drawings):
    publish(world), sweep(world)
    for hidden in (True, False) * 4 + (True,):
        hide(world, "di", hidden), sweep(world)
    assert len(drawings) == Job.objects.filter(kind=pdfs.KIND).count() == pdfs.JOBS_AN_HOUR
    assert (files(settings), client.get("/editions/1.pdf").text) == ([], "ann bob cy +1")
    with clock.pretend(NOW + dt.timedelta(hours=1)):
        sweep(world)
    assert files(settings) == ["ann bob cy +1"]


def test_a_job_that_has_failed_waits_at_the_desk_and_is_not_repeated(world, drawings):
    publish(world)
    Job.objects.filter(kind=pdfs.KIND).update(status=Job.Status.FAILED)
    with clock.pretend(NOW + dt.timedelta(days=1)):
        sweep(world)
    assert drawings == []
