import pytest

from tests.editions.test_publishing import WHY, edit, lines, publish
from tests.support.desk import DeskForm
from titles.models import PrivateWbfNumber
from titles.players import linking

PUBLISH = "/admin/registry/player/publish-numbers/"


@pytest.fixture
def ann(world):
    """As an upgrade leaves her."""
    world.give("ann", 700), world.give("bob", 600)
    edit(world, "ann", "Ann", wbf_number="7701"), edit(world, "bob", "Bob")
    return PrivateWbfNumber.objects.create(player=world.player("ann")).player


def public(client, url="/titles.csv"):
    return {line["name"]: line["wbf_number"] for line in lines(client, f"{url}?country=POL") if line["wbf_number"]}


def help_text(world, who):
    url = f"/admin/registry/player/{world.player(who).pk}/edit/"
    return DeskForm(world.client(world.secretary), url).form.fields["wbf_number"].help_text


def test_a_new_number_is_public_and_an_old_one_waits_for_one_act(world, ann, client):
    assert ("stays private until" in help_text(world, "ann"), help_text(world, "bob")[:6]) == (True, "Anyone")
    edit(world, "bob", "Bob", wbf_number="8802"), edit(world, "ann", "Ann Wedded", wbf_number="7701"), publish(world)
    assert public(client) == public(client, "/editions/1.csv") == {"Bob": "8802"}
    desk = world.client(world.secretary)
    assert "Bob" not in desk.get("/admin/registry/player/?show=private-number").text
    assert "WBF numbers published: 1." in DeskForm(desk, PUBLISH).carry_out(**WHY).page.text
    assert public(client) == public(client, "/editions/1.csv") == {"Ann Wedded": "7701", "Bob": "8802"}
    assert PUBLISH not in desk.get("/admin/registry/player/").text


def test_a_corrected_number_stays_private_and_the_old_one_is_never_published(world, ann, client):
    publish(world), edit(world, "ann", "Ann", wbf_number="7710")
    assert public(client) == {}
    DeskForm(world.client(world.secretary), PUBLISH).carry_out(**WHY)
    assert (public(client), public(client, "/editions/1.csv")) == ({"Ann": "7710"}, {})


@pytest.mark.parametrize(("linked", "typed"), [(True, "07701"), (False, "7701")])
def test_it_stays_private_on_another_record_and_through_links(world, ann, client, linked, typed):
    bob = world.player("bob")
    if linked:
        linking.link_players(world.secretary, bob, other=ann, **WHY)
    edit(world, "bob", "Bob", wbf_number=typed)
    assert public(client) == {}
    if linked:
        linking.unlink_player(world.secretary, bob, other=ann, **WHY)
    assert public(client) == {}
