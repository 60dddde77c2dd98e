"""Wakes Celery's workers. A job's row is safe and a sweep sends it again, so nobody waits on the broker."""

import logging
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from celery import current_app

logger = logging.getLogger(__name__)

_sender = ThreadPoolExecutor(1, "broker")
_down_until = 0.0


def send(task: str, *arguments: object, **options: Any) -> bool:
    """Tries the broker once, and says whether it took the message."""
    try:
        with current_app.connection_for_write(transport_options={"socket_timeout": 2}) as broker:
            broker.ensure_connection(max_retries=0)
            current_app.send_task(task, arguments, connection=broker, retry=False, **options)
    except Exception as fault:
        logger.warning("The broker cannot be reached (%s). Jobs wait for it.", type(fault).__name__)
        return False
    return True


def send_soon(task: str, *arguments: object) -> None:
    """Sends a task without waiting. A thread sends the message, or drops it if the broker has just failed."""
    _sender.submit(_send_unless_down, task, *arguments)


def _send_unless_down(task: str, *arguments: object) -> None:
    global _down_until
    if time.monotonic() >= _down_until and not send(task, *arguments):
        _down_until = time.monotonic() + 10
