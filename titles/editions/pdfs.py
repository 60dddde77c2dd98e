"""An edition's PDF. A job stores it, and a reader who comes sooner has it drawn.

A file is named by a digest of all that decides it, such as who is left out. So one that is outdated is never found,
whatever changed and however late it is deleted. Files are written and deleted under the lock of changes.
"""

import datetime as dt
import os
from collections.abc import Sequence
from pathlib import Path
from uuid import uuid4

from django.conf import settings
from django.db.models import Q

from registry.core import bulk, clock, jobs
from registry.core.changes import one_at_a_time
from registry.models import Installation, Job
from registry.models.log import logged_about
from registry.scoring.packing import digest
from titles.certificate.letterhead import letterhead_of
from titles.editions.holders import TitleHolder, holders_in
from titles.models import Edition

KIND = "edition-pdf"
# Of each edition, so that a player who hides and shows themselves over and over cannot keep the worker busy.
JOBS_AN_HOUR = 3


def drawn(edition: Edition, holders: Sequence[TitleHolder], withheld: int, draft: bool = False) -> bytes:
    # Imported only now, or the PDF libraries would slow the start of every command and server.
    from titles.editions.booklet import Booklet, draw

    booklet = Booklet(
        number=edition.number,
        published_on=edition.published_on,
        as_of=edition.as_of,
        year_end=edition.year_end,
        thresholds=(edition.wotp, edition.wobm, edition.wobim),
        holders=tuple(holders),
        withheld=withheld,
        address=settings.SITE_URL + edition.get_absolute_url(),
        demo=Installation.get().demo,
        draft=draft,
        owner=letterhead_of(edition),
    )
    return draw(booklet, tuple(settings.FONT_FOLDERS))


def drawn_now(edition: Edition) -> bytes:
    """The public PDF. Drawing takes seconds, so it is done again without anyone who was hidden meanwhile."""
    holders, in_all = holders_in(edition.lines.public()), edition.lines.holders().count()
    while True:
        pdf = drawn(edition, holders, in_all - sum(1 for row in holders if row.title))
        shown = set(edition.lines.public().values_list("player", flat=True))
        if shown.issuperset(row.player for row in holders):
            return pdf
        holders = [row for row in holders if row.player in shown]


def _folder() -> Path:
    """It is among the uploads, since the site and its workers may share nothing else. No backup holds it."""
    return Path(settings.UPLOADS_FOLDER) / "editions"


def _path(edition: Edition) -> Path:
    """Where the PDF is, if it has been made as it should be now. Of all that it says, only who is left out changes."""
    left_out = list(edition.lines.withheld().values_list("position", flat=True))
    # After a restore, the same number can be published again.
    published_at = logged_about(edition).values_list("at", flat=True).order_by("pk").first()
    fonts = sorted(path.name for folder in settings.FONT_FOLDERS for path in Path(folder).rglob("*"))
    site = (settings.SITE_URL, Installation.get().demo, settings.VERSION, fonts)
    return _folder() / f"{edition.number}-{digest(published_at, left_out, site)}.pdf"


def stored(edition: Edition) -> bytes | None:
    try:
        return _path(edition).read_bytes()
    except FileNotFoundError:
        return None


def enqueue(edition: Edition) -> None:
    title = f"Make the PDF of edition {edition.number}"
    jobs.enqueue(KIND, f"{edition.number}:{uuid4().hex}", title, number=edition.number)


@jobs.job(KIND, attempts=3, locked=False)
def make_file(number: int) -> str:
    edition = Edition.objects.get(number=number)
    with bulk.snapshot():
        path, holders, withheld = _path(edition), holders_in(edition.lines.public()), edition.withheld()
    if path.exists():
        return "The PDF had been made already."
    pdf = drawn(edition, holders, withheld)
    with one_at_a_time():
        if path != _path(edition):
            return "Someone in it was hidden or shown meanwhile, so it will be made again."
        _folder().mkdir(parents=True, exist_ok=True)
        with (partial := path.with_suffix(".partial")).open("wb") as file:
            file.write(pdf)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    return "The PDF was made."


def _outdated() -> set[Path]:
    found = set(_folder().glob("*"))
    return found and found - set(map(_path, Edition.objects.all()))


@jobs.planner
def delete_outdated() -> None:
    if _outdated():
        with one_at_a_time():
            for path in _outdated():
                path.unlink(missing_ok=True)


@jobs.planner
def make_missing() -> None:
    """Enqueues the newest edition that lacks its PDF: one at a time, so that other jobs run in between."""
    ours = Job.objects.filter(kind=KIND)
    if ours.filter(status__in=Job.UNFINISHED).exists():
        return
    lately = Q(created_at__gt=clock.now() - dt.timedelta(hours=1))
    for edition in Edition.objects.all():
        made = list(ours.filter(lately | Q(status=Job.Status.FAILED), arguments__number=edition.number))
        failed = any(job.status == Job.Status.FAILED for job in made)  # it waits at the desk to be tried again
        if len(made) < JOBS_AN_HOUR and not failed and not _path(edition).exists():
            enqueue(edition)
            return
