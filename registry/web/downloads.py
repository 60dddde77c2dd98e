"""Files to download: a result's original, and public lists, which are made one at a time so that pages stay quick."""

import tempfile
import threading
from functools import wraps
from pathlib import Path
from typing import Any

from django.conf import settings
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.utils.translation import gettext as _

from registry.core import originals
from registry.models import EventPart, Submission
from registry.web.access import View

WAIT_SECONDS = 60
_places = threading.BoundedSemaphore(settings.MOST_DOWNLOADS)
_making = threading.Lock()


def original_path(submission: Submission | EventPart) -> Path | None:
    """Where the uploaded file is; None unless we still have it."""
    original = submission.original
    path = original and not original.deleted_at and originals.path_of(original.sha256)
    return path if path and path.is_file() else None


def original_file(submission: Submission | EventPart) -> FileResponse:
    """A result's uploaded file. Always as a download, so that an uploaded page can never run as one of ours."""
    if (path := original_path(submission)) is None:
        raise Http404
    name = "".join(c for c in submission.file_name if c.isprintable()) or "result"
    return FileResponse(path.open("rb"), as_attachment=True, filename=name, content_type="application/octet-stream")


def queued(view: View) -> View:
    """Makes public downloads one at a time. A few wait for the one that is being made, and the rest get 429."""

    @wraps(view)
    def wait_and_make(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if not _places.acquire(blocking=False):
            return _too_many()
        try:
            if not _making.acquire(timeout=WAIT_SECONDS):
                return _too_many()
            try:
                return written_out(view(request, *args, **kwargs))
            finally:
                _making.release()
        finally:
            _places.release()

    return wait_and_make


def written_out(response: HttpResponseBase) -> HttpResponseBase:
    """The response as a whole file, so that a slow reader keeps nobody waiting, and one that breaks off shows."""
    if isinstance(response, FileResponse) or not isinstance(response, StreamingHttpResponse):
        return response
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the response closes it
    file.writelines(response)
    file.seek(0)
    whole = FileResponse(file, content_type=response["Content-Type"])
    whole["Content-Disposition"] = response["Content-Disposition"]
    return whole


def _too_many() -> HttpResponse:
    busy = _("We are busy making other files. Try again in a minute.")
    return HttpResponse(busy, "text/plain; charset=utf-8", status=429, headers={"Retry-After": "60"})
