"""The desk's pages for jobs and the action log, and the state of the worker and the scheduler."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.db.models.functions import Coalesce
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html
from django.utils.text import Truncator

from registry.core import jobs, liveness
from registry.desk import two_steps
from registry.desk.acts import Act, always
from registry.desk.cells import badge
from registry.desk.inbox import Queue
from registry.desk.lists import choice_filter
from registry.desk.pages import Page
from registry.desk.site import HomeItem
from registry.models import Action, Installation, Job
from registry.models.log import with_actors


def _state(process: liveness.Process) -> str:
    if process.heard_at is None:
        return badge("failed", "Has never run")
    state = badge("done", "Running") if process.alive else badge("failed", "Silent")
    note = ", before the clock was set back" if process.ahead else ""
    return format_html("{} Last heard {}{}", state, liveness.when(process.heard_at), note)


def background_facts() -> list[tuple[str, str]]:
    """The worker and the scheduler, each with safe HTML."""
    return [(process.name, _state(process)) for process in liveness.processes()]


class JobPage(Page[Job]):
    help = "secretary/large-changes"
    folded_into = Installation
    order = 3
    about = "Work that is done in the background. A job that fails is tried a few times, and then waits for you."
    list_display = ("title", "state", "created_at", "finished_at", "summary")
    list_filter = ("status",)
    search_fields = ("title",)
    ordering = ("-pk",)
    acts = [
        Act(
            slug="retry",
            label="Try again",
            service=jobs.retry,
            done="The job will be tried again in a moment.",
            offered=lambda job: job.status == Job.Status.FAILED,
            at_once=always,
            tone="primary",
        )
    ]

    def routes(self) -> list[tuple[str, Callable[..., Any], str]]:
        return [*super().routes(), ("<number:pk>/progress/", self.progress_view, "progress")]

    def progress_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        if job := Job.objects.filter(pk=pk, kind=two_steps.KIND, arguments__has_key="act").first():
            return two_steps.follow(request, job, self.url_of(job) if self.has_view_permission(request) else "")
        return redirect(self.url_of(self.row(request, pk)))

    def state(self, job: Job) -> str:
        return badge(job.status, job.get_status_display())

    @admin.display(description="Outcome")
    def summary(self, job: Job) -> str:
        return Truncator(job.outcome).chars(160)

    def facts(self, row: Job) -> Iterator[tuple[str, object]]:
        yield from (("State", self.state(row)), ("Outcome", row.outcome), ("Attempts", row.attempts))
        yield from (("Created", row.created_at), ("Finished", row.finished_at))
        if row.status == Job.Status.WAITING:
            yield "Next attempt", row.due_at

    def on_home(self) -> Iterator[HomeItem]:
        yield from two_steps.notices()
        failed, url = (
            Job.objects.filter(status=Job.Status.FAILED).defer("private"),
            self.list_url(status__exact="failed"),
        )
        yield Queue("Failed jobs", failed, url, 20, True, "Failed job", Coalesce("finished_at", "created_at"))


_TOPICS = {
    "event": "Events",
    "series": "Series",
    "result": "Results",
    "organiser": "Organisers",
    "sanction": "Sanctions",
    "person": "People who sign in",
    "player": "Players",
    "request": "Queries and requests",
    "title": "Titles",
    "year": "Year starts",
    "rules": "Rules",
    "wizard": "Wizard",
}


def _on(topic: str, found: QuerySet[Action]) -> QuerySet[Action]:
    return found.filter(verb__startswith=topic)


TOPIC = choice_filter("topic", "topic", {key: (label, partial(_on, key)) for key, label in _TOPICS.items()})


class ActionPage(Page[Action]):
    help = "secretary#the-menu"
    order = 4
    about = "Every change: who made it, when, what it was, and why."
    list_display = ("at", "by", "what", "why")
    list_filter = (TOPIC, "organiser")
    search_fields = ("by", "what", "why", "message")
    ordering = ("-pk",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Action]:
        return with_actors(super().get_queryset(request))

    def row(self, request: HttpRequest, pk: int) -> Action:
        return self.get_queryset(request).get(pk=super().row(request, pk).pk)

    @admin.display(description="Who", ordering="by")
    def by(self, row: Any) -> str:
        return str(row.by)

    def facts(self, row: Action) -> Iterator[tuple[str, object]]:
        yield from (("When", row.at), ("Who", self.by(row)), ("Why", row.why), ("Organiser", row.organiser))
        yield "Told to the organiser", row.message
        shown = (pair for pair in row.details.items() if pair[0][0] != "_")  # the others are kept for undoing
        yield from ((name.replace("_", " ").capitalize(), value) for name, value in shown)
