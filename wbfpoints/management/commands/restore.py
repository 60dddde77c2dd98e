"""The command `wbfpoints restore`."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from registry.core.changes import COMMAND_LINE
from wbfpoints.backup.restoring import restore
from wbfpoints.management.database_command import DatabaseCommand


class Command(DatabaseCommand):
    help = "Restore a backup to an installation that holds no data, on SQLite or PostgreSQL."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="a file that `backup` made")
        parser.add_argument("--erasures", type=Path, metavar="LIST", help="the list of erasures, if it is elsewhere")

    def prepare(self) -> None:
        """Skips migrating: the restore does that, but only once the backup has been checked."""

    def handle(self, *, file: Path, erasures: Path | None, **options: Any) -> None:
        manifest, erased = restore(COMMAND_LINE, file, self.progress, erasures)
        self.warn(*manifest.warnings)
        self.say(f"Restored the backup made on {manifest.when}: {manifest.contents}.")
        self.say("If the site is running, stop it and start it again. Everyone must sign in afresh.")
        self.say(erased)
