"""Players who are signed in."""

from uuid import uuid4

from django.test import Client

from registry.core import clock
from registry.models import Claim, PlayerSignIn
from titles.me.access import SESSION_KEY


def sign_in_for(*accounts, email="player@example.org", **chosen):
    """A sign-in that has proved these accounts."""
    made = {"key": uuid4().hex, "language": "en-gb", "created_at": clock.now()}
    sign_in = PlayerSignIn.objects.create(email=email, **made | chosen)
    for account in accounts:
        sign_in.claims.create(account=account, proof=Claim.Proof.LINK, proved_at=clock.now())
    return sign_in


def client_of(sign_in):
    client = Client()
    session = client.session
    session[SESSION_KEY] = sign_in.key
    session.save()
    return client
