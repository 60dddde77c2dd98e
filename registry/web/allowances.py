"""What one sender may send on a form that is open to anyone. There is no limit for all, which one could use up."""

import datetime as dt
from typing import TypeVar

from django.db.models import QuerySet

from registry.core import clock, jobs
from registry.models import Application, Query

Sent = TypeVar("Sent", Application, Query)

MOST_A_DAY = 5
_DAY = dt.timedelta(days=1)


def sent_lately(model: type[Sent], sender: str) -> QuerySet[Sent]:
    return model.objects.exclude(sender="").filter(sender=sender, received_at__gt=clock.now() - _DAY)


@jobs.planner
def forget_senders() -> None:
    for model in (Application, Query):
        old = model.objects.exclude(sender="").filter(received_at__lte=clock.now() - _DAY)
        if old.exists():
            old.update(sender="")
