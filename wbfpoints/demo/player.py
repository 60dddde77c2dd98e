"""The demo's player of two platforms, who has WOTP once both accounts are claimed and linked."""

import datetime as dt
import random
import secrets
from dataclasses import replace

from django.conf import settings

from registry.core import clock
from registry.models import Account, PlayerSignIn
from titles.claims.services import make_link, may_vouch
from wbfpoints.demo.season import DAY, DemoPlayer, Season

EMAIL = "player@example.org"
_AT = {
    "AURORA": DemoPlayer("robin_a", "Robin Madeup", "", 0),
    "PRAIRIE": DemoPlayer("robin_p", "R. Madeup", "USA", 0),
}


def fill_player(seasons: list[Season], today: dt.date) -> None:
    """At each platform: a win, a third place and a last one. And one result that waits."""
    for number, usual in enumerate(season for season in seasons if season.organiser.code in _AT):
        # With its own chance and the weaker players, so that the rest of the demo is as it would be.
        season = replace(usual, players=usual.players[25:], chance=random.Random(number))
        for back, name, place in ((70, "Cup", 0), (60, "Trophy", 2), (50, "Open", -1), (5, "Pairs", 1))[: 3 + number]:
            name = f"{season.organiser.code.capitalize()} {name}"
            event = season.approved(name, today - (back + number) * DAY, special=back > 50)
            entrants = season.ranking("pairs")
            entrants[place][0] = _AT[season.organiser.code]
            sent = season.send(event, data=season.table(entrants))
            if back > 5:
                season.post(sent)
    made = {"key": secrets.token_hex(32), "language": settings.LANGUAGE_CODE, "created_at": clock.now()}
    PlayerSignIn.objects.create(email=EMAIL, mail_titles=True, **made)


def how_to_be_the_player() -> list[str]:
    """Lines to print, with a new link for each of their accounts that nobody has claimed."""
    lines = [f"As a player, give {EMAIL} at {settings.SITE_URL}/me/. The page shows the code."]
    theirs = Account.objects.filter(organiser__code__in=_AT, player_ref__in=[who.user_name for who in _AT.values()])
    if free := [one for one in theirs.order_by("pk") if may_vouch(one.organiser) and not one.claims.held().exists()]:
        lines += ["Claim their accounts by the platforms' one-time links. Linking the two then gives WOTP."]
    return lines + [f"  {one.organiser!s:<34} {make_link(one.organiser, one.player_ref, 7 * DAY)[0]}" for one in free]
