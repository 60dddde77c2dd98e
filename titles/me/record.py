"""A player's own record."""

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from titles.me.access import signed_in
from titles.me.signing_in import ask_for_code, onward


@never_cache
def home(request: HttpRequest) -> HttpResponse:
    if not (sign_in := signed_in(request)):
        return ask_for_code(request)
    if page := onward(request):
        return HttpResponseRedirect(page)
    return render(request, "me/home.html", {"sign_in": sign_in})
