from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from registry.changes import COMMAND_LINE
from registry.models import Question
from titles.loading.checking import Request
from titles.loading.loading import import_results
from wbfpoints.management.database_command import DatabaseCommand
from wbfpoints.management.files import add_file_options, from_options, naming_options


class Command(DatabaseCommand):
    help = "Load past results in bulk, and post them as approved and on time."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--organiser", required=True, metavar="CODE", help="created if it is new")
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
        parser.add_argument("--replace", action="store_true", help="correct events that are already posted")
        parser.add_argument("--reason", default="", help="for the action log")
        add_file_options(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        request = Request(
            options["organiser"],
            options["files"],
            *from_options(options),
            replace=options["replace"],
            report=lambda about, findings: self.report(naming_options(findings), about),
            progress=self.progress,
        )
        loaded = import_results(COMMAND_LINE, request, options["reason"])
        if loaded.new_organiser:
            self.say(
                f"Created the organiser {request.code}, in UTC, sanctioned for the dates of these events only. "
                "You can change that at the secretary's desk."
            )
        if questions := Question.objects.filter(answer=Question.Answer.OPEN).count():
            self.say(f"Questions of who is who that wait at the secretary's desk: {questions}.")
        self.write_csv(("posted", "corrected", "skipped"), [(loaded.posted, loaded.corrected, loaded.skipped)])
