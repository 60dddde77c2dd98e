import pytest
from django.core.cache import cache
from django.core.management import CommandError
from django.db import connection

from registry.models import Invitation, Mail, Organiser, Token
from registry.organisers import applications
from registry.signin import people
from tests.support.commands import call
from tests.support.desk import DeskForm
from tests.support.world import PASSWORD

NEW = {"code": "NEW", "first_day": "2026-01-01"}


@pytest.mark.parametrize("demoted", [False, True])
def test_links_stop_working_when_their_maker_is_no_longer_a_secretary(world, demoted):
    second = world.join("second@example.org", role="secretary")
    links = [people.invite(second, email="a@example.org", role="secretary")]
    links += [
        people.invite(maker, world.organiser, email=f"{n}@example.org")
        for n, maker in enumerate((second, world.secretary))
    ]
    if demoted:
        people.change_role(world.secretary, second.user.person, role="auditor", reason="Retired")
    else:
        people.remove_person(world.secretary, second.user.person)
    assert [world.client().get(link).status_code for link in links] == [410, 410, 200]


def test_a_sole_secretary_resets_their_codes_on_the_server_and_the_lost_phone_is_signed_out(world):
    world.set_up_codes(world.secretary)
    phone, other = world.client(world.secretary), world.client(world.sender)
    with pytest.raises(CommandError, match="Nobody signs in here as"):
        call("reset_codes", "nobody@example.org")
    call("reset_codes", "Secretary@example.org")
    assert (phone.get("/admin/").status_code, other.get("/organiser/").status_code) == (302, 200)
    page = world.client().post(
        "/accounts/login/", {"login": "secretary@example.org", "password": PASSWORD}, follow=True
    )
    assert "What needs you" in page.text


def test_a_role_is_chosen_and_named(world):
    sheet = DeskForm(world.client(world.secretary), "/admin/registry/person/invite/")
    assert sheet.send(email="new@example.org").errors == ["This field is required."]
    assert "<dd>Auditor</dd>" in sheet.send(role="auditor").page.text


def secret(sheet):
    return sheet.tree.find_class("secret")[0].text


def application(email="new@example.org"):
    return applications.apply_for_sanction(name="New", time_zone="UTC", email=email)


@pytest.mark.parametrize("path", ["organiser/{one}/invite", "application/{application}/approve"])
def test_a_reload_or_a_double_click_shows_the_same_link(world, path):
    path = path.format(one=world.organiser.pk, application=application().pk)
    sheet = DeskForm(world.client(world.secretary), f"/admin/registry/{path}/").send(email="new@example.org", **NEW)
    link = secret(sheet)
    assert (secret(sheet.again()), world.client().get(link).status_code) == (link, 200)
    with connection.cursor() as cursor:
        cursor.execute("SELECT cache_key FROM wbfpoints_cache")
        [kept] = [cache.get(key.partition(":1:")[2]) for (key,) in cursor.fetchall()]
    assert link.split("/")[-2].encode() not in kept
    people.cancel_invitation(world.secretary, Invitation.objects.get(email="new@example.org"))
    assert "has since been used, cancelled or replaced" in sheet.again().page.text


def test_a_double_click_shows_the_same_token(world):
    client, form = world.client(world.sender), {"name": "Server", "once": "c" * 32}
    first, second = (client.post("/organiser/tokens/", form).context["secret"] for _ in range(2))
    assert (first, Token.objects.count()) == (second, 1)


@pytest.mark.parametrize("other", ["", "colleague@example.org"])
def test_an_application_is_approved_although_its_contact_can_sign_in(world, other):
    url = f"/admin/registry/application/{application('One@example.org').pk}/approve/"
    sheet = DeskForm(world.client(world.secretary), url)
    assert "can already sign in" in sheet.page.text
    sheet.send(email=other, website="example.org", **NEW)
    new = Organiser.objects.get(code="NEW", website="https://example.org")
    assert [invitation.email for invitation in new.invitations.all()] == [other] * bool(other)


def test_a_reset_link_has_the_sites_own_address_and_ends_at_sign_in(world, settings):
    settings.SITE_URL, client = "http://127.0.0.1:8123", world.client()
    client.post("/accounts/password/reset/", {"email": "one@example.org"}, headers={"host": "localhost"})
    assert "http://127.0.0.1:8123/accounts/password/reset/key/" in Mail.objects.get().body
    assert 'href="/accounts/login/">Sign in' in client.get("/accounts/password/reset/key/done/").text


def test_another_host_name_does_not_lift_a_lock_out(world):
    def sign_in(password, host):
        form = {"login": "one@example.org", "password": password}
        return world.client().post("/accounts/login/", form, headers={"host": host})

    for _ in range(5):
        sign_in("wrong", "localhost")
    assert "too many wrong attempts" in sign_in(PASSWORD, "127.0.0.1").text
