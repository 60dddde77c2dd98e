"""A result against what is already on record: other results, known players, opening balances and bans."""

import datetime as dt
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

from django.db.models import Exists, Max, OuterRef, Q, QuerySet, Subquery, prefetch_related_objects

from registry.accounts.accounts import accounts_for
from registry.core import bulk
from registry.intake.erased_ids import ErasedIds
from registry.intake.seats import Source, paid_placings
from registry.models import (
    Account,
    Ban,
    Decision,
    DetailSource,
    Event,
    FormerId,
    Organiser,
    Player,
    Question,
    Seat,
    Spelling,
    Submission,
)
from registry.models.decisions import answer_key
from registry.models.rules import RuleBook
from registry.organisers.sanctions import SanctionHistory
from registry.scoring.dates import spelt
from registry.scoring.doubts import has_doubts
from registry.scoring.findings import Finding, question, warning
from registry.scoring.members import account_key, is_only_the_id, label, with_id
from registry.scoring.names import name_key, very_different
from registry.scoring.ranking import Award, Member, Placing, Ranking, Role, Unsure, awards, paid_awards
from registry.scoring.scrubbing import Scrub, with_stand_ins

COUNTS_AS_SENT = (Submission.Status.WAITING, Submission.Status.POSTED, Submission.Status.CORRECTED)
# Fewer entrants than this can finish in the same order by chance.
_TELLING_ORDER = 4
_SHARED = ("rule_book", "latest_cut_off", "_ruled_on", "_versions", "_decisions", "_paid")


class Namesake(NamedTuple):
    """Someone who earns without an id, and the accounts with an id that have their name."""

    award: Award
    accounts: list[Account]


class Records:
    """Reads each thing once, however many of the organiser's results are checked. Make a new one after a change."""

    def __init__(self, organiser: Organiser) -> None:
        self.organiser = organiser
        self._names: dict[str, list[str]] = {}
        self._player_of: dict[str, int] = {}
        self._sent_for: dict[str, list[tuple[int | None, dt.date, str]]] = {}
        self._versions: dict[int, list[Submission]] = {}
        self._decisions: dict[int, list[Decision]] = {}
        self._players: dict[str, str] | None = None
        self._with_id: dict[str, list[Account]] = {}
        self._paid: dict[int, list[Placing]] = {}
        self.sources: dict[int, Source] = {}  # by version, if they have been read ahead

    @classmethod
    def of_each(cls, organisers: Iterable[Organiser]) -> dict[int, "Records"]:
        """By the organisers' keys. They share all that one query can read for every organiser."""
        each = [cls(organiser) for organiser in set(organisers)]
        prefetch_related_objects([records.organiser for records in each], "sanctions", "suspensions")
        for records in each:
            vars(records).update({name: getattr(each[0], name) for name in _SHARED})
        return {records.organiser.pk: records for records in each}

    @cached_property
    def rule_book(self) -> RuleBook:
        return RuleBook()

    @cached_property
    def sanctions(self) -> SanctionHistory:
        return SanctionHistory(self.organiser)

    @cached_property
    def erased(self) -> ErasedIds:
        return ErasedIds(self.organiser)

    @cached_property
    def _ruled_on(self) -> list[tuple[Any, ...]]:
        """The accounts of players who are banned or have died, in one query."""
        deceased = Player.objects.filter(died_on__isnull=False).values("pk")
        accounts = Account.objects.filter(
            player__in=Ban.objects.filter(lifted_at=None).values("account__player").union(deceased)
        )
        days = (
            "player__accounts__bans__first_day",
            "player__accounts__bans__last_day",
            "player__accounts__bans__lifted_at",
            "player__died_on",
        )
        # They are few. Asked for one organiser's, SQLite would walk all its accounts.
        return list(accounts.values_list("organiser", "organiser__platform", "key", *days))

    @cached_property
    def _ruled_here(self) -> list[tuple[Any, ...]]:
        """Of those, the ones that its ids stand for, from the key on. On a platform, an id may be new here."""
        rows, platform = self._ruled_on, self.organiser.platform
        theirs = {(self.organiser.pk, row[2]) for row in rows}
        if keys := {row[2] for row in rows if platform and row[1] == platform}:
            theirs |= set(accounts_for(self.organiser, keys).values_list("organiser", "key"))
        return [row[2:] for row in rows if (row[0], row[2]) in theirs]

    @cached_property
    def bans(self) -> set[tuple[str, dt.date, dt.date]]:
        return {(key, first, last) for key, first, last, lifted, _ in self._ruled_here if first and not lifted}

    def banned_on(self, day: dt.date | None) -> set[str]:
        return {key for key, first, last in self.bans if day and first <= day <= last}

    @cached_property
    def deaths(self) -> dict[str, dt.date]:
        return {key: day for key, *_, day in self._ruled_here if day}

    @cached_property
    def latest_cut_off(self) -> dt.date:
        return Account.objects.filter(cut_off__isnull=False).aggregate(day=Max("cut_off"))["day"] or dt.date.min

    def _of_its_accounts(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        """Given a join, either database would walk all the organiser's accounts for these few rows."""
        organiser = Account.objects.filter(pk=OuterRef("account")).values("organiser")
        theirs: QuerySet[Any] = rows.alias(organiser=Subquery(organiser)).filter(organiser=self.organiser.pk)
        return theirs

    @cached_property
    def former_ids(self) -> dict[str, list[tuple[dt.date, str]]]:
        """Until when each stood for which account's id of today, earliest first."""
        found: dict[str, list[tuple[dt.date, str]]] = {}
        theirs = self._of_its_accounts(FormerId.objects.order_by("until", "pk"))
        for key, until, player_ref in theirs.values_list("key", "until", "account__player_ref"):
            found.setdefault(key, []).append((until, player_ref))
        return found

    def as_known(self, ranking: Ranking, day: dt.date | None) -> tuple[Ranking, Scrub | None]:
        """A file's ranking with today's ids, and without those who are erased. It has a scrub if it named any."""

        def renamed(who: Member) -> Member | None:
            since = (ref for until, ref in self.former_ids.get(account_key(who), ()) if day and day <= until)
            return with_id(who, ref) if (ref := next(since, None)) else None

        return self.erased.masked(with_stand_ins(ranking, renamed, erase=False)[0] if self.former_ids else ranking)

    def look_up(self, paid: Iterable[Award] = (), places_digests: Iterable[str] = ()) -> None:
        """Each check looks up what it lacks. Many results are quicker if this is called once for them all."""
        self.look_up_each({self: paid}, places_digests)

    @staticmethod
    def look_up_each(paid: Mapping["Records", Iterable[Award]], places_digests: Iterable[str]) -> None:
        """The same for several organisers together."""
        each = {records.organiser.pk: records for records in paid}
        ids, names, digests = set[str](), set[str](), set[str]()
        places_digests = set(places_digests)
        for records, theirs in paid.items():
            people = {award.member for award in theirs}
            ids |= _begun(records._names, {account_key(who) for who in people if who.id}, list)
            names |= _begun(records._with_id, {name_key(who.name) for who in people if not who.id} - {""}, list)
            digests |= _begun(records._sent_for, places_digests, list)
        for keys in bulk.chunks(ids):
            for (organiser, key), known in _known_names(each, keys).items():
                each[organiser]._names[key] = known
            accounts_of = Account.objects.filter(organiser__in=each, key__in=keys)
            for organiser, key, player in accounts_of.values_list("organiser", "key", "player"):
                each[organiser]._player_of[key] = player
        for keys in bulk.chunks(names):
            alike: dict[tuple[int, str], list[Account]] = defaultdict(list)
            for account in Account.objects.filter(name_key__in=keys).exclude(player_ref="").order_by("pk"):
                alike[account.organiser_id, account.name_key].append(account)
            for (organiser, key), accounts in alike.items():
                if organiser in each:
                    each[organiser]._with_id[key] = accounts
        for some in bulk.chunks(digests):
            sent = Submission.objects.filter(places_digest__in=some).light().select_related("event")
            for twin, records in product((one for one in sent if one.status in COUNTS_AS_SENT), paid):
                ours = twin.event.organiser_id == records.organiser.pk
                other = f"“{twin.event.name}” of {spelt(twin.end_date)}" if ours else "another organiser's event"
                records._sent_for[twin.places_digest].append((twin.event_id, twin.end_date, other))

    def look_up_paid(self, versions: Iterable[Submission]) -> None:
        """At most one version of each event."""
        self._paid |= paid_placings({version for version in versions if version.pk not in self._paid})

    def paid_in(self, version: Submission) -> list[Placing]:
        self.look_up_paid([version])
        return self._paid[version.pk]

    def remember(self, paid: Sequence[Award], places_digest: str, day: dt.date, described: str) -> None:
        """A checked result that is not stored yet, so that the rest of its load is checked against it too."""
        for who, _, _ in paid:
            if who.id and not self._names[key := account_key(who)]:
                self._names[key] = [who.name] if who.name else []
        self._sent_for[places_digest].append((0, day, described))

    def look_up_events(self, keys: Iterable[int]) -> None:
        """The versions of the events with these keys, and the decisions that are in force about them."""
        for some in bulk.chunks(set(keys).difference(self._versions)):
            self._versions |= {pk: [] for pk in some}
            for version in Submission.objects.filter(event__in=some).light().order_by("version"):
                self._versions[version.event_id].append(version)
            for decision in Decision.objects.filter(event__in=some).in_force().with_people():
                self._decisions.setdefault(decision.event_id, []).append(decision)

    def versions(self, event: Event | None) -> list[Submission]:
        """Oldest first."""
        if event is None or event.first_submitted_at is None:
            return []
        self.look_up_events([event.pk])
        return self._versions[event.pk]

    def decisions(self, event: Event | None) -> list[Decision]:
        return self._decisions.get(event.pk, []) if event and self.versions(event) else []

    def who_is_a_player(self, ranking: Ranking) -> dict[str, str]:
        """Once posted, an answer about a name holds for the next events: one like a robot's, or with an odd ending."""
        if not has_doubts(ranking):
            return {}
        if self._players is None:
            accepted = Q(by_secretary=True) | Q(made_on__versions__status=Submission.Status.POSTED)
            of_names = Q(topic=Unsure.PERSON) | Q(topic=Unsure.NOTE, value="player")
            theirs = Decision.objects.filter(accepted, of_names, verb="answer", event__organiser=self.organiser.pk)
            self._players = {
                answer_key(one): one.value
                for one in theirs.in_force().with_people()
                if one.topic == Unsure.PERSON or one.lineup[0].name.casefold().endswith(f" {one.detail}")
            }
        return self._players

    def check_same_ranking(
        self, event: Event | None, places_digest: str, day: dt.date | None, entrants: int, same_id: bool
    ) -> Iterator[Finding]:
        """Without a `day`, a repeat is only pointed out."""
        self.look_up(places_digests=[places_digest])
        twins = [twin[1:] for twin in self._sent_for[places_digest] if twin[0] != (event and event.pk)]
        near = [other for ended, other in twins if day and (same_id or abs((ended - day).days) <= 1)]
        if near and entrants >= _TELLING_ORDER:
            yield question("same-ranking", other=near[0])
        elif twins:
            yield warning("same-ranking", other=twins[0][1])

    def check_names(self, paid: Sequence[Award]) -> Iterator[Finding]:
        self.look_up(paid)
        for who, placing, _ in paid:
            known = self._names[account_key(who)] if who.id else []
            if known and all(very_different(name, who.name) for name in known) and not is_only_the_id(who.name, who.id):
                yield warning("name-differs", where=placing.entrant.where, id=who.id, known=known[0], who=who.name)

    def check_linked(self, paid: Sequence[Award]) -> Iterator[Finding]:
        self.look_up(paid)
        first: dict[int, Member] = {}
        for who, placing, _ in paid:
            player = self._player_of.get(account_key(who))
            if player and account_key(other := first.setdefault(player, who)) != account_key(who):
                yield question("one-player-twice", where=placing.entrant.where, who=label(other), other=label(who))

    def namesakes(self, paid: Sequence[Award], distinct: Collection[str]) -> list[Namesake]:
        """Leaves out the `distinct` accounts, and those that the secretary has ruled on."""
        nameless = [award for award in paid if not award.member.id and account_key(award.member) not in distinct]
        self.look_up(nameless)
        found = []
        for award in nameless:
            key, alike = account_key(award.member), self._with_id.get(name_key(award.member.name), ())
            if accounts := [account for account in alike if (key, account.pk) not in self._answered]:
                found.append(Namesake(award, accounts))
        return found

    @cached_property
    def _answered(self) -> set[tuple[str, int]]:
        answered = self._of_its_accounts(Question.objects.exclude(answer=Question.Answer.OPEN))
        linked = self.organiser.accounts.filter(player_ref="").values_list("key", "player__accounts")
        return {*answered.values_list("account__key", "other_id"), *linked}

    def already_counted(self, placings: Sequence[Placing], day: dt.date) -> list[Award]:
        """The awards of players whose opening balance, on any of their accounts, covers `day`."""
        if day >= self.latest_cut_off:
            return []
        paid = {account_key(award.member): award for award in paid_awards(placings)}
        covered = (accounts_for(self.organiser, chunk) for chunk in bulk.chunks(paid))
        keys = {
            key
            for some in covered
            for key in some.filter(player__accounts__cut_off__gt=day).values_list("key", flat=True)
        }
        return [award for key, award in paid.items() if key in keys]

    def check_cut_off(self, placings: Sequence[Placing], day: dt.date) -> Iterator[Finding]:
        if day >= self.latest_cut_off:
            return
        left_out = sum(award.member.role is Role.COUNTED for award in awards(placings))
        count = len(self.already_counted(placings, day)) + left_out
        if count or day < (self.organiser.cut_off or day):
            yield warning("before-cut-off", players=count)

    def check_deaths(self, placings: Sequence[Placing], day: dt.date) -> Iterator[Finding]:
        for placing in placings if self.deaths else ():
            for who in placing.entrant.members:
                if self.deaths.get(account_key(who), day) < day:
                    yield warning("player-deceased", where=placing.entrant.where, who=label(who))


def _begun(known: dict[str, Any], keys: set[str], empty: Callable[[], object]) -> set[str]:
    """Those of the keys that were not known. Each now is, with an empty value."""
    new = keys.difference(known)
    known.update((key, empty()) for key in new)
    return new


def _known_names(organisers: Iterable[int], keys: list[str]) -> dict[tuple[int, str], list[str]]:
    """By organiser and key, the account's own first. One that only an unpaid row has given may be the mistyped one.

    A roster's real name may not be what results call someone, so it counts only along with their posted spellings.
    """
    accounts = Account.objects.filter(organiser__in=organisers, key__in=keys, name_source__gt=DetailSource.SEEN)
    names, listed = {}, {}
    for pk, organiser, key, name, source in accounts.values_list("pk", "organiser", "key", "name", "name_source"):
        if source == DetailSource.ROSTER:
            listed[pk] = (organiser, key), name
        else:
            names[organiser, key] = [name]
    posted = Seat.objects.filter(spelling=OuterRef("pk"), source__versions__status=Submission.Status.POSTED)
    for pk, written in Spelling.objects.filter(Exists(posted), account__in=listed).values_list("account", "name"):
        account, name = listed[pk]
        names.setdefault(account, [name]).extend([written] if written else [])
    return names


def ask_about(namesake: Namesake) -> Finding:
    ids = [account.player_ref for account in namesake.accounts]
    return warning("namesake", where=namesake.award.placing.entrant.where, who=namesake.award.member.name, ids=ids)
