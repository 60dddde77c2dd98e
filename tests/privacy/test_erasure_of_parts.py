"""Export and erasure reach an event's parts, whether or not they have been submitted."""

import pytest

from registry.intake.decisions import Choices
from registry.intake.parts import examine_whole
from registry.models import Draft, EventPart
from registry.scoring.mends import Edit, anchored
from registry.scoring.plan import Method, Plan
from tests.privacy.test_erasure import traces
from tests.support.parts import SECOND, places, session
from titles.privacy.erasure import erase_player
from titles.privacy.export import export_player
from titles.results import parts, submitting
from wbfpoints.verification import verify


def hers(*lines):
    return session(*lines).replace(b"Name zquill", b"Zofia Quillfeather")


ONE = hers("zquill b 60", "c d 55", "e f 45", "g h 40")
TWO = hers("c d 65", "zquill k 50", "e f 44", "g h 41")
TEAMS = b"boards,place,team,id1,name1,id2,name2\n9,1,Zofia Quillfeather's,m,Mo,n,No\n9,2,Other,o,Oz,p,Pi\n"


def erase(world):
    deleted = erase_player(world.secretary, world.player("zquill"), reason="Asked")
    world.run_jobs()
    return deleted


@pytest.fixture
def event(world):
    event = world.notify()
    world.add_part(event, ONE, "quillfeather leads.csv")
    world.add_part(event, TWO)
    return event


def test_parts_that_are_not_submitted_lose_the_name_and_keep_their_places_and_mends(world, event, settings):
    other = world.notify("2026-05-29")
    world.add_part(other, TEAMS)
    spared = world.add_part(other, SECOND)
    parts.set_plan(world.sender, event, Plan(Method.BEST, ((1,), (2,)), 2))
    entrants = examine_whole(event).reading.ranking.entrants
    number = [one.members[0].id for one in entrants].index("zquill")
    draft = parts.whole_draft(world.sender.user, event)
    submitting.choose(draft, Choices(edits=(anchored(Edit("disqualify", number), entrants[number]),)))
    assert erase(world) == 3
    assert traces(settings, "quill", "zofia", "name h") == ["name h"]
    assert list(EventPart.objects.filter(original__deleted_at=None)) == [spared]
    assessment = submitting.examine_draft(Draft.objects.get()).assessment
    assert [at.place for at in assessment.scored.placings if "erased" in at.entrant.members[0].id] == [None]


def test_a_posted_whole_loses_the_name_and_a_later_part_does_not_bring_it_back(world, event, settings):
    world.send_parts(event, "sessions")
    asked = parts.Whole(event).combined.questions[0]
    parts.answer_parts(world.sender, event, {asked.key: "1.0"})
    before = places(world.approve(world.send_parts(event)))
    erase(world)
    assert traces(settings, "quill", "zofia") == []
    again = parts.read_part(event, "zquill again.csv", ONE.replace(b"40", b"39"))
    parts.replace_part(world.sender, event.parts.get(key=1), again)
    sent = world.send_parts(event)
    assert (traces(settings, "quill", "zofia"), sent.open_questions) == ([], [])
    assert places(sent) == [before[0], f"erased-{world.organiser.accounts.get(player__erased=True).pk}", *before[2:]]
    assert list(verify()) == []


def test_the_export_has_their_rows_and_the_public_sees_nothing(world, event, client):
    player = world.player("zquill")
    held = export_player(world.secretary, player, reason="Asked")
    assert [(row["part"], row["place"], row["score"]) for row in held["parts"]] == [(1, 1, "60%"), (2, 2, "50%")]
    assert client.get(player.get_absolute_url()).status_code == 404
    assert "Quillfeather" not in client.get(f"/events/{event.pk}/").text
