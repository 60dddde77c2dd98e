"""The secretary's table of which nation is in which zone."""

from typing import Any

from anyascii import anyascii
from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.desk.acts import Act, NoteForm
from registry.desk.pages import Page
from registry.models import Player
from registry.scoring.countries import COUNTRIES
from registry.web.access import require
from titles.models import Nation, Report, Zone

_NATIONS = sorted(COUNTRIES.items(), key=lambda nation: anyascii(nation[1]).casefold())
_NONE = 0


@change
def set_zone(actor: Actor, *, nation: str, zone: int, reason: str = "") -> str:
    """Moves a nation to a zone, or with 0 to none. Returns what was done, in words."""
    row = Nation.objects.filter(code=nation)
    was = row.values_list("zone", flat=True).first() or _NONE
    old, new = (f"zone {number}" if number else "no zone" for number in (was, zone))
    if was == zone:
        raise Refusal(f"{COUNTRIES[nation]} is already in {new}.")
    row.delete()
    if zone:
        Nation.objects.create(code=nation, zone=Zone(zone))
    what = f"Moved {COUNTRIES[nation]} from {old} to {new}"
    log(actor, "nation.zoned", None, what, reason, nation=nation, zone=zone)
    return what


class ZoneForm(NoteForm):
    nation = forms.ChoiceField(choices=[("", "Choose…"), *_NATIONS])
    zone = forms.TypedChoiceField(choices=[("", "Choose…"), *Zone.choices, (_NONE, "No zone")], coerce=int)


class ZonesPage(Page[Nation]):
    help = "secretary/report#check-the-zones"
    folded_into = Report
    list_acts = [
        Act(
            slug="move",
            label="Move a nation",
            service=set_zone,
            form=ZoneForm,
            about="Every report follows at once, those of past years too. Nobody's points change.",
            done="{result}.",
            tone="primary",
        )
    ]

    def routes(self) -> list[tuple[str, Any, str]]:
        return [route for route in super().routes() if route[2] == "move"]

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        require(request, self.sees)
        zone_of = dict(Nation.objects.values_list("code", "zone"))
        outside = [nation for nation in _NATIONS if nation[0] not in zone_of]
        with_players = set(
            Player.objects.filter(standing__isnull=False, country__in=dict(outside))
            .values_list("country", flat=True)
            .distinct()
        )
        context = {
            **self.admin_site.each_context(request),
            "title": self.list_title,
            "tabs": self.tabs(request),
            "buttons": self.buttons(request, None),
            "zones": [(zone, [nation for nation in _NATIONS if zone_of.get(nation[0]) == zone]) for zone in Zone],
            "to_place": [nation for nation in outside if nation[0] in with_players],
            "outside": [nation for nation in outside if nation[0] not in with_players],
        }
        return render(request, "report/zones.html", context)
