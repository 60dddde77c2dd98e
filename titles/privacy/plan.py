"""Whom an erasure takes in, under which names, and which results name them."""

from collections.abc import Collection
from typing import Any

from django.db.models import Q

from registry.core.refusal import Refusal
from registry.models import Account, Claim, Decision, PartSeat, Player, PlayerSignIn, Question, Seat
from registry.scoring.names import same_name
from registry.scoring.ranking import Member
from registry.scoring.scrubbing import Scrub
from titles.ledger.links import families
from titles.players.services import refuse_erased_or_linked
from titles.privacy import likely
from titles.privacy.mentions import Mentions, is_ordinary, single_words, term_of
from titles.standings import effects

NAME = "Erased player"
SEATS: tuple[type[Any], ...] = (Seat, PartSeat)  # of results, and of their parts


class Plan:
    """What one erasure covers, worked out before anything changes. It tells the preview whom it takes in.

    `spare` and `erase_too` hold the keys that the secretary has ticked.
    """

    def __init__(self, player: Player, spare: Collection[str], erase_too: Collection[str]) -> None:
        _check(player)
        found = likely.likely_accounts(player)
        going = likely.not_spared(found, spare)
        _tell(found, going)
        whole = [one.account.player for one in going if not one.misnamed]
        self.players = sorted(families(one.pk for one in (player, *whole)))
        self.accounts = list(Account.objects.filter(home__in=self.players))
        # Other people's accounts, beside whose ids a result has their name.
        self.misnamed = [one.account for one in going if one.misnamed and one.account not in self.accounts]
        # Their accounts' keys, by each organiser whose results may name them.
        self.keys: dict[int, set[str]] = {account.organiser_id: set() for account in (*self.accounts, *self.misnamed)}
        for account in self.accounts:
            self.keys[account.organiser_id].add(account.key)

        # What each of their spellings becomes.
        self.spellings = {one: stand_in(account) for account in self.accounts for one in account.spellings.all()}
        written = likely.names_and_ids(player) + likely.ids_of(self.accounts)
        written += [Member(one.player_ref, one.name) for one in self.spellings]
        self._names = {one.name for one in written}
        self.scrub = Scrub(written)  # takes out every name and id, which is right for their own results
        # Each with its organiser.
        self.beside_other_ids = {
            one: account.organiser_id
            for account in self.misnamed
            for one in account.spellings.all()
            if self.is_their_name(one.name)
        }
        self.spellings |= {one: Member(one.player_ref, "") for one in self.beside_other_ids}

        # The files that name them, and the events whose files or decisions do.
        spellings = list(self.spellings)
        theirs = (model._default_manager.filter(spelling__in=spellings) for model in SEATS)
        seats = {row for rows in theirs for row in rows.values_list("source__original", "source__event__id")}
        self.files: set[int | None] = {file for file, _ in seats}
        self.events = {event for _, event in seats}
        self.events.update(Decision.objects.naming(spellings).values_list("event__id", flat=True))

        queries = likely.likely_queries(written, self.accounts)
        self.requests = likely.their_requests(self.accounts, queries, spare)
        self.spared_queries = [query.pk for key, query in queries.items() if key in spare]
        for key, query in queries.items():
            effects.offer("spare", key, likely.described(query))
            effects.warn(f"{'This remains' if key in spare else 'Erased too'}: {likely.described(query)}.")

        # The sign-ins that hold them, and with those any that once did, or asked about them.
        self.holders = likely.holders_of(self.accounts)
        asked = Q(requests__in=self.requests) | Q(email__in={one.email.lower() for one in self.requests})
        found_by = (PlayerSignIn.objects.filter(way) for way in (asked, Q(claims__account__in=self.accounts)))
        self.sign_ins = sorted({one for some in found_by for one in some}, key=lambda one: one.pk)

        addresses = [Member(one.email, "") for one in self.requests if self.scrub(one.name) != one.name]
        elsewhere = Claim.objects.held().exclude(account__in=self.accounts)
        addresses += [Member(one.email, "") for one in self.holders if not elsewhere.filter(sign_in=one).exists()]
        # One who is only called by their id is no namesake.
        same = any(same_name(one.name, name) for one in found if one not in going for name in self._names)
        namesakes = same or bool(self.spared_queries)
        self.mentions = Mentions([*written, *addresses], _others(written, self.players), namesakes, spare, erase_too)

    def is_their_name(self, name: str) -> bool:
        return likely.names_them(name, self._names)


def stand_in(account: Account) -> Member:
    """The id and the name that an erased account gets."""
    return Member(f"erased-{account.pk}", NAME) if account.player_ref else Member("", f"{NAME} {account.pk}")


def _others(written: list[Member], players: list[int]) -> set[str]:
    """Other people's names and ids that contain a one-word name or an id of theirs."""
    found = set()
    for term in {term_of(one).casefold() for one in single_words(written) if not is_ordinary(term_of(one))}:
        accounts = Account.objects.filter(player__in=likely.having_words(term)).exclude(home__in=players)
        rows = accounts.values_list("player_ref", "player__name", "spellings__name")
        found |= {text for row in rows for text in row if text and term in text.casefold()}
    return found


def _check(player: Player) -> None:
    refuse_erased_or_linked(player)
    asked = Question.objects.filter(Q(account__player=player) | Q(other__player=player), answer=Question.Answer.OPEN)
    if asked.exclude(account__player__standing=None).exclude(other__player__standing=None).exists():
        raise Refusal("A who-is-who question about this player is open. Answer it first: they may have two records.")


def _tell(found: list[likely.LikelyAccount], going: list[likely.LikelyAccount]) -> None:
    """Lists the likely accounts as warnings, so that one that turns up after the preview is not erased unseen."""
    for one in likely.not_spared(found):
        effects.offer("spare", one.key, str(one))
    for one in going:
        effects.warn(f"{'Only the name is erased' if one.misnamed else 'Erased too'}: {one}.")
    for one in found:
        if one not in going:
            effects.warn(f"This remains: {one}. {one.stays_because or 'You have spared them.'}")
