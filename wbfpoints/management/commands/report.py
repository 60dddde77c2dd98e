"""The command `wbfpoints report`."""

from argparse import ArgumentParser
from typing import Any

from registry.core import bulk
from registry.models import Organiser
from registry.scoring.points import plain
from titles.reports.figures import Figures, count
from titles.reports.spans import Span
from titles.results.corrections import check_span
from wbfpoints.management.base import add_span_options
from wbfpoints.management.database_command import DatabaseCommand


class Command(DatabaseCommand):
    help = "Print the figures of the posted events that end in a span: for each organiser, then for the whole."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_span_options(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        span = Span(options["first_day"], options["last_day"])
        check_span(*span)
        with bulk.snapshot():
            counted = count(span)
        codes = dict(Organiser.objects.values_list("pk", "code"))
        lines = [*sorted((codes[pk], figures) for pk, figures in counted.organisers.items()), ("", counted.whole)]
        rows = ((code, *figures[:3], plain(figures.points)) for code, figures in lines)
        self.write_csv(("organiser", *Figures._fields), rows)
