"""Here a batch is two results, so three are long work."""

import datetime as dt
import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from registry.core import clock, jobs, originals, progress
from registry.models import Action, Job, Original, Player, Submission
from registry.signin import people
from tests.support.desk import DeskForm
from tests.support.wizard import games_table
from tests.support.world import DAY, HOUR, NOW, table
from titles.ledger import amendments
from titles.models import YearStart
from titles.privacy.erasure import erase_player
from titles.results import submitting as results
from wbfpoints.verification import verify

pytestmark = pytest.mark.slow

SPAN = {"first_day": "2026-05-01", "last_day": "2026-05-31", "reason": "Cheated"}


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr("titles.ledger.amendments.RESULTS_AT_ONCE", 2)
    monkeypatch.setattr("registry.desk.two_steps._LARGE_FILE_BYTES", 2)
    monkeypatch.setattr("titles.standings.long_work.RESULTS_IN_A_REQUEST", 2)
    monkeypatch.setattr("titles.standings.long_work.ACCOUNTS_IN_A_REQUEST", 2)
    monkeypatch.setattr("titles.standings.histories.PLAYERS_AT_ONCE", 2)


class Followed(DeskForm):
    """As a browser, it stays at the address that it was led to, and sends a form where that says."""

    def send(self, **typed):
        self.url = self.tree.xpath("//*[@id='content']//form")[0].get("action") or self.at
        return super().send(**typed)

    @property
    def at(self):
        return self.page.request["PATH_INFO"]

    @property
    def text(self):
        return " ".join(self.tree.xpath("//body")[0].text_content().split())

    @property
    def waits(self):
        return bool(self.tree.xpath("//meta[@http-equiv='refresh']") and self.tree.xpath("//progress"))

    def reload(self):
        self.page = self.client.get(self.at, follow=True)
        return self

    def after_the_job(self):
        assert self.waits
        jobs.run(latest_job().pk)
        return self.reload()


def latest_job():
    return Job.objects.filter(kind="long-act").latest("pk")


def banned():
    return Action.objects.filter(verb="player.disqualified").count()


def act_on(world, who, slug, actor=None):
    return Followed(world.client(actor or world.secretary), f"/admin/registry/player/{world.player(who).pk}/{slug}/")


@pytest.fixture
def played(world):
    for number in (1, 2, 3):
        world.post(f"2026-05-2{number}", ("a b", f"c d{number}", "e f", "g h"))
    return world.balances()


@pytest.fixture
def previewed(world, played):
    return act_on(world, "a", "disqualify").send(**SPAN).after_the_job()


def test_a_small_change_is_made_at_once(world, played):
    sheet = act_on(world, "a", "disqualify").carry_out(**SPAN | {"first_day": "2026-05-22"})
    assert "Events corrected: 2." in sheet.text
    assert not Job.objects.filter(kind="long-act").exists()


def test_a_large_one_is_previewed_and_then_made_by_jobs(world, played, previewed):
    assert "Posted results that it corrects: 3." in previewed.text
    assert "Name a" in previewed.reload().text
    assert previewed.send(confirm="").reload().waits
    assert world.balances() == played
    assert "is under way" in previewed.client.get("/admin/").text
    assert "Events corrected: 3." in previewed.after_the_job().text
    assert "a" in played.keys() - {who for who, points in world.balances().items() if points}
    assert latest_job().outcome == "Carried out."
    assert "is under way" not in previewed.client.get("/admin/").text
    assert list(verify()) == []


def test_a_second_click_joins_the_first_before_its_job_and_is_told_after(previewed):
    first = previewed.send(confirm="").at
    assert previewed.again().at == first
    previewed.after_the_job()
    assert "It was sent twice, and carried out once." in previewed.again().text
    assert (banned(), Job.objects.filter(kind="long-act").count()) == (1, 2)


def test_the_page_shows_how_far_the_job_is_and_writes_nothing(previewed, monkeypatch):
    previewed.send(confirm="")
    name = latest_job().pk
    with progress.reported(name), CaptureQueriesContext(connection) as queries:
        for _ in progress.through([1, 2], "Correcting"):
            shown = previewed.reload().tree.xpath("//progress/@value")
    assert shown == ["50"]
    assert {query["sql"].split()[0] for query in queries} == {"SELECT"}
    steps, post = [], amendments.post_results
    monkeypatch.setattr(amendments, "post_results", lambda *given: steps.append(progress.latest(name)) or post(*given))
    previewed.after_the_job()
    assert steps == [("Correcting the results", 0), ("Correcting the results", 50)]
    assert progress.latest(name) is None


def test_a_worker_that_dies_half_way_leaves_nothing_and_the_next_does_it_once(world, played, previewed, monkeypatch):
    previewed.send(confirm="")
    posted, post = [], amendments.post_results

    def dying(*given):
        if posted:
            raise SystemExit
        posted.append(post(*given))
        return posted[0]

    with monkeypatch.context() as patch:
        patch.setattr(amendments, "post_results", dying)
        with pytest.raises(SystemExit):
            jobs.run(latest_job().pk)
    assert (world.balances(), banned()) == (played, 0)
    assert "it begins again after" in previewed.reload().text
    with clock.pretend(NOW + HOUR):
        assert "Events corrected: 3." in previewed.after_the_job().text
        jobs.run(latest_job().pk)
    assert (banned(), latest_job().outcome) == (1, "Carried out.")


def test_confirm_refuses_a_result_that_was_not_shown_and_says_so_at_home(world, previewed):
    previewed.send(confirm="")
    world.post("2026-05-24", ("a b", "x y", "e f", "g h"))
    text = previewed.after_the_job().text
    assert "This was not carried out, and nothing was changed." in text
    assert "The results that it corrects, or their warnings, have changed" in text
    assert banned() == 0
    assert "was not carried out" in previewed.client.get("/admin/").text
    assert "Events corrected: 4." in previewed.send(confirm="").after_the_job().text
    assert "was not carried out" not in previewed.client.get("/admin/").text


def test_it_can_be_called_off_until_it_is_made(previewed):
    assert "Nothing was changed. It was called off." in previewed.send(confirm="").send().text
    jobs.run(latest_job().pk)
    assert (banned(), latest_job().outcome) == (0, "Nothing was changed. It was called off.")


def test_a_null_character_is_not_stored(previewed):
    previewed.send(confirm="", keep="a\0b")
    assert latest_job().private["data"]["keep"] == ["ab"]


def test_calling_it_off_too_late_says_so(previewed):
    previewed.send(confirm="")
    jobs.run(latest_job().pk)
    assert "It was too late to call it off." in previewed.send().text
    assert "Events corrected: 3." in previewed.text


def test_a_job_that_keeps_failing_is_named(previewed, monkeypatch):
    previewed.send(confirm="")
    monkeypatch.setattr(amendments, "post_results", lambda *given: 1 / 0)
    for hours in range(5):
        with clock.pretend(NOW + hours * HOUR):
            previewed.after_the_job()
    assert "This could not be done, and nothing was changed." in previewed.text
    assert not previewed.waits


def test_only_those_who_may_act_see_it_or_have_it_done(world, played):
    assistant, auditor = (world.join(f"{role}@example.org", role=role) for role in ("assistant", "auditor"))
    sheet = act_on(world, "a", "disqualify", assistant).send(**SPAN).after_the_job().send(confirm="")
    wizard = world.join("wizard@example.org", role="wizard")
    assert {world.client(other).get(sheet.at).status_code for other in (auditor, wizard)} == {403}
    people.remove_person(world.secretary, assistant.user.person, reason="Left")
    jobs.run(latest_job().pk)
    assert "may no longer do it" in world.client(world.secretary).get(sheet.at).text
    assert banned() == 0


def test_many_approvals_are_all_made_or_none(world):
    sent = [world.send(world.notify(), table(f"a p{n}", "c d", "e f", "g h")) for n in range(4)]
    client, url = world.client(world.secretary), "/admin/registry/submission/"
    ticked = {"action": "approve_selected", "_selected_action": [one.pk for one in sent]}
    sheet = Followed(client, url, client.post(url, ticked, follow=True)).after_the_job()
    assert sheet.buttons == ["Approve and post 4"]
    sheet.send(confirm="")
    results.withdraw_result(world.sender, sent[3])
    assert "This approved none of them." in sheet.after_the_job().text
    assert not Submission.objects.posted().exists()
    assert "Results approved and posted: 3." in sheet.send(confirm="").after_the_job().text
    assert (Submission.objects.posted().count(), list(verify())) == (3, [])


def test_a_long_span_is_withdrawn_and_restored_by_jobs(world, played):
    desk = world.client(world.secretary)
    sheet = Followed(desk, f"/admin/registry/organiser/{world.organiser.pk}/withdraw-span/").send(**SPAN)
    assert "Results that it withdraws: 3." in sheet.after_the_job().text
    assert "The results are withdrawn." in sheet.send(confirm="").after_the_job().text
    assert not any(world.balances().values())
    sheet = Followed(desk, f"{sheet.at}undo/").send(reason="Cleared").after_the_job()
    assert "The withdrawal is undone." in sheet.send(confirm="").after_the_job().text
    assert (world.balances(), list(verify())) == (played, [])


def test_removing_a_year_start_replays_everyone_in_a_job_and_its_page_outlives_it(world, played):
    world.start_year("2026-05-25")
    url = f"/admin/titles/yearstart/{YearStart.objects.get().pk}/remove/"
    sheet = Followed(world.client(world.secretary), url).send(reason="Wrong").after_the_job()
    assert "The year start is removed." in sheet.send(confirm="").after_the_job().text
    assert world.balances() == played


def test_a_change_of_the_rules_shows_its_what_if_from_a_job(world, played):
    world.change_rules("2026-01-01", eighteen=False, rounding="up")
    sheet = Followed(world.client(world.secretary), "/admin/registry/rulechange/recalculate/")
    assert "Titles today" in sheet.send(first_day="2026-01-01", reason="New").after_the_job().text
    assert "Results whose awards changed: 3." in sheet.send(confirm="").after_the_job().text


BALANCES = b"organiser,id,name,balance\nONE,x,Name x,10\nONE,y,Name y,20\nONE,z,Name z,30\n"
FILES = {
    "registry/player/take-over": (BALANCES, {"cut_off": "2025-01-01"}, "Name z", "Opening balances taken over: 3."),
    "registry/organiser/{organiser}/roster": (b"id,name\na,Ann\nb,Bob\nc,Cy\n", {}, "Bob", "The roster is taken."),
    "wizard/game/upload": (games_table("ann bob cy", 2), {}, "New games: 2.", "Games recorded: 2."),
    "wizard/player/take-over": (b"player,mp\nann,5\nbob,7\ncy,9\n", {"cut_off": "2026-01"}, "bob", "balances: 3."),
}


@pytest.mark.parametrize("path", FILES)
def test_a_long_file_is_previewed_and_taken_by_jobs_without_being_sent_again(world, played, path):
    data, typed, shown, done = FILES[path]
    actor = world.join("wizard@example.org", role="wizard") if "wizard" in path else world.secretary
    sheet = Followed(world.client(actor), f"/admin/{path.format(organiser=world.organiser.pk)}/")
    logged = Action.objects.count()
    sheet.send(file=SimpleUploadedFile("long.csv", data), reason="Old records", **typed)
    assert shown in sheet.after_the_job().text
    assert Action.objects.count() == logged
    assert done in sheet.send(confirm="").after_the_job().text
    assert Action.objects.count() == logged + 1
    assert list(verify()) == []


def test_a_long_files_errors_come_back_from_its_job_and_a_take_over_is_undone_by_one(world):
    client, typed = world.client(world.secretary), {"cut_off": "2025-01-01", "reason": "Old records"}
    sheet = Followed(client, "/admin/registry/player/take-over/")
    sheet.send(file=SimpleUploadedFile("long.csv", BALANCES + b"ONE,x,Name x,5\n"), **typed)
    assert "x is also at row 2." in sheet.after_the_job().text
    sheet.send(file=SimpleUploadedFile("long.csv", BALANCES)).after_the_job().send(confirm="").after_the_job()
    assert world.balances() == {"x": 10, "y": 20, "z": 30}
    sheet = Followed(client, "/admin/registry/player/undo-take-over/").send(organiser=world.organiser.pk, **typed)
    assert "Opening balances undone: 3." in sheet.after_the_job().send(confirm="").after_the_job().text
    assert not any(world.balances().values())


def test_an_erasure_that_must_read_long_files_again_is_a_job(world, played, monkeypatch):
    monkeypatch.setattr("titles.privacy.files._BYTES_IN_A_REQUEST", 2)
    loaded = originals.store(io.BytesIO(table("x y", "v w")))
    Original.objects.filter(pk=loaded.pk).update(options={})
    number, sheet = world.player("a").pk, act_on(world, "a", "erase")
    assert "Original files that would be deleted: 3." in sheet.send(reason="Name a asked").after_the_job().text
    assert not Player.objects.get(pk=number).erased
    assert "The player is erased." in sheet.send(confirm="").after_the_job().text
    assert Player.objects.get(pk=number).erased
    assert Action.objects.get(verb="player.erased").details == {"files_deleted": 3}
    assert "Name a" not in str(list(Job.objects.values()))


def test_an_erasure_drops_kept_previews_and_forms_that_name_the_person(world, previewed):
    naming = act_on(world, "c", "disqualify").send(**SPAN).after_the_job().send(confirm="", reason="With Name b")
    other = act_on(world, "e", "disqualify").send(**SPAN).after_the_job().send(confirm="")
    assert "Name b" in jobs.with_private().get(status="done").private["answer"]["preview"]["html"]
    erase_player(world.secretary, world.player("b"), reason="Asked")
    assert list(jobs.with_private()) == [latest_job()]
    assert "Name b" not in str(list(Job.objects.values()))
    assert "This preview is no longer kept" in previewed.reload().text
    assert "This was not carried out. Nothing was changed. Someone was erased" in naming.reload().text
    assert "was not carried out" in naming.client.get("/admin/").text
    assert "Events corrected: 3." in other.after_the_job().text


def test_it_is_forgotten_after_a_day(previewed):
    with clock.pretend(NOW + DAY + dt.timedelta(minutes=1)):
        jobs.sweep()
    assert not jobs.with_private().exists()
    assert "This preview is no longer kept" in previewed.reload().text


def test_many_ids_are_shared_and_parted_by_a_job(world):
    two, three = world.sanction("TWO"), world.sanction("THREE")
    for organiser in (world.organiser, two, three):
        world.post(organiser=organiser)
    desk, path = world.client(world.secretary), f"/admin/registry/organiser/{world.organiser.pk}"
    for slug, typed, points in (
        ("share-ids", {"platform": "BBO", "others": [three.pk, two.pk]}, 45),
        ("stop-sharing", {}, 15),
    ):
        sheet = Followed(desk, f"{path}/{slug}/").send(reason="Ruled", **typed).after_the_job()
        assert world.standing("a") != (points, "")
        sheet.send(confirm="").after_the_job()
        assert world.standing("a") == (points, "")
    assert list(verify()) == []


def test_the_special_table_of_a_series_with_many_results_is_taken_back_by_a_job(world):
    series = world.series(special_table=[3000, 2000])
    with clock.pretend(NOW + 3 * DAY):
        for event in series.events.order_by("starts_at")[:3]:
            world.approve(world.send(event, table(f"a b{event.pk}", "c d")))
        page = Followed(world.client(world.secretary), f"/admin/registry/series/{series.pk}/withdraw-table/")
        page.send(reason="A slip").after_the_job()
        assert world.standing("a") == (90, "")
        page.send(confirm="").after_the_job()
    assert world.standing("a") == (45, "")


def test_the_menu_stays_on_the_acts_own_list(previewed):
    menu = previewed.page.context["available_apps"]
    assert [link.text for section in menu for link in section["links"] if link.current] == ["Players"]


def test_a_confirmed_form_that_an_upgrade_has_changed_is_refused_and_named_at_home(previewed, monkeypatch):
    previewed.send(confirm="")
    monkeypatch.setattr("registry.desk.two_steps._fingerprint", lambda form: "of a form with other fields")
    assert "the form no longer fits them" in previewed.after_the_job().text
    assert (banned(), latest_job().status) == (0, Job.Status.REFUSED)
    assert "was not carried out" in previewed.client.get("/admin/").text
