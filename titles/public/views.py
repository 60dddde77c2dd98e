from itertools import groupby

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from registry.models import Player
from registry.web.tables import paged
from titles.ladder import ladder
from titles.models import Standing
from titles.public import lists
from titles.public.forms import FilterForm, TitleFilterForm
from titles.public.tables import HolderTable, RankingTable
from titles.replay import TITLES
from titles.services.linking import current
from titles.services.years import next_year_start
from titles.statement import statement

HOLDERS_PER_PAGE = 100


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    everyone = lists.Filters()
    counts = lists.holder_counts(everyone)
    context = {
        "leaders": RankingTable(lists.rankings(everyone)[:10], empty_text=_("Nobody is ranked yet.")),
        "titles": [(title, counts.get(title, 0)) for title in reversed(TITLES)],
        "next_year_start": next_year_start(),
    }
    return render(request, "public/home.html", context)


@require_safe
def titles(request: HttpRequest) -> HttpResponse:
    form = TitleFilterForm(request.GET)
    filters = form.filters()
    page = Paginator(lists.holders(filters), HOLDERS_PER_PAGE).get_page(request.GET.get("page"))  # type: ignore[arg-type,var-annotated]
    counts = lists.holder_counts(filters)
    sections = [(title, counts[title], HolderTable(list(rows))) for title, rows in groupby(page, lambda r: r.title)]
    context = {"form": form, "filters": filters, "page": page, "sections": sections}
    return render(request, "public/titles.html", context)


@require_safe
def rankings(request: HttpRequest) -> HttpResponse:
    form = FilterForm(request.GET)
    filters = form.filters()
    empty = _("No ranked player was found.") if filters.narrows else _("Nobody is ranked yet.")
    table = paged(request, RankingTable(lists.rankings(filters), empty_text=empty))
    return render(request, "public/rankings.html", {"form": form, "filters": filters, "table": table})


@require_safe
def player(request: HttpRequest, number: int) -> HttpResponse:
    found = current(get_object_or_404(Player, pk=number))
    if found.hidden:
        raise Http404
    if found.pk != number:
        return redirect(found)
    standing = Standing.objects.filter(player=found).first()
    context = {
        "player": found,
        "standing": standing,
        "rank": ladder().rank(standing.balance) if standing else None,
        "years": statement(found)[::-1],
    }
    return render(request, "public/statement.html", context)
