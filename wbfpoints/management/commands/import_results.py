from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from registry.core.changes import COMMAND_LINE
from registry.core.refusal import Refusal
from registry.models import Question
from registry.scoring.points import two_decimals
from titles.loading.batches import Request
from titles.loading.loading import Loaded, import_results
from titles.services import previews
from titles.standings.effects import Effects, watching
from wbfpoints.management.database_command import DatabaseCommand
from wbfpoints.management.files import add_file_options, from_options, naming_options
from wbfpoints.management.lost_titles import warn_of_lost_titles


class Command(DatabaseCommand):
    help = "Load past results in bulk, and post them as approved and on time."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--organiser", required=True, metavar="CODE", help="created if it is new")
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
        parser.add_argument("--replace", action="store_true", help="correct events that are already posted")
        parser.add_argument("--reason", default="", help="for the action log")
        parser.add_argument("--dry-run", action="store_true", help="show whose points would change, and stop")
        parser.add_argument("--keep-titles", action="store_true", help="grant any life title that loses its basis")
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
        loaded = self._load(request, options)
        if loaded.held:
            self.say(f"Held at the secretary's desk, for the warnings above: {loaded.held}.")
        if loaded.new_organiser:
            created = "Would create" if options["dry_run"] else "Created"
            self.say(
                f"{created} the organiser {request.code}, in UTC, sanctioned for the dates of these events only. "
                "You can change that at the secretary's desk."
            )
        if questions := Question.objects.filter(answer=Question.Answer.OPEN).count():
            self.say(f"Questions of who is who that wait at the secretary's desk: {questions}.")
        self.write_csv(("posted", "corrected", "skipped"), [(loaded.posted, loaded.corrected, loaded.skipped)])

    def _load(self, request: Request, options: dict[str, Any]) -> Loaded:
        def run() -> Loaded:
            return import_results(COMMAND_LINE, request, options["reason"])

        if options["dry_run"]:
            request.keep_files = False
            effects, loaded = previews.preview(run)
            self._show(effects)
            warn_of_lost_titles(effects.lost_life_titles(), self.say)
            self.say("This was a dry run. Nothing was changed.")
            return loaded
        if not request.replace:
            return run()
        request.keep_titles = options["keep_titles"]
        try:
            with watching() as effects:
                loaded = run()
        except (Refusal, KeyboardInterrupt):
            # Earlier batches stay posted, and a second run skips them, so it would not see these titles.
            warn_of_lost_titles(effects.lost_life_titles(), self.say)
            raise
        effects.look_up_names()
        self._show(effects)
        warn_of_lost_titles(effects.lost_life_titles(), self.say)
        warn_of_lost_titles(loaded.kept_titles, self.say, kept=True)
        return loaded

    def _show(self, effects: Effects) -> None:
        for effect in effects.leading():
            before, after = (
                f"{two_decimals(balance)} {title.letters}".strip()
                for balance, title in zip(effect.balances, effect.titles, strict=True)
            )
            self.say(f"{effects.names[effect.player_id]} (player {effect.player_id}): {before} -> {after}")
        self.say(f"Players whose standing changes: {len(effects.changed()):,}.")
