"""Joining by invitation."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth import login, password_validation
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache

from registry.core.refusal import Refusal
from registry.signin import people
from registry.web.access import organiser_of
from registry.web.submitting import add_refusal, posted

_NEW_PASSWORD = forms.PasswordInput(attrs={"autocomplete": "new-password"})


class JoinForm(forms.Form):
    name = forms.CharField(label=_("Your name"), max_length=150)
    email = forms.EmailField(label=_("E-mail address"), max_length=150, help_text=_("You sign in with it."))
    password = forms.CharField(
        label=_("Password"),
        strip=False,
        widget=_NEW_PASSWORD,
        validators=[password_validation.validate_password],
        help_text=_("At least 10 characters."),
    )
    again = forms.CharField(label=_("The same password again"), strip=False, widget=_NEW_PASSWORD)

    def clean(self) -> dict[str, Any]:
        again = self.cleaned_data.pop("again", None)
        if again and self.cleaned_data.get("password", again) != again:
            self.add_error("again", _("The two passwords differ."))
        return self.cleaned_data


@never_cache
def join(request: HttpRequest, token: str) -> HttpResponse:
    invitation = people.open_invitation(token)
    if invitation is None:
        advice = _("It has been used, or has expired. If you have an account, sign in; if not, ask for a new link.")
        return render(request, "error.html", {"title": _("This link no longer works"), "advice": advice}, status=410)
    form = JoinForm(posted(request), initial={"email": invitation.email})
    form.fields["email"].disabled = bool(invitation.email)
    if form.is_valid():
        try:
            user = people.accept_invitation(invitation, **form.cleaned_data)
        except Refusal as refusal:
            add_refusal(form, refusal)
        else:
            login(request, user, backend="django.contrib.auth.backends.ModelBackend")
            messages.success(request, _("Your account is ready, and you are signed in."))
            return redirect("signed-in")
    return render(request, "account/join.html", {"form": form, "invitation": invitation})


@login_required
def signed_in(request: HttpRequest) -> HttpResponse:
    return redirect("organiser:home" if organiser_of(request) else "admin:index")
