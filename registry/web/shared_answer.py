"""Lets requests that arrive together put one question to the database."""

import threading
from collections.abc import Callable

# A database that is down is slow to say so, and each request should not wait for those before it to find that out.
_PATIENCE_SECONDS = 0.1


class SharedAnswer:
    """A caller shares only a question that was put after its call began, so the answer is as fresh as its own."""

    def __init__(self, ask: Callable[[], object]) -> None:
        self._ask, self._lock = ask, threading.Lock()
        self._asked = self._answered = 0
        self._answer: object = None

    def __call__(self) -> object:
        before = self._asked
        if not self._lock.acquire(timeout=_PATIENCE_SECONDS):
            return self._ask()
        try:
            if self._answered <= before:
                self._asked += 1
                self._answer, self._answered = self._ask(), self._asked
            return self._answer
        finally:
            self._lock.release()
