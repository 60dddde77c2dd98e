from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from registry.core.changes import Actor, change
from registry.core.refusal import Refusal
from registry.events.forms import TokenForm
from registry.events.tables import TokenTable
from registry.models import Organiser, Person, Token
from registry.organisers import tokens
from registry.web.access import for_organiser, person_of
from registry.web.submitting import carry_out, confirm, posted, same_secret
from registry.web.tables import paged


@change
def _create_once(actor: Actor, owner: Person, *, name: str) -> str:
    """Two of one name could not be told apart."""
    if owner.tokens.filter(revoked_at=None, name=name).exists():
        message = _("You already have a token called “%(name)s”. If you did not copy it, revoke it and make another.")
        raise Refusal(message % {"name": name})
    return tokens.create_token(actor, owner, name=name)


@for_organiser
def token_list(request: HttpRequest, organiser: Organiser) -> HttpResponse:
    form = TokenForm(posted(request))
    created = carry_out(request, form, same_secret(request, _create_once), person_of(request))
    live = Token.objects.filter(owner__organiser=organiser, revoked_at=None).select_related("owner")
    context = {
        "organiser": organiser,
        "form": TokenForm() if created else form,
        "secret": created and created[0],
        "tokens": paged(request, TokenTable(live)),
    }
    return render(request, "organiser/tokens.html", context)


@for_organiser
def revoke(request: HttpRequest, organiser: Organiser, pk: int) -> HttpResponse:
    token = get_object_or_404(Token, pk=pk, owner__organiser=organiser)
    return confirm(
        request,
        forms.Form,
        tokens.revoke_token,
        token,
        title=_("Revoke the token %(name)s") % {"name": token},
        about=_("Any program that uses it is refused from now on."),
        button=_("Revoke the token"),
        done=_("The token is revoked."),
        back=reverse("organiser:tokens"),
    )


@require_safe
def guide(request: HttpRequest) -> HttpResponse:
    """The manual's own page, as text, so that the site and the manual cannot differ."""
    return render(request, "public/guide.html", {"text": settings.API_GUIDE.read_text("utf-8")})
