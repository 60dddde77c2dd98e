"""Decisions and bans as pages show them. The words are made each time, from the people as they are now."""

from collections.abc import Iterable
from typing import Any, NamedTuple
from urllib.parse import urlencode

from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.defaultfilters import capfirst
from django.urls import reverse

from registry.accounts.appearances import seats_of
from registry.desk.cells import desk_url
from registry.formats.text import ENCODINGS
from registry.intake.decisions import LABELS, MENDS, edit_of, subjects_of
from registry.models import Account, Ban, Decision, Event, Player, Spelling, Submission
from registry.models.decisions import DecisionQuerySet, applying_to
from registry.models.people import Power
from registry.scoring import doubts
from registry.scoring.dates import spelt
from registry.scoring.findings import Finding, Level
from registry.scoring.members import label
from registry.scoring.mends import wish
from registry.scoring.ranking import Doubt, Entrant, Member, Ranking, Unsure, stated_from
from registry.scoring.text import quoted
from registry.scoring.wordings import ENDINGS
from registry.web.access import powers

_ASKED_AGAIN = (*Unsure, doubts.DECEASED, doubts.AGAINST_SCORES)
_MOST_ABOUT_A_PLAYER = 100


class DecisionShown(NamedTuple):
    """A decision with its words."""

    decision: Decision
    whom: str
    what: str
    in_use: bool  # it is in force, and is the secretary's or was made on a file that is posted or waits
    lift_url: str = ""

    @property
    def liftable(self) -> bool:
        """Whether staff can lift the decision.

        A file is read only once, so its encoding stays. Posting settles what was asked about the file as a whole.
        """
        decision = self.decision
        if decision.verb == Decision.Verb.ANSWER and decision.topic not in _ASKED_AGAIN:
            return self.in_use and decision.event.result == Event.Result.WAITING
        return self.in_use and decision.verb != Decision.Verb.ENCODING

    @property
    def whose(self) -> str:
        if self.decision.by_secretary:
            return "The secretary, for every version"
        return f"The organiser, for the file of version {self.decision.made_on.version}"

    def __str__(self) -> str:
        return f"{self.whom}: {self.what}" if self.whom else self.what


def fact_in_words(name: str, value: object) -> str:
    if name == "encoding":
        return f"The file is read as {dict(ENCODINGS).get(str(value), value)}"
    value = stated_from({name: str(value)}).given()[name]
    return f"{capfirst(LABELS[name])}: {spelt(value) if name == 'end_date' else value}"


def _choices(decision: Decision) -> Iterable[doubts.Choice]:
    """The choices that a stored answer belongs to, rebuilt without reading the ranking."""
    code, value, entrant = decision.topic, decision.value, Entrant(1, decision.lineup or (Member("", ""),))
    found = Finding(code, Level.QUESTION, doubts.values_in(code, decision.detail, value) or {"said": ""})
    if value in ("yes", "no"):
        return [doubts.yes_or_no(found)]
    if code == doubts.BOARDS:
        return [doubts.of_boards(Ranking((), boards=int(value)), [])]
    if code == doubts.FIELD_SIZE:
        return [doubts.of_field_size(found)]
    if code == doubts.AGAINST_SCORES:
        return [doubts.against_scores(found)]
    if code == doubts.DECEASED:
        return [doubts.of_deceased(entrant, 0, entrant.members[0])]
    marks = (Doubt(Unsure(code), decision.detail),)
    of_entrant = Ranking((entrant._replace(doubts=marks),))
    of_member = Ranking((Entrant(1, (entrant.members[0]._replace(doubts=marks),)),))
    one = [of_member] if len(decision.lineup) == 1 and code != Unsure.ENTRANT else []
    return (choice for ranking in (*one, of_entrant) for choice in doubts.marked_in(ranking, ranking))


def _answer(decision: Decision) -> str:
    marked = f"Marked {quoted(decision.detail)}." if decision.topic == Unsure.NOTE else ""
    for choice in _choices(decision):
        for option in choice.options:
            if option.value == decision.value:
                doubt = marked if decision.topic in tuple(Unsure) and choice.asks != "as-read" else choice.doubt.message
                return f"{doubt} {ENDINGS[choice.asks]} {option.label}".strip()
    return f"Answered {quoted(decision.value)}"


def _in_words(decision: Decision) -> tuple[str, str]:
    if decision.verb in MENDS:
        change = wish(edit_of(decision))
        return change.before, change.after
    whom = ", ".join(map(label, decision.lineup))
    if decision.verb == Decision.Verb.ANSWER:
        return whom, _answer(decision)
    if decision.verb == Decision.Verb.WITHDRAW:
        return whom, "Withdrawn, with a span of the organiser's results" if decision.span_id else "Withdrawn"
    return whom, fact_in_words(decision.topic or "encoding", decision.value)


def described(decisions: DecisionQuerySet) -> list[DecisionShown]:
    """The decisions in words, oldest first."""
    found = decisions.select_related("event", "made_on").with_people()
    versions = Submission.objects.filter(event__in={one.event_id for one in found})
    files = set(versions.filter(status__in=("waiting", "posted")).values_list("source", flat=True))
    return [
        DecisionShown(one, *_in_words(one), not one.lifted_at and (one.by_secretary or one.made_on_id in files))
        for one in found
    ]


def rulings_on(event: Event | None) -> list[DecisionShown]:
    """The secretary's decisions, as the organiser is told them. A decision holds no reason, so none can reach them."""
    return described(event.decisions.in_force().filter(by_secretary=True)) if event else []


def _context(
    request: HttpRequest, decisions: Iterable[DecisionShown], found: QuerySet[Ban], then: str = ""
) -> dict[str, Any]:
    """The context of `desk/decisions.html`."""

    def with_url(one: DecisionShown) -> DecisionShown:
        given = urlencode({"decision": one.decision.pk} | ({"then": then} if then else {}))
        return one._replace(lift_url=f"{reverse('admin:registry_event_lift', args=[one.decision.event_id])}?{given}")

    may_lift = Power.CORRECT in powers(request)
    return {
        "decisions": [with_url(one) if may_lift and one.liftable else one for one in decisions],
        "bans": list(found.select_related("account__player").order_by("pk")),
        "may_lift": may_lift,
    }


def _bans_on(versions: Iterable[Submission]) -> QuerySet[Ban]:
    """The bans that cover these versions' dates and anyone who is in them."""
    keys: list[int] = []
    for version in versions:
        of_the_day = Ban.objects.filter(first_day__lte=version.end_date, last_day__gte=version.end_date)
        if players := list(of_the_day.values_list("account__player", flat=True)):
            seats = seats_of(Account.objects.filter(player__in=players)).filter(result=version.pk)
            present = set(seats.values_list("spelling__account__player", flat=True))
            keys += of_the_day.filter(account__player__in=present).values_list("pk", flat=True)
    return Ban.objects.filter(pk__in=keys)


def about_event(request: HttpRequest, event: Event) -> dict[str, Any]:
    versions = event.submissions.light().filter(status__in=("waiting", "posted"))
    return _context(request, described(event.decisions.all()), _bans_on(versions))


def about_result(request: HttpRequest, version: Submission) -> dict[str, Any]:
    every = described(version.event.decisions.all())
    applying = [one for one in every if applying_to(version.source_id, [one.decision])]
    return _context(request, applying, _bans_on([version]))


def about_player(request: HttpRequest, player: Player) -> dict[str, Any]:
    """A player's bans and latest decisions. A mend names a whole entrant, but may be about only their partner."""
    spellings = list(Spelling.objects.filter(account__player=player))
    latest = list(
        Decision.objects.naming(spellings).order_by("-pk").values_list("pk", flat=True)[:_MOST_ABOUT_A_PLAYER]
    )
    written = {spelling.member for spelling in spellings}

    def is_theirs(decision: Decision) -> bool:
        return decision.new in spellings or not written.isdisjoint(subjects_of(decision))

    theirs = [one for one in described(Decision.objects.filter(pk__in=latest)) if is_theirs(one.decision)]
    return _context(request, theirs, Ban.objects.filter(account__player=player), desk_url(player)) | {"of_player": True}
