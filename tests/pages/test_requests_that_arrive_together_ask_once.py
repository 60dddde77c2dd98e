import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

from registry.web.shared_answer import SharedAnswer


class Database:
    """Answers 1, 2, 3 and so on, and holds back the first answer until it is let go."""

    def __init__(self):
        self.answers, self.busy, self.let_go = count(1), threading.Event(), threading.Event()

    def __call__(self):
        if (answer := next(self.answers)) == 1:
            self.busy.set()
            assert self.let_go.wait(30)
        return answer


class Queue:
    """A lock of endless patience, which counts who has come to it."""

    def __init__(self):
        self.lock, self.arrived = threading.Lock(), threading.Semaphore(0)
        self.release = self.lock.release

    def acquire(self, timeout):
        self.arrived.release()
        return self.lock.acquire()


def test_those_who_arrive_during_a_question_share_the_next_and_never_that_one():
    shared = SharedAnswer(database := Database())
    shared._lock = queue = Queue()
    with ThreadPoolExecutor(4) as threads:
        first = threads.submit(shared)
        assert database.busy.wait(30)
        later = [threads.submit(shared) for _ in range(3)]
        assert all(queue.arrived.acquire(timeout=30) for _ in range(4))
        database.let_go.set()
    assert [call.result() for call in (first, *later)] == [1, 2, 2, 2]
    assert shared() == 3


def test_a_question_that_hangs_holds_up_nobody_else():
    shared = SharedAnswer(database := Database())
    with ThreadPoolExecutor(1) as threads:
        first = threads.submit(shared)
        assert database.busy.wait(30)
        assert shared() == 2
        database.let_go.set()
    assert first.result() == 1


def test_a_failed_question_leaves_no_old_answer_behind():
    divisors = iter((1, 0, 2))
    shared = SharedAnswer(lambda: 6 // next(divisors))
    assert shared() == 6
    with pytest.raises(ZeroDivisionError):
        shared()
    assert shared() == 3
