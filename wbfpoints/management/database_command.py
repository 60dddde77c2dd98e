from typing import Any

from django.db import DatabaseError, InterfaceError, OperationalError

from registry.core.refusal import Refusal
from wbfpoints.database import bring_up_to_date
from wbfpoints.management.base import PlainCommand


class DatabaseCommand(PlainCommand):
    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except (DatabaseError, InterfaceError) as fault:
            # Anything narrower, such as a broken constraint, is our fault and deserves its traceback.
            if type(fault) not in (OperationalError, InterfaceError, DatabaseError):
                raise
            self.refuse(Refusal(f"The database cannot be used: {str(fault).strip()}"))

    def prepare(self) -> None:
        bring_up_to_date(self.say)
