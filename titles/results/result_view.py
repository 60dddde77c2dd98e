"""A ranking as the organiser and the secretary see it."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

import django_tables2 as tables
from django.http import HttpRequest
from django.template.defaultfilters import capfirst
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext_lazy as _

from registry.intake.checklist import Assessment
from registry.intake.seats import StoredPlacings
from registry.models import Submission
from registry.scoring.awards import left_out
from registry.scoring.findings import Finding, Level
from registry.scoring.ranking import Member, Placing, Ranking, Role, paid_awards
from registry.templatetags.words import points
from registry.web.tables import NUMBER, WIDE_ONLY, Table, paged
from titles.results.question_view import questions_context

FINDINGS_SHOWN = 300
FIELDS = {"NS": _("North-South"), "EW": _("East-West"), "": ""}
_EARNS_NOTHING = {
    Role.ROBOT: _("a robot earns nothing"),
    Role.FILL_IN: _("fill-in, earns nothing"),
    Role.ABSENT: _("played no board, earns nothing"),
    Role.NO_SHOW: _("played no board, earns nothing"),
    Role.UNNAMED: _("unnamed, earns nothing"),
    Role.COUNTED: _("already in their opening balance"),
}


def place_text(place: int | None, tied: int) -> str:
    if place is None:
        return str(_("Disqualified"))
    return _("%(place)s=") % {"place": place} if tied > 1 else str(place)


def _member(who: Member) -> SafeString:
    note = _EARNS_NOTHING.get(who.role) or (
        _("no id") if not who.id else who.id if who.name not in ("", who.id) else ""
    )
    return format_html('{} <span class="quiet">{}</span>', who.name or who.id, note)


class PlacingTable(Table):
    field = tables.Column(_("Field"), accessor="entrant__field")
    place = tables.Column(_("Place"), empty_values=())
    entrant = tables.Column(_("Players and their ids"))
    where = tables.Column(_("In the file"), accessor="entrant__where", attrs=WIDE_ONLY)
    points = tables.Column(_("Points each"), attrs=NUMBER)
    number = tables.Column(_("Edit"), attrs=NUMBER)
    edit_url: Callable[[int], str]

    def render_number(self, value: int) -> str:
        return format_html('<a href="{}">{}</a>', self.edit_url(value), _("Change"))

    def render_place(self, record: Placing) -> str:
        return place_text(record.place, record.tied)

    def render_entrant(self, record: Placing) -> SafeString:
        members = format_html_join(mark_safe("<br>"), "{}", ((_member(who),) for who in record.entrant.members))
        team = record.entrant.team
        return format_html("<strong>{}</strong><br>{}", team, members) if team else members

    def render_where(self, value: str) -> str:
        return str(capfirst(value))

    def render_points(self, value: int) -> str:
        return format_html("<strong>{}</strong>", points(value)) if value else "0"


def _ranking_context(
    request: HttpRequest,
    placings: Sequence[Placing] | StoredPlacings,
    paid: Sequence[Placing],
    two_fields: bool,
    edit_url: Callable[[int], str] | None = None,
) -> dict[str, Any]:
    table = PlacingTable(
        placings, exclude=[name for name, on in (("field", two_fields), ("number", edit_url)) if not on]
    )
    if edit_url:
        table.edit_url = edit_url
    awards = paid_awards(paid)
    return {
        "placings": paged(request, table, 200),
        "entrants": len(placings),
        "earners": len(awards),
        "total": sum(award.points for award in awards),
    }


def stored_context(request: HttpRequest, submission: Submission) -> dict[str, Any]:
    """It reads only the entrants that the page shows."""
    placings = StoredPlacings(submission)
    odd = placings.seats.exclude(role=Role.PLAYER).values("entrant")
    with_others = Ranking(tuple(one.entrant for one in placings.seats.filter(entrant__in=odd).entrants()))
    shown = _ranking_context(request, placings, placings.paid, any(submission.field_sizes))
    return shown | {"left_out": left_out(with_others)} | findings_context(submission.findings)


def assessed_context(
    request: HttpRequest,
    assessment: Assessment,
    answer_url: str,
    ruled: Collection[str] = (),
    edit_url: Callable[[int], str] | None = None,
) -> dict[str, Any]:
    """Its questions are shown with their answers, and not among the findings."""
    scored, findings = assessment.scored, [one for one in assessment.findings if one.level is not Level.QUESTION]
    two_fields = any(placing.entrant.field for placing in scored.placings)
    shown = _ranking_context(request, scored.placings, scored.placings, two_fields, edit_url)
    shown |= {"left_out": left_out(scored.ranking)} | findings_context(findings)
    return shown | questions_context(assessment.questions, answer_url, ruled)


def findings_context(findings: Sequence[Finding]) -> dict[str, Any]:
    return {"findings": findings[:FINDINGS_SHOWN], "more_findings": max(0, len(findings) - FINDINGS_SHOWN)}
