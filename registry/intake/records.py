"""A result against what is already on record: other results, known players, opening balances and bans."""

import datetime as dt
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from django.db.models import Max

from registry.core import bulk
from registry.intake.masks import Masks
from registry.intake.sanctions import SanctionHistory
from registry.models import Account, Ban, Event, EventAnswer, FormerId, Organiser, Player, Question, Submission
from registry.models.rules import RuleBook
from registry.scoring.awards import Award, Placing, awards, paid_awards
from registry.scoring.dates import spelt
from registry.scoring.edits import label
from registry.scoring.findings import Finding, question, warning
from registry.scoring.members import account_key, is_only_the_id, with_id
from registry.scoring.names import name_key, very_different
from registry.scoring.ranking import Member, Ranking, Role, Unsure
from registry.scoring.scrubbing import with_stand_ins

COUNTS_AS_SENT = (Submission.Status.WAITING, Submission.Status.POSTED, Submission.Status.CORRECTED)
# Fewer entrants than this can finish in the same order by chance.
_TELLING_ORDER = 4


class Namesake(NamedTuple):
    """Someone who earns without an id, and the accounts with an id that have their name."""

    award: Award
    accounts: list[Account]


class Records:
    """Reads each thing once, however many of the organiser's results are checked. Make a new one after a change."""

    def __init__(self, organiser: Organiser) -> None:
        self.organiser = organiser
        self._names: dict[str, str] = {}
        self._sent_for: dict[str, list[tuple[int | None, dt.date, str]]] = {}
        self._answers: dict[int, list[EventAnswer]] = {}
        self._amended: dict[int, list[Submission]] = {}
        self._with_id: dict[str, list[Account]] = {}

    @cached_property
    def rule_book(self) -> RuleBook:
        return RuleBook()

    @cached_property
    def sanctions(self) -> SanctionHistory:
        return SanctionHistory(self.organiser)

    @cached_property
    def masks(self) -> Masks:
        return Masks(self.organiser)

    @cached_property
    def _ruled_on(self) -> list[tuple[Any, ...]]:
        """The accounts of players who are banned or have died, in one query."""
        deceased = Player.objects.filter(died_on__isnull=False).values("pk")
        accounts = Account.objects.filter(player__in=Ban.objects.values("account__player").union(deceased))
        days = ("player__accounts__bans__first_day", "player__accounts__bans__last_day", "player__died_on")
        # They are few. Asked for one organiser's, SQLite would walk all its accounts.
        return [row[1:] for row in accounts.values_list("organiser", "key", *days) if row[0] == self.organiser.pk]

    @cached_property
    def bans(self) -> set[tuple[str, dt.date, dt.date]]:
        return {(key, first, last) for key, first, last, _ in self._ruled_on if first}

    @cached_property
    def deaths(self) -> dict[str, dt.date]:
        return {key: day for key, _, _, day in self._ruled_on if day}

    @cached_property
    def latest_cut_off(self) -> dt.date:
        return Account.objects.filter(cut_off__isnull=False).aggregate(day=Max("cut_off"))["day"] or dt.date.min

    @cached_property
    def former_ids(self) -> dict[str, list[tuple[dt.date, str]]]:
        """Until when each stood for which account's id of today, earliest first."""
        found: dict[str, list[tuple[dt.date, str]]] = {}
        theirs = FormerId.objects.filter(account__organiser=self.organiser).order_by("until", "pk")
        for key, until, player_ref in theirs.values_list("key", "until", "account__player_ref"):
            found.setdefault(key, []).append((until, player_ref))
        return found

    def with_todays_ids(self, ranking: Ranking, day: dt.date | None) -> Ranking:
        def renamed(who: Member) -> Member | None:
            since = (ref for until, ref in self.former_ids.get(account_key(who), ()) if day and day <= until)
            return with_id(who, ref) if (ref := next(since, None)) else None

        return with_stand_ins(ranking, renamed, erase=False)[0] if self.former_ids else ranking

    def look_up(self, paid: Iterable[Award] = (), places_digests: Iterable[str] = ()) -> None:
        """Each check looks up what it lacks. Many results are quicker if this is called once for them all."""
        people = {award.member for award in paid}
        for keys in bulk.chunks({account_key(who) for who in people if who.id}.difference(self._names)):
            self._names |= dict.fromkeys(keys, "")
            self._names.update(self.organiser.accounts.filter(key__in=keys).values_list("key", "name"))
        for keys in bulk.chunks({name_key(who.name) for who in people if not who.id}.difference(self._with_id, [""])):
            self._with_id |= {key: [] for key in keys}
            for account in Account.objects.filter(name_key__in=keys).exclude(player_ref="").order_by("pk"):
                if account.organiser_id == self.organiser.pk:
                    self._with_id[account.name_key].append(account)
        for digests in bulk.chunks(set(places_digests).difference(self._sent_for)):
            self._sent_for |= {digest: [] for digest in digests}
            for twin in Submission.objects.filter(places_digest__in=digests).light().select_related("event"):
                if twin.status in COUNTS_AS_SENT:
                    ours = twin.event.organiser_id == self.organiser.pk
                    other = f"“{twin.event.name}” of {spelt(twin.end_date)}" if ours else "another organiser's event"
                    self._sent_for[twin.places_digest].append((twin.event_id, twin.end_date, other))

    def remember(self, paid: Sequence[Award], places_digest: str, day: dt.date, described: str) -> None:
        """A checked result that is not stored yet, so that the rest of its load is checked against it too."""
        for who, _, _ in paid:
            if who.id and not self._names[key := account_key(who)]:
                self._names[key] = who.name
        self._sent_for[places_digest].append((0, day, described))

    def look_up_events(self, keys: Iterable[int]) -> None:
        """What people have decided about the events with these keys."""
        for some in bulk.chunks(set(keys).difference(self._answers)):
            self._answers |= {pk: [] for pk in some}
            for answer in EventAnswer.objects.filter(event__in=some):
                self._answers[answer.event_id].append(answer)
            for version in Submission.objects.filter(event__in=some, by_staff=True).light().order_by("version"):
                self._amended.setdefault(version.event_id, []).append(version)

    def _decided(self, event: Event | None) -> tuple[list[EventAnswer], list[Submission]]:
        if event is None or event.first_submitted_at is None:
            return [], []
        self.look_up_events([event.pk])
        return self._answers[event.pk], self._amended.get(event.pk, [])

    def amended(self, event: Event | None) -> list[Submission]:
        """Its versions that were made at the desk, oldest first."""
        return self._decided(event)[1]

    def answers(self, event: Event | None, given: Mapping[str, str]) -> dict[str, str]:
        """Those on record, and those that the uploader has now `given`. The secretary's stand."""
        stored = self._decided(event)[0]
        own, staff = ({one.key: one.value for one in stored if one.by_secretary is by} for by in (False, True))
        return own | dict(given) | staff

    def ruled(self, event: Event | None) -> set[str]:
        """The keys of the questions that the secretary has answered."""
        return {one.key for one in self._decided(event)[0] if one.by_secretary}

    @cached_property
    def who_is_a_player(self) -> dict[str, str]:
        """An answer about a name that could be a robot's holds for the organiser's next events too."""
        posted = EventAnswer.objects.filter(event__organiser=self.organiser.pk, event__result=Event.Result.POSTED)
        return dict(posted.filter(key__startswith=Unsure.PERSON).order_by("pk").values_list("key", "value"))

    def check_same_ranking(
        self, event: Event | None, places_digest: str, day: dt.date | None, entrants: int, same_id: bool
    ) -> Iterator[Finding]:
        """Without a `day`, a repeat is only pointed out."""
        self.look_up(places_digests=[places_digest])
        twins = [twin[1:] for twin in self._sent_for[places_digest] if twin[0] != (event and event.pk)]
        near = [other for ended, other in twins if day and (same_id or abs((ended - day).days) <= 1)]
        if near and entrants >= _TELLING_ORDER:
            yield question("same-ranking", f"The very same ranking has already been sent for {near[0]}.")
        elif twins:
            yield warning("same-ranking", f"The very same ranking has already been sent for {twins[0][1]}.")

    def check_names(self, paid: Sequence[Award]) -> Iterator[Finding]:
        self.look_up(paid)
        for who, placing, _ in paid:
            known = self._names[account_key(who)] if who.id else ""
            if very_different(known, who.name) and not is_only_the_id(who.name, who.id):
                message = f"We know the id {who.id} as {known}, but here it is {who.name}. Is the id right?"
                yield warning("name-differs", message, placing.entrant.where)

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
        answered = Question.objects.filter(account__organiser=self.organiser).exclude(answer=Question.Answer.OPEN)
        return set(answered.values_list("account__key", "other_id"))

    def already_counted(self, placings: Sequence[Placing], day: dt.date) -> list[Award]:
        """The awards of players whose opening balance, on any of their accounts, covers `day`."""
        if day >= self.latest_cut_off:
            return []
        paid = {account_key(award.member): award for award in paid_awards(placings)}
        covered = self.organiser.accounts.filter(player__accounts__cut_off__gt=day).values_list("key", flat=True)
        keys = {key for chunk in bulk.chunks(paid) for key in covered.filter(key__in=chunk)}
        return [award for key, award in paid.items() if key in keys]

    def check_cut_off(self, placings: Sequence[Placing], day: dt.date) -> Iterator[Finding]:
        if day >= self.latest_cut_off:
            return
        left_out = sum(award.member.role is Role.COUNTED for award in awards(placings))
        count = len(self.already_counted(placings, day)) + left_out
        if count or day < (self.organiser.cut_off or day):
            yield warning(
                "before-cut-off",
                "This event ended before the cut-off date of balances that were taken over from earlier records. The "
                f"secretary sees to it that nothing counts twice. Players here with such a balance: {count}.",
            )

    def check_bans(self, placings: Sequence[Placing], day: dt.date) -> Iterator[Finding]:
        banned = {key for key, first, last in self.bans if first <= day <= last}
        for placing in placings if banned else ():
            for who in placing.entrant.members:
                if placing.place and account_key(who) in banned:
                    message = f"The secretary has disqualified {label(who)} from events of this date."
                    yield warning("player-banned", f"{message} Mark the entrant so.", placing.entrant.where)

    def check_deaths(self, placings: Sequence[Placing], day: dt.date) -> Iterator[Finding]:
        for placing in placings if self.deaths else ():
            for who in placing.entrant.members:
                if self.deaths.get(account_key(who), day) < day:
                    message = f"Our records say that {label(who)} died before this event. Is the id right?"
                    yield warning("player-deceased", message, placing.entrant.where)


def ask_about(namesake: Namesake) -> Finding:
    ids = " and ".join(account.player_ref for account in namesake.accounts)
    return warning(
        "namesake",
        f"{namesake.award.member.name} has no id here, but we know that name under the id {ids}. "
        "Someone must say whether they are the same person; until then the points are kept apart.",
        namesake.award.placing.entrant.where,
    )
