"""The command `wbfpoints verify`."""

from typing import Any

from registry.core.refusal import Refusal
from wbfpoints.management.database_command import DatabaseCommand
from wbfpoints.verification import verify


class Command(DatabaseCommand):
    help = "Replay the ledger and compare it with what is stored. Exits 1 and names each difference."

    def handle(self, *args: Any, **options: Any) -> None:
        differences = [(difference,) for difference in verify(self.progress)]
        self.write_csv(("difference",), differences)
        if differences:
            raise Refusal(f"Differences between the ledger and what is stored: {len(differences):,}.")
        self.say("What is stored agrees with the ledger.")
