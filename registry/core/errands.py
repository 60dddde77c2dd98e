"""Calls that may hang on another server are made by a thread of their own, so that nothing waits for them."""

import logging
import threading
from collections.abc import Callable

logger = logging.getLogger(__name__)


class Errands:
    """Calls `do` with each job's number, in turn. The job is a row, so a number that is lost is sent again.

    Not a ThreadPoolExecutor: that would queue a number again at each sweep, and hold up the exit until all were done.
    """

    def __init__(self, name: str, do: Callable[[int], None]) -> None:
        self._name, self._do = name, do
        self._lock = threading.Lock()
        self._waiting: dict[int, None] = {}
        self._thread: threading.Thread | None = None

    def add(self, job_id: int) -> None:
        with self._lock:
            self._waiting[job_id] = None
            if not (self._thread and self._thread.is_alive()):
                self._thread = threading.Thread(target=self._work, name=self._name, daemon=True)
                self._thread.start()

    def wait(self, seconds: float) -> None:
        if thread := self._thread:
            thread.join(seconds)

    def _work(self) -> None:
        while (job_id := self._next()) is not None:
            try:
                self._do(job_id)
            except Exception:
                logger.exception("The %s failed on job %s.", self._name, job_id)

    def _next(self) -> int | None:
        with self._lock:
            if not self._waiting:
                self._thread = None
                return None
            job_id = next(iter(self._waiting))
            del self._waiting[job_id]
            return job_id
