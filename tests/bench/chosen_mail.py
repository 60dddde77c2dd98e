"""Mail that players choose, with a sign-in for every player who has chosen all of it. Run as `work` is."""
# ruff: noqa: E402 - Django must be set up before its models are imported

import json
import statistics
import sys
import threading
import time

import django
from django.conf import settings

django.setup()

from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.urls import reverse

from registry import tasks
from registry.core import bulk, clock, jobs
from registry.core.changes import one_at_a_time
from registry.mail import outbox
from registry.models import Claim, Delivery, Job, Mail, PlayerSignIn
from tests.support.mail import MailServer
from titles.models import Entry, Standing
from titles.player_mail import news, sending


def timed(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def sign_ins(players):
    chosen = {"mail_titles": True, "mail_corrections": True, "mail_year_start": True, "mail_points": "daily"}
    titles, numbers = dict(Standing.objects.values_list("player", "title")), range(1, players + 1)
    told = {"proof": "link", "proved_at": clock.now(), "told_at": clock.now(), "told_entry": news.last_entry()}
    with one_at_a_time():
        PlayerSignIn.objects.bulk_create(
            PlayerSignIn(n, email=f"{n}@example.org", key=n, language="en-gb", created_at=clock.now(), **chosen)
            for n in numbers
        )
        Claim.objects.bulk_create(
            Claim(sign_in_id=n, account_id=n, told_title=titles.get(n, 0), **told) for n in numbers
        )
    if connection.vendor == "postgresql":
        bulk.execute("ANALYZE")


def comparing(players):
    """With no news, as after most changes."""
    sign_ins(players)
    assert not list(sending.who_may_have_news())
    return {"product": min(timed(lambda: list(sending.who_may_have_news())) for _ in range(3))}


def flood(players):
    """Everyone has new points, and as many mails have gone before. Codes are asked for while the mail worker runs."""
    now, numbers = clock.now(), range(1, players + 1)
    with one_at_a_time():
        columns = ("account_id", "kind", "amount", "counts_from", "recorded_at", "cause")
        bulk.insert(Entry, columns, [(n, "adjustment", 100, now.date(), now, f"new:{n}") for n in numbers])
        sent = {"recipients": ["a@example.org"], "subject": "Points", "chosen": True, "created_at": now, "sent_at": now}
        old = Mail.objects.bulk_create(Mail(key=f"old:{n}", sign_in_id=n, **sent) for n in numbers)
        Delivery.objects.bulk_create(Delivery(mail=one, address="a@example.org", state="sent", at=now) for one in old)
    with MailServer() as server:
        settings.EMAIL_BACKEND, settings.MAIL_FOLDER = "django.core.mail.backends.smtp.EmailBackend", None
        settings.EMAIL_HOST, settings.EMAIL_PORT, settings.JOB_SWEEP_SECONDS = "127.0.0.1", server.port, 0.01
        jobs.run_due_mail()
        sending.start_when_due()
        (worker := threading.Thread(target=tasks.send_mail)).start()
        waits, start, used = [], time.perf_counter(), time.process_time()
        while time.perf_counter() - start < sending.TURN_SECONDS - 5:
            waits.append(timed(lambda: ask_for_code(server, f"code{len(waits)}@example.org")))
            time.sleep(0.3)
        worker.join()
    mails = Mail.objects.filter(key__startswith="me:points", sent_at__isnull=False).count()
    assert mails
    assert Job.objects.get(kind=jobs.CHOSEN_MAIL).status == "done"
    assert not outbox.backlog().mails
    figures = {
        "A code, the median wait": statistics.median(waits),
        "A code, the longest wait": max(waits),
        "A chosen mail, by processor, with the mail server's": (time.process_time() - used) / mails,
        "Planning, at each sweep": timed(lambda: (sending.start_when_due(), outbox.forget_chosen())),
    }
    desk = Client()
    desk.force_login(User.objects.get(email="secretary@example.org"), "django.contrib.auth.backends.ModelBackend")
    mail = reverse("admin:registry_mail_list")
    for path in ("/admin/", mail, f"{mail}?kind=other", reverse("admin:registry_job_list")):
        assert desk.get(path).status_code == 200
        figures[path] = timed(lambda: desk.get(path))  # noqa: B023
    with clock.pretend(now + 2 * outbox.CHOSEN_KEPT_FOR):
        figures["Deleting old mail, at one sweep"] = timed(outbox.forget_chosen)
    return {"timed": figures}


def ask_for_code(server, address):
    outbox.write_mail(address, [address], "your code", "me/code", {"code": "CODE", "minutes": 15}, secret=True)
    while not any(address in to for to, _ in server.received[-20:]):
        assert Job.objects.get(kind=jobs.CHOSEN_MAIL).unfinished
        time.sleep(0.02)


if __name__ == "__main__":
    name, argument = sys.argv[1:]
    print(json.dumps(globals()[name](int(argument))))
