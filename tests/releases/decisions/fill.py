"""Made the data folder beside it, in a checkout of 667e5f5. Each event is named for what happened to it."""

import json
from pathlib import Path

from django.conf import settings
from registry.intake.choices import Choices
from registry.scoring.edits import Edit
from registry.scoring.result import Stated
from registry.services import drafts, requests, results
from titles.openings import take_over
from titles.rosters.taking import take_roster_file
from titles.services import corrections

from registry.core import clock
from registry.models import Sign, Submission
from registry.scoring.mends import anchored, mend_key, mends_in
from tests.support.commands import call
from tests.support.world import NOW, World, day, table
from titles.farming import signs, withdrawals
from titles.privacy.erasure import erase_entrant, erase_player


def pairs(prefix, count=6):
    return [f"{prefix}{2 * n + 1} {prefix}{2 * n + 2}" for n in range(count)]


def fill():
    with clock.pretend(NOW):
        world = World()
        for part in (_mends, _rulings, _bans, _withdrawals, _people):
            part(world)
        found = {
            one.pk: {
                "placings": [[at.number, at.place, at.tied, at.field_size, at.points] for at in one.placings],
                "ranking": json.loads(one.packed_ranking),
            }
            for one in Submission.objects.all()
        }
        call("verify")
        (Path(settings.DATA_FOLDER).parent / "expected.json").write_text(json.dumps(found))


def _send(world, name, entrants, *edits, on="2026-05-30", stated=None, **details):
    choices = Choices(stated or Stated(), edits=edits)
    return world.send(world.notify(on, name=name, **details), table(*entrants), choices=choices)


def _post(world, name, entrants, *edits, **details):
    return world.approve(_send(world, name, entrants, *edits, **details))


def _posted(version):
    return version.event.submissions.posted().get()


def _mends(world):
    edits = (Edit("disqualify", 0), Edit("fill-in", 1, 1), Edit("identify", 2, 0, "right"))
    _post(world, "Mended", pairs("a"), *edits)
    _send(world, "Mended and waiting", pairs("b"), *edits[:2], Edit("identify", 2, 0, "waits"))
    teams = ["c1 c2 c3 c4", "c5 c6 c7 c8", "c9 c10 c11 c12"]
    added = (
        Edit("add", 0, 0, "fifth", "Name fifth"),
        Edit("fill-in", 0, 1),
        Edit("fill-in", 0, 2),
        Edit("disqualify", 1),
    )
    _post(world, "Mended, then new ids", teams, *added, kind="teams", boards=24)
    roster = "id,name,old_id\nnew-fifth,,fifth\nnew-c2,,c2\nnew-c5,,c5\nlate,Roster Name,\nz12,Roster Name Two,\n"
    _post(world, "Part of the field", pairs("d", 4), stated=Stated(boards=12, field_size=20))
    _post(
        world,
        "Name only",
        ["~Name_a3 e2", "~Name_a7 e4", *pairs("ee", 4)],
        Edit("identify", 0, 0, "a3"),
        Edit("distinct", 1, 0),
    )
    users = "place,id1,name1\n" + "".join(f"{n},{who},{who}\n" for n, who in enumerate(("bob", "kim", "lee", "max"), 1))
    event = world.notify(name="User names", kind="individual")
    world.approve(world.send(event, users.encode(), choices=Choices(edits=(Edit("identify", 0, 0, "bobby", "bobby"),))))
    polish = "place,id1,name1\n1,f1,Łukasz Żak\n2,,Guest\n2,,~~M1\n4,f4,Ewa Śliwa\n5,f5,Jan Bąk\n".encode("cp1250")
    world.send(world.notify(name="Encoded", kind="individual"), polish, choices=Choices(encoding="windows-1250"))
    _post(world, "Unpaid on the roster", pairs("z"))
    take_roster_file(world.sender, world.organiser, data=roster.encode())

    sent = _send(world, "Previewed again", pairs("g"), Edit("disqualify", 0), Edit("fill-in", 2, 0))
    draft = drafts.start_draft(world.sender.user, world.organiser, "again.csv", table(*pairs("g")), sent.event)
    own = anchored(Edit("fill-in", 1, 1), sent.ranking.entrants[1])
    drafts.choose(draft, Choices(edits=(own,), taken_back=(mend_key(mends_in(sent.ranking, sent.changes)[0]),)))

    closed = _send(world, "Reopened", pairs("h"), Edit("disqualify", 1))
    results.reject_result(world.secretary, closed, reason="A slip")
    world.approve(results.reopen_result(world.secretary, closed, reason="A slip"))


def _rulings(world):
    staff, why = world.secretary, {"reason": "Ruled"}
    one = _post(world, "Ruled on", pairs("i"))
    corrections.disqualify_entrant(staff, one, entrant=0, **why)
    corrections.move_award(staff, _posted(one), seat=(1, 0), player_ref="moved", name="Name moved", **why)
    corrections.move_award(staff, _posted(one), seat=(1, 0), player_ref="again", name="Name again", **why)
    corrections.restate(staff, _posted(one), end_date=day("2026-05-29"), boards=12, **why)
    corrections.restate(staff, _posted(one), end_date=day("2026-05-29"), boards=8, **why)

    one = _post(world, "Reinstated", pairs("j"), Edit("disqualify", 1))
    corrections.disqualify_entrant(staff, one, entrant=0, **why)
    for entrant in (0, 1):
        corrections.reinstate_entrant(staff, _posted(one), entrant=entrant, **why)

    data = b"place,id1,name1,status\n1,k1,Name k1,disqualified\n2,k2,Name k2,\n3,k3,Name k3,\n4,k4,Name k4,\n"
    one = world.approve(world.send(world.notify(name="The file overruled", kind="individual"), data))
    corrections.reinstate_entrant(staff, one, entrant=0, **why)

    for prefix, name, edits in (("l", "Undone by a file", ()), ("m", "Kept by a file", (Edit("disqualify", 0),))):
        one = _post(world, name, pairs(prefix))
        corrections.disqualify_entrant(staff, one, entrant=0, **why)
        world.approve(world.send(one.event, table(*pairs(prefix, 7)), choices=Choices(edits=edits)))

    one = _post(world, "Ruled while a file waited", pairs("n"))
    world.send(one.event, table(*pairs("n", 7)))
    corrections.disqualify_entrant(staff, one, entrant=0, **why)

    old = b"id,name,country,balance\no1,Name o1,GER,100\n"
    take_over.take_over(staff, data=old, cut_off=day("2026-01-01"), organiser=world.organiser, **why)
    one = _post(world, "In an opening balance", pairs("o"), on="2025-12-01")
    corrections.disqualify_entrant(staff, one, entrant=1, **why)


def _bans(world):
    staff = world.secretary
    _post(world, "Banned", ["cheat p2", *pairs("pp", 5)], on="2026-04-01")
    one = _post(world, "Disqualified, then banned", ["cheat q2", *pairs("qq", 5)], on="2026-04-02")
    corrections.disqualify_entrant(staff, one, entrant=0, reason="For this event")
    span = {"first_day": day("2026-04-01"), "last_day": day("2026-04-30")}
    corrections.disqualify_player(staff, world.player("cheat"), reason="For the month", **span)
    _post(world, "Approved despite a ban", ["cheat r2", *pairs("rr", 5)], on="2026-04-03")
    _send(world, "Held for a ban", ["cheat s2", *pairs("ss", 5)], on="2026-04-04")


def _withdrawals(world):
    staff, why = world.secretary, {"reason": "Withdrawn"}
    corrections.withdraw_posted(staff, _post(world, "Withdrawn", pairs("t")), **why)
    corrections.withdraw_posted(staff, one := _post(world, "Withdrawn, then sent again", pairs("u")), **why)
    world.approve(world.send(one.event, table(*pairs("u", 7))))
    for prefix, name, on in (("v", "In a span", "2026-03-01"), ("w", "In a span that was undone", "2026-03-02")):
        corrections.disqualify_entrant(staff, _post(world, name, pairs(prefix), on=on), entrant=0, reason="Ruled")
        span = withdrawals.withdraw_span(staff, world.organiser, first_day=day(on), last_day=day(on), **why)
        withdrawals.carry_on()
    withdrawals.undo_withdrawal(staff, span, **why)
    withdrawals.carry_on()


def _people(world):
    staff, why = world.secretary, {"reason": "Asked"}
    _post(world, "Erased", ["secret1 x2", *pairs("xx", 4), "secret2 ~Name_secret1"], Edit("fill-in", 0, 1))
    _post(world, "Erased after a mend", pairs("y"), Edit("identify", 0, 0, "secret1", "Name secret1"))
    _post(world, "Mended from the erased", ["secret2 yy", *pairs("yy", 5)], Edit("identify", 0, 0, "yy0", "Name yy0"))
    erase_player(staff, world.player("secret1"), **why)
    erase_entrant(staff, organiser=world.organiser, player_ref="secret2", name="", **why)
    requests.send_request(world.sender, world.organiser, kind="erase", player_ref="a12", submission=None, **why)
    ring, circle = world.sanction("RING"), pairs("ring", 4)
    for number in range(10):
        order = [*circle[number % 3 : 3], *circle[: number % 3], circle[3]]
        world.post(f"2026-02-1{number // 2}", order, organiser=ring, hour=8 + number, boards=8)
    signs.look_for_signs()
    signs.dismiss_sign(staff, Sign.objects.get(participant__player_ref="ring8"), reason="A club")
