import pytest
from django.contrib.auth.models import User

from registry.core.changes import COMMAND_LINE, SYSTEM, Actor
from registry.core.refusal import Refusal
from registry.events import services as events
from registry.models.people import Power


def held(actor):
    return {power for power in Power if actor.may(power)}


def test_commands_and_jobs_hold_every_power_and_a_bare_name_holds_none():
    assert held(COMMAND_LINE) == held(SYSTEM) == set(Power)
    assert held(Actor("A visitor")) == held(Actor(SYSTEM.name)) == set()


@pytest.mark.parametrize(
    ("flags", "may"),
    [({}, False), ({"is_superuser": True}, True), ({"is_superuser": True, "is_active": False}, False)],
)
def test_of_users_without_a_role_only_an_active_superuser_has_powers_here_and_at_the_desk(world, flags, may):
    actor = Actor.of(User.objects.create(username="made-up", is_staff=True, **flags))
    assert held(actor) == (set(Power) if may else set())
    assert (world.client(actor).get("/admin/registry/event/").status_code == 200) is may


def test_a_secretary_who_is_no_longer_active_cannot_approve_a_special_table(world):
    event = world.notify(approved=False, table=[9])
    world.secretary.user.is_active = False
    with pytest.raises(Refusal, match="Only the secretary"):
        events.approve_event(world.secretary, event)
