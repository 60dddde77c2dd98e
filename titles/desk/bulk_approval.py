"""Approving many results at once, with one preview of their joint effect."""

from typing import Any

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from registry.core.changes import Actor
from registry.core.refusal import Refusal
from registry.desk.acts import ActForm
from registry.desk.lists import ticked
from registry.desk.pages import Page
from registry.models import Event, Submission
from registry.web.fields import Readers, ReasonField
from registry.web.once import AlreadyDone, once
from titles.desk.previewed import confirm, effects_context, kept
from titles.services import previews
from titles.services.posting import approve_result

MOST_AT_ONCE = 300


class SharedReasonForm(ActForm):
    reason = ReasonField(Readers.ORGANISER, label="Your reason for accepting those that came late or un-notified")


def approve_selected(page: Page[Submission], request: HttpRequest, selected: QuerySet[Submission]) -> HttpResponse:
    actor, reason = Actor.of(request.user), request.POST.get("reason", "").replace("\0", "")[:2000]
    keys = list(ticked(request, selected).values_list("pk", flat=True)[:MOST_AT_ONCE])
    chosen = Submission.objects.filter(pk__in=keys).select_related("event__organiser").order_by("pk")

    def approve_all() -> None:
        for submission in chosen.all():
            seen = request.POST.get(f"seen-{submission.pk}", "")
            approve_result(actor, submission, seen=seen, shared_reason=reason)

    if "confirm" in request.POST:
        try:
            with once(request):
                confirm(request, approve_all, "")
        except AlreadyDone:
            messages.success(request, "They are approved. That was sent twice, and carried out once.")
            return redirect(page.list_url(queue="approval"))
        except Refusal as refusal:
            messages.error(request, f"This approved none of them. {refusal}")
        else:
            messages.success(request, f"Results approved and posted: {len(keys)}.")
            return redirect(page.list_url(queue="approval"))

    with_event = set(chosen.filter(event__status=Event.Status.NOTIFIED).values_list("pk", flat=True))
    effects, (ready, left) = previews.preview(lambda: _try_each(actor, chosen), kept(request))
    context = {**page.context(request), "title": "Approve the selected results", "ready": ready, "left": left}
    context["with_event"] = with_event.intersection(submission.pk for submission in ready)
    context["late"] = sum(submission.held for submission in ready)
    context["form"] = SharedReasonForm(None, initial={"reason": reason}) if context["late"] else ActForm(None)
    context["cut"] = MOST_AT_ONCE if len(keys) == MOST_AT_ONCE else 0
    return render(request, "desk/approve_results.html", context | effects_context(request, effects))


def _try_each(actor: Actor, chosen: QuerySet[Submission]) -> tuple[list[Submission], list[tuple[Any, str]]]:
    ready, left = [], []
    for submission in chosen:
        try:
            approve_result(actor, submission, shared_reason="preview")
        except Refusal as refusal:
            own_reason = refusal.code == "reason-missing"
            left.append((submission, "It needs a reason of its own. Open it." if own_reason else str(refusal)))
        else:
            ready.append(submission)
    return ready, left
