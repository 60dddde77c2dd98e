"""The inbox: all that waits for a member of staff, oldest first, and the way from one item to the next.

An item's page is opened with `?then=` and its place in the inbox. That address leads back to the item while it waits,
and otherwise to the next. A form is always sent to its own record's address, so it can decide no other item.
"""

import datetime as dt
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import F, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils.html import format_html
from django.utils.text import slugify

from registry.core import clock
from registry.desk.cells import desk_url, link_to, page_of
from registry.models.people import Power

_ON_A_PAGE = 100


class Line(NamedTuple):
    """What the inbox says of a record."""

    text: object
    note: object = ""
    tick: str = ""  # the name of its box, if it can be approved with others
    routine: bool = False  # the box starts ticked


@dataclass(frozen=True)
class Queue:
    """Records of one kind that wait for staff. Each is an item of the inbox, unless only their number is given."""

    label: str
    waiting: QuerySet[Any] | int
    url: str  # of their own list
    order: int
    urgent: bool = False
    kind: str = ""  # what one of them is called
    since: Any = "received_at"  # a field or an expression
    power: Power = Power.GOVERN  # what it takes to decide one
    secretary_only: Q | None = None  # those for which that is not enough
    line: Callable[[Any], Line] = Line

    @cached_property
    def count(self) -> int:
        return self.waiting if isinstance(self.waiting, int) else self.waiting.count()

    @property
    def records(self) -> QuerySet[Any]:
        assert not isinstance(self.waiting, int)
        return self.waiting


class Place(NamedTuple):
    """Where an item stands in the inbox's order. It keeps its meaning when other items come and go."""

    since: int  # in seconds from 1970; 0 if it is not known
    kind: str
    pk: int

    @property
    def url(self) -> str:
        return reverse("admin:inbox", args=self)


class Item(NamedTuple):
    place: Place
    queue: Queue

    @property
    def url(self) -> str:
        return f"{desk_url(self.queue.records.model(pk=self.place.pk))}?then={self.place.url}"

    @property
    def waited(self) -> str:
        if not self.place.since:
            return "Not known"
        waited = clock.now() - dt.datetime.fromtimestamp(self.place.since, dt.UTC)
        for number, unit in ((waited.days, "day"), (waited // dt.timedelta(hours=1), "hour")):
            if number > 0:
                return f"{number:,} {unit}{pluralize(number)}"
        return "Under an hour"


def _items(queues: Iterable[Queue]) -> list[Item]:
    """Every item, oldest first, in one query for each queue."""
    found: list[Item] = []
    for queue in queues:
        if queue.kind:
            since, kind = F(queue.since) if isinstance(queue.since, str) else queue.since, slugify(queue.kind)
            keys = queue.records.annotate(waits_since=since).values_list("waits_since", "pk")
            found += (Item(Place(max(int(at.timestamp()), 0) if at else 0, kind, pk), queue) for at, pk in keys)
    return sorted(found, key=lambda item: item.place)


def _lines(shown: Sequence[Item], queues: Iterable[Queue]) -> Iterator[tuple[Item, Line]]:
    for queue in queues:
        if theirs := {item.place.pk: item for item in shown if item.queue is queue}:
            rows = queue.records.in_bulk(theirs)  # without any that has just been decided
            page_of(queue.records.model._meta.label_lower).as_shown(rows.values())
            yield from ((theirs[pk], queue.line(row)) for pk, row in rows.items())


def listed(request: HttpRequest, queues: Sequence[Queue]) -> dict[str, Any]:
    """The context of `desk/inbox.html`."""
    page = Paginator(_items(queues), _ON_A_PAGE).get_page(request.GET.get("page"))
    lines = sorted(_lines(page.object_list, queues), key=lambda pair: pair[0].place)  # type: ignore[arg-type]
    return {
        "inbox": lines,
        "inbox_page": page,
        "inbox_start": Place(0, "-", 0).url,
        "tickable": any(line.tick for _, line in lines),
    }


def go_on(request: HttpRequest, queues: Sequence[Queue], place: Place) -> HttpResponse:
    """Opens the item at this place if it still waits and is not skipped, or else the next."""
    items = _items(queues)
    same = next((item for item in items if item.place[1:] == place[1:]), None)
    if same and "skip" not in request.GET:
        return redirect(same.url)
    _name_the_outcome(request, queues, place)
    if following := next((item for item in items if item.place > place and item is not same), None):
        return redirect(following.url)
    if items:
        messages.info(request, f"That was the end of the inbox. Still waiting: {len(items):,}.")
    return redirect("admin:index")


def _name_the_outcome(request: HttpRequest, queues: Sequence[Queue], place: Place) -> None:
    """Puts the last item's name before each message about it, since they are read on another item's page."""
    queue = next((queue for queue in queues if slugify(queue.kind) == place.kind), None)
    told = list(messages.get_messages(request)) if queue else []
    last = queue.records.model._default_manager.filter(pk=place.pk).first() if queue and told else None
    if last:
        page_of(last._meta.label_lower).as_shown([last])
    for one in told:
        messages.add_message(
            request, one.level, format_html("{}: {}", link_to(last), one.message) if last else one.message
        )
