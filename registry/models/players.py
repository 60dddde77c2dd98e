"""Players, their accounts at organisers, and what is recorded of who is who."""

from django.db import models
from django.urls import reverse

from registry.core.nations import nation
from registry.models.organisers import Organiser


class DetailSource(models.IntegerChoices):
    """Where a name or a country came from. None overwrites one that stands below it here."""

    SEEN = 0, "A result that paid them nothing"
    RESULT = 1, "A result that paid them, or an opening balance"
    ROSTER = 2, "The organiser's roster"
    PLAYER = 4, "The player"  # only a player has this source or the next, so their numbers are never compared
    SECRETARY = 3, "The secretary"


class Player(models.Model):
    """Anyone whom a result names. The primary key is their permanent number, which is public once they have earned."""

    name = models.CharField(max_length=200)
    country = models.CharField(max_length=3, blank=True)
    # Empty while the name or the country follows what their organisers give.
    name_source = models.PositiveSmallIntegerField(choices=DetailSource, null=True)
    country_source = models.PositiveSmallIntegerField(choices=DetailSource, null=True)
    linked_into = models.ForeignKey("self", models.PROTECT, null=True, related_name="linked_in")
    # Set if that link is not the secretary's: their id at this organiser is the other's on the same platform.
    same_id_at = models.ForeignKey(Organiser, models.PROTECT, null=True, related_name="+", db_index=False)
    hidden = models.BooleanField("hidden from the public", default=False)
    self_hidden_at = models.DateTimeField(null=True)  # empty if it is the secretary who hid them
    erased = models.BooleanField(default=False)
    wbf_number = models.CharField("WBF number", max_length=30, blank=True)
    wbf_number_linked = models.BooleanField(default=False)  # it is that of a record that is linked into this one
    died_on = models.DateField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["country"]),
            models.Index(fields=["wbf_number"], condition=~models.Q(wbf_number=""), name="player_by_wbf_number"),
            models.Index(fields=["died_on"], condition=models.Q(died_on__isnull=False), name="player_deceased"),
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("statement", args=[self.pk])

    @property
    def has_earned(self) -> bool:
        """Whether they have a standing: points or a title that no correction has taken back."""
        return hasattr(self, "standing")

    @property
    def has_title(self) -> bool:
        return self.has_earned and bool(self.standing.title)

    @property
    def hidden_by_secretary(self) -> bool:
        return self.hidden and not self.self_hidden_at

    @property
    def country_name(self) -> str:
        return nation(self.country)


class Account(models.Model):
    """An organiser plus that organiser's id for a player."""

    organiser = models.ForeignKey(Organiser, models.PROTECT, related_name="accounts", db_index=False)
    key = models.TextField()
    player_ref = models.CharField("id", max_length=200, blank=True)  # empty for a name-only account
    name = models.CharField(max_length=200, blank=True)
    name_key = models.TextField(blank=True)
    country = models.CharField(max_length=3, blank=True)
    name_source = models.PositiveSmallIntegerField(choices=DetailSource, default=DetailSource.SEEN)
    country_source = models.PositiveSmallIntegerField(choices=DetailSource, default=DetailSource.SEEN)
    # The date of the result that is the source, so that the order of uploads does not matter.
    name_from = models.DateField(null=True)
    country_from = models.DateField(null=True)
    # What the player who proved it has set. It stays with the account through any link. "" is a choice of no country.
    chosen_name = models.CharField(max_length=200, null=True)  # noqa: DJ001
    chosen_country = models.CharField(max_length=3, null=True)  # noqa: DJ001
    # A claim on it was taken back, from a sign-in that has since been deleted. The next claim is for the secretary.
    claim_taken_back = models.BooleanField(default=False)
    # Its id has been compared with the platform's other organisers'. That waits until a posted result names it.
    shared = models.BooleanField(default=False)
    player = models.ForeignKey(Player, models.PROTECT, related_name="accounts")
    # The player that it was opened for. It returns there when a link is undone.
    home = models.ForeignKey(Player, models.PROTECT, related_name="own_accounts")
    # Set with an opening balance, which holds whatever was won before this day.
    cut_off = models.DateField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["organiser", "key"], name="account_once")]
        indexes = [
            models.Index(fields=["name_key"]),
            models.Index(fields=["organiser"], condition=models.Q(player_ref=""), name="account_without_id"),
            models.Index(fields=["cut_off"], condition=models.Q(cut_off__isnull=False), name="account_by_cut_off"),
        ]

    def __str__(self) -> str:
        return account_label(self.organiser.code, self.player_ref, self.name)


def shown(path: str = "", *, earned: bool = False) -> models.Q:
    """A filter for the players whom the public may see: they have earned, and are not hidden or erased.

    `path` leads to the player, such as "account__player__". Someone whose awards have all been reversed has no
    standing, but keeps their number and their statement. A query of standings or of awards can say that its players
    have `earned`, which is quicker.
    """
    if earned:
        return models.Q(**{f"{path}hidden": False})
    in_ledger = models.Exists(Account.objects.filter(player=models.OuterRef(f"{path}pk"), entries__isnull=False))
    return models.Q(**{f"{path}hidden": False}) & (models.Q(**{f"{path}standing__isnull": False}) | models.Q(in_ledger))


def account_label(code: str, player_ref: str, name: str) -> str:
    return f"{code}:{player_ref or '~' + name}"


class Ban(models.Model):
    """A span in whose every event the player's entrant is disqualified, under any of their accounts."""

    account = models.ForeignKey(Account, models.PROTECT, related_name="bans")
    first_day = models.DateField()
    last_day = models.DateField()
    lifted_at = models.DateTimeField(null=True)


class Erased(models.Model):
    """The keyed hash of an erased id, a name or a text that had one, and what stands in for it in any later upload."""

    organiser = models.ForeignKey(Organiser, models.PROTECT, related_name="erased")
    keyed_hash = models.CharField(max_length=32, unique=True)
    stand_in_id = models.CharField(max_length=40, blank=True)
    stand_in_name = models.TextField()


class NameWord(models.Model):
    """One plain word of a player's name or ids, for search."""

    pk = models.CompositePrimaryKey("word", "player_id")
    word = models.CharField(max_length=40)
    public = models.BooleanField(default=True)  # not if it only once stood beside their id, which may be mistyped
    player = models.ForeignKey(Player, models.CASCADE, related_name="words")


class QuestionQuerySet(models.QuerySet["Question"]):
    def between(self, one: Player, other: Player) -> "QuestionQuerySet":
        """The questions about any account of the one player and any of the other."""
        either = models.Q(account__player=one, other__player=other) | models.Q(account__player=other, other__player=one)
        return self.filter(either)


class Question(models.Model):
    """Are two accounts one person? One has no id and the other's name, or both have one id on one platform."""

    class Answer(models.TextChoices):
        OPEN = "open", "Not answered"
        SAME = "same", "The same person"
        DIFFERENT = "different", "Different people"

    account = models.ForeignKey(Account, models.PROTECT, related_name="questions", verbose_name="name only")
    other = models.ForeignKey(Account, models.PROTECT, related_name="+", verbose_name="account with an id")
    answer = models.CharField(max_length=10, choices=Answer, default=Answer.OPEN, db_index=True)
    asked_at = models.DateTimeField(null=True)  # earlier releases did not note it

    objects = QuestionQuerySet.as_manager()

    class Meta:
        verbose_name = "who-is-who question"
        constraints = [models.UniqueConstraint(fields=["account", "other"], name="question_once")]

    def __str__(self) -> str:
        return f"Is {self.account if self.account.player_ref else self.account.name} the same person as {self.other}?"
