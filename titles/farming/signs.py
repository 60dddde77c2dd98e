"""The four signs of farming: the rule for each, finding them in the posted results, and dismissing them."""

import datetime as dt
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import chain
from typing import NamedTuple

from django.db.models import Max, Min, Q, QuerySet

from registry.core import bulk, clock, jobs
from registry.core.changes import Actor, change, log, one_at_a_time
from registry.core.refusal import Refusal
from registry.models import Account, Action, Installation, Job, Seat, Sign, Spelling, Submission
from registry.models.parts import parts_of
from registry.scoring.packing import digest
from registry.scoring.points import POINT
from titles.models import Entry

ACCOUNTS_AT_ONCE, _RESULTS_AT_ONCE = 2_000, 20
PAUSE = dt.timedelta(minutes=10)  # between runs, however many results are posted

_CAUSES = ("result.approved", "result.amended", "result.reversed", "results.imported", "player.roster", "signs.figures")


@dataclass(frozen=True)
class SignFigures:
    """The limits from which each sign shows."""

    boards_a_day: int = 300
    streak_wins: int = 10
    streak_events: int = 12
    quick_points: int = 500
    quick_days: int = 60
    circle_events: int = 10
    circle_days: int = 7


class PlayedEvent(NamedTuple):
    """One account in one event."""

    day: dt.date
    event: int
    boards: int
    place: int | None
    points: int
    company: object  # equal for events with exactly the same set of players


PlayedEvents = Sequence[PlayedEvent]  # in the order in which they were played


def too_many_boards(history: PlayedEvents, figures: SignFigures) -> set[int]:
    days = _grouped(history, lambda played: played.day)
    return {one.event for day in days if sum(one.boards for one in day) > figures.boards_a_day for one in day}


def streak(history: PlayedEvents, figures: SignFigures) -> set[int]:
    wins = [(number, one.event) for number, one in enumerate(history) if one.place == 1]
    runs = (wins[start : start + figures.streak_wins] for start in range(len(wins) - figures.streak_wins + 1))
    return {event for run in runs if run[-1][0] - run[0][0] < figures.streak_events for _, event in run}


def quick_title(history: PlayedEvents, figures: SignFigures) -> set[int]:
    early = [one for one in history if one.points and (one.day - history[0].day).days < figures.quick_days]
    return {one.event for one in early} if sum(one.points for one in early) >= figures.quick_points * POINT else set()


def closed_circle(history: PlayedEvents, figures: SignFigures) -> set[int]:
    size, circles = figures.circle_events, _grouped(history, lambda played: played.company)
    runs = (circle[start : start + size] for circle in circles for start in range(len(circle) - size + 1))
    return {one.event for run in runs if (run[-1].day - run[0].day).days < figures.circle_days for one in run}


def _grouped(history: PlayedEvents, key: Callable[[PlayedEvent], object]) -> list[list[PlayedEvent]]:
    groups = defaultdict(list)
    for played in history:
        groups[key(played)].append(played)
    return list(groups.values())


# Each takes an account's results, and gives the events that show the sign.
SIGNS = {
    "too-many-boards": too_many_boards,
    "streak": streak,
    "quick-title": quick_title,
    "closed-circle": closed_circle,
}


def figures() -> SignFigures:
    return SignFigures(**Installation.get().sign_figures)


def _players(versions: Iterable[Submission]) -> Iterator[tuple[int, set[int]]]:
    """Each version's key, with the accounts that played in it."""
    for some in bulk.chunks(versions, _RESULTS_AT_ONCE):
        found: dict[int, set[int]] = {version.pk: set() for version in some}
        seats = Seat.objects.played().of_versions({version.pk: version.source_id for version in some})
        for result, account in seats.values_list("result", "spelling__account").iterator():
            found[result].add(account)
        yield from found.items()


def _winners_and_earners(before: Submission, now: Submission) -> set[int]:
    """The accounts that may have won or earned in either of two versions of one file with the same players."""
    winners = Q(version=None, rank__lte=1 + len(before.shifts) + len(now.shifts))
    seats = Seat.objects.filter(winners | Q(version__in=(before, now)), source=now.source_id)
    paid = Entry.objects.filter(submission__in=(before, now)).values_list("account", flat=True)
    return {*paid, *filter(None, seats.values_list("spelling__account", flat=True))}


def _boards_of_the_day(versions: Collection[Submission]) -> dict[int, int]:
    """The boards that each version adds to its end date: none of an earlier part, or of one that is posted itself."""
    boards = {version.pk: version.boards for version in versions}
    in_parts = [version for version in versions if version.made_of]
    for version, parts in zip(in_parts, parts_of(in_parts).values(), strict=True):
        files = (part.facts for part in parts if not part.result_id)
        that_day = sum(facts.boards or 0 for facts in files if facts.end_date in (None, version.end_date))
        boards[version.pk] = min(version.boards, that_day)
    return boards


def _histories(accounts: Iterable[int], companies: dict[int, str]) -> Iterator[tuple[int, PlayedEvents]]:
    """Each account, with all its posted results. `companies` has the digests that are not stored yet."""
    results: dict[int, Submission] = {}
    boards: dict[int, int] = {}
    for some in bulk.chunks(sorted(accounts), ACCOUNTS_AT_ONCE):
        awards = Entry.objects.filter(account__in=some, kind=Entry.Kind.AWARD)
        amounts = awards.values_list("account", "submission", "amount")
        paid = {(account, result): points for account, result, points in amounts}
        theirs = dict(Spelling.objects.filter(account__in=some).values_list("pk", "account"))
        seats = Seat.objects.played().filter(spelling__in=theirs).in_versions().filter(status=Submission.Status.POSTED)
        rows = list(seats.values_list("spelling", "result", "field", "place", "rank", "ranked", named=True))
        unread = {row.result for row in rows} - results.keys()
        new = Submission.objects.light().select_related("event").in_bulk(unread)
        results |= new
        boards |= _boards_of_the_day(new.values())
        played: dict[int, dict[tuple[dt.date, dt.time, int], PlayedEvent]] = defaultdict(dict)
        for row in rows:
            account, one = theirs[row.spelling], results[row.result]
            points, company = paid.get((account, one.pk), 0), companies.get(one.pk, one.company)
            order = (one.end_date, one.event.start_time or dt.time.min, one.event_id)
            played[account][order] = PlayedEvent(
                one.end_date, one.event_id, boards[one.pk], one.place_of(row), points, company
            )
        for account, by_order in played.items():
            yield account, [by_order[order] for order in sorted(by_order)]


@jobs.job("signs", locked=False)
def look_for_signs() -> str:
    """Looks at the accounts of results that have been posted, or have ceased to be, since the last look.

    A posted version's `company` is the digest of its players once it has been looked at. Any other's is empty.
    """
    posted, accounts = Q(status=Submission.Status.POSTED), set[int]()
    with bulk.snapshot():
        limits = figures()
        changed = Submission.objects.filter((posted & Q(company="")) | (~posted & ~Q(company="")))
        versions = {version.pk: version for version in changed.light()}
        companies = {pk: "" for pk, one in versions.items() if one.status != Submission.Status.POSTED}
        gone = {versions[pk].source_id: versions[pk] for pk in companies}
        for pk, players in _players([one for one in versions.values() if one.pk not in companies]):
            now, companies[pk] = versions[pk], digest(*sorted(players))
            before = gone.get(now.source_id)
            if before and (before.end_date, before.boards, before.company) == (now.end_date, now.boards, companies[pk]):
                players = _winners_and_earners(gone.pop(now.source_id), now)
            accounts |= players
        accounts.update(*(players for _, players in _players(gone.values())))
        found = {}
        for account, history in _histories(accounts, companies):
            for kind, sign in SIGNS.items():
                if events := sign(history, limits):
                    found[account, kind] = events
    with one_at_a_time():
        if figures() == limits:  # else another job is on its way
            _store(found, accounts)
            # In SQL, since new figures rewrite every result under the lock, and `bulk_update` takes ten times as long.
            rows = [(company, pk) for pk, company in companies.items()]
            bulk.execute_many("UPDATE registry_submission SET company = %s WHERE id = %s", rows)
    return f"Accounts looked at: {len(accounts):,}. Open signs: {Sign.objects.filter(open=True).count():,}."


def _store(found: dict[tuple[int, str], set[int]], accounts: set[int]) -> None:
    """Replaces these accounts' signs. A dismissed one is kept, and opens again when another event shows it."""
    known = {(sign.account_id, sign.kind): sign for sign in Sign.objects.all() if sign.account_id in accounts}
    for account, kind in {*known, *found}:
        sign = known.get((account, kind)) or Sign(account_id=account, kind=kind)
        events = sorted(found.get((account, kind), ()))
        if not (events or sign.dismissed_events):
            sign.delete()
        elif events != sign.events and (sign.pk or Account.objects.filter(pk=account).exists()):
            if not (sign.pk and sign.open):
                sign.opened_at = clock.now()
            sign.events, sign.open = events, bool(set(events) - set(sign.dismissed_events))
            sign.save()


@jobs.planner
def follow_results() -> None:
    """Enqueues a look for signs if results have changed since the last."""
    last = Job.objects.filter(kind="signs").order_by("pk").last()
    if last and abs(clock.now() - last.created_at) < PAUSE:  # the clock may have been set back
        return
    causes = Action.objects.filter(pk__gt=int(last.key) if last else 0, verb__in=_CAUSES)
    if latest := causes.aggregate(pk=Max("pk"))["pk"]:
        jobs.enqueue("signs", str(latest), "Look for signs of farming")


def first_of_each_case() -> QuerySet[Sign]:
    """One sign for each case. Signs of one kind that the very same events show are a case, as a ring's players are."""
    firsts = Sign.objects.values("kind", "open", "events").annotate(first=Min("pk")).values("first")
    return Sign.objects.filter(Q(pk__in=firsts) | Q(events=[]))


def cases_of(found: Collection[Sign]) -> dict[int, list[Sign]]:
    """The signs in the case of each of these, by its key."""
    keys = {sign.pk: (sign.kind, sign.open, *sign.events) for sign in found}
    cases = defaultdict(list)
    alike = Sign.objects.filter(kind__in={one.kind for one in found}, open__in={one.open for one in found})
    for pk, kind, is_open, events in alike.order_by("pk").values_list("pk", "kind", "open", "events"):
        if events:
            cases[kind, is_open, *events].append(pk)
    members = {pk: cases.get(key, [pk]) for pk, key in keys.items()}
    rows = Sign.objects.select_related("account__organiser", "account__player").in_bulk({*chain(*members.values())})
    return {pk: [rows[one] for one in case if one in rows] for pk, case in members.items()}


def case_of(sign: Sign) -> list[Sign]:
    return cases_of([sign])[sign.pk]


def as_seen(sign: Sign) -> str:
    return digest(sign.events, [one.pk for one in case_of(sign)])


def _in_words(case: Sequence[Sign]) -> str:
    accounts = f", for {len(case):,} accounts" if len(case) > 1 else ""
    return f"a sign of farming: {case[0].get_kind_display().lower()}{accounts}"


@change
def dismiss_sign(actor: Actor, sign: Sign, *, seen: str = "", reason: str = "") -> None:
    """Dismisses a sign with the rest of its case, each until another event shows it."""
    if not sign.open:
        raise Refusal("This sign is not open.")
    if seen and seen != as_seen(sign):
        raise Refusal("The evidence has changed since this page was shown. Please look again.")
    case = case_of(sign)
    for one in case:
        one.open, one.dismissed_events = False, sorted({*one.dismissed_events, *one.events})
    Sign.objects.bulk_update(case, ["open", "dismissed_events"])
    log(actor, "signs.dismissed", sign, f"Dismissed {_in_words(case)}", reason)


@change
def reopen_sign(actor: Actor, sign: Sign, *, reason: str = "") -> None:
    if sign.open or not sign.events:
        raise Refusal("This sign has not been dismissed, or nothing shows it any more.")
    case = case_of(sign)
    Sign.objects.filter(pk__in=[one.pk for one in case]).update(open=True, dismissed_events=[])
    log(actor, "signs.reopened", sign, f"Reopened {_in_words(case)}", reason)


@change
def set_figures(actor: Actor, *, reason: str, **given: int) -> None:
    new = SignFigures(**given)
    if new.streak_wins > new.streak_events:
        raise Refusal("A streak cannot need more wins than it has events.")
    before = asdict(figures())
    Installation.objects.update(sign_figures=asdict(new))
    Submission.objects.posted().update(company="")
    action = log(actor, "signs.figures", None, "Changed the figures of the signs of farming", reason, before=before)
    jobs.enqueue("signs", str(action.pk), "Look for signs of farming")
