"""The organisers' pages for API tokens."""

from typing import Any

import django_tables2 as tables
from django import forms
from django.db.models import F, QuerySet
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from registry.core.changes import Actor, change
from registry.core.refusal import Refusal
from registry.models import Organiser, Person, Token
from registry.organisers import tokens
from registry.web.access import for_organiser, person_of
from registry.web.fields import LineField
from registry.web.submitting import carry_out, confirm, posted, same_secret
from registry.web.tables import NUMBER, WIDE_ONLY, Ordered, SortableTable, ordered_by, paged
from titles.standings.feed import open_feed


class TokenForm(forms.Form):
    name = LineField(
        label=gettext_lazy("What is it for?"), max_length=100, help_text=gettext_lazy("Such as: results server.")
    )


class TokenTable(SortableTable):
    name = tables.Column(gettext_lazy("Token"))
    owner = tables.Column(gettext_lazy("Owner"))
    used_at = tables.Column(gettext_lazy("Last used"), attrs=WIDE_ONLY, default=gettext_lazy("Never"))
    revoke = tables.Column(
        gettext_lazy("Revoke"),
        attrs=NUMBER,
        orderable=False,
        empty_values=(),
        linkify=("organiser:revoke", [tables.A("pk")]),
    )

    def render_name(self, record: Token) -> str:
        return str(record)

    def render_revoke(self) -> str:
        return _("Revoke")

    def order_owner(self, queryset: QuerySet[Any], is_descending: bool) -> Ordered:
        return ordered_by(queryset, Lower("owner__name").asc(), is_descending)

    def order_used_at(self, queryset: QuerySet[Any], is_descending: bool) -> Ordered:
        return ordered_by(queryset, F("used_at").asc(nulls_first=True), is_descending)


@change
def create_organiser_token(actor: Actor, owner: Person, *, name: str) -> str:
    """Makes an API token, and returns its secret. An organiser's first token opens its feed of changes."""
    assert owner.organiser_id
    if owner.tokens.filter(revoked_at=None, name=name).exists():  # two of one name could not be told apart
        message = _("You already have a token called “%(name)s”. If you did not copy it, revoke it and make another.")
        raise Refusal(message % {"name": name})
    open_feed(owner.organiser_id)
    return tokens.create_token(actor, owner, name=name)


@for_organiser
def token_list(request: HttpRequest, organiser: Organiser) -> HttpResponse:
    form = TokenForm(posted(request))
    created = carry_out(request, form, same_secret(request, create_organiser_token), person_of(request))
    live = Token.objects.filter(owner__organiser=organiser, revoked_at=None).select_related("owner")
    context = {
        "organiser": organiser,
        "form": TokenForm() if created else form,
        "secret": created and created[0],
        "tokens": paged(request, TokenTable(live)),
    }
    return render(request, "organiser/tokens.html", context)


@for_organiser
def revoke(request: HttpRequest, organiser: Organiser, pk: int) -> HttpResponse:
    token = get_object_or_404(Token, pk=pk, owner__organiser=organiser)
    return confirm(
        request,
        forms.Form,
        tokens.revoke_token,
        token,
        title=_("Revoke the token %(name)s") % {"name": token},
        about=_("Any program that uses it is refused from now on."),
        button=_("Revoke the token"),
        done=_("The token is revoked."),
        back=reverse("organiser:tokens"),
    )
