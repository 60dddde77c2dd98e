"""An act that is previewed, and then confirmed. If it declares that it is long, a job does each step.

A step takes only the form and gives only plain data, so a request and a job run the same code.
"""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import asdict, dataclass, field
from typing import Any
from uuid import uuid4

from django.contrib import messages
from django.contrib.auth.models import User
from django.db import models
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import reverse

from registry.core import clock, jobs, progress
from registry.core.changes import Actor, dry_run, one_at_a_time, powers_of_user
from registry.core.refusal import Refusal
from registry.desk.acts import Act, ActForm, ActPage, came_from, never
from registry.desk.cells import page_of, show_in_menu
from registry.desk.site import Notice
from registry.models import Job
from registry.scoring.packing import digest
from registry.web.access import require
from registry.web.submitting import AlreadyDone, form_key, messages_of, once_for, refuse_repeat

KIND = "long-act"
Status = Job.Status

_LARGE_FILE_BYTES = 100_000  # about 5,000 rows


@dataclass
class StepOutcome:
    """What came of sending an act's form."""

    done: str = ""  # the message, if it was carried out
    url: str = ""  # where that leads
    errors: list[str] = field(default_factory=list)
    preview: dict[str, Any] | None = None


@dataclass(frozen=True, kw_only=True)
class TwoStepAct(Act):
    """An act with a preview: its template's block `preview` shows the `result` of a dry run."""

    template: str = "desk/previewed.html"
    long: Callable[[ActForm], bool] = never  # whether this valid form is too much work for a request

    def try_out(self, form: ActForm) -> dict[str, Any]:
        """The template's `preview`, as JSON: `html` and `may_confirm`, and the ticks `offered` for any form field."""
        with dry_run():
            return {"html": self.preview_html(form, result=self.carry_out(form)), "may_confirm": True}

    def carry_out(self, form: ActForm) -> Any:
        # Copies, since a change that is rolled back still leaves its marks on the instances.
        values = {name: copy(value) for name, value in form.cleaned_data.items()}
        subject = [copy(form.subject)] if form.subject else []
        return self.serve(Actor.of(form.user), *subject, **values)

    def preview_html(self, form: ActForm, **context: Any) -> str:
        """The template's block `preview`."""
        return render_to_string(self.template, {"only": "desk/only_preview.html", "subject": form.subject, **context})

    def confirmed(self, form: ActForm) -> bool:
        return "confirm" in form.data and form.data.get("previewed") == _fingerprint(form)

    def respond(self, request: HttpRequest, page: ActPage, subject: models.Model | None) -> HttpResponse:
        form = self.bound_form(request, subject)
        if not form.is_valid():
            return self.show(request, page, subject, form=form)
        if self.long(form):
            return redirect(url_of(_hand_over(request, page, self, form)))
        return self.show_answer(request, page, form, self.answer(page, form, form_key(request), came_from(request)))

    def answer(self, page: ActPage, form: ActForm, key: str, then: str) -> StepOutcome:
        """Does one step. A refused Confirm is answered with a fresh preview too."""
        errors: list[str] = []
        if self.confirmed(form):
            try:
                with once_for(key):
                    result = self.carry_out(form)
                return StepOutcome(self.done.format(result=result), then or self.leads_to(page, form.subject, result))
            except Refusal as refusal:
                errors = messages_of(refusal)
        try:
            return StepOutcome(errors=errors, preview=self.try_out(form))
        except Refusal as refusal:
            return StepOutcome(errors=errors or messages_of(refusal))

    def show_answer(
        self, request: HttpRequest, page: ActPage, form: ActForm, answer: StepOutcome, **more: Any
    ) -> HttpResponse:
        if answer.done:
            messages.success(request, answer.done)
            return redirect(answer.url)
        for error in answer.errors:
            form.add_error(None, error)
        if answer.preview:
            more |= {"preview": answer.preview, "previewed": _fingerprint(form)}
            for name, ticks in answer.preview.get("offered", {}).items():
                form.fields[name].offer(dict(ticks))  # type: ignore[attr-defined]
        return self.show(request, page, form.subject, form=form, **more)


def _fingerprint(form: ActForm) -> str:
    """A digest of what was previewed. Changing the form means another preview, but rewording the reason does not."""
    counted = [name for name in form.fields if name not in ("reason", "message", "note", "file")]
    return digest(*((name, form[name].data) for name in counted))


def large_file(form: ActForm) -> bool:
    """Whether a `FileForm`'s file is too large for a request. An act gives this as its `long`."""
    return len(form.cleaned_data["data"]) > _LARGE_FILE_BYTES


def url_of(job: Job) -> str:
    return reverse("admin:registry_job_progress", args=[job.pk])


def _hand_over(request: HttpRequest, page: ActPage, act: TwoStepAct, form: ActForm) -> Job:
    """Enqueues a job for the step, in place of the person's earlier previews. A second click gets the same job."""
    data = _storable(form.sent)  # not the request's, since a form with a file has put the file's key there
    sent, confirmed, subject = digest(sorted(data.items())), act.confirmed(form), form.subject
    alike = _alike(request.user.pk, request.path)
    under_way = alike.filter(status__in=Job.UNFINISHED)
    if first := under_way.filter(arguments__sent=sent).first():  # without the lock, which its job may hold
        return first
    # By number, as in the action log: an erasure does not rewrite the titles of jobs.
    title = f"{act.label}: {subject._meta.verbose_name} {subject.pk}" if subject else act.label
    with one_at_a_time():
        if first := under_way.filter(arguments__sent=sent).first():
            return first
        refuse_repeat(form_key(request))
        replaced = alike.filter(private__isnull=False).exclude(pk__in=under_way.filter(arguments__confirmed=True))
        jobs.forget(replaced, "It was sent again.", Status.CANCELLED)
        return jobs.enqueue(
            KIND,
            uuid4().hex,
            title if confirmed else f"Preview of “{title}”",
            private={"data": data, "key": form_key(request), "then": came_from(request)},
            user=request.user.pk,
            path=request.path,
            page=page.model._meta.label_lower,
            act=act.slug,
            subject=subject.pk if subject else None,
            confirmed=confirmed,
            sent=sent,
        )


def _storable(sent: QueryDict) -> dict[str, list[str]]:
    """The sent values as JSON, without null characters, which PostgreSQL refuses."""
    names = [name for name in sent if name != "csrfmiddlewaretoken" and "\0" not in name]
    return {name: [text.replace("\0", "") for text in sent.getlist(name)] for name in names}


def _alike(user: Any, path: str) -> QuerySet[Job]:
    """One person's jobs for one act on one record."""
    return Job.objects.filter(kind=KIND, arguments__user=user, arguments__path=path)


def _about(job: Job) -> tuple[Any, TwoStepAct, Any]:
    """The job's page, its act, and its subject unless that has been removed."""
    page = page_of(job.arguments["page"])
    act = next(act for act in (*page.acts, *page.list_acts) if act.slug == job.arguments["act"])
    return page, act, page.model._default_manager.filter(pk=job.arguments["subject"]).first()


def _stored_form(job: Job, act: TwoStepAct, subject: Any, user: Any) -> ActForm:
    data = QueryDict(mutable=True)
    for name, values in job.private["data"].items():
        data.setlist(name, values)
    form = act.form(subject, data)
    form.user = user
    return form


@jobs.job(KIND, bind=True)
def do_step(job: Job) -> str:
    """Previews or carries out the act. That, its answer and the job's end are one commit, so no worker repeats it."""
    row = Job.objects.filter(pk=job.pk)
    if why := _obstacle(job):
        jobs.forget(row, why)
        return why
    page, act, subject = _about(job)
    form = _stored_form(job, act, subject, User.objects.get(pk=job.arguments["user"]))
    if not form.is_valid() or act.confirmed(form) != job.arguments["confirmed"]:
        answer = StepOutcome(errors=["The records have changed, and the form no longer fits them."])
    else:
        try:
            answer = act.answer(page, form, job.private["key"], job.private["then"])
        except AlreadyDone:
            return "It had been carried out already."
    private = {"answer": asdict(answer)} | ({} if answer.done else job.private)
    row.update(private=private, status=Status.RUNNING)  # an erasure has just ended its own job, among the others
    if answer.errors:
        jobs.end(row, Status.REFUSED, f"Nothing was changed. {answer.errors[0]}")
    return "Carried out." if answer.done else "The preview was worked out. Nothing was changed."


def _obstacle(job: Job) -> str:
    """Why the job must not do its step; empty if it may."""
    if job.private is None:
        return "Its form is no longer kept."
    _, act, subject = _about(job)
    if job.arguments["subject"] and not subject:
        return "What it was about has been removed in the meantime."
    user = User.objects.filter(pk=job.arguments["user"]).first()
    if not {act.power, act.power_over(subject)} <= powers_of_user(user):
        return "The person who asked for it may no longer do it."
    return ""


def follow(request: HttpRequest, job: Job, job_url: str) -> HttpResponse:
    """Shows how far the job is, and then answers as the act's own page would. It is open to whoever may do the act."""
    page, act, subject = _about(job)
    for power in (page.sees, act.power, act.power_over(subject) if subject else act.power):
        require(request, power)
    show_in_menu(request, job.arguments["path"])
    if request.method == "POST":
        if not jobs.call_off(job):
            messages.warning(request, "It was too late to call it off.")
        return redirect(url_of(job))
    if stored := (job.private or {}).get("answer"):
        answer = StepOutcome(**stored)
        if answer.done:
            messages.success(request, answer.done)
            return redirect(answer.url)
        if subject or not job.arguments["subject"]:
            form = _stored_form(job, act, subject, request.user)
            shown = answer if form.is_valid() else StepOutcome()
            return act.show_answer(request, page, form, shown, job=job, then=job.private["then"])
    context = {"title": act.label, "job": job, "job_url": job_url, "step": progress.latest(job.pk)}
    return render(request, "desk/long_act.html", page.context(request, subject) | context)


def notices() -> Iterator[Notice]:
    """The home page's notices of confirmed acts: those under way, and those refused within a day and not sent again."""
    shown = Job.objects.filter(kind=KIND, status__in=(*Job.UNFINISHED, Status.REFUSED), arguments__confirmed=True)
    for job in shown.exclude(finished_at__lte=clock.now() - jobs.PRIVATE_KEPT_FOR).defer("private"):
        what = f"“{job.title}”, confirmed at {job.created_at:%H:%M} UTC,"
        if job.unfinished:
            yield Notice(f"{what} is under way.", "Follow it", url_of(job), in_digest=False, level="info")
        elif not _alike(job.arguments["user"], job.arguments["path"]).filter(pk__gt=job.pk).exists():
            yield Notice(f"{what} was not carried out.", "See why", url_of(job), in_digest=False)


def forget_after_erasure(scrub: Callable[[str], str]) -> None:
    """Drops stored forms, previews and exports, since any may name the person.

    A confirmed act still goes ahead, unless `scrub` alters its form.
    """
    spared = []
    for job in jobs.with_private().filter(kind=KIND, status__in=Job.OPEN, arguments__confirmed=True):
        if all(scrub(text) == text for texts in job.private["data"].values() for text in texts):
            spared.append(job.pk)
    jobs.forget(jobs.with_private().exclude(pk__in=spared), "Someone was erased, and it may have named them.")
