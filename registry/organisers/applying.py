from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from registry.core.refusal import Refusal
from registry.organisers.applications import apply_for_sanction
from registry.web.fields import WebsiteField, time_zones
from registry.web.senders import sender_of
from registry.web.submitting import add_refusal, posted


class ApplicationForm(forms.Form):
    name = forms.CharField(label=_("Name of the organiser"), max_length=200)
    website = WebsiteField()
    time_zone = forms.ChoiceField(label=_("Time zone"), choices=time_zones)
    contact = forms.CharField(label=_("Your name"), max_length=150)
    email = forms.EmailField(label=_("Your e-mail address"), max_length=150)
    about = forms.CharField(
        label=_("Which events do you run?"),
        max_length=4000,
        widget=forms.Textarea(attrs={"rows": 4}),
        help_text=_("Their kind, how often, how many play, and on which platform."),
    )


def apply(request: HttpRequest) -> HttpResponse:
    form, application, status = ApplicationForm(posted(request)), None, 200
    if form.is_valid():
        try:
            application = apply_for_sanction(sender_of(request), **form.cleaned_data)
        except Refusal as refusal:
            add_refusal(form, refusal)
            status = 429
    return render(request, "public/apply.html", {"form": form, "application": application}, status=status)
