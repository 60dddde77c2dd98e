import pytest
from allauth.mfa.totp.internal import auth

from tests.support.browser import press
from tests.support.world import PASSWORD

pytestmark = pytest.mark.sqlite_is_enough


def test_the_secret_shows_whole_and_the_buttons_stand_apart(visitors, installation):
    page = visitors.first_secretary(installation.serve())
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto("/accounts/codes/totp/activate/")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Go on")
    secret = page.get_by_label("Key for the app")
    cut_off = secret.evaluate("box => box.scrollWidth > box.clientWidth")
    code = auth.hotp_value(secret.input_value(), list(auth.yield_hotp_counters_from_time())[1])
    page.get_by_label("Authenticator code").fill(auth.format_hotp_value(code))
    press(page, "Start using codes")
    first, second = (page.get_by_role("link", name=name).bounding_box() for name in ("Download them", "Make new"))
    gap = max(second["x"] - first["x"] - first["width"], second["y"] - first["y"] - first["height"])
    assert (cut_off, gap >= 8) == (False, True)
