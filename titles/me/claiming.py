"""The pages on which a player claims an account: by a one-time link, from their statement, or by its id."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from registry.core.refusal import Refusal
from registry.models import Claim, Organiser, Player, PlayerSignIn, Request
from registry.web.fields import LineField
from registry.web.submitting import AlreadyDone, add_refusal, once, posted
from titles.claims import services
from titles.me.access import for_player
from titles.models import earning_accounts
from titles.public.players import public_player


@for_player
def link(request: HttpRequest, sign_in: PlayerSignIn, token: str) -> HttpResponse:
    """Only the button uses the link: mail scanners and previews open it too."""
    if request.method == "POST":
        try:
            with once(request):
                held = isinstance(services.use_link(sign_in, token), Claim)
            waits = _("Your claim is sent. We will write to you when it is answered.")
            messages.success(request, _("The account is now yours.") if held else waits)
        except AlreadyDone:
            pass
        except Refusal as refusal:
            messages.error(request, str(refusal))
        return redirect("me:home")
    found = services.find_link(token)
    if found and sign_in.claims.held().filter(account=services.account_with(found.organiser, found.player_ref)):
        return redirect("me:home")  # a platform shows its link to those who have claimed too
    context = {"sign_in": sign_in, "link": found}
    return render(request, "me/claim_link.html", context, status=200 if found else 410)


class AskForm(forms.Form):
    organiser = forms.ModelChoiceField(Organiser.objects.order_by("name"), label=gettext_lazy("Where do you play?"))
    player_ref = LineField(label=gettext_lazy("Your user name or number there"))
    text = LineField(
        label=gettext_lazy("A few words by which they will know you"),
        max_length=500,
        widget=forms.Textarea(attrs={"rows": 3}),
        help_text=gettext_lazy(
            "Such as your name, your partner and your last event. They do not see your e-mail address."
        ),
    )

    def __init__(self, player: Player | None, *args: Any) -> None:
        super().__init__(*args)
        self.accounts = {}
        if player:
            # A statement names organisers but no ids. One account at each is enough: it gives the whole player.
            theirs = earning_accounts().filter(player=player).order_by("pk")
            self.accounts = {one.organiser_id: one for one in sorted(theirs, key=lambda one: bool(one.player_ref))}
            self.fields["organiser"] = forms.ModelChoiceField(
                Organiser.objects.filter(pk__in=self.accounts).order_by("name"),
                label=_("Which of your accounts should its organiser confirm?"),
                widget=forms.RadioSelect,
                initial=next(iter(self.accounts)) if len(self.accounts) == 1 else None,
            )
            del self.fields["player_ref"]


@for_player
def ask(request: HttpRequest, sign_in: PlayerSignIn, number: int | None = None) -> HttpResponse:
    player = None if number is None else public_player(number)
    if player and player in sign_in.players():
        messages.success(request, _("You hold this record already."))
        return redirect("me:home")
    form = AskForm(player, posted(request))
    if form.is_valid():
        try:
            services.ask(sign_in, **form.cleaned_data, account=form.accounts.get(form.cleaned_data["organiser"].pk))
        except Refusal as refusal:
            add_refusal(form, refusal)
        else:
            messages.success(request, _("Your claim is sent. We will write to you when it is answered."))
            return redirect("me:home")
    return render(request, "me/claim.html", {"sign_in": sign_in, "form": form, "player": player})


@for_player
@require_POST
def withdraw(request: HttpRequest, sign_in: PlayerSignIn, pk: int) -> HttpResponse:
    asked = get_object_or_404(sign_in.requests, pk=pk, kind=Request.Kind.CLAIM)
    try:
        if asked.status != Request.Status.CLOSED:
            services.withdraw(sign_in, asked)
        messages.success(request, _("Your claim is withdrawn."))
    except Refusal as refusal:
        messages.error(request, str(refusal))
    return redirect("me:home")
