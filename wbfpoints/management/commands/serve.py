"""The command `wbfpoints serve`: the site, Celery's workers and the scheduler in one process."""

import logging
import os
import signal
import socket
import sys
import threading
import time
from argparse import ArgumentParser
from collections.abc import Callable
from functools import partial
from typing import Any

from celery import Celery
from celery.beat import Service
from django.conf import settings
from django.db import connections
from waitress import create_server

from registry.core import disk
from registry.core.refusal import Refusal
from registry.scoring import limits
from registry.signin.people import invite_first_secretary
from wbfpoints.backup.erasures import catch_up_with_the_list
from wbfpoints.celery import app, new_app
from wbfpoints.demo.build import ensure_demo
from wbfpoints.demo.player import how_to_be_the_player
from wbfpoints.management.commands.prepare import BEFORE_LINK
from wbfpoints.management.database_command import DatabaseCommand

logger = logging.getLogger(__name__)


class Command(DatabaseCommand):
    help = "Serve the site on 127.0.0.1, with the worker and the scheduler."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000, metavar="N", help="8000 unless told")
        parser.add_argument("--demo", action="store_true", help="on made-up data, in a data folder of its own")
        parser.add_argument("--no-link", action="store_true", help="for a service, whose output goes to a log")

    def handle(self, *, port: int, demo: bool, no_link: bool, **options: Any) -> None:
        if not 0 <= port <= 65535:
            raise Refusal("The port must be a number up to 65535.")
        listener = _listen(port)
        self.warn(*catch_up_with_the_list())
        lines = []
        if demo:
            lines = ["", "This is a demo: every name and result is made up. Sign in as:"]
            lines += [f"  {who:<34} {email:<28} {password}" for who, email, password in ensure_demo(self.progress)]
            lines += ["", *how_to_be_the_player()]
        elif not no_link and (link := invite_first_secretary()):
            lines = ["", BEFORE_LINK, f"  {link}"]
        if warning := disk.warning():
            lines += ["", warning]
        site = settings.SITE_URL
        head = [
            f"wbfpoints is serving at {site}/",
            f"  Secretary's desk: {site}/admin/",
            f"  Organisers:       {site}/organiser/",
            f"  Data folder:      {settings.DATA_FOLDER}",
        ]
        server = _create_server(listener)
        _start_celery()
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        self.stdout.write("\n".join([*head, *lines, "", "Press Ctrl-C to stop."]))
        self.stdout.flush()
        server.run()


def _listen(port: int) -> socket.socket:
    """Takes the port. It is done before anything slow, so that a port in use is reported at once."""
    try:
        listener = socket.create_server(("127.0.0.1", port), backlog=1024)
    except OSError as fault:
        reason = os.strerror(fault.errno or 0)
        raise Refusal(f"Port {port} cannot be used: {reason}. Choose another with --port.") from fault
    if not os.environ.get("WBFPOINTS_URL"):
        settings.SITE_URL = f"http://127.0.0.1:{listener.getsockname()[1]}"
    return listener


def _work(own_app: Celery, queue: str) -> None:
    alone = {"without_gossip": True, "without_mingle": True, "without_heartbeat": True}
    own_app.WorkController(queues=[queue], pool_cls="solo", concurrency=1, **alone).start()


def _beat() -> None:
    Service(app, scheduler_cls=settings.CELERY_BEAT_SCHEDULER).start()


def _keep_running(name: str, run: Callable[[], None]) -> None:
    """Runs `run` again whenever it ends: nothing outside the process would notice that a thread had stopped."""
    while True:
        try:
            run()
            logger.error("The %s stopped, and is started again.", name)
        except (Exception, SystemExit):
            logger.exception("The %s failed, and is started again.", name)
        time.sleep(2)


def _start_celery() -> None:
    """Starts the workers and the scheduler. A job that an exit cuts short is rolled back, and later sent again."""
    mail_app = new_app()  # an app has one choice of queues
    # Here, because two threads that import the same modules at once can deadlock.
    app.loader.init_worker()
    mail_app.loader.init_worker()
    workers = {"worker": partial(_work, app, "celery"), "mail worker": partial(_work, mail_app, "mail")}
    for name, run in (workers | {"scheduler": _beat}).items():
        threading.Thread(target=_keep_running, args=(name, run), name=name, daemon=True).start()


def _create_server(listener: socket.socket) -> Any:
    from wbfpoints.wsgi import application  # not at the top: it sends the logs to standard output

    connections.close_all()
    return create_server(
        application,
        sockets=[listener],
        threads=settings.WEB_THREADS,
        ident="wbfpoints",
        max_request_body_size=8 * limits.FILE_BYTES,
        # More than this waits in a file, and on a full disk waitress then hangs up without an answer.
        inbuf_overflow=8 << 20,
        # Only this machine can connect, so these headers come from its own proxy.
        clear_untrusted_proxy_headers=False,
    )
