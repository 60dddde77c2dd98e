"""`wbfpoints COMMAND`, which is also `python manage.py COMMAND`."""

import io
import os
import sys
from importlib import import_module

# These only read a file: they start sooner, and leave no data folder behind, without Django's set-up.
WITHOUT_DATABASE = ("score",)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=stream is sys.stderr)
    try:
        _run(["wbfpoints", *sys.argv[1:]])
        sys.stdout.flush()
    except KeyboardInterrupt:
        sys.exit("Interrupted.")
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Python would complain again while it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)


def _run(argv: list[str]) -> None:
    command = argv[1] if len(argv) > 1 else ""
    if command in WITHOUT_DATABASE:
        import_module(f"wbfpoints.management.commands.{command}").Command().run_from_argv(argv)
        return
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "wbfpoints.settings")
    from django.core.management import execute_from_command_line

    execute_from_command_line(argv)
