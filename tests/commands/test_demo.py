import lxml.html
import pytest

from registry.core.refusal import Refusal
from registry.models import Organiser, Player, PlayerSignIn, Request, Submission
from registry.models.requests import VISITORS_KINDS
from tests.support.players import client_of
from titles.models import Standing, YearStart
from wbfpoints.demo.build import ensure_demo
from wbfpoints.demo.player import how_to_be_the_player
from wbfpoints.verification import verify

pytestmark = [pytest.mark.slow, pytest.mark.sqlite_is_enough]


def hundredths(shown):
    return int(shown.replace("−", "-").replace(",", "").replace(".", ""))


def test_the_demo_fills_every_title_and_queue_and_its_statements_add_up(db, client, django_user_model):
    logins = ensure_demo(lambda message: None)
    assert (Organiser.objects.count(), len(logins)) == (3, 7)
    assert set(Standing.objects.values_list("title", flat=True)) == {0, 1, 2, 3}
    assert YearStart.objects.exclude(applied_at=None).count() >= 3
    assert list(verify()) == []
    assert "This is a demo" in client.get("/titles/").text
    assert set(Request.objects.filter(organiser=None).values_list("kind", flat=True)) == set(VISITORS_KINDS)
    entered = Submission.objects.get(event__name="Postbag Pairs")
    assert entered.entered.at > entered.event.deadline > entered.sent_at

    in_parts = Submission.objects.posted().exclude(made_of=None).order_by("pk")
    plans = [(one.plan.written, len(one.plan.order), one.version) for one in in_parts]
    assert plans == [("stages", 4, 1), ("sessions", 2, 2), ("best:5", 10, 1)]
    assert [step.place for step in in_parts[0].placings[0].entrant.way] == [4, 1, 1]
    assert in_parts[2].event.parts.exclude(result=None).count() == 3

    assert "There is a later edition" in client.get("/editions/1/").text
    assert b",DEMO-" in client.get("/editions/2.csv?country=POL").getvalue()
    changes = client.get("/editions/2/changes/").context["sections"]
    assert [move for move, *_ in changes] == ["new", "promoted", "gone"]

    assert "Nobody is at this level" not in client.get("/wizard/levels/").text

    _, email, password = logins[0]
    user = django_user_model.objects.get(email=email)
    assert user.check_password(password)
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    queues = client.get("/admin/").context["queues"]
    assert len(queues) >= 5
    assert {"Event", "Series", "Result", "Overdue result", "Query or request", "Who is who"} <= {q.kind for q in queues}

    waiting = Submission.objects.waiting().get(event__name="Appeals Pairs")
    page = client.get(f"/admin/registry/event/{waiting.event_id}/").context
    assert {(one.decision.by_secretary, one.in_use) for one in page["decisions"]} >= {
        (True, True),
        (True, False),
        (False, True),
    }
    assert [ban.lifted_at is None for ban in page["bans"]] == [True, False]
    assert len(client.get(f"/organiser/results/{waiting.pk}/").context["carried"]) == 2
    assert Player.objects.filter(hidden=True, standing=None).exists()

    report = client.get("/admin/titles/report/").context["report"]
    assert len({line.before.percent for line in report.on_time}) == 3
    _, _, before = report.titles[0]
    assert before.won > 0
    assert before.lost > 0
    assert len([line for line in report.zones if line.now.points]) >= 6

    own = client_of(sign_in := PlayerSignIn.objects.get())
    for line in how_to_be_the_player()[2:]:
        own.post(line.split()[-1])
    one, other = sign_in.players()
    assert (one.has_title, other.has_title, len(how_to_be_the_player())) == (False, False, 1)
    own.post(f"/me/players/{one.pk}/link/{other.pk}/")
    assert sign_in.players().get().standing.held.name == "WOTP"
    assert "Provisional" in own.get("/me/").text

    for player in Player.objects.filter(standing__isnull=False):
        page, balance = lxml.html.fromstring(client.get(player.get_absolute_url()).text), 0
        for year in reversed(page.find_class("statement")):
            opening, *lines, closing = (
                hundredths(row.find_class("number")[0].text) for row in year.findall("tbody/tr")
            )
            assert (opening, opening + sum(lines)) == (balance, closing)
            balance = closing
        assert balance == player.standing.balance == hundredths(page.find_class("figures")[0].findtext(".//strong"))


def test_the_demo_never_goes_into_real_data(world):
    with pytest.raises(Refusal, match="holds real data"):
        ensure_demo(lambda message: None)
