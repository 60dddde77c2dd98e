"""A player's own record: its overview, its statement and every appearance."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from registry.accounts.appearances import latest_seats_of
from registry.models import Account, Player, PlayerSignIn, Submission
from registry.web.access import onward
from titles.me.access import for_player, held_player, signed_in
from titles.me.signing_in import ask_for_code
from titles.player_mail.choices import LABELS
from titles.public.players import figures, shown_player, whole_statement
from titles.public.views import page_asked
from titles.standings.schemes import Schemes
from titles.statement.played import played
from titles.statement.provisional import provisional

ON_HOME = 5  # of their latest results


def _accounts(sign_in: PlayerSignIn) -> QuerySet[Account]:
    return Account.objects.filter(player__in=list(sign_in.players()))


def _decided(accounts: QuerySet[Account]) -> QuerySet[Any]:
    return latest_seats_of(accounts).exclude(status=Submission.Status.WAITING)


def _record(sign_in: PlayerSignIn, player: Player, schemes: Schemes) -> dict[str, Any]:
    return figures(player, schemes) | {
        "public": shown_player(player.pk),
        "accounts": player.accounts.select_related("organiser").order_by("organiser__name", "pk"),
        "proved": set(sign_in.claims.held().values_list("account", flat=True)),
    }


@never_cache
def home(request: HttpRequest) -> HttpResponse:
    if not (sign_in := signed_in(request)):
        return ask_for_code(request)
    if page := onward(request):
        return HttpResponseRedirect(page)
    accounts, schemes = _accounts(sign_in), Schemes()
    context = {
        "sign_in": sign_in,
        "records": [_record(sign_in, player, schemes) for player in sign_in.players()],
        "chose_mail": any(getattr(sign_in, f"mail_{topic}") for topic in LABELS),
        "provisional": provisional(accounts),
        "played": played(_decided(accounts)[:ON_HOME]),
    }
    return render(request, "me/home.html", context)


@require_safe
@for_player
def results(request: HttpRequest, sign_in: PlayerSignIn) -> HttpResponse:
    page = page_asked(request, _decided(accounts := _accounts(sign_in)))
    waiting = provisional(accounts) if page.number == 1 else []
    return render(request, "me/results.html", {"provisional": waiting, "played": played(page), "page": page})


@require_safe
@for_player
def statement(request: HttpRequest, sign_in: PlayerSignIn, number: int) -> HttpResponse:
    """The statement, which a hidden player cannot read on the public site."""
    return render(request, "me/statement.html", whole_statement(request, held_player(sign_in, number)))
