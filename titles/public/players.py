"""The search for a player, and their statement's page."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from registry.accounts.appearances import seats_of
from registry.accounts.search import MOST_FOUND, long_enough, search
from registry.core import clock
from registry.models import Organiser, Player, Submission
from registry.models.players import shown
from registry.web.fields import DayForm
from titles.certificate.codes import claims
from titles.models import Entry, Standing, earning_accounts
from titles.players.linking import current
from titles.public.lists import Listing
from titles.public.views import page_asked
from titles.rules.outlook import outlook, won_at_year_start
from titles.standings.ranks import overall_ranks
from titles.standings.schemes import Schemes
from titles.standings.undated import is_undated
from titles.statement.chart import chart
from titles.statement.lines import add_lineups, paged_statement
from titles.statement.played import played
from titles.years.services import next_year_start

SUGGESTED = 8


def shown_player(number: int) -> Player | None:
    """The player who now holds that number's accounts, if the public may see them."""
    named = Player.objects.filter(pk=number).first()
    return named and Player.objects.filter(shown(), pk=current(named).pk).first()


def public_player(number: int) -> Player:
    if (player := shown_player(number)) is None:
        raise Http404
    return player


def _found(request: HttpRequest, most: int) -> dict[str, Any]:
    text = request.GET.get("q", "").strip()[:200]
    if not long_enough(text):
        return {"text": text, "too_short": bool(text)}
    numbers = search(text, Player.objects.filter(shown()), public=True)
    found = Listing(Standing.objects.filter(player__in=numbers).order_by())[:MOST_FOUND]
    found.sort(key=lambda row: (str(row.player) != text.removeprefix("#"), -row.balance, row.player))
    more = len(found) > most or len(numbers) >= MOST_FOUND
    return {"text": text, "searched": True, "players": found[:most], "more": more}


@require_safe
def find(request: HttpRequest) -> HttpResponse:
    return render(request, "public/search.html", _found(request, 50))


@require_safe
def suggest(request: HttpRequest) -> HttpResponse:
    return render(request, "public/search_results.html", _found(request, SUGGESTED))


def _outlook(standing: Standing, schemes: Schemes) -> dict[str, Any]:
    now, then = schemes.this_year, schemes.next_year
    return {
        "outlook": outlook(standing.balance, standing.held, now, then),
        "next_year_start": next_year_start(),
        "new_thresholds": then if then.thresholds != now.thresholds else None,
        "title_ahead": won_at_year_start(standing.balance, standing.held, then),
        "rules_may_change": not schemes.next_year_is_sure,
    }


def _unpaid(request: HttpRequest, player: Player) -> dict[str, Any]:
    """The posted results that paid the player nothing. A disqualification is not published."""
    paid = Entry.objects.filter(account__player=player, submission__isnull=False).values("submission")
    found = seats_of(player.accounts.all()).filter(status=Submission.Status.POSTED, role="player", ranked=True)
    page = page_asked(request, found.exclude(result__in=paid))
    return {"unpaid": played(page), "unpaid_page": page}


def figures(player: Player, schemes: Schemes) -> dict[str, Any]:
    """The player's points, rank, title and outlook. A hidden player has no rank."""
    standing = Standing.objects.filter(player=player).first()
    living = None if player.died_on else standing
    return {
        "player": player,
        "standing": standing,
        "undated": standing and standing.title and is_undated(player.pk, standing.title, standing.title_since),
        "rank": overall_ranks().rank(living.balance) if living and not player.hidden else None,
        "scheme": schemes.this_year,
        "claims": claims(standing),
    } | (_outlook(living, schemes) if living else {})


def lines(request: HttpRequest, player: Player, schemes: Schemes) -> dict[str, Any]:
    """The statement's years, or the part of them that is asked for, and its chart."""
    years, part = paged_statement(player, schemes, DayForm(request.GET).day())
    add_lineups([part] if part else years, player)
    drawn = chart(years, clock.today(), schemes.book.by_year(schemes.applied))
    return {"chart": drawn, "years": years[::-1], "part": part}


@require_safe
def player(request: HttpRequest, number: int) -> HttpResponse:
    found, schemes = public_player(number), Schemes()
    if found.pk != number:
        return redirect(found)
    context = figures(found, schemes) | lines(request, found, schemes)
    context["organisers"] = Organiser.objects.filter(pk__in=earning_accounts().filter(player=found).values("organiser"))
    if "unpaid" in request.GET:
        context |= _unpaid(request, found)
    return render(request, "public/statement.html", context)
