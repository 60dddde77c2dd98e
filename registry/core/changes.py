"""Every change of state has an actor, one transaction and an entry in the action log."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from django.contrib.auth.models import AnonymousUser, User
from django.core.exceptions import ObjectDoesNotExist
from django.db import connection, models, transaction

from registry.core import bulk, clock, write_limit
from registry.core.refusal import Refusal
from registry.models import Action, FeedItem, Organiser, Player, PlayerSignIn
from registry.models.people import PersonRole, Power, powers_of

P = ParamSpec("P")
R = TypeVar("R")

_LOCK = 0x574F4250  # any number that no other program on the database uses


def powers_of_user(user: User | AnonymousUser | None) -> frozenset[Power]:
    if user is None or not user.is_active:
        return frozenset()
    if person := getattr(user, "person", None):
        return powers_of(person.role)
    # Someone with a shell can make a superuser with Django's own command.
    return powers_of(PersonRole.SECRETARY) if user.is_superuser else frozenset()


@dataclass(frozen=True)
class Actor:
    """Whoever makes a change: a person, a command or the system."""

    name: str
    user: User | None = None
    powers: frozenset[Power] = frozenset()  # of one who acts without signing in
    automatic: bool = False
    player: Player | None = None  # who acts for themselves

    @classmethod
    def of(cls, user: User | AnonymousUser) -> "Actor":
        assert isinstance(user, User)
        person = getattr(user, "person", None)
        return cls(f"{person.name} ({user.email})"[:200] if person else user.get_username(), user)

    @classmethod
    def of_player(cls, sign_in: PlayerSignIn, player: Player | None = None) -> "Actor":
        """A player who is signed in. The log keeps their number, and shows the name that they have when it is read."""
        player = player or sign_in.players().first()
        return cls(f"Player {player.pk}" if player else "A player who has proved no account", player=player)

    def may(self, power: Power) -> bool:
        return power in self.powers or power in powers_of_user(self.user)


COMMAND_LINE = Actor("The command line", powers=frozenset(Power))
SYSTEM = Actor("The system", powers=frozenset(Power), automatic=True)


@contextmanager
def one_at_a_time(wait: float | None = None) -> Iterator[None]:
    """A transaction that no other change overlaps.

    SQLite has one writer anyway. The same order on PostgreSQL means that a check made
    inside still holds at the commit, and that changes cannot deadlock.
    """
    with write_limit.writing(wait):
        if connection.vendor == "postgresql":
            bulk.execute("SELECT pg_advisory_xact_lock(%s)", [_LOCK])
        transaction.on_commit(write_limit.note_saved)
        yield


@contextmanager
def dry_run(wait: float | None = None) -> Iterator[None]:
    """Runs the real change and rolls it back, so that a preview cannot differ from it.

    Read what the preview shows inside the block. Nothing that waits for the commit, such as mail, is done.
    """
    with one_at_a_time(wait):
        yield
        transaction.set_rollback(True)


def change(service: Callable[P, R]) -> Callable[P, R]:
    """Runs a service alone. Rows given to it are read again first: the page may be stale.

    A `reason` that has no default may not be blank.
    """
    needs_reason = "reason" not in (service.__kwdefaults__ or {})

    @wraps(service)
    def run(*args: P.args, **kwargs: P.kwargs) -> R:
        if needs_reason and "reason" in kwargs:
            need_reason(str(kwargs["reason"]))
        with one_at_a_time():
            for value in (*args, *kwargs.values()):
                if isinstance(value, models.Model):
                    _read_again(value)
            return service(*args, **kwargs)

    return run


def _read_again(row: models.Model) -> None:
    try:
        row.refresh_from_db()
    except ObjectDoesNotExist:
        raise Refusal("That has been removed in the meantime.") from None


def log(
    actor: Actor, verb: str, subject: models.Model | None, what: str, why: str = "", message: str = "", **details: Any
) -> Action:
    """Writes to the action log and, if it is a decision for an organiser, to their feed.

    Only staff read `why`. The organiser is told the `message`.
    """
    organiser_id = subject.pk if isinstance(subject, Organiser) else getattr(subject, "organiser_id", None)
    if organiser_id is None and (event := getattr(subject, "event", None)):
        organiser_id = event.organiser_id
    action = Action.objects.create(
        at=clock.now(),
        user=actor.user,
        player=actor.player,
        who=actor.name,
        automatic=actor.automatic,
        verb=verb,
        what=what,
        why=why,
        message=message,
        subject_type=subject._meta.label_lower if subject else "",
        subject_id=subject.pk if subject else None,
        organiser_id=organiser_id,
        details=details,
    )
    if verb in FeedItem.DECISIONS and Organiser.objects.filter(pk=organiser_id or 0, has_feed=True).exists():
        about = {"organiser_id": organiser_id, "subject_id": action.subject_id}
        FeedItem.objects.create(at=action.at, kind=verb, action=action, **about)
    return action


def need_reason(reason: str) -> None:
    if not reason.strip():
        raise Refusal("Please give a reason. It is kept in the action log.", code="reason-missing")
