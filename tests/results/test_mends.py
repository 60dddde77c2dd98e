import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from registry.models import Question, Submission
from tests.support.preview import Preview
from tests.support.world import FOUR_PAIRS, table

pytestmark = pytest.mark.sqlite_is_enough


def test_each_change_counts_and_the_secretary_sees_it_beside_the_original(world):
    teams = table("a b c d", "e f g h", "i j k l", "m n o p", boards=8)
    preview = Preview(world, teams, world.notify(kind="teams", boards=24))
    preview.post(facts="", boards=24)
    preview.post("entrants/0/", disqualified="on")
    preview.post("entrants/1/", fill_ins=[0], id="z", name="Fifth Player")
    preview.post("entrants/2/", disqualified="on")
    preview.post(undo=preview.page.context["edits"][-1][0])
    submission = preview.submit()
    assert [change[1:] for change in submission.changes] == [
        ("boards", "8", "24"),
        ("row 2", "Name a (a), Name b (b), Name c (c), Name d (d), place 1", "Disqualified"),
        ("row 3", "Name e (e)", "A fill-in, who earns nothing"),
        ("row 3", "Name e (e), Name f (f), Name g (g), Name h (h)", "Added Fifth Player (z)"),
    ]
    assert (
        "Added Fifth Player" in world.client(world.secretary).get(f"/admin/registry/submission/{submission.pk}/").text
    )
    world.approve(submission)
    assert world.balances() == dict.fromkeys("fghz", 18) | dict.fromkeys("ijkl", 13)


def test_the_uploader_picks_the_encoding_while_looking_at_the_names(world):
    preview = Preview(world, "place,id1,name1,id2,name2\n1,a,Łukasz,b,B\n2,c,C,d,D\n".encode("cp1250"), world.notify())
    assert "£ukasz" in preview.page.text
    preview.post(facts="", encoding="windows-1250")
    world.approve(preview.submit())
    assert world.player("a").name == "Łukasz"


def test_a_table_can_be_pasted(world):
    preview = Preview(world, "Rank\tPlayer 1\tPlayer 2\r\n1\tZoë\tBo\r\n2\tCy\tDi", world.notify())
    world.approve(preview.submit())
    assert world.balances() == {"~Zoë": 15, "~Bo": 15}


@pytest.mark.parametrize(
    ("answer", "balance", "questions"), [(0, 30, []), (1, 15, ["different"]), (None, 15, ["open"])]
)
def test_someone_says_whether_a_name_without_an_id_is_a_known_player(world, answer, balance, questions):
    world.post()
    preview = Preview(world, table("~NAME_A x", "y z"), world.notify())
    ((_, answers),) = preview.page.context["namesakes"]
    if answer is not None:
        preview.post(answer=answers[answer][0])
        assert not preview.page.context["namesakes"]
    world.approve(preview.submit())
    assert world.standing("a") == (balance, "")
    assert list(Question.objects.values_list("answer", flat=True)) == questions


def test_a_known_id_with_a_very_different_name_gets_a_warning(world):
    def codes(name):
        data = f"place,id1,name1,id2,name2\n1,a,{name},x,X\n2,y,Y,z,Z\n".encode()
        return [finding.code for finding in world.examine(data, world.notify()).findings]

    world.approve(world.send(world.notify(), "place,id1,name1,id2,name2\n1,a,Zoë Lund,b,B\n2,c,C,d,D\n".encode()))
    assert (codes("LUND Zoe"), codes("Z. Lund-Berg"), codes("Kenji Mori")) == ([], [], ["name-differs"])


def test_headings_and_samples_stay_text_in_the_mapping_form(world):
    preview = Preview(world, b"one,<i>two</i>\nx,<b>1</b>\ny,<b>2</b>\n", world.notify())
    assert "&lt;b&gt;1" in preview.page.text
    assert "<i>" not in preview.page.text
    assert "<b>" not in preview.page.text


def test_repeated_headings_are_mapped_by_position_and_remembered(world):
    data = "Hely,Név,Szám,Név,Szám,Notes\n1,Al Ek,1,Bo Ek,2,{}\n2,Cy Ek,3,Di Ek,4,\n"
    preview = Preview(world, data.format(""), world.notify(name="One"))
    preview.post(map="", column0="place", column1="name1", column2="id1", column3="name2", column4="id2", column5="")
    again = world.examine(data.format("Disqualified").encode(), world.notify(name="Two"))
    assert [who[:2] for who in again.reading.ranking.entrants[0].members] == [("1", "Al Ek"), ("2", "Bo Ek")]
    assert [finding.code for finding in again.errors] == ["column-unclear"]


def test_several_files_go_each_to_its_event(world):
    one, two, _ = (world.notify(name=name) for name in ("One", "Two", "Three"))
    files = {
        "1": table(*FOUR_PAIRS, event="One", end_date="2026-05-30"),
        "2": table("w x", "y z", event="Two", end_date="2026-05-30"),
        "3a": table("a b", "c d", event="Three", end_date="2026-05-30"),
        "3b": table("c d", "a b", event="Three", end_date="2026-05-30"),
        "4": b"not a result",
    }
    client = world.client(world.sender)
    page = client.post(
        "/organiser/upload/", {"file": [SimpleUploadedFile(*item) for item in files.items()]}, follow=True
    )
    assert [file.ready for file in page.context["files"]] == [True, True, False, False, False]
    client.post(page.request["PATH_INFO"], {f"seen-{f.pk}": f.seen for f in page.context["files"] if f.ready})
    assert set(Submission.objects.values_list("file_name", "event")) == {("1", one.pk), ("2", two.pk)}

    chosen = page.context["files"][3]
    client.post(f"/organiser/upload/{chosen.pk}/", {"submit": "", "seen": chosen.seen})
    assert not any(file.ready for file in client.get(page.request["PATH_INFO"]).context["files"])
