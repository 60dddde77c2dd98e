"""One job sends all chosen mail. It writes each as it sends it, so none waits in a queue or goes stale."""

import datetime as dt
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from uuid import uuid4

from django.conf import settings
from django.db.models import Max, Q
from django.utils import translation
from django.utils.encoding import iri_to_uri
from django.utils.translation import gettext_lazy

from registry.core import clock, jobs
from registry.core.changes import COMMAND_LINE, one_at_a_time
from registry.mail import outbox
from registry.models import Action, Delivery, Job, Mail, Player, PlayerSignIn
from titles.certificate.codes import claims
from titles.player_mail.choices import LABELS, stop_link
from titles.player_mail.news import TOPICS, News, Topic
from titles.public.certificates import certificate_of

State = Delivery.State

TURN_SECONDS = 30  # then it starts again, with the most pressing mail
_EVERY = dt.timedelta(hours=1)  # with nothing logged, since some mail falls due by the clock
_HELD_FOR = {State.WAITING: dt.timedelta(minutes=50), State.REFUSED: dt.timedelta(days=7)}
_SUBJECTS = {
    "titles": gettext_lazy("you have won a title"),
    "corrections": gettext_lazy("a correction has changed your title"),
    "year_start": gettext_lazy("you are about to lose WOTP"),
    "points": gettext_lazy("your new points"),
}
_LINK_LEFT_OUT = "[their own link]"


def _last_action() -> int:
    return Action.objects.aggregate(last=Max("pk"))["last"] or 0


def _unsettled() -> bool:
    """Whether staff have only just changed something, which they may undo, or results are being loaded."""

    def within(sweeps: int) -> Q:
        span = dt.timedelta(seconds=sweeps * settings.JOB_SWEEP_SECONDS)
        return Q(at__range=(clock.now() - span, clock.now() + span))  # they lie ahead after the clock is set back

    by_staff = Q(user__isnull=False, user__person__organiser=None) | Q(who=COMMAND_LINE.name)
    latest = Action.objects.filter(pk__gt=_last_action() - 200, pk__lte=_last_action())
    return latest.filter((by_staff & within(2)) | (Q(verb="results.imported") & within(8))).exists()


def _due_again(job: Job) -> bool:
    if job.unfinished:
        return False
    if not job.finished_at or abs(clock.now() - job.finished_at) >= _EVERY:
        return True
    return job.status != Job.Status.FAILED and job.arguments.get("compared_through") != _last_action()


@jobs.planner
def start_when_due() -> None:
    job = Job.objects.filter(kind=jobs.CHOSEN_MAIL).first()
    if job and not _due_again(job):
        return
    wanted = Q(mail_titles=True) | Q(mail_corrections=True) | Q(mail_year_start=True) | ~Q(mail_points="")
    if not PlayerSignIn.objects.filter(wanted).exists() or _unsettled():
        return
    if job:
        jobs.restart(job)
    else:
        jobs.enqueue(jobs.CHOSEN_MAIL, "all", "Send the mail that players have chosen")


def who_may_have_news() -> Iterator[tuple[Topic, int]]:
    for topic in TOPICS:
        jobs.run_due_mail()
        found = topic.who().exclude(sign_in__mail_held_until__gt=clock.now()).values_list("sign_in", flat=True)
        yield from ((topic, sign_in) for sign_in in sorted(set(found)))


@jobs.job(jobs.CHOSEN_MAIL, locked=False, bind=True)
def send_chosen(job: Job) -> str:
    """Takes one turn. Any other mail that falls due meanwhile goes first."""
    ours, through, until = jobs.attempt_of(job), _last_action(), time.monotonic() + TURN_SECONDS
    ours.update(arguments={})
    went: Counter[State | None] = Counter()
    ending = ""
    for topic, sign_in in who_may_have_news():
        jobs.run_due_mail()
        if (went and time.monotonic() > until) or _unsettled() or not ours.exists():
            ending = " It will go on in a moment."
            break
        went[_tell(sign_in, topic)] += 1
    else:
        ours.update(arguments={"compared_through": through})
    return f"Sent: {went[State.SENT]:,}. Refused: {went[State.REFUSED]:,}. Put off: {went[State.WAITING]:,}.{ending}"


def _tell(number: int, topic: Topic) -> State | None:
    """Sends a sign-in its news, if it has any. What the mail server puts off stays news."""
    row = PlayerSignIn.objects.filter(pk=number)
    with one_at_a_time():
        if not (sign_in := row.first()):
            return None
        if not (news := topic.news(sign_in)).items:
            news.note_as_told(sign_in)
            return None
    with translation.override(sign_in.language):
        try:
            subject, body, files = _written(topic, news)
        except Exception:  # the job's next attempt passes this one over, so that it holds up nobody else's
            row.update(mail_held_until=clock.now() + _HELD_FOR[State.WAITING])
            raise
    with one_at_a_time():
        if not getattr(row.first(), f"mail_{topic.name}", False):
            return None  # stopped or erased while it was being written
        sign_in.mails.filter(chosen=True, deliveries__state=State.WAITING).delete()
        # The desk stands in for a mailbox while there is no mail server. Otherwise no text is kept.
        kept = body if settings.MAIL_FOLDER else ""
        content = {"recipients": [sign_in.email], "subject": subject, "body": kept, "created_at": clock.now()}
        mail = Mail.objects.create(key=f"me:{topic.name}:{uuid4().hex}", sign_in=sign_in, chosen=True, **content)
    link = stop_link(sign_in, topic.name)
    headers = {"List-Unsubscribe": f"<{iri_to_uri(link)}>", "List-Unsubscribe-Post": "List-Unsubscribe=One-Click"}
    state = outbox.send_now(mail, link.join(body.rsplit(_LINK_LEFT_OUT, 1)), headers, files, secret=link.split("/")[-2])
    with one_at_a_time():
        if state != State.WAITING:
            news.note_as_told(sign_in)
        if state != State.SENT:
            row.update(mail_held_until=clock.now() + _HELD_FOR[state])
    return state


def _written(topic: Topic, news: News) -> tuple[str, str, list[outbox.Attachment]]:
    files = []
    for item in news.items if topic.name == "titles" else ():
        item["certificate"] = _certificate(item["player"])
        files += item["certificate"]
    context = {"items": news.items, "label": LABELS[topic.name], "stop_link": _LINK_LEFT_OUT}
    return *outbox.worded(_SUBJECTS[topic.name], f"me/chosen_{topic.name}", context), files


def _certificate(player: Player) -> list[outbox.Attachment]:
    """None for a hidden player, since nobody could check its code, or for a name that we have no font for."""
    from titles.certificate.drawing import draw
    from titles.certificate.fonts import MissingFont

    if not player.hidden:
        claim = claims(player.standing)[0]
        with suppress(MissingFont):
            pdf = draw(certificate_of(player, claim), settings.FONT_FOLDERS)
            return [(f"{claim.title.name}-player-{player.pk}.pdf", pdf, "application/pdf")]
    return []
