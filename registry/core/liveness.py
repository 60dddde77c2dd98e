"""Whether the scheduler and a worker are alive. Each leaves the time on the installation's row."""

import datetime as dt
import logging

from django.conf import settings
from django.db import Error, close_old_connections

from registry.core import clock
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


def alive(heard_at: dt.datetime | None) -> bool:
    grace = dt.timedelta(seconds=SWEEPS_OF_GRACE * settings.JOB_SWEEP_SECONDS)
    return heard_at is not None and clock.now() - heard_at <= grace


def last_heard() -> dict[str, dt.datetime | None]:
    row = Installation.get()
    return {"Worker": row.swept_at, "Scheduler": row.beat_at}


def when(moment: dt.datetime) -> str:
    return f"{spelt(moment)}, {moment:%H:%M} UTC"


def warning() -> str:
    """Empty while both are alive."""
    silences = [
        f"The {name.lower()} has " + (f"been silent since {when(heard_at)}." if heard_at else "never run.")
        for name, heard_at in last_heard().items()
        if not alive(heard_at)
    ]
    return " ".join([*silences, "Year starts and mail may wait. Tell whoever runs the site."]) if silences else ""
