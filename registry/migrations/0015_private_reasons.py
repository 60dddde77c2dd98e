"""The first release put reasons on events and results, where organisers read them, though no form had said so.

The log has each of them as its `why`, so they are only taken off. Later releases log what they tell as `message`.
"""

import re
from collections.abc import Iterator
from typing import Any

from django.db import migrations

# The first release mailed the reasons of these too.
ONLY_MAILED = ("event.move-approved", "sanction.suspended", "sanction.resumed", "sanction.revoked", "sanction.renewed")


def private_actions(actions: Any) -> Iterator[Any]:
    untold = actions.filter(message="").exclude(why="")
    # Whoever refused a special table was told that the organiser sees the note.
    approved = untold.filter(verb__in=("event.approved", "series.approved"))
    yield from approved.exclude(what__endswith=", but not its special table")
    # The system's own reason says that the organiser is trusted.
    yield from untold.filter(verb="result.approved").exclude(who="The system", user=None).iterator()
    yield from untold.filter(verb__in=("results.imported", *ONLY_MAILED))
    yield from untold.filter(verb="result.amended", what__startswith="Recalculated ")
    # A ban's corrections are logged just before it, and look like those that the organiser was meant to read.
    for ban in untold.filter(verb="player.disqualified"):
        count = int(re.findall(r" from ([\d,]+) event", ban.what)[0].replace(",", ""))
        corrections = actions.filter(verb="result.amended", pk__lt=ban.pk).order_by("-pk")[:count]
        yield from (action for action in corrections if not action.message)


def take_off(apps: Any, schema_editor: Any) -> None:
    actions, results, events, series, mails = (
        apps.get_model("registry", name).objects for name in ("Action", "Submission", "Event", "Series", "Mail")
    )
    unsent = dict(mails.filter(key__startswith="decisions:", sent_at=None).values_list("pk", "body"))
    for action in private_actions(actions):
        if action.verb == "results.imported":
            results.filter(pk__range=(action.details["first"], action.details["last"])).update(reason="")
        elif action.verb in ("result.approved", "result.amended"):
            results.filter(pk=action.subject_id).update(reason="")
        elif action.verb in ("event.approved", "series.approved"):
            # Unless a later decision has put its own reason there.
            notified = events if action.verb == "event.approved" else series
            notified.filter(pk=action.subject_id, status="approved", reason=action.why).update(reason="")
        line = f"- {action.what}.\n"
        for pk, body in unsent.items():
            unsent[pk] = body.replace(f"{line}  Reason: {action.why}\n", line)
    for pk, body in unsent.items():
        mails.filter(pk=pk).update(body=body)


class Migration(migrations.Migration):
    dependencies = [("registry", "0014_warnings_become_questions")]
    operations = [migrations.RunPython(take_off, migrations.RunPython.noop)]
