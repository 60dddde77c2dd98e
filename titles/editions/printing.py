"""An edition's PDF as a download."""

from functools import lru_cache
from pathlib import Path

from django.conf import settings
from django.http import HttpResponse

from registry.models import Installation
from titles.editions.booklet import Booklet, draw
from titles.editions.pages import printable
from titles.editions.rows import Row
from titles.models import Edition


@lru_cache(maxsize=4)
def _drawn(booklet: Booklet, folders: tuple[Path, ...]) -> bytes:
    """Kept by all that it says, so one with a name that has been hidden since is never given out again."""
    return draw(booklet, folders)


def respelt(rows: list[Row]) -> list[str]:
    """The names that the PDF cannot give as they are written."""
    return [row.name for row in rows if printable(row.name, settings.FONT_FOLDERS) != row.name]


def pdf_download(edition: Edition, rows: list[Row], withheld: int, draft: bool = False) -> HttpResponse:
    booklet = Booklet(
        number=edition.number,
        published_on=edition.published_on,
        as_of=edition.as_of,
        year_end=edition.year_end,
        thresholds=(edition.wotp, edition.wobm, edition.wobim),
        rows=tuple(rows),
        withheld=withheld,
        address=settings.SITE_URL + edition.get_absolute_url(),
        demo=Installation.get().demo,
        draft=draft,
    )
    pdf = _drawn(booklet, tuple(settings.FONT_FOLDERS))
    name = f"official-list-{edition.number}{'-draft' if draft else ''}.pdf"
    headers = {"Content-Disposition": f'attachment; filename="{name}"', "Content-Language": settings.LANGUAGE_CODE}
    return HttpResponse(pdf, "application/pdf", headers=headers)
