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
        parts.add_argument("--part-boards", type=_numbers, metavar="N,N", help="of each file, if they differ")
        parts.add_argument("--answer", action="append", default=[], metavar="QUESTION=ANSWER", help="as printed")

    def handle(self, *, files: list[Path], **options: Any) -> None:
        stated, hints = from_options(options)
        refusal = f"{files[0]} was not scored." if len(files) == 1 else "The files were not scored."
        if options["combine"]:
            ranking, findings = self._combined(files, stated, hints, options)
            stated = replace(stated, kind=None, boards=None)  # those were each part's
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
        for option in ("stages", "part_boards"):
            if options[option] and len(options[option]) != len(files):
                raise Refusal(f"--{option.replace('_', '-')} needs one number for each of the {len(files)} files.")
        boards = options["part_boards"] or [stated.boards] * len(files)
        parts = [
            _part(n, file, Stated(kind=stated.kind, boards=boards[n - 1]), hints) for n, file in enumerate(files, 1)
        ]
        method, best = options["combine"]
        plan = propose(parts, method, best, in_order=True).plan
        if options["stages"]:
            plan = replace(plan, stages=staged([part.key for part in parts], options["stages"]))
        for count, stage in enumerate(plan.stages, 1):
            within = "" if method is Method.BEST else f" ({method.removesuffix('s')} {count})"
            for key in stage:
                self.say(f"part {plan.order.index(key) + 1}{within}: {files[key - 1]}")
        answers = {key: answer for key, _, answer in (text.partition("=") for text in options["answer"])}
        ranking, findings, questions = combine(parts, plan.answered(answers))
        for asked in questions:
            if asked.answer is None:
                self.say(f"to answer: {asked.message}")
                for value, label in asked.options:
                    self.say(f"  --answer {asked.key}={value}  {label}")
        if ranking:
            if unused := answers.keys() - {asked.key for asked in questions if asked.answer}:
                raise Refusal(f"--answer {min(unused)}={answers[min(unused)]} answers none of the questions.")
            self.say(f"The parts make one event of {ranking.boards} boards.")
        return ranking, findings


def _part(number: int, file: Path, stated: Stated, hints: Hints) -> Part:
    reading = read(file_bytes(file), replace(hints, stated=hints.stated | set(stated.given()), part=True))
    if reading.ranking is None:
        raise Refusal(f"{file} cannot be read, so the files were not scored.", naming_options(reading.findings))
    return Part(number, file.name, stated.over(reading.ranking), reading.findings)
