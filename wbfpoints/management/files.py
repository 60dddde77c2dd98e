"""The options and file handling that `score` and `import_results` share."""

from argparse import ArgumentParser
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from registry.core.refusal import Refusal
from registry.scoring import limits
from registry.scoring.findings import Finding
from registry.scoring.ranking import Hints, Kind, Stated
from wbfpoints.management.base import iso_date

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


def add_file_options(parser: ArgumentParser) -> None:
    parser.add_argument("--kind", type=str.lower, choices=[kind.value for kind in Kind])
    parser.add_argument("--boards", type=int, metavar="N", help="the most that any entrant played")
    parser.add_argument("--field-size", type=int, metavar="N", help="if the file lists only part of the field")
    parser.add_argument("--event", metavar="NAME")
    parser.add_argument("--end-date", type=iso_date, metavar="DATE", help="as YYYY-MM-DD")
    parser.add_argument("--encoding", metavar="E", default="", help="such as utf-8 or windows-1250")


def from_options(options: dict[str, Any]) -> tuple[Stated, Hints]:
    stated = Stated(
        event=(options["event"] or "").strip() or None,
        end_date=options["end_date"],
        kind=Kind(options["kind"]) if options["kind"] else None,
        boards=options["boards"],
        field_size=options.get("field_size"),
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
    """One byte over the limit is enough for a reader to refuse."""
    try:
        with path.open("rb") as file:
            return file.read(limits.FILE_BYTES + 1)
    except OSError as fault:
        raise Refusal(f"{path} cannot be opened: {fault.strerror}.") from fault
