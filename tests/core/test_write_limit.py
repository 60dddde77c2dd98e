import threading

import pytest
from django.contrib.sessions.models import Session
from django.core.cache import cache
from django.db import OperationalError, connection, transaction

from registry.core import write_limit
from registry.core.changes import one_at_a_time
from registry.core.write_limit import Busy, tracking, writing
from registry.models import Action, Draft, Installation
from registry.web.sessions import SessionStore
from tests.support.world import FOUR_PAIRS, PASSWORD, table
from titles.results.submitting import start_draft


def write(text):
    with writing():
        return Installation.objects.update(contact=text)


def test_only_a_requests_first_write_can_be_refused(db, monkeypatch):
    monkeypatch.setattr(write_limit, "_places", threading.BoundedSemaphore(1))
    with tracking(limited=True):
        assert [write(text) for text in "ab"] == [1, 1]
        with tracking(limited=True), pytest.raises(Busy):
            write("c")
        assert Installation.objects.get().contact == "b"
        with tracking(limited=False):
            assert write("by a command") == 1
    with tracking(limited=True):
        assert write("d") == 1


def test_a_request_that_goes_on_after_a_refusal_can_be_refused_again(db, monkeypatch):
    monkeypatch.setattr(write_limit, "_places", threading.BoundedSemaphore(1))
    with tracking(limited=True):
        with pytest.raises(Busy), writing():
            raise Busy
        assert write_limit._places.acquire(blocking=False)
        with pytest.raises(Busy):
            write("a")


def test_sessions_the_cache_and_drafts_need_a_place_too(world, monkeypatch):
    monkeypatch.setattr(write_limit, "_places", threading.Semaphore(0))
    user = world.sender.user
    for step in (
        SessionStore().create,
        lambda: cache.set("key", 1),
        lambda: start_draft(user, world.organiser, "result.csv", table(*FOUR_PAIRS)),
    ):
        with tracking(limited=True), pytest.raises(Busy):
            step()
    assert (Session.objects.count(), cache.get("key"), Draft.objects.count()) == (0, None, 0)


def test_only_a_change_that_is_committed_counts_as_saved(db, django_capture_on_commit_callbacks):
    with tracking(limited=True) as writes:
        with django_capture_on_commit_callbacks(execute=True):
            write("scratch")
            with one_at_a_time():
                transaction.set_rollback(True)
        assert not writes.saved
        with django_capture_on_commit_callbacks(execute=True), one_at_a_time():
            pass
        assert writes.saved


def test_a_new_password_is_not_saved_without_its_entry_in_the_log(world):
    def fail_to_log(execute, sql, *more):
        if sql.startswith('INSERT INTO "registry_action"'):
            raise OperationalError
        return execute(sql, *more)

    client, user, new = world.client(world.sender), world.sender.user, "another made-up password"
    form = {"oldpassword": PASSWORD, "password1": new, "password2": new}
    with connection.execute_wrapper(fail_to_log), pytest.raises(OperationalError):
        client.post("/accounts/password/change/", form)
    user.refresh_from_db()
    assert user.check_password(PASSWORD)
    assert world.client(world.sender).post("/accounts/password/change/", form).status_code == 302
    assert Action.objects.last().what == "Changed their password"
