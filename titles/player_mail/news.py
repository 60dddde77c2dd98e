"""What is news to a sign-in: how its players' records differ from what it was last told.

Each claim notes the title and the ledger's last entry as of then. So no change needs to know about mail, and however
many changes there were, each topic has one mail at most. A topic has a query for who may have news, and a function that
says what it is. Call that inside the lock, so that it sees one state of the records.
"""

import datetime as dt
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from django.db.models import Exists, F, Max, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce
from django.db.models.signals import pre_save
from django.dispatch import receiver

from registry.core import clock
from registry.mail.outbox import LINES_SHOWN
from registry.models import Action, Claim, Event, Player, PlayerSignIn
from titles.models import Entry, Standing, YearEnd, YearStart
from titles.rules.outlook import keeps_wotp, outlook
from titles.rules.replay import Title
from titles.standings.schemes import Schemes

NEW_FOR = dt.timedelta(days=90)  # the points of an older result are not new, whenever they are posted
WARNED_BEFORE = dt.timedelta(days=31)
_GAPS = {PlayerSignIn.Often.DAILY: dt.timedelta(days=1), PlayerSignIn.Often.WEEKLY: dt.timedelta(days=7)}
_RULINGS = ("scheme.changed", "scheme.removed", "year.moved", "year.removed")  # they change titles with no entry


class News(NamedTuple):
    """What one mail would say, and what to note once it has gone."""

    items: list[dict[str, Any]]  # one for each player. With none there is no mail, but the rest is still noted
    claims: dict[int, dict[str, Any]]  # new values, by claim
    sign_in: dict[str, Any] = {}

    def note_as_told(self, sign_in: PlayerSignIn) -> None:
        for claim, told in self.claims.items():
            Claim.objects.filter(pk=claim).update(**told)
        if self.items and self.sign_in:
            PlayerSignIn.objects.filter(pk=sign_in.pk).update(**self.sign_in)


def last_entry() -> int:
    return Entry.objects.aggregate(last=Max("pk"))["last"] or 0


def title_now(claim: Claim) -> dict[str, Any]:
    """The claim's columns, once the title that its player holds now is no news."""
    held = Standing.objects.filter(player=claim.account.player_id).values_list("title", "title_since").first()
    title, since = held or (0, None)
    won, since = (title, since) if title > claim.told_title else (claim.told_won, claim.told_since)
    return {"told_at": clock.now(), "told_title": title, "told_won": won, "told_since": since}


@receiver(pre_save, sender=Claim)
def _begin_with_no_news(instance: Claim, raw: bool, **signal: Any) -> None:
    """However a claim comes about, what the player had before it is no news."""
    if instance.told_at is None and not raw:
        for column, value in (title_now(instance) | {"told_entry": last_entry()}).items():
            setattr(instance, column, value)


def _claims() -> QuerySet[Claim]:
    return Claim.objects.held().filter(account__player__died_on=None, account__player__erased=False)


def _by_player(sign_in: PlayerSignIn) -> dict[Player, list[Claim]]:
    found = defaultdict(list)
    for claim in _claims().filter(sign_in=sign_in).select_related("account__player__standing").order_by("pk"):
        found[claim.account.player].append(claim)
    return found


def _retitled() -> QuerySet[Claim]:
    differs = ~Q(told_title=F("title"))
    # Those whose WOTP has outlasted a year start are looked at too, so that a later loss is not put down to it.
    if applied := YearStart.objects.aggregate(last=Max("applied_at"))["last"]:
        differs |= Q(told_title=Title.WOTP, told_at__lt=applied)
    wanted = Q(sign_in__mail_titles=True) | Q(sign_in__mail_corrections=True)
    return _claims().alias(title=Coalesce("account__player__standing__title", 0)).filter(wanted, differs)


def _lost_at_year_start(player: Player, since: dt.datetime) -> bool:
    years = YearStart.objects.filter(applied_at__gte=since).values("date")
    ends = YearEnd.objects.filter(player=player, year_start__in=years, title=Title.WOTP)
    return any(end.carried < Schemes().book.from_year_start(end.year_start).wotp for end in ends)


def _raised_by_correction(player: Player, since: dt.datetime) -> bool:
    """Whether the last thing to touch the player's points, within a day, was a correction or a ruling."""
    since = max(since, clock.now() - dt.timedelta(days=1))
    last = Entry.objects.filter(account__player=player, recorded_at__gte=since).order_by("pk").last()
    if last and last.kind != Entry.Kind.OPENING and not _is_first_award(last):
        return True
    return Action.objects.filter(verb__in=_RULINGS, at__gte=last.recorded_at if last else since).exists()


def _is_first_award(entry: Entry) -> bool:
    return entry.kind == Entry.Kind.AWARD and not (entry.submission and entry.submission.correction)


def _topic_of_change(sign_in: PlayerSignIn, player: Player, told: Claim, now: dict[str, Any]) -> str | None:
    """The topic that tells of a player's change of title. None if there was none, or it gets no mail."""
    title, since = now["told_title"], told.told_at or told.proved_at
    if title == told.told_title or (not title and told.told_title == Title.WOTP and _lost_at_year_start(player, since)):
        return None
    # A title that comes back with its old date is not won anew.
    if title > told.told_title and (title, now["told_since"]) != (told.told_won, told.told_since):
        if sign_in.mail_titles:
            return "titles"
        if not _raised_by_correction(player, since):
            return None
    return "corrections" if sign_in.mail_corrections else None


def _changes_of_title(topic: str) -> Callable[[PlayerSignIn], News]:
    def compare(sign_in: PlayerSignIn) -> News:
        news = News([], {})
        for player, claims in _by_player(sign_in).items():
            # Records that have been linked since count by the higher title.
            told = max(claims, key=lambda claim: claim.told_title)
            now = title_now(told)
            belongs_to = _topic_of_change(sign_in, player, told, now)
            if belongs_to == topic:
                news.items.append({"player": player, "was": Title(told.told_title), "title": Title(now["told_title"])})
            if belongs_to in (topic, None):
                news.claims.update({claim.pk: now for claim in claims})
        return news

    return compare


def _new_entries() -> QuerySet[Entry]:
    return Entry.objects.filter(counts_from__gte=clock.today() - NEW_FOR).exclude(kind=Entry.Kind.OPENING)


def _with_points() -> QuerySet[Claim]:
    due = Q()
    for often, gap in _GAPS.items():
        due |= Q(sign_in__mail_points=often) & ~Q(sign_in__points_mailed_at__gt=clock.now() - gap)
    # The sum keeps the database from choosing the primary key's index, which would read the ledger for each claim.
    theirs = _new_entries().alias(number=F("pk") + 0).filter(account__player=OuterRef("account__player"))
    return _claims().filter(due, Exists(theirs.filter(number__gt=OuterRef("told_entry"), amount__gt=0)))


def _points(sign_in: PlayerSignIn) -> News:
    news, last = News([], {}, {"points_mailed_at": clock.now()}), last_entry()
    for player, claims in _by_player(sign_in).items() if sign_in.mail_points else ():
        told = {claim.account_id: claim.told_entry for claim in claims}
        entries = _new_entries().alias(number=F("pk") + 0).filter(account__player=player, number__gt=min(told.values()))
        # By event, so that a correction counts only for what it adds. Adjustments have no event.
        sums: Counter[int | None] = Counter()
        rows: Iterable[Any] = entries.values_list("pk", "account", "submission__event", "amount")
        for pk, account, event, amount in rows:
            if pk > told.get(account, max(told.values())):
                sums[event] += amount
        if won := (+sums).most_common():
            shown = won[:LINES_SHOWN]
            events = Event.objects.select_related("organiser").in_bulk([event for event, _ in shown if event])
            lines = [(events.get(event), amount) for event, amount in shown]
            news.items.append(
                {"player": player, "total": (+sums).total(), "lines": lines, "more": len(won[len(shown) :])}
            )
        news.claims.update({claim.pk: {"told_entry": last} for claim in claims})
    return news


def _year_start_in_sight(schemes: Schemes) -> dt.date | None:
    day = min(schemes.coming, default=None)
    return day if day and clock.today() < day <= clock.today() + WARNED_BEFORE else None


def _about_to_lose() -> QuerySet[Claim]:
    if not _year_start_in_sight(schemes := Schemes()):
        return Claim.objects.none()
    holders = _claims().filter(sign_in__mail_year_start=True, account__player__standing__title=Title.WOTP)
    if (enough := keeps_wotp(schemes.next_year)) is not None:
        holders = holders.filter(account__player__standing__balance__lt=enough)
    # Once in each year, wherever its end is moved to.
    return holders.exclude(sign_in__warned_on__gte=max(schemes.applied, default=dt.date.min))


def _warning(sign_in: PlayerSignIn) -> News:
    news, schemes = News([], {}, {"warned_on": clock.today()}), Schemes()
    day = _year_start_in_sight(schemes)
    for player in _by_player(sign_in) if day and sign_in.mail_year_start else ():
        if player.has_earned and player.standing.held is Title.WOTP:
            ahead = outlook(player.standing.balance, Title.WOTP, schemes.this_year, schemes.next_year)
            if ahead.to_keep_wotp != 0:
                # Under some rules a life title is nearer, or the only way.
                needed = min(ahead.to_keep_wotp or ahead.to_next_title, ahead.to_next_title)
                news.items.append({"player": player, "day": day, "needed": needed, "left": ahead.after_year_start})
    return news


class Topic(NamedTuple):
    """A kind of mail that a player can choose. The sign-in's column is `mail_NAME`."""

    name: str
    who: Callable[[], QuerySet[Claim]]
    news: Callable[[PlayerSignIn], News]


# The most pressing first.
TOPICS = (
    Topic("titles", _retitled, _changes_of_title("titles")),
    Topic("corrections", _retitled, _changes_of_title("corrections")),
    Topic("year_start", _about_to_lose, _warning),
    Topic("points", _with_points, _points),
)
