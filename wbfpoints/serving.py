"""The site, a Celery worker and the scheduler in one process."""

import os
import signal
import socket
import sys
import threading
from collections.abc import Callable

from celery.beat import Service
from django.conf import settings
from django.db import connections
from waitress import create_server

from registry.formats import limits
from registry.refusal import Refusal
from wbfpoints.celery import app


def listen(port: int) -> socket.socket:
    """Before anything slow, so that a port in use is reported at once."""
    try:
        listener = socket.create_server(("127.0.0.1", port), backlog=1024)
    except OSError as fault:
        reason = os.strerror(fault.errno or 0)
        raise Refusal(f"Port {port} cannot be used: {reason}. Choose another with --port.") from fault
    if not os.environ.get("WBFPOINTS_URL"):
        settings.SITE_URL = f"http://127.0.0.1:{listener.getsockname()[1]}"
    return listener


def _start_celery() -> None:
    """In daemon threads: a job that is cut short is rolled back, and sent again once its lease ends."""
    worker = app.WorkController(
        pool_cls="solo", concurrency=1, without_gossip=True, without_mingle=True, without_heartbeat=True
    )
    threading.Thread(target=worker.start, name="worker", daemon=True).start()
    beat = Service(app, max_interval=1)
    threading.Thread(target=beat.start, name="beat", daemon=True).start()


def serve(listener: socket.socket, announce: Callable[[], None]) -> None:
    from wbfpoints.wsgi import application

    connections.close_all()
    server = create_server(
        application,
        sockets=[listener],
        threads=8,
        ident="wbfpoints",
        max_request_body_size=8 * limits.FILE_BYTES,
        # Only this machine can connect, so these headers come from its own proxy.
        clear_untrusted_proxy_headers=False,
    )
    _start_celery()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    announce()
    server.run()
