"""API tokens: making and revoking them, whose token a request carries, and how many requests it may make."""

import secrets
from abc import abstractmethod
from contextlib import suppress

from django.conf import settings
from django.core.cache import BaseCache
from django.db import DatabaseError
from django.http import HttpRequest
from django.utils.translation import gettext as _
from ninja.errors import HttpError
from ninja.security import HttpBearer
from ninja.throttling import BaseThrottle

from registry.core import cached, clock
from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.core.write_limit import Busy, waiting_at_most
from registry.models import Organiser, Person, Token
from registry.signin.people import hash_token

MOST_TOKENS = 10


@change
def create_token(actor: Actor, owner: Person, *, name: str) -> str:
    """Makes an API token, and returns its secret, which we do not keep."""
    if owner.tokens.filter(revoked_at=None).count() >= MOST_TOKENS:
        raise Refusal(_("You have %(most)s tokens. Revoke one first.") % {"most": MOST_TOKENS})
    secret = f"wobp_{secrets.token_urlsafe(32)}"
    token = Token.objects.create(
        owner=owner, name=name, token_hash=hash_token(secret), ending=secret[-4:], created_at=clock.now()
    )
    log(actor, "token.created", owner, f"Created the API token {token}")
    return secret


@change
def revoke_token(actor: Actor, token: Token) -> None:
    if token.revoked_at:
        raise Refusal(_("That token is already revoked."))
    Token.objects.filter(pk=token.pk).update(revoked_at=clock.now())
    log(actor, "token.revoked", token.owner, f"Revoked the API token {token}")


def find_token(secret: str) -> Token | None:
    valid = Token.objects.filter(revoked_at=None, owner__user__is_active=True)
    return valid.select_related("owner__user", "owner__organiser").filter(token_hash=hash_token(secret)).first()


class TokenAuth(HttpBearer):
    """Finds a request's bearer token. A subclass says which tokens its part of the API `allows`."""

    def authenticate(self, request: HttpRequest, token: str) -> Token | None:
        found = find_token(token.strip())
        if found is None:
            return None
        _note_use(found)
        if not self.allows(found):
            raise HttpError(403, "This token is not for this part of the API.")
        return found

    @abstractmethod
    def allows(self, token: Token) -> bool: ...


class OrganiserToken(TokenAuth):
    """Lets in only the tokens of an organiser's people."""

    def allows(self, token: Token) -> bool:
        return token.owner.organiser is not None


def actor_of(request: HttpRequest) -> Actor:
    token: Token = request.auth  # type: ignore[attr-defined]
    return Actor(f"{token.owner.name}, with the API token {token}"[:200], token.owner.user)


def organiser_for(request: HttpRequest) -> Organiser:
    organiser: Organiser = request.auth.owner.organiser  # type: ignore[attr-defined]
    return organiser


def _note_use(token: Token) -> None:
    """Stores the minute of the token's use, unless a writer or a full disk is in the way: its next request tries."""
    minute = clock.now().replace(second=0, microsecond=0)
    if token.used_at != minute:
        with suppress(Busy, DatabaseError), waiting_at_most(0):
            Token.objects.filter(pk=token.pk).update(used_at=minute)


class TokenThrottle(BaseThrottle):
    """Counts each token's requests in this minute. Ninja's own throttles can miscount when threads share them."""

    def allow_request(self, request: HttpRequest) -> bool:
        token = getattr(request, "auth", None)
        if token is None:
            return True
        key = f"requests:{token.token_hash[:16]}:{clock.now():%Y%m%d%H%M}"

        def count(cache: BaseCache) -> int:
            cache.add(key, 0, timeout=120)
            return cache.incr(key)

        return cached.shared(count) <= settings.API_REQUESTS_A_MINUTE

    def wait(self) -> float:
        return 60 - clock.now().second
