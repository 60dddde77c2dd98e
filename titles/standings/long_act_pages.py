"""The page that follows a long act, and then answers as the act's own page would have."""

from collections.abc import Callable, Iterator
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from registry.core import progress
from registry.core.changes import one_at_a_time
from registry.desk import system
from registry.desk.site import HomeItem, Notice
from registry.models import Job
from registry.web.access import require
from titles.long_act_models import LongAct
from titles.standings.long_act_jobs import as_sent
from titles.standings.long_acts import SENT_AGAIN

CALLED_OFF = "It was called off."


class JobPage(system.JobPage):
    def routes(self) -> list[tuple[str, Callable[..., Any], str]]:
        return [*super().routes(), ("<number:pk>/progress/", self.progress_view, "progress")]

    def progress_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        """It is open to whoever may do the act: Wizard's staff see no other job."""
        if not (long_act := LongAct.objects.filter(job=pk).first()):
            return redirect(self.url_of(self.row(request, pk)))
        job, (sent, page, act, subject) = long_act.job, as_sent(long_act, request)
        require(request, page.sees)
        require(request, act.power)
        require(request, act.power_over(subject) if subject else act.power)
        if request.method == "POST":
            with one_at_a_time():
                LongAct.objects.waiting().filter(job=job).drop(CALLED_OFF)
            if LongAct.objects.filter(job=job, state=LongAct.State.DONE).exists():
                messages.warning(request, "It was too late to call it off.")
            return redirect(long_act.url)
        if outcome := long_act.outcome:
            if outcome.done:
                return act.finish(sent, page, subject, outcome.result)
            if subject or not long_act.subject_id:
                form = act.bound_form(sent, subject)
                if not form.is_valid():
                    return act.show(sent, page, subject, form=form, long_act=long_act)
                return act.answer(sent, page, subject, form, outcome, long_act=long_act)
        step = progress.latest(long_act.pk.hex)
        context = {"title": act.label, "long_act": long_act, "job": job, "step": step}
        context["job_url"] = self.has_view_permission(request) and self.url_of(job)
        context["failed"] = job.status == Job.Status.FAILED and not step
        return render(request, "desk/long_act.html", page.context(sent, subject) | context)

    def on_home(self) -> Iterator[HomeItem]:
        yield from super().on_home()
        confirmed = LongAct.objects.filter(confirmed=True).exclude(job__status=Job.Status.FAILED)
        for one in confirmed.exclude(state=LongAct.State.DONE).select_related("job").defer("data", "packed_outcome"):
            what = f"“{one.job.title}”, confirmed at {one.job.created_at:%H:%M} UTC,"
            if one.state == LongAct.State.WAITING:
                yield Notice(f"{what} is under way.", "Follow it", one.url, in_digest=False, level="info")
            elif one.dropped_because not in (CALLED_OFF, SENT_AGAIN):
                yield Notice(f"{what} was not carried out.", "See why", one.url, in_digest=False)
