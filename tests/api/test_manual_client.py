"""The manual's own code, with the test client in place of the network, and the cursors that it relies on."""

import datetime as dt
import io
import urllib.error
import urllib.request
from importlib import import_module

import pytest
from django.apps import apps

from registry.core import clock
from registry.models import FeedItem, Submission
from registry.organisers import services as organisers
from registry.organisers.feed import end_all_cursors
from tests.support.manual import manual_client
from tests.support.world import NOW, rolled_back

A, B = [["a", "b"], ["c", "d"]], [["c", "d"], ["a", "b"]]


@pytest.fixture
def site(world):
    return world.api_client(world.sender)


@pytest.fixture
def platform(site, monkeypatch):
    """Each of `platform.mishaps` runs after a request has been carried out, and the answer is then lost."""

    def urlopen(request, timeout):
        key = {name: value for name, value in request.header_items() if name == "Idempotency-key"}
        answer = site.generic(request.get_method(), request.selector, request.data or b"", headers=key)
        if platform.mishaps:
            platform.mishaps.pop()()
            raise ConnectionResetError
        if answer.status_code >= 400:
            raise urllib.error.HTTPError(request.full_url, answer.status_code, "", answer, io.BytesIO(answer.content))
        return io.BytesIO(answer.content)

    monkeypatch.setattr(urllib.request, "urlopen", urlopen)
    platform = manual_client()("http://testserver", "", ":memory:")
    platform.mishaps = []
    return platform


@pytest.mark.parametrize("approving", [False, True])
def test_it_sends_a_then_b_then_a(world, platform, approving):
    event = world.notify()
    for version, ranking in enumerate((A, B, A), 1):
        sent = platform.send_result(ranking, notified=event.pk)
        assert (sent["version"], sent["status"]) == (version, "waiting")
        if approving or version == 3:
            world.approve(Submission.objects.get(pk=sent["id"]))
    assert world.standing("a") == (15, "")


def test_its_retry_does_not_undo_a_newer_version(world, platform):
    organisers.set_trust(world.secretary, world.organiser, trusted=True, size=2, reason="Reliable")
    event = world.notify()
    platform.mishaps.append(lambda: world.send(event))
    assert platform.send_result(A, notified=event.pk)["version"] == 1
    assert Submission.objects.count() == 2


def copy_of(platform):
    platform.follow(lambda change: None)
    return {who: float(balance) for _, who, balance, _ in platform.db.execute("SELECT * FROM standings")}


def test_it_begins_again_when_changes_that_it_has_seen_are_lost(world, platform):
    world.give("kept", 10)
    with rolled_back():  # as when the database's own files are put back
        world.post(entrants=("lost1 lost2", "lost3 lost4"))
        assert "lost1" in copy_of(platform)
    with clock.pretend(NOW + dt.timedelta(microseconds=1)):
        for number in range(4):
            event = world.notify()
            world.approve(world.send(event, f"place,id1,id2\n1,x{number},y{number}\n2,c,d\n".encode()))
    assert copy_of(platform) == world.balances()


def changes(site, cursor=0):
    return site.get(f"/api/v1/changes?cursor={cursor}").json()


def test_a_cursor_is_good_only_for_its_own_feed_and_until_a_restore(world, site):
    world.post()
    cursors = [item["cursor"] for item in changes(site)["items"]]
    assert cursors == sorted(set(cursors))
    assert [len(changes(site, cursor)["items"]) for cursor in cursors] == list(range(len(cursors)))[::-1]
    other = world.api_client(world.join("two@example.org", world.sanction("TWO")))
    for client, cursor in ((other, cursors[0]), (site, cursors[0] + 1), (site, FeedItem.objects.latest("pk").pk)):
        assert changes(client, cursor)["code"] == "cursor-unknown"
    end_all_cursors()
    world.post("2026-05-29")
    assert {changes(site, cursor)["code"] for cursor in cursors} == {"cursor-unknown"}
    assert 2**40 < changes(site)["cursor"] < 2**53


def test_the_keys_that_were_cursors_outlive_the_upgrade_but_no_restore(world, site):
    world.post()
    keys = list(FeedItem.objects.order_by("pk").values_list("pk", flat=True))
    import_module("registry.migrations.0013_request_keys_and_cursors").keep_cursors(apps, None)
    world.notify()
    *old, new = (item["cursor"] for item in changes(site, keys[0])["items"])
    assert (old, changes(site, keys[-1])["cursor"], changes(site, new)["items"]) == (keys[1:], new, [])
    assert new > 2**40  # so the older version refuses it, on the way back
    end_all_cursors()
    assert {changes(site, key)["code"] for key in keys} == {"cursor-unknown"}
