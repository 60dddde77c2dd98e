from typing import Any

from registry.core.refusal import Refusal
from titles.standings.verification import verify
from wbfpoints.management.database_command import DatabaseCommand


class Command(DatabaseCommand):
    help = "Replay the ledger and compare it with what is stored. Exits 1 and names each difference."

    def handle(self, *args: Any, **options: Any) -> None:
        count = 0
        self.write_csv(("difference",), ())
        for difference in verify(self.progress):
            count += 1
            self.write_csv((difference,), ())
        if count:
            raise Refusal(f"Differences between the ledger and what is stored: {count:,}.")
        self.say("What is stored agrees with the ledger.")
