"""A player writes in, downloads what we hold, asks for erasure, or deletes their sign-in."""

from contextlib import suppress

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from registry.core.changes import Actor
from registry.core.refusal import Refusal
from registry.models import Player, PlayerSignIn, Request
from registry.web.downloads import queued
from registry.web.senders import sender_of
from registry.web.submitting import add_refusal, posted
from titles.inbox import contact, players
from titles.inbox.services import send_query
from titles.me.access import SESSION_KEY, for_player, held_player, signed_in
from titles.privacy.export import as_download, export_own
from titles.privacy.sign_ins import delete_sign_in
from titles.public.players import public_player


class SureForm(forms.Form):
    """Has no fields, and shows a refusal."""


def write(request: HttpRequest, number: int | None = None) -> HttpResponse:
    """The public form. One who is signed in can also write about their own record while it is not public."""
    sign_in = signed_in(request)
    own = sign_in.players().filter(pk=number).first() if sign_in and number else None
    return contact.write(request, own or (None if number is None else public_player(number)), sign_in)


@require_POST
@for_player
def download(request: HttpRequest, sign_in: PlayerSignIn, number: int) -> HttpResponse:
    try:
        return _download(request, sign_in, held_player(sign_in, number))  # type: ignore[return-value]
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect("me:home")


@queued
def _download(request: HttpRequest, sign_in: PlayerSignIn, player: Player) -> HttpResponse:
    return as_download(player, export_own(sign_in, player))


@for_player
def erase(request: HttpRequest, sign_in: PlayerSignIn, number: int) -> HttpResponse:
    player, form = held_player(sign_in, number), SureForm(posted(request))
    if form.is_valid():
        try:
            send_query(sender_of(request), player, sign_in, kind=Request.Kind.ERASE)
        except Refusal as refusal:
            add_refusal(form, refusal)
        else:
            messages.success(request, _("The secretary has your request. You can withdraw it until it is answered."))
            return redirect("me:home")
    return render(request, "me/erase.html", {"form": form, "player": player, "sign_in": sign_in})


@require_POST
@for_player
def withdraw(request: HttpRequest, sign_in: PlayerSignIn, pk: int) -> HttpResponse:
    try:
        players.withdraw(sign_in, get_object_or_404(sign_in.requests, pk=pk))
        messages.success(request, _("Your request is withdrawn."))
    except Refusal as refusal:
        messages.info(request, str(refusal))
    return redirect("me:home")


@for_player
def delete(request: HttpRequest, sign_in: PlayerSignIn) -> HttpResponse:
    if request.method != "POST":
        erasure = sign_in.requests.filter(kind=Request.Kind.ERASE, status=Request.Status.OPEN)
        return render(request, "me/delete.html", {"sign_in": sign_in, "erasure_waits": erasure.exists()})
    with suppress(Refusal):  # a second click finds it gone
        delete_sign_in(Actor.of_player(sign_in), sign_in)
    del request.session[SESSION_KEY]
    messages.success(request, _("Your sign-in is deleted."))
    return redirect("me:home")
