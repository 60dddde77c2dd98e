"""Keeps an event that takes posted results as parts in step with them. Its correction is prepared, and never posted."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from uuid import uuid4

from registry.accounts.appearances import seats_of
from registry.core import clock, jobs
from registry.core.changes import SYSTEM, log
from registry.core.refusal import Refusal
from registry.intake.parts import Whole, in_force, read_parts
from registry.intake.seats import whole_sources
from registry.models import Account, Event, EventPart, Submission
from registry.scoring.findings import Finding, Level, warning
from registry.scoring.following import replacing
from registry.scoring.packing import in_any_order, unpack_findings
from registry.scoring.plan import Method, plan_from
from registry.scoring.ranking import Ranking
from titles.ledger.posting import FOLLOW_PARTS, Version
from titles.results.parts import NewPart, of_result, put_in_place, store_part
from titles.results.submitting import add_version, withdraw_result
from titles.standings import effects

CORRECTED, RELINKED = "part-corrected", "parts-relinked"
_TURNED_DOWN = (Submission.Status.RETURNED, Submission.Status.REJECTED)


@jobs.job(FOLLOW_PARTS)
def follow_parts(event: int, cause: str) -> str:
    """Brings an event's parts up to date with what is posted. Its correction is another job, since that can fail."""
    whole = Event.objects.get(pk=event)
    _retire_parts(whole)
    for row in whole.parts.live().exclude(result=None):
        if newer := _newer(row):
            put_in_place(SYSTEM, row, newer)
    if whole.parts.exclude(result=None).exists():
        _enqueue_correction(whole, cause)
    return "Its parts are up to date."


def follow_links(players: Iterable[int]) -> None:
    """Enqueues a look at each festival that one of these players is in, since a festival adds up linked ids."""
    accounts, cause = Account.objects.filter(player__in=players), f"link-{uuid4().hex}"
    seats = seats_of(accounts).filter(status__in=("waiting", "posted"), source__made_of__plan__method=Method.BEST)
    for festival in Event.objects.filter(pk__in=set(seats.values_list("source__event", flat=True))):
        _enqueue_correction(festival, cause, relinked=True)
        effects.remark(f"If this changes the ranking of “{festival}”, its correction will wait for approval.")


def _enqueue_correction(event: Event, cause: str, relinked: bool = False) -> None:
    title = f"Prepare any correction of {event.described}"
    jobs.enqueue("parts-correction", f"{event.pk}:{cause}", title, event=event.pk, relinked=relinked)


def _retire_parts(event: Event) -> None:
    """Takes out the parts that were submitted, once a single file has been posted in their place."""
    version = in_force(event)
    if version and not version.made_of and version.status == Submission.Status.POSTED:
        earlier = event.submissions.filter(pk__lt=version.source_id)
        sent = {pk for one in earlier.light() if one.made_of for pk in one.made_of["all"]["parts"]}
        if not event.parts.live().exclude(pk__in=sent).exists():
            event.parts.live().update(removed_at=clock.now())
            Event.objects.filter(pk=event.pk).update(plan=None)


def _newer(row: EventPart) -> NewPart | None:
    """The part as its event's result now stands, if another version of that has been posted."""
    posted = row.result.event.submissions.posted().first() if row.result else None
    if posted is None or posted == row.result:
        return None
    return NewPart(of_result(posted).columns | {"label": row.label})


def _up_to_date(version: Submission) -> tuple[Whole, list[EventPart]]:
    """The version's own parts and plan with today's posted results, and those of the parts that have changed."""
    event, made_of = version.event, version.made_of
    assert made_of
    plan, rows, changed = plan_from(made_of["all"]["plan"]), [], []
    for old in event.parts.filter(pk__in=made_of["all"]["parts"]).select_related("result__event").order_by("key"):
        row = old
        if newer := _newer(old):
            stored = event.parts.filter(key=old.key, result=newer.columns["result"]).order_by("pk").last()
            row = stored or store_part(SYSTEM, event, old.key, newer, live=False)
            plan = replacing(plan, *read_parts([old, row])) if plan.answers else plan
        rows.append(row)
        if row != old or row.withdrawn == (old.pk in made_of["parts"]):
            changed.append(row)
    return Whole(event, rows, plan), changed


def _asked(findings: Sequence[Finding]) -> set[str]:
    return {one.message for one in findings if one.level is Level.QUESTION}


def _gives_the_same(whole: Whole, version: Submission) -> bool:
    """Whether the parts give what the version was made from. It then names them as its own."""
    new, old = whole.upload().reading.ranking, whole_sources([version])[version.pk].ranking
    if new is None:
        return False
    both = [in_any_order(Ranking(one.entrants, kind=one.kind, boards=one.boards)) for one in (new, old)]
    if both[0] != both[1] or _asked(whole.combined.findings) - _asked(unpack_findings(version.packed_read_findings)):
        return False
    version.made_of = (version.made_of or {}) | whole.made_of
    version.save(update_fields=["made_of"])
    return True


@jobs.job("parts-correction", attempts=1)
def prepare_correction(event: int, relinked: bool) -> str:
    """Stores a waiting version if the posted results or the links that the version in force rests on have changed.

    It takes nothing that the organiser has not submitted. What cannot be prepared waits on the desk as a failed job.
    """
    festival = Event.objects.get(pk=event)
    base, posted = in_force(festival), festival.submissions.posted().first()
    if base is None or not base.made_of:
        return "It has no result in parts."
    whole, changed = _up_to_date(base)
    if not (changed or relinked) or _gives_the_same(whole, base):
        return "Nothing would change."
    if base.prepared and posted and posted != base and posted.made_of and _gives_the_same(whole, posted):
        withdraw_result(SYSTEM, base, reason="Its parts give the posted result again.")
        return "The correction that was prepared is no longer needed."
    parts = whole.made_of["parts"]
    later = festival.submissions.filter(status__in=_TURNED_DOWN, source__gt=base.source_id).light()
    if not relinked and any(one.prepared and one.made_of and one.made_of["parts"] == parts for one in later):
        return "The secretary has turned this very correction down."

    earlier = [] if base == posted else [one for one in base.findings if one.code in (CORRECTED, RELINKED)]
    now = [warning(CORRECTED, name=row.label) for row in changed] or [warning(RELINKED)]
    why = dict.fromkeys([*now, *earlier])
    upload = whole.upload(after=base)
    made_of = whole.made_of | {"prepared": base == posted or base.prepared}
    reading = replace(upload.reading, findings=(*why, *upload.reading.findings))
    upload = replace(upload, reading=reading, made_of=made_of)
    if upload.assessment is None or upload.errors:
        raise Refusal(
            f"A part of {festival.described} has changed, and its correction cannot be prepared. "
            f"{upload.errors[0].message} Withdraw its result, or have the organiser send it again."
        )
    version = add_version(SYSTEM, festival, Version.of(upload.assessment))
    what = f"Prepared version {version.version} of {festival.described}"
    log(SYSTEM, "result.prepared", version, what)
    return f"Version {version.version} waits for the secretary."
