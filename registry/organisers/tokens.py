"""Making, revoking and finding API tokens."""

import secrets

from django.utils.translation import gettext as _

from registry.core import clock
from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.models import Person, Token
from registry.signin.people import hash_token

MOST_TOKENS = 10


@change
def create_token(actor: Actor, owner: Person, *, name: str) -> str:
    """Returns the secret, which we do not keep."""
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
