import io
import json

import pytest
from django.apps import apps
from django.core.mail import EmailMessage

from registry.core import originals
from registry.core.refusal import Refusal
from registry.mail.outbox import write_mail
from registry.models import Action, Mail, Original, Player, Submission
from tests.players.scenes import take
from tests.support.commands import call
from tests.support.desk import DeskForm
from tests.support.world import DAY, NOW, table
from titles.inbox import services as inbox
from titles.players import services as players
from titles.privacy import erasure
from titles.privacy.erasure import erase_player
from titles.results import corrections
from titles.results import submitting as results
from titles.results.submitting import start_draft
from wbfpoints.verification import verify

HEAD = "event,end_date,kind,boards,place,team,id1,name1,id2,name2\n"


def result(event, *lines):
    return (HEAD + "".join(f"{event},2026-05-30,pairs,18,{n},{line}\n" for n, line in enumerate(lines, 1))).encode()


WON = result("Won", "Quillfeather,zquill,Zofia Quillfeather,b,Bo", ",c,Cy,d,Di")
LOST = result("Lost", ",c,Cy,d,Di", ",ZQUILL,Z. QUILLFEATHER,e,Ed")
NO_ID = result("No id", ",c,Cy,f,Flo", ",,Zofia Quillfeather,g,Gus")
OTHERS = result("Others", ",b,Bo,d,Di", ",h,Hal,i,Ivy")


def traces(settings, *words):
    stored = json.dumps([list(model.objects.values()) for model in apps.get_models()], default=str).lower()
    files = b"".join(path.read_bytes() for path in settings.UPLOADS_FOLDER.rglob("*") if path.is_file())
    return [word for word in words if word in stored or word.encode() in files.lower()]


@pytest.fixture
def erased(world):
    world.approve(world.send(None, WON, name="quillfeather wins.csv"), reason="Zofia Quillfeather rang")
    results.return_result(world.secretary, world.send(None, LOST), reason="Is zquill right?")
    for data in (NO_ID, OTHERS):
        world.approve(world.send(None, data))
    player = world.player("zquill")
    players.edit_player(
        world.secretary, player, name="Zofia Wedded", country="POL", wbf_number="990077", reason="Asked"
    )
    assert erase_player(world.secretary, player, reason="Zofia Wedded asked") == 3
    world.run_jobs()
    return player


def test_no_table_or_file_holds_the_name_and_others_keep_their_awards(world, erased, settings):
    assert traces(settings, "quill", "zofia", "wedded", '"990077"', "ivy") == ["ivy"]
    assert [world.balances()[who] for who in "bcd"] == [30, 15, 15]
    assert [originals.path_of(file.sha256).exists() for file in Original.objects.order_by("pk")] == [False] * 3 + [True]
    assert world.client().get(erased.get_absolute_url()).status_code == 404
    assert list(verify()) == []


def test_a_later_upload_or_load_does_not_bring_the_name_back(world, erased, settings, tmp_path):
    assert world.send(None, WON).version == 1
    (tmp_path / "again.csv").write_bytes(
        WON + result("New", ",zquill,Zofia Quillfeather,b,Bo", ",x,X,y,Y")[len(HEAD) :]
    )
    assert "1,0,1" in call("import_results", "--organiser", "ONE", tmp_path / "again.csv")[0]
    world.approve(world.send(None, LOST, name="Quillfeather.csv"))
    assert traces(settings, "quill", "zofia") == []
    assert Player.objects.get(pk=erased.pk).standing.balance == 3000


def test_someone_who_never_earned_can_be_erased(world, settings):
    world.approve(world.send(None, LOST))
    erase_player(world.secretary, world.player("ZQUILL"), reason="Asked")
    world.run_jobs()
    assert traces(settings, "quill") == []
    assert len(Submission.objects.get().placings) == 2


def test_the_export_has_all_on_the_player_and_nothing_on_their_partners(world):
    for data in (WON, LOST):
        world.approve(world.send(None, data))
    url = f"/admin/registry/player/{world.player('zquill').pk}/export/"
    response = world.client(world.secretary).post(url, {"reason": "They asked"})
    held = response.json()
    assert (held["balance"], [entry["event"] for entry in held["ledger"]]) == ("15.00", ["Won"])
    assert [row["as_written"]["name"] for row in held["rankings"]] == ["Zofia Quillfeather", "Z. QUILLFEATHER"]
    assert '"Bo"' not in response.text


@pytest.mark.parametrize("mistyped", ["typo", "b"])
def test_the_name_goes_also_from_under_a_mistyped_id(world, settings, mistyped):
    world.approve(world.send(None, OTHERS))
    posted = world.approve(world.send(None, result("Slip", f",{mistyped},Zofia Quillfeather,e,Ed", ",c,Cy,d,Di")))
    corrections.move_award(
        world.secretary, posted, seat=(0, 0), player_ref="zquill", name="Zofia Quillfeather", reason="Typo"
    )
    erase_player(world.secretary, world.player("zquill"), reason="Asked")
    world.run_jobs()
    assert (traces(settings, "quill", "zofia"), world.player("b").name) == ([], "Bo")


def test_an_open_question_of_who_is_who_must_be_answered_first(world):
    for data in (WON, result("No id", ",,Zofia Quillfeather,g,Gus", ",c,Cy,f,Flo")):
        world.approve(world.send(None, data))
    with pytest.raises(Refusal, match="Answer it first"):
        erase_player(world.secretary, world.player("zquill"), reason="Asked")


def test_other_peoples_files_reasons_and_previews_are_left_alone(world):
    world.approve(world.send(None, result("One", ",late,John Smith,b,Bo", ",c,Cy,d,Di")))
    unrelated = result("Two", ",2002,John Smith,e,Ed", ",c,Cy,d,Di")
    other = world.approve(world.send(None, unrelated, at=NOW + 30 * DAY), reason="John Smith was late")
    draft = start_draft(world.sender.user, world.organiser, "other.csv", OTHERS)
    assert erase_player(world.secretary, world.player("late"), reason="Asked") == 1
    for row in (other, draft):
        row.refresh_from_db()
    assert (other.reason, other.original.deleted_at, world.player("2002").name) == (
        "John Smith was late",
        None,
        "John Smith",
    )


def test_an_upload_that_waited_for_the_erasure_does_not_bring_the_name_back(world, settings):
    world.approve(world.send(None, WON))
    upload = world.examine(LOST, name="Quillfeather.csv")
    erase_player(world.secretary, world.player("zquill"), reason="Asked")
    results.submit_result(world.sender, upload)
    world.run_jobs()
    assert traces(settings, "quill", "zofia") == []


def test_a_mail_that_was_being_sent_does_not_bring_the_name_back(world, settings, monkeypatch):
    world.approve(world.send(None, WON))
    context = {"reason": "Zofia Quillfeather objected"}
    write_mail("key", ["one@example.org"], "Declined", "declined", context)
    settings.MAIL_FOLDER, player = None, world.player("zquill")
    monkeypatch.setattr(EmailMessage, "send", lambda message: erase_player(world.secretary, player, reason="Asked"))
    for _ in range(2):
        world.run_jobs()
    assert (Mail.objects.get().sent_at, traces(settings, "quill", "zofia")) == (NOW, [])


def load(tmp_path, data, *options):
    (tmp_path / "load.csv").write_bytes(data)
    call("import_results", "--organiser", "ONE", tmp_path / "load.csv", *options)
    return Original.objects.latest("pk")


def is_kept_after_erasing(world, player, original):
    erase_player(world.secretary, player, reason="Asked")
    world.run_jobs()
    return originals.path_of(original.sha256).exists()


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize(
    ("encoding", "kind", "options"),
    [
        ("windows-1250", "pairs", ()),
        ("cp852", "pairs", ()),
        ("utf-16-le", "pairs", ()),
        ("utf-8", "Mitchell?", ("--kind", "pairs")),
    ],
)
def test_a_file_loaded_with_options_goes_only_if_it_names_them(world, tmp_path, encoding, kind, options, named):
    """They are only in an event that the load skips, so no version ties them to the file."""
    won = result("Won", ",,Łucja Wąs,b,Bo", ",c,Cy,d,Di")
    world.approve(world.send(None, won))
    text = ((won if named else HEAD.encode()) + OTHERS[len(HEAD) :]).decode().replace("pairs", kind)
    original = load(tmp_path, text.encode(encoding), "--encoding", encoding, *options)
    assert is_kept_after_erasing(world, Player.objects.get(name="Łucja Wąs"), original) != named


def test_a_loaded_file_that_cannot_be_read_again_goes_and_the_log_says_so(world, tmp_path):
    world.approve(world.send(None, WON))
    original = load(tmp_path, OTHERS + WON[len(HEAD) :])
    originals.path_of(original.sha256).write_bytes(b"\x89PNG\r\n\x1a\n\0\0Zofia Quillfeather")
    assert not is_kept_after_erasing(world, world.player("zquill"), original)
    assert "could not be read again: 1" in Action.objects.get(verb="files.unread").what


def test_a_loaded_file_whose_events_are_all_stored_is_not_read_again(world, tmp_path):
    world.approve(world.send(None, WON))
    original = load(tmp_path, OTHERS + result("More", ",x,X,y,Y", ",c,Cy,d,Di")[len(HEAD) :])
    originals.path_of(original.sha256).write_bytes(b"\0")
    assert is_kept_after_erasing(world, world.player("zquill"), original)


@pytest.mark.parametrize(("data", "kept"), [(LOST, False), (NO_ID, False), (OTHERS, True)])
def test_the_file_of_a_load_killed_before_its_first_batch_is_searched(world, data, kept):
    world.approve(world.send(None, WON))
    original = originals.store(io.BytesIO(data))
    Original.objects.filter(pk=original.pk).update(options={"encoding": ""})
    assert is_kept_after_erasing(world, world.player("zquill"), original) == kept


@pytest.mark.parametrize("encoding", ["cp852", "iso2022_jp_2"])
def test_a_file_that_was_loaded_before_options_were_stored_does_not_keep_the_name(world, tmp_path, encoding):
    """The second of these is also valid UTF-8."""
    won = result("Won", ",,Łucja Wąs,b,Bo", ",c,Cy,d,Di")
    world.approve(world.send(None, won))
    original = load(tmp_path, (won + OTHERS[len(HEAD) :]).decode().encode(encoding), "--encoding", encoding)
    Original.objects.update(options=None)
    assert not is_kept_after_erasing(world, Player.objects.get(name="Łucja Wąs"), original)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1250"])
def test_such_a_file_stays_if_it_surely_names_only_others(world, tmp_path, encoding):
    world.approve(world.send(None, WON))
    others = result("Others", ",p,Łucja Wąs,q,Bo", ",r,Cy,s,Di")
    original = load(tmp_path, others.decode().encode(encoding), "--encoding", encoding)
    Original.objects.update(options=None, events=0)
    assert is_kept_after_erasing(world, world.player("zquill"), original)


def test_a_preview_deletes_nothing_on_disk(world, settings):
    world.approve(world.send(None, WON))
    query = inbox.send_query("", world.player("zquill"), kind="erase", email="z@example.org")
    inbox.answer_query(world.secretary, query, reason="We will")
    world.run_jobs()
    files = [*settings.MAIL_FOLDER.iterdir(), originals.path_of(Original.objects.get().sha256)]
    sheet = DeskForm(world.client(world.secretary), f"/admin/registry/player/{query.player.pk}/erase/")
    assert "would be deleted: 1" in sheet.send(reason="Asked").page.text
    world.run_jobs()
    assert [path for path in files if not path.exists()] == []


def test_an_id_that_they_gave_up_and_took_again_is_erased(world, settings):
    world.approve(world.send(None, WON))
    take(world, "zfeather,,,zquill"), take(world, "zquill,,,zfeather")
    erase_player(world.secretary, world.player("zquill"), reason="Asked")
    world.run_jobs()
    assert traces(settings, "quill", "zfeather") == []


def test_someone_elses_upload_that_was_sent_for_two_events_stays(world):
    world.approve(world.send(None, WON))
    first, second = (world.send(world.notify(on), table("p q", "r s")) for on in ("2026-05-28", "2026-05-29"))
    assert first.original == second.original
    assert is_kept_after_erasing(world, world.player("zquill"), first.original)


def test_emptying_the_journal_outlasts_another_connections_checkpoint(monkeypatch):
    busy = [0, 1, 1]
    monkeypatch.setattr(erasure.bulk, "fetch", lambda statement: [(busy.pop(), 0, 0)])
    erasure._empty_journal()
    assert busy == []
    busy.append(1)
    monkeypatch.setattr(erasure, "_JOURNAL_SECONDS", -1)
    with pytest.raises(Refusal, match="too busy"):
        erasure._empty_journal()
