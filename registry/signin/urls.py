"""The addresses for joining and signing in. People join by invitation, so allauth's page for signing up is left out."""

from contextlib import nullcontext
from functools import wraps
from typing import Any

from allauth.account import views as account
from allauth.mfa.base import views as codes
from allauth.mfa.recovery_codes import views as recovery
from allauth.mfa.totp import views as totp
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.urls import include, path, re_path

from registry.core.changes import one_at_a_time
from registry.core.write_limit import writing
from registry.signin import joining
from registry.web.access import View


def _change(view: View) -> View:
    """Makes one change of a form of allauth's, so that it is saved with its entry in the action log or not at all."""

    @wraps(view)
    def run(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        with one_at_a_time() if request.method == "POST" else nullcontext():
            return view(request, **kwargs)

    return run


def _writing_on_get(view: View) -> View:
    """Puts a page within the limit on writers, since allauth notes on it that the recovery codes have been shown."""
    return login_required(writing()(view))


_passwords = [
    path("change/", _change(account.password_change), name="account_change_password"),
    path("reset/", account.password_reset, name="account_reset_password"),
    path("reset/done/", account.password_reset_done, name="account_reset_password_done"),
    re_path(
        r"^reset/key/(?P<uidb36>[0-9A-Za-z]+)-(?P<key>.+)/$",
        _change(account.password_reset_from_key),
        name="account_reset_password_from_key",
    ),
    path("reset/key/done/", account.password_reset_from_key_done, name="account_reset_password_from_key_done"),
]
_codes = [
    path("", codes.index, name="mfa_index"),
    path("authenticate/", codes.authenticate, name="mfa_authenticate"),
    path("reauthenticate/", codes.reauthenticate, name="mfa_reauthenticate"),
    path("totp/activate/", _change(totp.activate_totp), name="mfa_activate_totp"),
    path("totp/deactivate/", _change(totp.deactivate_totp), name="mfa_deactivate_totp"),
    path("recovery-codes/generate/", _change(recovery.generate_recovery_codes), name="mfa_generate_recovery_codes"),
    path("recovery-codes/", _writing_on_get(recovery.view_recovery_codes), name="mfa_view_recovery_codes"),
    path(
        "recovery-codes/download/",
        _writing_on_get(recovery.download_recovery_codes),
        name="mfa_download_recovery_codes",
    ),
]
urlpatterns = [
    path("invitation/<slug:token>/", joining.join, name="invitation"),
    path("accounts/", joining.signed_in, name="signed-in"),
    path("accounts/login/", account.login, name="account_login"),
    path("accounts/logout/", account.logout, name="account_logout"),
    path("accounts/inactive/", account.account_inactive, name="account_inactive"),
    path("accounts/reauthenticate/", account.reauthenticate, name="account_reauthenticate"),
    path("accounts/password/", include(_passwords)),
    path("accounts/codes/", include(_codes)),
]
