"""Players' queries. No mail goes to the address given until staff answer: anyone can give any address."""

from functools import partial
from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext as _

from registry.core import clock
from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.mail.outbox import write_mail
from registry.models import Delivery, Installation, Job, Mail, Player, Query
from registry.models.log import logged_about
from registry.web.senders import MOST_A_DAY, sent_lately


@change
def send_query(sender: str, player: Player | None = None, **written: str) -> Query:
    """A second click gets the query that the first one made."""
    recent = sent_lately(Query, sender)
    if earlier := recent.filter(status=Query.Status.OPEN, player=player, **written).first():
        return earlier
    if recent.count() >= MOST_A_DAY:
        message = _("This was not sent: we take %(most)s messages a day from one connection. Please try tomorrow.")
        raise Refusal(message % {"most": MOST_A_DAY}, code="too-many")
    query = Query.objects.create(sender=sender, player=player, received_at=clock.now(), **written)
    log(Actor("A visitor"), "query.sent", query, f"Sent query {query.pk}")
    return query


def _set_status(query: Query, status: Query.Status) -> None:
    query.status = status
    query.save(update_fields=["status"])


@change
def answer_query(actor: Actor, query: Query, *, reason: str, keep_open: bool = False) -> None:
    if query.erased:
        raise Refusal("This query has been erased, so there is no address to write to.")
    _set_status(query, Query.Status.OPEN if keep_open else Query.Status.ANSWERED)
    action = log(actor, "query.answered", query, f"Replied to query {query.pk}", reason)
    # What the visitor wrote is not quoted, or they could have us send any text to anyone.
    context = {"query": query, "reply": reason}
    write_mail(f"{query.mail_key}{action.pk}", [query.email], f"your query, number {query.pk}", "reply", context)


@change
def close_query(actor: Actor, query: Query, *, reason: str = "") -> None:
    if query.status != Query.Status.OPEN:
        raise Refusal("This query is no longer waiting.")
    _set_status(query, Query.Status.CLOSED)
    log(actor, "query.closed", query, f"Closed query {query.pk}", reason)


@change
def reopen_query(actor: Actor, query: Query, *, reason: str = "") -> None:
    if query.status == Query.Status.OPEN or query.erased:
        raise Refusal("This query is waiting already, or has been erased.")
    _set_status(query, Query.Status.OPEN)
    log(actor, "query.reopened", query, f"Reopened query {query.pk}", reason)


@change
def name_player(actor: Actor, query: Query, *, other: Player, reason: str = "") -> None:
    """From then on it is part of that player's export and erasure."""
    query.player = other
    query.save(update_fields=["player"])
    log(actor, "query.matched", query, f"Said that query {query.pk} is about player {other.pk}", reason)


@change
def erase_query(actor: Actor, query: Query, *, reason: str = "") -> None:
    if query.erased:
        raise Refusal("This query has been erased already.")
    empty(query)
    log(actor, "query.erased", query, f"Erased query {query.pk}", reason)


def empty(query: Query) -> None:
    """Leaves its number, kind and dates. Only inside a change."""
    query.about = query.other = query.name = query.email = query.text = query.sender = ""
    query.status = Query.Status.CLOSED if query.status == Query.Status.OPEN else query.status
    query.erased = True
    query.save()
    logged_about(query).update(why="")
    mails = Mail.objects.filter(key__startswith=query.mail_key)
    folder = Path(settings.MAIL_FOLDER or settings.DATA_FOLDER / "mail")
    for pk in mails.values_list("pk", flat=True):
        # A mail server's refusal quotes the address.
        Job.objects.filter(kind="mail", arguments__mail_id=pk).update(outcome="")
        transaction.on_commit(partial((folder / f"{pk:06}.eml").unlink, missing_ok=True))
    mails.update(recipients=[], body="")
    Delivery.objects.filter(mail__in=mails).delete()


@change
def set_contact(actor: Actor, installation: Installation, *, details: str) -> None:
    Installation.objects.update(contact=details)
    log(actor, "installation.contact", installation, "Changed the contact details", details)
