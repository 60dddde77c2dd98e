import re
from copy import deepcopy
from uuid import uuid4

import pytest
from django.contrib import admin
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver, reverse

from registry.desk import exports
from registry.models import Action, Invitation, Job, Load, Mail, PlayerSignIn, Question, Sign, Token
from registry.organisers import applications
from registry.signin import people
from tests.support.manual import lacks_help
from tests.support.owner import give_owner
from tests.support.parts import two_sessions
from tests.support.players import client_of, sign_in_for
from tests.support.routes import EVERYONE, OTHER, OTHER_PLAYER, OWNER, PLAYER, PLAYERS, ROUTES, SECRETARY, STRANGER
from tests.support.wizard import games_table
from tests.support.world import FOUR_PAIRS, NOW, rolled_back, table
from titles.certificate.codes import claims
from titles.claims import services as claiming
from titles.editions.services import draft, publish_edition
from titles.models import Entry
from titles.player_mail.choices import stop_link
from titles.results import submitting
from titles.wizard import models as wizard
from titles.wizard.games import record_file

pytestmark = [pytest.mark.slow, pytest.mark.postgresql_is_enough]

SIGN_IN = ("/accounts/login/?next=", "/wizard/sign-in/?next=", "/me/?next=")
NO_PAGE = ("admin:login", "api:api-root")  # one only redirects, and the other only anchors the API's paths
# Reading, and noting a token's use, which never waits.
NEEDS_NO_PLACE = re.compile(
    r'\(?SELECT (?!pg_)|WITH|DECLARE|(RELEASE )?SAVEPOINT|SET |UPDATE "registry_token" SET "used_at"'
)
API_BODIES = {
    **{f"api:{name}": {"entrants": [{"players": [{"id": "a"}]}]} for name in ("list_parts", "add_part")},
    "api:answer_claim": {"confirmed": True},
    "api:set_plan": {"method": "sessions"},
    "api:answer_plan_questions": {"answers": {"a": "b"}},
    "api:move_event": {"starts_at": "2026-07-01T19:00", "ends_at": "2026-07-01T20:00"},
    "api:answer_questions": {"answers": {"same-ranking": "yes"}},
}


def names(patterns, namespace=""):
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            yield from names(pattern.url_patterns, namespace + (f"{pattern.namespace}:" if pattern.namespace else ""))
        else:
            yield namespace + (pattern.name or f"unnamed {pattern.pattern}")


def test_every_url_is_listed():
    assert set(names(get_resolver().url_patterns)) == set(ROUTES)


@pytest.fixture
def scene(world):
    return one_of_each(world)


def one_of_each(world):
    """One of each record, all of the same organiser."""
    world.post(entrants=("a ~Name_a", "c d"))
    world.give("a", 1000)
    submission = world.send(world.notify())
    token = people.invite(world.secretary, world.organiser, email="new@example.org").split("/")[-2]
    world.api_client(world.sender)
    batch = uuid4()
    record_file(world.secretary, data=games_table("ann bob cy"))
    settings = {
        "first_month": NOW.date(),
        "qualifying_games": 1,
        "ranked_games": 1,
        "tie_rounding": "up",
        "time_zone": "UTC",
    }
    return {
        "organiser": world.organiser,
        "person": world.sender.user.person,
        "invitation": Invitation.objects.first(),
        "link": token,
        "token": Token.objects.get(),
        "series": world.series(),
        "batch": batch,
        "position": 0,
        "application": applications.apply_for_sanction(name="New", time_zone="UTC", email="new@example.org"),
        "rulechange": world.change_rules("2026-01-01"),
        "schemechange": world.change_scheme("2030-01-01", lost=25),
        "mail": Mail.objects.create(key="k", recipients=["a@example.org"], subject="Hello", created_at=NOW),
        "installation": 1,
        "logo": give_owner(world.secretary).logo_id,
        "month": "2026-03",
        "language": "fr",
        "wizard_rulechange": wizard.RuleChange.objects.create(awards=True, **settings),
        **{
            f"wizard_{model.__name__.lower()}": model.objects.first()
            for model in (wizard.Game, wizard.Month, wizard.Player, wizard.Upload)
        },
        "event": world.notify(approved=False),
        "in_parts": (in_parts := world.notify()),
        "part": world.add_part(in_parts, table(*FOUR_PAIRS)),
        "namedtable": world.named_table(),
        "submission": submission,
        "draft": submitting.start_draft(
            world.sender.user, world.organiser, "a.csv", table(*FOUR_PAIRS), submission.event, batch
        ),
        "question": Question.objects.get(),
        "player": world.player("a"),
        # A player whose address is also the secretary's.
        "sign_in": (sign_in := sign_in_for(world.player("a").accounts.get(), email=world.secretary.user.email)),
        "stop_token": stop_link(sign_in, "titles").split("/")[-2],
        "claim": sign_in.claims.get(),
        "yearstart": world.start_year("2026-05-31"),
        "edition": publish_edition(world.secretary, year_start=None, seen=draft(None).fingerprint),
        "letters": "wobm",
        "manual": "formats",
        "help": "wizard",
        "two_sessions": two_sessions(world)[0],
        "first_part": 1,
        "country": "POL",
        "code": claims(world.player("a").standing)[0].code,
        "posted": Entry.objects.first().submission.event,
        "sign": Sign.objects.create(
            account=world.organiser.accounts.first(), kind="streak", events=[submission.event_id]
        ),
        "load": Load.objects.create(code="ONE", created_at=NOW),
        "withdrawal": world.organiser.withdrawals.create(first_day=NOW.date(), last_day=NOW.date(), results=[]),
        "request": world.ask("hide", "a"),
        "claim_link": claiming.make_link(world.organiser, "new")[0].split("/")[-2],
        "asked_claim": claiming.ask(PlayerSignIn.objects.earliest("pk"), world.organiser, player_ref="d", text="Me"),
        "export": exports.ask(world.secretary, admin.site.get_model_admin(Entry), "", "csv").key,
        "job": Job.objects.first(),
        "action": Action.objects.last(),
        "entry": Entry.objects.first(),
    }


def actor_for(world, role):
    if role == OTHER:
        return world.join("two@example.org", world.sanction("TWO"))
    known = {STRANGER: None, OWNER: world.sender, SECRETARY: world.secretary}
    return known[role] if role in known else world.join(f"{role}@example.org", role=role)


def client_for(world, scene, role):
    if role in PLAYERS:
        other = sign_in_for(world.player("c").accounts.get())
        return client_of({PLAYER: scene["sign_in"], OTHER_PLAYER: other}[role])
    client = world.api_client(actor := actor_for(world, role))
    if actor:
        world.set_up_codes(actor)
    return client


def turned_away(response):
    to_sign_in = response.status_code == 302 and response.url.startswith(SIGN_IN)
    return to_sign_in or response.status_code in (401, 403, 404)


@pytest.mark.parametrize("role", sorted(EVERYONE))
def test_each_role_reaches_its_own_pages_and_no_others_and_writes_only_within_the_limit(world, scene, role):
    client, wrong = client_for(world, scene, role), []
    logged, cookies = Action.objects.count(), deepcopy(client.cookies)
    for name, (allowed, arguments) in ROUTES.items():
        url = reverse(name, args=[getattr(scene[key], "pk", scene[key]) for key in (arguments or "").split()])
        form = {"content_type": "application/json", "data": API_BODIES.get(name, {})} if "api:" in name else {}
        answered = False
        for method, options in (("get", {}), ("post", {"data": {"reason": "Because"}} | form)):
            client.cookies = deepcopy(cookies)
            connection.queries_log.clear()
            with rolled_back(), CaptureQueriesContext(connection) as queries:
                response = getattr(client, method)(url, **options)
                changed = Action.objects.count() != logged
            written = [query["sql"] for query in queries if not NEEDS_NO_PLACE.match(query["sql"].lstrip())]
            if written and not response.wsgi_request.writes.has_place:
                wrong.append((url, written))
            if lacks_help(response):
                wrong.append((method, url, "Its Help leads nowhere"))
            if response.status_code != 405:
                answered = True
                right = turned_away(response) == (role not in allowed or name in NO_PAGE)
                broken = response.status_code >= 500 and (name, response.status_code) != ("deep-health", 503)
                if not right or broken or (changed and (method == "get" or role not in allowed)):
                    wrong.append((method, url, response.status_code, changed))
        assert answered, url
    assert wrong == []


def test_an_organiser_sees_nothing_of_another_in_its_lists(world, scene):
    client, name = world.client(actor_for(world, OTHER)), scene["event"].name
    for url in ("/organiser/", "/organiser/events/"):
        assert name in world.client(world.sender).get(url).text
        assert name not in client.get(url).text


def test_an_original_is_downloaded_byte_for_byte_and_never_shown_as_a_page(world, scene):
    response = world.client(world.sender).get(reverse("organiser:original", args=[scene["submission"].pk]))
    assert b"".join(response.streaming_content) == table(*FOUR_PAIRS)
    assert response["Content-Disposition"] == 'attachment; filename="result.csv"'
    assert response["Content-Type"] == "application/octet-stream"
