"""The commands that need the database, and two kinds of them."""

from argparse import ArgumentParser
from collections.abc import Sequence
from typing import Any

from django.core.management import CommandError
from django.db import DatabaseError, InterfaceError, OperationalError

from registry.core import disk, write_limit
from registry.core.refusal import Refusal
from registry.models import Installation
from titles.standings.effects import LostTitle
from titles.standings.life_titles import TitleChoice, in_words
from wbfpoints.database import bring_up_to_date
from wbfpoints.management.base import PlainCommand


class DatabaseCommand(PlainCommand):
    """Creates or migrates the database first, and tells of a full disk or a lost database in plain words."""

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


class WizardCommand(DatabaseCommand):
    """A command of Wizard's, which is refused while that scheme is switched off."""

    def prepare(self) -> None:
        super().prepare()
        if not Installation.get().wizard_shown:
            raise Refusal("The Wizard scheme is switched off here. The secretary can switch it on at the desk.")


class LifeTitleCommand(DatabaseCommand):
    """A command that can take a life title. Its `handle` gets the user's `TitleChoice` as `titles`."""

    def add_arguments(self, parser: ArgumentParser) -> None:
        either = parser.add_mutually_exclusive_group()
        either.add_argument("--take-titles", action="store_true", help="take away any life title that loses its basis")
        either.add_argument("--keep-titles", action="store_true", help="keep any such title by a grant")

    def execute(self, *args: Any, **options: Any) -> Any:
        choice = (
            TitleChoice.KEEP
            if options["keep_titles"]
            else TitleChoice.TAKE
            if options["take_titles"]
            else TitleChoice.NOT_MADE
        )
        return super().execute(*args, titles=choice, **options)

    def warn_of_lost_titles(self, lost: Sequence[LostTitle], choice: TitleChoice) -> None:
        outcome = {TitleChoice.KEEP: " It is kept by a grant.", TitleChoice.TAKE: " It is taken away."}.get(choice, "")
        for title in in_words(lost):
            self.warn(f"{title}, loses its basis.{outcome}")
