"""When a whole backup was last made.

It is kept in the database's cache table, which every machine sees, every version has, and no backup includes.
"""

import datetime as dt
import logging

from django.core.cache import cache
from django.db import Error

from registry.core import clock

logger = logging.getLogger(__name__)

_KEY = "last-backup"


def note() -> None:
    """Notes that a backup was made now. A failure, as on a full disk, is only logged: the backup is still good."""
    try:
        cache.set(_KEY, clock.now(), timeout=None)
    except Error as fault:
        logger.warning("The time of the backup could not be noted (%s).", type(fault).__name__)


def made_at() -> dt.datetime | None:
    moment: dt.datetime | None = cache.get(_KEY)
    return moment
