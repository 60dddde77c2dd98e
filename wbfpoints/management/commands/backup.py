"""The command `wbfpoints backup`."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from registry.core import last_backup
from wbfpoints.backup.writing import save_backup
from wbfpoints.management.database_command import DatabaseCommand


class Command(DatabaseCommand):
    help = "Save the database, the original files and the secret key in one zip file. The site can keep running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="such as backup.zip")

    def prepare(self) -> None:
        """Skips migrating: a backup is most wanted just before an upgrade."""

    def handle(self, *, file: Path, **options: Any) -> None:
        manifest = save_backup(file, self.progress)
        last_backup.note()
        self.warn(*manifest.warnings)
        self.say(f"Saved {manifest.contents} in {file}.")
        self.say("It holds personal data and the secret key, so keep it private.")
