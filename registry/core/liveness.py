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
class Pulse:
    name: str
    heard_at: dt.datetime | None
    alive: bool
    ahead: bool = False  # it was last heard before the clock was set back


def note_beat() -> None:
    try:
        Installation.objects.update(beat_at=clock.now())
    except Error as fault:
        cause = trouble.value if (trouble := disk.trouble(fault)) else type(fault).__name__
        logger.warning("The scheduler cannot write to the database: %s", cause)
    finally:
        close_old_connections()


def _pulse(name: str, heard_at: dt.datetime | None) -> Pulse:
    if heard_at and (heard_at - clock.now() > _CLOCKS_MAY_DIFFER_BY or _seen_ahead.get(name) == heard_at):
        _seen_ahead[name] = heard_at
        return Pulse(name, heard_at, alive=False, ahead=True)
    _seen_ahead.pop(name, None)
    grace = dt.timedelta(seconds=SWEEPS_OF_GRACE * settings.JOB_SWEEP_SECONDS)
    return Pulse(name, heard_at, alive=heard_at is not None and clock.now() - heard_at <= grace)


def pulses(row: Installation | None = None) -> list[Pulse]:
    row = row or Installation.get()
    return [_pulse("Worker", row.swept_at), _pulse("Scheduler", row.beat_at)]


def when(moment: dt.datetime) -> str:
    return f"{spelt(moment)}, {moment:%H:%M} UTC"


def _silence(pulse: Pulse) -> str:
    if pulse.heard_at is None:
        return "never run"
    return f"been silent since {'the clock was set back' if pulse.ahead else when(pulse.heard_at)}"


def warning(row: Installation | None = None) -> str:
    """Empty while both are alive."""
    silences = [f"The {pulse.name.lower()} has {_silence(pulse)}." for pulse in pulses(row) if not pulse.alive]
    return " ".join([*silences, "Year starts and mail may wait. Tell whoever runs the site."]) if silences else ""
