"""The API by which the game's server sends games."""

from contextlib import closing
from typing import Annotated, Any

from django.http import Http404, HttpRequest
from ninja import File, Router, Schema, UploadedFile
from pydantic import Field, StringConstraints

from registry.api.problems import FindingOut, answers
from registry.api.values import Name, Strict
from registry.models import Installation, Token
from registry.models.people import POWERS, Power
from registry.organisers.tokens import TokenAuth, actor_of
from registry.scoring import limits
from registry.scoring.findings import Report
from titles.wizard import games
from titles.wizard.games_table import GameRow, GamesTable


class WizardToken(TokenAuth):
    def allows(self, token: Token) -> bool:
        if not Installation.get().wizard_shown:
            raise Http404
        return Power.WIZARD in POWERS[token.owner.role]


router = Router(auth=WizardToken(), tags=["Wizard"])
Short = Annotated[str, StringConstraints(max_length=60)]


class SeatIn(Strict):
    player: Name
    place: Annotated[int, Field(ge=1, le=99)] | None = None
    score: Annotated[int, Field(ge=-(10**6), le=10**6)] | None = Field(None, description="Stands in for the place")


class GameIn(Strict):
    game: Name = Field(description="The game's unique key")
    played_at: Short = Field(description="ISO 8601; UTC if it has no offset", examples=["2026-03-21T19:30:00Z"])
    kind: Short = Field(description="`regular` or `tournament`", examples=["regular"])
    players: list[SeatIn] = Field(min_length=1, max_length=20)

    def rows(self, number: int) -> list[GameRow]:
        shared = self.game, self.played_at, self.kind
        return [
            (
                f"game {number}, player {n}",
                *shared,
                seat.player,
                str(seat.place or ""),
                "" if seat.score is None else str(seat.score),
            )
            for n, seat in enumerate(self.players, 1)
        ]


class GamesIn(Strict):
    games: list[GameIn] = Field(max_length=20_000, fail_fast=True)


class RecordedOut(Schema):
    recorded: int
    skipped: int = Field(description="Games that we already had")
    findings: list[FindingOut]


def _out(recorded: games.Recorded) -> dict[str, Any]:
    return {"recorded": recorded.games, "skipped": recorded.skipped, "findings": recorded.warnings}


@router.post("/wizard/games", response=answers({200: RecordedOut}))
def record_games(request: HttpRequest, played: GamesIn) -> dict[str, Any]:
    """Record games: all of them, or none. A game that is sent twice counts once."""
    rows, report = (row for number, game in enumerate(played.games, 1) for row in game.rows(number)), Report()
    with closing(GamesTable(rows, report)) as table:
        return _out(games.record_games(actor_of(request), table, report))


@router.post("/wizard/games/file", response=answers({200: RecordedOut}))
def record_games_file(request: HttpRequest, file: File[UploadedFile]) -> dict[str, Any]:
    """The same, from a games table."""
    return _out(games.record_file(actor_of(request), data=file.read(limits.FILE_BYTES + 1)))
