"""The Celery app: `celery -A wbfpoints worker` and `celery -A wbfpoints beat` find it here."""

import os
from typing import Any

from celery import Celery, signals
from django.conf import settings

from wbfpoints import logs

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "wbfpoints.settings")


def new_app() -> Celery:
    made = Celery("wbfpoints", include=["registry.tasks"], set_as_current=False)
    made.config_from_object("django.conf:settings", namespace="CELERY")
    return made


app = new_app()
# Web threads send their wake-up calls through the default app.
app.set_default()


@signals.setup_logging.connect  # type: ignore[untyped-decorator]
def start_apart(**signal: Any) -> None:
    """Sets up a worker or a scheduler that has a process of its own. No other sends this signal."""
    if not settings.REDIS_URL:
        raise SystemExit("A separate worker or scheduler needs REDIS_URL. Without Redis, use `wbfpoints serve`.")
    # Celery closes a pool after each task, which would pull it from under the thread that renews a lease.
    settings.DATABASES["default"]["OPTIONS"].pop("pool", None)
    logs.to_standard_output("INFO")
