"""The command `wbfpoints wizard_standings`."""

from typing import Any

from titles.wizard.models import mp_holders
from titles.wizard.rules import level
from wbfpoints.management.database_command import WizardCommand


class Command(WizardCommand):
    help = "Print everyone who has Wizard master points."

    def handle(self, *args: Any, **options: Any) -> None:
        self.write_csv(
            ("player", "master_points", "level"), ((name, mp, level(mp)) for _, name, mp in mp_holders().iterator())
        )
