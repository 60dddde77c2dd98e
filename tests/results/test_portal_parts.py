import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from registry.core import clock
from registry.intake.parts import Whole
from registry.models import Draft, Event, Submission
from tests.support.parts import FIRST, SECOND, places, posted_in_parts, session, two_sessions
from tests.support.world import DAY, NOW
from titles.results.submitting import forget_old_drafts

pytestmark = pytest.mark.sqlite_is_enough

MENDED_SECOND = session("a b 65", "c d 50", "e f 44", "g h 41")


class Director:
    """Someone at the portal, who stays on the page that the last step led to."""

    def __init__(self, world, actor=None):
        self.client = world.client(actor or world.sender)

    def open(self, path):
        return self._at(self.client.get(path, follow=True))

    def post(self, path="", dropped=None, **form):
        form["file"] = [SimpleUploadedFile(name, data) for name, data in (dropped or {}).items()]
        return self._at(self.client.post(path or self.url, form, follow=True))

    def _at(self, page):
        assert page.status_code == 200
        self.context, self.text = page.context, " ".join(page.content.decode().split())
        self.url = page.wsgi_request.get_full_path()
        return self

    def press(self, form, **changes):
        """Sends one of the page's forms with what it shows, but for `changes`."""
        shown = {field.name: field.value() or "" for field in form}
        return self.post(**shown | changes)

    def check(self, **changes):
        return self.press(self.context["plan"], check="", **changes)

    def submit(self):
        self.post(submit="", seen=self.context["assessment"].awards_digest)
        return Submission.objects.latest("pk")


def upload_for(event):
    return f"/organiser/events/{event.pk}/upload/"


def parts_page(event):
    return f"/organiser/events/{event.pk}/parts/"


def labels(event):
    event.refresh_from_db()
    return [part.label for part in Whole(event).parts]


def test_files_dropped_on_an_event_are_held_for_a_week_and_make_one_result(world):
    event, director = world.notify(), Director(world)
    director.post(upload_for(event), {"session 2.csv": SECOND, "session 1.csv": FIRST})
    assert labels(event) == ["session 1.csv", "session 2.csv"]
    director.check().post(facts="", boards="20")
    with clock.pretend(NOW + 7 * DAY):
        forget_old_drafts()
        for page in ("/organiser/", f"/organiser/events/{event.pk}/"):
            assert "has not been submitted.</strong> The whole is due by the end of 13 Jun" in director.open(page).text
        director.open(parts_page(event)).check()
        assert "Session 2" in director.text
        version = director.submit()
    assert (places(version), version.boards) == (list("caeg"), 20)
    assert "not been submitted" not in director.open("/organiser/").text


def test_a_second_file_is_asked_about_and_the_first_becomes_a_part(world):
    event, director = world.notify(), Director(world)
    world.send(event, FIRST, name="1.csv")
    director.post(upload_for(event), {"2.csv": SECOND})
    assert "Is this a correction, or another part?" in director.text
    assert "Submit the result" not in director.text
    page = director.context["file_page"]
    for _click in "12":
        director.post(page, another="")
    assert labels(event) == ["1.csv", "2.csv"]


def test_files_for_one_event_are_offered_as_its_parts_even_if_it_was_not_notified(world):
    first, second = (
        session("a b 60", f"c d {50 + n}", event=f"Cup Session {n}", end_date="2026-05-30") for n in (1, 2)
    )
    other = session("w x 60", "y z 40", event="Club Night", end_date="2026-05-29")
    director = Director(world).post("/organiser/upload/", {"1.csv": first, "2.csv": second, "other.csv": other})
    batch = director.url
    assert "These look like the parts of one event" in director.text
    director.press(director.context["parts_of"], as_parts="", whose="new")
    assert "needs this" in director.text
    director.press(director.context["parts_of"], as_parts="", whole_kind="pairs")
    assert labels(Event.objects.get(name="Cup")) == ["1.csv", "2.csv"]
    assert f'<a href="{batch}">Go back to them' in director.text
    files, parts = director.context["whole"].parts, director.url
    assert [file.is_part for file in director.open(batch).context["files"]] == [True, True, False]
    assert director.post(as_parts="", ticked=Draft.objects.get(part=files[0]).pk).url == parts


def test_the_plan_is_changed_and_an_old_page_changes_nothing(world):
    event, (first, second) = two_sessions(world)
    director = Director(world).open(parts_page(event))
    old = director.context["plan"]
    director.press(old, up=second.key, method="stages")
    assert labels(event) == ["second.csv", "first.csv"]
    assert "have changed since" in director.press(old, up=second.key).text
    assert "Say how many scores count" in director.check(method="best").text
    director.check(method="stages", **{f"stage{first.key}": 1, f"stage{second.key}": 1})
    event.refresh_from_db()
    assert (event.plan["method"], event.plan["stages"]) == ("stages", [[second.key, first.key]])


def test_an_entrant_that_cannot_be_followed_is_asked_about_once(world):
    event = world.notify()
    files = {"session 1.csv": FIRST, "session 2.csv": session("a x 70", "c d 50", "e f 44", "g h 41")}
    director = Director(world).post(upload_for(event), files).check(method="sessions")
    (asked,) = director.context["whole"].combined.questions
    assert (director.context["doubts"], director.context["in_doubt"]) == ([], True)
    same = next(value for value, label in asked.options if label.startswith("The same"))
    director.post(parts_answers="", **{f"parts-{asked.key}": same})
    assert not director.context["in_doubt"]
    assert places(director.submit()) == list("aceg")


def test_replacing_a_part_shows_the_differences_and_its_old_page_removes_nothing(world):
    event = posted_in_parts(world).event
    page = f"{parts_page(event)}{event.parts.get(label='second.csv').pk}/"
    director = Director(world).post(page, {"mended.csv": MENDED_SECOND}, replace="")
    assert len(director.context["differences"]) == 4
    assert "changes to its parts have not been submitted" in Director(world).open("/organiser/").text
    assert places(director.submit()) == list("aceg")
    director.post(page, remove="")
    assert labels(event) == ["first.csv", "mended.csv"]


def test_a_mend_of_the_whole_holds_when_a_part_is_replaced_before_it_is_submitted(world):
    event, (_, second) = two_sessions(world)
    director = Director(world).open(parts_page(event)).check()
    assert len(director.post(f"{director.url}entrants/0/", disqualified="on").context["edits"]) == 1
    director.post(f"{parts_page(event)}{second.pk}/", {"mended.csv": MENDED_SECOND}, replace="")
    assert places(director.check().submit()) == list("aeg")


def test_a_part_without_boards_is_not_mended_by_stating_those_of_the_whole(world):
    event = posted_in_parts(world).event
    page = f"{parts_page(event)}{event.parts.get(label='second.csv').pk}/"
    bare = b"place,score,id1,id2\n1,65%,a,b\n2,50%,c,d\n3,44%,e,f\n4,41%,g,h\n"
    director = Director(world).post(page, {"bare.csv": bare}, replace="")
    assert "does not say how many boards" in director.text
    assert "facts of the whole" not in director.text
    assert "facts of the whole" in director.open(parts_page(event)).check(boards2=12).text


def test_the_preview_of_the_whole_names_a_dropped_file_that_is_not_in_it(world):
    dropped = {"1.csv": FIRST, "2.csv": SECOND, "unread.csv": b"Home,Away,Score\nOak,Elm,41\n"}
    director = Director(world).post(upload_for(world.notify()), dropped).check()
    assert director.context["assessment"]
    assert "These files are not parts yet" in director.text
    assert "unread.csv" in director.text


def test_a_likely_correction_is_not_added_unasked(world):
    event, (_, second) = two_sessions(world)
    director = Director(world).post(parts_page(event), {"new.csv": SECOND.replace(b"41%", b"42%")}, add="")
    assert (director.context["corrects"], len(labels(event))) == (second, 2)
    director.post(corrects="", part=second.pk)
    assert labels(event) == ["first.csv", "new.csv"]
    assert not director.context["unused"]


def test_a_part_has_its_own_columns_encoding_and_boards(world):
    event = world.notify()
    odd = "Wo;Nr A;Wer A;Nr B;Wer B\n1;a;Łucja Ek;b;Bo Ek\n2;c;Cy Orr;d;Di Orr\n".encode("cp1250")
    director = Director(world).post(upload_for(event), {"1.csv": FIRST, "2.csv": odd})
    (draft,) = director.context["unused"]
    director.open(f"{parts_page(event)}files/{draft.pk}/")
    director.post(map="", **{f"column{n}": c for n, c in enumerate(["place", "id1", "name1", "id2", "name2"])})
    director.post(another="")
    director.press(director.context["plan"], save="", method="stages", boards2=9)
    director.post(f"{parts_page(event)}{event.parts.live().get(key=2).pk}/", again="")
    director.press(director.context["facts"], facts="", encoding="windows-1250")
    director.post(corrects="", part=director.context["corrects"].pk)
    part = event.parts.live().get(key=2)
    assert part.facts.boards == 9
    assert "Łucja Ek" in director.open(f"{parts_page(event)}{part.pk}/").text


def test_a_festival_takes_posted_results(world):
    days = [world.approve(world.send(world.notify(boards=9), data)).event.pk for data in (FIRST, SECOND)]
    event = world.notify(kind="individual", boards=9)
    director = Director(world).post(parts_page(event), take="", results=days).check(method="best", best=1)
    assert set(places(director.submit())[:2]) == {"c", "d"}


def test_staff_say_when_the_last_part_came(world):
    event, staff = world.notify(), Director(world, world.secretary)
    staff.post(upload_for(event), {"1.csv": FIRST}, arrived_at="2026-05-31T09:00")
    staff.post(staff.context["file_page"], another="")
    staff.post(dropped={"2.csv": SECOND}, add="", arrived_at="2026-05-31T11:00")
    assert 'value="2026-05-31T11:00' in staff.text
    version = staff.check(arrived_at="2026-05-31T11:00").submit()
    assert (f"{version.sent_at:%d %H}", places(version)) == ("31 11", list("caeg"))
