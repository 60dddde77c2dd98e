"""The desk's list of results and each result's page, with approving one or many."""

from collections.abc import Callable, Iterable, Iterator
from copy import copy
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.db.models import Exists, Model, OuterRef, Q, QuerySet, Sum
from django.http import FileResponse, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.utils.html import format_html, format_html_join

from registry.accounts import search
from registry.core.changes import Actor
from registry.core.refusal import Refusal
from registry.core.write_limit import Busy
from registry.desk.acts import Act, ActForm, ActPage, ReasonForm, TellOrganiserForm, came_from, onward
from registry.desk.cells import badge, desk_url, link_to
from registry.desk.inbox import Line, Queue
from registry.desk.lists import DaysFilter, choice_filter, ticked
from registry.desk.pages import Page
from registry.desk.site import HomeItem
from registry.desk.two_steps import StepOutcome
from registry.events.desk import CORRECT_ARRIVAL
from registry.intake.checklist import Assessment, reassess
from registry.intake.waiting import bring_up_to_date, show_waiting
from registry.models import Action, Event, Submission
from registry.models.events import NOT_NOTIFIED, SENT_LATE
from registry.models.people import Power
from registry.models.results import Obstacle
from registry.scoring.dates import spelt
from registry.scoring.packing import digest
from registry.scoring.points import plain
from registry.web.access import powers, require
from registry.web.downloads import original_file
from registry.web.fields import Readers, ReasonField
from registry.web.submitting import AlreadyDone
from titles.results import submitting
from titles.results.approving import Approvals, approve_events, approve_result, approve_results
from titles.results.decisions import about_result
from titles.results.desk_corrections import CORRECTIONS
from titles.results.desk_parts import numbered_part, parts_context
from titles.results.display import AnswerField, assessed_context, differences_context, stored_context
from titles.standings import long_work, previews
from titles.standings.previews import PreviewedAct, confirm_form, effects_context, titles_to_keep

MOST_AT_ONCE = 300
_ENTRANTS_IN_A_REQUEST = 3_000
_PREVIEW_WAITS = 1  # second, for the write lock: the rest of a result's page can be read without it
_BUSY = "Another change is being made, so this result cannot be approved just now. Reload the page in a moment."


class SharedReasonForm(ActForm):
    reason = ReasonField(Readers.ORGANISER, label="Your reason for accepting those that came late or un-notified")


def _ticked_keys(sent: QueryDict, name: str = ACTION_CHECKBOX_NAME) -> list[int]:
    given = sent.getlist(name)
    return sorted({int(key) for key in given if key.isdecimal() and len(key) < 16})[:MOST_AT_ONCE]


def _ticked_events(sent: QueryDict) -> list[Event]:
    return list(Event.objects.filter(pk__in=_ticked_keys(sent, "event")).select_related("organiser").order_by("pk"))


def _not_with_result(events: list[Event], results: Iterable[int]) -> list[Event]:
    """The events that are not approved anyway, with one of these results."""
    theirs = set(Submission.objects.filter(pk__in=results).values_list("event_id", flat=True))
    return [event for event in events if event.pk not in theirs]


def _as_seen(event: Event) -> str:
    return digest(event.name, event.kind, event.boards, event.starts_at, event.named_table_id)


def _shared_reason(sent: QueryDict) -> str:
    return sent.get("reason", "").replace("\0", "")[:2000]


def _is_long(form: ActForm) -> bool:
    keys = _ticked_keys(form.sent)
    entrants = Submission.objects.filter(pk__in=keys).aggregate(all=Sum("entrants", default=0))["all"]
    return len(keys) > long_work.RESULTS_IN_A_REQUEST or (len(keys) > 1 and entrants > _ENTRANTS_IN_A_REQUEST)


def _queue_url(page: ActPage) -> str:
    return f"{page.list_url()}?queue=approval"


@dataclass(frozen=True, kw_only=True)
class BulkApproval(PreviewedAct):
    """Approves many results, with one preview of their joint effect. They were ticked in their list.

    In the inbox, events are ticked with them.
    """

    def respond(self, request: HttpRequest, page: ActPage, subject: Model | None) -> HttpResponse:
        if not (_ticked_keys(request.POST) or _ticked_keys(request.POST, "event")):
            if onward(request):
                messages.info(request, "Nothing was ticked.")
            return redirect("admin:index" if onward(request) else _queue_url(page))
        try:
            return super().respond(request, page, subject)
        except AlreadyDone:
            messages.success(request, "They are approved. That was sent twice, and carried out once.")
            return redirect(came_from(request) or _queue_url(page))

    def confirmed(self, form: ActForm) -> bool:
        return "confirm" in form.sent

    def carry_out(self, form: ActForm) -> str:
        keys = list(Submission.objects.filter(pk__in=_ticked_keys(form.sent)).values_list("pk", flat=True))
        seen = {pk: form.sent.get(f"seen-{pk}", "") for pk in keys}

        def approve_all() -> str:
            events = _ticked_events(form.sent)
            if changed := [one for one in events if form.sent.get(f"seen-event-{one.pk}") != _as_seen(one)]:
                raise Refusal(f"“{changed[0]}” has changed since this page was shown. Please look again.")
            if left := self.serve(
                Actor.of(form.user), keys, seen=seen, shared_reason=_shared_reason(form.sent)
            ).left_out:
                raise left[min(left)]
            if refused := approve_events(Actor.of(form.user), events):
                raise Refusal(next(iter(refused.values())))
            posted = f"Results approved and posted: {len(keys):,}. " if keys else ""
            return f"{posted}Events approved: {len(events):,}." if events else posted.strip()

        return confirm_form(form.user, form.sent, approve_all, "")

    def try_out(self, form: ActForm) -> dict[str, Any]:
        keys = _ticked_keys(form.sent)
        chosen = Submission.objects.filter(pk__in=keys).order_by("pk")
        with_event = set(chosen.filter(event__status=Event.Status.NOTIFIED).values_list("pk", flat=True))

        def approve_all() -> tuple[Approvals, list[Submission], list[Event], dict[Event, str]]:
            approvals = self.serve(Actor.of(form.user), keys, shared_reason="preview")
            results = list(chosen.select_related("event").prefetch_related("event__organiser"))
            events = _not_with_result(_ticked_events(form.sent), approvals.approved)
            return approvals, results, events, approve_events(Actor.of(form.user), events)

        effects, ((digests, left), as_approved, events, refused) = previews.preview(
            approve_all, titles_to_keep(form.sent)
        )
        approved = [(event, _as_seen(event)) for event in events if event not in refused]
        ready = [submission for submission in as_approved if submission.pk in digests]
        for submission in ready:
            submission.awards_digest = digests[submission.pk]
        with_event.difference_update(left)
        return self.preview_of(form, effects, ready=ready, with_event=with_event, events=approved) | {
            "ready": len(ready) + len(approved),
            "events_left": [(desk_url(event), why) for event, why in refused.items()],
            "left": [(desk_url(one), str(one), _why_left_out(left[one.pk])) for one in as_approved if one.pk in left],
            "with_event": len(with_event),
            "late": any(submission.held for submission in ready),
            "cut": MOST_AT_ONCE if len(keys) == MOST_AT_ONCE else 0,
        }

    def show_answer(
        self, request: HttpRequest, page: ActPage, form: ActForm, answer: StepOutcome, **more: Any
    ) -> HttpResponse:
        if answer.errors:
            messages.error(request, f"This approved none of them. {answer.errors[0]}")
        late = answer.preview and answer.preview["late"]
        form = SharedReasonForm(None, initial={"reason": _shared_reason(form.sent)}) if late else ActForm(None)
        return super().show_answer(request, page, form, replace(answer, errors=[]), **more)

    def leads_to(self, page: ActPage, subject: Any, result: Any) -> str:
        return _queue_url(page)


def _why_left_out(refusal: Refusal) -> str:
    return "It needs a reason of its own. Open it." if refusal.code == "reason-missing" else str(refusal)


APPROVE_MANY = BulkApproval(
    slug="approve-selected",
    help="secretary/approving#approve-many-at-once",
    label="Approve the selected results",
    service=approve_results,
    long=_is_long,
    done="{result}",
    offered=lambda _: False,  # reached from the list's ticks
    power=Power.APPROVE,
    template="desk/approve_results.html",
)


class ApproveForm(TellOrganiserForm):
    reason = ReasonField(Readers.ORGANISER, label="Message to the organiser", required=False)
    seen = forms.CharField(widget=forms.HiddenInput)
    everyone = forms.BooleanField(required=False, widget=forms.HiddenInput)


class AnswerQuestionForm(ActForm):
    answers = AnswerField(label="Your answer")

    def set_up(self) -> None:
        questions = reassess(self.subject).questions if _waiting(self.subject) else ()
        self.fields["answers"].offer(questions)  # type: ignore[attr-defined]


# It has a view of its own, since its form is on the result's page.
_APPROVE = Act(slug="approve", label="Approve and post", service=approve_result)


def _waiting(submission: Submission) -> bool:
    return submission.status == Submission.Status.WAITING


_LATE = Exists(Event.objects.filter(SENT_LATE | NOT_NOTIFIED, pk=OuterRef("event"), excused=False))
QUEUES: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "approval": ("Results to approve", lambda found: found.waiting().exclude(_LATE)),
    "late": ("Late or not notified", lambda found: found.waiting().filter(_LATE)),
}


def _clean(found: QuerySet[Submission]) -> Q:
    """The condition for results without a warning. The waiting ones are judged as things stand now."""
    waiting = list(found.filter(status=Submission.Status.WAITING).select_related("event"))
    bring_up_to_date(waiting)
    clean_now = [row.pk for row in waiting if not (row.warnings or row.held)]
    return Q(pk__in=clean_now) | (Q(warnings=0, held=False) & ~Q(status=Submission.Status.WAITING))


WARNED = choice_filter(
    "warnings",
    "warned",
    {
        "no": ("None", lambda found: found.filter(_clean(found))),
        "yes": ("Some", lambda found: found.exclude(_clean(found))),
    },
)


def _line(row: Submission) -> Line:
    """A waiting result in the inbox, with all that is unusual about it. It is routine if nothing is."""
    event, others = row.event, row.warnings - row.late - row.unnotified
    own_decision = {
        "Has a question": row.open_questions,
        "A correction": row.correction,
        "Its event has a move to decide": event.new_starts_at,
        "Its event has a special table": event.status == Event.Status.NOTIFIED and event.has_typed_table,
        "Needs a reason": row.held and not (row.late or row.unnotified or row.correction),
    }
    to_note = {
        "Late": row.late,
        "Not notified": row.unnotified,
        "Changed by hand": row.changes,
        "Held back from posting by itself": row.obstacle in (Obstacle.RUSHED, Obstacle.OVERLAP, Obstacle.LIFE_TITLE),
        f"Warnings: {others}": others > 0,
    }
    notes = [(badge("late", text),) for text, applies in (own_decision | to_note).items() if applies]
    facts = f"{event.organiser.code} · {spelt(row.end_date)} · {row.entrants:,} entrants, {plain(row.points)} points"
    tick = "" if any(own_decision.values()) else ACTION_CHECKBOX_NAME
    return Line(row, format_html("{} {}", facts, format_html_join(" ", "{}", notes)), tick, routine=not notes)


class ResultPage(Page[Submission]):
    help = "secretary/approving#approve-a-result"
    section = "Work"
    order = 2
    list_display = ("__str__", "organiser", "end_date", "sent_at", "entrants", "total", "warnings", "state")
    list_filter = (
        choice_filter("queue", "queue", QUEUES),
        ("end_date", DaysFilter),
        "event__organiser",
        WARNED,
        "status",
        "kind",
    )
    list_select_related = ("event__organiser",)
    search_fields = ("event__name", "event__event_id", "file_name")
    search_help_text = f"An event's name or id, a file's name, or {search.HELP}."
    ordering = ("-pk",)
    detail_template = "desk/result.html"
    acts = [
        Act(
            slug="answer",
            help="secretary/approving#answer-a-question",
            label="Answer a question",
            service=submitting.answer_at_the_desk,
            form=AnswerQuestionForm,
            done="Your answer is saved. It holds for later versions too.",
            offered=lambda _: False,  # each answer has its button on the result's page
            power=Power.APPROVE,
        ),
        Act(
            slug="return",
            help="secretary/approving#send-a-result-back",
            label="Return for mending",
            service=submitting.return_result,
            form=TellOrganiserForm,
            about="The organiser is asked for a new version, which will not count as late because of this.",
            done="The result is returned to the organiser.",
            offered=_waiting,
            power=Power.APPROVE,
        ),
        Act(
            slug="reject",
            help="secretary/approving#send-a-result-back",
            label="Reject",
            service=submitting.reject_result,
            form=TellOrganiserForm,
            about="This version earns nothing, and no other is asked for.",
            done="The result is rejected.",
            offered=_waiting,
            power=Power.APPROVE,
            tone="danger",
        ),
        Act(
            slug="reopen",
            help="secretary/approving#change-your-mind",
            label="Reopen",
            service=submitting.reopen_result,
            form=ReasonForm,
            about="A copy of this version goes back into the queue, where you can approve it.",
            done="The result is waiting again.",
            offered=lambda submission: submission.status in submitting.REOPENED,
            power=Power.APPROVE,
        ),
        CORRECT_ARRIVAL,
        *CORRECTIONS,
    ]
    list_acts = [APPROVE_MANY]
    actions = ["approve_selected"]

    @admin.action(description="Approve the selected results", permissions=["approve"])
    def approve_selected(self, request: HttpRequest, selected: QuerySet[Submission]) -> HttpResponse:
        """Answers as if the ticked results had been sent to the act's own address."""
        sent: Any = copy(request)
        sent.path, sent.POST = self.act_url(APPROVE_MANY.slug), request.POST.copy()
        keys = ticked(request, selected).values_list("pk", flat=True)[:MOST_AT_ONCE]
        sent.POST.setlist(ACTION_CHECKBOX_NAME, [str(pk) for pk in keys])
        return APPROVE_MANY.respond(sent, self, None)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Submission]:
        return Submission.objects.light().order_by(*self.ordering)

    def of_players(self, text: str) -> Q:
        return Q(pk__in=search.seats_named(text).in_versions().values("result"))

    def as_shown(self, rows: Iterable[Submission]) -> None:
        bring_up_to_date(rows)

    def organiser(self, submission: Submission) -> str:
        return submission.event.organiser.code

    @admin.display(description="Points in all")
    def total(self, submission: Submission) -> Decimal:
        return Decimal(plain(submission.points))

    def state(self, submission: Submission) -> str:
        if not _waiting(submission):
            return badge(submission.status, submission.get_status_display())
        if submission.open_questions:
            return badge("late", "Waiting: has a question")
        if submission.prepared:
            return badge("waiting", "Waiting: a part has changed")
        if submission.late or submission.unnotified:
            return badge("late", "Waiting: late" if submission.late else "Waiting: not notified")
        return badge("waiting", "Waiting: correction" if submission.correction else "Waiting")

    def facts(self, row: Submission) -> Iterator[tuple[str, object]]:
        yield from (("State", self.state(row)), ("Event", link_to(row.event)))
        yield "Organiser", link_to(row.event.organiser)

    def details(self, request: HttpRequest, row: Submission) -> dict[str, Any]:
        last_action = Action.objects.last()  # before anything else is read
        context = {"submission": row, "event": row.event, "original_url": self.act_url("original", row)}
        context |= about_result(request, row) | parts_context(row)
        if not _waiting(row):
            return context | stored_context(request, row)
        assessment = reassess(row)
        show_waiting(row, assessment)
        answer_url = self.act_url("answer", row) + onward(request) if Power.APPROVE in powers(request) else ""
        context |= assessed_context(request, assessment, answer_url)
        context |= differences_context(row.event, assessment.scored.placings)
        everyone = "everyone" in request.GET or request.POST.get("everyone") == "True"
        context |= {"before_cut_off": "before-cut-off" in assessment.codes, "everyone": everyone}
        return context | self._approval(request, row, assessment, last_action, everyone)

    def _approval(
        self, request: HttpRequest, row: Submission, assessment: Assessment, last_action: Action | None, everyone: bool
    ) -> dict[str, Any]:
        """What approving a waiting result would do, with the form for it. Or what stands in the way."""

        def approve() -> None:
            # The page's assessment was made outside the lock, so it serves only if no change has come in since.
            current = assessment if Action.objects.last() == last_action else None
            approve_result(Actor.of(request.user), copy(row), reason="preview", everyone=everyone, assessment=current)

        try:
            effects, _ = previews.preview(approve, titles_to_keep(request.POST), wait=_PREVIEW_WAITS)
        except Refusal as refusal:
            return {"obstacle": str(refusal)}
        except Busy:
            return {"obstacle": _BUSY}
        context = effects_context(request.user, request.POST, effects) | {"approve_url": self.act_url("approve", row)}
        if Power.APPROVE in powers(request):
            typed = {name: request.POST.get(name) for name in ("reason", "note")}
            form = context["form"] = ApproveForm(
                row, initial={"seen": assessment.as_seen, "everyone": everyone, **typed}
            )
            if assessment.held:
                form.fields["reason"] = ReasonField(Readers.ORGANISER, label="Your reason for accepting it")
        return context

    def routes(self) -> list[tuple[str, Callable[..., Any], str]]:
        own = [("approve", self.approve_view), ("original", self.original_view)]
        return [*super().routes(), *((f"<number:pk>/{name}/", view, name) for name, view in own)]

    def original_view(self, request: HttpRequest, pk: int) -> FileResponse:
        row = self.row(request, pk)
        return original_file(numbered_part(row, request.GET["part"]) if "part" in request.GET else row)

    def approve_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        require(request, Power.APPROVE)
        row, actor = self.row(request, pk), Actor.of(request.user)
        form = ApproveForm(row, request.POST)
        if request.method != "POST":
            return redirect(self.url_of(row))
        if "show" in request.POST:
            return self.detail_view(request, pk)
        try:
            if not form.is_valid():
                raise Refusal("Nothing was done: the form was incomplete, or the reason too long.")
            confirm_form(
                request.user,
                request.POST,
                lambda: _APPROVE.serve(actor, row, **form.cleaned_data),
                form.cleaned_data["reason"],
            )
        except Refusal as refusal:
            if refusal.code != "not-waiting" or row.status != Submission.Status.POSTED:
                messages.error(request, str(refusal))
                return self.detail_view(request, pk)  # with what was typed and ticked
            messages.info(request, "This result is approved. Its points were posted once.")
        else:
            messages.success(request, "The result is approved, and its points are posted.")
        return redirect(came_from(request) or self.url_of(row))

    def on_home(self) -> Iterator[HomeItem]:
        for order, (queue, (label, narrow)) in enumerate(QUEUES.items(), 2):
            found, url = (
                narrow(Submission.objects.light().select_related("event__organiser")),
                self.list_url(queue=queue),
            )
            yield Queue(label, found, url, order, kind="Result", since="sent_at", power=Power.APPROVE, line=_line)
