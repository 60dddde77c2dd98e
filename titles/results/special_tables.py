"""Taking back a decision on a special table."""

from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.models import Action, Event, Series, Submission
from registry.models.rules import RuleBook
from registry.scoring.mends import ChangeNote
from titles.ledger.amendments import Amendment, facts_of, repost, scale_now


def proposed_table(notified: Event | Series) -> list[int] | None:
    """What the organiser asked for, once it has been decided. The log has it even if it was refused."""
    if notified.status != Event.Status.APPROVED:
        return None
    for row in (notified, getattr(notified, "series", None)):
        decisions = Action.objects.filter(subject_type=row._meta.label_lower, subject_id=row.pk) if row else ()
        for decision in decisions:
            if table := decision.details.get("proposed_table"):
                return list(table)
    return None


@change
def change_table(actor: Actor, notified: Event | Series, *, special: bool, reason: str, message: str = "") -> int:
    """Posted results are scored again. Returns how many."""
    proposed, kind = proposed_table(notified), notified._meta.model_name
    if not proposed or special == bool(notified.special_table):
        raise Refusal("There is no such decision on a special table to take back.")
    notified.special_table, notified.reason = proposed if special else None, message
    notified.save()
    events = notified.events.all() if isinstance(notified, Series) else Event.objects.filter(pk=notified.pk)
    events.update(special_table=notified.special_table)
    tables = ("Standard", "Special") if special else ("Special", "Standard")
    posted, book = Submission.objects.posted().filter(event__in=events).select_related("event__organiser"), RuleBook()
    amendments = (
        Amendment(one, [ChangeNote("table", "table", *tables)], scale_now(one.event, facts_of(one), book))
        for one in list(posted)
    )
    count = len(repost(actor, amendments, reason, "Changed the table of", message))
    what = f"{'Approved' if special else 'Took back'} the special table of "
    what += notified.described if isinstance(notified, Event) else f"the series “{notified}”"
    log(actor, f"{kind}.table-changed", notified, what, reason, message)
    return count
