"""Each request on an upload's way to the standings runs the checklist once, and a change runs it under the lock."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from registry.core import clock
from registry.intake.checklist import CHECKLIST
from registry.models import Decision, Seat, Submission
from registry.organisers.services import set_trust
from tests.support.desk import DeskForm
from tests.support.preview import Preview
from tests.support.world import FOUR_PAIRS, rolled_back, table

DESK = "/admin/registry/submission/"
FILE = table(*FOUR_PAIRS)


@pytest.fixture
def checked(world, monkeypatch):
    """Makes a request. Returns, for each run of the checklist, whether it was inside a change."""
    runs, outside = [], len(connection.atomic_blocks)

    def note(case):
        runs.append(len(connection.atomic_blocks) > outside)
        return ()

    def checked(request, *arguments):
        runs.clear()
        assert request(*arguments).status_code < 400
        return runs

    monkeypatch.setitem(CHECKLIST, note, {})
    return checked


def trust(world, **more):
    set_trust(world.secretary, world.organiser, trusted=True, size=4, reason="Reliable", **more)


@pytest.mark.parametrize("status", ["waiting", "posted"])
def test_at_the_portal(world, checked, status):
    if status == "posted":
        trust(world)
    preview = Preview(world, FILE, world.notify())
    assert checked(preview.client.get, preview.url) == [False]
    form = {"submit": "", "seen": preview.page.context["assessment"].awards_digest}
    assert checked(preview.client.post, preview.url, form) == [True]
    assert Submission.objects.get().status == status


@pytest.mark.parametrize(("data", "versions"), [(FILE, 1), (table(*FOUR_PAIRS[::-1]), 2)], ids=["same", "other"])
def test_while_another_version_waits(world, checked, data, versions):
    preview = Preview(world, data, world.send(world.notify()).event)
    assert checked(preview.client.get, preview.url) == [False]
    form = {"submit": "", "seen": preview.page.context["assessment"].awards_digest}
    assert checked(preview.client.post, preview.url, form) == [True]
    assert Submission.objects.count() == versions


@pytest.mark.parametrize("status", ["waiting", "posted"])
def test_by_the_api(world, checked, status):
    if status == "posted":
        trust(world)
    client, event = world.api_client(world.sender), world.notify()
    for path, runs in (("check-file", [False]), ("file", [True])):
        form = {"file": SimpleUploadedFile("r.csv", FILE), "notified": event.pk}
        assert checked(client.post, f"/api/v1/results/{path}", form) == runs
    assert Submission.objects.get().status == status


def test_at_the_desk(world, checked):
    desk, url = world.client(world.secretary), f"{DESK}{world.send(world.notify()).pk}/"
    assert checked(desk.get, url) == [False]
    form = DeskForm(desk, url).values()
    assert checked(desk.post, f"{url}approve/", form | {"show": ""}) == [False]
    assert checked(desk.post, f"{url}approve/", form) == [True]
    assert world.standing("a") == (15, "")


def test_for_each_of_many_approvals(world, checked):
    keys = [world.send(world.notify(), table(f"a b{n}", "c d")).pk for n in range(3)]
    desk, url = world.client(world.secretary), f"{DESK}approve-selected/"
    assert checked(desk.post, url, {"_selected_action": keys}) == [True] * 3
    form = DeskForm(desk, url, desk.post(url, {"_selected_action": keys})).values()
    assert checked(desk.post, url, form | {"confirm": ""}) == [True] * 3
    assert Submission.objects.posted().count() == 3


@pytest.mark.parametrize("kind", ["event", "series"])
def test_when_a_trusted_result_waited_only_for_its_event(world, checked, kind, now):
    notified = world.series(approved=False) if kind == "series" else world.notify(approved=False)
    event = notified.events.earliest("starts_at") if kind == "series" else notified
    trust(world, events_a_day=1)
    with clock.pretend(max(now, event.ends_at)):
        assert world.send(event).obstacle == "unapproved"
        url = f"/admin/registry/{kind}/{notified.pk}/approve/"
        desk = world.client(world.secretary)
        assert checked(desk.post, url, DeskForm(desk, url).values()) == [True]
    assert Submission.objects.get().status == "posted"


def test_a_result_that_posts_at_once_is_stored_as_an_approved_one_is(world):
    def stored():
        versions = [one | {"decided_by": "", "reason": "", "original_id": 0} for one in Submission.objects.values()]
        return versions, Seat.objects.count(), Decision.objects.count(), world.balances()

    event = world.notify()
    with rolled_back():
        world.approve(world.send(event))
        approved = stored()
    trust(world)
    world.send(event)
    assert stored() == approved
