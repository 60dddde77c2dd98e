"""Looking a file over, and mending how it is read, before it is submitted."""

from dataclasses import replace
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from registry.core.changes import Actor
from registry.core.refusal import Refusal
from registry.intake.decisions import Choices
from registry.intake.upload import Upload
from registry.models import Draft, Organiser
from registry.scoring.findings import errors
from registry.scoring.members import lineup
from registry.scoring.mends import ChangeNote, Edit, Verb, anchored, mend_key, wish
from registry.web.access import for_organiser_or_staff, own_drafts
from registry.web.submitting import posted
from titles.results import drafts
from titles.results.decision_view import fact_in_words, rulings_on
from titles.results.differences import compared
from titles.results.question_view import answers_in
from titles.results.result_view import assessed_context, findings_context
from titles.results.submitting import same_result
from titles.results.upload_forms import ColumnsForm, EntrantForm, EventChoiceForm, FactsForm


class Preview:
    def __init__(self, request: HttpRequest, draft: Draft) -> None:
        self.request, self.draft = request, draft
        self.upload, self.choices = drafts.examine_draft(draft), Choices.unpack(draft.choices)
        # Each of the page's forms is bound only when its own button was pressed.
        data = {name: request.POST if name in request.POST else None for name in ("facts", "map", "choose")}
        self.in_use = self.upload.assessment.case.chosen if self.upload.assessment else self.upload.choices
        self.facts = FactsForm(data["facts"], self.in_use, self.upload.event)
        self.columns = ColumnsForm(data["map"], self.upload.reading.headings)
        self.which = EventChoiceForm(data["choose"], self.upload)

    def chosen(self) -> Choices | None:
        """What the uploader has just said, if anything."""
        choices, given = self.choices, self.request.POST
        if self.facts.is_valid():
            return self._with_facts()
        if self.columns.is_valid():
            return replace(choices, columns=self.columns.columns())
        if self.which.is_valid():
            self.draft.event = self.which.events.get(self.which.cleaned_data["which"])
            return replace(choices, unnotified=self.draft.event is None)
        if "answers" in given and self.upload.assessment:
            return replace(choices, answers={**choices.answers, **answers_in(given["answers"])})
        if "undo" in given:
            kept = tuple(edit for edit in choices.edits if mend_key(edit) != given["undo"])
            carried = () if kept != choices.edits else (given["undo"][:100],)
            return replace(choices, edits=kept, taken_back=(*choices.taken_back, *carried))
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
        """Each with its key, and a remark."""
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
            kept = self.in_use.answers.keys() - self.choices.answers.keys() - assessment.ruled
            answered = ((one, one.chosen) for one in assessment.questions if one.key in kept)
            found += [(one.key, f"{one.message} {answer.label}") for one, answer in answered if answer]
        return found

    def namesakes(self) -> list[tuple[str, list[Edit]]]:
        asked = []
        for (who, placing, _points), accounts in self.upload.assessment.namesakes if self.upload.assessment else ():
            seat = placing.number, placing.entrant.members.index(who)
            answers = [Edit(Verb.IDENTIFY, *seat, account.player_ref) for account in accounts]
            answers.append(Edit(Verb.DISTINCT, *seat))
            asked.append((who.name, [anchored(edit, placing.entrant) for edit in answers]))
        return asked

    def context(self) -> dict[str, Any]:
        upload, codes = self.upload, {finding.code.split("-")[0] for finding in self.upload.errors}
        guessed = any(finding.code == "encoding-guessed" for finding in upload.findings)
        unclear = bool(upload.match and upload.match.candidates and upload.event is None)
        context: dict[str, Any] = {
            "organiser": self.draft.organiser,
            "draft": self.draft,
            "upload": upload,
            "event": upload.event,
            "preview": self,
            "open": {
                "columns": "column" in codes or upload.reading.ranking is None,
                "facts": self.facts.errors or guessed or (codes & _FACTS and not unclear),
                "which": "event" in codes or self.which.errors,
            },
            "edits": self.mends(),
            "carried": self.carried(),
            "rulings": rulings_on(upload.event),
            "namesakes": [(name, [(mend_key(e), e.id) for e in answers]) for name, answers in self.namesakes()],
        }
        if upload.event and upload.arrived_at:
            context["newer"] = upload.event.submissions.filter(sent_at__gt=upload.arrived_at).order_by("version").last()
        if assessment := upload.assessment:
            context |= {"assessment": assessment, "ranking": assessment.scored.ranking}
            if not upload.errors:
                context |= {"same": same_result(assessment), **compared(upload.event, assessment.scored.placings)}
            return context | assessed_context(
                self.request,
                assessment,
                self.request.path,
                assessment.ruled,
                lambda number: reverse("organiser:entrant", args=[self.draft.pk, number]),
            )
        return context | findings_context(upload.findings)


_FACTS = {"kind", "boards", "date", "event", "encoding", "size"}


@for_organiser_or_staff("draft")
def preview(request: HttpRequest, organiser: Organiser, pk: UUID) -> HttpResponse:
    draft = own_drafts(request, organiser).filter(pk=pk).first()
    if draft is None:
        words = {"title": _("This preview has expired"), "advice": _("Please upload the file again."), "sign_out": True}
        return render(request, "error.html", words, status=404)
    if draft.submission_id:
        return redirect("organiser:result", draft.submission_id)
    page = Preview(request, draft)
    if "submit" in request.POST:
        return _submit(request, draft, page.upload)
    if (choices := page.chosen()) is None:
        return render(request, "organiser/preview.html", page.context())
    drafts.choose(draft, choices)
    if page.columns.is_bound:
        mapped = drafts.examine_draft(draft)
        if mapped.reading.ranking and not errors(f for f in mapped.findings if f.code.startswith("column")):
            drafts.remember_columns(Actor.of(request.user), mapped, dict(choices.columns))
            messages.success(request, _("We will read tables with these headings the same way next time."))
    return redirect("organiser:preview", pk)


def _submit(request: HttpRequest, draft: Draft, upload: Upload) -> HttpResponse:
    try:
        submission, new = drafts.submit_draft(Actor.of(request.user), draft, upload, request.POST.get("seen", ""))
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
    assessment, choices = drafts.examine_draft(draft).assessment, Choices.unpack(draft.choices)
    if assessment is None or number >= len(assessment.in_file.entrants):
        raise Http404
    found = assessment.in_file.entrants[number]
    form = EntrantForm(posted(request), found, number)
    if form.is_bound and form.stale:
        messages.info(request, _("That entrant had been changed already. Your changes are listed below."))
        return redirect("organiser:preview", pk)
    if form.is_valid():
        drafts.choose(draft, replace(choices, edits=tuple(dict.fromkeys([*choices.edits, *form.edits()]))))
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
