import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.http import HttpResponse, StreamingHttpResponse

from registry.web import page_cache
from registry.web.page_cache import PageCache

READERS = 4


@pytest.fixture
def pages(monkeypatch, settings):
    """The cache's pages, with no database behind them."""
    settings.PAGE_CACHE_SECONDS, kept = 30, {}
    monkeypatch.setattr(page_cache, "_pages", lambda period: kept)
    return kept


def together(rf, monkeypatch, first_answer, later_answer):
    """The answers to readers who all arrive while the first is being answered."""
    arrived, drawn = threading.Semaphore(0), []

    class CountingLock:
        lock = threading.Lock()

        def __enter__(self):
            arrived.release()
            self.lock.acquire()

        def __exit__(self, *fault):
            self.lock.release()

    def respond(request):
        drawn.append(request)
        if len(drawn) > 1:
            return later_answer()
        assert all(arrived.acquire(timeout=20) for _ in range(READERS))
        return first_answer()

    page = page_cache._Page
    monkeypatch.setattr(page_cache, "_Page", lambda: page(CountingLock()))
    cache = PageCache(respond)
    with ThreadPoolExecutor(READERS) as threads:
        answers = [threads.submit(cache, rf.get("/rankings/")) for _ in range(READERS)]
    return [answer.result().getvalue() for answer in answers if not answer.exception()]


def test_readers_who_miss_together_share_one_drawing(rf, pages, monkeypatch):
    answers = together(rf, monkeypatch, lambda: HttpResponse("first"), lambda: HttpResponse("later"))
    assert answers == [b"first"] * READERS


def with_cookie():
    response = HttpResponse("first")
    response.set_cookie("name", "value")
    return response


@pytest.mark.parametrize(
    "first",
    [
        lambda: 1 / 0,
        lambda: HttpResponse("first", status=503),
        lambda: HttpResponse("first", headers={"Vary": "Cookie"}),
        lambda: StreamingHttpResponse(["first"]),
        with_cookie,
    ],
)
def test_after_an_answer_that_cannot_be_kept_the_others_get_their_own_side_by_side(rf, pages, monkeypatch, first):
    side_by_side = threading.Barrier(READERS - 1, timeout=20)

    def later():
        side_by_side.wait()
        return HttpResponse("later")

    assert together(rf, monkeypatch, first, later).count(b"later") == READERS - 1
    assert pages == {}


@pytest.mark.parametrize(("limit", "most"), [("MOST_PAGES", 3), ("MOST_BYTES", 3_500)])
def test_the_cache_is_bounded(rf, pages, monkeypatch, limit, most):
    monkeypatch.setattr(page_cache, limit, most)
    cache, sizes = PageCache(lambda request: HttpResponse(b"x" * 1_000)), set()
    for number in range(10):
        cache(rf.get(f"/rankings/?page={number}"))
        sizes.add(len(pages))
    assert max(sizes) == 3


def test_only_the_listed_addresses_are_kept_and_each_host_has_its_own(rf, pages):
    cache = PageCache(lambda request: HttpResponse(request.headers["Host"]))
    for path in ("/", "/countries/POL/", "/players/1/", "/me/", "/titles/x", "/admin/titles/"):
        for host in ("one", "two"):
            assert cache(rf.get(path, headers={"Host": host})).text == host
    assert {key[1] for key in pages} == {"/", "/countries/POL/"}
