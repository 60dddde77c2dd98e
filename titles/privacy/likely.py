"""Who else in the records may be the same person. Erasure and the export cover them, unless they are spared."""

from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet

from registry.accounts.appearances import seats_of
from registry.accounts.duplicates import names_of
from registry.models import Account, Action, FormerId, NameWord, Organiser, Player, Question, Spelling
from registry.scoring.members import account_key
from registry.scoring.names import WORD, folded_words, same_name, spelling_key, very_different
from registry.scoring.ranking import Member
from registry.scoring.scrubbing import ERASED, Scrub, is_wide
from registry.templatetags.words import number_of
from titles.players.linking import family
from titles.privacy.mentions import is_ordinary

_FIRST_WIDE = "\u1100"
_COMMON = 1_000  # players who have a word


class Likely(NamedTuple):
    organiser: Organiser
    who: Member
    account: Account
    stays_because: str = ""  # then the secretary has no choice
    misnamed: bool = False  # the id is someone else's, and only the name beside it is theirs

    @property
    def key(self) -> str:
        return f"{self.organiser.pk}:{account_key(self.who)}"

    def __str__(self) -> str:
        seats = seats_of(self.organiser.accounts.filter(key=account_key(self.who)))
        results = seats.order_by().values("source__event").distinct().count()
        id_text = f"with the id {self.who.id}" if self.who.id else "without an id"
        record = f"{self.who.name or self.who.id} at {self.organiser}, {id_text}, player {self.account.player_id}"
        return f"{record}: in {number_of(results, 'result')}"


def spellings(player: Player) -> set[str]:
    """Every name that the player has had here. One beside their id that is wholly different is someone else's."""
    numbers = family(player)
    edits = Action.objects.filter(verb="player.edited", subject_type="registry.player", subject_id__in=numbers)
    names = {*Player.objects.filter(pk__in=numbers).values_list("name", flat=True), *names_of([player.pk])[player.pk]}
    names |= {action.details.get("before", {}).get("name", "") for action in edits}
    names.discard("")
    written = Spelling.objects.filter(account__player=player).exclude(name="").values_list("name", flat=True)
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


def having_words(text: str) -> QuerySet[Any]:
    """The numbers of the players who have each of its words in a name or an id."""
    if all(map(is_wide, text)):  # these scripts put no gaps between words, so all that the index has in them is read
        return NameWord.objects.filter(word__gte=_FIRST_WIDE, word__contains=text).values("player")
    each = [NameWord.objects.filter(word=word[:40]) for word in set(folded_words(text))] or [NameWord.objects.none()]
    rarest = min(each, key=lambda rows: rows[:_COMMON].count())
    return rarest.filter(*(Exists(rows.filter(player=OuterRef("player"))) for rows in each)).values("player")


def names_them(name: str, names: Collection[str]) -> bool:
    """Whether it is one of their names, or their full name among common words, such as “Guest of Ann Lee”."""
    if any(same_name(name, theirs) for theirs in names):
        return True
    rest = Scrub(Member("", theirs) for theirs in names if len(theirs.split()) > 1)(name)
    return rest != name and all(map(is_ordinary, WORD.findall(rest.replace(ERASED, ""))))


def traces_of(player: Player) -> list[Likely]:
    """The accounts that have one of their names, or their id on the same platform, besides their own."""
    names = spellings(player) | _user_names(player.accounts.values_list("player_ref", flat=True))
    keys = list(filter(None, map(spelling_key, names)))
    numbers = NameWord.objects.filter(word__in=keys).values("player")
    within = [having_words(name) for name in sorted(names) if len(name.split()) > 1]
    alike = Account.objects.filter(player__in=numbers.union(*within))
    accounts = {(one.organiser_id, one.key): one for one in alike.select_related("organiser", "player")}
    written = Spelling.objects.filter(account__in=alike).select_related("account__organiser").order_by("pk")
    rows: list[tuple[Account, str]] = [(one.account, one.name) for one in written if one.account]
    rows += [(account, name) for account in accounts.values() for name in (account.name, account.player.name)]
    found: dict[tuple[int, str], tuple[Organiser, Member]] = {}
    for row, name in rows:
        if names_them(name, names):
            found.setdefault((row.organiser_id, row.key), (row.organiser, Member(row.player_ref, name)))
    same_id = {
        (one.organiser_id, one.key): (one.organiser, Member(one.player_ref, one.name))
        for own in player.accounts.exclude(player_ref="").select_related("organiser")
        for one in Account.objects.filter(organiser__in=own.organiser.others_on_platform(), key=own.key, shared=False)
    }
    found |= same_id
    others = sorted(found.keys() - set(player.accounts.values_list("organiser", "key")))
    return [_judged(*found[account], names, player, account in same_id) for account in others]


def _judged(organiser: Organiser, who: Member, names: Collection[str], player: Player, same_id: bool) -> Likely:
    account = organiser.accounts.get(key=account_key(who))
    other = account.player
    between = Q(account__player=player, other__player=other) | Q(account__player=other, other__player=player)
    if Question.objects.filter(between, answer=Question.Answer.DIFFERENT).exists():
        return Likely(organiser, who, account, "You have marked them as different people.")
    # Until someone earns, their record has only the name that came first, which may be the mistyped one.
    earned, known = hasattr(other, "standing"), names_of([other.pk])[other.pk]
    known |= set() if earned else set(account.spellings.values_list("name", flat=True))
    # A user name is no stranger's name.
    strangers = [
        name for name in known if name not in ("", who.id) and all(very_different(name, theirs) for theirs in names)
    ]
    only_mentions = not any(same_name(who.name, theirs) for theirs in names)
    listed_as_them = earned and any(same_name(name, theirs) for name in known for theirs in names)
    if who.id and (strangers or only_mentions) and not (listed_as_them or same_id):
        return Likely(organiser, who, account, misnamed=True)
    if earned:
        return Likely(organiser, who, account, "They have points. If that is the same person, link them first.")
    return Likely(organiser, who, account)


def taken(found: Collection[Likely], spare: Collection[str]) -> list[Likely]:
    """A player is erased with all their accounts, so to spare one of those spares the others."""
    spared = {one.account.player_id for one in found if one.key in spare}
    return [one for one in found if not one.stays_because and one.account.player_id not in spared]
