from abc import abstractmethod

from django.http import HttpRequest
from ninja.errors import HttpError
from ninja.security import HttpBearer

from registry.core.changes import Actor
from registry.models import Organiser, Token
from registry.organisers import token_use, tokens


class TooManyRequests(Exception):
    def __init__(self, seconds: int) -> None:
        self.seconds = seconds


class TokenAuth(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> Token | None:
        found = tokens.find_token(token.strip())
        if found is None:
            return None
        if seconds := token_use.count_use(found):
            raise TooManyRequests(seconds)
        if not self.allows(found):
            raise HttpError(403, "This token is not for this part of the API.")
        return found

    @abstractmethod
    def allows(self, token: Token) -> bool: ...


class OrganiserToken(TokenAuth):
    def allows(self, token: Token) -> bool:
        return token.owner.organiser is not None


def actor_of(request: HttpRequest) -> Actor:
    token: Token = request.auth  # type: ignore[attr-defined]
    return Actor(f"{token.owner.name}, with the API token {token}"[:200], token.owner.user)


def organiser_for(request: HttpRequest) -> Organiser:
    organiser: Organiser = request.auth.owner.organiser  # type: ignore[attr-defined]
    return organiser
