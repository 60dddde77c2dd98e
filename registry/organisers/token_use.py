"""Counting a token's requests. A read never writes, so each process counts in memory and stores that later."""

import datetime as dt
import logging
import threading
from dataclasses import dataclass

from django.conf import settings
from django.db import Error, connection
from django.db.models import Case, F, When

from registry.core import clock
from registry.models import Token

logger = logging.getLogger(__name__)


@dataclass
class _Count:
    minute: dt.datetime
    uses: int = 0
    unstored: int = 0


_counts: dict[str, _Count] = {}
_guard = threading.Lock()
_storing = threading.Lock()  # held from when a timer is set until it has done


def count_use(token: Token) -> int:
    """0 if the token may be used now; otherwise the seconds until it may."""
    now = clock.now()
    minute = now.replace(second=0, microsecond=0)
    by_all = token.uses if token.used_at == minute else 0
    with _guard:
        count = _counts.get(token.token_hash)
        if count is None or count.minute != minute:
            count = _counts[token.token_hash] = _Count(minute)
        if max(count.uses, by_all + count.unstored) >= settings.API_REQUESTS_A_MINUTE:
            return 60 - now.second
        count.uses += 1
        count.unstored += 1
    _store_soon()
    return 0


def store_uses() -> None:
    """So that other processes count them too, and the token's owner sees when it was last used."""
    for token_hash, count in _counts.copy().items():
        with _guard:
            new, count.unstored = count.unstored, 0
        if new:
            uses = Case(When(used_at=count.minute, then=F("uses") + new), default=new)
            Token.objects.filter(token_hash=token_hash).update(uses=uses, used_at=count.minute)


def _store_soon() -> None:
    if settings.TOKEN_USES_SECONDS and _storing.acquire(blocking=False):
        timer = threading.Timer(settings.TOKEN_USES_SECONDS, _store_in_background)
        timer.daemon = True
        timer.start()


def _store_in_background() -> None:
    try:
        store_uses()
    except Error as fault:
        logger.warning("The use of an API token could not be stored (%s).", type(fault).__name__)
    finally:
        _storing.release()
        connection.close()
    if any(count.unstored for count in _counts.copy().values()):
        _store_soon()
