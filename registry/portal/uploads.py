from dataclasses import replace
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from registry.changes import Actor
from registry.formats.reading import FORMATS
from registry.intake.upload import Choices, Upload
from registry.models import Draft, Organiser
from registry.portal.forms import FactsForm, UploadForm
from registry.refusal import Refusal
from registry.services import drafts
from registry.web.access import for_organiser
from registry.web.result_view import findings_context, result_context
from registry.web.submitting import posted


@for_organiser
def upload(request: HttpRequest, organiser: Organiser, pk: int | None = None) -> HttpResponse:
    event = get_object_or_404(organiser.events, pk=pk) if pk is not None else None
    form = UploadForm(posted(request), request.FILES or None)
    if form.is_valid():
        assert isinstance(request.user, User)
        file = form.cleaned_data["file"]
        draft = drafts.start_draft(request.user, organiser, file.name, file.read(), event)
        return redirect("organiser:preview", draft.pk)
    context = {"organiser": organiser, "event": event, "form": form, "formats": FORMATS}
    return render(request, "organiser/upload.html", context)


@for_organiser
def preview(request: HttpRequest, organiser: Organiser, pk: UUID) -> HttpResponse:
    draft = get_object_or_404(Draft, pk=pk, organiser=organiser)
    if draft.submission_id:
        return redirect("organiser:result", draft.submission_id)
    examined, choices = drafts.examine_draft(draft), Choices.unpack(draft.choices)
    if "submit" in request.POST:
        return _submit(request, draft, examined)
    notified = bool(examined.event and examined.event.notified_at)
    form = FactsForm(posted(request), choices, notified)
    if form.is_valid():
        drafts.choose(draft, replace(choices, stated=form.stated(), encoding=form.cleaned_data["encoding"]))
        return redirect("organiser:preview", pk)
    context = {
        "organiser": organiser,
        "draft": draft,
        "upload": examined,
        "event": examined.event,
        "form": form,
    }
    if assessment := examined.assessment:
        context |= {"assessment": assessment, "ranking": assessment.scored.ranking}
        context |= result_context(request, assessment.scored.placings, assessment.findings)
    return render(request, "organiser/preview.html", context | findings_context(examined.findings))


def _submit(request: HttpRequest, draft: Draft, examined: Upload) -> HttpResponse:
    try:
        if examined.assessment and request.POST.get("seen") != examined.assessment.awards_digest:
            raise Refusal(_("The awards have changed since this page was shown. Please look at them again."))
        submission, new = drafts.submit_draft(Actor.of(request.user), draft, examined)
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect("organiser:preview", draft.pk)
    if new:
        messages.success(request, _("Thank you. We have your result."))
    else:
        messages.info(request, _("We already have this very result, so nothing was added."))
    return redirect("organiser:result", submission.pk)
