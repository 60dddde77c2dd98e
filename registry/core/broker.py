"""The broker only wakes a worker. The job's row is safe, and a sweep sends it again, so nobody waits on the broker."""

import atexit
import logging
import time
from typing import Any

from celery import current_app

from registry.core.errands import Errands

logger = logging.getLogger(__name__)

_down_until = 0.0


def send(task: str, *arguments: object, **options: Any) -> bool:
    """Tries the broker once, and says whether it took the message."""
    try:
        with current_app.connection_for_write() as broker:
            broker.ensure_connection(max_retries=0)
            current_app.send_task(task, arguments, connection=broker, retry=False, **options)
    except Exception as fault:
        logger.warning("The broker cannot be reached (%s). Jobs wait for it.", type(fault).__name__)
        return False
    return True


def _call(job_id: int) -> None:
    global _down_until
    if time.monotonic() >= _down_until and not send("registry.tasks.run_job", job_id):
        _down_until = time.monotonic() + 10


_calls = Errands("caller of workers", _call)
wake = _calls.add
atexit.register(_calls.wait, 2)  # or a command's jobs would wait for the next sweep
