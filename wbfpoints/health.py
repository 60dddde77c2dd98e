"""The pages for monitors. Anyone may ask, so the answers hold only counts and ages, and asking writes nothing."""

import datetime as dt
from typing import Any

from django.conf import settings
from django.db import Error, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from registry.core import clock, disk, last_backup, liveness
from registry.mail import outbox
from registry.models import Installation


@never_cache
@require_safe
def healthz(request: HttpRequest) -> HttpResponse:
    try:
        Installation.objects.exists()
    except Error:
        connection.close()
        return HttpResponse("The database does not answer.\n", content_type="text/plain", status=503)
    return HttpResponse("ok\n", content_type="text/plain")


@never_cache
@require_safe
def deep_health(request: HttpRequest) -> HttpResponse:
    room = disk.room()
    checks = {"disk": {"ok": room.enough, "free_mb": room.free_mb, "writable": room.writable}}
    try:
        checks |= _from_the_database()
    except Error:
        connection.close()
        checks["database"] = {"ok": False}
    failing = [name for name, check in checks.items() if not check["ok"]]
    return JsonResponse({"ok": not failing, "failing": failing, "checks": checks}, status=503 if failing else 200)


def _from_the_database() -> dict[str, Any]:
    checks: dict[str, Any] = {"database": {"ok": True}}
    for process in liveness.processes():
        checks[process.name.lower()] = {"ok": process.alive, "silent_seconds": _age(process.heard_at)}
    backlog = outbox.backlog()
    checks["mail"] = {"ok": not backlog.late, "waiting": backlog.mails, "oldest_seconds": _age(backlog.since)}
    age, most = _age(last_backup.made_at()), settings.BACKUP_WARNING_HOURS * 3600
    checks["backup"] = {"ok": not most or (age is not None and abs(age) <= most), "age_seconds": age}
    return checks


def _age(moment: dt.datetime | None) -> int | None:
    return int((clock.now() - moment).total_seconds()) if moment else None
