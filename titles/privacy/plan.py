"""Whom an erasure takes in, and which results name them. It is worked out by reading, for the preview and the act."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from django.db.models import Q, QuerySet

from registry.core.refusal import Refusal
from registry.models import Account, FormerId, Organiser, Participant, Player, Question
from registry.players.appearances import participants, versions_of
from registry.scoring.members import account_key
from registry.scoring.ranking import Member
from registry.scoring.scrubbing import Scrub
from registry.scoring.spelling import same_name
from titles.privacy import queries, traces
from titles.privacy.likely import Likely, called, taken, traces_of
from titles.privacy.mentions import Mentions, is_ordinary, single_words, term_of
from titles.privacy.traces import Traces
from titles.services.linking import family
from titles.services.players import check_present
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
        emptied = [one.player for one in going if one.player and not one.misnamed]
        self.players = sorted({number for one in (player, *emptied) for number in family(one)})
        self.accounts = list(Account.objects.filter(home__in=self.players).select_related("organiser"))
        self.misnamed = [one for one in going if one.misnamed]
        self.stand_ins = _stand_ins(self.accounts, going)

        listed = list(participants((at.pk, key) for at, theirs in self.stand_ins.items() for key in theirs))
        self._written = called(player)
        self._written += [Member(account.player_ref, account.name) for account in self.accounts]
        self._written += [Member(one.player_ref, one.name) for one in listed]
        self._written += [Member(one.key[1:], "") for one in FormerId.objects.filter(account__in=self.accounts)]
        for trace in self.misnamed:
            beside = participants([(trace.organiser.pk, account_key(trace.who))])
            listed += [one for one in beside if self.nameless(trace, Member(one.player_ref, one.name))]
        self._versions = versions_of(Participant.objects.filter(pk__in=[one.pk for one in listed]))
        self._others = _others(self._written, listed, self.players)

        asked = queries.likely_queries(self._written, self.players)
        self.queries = queries.their_queries(self.players, asked, spare)
        for query in asked:
            effects.offer("spare", queries.key_of(query), queries.described(query))
            effects.warn(f"{'Erased too' if query in self.queries else 'This remains'}: {queries.described(query)}.")
        self._spared_queries = [query.pk for query in asked if query not in self.queries]
        own = Scrub(self._written)
        self._addresses = [Member(one.email, "") for one in self.queries if own(one.name) != one.name]
        traces.tell(self.traces(), self.queries)

    def nameless(self, trace: Likely, who: Member) -> Member | None:
        """For their name beside someone else's id."""
        there = account_key(who) == account_key(trace.who)
        return Member(who.id, "") if there and any(same_name(who.name, one.name) for one in self._written) else None

    def traces(self, met: Iterable[Member] = ()) -> Traces:
        """The index has each of their names. The spellings `met` in the rankings can add other forms of an id."""
        keys = {one.organiser.pk: set[str]() for one in self.misnamed}
        keys |= {at.pk: set(theirs) for at, theirs in self.stand_ins.items()}
        written = [*self._written, *met]
        # One who is only called by their id is no namesake.
        same = any(same_name(one.who.name, who.name) for one in self._staying for who in written)
        namesakes = same or bool(self._spared_queries)
        mentions = Mentions([*written, *self._addresses], self._others, namesakes, *self._ticked)
        return Traces(Scrub(written), mentions, keys, self._versions, self.players, self._spared_queries)


def _others(written: list[Member], listed: list[Participant], players: list[int]) -> set[str]:
    """Other people's names and ids that contain a one-word name or an id of theirs."""
    words = {term_of(one) for one in single_words(written) if not is_ordinary(term_of(one))}
    elsewhere = Participant.objects.exclude(pk__in=[one.pk for one in listed])
    columns: list[tuple[QuerySet[Any], str]] = [(elsewhere, "name"), (elsewhere, "player_ref")]
    columns += [
        (Account.objects.exclude(home__in=players), "player_ref"),
        (Player.objects.exclude(pk__in=players), "name"),
    ]
    return {
        text
        for rows, column in (columns if words else ())
        for text in rows.filter(Q(*((f"{column}__icontains", word) for word in words), _connector=Q.OR)).values_list(
            column, flat=True
        )
    }


def _check(player: Player) -> None:
    check_present(player)
    asked = Question.objects.filter(Q(account__player=player) | Q(other__player=player), answer=Question.Answer.OPEN)
    if asked.exists():
        raise Refusal("A who-is-who question about this player is open. Answer it first: they may have two records.")


def _tell(likely: list[Likely], going: list[Likely]) -> None:
    """As warnings, so that a trace that turns up after the preview is not erased unseen."""
    for one in taken(likely, ()):
        effects.offer("spare", one.key, str(one))
    for one in going:
        effects.warn(f"{'Only the name is erased' if one.misnamed else 'Erased too'}: {one}.")
    for one in (one for one in likely if one not in going):
        effects.warn(f"This remains: {one}. {one.stays_because or 'You have spared them.'}")


def _stand_ins(accounts: list[Account], going: list[Likely]) -> dict[Organiser, dict[str, Member]]:
    found: dict[Organiser, dict[str, Member]] = defaultdict(dict)
    for account in accounts:
        found[account.organiser][account.key] = _stand_in(str(account.pk), bool(account.player_ref))
    for number, one in enumerate(going, 1):
        if not one.misnamed:
            stand_in = _stand_in(f"{accounts[0].pk}.{number}", bool(one.who.id))
            found[one.organiser].setdefault(account_key(one.who), stand_in)
    return found


def _stand_in(number: str, with_id: bool) -> Member:
    return Member(f"erased-{number}", NAME) if with_id else Member("", f"{NAME} {number}")
