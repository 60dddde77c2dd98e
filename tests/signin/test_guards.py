from allauth.mfa.models import Authenticator

from registry.signin import people
from tests.support.world import PASSWORD


def sign_in(client, password=PASSWORD, email="secretary@example.org"):
    return client.post("/accounts/login/", {"login": email, "password": password}, follow=True)


def test_wrong_passwords_are_throttled(world, client):
    for _ in range(5):
        assert "do not match" in sign_in(client, "wrong").text
    assert "too many wrong attempts" in sign_in(client).text
    assert sign_in(client, email="ONE@example.org").redirect_chain[-1][0] == "/organiser/"


def test_nobody_can_sign_up(db, client):
    assert client.get("/accounts/signup/").status_code == 404


def test_codes_can_be_required_of_staff(world, client):
    world.client(world.secretary).post("/admin/registry/installation/1/codes/", {"required": "on", "reason": "Policy"})
    asked = sign_in(client)
    assert "Staff must sign in with a code" in asked.text
    assert "QR code" in client.post(asked.redirect_chain[-1][0], {"password": PASSWORD}, follow=True).text
    assert world.client(world.sender).get("/organiser/").status_code == 200

    code, client = world.set_up_codes(world.secretary), world.client()
    assert sign_in(client).redirect_chain[-1][0] == "/accounts/codes/authenticate/"
    assert client.get("/admin/").status_code == 302
    sign_in(client)
    assert "Incorrect code" in client.post("/accounts/codes/authenticate/", {"code": "12345678"}).text
    assert "What needs you" in client.post("/accounts/codes/authenticate/", {"code": code()}, follow=True).text


def test_the_secret_of_a_code_is_stored_encrypted_and_can_be_reset(world):
    world.set_up_codes(world.sender)
    assert Authenticator.objects.get(type="totp").data["secret"].startswith("gAAAA")
    people.reset_codes(world.secretary, world.sender.user.person, reason="Lost phone")
    assert not Authenticator.objects.exists()
