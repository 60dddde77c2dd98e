"""Something made up in every table, through the services of the release that is being recorded."""

import datetime as dt
import json

from allauth.mfa.totp.internal import auth as totp

from registry.core import clock, jobs
from registry.intake.choices import Choices
from registry.intake.upload import examine
from registry.scoring.edits import Edit
from registry.services import applications, drafts, moves, organisers, results, tokens
from tests.support.commands import call
from tests.support.wizard import MARCH, games_table
from tests.support.world import DAY, FOUR_PAIRS, NOW, World, day, table
from titles.certificate.codes import claims
from titles.openings import take_over
from titles.privacy.erasure import erase_player
from titles.services import corrections, grants, linking, players
from titles.wizard.services import games, months, names, settings
from titles.wizard.services import openings as wizard_openings

WHY = "Made up"


def fill():
    """Prints what people would still hold after an upgrade: a token, a certificate, and a secret for sign-in codes."""
    with clock.pretend(NOW):
        world = World()
        waiting = _bridge(world)
        _wizard(world)
        secret = totp.generate_totp_secret()
        totp.TOTP.activate(world.secretary.user, secret)
        token = tokens.create_token(world.sender, world.sender.user.person, name=WHY)
        jobs.sweep()
        world.run_jobs()
        code = claims(world.player("a").standing)[0].code
        print(json.dumps({"token": token, "certificate": code, "codes": secret, "waiting": waiting.pk}))


def _bridge(world):
    staff, two = world.secretary, world.sanction("TWO", "Asia/Shanghai")
    old = "id,name,country,balance,title,title_date\nold,Zoë Müller,GER,812.5,WOBM,2012-05-05\n王,王芳,CHN,2.5,,\n"
    take_over.take_over(staff, data=old.encode(), cut_off=day("2020-01-01"), organiser=two, reason=WHY)
    world.give("a", 2500, "2022-01-10")
    world.give("b", 700, "2025-09-10")
    first = world.post("2023-01-10")
    corrections.disqualify_entrant(staff, first, entrant=1, reason=WHY)
    corrections.withdraw_posted(staff, world.post("2024-01-10", ("w x", "y z")), reason=WHY)
    world.post("2025-02-10", ("alias ~Name_k", "k gone", "m n", "o p"), organiser=two)
    world.change_rules("2026-01-01")
    world.post("2026-02-10", ("e f", "q r", "s t", "u v"))
    for on in ("2022-08-19", "2025-08-20", "2199-01-01"):
        world.start_year(on)
    linking.link_players(staff, world.player("b"), other=world.player("alias", two), reason=WHY)
    erase_player(staff, world.player("gone", two), reason=WHY)
    players.set_hidden(staff, world.player("f"), hidden=True, reason=WHY)
    players.adjust(
        staff, who := world.player("q"), account=who.accounts.get(), amount=-150, day=day("2026-03-01"), reason=WHY
    )
    grants.grant_title(staff, world.player("r"), title=2, day=day("2026-03-01"), reason=WHY)
    span = {"first_day": day("2019-01-01"), "last_day": day("2019-12-31")}
    corrections.disqualify_player(staff, world.player("e"), reason=WHY, **span)
    organisers.suspend(staff, two, day=day("2026-05-01"), reason=WHY)
    results.return_result(staff, world.send(world.notify("2026-05-20"), table("g h", "i j")), reason=WHY)
    started = world.notify("2026-05-21")
    moves.move_event(world.sender, started, starts_at=started.starts_at + DAY, ends_at=NOW, reason=WHY)
    world.series(times=[dt.time(20)], last_day=day("2026-06-03"))
    applications.decline_application(
        staff, applications.apply_for_sanction(name="New", time_zone="UTC", email="new@example.org"), reason=WHY
    )
    drafts.start_draft(world.sender.user, world.organiser, "draft.csv", table(*FOUR_PAIRS))
    mapped = examine(world.organiser, "own.csv", b"Rang,Wer\n1,Ann\n2,Bo\n")
    drafts.remember_columns(world.sender, mapped, {"Rang": "place", "Wer": "name1"})
    mended = Choices(edits=(Edit("fill-in", 0, 1),))
    return world.send(world.notify(), table("new stand-in", "c d", "g h", "i j"), choices=mended)


def _wizard(world):
    staff = world.secretary
    few = {"qualifying_games": 2, "ranked_games": 2, "tie_rounding": "up", "time_zone": "UTC", "awards": True}
    settings.change_settings(staff, first_month=MARCH, reason=WHY, **few)
    wizard_openings.take_over(staff, data=b"player,master_points\nann,495\n", cut_off=MARCH, reason=WHY)
    games.record_file(staff, data=games_table("ann bob cy", count=2))
    months.close_month(staff, MARCH)
    names.rename(staff, names.holder_of("bob"), name="Björn", day=day("2026-04-01"), reason=WHY)
    call("verify")
