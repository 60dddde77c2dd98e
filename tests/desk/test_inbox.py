"""The inbox: its order, the way to the next item, approving from it, and a ring as one case."""

from django.db import connection
from django.test.utils import CaptureQueriesContext
from lxml import html

from registry.core import clock
from registry.desk import inbox
from registry.models import Action, Event, Sign, Submission
from tests.support.desk import DeskForm
from tests.support.world import DAY, HOUR, NOW, table
from titles.farming import signs
from titles.inbox.services import send_query
from titles.results.approving import approve_notification


def lines(desk):
    return [(item.waited, str(line.text)) for item, line in desk.get("/admin/").context["inbox"]]


def first(desk):
    return desk.get(desk.get("/admin/").context["inbox_start"], follow=True)


def press(desk, page, label, **typed):
    form = html.fromstring(page.text).xpath(f"//form[.//button[starts-with(., '{label}')]]")[0]
    sent = {}
    for name, value in form.form_values():
        sent.setdefault(name, []).append(value)
    return desk.post(form.action or page.wsgi_request.get_full_path(), sent | typed, follow=True)


def follow(desk, page, label):
    return desk.get(html.fromstring(page.text).xpath(f"//a[. = '{label}']/@href")[0], follow=True)


def told(page):
    return [note.text_content() for note in html.fromstring(page.text).xpath("//*[@role='status']")]


def three_events(world):
    return [world.notify(f"2026-05-{on}", approved=False, name=name) for on, name in ((29, "A"), (30, "B"), (31, "C"))]


def query(number=0):
    return send_query(str(number), kind="other", email="visitor@example.org")


def test_it_lists_the_oldest_first_by_each_persons_powers(world):
    with clock.pretend(NOW - 3 * HOUR):
        asked = f"{query()}: Something else"
    world.send(world.notify(name="Sent"), at=NOW - DAY)
    world.notify(approved=False, table=[40], name="Special")
    usual = [("1 day", "Sent, version 1"), ("3 hours", asked)]
    assert lines(world.client(world.secretary)) == [("6 days", "Special"), *usual]
    assert lines(world.client(world.join("a@example.org", role="assistant"))) == usual
    assert lines(world.client(world.join("w@example.org", role="wizard"))) == []


def test_its_queries_do_not_grow_and_its_pages_lose_nothing(world, monkeypatch):
    desk, counts = world.client(world.secretary), []
    for numbers in (range(2), range(2, 6)):
        for n in numbers:
            world.send(world.notify(approved=False), table(f"a{n} b{n}", f"c{n} d{n}")), query(n)
        desk.get("/admin/")
        with CaptureQueriesContext(connection) as queries:
            everything = lines(desk)
        counts.append(len(queries))
    assert (counts[0], len(everything)) == (counts[1], 18)
    monkeypatch.setattr(inbox, "_ON_A_PAGE", 10)
    assert [str(line.text) for _, line in desk.get("/admin/?page=2").context["inbox"]] == [
        t for _, t in everything[10:]
    ]


def test_a_decision_opens_the_next_and_an_item_can_be_skipped(world):
    _, _, c = three_events(world)
    desk = world.client(world.secretary)
    page = press(desk, first(desk), "Approve the event")
    assert (page.context["title"], told(page)) == ("B", ["A: The event is approved."])
    page = follow(desk, follow(desk, page, "Skip to the next"), "Decline the event")
    assert follow(desk, page, "Go back").context["subject"] == c
    page = press(desk, page, "Decline", reason="Too short")
    assert told(page) == ["C: The event is declined.", "That was the end of the inbox. Still waiting: 1."]
    assert [text for _, text in lines(desk)] == ["B"]


def test_a_stale_page_or_a_second_click_decides_no_other_item(world):
    _, b, c = three_events(world)
    desk = world.client(world.secretary)
    of_a = first(desk)
    press(desk, of_a, "Approve the event")
    of_b = press(desk, of_a, "Approve the event")
    assert told(of_b) == ["A: That is done. It was sent twice, and carried out once."]
    approve_notification(world.secretary, b)
    refused = press(desk, of_b, "Approve the event")
    assert "note-error" in refused.text
    assert list(Event.objects.to_approve()) == [c] == [follow(desk, refused, "Go back").context["subject"]]


def test_an_act_from_elsewhere_returns_to_its_record(world):
    a, *_ = three_events(world)
    assert (
        DeskForm(world.client(world.secretary), f"/admin/registry/event/{a.pk}/approve/").send().page.context["subject"]
        == a
    )


def test_a_query_stays_until_it_is_answered(world):
    world.post()
    asked, other, desk = query(), query(1), world.client(world.secretary)
    page = press(desk, follow(desk, first(desk), "Say which player it is about"), "Save", other="ONE:a")
    assert page.context["subject"] == asked
    assert press(desk, page, "Send the reply", reason="Thank you").context["subject"] == other


def test_routine_results_and_events_are_approved_together(world):
    plain = world.send(world.notify(approved=False))
    late = world.send(world.notify("2026-04-01"), table("i j", "k l", "m n", "o p"))
    event, special = world.notify("2026-06-03", approved=False), world.notify(approved=False, table=[40])
    desk = world.client(world.secretary)
    preview = press(desk, desk.get("/admin/"), "Approve the ticked")
    Event.objects.filter(pk=event.pk).update(boards=20)
    again = press(desk, preview, "Approve and post 2", confirm="")
    assert "has changed since" in told(again)[0]
    assert not Submission.objects.posted()
    page = press(desk, again, "Approve and post 2", confirm="")
    assert (told(page), page.context["subject"]) == (["Results approved and posted: 1. Events approved: 1."], special)
    assert [list(found) for found in (Submission.objects.posted(), Event.objects.to_approve())] == [[plain], [special]]
    page = press(desk, follow(desk, page, "Skip to the next"), "Approve and post", reason="The post was slow")
    assert told(page)[0] == f"{late}: The result is approved, and its points are posted."


def test_a_ring_is_one_case(world):
    signs.set_figures(world.secretary, circle_events=2, reason="Fewer")
    world.post("2026-05-20"), world.post("2026-05-21"), world.give("rich", 500)
    signs.look_for_signs()
    desk, listed, still_open = world.client(world.secretary), "/admin/registry/sign/", Sign.objects.filter(open=True)
    assert sorted(text for _, text in lines(desk)) == ["A closed circle: 8 accounts", "Many points very soon: ONE:rich"]
    cases = [sign.pk for sign in desk.get(listed).context["cl"].result_list]
    assert (len(cases), still_open.count()) == (2, 9)
    member = Sign.objects.filter(kind="closed-circle").last()
    DeskForm(desk, f"{listed}{member.pk}/dismiss/").send()
    assert (still_open.count(), Action.objects.filter(verb="signs.dismissed").count()) == (1, 1)
    assert len(desk.get(f"{listed}{cases[0]}/").context["log"]) == 1
    DeskForm(desk, f"{listed}{member.pk}/reopen/").send()
    stale = DeskForm(desk, f"{listed}{member.pk}/dismiss/")
    Sign.objects.filter(pk=cases[0]).update(events=[0])
    assert stale.send().errors == ["The evidence has changed since this page was shown. Please look again."]
    for action, left in (("dismiss_selected", 0), ("reopen_selected", 9)):
        desk.post(listed, {"action": action, "_selected_action": [*cases, member.pk]})
        assert still_open.count() == left


def test_a_routine_act_needs_no_reason_but_a_grant_does(world):
    world.post()
    desk, url = world.client(world.secretary), f"/admin/registry/player/{world.player('a').pk}/"
    DeskForm(desk, f"{url}hide/").send()
    assert (world.player("a").hidden, Action.objects.last().why) == (True, "No reason was given.")
    assert DeskForm(desk, f"{url}grant/").send().errors == ["This field is required."]
