"""What our commands share and needs no database: refusals, CSV and messages, and the options for dates and files."""

import csv
import datetime as dt
import time
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, NoReturn

from django.core.management.base import BaseCommand, CommandError, CommandParser

from registry.core.refusal import Refusal
from registry.scoring import limits
from registry.scoring.findings import Finding
from registry.scoring.ranking import Hints, Kind, Stated

_OPTION_FOR = {
    "kind-missing": "--kind",
    "boards-missing": "--boards",
    "entrants-fewer": "--field-size",
    "event-missing": "--event",
    "date-missing": "--end-date",
    "date-offered": "--end-date",
    "date-ambiguous": "--end-date",
    "encoding-guessed": "--encoding",
}


class PlainCommand(BaseCommand):
    """Results go to standard output as CSV, and all else to standard error. A `Refusal` exits 1."""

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

    def warn(self, *warnings: object) -> None:
        for warning in warnings:
            self.say(f"warning: {warning}")

    def progress(self, message: str) -> None:
        """Says how far it is, at most every two seconds, so that short commands stay quiet."""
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


def iso_date(text: str) -> dt.date:
    try:
        return dt.date.fromisoformat(text.strip())
    except ValueError:
        raise ArgumentTypeError(f"“{text}” is not a date. Write it as YYYY-MM-DD.") from None


def add_span_options(parser: ArgumentParser) -> None:
    parser.add_argument("--from", dest="first_day", required=True, type=iso_date, metavar="DATE")
    parser.add_argument("--to", dest="last_day", required=True, type=iso_date, metavar="DATE", help="included")


def add_encoding_option(parser: ArgumentParser) -> None:
    parser.add_argument("--encoding", metavar="E", default="", help="such as utf-8 or windows-1250")


def add_file_options(parser: ArgumentParser) -> None:
    """Adds the options that supply or override what a result file says."""
    parser.add_argument("--kind", type=str.lower, choices=[kind.value for kind in Kind])
    parser.add_argument("--boards", type=int, metavar="N", help="the most that any entrant played")
    parser.add_argument("--field-size", type=int, metavar="N", help="if the file lists only part of the field")
    parser.add_argument("--event", metavar="NAME")
    parser.add_argument("--end-date", type=iso_date, metavar="DATE", help="as YYYY-MM-DD")
    add_encoding_option(parser)


def from_options(options: dict[str, Any]) -> tuple[Stated, Hints]:
    """Reads the options of `add_file_options`."""
    stated = Stated(
        event=(options["event"] or "").strip() or None,
        end_date=options["end_date"],
        kind=Kind(options["kind"]) if options["kind"] else None,
        boards=options["boards"],
        field_size=options["field_size"],
    )
    return stated, Hints(encoding=options["encoding"], stated=frozenset(stated.given()))


def naming_options(findings: Iterable[Finding]) -> list[Finding]:
    """Adds the option that would settle each finding."""
    return [
        replace(finding, values={"said": f"{finding.message} Give it with {_OPTION_FOR[finding.code]}."})
        if finding.code in _OPTION_FOR
        else finding
        for finding in findings
    ]


def file_bytes(path: Path) -> bytes:
    """A file's bytes, up to one over the limit, which is enough for a reader to refuse it."""
    try:
        with path.open("rb") as file:
            return file.read(limits.FILE_BYTES + 1)
    except OSError as fault:
        raise Refusal(f"{path} cannot be opened: {fault.strerror}.") from fault
