"""The pages on which a player links their records, sets their name and country, and hides."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from registry.accounts.chosen_names import waiting_names
from registry.accounts.details import DETAILS, as_given, source_of
from registry.core.nations import nation, nations
from registry.core.refusal import Refusal
from registry.models import DetailSource, Player, PlayerSignIn, Request
from registry.scoring.members import member
from registry.scoring.names import WORD
from registry.scoring.ranking import Role
from registry.web.fields import LineField
from registry.web.submitting import add_refusal, posted
from titles.claims.own_details import hide_self, set_details
from titles.claims.own_links import foresee_link, link_own, requests_to_link
from titles.me.access import for_player, held_player
from titles.players.linking import current


class DetailsForm(forms.Form):
    """It remembers what it showed, so that a stale page changes only what was typed into it."""

    name = LineField(label=gettext_lazy("Name"), show_hidden_initial=True)
    country = forms.ChoiceField(label=gettext_lazy("Country"), required=False, show_hidden_initial=True)

    def __init__(self, player: Player, data: QueryDict | None) -> None:
        super().__init__(data, initial={"name": player.name, "country": player.country})
        self.fields["country"].choices = [("", _("No country")), *nations().items()]  # type: ignore[attr-defined]
        self.edited = [detail for detail in DETAILS if source_of(detail, player) == DetailSource.SECRETARY]
        for detail in self.edited:
            if detail not in self.data:
                del self.fields[detail]

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if "name" in self.changed_data and (not WORD.search(name) or member("1", name).role is not Role.PLAYER):
            raise forms.ValidationError(_("Please give a person's name."))
        return name


@for_player
def details(request: HttpRequest, sign_in: PlayerSignIn, number: int) -> HttpResponse:
    player = held_player(sign_in, number)
    given = {detail: as_given(detail, player) for detail in DETAILS}
    buttons = {detail: {detail: text} for detail, text in given.items()} | {"keep": {"name": player.name}}
    wanted = buttons.get(request.POST.get("back", ""))
    form = DetailsForm(player, None if wanted else posted(request))
    if form.is_valid():
        wanted = {detail: form.cleaned_data[detail] for detail in form.changed_data}
    if wanted is not None:
        try:
            waits = set_details(sign_in, player, **wanted)
        except Refusal as refusal:
            if form.is_bound:
                add_refusal(form, refusal)
            else:
                messages.error(request, str(refusal))
        else:
            said = _("Your new name waits for the secretary. Any other change is saved.") if waits else _("Saved.")
            messages.success(request, said if wanted else _("Nothing was changed."))
            return redirect("me:home")
    chosen = [one for one in DETAILS if source_of(one, player) == DetailSource.PLAYER]
    context = {
        "player": player,
        "form": form,
        "waiting": waiting_names(player).first(),
        "going_back": [detail for detail in chosen if given[detail] != getattr(player, detail)],
        "given": given | {"country": nation(given["country"]) or _("No country")},
    }
    return render(request, "me/details.html", context)


@for_player
def hiding(request: HttpRequest, sign_in: PlayerSignIn, number: int) -> HttpResponse:
    player = held_player(sign_in, number)
    if (choice := request.POST.get("choice")) not in ("hide", "show"):
        return render(request, "me/hiding.html", {"player": player})
    try:
        hide_self(sign_in, player, hidden=choice == "hide")
    except Refusal as refusal:
        messages.error(request, str(refusal))
    else:
        messages.success(request, _("You are now hidden.") if choice == "hide" else _("You are no longer hidden."))
    return redirect("me:home")


@for_player
def link(request: HttpRequest, sign_in: PlayerSignIn, number: int, other: int) -> HttpResponse:
    # A second click comes with a number that the first has linked into the other.
    one, two = (held_player(sign_in, current(get_object_or_404(Player, pk=pk)).pk) for pk in (number, other))
    if one == two:
        messages.success(request, _("Your records are linked."))
        return redirect("me:home")
    try:
        if request.method == "POST":
            waits = link_own(sign_in, one, two)
            messages.success(
                request, _("The link waits for the secretary.") if waits else _("Your records are linked.")
            )
            return redirect("me:home")
        seen = foresee_link(sign_in, one, two)
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect("me:home")
    asked = requests_to_link(one, two).filter(sign_in=sign_in, kind=Request.Kind.JOIN, status=Request.Status.OPEN)
    context = {"seen": seen, "records": (seen.surviving, seen.other), "asked": asked.exists()}
    return render(request, "me/link.html", context)
