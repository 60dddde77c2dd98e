"""The job that does a long act's work, just as the request would have. A change and its outcome are one commit."""

import datetime as dt
import pickle
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import copy
from typing import Any, NamedTuple

from django.apps import apps
from django.contrib import admin
from django.http import HttpRequest, QueryDict

from registry.core import clock, jobs, progress
from registry.desk.pages import Page
from registry.web.access import powers
from registry.web.submitting import AlreadyDone
from titles.long_act_models import LongAct
from titles.standings.long_acts import KIND
from titles.standings.previewed import Outcome, PreviewedAct

_KEPT_FOR = dt.timedelta(days=1)


class Sent(NamedTuple):
    """What the act's own view had."""

    request: HttpRequest
    page: Page[Any]
    act: PreviewedAct
    subject: Any  # None too if it has been removed


def as_sent(long_act: LongAct, request: HttpRequest) -> Sent:
    """`request` says who is asking. The form and the address are the stored ones."""
    page = admin.site.get_model_admin(apps.get_model(long_act.page))
    assert isinstance(page, Page)
    act = next(act for act in (*page.acts, *page.list_acts) if act.slug == long_act.slug)
    assert isinstance(act, PreviewedAct)
    sent: Any = copy(request)
    sent.path, _, query = long_act.address.partition("?")
    sent.method, sent.GET, sent.POST = "POST", QueryDict(query), QueryDict(mutable=True)
    for name, values in long_act.data.items():
        sent.POST.setlist(name, values)
    return Sent(sent, page, act, page.model._default_manager.filter(pk=long_act.subject_id).first())


class _NoLongerWanted(Exception):
    """It has been called off, or another worker has answered it."""


@jobs.job(KIND, locked=False, leases=2)
def carry_on(pk: str) -> str:
    if long_act := LongAct.objects.waiting().filter(pk=pk).first():
        with progress.reported(pk), suppress(_NoLongerWanted):
            _work(long_act)
    return _in_words(LongAct.objects.filter(pk=pk).first())


def _work(long_act: LongAct) -> None:
    ours, asking = LongAct.objects.filter(pk=long_act.pk), HttpRequest()
    asking.user = long_act.user
    request, _, act, subject = as_sent(long_act, asking)

    @contextmanager
    def recording() -> Iterator[list[Any]]:
        if not ours.waiting().update(state=LongAct.State.DONE, data={}):
            raise _NoLongerWanted
        results: list[Any] = []
        yield results
        ours.update(packed_outcome=pickle.dumps(Outcome(done=True, result=results[0])))

    if long_act.subject_id and not subject:
        ours.drop("What it was about has been removed in the meantime.")
    elif not {act.power, act.power_over(subject)} <= powers(request):
        ours.drop("The person who asked for it may no longer do it.")
    else:
        form = act.bound_form(request, subject)
        try:
            if form.is_valid():
                outcome = act.work(request, subject, form, recording)
            else:
                outcome = Outcome(errors=["The records have changed, and the form no longer fits them."])
        except AlreadyDone:
            ours.waiting().update(state=LongAct.State.DONE, data={})
        else:
            ours.waiting().update(state=LongAct.State.ANSWERED, packed_outcome=pickle.dumps(outcome))


def _in_words(long_act: LongAct | None) -> str:
    if long_act is None:
        return "Nothing was changed: its form is no longer kept."
    if long_act.state == LongAct.State.DONE:
        return "Carried out."
    if long_act.state == LongAct.State.DROPPED:
        return f"Nothing was changed. {long_act.dropped_because}"
    if errors := long_act.outcome.errors:
        return f"Refused, and nothing was changed. {errors[0]}"
    return "The preview was worked out. Nothing was changed."


@jobs.planner
def forget_old_acts() -> None:
    old = LongAct.objects.filter(job__finished_at__lt=clock.now() - _KEPT_FOR)
    if old.exists():
        old.delete()
