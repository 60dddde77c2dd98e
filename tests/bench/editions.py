"""An edition's PDF, from publishing to its first reader, and again after a hiding. Run as `work` is."""
# ruff: noqa: E402 - Django must be set up before its models are imported

import json
import sys
import time

import django

django.setup()

from django.test import Client

from registry.core import jobs
from registry.core.changes import SYSTEM
from tests.bench import data
from tests.support.world import rolled_back
from titles.editions import pdfs
from titles.editions.services import draft, publish_edition
from titles.models import Standing
from titles.players.services import set_hidden


def pdf(holders):
    """The leading players are simply marked as holders. It is rolled back."""
    client, timed = Client(), {}

    def take(name, work):
        start = time.perf_counter()
        done = work()
        timed[name] = time.perf_counter() - start
        return done

    def job_and_reader(when):
        job = jobs.unfinished().get(kind=pdfs.KIND)
        take(f"its job, {when}", lambda: jobs.run(job.pk))
        response = take(f"its first reader, {when}", lambda: client.get("/editions/1.pdf"))
        assert response.content == pdfs.stored(edition)
        return response.content

    with rolled_back():
        leaders = Standing.objects.order_by("-balance", "player")
        Standing.objects.filter(pk__in=leaders.values("pk")[:holders], title=0).update(
            title=1, title_since=data.YEAR_STARTS[-1]
        )
        edition = publish_edition(SYSTEM, year_start=None, seen=draft(None).fingerprint)
        assert edition.lines.count() == holders
        client.get("/editions/")  # a server has loaded its views by then
        published = job_and_reader("after publishing")
        take("a sweep with nothing to do", lambda: (pdfs.delete_outdated(), pdfs.make_missing()))
        set_hidden(SYSTEM, leaders[0].player, hidden=True, reason="Benchmark")
        pdfs.make_missing()
        assert job_and_reader("after a hiding") != published
    return {"timed": timed}


if __name__ == "__main__":
    name, argument = sys.argv[1:]
    print(json.dumps(globals()[name](int(argument))))
