"""`wbfpoints COMMAND`, which is also `python manage.py COMMAND`."""

import gc
import io
import os
import sys
from importlib import import_module

from platformdirs import user_data_path

from wbfpoints import __version__

# These only read a file: they start sooner, and leave no data folder behind, without Django's set-up.
WITHOUT_DATABASE = ("score", "wizard_score")


def main() -> None:
    # Start-up and migrations make many objects and little garbage, so collecting often is wasted on them.
    gc.set_threshold(20_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=stream is sys.stderr)
    try:
        try:
            _run(["wbfpoints", *sys.argv[1:]])
        finally:
            _flush()
    except KeyboardInterrupt:
        sys.exit("Interrupted.")
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough.
        _drop_output()
        sys.exit(1)


def _flush() -> None:
    try:
        sys.stdout.flush()
    except BrokenPipeError:
        raise
    except OSError as fault:
        _drop_output()
        sys.exit(f"The output cannot be written: {fault.strerror}.")


def _drop_output() -> None:
    """Sends standard output nowhere, or Python would complain again while it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _run(argv: list[str]) -> None:
    command = argv[1] if len(argv) > 1 else ""
    if command == "version" or "--version" in argv:  # Django would answer with its own
        print(f"wbfpoints {__version__}")
        return
    if command in WITHOUT_DATABASE:
        import_module(f"wbfpoints.management.commands.{command}").Command().run_from_argv(argv)
        return
    if command == "serve" and "--demo" in argv:
        keep_demo_apart()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "wbfpoints.settings")
    from django.core.management import execute_from_command_line

    if command in ("", "help", "-h", "--help") and len(argv) <= 2:
        print(_overview())
    else:
        execute_from_command_line(argv)


def keep_demo_apart() -> None:
    """Gives the demo its own data folder and none of the real site's servers, unless a data folder is named."""
    if not os.environ.get("WBFPOINTS_DATA"):
        os.environ["WBFPOINTS_DATA"] = str(user_data_path("wbfpoints-demo"))
        for name in ("DATABASE_URL", "REDIS_URL", "EMAIL_URL", "WBFPOINTS_UPLOADS", "WBFPOINTS_URL"):
            os.environ.pop(name, None)


def _overview() -> str:
    """The list of our own commands. Django's commands work too, but would bury them."""
    import django
    from django.core.management import get_commands, load_command_class

    django.setup()
    names = sorted(name for name, app in get_commands().items() if app == "wbfpoints")
    lines = [f"  {name:<17}{load_command_class('wbfpoints', name).help}" for name in names]
    return "\n".join(["usage: wbfpoints COMMAND [--help]", "", *lines])
