"""A new version of a posted result, made at the desk and posted in its place. Only inside a change."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from registry.core import bulk
from registry.core.changes import Actor, log, need_reason
from registry.core.refusal import Refusal
from registry.intake.assessment import case_of, checked
from registry.intake.checklist import Case, Way
from registry.intake.records import Records
from registry.models import Event, Organiser, Submission
from registry.models.rules import RuleBook
from registry.scoring.edits import Change, Edit, apply_edits
from registry.scoring.ranking import Kind, Ranking
from registry.scoring.scale import Scale, scale_for
from registry.services.events import described
from titles.ledger.batches import RESULTS_AT_ONCE
from titles.ledger.posting import Checked, post_results
from titles.openings.overlap import leave_out_counted
from titles.standings import effects


class Amendment(NamedTuple):
    posted: Submission
    ranking: Ranking  # complete, as it is to count
    scale: Scale
    changes: Sequence[Change]


def as_posted(posted: Submission) -> Ranking:
    if posted.status != Submission.Status.POSTED:
        raise Refusal(f"Version {posted.version} is not the posted one. Open the event to find that.")
    return as_it_counted(posted)


def as_it_counted(posted: Submission) -> Ranking:
    stored = {"end_date": posted.end_date, "kind": Kind(posted.kind), "boards": posted.boards}
    return replace(posted.ranking, event=posted.ranking.event or posted.event.name, **stored)  # type: ignore[arg-type]


def edited(posted: Submission, edits: Iterable[Edit]) -> Amendment:
    """It keeps the scale that it was posted with, until the secretary recalculates."""
    ranking, made = apply_edits(as_posted(posted), edits)
    return Amendment(posted, ranking, posted.scale, [change for _, change in made])


def scale_now(event: Event, ranking: Ranking, book: RuleBook) -> Scale:
    assert ranking.kind
    assert ranking.boards
    assert ranking.end_date
    return scale_for(ranking.kind, ranking.boards, book.on(ranking.end_date), tuple(event.special_table or ()))


class Batch(NamedTuple):
    organiser: Organiser
    events: list[Event]
    results: list[Checked]


def checked_batches(amendments: Iterable[Amendment]) -> Iterator[Batch]:
    """It only reads."""
    for organiser, theirs in groupby(amendments, lambda amendment: amendment.posted.event.organiser):
        for some in bulk.chunks(theirs, RESULTS_AT_ONCE):
            records = Records(organiser)
            records.look_up_events(amendment.posted.event_id for amendment in some)
            cases = [_case(amendment, records) for amendment in some]
            records.look_up((award for case in cases for award in case.paid), (case.digests[0] for case in cases))
            results = [_checked(amendment.posted, case) for amendment, case in zip(some, cases, strict=True)]
            yield Batch(organiser, [amendment.posted.event for amendment in some], results)


def repost(
    actor: Actor, amendments: Iterable[Amendment], reason: str, what: str, message: str | None = None
) -> list[Submission]:
    """The organiser is told the `message` or, without one, the reason."""
    return post_batches(actor, checked_batches(amendments), reason, what, reason if message is None else message)


def post_batches(actor: Actor, batches: Iterable[Batch], reason: str, what: str, message: str) -> list[Submission]:
    need_reason(reason)
    versions = []
    for organiser, events, results in batches:
        for pk, event in zip(post_results(actor, organiser, results, message), events, strict=True):
            log(actor, "result.amended", Submission(pk=pk, event=event), f"{what} {described(event)}", reason, message)
            versions.append(Submission(pk=pk))
    return versions


def _case(amendment: Amendment, records: Records) -> Case:
    posted, ranking, scale, changes = amendment
    assert ranking.end_date
    if not posted.to_everyone:
        # An erased player's opening balance is under their stand-in.
        masked, scrub = records.masks.masked(ranking)
        ranking, left_out = leave_out_counted(records.organiser, masked, scale, ranking.end_date, records)
        changes = [*(scrub.changes(changes) if scrub else changes), *left_out]
    if scale != scale_now(posted.event, ranking, records.rule_book):
        effects.remark(f"“{posted.event}” keeps the rules that it was posted with, until you recalculate.")
    return case_of(Way.DESK, records, ranking, (), posted.event, None, changes, scale)


def _checked(posted: Submission, case: Case) -> Checked:
    assessment = checked(case)
    if assessment.errors:
        raise Refusal(f"That would leave errors in “{posted.event}”.", assessment.errors)
    if assessment.open_questions:
        message = f"That would make an award in “{posted.event}” depend on a doubt that has not mattered so far."
        found = [finding for asked in assessment.open_questions for finding in asked.findings]
        raise Refusal(f"{message} First use “Settle a doubt” on that result's page.", found)
    accepted = {finding for finding in posted.findings if finding.code != "player-banned"}
    for finding in assessment.findings:
        if finding not in accepted:
            effects.warn(f"“{posted.event}”, {finding}" if finding.where else f"“{posted.event}”: {finding}")
    kept = {name: getattr(posted, name) for name in ("file_key", "original_id", "file_name", "to_everyone")}
    return Checked.of(assessment, {}, **kept, by_staff=True, held=False)
