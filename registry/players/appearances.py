"""Finds people in stored rankings. Those who earned nothing there are in no index, so it reads them."""

import json
import re
from collections.abc import Collection, Iterator

from django.db.models import QuerySet

from registry.core import bulk
from registry.models import Submission
from registry.scoring.members import account_key, caseless


def naming(submissions: QuerySet[Submission], keys: Collection[str]) -> Iterator[Submission]:
    """Those whose ranking has a member with one of the account keys."""
    # The longest word of each key rules most rankings out before they are parsed.
    hints = [json.dumps(max(re.split(r"\s", key[1:]), key=len), ensure_ascii=False)[1:-1] for key in keys]
    for chunk in bulk.chunks(submissions.order_by("pk").values_list("pk", flat=True), 200):
        texts = Submission.objects.filter(pk__in=chunk).values_list("pk", "packed_ranking")
        likely = [pk for pk, text in texts if any(map(caseless(text).__contains__, hints))]
        for submission in Submission.objects.filter(pk__in=likely).select_related("event__organiser").order_by("pk"):
            if any(account_key(who) in keys for entrant in submission.ranking.entrants for who in entrant.members):
                yield submission
