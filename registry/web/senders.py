"""Who sent a form that is open to anyone, without keeping their address, and how much one sender may send."""

import datetime as dt
from ipaddress import IPv6Address, ip_address, ip_network
from typing import TypeVar

from allauth.account.adapter import get_adapter
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.crypto import salted_hmac

from registry.core import clock, jobs
from registry.models import Application, Request

Sent = TypeVar("Sent", Application, Request)
MOST_A_DAY = 5  # from each sender. There is no limit for all, which one could use up
_DAY = dt.timedelta(days=1)


def sender_of(request: HttpRequest) -> str:
    """A digest of the visitor's address."""
    address = ip_address(get_adapter(request).get_client_ip(request))
    source: object = address
    if isinstance(address, IPv6Address):
        # One household has a whole /64 to choose from.
        source = address.ipv4_mapped or ip_network((int(address), 64), strict=False)
    return salted_hmac("sender", str(source), algorithm="sha256").hexdigest()[:32]


def sent_lately(model: type[Sent], sender: str) -> QuerySet[Sent]:
    return model.objects.exclude(sender="").filter(sender=sender, received_at__gt=clock.now() - _DAY)


@jobs.planner
def forget_senders() -> None:
    for model in (Application, Request):
        old = model.objects.exclude(sender="").filter(received_at__lte=clock.now() - _DAY)
        if old.exists():
            old.update(sender="")
