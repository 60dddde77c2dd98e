"""A posted result, scored again under today's decisions and posted in its own place. Only inside a change."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from registry.core import bulk, progress
from registry.core.changes import Actor, log, need_reason
from registry.core.refusal import Refusal
from registry.intake.applying import BANNED, Case, case_of_amendment, sized
from registry.intake.checklist import Assessment, assess
from registry.intake.records import Records
from registry.intake.seats import Source, differ, leading_sources, whole_sources
from registry.models import Decision, Event, Seat, Spelling, Submission
from registry.models.decisions import applying_to
from registry.models.rules import RuleBook
from registry.scoring.awards import place_entrants, score
from registry.scoring.doubts import AGAINST_SCORES, DECEASED
from registry.scoring.findings import errors
from registry.scoring.members import account_key
from registry.scoring.mends import MOVES, ChangeNote
from registry.scoring.packing import pack_scale
from registry.scoring.questions import Ask, ResultQuestion
from registry.scoring.ranking import Entrant, Kind, Ranking, Stated, Unsure
from registry.scoring.scale import Rules, Scale, scale_for
from registry.scoring.scores import as_if_all_paid, places_against_scores
from titles.ledger.posting import Checked, post_results
from titles.standings import effects

RESULTS_AT_ONCE = 100
_MOST_SOUGHT = 1000  # with more changed entrants than this, a result is read whole
# Only the leading places are read, so these say nothing.
_OF_THE_WHOLE = ("rows-missing", "places-renumbered")
_NEW_RULES = ChangeNote("rules", "rules", "As they were when it was posted", "As now set for its date")
_AS_SENT = ("file_key", "file_facts", "packed_read_findings", "original_id", "file_name", "to_everyone")


class Amendment(NamedTuple):
    """A posted version that is to be scored again."""

    posted: Submission
    changes: Sequence[ChangeNote] = ()  # what it does beside applying the decisions
    scale: Scale | None = None  # in place of the one that it was posted with
    facts: Stated | None = None  # in place of those that it was posted with


def in_batches(keys: Iterable[int], what: str) -> Iterator[list[Submission]]:
    """Reads the results with these keys a batch at a time, in that order. A job shows `what` as its progress."""
    for some in progress.through(list(bulk.chunks(keys, RESULTS_AT_ONCE)), what):
        found = Submission.objects.select_related("event").prefetch_related("event__organiser").in_bulk(some)
        yield [found[pk] for pk in some]


def check_posted(posted: Submission) -> None:
    if posted.status != Submission.Status.POSTED:
        raise Refusal(f"Version {posted.version} is not the posted one. Open the event to find that.")


def facts_of(posted: Submission) -> Stated:
    """The name, date, kind, boards and size that a version was scored with."""
    size = posted.stated.get("field_size")
    return Stated(posted.facts.event or posted.event.name, posted.end_date, Kind(posted.kind), posted.boards, size)


def scale_now(posted: Submission, book: RuleBook, facts: Stated | None = None) -> Scale:
    """The scale that the rules now set for a version, or for it with other `facts`."""
    facts = facts or facts_of(posted)
    assert facts.kind
    assert facts.boards
    assert facts.end_date
    return scale_for(facts.kind, facts.boards, book.on(facts.end_date), posted.event.special)


def repost(
    actor: Actor, amendments: Iterable[Amendment], reason: str, what: str, message: str | None = None
) -> list[Submission]:
    """Posts each amendment that changes anything as a new version, and returns those.

    Its line in the log begins with `what`. The organiser is told the `message` or, without one, the reason.
    """
    need_reason(reason)
    message, versions = reason if message is None else message, []
    for organiser, theirs in groupby(amendments, lambda amendment: amendment.posted.event.organiser):
        for some in bulk.chunks(theirs, RESULTS_AT_ONCE):
            if not (changed := list(_checked(some, Records(organiser)))):
                continue
            keys = post_results(actor, organiser, [result for _, result in changed], message)
            for pk, (event, _) in zip(keys, changed, strict=True):
                versions.append(Submission(pk=pk, event=event))
                log(actor, "result.amended", versions[-1], f"{what} {event.described}", reason, message)
    return versions


def doubts_in(posted: Submission) -> list[ResultQuestion]:
    """Every question about a version's entrants and places, even if it is answered or no award depends on it."""
    if not may_have_doubts(posted):
        return []
    source = whole_sources([posted])[posted.pk]
    return _case(Amendment(posted), source, Records(posted.event.organiser), Ask.EVERYTHING).scored.questions


def may_have_doubts(posted: Submission) -> bool:
    """Whether `doubts_in` could find anything. It does not read the whole ranking."""
    answers = posted.event.decisions.filter(verb="answer", topic__in=(*Unsure, AGAINST_SCORES))
    return bool(
        posted.file_facts["doubts"] or answers.exists() or _names_the_dead(posted) or _clash_near_the_top(posted)
    )


def _clash_near_the_top(posted: Submission) -> bool:
    near = 2 * posted.scale.reach + len(posted.shifts)
    moved = posted.event.decisions.in_force().filter(verb__in=MOVES).exists()  # then anyone can be near the top
    ranking = (whole_sources([posted]) if moved else leading_sources([posted], near, {}))[posted.pk].ranking
    placings = as_if_all_paid(place_entrants(ranking.entrants, posted.scale))
    return not ranking.places_checked and bool(places_against_scores(placings))


def _names_the_dead(posted: Submission) -> bool:
    dead = Spelling.objects.filter(account__player__died_on__lt=posted.end_date).values_list("pk", flat=True)
    return posted.source_id in Seat.objects.filter(spelling__in=list(dead)).values_list("source", flat=True)


def _case(amendment: Amendment, source: Source, records: Records, ask: Ask) -> Case:
    posted = amendment.posted
    facts, scale = amendment.facts or facts_of(posted), amendment.scale or posted.scale
    return case_of_amendment(records, source, posted, facts, scale, ask)


def _sources(
    amendments: Sequence[Amendment], records: Records, own: dict[int, dict[int, Entrant]]
) -> dict[int, Source]:
    """Reads each file's leading places, and every entrant that a decision or a ban touches.

    With a doubt or a mended place, it reads all of it.
    """
    touched = {source: set(entrants) for source, entrants in own.items()}
    keys, whole, leading = set[str](), list[Submission](), list[Submission]()
    for posted, _, _, facts in amendments:
        decisions = applying_to(posted.source_id, records.decisions(posted.event))
        reordering = any(one.verb in (Decision.Verb.ANSWER, *MOVES) for one in decisions)
        many = len(own[posted.source_id]) > _MOST_SOUGHT
        (whole if reordering or many or posted.file_facts["doubts"] else leading).append(posted)
        touched[posted.source_id] |= {one.entrant for one in decisions if one.made_on_id == posted.source_id}
        keys |= {account_key(who) for one in decisions for who in (*one.lineup, *([one.new.member] if one.new else []))}
        keys |= records.banned_on(facts.end_date if facts else posted.end_date)
    theirs = Spelling.objects.filter(account__organiser=records.organiser, account__key__in=keys)
    seats = Seat.objects.filter(spelling__in=list(theirs.values_list("pk", flat=True)))
    for source, number in seats.values_list("source", "entrant") if keys else ():
        if source in touched:
            touched[source].add(number)
    paid = max(max(one.posted.scale.reach, (one.scale or one.posted.scale).reach) for one in amendments)
    return whole_sources(whole) | leading_sources(leading, paid, touched)


def _as_posted(posted: Submission, source: Source, own: dict[int, Entrant]) -> Ranking:
    entrants = tuple(own.get(n, read) for n, read in zip(source.numbers, source.ranking.entrants, strict=True))
    return sized(facts_of(posted).over(replace(source.ranking, entrants=entrants)), source.unlisted)


def _posted_against_scores(as_posted: Ranking, source: Source, scale: Scale) -> bool:
    """Whether the file's own places were posted against its scores. A mended place accepts nothing about the rest."""
    as_read = all(
        one.place == read.place for one, read in zip(as_posted.entrants, source.ranking.entrants, strict=True)
    )
    return as_read and bool(places_against_scores(place_entrants(as_posted.entrants, scale)))


def _checked(amendments: Sequence[Amendment], records: Records) -> Iterator[tuple[Event, Checked]]:
    """Scores one organiser's amendments, and yields those that change anything."""
    records.shared.look_up_events(one.posted.event_id for one in amendments)
    own: dict[int, dict[int, Entrant]] = {one.posted.source_id: {} for one in amendments}
    for stored in Seat.objects.filter(version__in=[one.posted.pk for one in amendments]).entrants():
        own[stored.source][stored.number] = stored.entrant
    sources = _sources(amendments, records, own)
    rankings = [_as_posted(one.posted, sources[one.posted.pk], own[one.posted.source_id]) for one in amendments]
    cases = []
    for one, as_posted in zip(amendments, rankings, strict=True):
        accepted = _posted_against_scores(as_posted, sources[one.posted.pk], one.posted.scale)
        cases.append(_case(one, sources[one.posted.pk], records, Ask.OF_ENTRANTS if accepted else Ask.WHAT_MATTERS))
    records.look_up((award for case in cases for award in case.paid), (case.source.places_digest for case in cases))
    for amendment, case, as_posted in zip(amendments, cases, rankings, strict=True):
        posted = amendment.posted
        rescaled = amendment.scale and [at.points for at in place_entrants(as_posted.entrants, posted.scale)] != [
            at.points for at in case.scored.placings
        ]
        if rescaled and not (amendment.changes or amendment.facts):
            amendment = amendment._replace(changes=[_NEW_RULES])
        if amendment.changes or amendment.facts or any(map(differ, as_posted.entrants, case.in_file.entrants)):
            if case.scored.scale != scale_now(posted, records.rule_book, amendment.facts):
                effects.remark(f"“{posted.event}” keeps the rules that it was posted with, until you recalculate.")
            effects.note_corrected(posted.pk)
            yield posted.event, _result(amendment, assess(case), as_posted)
        elif amendment.scale:  # nobody's points change today, but a later amendment must use the new rules
            Submission.objects.filter(pk=posted.pk).update(packed_scale=pack_scale(amendment.scale))


def _result(amendment: Amendment, assessment: Assessment, as_posted: Ranking) -> Checked:
    """The new version. It has the posted one's findings, but for those that the change brings or takes away."""
    posted = amendment.posted
    now = [finding for finding in assessment.findings if finding.code not in _OF_THE_WHOLE]
    if errors(now):
        raise Refusal(f"That would leave errors in “{posted.event}”.", errors(now))
    if assessment.open_questions:
        dead = any(asked.code == DECEASED for asked in assessment.open_questions)
        advice = (
            "If the date of death is wrong, correct it first. " * dead + "“Settle a doubt” is on the result's page."
        )
        message = (
            f"That would make an award in “{posted.event}” depend on a question that nobody has answered. {advice}"
        )
        raise Refusal(message, [finding for asked in assessment.open_questions for finding in asked.findings])
    before = score(as_posted, Rules(), scale=posted.scale, ask=Ask.OF_ENTRANTS).findings
    staying = [one for one in posted.findings if one in now or (one not in before and one.code != BANNED)]
    new = [one for one in now if one not in before and one not in staying]
    for finding in new:
        effects.warn(f"“{posted.event}”, {finding}" if finding.where else f"“{posted.event}”: {finding}")
    assessment = replace(
        assessment,
        scored=replace(assessment.scored, findings=[*staying, *new]),
        changes=[*assessment.changes, *amendment.changes],
    )
    return Checked.of(assessment, {}, **{name: getattr(posted, name) for name in _AS_SENT}, by_staff=True, held=False)
