"""Players' queries, in an erasure and in an export."""

from collections.abc import Callable, Iterable
from typing import Any

from django.db.models import QuerySet

from registry.models import Player, Query
from registry.services.queries import empty
from titles.services.linking import family

_WRITTEN = ("about", "other", "name", "text")


def _about(player_numbers: Iterable[int]) -> QuerySet[Query]:
    """Also those about a record that has since been linked into theirs."""
    numbers = {number for player in Player.objects.filter(pk__in=list(player_numbers)) for number in family(player)}
    return Query.objects.filter(player__in=numbers).order_by("pk")


def forget_queries(player_numbers: Iterable[int], scrub: Callable[[str], str]) -> None:
    """Empties theirs, and takes their name out of all others. Only inside a change.

    The others' replies are in the action log and the mail, which an erasure scrubs anyway.
    """
    for query in _about(player_numbers):
        empty(query)
    for pk, *texts in list(Query.objects.filter(erased=False).values_list("pk", *_WRITTEN)):
        if (scrubbed := [scrub(text) for text in texts]) != texts:
            # A stand-in can be longer than the name that it replaces.
            fitted = {
                name: text if name == "text" else text[:200] for name, text in zip(_WRITTEN, scrubbed, strict=True)
            }
            Query.objects.filter(pk=pk).update(**fitted)


def queries_of(player_numbers: Iterable[int]) -> list[dict[str, Any]]:
    return [
        {
            "number": query.pk,
            "received": query.received_at.isoformat(),
            "kind": query.get_kind_display(),
            "state": query.get_status_display(),
            "name_given": query.about,
            "other_record": query.other,
            "from": query.name,
            "email": query.email,
            "text": query.text,
            "replies": [{"sent": reply.at.isoformat(), "text": reply.why} for reply in query.replies],
        }
        for query in _about(player_numbers)
    ]
