"""Builds the demo through the real services: its people, and four years of results, year starts and editions."""

import datetime as dt
import random
import secrets
from collections.abc import Callable
from dataclasses import replace

from django.contrib.auth.models import User

from registry.core import clock, jobs
from registry.core.changes import SYSTEM, Actor, one_at_a_time
from registry.core.refusal import Refusal
from registry.models import Action, Installation, Job, Organiser, Person, Player
from registry.models.people import PersonRole
from registry.organisers.services import sanction_organiser
from registry.scoring.points import POINT
from registry.scoring.scale import BandStart
from registry.signin import people
from titles.editions import services as editions
from titles.players.services import edit_player
from titles.players.sharing import share_ids
from titles.rule_changes.services import change_scale, change_scheme
from titles.years.services import enqueue_due_years, enter_year_starts
from wbfpoints.demo.cases import fill_cases, fill_this_month
from wbfpoints.demo.parts import fill_parts
from wbfpoints.demo.player import fill_player
from wbfpoints.demo.season import DAY, ORGANISERS, REASON, Season, made_up_players
from wbfpoints.demo.wizard import fill_wizard

YEARS = 4


def ensure_demo(progress: Callable[[str], None]) -> list[tuple[str, str, str]]:
    """Builds the demo unless it is there. Returns who can sign in, with a new password each time."""
    with one_at_a_time():
        if not Installation.get().demo:
            # A first secretary's link is all that an unused installation has logged.
            if User.objects.exists() or Action.objects.exclude(verb="person.invited").exists():
                raise Refusal("This data folder holds real data. Give the demo a folder of its own.")
            Installation.objects.update(demo=True)
            _build(progress)
        password, logins = f"demo-{secrets.token_hex(4)}", []
        for person in Person.objects.filter(user__email__endswith="@example.org", user__is_active=True).order_by("pk"):
            person.user.set_password(password)
            person.user.save()
            logins.append((str(person.organiser or person.get_role_display()), person.user.email, password))
        return logins


def _join(inviter: Actor, organiser: Organiser | None, role: str, login: str) -> Actor:
    link = people.invite(inviter, organiser, email=f"{login}@example.org", role=role)
    invitation = people.open_invitation(link.split("/")[-2])
    assert invitation
    name = f"Demo {login.capitalize()}"
    return Actor.of(people.accept_invitation(invitation, name=name, email="", password=secrets.token_urlsafe()))


def _build(progress: Callable[[str], None]) -> None:
    chance, today = random.Random(2001), clock.today()
    first_day = today - (YEARS * 365) * DAY
    players = made_up_players(chance, 150)
    with clock.pretend(clock.now() - (YEARS * 365 + 30) * DAY):
        secretary = _join(SYSTEM, None, PersonRole.SECRETARY, "secretary")
        staff = {
            role: _join(secretary, None, role, role.value)
            for role in (PersonRole.ASSISTANT, PersonRole.AUDITOR, PersonRole.WIZARD)
        }
        seasons = []
        for number, made_up in enumerate(ORGANISERS):
            organiser = sanction_organiser(
                secretary, code=made_up.code, name=made_up.name, time_zone=made_up.time_zone, first_day=first_day
            )
            person = _join(secretary, organiser, PersonRole.ORGANISER, made_up.code.lower())
            seasons.append(Season(organiser, person, secretary, players[number::3], chance))
        starts = [today + (240 - 365 * back) * DAY for back in range(YEARS + 1)]
        enter_year_starts(secretary, days=starts, reason="Made-up dates for the demo")
        _change_rules(secretary, this_year=starts[1], next_year=starts[0])

    for week in range(YEARS * 52 - 5):
        day, cycle = first_day + (7 * week + 7) * DAY, week // 3
        _run_year_jobs(day)
        if day > today - 2 * 365 * DAY:
            _publish_when_offered(secretary, day)
        season, series = seasons[week % 3], ORGANISERS[week % 3].events[cycle % 3]
        kind, boards = chance.choice([("pairs", 18), ("pairs", 24), ("pairs", 12), ("teams", 24), ("individual", 16)])
        if special := cycle % 4 != 3 - week % 3 and cycle % (week % 3 + 1) == 0:
            kind, boards = "pairs", 48
        name = f"{series} {'Championship' if special else kind.capitalize()}"
        event = season.approved(name, day, kind, boards, special)
        if week % 3 and cycle % (10 - 3 * (week % 3)) == 2:  # so that the organisers differ in the report
            season.post(season.send(event, after=16 * DAY), reason="Made up for the demo: their server was down")
        else:
            season.post(season.send(event))
        progress(f"Making up results: {day:%B %Y}.")
    _run_year_jobs(today - 2 * DAY)
    fill_player(seasons, today)
    _share_a_platform(seasons[0], seasons[1], today)
    Installation.objects.update(mailed_through=Action.objects.latest("pk").pk)
    fill_cases(seasons, today)
    fill_parts(seasons, today)
    fill_this_month(seasons[0])
    fill_wizard(staff[PersonRole.WIZARD])


def _run_year_jobs(day: dt.date) -> None:
    with clock.pretend(dt.datetime.combine(day + 2 * DAY, dt.time(), dt.UTC) - dt.timedelta(seconds=1)):
        enqueue_due_years()
        for job in Job.objects.filter(kind="year-start", status=Job.Status.WAITING):
            jobs.run(job.pk)


def _change_rules(secretary: Actor, this_year: dt.date, next_year: dt.date) -> None:
    """One change of the rules that is in force, and one that is coming."""
    why = f"{REASON}: no such change has been decided"
    longer = [BandStart(12, 15), BandStart(18, 18), BandStart(24, 20)]
    change_scale(secretary, first_day=this_year, teams_bands=longer, reason=why)
    lower = [400 * POINT, 900 * POINT, 2_500 * POINT]
    change_scheme(secretary, first_day=next_year, thresholds=lower, lost_percent=30, reason=why)


def _publish_when_offered(secretary: Actor, day: dt.date) -> None:
    """An edition, some three weeks after a year start, when the year's last results are in."""
    start = editions.awaiting_edition()
    if start is None or not day - 28 * DAY < start <= day - 21 * DAY:
        return
    with clock.pretend(dt.datetime.combine(day, dt.time(), dt.UTC)):
        for master in Player.objects.filter(standing__title__gt=1, wbf_number=""):
            details = {"name": master.name, "country": master.country, "wbf_number": f"DEMO-{master.pk}"}
            edit_player(secretary, master, **details, reason=REASON)
        editions.publish_edition(secretary, year_start=start, seen=editions.draft(start).fingerprint)


def _share_a_platform(home: Season, away: Season, today: dt.date) -> None:
    """Two organisers on one platform, with players who play at both."""
    visited = replace(away, players=[*home.players[20:32], *away.players[20:32]])
    posted = visited.post(visited.send(visited.approved("Visitors' Pairs", today - 30 * DAY)))
    with clock.pretend(posted.sent_at + DAY):
        reason = "Made up: both clubs play on one platform."
        share_ids(home.secretary, home.organiser, platform="Demo Platform", others=[away.organiser], reason=reason)
    home.organiser.refresh_from_db()
    away.organiser.refresh_from_db()
