"""An organiser's feed of changes, whose items are written in the transaction of each change, and their cursors.

A cursor is a number that no other item has, even in another copy of the database. The item's key would not do: after a
restore, the keys of the items that were lost are given out again. So a cursor also holds the installation's random
offset, and the microsecond of its item, which tells them apart if the database's own files were put back.
"""

import secrets
from collections.abc import Sequence
from typing import Any

from django.db import connection

from registry.core import bulk, clock
from registry.models import FeedItem, Installation, Organiser, Submission

LARGEST = 2**53 - 1  # the last whole number that JavaScript holds exactly
_MICROSECONDS = 10**6


def now() -> Any:
    """The time, as a parameter for raw SQL."""
    return connection.ops.adapt_datetimefield_value(clock.now())


def note_results(kind: str, results: Sequence[int]) -> None:
    """Adds an item about each result whose organiser has a feed."""
    at = clock.now()
    for chunk in bulk.chunks(sorted(results)):
        fed = Submission.objects.filter(pk__in=chunk, event__organiser__has_feed=True).order_by("pk")
        FeedItem.objects.bulk_create(
            FeedItem(organiser_id=organiser, at=at, kind=kind, subject_id=result)
            for result, organiser in fed.values_list("pk", "event__organiser")
        )


def cursor_of(item: FeedItem, installation: Installation) -> int:
    key: int = item.pk
    if key <= installation.plain_cursors_through:
        return key
    return installation.cursor_offset + key * _MICROSECONDS + item.at.microsecond


def item_at(cursor: int, organiser: Organiser, installation: Installation) -> FeedItem | None:
    plain = cursor <= installation.plain_cursors_through
    item = organiser.feed.filter(pk=cursor if plain else (cursor - installation.cursor_offset) // _MICROSECONDS).first()
    return item if item and cursor_of(item, installation) == cursor else None


def end_all_cursors() -> None:
    """Makes every cursor given out so far invalid, by a new random offset.

    The offset is above any key, so that a release which takes keys for cursors refuses ours too.
    """
    Installation.objects.update(cursor_offset=2**40 + secrets.randbelow(2**49), plain_cursors_through=0)
