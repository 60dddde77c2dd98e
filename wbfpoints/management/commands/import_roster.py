"""The command `wbfpoints import_roster`."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from registry.core.changes import COMMAND_LINE
from registry.organisers.services import by_code
from titles.rosters.services import take_roster_file
from wbfpoints.management.base import file_bytes
from wbfpoints.management.database_command import DatabaseCommand


class Command(DatabaseCommand):
    help = "Take names and countries from a table of id, name and country. A row with an old_id changes an id."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--organiser", required=True, metavar="CODE")
        parser.add_argument("file", type=Path, metavar="FILE")

    def handle(self, *, organiser: str, file: Path, **options: Any) -> None:
        taken = take_roster_file(COMMAND_LINE, by_code(organiser), data=file_bytes(file))
        self.report(taken.findings)
        for asked in taken.waiting:
            self.warn(f"{asked.player_ref} to {asked.wanted} is for the secretary's desk, as request {asked.pk}.")
        self.write_csv(("players", "changes", "waiting"), [(taken.rows, len(taken.changes), len(taken.waiting))])
