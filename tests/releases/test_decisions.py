"""Decisions that the second release kept as sentences and copies: see `decisions/fill.py`."""

import os
import shutil
import signal
from pathlib import Path

from tests.support.installation import Installation

IN_FORCE = {
    "Mended": "disqualify fill-in identify",
    "Mended and waiting": "disqualify fill-in identify",
    "Mended, then new ids": "add fill-in fill-in disqualify",
    "Part of the field": "state state",
    "Name only": "identify distinct",
    "User names": "identify",
    "Encoded": "encoding",
    "Previewed again": "disqualify fill-in",
    "Reopened": "disqualify",
    "Erased": "fill-in",
    # The secretary's are in capitals.
    "Ruled on": "DISQUALIFY IDENTIFY IDENTIFY STATE STATE",
    "The file overruled": "REINSTATE",
    "Kept by a file": "disqualify DISQUALIFY",
    "Ruled while a file waited": "DISQUALIFY",
    "In an opening balance": "DISQUALIFY",
    "Disqualified, then banned": "DISQUALIFY",
    "Withdrawn": "WITHDRAW",
    "In a span": "DISQUALIFY WITHDRAW",
    "In a span that was undone": "DISQUALIFY",
}


def look(released):
    """Runs in the upgraded installation."""
    from django.db.models import Q
    from django.test import Client

    from registry.core import clock
    from registry.core.changes import Actor
    from registry.intake.checklist import reassess
    from registry.intake.upload import examine
    from registry.models import Account, Ban, Decision, Draft, Event, Person, Player, Request, Sign, Submission
    from registry.scoring.ranking import paid_awards
    from tests.releases.rankings import assert_same_ranking, assert_stored_as_today, changed_by_scoring_again
    from tests.support.commands import call
    from tests.support.world import NOW, rolled_back, table
    from titles.farming import signs, withdrawals
    from titles.inbox.services import grant_request
    from titles.players import bans
    from titles.results import corrections
    from titles.results.submitting import examine_draft

    staff, why = Actor.of(Person.objects.get(role="secretary").user), {"reason": "A test"}

    def event(name):
        return Event.objects.get(name=name)

    def paid(name, placings=None):
        placings = placings or event(name).submissions.posted().get().placings
        return " ".join(award.member.id for award in paid_awards(placings))

    def the_rankings_are_the_same():
        for version in Submission.objects.all():
            assert_same_ranking(version, released[str(version.pk)]["ranking"])
            assert [list(at[1:]) for at in version.placings] == released[str(version.pk)]["placings"]
        assert_stored_as_today()
        assert Submission.objects.filter(by_staff=True, seats__version=None, seats__isnull=False).count() == 0
        assert len({one.source_id for one in event("Reopened").submissions.all()}) == 1

    def what_held_is_in_force():
        found = {}
        for one in Decision.objects.in_force().order_by("pk"):
            found.setdefault(one.event.name, []).append(one.verb.upper() if one.by_secretary else one.verb)
        assert {name: " ".join(verbs) for name, verbs in found.items()} == IN_FORCE

    def only_an_overruled_ban_can_change_an_award_and_the_secretary_is_told():
        query = Request.objects.get(status="open", organiser=None)
        assert (query.player.name, "“Approved despite a ban”" in query.text) == ("Name cheat", True)
        assert changed_by_scoring_again() == ["Approved despite a ban"]

    def a_waiting_result_gains_only_a_ruling_or_a_ban():
        same = [one for one in Submission.objects.waiting() if reassess(one).scored.placings == one.placings]
        assert all(reassess(one).changes == one.changes for one in same)
        others = {one.event.name for one in Submission.objects.waiting() if one not in same}
        assert (len(same), others) == (3, {"Ruled while a file waited", "Held for a ban"})

    def a_mend_can_be_lifted():
        for name in ("Mended", "User names"):
            for decision in event(name).decisions.all():
                corrections.lift_decision(staff, event(name), decision=decision, **why)
        assert (paid("Mended"), paid("User names")) == ("a1 a2 a3 a4 a5 a6", "bob kim")

    def mends_go_on_to_the_next_file():
        teams = event("Mended, then new ids")
        again = examine(teams.organiser, "again.csv", table("c1 new-c2 c3 c4", "c5 c6 c7 c8", "c9 c10 c11 c12"), teams)
        assert paid("", again.assessment.scored.placings) == paid(teams.name) == "c1 c4 new-fifth"
        for draft in Draft.objects.all():  # a backup has none
            assert paid("", examine_draft(draft).assessment.scored.placings) == "g1 g2 g3 g6"

    def lifting_the_ban_lifts_only_what_it_did():
        ban = Ban.objects.get()
        bans.lift_ban(staff, ban.account.player, ban=ban, **why)
        assert ["cheat" in paid(name) for name in ("Banned", "Disqualified, then banned")] == [True, False]

    def a_span_comes_back_with_its_ruling():
        withdrawals.undo_withdrawal(staff, event("In a span").decisions.get(verb="withdraw").span, **why)
        assert paid("In a span") == "v3 v4 v5 v6 v7 v8"

    def people_are_as_they_were():
        erased = Player.objects.filter(name__startswith="Erased")
        assert list(erased.values_list("hidden", "erased", "words__word")) == [(True, True, None)] * 3
        assert not Account.objects.filter(Q(key__contains="secret") | Q(spellings__name__contains="secret")).exists()
        assert Account.objects.get(key="=z12").player.name == "Roster Name Two"
        reversed_, unpaid = (Account.objects.get(key=key).player.get_absolute_url() for key in ("=t1", "=t12"))
        assert [Client(HTTP_HOST="localhost").get(path).status_code for path in (reversed_, unpaid)] == [200, 404]
        assert call("appearances", "ONE:a12")[0].splitlines()[1:] == ["2026-05-30,Mended,5,0"]
        grant_request(staff, Request.objects.exclude(organiser=None).get(), message="Done", **why)
        assert not Account.objects.filter(key="=a12").exists()

    def a_dismissed_sign_stays_dismissed():
        before = list(Sign.objects.order_by("pk").values())
        signs.look_for_signs()
        assert list(Sign.objects.order_by("pk").values()) == before
        assert [sign.account.player_ref for sign in Sign.objects.filter(open=False)] == ["ring8"]

    for check in (
        the_rankings_are_the_same,
        what_held_is_in_force,
        only_an_overruled_ban_can_change_an_award_and_the_secretary_is_told,
        a_waiting_result_gains_only_a_ruling_or_a_ban,
        a_mend_can_be_lifted,
        mends_go_on_to_the_next_file,
        lifting_the_ban_lifts_only_what_it_did,
        a_span_comes_back_with_its_ruling,
        people_are_as_they_were,
        a_dismissed_sign_stays_dismissed,
    ):
        with clock.pretend(NOW), rolled_back():
            check()
    print(Draft.objects.count())


def upgrade_until_killed():
    from wbfpoints.database import bring_up_to_date

    def progress(message):
        if message == "Upgrading the stored results: 100%.":
            os.kill(os.getpid(), signal.SIGKILL)

    bring_up_to_date(print, progress)


def test_after_an_upgrade_that_was_killed_once_and_after_a_backup_of_that(prepared, tmp_path):
    old = Installation(tmp_path / "old")
    shutil.unpack_archive(Path(__file__).parent / "decisions" / "second.zip", old.folder)
    code = f"import json; from {__name__} import look; look(json.load(open({str(old.folder / 'expected.json')!r})))"
    on_sqlite = "DATABASE_URL" not in prepared.environment  # `old` always is, so what is only about it is tried once
    if on_sqlite:
        before = old.sql("SELECT * FROM registry_submission, django_migrations")
        killed = f"from {__name__} import upgrade_until_killed; upgrade_until_killed()"
        old.run("shell", "--command", killed, status=-signal.SIGKILL)
        assert old.sql("SELECT * FROM registry_submission, django_migrations") == before
    old.run("verify")
    assert not on_sqlite or old.python(code) == "1"
    old.run("backup", "backup.zip")
    prepared.run("restore", old.folder / "backup.zip")
    assert prepared.python(code) == "0"
