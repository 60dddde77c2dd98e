"""The contact page, the privacy notice, and the form on which anyone can write in."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_safe

from registry.core.refusal import Refusal
from registry.models import Player, PlayerSignIn, Request
from registry.models.requests import VISITORS_KINDS
from registry.scoring.text import clean_lines
from registry.web.fields import LineField
from registry.web.senders import sender_of
from registry.web.submitting import add_refusal, posted
from titles.inbox.services import send_query


class QueryForm(forms.Form):
    kind = forms.MultipleChoiceField(
        label=_("What is it about?"),
        choices=VISITORS_KINDS,
        widget=forms.CheckboxSelectMultiple,
        help_text=_("Tick all that apply."),
    )
    about = LineField(
        label=_("Which player?"), required=False, help_text=_("The name or user name under which they play.")
    )
    other = LineField(
        label=_("If there are two records, which is the other?"),
        required=False,
        help_text=_("Its player number, or its name."),
    )
    text = forms.CharField(
        label=_("Your message"),
        max_length=4000,
        widget=forms.Textarea(attrs={"rows": 5}),
        help_text=_("For missing points, give the organiser, the event and its date. For a death, give the day."),
    )
    name = LineField(label=_("Your name"))
    email = forms.EmailField(
        label=_("Your e-mail address"), max_length=150, help_text=_("We write to it only to answer you.")
    )

    def __init__(self, player: Player | None, sign_in: PlayerSignIn | None, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if player:
            del self.fields["about"]
        if sign_in:
            del self.fields["name"], self.fields["email"]

    def clean_text(self) -> str:
        if not (text := clean_lines(self.cleaned_data["text"])):
            raise forms.ValidationError(self.fields["text"].error_messages["required"])
        return text

    def clean_about(self) -> str:
        about: str = self.cleaned_data["about"]
        if not about and self.cleaned_data.get("kind") != [Request.Kind.OTHER]:
            raise forms.ValidationError(_("Please say which player it is about."))
        return about


def write(request: HttpRequest, player: Player | None, sign_in: PlayerSignIn | None) -> HttpResponse:
    initial = {"kind": request.GET.getlist("kind"), "about": request.GET.get("about", "")[:200]}
    form, status = QueryForm(player, sign_in, posted(request), initial=initial), 200
    if form.is_valid():
        kind, *also = (kind for kind in VISITORS_KINDS if kind in form.cleaned_data["kind"])
        written = form.cleaned_data | {"kind": kind, "also": " ".join(also), "language": get_language().lower()}
        try:
            send_query(sender_of(request), player, sign_in, **written)
        except Refusal as refusal:
            add_refusal(form, refusal)
            status = 429
        else:
            if sign_in:
                messages.success(request, _("The secretary's office has your message."))
            return redirect("me:home" if sign_in else "query-sent")
    context = {"form": form, "player": player, "sign_in": sign_in, "own": list(sign_in.players()) if sign_in else []}
    return render(request, "public/write.html", context, status=status)


@require_safe
def page(request: HttpRequest, name: str) -> HttpResponse:
    return render(request, f"public/{name}.html")
