"""Many results in one change are read, checked and posted a batch at a time."""

from collections.abc import Iterator, Mapping

from registry.core import bulk, progress
from registry.models import Submission

RESULTS_AT_ONCE = 100


def in_batches(entrants: Mapping[int, int], what: str) -> Iterator[list[Submission]]:
    """`entrants` has the size of each result, by its key and in their order."""
    for keys in progress.through(list(bulk.chunks(entrants, RESULTS_AT_ONCE)), what):
        found = Submission.objects.select_related("event").prefetch_related("event__organiser").in_bulk(keys)
        yield [found[pk] for pk in keys]
