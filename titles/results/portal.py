"""The portal's pages about a result that has been submitted."""

from dataclasses import replace
from typing import Any

from django.contrib import messages
from django.contrib.auth.models import User
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from registry.core.changes import Actor
from registry.core.refusal import Refusal
from registry.events.forms import NoteToOfficeForm
from registry.formats.table.columns import blank_table
from registry.intake.checklist import reassess
from registry.intake.decisions import Choices, key_to_take_back, last_sent
from registry.intake.records import Records
from registry.intake.waiting import show_waiting
from registry.models import Organiser, Submission
from registry.scoring.text import clean
from registry.web.access import acting, for_organiser, for_organiser_or_staff
from registry.web.downloads import original_file, original_path
from registry.web.submitting import confirm
from titles.results import submitting
from titles.results.decisions import described, rulings_on
from titles.results.display import answers_in, assessed_context, differences_context, stored_context
from titles.results.parts import whole_draft


def _own(organiser: Organiser, pk: int) -> Submission:
    return get_object_or_404(Submission.objects.select_related("event"), pk=pk, event__organiser=organiser)


def _carried(submission: Submission) -> list[tuple[str, str]]:
    """What the organiser has said of this file just as of the one before, each with the key that takes it back."""
    earlier = submission.event.submissions.filter(source__lt=submission.source_id).values("source")
    said = submission.event.decisions.in_force().filter(by_secretary=False)
    before = {(key_to_take_back(one), one.value) for one in said.filter(made_on__in=earlier).with_people()}
    own = [(key_to_take_back(one.decision), one) for one in described(said.filter(made_on=submission.source_id))]
    return [(key, str(one)) for key, one in own if (key, one.decision.value) in before]


def _is_last_sent(submission: Submission) -> bool:
    last = last_sent(Records(submission.event.organiser), submission.event)
    return last is not None and last.source_id == submission.source_id


@for_organiser
def take_back(request: HttpRequest, organiser: Organiser, pk: int) -> HttpResponse:
    """Opens a result's file in the preview, less one carried decision. Nothing changes until that is submitted."""
    submission = _own(organiser, pk)
    if request.method != "POST" or not _is_last_sent(submission):
        return redirect("organiser:result", pk)
    assert isinstance(request.user, User)
    undone = clean(request.POST.get("undo", ""))[:100]
    if submission.made_of:
        draft = whole_draft(request.user, submission.event)
        chosen = Choices.unpack(draft.choices)
        submitting.choose(draft, replace(chosen, taken_back=(*chosen.taken_back, undone)))
        messages.info(request, _("Here is the whole result without that. Submit it to make it count."))
        return redirect("organiser:preview", draft.pk)
    if path := original_path(submission):
        draft = submitting.start_draft(
            request.user, organiser, submission.file_name, path.read_bytes(), submission.event
        )
        submitting.choose(draft, Choices(taken_back=(undone,)))
        if submitting.examine_draft(draft).reading.ranking:
            messages.info(request, _("Here is the same file without that. Submit it to make it count."))
            return redirect("organiser:preview", draft.pk)
    messages.info(request, _("We have no file to open again. Upload it, and take that back in the preview."))
    return redirect("organiser:upload-for", submission.event_id)


@for_organiser_or_staff("events__submissions")
def result(request: HttpRequest, organiser: Organiser, pk: int) -> HttpResponse:
    submission = _own(organiser, pk)
    context: dict[str, Any] = {"organiser": organiser, "submission": submission, "event": submission.event}
    context |= {"rulings": rulings_on(submission.event), "carried": _carried(submission)}
    if _is_last_sent(submission) and not acting(request):
        context["take_back_url"] = reverse("organiser:take-back", args=[pk])
    if submission.status != Submission.Status.WAITING:
        return render(request, "organiser/result.html", context | stored_context(request, submission))
    assessment = reassess(submission)
    show_waiting(submission, assessment)
    context |= assessed_context(request, assessment, reverse("organiser:answer", args=[pk]), assessment.ruled)
    return render(
        request, "organiser/result.html", context | differences_context(submission.event, submission.placings)
    )


@for_organiser_or_staff("events__submissions")
def answer(request: HttpRequest, organiser: Organiser, pk: int) -> HttpResponse:
    submission = _own(organiser, pk)
    if request.method == "POST":
        try:
            submitting.answer_as_organiser(
                Actor.of(request.user), submission, answers=answers_in(request.POST.get("answers", ""))
            )
        except Refusal as refusal:
            messages.error(request, str(refusal))
        else:
            messages.success(request, _("Thank you. We have your answer."))
    return redirect("organiser:result", pk)


@for_organiser_or_staff("events__submissions")
def original(request: HttpRequest, organiser: Organiser, pk: int) -> FileResponse:
    return original_file(_own(organiser, pk))


@for_organiser
def withdraw(request: HttpRequest, organiser: Organiser, pk: int) -> HttpResponse:
    submission = _own(organiser, pk)
    return confirm(
        request,
        NoteToOfficeForm,
        submitting.withdraw_result,
        submission,
        title=_("Withdraw %(result)s") % {"result": submission},
        about=_("The secretary will no longer see it waiting. You can send another version afterwards."),
        button=_("Withdraw the result"),
        done=_("The result is withdrawn. You can send another."),
        back=reverse("organiser:event", args=[submission.event_id]),
    )


@for_organiser_or_staff()
def blank(request: HttpRequest, organiser: Organiser) -> HttpResponse:
    # With the byte-order mark, Excel opens and saves it as UTF-8.
    return HttpResponse(
        blank_table().encode("utf-8-sig"),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": 'attachment; filename="results.csv"'},
    )
