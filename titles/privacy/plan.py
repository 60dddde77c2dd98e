"""Whom an erasure takes in, and which results name them. It is worked out by reading, for the preview and the act."""

from collections import defaultdict
from collections.abc import Collection

from django.db.models import Q

from registry.core.refusal import Refusal
from registry.models import Account, Decision, FormerId, Organiser, Player, Question, Seat, Spelling
from registry.scoring.names import same_name
from registry.scoring.ranking import Member
from registry.scoring.scrubbing import Scrub
from titles.players.linking import family
from titles.players.services import check_present
from titles.privacy import queries, traces
from titles.privacy.likely import Likely, called, having_words, names_them, taken, traces_of
from titles.privacy.mentions import Mentions, is_ordinary, single_words, term_of
from titles.privacy.traces import Traces
from titles.standings import effects

NAME = "Erased player"


class Plan:
    """With every likely trace but those whose keys are in `spare`. It refuses and warns as the erasure must."""

    def __init__(self, player: Player, spare: Collection[str], erase_too: Collection[str]) -> None:
        _check(player)
        likely = traces_of(player)
        going = taken(likely, spare)
        self._staying = [one for one in likely if one not in going]
        self._ticked = spare, erase_too
        _tell(likely, going)
        emptied = [one.account.player for one in going if not one.misnamed]
        self.players = sorted({number for one in (player, *emptied) for number in family(one)})
        self.accounts = list(Account.objects.filter(home__in=self.players).select_related("organiser"))
        self.misnamed = [one for one in going if one.misnamed and one.account not in self.accounts]
        self.stand_ins = _stand_ins(self.accounts)

        own = list(Spelling.objects.filter(account__in=self.accounts).select_related("account"))
        self._written = called(player)
        self._written += [Member(account.player_ref, account.name) for account in self.accounts]
        self._written += [Member(one.player_ref, one.name) for one in own]
        self._written += [Member(one.key[1:], "") for one in FormerId.objects.filter(account__in=self.accounts)]
        # What each of their spellings becomes.
        organisers = {account.pk: account.organiser for account in self.accounts}
        self.spellings = {
            one: self.stand_ins[organisers[one.account.pk]][one.account.key] for one in own if one.account
        }
        self.beside_other_ids = {  # with their organisers
            one: trace.organiser.pk
            for trace in self.misnamed
            for one in Spelling.objects.filter(account=trace.account)
            if self.is_their_name(one.name)
        }
        self.spellings |= {one: Member(one.player_ref, "") for one in self.beside_other_ids}
        self._others = _others(self._written, self.players)

        asked = queries.likely_queries(self._written, self.players)
        self.queries = queries.their_queries(self.players, asked, spare)
        for query in asked:
            effects.offer("spare", queries.key_of(query), queries.described(query))
            effects.warn(f"{'Erased too' if query in self.queries else 'This remains'}: {queries.described(query)}.")
        self._spared_queries = [query.pk for query in asked if query not in self.queries]
        scrub = Scrub(self._written)
        self._addresses = [Member(one.email, "") for one in self.queries if scrub(one.name) != one.name]
        self.traces = self._traces()
        traces.tell(self.traces, self.queries)

    def is_their_name(self, name: str) -> bool:
        return names_them(name, {one.name for one in self._written})

    def _traces(self) -> Traces:
        keys = {one.organiser.pk: set[str]() for one in self.misnamed}
        keys |= {at.pk: set(theirs) for at, theirs in self.stand_ins.items()}
        written = self._written
        # One who is only called by their id is no namesake.
        same = any(same_name(one.who.name, who.name) for one in self._staying for who in written)
        namesakes = same or bool(self._spared_queries)
        mentions = Mentions([*written, *self._addresses], self._others, namesakes, *self._ticked)
        files, events = _naming(list(self.spellings))
        return Traces(Scrub(written), mentions, keys, self.spellings, files, events, self.players, self._spared_queries)


def _naming(spellings: list[Spelling]) -> tuple[set[int], set[int]]:
    """The versions whose files have one of these, and the events whose files or decisions do."""
    seats = dict(Seat.objects.filter(spelling__in=spellings).values_list("source", "source__event__id"))
    events = Decision.objects.naming(spellings).values_list("event__id", flat=True)
    return set(seats), {*seats.values(), *events}


def _others(written: list[Member], players: list[int]) -> set[str]:
    """Other people's names and ids that contain a one-word name or an id of theirs."""
    found = set()
    for term in {term_of(one).casefold() for one in single_words(written) if not is_ordinary(term_of(one))}:
        accounts = Account.objects.filter(player__in=having_words(term)).exclude(home__in=players)
        rows = accounts.values_list("player_ref", "player__name", "spellings__name")
        found |= {text for row in rows for text in row if text and term in text.casefold()}
    return found


def _check(player: Player) -> None:
    check_present(player)
    asked = Question.objects.filter(Q(account__player=player) | Q(other__player=player), answer=Question.Answer.OPEN)
    if asked.exclude(account__player__standing=None).exclude(other__player__standing=None).exists():
        raise Refusal("A who-is-who question about this player is open. Answer it first: they may have two records.")


def _tell(likely: list[Likely], going: list[Likely]) -> None:
    """As warnings, so that a trace that turns up after the preview is not erased unseen."""
    for one in taken(likely, ()):
        effects.offer("spare", one.key, str(one))
    for one in going:
        effects.warn(f"{'Only the name is erased' if one.misnamed else 'Erased too'}: {one}.")
    for one in (one for one in likely if one not in going):
        effects.warn(f"This remains: {one}. {one.stays_because or 'You have spared them.'}")


def _stand_ins(accounts: list[Account]) -> dict[Organiser, dict[str, Member]]:
    found: dict[Organiser, dict[str, Member]] = defaultdict(dict)
    for one in accounts:
        stand_in = Member(f"erased-{one.pk}", NAME) if one.player_ref else Member("", f"{NAME} {one.pk}")
        found[one.organiser][one.key] = stand_in
    return found
