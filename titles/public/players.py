"""The search for a player, and their statement's page."""

import datetime as dt
from collections.abc import Sequence
from typing import Any

from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from registry.accounts.appearances import seats_of
from registry.accounts.search import MOST_FOUND, long_enough, search
from registry.core import clock
from registry.core.cached import until_next_change
from registry.models import Installation, Organiser, Player, Submission
from registry.models.players import shown
from registry.web.fields import DayForm
from titles.certificate.codes import claims
from titles.models import Entry, Standing, earning_accounts
from titles.players.linking import current
from titles.public import cards
from titles.public.lists import Filters, Listing
from titles.public.views import page_asked
from titles.rules.outlook import outlook, won_at_year_start
from titles.rules.replay import Title
from titles.standings.ranks import Ranks, overall_ranks, ranked
from titles.standings.schemes import Schemes
from titles.statement.chart import chart
from titles.statement.lines import DaySum, add_lineups, day_sums, paged_statement
from titles.statement.played import played
from titles.statement.title_history import latest, title_history
from titles.years.services import next_year_start

SUGGESTED = 8
LEADERS = 3_000


def shown_player(number: int) -> Player | None:
    """The player who now holds that number's accounts, if the public may see them."""
    named = Player.objects.filter(pk=number).annotate(public=shown()).first()
    if named and named.linked_into_id:
        return shown_player(current(named).pk)
    return named if named and named.public else None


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


def _country_rank(country: str, balance: int, world_rank: int) -> int | None:
    """A rank depends only on those above, so for one of the world's leaders it is enough to count among those."""
    return _country_ranks(country, balance if world_rank <= LEADERS else 0).rank(balance)


@until_next_change(most=256)
def _country_ranks(country: str, least: int) -> Ranks:
    """Today's ranks within a country, down to a balance. They are counted once for all of its players' statements."""
    standings = ranked(Filters(country=country).group(by_members=not least), None).filter(balance__gte=least)
    return Ranks(standings.values_list("balance").annotate(players=Count("*")).order_by("-balance"))


def figures(player: Player, schemes: Schemes, days: Sequence[DaySum] | None = None) -> dict[str, Any]:
    """The player's points, ranks, titles and outlook. A hidden player has no rank."""
    standing, days = Standing.objects.filter(player=player).first(), day_sums(player) if days is None else days
    living = None if player.died_on else standing
    rank = overall_ranks().rank(living.balance) if living and not player.hidden else None
    history = title_history(player, standing, [(one.day, one.total) for one in days], schemes)
    held = claims(standing)
    began = max([dt.date.min, *schemes.applied, *(day for day in schemes.coming if day <= clock.today())])
    return {
        "player": player,
        "standing": standing,
        "rank": rank,
        "country_rank": living and rank and player.country and _country_rank(player.country, living.balance, rank),
        "won_this_year": sum(one.won for one in days if one.day >= began),
        "won": sum(one.won for one in days),
        "taken_over": sum(one.taken_over for one in days),
        # How the highest title came, or how the last one went.
        "title_line": latest(history, held[0].title if held else Title.WOTP),
        "history": history,
        "scheme": schemes.this_year,
        "claims": held,
    } | (_outlook(living, schemes) if living else {})


def whole_statement(request: HttpRequest, player: Player) -> dict[str, Any]:
    """The figures, the chart, and the statement's years or the part of them that is asked for."""
    schemes, days = Schemes(), day_sums(player)
    years, part = paged_statement(player, days, schemes, DayForm(request.GET).day())
    add_lineups([part] if part else years, player)
    drawn = chart(years, clock.today(), schemes.book.by_year(schemes.applied))
    found, site = figures(player, schemes, days), Installation.get()
    history, shareable = found["history"], [] if player.hidden else found["claims"]
    codes = {latest(history, claim.title): claim.code_at(site) for claim in shareable}
    return found | {
        "installation": site,  # so that the page need not read it again
        "history": [(line, codes.get(line)) for line in reversed(history)],
        "chart": drawn,
        "years": years[::-1],
        "part": part,
    }


def _highest(standing: Standing | None) -> Title:
    return standing.held if standing else Title.NONE


@require_safe
def card(request: HttpRequest, number: int) -> HttpResponse:
    found = public_player(number)
    return cards.picture(found, _highest(Standing.objects.filter(player=found).first()))


@require_safe
def player(request: HttpRequest, number: int) -> HttpResponse:
    found = public_player(number)
    if found.pk != number:
        return redirect(found)
    context = whole_statement(request, found)
    context["organisers"] = Organiser.objects.filter(pk__in=earning_accounts().filter(player=found).values("organiser"))
    context |= cards.tags(found.get_absolute_url(), found, _highest(context["standing"]), context["installation"])
    if "unpaid" in request.GET:
        context |= _unpaid(request, found)
    return render(request, "public/statement.html", context)
