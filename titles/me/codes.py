"""The mailed codes by which players sign in.

Nothing here asks whether an address is known until its code is right. A code works in any browser, and an address's
limit lasts as long as a code does: so whoever uses that limit up has left working codes in the player's mailbox.
"""

import datetime as dt
import secrets
import unicodedata
from uuid import uuid4

from allauth.account.adapter import get_adapter
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from registry.core import clock, jobs
from registry.core.changes import one_at_a_time
from registry.core.refusal import Refusal
from registry.mail.outbox import empty, write_mail
from registry.models import Job, Mail, PlayerSignIn, SignInAttempt

MINUTES = 15  # that a code works for
# For one address, in that time: codes, wrong tries by one sender, and wrong tries by all.
MOST_CODES, MOST_WRONG, MOST_WRONG_BY_ALL = 5, 5, 20
MOST_AN_HOUR = 30  # codes, and wrong tries, by one sender. A club's players may share a network
_HOUR = dt.timedelta(hours=1)


def _hash(*parts: str) -> str:
    return salted_hmac("players' codes", "\n".join(parts), algorithm="sha256").hexdigest()


def _plain(code: str) -> str:
    """The code without case, spaces or dashes. A Chinese keyboard may give wide letters."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", code))).upper()


def _of_address(email: str, *, wrong: bool) -> QuerySet[SignInAttempt]:
    since = clock.now() - dt.timedelta(minutes=MINUTES)
    return SignInAttempt.objects.filter(address=_hash(email), wrong=wrong, at__gt=since)


def _limit_sender(sender: str, *, wrong: bool) -> None:
    if SignInAttempt.objects.filter(sender=sender, wrong=wrong, at__gt=clock.now() - _HOUR).count() >= MOST_AN_HOUR:
        raise Refusal(_("There have been too many attempts from your network. Please try again in an hour."))


def send_code(sender: str, email: str) -> str | None:
    """Mails a new code, and returns it. None if the address has had too many just now."""
    with one_at_a_time():
        _limit_sender(sender, wrong=False)
        if _of_address(email, wrong=False).count() >= MOST_CODES:
            return None
        code, key = str(get_adapter().generate_login_code()), f"me:code:{uuid4()}"
        write_mail(key, [email], _("your code to sign in"), "me/code", {"code": code, "minutes": MINUTES}, secret=True)
        hashes = {"address": _hash(email), "code": _hash(email, _plain(code))}
        SignInAttempt.objects.create(sender=sender, at=clock.now(), mail=Mail.objects.get(key=key), **hashes)
        return code


def use_code(sender: str, email: str, code: str, browser: str) -> PlayerSignIn | None:
    """The address's sign-in, if the code is right. That spends all its codes. None for a wrong one, which is counted.

    `browser` is a secret that changes at signing in. A double click sends the same again, and is let in too.
    """
    with one_at_a_time():
        _limit_sender(sender, wrong=True)
        codes, wrong = _of_address(email, wrong=False), _of_address(email, wrong=True)
        # Others' wrong tries do not spoil a code for the sender who asked for it.
        usable = codes if wrong.count() < MOST_WRONG_BY_ALL else codes.filter(sender=sender)
        if wrong.filter(sender=sender).count() >= MOST_WRONG:
            words = _("There have been too many wrong codes. Please ask for a new one in %(minutes)s minutes.")
            raise Refusal(words % {"minutes": MINUTES})
        again = _hash(email, _plain(code), browser)
        if not (right := usable.filter(code__in=[_hash(email, _plain(code)), again]).first()):
            SignInAttempt.objects.create(address=_hash(email), sender=sender, at=clock.now(), wrong=True)
            return None
        codes.update(code="")
        codes.filter(pk=right.pk).update(code=again)
        new = {"key": secrets.token_hex(32), "language": get_language().lower(), "created_at": clock.now()}
        return PlayerSignIn.objects.get_or_create(email=email, defaults=new)[0]


@jobs.planner
def forget_attempts() -> None:
    """Deletes old attempts with their mails, which hold the address of anyone who asked, and sessions that are over."""
    old = SignInAttempt.objects.filter(at__lte=clock.now() - _HOUR)
    if old.exists():
        with one_at_a_time():
            empty(mails := Mail.objects.filter(pk__in=old.values("mail")))
            Job.objects.filter(kind=jobs.MAIL, key__in=mails.values("key")).delete()
            mails.delete()
            old.delete()
            Session.objects.filter(expire_date__lt=timezone.now()).delete()
