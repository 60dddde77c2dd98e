"""A small made-up installation in the test database, built through the real services."""

import datetime as dt
import time
from contextlib import contextmanager

import pytest
from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes
from allauth.mfa.totp.internal import auth as totp
from django.db import transaction
from django.test import Client

from registry.core import clock, jobs
from registry.core.cached import forget_everything
from registry.core.changes import SYSTEM, Actor
from registry.events import scale as rules
from registry.events import series, tables
from registry.events import services as events
from registry.intake.decisions import Choices
from registry.intake.parts import read_part
from registry.intake.upload import examine
from registry.models import Account, Job
from registry.organisers import services as organisers
from registry.organisers import tokens
from registry.scoring.plan import Plan, read_method
from registry.signin import people
from titles.inbox.services import send_request
from titles.ledger.amendments import doubts_in
from titles.models import Standing
from titles.results import parts
from titles.results import submitting as results
from titles.results.approving import approve_result
from titles.rule_changes.services import change_scheme
from titles.rules.replay import Title
from titles.standings.feed import open_feed
from titles.years import services as years

NOW = dt.datetime(2026, 6, 1, 12, tzinfo=dt.UTC)
PASSWORD = "made-up password 7"
HOUR, DAY = dt.timedelta(hours=1), dt.timedelta(days=1)


def day(text):
    return dt.date.fromisoformat(text)


def table(*entrants, **facts):
    """A results table. Each entrant is its members' ids, "a b", best first; "~Ann" has a name and no id."""
    size = max(len(entrant.split()) for entrant in entrants)
    lines = [[*facts, "place", *(f"{c}{n + 1}" for n in range(size) for c in ("id", "name"))]]
    for place, entrant in enumerate(entrants, 1):
        members = [
            ("", who[1:].replace("_", " ")) if who[0] == "~" else (who, f"Name {who}") for who in entrant.split()
        ]
        lines.append([*map(str, facts.values()), str(place), *(cell for member in members for cell in member)])
    return "".join(",".join(line) + "\n" for line in lines).encode()


FOUR_PAIRS = ("a b", "c d", "e f", "g h")


@contextmanager
def rolled_back():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


class World:
    notified = 0

    def __init__(self):
        self.secretary = self.join("secretary@example.org", role="secretary")
        self.organiser = self.sanction("ONE")
        self.sender = self.join("one@example.org", self.organiser)

    def join(self, email, organiser=None, role="organiser"):
        link = people.invite(SYSTEM, organiser, email=email, role=role)
        invitation = people.open_invitation(link.split("/")[-2])
        return Actor.of(people.accept_invitation(invitation, name=email.split("@")[0], email="", password=PASSWORD))

    def sanction(self, code, zone="UTC", first_day="2015-01-01"):
        return organisers.sanction_organiser(
            self.secretary, code=code, name=f"Club {code}", time_zone=zone, first_day=day(first_day)
        )

    def client(self, actor=None):
        client = Client()
        if actor:
            client.force_login(actor.user, "django.contrib.auth.backends.ModelBackend")
        return client

    def api_client(self, actor):
        client = self.client(actor)
        if actor:
            secret = tokens.create_token(actor, actor.user.person, name="Test")
            if organiser := actor.user.person.organiser_id:
                open_feed(organiser)
            client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {secret}"
        return client

    def set_up_codes(self, actor):
        """Returns a function that gives the code of the moment."""
        secret = totp.generate_totp_secret()
        totp.TOTP.activate(actor.user, secret)
        RecoveryCodes.activate(actor.user)
        return lambda: totp.format_hotp_value(totp.hotp_value(secret, int(time.time()) // 30))

    def change_rules(self, first_day, rounding="hundredths", twelve=True, eighteen=True):
        bands = {"twelve_joins_above": twelve, "eighteen_joins_above": eighteen}
        return rules.change_rules(self.secretary, first_day=day(first_day), rounding=rounding, reason="Ruled", **bands)

    def change_scheme(self, first_day, thresholds=(), lost=None):
        figures = {"thresholds": [points * 100 for points in thresholds], "lost_percent": lost}
        return change_scheme(self.secretary, first_day=day(first_day), reason="Ruled", **figures)

    def series(self, organiser=None, approved=True, **details):
        usual = {"name": "Daily", "kind": "pairs", "boards": 18, "weekdays": range(7), "minutes": 60}
        usual |= {
            "times": [dt.time(14), dt.time(20)],
            "first_day": day("2026-06-02"),
            "last_day": day("2026-06-08"),
        }
        found = series.notify_series(self.sender, organiser or self.organiser, **usual | details)
        if approved:
            series.approve_series(self.secretary, found)
        return found

    def named_table(self, name="Big", points=(200, 140, 100), smallest=6, allowed=True):
        places = [award * 100 for award in points]
        named = tables.add_table(self.secretary, name=name, places=places, smallest_field=smallest)
        if allowed:
            tables.allow_table(self.secretary, named, organiser=self.organiser)
        return named

    def notify(self, on="2026-05-30", *, organiser=None, approved=True, hour=19, table=None, **details):
        organiser, self.notified = organiser or self.organiser, self.notified + 1
        start = dt.datetime.combine(day(on), dt.time(hour), organiser.zone)
        details = {"name": f"Event {self.notified}", "kind": "pairs", "boards": 18, **details}
        with clock.pretend(min(start - 5 * DAY, clock.now())):
            event = events.notify_event(
                self.sender,
                organiser,
                starts_at=start,
                ends_at=start + 3 * HOUR,
                special_table=table and [points * 100 for points in table],
                **details,
            )
            if approved:
                events.approve_event(self.secretary, event)
        return event

    def examine(self, data, event=None, choices=None, name="result.csv"):
        if event:
            event.refresh_from_db()
        return examine(event.organiser if event else self.organiser, name, data, event, choices)

    def send(self, event=None, data=None, at=None, **more):
        with clock.pretend(at or clock.now()):
            upload = self.examine(data or table(*FOUR_PAIRS), event, **more)
            return results.submit_result(self.sender, upload).submission

    def add_part(self, event, data, name="part.csv", choices=None):
        return parts.add_part(self.sender, event, read_part(event, name, data, choices)).part

    def send_parts(self, event, way=None, choices=None):
        """Submits the whole. With a `way`, such as "best:2", each part is a stage, in the order of their adding."""
        if way:
            method, best = read_method(way)
            keys = event.parts.live().order_by("key").values_list("key")
            parts.set_plan(self.sender, event, Plan(method, tuple(keys), best))
        return parts.submit_parts(self.sender, event, choices).submission

    def approve(self, submission, reason="Checked"):
        approve_result(self.secretary, submission, reason=reason)
        return submission

    def post(self, on="2026-05-30", entrants=FOUR_PAIRS, **details):
        event = self.notify(on, **details)
        choices = Choices(answers={"same-ranking": "yes"})  # tests post one ranking again and again
        return self.approve(self.send(event, table(*entrants), at=event.ends_at + HOUR, choices=choices))

    def post_with_a_doubt(self, on="2026-04-15"):
        """Its last pair has a note that we do not know. Returns it, and an answer as the desk's forms take it."""
        data = table("d1 d2", "d3 d4", "d5 d6", "d7 d8", "d9 d0").replace(b"Name d0", b"Name d0 (barred)")
        posted = self.approve(self.send(self.notify(on), data, at=dt.datetime.combine(day(on), dt.time(23), dt.UTC)))
        return posted, f"{doubts_in(posted)[0].key} disqualified"

    def give(self, who, points, on="2026-05-30", **details):
        """Through an individual event with a special table."""
        return self.post(on, (who, f"runner-up-{self.notified}"), kind="individual", table=[points], **details)

    def start_year(self, on):
        year = years.enter_year_start(self.secretary, day=day(on))
        self.run_jobs()
        return year

    def run_jobs(self):
        for pk in Job.objects.filter(status__in=("waiting", "running")).order_by("pk").values_list("pk", flat=True):
            jobs.run(pk)

    def ask(self, kind, player_ref):
        """The organiser's request about one of its ids."""
        asked = {"kind": kind, "player_ref": player_ref, "submission": None, "reason": "They asked"}
        return send_request(self.sender, self.organiser, **asked)[0]

    def player(self, player_ref, organiser=None):
        return Account.objects.get(organiser=organiser or self.organiser, player_ref=player_ref).player

    def standing(self, player_ref, organiser=None):
        """Balance in points, and title."""
        found = Standing.objects.filter(player=self.player(player_ref, organiser)).first()
        return (found.balance / 100, Title(found.title).letters) if found else None

    def balances(self):
        rows = Standing.objects.values_list("player__own_accounts__player_ref", "player__name", "balance")
        return {player_ref or f"~{name}": balance / 100 for player_ref, name, balance in rows}


@pytest.fixture
def now():
    with clock.pretend(NOW):
        yield NOW


@pytest.fixture(autouse=True)
def fresh_process_state(request, tmp_path_factory):
    """What outlives a rolled-back test: kept ranks and pages, and uploaded files."""
    forget_everything()
    if "db" in request.fixturenames:
        settings = request.getfixturevalue("settings")
        settings.UPLOADS_FOLDER, settings.MAIL_FOLDER = map(tmp_path_factory.mktemp, ("uploads", "mail"))
        settings.BACKUPS_FOLDER = settings.UPLOADS_FOLDER.with_suffix(".backups")


@pytest.fixture
def world(db, now):
    return World()
