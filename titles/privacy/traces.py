"""Where else an erased name can be: free text, files, mail, and the database's own free space."""

from collections.abc import Sequence
from pathlib import Path

from django.conf import settings
from django.db import connection, models

from registry import bulk, clock, jobs, originals
from registry.changes import COMMAND_LINE, one_at_a_time
from registry.models import Action, Draft, Event, Job, Mail, Organiser, Original, Series, Submission
from registry.refusal import Refusal
from registry.scoring import packing
from registry.scoring.scrubbing import ERASED, Scrub
from titles.models import TitleGrant

# Text that people typed, or that quotes it.
FREE_TEXT: dict[type[models.Model], tuple[str, ...]] = {
    Action: ("why",),
    Submission: ("reason",),
    Event: ("reason", "move_reason"),
    Series: ("reason",),
    TitleGrant: ("reason",),
    Job: ("outcome",),
    Mail: ("body",),
}


def remove(scrub: Scrub, organisers: Sequence[Organiser], versions: list[int]) -> int:
    """Only inside a change. Files cannot be rolled back, so they are only marked here; returns how many."""
    for model, fields in FREE_TEXT.items():
        for field in fields:
            rows = model._default_manager.exclude(**{field: ""}).values_list("pk", field)
            for pk, text in [(pk, new) for pk, text in rows.iterator() if (new := scrub(text)) != text]:
                model._default_manager.filter(pk=pk).update(**{field: text})
    theirs = Submission.objects.filter(event__organiser__in=organisers)
    versions = [*versions, *_scrub_findings(scrub, theirs)]
    Draft.objects.filter(models.Q(organiser__in=organisers) | models.Q(organiser=None), submission=None).delete()
    Draft.objects.filter(organiser__in=organisers).update(file_name="")

    named = set()
    for chunk in bulk.chunks(versions):
        for pk, original, name in Submission.objects.filter(pk__in=chunk).values_list("pk", "original", "file_name"):
            named.add(original)
            Submission.objects.filter(pk=pk).update(file_name=scrub.file_name(name))
    # A bulk load's file can name them in events that were skipped as already posted.
    loaded = Original.objects.filter(
        pk__in=theirs.filter(sent_by=COMMAND_LINE.name).values("original"), deleted_at=None
    )
    named |= {file.pk for file in loaded if file.pk not in named and _names(scrub, originals.path_of(file.sha256))}
    kept = Original.objects.filter(deleted_at=None)
    return sum(kept.filter(pk__in=chunk).update(deleted_at=clock.now()) for chunk in bulk.chunks(named - {None}))


def _scrub_findings(scrub: Scrub, versions: models.QuerySet[Submission]) -> list[int]:
    fields = ("packed_findings", "packed_read_findings", "packed_changes")
    changed = {}
    for pk, findings, read, changes in versions.values_list("pk", *fields).iterator():
        new = (
            packing.pack_findings(scrub.findings(packing.unpack_findings(findings))),
            packing.pack_findings(scrub.findings(packing.unpack_findings(read))),
            packing.pack_changes(scrub.changes(packing.unpack_changes(changes))),
        )
        if new != (findings, read, changes):
            changed[pk] = dict(zip(fields, new, strict=True))
    for pk, values in changed.items():
        Submission.objects.filter(pk=pk).update(**values)
    return list(changed)


def _names(scrub: Scrub, path: Path) -> bool:
    codecs = ("utf-8", "cp1252", "utf-16-le")
    needles = {term.encode(codec, "replace").lower() for term in scrub.terms for codec in codecs}
    if not path.is_file():
        return False
    with path.open("rb") as file:
        tail = b""
        while block := file.read(1 << 20).lower():
            if any(needle in tail + block for needle in needles):
                return True
            tail = block[-1000:]
    return False


@jobs.job("erasure", locked=False)
def finish_erasure() -> str:
    """A job, so that a crash cannot leave a marked file on disk. It needs no name to do its work."""
    with one_at_a_time():
        for sha256 in Original.objects.exclude(deleted_at=None).values_list("sha256", flat=True):
            originals.path_of(sha256).unlink(missing_ok=True)
    folder = Path(settings.DATA_FOLDER)
    for copy in folder.glob("before-upgrade-*.sqlite3*"):
        copy.unlink()
    for pk in Mail.objects.filter(body__contains=ERASED).values_list("pk", flat=True):
        (Path(settings.MAIL_FOLDER or folder / "mail") / f"{pk:06}.eml").unlink(missing_ok=True)
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        bulk.execute("VACUUM")
        if bulk.fetch("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]:
            raise Refusal("The database was too busy to clear its journal.")
    return "The files are deleted, and the name is gone from the database."
