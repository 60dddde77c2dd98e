"""A player's own record."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from titles.me.access import signed_in


@never_cache
def home(request: HttpRequest) -> HttpResponse:
    return render(request, "me/base.html", {"sign_in": signed_in(request)})
