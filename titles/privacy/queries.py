"""Players' queries, in an erasure and in an export."""

from collections.abc import Collection, Iterable
from typing import Any

from registry.models import Query
from registry.scoring.dates import spelt
from registry.scoring.names import same_name
from registry.scoring.ranking import Member
from registry.scoring.scrubbing import Scrub
from titles.privacy.mentions import is_ordinary, single_words, term_of


def key_of(query: Query) -> str:
    return f"query:{query.pk}"


def described(query: Query) -> str:
    about = query.about or query.player
    sender = f"{query} of {spelt(query.received_at)}, from {query.name} ({query.email})"
    return f"{sender}, about {about}" if about else sender


def likely_queries(written: Collection[Member], players: Collection[int]) -> list[Query]:
    """Not filed with these players, but about their name or id, or sent under it or from the same address."""
    terms = {term for who in written for term in (who.id, who.name) if term}
    ids = [one for one in single_words(written) if one.id and not is_ordinary(term_of(one))]
    within = Scrub([*ids, *(Member("", who.name) for who in written if len(who.name.split()) > 1)])

    def names_them(text: str) -> bool:
        return any(same_name(text, term) for term in terms) or within(text) != text

    def sent_by_them(query: Query) -> bool:
        return names_them(query.name) or names_them(query.email.partition("@")[0])

    others = list(Query.objects.filter(erased=False).exclude(player__in=players).order_by("pk"))
    own = [*others, *Query.objects.filter(player__in=players)]
    addresses = {query.email.casefold() for query in own if query.email and sent_by_them(query)}
    return [
        query
        for query in others
        if sent_by_them(query)
        or query.email.casefold() in addresses
        or (not query.player_id and names_them(query.about))
    ]


def their_queries(players: Collection[int], likely: Iterable[Query], spare: Collection[str]) -> list[Query]:
    return [
        *Query.objects.filter(player__in=players).order_by("pk"),
        *(one for one in likely if key_of(one) not in spare),
    ]


def exported(queries: Iterable[Query]) -> list[dict[str, Any]]:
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
        for query in queries
    ]
