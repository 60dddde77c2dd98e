"""Whether the scheduler and a worker are alive. Each leaves the time on the installation's row."""

import datetime as dt
import logging
from dataclasses import dataclass

from django.conf import settings
from django.db import Error, close_old_connections

from registry.core import clock, disk
from registry.models import Installation
from registry.scoring.dates import spelt

logger = logging.getLogger(__name__)

# Long enough for a restart, or for a long job that keeps the only worker busy.
SWEEPS_OF_GRACE = 20
_CLOCKS_MAY_DIFFER_BY = dt.timedelta(minutes=1)

# A time that was once seen to lie ahead must not pass for recent when the clock comes round to it.
_seen_ahead: dict[str, dt.datetime] = {}


@dataclass(frozen=True)
class Process:
    """The worker or the scheduler, and when it was last heard."""

    name: str
    heard_at: dt.datetime | None
    alive: bool
    ahead: bool = False  # it was last heard before the clock was set back


def note_beat() -> None:
    """Notes that the scheduler is alive. It must go on even if the database is down."""
    try:
        Installation.objects.update(beat_at=clock.now())
    except Error as fault:
        cause = trouble.value if (trouble := disk.trouble(fault)) else type(fault).__name__
        logger.warning("The scheduler cannot write to the database: %s", cause)
    finally:
        close_old_connections()


def _process(name: str, heard_at: dt.datetime | None) -> Process:
    if heard_at and (heard_at - clock.now() > _CLOCKS_MAY_DIFFER_BY or _seen_ahead.get(name) == heard_at):
        _seen_ahead[name] = heard_at
        return Process(name, heard_at, alive=False, ahead=True)
    _seen_ahead.pop(name, None)
    grace = dt.timedelta(seconds=SWEEPS_OF_GRACE * settings.JOB_SWEEP_SECONDS)
    return Process(name, heard_at, alive=heard_at is not None and clock.now() - heard_at <= grace)


def processes(row: Installation | None = None) -> list[Process]:
    row = row or Installation.get()
    return [_process("Worker", row.swept_at), _process("Scheduler", row.beat_at)]


def when(moment: dt.datetime) -> str:
    return f"{spelt(moment)}, {moment:%H:%M} UTC"


def _silence(process: Process) -> str:
    if process.heard_at is None:
        return "never run"
    return f"been silent since {'the clock was set back' if process.ahead else when(process.heard_at)}"


def warning(row: Installation | None = None) -> str:
    """The home page's sentence about whichever is silent. Empty while both are alive."""
    silences = [
        f"The {process.name.lower()} has {_silence(process)}." for process in processes(row) if not process.alive
    ]
    return " ".join([*silences, "Year starts and mail may wait. Tell whoever runs the site."]) if silences else ""
