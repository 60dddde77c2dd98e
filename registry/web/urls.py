from django.contrib.auth import views as auth
from django.urls import path, reverse_lazy

from registry.web import health, signin

urlpatterns = [
    path("healthz", health.healthz, name="healthz"),
    path("invitation/<slug:token>/", signin.join, name="invitation"),
    path("accounts/", signin.signed_in, name="signed-in"),
    path(
        "accounts/login/",
        auth.LoginView.as_view(template_name="account/login.html", authentication_form=signin.SignInForm),
        name="account_login",
    ),
    path("accounts/logout/", auth.LogoutView.as_view(), name="account_logout"),
    path(
        "accounts/password/change/",
        auth.PasswordChangeView.as_view(
            template_name="account/password_change.html", success_url=reverse_lazy("signed-in")
        ),
        name="account_change_password",
    ),
]
