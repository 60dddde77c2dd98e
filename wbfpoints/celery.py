"""The Celery app: `celery -A wbfpoints worker` and `celery -A wbfpoints beat` find it here."""

import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "wbfpoints.settings")
app = Celery("wbfpoints", include=["registry.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
# Web threads send their wake-up calls through the default app.
app.set_default()
