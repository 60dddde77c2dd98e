"""The portal's pages for uploading results: choosing files, the preview of one, and the list of several."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any
from uuid import UUID, uuid4

from django.contrib import messages
from django.forms import HiddenInput
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext as _

from registry.core.changes import Actor
from registry.core.refusal import Refusal
from registry.formats.reading import FORMATS
from registry.intake.decisions import Choices
from registry.intake.matching import key_of
from registry.intake.parts import Whole, further_file
from registry.intake.upload import Upload
from registry.models import Draft, Event, Organiser, Submission
from registry.scoring.findings import Finding, error, errors
from registry.scoring.members import lineup
from registry.scoring.mends import ChangeNote, Edit, Verb, anchored, mend_key, wish
from registry.web.access import acting, for_organiser_or_staff, own_drafts
from registry.web.submitting import posted
from titles.results import portal_parts, submitting
from titles.results.decisions import fact_in_words, rulings_on
from titles.results.display import answers_in, assessed_context, differences_context, findings_context
from titles.results.parts_forms import OfferedFile, PartsOfForm
from titles.results.upload_forms import (
    ColumnsForm,
    EntrantForm,
    EventChoiceForm,
    FactsForm,
    StaffUploadForm,
    UploadForm,
)

# How the codes begin of those errors that the form for facts can mend.
_FACTS = {"kind", "boards", "date", "event", "encoding", "size"}


@for_organiser_or_staff("events")
def upload(request: HttpRequest, organiser: Organiser, pk: int | None = None) -> HttpResponse:
    event = get_object_or_404(organiser.events, pk=pk) if pk is not None else None
    form_class = StaffUploadForm if acting(request) else UploadForm
    form = form_class(posted(request), request.FILES or None, many=True, matched=event is None)
    if form.is_valid():
        batch = uuid4() if len(form.cleaned_data["file"]) > 1 and event is None else None
        drafts = portal_parts.start_drafts(request, organiser, form, event, batch)
        if event and drafts[1:]:
            return portal_parts.add_files(request, event, drafts)
        if event and event.parts.live().exists():
            return redirect("organiser:part-file", event.pk, drafts[0])
        return redirect("organiser:batch", batch) if batch else redirect("organiser:preview", drafts[0])
    context = {"organiser": organiser, "event": event, "form": form, "formats": FORMATS}
    return render(request, "organiser/upload.html", context)


@for_organiser_or_staff("draft__batch")
def batch(request: HttpRequest, organiser: Organiser, pk: UUID) -> HttpResponse:
    dropped = own_drafts(request, organiser).filter(batch=pk).order_by("file_name", "created_at")
    if not dropped.exists():
        raise Http404
    if "as_parts" in request.POST:
        for key, event in dropped.exclude(part=None).values_list("pk", "event"):
            if str(key) in request.POST.getlist("ticked"):  # a second click
                return redirect("organiser:parts", event)
    # One file in memory at a time.
    found = (Draft.objects.get(pk=key) for key in dropped.values_list("pk", flat=True))
    if request.method == "POST" and "as_parts" not in request.POST:
        for draft in found:
            if not (draft.submission_id or draft.part_id) and (seen := request.POST.get(f"seen-{draft.pk}")):
                try:
                    submitting.submit_draft(Actor.of(request.user), draft, seen)
                except Refusal as refusal:
                    messages.error(request, f"{draft.file_name}: {refusal}")
        return redirect("organiser:batch", pk)
    files = [_dropped_file(draft) for draft in found]
    _hold_back_rivals(files)
    offered = _offered(files)
    parts_of = PartsOfForm(request.POST if "as_parts" in request.POST else None, organiser, offered)
    if parts_of.is_valid() and (response := portal_parts.add_chosen_files(request, organiser, parts_of)):
        if len(parts_of.cleaned_data["ticked"]) < len(offered):
            rest = _('The other files have not been submitted. <a href="{}">Go back to them</a>.')
            messages.warning(request, format_html(rest, request.path))
        return response
    context = {"organiser": organiser, "files": files, "ready": sum(file.ready for file in files)}
    context |= {"parts_of": parts_of, "like_parts": any(one.likely for one in offered)}
    return render(request, "organiser/batch.html", context)


@dataclass
class DroppedFile:
    """One of several files that were uploaded together, as their page lists it."""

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
    offered: OfferedFile | None = None  # as a part
    like_part: bool = False
    is_part: bool = False

    @property
    def ready(self) -> bool:
        return bool(self.seen) and not errors(self.findings)


def _dropped_file(draft: Draft) -> DroppedFile:
    if draft.submission:
        return DroppedFile(
            draft.pk, draft.file_name, draft.submission, draft.submission.event, key=str(draft.submission.event_id)
        )
    if draft.part_id:
        return DroppedFile(draft.pk, draft.file_name, None, draft.event, is_part=True)
    examined = submitting.examine_draft(draft)
    summary = DroppedFile(draft.pk, draft.file_name, None, examined.event, findings=examined.findings)
    summary.offered, further = _as_offered(draft, examined), further_file(examined)
    summary.like_part = bool(further and (further.likely == "part" or further.part))
    if assessment := examined.assessment:
        ranking = assessment.scored.ranking
        summary.title, summary.key = ranking.event, str(examined.event.pk) if examined.event else key_of(ranking)
        summary.seen, summary.correction = assessment.awards_digest, assessment.correction
        summary.in_doubt = bool(assessment.open_questions)
        summary.same = not assessment.errors and submitting.same_result(assessment) is not None
    return summary


def _hold_back_rivals(files: list[DroppedFile]) -> None:
    """Gives an error to files for one event, and to a likely further part: each would replace a result unseen."""
    counts = Counter(file.key for file in files if file.ready or file.submission)
    for file in files:
        if file.ready and counts[file.key] > 1:
            message = _(
                "Another of these files is for the same event. Make them its parts, "
                "or open the right one and submit it there."
            )
            file.findings = [error("event-twice", message), *file.findings]
        elif file.ready and file.like_part and file.event and (file.event.parts.live() or not file.event.open):
            message = _("Its event already has a file. Open this one, and say if it is a correction or another part.")
            file.findings = [error("event-twice", message), *file.findings]


def _as_offered(draft: Draft, upload: Upload) -> OfferedFile:
    read = upload.reading.ranking
    facts = read and upload.choices.stated.over(replace(read, entrants=()))
    fitting = [upload.event] if upload.event else list(upload.match.candidates if upload.match else ())
    return OfferedFile(str(draft.pk), draft.file_name, facts, fitting)


def _offered(files: Sequence[DroppedFile]) -> list[OfferedFile]:
    """The files that are not submitted. Likely parts say so, or are for one event with another of the files."""
    offered = [(file, file.offered) for file in files if file.offered]
    events = [str(one.fitting[0].pk) if len(one.fitting) == 1 else file.key or one.pk for file, one in offered]
    counts = Counter(events)
    return [
        one._replace(likely=file.like_part or counts[event] > 1)
        for (file, one), event in zip(offered, events, strict=True)
    ]


class Preview:
    """The page on which a file is looked over, and how it is read is mended, before it is submitted."""

    def __init__(self, request: HttpRequest, draft: Draft) -> None:
        self.request, self.draft = request, draft
        self.upload, self.choices = submitting.examine_draft(draft), Choices.unpack(draft.choices)
        # Each of the page's forms is bound only when its own button was pressed.
        data = {name: request.POST if name in request.POST else None for name in ("facts", "map", "choose")}
        self.in_use = self.upload.assessment.case.chosen if self.upload.assessment else self.upload.choices
        self.whole = Whole(draft.event) if draft.whole and draft.event else None
        self.facts = FactsForm(data["facts"], self.in_use, self.upload.event)
        if self.whole:  # each part has its own
            self.facts.fields["encoding"].widget = HiddenInput()
        self.columns = ColumnsForm(data["map"], self.upload.reading.headings)
        self.which = EventChoiceForm(data["choose"], self.upload)

    def chosen(self) -> Choices | None:
        """What the uploader has just said, if anything."""
        choices, given = self.choices, self.request.POST
        if self.facts.is_valid():
            return self._with_facts()
        if self.columns.is_valid():
            return replace(choices, columns=self.columns.columns())
        if self.which.is_valid() and not self.whole:
            self.draft.event = self.which.events.get(self.which.cleaned_data["which"])
            return replace(choices, unnotified=self.draft.event is None)
        if "answers" in given and self.upload.assessment:
            return replace(choices, answers={**choices.answers, **answers_in(given["answers"])})
        if "undo" in given:
            others = tuple(edit for edit in choices.edits if mend_key(edit) != given["undo"])
            carried = () if others != choices.edits else (given["undo"][:100],)
            return replace(choices, edits=others, taken_back=(*choices.taken_back, *carried))
        for _namesake, answers in self.namesakes():
            for edit in answers:
                if mend_key(edit) == given.get("answer"):
                    return replace(choices, edits=(*choices.edits, edit))
        return None

    def _with_facts(self) -> Choices:
        chosen = replace(self.choices, stated=self.facts.stated(), encoding=self.facts.cleaned_data["encoding"])
        now = {**chosen.stated.given(), "encoding": chosen.encoding}
        emptied = [name for name, value in self.facts.initial.items() if value and not now.get(name)]
        return replace(chosen, taken_back=(*chosen.taken_back, *emptied))

    def mends(self) -> list[tuple[str, ChangeNote, str]]:
        """The uploader's edits: each one's key, what it changes, and a remark."""
        upload = self.upload
        remarks = dict.fromkeys(set(upload.choices.edits) - set(self.choices.edits), _("From the last version"))
        for edit, (placed, change) in upload.outcomes:
            if not change:
                remarks[edit] = (
                    _("The file already says so") if placed else _("Not made: we do not find them in this file")
                )
        if upload.assessment is None:
            remarks = dict.fromkeys(upload.choices.edits, _("Kept until the file can be read"))
        made = {edit: outcome.change for edit, outcome in upload.outcomes}
        return [(mend_key(edit), made.get(edit) or wish(edit), remarks.get(edit, "")) for edit in upload.choices.edits]

    def carried(self) -> list[tuple[str, str]]:
        """The facts and answers that come from the last version, each with its key. Its mends are among the `mends`."""
        own, now = ({**one.stated.given(), "encoding": one.encoding} for one in (self.choices, self.in_use))
        found = [(name, fact_in_words(name, value)) for name, value in now.items() if value and not own.get(name)]
        if assessment := self.upload.assessment:
            earlier = self.in_use.answers.keys() - self.choices.answers.keys() - assessment.ruled
            answered = ((one, one.chosen) for one in assessment.questions if one.key in earlier)
            found += [(one.key, f"{one.message} {answer.label}") for one, answer in answered if answer]
        return found

    def namesakes(self) -> list[tuple[str, list[Edit]]]:
        """Each name that earns without an id, with the edits that would say who it is."""
        asked = []
        for (who, placing, _points), accounts in self.upload.assessment.namesakes if self.upload.assessment else ():
            seat = placing.number, placing.entrant.members.index(who)
            answers = [Edit(Verb.IDENTIFY, *seat, account.player_ref) for account in accounts]
            answers.append(Edit(Verb.DISTINCT, *seat))
            asked.append((who.name, [anchored(edit, placing.entrant) for edit in answers]))
        return asked

    @cached_property
    def parts_of(self) -> PartsOfForm:
        data = self.request.POST if "as_parts" in self.request.POST else None
        return PartsOfForm(data, self.upload.organiser, [_as_offered(self.draft, self.upload)])

    def _about_parts(self) -> dict[str, Any]:
        if self.whole:
            unused = portal_parts.unused_files(self.request, self.whole.event).defer("data").order_by("file_name")
            return {"whole": self.whole, "unused": unused}
        return portal_parts.which_part_context(self.upload, self.draft)

    def context(self) -> dict[str, Any]:
        upload, codes = self.upload, {finding.code.split("-")[0] for finding in self.upload.errors}
        guessed = not self.whole and any(finding.code == "encoding-guessed" for finding in upload.findings)
        unclear = bool(upload.match and upload.match.candidates and upload.event is None)
        context: dict[str, Any] = {
            "organiser": self.draft.organiser,
            "draft": self.draft,
            "upload": upload,
            "event": upload.event,
            "preview": self,
            "open": {
                "columns": "column" in codes or (upload.reading.ranking is None and "no" not in codes),  # as no-ranking
                "facts": self.facts.errors or guessed or (codes & _FACTS and not unclear),
                "which": "event" in codes or self.which.errors,
            },
            "edits": self.mends(),
            "carried": self.carried(),
            "rulings": rulings_on(upload.event),
            "namesakes": [(name, [(mend_key(e), e.id) for e in answers]) for name, answers in self.namesakes()],
        }
        context |= self._about_parts()
        if upload.event and upload.arrived_at:
            context["newer"] = upload.event.submissions.filter(sent_at__gt=upload.arrived_at).order_by("version").last()
        if assessment := upload.assessment:
            context |= {"assessment": assessment, "ranking": assessment.scored.ranking}
            if not upload.errors:
                context |= {
                    "same": submitting.same_result(assessment),
                    **differences_context(upload.event, assessment.scored.placings),
                }
            context |= assessed_context(
                self.request,
                assessment,
                self.request.path,
                assessment.ruled,
                lambda number: reverse("organiser:entrant", args=[self.draft.pk, number]),
            )
            if self.whole:
                context["doubts"] = portal_parts.other_doubts(self.whole, context["doubts"])
            return context
        return context | findings_context(upload.findings)


@for_organiser_or_staff("draft")
def preview(request: HttpRequest, organiser: Organiser, pk: UUID) -> HttpResponse:
    draft = own_drafts(request, organiser).filter(pk=pk).first()
    if draft is None:
        words = {"title": _("This preview has expired"), "advice": _("Please upload the file again."), "sign_out": True}
        return render(request, "error.html", words, status=404)
    if draft.submission_id:
        return redirect("organiser:result", draft.submission_id)
    if draft.part_id:
        return redirect("organiser:parts", draft.event_id)
    if "submit" in request.POST:
        return _submit(request, draft)
    page = Preview(request, draft)
    if page.whole and "parts_answers" in request.POST:
        portal_parts.answer_questions(request, page.whole)
        return redirect("organiser:preview", pk)
    if "as_parts" in request.POST and not page.whole and page.parts_of.is_valid():
        return portal_parts.add_chosen_files(request, organiser, page.parts_of) or redirect("organiser:preview", pk)
    if (choices := page.chosen()) is None:
        return render(request, "organiser/preview.html", page.context())
    submitting.choose(draft, choices)
    if page.columns.is_bound:
        portal_parts.remember_columns(request, submitting.examine_draft(draft))
    return redirect("organiser:preview", pk)


def _submit(request: HttpRequest, draft: Draft) -> HttpResponse:
    try:
        submission, new, _assessment = submitting.submit_draft(
            Actor.of(request.user), draft, request.POST.get("seen", "")
        )
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect("organiser:preview", draft.pk)
    if new:
        messages.success(request, _("Thank you. We have your result."))
    elif draft.arrived_at and submission.sent_at == draft.arrived_at:
        messages.info(request, _("We already have this very result. It counts as received at the time that you gave."))
    else:
        messages.info(request, _("We already have this very result, so nothing was added."))
    return redirect("organiser:batch", draft.batch) if draft.batch else redirect("organiser:result", submission.pk)


@for_organiser_or_staff("draft")
def entrant(request: HttpRequest, organiser: Organiser, pk: UUID, number: int) -> HttpResponse:
    draft = get_object_or_404(own_drafts(request, organiser), pk=pk, submission=None)
    assessment, choices = submitting.examine_draft(draft).assessment, Choices.unpack(draft.choices)
    if assessment is None or number >= len(assessment.in_file.entrants):
        raise Http404
    found = assessment.in_file.entrants[number]
    form = EntrantForm(posted(request), found, number, assessment.scored.placings)
    if form.is_bound and form.stale:
        messages.info(request, form.stale)
        return redirect("organiser:preview", pk)
    if form.is_valid():
        submitting.choose(draft, replace(choices, edits=form.after(choices.edits)))
        return redirect("organiser:preview", pk)
    context = {
        "organiser": organiser,
        "form": form,
        "title": _("Change an entrant"),
        "about": _("%(players)s. The secretary will see each change beside the original.") % {"players": lineup(found)},
        "button": _("Make the change"),
        "back": reverse("organiser:preview", args=[pk]),
    }
    return render(request, "organiser/confirm.html", context)
