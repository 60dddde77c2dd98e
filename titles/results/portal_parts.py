"""The portal's pages for an event in parts: all its parts with their plan, one part, and a file that is to be one."""

import datetime as dt
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from registry.core import clock
from registry.core.changes import Actor, one_at_a_time
from registry.core.refusal import Refusal
from registry.core.write_limit import writing
from registry.intake.decisions import Choices
from registry.intake.parts import Whole, further_file, in_force, part_errors, part_findings, read_parts, results_to_take
from registry.intake.upload import Upload
from registry.models import Draft, Event, EventPart, Organiser
from registry.scoring.doubts import INTERIM, TITLED_PART
from registry.scoring.findings import Finding, Level, errors
from registry.scoring.members import lineup
from registry.scoring.ranking import Ranking, stated_from
from registry.web.access import acting, for_organiser_or_staff, own_drafts
from registry.web.downloads import original_file, original_path
from registry.web.submitting import messages_of
from titles.results import parts as services
from titles.results import submitting
from titles.results.display import findings_context
from titles.results.parts_forms import FileFactsForm, PartFactsForm, PartsOfForm, PlanForm, ResultsForm, StaffPlanForm
from titles.results.upload_forms import ColumnsForm, StaffUploadForm, UploadForm

_ENTRANTS_SHOWN = 50


def _user(request: HttpRequest) -> User:
    assert isinstance(request.user, User)
    return request.user


def _pressed(request: HttpRequest, *buttons: str) -> Any:
    """The posted data, for the form that has one of these buttons."""
    return request.POST if any(name in request.POST for name in buttons) else None


@contextmanager
def _refusals_shown(request: HttpRequest) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        for message in messages_of(refusal)[:5]:
            messages.error(request, message)


def _files_form(request: HttpRequest, button: str, many: bool) -> UploadForm:
    form_class, data = StaffUploadForm if acting(request) else UploadForm, _pressed(request, button)
    form = form_class(data, request.FILES if data else None, many=many)
    form.fields["file"].label = _("Files") if many else _("File")
    return form


def start_drafts(
    request: HttpRequest, organiser: Organiser, form: UploadForm, event: Event | None, batch: UUID | None = None
) -> list[UUID]:
    """Holds each of a valid form's files as a draft, and returns their keys."""
    arrived_at = form.cleaned_data.get("arrived_at")
    return [
        submitting.start_draft(_user(request), organiser, name, data, event, batch, arrived_at).pk
        for name, data in form.contents()
    ]


def unused_files(request: HttpRequest, event: Event) -> QuerySet[Draft]:
    """The event's files that have been uploaded, but are neither parts nor submitted."""
    return own_drafts(request, event.organiser).filter(event=event, whole=False, submission=None, part=None)


def _used(request: HttpRequest, draft: Draft, part: EventPart) -> None:
    """Notes that a file is now a part. The time that staff gave for it is offered as that of the whole."""
    event = part.event
    if draft.arrived_at:
        services.whole_draft(_user(request), event, max(draft.arrived_at, _arrival(request, event) or draft.arrived_at))
    with writing():
        Draft.objects.filter(pk=draft.pk).update(part=part, data=b"", choices={})


def _arrival(request: HttpRequest, event: Event) -> dt.datetime | None:
    drafts = own_drafts(request, event.organiser).filter(event=event, whole=True, submission=None)
    return drafts.values_list("arrived_at", flat=True).first()


def add_files(request: HttpRequest, event: Event, drafts: Sequence[UUID], sure: bool = False) -> HttpResponse:
    """Makes parts of files. One with errors waits for the uploader, and so does a likely correction unless `sure`."""
    before = {None, *event.parts.live()} if in_force(event) else set(event.parts.live())
    added, waiting = 0, []
    with writing():
        Draft.objects.filter(pk__in=drafts, part=None).update(event=event)
    for key in drafts:  # one file in memory at a time
        if (draft := Draft.objects.filter(pk=key, part=None).first()) is None:
            continue  # a first click has added it
        upload = services.read_draft_as_part(draft, event)
        further = None if sure or not before else further_file(upload)
        if part_errors(upload) or (further and further.likely == "correction" and further.part in before):
            waiting.append(key)
            continue
        with _refusals_shown(request):
            part, new = services.add_part(Actor.of(request.user), event, upload)
            _used(request, draft, part)
            added += new
            if not new:
                names = {"file": draft.file_name, "part": part.label}
                messages.info(request, _("We already hold %(file)s, as the part “%(part)s”.") % names)
    if added:
        done = ngettext("We have added %(count)s part.", "We have added %(count)s parts.", added)
        messages.success(request, done % {"count": added})
    if len(waiting) == len(drafts) == 1:
        return redirect("organiser:part-file", event.pk, waiting[0])
    return redirect("organiser:parts", event.pk)


def add_chosen_files(request: HttpRequest, organiser: Organiser, form: PartsOfForm) -> HttpResponse | None:
    """Does what a valid form says. None if it is refused."""
    with _refusals_shown(request):
        event = form.event or services.event_for_parts(Actor.of(request.user), organiser, **form.new_event())
        return add_files(request, event, [UUID(key) for key in form.cleaned_data["ticked"]])
    return None


@for_organiser_or_staff("events")
def parts(request: HttpRequest, organiser: Organiser, pk: int) -> HttpResponse:
    event, actor = get_object_or_404(organiser.events, pk=pk), Actor.of(request.user)
    whole, files = Whole(event), _files_form(request, "add", many=True)
    results = ResultsForm(_pressed(request, "take"), results_to_take(event))
    # Staff say when it arrived only as they go on to the preview.
    form_class = StaffPlanForm if acting(request) and not _pressed(request, "save", "up") else PlanForm
    plan = form_class(_pressed(request, "check", "save", "up"), whole, _arrival(request, event))
    if files.is_valid():
        return add_files(request, event, start_drafts(request, organiser, files, event))
    if results.is_valid():
        with _refusals_shown(request), one_at_a_time():
            count = sum(services.add_result(actor, event, other).new for other in results.chosen())
            done = ngettext("We have added %(count)s result.", "We have added %(count)s results.", count)
            messages.success(request, done % {"count": count})
        return redirect("organiser:parts", pk)
    if plan.stale:
        messages.warning(request, _("The parts have changed since that page was shown. Here they are as they stand."))
        return redirect("organiser:parts", pk)
    if plan.is_valid():
        return _confirm_plan(request, event, plan)
    context = {
        "organiser": organiser,
        "event": event,
        "whole": whole,
        "version": in_force(event),
        "plan": plan,
        "files": files,
        "results": results,
        "unused": unused_files(request, event).defer("data").order_by("file_name"),
        **findings_context(errors(whole.combined.findings) if whole.parts[1:] else ()),
    }
    return render(request, "organiser/parts.html", context)


def _confirm_plan(request: HttpRequest, event: Event, form: PlanForm) -> HttpResponse:
    actor = Actor.of(request.user)
    with _refusals_shown(request):
        with one_at_a_time():
            for part, stated in form.stated():
                services.restate_part(actor, part, stated=stated)
            services.set_plan(actor, event, form.plan())
        if "check" in request.POST:
            draft = services.whole_draft(_user(request), event, form.cleaned_data.get("arrived_at"))
            return redirect("organiser:preview", draft.pk)
        messages.success(request, _("That is saved."))
    return redirect("organiser:parts", event.pk)


def _ranking_context(ranking: Ranking | None, findings: Iterable[Finding]) -> dict[str, Any]:
    """The context of one part's ranking and findings. That it calls itself a part needs no saying."""
    entrants = ranking.entrants if ranking else ()
    shown = [(one, lineup(one._replace(team=""))) for one in entrants[:_ENTRANTS_SHOWN]]
    found = findings_context([one for one in findings if one.code not in (INTERIM, TITLED_PART)])
    return {"ranking": ranking, "leaders": shown, "more": len(entrants) - len(shown), **found}


@for_organiser_or_staff("events")
def part(request: HttpRequest, organiser: Organiser, pk: int, key: int) -> HttpResponse:
    event, actor = get_object_or_404(organiser.events, pk=pk), Actor.of(request.user)
    # By the row's own key, so that an old page cannot remove a newer file.
    found = get_object_or_404(event.parts, pk=key)
    if found.removed_at:
        messages.info(request, _("That part has been changed or removed. Here are the parts as they stand."))
        return redirect("organiser:parts", pk)
    facts, file = PartFactsForm(_pressed(request, "facts"), found), _files_form(request, "replace", many=False)
    if file.is_valid():
        draft = Draft.objects.get(pk=start_drafts(request, organiser, file, event)[0])
        return _replace(request, draft, found)
    if "again" in request.POST and (path := original_path(found)):
        arrived_at = (_arrival(request, event) or clock.now()) if acting(request) else None
        data = path.read_bytes()
        draft = submitting.start_draft(_user(request), organiser, found.file_name, data, event, None, arrived_at)
        submitting.choose(draft, Choices(stated_from(found.stated), **found.options))
        return _to_file(draft, found)
    if facts.is_valid() or "remove" in request.POST:
        with _refusals_shown(request):
            if facts.is_bound:
                services.restate_part(actor, found, stated=facts.stated(), label=facts.cleaned_data["label"])
                messages.success(request, _("That is saved."))
            else:
                services.remove_part(actor, found)
                messages.success(request, _("“%(part)s” is no longer a part.") % {"part": found.label})
        return redirect("organiser:parts", pk)
    context = {"organiser": organiser, "event": event, "part": found, "facts": facts, "file": file}
    context |= {"has_file": bool(original_path(found))}
    context |= _ranking_context(read_parts([found])[0].ranking, found.findings)
    return render(request, "organiser/part.html", context)


@for_organiser_or_staff("events")
def original(request: HttpRequest, organiser: Organiser, pk: int, key: int) -> FileResponse:
    return original_file(get_object_or_404(EventPart, event__organiser=organiser, event=pk, pk=key))


def _to_file(draft: Draft, replacing: EventPart | None) -> HttpResponse:
    page = reverse("organiser:part-file", args=[draft.event_id, draft.pk])
    return redirect(f"{page}?part={replacing.pk}" if replacing else page)


def _replace(request: HttpRequest, draft: Draft, old: EventPart) -> HttpResponse:
    """Puts a file in a part's place. If the whole has been submitted before, it goes on to the differences."""
    event = old.event
    upload = services.read_draft_as_part(draft, event)
    if part_errors(upload):
        return _to_file(draft, old)
    with _refusals_shown(request):
        part, new = services.replace_part(Actor.of(request.user), old, upload)
        _used(request, draft, part)
        if not new:
            messages.info(request, _("We already hold this very file as that part."))
            return redirect("organiser:parts", event.pk)
        messages.success(request, _("“%(part)s” is replaced.") % {"part": old.label})
        if in_force(event) and Whole(event).confirmed:
            whole = services.whole_draft(_user(request), event, _arrival(request, event))
            return redirect("organiser:preview", whole.pk)
    return redirect("organiser:parts", event.pk)


def which_part_context(upload: Upload, draft: Draft, asked: str = "") -> dict[str, Any]:
    """The context of `organiser/which_part.html`. `asked` is the key of a part that the file was sent to replace."""
    event, further = upload.event, further_file(upload)
    held = Whole(event).parts if event else []
    named = next((one for one in held if str(one.pk) == asked), None)
    return {
        "further": further,
        "held": held,
        "corrects": named or (further.part if further else None),
        "file_page": event and reverse("organiser:part-file", args=[event.pk, draft.pk]),
    }


@for_organiser_or_staff("events")
def part_file(request: HttpRequest, organiser: Organiser, pk: int, key: UUID) -> HttpResponse:
    """A file that is not a part yet: how it is read, and whether it is another part or corrects one."""
    event = get_object_or_404(organiser.events, pk=pk)
    draft = own_drafts(request, organiser).filter(pk=key, whole=False, submission=None, part=None).first()
    if draft is None:  # it has been used, as by a first click, or has expired
        return redirect("organiser:parts", pk)
    if request.method == "POST":
        draft.event = event
        submitting.choose(draft, Choices.unpack(draft.choices))
    if "another" in request.POST:
        return add_files(request, event, [key], sure=True)
    if "corrects" in request.POST:
        if old := next((one for one in event.parts.live() if str(one.pk) == request.POST.get("part")), None):
            return _replace(request, draft, old)
        messages.error(request, _("Choose the part that this file corrects."))
    if "discard" in request.POST:
        with writing():
            draft.delete()
        return redirect("organiser:parts", pk)
    upload, choices = services.read_draft_as_part(draft, event), Choices.unpack(draft.choices)
    reading = upload.reading
    facts = FileFactsForm(_pressed(request, "facts"), choices)
    columns = ColumnsForm(_pressed(request, "map"), reading.headings)
    if facts.is_valid():
        submitting.choose(draft, facts.over(choices))
        return redirect(request.get_full_path())
    if columns.is_valid():
        submitting.choose(draft, replace(choices, columns=columns.columns()))
        remember_columns(request, services.read_draft_as_part(draft, event))
        return redirect(request.get_full_path())
    wrong = part_errors(upload)
    context = {"organiser": organiser, "event": event, "draft": draft, "facts": facts, "columns": columns}
    context |= {"wrong": wrong, "again": "part" in request.GET}
    ranking = reading.ranking and choices.stated.over(reading.ranking)
    context |= _ranking_context(ranking, [*wrong, *part_findings(reading.findings)])
    context |= which_part_context(upload, draft, request.GET.get("part", ""))
    return render(request, "organiser/part_file.html", context)


def remember_columns(request: HttpRequest, mapped: Upload) -> None:
    """Keeps the uploader's choice of columns for later files, if it gave a ranking."""
    if mapped.reading.ranking and not errors(f for f in mapped.reading.findings if f.code.startswith("column")):
        submitting.remember_columns(Actor.of(request.user), mapped, dict(mapped.choices.columns))
        messages.success(request, _("We will read tables with these headings the same way next time."))


def other_doubts(whole: Whole, doubts: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    """The preview's questions, without those that it asks with all their answers as questions about the parts."""
    asked = [one.message for one in whole.combined.questions]
    doubted = (one for one in whole.combined.findings if one.level is Level.QUESTION)
    twice = {(one.code, one.where) for one in doubted if any(text.startswith(str(one)) for text in asked)}
    return [one for one in doubts if (one["asked"].code, one["asked"].where) not in twice]


def answer_questions(request: HttpRequest, whole: Whole) -> None:
    """Stores the answers that the preview's form gives to the questions about the parts."""
    answers = {one.key: value for one in whole.combined.questions if (value := request.POST.get(f"parts-{one.key}"))}
    with _refusals_shown(request):
        services.answer_parts(Actor.of(request.user), whole.event, answers)
