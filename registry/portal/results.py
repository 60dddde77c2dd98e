from django.contrib import messages
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from registry.core.changes import Actor
from registry.core.refusal import Refusal
from registry.formats.table.columns import blank_table
from registry.intake.assessment import reassess
from registry.intake.waiting import show_waiting
from registry.models import Organiser, Submission
from registry.portal.acting import for_organiser_or_staff
from registry.portal.confirming import confirm
from registry.portal.forms import NoteForm
from registry.services import results
from registry.services.answers import answer_as_organiser
from registry.web.access import for_organiser
from registry.web.differences import compared
from registry.web.downloads import original_file
from registry.web.question_view import answers_in
from registry.web.result_view import assessed_context, stored_context


def _own(organiser: Organiser, pk: int) -> Submission:
    return get_object_or_404(Submission.objects.select_related("event"), pk=pk, event__organiser=organiser)


@for_organiser_or_staff("events__submissions")
def result(request: HttpRequest, organiser: Organiser, pk: int) -> HttpResponse:
    submission = _own(organiser, pk)
    context = {"organiser": organiser, "submission": submission, "event": submission.event}
    if submission.status != Submission.Status.WAITING:
        return render(request, "organiser/result.html", context | stored_context(request, submission))
    assessment = reassess(submission)
    show_waiting(submission, assessment)
    context |= assessed_context(request, assessment, reverse("organiser:answer", args=[pk]), assessment.ruled)
    return render(request, "organiser/result.html", context | compared(submission.event, submission.placings))


@for_organiser_or_staff("events__submissions")
def answer(request: HttpRequest, organiser: Organiser, pk: int) -> HttpResponse:
    submission = _own(organiser, pk)
    if request.method == "POST":
        try:
            answer_as_organiser(Actor.of(request.user), submission, answers=answers_in(request.POST.get("answers", "")))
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
        NoteForm,
        results.withdraw_result,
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
