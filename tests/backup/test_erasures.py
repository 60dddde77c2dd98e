"""The list of erasures, applied to records that are older than it."""

import shutil
from contextlib import contextmanager

import pytest

from registry.core.changes import SYSTEM
from registry.core.refusal import Refusal
from registry.models import Account, Player, Question, Request
from tests.shared import EXAMPLES
from tests.support.installation import Installation
from tests.support.world import rolled_back
from titles.inbox.services import erase_query, send_query
from titles.players import linking
from titles.privacy.erasure import erase_player
from titles.privacy.erasure_list import save_list
from titles.rosters.new_ids import change_id
from wbfpoints.backup.erasures import apply_lists, catch_up_with_the_list
from wbfpoints.verification import verify


@contextmanager
def since_the_backup():
    """What is done inside is lost, but for the list."""
    with rolled_back():
        yield
        save_list()


def erase(world, who, **ticks):
    erase_player(world.secretary, world.player(who), reason="Asked", **ticks)


def new_id(old, new):
    change_id(Account.objects.get(player_ref=old), f"={old}", new)


def named():
    return {one.player_ref or one.name for one in Account.objects.filter(player__erased=False)}


def test_new_ids_and_an_id_that_passed_to_someone_else(world):
    world.post(entrants=("ann bob", "cyd dan"))
    with since_the_backup():
        new_id("ann", "ann2"), new_id("bob", "bob2"), new_id("cyd", "cyd2")
        new_id("dan", "bob"), new_id("cyd2", "ann")
        erase(world, "ann"), erase(world, "bob2")  # those who were cyd and bob
    assert (catch_up_with_the_list(), named()) == (
        [f"Player {world.player('ann').pk} has an id or a name that was erased on another account. Check them."],
        {"ann", "dan"},
    )


def test_an_account_that_has_another_number_here(world):
    """As when an old release's backup is upgraded: that opens the accounts of those who had won nothing."""
    with since_the_backup():
        world.post(entrants=("ann bob", "cyd dan"))
        erase(world, "ann")
    world.post(entrants=("dan cyd", "bob ann"))
    assert (catch_up_with_the_list(), named()) == ([], {"bob", "cyd", "dan"})


def test_links_that_were_made_or_undone(world):
    world.post(entrants=("ann bob", "cyd dan"))
    world.post("2026-05-29", ("~Name_ann eve", "fay ann2"))
    linking.link_players(world.secretary, world.player("bob"), other=world.player("eve"), reason="A mistake")
    with since_the_backup():
        linking.answer_question(world.secretary, Question.objects.get(), same=True, reason="Hers")
        linking.link_players(world.secretary, world.player("ann"), other=world.player("ann2"), reason="Hers")
        eve = Account.objects.get(player_ref="eve").home
        linking.unlink_player(world.secretary, world.player("bob"), other=eve, reason="Two people")
        erase(world, "ann"), erase(world, "bob")
    assert (catch_up_with_the_list(), named(), list(verify())) == ([], {"cyd", "dan", "eve", "fay"}, [])


def test_a_namesake_who_was_spared_and_a_query_that_was_not(world):
    other = world.sanction("TWO")
    world.post(entrants=("ann bob", "cyd dan"))
    world.post(entrants=("p q", "r s", "t u", "v ~Name_ann"), organiser=other)
    spared, erased = (send_query(name, kind="other", name=name, email="a@example.org") for name in ("Name ann", "Bo"))
    with since_the_backup():
        erase_query(world.secretary, erased)
        erase(world, "ann", spare=[f"{other.pk}:~name ann", f"query:{spared.pk}"])
    catch_up_with_the_list()
    assert named() & {"ann", "Name ann"} == {"Name ann"}
    assert list(Request.objects.order_by("pk").values_list("name", flat=True)) == ["Name ann", ""]


def test_one_who_was_new_since_the_backup_stays_erased_when_the_result_is_sent_again(world, settings):
    world.post(entrants=("ann bob", "cyd dan"))
    with since_the_backup():
        world.post("2026-05-29", ("quill bob", "~Zofia_Feather dan"))
        erase(world, "quill")
        erase_player(world.secretary, Player.objects.get(name="Zofia Feather"), reason="Asked")
    (path,) = settings.BACKUPS_FOLDER.glob("erasures-*")
    assert not any(word in path.read_text().lower() for word in ("quill", "zofia"))
    assert catch_up_with_the_list() == []
    world.post("2026-05-28", ("eve fay", "gus hal"))
    world.post("2026-05-29", ("quill bob", "~Zofia_Feather dan"))
    assert Player.objects.filter(erased=True, hidden=True, standing__isnull=False).count() == 1
    assert not Account.objects.filter(name__iregex="quill|zofia").exists()
    assert catch_up_with_the_list() == []
    assert named() == {"ann", "bob", "cyd", "dan", "eve", "fay", "gus", "hal"}


@pytest.mark.sqlite_is_enough
def test_the_job_writes_a_list_that_a_crash_missed_and_a_wrong_list_is_refused(world, settings, tmp_path):
    world.post()
    assert "No list of erasures was found" in apply_lists(SYSTEM, [])[0]
    erase(world, "a")  # nothing is committed here, so the list is not written
    world.run_jobs()
    (path,) = settings.BACKUPS_FOLDER.glob("erasures-*")
    assert world.client(world.secretary).post("/admin/registry/installation/1/erasures/").text == path.read_text()
    (foreign := tmp_path / "list.json").write_text(path.read_text().replace(path.stem[-12:], "another"))
    with pytest.raises(Refusal, match="another installation"):
        apply_lists(SYSTEM, [], foreign)
    path.write_text("{")
    with pytest.raises(Refusal, match="damaged"):
        apply_lists(SYSTEM, [])
    assert len(save_list().accounts) == 1


BACK_UP_THEN_ERASE = """
from registry.core.changes import SYSTEM
from registry.models import Player
from tests.support.commands import call
from titles.privacy.erasure import erase_player
from wbfpoints.backup import daily
call("import_results", "--organiser", "ONE", "{results}", "--no-year-starts")
daily.make_backup()
player = Player.objects.filter(standing__isnull=False).earliest("pk")
erase_player(SYSTEM, player, reason="Asked")
print(player.name)
"""


@pytest.mark.sqlite_is_enough
def test_a_restore_from_a_copy_of_the_folder_leaves_no_trace(prepared, migrated_on_sqlite, tmp_path):
    name = prepared.python(BACK_UP_THEN_ERASE.format(results=EXAMPLES / "history" / "results.csv")).splitlines()[-1]
    (backup,) = shutil.move(prepared.data / "backups", tmp_path / "copy").glob("*.zip")
    again = Installation(tmp_path / "again")
    again.copy_sqlite_file(migrated_on_sqlite)
    assert "erased again: 1." in again.run("restore", backup).stderr
    assert not [path for path in again.data.rglob("*") if path.is_file() and name.encode() in path.read_bytes()]
    assert list(again.data.glob("backups/erasures-*.json"))
