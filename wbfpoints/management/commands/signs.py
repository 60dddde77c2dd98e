"""The command `wbfpoints signs`."""

from typing import Any

from registry.models import Sign
from titles.farming.signs import look_for_signs
from wbfpoints.management.database_command import DatabaseCommand


class Command(DatabaseCommand):
    help = "Print the open signs of farming, as the posted results stand now."

    def handle(self, *args: Any, **options: Any) -> None:
        look_for_signs()
        found = Sign.objects.filter(open=True).select_related("account__organiser")
        self.write_csv(("sign", "account"), sorted((sign.kind, str(sign.account)) for sign in found))
