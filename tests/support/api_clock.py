"""The real settings, for a server that takes the time from a file, so that a month can pass in a minute."""

import datetime as dt

from tests.support.quick import *  # noqa: F403
from tests.support.quick import DATA_FOLDER, MIDDLEWARE

MIDDLEWARE = ["tests.support.api_clock.pretend", *MIDDLEWARE]


def pretend(respond):
    from registry.core import clock

    def middleware(request):
        with clock.pretend(dt.datetime.fromisoformat((DATA_FOLDER.parent / "now").read_text())):
            return respond(request)

    return middleware
