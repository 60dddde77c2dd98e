"""The command `wbfpoints reset_codes`."""

from argparse import ArgumentParser
from typing import Any

from registry.core.changes import COMMAND_LINE
from registry.core.refusal import Refusal
from registry.models import Person
from registry.signin.people import reset_codes
from wbfpoints.management.database_command import DatabaseCommand


class Command(DatabaseCommand):
    help = "Switch off someone's sign-in codes, for when no other secretary can."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email", metavar="EMAIL")
        parser.add_argument("--reason", default="Asked for on the server", help="for the action log")

    def handle(self, *, email: str, reason: str, **options: Any) -> None:
        email = email.strip().lower()
        person = Person.objects.filter(user__username=email, user__is_active=True).first()
        if person is None:
            raise Refusal(f"Nobody signs in here as {email}.")
        reset_codes(COMMAND_LINE, person, reason=reason)
        self.say(f"{person} is signed out everywhere, and can sign in with their password and set up codes again.")
