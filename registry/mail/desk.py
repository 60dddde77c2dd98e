"""The desk's list of mail, with how each went."""

import datetime as dt
from collections import Counter
from collections.abc import Iterator
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import linebreaksbr

from registry.core import clock
from registry.desk.acts import Act, ActForm, ActPage
from registry.desk.cells import badge, link_to
from registry.desk.lists import choice_filter
from registry.desk.pages import Page
from registry.desk.site import HomeItem, Notice
from registry.mail import outbox, trial
from registry.models import Delivery, Installation, Mail

State = Delivery.State
_TONES = {State.SENT: "done", State.WAITING: "waiting", State.REFUSED: "failed"}
_REFUSALS_SHOWN_FOR = dt.timedelta(days=3)


def _with(state: Delivery.State) -> Any:
    return lambda found: found.filter(pk__in=Delivery.objects.filter(state=state).values("mail"))


_OUTCOMES = {
    "refused": ("Refused for an address", _with(State.REFUSED)),
    "waiting": ("Tried, but not taken yet", _with(State.WAITING)),
}
_KINDS = {
    "chosen": ("Chosen by players", lambda found: found.filter(chosen=True)),
    "other": ("All other mail", lambda found: found.filter(chosen=False)),
}


def _deliveries(mail: Mail) -> list[Delivery]:
    """A delivery for each of the mail's addresses. An unsaved one stands in where there is no record."""
    known = {delivery.address: delivery for delivery in mail.deliveries.all()}
    state, detail = (State.WAITING, "Not tried yet.")
    if mail.sent_at:
        state, detail = State.SENT, "By an earlier version, which kept no outcome for each address."
    return [known.get(to) or Delivery(address=to, state=state, detail=detail) for to in dict.fromkeys(mail.recipients)]


def _badge(delivery: Delivery) -> str:
    if delivery.detail == outbox.FILED:
        return badge("cancelled", "Not mailed")
    return badge(_TONES[State(delivery.state)], delivery.get_state_display())


class TrialForm(ActForm):
    to = forms.EmailField(label="Send it to", max_length=150)


class TrialAct(Act):
    """Shows the form again, under the server's answer."""

    def bound_form(self, request: HttpRequest, subject: Any) -> ActForm:
        form = super().bound_form(request, subject)
        form.initial["to"] = form.user.email
        return form

    def finish(self, request: HttpRequest, page: ActPage, subject: Any, result: Any) -> HttpResponse:
        return self.show(request, page, subject, form=self.bound_form(request, subject), trial=result)


class MailPage(Page[Mail]):
    help = "secretary/mail"
    folded_into = Installation
    order = 3
    about = (
        "Each address gets a copy of its own. A job goes on trying for about a day and a half if the mail server is "
        "down, but not for an address that it refuses."
    )
    list_display = ("subject", "to", "outcome", "created_at", "sent")
    list_filter = (choice_filter("outcome", "outcome", _OUTCOMES), choice_filter("kind", "kind", _KINDS))
    search_fields = ("subject",)
    ordering = ("-pk",)
    detail_template = "desk/mail.html"
    acts = [
        Act(
            slug="resend",
            label="Try the others again",
            service=outbox.send_again,
            about="It goes only to the addresses that have not had it.",
            done="The mail will be tried again in a moment.",
            offered=outbox.can_send_again,
            tone="primary",
        )
    ]
    list_acts = [
        TrialAct(
            slug="test",
            label="Send a test mail",
            service=trial.send_test,
            form=TrialForm,
            about="It is sent at once, and you see what the mail server answers. That can take half a minute.",
            repeatable=True,  # the guard against a second click would hold the write lock while the server answers
            template="desk/test_mail.html",
            context=lambda _: {"server": trial.server_in_words(), "sender": settings.DEFAULT_FROM_EMAIL},
            help="secretary/mail#send-a-test-mail",
        )
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Mail]:
        return super().get_queryset(request).prefetch_related("deliveries")

    def to(self, mail: Mail) -> str:
        return ", ".join(mail.recipients)

    def outcome(self, mail: Mail) -> str:
        deliveries = _deliveries(mail)
        counts = Counter(delivery.state for delivery in deliveries)
        if not counts:
            return "Its address has been erased"
        if filed := next((one for one in deliveries if one.detail == outbox.FILED), None):
            return _badge(filed)
        worst = next(state for state in (State.REFUSED, State.WAITING, State.SENT) if counts[state])
        partly = 0 < counts[State.SENT] < counts.total()
        return badge(_TONES[worst], f"Sent to {counts[State.SENT]} of {counts.total()}" if partly else worst.label)

    @admin.display(ordering="sent_at")
    def sent(self, mail: Mail) -> dt.datetime | None:
        return None if any(one.detail == outbox.FILED for one in _deliveries(mail)) else mail.sent_at

    def facts(self, row: Mail) -> Iterator[tuple[str, object]]:
        yield from (("Outcome", self.outcome(row)), ("Written", row.created_at), ("Sent", self.sent(row)))
        if not row.sent_at and (job := outbox.job_of(row)):
            yield "Its job", link_to(job, job.get_status_display())
        if row.chosen and not row.body:
            yield "Text", "Not kept: it is mail that a player chose."
        else:
            yield "Text", "Not shown: its link would sign someone in." if row.secret else linebreaksbr(row.body)

    def details(self, request: HttpRequest, row: Mail) -> dict[str, Any]:
        return {"deliveries": [(one, _badge(one)) for one in _deliveries(row)]}

    def on_home(self) -> Iterator[HomeItem]:
        if settings.MAIL_FOLDER:
            text = "No mail server is set up, so nobody gets our e-mail. It is written to a folder instead."
            yield Notice(text, "Read it here", self.list_url(), in_digest=False)
        if (backlog := outbox.backlog()).late:
            text = f"Mail has been waiting for over an hour. Not sent yet: {backlog.mails:,}."
            yield Notice(text, "See why", self.list_url(outcome="waiting"))
        refused = Delivery.objects.filter(state=State.REFUSED, at__gt=clock.now() - _REFUSALS_SHOWN_FOR)
        # A player's dead address is nothing that staff can mend.
        if count := refused.filter(mail__chosen=False).values("address").distinct().count():
            text = f"Addresses for which mail was refused in the last three days: {count:,}."
            # Or one refused address among the staff would cause a digest every day, to be refused in its turn.
            yield Notice(text, "See them", self.list_url(outcome="refused", kind="other"), in_digest=False)
