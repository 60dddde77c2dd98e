"""What holds for every act of the bridge desk. A new act fails here until it is in `FORMS` or `OTHER_FORMS`."""

import pytest
from django import forms
from django.contrib import admin
from django.core.files.uploadedfile import SimpleUploadedFile

from registry.core import clock
from registry.events import descriptions, series, tables
from registry.events import services as events
from registry.intake.checklist import reassess
from registry.intake.upload import examine
from registry.mail.summaries import tell_organisers
from registry.models import Action, Ban, Event, Load, Mail, Organiser, Question, Request, Series, Sign, Submission
from registry.organisers import applications, tokens
from registry.web.fields import Readers
from tests.desk.test_forms import FORMS, keys  # noqa: F401
from tests.support.desk import DeskForm
from tests.support.players import sign_in_for
from tests.support.world import HOUR, NOW, day, rolled_back, table
from titles.farming import signs, withdrawals
from titles.inbox import services as inbox
from titles.models import PrivateWbfNumber
from titles.players import bans, linking
from titles.players import services as players
from titles.players.sharing import share_ids
from titles.results import corrections
from titles.results import submitting as results

pytestmark = [pytest.mark.slow, pytest.mark.postgresql_is_enough]

NEW = {"code": "NEW", "name": "New", "time_zone": "UTC"}
OTHER_FORMS = {
    "event/{notified}/approve": {},
    "event/{notified}/decline": {},
    "event/{coming}/cancel": {},
    "event/{special}/remove-description": {},
    "series/{special_series}/remove-description": {},
    "event/{declined}/reopen": {},
    "event/{refused}/approve-table": {},
    "event/{special}/withdraw-table": {},
    "event/{special}/choose-table": {"table": "{named}"},
    "series/{special_series}/choose-table": {"table": "{named}"},
    "namedtable/add": {"name": "New", "places": "30 20", "smallest_field": 4},
    "namedtable/add-wbf": {},
    "namedtable/{named}/allow": {"organiser": "{two}"},
    "namedtable/{named}/disallow": {"organiser": "{one}"},
    "namedtable/{named}/edit": {"smallest_field": 8},
    "namedtable/{named}/retire": {},
    "namedtable/{retired}/bring-back": {},
    "event/{ruled}/lift": {"decision": "{decision}"},
    "player/{banned}/lift-ban": {"ban": "{ban}"},
    "series/{declined_series}/reopen": {},
    "series/{refused_series}/approve-table": {},
    "series/{special_series}/withdraw-table": {},
    "submission/{waiting}/return": {},
    "submission/{waiting}/reject": {},
    "submission/{returned}/reopen": {},
    "submission/{asking}/answer": {"answers": "{answering}"},
    "submission/{doubtful}/settle": {"answers": "{settling}"},
    "submission/{posted}/withdraw": {},
    "event/{entered_event}/arrival": {"arrived_at": "2026-05-01T10:00"},
    "submission/{entered}/arrival": {"arrived_at": "2026-05-31T10:00"},
    "organiser/{two}/correct-suspension": {"first_day": "2025-02-01"},
    "organiser/{two}/take-back-suspension": {},
    "organiser/sanction": NEW,
    "organiser/{one}/invite": {"email": "other@example.org"},
    "application/{application}/approve": NEW,
    "application/{application}/close": {},
    "person/{auditor}/reset-codes": {},
    "person/{auditor}/remove": {},
    "token/{token}/revoke": {},
    "request/{query}/reply": {},
    "request/{query}/player": {"other": "ONE:d"},
    "request/{query}/close": {},
    "request/{query}/spam": {},
    "request/{answered_query}/bounced": {},
    "request/reply-selected": {"queries": "{query}"},
    "request/{closed_query}/reopen": {},
    "request/{query}/erase": {},
    "installation/1/contact": {},
    "question/{question}/answer": {"same": "no"},
    "player/{player}/link": {"other": "ONE:e"},
    "player/{player}/tell-apart": {"other": "ONE:e"},
    "player/{linked}/unlink": {"other": "{absorbed}"},
    "player/{player}/adjust": {"amount": "5", "account": "{account}"},
    "player/{player}/grant": {"title": 3},
    "player/{player}/died": {"day": "2026-05-31"},
    "player/{deceased}/not-dead": {},
    "organiser/{one}/withdraw-span": {"first_day": "2026-05-30", "last_day": "2026-05-30"},
    "withdrawal/{withdrawal}/undo": {},
    "load/{load}/undo": {},
    "request/{request}/grant": {},
    "request/{request}/decline": {},
    "organiser/{one}/roster": {"file": b"id,name\ne,Ed Ek\n"},
    "organiser/{one}/share-ids": {"platform": "BBO"},
    "organiser/{sharing}/stop-sharing": {},
    "sign/figures": {},
    "sign/{sign}/dismiss": {},
    "sign/{dismissed}/reopen": {},
    "player/publish-numbers": {},
    "player/{player}/hide": {},
    "player/{hidden}/show": {},
    "player/{hidden}/take-back-claim": {},
    "player/{player}/export": {},
    "player/{player}/erase": {},
    "player/take-over": {"cut_off": "2020-01-01", "organiser": "{one}", "file": b"id,balance\nnew,5\n"},
    "nameandlogo/1/edit": {"issuer": "Made-up League"},
    "installation/1/verify": {},
    "installation/1/codes": {},
    "installation/1/wizard": {"shown": "on"},
}
ACTS = {path: typed for path, typed, _ in FORMS if path.startswith(("/admin/registry/", "/admin/titles/"))}
ACTS |= {f"/admin/registry/{path}/": typed for path, typed in OTHER_FORMS.items()}
ACTS |= {"/admin/titles/yearstart/known/": {"days": ["2024-10-21"]}}
ACTS |= {"/admin/titles/yearstart/{year}/move/": {"day": "2025-08-21"}}
ACTS |= {"/admin/titles/edition/publish/": {}}
ACTS |= {"/admin/titles/nation/move/": {"nation": "POL", "zone": "2"}}
WITHOUT_TEXT = {"/admin/registry/job/retry/", "/admin/registry/mail/resend/", "/admin/registry/installation/backup/"}
WITHOUT_TEXT |= {f"/admin/registry/installation/{slug}/" for slug in ("daily", "erasures", "back-up")}
WITHOUT_TEXT |= {"/admin/registry/installation/accept/"}  # tests/backup/test_daily.py sends its reason
WITHOUT_TEXT |= {"/admin/registry/player/compare/"}
WITHOUT_TEXT |= {"/admin/registry/submission/approve-selected/"}  # no form comes before its preview
WITHOUT_TEXT |= {"/admin/registry/mail/test/"}
WITHOUT_TEXT |= {f"/admin/registry/load/{slug}/" for slug in ("start", "answer", "take-back", "confirm", "check")}
WITHOUT_TEXT |= {"/admin/registry/load/discard/"}


def every_act():
    for model, page in admin.site._registry.items():
        for act in (*page.acts, *page.list_acts):
            yield f"/admin/{model._meta.app_label}/{model._meta.model_name}/{act.slug}/", act


def test_every_act_is_tried_and_every_text_says_who_reads_it():
    tried = {"/".join(part for part in path.split("/") if part[:1] not in ("{", "1")) for path in ACTS}
    assert {path for path, _ in every_act() if "/wizard/" not in path[:14]} - tried == WITHOUT_TEXT
    for path, act in every_act():
        for name, field in act.form.base_fields.items():
            if name in ("reason", "message", "note") or (
                isinstance(field.widget, forms.Textarea) and name != "players"
            ):
                assert str(field.readers.value) in str(field.help_text), (path, name)


@pytest.fixture
def rows(world, keys):  # noqa: F811
    secretary, rows = world.secretary, {"notified": world.notify(approved=False), "special": world.notify(table=[40])}
    events.decline_event(secretary, rows.setdefault("declined", world.notify(approved=False)), reason="No")
    rows["named"], rows["retired"] = world.named_table(), world.named_table("Old")
    tables.retire_table(secretary, rows["retired"], reason="Replaced")
    rows["refused"] = world.notify(approved=False, table=[40])
    events.approve_event(secretary, rows["refused"], standard_table=True, reason="Too much")
    for name in ("declined_series", "refused_series", "special_series"):
        rows[name] = world.series(name=name, special_table=[4000], weekdays=[2], approved=name == "special_series")
    for name in ("special", "special_series"):
        descriptions.describe(world.sender, rows[name], description="All welcome", entry_url="https://example.org/")
    series.decline_series(secretary, rows["declined_series"], reason="No")
    series.approve_series(secretary, rows["refused_series"], standard_table=True, reason="Too much")
    rows["waiting"], rows["returned"] = (world.send(world.notify(), table(f"p{n} q", "r s")) for n in (1, 2))
    results.return_result(secretary, rows["returned"], reason="Row 2")
    world.post("2026-05-01", ("k l", "m ~Name_e", "t u", "v w"))
    rows |= {"linked": world.player("k"), "absorbed": world.player("l"), "hidden": world.player("m")}
    linking.link_players(secretary, rows["linked"], other=rows["absorbed"], reason="One person")
    PrivateWbfNumber.objects.create(player=rows["hidden"])
    players.set_hidden(secretary, rows["hidden"], hidden=True, reason="Asked")
    sign_in_for(rows["hidden"].accounts.get(), email="holder@example.org")
    players.record_death(secretary, rows.setdefault("deceased", world.player("d")), day=NOW.date(), reason="Told")
    world.give("quick1", 500, "2026-04-01"), world.give("quick2", 500, "2026-04-02"), world.give("x", 5, "2026-03-01")
    span = {"first_day": day("2026-03-01"), "last_day": day("2026-03-01")}
    rows["withdrawal"] = withdrawals.withdraw_span(secretary, world.organiser, **span, reason="Farmed")
    rows["load"] = Load.objects.create(code="ONE", created_at=NOW)
    rows["load"].submissions.add(world.post("2026-01-10", ("l1 l2", "l3 l4", "l5 l6")))
    signs.look_for_signs()
    rows["sign"], rows["dismissed"] = Sign.objects.all()
    signs.dismiss_sign(secretary, rows["dismissed"], reason="A champion")
    rows["request"] = world.ask("hide", "e")
    tokens.create_token(world.sender, world.sender.user.person, name="Server")
    rows |= {"token": world.sender.user.person.tokens.get(), "question": Question.objects.get()}
    rows["sharing"] = world.sanction("THREE")
    share_ids(secretary, rows["sharing"], platform="BBO", others=[world.sanction("FOUR")], reason="Clubs on BBO")
    rows |= {"account": world.player("c").accounts.get()}
    for name in ("query", "closed_query", "answered_query"):
        rows[name] = inbox.send_query(name, kind="other", email="visitor@example.org")
    inbox.close_query(secretary, rows["closed_query"])
    inbox.answer_query(secretary, rows["answered_query"], reason="Done")
    Mail.objects.filter(pk=rows["answered_query"].reply_id).update(sent_at=NOW)
    ruled = world.post("2026-02-01", ("r1 r2", "r3 r4", "r5 r6"))
    corrections.disqualify_entrant(secretary, ruled, entrant=0, reason="Ruled")
    rows |= {
        "ruled": ruled.event,
        "decision": ruled.event.decisions.get(verb="disqualify"),
        "banned": world.player("r3"),
    }
    bans.ban_player(secretary, rows["banned"], first_day=day("2026-02-01"), last_day=day("2026-02-01"), reason="Ruled")
    rows["ban"] = Ban.objects.get()
    rows["application"] = applications.apply_for_sanction(name="New", time_zone="UTC", email="new@example.org")
    with clock.pretend(NOW + HOUR):
        tell_organisers()
    times = {"starts_at": NOW - 50 * HOUR, "ends_at": NOW - 48 * HOUR, "arrived_at": NOW - 99 * HOUR}
    rows["entered_event"] = events.notify_event(
        secretary, world.organiser, name="Post", kind="pairs", boards=18, **times
    )
    upload = examine(world.organiser, "post.csv", table("m1 m2", "m3 m4"), rows["entered_event"], arrived_at=NOW)
    rows["entered"] = results.submit_result(secretary, upload).submission
    rows["doubtful"], settling = world.post_with_a_doubt()
    rows["asking"] = world.send(world.notify(boards=12), table("u1 u2", "u3 u4", boards=18))
    answers = {"settling": settling, "answering": f"{reassess(rows['asking']).questions[0].key} 12"}
    return keys | answers | {name: row.pk for name, row in rows.items()}


def outside(world):
    """All that those outside the office are given: mail, and the reasons that their pages and the API show."""
    with clock.pretend(NOW + HOUR):
        tell_organisers()
    reasons = [text for model in (Event, Series, Submission) for text in model.objects.values_list("reason", flat=True)]
    reasons += Request.objects.values_list("answer", flat=True)
    return " ".join([*reasons, *(f"{mail.subject} {mail.body}" for mail in Mail.objects.all())])


def test_each_text_reaches_its_readers_and_nobody_else(world, rows):
    desk = world.client(world.secretary)
    world.join("two@example.org", Organiser.objects.get(code="TWO"))
    for pattern, typed in ACTS.items():
        sheet = DeskForm(desk, pattern.format(**rows))
        texts = {name: field.readers for name, field in sheet.form.fields.items() if hasattr(field, "readers")}
        given = {name: value.format(**rows) if isinstance(value, str) else value for name, value in typed.items()}
        given |= {"file": SimpleUploadedFile("old.csv", typed["file"])} if "file" in typed else {}
        with rolled_back():
            before = Action.objects.latest("pk").pk
            sheet.carry_out(**given, **{name: f"<{name} for {readers.name}>" for name, readers in texts.items()})
            logged = Action.objects.filter(pk__gt=before)
            assert logged, (pattern, sheet.errors)
            told = outside(world)
            for name, readers in texts.items():
                text = f"<{name} for {readers.name}>"
                assert (text in told) == (
                    readers in (Readers.ORGANISER, Readers.APPLICANT, Readers.SENDER, Readers.HOLDER)
                ), (
                    pattern,
                    name,
                )
                assert any(text in (action.why, action.message) for action in logged), (pattern, name)


@pytest.mark.sqlite_is_enough
def test_no_private_text_is_on_any_page_of_the_organiser_the_api_or_the_public(world, rows):
    desk = world.client(world.secretary)
    paths = (
        "event/{notified}/approve",
        "series/{series}/approve",
        "player/{player}/disqualify",
        "player/{player}/adjust",
    )
    for pattern in (*(f"/admin/registry/{path}/" for path in paths), "/admin/registry/organiser/{one}/suspend/"):
        if "suspend" in pattern:
            DeskForm(desk, f"/admin/registry/submission/{rows['waiting']}/").send("approve/", note="tip-off")
        given = {name: str(value).format(**rows) for name, value in ACTS[pattern].items()}
        DeskForm(desk, pattern.format(**rows)).carry_out(**given, reason="tip-off")
    assert Action.objects.filter(why="tip-off").count() >= 6
    pages = ["/organiser/", "/organiser/events/", f"/organiser/series/{rows['series']}/", "/api/v1/events", "/"]
    pages += [f"/api/v1/series/{rows['series']}", f"/players/{rows['player']}/", "/organisers/"]
    for model, folder in ((Event.objects.filter(series=None), "events"), (Submission.objects, "results")):
        pages += [
            path for row in model.all() for path in (f"/organiser/{folder}/{row.pk}/", f"/api/v1/{folder}/{row.pk}")
        ]
    pages += [f"/events/{result.event_id}/" for result in Submission.objects.posted()]
    client = world.api_client(world.sender)
    answers = {path: client.get(path) for path in pages}
    assert [path for path, page in answers.items() if page.status_code != 200 or "tip-off" in page.text] == []


@pytest.mark.sqlite_is_enough
def test_a_form_that_is_refused_shows_all_that_was_typed(world, rows, monkeypatch):
    desk = world.client(world.secretary)
    monkeypatch.setattr("registry.web.submitting.cache.add", lambda *args: False)
    for pattern, typed in ACTS.items():
        if "file" not in typed and "/export" not in pattern:
            sheet = DeskForm(desk, pattern.format(**rows))
            given = {name: value.format(**rows) if isinstance(value, str) else value for name, value in typed.items()}
            given |= {name: f"My {name}" for name, field in sheet.form.fields.items() if hasattr(field, "readers")}
            before = Action.objects.count()
            sheet.carry_out(**given)
            assert (Action.objects.count(), "nothing was done" in sheet.page.text) == (before, True), pattern
            assert all(f"My {name}</textarea>" in sheet.page.text for name in given if given[name] == f"My {name}")
