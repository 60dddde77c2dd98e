"""Drafts the next edition without storing anything, and publishes it only if it is still that draft."""

import datetime as dt
from dataclasses import dataclass

from django.db.models import Max
from django.forms.models import model_to_dict

from registry.core import bulk, clock
from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.models import Account, Installation
from registry.scoring.dates import spelt
from registry.scoring.packing import digest
from titles.editions import pdfs
from titles.editions.holders import (
    DAY,
    TitleHolder,
    by_present_player,
    hidden_among,
    holders_in,
    live_holders,
    with_moves_since,
)
from titles.models import Edition, EditionLine, YearEnd, YearStart
from titles.standings.schemes import Schemes, applied_year_starts


@dataclass(frozen=True)
class EditionDraft:
    """What the next edition would be. Publishing stores exactly this."""

    edition: Edition  # not saved
    rows: list[TitleHolder]
    hidden: set[int]
    obstacle: str  # why it cannot be published

    @property
    def public(self) -> list[TitleHolder]:
        return [row for row in self.rows if row.name and row.player not in self.hidden]

    @property
    def withheld(self) -> int:
        return sum(1 for row in self.rows if row.title and row.player in self.hidden)

    @property
    def fingerprint(self) -> str:
        return digest(model_to_dict(self.edition), sorted(self.hidden), *self.rows)


def _first_whole_day() -> dt.date:
    """The latest cut-off. A list of an earlier day lacks the points and titles that were taken over."""
    return Account.objects.filter(cut_off__isnull=False).aggregate(day=Max("cut_off"))["day"] or dt.date.min


def open_year_starts() -> list[dt.date]:
    """The year starts whose eve the next edition may list, latest first. Editions never go back in time."""
    latest = Edition.objects.first()
    earliest = max(_first_whole_day(), latest.as_of if latest else dt.date.min)
    return [day for day in reversed(applied_year_starts()) if day - DAY >= earliest]


def awaiting_edition() -> dt.date | None:
    """The latest year start, if the year before it had title holders and no edition has covered them."""
    year, latest = YearStart.objects.exclude(applied_at=None).last(), Edition.objects.first()
    if year is None or (latest and (latest.as_of, latest.year_end) >= (year.date - DAY, True)):
        return None
    if year.date - DAY < _first_whole_day():
        return None
    return year.date if YearEnd.objects.filter(year_start=year.date, title__gt=0).exists() else None


def draft(year_start: dt.date | None) -> EditionDraft:
    """Drafts an edition of the list on the eve of `year_start`, or of today's list."""
    with bulk.snapshot():
        latest, today = Edition.objects.first(), clock.today()
        edition = Edition(
            number=latest.number + 1 if latest else 1,
            published_on=today,
            as_of=year_start - DAY if year_start else today,
            year_end=year_start is not None,
            **Installation.get().owner_values(),
        )
        scheme = Schemes().on(edition.as_of) if year_start else Schemes().this_year
        edition.wotp, edition.wobm, edition.wobim = scheme.thresholds
        holders = live_holders(year_start)
        obstacle = _obstacle(edition, year_start, holders, latest)
        if latest:
            holders = with_moves_since(by_present_player(holders_in(latest.lines.holders())), holders, year_start)
        return EditionDraft(edition, holders, hidden_among(holders), obstacle)


def _obstacle(edition: Edition, year_start: dt.date | None, holders: list[TitleHolder], latest: Edition | None) -> str:
    if edition.as_of < (cut_off := _first_whole_day()):
        return (
            f"The list of {spelt(edition.as_of)} cannot be published: it lacks the balances and titles that were taken "
            f"over on {spelt(cut_off)}, and an edition cannot be corrected."
        )
    if year_start and year_start not in open_year_starts():
        return f"The list of {spelt(edition.as_of)} cannot be published: no year ended then, or a later list is out."
    if YearStart.objects.filter(applied_at=None, date__lte=edition.as_of).exists():
        return "A year has started, and balances are still being depreciated. Please come back in a moment."
    if not holders:
        return f"Nobody held a title on {spelt(edition.as_of)}, so there is no list to publish."
    if latest and (latest.as_of, latest.year_end) == (edition.as_of, edition.year_end):
        published = [row._replace(title_before=None) for row in holders_in(latest.lines.holders())]
        if published == holders and latest.owner_values() == edition.owner_values():
            return f"{latest} is this very list, and nothing in it has changed."
    return ""


@change
def publish_edition(actor: Actor, *, year_start: dt.date | None, seen: str, reason: str = "") -> Edition:
    """Publishes the next edition. `seen` is the fingerprint of the draft that was looked at."""
    made = draft(year_start)
    if made.obstacle:
        raise Refusal(made.obstacle)
    if made.fingerprint != seen:
        raise Refusal("The list has changed since you looked at it, so nothing was published. Here it is as it is now.")
    edition = made.edition
    edition.save(force_insert=True)
    lines = []
    for position, holder in enumerate(made.rows, 1):
        stated = holder._asdict()
        lines.append(EditionLine(edition=edition, position=position, player_id=stated.pop("player"), **stated))
    EditionLine.objects.bulk_create(lines, batch_size=1_000)
    what = f"Published edition {edition.number} of the official list, as it stood on {spelt(edition.as_of)}"
    log(actor, "edition.published", edition, what, reason)
    pdfs.enqueue(edition)
    return edition
