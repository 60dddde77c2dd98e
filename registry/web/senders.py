"""Telling one visitor from another, without keeping their address."""

from ipaddress import IPv6Address, ip_address, ip_network

from allauth.account.adapter import get_adapter
from django.http import HttpRequest
from django.utils.crypto import salted_hmac


def sender_of(request: HttpRequest) -> str:
    address = ip_address(get_adapter(request).get_client_ip(request))
    source: object = address
    if isinstance(address, IPv6Address):
        # One household has a whole /64 to choose from.
        source = address.ipv4_mapped or ip_network((int(address), 64), strict=False)
    return salted_hmac("sender", str(source), algorithm="sha256").hexdigest()[:32]
