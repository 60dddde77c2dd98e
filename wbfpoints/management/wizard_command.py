from registry.core.refusal import Refusal
from registry.models import Installation
from wbfpoints.management.database_command import DatabaseCommand


class WizardCommand(DatabaseCommand):
    def prepare(self) -> None:
        super().prepare()
        if not Installation.get().wizard_shown:
            raise Refusal("The Wizard scheme is switched off here. The secretary can switch it on at the desk.")
