"""A certificate's download, and the page that checks its code."""

from typing import TYPE_CHECKING

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from registry.core import clock
from registry.models import Installation, Player
from titles.certificate.codes import Claim, claims, read_code
from titles.certificate.letterhead import letterhead_of
from titles.models import Standing, TitleGrant
from titles.public import cards
from titles.public.players import public_player, shown_player
from titles.rules.replay import Cause, Title
from titles.standings.schemes import Schemes
from titles.standings.undated import is_undated
from titles.statement.lines import day_sums
from titles.statement.title_history import latest, title_history

if TYPE_CHECKING:
    from titles.certificate.drawing import Certificate


@require_safe
def certificate(request: HttpRequest, number: int, letters: str) -> HttpResponse:
    player = public_player(number)
    held = {claim.title.name.lower(): claim for claim in claims(Standing.objects.filter(player=player).first())}
    if (claim := held.get(letters)) is None:
        raise Http404
    return certificate_download(request, certificate_of(player, claim), f"{claim.title.name}-player-{player.pk}.pdf")


def certificate_of(player: Player, claim: Claim) -> "Certificate":
    # Imported only now, or the PDF libraries would slow the start of every command and server.
    from titles.certificate.drawing import Certificate

    grants = TitleGrant.objects.filter(account__player=player, cancelled_at=None)
    schemes, site = Schemes(), Installation.get()
    return Certificate(
        name=player.name,
        country=player.country,
        player_number=player.pk,
        title=claim.title,
        threshold=schemes.on(claim.won_on).threshold(claim.title),
        held_from=schemes.this_year.wotp,
        granted=grants.filter(title=claim.title, counts_from=claim.won_on).exists(),
        won_on=claim.won_on,
        printed_on=clock.today(),
        code=claim.code,
        check_url=settings.SITE_URL + reverse("check", args=[claim.code]),
        or_earlier=is_undated(player.pk, claim.title, claim.won_on),
        demo=site.demo,
        owner=letterhead_of(site),
    )


def certificate_download(request: HttpRequest, words: "Certificate", name: str) -> HttpResponse:
    from titles.certificate.drawing import draw
    from titles.certificate.fonts import MissingFont

    try:
        pdf = draw(words, settings.FONT_FOLDERS)
    except MissingFont:
        advice = _(
            "This site has no font for some letters of this name, or cannot lay them out, and will not print it "
            "wrongly. Please tell the secretary. The title stands all the same."
        )
        return render(
            request, "error.html", {"title": _("We cannot print this name yet"), "advice": advice}, status=409
        )
    return HttpResponse(pdf, "application/pdf", headers={"Content-Disposition": f'attachment; filename="{name}"'})


@require_safe
def check_form(request: HttpRequest) -> HttpResponse:
    typed = request.GET.get("code", "")[:300]
    if claim := read_code(typed):
        return redirect("check", claim.code)
    return render(request, "public/check.html", {"typed": typed})


@require_safe
def check(request: HttpRequest, code: str) -> HttpResponse:
    claim = read_code(code)
    if not claim or not (player := shown_player(claim.player_id)):
        return render(request, "public/check.html", {"typed": code[:100]}, status=404)
    standing, days = Standing.objects.filter(player=player).first(), day_sums(player)
    history = title_history(player, standing, [(one.day, one.total) for one in days], Schemes())
    line, stands = latest(history, claim.title), _today(claim, standing)
    ended_by_death = line and line.cause == Cause.DEATH
    grants = TitleGrant.objects.filter(account__player=player, title=claim.title, counts_from=claim.won_on)
    context = {
        "claim": claim,
        "player": player,
        "standing": standing,
        "today": clock.today(),
        "stands": stands,
        "stands_undated": line and line.undated,
        "claim_undated": is_undated(player.pk, claim.title, claim.won_on),
        # A loss before the certificate's day is of an earlier spell: this one was corrected away.
        "loss": line if line and line.lost and line.day >= claim.won_on else None,
        # Before it was printed or after: the day of a death is not public.
        "died": claim.title == Title.WOTP and player.died_on and (player.died_on <= claim.won_on or ended_by_death),
        "grant_cancelled": grants.filter(taken_over=False).exclude(cancelled_at=None).exists,
    }
    path = reverse("check", args=[claim.code])
    context |= cards.tags(path, player, claim.title if stands else Title.NONE, Installation.get())
    return render(request, "public/check.html", context)


def _today(claim: Claim, standing: Standing | None) -> Claim | None:
    """The claim's title as it stands today, if it does. It may have been lost and won again."""
    return next((held for held in claims(standing) if held.title == claim.title), None)


@require_safe
def card(request: HttpRequest, code: str) -> HttpResponse:
    if not (claim := read_code(code)):
        raise Http404
    player = public_player(claim.player_id)
    stands = _today(claim, Standing.objects.filter(player=player).first())
    return cards.picture(player, claim.title if stands else Title.NONE)
