from django.http import FileResponse, Http404

from registry.core import originals
from registry.models import Submission


def original_file(submission: Submission) -> FileResponse:
    """Always as a download, so that an uploaded page can never run as one of ours."""
    original = submission.original
    if original is None or original.deleted_at or not (path := originals.path_of(original.sha256)).is_file():
        raise Http404
    name = "".join(c for c in submission.file_name if c.isprintable()) or "result"
    return FileResponse(path.open("rb"), as_attachment=True, filename=name, content_type="application/octet-stream")
