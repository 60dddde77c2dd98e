from registry.models import Installation
from tests.support.world import PASSWORD

SIGN_IN = "/wizard/sign-in/"


def looks(page):
    return "Wizard Master Points" in page.text, "Bridge" in page.text or "organisers" in page.text


def test_the_site_and_the_desk_lead_to_wizards_page_and_back(world, client):
    world.join("wizard@example.org", role="wizard")
    assert f'href="{SIGN_IN}"' in client.get("/wizard/").text
    url = client.get("/admin/wizard/game/?kind=regular").url
    assert (url.startswith(SIGN_IN), looks(client.get(url))) == (True, (True, False))
    wrong = client.post(url, {"login": "wizard@example.org", "password": "wrong"})
    assert ("do not match" in wrong.text, looks(wrong)) == (True, (True, False))
    right = client.post(url, {"login": "wizard@example.org", "password": PASSWORD})
    assert right.url == "/admin/wizard/game/?kind=regular"
    assert looks(client.get("/accounts/password/change/")) == (True, False)
    assert 'name="next" value="/wizard/"' in client.get("/admin/").text


def test_the_code_is_still_asked_for_and_in_wizards_look(world, client):
    code = world.set_up_codes(world.join("wizard@example.org", role="wizard"))
    asked = client.post(SIGN_IN, {"login": "wizard@example.org", "password": PASSWORD}, follow=True)
    assert ("Your sign-in code" in asked.text, looks(asked)) == (True, (True, False))
    assert client.get("/admin/wizard/game/").status_code == 302
    assert "What needs you" in client.post(asked.wsgi_request.path, {"code": code()}, follow=True).text


def test_bridge_keeps_its_page_and_a_hidden_scheme_has_none(world, client):
    assert looks(client.get("/admin/registry/event/", follow=True)) == (False, True)
    assert looks(world.client(world.secretary).get("/accounts/password/change/")) == (False, True)
    Installation.objects.update(wizard_shown=False)
    assert client.get(SIGN_IN).status_code == 404
    assert client.get("/admin/wizard/game/").url.startswith("/accounts/login/")
