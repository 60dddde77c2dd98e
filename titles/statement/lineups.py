"""The entrants behind awards, as the public may see them: the team, the players, the score and the way."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from django.db.models import BigIntegerField, F, Q
from django.db.models.functions import Cast

from registry.core import bulk
from registry.core.nations import nation
from registry.models import Player, Seat, Spelling, Submission
from registry.models.players import shown
from registry.scoring.packing import unpack_way
from registry.scoring.ranking import Role
from registry.templatetags.words import statement_url
from titles.models import Entry
from titles.results.ways import Outline, WayShown, outlines, score_shown, way_shown
from titles.statement.withheld import has_word_of, naming_anyone

_PLAYED = (Role.PLAYER, Role.COUNTED)
_ENTRANTS = 1 << 24  # more than any file has, so that a source and a position in it make one number


class PublicPlayer(NamedTuple):
    """A player whom the public may see."""

    number: int
    name: str
    country: str
    url: str


class Lineup(NamedTuple):
    """An entrant, without anything that names someone who is hidden or has never earned."""

    team: str
    players: list[PublicPlayer]  # who played
    robots: int
    score: str
    way: WayShown | None = None
    outline: Outline | None = None  # of its event, if that has parts


class PaidEntrant(NamedTuple):
    """An entrant's award, with its position in the file."""

    field: str
    place: int
    tied: int
    points: int
    number: int


def paid_entrants(result: Submission) -> list[PaidEntrant]:
    """The entrants of a posted result that have an award of a public player's, in order."""
    awards = result.entries.filter(shown("account__player__", earned=True), kind=Entry.Kind.AWARD)
    rows = awards.values_list("account", "field", "place", "tied", "amount")
    won = {account: (field, place or 1, tied or 1, amount) for account, field, place, tied, amount in rows}
    own = Seat.objects.filter(version=result)
    as_read = Seat.objects.as_read([result.source_id]).exclude(entrant__in=own.values("entrant"))
    found: dict[int, int] = {}
    for seats in (own, as_read):
        # Files list the leaders first, so the limit ends the search early. "+ 0" keeps SQLite on the file's seats.
        theirs = seats.alias(account=F("spelling__account") + 0).filter(
            account__in=awards.values("account"), role=Role.PLAYER, ranked=True
        )
        found |= theirs.order_by("entrant").values_list("spelling__account", "entrant")[: len(won) - len(found)]
    entrants = {PaidEntrant(*won[account], number) for account, number in found.items() if account in won}
    return sorted(entrants, key=lambda one: (one.field != "NS", one.place, one.number))


def lineups_of_awards(awards: Collection[Entry]) -> dict[Entry, Lineup]:
    """The entrant that won each of these awards of posted results."""
    results = {award.submission.source_id: award.submission for award in awards if award.submission}
    spellings = Spelling.objects.filter(account__in={award.account_id for award in awards})
    # "+ 0" keeps SQLite on the player's own seats: one result can have far more.
    seats = Seat.objects.alias(file=F("source") + 0).filter(spelling__in=spellings, file__in=list(results))
    columns = ("source", "version", "spelling__account", "entrant")
    numbers = {row[:3]: row[3] for row in seats.filter(role=Role.PLAYER).values_list(*columns)}
    wanted = {}
    for award in awards:
        if result := award.submission:
            as_read = numbers.get((result.source_id, None, award.account_id))
            if (number := numbers.get((result.source_id, result.pk, award.account_id), as_read)) is not None:
                wanted[award] = (result, number)
    return dict(zip(wanted, lineups(list(wanted.values())), strict=True))


def lineups(entrants: Sequence[tuple[Submission, int]]) -> list[Lineup]:
    """These entrants, each given by its version and its position in the file. No two versions may share a source."""
    seats = _seats(entrants)
    public = _public_players({seat.player for rows in seats.values() for seat in rows} - {None})
    withheld = naming_anyone({rows[0].team for rows in seats.values()})
    found, in_parts = [], outlines({result.pk: result.made_of for result, _ in entrants})
    for result, number in entrants:
        as_read = seats.get((result.source_id, None, number), [])
        now = seats.get((result.source_id, result.pk, number), as_read)
        lineup = _lineup(now, as_read, public, withheld)
        if outline := in_parts.get(result.pk):
            lineup = lineup._replace(way=way_shown(unpack_way(now[0].way), outline), outline=outline)
        found.append(lineup)
    return found


def _seats(entrants: Sequence[tuple[Submission, int]]) -> dict[tuple[int, int | None, int], list[Any]]:
    """The entrants' seats, as read and in their versions, by source, version and position."""
    seats = Seat.objects.alias(key=Cast("source", BigIntegerField()) * _ENTRANTS + F("entrant")).filter(
        Q(version=None) | Q(version__in={result.pk for result, _ in entrants}),
        source__in={result.source_id for result, _ in entrants},
        entrant__in={number for _, number in entrants},
        key__in={result.source_id * _ENTRANTS + number for result, number in entrants},
    )
    who = {
        "player": F("spelling__account__player"),
        "known_as": F("spelling__account__player__name"),
        "written": F("spelling__name"),
        "player_ref": F("spelling__player_ref"),
    }
    columns = ("source", "version", "entrant", "role", "team", "score", "way")
    found = defaultdict(list)
    for seat in seats.annotate(**who).order_by("pk").values_list(*columns, *who, named=True):
        found[seat[:3]].append(seat)
    return dict(found)


def _public_players(numbers: Collection[int]) -> dict[int, PublicPlayer]:
    return {
        pk: PublicPlayer(pk, name, nation(country), statement_url(pk))
        for some in bulk.chunks(numbers)
        for pk, name, country in Player.objects.filter(shown(), pk__in=some).values_list("pk", "name", "country")
    }


def _lineup(
    seats: Sequence[Any], as_read: Sequence[Any], public: Mapping[int, PublicPlayer], withheld: Collection[str]
) -> Lineup:
    """A team is often named after a member, who may be one that a decision has since replaced."""
    players = list({seat.player: public[seat.player] for seat in seats if _is_listed(seat, public)}.values())
    team, score = seats[0].team, seats[0].score
    others = (seat for seat in (*seats, *as_read) if seat.player and seat.player not in public)
    private = (name for seat in others for name in (seat.known_as, seat.written, seat.player_ref))
    if team and (team in withheld or has_word_of(team, private, (one.name for one in players))):
        team = ""
    robots = sum(seat.role == Role.ROBOT for seat in seats)
    return Lineup(team, players, robots, score_shown(score))


def _is_listed(seat: Any, public: Collection[int]) -> bool:
    return seat.role in _PLAYED and seat.player in public
