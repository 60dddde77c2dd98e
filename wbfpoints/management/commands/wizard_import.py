import heapq
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from registry.core.changes import COMMAND_LINE
from registry.core.refusal import Refusal
from registry.scoring.findings import Report
from titles.wizard import games
from titles.wizard.games_table import GamesTable, PlayedGame, open_games, refuse_faults
from wbfpoints.management.wizard_command import WizardCommand


class Command(WizardCommand):
    help = "Record Wizard games. One that is already recorded is skipped if it is the same, and refused if not."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
        parser.add_argument("--encoding", metavar="E", default="", help="such as utf-8 or windows-1250")

    def handle(self, *args: Any, **options: Any) -> None:
        tables = []
        with ExitStack() as stack:
            for path in options["files"]:
                report = Report()
                try:
                    tables.append(stack.enter_context(open_games(path, report, options["encoding"])))
                    games.check_games(tables[-1], report, self.progress)
                except Refusal as refusal:
                    raise Refusal(f"{path}: {refusal}", refusal.findings) from refusal
                self.report(report.findings, f"{path.name}: ")
            _check_across(tables, options["files"])
            recorded = games.record_checked(COMMAND_LINE, tables, self.progress)
        self.report(recorded.warnings)
        for month in recorded.flagged:
            self.say(f"{month:%B %Y} is already closed. Close it again to post the differences.")
        self.write_csv(("recorded", "skipped"), [(recorded.games, recorded.skipped)])


def _check_across(tables: list[GamesTable], paths: list[Path]) -> None:
    """Each table comes in order of key, so merging them brings two versions of a game together."""
    if len(tables) < 2:
        return
    report, previous = Report(), None
    named = (_named(table, path) for table, path in zip(tables, paths, strict=True))
    for game in heapq.merge(*named, key=lambda game: game.key):
        if previous and previous.key == game.key and previous.digest != game.digest:
            report.error("game-known", f"Game “{game.key}” has other contents at {previous.where}.", game.where)
        previous = game
    refuse_faults(report)


def _named(table: GamesTable, path: Path) -> Iterator[PlayedGame]:
    return (game._replace(where=f"{path.name}, {game.where}") for game in table.checked(Report()))
