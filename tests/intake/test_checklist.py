"""Each way of posting is crossed with each check. A new way fails here until it has its scenario."""

import ast
import re
from pathlib import Path

import pytest

from registry.core.changes import COMMAND_LINE
from registry.core.refusal import Refusal
from registry.intake.applying import Way
from registry.intake.checklist import CHECKLIST, reassess
from registry.intake.upload import examine_again
from registry.models import Event, Load, Player, Submission, Withdrawal
from registry.scoring.findings import error
from registry.scoring.ranking import Hints, Stated
from tests.support.commands import call
from tests.support.world import FOUR_PAIRS, day, rolled_back, table
from titles.farming import withdrawals
from titles.ledger.amendments import doubts_in
from titles.loading.checking import LoadRequest
from titles.loading.openings import take_over
from titles.loading.services import import_results
from titles.models import Entry
from titles.players import bans
from titles.results import corrections
from titles.results.approving import approve_results
from titles.results.corrections import change_table
from titles.results.submitting import answer_at_the_desk
from titles.rule_changes.services import recalculate
from titles.standings.previews import preview

pytestmark = pytest.mark.sqlite_is_enough

ROOT = Path(__file__).parents[2]
OTHERS = ("p q", "r s", "t u", "v w")


def old_table(entrants=OTHERS, on="2026-04-01"):
    return table(*entrants, event="Old", end_date=on, kind="pairs", boards=18)


def load(folder, data):
    (folder / "old.csv").write_bytes(data)
    return call("import_results", "--organiser", "ONE", folder / "old.csv")[1]


def take(world, data):
    return take_over(world.secretary, data=data, cut_off=day("2025-01-01"), organiser=world.organiser, reason="Old")


def ban(world, ref, on):
    bans.ban_player(world.secretary, world.player(ref), first_day=day(on), last_day=day(on), reason="Ruled")


def at_desk(service, **values):
    return lambda world, posted, folder: service(world.secretary, posted, reason="Ruled", **values)


def recalculate_after_a_ruling(world, posted, folder):
    world.change_rules("2026-01-01")
    recalculate(world.secretary, first_day=day("2026-01-01"), reason="Ruled")


def change_the_table(world, posted, folder):
    change_table(world.secretary, Event.objects.exclude(special_table=None).get(), special=False, reason="Ruled")


def choose_a_table(world, posted, folder):
    corrections.choose_table(world.secretary, posted.event, table=world.named_table(), reason="Ruled")


def settle_doubt(world, posted, folder):
    doubtful = Submission.objects.get(end_date="2026-04-15")
    answers = {doubts_in(doubtful)[0].key: "disqualified"}
    corrections.settle_doubt(world.secretary, doubtful, answers=answers, reason="Ruled")


def lift_decision(world, posted, folder):
    corrections.lift_decision(world.secretary, posted.event, decision=posted.event.decisions.latest("pk"), reason="Why")


def restore(world, posted, folder):
    withdrawals.undo_withdrawal(world.secretary, Withdrawal.objects.get(), reason="Cleared")


def approve_in_bulk(world, posted, folder):
    for refusal in approve_results(world.secretary, [Submission.objects.waiting().get().pk]).left_out.values():
        raise refusal


def load_in_bulk(world, posted, folder):
    (folder / "old.csv").write_bytes(old_table())
    found = []
    request = LoadRequest(
        "ONE", [folder / "old.csv"], Stated(), Hints(), report=lambda _, findings: found.extend(findings)
    )
    try:
        import_results(COMMAND_LINE, request)
    except Refusal as refusal:
        raise Refusal(str(refusal), found) from None


# Every service that leads to the ledger, by its name in the source.
ENTRIES = {
    "approve_result": (Way.UPLOAD, lambda world, *_: world.approve(Submission.objects.waiting().get())),
    "approve_results": (Way.UPLOAD, approve_in_bulk),
    "disqualify_entrant": (Way.DESK, at_desk(corrections.disqualify_entrant, entrant=0)),
    "reinstate_entrant": (Way.DESK, at_desk(corrections.reinstate_entrant, entrant=4)),
    "move_award": (Way.DESK, at_desk(corrections.move_award, seat=(0, 0), player_ref="z", name="Name z")),
    "change_place": (Way.DESK, at_desk(corrections.change_place, entrant=1, move="move-up", place=1)),
    "lift_decision": (Way.DESK, lift_decision),
    "restate": (Way.DESK, at_desk(corrections.restate, end_date=day("2026-05-29"), boards=18)),
    "settle_doubt": (Way.DESK, settle_doubt),
    "follow_bans": (Way.DESK, lambda world, *_: ban(world, "a", "2026-05-30")),
    "recalculate": (Way.DESK, recalculate_after_a_ruling),
    "change_table": (Way.DESK, change_the_table),
    "choose_table": (Way.DESK, choose_a_table),
    "restore_results": (Way.DESK, restore),
    "undo_load": (Way.DESK, lambda world, *_: withdrawals.undo_load(world.secretary, Load.objects.get())),
    "_post_batch": (Way.LOAD, load_in_bulk),
}


def posted_with_one_disqualified(world):
    world.post(entrants=(*FOUR_PAIRS, "i j"))
    corrections.disqualify_entrant(world.secretary, Submission.objects.posted().get(), entrant=4, reason="Ruled")
    return Submission.objects.posted().get()


@pytest.mark.parametrize("entry", ENTRIES)
@pytest.mark.slow
def test_each_check_can_stop_each_way_unless_the_checklist_exempts_it(world, monkeypatch, tmp_path, entry):
    way, run = ENTRIES[entry]
    posted = posted_with_one_disqualified(world)
    world.give("special", 40, "2025-05-01")
    world.post_with_a_doubt()
    gone = world.post("2025-06-01", ("k l", "m n")).end_date
    withdrawals.withdraw_span(world.secretary, world.organiser, first_day=gone, last_day=gone, reason="Farmed")
    if entry == "undo_load":
        corrected = world.post("2025-07-01", ("o p", "q r", "s t")).event
        world.approve(correction := world.send(corrected, table("q r", "o p", "s t")))
        Load.objects.create(code="ONE", created_at=correction.sent_at).submissions.add(correction)
    world.send(world.notify("2026-05-31"), table(*OTHERS[::-1]))
    before = Entry.objects.count()
    # The real check plays no part here, so one stands for all that the same ways skip.
    for skipped_by in {frozenset(ways) for ways in CHECKLIST.values()}:
        with monkeypatch.context() as patch, rolled_back():
            patch.setitem(CHECKLIST, lambda case: [error("stop", "Stop.")], skipped_by)
            posted = Submission.objects.get(pk=posted.pk)
            if way in skipped_by:
                run(world, posted, tmp_path)
                assert Entry.objects.count() > before, skipped_by
            else:
                with pytest.raises(Refusal) as refusal:
                    run(world, posted, tmp_path)
                assert "stop" in [finding.code for finding in refusal.value.findings], skipped_by
                assert Entry.objects.count() == before, skipped_by


def test_no_way_is_exempt_without_a_decision_here():
    spared = {way: {check.__name__ for check, skipped_by in CHECKLIST.items() if way in skipped_by} for way in Way}
    assert spared == {
        Way.UPLOAD: set(),
        Way.DESK: {"check_timing", "check_late_change", "check_event", "check_linked"},
        Way.LOAD: {"check_timing", "check_late_change"},
    }
    assert {way for way, _ in ENTRIES.values()} == set(Way)


def callers(*callees):
    """The functions whose source has a call like one of these."""
    found = set()
    for path in (path for app in ("registry", "titles", "wbfpoints") for path in (ROOT / app).rglob("*.py")):
        text = path.read_text()
        for function in ast.parse(text).body if any(callee in text for callee in callees) else ():
            calls = (ast.unparse(node) for node in ast.walk(function) if isinstance(node, ast.Call))
            if any(re.search(rf"(?<!\w){re.escape(callee)}", call) for call in calls for callee in callees):
                found.add(function.name)
    return found


def test_there_is_no_other_way_to_the_ledger():
    assert callers("_write_awards(") == {"post_results"}
    shared = {"repost", "_amended", "_restated", "_post", "_approve_together", "_give_table"}
    assert callers("post_results(", *(f"{name}(" for name in shared)) - shared == set(ENTRIES)
    writers = callers("bulk.insert(Entry", "Entry.objects.create(", "Entry.objects.bulk_create(", "entries.create(")
    assert writers == {"_write_awards", "_enter"} | {"_write_reversals", "_undo", "adjust"}


def warnings_of(world, service, **values):
    posted = Submission.objects.posted().get(end_date="2026-05-30")
    return " ".join(preview(lambda: service(world.secretary, posted, reason="Ruled", **values))[0].warnings)


def test_a_date_that_a_ban_covers_is_warned_of(world):
    world.post()
    ban(world, "a", "2026-05-20")
    assert "disqualified Name a" in warnings_of(world, corrections.restate, end_date=day("2026-05-20"), boards=18)
    assert warnings_of(world, corrections.restate, end_date=day("2026-05-21"), boards=18) == ""


def test_a_banned_player_cannot_be_reinstated(world):
    world.post()
    ban(world, "a", "2026-05-30")
    with pytest.raises(Refusal, match="lift the ban"):
        warnings_of(world, corrections.reinstate_entrant, entrant=0)


def test_moving_an_award_to_a_banned_player_is_warned_of(world):
    world.post("2026-05-01", OTHERS)
    world.post()
    ban(world, "p", "2026-05-30")
    assert "disqualified Name p" in warnings_of(world, corrections.move_award, seat=(0, 0), player_ref="p")
    corrections.move_award(world.secretary, Submission.objects.latest("pk"), seat=(0, 0), player_ref="p", reason="Id")
    assert (world.standing("p"), world.standing("c")) == ((15, ""), (15, ""))


def test_the_desk_goes_ahead_only_with_the_warnings_that_it_showed(world):
    posted = world.post()
    desk, url = world.client(world.secretary), f"/admin/registry/submission/{posted.pk}/restate/"
    form = {"end_date": "2026-05-20", "boards": 18, "reason": "Typed wrongly"}

    def confirm(page):
        seen = {"previewed": page.context["previewed"], "warnings_seen": page.context["effects"]["warnings_seen"]}
        return desk.post(url, form | seen | {"confirm": ""})

    first = desk.post(url, form)
    ban(world, "a", "2026-05-20")
    second = confirm(first)
    assert "their warnings, have changed" in second.text
    assert "has disqualified Name a" in second.text
    assert Submission.objects.posted().get() == posted
    assert confirm(second).status_code == 302
    assert Submission.objects.posted().get().end_date == day("2026-05-20")


def test_a_known_id_under_another_name_is_warned_of_on_every_way_in(world, tmp_path):
    world.post()
    known = "We know the id a as Name a, but here it is Zofia Kowalczyk."
    data = old_table(("a x", *OTHERS[1:])).replace(b"Name a", b"Zofia Kowalczyk")
    assert known in " ".join(map(str, world.examine(data).findings))
    assert known in load(tmp_path, data)
    assert known in " ".join(map(str, take(world, b"id,name,balance\na,Zofia Kowalczyk,10\n").findings))


def test_a_load_stops_if_a_player_is_banned_between_its_passes(world, tmp_path):
    world.post()
    (tmp_path / "old.csv").write_bytes(old_table(FOUR_PAIRS[::-1]))

    def meanwhile(message):
        if message.startswith("Checked"):
            ban(world, "a", "2026-04-01")

    with pytest.raises(Refusal, match="changed during the load"):
        import_results(COMMAND_LINE, LoadRequest("ONE", [tmp_path / "old.csv"], Stated(), Hints(), progress=meanwhile))
    assert Submission.objects.count() == 1


def test_an_opening_balance_without_an_id_is_warned_of_its_namesake(world):
    world.post()
    assert "namesake" in [found.code for found in take(world, b"name,balance\nName a,10\n").findings]


def test_an_upload_is_checked_only_when_asked_and_only_once(world, monkeypatch):
    cases = []
    monkeypatch.setitem(CHECKLIST, lambda case: cases.append(case) or (), {})
    upload = examine_again(world.examine(table(*FOUR_PAIRS), world.notify()))
    assert cases == []
    assert (upload.errors, upload.names_erased) == ([], False)
    assert upload.assessment.counted_once().columns()["points"] == 5200
    assert len(cases) == 1


def test_a_dead_player_is_asked_about_or_else_warned_of(world):
    world.post("2026-01-10")
    for who in "ag":
        Player.objects.filter(name=f"Name {who}").update(died_on=day("2026-02-01"))
    sent = world.send(world.notify(), table("a b", "e f", "c d", "g h"))
    said = [(found.code, found.values["who"]) for found in sent.findings]
    assert said == [("deceased-earns", "Name a (a)"), ("player-deceased", "Name g (g)")]
    answer_at_the_desk(world.secretary, sent, answers={reassess(sent).questions[0].key: "player"})
    said = [(found.code, found.values["who"]) for found in reassess(sent).findings]
    assert said == [("player-deceased", "Name a (a)"), ("player-deceased", "Name g (g)")]
