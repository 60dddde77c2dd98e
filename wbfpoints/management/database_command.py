from typing import Any

from django.core.management import CommandError
from django.db import DatabaseError, InterfaceError, OperationalError

from registry.core import disk, write_limit
from registry.core.refusal import Refusal
from wbfpoints.database import bring_up_to_date
from wbfpoints.management.base import PlainCommand


class DatabaseCommand(PlainCommand):
    def execute(self, *args: Any, **options: Any) -> Any:
        with write_limit.tracking(limited=False) as self._writes:
            try:
                return super().execute(*args, **options)
            except Exception as fault:
                if isinstance(fault, CommandError) or not (message := self._explain(fault)):
                    raise
                self.refuse(Refusal(message))

    def _explain(self, fault: Exception) -> str:
        if trouble := disk.trouble(fault):
            saved = "What was done before that is saved." if self._writes.saved else "Nothing was saved."
            which = " It is the one that holds the database." if isinstance(fault, DatabaseError) else ""
            return f"{trouble.value}{which} {saved} Put that right, then run this again."
        # Anything narrower, such as a broken constraint, is our fault and deserves its traceback.
        if type(fault) in (OperationalError, InterfaceError, DatabaseError):
            return f"The database cannot be used: {str(fault).strip()}"
        return ""

    def prepare(self) -> None:
        bring_up_to_date(self.say, self.progress)
        self._writes.saved = False  # migrations are not what was asked for
