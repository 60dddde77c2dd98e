"""Wizard's staff sign in like everyone else, but see nothing of bridge on the way."""

from typing import Any

from allauth.account.stages import LoginStageController
from allauth.account.views import LoginView
from django.http import HttpRequest

from registry.models import Installation
from registry.models.people import Role
from titles.wizard.public.views import while_shown

_WIZARD = "wizard/base.html"
sign_in = while_shown(LoginView.as_view(template_name="wizard/sign_in.html", extra_context={"account_layout": _WIZARD}))


def layout(request: HttpRequest) -> dict[str, Any]:
    """A context processor: the frame of the pages for passwords and codes. Only those pages ask for it."""

    def chosen() -> str:
        waiting = LoginStageController.enter(request, "mfa_authenticate")
        person = getattr(waiting.login.user if waiting else request.user, "person", None)
        wizard = person and person.role == Role.WIZARD and Installation.get().wizard_shown
        return _WIZARD if wizard else "base.html"

    return {"account_layout": chosen}
