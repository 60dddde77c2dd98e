"""The page on which a player chooses their mail, and the one that stops a mail with no sign-in."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from registry.core.refusal import Refusal
from registry.models import PlayerSignIn
from registry.web.submitting import posted
from titles.me.access import for_player
from titles.player_mail.choices import LABELS, choose_mail, read_token, stop_mail

Often = PlayerSignIn.Often


class MailForm(forms.Form):
    mail_titles = forms.BooleanField(
        label=LABELS["titles"], help_text=gettext_lazy("With its certificate."), required=False
    )
    mail_year_start = forms.BooleanField(
        label=LABELS["year_start"],
        help_text=gettext_lazy("A month before the year starts, with the points that you still need."),
        required=False,
    )
    mail_corrections = forms.BooleanField(
        label=LABELS["corrections"],
        help_text=gettext_lazy("Such as a result that is corrected or withdrawn."),
        required=False,
    )
    mail_points = forms.ChoiceField(
        label=LABELS["points"],
        choices=[
            (Often.NEVER, gettext_lazy("No mail")),
            (Often.DAILY, gettext_lazy("At most one mail a day")),
            (Often.WEEKLY, gettext_lazy("At most one mail a week")),
        ],
        required=False,
    )
    language = forms.ChoiceField(label=gettext_lazy("The language of your mail"), choices=settings.LANGUAGES)


@require_http_methods(["GET", "HEAD", "POST"])
@for_player
def choose(request: HttpRequest, sign_in: PlayerSignIn) -> HttpResponse:
    initial = {name: getattr(sign_in, name) for name in MailForm.base_fields}
    form = MailForm(posted(request), initial=initial)
    if form.is_valid():
        try:
            choose_mail(sign_in, **form.cleaned_data)
        except Refusal:  # the sign-in has just been deleted
            return redirect("me:home")
        messages.success(request, _("Your choice of mail is saved."))
        return redirect("me:mail")
    return render(request, "me/mail.html", {"sign_in": sign_in, "form": form})


@csrf_exempt  # RFC 8058: a mail program posts here with no cookie. The address is the proof
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def stop(request: HttpRequest, token: str) -> HttpResponse:
    if not (found := read_token(token)):
        advice = _("Check that you have the whole link. If you have deleted your sign-in, no more mail is sent.")
        return render(request, "error.html", {"title": _("This link does not work"), "advice": advice}, status=404)
    sign_in, topic = found
    if request.method == "POST":
        stop_mail(sign_in, topic)
    return render(request, "me/mail_stop.html", {"label": LABELS[topic], "on": getattr(sign_in, f"mail_{topic}")})
