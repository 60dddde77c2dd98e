"""What our commands share: plain refusals, CSV on standard output, and progress on standard error."""

import csv
import datetime as dt
import time
from argparse import ArgumentTypeError
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, NoReturn

from django.core.management.base import BaseCommand, CommandError, CommandParser

from registry.core.refusal import Refusal
from registry.scoring.findings import Finding


def iso_date(text: str) -> dt.date:
    try:
        return dt.date.fromisoformat(text.strip())
    except ValueError:
        raise ArgumentTypeError(f"“{text}” is not a date. Write it as YYYY-MM-DD.") from None


class PlainCommand(BaseCommand):
    requires_system_checks: Any = []
    suppressed_base_arguments = {
        "--version", "--verbosity", "--settings", "--pythonpath", "--traceback", "--no-color", "--force-color",
    }  # fmt: skip
    _last_progress = 0.0

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, allow_abbrev=False, **kwargs)

        def refuse(message: str) -> NoReturn:
            parser.exit(1, f"{parser.format_usage()}{message}\n")

        if self._called_from_command_line:  # type: ignore[attr-defined]
            # Every refusal exits 1; argparse would exit 2.
            parser.error = refuse  # type: ignore[method-assign]
        return parser

    def execute(self, *args: Any, **options: Any) -> Any:
        self._last_progress = time.monotonic()
        try:
            self.prepare()
            return super().execute(*args, **options)
        except Refusal as refusal:
            self.refuse(refusal)

    def refuse(self, refusal: Refusal) -> NoReturn:
        self.report(refusal.findings)
        if not self._called_from_command_line:  # type: ignore[attr-defined]
            raise CommandError(str(refusal)) from refusal
        self.say(str(refusal))
        raise SystemExit(1) from None

    def prepare(self) -> None:
        """Runs before `handle`."""

    def say(self, message: str) -> None:
        self.stderr.write(message, style_func=str)

    def progress(self, message: str) -> None:
        """At most a line every two seconds, so that short commands stay quiet."""
        if time.monotonic() - self._last_progress >= 2:
            self._last_progress = time.monotonic()
            self.say(message)

    def report(self, findings: Iterable[Finding], about: str = "") -> None:
        for finding in findings:
            self.say(f"{finding.level}: {about}{finding}")

    def write_csv(self, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        writer = csv.writer(self.stdout, lineterminator="\n")
        for row in chain([header], rows):
            try:
                writer.writerow(row)
            except BrokenPipeError:
                raise
            except OSError as fault:
                raise Refusal(f"The output cannot be written: {fault.strerror}.") from fault
