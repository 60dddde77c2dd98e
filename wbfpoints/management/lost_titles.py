"""The options of every command that can take a life title, and what it says afterwards."""

from argparse import ArgumentParser
from collections.abc import Callable, Sequence
from typing import Any

from titles.standings.effects import LostTitle
from titles.standings.life_titles import Choice, in_words


def add_title_options(parser: ArgumentParser) -> None:
    either = parser.add_mutually_exclusive_group()
    either.add_argument("--take-titles", action="store_true", help="take away any life title that loses its basis")
    either.add_argument("--keep-titles", action="store_true", help="keep any such title by a grant")


def title_choice(options: dict[str, Any]) -> Choice:
    return Choice.KEEP if options["keep_titles"] else Choice.TAKE if options["take_titles"] else Choice.NOT_MADE


def warn_of_lost_titles(lost: Sequence[LostTitle], choice: Choice, say: Callable[[str], None]) -> None:
    outcome = {Choice.KEEP: " It is kept by a grant.", Choice.TAKE: " It is taken away."}.get(choice, "")
    for title in in_words(lost):
        say(f"warning: {title}, loses its basis.{outcome}")
