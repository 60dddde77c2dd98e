"""Mail goes through STARTTLS, with a password, from `serve` and from the deployment's workers."""

import signal
import sys

import pytest

from tests.support.installation import wait_for
from tests.system.faults.sites import PASSWORDS
from tests.system.faults.visitors import Visitor

pytestmark = pytest.mark.xdist_group("faults")


def invite(site, address):
    site.secretary.post("/admin/registry/person/invite/", email=address, role="auditor")


def outcome(site, address):
    return site.sql(f"SELECT state, detail FROM registry_delivery WHERE address = '{address}'")


def test_a_wrong_password_shows_at_the_desk_and_the_mail_goes_once_it_is_right(site):
    address = "invited@example.org"
    site.mail.password = "another"
    try:
        invite(site, address)
        [(state, detail)] = wait_for(lambda: outcome(site, address), "the first attempt")
        [(pk,)] = site.sql(f"SELECT mail_id FROM registry_delivery WHERE address = '{address}'")
        page = site.secretary.get(f"/admin/registry/mail/{pk}/").text
    finally:
        site.mail.password = PASSWORDS["mail"]
    assert (state, detail[:3], detail in page) == ("waiting", "535", True)
    wait_for(lambda: outcome(site, address) == [("sent", "")], "the mail")
    (message,) = site.mail.to(address)
    assert Visitor(site).get(next(word for word in message.get_content().split() if "/invitation/" in word)).ok
    assert PASSWORDS["mail"] not in page + site.logs()


def test_a_hung_mail_server_keeps_no_job_waiting(site):
    addresses = [f"held{number}@example.org" for number in range(5)]  # more than there are worker processes
    site.mail.hung, asked = True, len(site.mail.asked)
    try:
        for address in addresses:
            invite(site, address)
        wait_for(lambda: site.mail.asked[asked:], "a mail to hang")
        site.check()
        assert site.count("registry_delivery WHERE address LIKE 'held%'") == 0  # none has timed out yet
    finally:
        site.mail.hung = False
    wait_for(lambda: site.count("registry_delivery WHERE address LIKE 'held%' AND state = 'sent'") == 5, "the mail")
    assert [len(site.mail.to(address)) for address in addresses] == [1] * 5
    assert "PoolClosed" not in site.logs()


def test_a_worker_that_is_given_no_queues_sends_mail_too(servers):
    site, address = servers, "late@example.org"
    site.crash("mail")
    site.launch("worker@3", [sys.executable, "-m", "celery", "--app", "wbfpoints", "worker", "--concurrency", "1"])
    try:
        invite(site, address)
        wait_for(lambda: outcome(site, address) == [("sent", "")], "the mail")
    finally:
        site.crash("worker@3")
        site.revive()


def test_a_frozen_redis_holds_no_request(servers):
    site = servers
    site.redis.process.send_signal(signal.SIGSTOP)
    try:
        assert "The check runs in the background" in site.secretary.post("/admin/registry/installation/1/verify/").text
    finally:
        site.redis.process.send_signal(signal.SIGCONT)
    site.check()
