"""The organiser's page for its players' claims: answering them, and making a one-time link."""

import datetime as dt

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.models import Organiser, Request
from registry.web.access import for_organiser
from registry.web.fields import LineField
from registry.web.submitting import AlreadyDone, carry_out, once, posted, same_secret
from titles.claims import services

LINK_LASTS = dt.timedelta(days=7)  # it is sent by hand, and may lie unread
_OUTCOMES = {
    "granted": "The claim is confirmed, and the player is told.",
    "declined": "The claim is refused, and the asker is told.",
    "open": "Your word is noted. This claim also needs the secretary, who will decide it.",
}


class LinkForm(forms.Form):
    player_ref = LineField(label="Your id for the player", help_text="As your results give it, or will.")


@change
def make_link(actor: Actor, organiser: Organiser, *, player_ref: str) -> str:
    url, _ = services.make_link(organiser, player_ref, LINK_LASTS)
    account = services.account_with(organiser, player_ref)
    whose = f"player {account.player_id}" if account else "an id that is in no result"
    log(actor, "claim.link-made", organiser, f"Made a one-time link for {whose}")
    return url


@for_organiser
def claims(request: HttpRequest, organiser: Organiser) -> HttpResponse:
    form = LinkForm(posted(request))
    waiting = organiser.requests.to_vouch_for()
    context = {"organiser": organiser, "form": form, "page": Paginator(waiting, 50).get_page(request.GET.get("page"))}
    if made := carry_out(request, form, same_secret(request, make_link), organiser):
        player_ref = form.cleaned_data["player_ref"]
        context |= {"form": LinkForm(), "link": made[0], "player_ref": player_ref, "days": LINK_LASTS.days}
        context["account"] = services.account_with(organiser, player_ref)
    return render(request, "organiser/claims.html", context)


@for_organiser
@require_POST
def answer(request: HttpRequest, organiser: Organiser, pk: int) -> HttpResponse:
    asked = get_object_or_404(organiser.requests, pk=pk, kind=Request.Kind.CLAIM)
    try:
        if (said := request.POST.get("answer")) not in ("confirm", "refuse"):
            raise Refusal("Choose Confirm or Refuse.")
        with once(request):
            services.answer_as_organiser(Actor.of(request.user), asked, confirmed=said == "confirm")
        messages.success(request, _OUTCOMES[asked.status])
    except AlreadyDone:
        messages.success(request, "That is done. It was sent twice, and carried out once.")
    except Refusal as refusal:
        messages.error(request, str(refusal))
    return redirect("organiser:claims")
