"""Wizard's tables, and the questions that several of its modules ask of them."""

import datetime as dt
from typing import Any, NamedTuple

from django.db import models
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Sum
from django.urls import reverse

from registry.core import clock
from registry.scoring.members import caseless
from registry.scoring.names import words
from titles.wizard.rules import Calendar, PaidPlace, Score, Settings, TieRounding

TIE_ROUNDINGS = [("up", "Rounded up"), ("nearest", "Rounded to the nearest, halves up"), ("down", "Rounded down")]


class OpeningBalance(NamedTuple):
    """The MP that a player had from the months before `cut_off`."""

    mp: int
    cut_off: dt.date


class Player(models.Model):
    """Someone who plays Wizard, under whatever user names."""

    name = models.CharField("user name", max_length=200)  # the latest

    class Meta:
        verbose_name = "Wizard player"

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("wizard:player", args=[self.pk])

    def total_mp(self) -> int:
        return int(self.awards.aggregate(total=Sum("mp", default=0))["total"])

    def opening_balance(self) -> OpeningBalance | None:
        """The player's opening balance after any corrections, or None if they have none."""
        rows = list(self.awards.filter(table__in=Award.OPENINGS).order_by("pk"))
        return OpeningBalance(sum(row.mp for row in rows), rows[-1].month) if rows else None

    def renames(self) -> list["Tenure"]:
        """The names that they were renamed to, earliest first."""
        return list(self.tenures.order_by("pk")[1:])


class Tenure(models.Model):
    """A player's holding of a user name. A game belongs to whoever held the name when it was played."""

    player = models.ForeignKey(Player, models.PROTECT, related_name="tenures")
    name = models.CharField(max_length=200)
    key = models.TextField(db_index=True)
    since = models.DateTimeField(null=True)
    until = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["key"], condition=Q(until=None), name="name_held_once")]

    def covers(self, moment: dt.datetime) -> bool:
        return (self.since is None or self.since <= moment) and (self.until is None or moment < self.until)

    @property
    def previous(self) -> "Tenure | None":
        """The name that the player was renamed from."""
        return self.player.tenures.filter(pk__lt=self.pk).order_by("pk").last()

    @property
    def next(self) -> "Tenure | None":
        return self.player.tenures.filter(pk__gt=self.pk).order_by("pk").first()


class Upload(models.Model):
    """The new games of one file, or of one call of the API."""

    at = models.DateTimeField("uploaded")
    count = models.PositiveIntegerField("games")
    first_played = models.DateTimeField("first game")
    last_played = models.DateTimeField("last game")
    undone_at = models.DateTimeField("undone", null=True)

    def __str__(self) -> str:
        return f"Upload {self.pk}"


class Game(models.Model):
    """One version of a game. A correction is a new one."""

    class Status(models.TextChoices):
        COUNTS = "counts", "Counts"
        VOID = "void", "Void"
        REPLACED = "replaced", "Replaced by a correction"
        TAKEN_BACK = "taken-back", "Taken back"  # as if it had never been sent

    key = models.CharField("game", max_length=200, db_index=True)
    played_at = models.DateTimeField("played", db_index=True)
    month = models.DateField()
    kind = models.CharField(max_length=10, choices=[("regular", "Regular"), ("tournament", "Tournament")])
    digest = models.CharField(max_length=32)
    status = models.CharField(max_length=10, choices=Status, default=Status.COUNTS)
    upload = models.ForeignKey(Upload, models.PROTECT, null=True, related_name="games")  # a correction has none

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["key"], condition=Q(status__in=("counts", "void")), name="game_once")
        ]

    def __str__(self) -> str:
        return f"Game {self.key}"

    @property
    def is_current(self) -> bool:
        return self.status in (self.Status.COUNTS, self.Status.VOID)


class Seat(models.Model):
    """A player in a game. It repeats the game's month and kind, so that one index answers for a whole month."""

    class Counts(models.IntegerChoices):
        NOT = 0
        REGULAR = 1
        TOURNAMENT = 2

    game = models.ForeignKey(Game, models.PROTECT, related_name="seats")
    player = models.ForeignKey(Player, models.PROTECT, related_name="seats")
    month = models.DateField()
    counts = models.PositiveSmallIntegerField(choices=Counts)
    place = models.PositiveSmallIntegerField()
    points = models.SmallIntegerField()
    win = models.PositiveSmallIntegerField()

    class Meta:
        indexes = [models.Index(fields=["counts", "month", "player", "points", "win"], name="seat_for_scores")]

    @property
    def name(self) -> str:
        """The player's name when the game was played."""
        held = (tenure.name for tenure in self.player.tenures.order_by("pk") if tenure.covers(self.game.played_at))
        return next(held, self.player.name)

    @property
    def placing(self) -> str:
        points = f"{self.points:+}" if self.points else "0"
        return f"Place {self.place}, points {points}"


class Month(models.Model):
    """A month of Wizard games, and whether it is closed."""

    first_day = models.DateField("month", unique=True)
    changed_at = models.DateTimeField()  # when its games last changed
    closed_at = models.DateTimeField("closed", null=True)
    flagged = models.BooleanField(default=False)  # its games or settings have changed since
    packed_lines = models.JSONField(default=list)  # the three tables as they were closed

    def __str__(self) -> str:
        return f"{self.first_day:%B %Y}"

    @property
    def paid_places(self) -> list[PaidPlace]:
        return [PaidPlace(table, place, tied, Score(*score), mp) for table, place, tied, score, mp in self.packed_lines]


class Award(models.Model):
    """MP given or, when a month is closed again, taken back. Triggers refuse to change or delete one."""

    OPENING = "opening"
    AMENDED = "amended"  # corrects an opening balance: it adds the difference, and its month is the new cut-off
    OPENINGS = (OPENING, AMENDED)

    player = models.ForeignKey(Player, models.PROTECT, related_name="awards")
    month = models.DateField(db_index=True)  # for an opening balance, its cut-off month
    table = models.CharField(max_length=10)
    mp = models.IntegerField()
    recorded_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["player"], condition=Q(table="opening"), name="opening_once")]


class RuleChange(models.Model):
    """The settings from one month on."""

    first_month = models.DateField("in force from", unique=True)
    qualifying_games = models.PositiveIntegerField("games to enter the tables")
    ranked_games = models.PositiveIntegerField("games for a rank number")
    tie_rounding = models.CharField("shared places", max_length=10, choices=TIE_ROUNDINGS)
    time_zone = models.CharField(max_length=64)
    awards = models.BooleanField("MP are awarded")

    class Meta:
        verbose_name = "Wizard settings"
        verbose_name_plural = "Wizard settings"

    def __str__(self) -> str:
        return f"Settings from {self.first_month:%B %Y}"

    @property
    def settings(self) -> Settings:
        games = self.qualifying_games, self.ranked_games
        return Settings(*games, TieRounding(self.tie_rounding), self.time_zone, self.awards)


def really_held() -> QuerySet[Tenure]:
    """Tenures of some length: a name that was changed again from the same moment was never held."""
    return Tenure.objects.filter(Q(since=None) | Q(until=None) | Q(since__lt=F("until")))


def known_as(text: str = "") -> QuerySet[Player]:
    """Players, by part of a present or former name, whatever its accents. One whom a rename took over has no name."""
    held = Tenure.objects.filter(_name_contains(text)) if text else Tenure.objects.all()
    return Player.objects.filter(pk__in=held.values("player"))


def _name_contains(text: str) -> Q:
    found = Q(key__contains=caseless(text))
    if letters := "".join(words(text)):
        found |= Q(key__contains=letters)
        # The database can compare plain names. Only the others need folding here.
        others = Tenure.objects.filter(key__regex="[^a-z0-9]").exclude(found).values_list("pk", "key")
        found |= Q(pk__in=[pk for pk, key in others if letters in "".join(words(key))])
    return found


def stored_calendar() -> Calendar:
    return Calendar([(change.first_month, change.settings) for change in RuleChange.objects.all()])


def running_month() -> dt.date:
    return stored_calendar().month_of(clock.now())


def monthly_awards() -> QuerySet[Award]:
    """Every award but the opening balances."""
    return Award.objects.exclude(table__in=Award.OPENINGS)


def mp_holders() -> QuerySet[Any]:
    """Everyone who has MP, most first: their key, name and MP."""
    summed = Award.objects.values_list("player", "player__name").annotate(total=Sum("mp"))
    return summed.filter(total__gt=0).order_by("-total", "player")


def latest_openings() -> QuerySet[Award]:
    """The row of each opening balance that has its present cut-off."""
    later = Award.objects.filter(player=OuterRef("player"), table=Award.AMENDED, pk__gt=OuterRef("pk"))
    return Award.objects.filter(~Exists(later), table__in=Award.OPENINGS)


def cut_offs() -> QuerySet[Award, dt.date]:
    """The cut-off months of the opening balances, latest first."""
    return latest_openings().order_by("-month").values_list("month", flat=True).distinct()


def latest_cut_off() -> dt.date | None:
    """The latest cut-off of any opening balance. Nothing more is awarded for the months before it."""
    return cut_offs().first()


def before_cut_off(month: dt.date) -> bool:
    return month < (latest_cut_off() or month)
