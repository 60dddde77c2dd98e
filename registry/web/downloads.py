from pathlib import Path

from django.http import FileResponse, Http404

from registry.core import originals
from registry.models import Submission


def original_path(submission: Submission) -> Path | None:
    """None unless we still have the file."""
    original = submission.original
    kept = original and not original.deleted_at and originals.path_of(original.sha256)
    return kept if kept and kept.is_file() else None


def original_file(submission: Submission) -> FileResponse:
    """Always as a download, so that an uploaded page can never run as one of ours."""
    if (path := original_path(submission)) is None:
        raise Http404
    name = "".join(c for c in submission.file_name if c.isprintable()) or "result"
    return FileResponse(path.open("rb"), as_attachment=True, filename=name, content_type="application/octet-stream")
