"""The command `wbfpoints import_results`."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from registry.accounts.duplicates import questions
from registry.core.changes import COMMAND_LINE
from registry.models import Question
from registry.scoring.points import two_decimals
from titles.loading.checking import LoadRequest
from titles.loading.services import Loaded, import_results
from titles.standings import previews
from titles.standings.effects import Effects, watching
from wbfpoints.management.base import add_file_options, from_options, naming_options
from wbfpoints.management.database_command import LifeTitleCommand


class Command(LifeTitleCommand):
    help = "Load past results in bulk, and post them as approved and on time."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--organiser", required=True, metavar="CODE", help="created if it is new")
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
        parser.add_argument("--replace", action="store_true", help="correct events that are already posted")
        parser.add_argument("--reason", default="", help="for the action log")
        parser.add_argument("--dry-run", action="store_true", help="show whose points would change, and stop")
        parser.add_argument("--no-year-starts", action="store_true", help="load years of results undepreciated")
        parser.add_argument("--new-organiser", action="store_true", help="create it, though its players are another's")
        super().add_arguments(parser)
        add_file_options(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        request = LoadRequest(
            options["organiser"],
            options["files"],
            *from_options(options),
            replace=options["replace"],
            report=lambda about, findings: self.report(naming_options(findings), about),
            progress=self.progress,
            dry_run=options["dry_run"],
            titles=options["titles"],
            no_year_starts=options["no_year_starts"],
            new_organiser=options["new_organiser"],
        )
        loaded = self._load(request, options)
        if loaded.held:
            self.say(f"Held at the secretary's desk, which says why: {loaded.held}.")
        if loaded.new_organiser:
            created = "Would create" if options["dry_run"] else "Created"
            self.say(
                f"{created} the organiser {request.code}, in UTC, sanctioned for the dates of these events only. "
                "You can change that at the secretary's desk."
            )
        if waiting := questions().filter(answer=Question.Answer.OPEN).count():
            self.say(f"Questions of who is who that wait at the secretary's desk: {waiting}.")
        counts = (loaded.posted, loaded.corrected, loaded.skipped, loaded.held)
        self.write_csv(("posted", "corrected", "skipped", "held"), [counts])

    def _load(self, request: LoadRequest, options: dict[str, Any]) -> Loaded:
        def run() -> Loaded:
            return import_results(COMMAND_LINE, request, options["reason"])

        if request.dry_run:
            effects, loaded = previews.preview(run)
        elif request.replace:
            with watching() as effects:
                loaded = run()
            effects.look_up_names()
        else:
            return run()
        self._show(effects)
        self.warn_of_lost_titles(loaded.lost_titles, request.titles)
        if request.dry_run:
            self.say("This was a dry run. Nothing was changed.")
        return loaded

    def _show(self, effects: Effects) -> None:
        for effect in effects.leading():
            before, after = (
                f"{two_decimals(balance)} {title.letters}".strip()
                for balance, title in zip(effect.balances, effect.titles, strict=True)
            )
            self.say(f"{effects.names[effect.player_id]} (player {effect.player_id}): {before} -> {after}")
        self.say(f"Players whose standing changes: {len(effects.changed()):,}.")
