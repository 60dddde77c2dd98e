"""What someone played, for any desk page about them."""

from typing import Any

from django.core.paginator import Paginator
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from registry.models import Account, Participant, Submission
from registry.players.appearances import LATEST, appearances
from registry.players.search import search_participants
from titles.statement.played import played


def played_context(
    request: HttpRequest, people: QuerySet[Participant], events: list[int] | None = None
) -> dict[str, Any]:
    """For `desk/played.html`. A version that was turned down is left out once another has followed it."""
    followed = Submission.objects.filter(
        event=OuterRef("submission__event"), version__gt=OuterRef("submission__version")
    )
    found = appearances(people).filter(submission__status__in=LATEST)
    found = found.filter(~Exists(followed) | Q(submission__status=Submission.Status.POSTED))
    if events is not None:
        found = found.filter(submission__event__in=events)
    page = Paginator(found, 30).get_page(request.GET.get("page"))
    return {"played": played(page), "played_page": page}


def link_to_participant(one: Participant) -> str:
    url = reverse("admin:registry_player_participant", args=[one.pk])
    return format_html('<a href="{}">{}</a> {}', url, one, one.account)


def never_earned(text: str) -> QuerySet[Participant]:
    """Those who match, and have no player record."""
    account = Account.objects.filter(organiser=OuterRef("organiser"), key=OuterRef("key"))
    found = Participant.objects.filter(~Exists(account), pk__in=search_participants(text.partition(":")[2] or text))
    return found.select_related("organiser").order_by("name", "pk")
