"""What else in the records may be the same person's: accounts with their name or id, and queries that nobody filed.

An erasure and an export both cover these, but for any that the secretary spares by ticking its key.
"""

from collections.abc import Collection
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, Prefetch, Q, QuerySet

from registry.accounts.appearances import seats_of
from registry.accounts.duplicates import names_of
from registry.models import (
    Account,
    Action,
    ClaimLink,
    FormerId,
    Mail,
    NameWord,
    Player,
    PlayerSignIn,
    Question,
    Request,
    Spelling,
)
from registry.models.requests import IS_QUERY
from registry.scoring.dates import spelt
from registry.scoring.members import typed_key
from registry.scoring.names import WORD, folded_words, same_name, spelling_key, very_different
from registry.scoring.ranking import Member
from registry.scoring.scrubbing import ERASED, Scrub, is_wide
from registry.templatetags.words import number_of
from titles.players.linking import family
from titles.privacy.mentions import is_ordinary, single_words, term_of

_FIRST_WIDE = "\u1100"
_COMMON = 1_000  # players who have a word


class LikelyAccount(NamedTuple):
    """An account that is not linked to the person, but has one of their names or ids."""

    account: Account
    name: str  # the name of theirs that it has
    stays_because: str = ""  # then the secretary has no choice
    misnamed: bool = False  # the id is someone else's, and only the name beside it is theirs

    @property
    def key(self) -> str:
        return f"{self.account.organiser_id}:{self.account.key}"

    def __str__(self) -> str:
        account = self.account
        results = seats_of(Account.objects.filter(pk=account.pk)).order_by().values("source__event").distinct().count()
        id_text = f"with the id {account.player_ref}" if account.player_ref else "without an id"
        record = f"{self.name or account.player_ref} at {account.organiser}, {id_text}, player {account.player_id}"
        return f"{record}: in {number_of(results, 'result')}"


def _names(player: Player) -> set[str]:
    """Every name that the player has had here. One beside their id that is wholly different is someone else's."""
    numbers = family(player)
    edits = Action.objects.filter(verb="player.edited", subject_type="registry.player", subject_id__in=numbers)
    names = {*Player.objects.filter(pk__in=numbers).values_list("name", flat=True), *names_of([player.pk])[player.pk]}
    names |= {action.details.get("before", {}).get("name", "") for action in edits}
    chosen = Account.objects.filter(player=player).values_list("chosen_name", flat=True)
    asked = Request.objects.filter(kind=Request.Kind.EDIT, account__player=player).values_list("wanted", flat=True)
    names = {name for name in (*names, *chosen, *asked) if name}
    written = Spelling.objects.filter(account__player=player).exclude(name="").values_list("name", flat=True)
    return names | {name for name in written if not all(very_different(name, known) for known in names)}


def names_and_ids(player: Player) -> list[Member]:
    """Every name and id that the player has had here."""
    return [*(Member("", name) for name in _names(player)), *ids_of(list(player.accounts.all()))]


def ids_of(accounts: list[Account]) -> list[Member]:
    """Each account's id with its name, and its former ids."""
    former = [Member(one.key[1:], "") for one in FormerId.objects.filter(account__in=accounts)]
    return [*(Member(account.player_ref, account.name) for account in accounts), *former]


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


def likely_accounts(player: Player) -> list[LikelyAccount]:
    """The accounts that have one of their names, or their id on the same platform, besides their own."""
    own = list(player.accounts.select_related("organiser"))
    # A file without ids can have a user name as the name.
    ids = {account.player_ref for account in own}
    names = _names(player) | {one for one in ids if not (one.isdigit() or is_ordinary(one))}
    numbers = NameWord.objects.filter(word__in=list(filter(None, map(spelling_key, names)))).values("player")
    within = [having_words(name) for name in sorted(names) if len(name.split()) > 1]
    alike = Account.objects.filter(player__in=numbers.union(*within)).select_related("organiser", "player")
    found: dict[Account, str] = {}
    for account in alike.prefetch_related(Prefetch("spellings", Spelling.objects.order_by("pk"))):
        for name in (*(one.name for one in account.spellings.all()), account.name, account.player.name):
            if names_them(name, names):
                found.setdefault(account, name)
    same_id: dict[Account, str] = {}
    for account in own:
        if account.player_ref:
            others = Account.objects.filter(organiser__in=account.organiser.others_on_platform(), shared=False)
            same_id |= {one: one.name for one in others.filter(key=account.key)}
    found |= same_id
    in_order = sorted(found.keys() - set(own), key=lambda account: (account.organiser_id, account.key))
    return [_judged(account, found[account], names, player, account in same_id) for account in in_order]


def _judged(account: Account, name: str, names: Collection[str], player: Player, same_id: bool) -> LikelyAccount:
    """Decides whether the whole account goes with the player, only the name in it, or nothing."""
    other = account.player
    if Question.objects.between(player, other).filter(answer=Question.Answer.DIFFERENT).exists():
        return LikelyAccount(account, name, "You have marked them as different people.")
    known = names_of([other.pk])[other.pk]
    if not other.has_earned:  # their record has only the name that came first, which may be the mistyped one
        known |= set(account.spellings.values_list("name", flat=True))
    # A user name is no stranger's name.
    strangers = [one for one in known - {"", account.player_ref} if all(very_different(one, own) for own in names)]
    only_mentions = not any(same_name(name, own) for own in names)
    listed_as_them = other.has_earned and any(same_name(one, own) for one in known for own in names)
    if account.player_ref and (strangers or only_mentions) and not (listed_as_them or same_id):
        return LikelyAccount(account, name, misnamed=True)
    if other.has_earned:
        return LikelyAccount(account, name, "They have points. If that is the same person, link them first.")
    return LikelyAccount(account, name)


def not_spared(found: Collection[LikelyAccount], spare: Collection[str] = ()) -> list[LikelyAccount]:
    """The likely accounts that are covered too. A player is erased whole, so sparing one account spares them all."""
    spared = {one.account.player_id for one in found if one.key in spare}
    return [one for one in found if not one.stays_because and one.account.player_id not in spared]


def likely_queries(written: Collection[Member], accounts: Collection[Account]) -> dict[str, Request]:
    """Queries that are not filed with these accounts, each by the key that spares it.

    They are about one of these names or ids, or were sent under one, or from the same address as one that was, or
    from that of their sign-in.
    """
    terms = {term for who in written for term in (who.id, who.name) if term}
    ids = [one for one in single_words(written) if one.id and not is_ordinary(term_of(one))]
    within = Scrub([*ids, *(Member("", who.name) for who in written if len(who.name.split()) > 1)])

    def has_them(text: str) -> bool:
        return any(same_name(text, term) for term in terms) or within(text) != text

    queries = Request.objects.filter(IS_QUERY, erased=False).order_by("pk")
    sent = [query for query in queries if has_them(query.name) or has_them(query.email.partition("@")[0])]
    addresses = {query.email.casefold() for query in sent if query.email} | {one.email for one in holders_of(accounts)}
    return {
        f"query:{query.pk}": query
        for query in queries.exclude(account__in=accounts)
        if query in sent or query.email.casefold() in addresses or (not query.account_id and has_them(query.about))
    }


def described(query: Request) -> str:
    about = query.about or query.player
    sender = f"{query} of {spelt(query.received_at)}, from {query.name or 'a sign-in'} ({query.email})"
    return f"{sender}, about {about}" if about else sender


def their_requests(accounts: Collection[Account], likely: dict[str, Request], spare: Collection[str]) -> list[Request]:
    """All that anyone has asked about these accounts, and the likely queries that are not spared.

    A claim may have an id and no account. It is theirs if the id is, or if it comes from their sign-in.
    """
    filed = Request.objects.filter(Q(account__in=accounts) | Q(new_account__in=accounts)).order_by("pk")
    ids, holders = _ids(accounts), {one.pk for one in holders_of(accounts)}
    loose = Request.objects.filter(kind=Request.Kind.CLAIM, account=None, erased=False)
    claims = [one for one in loose if one.sign_in_id in holders or (one.organiser_id, typed_key(one.player_ref)) in ids]
    return [*filed, *claims, *(query for key, query in likely.items() if key not in spare)]


def holders_of(accounts: Collection[Account]) -> list[PlayerSignIn]:
    return list(PlayerSignIn.objects.filter(claims__account__in=accounts, claims__ended_at=None).distinct())


def _ids(accounts: Collection[Account]) -> set[tuple[int, str]]:
    """The organiser and key of each id of theirs, and of each former one that nobody else has now."""
    taken = Account.objects.filter(organiser=OuterRef("account__organiser"), key=OuterRef("key"))
    former = FormerId.objects.filter(~Exists(taken), account__in=accounts).values_list("account__organiser", "key")
    return {*former, *((account.organiser_id, account.key) for account in accounts)}


def links_to(accounts: Collection[Account]) -> QuerySet[ClaimLink]:
    """The one-time links for their ids that have not been used."""
    ids = _ids(accounts)
    links = ClaimLink.objects.filter(organiser__in={at for at, _ in ids}).values_list("pk", "organiser", "player_ref")
    return ClaimLink.objects.filter(pk__in=[pk for pk, at, player_ref in links if (at, typed_key(player_ref)) in ids])


def mails_to(sign_in: PlayerSignIn) -> QuerySet[Mail]:
    """All mail to a player, with codes and replies. What the same address got as staff's is left out."""
    as_anyone = Q(key__startswith="me:code:") | Q(key__startswith="query:")
    return Mail.objects.filter(Q(sign_in=sign_in) | (as_anyone & Q(recipients__0__iexact=sign_in.email)))
