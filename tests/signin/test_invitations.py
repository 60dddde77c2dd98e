import pytest

from registry.core import clock
from registry.core.refusal import Refusal
from registry.models import Invitation, Person
from registry.signin import people
from tests.support.world import DAY, NOW, PASSWORD

FORM = {"name": "Someone", "email": "first@example.org", "password": PASSWORD, "again": PASSWORD}


def test_a_link_works_once_and_only_its_hash_is_kept(world):
    link = people.invite(world.secretary, world.organiser, email="New@Example.org")
    assert not Invitation.objects.filter(token_hash=link.split("/")[-2])
    assert world.client().post(link, FORM, follow=True).redirect_chain[-1][0] == "/organiser/"
    assert Person.objects.get(name="Someone").user.email == "new@example.org"
    assert world.client().post(link, FORM).status_code == 410


def test_a_link_expires(world):
    link = people.invite(world.secretary, world.organiser, email="new@example.org")
    assert world.client().get(link).status_code == 200
    with clock.pretend(NOW + 7 * DAY):
        assert world.client().get(link).status_code == 410


def test_a_weak_password_is_refused_and_the_link_still_works(world):
    link = people.invite(world.secretary, world.organiser, email="new@example.org")
    assert "too short" in world.client().post(link, FORM | {"password": "abc", "again": "abc"}).text
    assert world.client().get(link).status_code == 200


def test_only_the_latest_first_link_makes_a_secretary_and_then_there_is_none(db, now, client):
    old, link = people.invite_first_secretary(), people.invite_first_secretary()
    assert client.get(old).status_code == 410
    assert "What to do first" in client.post(link, FORM, follow=True).text
    assert people.invite_first_secretary() is None


def test_a_removed_person_is_signed_out_for_good(world):
    organiser = world.client(world.sender)
    assert organiser.get("/organiser/").status_code == 200
    world.client(world.secretary).post(f"/admin/registry/person/{world.sender.user.person.pk}/remove/")
    assert organiser.get("/organiser/").status_code == 302
    with pytest.raises(Refusal, match="cannot remove yourself"):
        people.remove_person(world.secretary, world.secretary.user.person)
