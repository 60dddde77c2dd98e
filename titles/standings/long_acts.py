"""Hands an act that is too long for a request over to a job."""

from uuid import uuid4

from django.db.models import Model
from django.http import HttpRequest, QueryDict

from registry.core import jobs
from registry.core.changes import Actor, one_at_a_time
from registry.desk.acts import Act, ActForm, ActPage
from registry.models import Job
from registry.scoring.packing import digest
from titles.long_act_models import LongAct, LongActQuerySet

KIND = "long-act"
SENT_AGAIN = "You have confirmed it, or asked for another preview, since then."


def _data(form: ActForm) -> dict[str, list[str]]:
    """The form's and not the request's, since a form with a file has put the file's key there."""
    assert isinstance(form.data, QueryDict)
    return {name: values for name, values in sorted(form.data.lists()) if name != "csrfmiddlewaretoken"}


def _key(request: HttpRequest, form: ActForm) -> str:
    return digest(request.user.pk, request.path, _data(form))


def _under_way() -> LongActQuerySet:
    return LongAct.objects.waiting().exclude(job__status=Job.Status.FAILED)


def begun(request: HttpRequest, form: ActForm) -> LongAct | None:
    """By an earlier click. It is found without waiting for the lock, which its job may hold."""
    return _under_way().filter(key=_key(request, form)).first()


def hand_over(
    request: HttpRequest, page: ActPage, act: Act, subject: Model | None, form: ActForm, confirmed: bool
) -> LongAct:
    user, pk = Actor.of(request.user).user, uuid4()
    assert user
    # By number, as in the action log: an erasure does not rewrite the titles of jobs.
    title = f"{act.label}: {subject._meta.verbose_name} {subject.pk}" if subject else act.label
    with one_at_a_time():
        if earlier := begun(request, form):
            return earlier
        alike = {"user": user, "page": page.model._meta.label_lower, "slug": act.slug}
        alike["subject_id"] = subject.pk if subject else None
        LongAct.objects.filter(**alike).exclude(pk__in=_under_way().filter(confirmed=True)).drop(SENT_AGAIN)
        job = jobs.enqueue(KIND, pk.hex, title if confirmed else f"Preview of “{title}”", pk=pk.hex)
        sent = {"key": _key(request, form), "address": request.get_full_path(), "data": _data(form)}
        return LongAct.objects.create(pk=pk, job=job, confirmed=confirmed, **alike, **sent)
