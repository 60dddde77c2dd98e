"""The command `wbfpoints serve`."""

from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from registry.core import disk
from registry.core.refusal import Refusal
from registry.signin.people import invite_first_secretary
from wbfpoints import serving
from wbfpoints.demo.build import ensure_demo
from wbfpoints.management.commands.prepare import BEFORE_LINK
from wbfpoints.management.database_command import DatabaseCommand


class Command(DatabaseCommand):
    help = "Serve the site on 127.0.0.1, with the worker and the scheduler."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000, metavar="N", help="8000 unless told")
        parser.add_argument("--demo", action="store_true", help="on made-up data, in a data folder of its own")

    def handle(self, *, port: int, demo: bool, **options: Any) -> None:
        if not 0 <= port <= 65535:
            raise Refusal("The port must be a number up to 65535.")
        listener = serving.listen(port)
        lines = []
        if demo:
            lines = ["", "This is a demo: every name and result is made up. Sign in as:"]
            lines += [f"  {who:<34} {email:<28} {password}" for who, email, password in ensure_demo(self.progress)]
        elif link := invite_first_secretary():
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
        serving.serve(listener, lambda: self._announce([*head, *lines, "", "Press Ctrl-C to stop."]))

    def _announce(self, lines: list[str]) -> None:
        self.stdout.write("\n".join(lines))
        self.stdout.flush()
