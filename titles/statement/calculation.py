"""How an award came about, in one line."""

from fractions import Fraction

from django.utils.translation import gettext as _

from registry.scoring.points import exact
from registry.scoring.ranking import Kind
from registry.scoring.scale import pooled
from registry.templatetags.words import count, localised, ordinal
from titles.models import Entry
from titles.results.display import FIELDS

_TERMS_SHOWN = 8


def calculation(entry: Entry) -> str:
    """An award's working, such as "tied 3rd of 15 pairs, 20 boards: (7.5 + 6) / 2 = 6.75, rounded to 7"."""
    result, place, tied, size = entry.submission, entry.place or 1, entry.tied or 1, entry.field_size or 0
    assert result
    entrants = {Kind.PAIRS: _("pairs"), Kind.INDIVIDUAL: _("players"), Kind.TEAMS: _("teams")}[Kind(result.kind)]
    if entry.field:
        entrants = _("%(field)s %(entrants)s") % {"field": FIELDS[entry.field], "entrants": entrants}
    words = {
        "place": ordinal(place),
        "size": count(size),
        "entrants": entrants,
        "boards": result.boards,
    }
    if tied > 1:
        finish = _("tied %(place)s of %(size)s %(entrants)s, %(boards)s boards") % words
    else:
        finish = _("%(place)s of %(size)s %(entrants)s, %(boards)s boards") % words
    paid = result.scale.paid(size)
    share = pooled(paid, place, tied)
    rounded = "" if share == abs(entry.amount) else _(", rounded to %(points)s") % {"points": _exact(abs(entry.amount))}
    working = _sum(paid, place, tied, bool(result.event.special_table)) + _exact(share) + rounded
    return _("%(finish)s: %(working)s") % {"finish": finish, "working": working}


def _exact(hundredths: Fraction | int) -> str:
    return localised(exact(hundredths))


def _sum(paid: tuple[int, ...], place: int, tied: int, special: bool) -> str:
    if tied > 1:
        covered = [*paid[place - 1 : place - 1 + tied], *[0] * tied][:tied]
        terms = [_exact(points) for points in covered] if tied <= _TERMS_SHOWN else [_exact(sum(covered))]
        return f"({' + '.join(terms)}) / {tied} = "
    if special:
        return _("the approved special table gives ")
    if place == 1:
        return _("first place is worth ")
    return _("%(percent)s%% of %(first)s = ") % {"percent": paid[place - 1] * 100 // paid[0], "first": _exact(paid[0])}
