"""A desk list as a spreadsheet, with its search and filters.

A job makes a long list's file. That is only for whoever asked, until a day has passed or anyone is erased.
"""

import datetime as dt
import html
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any
from uuid import UUID, uuid4

from django.conf import settings
from django.contrib.admin.utils import label_for_field, lookup_field
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, QueryDict
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.safestring import SafeString
from django.utils.text import capfirst, slugify

from registry.core import bulk, jobs, progress
from registry.core.changes import Actor, change, log
from registry.desk.cells import page_of, show_in_menu
from registry.models import Job
from registry.web.access import require
from registry.web.downloads import written_out
from registry.web.spreadsheets import OutputSheet, Rows, csv_blocks, csv_download, write_workbook, xlsx_download

KIND = "export"
MOST_AT_ONCE = 10_000

# Enough for our own cells, in which a user's text is escaped, and far quicker than a parser.
_TAG = re.compile(r"<[^>]*>")
# Few, because prefetched rows refer to each other, and those that outlive one garbage collection wait for ten more.
_ROWS_AT_ONCE = 250


def export(request: HttpRequest, page: Any, found: QuerySet[Any], ending: str) -> HttpResponseBase:
    """The list as a csv or xlsx download, or the page of the job that makes a long one.

    A long CSV file is sent as it is made, so a proxy does not give up on its GET. A short one is sent with its size,
    without which Caddy would hide that it broke off.
    """
    long = found.order_by().values("pk")[: MOST_AT_ONCE + 1].count() > MOST_AT_ONCE
    if long and request.method == "POST":
        return redirect("admin:export", ask(Actor.of(request.user), page, request.GET.urlencode(), ending).key)
    download = csv_download if ending == "csv" else xlsx_download
    response = download(_file_name(page), _header(page), page.exported_rows(found))
    return response if long else written_out(response)


def _file_name(page: Any) -> str:
    return str(slugify(page.opts.verbose_name_plural))


def _columns(page: Any) -> list[str]:
    return [*page.list_display, *page.exported_too]


def _header(page: Any) -> list[str]:
    return [capfirst(str(label_for_field(name, page.model, page))) for name in _columns(page)]


def cells_as_listed(page: Any, found: QuerySet[Any]) -> Rows:
    for rows in bulk.chunks(found.iterator(_ROWS_AT_ONCE), _ROWS_AT_ONCE):
        page.as_shown(rows)
        yield from (list(_cells(page, row)) for row in rows)


def _cells(page: Any, row: Any) -> Iterator[object]:
    for name in _columns(page):
        field, _, value = lookup_field(name, row, page)
        if field is not None and getattr(field, "choices", None):
            value = getattr(row, f"get_{name}_display")()
        if isinstance(value, SafeString):
            value = " ".join(html.unescape(_TAG.sub("", value)).split())
        if isinstance(value, bool):
            value = "Yes" if value else "No"
        yield value if value is None or isinstance(value, int | dt.date | Decimal) else str(value)


def _unlapsed() -> QuerySet[Job]:
    return jobs.with_private().filter(kind=KIND)


def _folder() -> Path:
    """The exports' folder, among the uploads: the site and its workers may share nothing else. No backup holds it."""
    return Path(settings.UPLOADS_FOLDER) / "exports"


def _file(job: Job) -> Path:
    return _folder() / f"{job.key}.done"


def asked_for(user: Any, page: Any) -> Iterable[Job]:
    """The user's latest exports of this list that have not lapsed."""
    return _unlapsed().filter(arguments__user=user.pk, arguments__model=page.opts.label_lower).order_by("-pk")[:5]


@change
def ask(actor: Actor, page: Any, search: str, ending: str) -> Job:
    """Enqueues the export of a list. A second click gets the job that the first one made."""
    assert actor.user
    private = {"search": search}  # it may name someone
    for job in asked_for(actor.user, page):
        if job.unfinished and job.private == private and job.arguments["form"] == ending:
            return job
    what = f"“{page.list_title}” to {ending.upper()}"
    log(actor, "list.exported", None, f"Asked for an export of {what}")
    about = {"user": actor.user.pk, "model": page.opts.label_lower, "form": ending}
    return jobs.enqueue(KIND, str(uuid4()), f"Export {what}", private=private, **about)


@jobs.job(KIND, attempts=3, locked=False, bind=True)
def make_file(job: Job) -> str:
    if job.private is None:
        return "Its search was no longer kept, so no file was made."
    page = page_of(job.arguments["model"])
    request = HttpRequest()  # the admin applies a list's search and filters only from one of these
    request.GET, request.user = QueryDict(job.private["search"]), User.objects.get(pk=job.arguments["user"])
    found = page.get_changelist_instance(request).queryset
    rows = progress.counting(page.exported_rows(found), found.count(), "Writing the rows")
    _folder().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f"{job.key}.", dir=_folder(), ignore_cleanup_errors=True) as scratch:
        partial = Path(scratch) / "partial"
        with partial.open("wb") as file:
            if job.arguments["form"] == "csv":
                file.writelines(block.encode() for block in csv_blocks(_header(page), rows))
            else:
                write_workbook(file, [OutputSheet(None, _header(page), rows)], scratch)
        partial.replace(_file(job))
    delete_lapsed()
    return "The file was made. It is kept for a day at most."


def forget_all() -> None:
    """Makes every export lapse. After an erasure, any may name the person."""
    jobs.forget(_unlapsed(), "Someone was erased, and it may have named them.")


@jobs.planner
def delete_lapsed() -> None:
    """Deletes the files of exports that are no longer kept, with whatever a killed worker left of them."""
    for path in list(_folder().glob("*")):
        if _unlapsed().filter(key=path.stem).exists():
            continue
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)  # its job may be deleting it too
        else:
            path.unlink(missing_ok=True)


def _own(request: HttpRequest, key: UUID) -> tuple[Job, Any]:
    job = get_object_or_404(Job, kind=KIND, key=str(key))
    page = page_of(job.arguments["model"])
    require(request, page.sees)
    if job.arguments["user"] != request.user.pk:
        raise Http404
    return job, page


def _ready(job: Job) -> bool:
    return job.private is not None and _file(job).exists()


def follow(request: HttpRequest, key: UUID) -> HttpResponse:
    job, page = _own(request, key)
    if request.method == "POST":
        jobs.call_off(job)
        return redirect("admin:export", key)
    show_in_menu(request, page.list_url())
    context = {"title": job.title, "job": job, "ready": _ready(job), "step": progress.latest(job.pk)}
    return render(request, "desk/export.html", page.context(request) | context)


def download(request: HttpRequest, key: UUID) -> HttpResponseBase:
    job, page = _own(request, key)
    if not _ready(job):
        return redirect("admin:export", key)
    name = f"{_file_name(page)}.{job.arguments['form']}"
    return FileResponse(_file(job).open("rb"), as_attachment=True, filename=name)
