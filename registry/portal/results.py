from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.translation import gettext as _

from registry.formats.table.columns import blank_table
from registry.intake.waiting import bring_up_to_date
from registry.models import Organiser, Submission
from registry.portal.confirming import confirm
from registry.portal.forms import NoteForm
from registry.services import results
from registry.web.access import for_organiser
from registry.web.differences import compared
from registry.web.downloads import original_file
from registry.web.result_view import result_context


def _own(organiser: Organiser, pk: int) -> Submission:
    return get_object_or_404(Submission.objects.select_related("event"), pk=pk, event__organiser=organiser)


@for_organiser
def result(request: HttpRequest, organiser: Organiser, pk: int) -> HttpResponse:
    submission = _own(organiser, pk)
    bring_up_to_date([submission])
    context = {"organiser": organiser, "submission": submission, "event": submission.event}
    context |= result_context(request, submission.placings, submission.findings)
    if submission.status == Submission.Status.WAITING:
        context |= compared(submission.event, submission.placings)
    return render(request, "organiser/result.html", context)


@for_organiser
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


@for_organiser
def blank(request: HttpRequest, organiser: Organiser) -> HttpResponse:
    # With the byte-order mark, Excel opens and saves it as UTF-8.
    return HttpResponse(
        blank_table().encode("utf-8-sig"),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": 'attachment; filename="results.csv"'},
    )
