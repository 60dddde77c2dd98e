from typing import Any

from titles.wizard.rules import level
from titles.wizard.scores import totals
from wbfpoints.management.wizard_command import WizardCommand


class Command(WizardCommand):
    help = "Print everyone who has Wizard master points."

    def handle(self, *args: Any, **options: Any) -> None:
        self.write_csv(
            ("player", "master_points", "level"), ((name, mp, level(mp)) for _, name, mp in totals().iterator())
        )
