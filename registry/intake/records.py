"""What is on record that bears on a result: its event's versions, known players, bans and opening balances.

Each thing is read once, however many results are checked, so make new `Records` after a change.
"""

import datetime as dt
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from django.db.models import Exists, F, Max, OuterRef, Q, QuerySet, Subquery, prefetch_related_objects

from registry.accounts.accounts import accounts_for
from registry.core import bulk
from registry.intake.erased_ids import ErasedIds
from registry.intake.seats import paid_placings
from registry.models import (
    Account,
    Ban,
    Decision,
    DetailSource,
    Event,
    EventPart,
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
from registry.scoring.findings import Finding, warning
from registry.scoring.members import account_key, is_only_the_id, with_id
from registry.scoring.names import name_key, very_different
from registry.scoring.ranking import Award, Member, Placing, Ranking, Unsure
from registry.scoring.scrubbing import Scrub

_COUNTS_AS_SENT = (Submission.Status.WAITING, Submission.Status.POSTED, Submission.Status.CORRECTED)


class Namesake(NamedTuple):
    """Someone who earns without an id, and the accounts with an id that have their name."""

    award: Award
    accounts: list[Account]

    @property
    def finding(self) -> Finding:
        ids = [account.player_ref for account in self.accounts]
        return warning("namesake", where=self.award.placing.entrant.where, who=self.award.member.name, ids=ids)


class SentRanking(NamedTuple):
    """The event that a ranking has been sent for."""

    organiser: int
    event: int  # 0 if it is not stored yet
    end_date: dt.date
    described: str


class SharedRecords:
    """The records that one query reads for any number of organisers. Each `look_up_` fetches only what it lacks."""

    def __init__(self) -> None:
        self.versions: dict[int, list[Submission]] = {}  # by event, oldest first
        self.decisions: dict[int, list[Decision]] = defaultdict(list)  # by event, if they are in force
        self.paid: dict[int, list[Placing]] = {}  # by version
        self.sent: dict[str, list[SentRanking]] = {}  # by the digest of its places
        self.names: dict[tuple[int, str], list[str]] = {}  # by organiser and account key
        self.players: dict[tuple[int, str], int] = {}  # the same
        self.with_id: dict[str, list[Account]] = {}  # by the key of their name

    @cached_property
    def rule_book(self) -> RuleBook:
        return RuleBook()

    @cached_property
    def latest_cut_off(self) -> dt.date:
        return Account.objects.filter(cut_off__isnull=False).aggregate(day=Max("cut_off"))["day"] or dt.date.min

    @cached_property
    def banned_or_dead(self) -> list[Any]:
        """Banned and dead players: a row for each account and ban. To pick one organiser's, SQLite would walk all."""
        deceased = Player.objects.filter(died_on__isnull=False).values("pk")
        players = Ban.objects.filter(lifted_at=None).values("account__player").union(deceased)
        ban = {name: F(f"player__accounts__bans__{name}") for name in ("first_day", "last_day", "lifted_at")}
        rows = Account.objects.filter(player__in=players).annotate(
            platform=F("organiser__platform"), died_on=F("player__died_on"), **ban
        )
        return list(rows.values_list("organiser", "key", "platform", "died_on", *ban, named=True))

    def look_up_events(self, keys: Iterable[int]) -> None:
        for some in bulk.chunks(set(keys).difference(self.versions)):
            self.versions |= {pk: [] for pk in some}
            for version in Submission.objects.filter(event__in=some).light().order_by("version"):
                self.versions[version.event_id].append(version)
            for decision in Decision.objects.filter(event__in=some).in_force().with_people():
                self.decisions[decision.event_id].append(decision)

    def look_up_paid(self, versions: Iterable[Submission]) -> None:
        """Reads the versions' paid places. Give at most one version of each event."""
        self.paid |= paid_placings({version for version in versions if version.pk not in self.paid})

    def look_up_rankings(self, places_digests: Iterable[str]) -> None:
        for some in bulk.chunks(set(places_digests).difference(self.sent)):
            self.sent |= {digest: [] for digest in some}
            for one in Submission.objects.filter(places_digest__in=some).light().select_related("event"):
                if one.status in _COUNTS_AS_SENT:
                    described = f"“{one.event.name}” of {spelt(one.end_date)}"
                    sent = SentRanking(one.event.organiser_id, one.event_id, one.end_date, described)
                    self.sent[one.places_digest].append(sent)

    def look_up_people(self, people: Iterable[tuple[int, Member]]) -> None:
        """Reads each member's account or, without an id, their namesakes. Each comes with their organiser's key."""
        people = set(people)
        for ids in bulk.chunks({(at, account_key(who)) for at, who in people if who.id}.difference(self.names)):
            self._look_up_ids(ids)
        for names in bulk.chunks(
            {name_key(who.name) for _, who in people if not who.id}.difference(self.with_id, [""])
        ):
            self.with_id |= {name: [] for name in names}
            for account in Account.objects.filter(name_key__in=names).exclude(player_ref="").order_by("pk"):
                self.with_id[account.name_key].append(account)

    def _look_up_ids(self, ids: list[tuple[int, str]]) -> None:
        """Reads the player and the known names of each id, which comes with its organiser's key.

        A name that only an unpaid row has given may be the mistyped one, so it does not count as known. A roster's real
        name may not be what results call someone, so it counts only along with their posted spellings.
        """
        names: dict[tuple[int, str], list[str]] = defaultdict(list)
        from_roster = {}
        accounts = Account.objects.filter(organiser__in={at for at, _ in ids}, key__in={key for _, key in ids})
        for one in accounts.values_list("pk", "organiser", "key", "player", "name", "name_source", named=True):
            self.players[one.organiser, one.key] = one.player
            if one.name_source == DetailSource.ROSTER:
                from_roster[one.pk] = one
            elif one.name_source > DetailSource.SEEN:
                names[one.organiser, one.key] = [one.name]
        if from_roster:
            posted = Seat.objects.filter(spelling=OuterRef("pk"), source__versions__status=Submission.Status.POSTED)
            spellings = Spelling.objects.filter(Exists(posted), account__in=from_roster)
            for pk, written in spellings.values_list("account", "name"):
                one = from_roster[pk]
                names.setdefault((one.organiser, one.key), [one.name]).extend([written] if written else [])
        self.names |= {account: names[account] for account in ids}


class Records:
    """One organiser's view of the records."""

    def __init__(self, organiser: Organiser, shared: SharedRecords | None = None) -> None:
        self.organiser, self.shared = organiser, shared or SharedRecords()

    @classmethod
    def of_each(cls, organisers: Iterable[Organiser]) -> dict[int, "Records"]:
        """Records for each organiser, by its key, with one `shared` between them."""
        each, shared = list(set(organisers)), SharedRecords()
        prefetch_related_objects(each, "sanctions", "suspensions")
        return {organiser.pk: cls(organiser, shared) for organiser in each}

    def look_up(self, paid: Iterable[Award], places_digests: Iterable[str] = ()) -> None:
        """Reads ahead for these winners and rankings. It only saves queries: each check reads what it lacks."""
        self.shared.look_up_people((self.organiser.pk, award.member) for award in paid)
        self.shared.look_up_rankings(places_digests)

    def remember(self, paid: Sequence[Award], places_digest: str, day: dt.date, described: str) -> None:
        """Adds a checked result that is not posted yet, so that the rest of its batch is checked against it too."""
        for who, _, _ in paid:
            if who.id and who.name and not self._known_names(who):
                self.shared.names[self.organiser.pk, account_key(who)] = [who.name]
        self.shared.sent[places_digest].append(SentRanking(self.organiser.pk, 0, day, described))

    @property
    def rule_book(self) -> RuleBook:
        return self.shared.rule_book

    @cached_property
    def sanctions(self) -> SanctionHistory:
        return SanctionHistory(self.organiser)

    # Events

    def versions(self, event: Event | None) -> list[Submission]:
        """The event's versions, oldest first."""
        if event is None or event.first_submitted_at is None:
            return []
        self.shared.look_up_events([event.pk])
        return self.shared.versions[event.pk]

    def decisions(self, event: Event | None) -> list[Decision]:
        """The event's decisions in force, oldest first."""
        return self.shared.decisions[event.pk] if event and self.versions(event) else []

    def load_undone(self, event: Event | None) -> bool:
        """Whether the event lacks a result only because the load that brought it was undone."""
        withdrawals = [one for one in self.decisions(event) if one.verb == Decision.Verb.WITHDRAW]
        return bool(withdrawals) and all(one.topic == Decision.OF_A_LOAD for one in withdrawals)

    def paid_in(self, version: Submission) -> list[Placing]:
        self.shared.look_up_paid([version])
        return self.shared.paid[version.pk]

    def sent_for_others(self, places_digest: str, event: Event | None) -> list[tuple[dt.date, str]]:
        """The end date and the name of each other event that has this very ranking, unless one is the other's part."""
        self.shared.look_up_rankings([places_digest])
        others = [one for one in self.shared.sent[places_digest] if event is None or one.event != event.pk]
        own = EventPart.objects.between(event) if event and others else ()
        return [
            (one.end_date, one.described if one.organiser == self.organiser.pk else "another organiser's event")
            for one in others
            if one.event not in own
        ]

    def answers_about_names(self, ranking: Ranking) -> dict[str, str]:
        """The answers about odd names, such as one like a robot's, that carry over from earlier events."""
        return self._answers_about_names if has_doubts(ranking) else {}

    @cached_property
    def _answers_about_names(self) -> dict[str, str]:
        accepted = Q(by_secretary=True) | Q(made_on__versions__status=Submission.Status.POSTED)
        of_names = Q(topic=Unsure.PERSON) | Q(topic=Unsure.NOTE, value="player")
        theirs = Decision.objects.filter(accepted, of_names, verb="answer", event__organiser=self.organiser.pk)
        return {
            answer_key(one): one.value
            for one in theirs.in_force().with_people()
            if one.topic == Unsure.PERSON or one.lineup[0].name.casefold().endswith(f" {one.detail}")
        }

    # Bans, deaths and opening balances

    @cached_property
    def _banned_or_dead(self) -> list[Any]:
        """The banned and the dead whom this organiser's ids stand for. On a platform, an id may be new here."""
        rows, platform = self.shared.banned_or_dead, self.organiser.platform
        theirs = {(self.organiser.pk, row.key) for row in rows}
        if keys := {row.key for row in rows if platform and row.platform == platform}:
            theirs |= set(accounts_for(self.organiser, keys).values_list("organiser", "key"))
        return [row for row in rows if (row.organiser, row.key) in theirs]

    @cached_property
    def bans(self) -> set[tuple[str, dt.date, dt.date]]:
        """Each account's key, with the first and the last day of a ban that is in force."""
        return {(r.key, r.first_day, r.last_day) for r in self._banned_or_dead if r.first_day and not r.lifted_at}

    def banned_on(self, day: dt.date | None) -> set[str]:
        return {key for key, first, last in self.bans if day and first <= day <= last}

    @cached_property
    def deaths(self) -> dict[str, dt.date]:
        """The day of each death, by account key."""
        return {row.key: row.died_on for row in self._banned_or_dead if row.died_on}

    @property
    def latest_cut_off(self) -> dt.date:
        """The latest cut-off date of anyone's opening balance."""
        return self.shared.latest_cut_off

    def already_counted(self, paid: Iterable[Award], day: dt.date) -> list[Award]:
        """The awards of players whose opening balance, on any of their accounts, covers `day`."""
        if day >= self.latest_cut_off:
            return []
        by_key, covered = {account_key(award.member): award for award in paid}, set[str]()
        for keys in bulk.chunks(by_key):
            accounts = accounts_for(self.organiser, keys).filter(player__accounts__cut_off__gt=day)
            covered.update(accounts.values_list("key", flat=True))
        return [award for key, award in by_key.items() if key in covered]

    # Who is who

    @cached_property
    def erased(self) -> ErasedIds:
        return ErasedIds(self.organiser)

    @cached_property
    def former_ids(self) -> dict[str, list[tuple[dt.date, str]]]:
        """By the key of each former id: until when it stood for which id of today, earliest first."""
        found: dict[str, list[tuple[dt.date, str]]] = {}
        theirs = self._of_its_accounts(FormerId.objects.order_by("until", "pk"))
        for key, until, player_ref in theirs.values_list("key", "until", "account__player_ref"):
            found.setdefault(key, []).append((until, player_ref))
        return found

    def as_known(self, ranking: Ranking, day: dt.date | None) -> tuple[Ranking, Scrub | None]:
        """A file's ranking with today's ids, and without those who are erased. It has a scrub if it named any."""

        def renamed(who: Member) -> Member:
            since = (ref for until, ref in self.former_ids.get(account_key(who), ()) if day and day <= until)
            return with_id(who, ref) if (ref := next(since, None)) else who

        if self.former_ids:
            entrants = [entrant._replace(members=tuple(map(renamed, entrant.members))) for entrant in ranking.entrants]
            ranking = replace(ranking, entrants=tuple(entrants))
        return self.erased.taken_out_of(ranking)

    def players_of(self, paid: Sequence[Award]) -> dict[str, int | None]:
        """By each winner's account key, the number of the player who has their id, if anyone does."""
        self.look_up(paid)
        keys = [account_key(award.member) for award in paid]
        return {key: self.shared.players.get((self.organiser.pk, key)) for key in keys}

    def _known_names(self, who: Member) -> list[str]:
        return self.shared.names[self.organiser.pk, account_key(who)] if who.id else []

    def names_that_differ(self, paid: Sequence[Award]) -> Iterator[Finding]:
        """A warning for each id that we know under quite another name."""
        self.look_up(paid)
        for who, placing, _ in paid:
            known = self._known_names(who)
            if known and all(very_different(name, who.name) for name in known) and not is_only_the_id(who.name, who.id):
                yield warning("name-differs", where=placing.entrant.where, id=who.id, known=known[0], who=who.name)

    def namesakes(self, paid: Sequence[Award], distinct: Collection[str] = ()) -> list[Namesake]:
        """The winners who have a namesake, but for the `distinct` accounts and those that staff have ruled on."""
        without_id = [award for award in paid if not award.member.id and account_key(award.member) not in distinct]
        self.look_up(without_id)
        found = []
        for award in without_id:
            key = account_key(award.member)
            alike = self.shared.with_id.get(name_key(award.member.name), ())
            ours = [account for account in alike if account.organiser_id == self.organiser.pk]
            if accounts := [account for account in ours if (key, account.pk) not in self._settled_namesakes]:
                found.append(Namesake(award, accounts))
        return found

    @cached_property
    def _settled_namesakes(self) -> set[tuple[str, int]]:
        """The key of a name-only account, with each account that it is linked to or known to differ from."""
        answered = self._of_its_accounts(Question.objects.exclude(answer=Question.Answer.OPEN))
        linked = self.organiser.accounts.filter(player_ref="").values_list("key", "player__accounts")
        return {*answered.values_list("account__key", "other_id"), *linked}

    def _of_its_accounts(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        """The rows about this organiser's accounts. Given a join, either database would walk all those accounts."""
        organiser = Account.objects.filter(pk=OuterRef("account")).values("organiser")
        theirs: QuerySet[Any] = rows.alias(organiser=Subquery(organiser)).filter(organiser=self.organiser.pk)
        return theirs
