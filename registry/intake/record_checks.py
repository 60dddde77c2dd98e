"""A result against what is already on record: other results, and known players."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from registry.core import bulk
from registry.models import Account, Ban, Event, Organiser, Question, Submission
from registry.scoring.awards import Award, Placing, paid_awards
from registry.scoring.dates import spelt
from registry.scoring.edits import label
from registry.scoring.findings import Finding, warning
from registry.scoring.members import account_key
from registry.scoring.names import name_key, very_different


class Namesake(NamedTuple):
    """Someone who earns without an id, and the accounts with an id that have their name."""

    award: Award
    accounts: list[Account]


COUNTS_AS_SENT = (Submission.Status.WAITING, Submission.Status.POSTED, Submission.Status.CORRECTED)


def check_same_ranking(organiser: Organiser, event: Event | None, places_digest: str) -> Iterator[Finding]:
    twins = Submission.objects.filter(places_digest=places_digest).light().select_related("event")
    for twin in twins[:100]:
        if twin.status in COUNTS_AS_SENT and twin.event != event:
            ours = twin.event.organiser_id == organiser.pk
            other = f"“{twin.event.name}” of {spelt(twin.end_date)}" if ours else "another organiser's event"
            yield warning("same-ranking", f"The very same ranking has already been sent for {other}.")
            return


def check_late_change(event: Event, placings: Sequence[Placing], sent_at: dt.datetime) -> Iterator[Finding]:
    """A stand-in file sent on time must not keep the clock stopped for a wholly different result."""
    if sent_at < event.deadline or event.first_submitted_at is None:
        return
    earlier = event.submissions.filter(sent_at__lt=sent_at).order_by("-version")
    before = earlier.posted().first() or earlier.filter(sent_at__lt=event.deadline).first()
    if before is None:
        return
    old, new = _paid_entrants(before.placings), _paid_entrants(placings)
    if 2 * len(old & new) < max(len(old), len(new)):
        yield warning(
            "late-change",
            f"This version came after the deadline and replaces most of the paid entrants of version "
            f"{before.version}: {len(old & new)} of those {len(old)} still earn, and {len(new - old)} are new.",
        )


def _paid_entrants(placings: Sequence[Placing]) -> set[frozenset[str]]:
    return {frozenset(map(account_key, placing.entrant.members)) for placing in placings if placing.points}


def check_names(organiser: Organiser, placings: Sequence[Placing]) -> Iterator[Finding]:
    paid = {account_key(award.member): award for award in paid_awards(placings) if award.member.id}
    for keys in bulk.chunks(paid):
        for key, known in organiser.accounts.filter(key__in=keys).values_list("key", "name"):
            who = paid[key].member
            if very_different(known, who.name):
                message = f"We know the id {who.id} as {known}, but here it is {who.name}. Is the id right?"
                yield warning("name-differs", message, paid[key].placing.entrant.where)


def find_namesakes(organiser: Organiser, placings: Sequence[Placing], distinct: set[str]) -> list[Namesake]:
    """Leaves out the `distinct` accounts, and those that the secretary has ruled on."""
    nameless = [award for award in paid_awards(placings) if not award.member.id]
    nameless = [award for award in nameless if account_key(award.member) not in distinct]
    if not nameless:
        return []
    by_name: dict[str, list[Account]] = defaultdict(list)
    for keys in bulk.chunks({name_key(award.member.name) for award in nameless} - {""}):
        for account in Account.objects.filter(name_key__in=keys).exclude(player_ref="").order_by("pk"):
            if account.organiser_id == organiser.pk:
                by_name[account.name_key].append(account)
    answered = Question.objects.filter(account__organiser=organiser).exclude(answer=Question.Answer.OPEN)
    settled = set(answered.filter(other__name_key__in=list(by_name)).values_list("account__key", "other_id"))
    namesakes = []
    for award in nameless:
        key = account_key(award.member)
        if accounts := [a for a in by_name[name_key(award.member.name)] if (key, a.pk) not in settled]:
            namesakes.append(Namesake(award, accounts))
    return namesakes


def ask_about(namesake: Namesake) -> Finding:
    ids = " and ".join(account.player_ref for account in namesake.accounts)
    return warning(
        "namesake",
        f"{namesake.award.member.name} has no id here, but we know that name under the id {ids}. "
        "Someone must say whether they are the same person; until then the points are kept apart.",
        namesake.award.placing.entrant.where,
    )


def check_staff_changes(event: Event) -> Iterator[Finding]:
    if event.result != Event.Result.POSTED:
        return
    if posted := event.submissions.posted().filter(by_staff=True).light().first():
        message = f"Version {posted.version}, which is posted, was changed at the secretary's desk."
        yield warning("undoes-changes", f"{message} This version replaces it, changes and all.")


def already_counted(placings: Sequence[Placing], organiser: Organiser, day: dt.date) -> list[Award]:
    """The awards of players whose opening balance, on any of their accounts, covers `day`."""
    if not Account.objects.filter(cut_off__gt=day).exists():
        return []
    paid = {account_key(award.member): award for award in paid_awards(placings)}
    covered = organiser.accounts.filter(player__accounts__cut_off__gt=day).values_list("key", flat=True)
    keys = {key for chunk in bulk.chunks(paid) for key in covered.filter(key__in=chunk)}
    return [award for key, award in paid.items() if key in keys]


def check_cut_off(organiser: Organiser, placings: Sequence[Placing], day: dt.date) -> Iterator[Finding]:
    counted = already_counted(placings, organiser, day)
    if counted or (organiser.cut_off and day < organiser.cut_off):
        yield warning(
            "before-cut-off",
            "This event ended before the cut-off date of balances that were taken over from earlier records. It waits "
            f"for the secretary, so that nothing counts twice. Players here with such a balance: {len(counted)}.",
        )


def check_bans(organiser: Organiser, placings: Sequence[Placing], day: dt.date) -> Iterator[Finding]:
    players = list(Ban.objects.filter(first_day__lte=day, last_day__gte=day).values_list("account__player", flat=True))
    accounts = Account.objects.filter(player__in=players).values_list("organiser_id", "key")
    banned = {key for owner, key in accounts if owner == organiser.pk}
    for placing in placings if banned else ():
        for who in placing.entrant.members:
            if placing.place and account_key(who) in banned:
                message = f"The secretary has disqualified {label(who)} from events of this date. Mark the entrant so."
                yield warning("player-banned", message, placing.entrant.where)
