"""The first steps of a new site. The records say which are done, and the action log which were skipped."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.html import format_html

from registry.core.changes import Actor, change, log
from registry.models import Action
from registry.models.people import Power
from registry.web.access import require

_VERB = "first-steps.skipped"
_ALL = 0  # in place of a step's `order`: the list is put away


@dataclass(frozen=True)
class FirstStep:
    """Something that a new site needs. A page gives it in `on_home`."""

    text: str
    url: str
    done: bool
    order: int  # the action log has skipped steps by this
    about: str = ""


def then_home(url: str) -> str:
    """An act's address, asking to come back to the steps."""
    return f"{url}?then={reverse('admin:index')}"


def _skipped() -> set[int]:
    latest = Action.objects.filter(verb=_VERB).order_by("-pk").first()
    return set(latest.details["steps"]) if latest else set()


def _listed(items: Iterable[object]) -> dict[str, Any]:
    """The context of `desk/first_steps.html`."""
    steps, skipped = sorted((one for one in items if isinstance(one, FirstStep)), key=lambda s: s.order), _skipped()
    to_do = next((step for step in steps if not step.done and step.order not in skipped), None)
    return {"steps": steps, "skipped": skipped, "to_do": to_do, "put_away": _ALL in skipped}


def on_home(items: Iterable[object]) -> dict[str, Any] | None:
    """The steps among the home page's items, until each is done or skipped, or they are put away."""
    listed = _listed(items)
    return listed if listed["to_do"] and not listed["put_away"] else None


@change
def set_skipped(actor: Actor, order: int, skipped: bool) -> None:
    before = _skipped()
    if (after := before | {order} if skipped else before - {order}) != before:
        what = "the first steps" if order == _ALL else f"first step {order}"
        log(actor, _VERB, None, f"{'Put away' if skipped else 'Brought back'} {what}", steps=sorted(after))


def page(request: HttpRequest, site: Any) -> HttpResponse:
    """All the steps, even once they are put away. Their buttons post here."""
    require(request, Power.GOVERN)
    listed = _listed(item for one in site._registry.values() for item in one.on_home())
    if request.method != "POST":
        context = {"title": "First steps", "help": "secretary/earlier-records#first-steps", "first_steps": listed}
        return render(request, "desk/first_steps_page.html", site.each_context(request) | context)
    for order in (_ALL, *(step.order for step in listed["steps"])):
        if str(order) in (request.POST.get("skip"), request.POST.get("bring_back")):
            set_skipped(Actor.of(request.user), order, "skip" in request.POST)
    if request.POST.get("skip") == str(_ALL):
        said = format_html('They are put away. You can still open <a href="{}">the first steps</a>.', request.path)
        messages.success(request, said)
    return redirect("admin:index")
