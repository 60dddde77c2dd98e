"""The command `wbfpoints score`."""

from argparse import ArgumentParser, ArgumentTypeError
from dataclasses import replace
from pathlib import Path
from typing import Any

from registry.core.refusal import Refusal
from registry.formats.reading import read
from registry.scoring.awards import left_out, score
from registry.scoring.combining import combine
from registry.scoring.findings import Finding, Level
from registry.scoring.plan import Method, Part, read_method, staged
from registry.scoring.points import plain
from registry.scoring.proposing import propose
from registry.scoring.ranking import Hints, Ranking, Stated, awards
from registry.scoring.scale import Rules
from wbfpoints.management.base import PlainCommand, add_file_options, file_bytes, from_options, naming_options


def _method(text: str) -> tuple[Method, int]:
    try:
        return read_method(text)
    except ValueError as fault:
        raise ArgumentTypeError(str(fault)) from None


def _numbers(text: str) -> list[int]:
    try:
        return [int(number) for number in text.split(",")]
    except ValueError:
        raise ArgumentTypeError(f"“{text}” is not a list of numbers, such as 1,2,2,3.") from None


class Command(PlainCommand):
    help = "Check one event's file, or the files of its parts, and print its awards. Needs no database."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", type=Path, nargs="+", metavar="FILE")
        add_file_options(parser)
        parts = parser.add_argument_group("an event in several parts, given in order of play")
        parts.add_argument(
            "--combine", type=_method, metavar="sessions|stages|best:N", help="how they make one ranking"
        )
        parts.add_argument("--stages", type=_numbers, metavar="1,2,2,3", help="the stage or session of each file")
        parts.add_argument("--part-boards", type=_numbers, metavar="N,N", help="of each file, or one number for all")
        parts.add_argument("--answer", action="append", default=[], metavar="QUESTION=ANSWER", help="as printed")

    def handle(self, *, files: list[Path], **options: Any) -> None:
        stated, hints = from_options(options)
        refusal = f"{files[0]} was not scored." if len(files) == 1 else "The files were not scored."
        if options["combine"]:
            ranking, findings = self._combined(files, stated, hints, options)
        elif len(files) > 1 or options["stages"] or options["part_boards"] or options["answer"]:
            raise Refusal("Say how the files make one event, with --combine sessions, stages or best:N.")
        else:
            reading = read(file_bytes(files[0]), hints)
            ranking, findings = reading.ranking, reading.findings
        if ranking is None:
            raise Refusal(refusal, naming_options(findings))
        # The awards do not depend on which day was meant.
        found = [replace(f, level=Level.WARNING) if f.code == "date-ambiguous" else f for f in findings]
        scored = score(stated.over(ranking), Rules(), found=found)
        if scored.errors:
            raise Refusal(refusal, naming_options(scored.findings))
        self.report(naming_options(scored.findings))
        if scored.questions:
            self.warn("These awards are for the likelier reading. None is posted while a question is open.")
        for one in left_out(scored.ranking):
            self.say(f"left out: {one}")
        self.write_csv(
            ("field", "place", "player_id", "name", "points"),
            (
                (placing.entrant.field, placing.place, who.id, who.name, plain(points))
                for who, placing, points in awards(scored.placings)
            ),
        )

    def _combined(
        self, files: list[Path], stated: Stated, hints: Hints, options: dict[str, Any]
    ) -> tuple[Ranking | None, tuple[Finding, ...]]:
        """Reads and combines the parts, and says which is which, and how to answer each doubt."""
        if len({file.resolve() for file in files}) < len(files):
            raise Refusal("The same file is given twice. Give each part once.")
        boards = options["part_boards"] or [None]
        boards = boards * len(files) if len(boards) == 1 else boards
        for option, numbers in (("--stages", options["stages"]), ("--part-boards", boards)):
            if numbers and len(numbers) != len(files):
                raise Refusal(f"{option} needs one number for each of the {len(files)} files.")
        parts = [
            _part(n, file, Stated(kind=stated.kind, boards=boards[n - 1]), hints) for n, file in enumerate(files, 1)
        ]
        if stated.boards and not any(part.ranking.boards for part in parts):
            self.warn(
                "No file gives its boards, so we take the parts for equally long. --part-boards gives each one's."
            )
            parts = [part._replace(ranking=replace(part.ranking, boards=1)) for part in parts]
        plan = propose(parts, *options["combine"], in_order=True).plan
        if options["stages"]:
            plan = replace(plan, stages=staged([part.key for part in parts], options["stages"]))
        answers = {key: answer for key, _, answer in (text.partition("=") for text in options["answer"])}
        whole = combine(parts, plan.answered(answers))
        for count, stage in enumerate(plan.stages, 1):
            within = "" if plan.method is Method.BEST else f" ({plan.method.removesuffix('s')} {count})"
            for key in stage:
                self.say(f"part {plan.order.index(key) + 1}{within}: {files[key - 1]}")
        for asked in whole.questions:
            if answers.pop(asked.key, None) is None or asked.answer is None:
                self.say(f"to answer: {asked.message}")
                for value, label in asked.options:
                    self.say(f"  --answer {asked.key}={value}  {label}")
            if asked.answer is None and any(text.startswith(f"{asked.key}=") for text in options["answer"]):
                answers[asked.key] = ""
        if answers and whole.ranking:
            raise Refusal(f"--answer {next(iter(answers))} is not one of the questions with one of its answers.")
        advice = " Give each part's with --part-boards."
        return whole.ranking, tuple(
            replace(f, code="parts-boards", values={"said": f.message + advice}) if f.code == "boards-missing" else f
            for f in whole.findings
        )


def _part(number: int, file: Path, stated: Stated, hints: Hints) -> Part:
    reading = read(file_bytes(file), replace(hints, stated=hints.stated - {"boards"} | set(stated.given()), part=True))
    if reading.ranking is None:
        raise Refusal(f"{file} cannot be read, so the files were not scored.", naming_options(reading.findings))
    return Part(number, file.name, stated.over(reading.ranking), reading.findings)
