"""A result as the portal and the desk show it: its ranking, findings and questions, and what a correction changes."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, NamedTuple

import django_tables2 as tables
from django import forms
from django.http import HttpRequest
from django.template.defaultfilters import capfirst
from django.template.loader import render_to_string
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext_lazy as _

from registry.intake.checklist import Assessment
from registry.intake.seats import StoredPlacings
from registry.models import Event, Submission
from registry.scoring.awards import left_out
from registry.scoring.findings import Finding, Level
from registry.scoring.members import account_key, label
from registry.scoring.plan import Method
from registry.scoring.questions import Answer, ResultQuestion
from registry.scoring.ranking import Award, Member, Placing, Ranking, Role, awards, paid_awards
from registry.scoring.scale import Scale
from registry.templatetags.words import points
from registry.web.tables import NUMBER, WIDE_ONLY, Table, paged
from titles.results.ways import Outline, outlines, way_shown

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


def field_and_place(placing: Placing) -> str:
    return f"{placing.entrant.field} {place_text(placing.place, placing.tied)}".strip()


def _member(who: Member) -> SafeString:
    note = _EARNS_NOTHING.get(who.role) or (
        _("no id") if not who.id else who.id if who.name not in ("", who.id) else ""
    )
    return format_html('{} <span class="quiet">{}</span>', who.name or who.id, note)


class PlacingTable(Table):
    """A result's ranking, with each entrant's points."""

    field = tables.Column(_("Field"), accessor="entrant__field")
    place = tables.Column(_("Place"), empty_values=())
    entrant = tables.Column(_("Players and their ids"))
    score = tables.Column(_("Score"), accessor="entrant__score", attrs=NUMBER)
    where = tables.Column(_("In the file"), accessor="entrant__where", attrs=WIDE_ONLY)
    points = tables.Column(_("Points each"), attrs=NUMBER)
    number = tables.Column(_("Edit"), attrs=NUMBER)
    edit_url: Callable[[int], str]
    outline: Outline | None = None

    def render_number(self, value: int) -> str:
        return format_html('<a href="{}">{}</a>', self.edit_url(value), _("Change"))

    def render_place(self, record: Placing) -> str:
        return place_text(record.place, record.tied)

    def render_entrant(self, record: Placing) -> SafeString:
        members = format_html_join(mark_safe("<br>"), "{}", ((_member(who),) for who in record.entrant.members))
        team = record.entrant.team
        named = format_html("<strong>{}</strong><br>{}", team, members) if team else members
        way = way_shown(record.entrant.way, self.outline)
        return named + render_to_string("parts/way.html", {"way": way}) if way else named

    def render_where(self, value: str) -> str:
        return str(capfirst(value))

    def render_points(self, value: int) -> str:
        return format_html("<strong>{}</strong>", points(value)) if value else "0"


def _ranking_context(
    request: HttpRequest,
    placings: Sequence[Placing] | StoredPlacings,
    paid: Sequence[Placing],
    two_fields: bool,
    outline: Outline | None,
    edit_url: Callable[[int], str] | None = None,
) -> dict[str, Any]:
    optional = (("field", two_fields), ("score", outline and outline.method is not Method.STAGES), ("number", edit_url))
    table = PlacingTable(placings, exclude=[name for name, on in optional if not on])
    table.outline = outline
    if edit_url:
        table.edit_url = edit_url
    awards = paid_awards(paid)
    return {
        "placings": paged(request, table, 200),
        "outline": outline,
        "entrants": len(placings),
        "earners": len(awards),
        "total": sum(award.points for award in awards),
    }


def _table_context(scale: Scale, sizes: Iterable[int]) -> dict[str, Any]:
    """The named table, if it pays any field. A warning names it where it does not."""
    return {"table_name": scale.name if any(map(scale.name_for, sizes)) else ""}


def _outline(made_of: Any) -> Outline | None:
    return outlines({0: made_of}).get(0)


def stored_context(request: HttpRequest, submission: Submission) -> dict[str, Any]:
    """The context that shows a stored version. It reads only the entrants that are on the page."""
    placings = StoredPlacings(submission)
    odd = placings.seats.exclude(role=Role.PLAYER).values("entrant")
    with_others = Ranking(tuple(one.entrant for one in placings.seats.filter(entrant__in=odd).entrants()))
    shown = _ranking_context(
        request, placings, placings.paid, any(submission.field_sizes), _outline(submission.made_of)
    )
    shown |= _table_context(submission.scale, submission.field_sizes.values())
    return shown | {"left_out": left_out(with_others)} | findings_context(submission.findings)


def assessed_context(
    request: HttpRequest,
    assessment: Assessment,
    answer_url: str,
    ruled: Collection[str] = (),
    edit_url: Callable[[int], str] | None = None,
) -> dict[str, Any]:
    """The context that shows an assessment. Its questions come with their answers, and not among the findings."""
    scored, findings = assessment.scored, [one for one in assessment.findings if one.level is not Level.QUESTION]
    outline = _outline(assessment.case.source.made_of)
    two_fields = any(placing.entrant.field for placing in scored.placings)
    shown = _ranking_context(request, scored.placings, scored.placings, two_fields, outline, edit_url)
    shown |= _table_context(scored.scale, (placing.field_size for placing in scored.placings))
    shown |= {"left_out": left_out(scored.ranking)} | findings_context(findings)
    return shown | questions_context(assessment.questions, answer_url, ruled)


def findings_context(findings: Sequence[Finding]) -> dict[str, Any]:
    return {"findings": findings[:FINDINGS_SHOWN], "more_findings": max(0, len(findings) - FINDINGS_SHOWN)}


_LINES_SHOWN = 25


class AwardLine(NamedTuple):
    """Players of one entrant, with the points that an answer gives each."""

    players: str
    points: int
    differs: bool  # under another answer


class AnswerShown(NamedTuple):
    """An answer to a question, with the awards that it would give."""

    choice: str  # as `AnswerField` takes it
    label: str
    chosen: bool
    lines: list[AwardLine] | None  # None if nothing is posted
    more: int = 0


def choice_of(asked: ResultQuestion, answer: Answer) -> str:
    return f"{asked.key} {answer.value}"


class AnswerField(forms.ChoiceField):
    """One answer to one of the `questions`. It cleans to the mapping that the services take."""

    widget = forms.RadioSelect

    def offer(self, questions: Iterable[ResultQuestion]) -> None:
        def worded(asked: ResultQuestion, answer: Answer) -> str:
            return f"{answer.label} (the answer now)" if answer is asked.chosen else answer.label

        self.choices = [(one.message, [(choice_of(one, a), worded(one, a)) for a in one.answers]) for one in questions]

    def clean(self, value: Any) -> dict[str, str]:
        return answers_in(super().clean(value))


def answers_in(choice: str) -> dict[str, str]:
    key, _, value = choice[:100].partition(" ")
    return {key: value}


def _points(paid: Sequence[Award] | None) -> dict[str, int]:
    return {account_key(award.member): award.points for award in paid or ()}


def _answer_shown(asked: ResultQuestion, answer: Answer) -> AnswerShown:
    """An answer with its awards. It lists everyone whom any answer pays, so those who would lose points are seen."""
    choice = (choice_of(asked, answer), answer.label, answer is asked.chosen)
    if answer.awards is None:
        return AnswerShown(*choice, None)
    each, own = [_points(one.awards) for one in asked.answers if one.awards is not None], _points(answer.awards)
    lines: dict[tuple[int, int, bool], dict[str, str]] = {}
    for who, placing, _won in (*answer.awards, *(award for one in asked.answers for award in one.awards or ())):
        key = account_key(who)
        differs = len({points.get(key, 0) for points in each}) > 1
        lines.setdefault((placing.number, own.get(key, 0), differs), {})[key] = who.name or who.id
    listed = [AwardLine(", ".join(names.values()), *line[1:]) for line, names in lines.items()]
    return AnswerShown(*choice, listed[:_LINES_SHOWN], max(0, len(listed) - _LINES_SHOWN))


def questions_context(
    questions: Sequence[ResultQuestion], url: str = "", ruled: Collection[str] = ()
) -> dict[str, Any]:
    """The context of `parts/questions.html`. Answers go to `url`, but for questions whose keys are `ruled`."""
    shown = [
        {"asked": asked, "answers": [_answer_shown(asked, one) for one in asked.answers], "ruled": asked.key in ruled}
        for asked in questions
    ]
    return {"doubts": shown, "answer_url": url, "in_doubt": any(asked.chosen is None for asked in questions)}


class AwardDifference(NamedTuple):
    """How a correction changes one player's place or points."""

    player: str
    place_before: str
    place_after: str
    points_before: int
    points_after: int


def _place(award: Award | None) -> str:
    return field_and_place(award.placing) if award else "Not listed"


def differences(before: Sequence[Placing], after: Sequence[Placing]) -> list[AwardDifference]:
    """The players whose place or points a correction changes. Those whose points change come first."""
    old, new = ({account_key(award.member): award for award in awards(placings)} for placings in (before, after))
    found = []
    for key, award in (new | old).items():
        was, now = old.get(key), new.get(key)
        row = AwardDifference(
            label(award.member), _place(was), _place(now), was.points if was else 0, now.points if now else 0
        )
        if row.place_before != row.place_after or row.points_before != row.points_after:
            found.append(row)
    return sorted(found, key=lambda row: row.points_before == row.points_after)


def differences_context(event: Event | None, placings: Sequence[Placing]) -> dict[str, Any]:
    """The context of `parts/differences.html`."""
    posted = event and event.submissions.posted().first()
    return {"posted": posted, "differences": differences(posted.placings, placings)} if posted else {}
