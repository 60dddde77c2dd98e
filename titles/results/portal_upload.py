"""Choosing files, and submitting several at once."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID, uuid4

from django.contrib import messages
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from registry.core.changes import Actor
from registry.core.refusal import Refusal
from registry.formats.reading import FORMATS
from registry.intake.matching import key_of
from registry.models import Draft, Event, Organiser, Submission
from registry.scoring.findings import Finding, error, errors
from registry.web.access import acting, for_organiser_or_staff, own_drafts
from registry.web.submitting import posted
from titles.results import drafts
from titles.results.submitting import same_result
from titles.results.upload_forms import StaffUploadForm, UploadForm


@for_organiser_or_staff("events")
def upload(request: HttpRequest, organiser: Organiser, pk: int | None = None) -> HttpResponse:
    event = get_object_or_404(organiser.events, pk=pk) if pk is not None else None
    form_class = StaffUploadForm if acting(request) else UploadForm
    form = form_class(posted(request), request.FILES or None, many=event is None)
    if form.is_valid():
        assert isinstance(request.user, User)
        batch = uuid4() if len(form.cleaned_data["file"]) > 1 else None
        arrived_at = form.cleaned_data.get("arrived_at")
        for name, data in form.contents():
            draft = drafts.start_draft(request.user, organiser, name, data, event, batch, arrived_at)
        return redirect("organiser:batch", batch) if batch else redirect("organiser:preview", draft.pk)
    context = {"organiser": organiser, "event": event, "form": form, "formats": FORMATS}
    return render(request, "organiser/upload.html", context)


@for_organiser_or_staff("draft__batch")
def batch(request: HttpRequest, organiser: Organiser, pk: UUID) -> HttpResponse:
    dropped = own_drafts(request, organiser).filter(batch=pk).order_by("file_name", "created_at")
    if not dropped.exists():
        raise Http404
    # One file in memory at a time.
    found = (Draft.objects.get(pk=key) for key in dropped.values_list("pk", flat=True))
    if request.method == "POST":
        for draft in found:
            if not draft.submission_id and (seen := request.POST.get(f"seen-{draft.pk}")):
                _submit(request, draft, seen)
        return redirect("organiser:batch", pk)
    files = [_summary(draft) for draft in found]
    _hold_back_rivals(files)
    context = {"organiser": organiser, "files": files, "ready": sum(file.ready for file in files)}
    return render(request, "organiser/batch.html", context)


def _submit(request: HttpRequest, draft: Draft, seen: str) -> None:
    try:
        drafts.submit_draft(Actor.of(request.user), draft, drafts.examine_draft(draft), seen)
    except Refusal as refusal:
        messages.error(request, f"{draft.file_name}: {refusal}")


@dataclass
class Summary:
    pk: UUID
    name: str
    submission: Submission | None
    event: Event | None = None
    title: str = ""
    key: str = ""
    findings: Sequence[Finding] = ()
    seen: str = ""
    correction: bool = False
    same: bool = False
    in_doubt: bool = False

    @property
    def ready(self) -> bool:
        return bool(self.seen) and not errors(self.findings)


def _summary(draft: Draft) -> Summary:
    if draft.submission:
        return Summary(
            draft.pk, draft.file_name, draft.submission, draft.submission.event, key=str(draft.submission.event_id)
        )
    examined = drafts.examine_draft(draft)
    summary = Summary(draft.pk, draft.file_name, None, examined.event, findings=examined.findings)
    if assessment := examined.assessment:
        ranking = assessment.scored.ranking
        summary.title, summary.key = ranking.event, str(examined.event.pk) if examined.event else key_of(ranking)
        summary.seen, summary.correction = assessment.awards_digest, assessment.correction
        summary.in_doubt = bool(assessment.open_questions)
        summary.same = not assessment.errors and same_result(assessment) is not None
    return summary


def _hold_back_rivals(files: list[Summary]) -> None:
    """Of two files for one event, the later would silently replace the earlier."""
    counts = Counter(file.key for file in files if file.ready or file.submission)
    for file in files:
        if file.ready and counts[file.key] > 1:
            message = _(
                "Another of these files is for the same event. If this is the right one, open it and submit it there."
            )
            file.findings = [error("event-twice", message), *file.findings]
