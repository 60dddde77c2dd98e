"""Players who may be one person. They are only ever suggested, and only where a link would bring points together."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations, groupby, islice, product
from operator import attrgetter
from typing import Any, NamedTuple

from django.db.models import Count, F, QuerySet

from registry.core import bulk, clock
from registry.models import Account, DetailSource, NameWord, Organiser, Player, Question
from registry.scoring.names import KEY_MARK, same_name, very_different

SHOWN = 100
_CANDIDATES = 3_000


class Lookalike(NamedTuple):
    """Two players about whom no question has been asked, and what they have in common."""

    one: Player
    other: Player
    why: str


def ask_about_namesakes(organiser: Organiser, name_keys: set[str]) -> None:
    """Opens a question between each name-only account that has earned and each account with an id and that name."""
    # Most organisers have no name-only account.
    if not name_keys - {""} or not organiser.accounts.filter(player_ref="").exists():
        return
    # "+ 0" keeps SQLite on the index of names instead of the organiser's whole list.
    theirs = Account.objects.alias(at=F("organiser_id") + 0).filter(at=organiser.pk)
    for some in bulk.chunks(name_keys - {""}):
        name_only = theirs.filter(name_key__in=some, player_ref="", name_source__gt=DetailSource.SEEN)
        with_ids = defaultdict(list)
        for other in theirs.filter(name_key__in=name_only.values("name_key")).exclude(player_ref=""):
            with_ids[other.name_key].append(other)
        pairs = [(one, other) for one in name_only for other in with_ids[one.name_key]]
        apart = [(one, other) for one, other in pairs if one.player_id != other.player_id]
        asked = [Question(account=one, other=other, asked_at=clock.now()) for one, other in apart]
        Question.objects.bulk_create(asked, ignore_conflicts=True)


def questions() -> QuerySet[Question]:
    """The questions that the desk shows. An open one is left out until the player without an id has earned."""
    unpaid = {"account__player_ref": "", "account__player__standing__isnull": True}
    return Question.objects.exclude(answer=Question.Answer.OPEN, **unpaid)


def names_of(players: Iterable[int]) -> dict[int, set[str]]:
    """Each player's names: as they are shown, and as their accounts have them."""
    found: dict[int, set[str]] = defaultdict(set)
    for chunk in bulk.chunks(players):
        for number, *names in Account.objects.filter(player__in=chunk).values_list("player", "player__name", "name"):
            found[number].update(names)
    return found


def lookalikes() -> list[Lookalike]:
    """The likeliest pairs, surest first, without those that have been told apart."""
    apart = Question.objects.filter(answer=Question.Answer.DIFFERENT).values_list("account__player", "other__player")
    settled = {frozenset(pair) for pair in apart}
    found: dict[frozenset[int], str] = {}
    for numbers, why in _candidates(_CANDIDATES + len(settled)):
        if len(numbers) == 2 and numbers not in settled:
            found.setdefault(numbers, why)
        if len(found) == SHOWN:
            break
    wanted = Player.objects.select_related("standing").prefetch_related("accounts__organiser")
    players = wanted.in_bulk({number for pair in found for number in pair})
    return [Lookalike(*in_link_order(players[one], players[other]), why) for (one, other), why in found.items()]


def _candidates(most: int) -> Iterator[tuple[frozenset[int], str]]:
    """Up to `most` pairs of players' numbers for each reason."""
    # Only staff enter these, so even someone who has not earned is worth a look.
    numbered = Player.objects.filter(linked_into=None).exclude(wbf_number="")
    for one, other in islice(_sharing(numbered, "wbf_number", "pk"), most):
        yield frozenset((one.pk, other.pk)), "The same WBF number"

    keys = NameWord.objects.filter(word__gt=KEY_MARK, word__lt=f"{KEY_MARK}\U0010ffff", player__standing__isnull=False)
    pairs = [(one.player_id, other.player_id) for one, other in islice(_sharing(keys, "word"), most)]
    names = names_of({number for pair in pairs for number in pair})
    for one, other in pairs:
        if any(same_name(*both) for both in product(names[one], names[other])):
            yield frozenset((one, other)), "The same name"

    with_ids = Account.objects.filter(player__standing__isnull=False).exclude(player_ref="")
    for one, other in islice(_sharing(with_ids, "key"), most):
        if not very_different(one.name, other.name):
            yield frozenset((one.player_id, other.player_id)), "The same id, and a like name"


def _sharing(rows: QuerySet[Any], column: str, player: str = "player") -> Iterator[tuple[Any, Any]]:
    """Each two of these rows that have the same value in a column, where more than one player has that value."""
    repeated = rows.values(column).annotate(players=Count(player, distinct=True)).filter(players__gt=1).values(column)
    for _, alike in groupby(rows.filter(**{f"{column}__in": repeated}).order_by(column, player), attrgetter(column)):
        yield from combinations(alike, 2)


def in_link_order(one: Player, other: Player) -> tuple[Player, Player]:
    """Puts first the player whose number should stay: a number that is public, and of two such the older."""
    staying, linked = sorted((one, other), key=lambda player: (not player.has_earned, player.pk))
    return staying, linked
