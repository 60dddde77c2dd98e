"""Which player is signed in. It is a key in the session, and has nothing to do with `request.user`."""

from functools import wraps
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.views.decorators.cache import never_cache

from registry.models import Player, PlayerSignIn
from registry.web.access import View

SESSION_KEY = "player_sign_in"


def signed_in(request: HttpRequest) -> PlayerSignIn | None:
    key = request.session.get(SESSION_KEY)
    found = PlayerSignIn.objects.filter(key=key).first() if key else None
    vars(request)["sign_in"] = found  # for the menu
    return found


def held_player(sign_in: PlayerSignIn, number: int) -> Player:
    return get_object_or_404(sign_in.players(), pk=number, erased=False)


def for_player(view: View) -> View:
    """Passes the player's sign-in to the view. Anyone else is asked to sign in first."""

    @never_cache
    @wraps(view)
    def guarded(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        if sign_in := signed_in(request):
            return view(request, sign_in, **kwargs)
        return redirect_to_login(request.get_full_path(), "me:home")

    return guarded
