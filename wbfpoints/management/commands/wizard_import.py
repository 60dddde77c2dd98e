"""The command `wbfpoints wizard_import`."""

from argparse import ArgumentParser
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from registry.core.changes import COMMAND_LINE
from registry.core.refusal import Refusal
from registry.scoring.findings import Report
from titles.wizard import games
from titles.wizard.games_table import check_across, open_games
from wbfpoints.management.base import add_encoding_option
from wbfpoints.management.database_command import WizardCommand


class Command(WizardCommand):
    help = "Record Wizard games. One that is already recorded is skipped if it is the same, and refused if not."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
        add_encoding_option(parser)

    def handle(self, *, files: list[Path], encoding: str, **options: Any) -> None:
        tables = []
        with ExitStack() as stack:
            for path in files:
                report = Report()
                try:
                    tables.append(stack.enter_context(open_games(path, report, encoding)))
                    games.check_games(tables[-1], report, self.progress)
                except Refusal as refusal:
                    raise Refusal(f"{path}: {refusal}", refusal.findings) from refusal
                self.report(report.findings, f"{path.name}: ")
            if len(files) > 1:
                check_across([(path.name, table) for path, table in zip(files, tables, strict=True)])
            recorded = games.record_checked(COMMAND_LINE, tables, self.progress)
        self.report(recorded.warnings)
        for month in recorded.flagged:
            self.say(f"{month:%B %Y} is already closed. Close it again to post the differences.")
        self.write_csv(("recorded", "skipped"), [(recorded.games, recorded.skipped)])
