import pytest

from registry.core.refusal import Refusal
from registry.models import Organiser
from registry.organisers import services as organisers
from registry.organisers.sanctions import SanctionHistory
from tests.support.world import day


def press(world, slug, on):
    client, page = world.client(world.secretary), f"/admin/registry/organiser/{world.organiser.pk}/"
    assert f"{page}{slug}/" in client.get(page, follow=True).text
    client.post(f"{page}{slug}/", {"day": on, "reason": "Decided"})


def states(*days):
    return [SanctionHistory(Organiser.objects.get()).state(day(on)) for on in days]


@pytest.mark.parametrize(("slug", "state"), [("suspend", "suspended"), ("revoke", "revoked")])
def test_the_days_before_a_revocation_can_be_suspended_or_revoked(world, slug, state):
    press(world, "revoke", "2026-09-01")
    press(world, slug, "2026-06-10")
    assert states("2026-06-09", "2026-06-10", "2026-09-01") == ["sanctioned", state, "revoked"]


def test_revoking_again_never_puts_a_revocation_off(world):
    press(world, "revoke", "2026-09-01")
    with pytest.raises(Refusal, match="no sanction to revoke"):
        organisers.revoke(world.secretary, world.organiser, day=day("2026-10-01"), reason="Later")


def test_a_suspension_that_is_to_be_lifted_can_be_lifted_sooner(world):
    press(world, "suspend", "2026-05-01")
    press(world, "resume", "2026-09-01")
    press(world, "resume", "2026-06-10")
    assert states("2026-06-09", "2026-06-10") == ["suspended", "sanctioned"]
