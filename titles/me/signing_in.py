"""The pages on which a player signs in and out."""

from urllib.parse import urlencode

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.middleware.csrf import get_token, rotate_token
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from registry.core.refusal import Refusal
from registry.models import Installation
from registry.web.access import onward
from registry.web.senders import sender_of
from registry.web.submitting import add_refusal, posted
from titles.me import codes
from titles.me.access import SESSION_KEY, signed_in

# The address that waits for its code. A session would keep it on the server, for anyone who asked.
_COOKIE = "player_address"


class AddressForm(forms.Form):
    email = forms.EmailField(
        label=_("Your e-mail address"), max_length=150, widget=forms.EmailInput({"autocomplete": "email"})
    )

    def clean_email(self) -> str:
        return str(self.cleaned_data["email"]).lower()


class CodeForm(forms.Form):
    code = forms.CharField(
        label=_("Your code"),
        max_length=100,
        widget=forms.TextInput({"autocomplete": "one-time-code", "autocapitalize": "characters", "autofocus": True}),
    )


def _step(request: HttpRequest, name: str) -> str:
    return reverse(name) + (f"?{urlencode({'next': page})}" if (page := onward(request)) else "")


def ask_for_code(request: HttpRequest) -> HttpResponse:
    form, status = AddressForm(posted(request)), 200
    if form.is_valid():
        try:
            return _sent(request, form.cleaned_data["email"])
        except Refusal as refusal:
            add_refusal(form, refusal)
            status = 429
    return render(request, "me/sign_in.html", {"form": form}, status=status)


def _sent(request: HttpRequest, email: str) -> HttpResponse:
    code = codes.send_code(sender_of(request), email)
    if code is None:
        words = gettext("This address has just had several codes, so we have sent no more. Use the latest of them.")
        messages.warning(request, words)
    elif Installation.get().demo and settings.MAIL_FOLDER and email.endswith("@example.org"):
        messages.info(request, gettext("The demo sends no mail, so here is the code: %(code)s") % {"code": code})
    response = redirect(_step(request, "me:code"))
    response.set_signed_cookie(
        _COOKIE,
        email.encode().hex(),
        max_age=3600,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


@never_cache
def enter_code(request: HttpRequest) -> HttpResponse:
    email, back = bytes.fromhex(request.get_signed_cookie(_COOKIE, "") or "").decode(), _step(request, "me:home")
    if signed_in(request) or not email:
        return redirect(back)
    form, status = CodeForm(posted(request)), 200
    if form.is_valid():
        get_token(request)  # makes sure that the browser has its secret
        try:
            sign_in = codes.use_code(sender_of(request), email, form.cleaned_data["code"], request.META["CSRF_COOKIE"])
        except Refusal as refusal:
            add_refusal(form, refusal)
            status = 429
        else:
            if sign_in:
                request.session.cycle_key()
                request.session[SESSION_KEY] = sign_in.key
                rotate_token(request)
                response = HttpResponseRedirect(onward(request) or back)
                response.delete_cookie(_COOKIE)
                return response
            form.add_error("code", _("That code is wrong, has been used or has expired. Check it, or ask for another."))
    context = {"form": form, "email": email, "back": back, "minutes": codes.MINUTES}
    return render(request, "me/code.html", context, status=status)


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    """Ends the player's sign-in only: the same browser may be signed in at the desk or the portal."""
    if not request.user.is_authenticated:
        request.session.flush()
    elif request.session.pop(SESSION_KEY, None):
        request.session.cycle_key()
    messages.success(request, gettext("You have signed out."))
    return redirect(_step(request, "me:home"))
