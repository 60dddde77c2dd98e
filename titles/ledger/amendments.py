"""A new version of a posted result, made at the desk and posted in its place. Only inside a change."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from django.db.models import Max

from registry.core import clock
from registry.core.changes import Actor, log, need_reason
from registry.core.refusal import Refusal
from registry.intake.assessment import scored_columns
from registry.intake.event_checks import check_identity
from registry.intake.masks import Masks
from registry.models import Event, Submission
from registry.models.rules import RuleBook
from registry.scoring import packing
from registry.scoring.edits import Change, Edit, apply_edits
from registry.scoring.findings import errors
from registry.scoring.ranking import Kind, Ranking
from registry.scoring.result import score
from registry.scoring.scale import Scale, scale_for
from registry.services import events
from titles import standings
from titles.ledger import entries
from titles.openings.overlap import leave_out_counted
from titles.services.years import catch_up


class Amendment(NamedTuple):
    posted: Submission
    ranking: Ranking  # complete, as it is to count
    scale: Scale
    changes: Sequence[Change]


def as_posted(posted: Submission) -> Ranking:
    if posted.status != Submission.Status.POSTED:
        raise Refusal(f"Version {posted.version} is not the posted one. Open the event to find that.")
    counted = {"end_date": posted.end_date, "kind": Kind(posted.kind), "boards": posted.boards}
    return replace(posted.ranking, event=posted.ranking.event or posted.event.name, **counted)  # type: ignore[arg-type]


def edited(posted: Submission, edits: Iterable[Edit]) -> Amendment:
    """It keeps the scale that it was posted with, whatever the rules have become."""
    ranking, made = apply_edits(as_posted(posted), edits)
    ranking, scrub = Masks(posted.event.organiser).masked(ranking)
    changes = [change for _, change in made]
    return Amendment(posted, ranking, posted.scale, scrub.changes(changes) if scrub else changes)


def scale_now(event: Event, ranking: Ranking, book: RuleBook) -> Scale:
    assert ranking.kind
    assert ranking.boards
    assert ranking.end_date
    return scale_for(ranking.kind, ranking.boards, book.on(ranking.end_date), tuple(event.special_table or ()))


def repost(actor: Actor, amendments: Iterable[Amendment], reason: str, what: str) -> list[Submission]:
    need_reason(reason)
    catch_up()
    book, players, versions = RuleBook(), set(), []
    for amendment in amendments:
        version = _new_version(actor, amendment, book, reason)
        catch_up(version.end_date)  # a corrected date can be a year start that has not begun in UTC
        posting = entries.Posting(version.pk, version.end_date, entries.lines_of(version.placings))
        players |= entries.reverse([amendment.posted.pk]) | entries.post(version.event.organiser, [posting])
        log(actor, "result.amended", version, f"{what} {events.described(version.event)}", reason)
        versions.append(Submission(pk=version.pk))
    standings.refresh(players)
    return versions


def _new_version(actor: Actor, amendment: Amendment, book: RuleBook, reason: str) -> Submission:
    posted, ranking, scale, changes = amendment
    assert ranking.end_date
    if not posted.to_everyone:
        ranking, left_out = leave_out_counted(posted.event.organiser, ranking, scale, ranking.end_date)
        changes = [*changes, *left_out]
    assert ranking.end_date
    scored = score(ranking, book.on(ranking.end_date), scale=scale)
    if faults := errors([*check_identity(ranking, clock.today(posted.event.time_zone)), *scored.findings]):
        raise Refusal(f"That would leave errors in “{posted.event}”.", faults)
    Submission.objects.filter(pk=posted.pk).update(status=Submission.Status.CORRECTED)
    places, awards = packing.digests(scored.placings, ranking.end_date)
    return posted.event.submissions.create(
        **scored_columns(ranking, scored, ()) | {"file_key": posted.file_key},
        **dict.fromkeys(("sent_at", "decided_at"), clock.now()),
        **dict.fromkeys(("sent_by", "decided_by"), actor.name),
        version=posted.event.submissions.aggregate(last=Max("version"))["last"] + 1,
        status=Submission.Status.POSTED,
        reason=reason,
        original_id=posted.original_id,
        file_name=posted.file_name,
        places_digest=places,
        awards_digest=awards,
        correction=True,
        by_staff=True,
        to_everyone=posted.to_everyone,
        packed_changes=packing.pack_changes(changes),
    )
