"""The desk's list of editions, and the page that shows the next one's draft and publishes it."""

import datetime as dt
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.html import format_html

from registry.core import clock
from registry.desk.acts import Act, ActPage, NoteForm
from registry.desk.pages import Page
from registry.desk.site import HomeItem, Notice
from registry.models import Installation, Submission
from registry.models.people import Power
from registry.scoring.countries import COUNTRIES
from registry.scoring.dates import last_day_on_time, spelt
from registry.web.access import require
from registry.web.fields import DayField
from titles.editions import services
from titles.editions.holders import DAY, by_move, by_title, differences
from titles.editions.pdfs import drawn
from titles.editions.services import EditionDraft
from titles.editions.views import pdf_download
from titles.models import Edition

_MOVED_SHOWN = 200


def _chosen(given: Any) -> dt.date | None:
    """The year start that a link or the form names. An empty one means today, and none, the one that is offered."""
    if "year_start" not in given:
        return services.awaiting_edition()
    try:
        chosen: dt.date | None = DayField(required=False).clean(given["year_start"])
    except forms.ValidationError:
        raise Http404 from None
    return chosen


class PublishForm(NoteForm):
    year_start = DayField(required=False, widget=forms.HiddenInput)
    seen = forms.CharField(widget=forms.HiddenInput, required=False)


def _cautions(draft: EditionDraft) -> Iterator[str]:
    # Imported only now, or the PDF libraries would slow the start of every command and server.
    from titles.editions.booklet import printable

    as_of = draft.edition.as_of
    if waiting := Submission.objects.filter(status=Submission.Status.WAITING, end_date__lte=as_of).count():
        yield f"Results up to {spelt(as_of)} that still wait for approval, and so are not counted: {waiting:,}."
    if draft.edition.year_end and last_day_on_time(as_of) >= clock.today():
        yield f"Organisers have until {spelt(last_day_on_time(as_of))} to send the year's last results."
    if Installation.get().differences:
        yield (
            "The latest check found standings that differ from the ledger. Rebuild them first, under Settings and "
            "backups."
        )
    if draft.withheld:
        yield f"Holders who are hidden or erased: {draft.withheld:,}. A hidden one appears in it if shown again."
    names = [row.name for row in draft.public if printable(row.name, settings.FONT_FOLDERS) != row.name]
    if names:
        yield (
            f"Names that no installed font can print, and that the PDF gives in Latin letters: {len(names):,}, "
            f"such as {names[0]}."
        )


@dataclass(frozen=True, kw_only=True)
class PublishAct(Act):
    """Shows the next edition's draft, and publishes it."""

    def show(self, request: HttpRequest, page: ActPage, subject: Any, **more: Any) -> HttpResponse:
        form = more["form"]
        year_start = _chosen(request.POST if form.is_bound else request.GET)
        draft = services.draft(year_start)
        shown = {"year_start": year_start.isoformat() if year_start else "", "seen": draft.fingerprint}
        # The form always stands for the draft that is on the page with it.
        form.initial |= shown
        form.data = {**form.data.dict(), **shown} if form.is_bound else form.data
        holders = [row for row in draft.public if row.title]
        more |= {
            "draft": draft,
            "year_start": shown["year_start"],
            "choices": [(day.isoformat(), day - DAY) for day in services.open_year_starts()],
            "cautions": list(_cautions(draft)),
            "titles": [(title, len(rows)) for title, rows in by_title(holders).items()],
            "moves": [(move, len(rows), rows[:_MOVED_SHOWN]) for move, rows in by_move(draft.public).items()],
            "holders": Paginator(holders, 100).get_page(request.GET.get("page")),
        }
        return super().show(request, page, subject, **more)


class EditionPage(Page[Edition]):
    help = "secretary/editions"
    list_title = "Official list"
    section = "Publishing"
    order = 1
    about = "An edition is the official list as published. It never changes, but a hidden or erased player leaves it."
    list_display = ("edition", "as_of", "published_on")
    sortable_by = ()
    detail_template = "desk/edition.html"
    list_acts = [
        PublishAct(
            slug="publish",
            label="Publish an edition",
            service=services.publish_edition,
            form=PublishForm,
            template="desk/publish_edition.html",
            done="{result} is published.",
            tone="primary",
        )
    ]

    def routes(self) -> list[tuple[str, Callable[..., Any], str]]:
        return [*super().routes(), ("draft.pdf", self.draft_view, "draft")]

    def draft_view(self, request: HttpRequest) -> HttpResponse:
        require(request, Power.GOVERN)
        draft = services.draft(_chosen(request.GET))
        return pdf_download(draft.edition, drawn(draft.edition, draft.public, draft.withheld, draft=True), draft=True)

    @admin.display(description="Edition")
    def edition(self, row: Edition) -> str:
        return str(row)

    def facts(self, row: Edition) -> Iterator[tuple[str, object]]:
        yield "The list as it stood", f"{'At the end of the year, on' if row.year_end else 'On'} {spelt(row.as_of)}"
        yield from (("Published", spelt(row.published_on)), ("Holders", f"{row.lines.holders().public().count():,}"))
        yield "Hidden or erased", row.withheld() or None
        yield "Public page", format_html('<a href="{}">{}</a>', row.get_absolute_url(), row)

    def details(self, request: HttpRequest, row: Edition) -> dict[str, Any]:
        counts = Counter(row.lines.holders().public().exclude(country="").values_list("country", flat=True))
        countries = sorted((COUNTRIES.get(code, code), code, count) for code, count in counts.items())
        return {"countries": countries, "differing": len(differences(row.number, None))}

    def on_home(self) -> Iterator[HomeItem]:
        if day := services.awaiting_edition():
            text = f"A year ended on {spelt(day - DAY)}, and its official list is not published yet."
            yield Notice(text, "Look at the next edition", self.act_url("publish"), in_digest=False, level="info")
