"""What a correction makes of a game. It is all read at once, because a preview is rolled back before it is shown."""

from typing import Any, NamedTuple

from django.db.models import Q
from django.http import HttpRequest, HttpResponse

from registry.core.changes import Actor, change
from registry.desk.acts import ActPage
from titles.wizard.desk.base import WizardAct
from titles.wizard.models import Game, Month, Player, Seat
from titles.wizard.services import games


class Corrected(NamedTuple):
    game: Game
    rows: list[tuple[str, str, str]]  # a label, before and after
    newcomers: list[str]
    flagged: list[Month]


class CorrectAct(WizardAct):
    def finish(self, request: HttpRequest, page: ActPage, subject: Any, result: Any) -> HttpResponse:
        return super().finish(request, page, subject, result.game)


def name_then(seat: Seat) -> str:
    at = seat.game.played_at
    held = seat.player.tenures.filter(Q(since=None) | Q(since__lte=at), Q(until=None) | Q(until__gt=at)).first()
    return (held or seat.player).name


def _described(game: Game) -> dict[str | int, tuple[str, str]]:
    """Players go by their key: at another time, the same name can be someone else's."""
    found: dict[str | int, tuple[str, str]] = {
        "state": ("State", game.get_status_display()),
        "played": ("Played, in UTC", f"{game.played_at:%d %b %Y, %H:%M:%S}"),
        "kind": ("Kind", game.get_kind_display()),
    }
    for seat in game.seats.order_by("place", "pk"):
        found[seat.player_id] = name_then(seat), f"Place {seat.place}, points {seat.points:+}"
    return found


@change
def correct_and_compare(actor: Actor, game: Game, **details: Any) -> Corrected:
    before, latest = _described(game), Player.objects.latest("pk").pk
    new = games.correct_game(actor, game, **details)
    after, absent = _described(new), ("", "Not in the game")
    labels = {key: label for key, (label, _) in (after | before).items()}
    rows = [(label, before.get(key, absent)[1], after.get(key, absent)[1]) for key, label in labels.items()]
    newcomers = list(Player.objects.filter(pk__gt=latest).order_by("pk").values_list("name", flat=True))
    months = [version.month for version in (game, new) if version.kind == "regular"]
    return Corrected(new, rows, newcomers, games.Recorded(months=set(months)).flagged)
