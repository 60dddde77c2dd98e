from html import unescape

import pytest
from django.core import serializers
from django.test import Client

from registry.core import clock
from registry.models import Action, Application, Job, Mail, Player, Request
from registry.organisers import applications
from registry.web.senders import forget_senders
from tests.support.desk import DeskForm
from tests.support.world import DAY, NOW
from titles.inbox import services as inbox
from titles.players import linking
from titles.privacy.erasure import erase_player
from titles.privacy.export import export_player

LETTER = {"kind": "missing", "text": "Where are my points?", "name": "Vi Sitor", "email": "visitor@example.org"}
QUERIES = "/admin/registry/request/"


@pytest.fixture
def desk(world):
    world.post(entrants=("a b", "c d", "e f", "g last"))
    return world.client(world.secretary)


def write(player=None, address="192.0.2.1", **typed):
    url = f"/players/{player.pk}/write/" if player else "/contact/write/"
    return Client(REMOTE_ADDR=address).post(url, LETTER | {"about": "Name a"} | typed)


def opened(desk):
    return DeskForm(desk, f"{QUERIES}{Request.objects.latest('pk').pk}/")


def link(sheet, text):
    return sheet.tree.xpath(f"//*[@id='content']//a[text()='{text}']/@href")[0]


def press(sheet, text, **typed):
    """Presses a button, in whichever of the page's forms it belongs to."""
    [button] = sheet.tree.xpath(f"//button[text()='{text}']")
    [form] = button.xpath(f"//form[@id='{button.get('form')}']" if button.get("form") else "ancestor::form")
    sheet.sent = {name: value.removeprefix("\n") for name, value in form.form_values()} | typed
    sheet.sent |= {button.get("name"): button.get("value")} if button.get("name") else {}
    sheet.url = button.get("formaction") or form.get("action") or sheet.url
    return sheet.again()


def test_every_public_page_leads_to_the_contact_page_and_the_privacy_notice(world, desk, client):
    DeskForm(desk, "/admin/registry/installation/1/contact/").send(details="The <b>Office</b>\n1 Road")
    for url in ("/", "/titles/", "/rules/", "/wizard/", "/nowhere/", world.player("a").get_absolute_url()):
        page = client.get(url)
        assert 'href="/contact/"' in page.text, url
        assert 'href="/privacy/"' in page.text, url
        assert not page.cookies, url  # as the notice says
    for url in ("/contact/", "/privacy/"):
        assert "The &lt;b&gt;Office&lt;/b&gt;<br>1 Road" in client.get(url).text


def test_a_statement_and_an_empty_search_lead_to_the_form(world, desk, client):
    statement = world.player("a").get_absolute_url()
    assert f'href="{statement}write/"' in client.get(statement).text
    assert "/contact/write/?about=No%20%26%20Body" in client.get("/players/", {"q": "No & Body"}).text
    assert 'value="No &amp; Body"' in client.get("/contact/write/", {"about": "No & Body"}).text
    Player.objects.update(hidden=True)
    assert client.get(f"{statement}write/").status_code == 404


def test_a_query_changes_nothing_sends_nothing_and_is_made_once(world, desk):
    before = serializers.serialize("json", [*Player.objects.all(), *Mail.objects.all()])
    assert [write(world.player("a"), kind="erase").url for _ in range(2)] == ["/contact/sent/"] * 2
    assert Request.objects.get().player == world.player("a")
    assert serializers.serialize("json", [*Player.objects.all(), *Mail.objects.all()]) == before
    assert [q.count for q in desk.get("/admin/").context["queues"] if q.label == "Queries and requests"] == [1]


@pytest.mark.parametrize(
    "wrong",
    [{"about": ""}, {"text": "\u200b"}, {"text": "a\0"}, {"kind": "x"}, {"email": "a@b.org\nBcc: c@example.org"}],
)
def test_a_faulty_form_is_shown_again(world, wrong):
    page = write(**wrong)
    assert (list(page.context["form"].errors), Request.objects.count()) == (list(wrong), 0)


def test_one_sender_cannot_use_up_the_allowance_of_others(world):
    sent = [write(address=f"2001:db8::{n}", text=f"Letter {n}") for n in range(inbox.MOST_A_DAY + 1)]
    assert [page.status_code for page in sent] == [302] * inbox.MOST_A_DAY + [429]
    assert "Letter 5</textarea>" in sent[-1].text
    assert write().status_code == 302
    stored = serializers.serialize("json", [*Request.objects.all(), *Action.objects.all()])
    assert "192.0.2" not in stored
    assert "2001:db8" not in stored
    with clock.pretend(NOW + DAY):
        forget_senders()
        assert set(Request.objects.values_list("sender", flat=True)) == {""}
        assert write(address="2001:db8::1").status_code == 302


def test_a_junk_application_is_closed_without_mail(world):
    junk = applications.apply_for_sanction(name="Junk", time_zone="UTC", email="stranger@example.org")
    mails = Mail.objects.count()
    sheet = DeskForm(world.client(world.secretary), f"/admin/registry/application/{junk.pk}/close/").send()
    assert "No mail was sent." in sheet.page.text
    assert (Application.objects.get().status, Mail.objects.count()) == ("declined", mails)


def test_one_sender_cannot_close_the_application_form_to_others(world, client):
    def apply(address, name):
        typed = {"name": name, "time_zone": "UTC", "contact": "Made Up", "email": "a@example.org", "about": "Pairs"}
        return client.post("/apply/", typed, REMOTE_ADDR=address)

    junk = [apply("192.0.2.1", f"Junk {n}") for n in range(21)]
    assert [page.status_code for page in junk] == [200] * 5 + [429] * 16
    assert 'value="Junk 20"' in junk[-1].text
    assert all(apply(f"192.0.2.{n}", f"Club {n}").context["application"] for n in range(2, 22))
    assert write(address="192.0.2.1").status_code == 302
    with clock.pretend(NOW + DAY):
        forget_senders()
        assert set(Application.objects.values_list("sender", flat=True)) == {""}
        assert apply("192.0.2.1", "Meant").status_code == 200


def test_behind_the_proxy_a_sender_is_whom_the_proxy_names(world, client, settings):
    settings.ALLAUTH_TRUSTED_PROXY_COUNT = 1
    for n, seen in enumerate(("198.51.100.1, 192.0.2.1", "198.51.100.2, 192.0.2.1", "192.0.2.2")):
        client.post("/contact/write/", LETTER | {"about": f"Name {n}"}, headers={"x-forwarded-for": seen})
    first, second, third = Request.objects.order_by("pk").values_list("sender", flat=True)
    assert first == second != third


def test_text_stays_text(desk):
    write(text="<script>x</script>", name="=1+1", about="<i>Name</i>")
    for page in (opened(desk).page, desk.get(QUERIES), desk.get(f"{opened(desk).url}reply/")):
        assert "<script>x" not in page.text
        assert "<i>" not in page.text
    assert b"'=1+1" in b"".join(desk.get(f"{QUERIES}export.csv").streaming_content)


@pytest.mark.parametrize(
    ("kind", "act"),
    [
        ("missing", "Adjust the points"),
        ("details", "Edit details"),
        ("duplicate", "Link another player into this one"),
        ("death", "Record a death"),
        ("erase", "Erase"),
    ],
)
def test_it_stands_beside_what_they_played_with_the_fitting_act(world, desk, kind, act):
    write(world.player("a"), kind=kind)
    sheet = opened(desk)
    assert [one.event.name for one in sheet.page.context["played"]] == ["Event 1"]
    form = DeskForm(desk, link(sheet, act))
    assert (form.form.subject, link(form, "Go back")) == (world.player("a"), sheet.url)
    assert act not in opened(world.client(world.join("auditor@example.org", role="auditor"))).buttons


def test_an_act_comes_back_to_the_query_and_to_no_other_site(world, desk):
    write(world.player("a"), kind="duplicate", other=str(world.player("c").pk))
    sheet = opened(desk)
    done = press(opened(desk), "Link them").send(confirm="")
    assert (world.player("a"), done.page.request["PATH_INFO"]) == (world.player("c"), sheet.url)
    done = DeskForm(desk, f"{sheet.url}close/?then=//example.org/admin/").send()
    assert done.page.redirect_chain == [(sheet.url, 302)]


def test_a_query_without_a_player_shows_whom_it_may_be_about(world, desk):
    write(about="last")
    sheet = opened(desk)
    assert "has not earned points" in sheet.page.text
    assert [one.appearance.place for one in sheet.page.context["played"]] == [4]
    write(about="Name b")
    press(opened(desk), "It is this player")
    assert Request.objects.latest("pk").player == world.player("b")


def test_a_reply_is_mailed_once_and_quotes_nothing(world, desk):
    write(world.player("a"))
    sheet = press(opened(desk), "Send the reply", reason="They're <posted> now").again()
    mail = Mail.objects.get(recipients=["visitor@example.org"])
    assert "They're <posted> now" in mail.body
    assert LETTER["text"] not in mail.body
    assert "They're <posted> now" in unescape(sheet.page.text)
    assert Request.objects.get().status == "answered"


def test_erasure_and_export_cover_queries(world, desk, settings, django_capture_on_commit_callbacks):
    kept, absorbed = world.player("a"), world.player("b")
    write(absorbed)
    linking.link_players(world.secretary, kept, other=absorbed, reason="One person")
    inbox.answer_query(world.secretary, Request.objects.get(), reason="Dear Vi")
    world.run_jobs()
    inbox.answer_query(world.secretary, Request.objects.get(), reason="Dear Vi, again")
    write(world.player("c"), text="I beat Name a", name="Other", email="other@example.org")
    [exported] = export_player(world.secretary, kept, reason="Asked")["requests"]
    assert (exported["text"], exported["replies"][0]["text"]) == (LETTER["text"], "Dear Vi")

    with django_capture_on_commit_callbacks() as after:
        erase_player(world.secretary, kept, reason="Asked")
    for callback in after:
        callback()
    world.run_jobs()
    held = serializers.serialize("json", [row for model in (Request, Mail, Action, Job) for row in model.objects.all()])
    held += "".join(path.read_text() for path in settings.MAIL_FOLDER.iterdir())
    assert [text for text in ("Dear Vi", "Vi Sitor", "visitor@", LETTER["text"], "Name a") if text in held] == []
    assert Request.objects.get(erased=False).text == "I beat [erased]"
    assert not Job.objects.exclude(status="done").filter(kind="mail")
