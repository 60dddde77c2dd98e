import re

import pytest

from tests.support.world import PASSWORD

JARGON = re.compile(r"two-factor|authentication|contact us|token|activate|generate|Password Reset", re.IGNORECASE)


def heading_and_jargon(page):
    return re.search(r"<h1>\s*(.*?)\s*</h1>", page.text, re.S)[1], JARGON.findall(re.sub(r"<[^>]*>", " ", page.text))


@pytest.mark.parametrize(
    ("url", "heading"),
    [
        ("password/reset/", "Forgotten your password?"),
        ("password/reset/done/", "Look in your e-mail"),
        ("password/reset/key/1-used/", "This link no longer works"),
    ],
)
def test_the_password_pages(world, client, url, heading):
    assert heading_and_jargon(client.get(f"/accounts/{url}")) == (heading, [])


def test_the_pages_for_sign_in_codes(world, client):
    def sign_in():
        return client.post("/accounts/login/", {"login": "secretary@example.org", "password": PASSWORD}, follow=True)

    def page(url):
        return heading_and_jargon(client.get(f"/accounts/codes/{url}"))

    sign_in()
    assert page("") == ("Sign-in codes", [])
    client.post("/accounts/reauthenticate/", {"password": PASSWORD})
    assert page("totp/activate/") == ("Set up sign-in codes", [])
    code = world.set_up_codes(world.secretary)
    client.logout()
    assert heading_and_jargon(sign_in()) == ("Your sign-in code", [])
    client.post("/accounts/codes/authenticate/", {"code": code()})
    client.post("/accounts/reauthenticate/", {"password": PASSWORD})
    assert page("reauthenticate/") == ("Your sign-in code, once more", [])
    assert page("recovery-codes/generate/") == ("Make new recovery codes", [])
    made = client.post("/accounts/codes/recovery-codes/generate/", follow=True)
    assert heading_and_jargon(made) == ("Recovery codes", [])
    assert page("") == ("Sign-in codes", [])
    assert page("totp/deactivate/") == ("Stop using sign-in codes", [])
    stopped = client.post("/accounts/codes/totp/deactivate/", follow=True)
    assert heading_and_jargon(stopped) == ("Sign-in codes", [])


def test_an_applicant_is_told_that_the_website_is_optional(world, client):
    assert re.search(r'id="id_website_helptext"[^>]*>Optional', client.get("/apply/").text)
