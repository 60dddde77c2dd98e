"""Approving many results at once, with one preview of their joint effect."""

from copy import copy
from dataclasses import dataclass, replace
from typing import Any

from django.contrib import messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.db.models import Model, QuerySet, Sum
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect

from registry.core.changes import Actor
from registry.core.refusal import Refusal
from registry.desk.acts import ActForm, ActPage
from registry.desk.cells import desk_url
from registry.desk.lists import ticked
from registry.desk.pages import Page
from registry.desk.two_steps import Answer
from registry.models import Event, Submission
from registry.models.people import Power
from registry.web.fields import Readers, ReasonField
from registry.web.submitting import AlreadyDone
from titles.results.approving import Approvals, approve_results
from titles.standings import long_work, previews
from titles.standings.previews import PreviewedAct, confirm_form, titles_to_keep

MOST_AT_ONCE = 300
_ENTRANTS_IN_A_REQUEST = 3_000


class SharedReasonForm(ActForm):
    reason = ReasonField(Readers.ORGANISER, label="Your reason for accepting those that came late or un-notified")


def _keys(sent: QueryDict) -> list[int]:
    given = sent.getlist(ACTION_CHECKBOX_NAME)
    return sorted({int(key) for key in given if key.isdecimal() and len(key) < 16})[:MOST_AT_ONCE]


def _reason(sent: QueryDict) -> str:
    return sent.get("reason", "").replace("\0", "")[:2000]


def _many(form: ActForm) -> bool:
    keys = _keys(form.sent)
    entrants = Submission.objects.filter(pk__in=keys).aggregate(all=Sum("entrants", default=0))["all"]
    return len(keys) > long_work.RESULTS_IN_A_REQUEST or (len(keys) > 1 and entrants > _ENTRANTS_IN_A_REQUEST)


def _queue(page: ActPage) -> str:
    return f"{page.list_url()}?queue=approval"


@dataclass(frozen=True, kw_only=True)
class BulkApproval(PreviewedAct):
    """Its page is the preview: the results were ticked in their list."""

    def respond(self, request: HttpRequest, page: ActPage, subject: Model | None) -> HttpResponse:
        if not _keys(request.POST):
            return redirect(_queue(page))
        try:
            return super().respond(request, page, subject)
        except AlreadyDone:
            messages.success(request, "They are approved. That was sent twice, and carried out once.")
            return redirect(_queue(page))

    def confirmed(self, form: ActForm) -> bool:
        return "confirm" in form.sent

    def carry_out(self, form: ActForm) -> int:
        keys = list(Submission.objects.filter(pk__in=_keys(form.sent)).values_list("pk", flat=True))
        seen = {pk: form.sent.get(f"seen-{pk}", "") for pk in keys}

        def approve_all() -> int:
            if left := self.serve(Actor.of(form.user), keys, seen=seen, shared_reason=_reason(form.sent)).left_out:
                raise left[min(left)]
            return len(keys)

        return confirm_form(form.user, form.sent, approve_all, "")

    def try_out(self, form: ActForm) -> dict[str, Any]:
        keys = _keys(form.sent)
        chosen = Submission.objects.filter(pk__in=keys).order_by("pk")
        with_event = set(chosen.filter(event__status=Event.Status.NOTIFIED).values_list("pk", flat=True))

        def approve_all() -> tuple[Approvals, list[Submission]]:
            approvals = self.serve(Actor.of(form.user), keys, shared_reason="preview")
            return approvals, list(chosen.select_related("event").prefetch_related("event__organiser"))

        effects, ((digests, left), as_approved) = previews.preview(approve_all, titles_to_keep(form.sent))
        ready = [submission for submission in as_approved if submission.pk in digests]
        for submission in ready:
            submission.awards_digest = digests[submission.pk]
        with_event.difference_update(left)
        return self.preview_of(form, effects, ready=ready, with_event=with_event) | {
            "ready": len(ready),
            "left": [(desk_url(one), str(one), _why(left[one.pk])) for one in as_approved if one.pk in left],
            "with_event": len(with_event),
            "late": any(submission.held for submission in ready),
            "cut": MOST_AT_ONCE if len(keys) == MOST_AT_ONCE else 0,
        }

    def show_answer(
        self, request: HttpRequest, page: ActPage, form: ActForm, answer: Answer, **more: Any
    ) -> HttpResponse:
        if answer.errors:
            messages.error(request, f"This approved none of them. {answer.errors[0]}")
        late = answer.preview and answer.preview["late"]
        form = SharedReasonForm(None, initial={"reason": _reason(form.sent)}) if late else ActForm(None)
        return super().show_answer(request, page, form, replace(answer, errors=[]), **more)

    def leads_to(self, page: ActPage, subject: Any, result: Any) -> str:
        return _queue(page)


def _why(refusal: Refusal) -> str:
    return "It needs a reason of its own. Open it." if refusal.code == "reason-missing" else str(refusal)


APPROVE_MANY = BulkApproval(
    slug="approve-selected",
    label="Approve the selected results",
    service=approve_results,
    long=_many,
    done="Results approved and posted: {result:,}.",
    offered=lambda _: False,  # reached from the list's ticks
    power=Power.APPROVE,
    template="desk/approve_results.html",
)


def approve_selected(page: Page[Submission], request: HttpRequest, selected: QuerySet[Submission]) -> HttpResponse:
    """As if the results had been sent to the act's own address, by their keys."""
    sent: Any = copy(request)
    sent.path, sent.POST = page.act_url(APPROVE_MANY.slug), request.POST.copy()
    keys = ticked(request, selected).values_list("pk", flat=True)[:MOST_AT_ONCE]
    sent.POST.setlist(ACTION_CHECKBOX_NAME, [str(pk) for pk in keys])
    return APPROVE_MANY.respond(sent, page, None)
