"""Past results at the desk, and undoing a load."""

from importlib import import_module
from pathlib import Path

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile

from registry.core import clock, jobs
from registry.core.refusal import Refusal
from registry.models import Job, Load, Submission, Withdrawal
from tests.loading.test_archives import zipped
from tests.support.commands import call
from tests.support.desk import DeskForm
from tests.support.world import DAY, FOUR_PAIRS, NOW, table
from titles.farming.withdrawals import undo_load, undo_withdrawal
from titles.loading import services, steps
from titles.players.linking import link_players
from titles.privacy.erasure import erase_player
from titles.results.corrections import disqualify_entrant, withdraw_posted


def result(n, entrants=None, without="", **facts):
    facts = {"event": f"Cup {n}", "end_date": f"2026-03-{n:02}", "kind": "pairs", "boards": 18} | facts
    entrants = entrants or [f"{who}{n} {who}{n}x" for who in "abcd"]
    return table(*entrants, **{name: value for name, value in facts.items() if name != without})


class Loading:
    """One load, as the secretary goes through it."""

    def __init__(self, world, files, **typed):
        self.world, self.client = world, world.client(world.secretary)
        files = [SimpleUploadedFile(name, data) for name, data in files.items()]
        DeskForm(self.client, "/admin/registry/load/start/").send(
            uploads=files, **typed or {"organiser": world.organiser.pk}
        )
        self.url = f"/admin/registry/load/{Load.objects.latest('pk').pk}/"
        world.run_jobs()

    @property
    def load(self):
        return Load.objects.latest("pk")

    @property
    def preview(self):
        return steps.kept(self.load)["preview"]

    def cause(self, asks):
        (found,) = [one for one in self.preview["causes"] if one.get("asks") == asks]
        return found

    def act(self, path, **typed):
        sheet = DeskForm(self.client, self.url + path).carry_out(**typed)
        self.world.run_jobs()
        assert self.client.get(self.url).status_code == 200
        return sheet

    def answer(self, asks, **typed):
        assert not self.act(f"answer/?cause={self.cause(asks)['key']}", **typed).errors


def posted():
    return dict(Submission.objects.posted().values_list("event__name", "boards"))


def test_one_answer_serves_all_files_and_the_refused_are_left(world):
    files = {f"{n}.csv": result(n, without="boards") for n in (1, 2, 3)}
    files |= {f"{n}.csv": result(n, end_date=f"0{n}/02/2026") for n in (4, 5)}
    files |= {f"{n}.csv": result(n).replace(b"place", b"Wynik X") for n in (6, 7)}
    files |= {f"{n}.csv": result(n).replace(b"Name a", "Michał ".encode("cp1250")) for n in (8, 9)}
    files |= {f"{n}.csv": f"Cup round {n}\n".encode() + result(n) for n in (10, 11)}
    files |= {"copy.csv": files["8.csv"], "bad.csv": result(12, kind="chess"), "Thumbs.db": b"\0"}
    desk = Loading(world, {"all.zip": zipped(files), "photo.png": b"\x89PNG"})
    assert desk.preview["counts"] == {"refused": 8, "held": 2, "posted": 2, "skipped": 1, "passed over": 2}
    assert "See the preview" in desk.client.get("/admin/").text
    assert "all.zip/bad.csv" in desk.client.get(desk.url).text

    desk.answer("boards", value=8)
    desk.act(f"take-back/?key={steps.kept(desk.load)['answers'][0]['key']}")
    desk.answer("boards", value=12, ticked=sorted(desk.cause("boards")["files"], key=int)[:2])
    desk.answer("boards", value=24)
    desk.answer("day_first", value="day")
    desk.answer("columns", column4="place")
    desk.answer("encoding", value="windows-1250")
    desk.answer("doubts", value="yes")
    assert not posted()
    desk.act("confirm/").again()
    assert posted() == {f"Cup {n}": 18 for n in range(4, 12)} | {"Cup 1": 12, "Cup 2": 12, "Cup 3": 24}
    assert str(Submission.objects.get(event__name="Cup 4").end_date) == "2026-02-04"
    assert world.player("a8").name == "Michał 8"
    assert steps.kept(desk.load)["outcome"]["counts"] == {"posted": 11, "refused": 1, "skipped": 1, "passed over": 2}


@pytest.mark.slow
def test_156_loose_files_are_taken_and_the_portal_still_takes_100(world):
    files = {f"{n}.csv": result(1) for n in range(156)}
    assert Loading(world, files).preview["counts"] == {"posted": 1, "skipped": 155}
    sent = {"file": [SimpleUploadedFile(*file) for file in files.items()]}
    assert "at most 100 files" in world.client(world.sender).post("/organiser/upload/", sent).text


def test_neither_copy_of_an_event_with_two_results_is_loaded(world):
    desk = Loading(world, {"a.csv": result(1), "b.csv": result(1, FOUR_PAIRS), "c.csv": result(2)})
    desk.act("confirm/")
    assert list(posted()) == ["Cup 2"]


def test_results_from_before_the_sanction_say_how_to_get_them_in(world):
    club = world.sanction("LATE", first_day="2026-04-01")
    desk = Loading(world, {"a.csv": result(1)}, organiser=club.pk)
    assert "change the dates of its sanction" in desk.client.get(desk.url).text
    DeskForm(desk.client, f"/admin/registry/organiser/{club.pk}/dates/").carry_out(first_day="2026-01-01")
    desk.act("check/")
    assert desk.preview["counts"] == {"posted": 1}
    assert "change the dates of its sanction" not in desk.client.get(desk.url).text


def test_a_load_that_is_cut_short_goes_on(world, monkeypatch):
    desk, post = Loading(world, {f"{n}.csv": result(n) for n in (1, 2)}), services.post_results
    with monkeypatch.context() as patch:
        patch.setattr(services, "post_results", lambda *given: 1 / 0 if posted() else post(*given))
        desk.act("confirm/")
    assert list(posted()) == ["Cup 1"]
    with clock.pretend(NOW + DAY):
        world.run_jobs()
    assert (len(posted()), desk.load.in_force().count(), desk.load.job.status) == (2, 2, Job.Status.DONE)


@pytest.mark.parametrize("whole", [True, False])
def test_a_load_that_was_stopped_is_not_called_loaded_once_its_files_have_gone(world, monkeypatch, whole):
    def stop(*given):
        if posted() and not whole:
            raise Refusal("Rules changed during the load.")
        return post(*given)

    desk, post = Loading(world, {f"{n}.csv": result(n) for n in (1, 2)}), services.post_results
    monkeypatch.setattr(services, "post_results", stop)
    desk.act("confirm/"), desk.act("check/")
    with clock.pretend(NOW + 2 * DAY):
        jobs.forget_old()
    assert (len(posted()), "Stopped part of the way" in desk.client.get(desk.url).text) == (1 + whole, not whole)

    at_desk, by_command = desk.load, Load.objects.create(code="OLD", created_at=NOW)
    Load.objects.update(whole=False)
    import_module("registry.migrations.0046_whole_loads").mark_whole_loads(apps, None)
    assert dict(Load.objects.values_list("pk", "whole")) == {at_desk.pk: whole, by_command.pk: True}


def test_consents_are_asked_in_words(world):
    world.post()
    years = {f"{n}.csv": result(n, FOUR_PAIRS, end_date=f"{2022 + n % 3}-01-{n:02}") for n in range(1, 4)}
    world.start_year("2015-01-01")
    world.change_scheme("2015-01-01", thresholds=(3, 4, 100_000))
    desk = Loading(world, years, code="TWO")
    assert set(desk.preview["mistakes"]) == {"new_organiser", "no_year_starts"}
    assert "Who would gain WOBM" in (text := desk.client.get(desk.url).text)
    assert "--n" not in text
    assert len(desk.act("confirm/").errors) == 2
    desk.act("confirm/", new_organiser="on", no_year_starts="on")
    assert desk.load.in_force().count() == 3

    other = {"1.csv": result(1, end_date="2023-01-01"), "2.csv": result(2, end_date="2024-01-02")}
    desk = Loading(world, other | {"3.csv": result(3, end_date="2022-01-03")}, code="TWO")
    desk.answer("replace", value="yes")
    assert desk.preview["lost"]
    assert desk.act("confirm/", no_year_starts="on").errors
    desk.act("confirm/", no_year_starts="on", titles="TAKE")
    assert steps.kept(desk.load)["outcome"]["counts"] == {"corrected": 3}


@pytest.mark.parametrize("why", ["erasure", "expiry", "discard"])
def test_waiting_files_go(world, settings, why):
    world.post()
    desk = Loading(world, {"a.csv": result(1, FOUR_PAIRS)})
    steps.delete_lapsed()
    assert list(Path(settings.UPLOADS_FOLDER).glob("loads/*/0"))
    if why == "erasure":
        erase_player(world.secretary, world.player("a"), reason="Asked")
        world.run_jobs()
    else:
        with clock.pretend(NOW + 2 * DAY * (why == "expiry")):
            if why == "discard":
                desk.act("discard/")
            jobs.forget_old(), steps.delete_lapsed()
    assert not list(Path(settings.UPLOADS_FOLDER).glob("loads/*"))
    assert "no longer kept" in desk.client.get(desk.url).text
    assert desk.act("confirm/", previewed="x").errors


def test_a_load_is_undone_after_later_acts_and_loaded_again(world):
    world.post()
    before = world.balances()
    files = {"1.csv": result(1, without="boards"), "2.csv": result(2, FOUR_PAIRS[::-1]), "3.csv": result(3)}
    files["held.csv"] = b"Cup round 4\n" + result(4)
    desk = Loading(world, files)
    desk.answer("boards", value=12)
    desk.act("confirm/")
    versions = {one.event.name: one for one in desk.load.in_force()}
    disqualify_entrant(world.secretary, versions["Cup 2"], entrant=0, reason="Ruled")
    link_players(world.secretary, world.player("a"), other=world.player("a1"), reason="One person")
    withdraw_posted(world.secretary, versions["Cup 3"], reason="Farmed")
    desk.act("undo/")
    assert desk.load.undone
    assert not desk.load.in_force()
    assert not world.organiser.events.awaiting_result()
    assert sorted(filter(None, world.balances().values())) == sorted(before.values())

    desk = Loading(world, files)
    assert desk.preview["counts"] == {"refused": 2, "posted": 1, "held": 1}  # one is withdrawn for its own reason
    desk.answer("boards", value=24)
    desk.act("confirm/")
    assert (posted()["Cup 1"], "Cup 3" in posted()) == (24, False)
    assert Submission.objects.posted().get(event__name="Cup 2").ranking.entrants[0].disqualified
    call("verify")


def test_undoing_a_commands_load_gives_back_what_it_replaced(world, tmp_path):
    def load(*options, **members):
        (tmp_path / "a.zip").write_bytes(zipped({"__MACOSX/._a": b"\0"} | members))
        out, said = call("import_results", "--organiser", "ONE", tmp_path / "a.zip", *options)
        assert "Passed over 1" in said
        return out.split()[1]

    assert load(a=result(1)) == "1,0,0,0"
    before = world.balances()
    assert load("--replace", a=result(1, FOUR_PAIRS), b=result(2)) == "1,1,0,0"
    first, second = Load.objects.order_by("pk")
    undo_load(world.secretary, second)
    assert {who: won for who, won in world.balances().items() if won} == before
    undo_load(world.secretary, first)
    assert not posted()
    undo_withdrawal(world.secretary, Withdrawal.objects.get(load=first), reason="A slip")
    assert (list(posted()), first.undone) == (["Cup 1"], False)
    call("verify")
