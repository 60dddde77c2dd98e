"""What visitors, players and organisers ask of the secretary."""

from django.db import models
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.functional import cached_property
from django.utils.translation import gettext_lazy as _

from registry.models.claims import Claim, PlayerSignIn
from registry.models.log import Action, logged_about
from registry.models.mail import Mail
from registry.models.organisers import Organiser
from registry.models.players import Account, Player
from registry.models.results import Submission
from registry.scoring.packing import digest

_ONLY_PLAYERS = ("claim", "join", "edit")  # the kinds that nobody else can send
# What `Request.from_player` and `Request.is_query` say of one row.
FROM_PLAYER = Q(kind__in=_ONLY_PLAYERS) | Q(kind="erase", also="", proved=True)
IS_QUERY = Q(organiser=None) & ~FROM_PLAYER
UNANSWERED = ("asked", "open")  # the statuses of one that is with the organiser, or with the secretary


class RequestQuerySet(QuerySet["Request"]):
    def waiting_claims(self) -> "RequestQuerySet":
        """The claims that wait, for the organiser or for the secretary, oldest first."""
        waiting = self.filter(kind="claim", status__in=UNANSWERED, erased=False, sign_in__isnull=False)
        return waiting.select_related("organiser", "account").order_by("pk")

    def to_vouch_for(self) -> "RequestQuerySet":
        return self.waiting_claims().filter(proved=False)

    def shown_to_sender(self) -> "RequestQuerySet":
        """The latest, but for waiting claims, which have a list of their own."""
        shown = self.filter(erased=False).exclude(kind="claim", status__in=UNANSWERED).exclude(status="replaced")
        return shown.select_related("organiser").order_by("-pk")[:10]

    def with_proof(self) -> "RequestQuerySet":
        """Lets a list read `still_proved` with no query for each row."""
        held = Claim.objects.held().filter(sign_in=OuterRef("sign_in"), account__player=OuterRef("account__player"))
        return self.annotate(still_proved=Q(proved=True) & Exists(held))  # type: ignore[no-redef]


class Request(models.Model):
    """Something that waits for the secretary's answer. It changes nothing until staff act on it.

    An organiser's is about one of its own ids or results, and a player's is about their own record. Both are granted or
    declined. A query is a message, from a visitor or from a player who is signed in. It is answered by mail, or closed.
    """

    class Kind(models.TextChoices):
        MISSING = "missing", "Missing points"
        DETAILS = "details", "A wrong name or country"
        DUPLICATE = "duplicate", "Two records of one person"
        DEATH = "death", "A death"
        HIDE = "hide", "Hide a player"
        ERASE = "erase", "Erase a player"
        WITHDRAW = "withdraw", "Withdraw a result"
        RENAME = "rename", "Change a title holder's name"
        LINK = "link", "Link an old id to a new one"
        CLAIM = "claim", "Claim an account"
        JOIN = "join", "Link a player's own accounts"
        EDIT = "edit", "A title holder's own name or country"
        OTHER = "other", "Something else"

    class Status(models.TextChoices):
        ASKED = "asked", "With the organiser"
        OPEN = "open", "Waiting"
        ANSWERED = "answered", "Answered"
        CLOSED = "closed", "Closed"
        SPAM = "spam", "Spam"
        GRANTED = "granted", "Granted"
        DECLINED = "declined", "Declined"
        REPLACED = "replaced", "Replaced by a later roster"

    kind = models.CharField(max_length=10, choices=Kind)
    status = models.CharField(max_length=10, choices=Status, default=Status.OPEN)
    received_at = models.DateTimeField("received")
    text = models.TextField(blank=True)
    # Whom it is about, if that is known. A request that is about a whole player has the account that they began with.
    account = models.ForeignKey(Account, models.PROTECT, null=True, related_name="requests")
    erased = models.BooleanField(default=False)

    # From an organiser.
    organiser = models.ForeignKey(Organiser, models.PROTECT, null=True, related_name="requests")
    player_ref = models.CharField("id", max_length=200, blank=True)
    wanted = models.CharField(max_length=200, blank=True)  # the new name, or the new id
    new_account = models.ForeignKey(Account, models.PROTECT, null=True, related_name="link_requests")  # of that id
    submission = models.ForeignKey(Submission, models.PROTECT, null=True, related_name="+")
    answer = models.TextField(blank=True)

    # From a player who is signed in.
    sign_in = models.ForeignKey(PlayerSignIn, models.SET_NULL, null=True, related_name="requests")
    proved = models.BooleanField(default=False)  # the sender held its player; of a claim, the organiser has vouched

    # From a visitor.
    also = models.CharField(max_length=100, blank=True, default="")  # more kinds, with a space between them
    language = models.CharField(max_length=10, default="en-gb")  # of the form that they used
    reply = models.ForeignKey(Mail, models.PROTECT, null=True, related_name="+")  # the latest
    about = models.CharField("name given", max_length=200, blank=True)  # where it came from no statement
    other = models.CharField("other record", max_length=200, blank=True)
    name = models.CharField(max_length=200, blank=True)
    email = models.EmailField("e-mail address", blank=True)
    # A keyed hash of the sender's network address, for as long as it counts against their allowance.
    sender = models.CharField(max_length=32, blank=True)
    # Queries were once numbered apart from organisers' requests, and their senders may quote those numbers.
    earlier_number = models.PositiveBigIntegerField(null=True)

    objects = RequestQuerySet.as_manager()

    class Meta:
        verbose_name = "query or request"
        verbose_name_plural = "queries and requests"
        indexes = [
            models.Index(fields=["id"], condition=Q(status="open"), name="request_open"),
            models.Index(fields=["sender"], condition=~Q(sender=""), name="request_by_sender"),
        ]

    def __str__(self) -> str:
        return f"{'Query' if self.is_query else 'Request'} {self.number}"

    @property
    def number(self) -> int:
        """The number by which its sender knows it."""
        return self.earlier_number or self.pk

    @property
    def from_player(self) -> bool:
        """It is a player's, to be granted or declined. This outlasts the sign-in, and a claim has an organiser too."""
        return self.kind in _ONLY_PLAYERS or (self.proved and self.kinds == [self.Kind.ERASE])

    @property
    def is_query(self) -> bool:
        return self.organiser_id is None and not self.from_player

    @property
    def waiting(self) -> bool:
        return self.status == self.Status.OPEN

    @property
    def can_withdraw(self) -> bool:
        return self.waiting and self.from_player and self.kind != self.Kind.CLAIM

    @cached_property
    def still_proved(self) -> bool:
        return bool(self.proved and self.sign_in and self.sign_in.players().filter(accounts=self.account).exists())

    @property
    def code(self) -> str:
        """Six digits that the sender of a claim quotes to the organiser, from inside their account there."""
        return f"{int(digest(self.pk, self.received_at.timestamp()), 16) % 10**6:06}"

    @property
    def player(self) -> Player | None:
        return self.account.player if self.account else None

    @property
    def kinds(self) -> list[str]:
        return [self.kind, *self.also.split()]

    @property
    def subject(self) -> str:
        """The request's kinds, in the words that its sender chose them by."""
        if not self.is_query:
            return self.get_kind_display()
        return " / ".join(str(VISITORS_KINDS[kind]) for kind in self.kinds)

    @property
    def asked_for(self) -> str:
        """Its subject, in the language of a player who reads it."""
        return str(_PLAYERS_KINDS[self.kind]) if self.from_player else self.subject

    @property
    def outcome(self) -> str:
        """Its status, for the player who sent it."""
        return str(_OUTCOMES.get(self.status, _("Closed")))

    @property
    def replies(self) -> QuerySet[Action]:
        """The mails to a visitor. The text of each is its `why`."""
        return logged_about(self).filter(verb="request.answered").order_by("pk")

    @property
    def mail_key(self) -> str:
        """Begins the key of each mail that answers it."""
        return f"query:{self.number}:"

    @property
    def mails(self) -> QuerySet[Mail]:
        keys = [f"{self.mail_key}{pk}" for pk in self.replies.values_list("pk", flat=True)]
        return Mail.objects.filter(key__in=keys).order_by("pk")


# What the public form offers.
VISITORS_KINDS = {
    Request.Kind.MISSING.value: _("Points are missing"),
    Request.Kind.DETAILS.value: _("A name or country is wrong"),
    Request.Kind.DUPLICATE.value: _("One person has two records"),
    Request.Kind.DEATH.value: _("A player has died"),
    Request.Kind.HIDE.value: _("Hide me from the public pages"),
    Request.Kind.ERASE.value: _("Erase me"),
    Request.Kind.OTHER.value: _("Something else"),
}
_PLAYERS_KINDS = {
    Request.Kind.CLAIM.value: _("Claim an account"),
    Request.Kind.JOIN.value: _("Link two of my records"),
    Request.Kind.EDIT.value: _("Change my name"),
    Request.Kind.ERASE.value: _("Erase me"),
}
_OUTCOMES = {
    Request.Status.ASKED.value: _("Waiting"),
    Request.Status.OPEN.value: _("Waiting"),
    Request.Status.ANSWERED.value: _("Answered"),
    Request.Status.GRANTED.value: _("Granted"),
    Request.Status.DECLINED.value: _("Declined"),
}
