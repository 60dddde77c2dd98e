"""The draft of a reply to a query, from what has been done since it came.

Anyone can write in any name, so a draft says only what the public pages show. It never reads a reason, and a player
who is not on those pages gets the words of one who was not found, unless they have proved that it is they who write.
"""

import datetime as dt
from collections.abc import Collection, Iterator
from typing import NamedTuple

from django.conf import settings
from django.db.models import Max, QuerySet, Sum
from django.utils import translation
from django.utils.translation import gettext as _

from registry.mail import outbox
from registry.models import Action, Player, Request
from registry.models.log import logged_about
from registry.templatetags.words import balance, long_date, signed
from titles.models import Entry
from titles.players.linking import current
from titles.public.players import shown_player

Kind = Request.Kind

_MOST_EVENTS = 10


class ReplyDraft(NamedTuple):
    text: str
    not_done: list[str]  # the kinds that were asked for, and about which nothing has been done


def draft(query: Request, language: str = "") -> ReplyDraft:
    """The reply in the visitor's language, or in this one. After a reply that went, it tells only of later acts."""
    sent = {mail.key for mail in query.mails if not outbox.progress_of(mail).failed}
    told = [reply.at for reply in query.replies if f"{query.mail_key}{reply.pk}" in sent]
    public = shown_player(query.player.pk) if query.player else None
    player = query.player if query.still_proved else public
    since = max(told, default=query.received_at)
    with translation.override(language or query.language):
        done = list(_done(player, since, query.kinds)) if player else []
        if _hidden_as_asked(query, since):
            done.append((Kind.HIDE, _("This player is not shown on our public pages.")))
        elif player and player.died_on and Kind.DEATH in query.kinds and not told and Kind.DEATH not in dict(done):
            done.append((Kind.DEATH, _deceased()))
        left = [] if told else [kind for kind in query.kinds if kind not in dict(done)]
        lines = [line for _kind, line in done] + [_unchanged(query, kind, player) for kind in left]
        if public and any(lines) and Kind.ERASE not in query.kinds:
            lines.append(_("The player's page: %(link)s") % {"link": settings.SITE_URL + public.get_absolute_url()})
    return ReplyDraft("\n\n".join(dict.fromkeys(filter(None, lines))), left)


def _acts(player: Player, since: dt.datetime) -> QuerySet[Action]:
    return logged_about(player).filter(at__gte=since).order_by("pk")


def _hidden_as_asked(query: Request, since: dt.datetime) -> bool:
    """Not if they were hidden before, or asking to hide someone would reveal that we know them."""
    player = query.player if Kind.HIDE in query.kinds else None
    return bool(player and player.hidden and _acts(player, since).filter(verb="player.hidden").exists())


def _deceased() -> str:
    return _("We are sorry to hear of this death. The record is marked as that of a player who has died.")


def _done(player: Player, since: dt.datetime, asked: Collection[str]) -> Iterator[tuple[str, str]]:
    """What has changed for a public player and not been undone, each with the kind of query that it answers."""
    acts = list(_acts(player, since))
    before: dict[str, str] = {}
    for act in acts:
        if act.verb == "player.edited":
            before = act.details.get("before", {}) | before
    if before.get("name", player.name) != player.name:
        yield Kind.DETAILS, _("The name now reads “%(name)s”.") % {"name": player.name}
    if before.get("country", player.country) != player.country:
        words = _("The country is now: %(country)s.") if player.country else _("The record now shows no country.")
        yield Kind.DETAILS, words % {"country": player.country_name}
    linked = Player.objects.filter(pk__in=[act.details.get("other") for act in acts if act.verb == "player.linked"])
    if any(current(other) == player for other in linked):
        joined = _("The records are now one, with the points of both, under player number %(number)s.")
        yield from ((kind, joined % {"number": player.pk}) for kind in (Kind.DUPLICATE, Kind.MISSING))
    if player.died_on and any(act.verb == "player.died" for act in acts):
        yield Kind.DEATH, _deceased()
    if Kind.MISSING in asked:  # points come in all the time, whatever was asked
        yield from ((Kind.MISSING, line) for line in _points(player, since))


def _points(player: Player, since: dt.datetime) -> Iterator[str]:
    entries = Entry.objects.filter(account__player=player, recorded_at__gte=since)
    by_event = entries.exclude(submission=None).values("submission__event", "submission__event__name")
    gains = by_event.annotate(points=Sum("amount"), day=Max("counts_from")).filter(points__gt=0).order_by("day")
    for gain in gains[:_MOST_EVENTS]:
        values = {"event": gain["submission__event__name"], "day": long_date(gain["day"])}
        yield _("Points added for “%(event)s” of %(day)s: %(points)s.") % (values | {"points": balance(gain["points"])})
    if adjusted := entries.filter(kind=Entry.Kind.ADJUSTMENT).aggregate(points=Sum("amount"))["points"]:
        yield _("We have adjusted the points by %(points)s.") % {"points": signed(adjusted)}


def _unchanged(query: Request, kind: str, player: Player | None) -> str:
    """What to say of something that was asked for and has not been done."""
    if kind == Kind.OTHER:
        return ""
    if kind == Kind.ERASE:
        return _("We will erase what we hold about this player, and your message too. No further mail will follow.")
    if player is None:
        if _hidden_as_asked(query, query.received_at):
            return _("We give no details about anyone who is not on those pages.")
        return _(
            "We did not find this player on our public pages, and we give no details about anyone who is not there. "
            "If the player has a page, please send us its address."
        )
    words: dict[str, str] = {
        Kind.MISSING: _("We have added no points. They appear once the organiser's result has come and been approved."),
        Kind.DETAILS: _("We have not changed the name or the country."),
        Kind.DUPLICATE: _("We have not joined any records."),
        Kind.DEATH: _("We have not recorded a death."),
        Kind.HIDE: _("We have not hidden the player."),
    }
    return words[kind]
