"""A long list is exported by a job. Its file is only for whoever asked, until a day has passed or anyone is erased."""

import datetime as dt
import shutil
import tempfile
from pathlib import Path
from typing import Any
from uuid import UUID, uuid4

from django.apps import apps
from django.conf import settings
from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render

from registry.core import clock, jobs
from registry.core.changes import Actor, change, log, one_at_a_time
from registry.desk.exports import file_name, table_of
from registry.models import Action, Job
from registry.web.access import require
from registry.web.spreadsheets import Sheet, csv_blocks, write_workbook

MOST_AT_ONCE = 10_000
KEPT_FOR = dt.timedelta(days=1)
_KIND, _ERASURES = "export", ("player.erased", "request.erased")
_UNFINISHED = (Job.Status.WAITING, Job.Status.RUNNING)


def _folder() -> Path:
    """With the uploads, since the site and its workers may share nothing else. No backup holds it."""
    return Path(settings.UPLOADS_FOLDER) / "exports"


def _search(key: str) -> Path:
    """Not among the job's arguments, which are kept for ever: a search may name someone."""
    return _folder() / f"{key}.search"


def _file(key: str) -> Path:
    return _folder() / f"{key}.done"


def _page(model: str) -> Any:
    return admin.site.get_model_admin(apps.get_model(model))


def _lapsed(export: Job) -> bool:
    erased = Action.objects.filter(pk__gt=export.arguments["action"], verb__in=_ERASURES)
    return export.created_at <= clock.now() - KEPT_FOR or erased.exists()


def is_long(found: QuerySet[Any]) -> bool:
    return found.order_by().values("pk")[: MOST_AT_ONCE + 1].count() > MOST_AT_ONCE


def asked_for(user: Any, page: Any) -> list[Job]:
    """Their exports of this list that have not lapsed, newest first."""
    theirs = Job.objects.filter(kind=_KIND, arguments__user=user.pk, arguments__model=page.opts.label_lower)
    return [export for export in theirs.order_by("-pk")[:5] if _search(export.key).exists() and not _lapsed(export)]


@change
def ask(actor: Actor, page: Any, search: str, form: str) -> Job:
    """A second click gets the job that the first one made."""
    assert actor.user
    for export in asked_for(actor.user, page):
        same = export.arguments["form"] == form and _search(export.key).read_text() == search
        if same and export.status in _UNFINISHED:
            return export
    key, what = str(uuid4()), f"“{page.list_title}” to {form.upper()}"
    action = log(actor, "list.exported", None, f"Asked for an export of {what}")
    _folder().mkdir(parents=True, exist_ok=True)
    _search(key).write_text(search)
    about = {"user": actor.user.pk, "model": page.opts.label_lower, "form": form, "action": action.pk}
    return jobs.enqueue(_KIND, key, f"Export {what}", name=key, **about)


@jobs.job(_KIND, attempts=3, locked=False, leases=10)
def make(name: str, user: int, model: str, form: str, action: int) -> str:
    export, page = Job.objects.get(kind=_KIND, key=name), _page(model)
    if _lapsed(export) or not _search(name).exists():
        return "It lapsed before it was made."
    request = HttpRequest()
    request.GET, request.user = QueryDict(_search(name).read_text()), User.objects.get(pk=user)
    header, rows = table_of(page, page.get_changelist_instance(request).queryset)
    with tempfile.TemporaryDirectory(prefix=f"{name}.", dir=_folder()) as scratch:
        partial = Path(scratch) / "partial"
        with partial.open("wb") as file:
            if form == "csv":
                file.writelines(block.encode() for block in csv_blocks(header, rows))
            else:
                write_workbook(file, [Sheet(None, header, rows)], scratch)
        partial.replace(_file(name))
    delete_lapsed()
    return "The file was made. It is kept for a day at most."


@jobs.planner
def delete_lapsed() -> None:
    """Also what a killed worker left. Each name begins with its job's key."""
    for path in list(_folder().glob("*")):
        export = Job.objects.filter(kind=_KIND, key=path.stem).first()
        if export is None:
            with one_at_a_time():  # its job may be about to be committed
                export = Job.objects.filter(kind=_KIND, key=path.stem).first()
        if export and not _lapsed(export):
            continue
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)  # its job may be deleting it too
        else:
            path.unlink(missing_ok=True)


def _own(request: HttpRequest, key: UUID) -> tuple[Job, Any]:
    export = get_object_or_404(Job, kind=_KIND, key=str(key))
    page = _page(export.arguments["model"])
    require(request, page.sees)
    if export.arguments["user"] != request.user.pk:
        raise Http404
    return export, page


def _state(export: Job) -> str:
    if _lapsed(export) or not _search(export.key).exists():
        return "lapsed"
    if _file(export.key).exists():
        return "ready"
    return "unfinished" if export.status in _UNFINISHED else "failed"


def show(request: HttpRequest, key: UUID) -> HttpResponse:
    export, page = _own(request, key)
    context = {"title": export.title, "export": export, "state": (state := _state(export))}
    response = render(request, "desk/export.html", page.context(request) | context)
    if state == "unfinished":
        response["Refresh"] = 3
    return response


def download(request: HttpRequest, key: UUID) -> FileResponse | HttpResponse:
    export, page = _own(request, key)
    if _state(export) != "ready":
        return redirect("admin:export", key)
    name = f"{file_name(page)}.{export.arguments['form']}"
    return FileResponse(_file(export.key).open("rb"), as_attachment=True, filename=name)
