"""Whether the scheduler and a worker are alive. Each leaves the time on the installation's row."""

import datetime as dt
import logging

from django.conf import settings
from django.db import Error, close_old_connections
from django.utils.html import format_html

from registry.core import clock
from registry.desk.cells import badge
from registry.models import Installation
from registry.scoring.dates import spelt

logger = logging.getLogger(__name__)

# Long enough for a restart, or for a long job that keeps the only worker busy.
SWEEPS_OF_GRACE = 20


def note_beat() -> None:
    try:
        Installation.objects.update(beat_at=clock.now())
    except Error as fault:
        logger.warning("The scheduler cannot reach the database (%s).", type(fault).__name__)
    finally:
        close_old_connections()


def _alive(heard_at: dt.datetime | None) -> bool:
    grace = dt.timedelta(seconds=SWEEPS_OF_GRACE * settings.JOB_SWEEP_SECONDS)
    return heard_at is not None and clock.now() - heard_at <= grace


def _last_heard() -> dict[str, dt.datetime | None]:
    row = Installation.get()
    return {"Worker": row.swept_at, "Scheduler": row.beat_at}


def _when(moment: dt.datetime) -> str:
    return f"{spelt(moment)}, {moment:%H:%M} UTC"


def _state(heard_at: dt.datetime | None) -> str:
    if heard_at is None:
        return badge("failed", "Has never run")
    state = badge("done", "Running") if _alive(heard_at) else badge("failed", "Silent")
    return format_html("{} Last heard {}", state, _when(heard_at))


def background_facts() -> list[tuple[str, str]]:
    """Labels, with safe HTML."""
    return [(name, _state(heard_at)) for name, heard_at in _last_heard().items()]


def warning() -> str:
    """Empty while both are alive."""
    silences = [
        f"The {name.lower()} has " + (f"been silent since {_when(heard_at)}." if heard_at else "never run.")
        for name, heard_at in _last_heard().items()
        if not _alive(heard_at)
    ]
    return " ".join([*silences, "Year starts and mail may wait. Tell whoever runs the site."]) if silences else ""
