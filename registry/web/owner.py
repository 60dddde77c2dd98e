"""The owner's name and logo on the pages."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from registry.core.cached import across_changes
from registry.models import Installation, Picture


@across_changes(1)
def _last_seen() -> list[Installation]:
    return [Installation()]


def owner_for_page(installation: Installation | None) -> Installation:
    """The page's own installation or, for a page that must not use the database, the one that this process saw last."""
    if installation:
        _last_seen()[0] = installation
    return _last_seen()[0]


@require_safe
def logo(request: HttpRequest, key: str) -> HttpResponse:
    """Today's logo, and no other picture. Its address changes with it, so a browser may keep it for good."""
    picture = get_object_or_404(Picture, key=key, key__in=Installation.objects.values("logo"))
    return HttpResponse(picture.png, "image/png", headers={"Cache-Control": "public, max-age=31536000, immutable"})
