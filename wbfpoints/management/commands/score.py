"""The command `wbfpoints score`."""

from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path
from typing import Any

from registry.core.refusal import Refusal
from registry.formats.reading import read
from registry.scoring.awards import left_out, score
from registry.scoring.findings import Level
from registry.scoring.points import plain
from registry.scoring.ranking import awards
from registry.scoring.scale import Rules
from wbfpoints.management.base import PlainCommand, add_file_options, file_bytes, from_options, naming_options


class Command(PlainCommand):
    help = "Check one event's file and print its awards. Needs no database."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        add_file_options(parser)

    def handle(self, *, file: Path, **options: Any) -> None:
        stated, hints = from_options(options)
        reading = read(file_bytes(file), hints)
        refusal = f"{file} was not scored."
        if reading.ranking is None:
            raise Refusal(refusal, naming_options(reading.findings))
        # The awards do not depend on which day was meant.
        found = [replace(f, level=Level.WARNING) if f.code == "date-ambiguous" else f for f in reading.findings]
        scored = score(stated.over(reading.ranking), Rules(), found=found)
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
