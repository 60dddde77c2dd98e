import re
from email import message_from_bytes, policy
from io import BytesIO

import pytest
from allauth.mfa.adapter import get_adapter
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError, connection
from django.test.utils import CaptureQueriesContext
from pypdf import PdfReader

from registry.mail import outbox
from registry.models import Action, Installation, Mail, Picture
from registry.web import errors
from tests.support.desk import DeskForm
from tests.support.owner import NAMES, give_owner, logo, photographed_signature, saved
from titles.certificate.codes import claims
from titles.editions.services import draft, publish_edition
from titles.players.services import edit_player

PAGE, EDIT = "/admin/registry/installation/name-and-logo/", "/admin/registry/nameandlogo/1/edit/"
NOTHING = dict.fromkeys(NAMES, "") | {"logo": b"", "signature": b""}


def upload(picture):
    return SimpleUploadedFile("picture.png", picture if isinstance(picture, bytes) else saved(picture))


def first_page(response):
    """A PDF's first page: its words, and how many pictures it has."""
    page = PdfReader(BytesIO(response.content)).pages[0]
    return " ".join(page.extract_text().split()), len(page.images)


def publish(world):
    return publish_edition(world.secretary, year_start=None, seen=draft(None).fingerprint)


@pytest.mark.sqlite_is_enough
def test_the_names_are_text_on_every_kind_of_page_at_once_and_in_mail(world, client, settings):
    settings.PAGE_CACHE_SECONDS, desk = 3600, world.client(world.secretary)
    assert "issued by" not in client.get("/").text
    typed = {"site_name": "<b>Écu</b>\r\nBcc: x", "issuer": "<i>League</i>", "logo": upload(logo())}
    assert DeskForm(desk, EDIT).send(**typed).errors == []
    address, name = Installation.get().logo_url, "&lt;b&gt;Écu&lt;/b&gt; Bcc: x"
    pages = [client.get(path) for path in ("/", "/accounts/login/", "/nowhere/")]
    for page in (*pages, desk.get("/admin/"), world.client(world.sender).get("/organiser/")):
        assert (name in page.text, address in page.text, "<b>Écu" in page.text) == (True, True, False)
    assert "issued by &lt;i&gt;League&lt;/i&gt;" in pages[0].text
    assert f"<title>{name}: new titles" in client.get("/titles/new.atom").text
    assert get_adapter().get_totp_issuer() == "<b>Écu</b> Bcc x"
    outbox.write_mail("key", ["a@example.org"], "Hello", "declined", {"reason": "No"})
    sent = outbox._message(Mail.objects.get(key="key"), ["a@example.org"]).message().as_bytes()
    message = message_from_bytes(sent, policy=policy.default)
    assert (message["Subject"], message["Bcc"]) == ("<b>Écu</b> Bcc: x: Hello", None)
    assert message.get_content().endswith("\n<i>League</i>\n")


@pytest.mark.sqlite_is_enough
def test_a_page_takes_no_query_for_them_and_an_error_page_needs_no_database(world, client, rf):
    def queries():
        client.get("/rules/")
        with CaptureQueriesContext(connection) as captured:
            client.get("/rules/")
        return len(captured)

    def down(*args):
        raise OperationalError

    before = queries()
    give_owner(world.secretary)
    assert queries() == before
    with connection.execute_wrapper(down):
        for page in (errors.server_error, errors.not_found):
            assert "Example Points" in page(rf.get("/")).text


def test_only_the_logo_has_an_address_and_a_removed_picture_is_gone(world, client):
    desk, site = world.client(world.secretary), give_owner(world.secretary)
    served = client.get(site.logo_url)
    assert (served.content, served["Content-Type"]) == (bytes(site.logo.png), "image/png")
    assert ("immutable" in served["Cache-Control"], served.has_header("Vary")) == (True, False)
    assert client.get(f"/logo/{site.signature_id}.png").status_code == 404
    form = DeskForm(desk, EDIT).send(logo=upload(logo(colour="navy")))
    second = Installation.get().logo_url
    desk.post(EDIT, form.sent | {"logo": upload(logo(300, 300))})  # after going back
    assert len({site.logo_url, second, Installation.get().logo_url}) == 3
    DeskForm(desk, EDIT).send(remove_logo="on", remove_signature="on")
    assert (Picture.objects.count(), client.get(second).status_code) == (0, 404)
    assert Action.objects.last().what == "Changed the logo to none, the signature to none"


@pytest.mark.sqlite_is_enough
def test_a_refused_form_saves_nothing_and_a_signature_never_passes_to_another_name_unasked(world, settings):
    settings.FONT_FOLDERS = settings.FONT_FOLDERS[:1]
    desk, before = world.client(world.secretary), give_owner(world.secretary).owner_values()
    for typed, words in (
        ({"signatory": "Nia Next"}, "The signature is that of Sam Signer"),
        ({"signatory": ""}, "needs a name"),
        ({"issuer": "虚构联盟"}, "cannot print “盟”"),
        ({"site_name": "x" * 81}, "at most 80"),
        ({"site_name": "New", "logo": upload(b"%PDF-1.7")}, "This is a PDF"),
        ({"signature": upload(bytes(11 << 20))}, "over 10 MB"),
    ):
        assert words in " ".join(DeskForm(desk, EDIT).send(**typed).errors)
        assert Installation.get().owner_values() == before
    assert DeskForm(desk, EDIT).send(signatory="Dr Sam Signer", same_person="on").errors == []
    assert DeskForm(desk, EDIT).send(signatory="Nia Next", signature=upload(photographed_signature())).errors == []


@pytest.mark.sqlite_is_enough
def test_a_certificate_and_its_sample_are_signed_and_an_earlier_one_still_checks(world, client):
    world.give("a", 1000)
    player, desk = world.player("a"), world.client(world.secretary)
    code = claims(player.standing)[0].code
    assert "as their issuer" not in client.get(f"/check/{code}/").text
    give_owner(world.secretary)
    check = client.get(f"/check/{code}/").text
    assert "This title stands today" in check
    assert "Since 1 June 2026, certificates name Made-up League as their issuer" in check
    real = re.search(r'href="([^"]+wobm\.pdf)"', client.get(player.get_absolute_url()).text)[1]
    samples = re.findall(r'href="([^"]+\.pdf)"', desk.get(PAGE).text)
    pages = [first_page(desk.get(address)) for address in (real, *samples)]
    assert [(all(name in words for name in NAMES.values()), pictures) for words, pictures in pages] == [(True, 2)] * 5
    assert (code in pages[0][0], "not a real certificate" in pages[1][0]) == (True, True)


def test_an_edition_keeps_the_names_and_pictures_that_it_was_published_with(world, client, settings):
    settings.FONT_FOLDERS = settings.FONT_FOLDERS[:1]
    world.give("a", 1000)
    plain = publish(world)
    unsigned, seen = client.get(f"/editions/{plain.number}.pdf").content, draft(None).fingerprint
    give_owner(world.secretary, office="盟")  # as if its font had since been taken away
    assert draft(None).fingerprint != seen
    signed = publish(world)
    assert "Issued by On-Line Bridge Points" in client.get(plain.get_absolute_url()).text
    assert client.get(f"/editions/{plain.number}.pdf").content == unsigned
    give_owner(world.secretary, **NOTHING)
    words, pictures = first_page(client.get(f"/editions/{signed.number}.pdf"))
    assert ("Issued by Made-up League" in words, "Sam Signer Meng *" in words, pictures) == (True, True, 2)
    assert "Issued by Made-up League" in client.get(signed.get_absolute_url()).text


@pytest.mark.sqlite_is_enough
def test_erasing_a_player_who_signs_says_that_the_signatory_remains(world):
    world.post()
    edit_player(world.secretary, world.player("a"), name="Sam Signer", country="", wbf_number="", reason="Asked")
    give_owner(world.secretary)
    erase = DeskForm(world.client(world.secretary), f"/admin/registry/player/{world.player('a').pk}/erase/")
    assert "as the signatory of certificates" in erase.send(reason="Asked").tree.text_content()
