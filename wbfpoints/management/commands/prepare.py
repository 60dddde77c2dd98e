"""The command `wbfpoints prepare`."""

from argparse import ArgumentParser
from typing import Any

from registry.signin.people import INVITATION_DAYS, invite_first_secretary
from wbfpoints.backup.erasures import catch_up_with_the_list
from wbfpoints.management.database_command import DatabaseCommand

BEFORE_LINK = f"Create the first secretary's account here (works once, for {INVITATION_DAYS} days):"


class Command(DatabaseCommand):
    help = "Create or migrate the database, and print the first secretary's link while there is no secretary."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--no-link", action="store_true", help="for a service, whose output goes to a log")

    def handle(self, *, no_link: bool, **options: Any) -> None:
        self.warn(*catch_up_with_the_list())
        self.say("The database is up to date.")
        if not no_link and (link := invite_first_secretary()):
            self.say(BEFORE_LINK)
            self.stdout.write(link)
