"""Who else in the records may be the same person. Erasure and the export cover them, unless they are spared."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from django.db.models import Q

from registry.core.refusal import Refusal
from registry.models import (
    Account,
    Action,
    FormerId,
    NameWord,
    Organiser,
    Participant,
    ParticipantWord,
    Player,
    Question,
    RosterLine,
)
from registry.players.appearances import appearances, participants, participants_of
from registry.players.duplicates import names_of
from registry.scoring.members import account_key, typed_key
from registry.scoring.names import very_different
from registry.scoring.ranking import Member
from registry.scoring.spelling import same_name, spelling_key
from registry.templatetags.words import number_of
from titles.privacy.mentions import is_ordinary
from titles.services.linking import family


class Likely(NamedTuple):
    organiser: Organiser
    who: Member
    player: Player | None  # if they have a record of their own
    stays_because: str = ""  # then the secretary has no choice
    misnamed: bool = False  # the id is someone else's, and only the name beside it is theirs

    @property
    def key(self) -> str:
        return f"{self.organiser.pk}:{account_key(self.who)}"

    def __str__(self) -> str:
        results = appearances(participants([(self.organiser.pk, account_key(self.who))])).count()
        id_text = f"with the id {self.who.id}" if self.who.id else "without an id"
        record = f", player {self.player.pk}" if self.player else ""
        return f"{self.who.name} at {self.organiser}, {id_text}{record}: in {number_of(results, 'result')}"


def spellings(player: Player) -> set[str]:
    """Every name that the player has had here. One beside their id that is wholly different is someone else's."""
    numbers = family(player)
    edits = Action.objects.filter(verb="player.edited", subject_type="registry.player", subject_id__in=numbers)
    names = {*Player.objects.filter(pk__in=numbers).values_list("name", flat=True), *names_of([player.pk])[player.pk]}
    names |= {action.details.get("before", {}).get("name", "") for action in edits}
    names.discard("")
    written = participants_of(player).exclude(name="").values_list("name", flat=True)
    return names | {name for name in written if not all(very_different(name, known) for known in names)}


def called(player: Player) -> list[Member]:
    """Every name and id that the player has had here."""
    accounts = list(player.accounts.all())
    return [
        *(Member("", name) for name in spellings(player)),
        *(Member(account.player_ref, account.name) for account in accounts),
        *(Member(one.key[1:], "") for one in FormerId.objects.filter(account__in=accounts)),
    ]


def _user_names(ids: Iterable[str]) -> set[str]:
    """A file without ids can have these as names."""
    return {one for one in ids if not (one.isdigit() or is_ordinary(one))}


def likely_traces(names: Collection[str], own: Iterable[tuple[int, str]], player: Player | None = None) -> list[Likely]:
    """Of these names, besides the `own` accounts."""
    keys, found = [spelling_key(name) for name in names], dict[tuple[int, str], tuple[Organiser, Member]]()
    listed = Participant.objects.filter(pk__in=ParticipantWord.objects.filter(word__in=keys).values("participant"))
    recorded = Account.objects.filter(player__in=NameWord.objects.filter(word__in=keys).values("player"))
    rows: list[tuple[Participant | Account | RosterLine, str]] = [(one, one.name) for one in listed.order_by("pk")]
    rows += [(account, name) for account in recorded.order_by("pk") for name in (account.name, account.player.name)]
    rows += [(line, line.name) for line in RosterLine.objects.filter(spelling_key__in=list(filter(None, keys)))]
    for row, name in rows:
        if any(same_name(name, theirs) for theirs in names):
            found.setdefault((row.organiser_id, row.key), (row.organiser, Member(row.player_ref, name)))
    return [_judged(*found[account], names, player) for account in sorted(found.keys() - set(own))]


def _judged(organiser: Organiser, who: Member, names: Collection[str], player: Player | None) -> Likely:
    key = account_key(who)
    account = organiser.accounts.filter(key=key).first()
    other = account.player if account else None
    between = Q(account__player=player, other__player=other) | Q(account__player=other, other__player=player)
    if player and other and Question.objects.filter(between, answer=Question.Answer.DIFFERENT).exists():
        return Likely(organiser, who, other, "You have marked them as different people.")
    known = (
        names_of([other.pk])[other.pk] if other else participants([(organiser.pk, key)]).values_list("name", flat=True)
    )
    # A user name is no stranger's name.
    strangers = [
        name for name in known if name not in ("", who.id) and all(very_different(name, theirs) for theirs in names)
    ]
    if strangers and not any(same_name(name, theirs) for name in (known if other else ()) for theirs in names):
        return Likely(organiser, who, other, misnamed=True)
    if other and hasattr(other, "standing"):
        return Likely(organiser, who, other, "They have points. If that is the same person, link them first.")
    return Likely(organiser, who, other)


def traces_of(player: Player) -> list[Likely]:
    names = spellings(player) | _user_names(player.accounts.values_list("player_ref", flat=True))
    return likely_traces(names, player.accounts.values_list("organiser", "key"), player)


def entrant(organiser: Organiser, player_ref: str, name: str) -> Member:
    """Someone who is in stored rankings but has no player record, under the name that those give."""
    key = typed_key(player_ref, name)
    if known := organiser.accounts.filter(key=key).first():
        raise Refusal(f"That is player {known.player_id}. Go to their own page.")
    listed = organiser.roster.filter(key=key).first() or organiser.participants.filter(key=key).order_by("pk").first()
    if listed is None:
        raise Refusal("No stored ranking of that organiser has that id or, without an id, that name.")
    return Member(listed.player_ref, listed.name)


def traces_of_entrant(organiser: Organiser, who: Member) -> list[Likely]:
    return likely_traces({who.name, *_user_names([who.id])}, [(organiser.pk, account_key(who))])


def taken(found: Iterable[Likely], spare: Collection[str]) -> list[Likely]:
    return [one for one in found if not one.stays_because and one.key not in spare]
