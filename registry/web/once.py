"""Each showing of a form has a key, so that a double click carries it out once."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from django.core.cache import cache
from django.http import HttpRequest

from registry.core.changes import one_at_a_time
from registry.scoring.packing import digest


class AlreadyDone(Exception):
    pass


@contextmanager
def once(request: HttpRequest) -> Iterator[None]:
    """The key is kept in the database, with the change: a refusal leaves it unused."""
    key = request.POST.get("once", "")
    with one_at_a_time():
        # Going back to a form and changing it is no second click.
        sent = digest(*sorted(item for item in request.POST.lists() if item[0] != "csrfmiddlewaretoken"))
        if re.fullmatch("[0-9a-f]{32}", key) and not cache.add(f"act:{sent}", True, 24 * 3600):
            raise AlreadyDone
        yield
