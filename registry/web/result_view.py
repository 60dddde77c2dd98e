"""A ranking as the organiser and the secretary see it."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

import django_tables2 as tables
from django.http import HttpRequest
from django.template.defaultfilters import capfirst
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext_lazy as _

from registry.intake.assessment import Assessment
from registry.models import Submission
from registry.scoring.awards import Placing, paid_awards
from registry.scoring.findings import Finding, Level
from registry.scoring.left_out import left_out
from registry.scoring.ranking import Member, Ranking, Role
from registry.templatetags.words import points
from registry.web.question_view import questions_context
from registry.web.tables import NUMBER, WIDE_ONLY, Table, paged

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


def result_context(
    request: HttpRequest,
    ranking: Ranking,
    placings: Sequence[Placing],
    findings: Sequence[Finding],
    edit_url: Callable[[int], str] | None = None,
) -> dict[str, Any]:
    two_fields = any(placing.entrant.field for placing in placings)
    table = PlacingTable(
        list(placings), exclude=[name for name, on in (("field", two_fields), ("number", edit_url)) if not on]
    )
    if edit_url:
        table.edit_url = edit_url
    awards = paid_awards(placings)
    return {
        "placings": paged(request, table, 200),
        "entrants": len(placings),
        "earners": len(awards),
        "total": sum(award.points for award in awards),
        "left_out": left_out(ranking),
        **findings_context(findings),
    }


def stored_context(request: HttpRequest, submission: Submission) -> dict[str, Any]:
    return result_context(request, submission.ranking, submission.placings, submission.findings)


def assessed_context(
    request: HttpRequest,
    assessment: Assessment,
    answer_url: str,
    ruled: Collection[str] = (),
    edit_url: Callable[[int], str] | None = None,
) -> dict[str, Any]:
    """Its questions are shown with their answers, and not among the findings."""
    scored, findings = assessment.scored, [one for one in assessment.findings if one.level is not Level.QUESTION]
    shown = result_context(request, scored.ranking, scored.placings, findings, edit_url)
    return shown | questions_context(assessment.questions, answer_url, ruled)


def findings_context(findings: Sequence[Finding]) -> dict[str, Any]:
    return {"findings": findings[:FINDINGS_SHOWN], "more_findings": max(0, len(findings) - FINDINGS_SHOWN)}
