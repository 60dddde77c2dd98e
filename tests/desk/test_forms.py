"""The forms that no other test fills in: each is sent as a user would, and must log its change."""

import pytest

from registry.events.services import move_event
from registry.models import Action
from registry.organisers import applications
from registry.organisers import services as organisers
from registry.signin import people
from tests.support.wizard import games_table
from tests.support.world import HOUR, NOW, day, rolled_back
from titles.loading import openings as take_over
from titles.players import services as players
from titles.results import corrections
from titles.wizard.games import record_file

pytestmark = [pytest.mark.slow, pytest.mark.postgresql_is_enough]

SPAN = {"first_day": "2026-01-01", "last_day": "2026-12-31"}
WIZARD = {
    "first_month": "2026-07",
    "qualifying_games": 30,
    "ranked_games": 30,
    "tie_rounding": "up",
    "time_zone": "UTC",
}
SERIES = {"name": "Daily", "kind": "pairs", "boards": 12, "weekdays": [0], "times": "9:00, 19.30", "minutes": 60}
LATER = {"starts_at": "2026-08-01T19:00", "ends_at": "2026-08-01T21:00"}
FORMS = [
    ("/admin/registry/organiser/{one}/edit/", {"name": "New name", "time_zone": "Asia/Tokyo"}, "organiser.edited"),
    ("/admin/registry/organiser/{one}/trust/", {"trusted": "on", "size": 8}, "organiser.trusted"),
    ("/admin/registry/organiser/{one}/dates/", SPAN, "sanction.changed"),
    ("/admin/registry/organiser/{one}/suspend/", {"day": "2026-06-01"}, "sanction.suspended"),
    ("/admin/registry/organiser/{two}/resume/", {"day": "2026-06-01"}, "sanction.resumed"),
    ("/admin/registry/organiser/{two}/renew/", SPAN, "sanction.renewed"),
    ("/admin/registry/organiser/{one}/revoke/", {"day": "2026-06-01"}, "sanction.revoked"),
    ("/admin/registry/application/{application}/decline/", {}, "sanction.declined"),
    ("/admin/registry/person/invite/", {"email": "staff@example.org", "role": "auditor"}, "person.invited"),
    ("/admin/registry/person/{auditor}/role/", {"role": "assistant"}, "person.role-changed"),
    ("/admin/registry/invitation/{invitation}/cancel/", {}, "invitation.cancelled"),
    ("/admin/registry/event/{moving}/approve-move/", {}, "event.move-approved"),
    ("/admin/registry/event/{moving}/decline-move/", {}, "event.move-declined"),
    ("/admin/registry/series/{series}/approve/", {}, "series.approved"),
    ("/admin/registry/series/{series}/decline/", {}, "series.declined"),
    ("/admin/registry/submission/{posted}/disqualify/", {"entrant": 1}, "result.amended"),
    ("/admin/registry/submission/{posted}/reinstate/", {"entrant": 0}, "result.amended"),
    (
        "/admin/registry/submission/{posted}/change-place/",
        {"entrant": 2, "move": "move-up", "place": 1},
        "result.amended",
    ),
    (
        "/admin/registry/submission/{posted}/move-award/",
        {"seat": "1.0", "player_ref": "n", "name": "N"},
        "result.amended",
    ),
    ("/admin/registry/submission/{posted}/restate/", {"boards": 12}, "result.amended"),
    ("/admin/registry/player/{player}/edit/", {"country": "POL", "wbf_number": "7"}, "player.edited"),
    ("/admin/registry/player/{player}/disqualify/", SPAN, "player.disqualified"),
    ("/admin/registry/player/{player}/cancel-grant/", {"grant": "{grant}"}, "title.cancelled"),
    ("/admin/registry/player/{player}/undo-opening/", {}, "player.opening-undone"),
    (
        "/admin/registry/player/undo-take-over/",
        {"organiser": "{one}", "cut_off": "2020-01-01"},
        "player.opening-undone",
    ),
    ("/admin/registry/rulechange/set/", {"rounding": "up"}, "rules.changed"),
    ("/admin/registry/rulechange/{rules}/correct/", {"percentages": "100 50"}, "rules.changed"),
    ("/admin/registry/rulechange/{rules}/remove/", {}, "rules.removed"),
    ("/admin/titles/schemechange/set/", {"lost_percent": "30"}, "scheme.changed"),
    ("/admin/titles/schemechange/{scheme}/correct/", {"lost_percent": "20"}, "scheme.changed"),
    ("/admin/titles/schemechange/{scheme}/remove/", {}, "scheme.removed"),
    ("/admin/registry/rulechange/recalculate/", SPAN, "rules.recalculated"),
    ("/admin/titles/yearstart/enter/", {"day": "2026-09-01"}, "year.entered"),
    ("/admin/titles/yearstart/{year}/remove/", {}, "year.removed"),
    ("/admin/registry/installation/1/rebuild/", {}, "installation.rebuilt"),
    ("/admin/wizard/game/1/correct/", {"players": "1 cy\r\n2 Ann\r\n2 bob"}, "wizard.game-corrected"),
    ("/admin/wizard/player/1/rename/", {"name": "Anna"}, "wizard.renamed"),
    ("/admin/wizard/rulechange/set/", WIZARD, "wizard.settings-changed"),
    ("/admin/wizard/rulechange/token/", {"name": "Server"}, "token.created"),
    ("/organiser/series/new/", SERIES | {"first_day": "2026-07-01", "last_day": "2026-07-31"}, "series.notified"),
    ("/organiser/series/{series}/cancel/", {}, "series.cancelled"),
    ("/organiser/events/{coming}/move/", LATER, "event.moved"),
]


@pytest.fixture
def keys(world):
    secretary, two, moving = world.secretary, world.sanction("TWO"), world.notify()
    organisers.suspend(secretary, two, day=day("2025-01-01"), reason="Inquiry")
    organisers.revoke(secretary, two, day=day("2025-06-01"), reason="Closed")
    move_event(world.sender, moving, starts_at=NOW + HOUR, ends_at=NOW + 2 * HOUR, reason="Outage")
    opening = {"data": b"id,balance\nc,5\n", "cut_off": day("2020-01-01"), "organiser": world.organiser}
    take_over.take_over(secretary, reason="Handover", **opening)
    posted = corrections.disqualify_entrant(secretary, world.post(), entrant=0, reason="Ruled")
    players.grant_title(secretary, player := world.player("c"), title=2, day=day("2020-01-01"), reason="Ruled")
    record_file(secretary, data=games_table("ann bob cy", count=1))
    link = people.invite(secretary, world.organiser, email="new@example.org")
    rows = {
        "one": world.organiser,
        "two": two,
        "application": applications.apply_for_sanction(name="New", time_zone="UTC", email="new@example.org"),
        "auditor": world.join("auditor@example.org", role="auditor").user.person,
        "invitation": people.open_invitation(link.split("/")[-2]),
        "moving": moving,
        "coming": world.notify("2026-07-01"),
        "series": world.series(approved=False),
        "posted": posted,
        "player": player,
        "grant": player.accounts.get().grants.get(),
        "rules": world.change_rules("2026-01-01"),
        "scheme": world.change_scheme("2030-01-01", lost=25),
        "year": world.start_year("2025-08-20"),
    }
    return {name: row.pk for name, row in rows.items()}


def test_each_form_logs_its_change(world, keys):
    desk, organiser, silent = world.client(world.secretary), world.client(world.sender), []
    for pattern, typed, verb in FORMS:
        client, url = desk if pattern.startswith("/admin/") else organiser, pattern.format(**keys)
        shown = {field.name: field.value() for field in client.get(url).context["form"]}
        form = {name: value for name, value in shown.items() if value not in (None, False)} | {"reason": "Because"}
        form |= {name: value.format(**keys) if isinstance(value, str) else value for name, value in typed.items()}
        with rolled_back():
            before, page = Action.objects.latest("pk").pk, client.post(url, form, follow=True)
            if "previewed" in page.context:
                warned = " ".join(lost.key for lost, _ in page.context.get("effects", {}).get("lost", ()))
                page = client.post(
                    url, form | {"confirm": "", "previewed": page.context["previewed"], "warned": warned}, follow=True
                )
            if page.status_code != 200 or not Action.objects.filter(pk__gt=before, verb=verb).exists():
                silent.append((url, "form" in page.context and page.context["form"].errors))
    assert silent == []
