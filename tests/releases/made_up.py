"""Something made up in every table, through the services of the release that is being recorded."""

import datetime as dt
import json
from tempfile import NamedTemporaryFile

from allauth.mfa.totp.internal import auth as totp

from registry.core import clock, jobs
from registry.events import services as events
from registry.events.services import move_event
from registry.intake.checklist import reassess
from registry.intake.decisions import Choices
from registry.intake.upload import examine
from registry.models import Installation, Request
from registry.organisers import applications
from registry.organisers import services as organisers
from registry.scoring.mends import Edit
from registry.scoring.ranking import Stated
from registry.scoring.scale import BandStart
from tests.support.commands import call
from tests.support.owner import give_owner
from tests.support.parts import session
from tests.support.wizard import MARCH, games_table
from tests.support.world import DAY, FOUR_PAIRS, HOUR, NOW, World, day, table
from titles.api_access.tokens import create_organiser_token
from titles.certificate.codes import claims
from titles.claims import own_details, own_links
from titles.claims import services as claiming
from titles.claims.taking_back import take_back
from titles.editions import services as editions
from titles.farming import signs, withdrawals
from titles.inbox import services as inbox
from titles.inbox.services import grant_request
from titles.loading import openings as take_over
from titles.me import codes
from titles.players import bans, linking
from titles.players import services as players
from titles.privacy.erasure import erase_player
from titles.privacy.sign_ins import delete_sign_in
from titles.reports.zones import set_zone
from titles.results import corrections, parts, submitting
from titles.results import submitting as results
from titles.rosters.services import take_roster_file
from titles.rule_changes import services as rules
from titles.wizard import games, months, names, renames
from titles.wizard import openings as wizard_openings

WHY = "Made up"


def fill():
    """Prints what people would still hold after an upgrade: a token, a certificate, and a secret for sign-in codes."""
    with clock.pretend(NOW):
        world = World()
        waiting = _bridge(world)
        for part in (_mends, _warnings, _platform, _farming, _rules, _tables, _parts, _editions, _queries, _wizard):
            part(world)
        _players(world)
        secret = totp.generate_totp_secret()
        totp.TOTP.activate(world.secretary.user, secret)
        token = create_organiser_token(world.sender, world.sender.user.person, name=WHY)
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
    players.grant_title(staff, world.player("r"), title=2, day=day("2026-03-01"), reason=WHY)
    span = {"first_day": day("2019-01-01"), "last_day": day("2019-12-31")}
    bans.ban_player(staff, world.player("e"), reason=WHY, **span)
    organisers.suspend(staff, two, day=day("2026-05-01"), reason=WHY)
    results.return_result(staff, world.send(world.notify("2026-05-20"), table("g h", "i j")), reason=WHY)
    started = world.notify("2026-05-21")
    move_event(world.sender, started, starts_at=started.starts_at + DAY, ends_at=NOW, reason=WHY)
    world.series(
        times=[dt.time(20)], last_day=day("2026-06-03"), description="Made up", entry_url="https://example.org/"
    )
    applications.decline_application(
        staff, applications.apply_for_sanction(name="New", time_zone="UTC", email="new@example.org"), reason=WHY
    )
    submitting.start_draft(world.sender.user, world.organiser, "draft.csv", table(*FOUR_PAIRS))
    mapped = examine(world.organiser, "own.csv", b"Rang,Wer\n1,Ann\n2,Bo\n")
    submitting.remember_columns(world.sender, mapped, {"Rang": "place", "Wer": "name1"})
    mended = Choices(edits=(Edit("fill-in", 0, 1),))
    return world.send(world.notify(), table("new stand-in", "c d", "g h", "i j"), choices=mended)


def _pairs(prefix, count=4):
    return [f"{prefix}{2 * n + 1} {prefix}{2 * n + 2}" for n in range(count)]


def _answer_and_approve(world, waiting):
    """Gives each question its first answer."""
    answers = {asked.key: asked.answers[0].value for asked in reassess(waiting).open_questions}
    if answers:
        results.answer_at_the_desk(world.secretary, waiting, answers=answers)
    world.approve(waiting)


def _mends(world):
    """Posted results that the organiser or the desk has mended, and one that was loaded."""
    staff = world.secretary
    edits = (Edit("disqualify", 0), Edit("fill-in", 1, 1), Edit("identify", 2, 0, "mended", "Name mended"))
    world.approve(world.send(world.notify("2026-04-01"), table(*_pairs("ma", 6)), choices=Choices(edits=edits)))
    part = Choices(Stated(boards=12, field_size=20))
    _answer_and_approve(world, world.send(world.notify("2026-04-02"), table(*_pairs("mb")), choices=part))
    moved = {"seat": (0, 0), "player_ref": "moved", "name": "Name moved"}
    corrections.move_award(staff, world.post("2026-04-03", _pairs("mc")), **moved, reason=WHY)
    corrections.restate(staff, world.post("2026-04-04", _pairs("md")), end_date=day("2026-04-05"), boards=8, reason=WHY)
    corrected = world.post("2026-04-06", _pairs("me")).event
    world.approve(world.send(corrected, table(*reversed(_pairs("me")))))
    world.send(corrected, table(*_pairs("me", 6)))
    results.reject_result(staff, world.send(world.notify("2026-04-07"), table(*_pairs("mf"))), reason=WHY)
    start = NOW - 30 * DAY
    times = {"starts_at": start, "ends_at": start + HOUR, "arrived_at": start - 7 * DAY}
    event = events.notify_event(staff, world.organiser, name="By post", kind="pairs", boards=18, **times)
    events.approve_event(staff, event)
    upload = examine(world.organiser, "post.csv", table(*_pairs("mg")), event, arrived_at=start + DAY)
    world.approve(results.submit_result(staff, upload).submission)
    with NamedTemporaryFile(suffix=".csv") as file:
        file.write(table(*_pairs("mh"), event="Loaded", event_id="L1", end_date="2026-04-08", kind="pairs", boards=18))
        file.flush()
        call("import_results", file.name, "--organiser", "ONE")


def _warnings(world):
    """Doubtful files, each once waiting and once posted."""
    files = (
        b"place,id1,name1,status\n1,{}1,Ann Ash,under review\n2,{}2,Bo Birch,\n3,{}3,Cy Cedar,\n4,{}4,Di Deal,\n",
        b"place,id1,name1,score\n1,{}1,Ann Ash,51\n2,{}2,Bo Birch,62\n3,{}3,Cy Cedar,48\n4,{}4,Di Deal,39\n",
        b"place,id1,name1,boards\n1,{}1,Ann Ash,10\n2,{}2,Bo Birch,10\n3,{}3,Cy Cedar,10\n4,{}4,Di Deal,10\n",
        b"place,id1,name1\n1,,Guest\n2,,No Id {}\n3,{}3,Cy Cedar\n4,{}4,Di Deal\n",
    )
    for number, data in enumerate(files):
        for prefix in ("posted", "waits"):
            event = world.notify(f"2026-05-2{3 + number}", kind="individual")
            sent = world.send(event, data.replace(b"{}", f"{prefix}{number}-".encode()))
            if prefix == "posted":
                _answer_and_approve(world, sent)
    world.post("2026-05-27", _pairs("twice"))
    world.send(world.notify("2026-05-28"), table(*_pairs("twice")))
    world.send(None, table(*_pairs("un"), event="Not notified", end_date="2026-05-10", kind="pairs", boards=18))


def _platform(world):
    staff, club = world.secretary, world.organiser
    roster = "id,name,country,old_id\nrenamed,Name mc2,POL,mc2\nunseen,王小明,CHN,\n"
    take_roster_file(world.sender, club, data=roster.encode())
    granted, declined, _ = (
        inbox.send_request(world.sender, club, kind="hide", player_ref=who, submission=None, reason=WHY)[0]
        for who in ("md1", "md2", "mb1")
    )
    grant_request(staff, granted, reason=WHY, message=WHY)
    inbox.decline_request(staff, declined, reason=WHY)
    organisers.set_trust(staff, club, trusted=True, size=8, reason=WHY)
    world.send(world.notify("2026-05-29"), table(*_pairs("trusted")))
    organisers.set_trust(staff, club, trusted=False, size=8, reason=WHY)


def _farming(world):
    staff, ring = world.secretary, world.sanction("RING")
    circle = _pairs("ring")
    for number in range(10):
        turn = number % 3
        order = [*circle[turn:3], *circle[:turn], circle[3]]
        world.post(f"2026-03-1{number // 2}", order, organiser=ring, hour=8 + number, boards=8)
    signs.look_for_signs()
    withdrawals.withdraw_span(staff, ring, first_day=day("2026-03-14"), last_day=day("2026-03-14"), reason=WHY)


def _rules(world):
    world.post("2026-05-15", ("t1 t2 t3 t4", "t5 t6 t7 t8"), kind="teams", boards=24)
    longer = [BandStart(12, 15), BandStart(18, 18), BandStart(24, 20)]
    change = {"teams_bands": longer, "reason": WHY}
    rules.change_scale(world.secretary, first_day=day("2026-05-01"), **change)
    world.change_scheme("2199-01-01", thresholds=(400, 900, 2500), lost=30)


def _tables(world):
    named = world.named_table(points=(30, 20, 10))
    world.post("2026-05-16", _pairs("named", 6), named_table=named)
    world.post("2026-05-17", _pairs("few"), named_table=named)
    world.series(name="With a table", times=[dt.time(21)], last_day=day("2026-06-02"), named_table=named)


def _parts(world):
    """A festival of a file and a posted result, whose correction waits, and a part that is not submitted."""
    one, other = ([f"{pair} {60 - 3 * n}" for n, pair in enumerate(_pairs("fest", count))] for count in (4, 5))
    first = world.approve(world.send(world.notify("2026-05-11"), session(*one, boards=18)))
    festival = world.notify("2026-05-12", name="Festival", boards=36)
    parts.add_result(world.sender, festival, first.event)
    world.add_part(festival, session(*(f"{line}.5" for line in other), boards=18))
    world.approve(world.send_parts(festival, "best:2"))
    corrections.disqualify_entrant(world.secretary, first, entrant=0, reason=WHY)
    world.run_jobs()
    world.add_part(world.notify("2026-05-13"), table(*_pairs("unsent"), boards=9))


def _editions(world):
    staff = world.secretary
    for who, country, number in (("a", "POL", "POL-1001"), ("b", "FRA", "FRA-1002"), ("c", "POL", "POL-1003")):
        details = {"name": f"Name {who}", "country": country, "wbf_number": number}
        players.edit_player(staff, world.player(who), **details, reason=WHY)
    players.record_death(staff, world.player("b"), day=day("2026-05-31"), reason=WHY)
    set_zone(staff, nation="POL", zone=2, reason=WHY)
    give_owner(staff)
    for start in (day("2025-08-20"), None):
        editions.publish_edition(staff, year_start=start, seen=editions.draft(start).fingerprint, reason=WHY)


def _queries(world):
    staff = world.secretary
    inbox.set_contact(staff, Installation.get(), details="The Masterpoint Office\noffice@example.org")

    def send(kind, player=None, **more):
        return inbox.send_query(kind, player, kind=kind, name="Visitor", email=f"{kind}@example.org", text=WHY, **more)

    inbox.answer_query(staff, send(Request.Kind.DETAILS, world.player("c")), reason=WHY)
    inbox.close_query(staff, send(Request.Kind.OTHER), reason=WHY)
    inbox.erase_query(staff, send(Request.Kind.ERASE), reason=WHY)
    send(Request.Kind.HIDE, world.player("d"))
    send(Request.Kind.MISSING, about="Name ma12")


def _players(world):
    """Sign-ins: one that has linked, set a country and written in, one that lost its claim, and one that is deleted."""

    def holding(address, *ids):
        sign_in = codes.use_code(address, address, codes.send_code(address, address), WHY)
        for player_ref in ids:
            claiming.use_link(sign_in, claiming.make_link(world.organiser, player_ref)[0].split("/")[-2])
        return sign_in

    own = holding("own@example.org", "mc3", "md5")
    own_links.link_own(own, world.player("mc3"), world.player("md5"))
    own_details.set_details(own, world.player("mc3"), country="POR")
    inbox.send_query("own", world.player("mc3"), own, kind=Request.Kind.MISSING, text=WHY)
    inbox.decline_request(world.secretary, inbox.send_query("own", world.player("mc3"), own, kind="erase"), reason=WHY)
    lost = holding("lost@example.org", "mc5")
    take_back(world.secretary, world.player("mc5"), claim=lost.claims.get(), reason=WHY)
    claiming.ask(lost, world.organiser, player_ref="mc6", text=WHY)
    delete_sign_in(world.secretary, holding("deleted@example.org", "mc7"))
    claiming.make_link(world.organiser, "mc8")


def _wizard(world):
    staff = world.secretary
    few = {"qualifying_games": 2, "ranked_games": 2, "tie_rounding": "up", "time_zone": "UTC", "awards": True}
    months.change_settings(staff, first_month=MARCH, reason=WHY, **few)
    wizard_openings.take_over(staff, data=b"player,master_points\nann,495\n", cut_off=MARCH, reason=WHY)
    games.record_file(staff, data=games_table("ann bob cy", count=2))
    months.close_month(staff, MARCH)
    renames.rename(staff, names.holder_of("bob"), name="Björn", day=day("2026-04-01"), reason=WHY)
    call("verify")
