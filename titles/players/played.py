"""What someone played, for any desk page about them."""

from typing import Any

from django.core.paginator import Paginator
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import HttpRequest

from registry.accounts.appearances import LATEST, seats_of
from registry.models import Account, Submission
from titles.statement.played import played


def played_context(
    request: HttpRequest, accounts: QuerySet[Account], events: list[int] | None = None
) -> dict[str, Any]:
    """For `desk/played.html`. A version that was turned down is left out once another has followed it."""
    followed = Submission.objects.filter(event=OuterRef("source__event"), pk__gt=OuterRef("result"))
    found = seats_of(accounts).filter(~Exists(followed) | Q(status=Submission.Status.POSTED), status__in=LATEST)
    if events is not None:
        found = found.filter(source__event__in=events)
    page = Paginator(found, 30).get_page(request.GET.get("page"))
    return {"played": played(page), "played_page": page}
