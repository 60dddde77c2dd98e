from allauth.account import urls as account_urls
from django.urls import include, path

from registry.signin import joining

# Not its pages for signing up or changing an address: people join by invitation only.
_USED = (
    "login", "logout", "inactive", "reauthenticate", "change_password",
    "reset_password", "reset_password_done", "reset_password_from_key", "reset_password_from_key_done",
)  # fmt: skip

urlpatterns = [
    path("invitation/<slug:token>/", joining.join, name="invitation"),
    path("accounts/", joining.signed_in, name="signed-in"),
    path("accounts/", include([url for url in account_urls.urlpatterns if url.name.removeprefix("account_") in _USED])),
    path("accounts/codes/", include("allauth.mfa.urls")),
]
