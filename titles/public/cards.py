"""The card that a shared link shows: a page's tags, and their picture."""

import threading
from typing import Any

from django.conf import settings
from django.http import HttpResponse
from django.utils import translation

from registry.core.cached import across_changes
from registry.core.nations import nation
from registry.models import Installation, Player
from titles.certificate.card_words import Card
from titles.rules.replay import Title

WAIT_SECONDS = 0.5
_drawing = threading.Lock()


class _Busy(Exception):
    """Other cards are being drawn."""


def _card(player: Player, title: Title, site: Installation) -> Card:
    number = f"Player number {player.pk}"
    with translation.override(settings.LANGUAGE_CODE):
        details = f"{nation(player.country)} · {number}" if player.country else number
    return Card(site.english_name, player.name, player.country, player.pk, title, details, site.demo)


def tags(path: str, player: Player, title: Title, site: Installation) -> dict[str, Any]:
    """What `public/card.html` needs, for a page whose picture is `card.png` under its own address."""
    page = settings.SITE_URL + path
    card = {"title": title, "page": page, "picture": f"{page}card.png?v={_card(player, title, site).stamp}"}
    return {"card": card}


def picture(player: Player, title: Title) -> HttpResponse:
    """No cache may keep it, so that it goes as soon as the player is hidden, or the title falls."""
    try:
        png = _drawn(_card(player, title, Installation.get()))
    except _Busy:
        return HttpResponse(status=429, headers={"Retry-After": "5"})
    return HttpResponse(png, "image/png", headers={"Cache-Control": "no-store"})


@across_changes(most=64)
def _drawn(card: Card) -> bytes:
    """One at a time, so that a crawler cannot keep a process drawing while pages wait."""
    # Imported only now, or the libraries would slow the start of every command and server.
    from titles.certificate.card import draw

    if not _drawing.acquire(timeout=WAIT_SECONDS):
        raise _Busy
    try:
        return draw(card, settings.FONT_FOLDERS)
    finally:
        _drawing.release()
