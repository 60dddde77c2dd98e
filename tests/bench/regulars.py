"""What a regular's long history costs. Run as `work` is."""
# ruff: noqa: E402 - Django must be set up before its models are imported

import json
import sys

import django

django.setup()

from django.db.models import Count
from django.test import Client

from registry.core.changes import SYSTEM
from registry.models import Organiser
from tests.bench import data
from tests.bench.work import in_turn
from tests.support.world import World, rolled_back
from titles.models import Entry
from titles.results.approving import approve_result


def statement(players):
    rare = Entry.objects.values("account").annotate(n=Count("pk")).filter(n=10, account__gt=players // 2)[0]["account"]
    site, regular = Client(), f"/players/{data.REGULARS[0]}/"
    figures = in_turn(lambda: site.get(regular), lambda: site.get(f"/players/{rare}/"), 20)
    page = site.get(regular)
    assert page.status_code == 200
    return figures | {"kilobytes": len(page.content) / 1000}


def correction(players):
    """Of an event of 14 pairs with all the regulars in it. Two pairs change places across the last that is paid."""
    world = World.__new__(World)
    world.secretary = world.sender = SYSTEM
    world.organiser = Organiser.objects.get(code="ONE")
    seats = [*data.REGULARS, *range(players // 2, players // 2 + 2 * data.PAIRS - len(data.REGULARS))]
    members = [f"u{n},{data.name_of(n)},{data.country_of(n)}" for n in seats]
    pairs = [",".join(members[n : n + 2]) for n in range(0, len(members), 2)]

    def send():
        lines = [f"{place},{pair}\n" for place, pair in enumerate(pairs, 1)]
        table = "".join(["place,id1,name1,country1,id2,name2,country2\n", *lines])
        return world.send(event, table.encode(), at=event.ends_at)

    def approving(submission):
        return lambda: approve_result(SYSTEM, submission, reason="Benchmark")

    with rolled_back():
        event = world.notify("2025-08-15")
        first = approving(send())
        posting = in_turn(first, first, 8, undo=True)
        first()
        pairs[6], pairs[7] = pairs[7], pairs[6]
        second = approving(send())
        correcting = in_turn(second, second, 8, undo=True)
    return {"product": min(correcting.values()), "baseline": min(posting.values())}


if __name__ == "__main__":
    name, argument = sys.argv[1:]
    print(json.dumps(globals()[name](int(argument))))
