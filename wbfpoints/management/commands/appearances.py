"""The command `wbfpoints appearances`."""

from argparse import ArgumentParser
from typing import Any

from registry.accounts.appearances import seats_of
from registry.accounts.search import read_account
from registry.core.refusal import Refusal
from registry.models import Organiser
from registry.scoring.points import plain
from titles.statement.played import played
from wbfpoints.management.database_command import DatabaseCommand


class Command(DatabaseCommand):
    help = "Print every posted result that an account is in, paid or not."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("account", metavar="CODE:id", help="or CODE:~name for someone without an id")

    def handle(self, *, account: str, **options: Any) -> None:
        code, key = read_account(account)
        if not key or (organiser := Organiser.objects.filter(code=code).first()) is None:
            raise Refusal(f"“{account}” is not an organiser's code, a colon and an id, such as BBO:jsmith.")
        if not (accounts := organiser.accounts.filter(key=key)):
            raise Refusal(f"No result of {organiser} names {account}.")
        found = seats_of(accounts).filter(status="posted").exclude(role__in=("fill-in", "robot", "unnamed")).reverse()
        rows = [(one.result.end_date, one.event.name, one.appearance.place, plain(one.points)) for one in played(found)]
        self.write_csv(("end_date", "event", "place", "points"), rows)
