import html

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from registry.models import Action, Draft, Event, Original, Submission
from tests.support.world import FOUR_PAIRS, table

FACTS = {"event": "Open", "end_date": "2026-05-30", "kind": "pairs", "boards": 18}
GOOD = table(*FOUR_PAIRS, **FACTS)


def preview(client, data, url="/organiser/upload/"):
    response = client.post(url, {"file": SimpleUploadedFile("result.csv", data)}, follow=True)
    assert response.status_code == 200
    return response


def submit(client, response):
    assessment = response.context.get("assessment")
    seen = assessment.awards_digest if assessment else ""
    return client.post(response.request["PATH_INFO"], {"submit": "", "seen": seen}, follow=True)


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (GOOD[:-18], ["row 5", "cut off"]),
        (b'<?xml version="1.0"?>\n<USEBIO>\n<EVENT><PARTICIPANTS><PA', ["line 3", "cut off"]),
        (GOOD.replace(b"place", b"colour"), ["column", "place"]),
        (table("a b", "c d", "e A", **FACTS), ["row 4", "The id A appears here and at row 2"]),
        (GOOD.replace(b",4,g", b",9,g"), ["row 5", "Rows are missing"]),
        (GOOD.replace(b"2026-05-30", b"2026-06-02"), ["2 June 2026, is in the future"]),
        (GOOD.replace(b"2026-05-30", b"9999-12-31"), ["9999"]),
        (GOOD.replace(b"2026-05-30", b"2014-12-31"), ["no sanction on 31 December 2014"]),
        (b"\x89PNG\r\n\x1a\n\0\0", ["USEBIO"]),
    ],
)
def test_it_names_the_cause_and_changes_nothing(world, data, words):
    client, logged = world.client(world.sender), Action.objects.count()
    response = preview(client, data)
    for word in words:
        assert word in html.unescape(response.text)
    assert "Submit the result" not in response.text
    assert "was not submitted" in submit(client, response).text
    assert not any(model.objects.exists() for model in (Event, Submission, Original))
    assert Action.objects.count() == logged


def test_the_uploader_states_what_the_file_lacks_and_a_double_click_submits_once(world):
    client = world.client(world.sender)
    response = preview(client, table(*FOUR_PAIRS))
    assert "does not say how many boards" in response.text
    response = client.post(response.request["PATH_INFO"], FACTS | {"facts": ""}, follow=True)
    assert "By the end of 13 June 2026, UTC time" in response.text
    submit(client, response)
    submit(client, response)
    assert Submission.objects.get().points == 5200


def test_the_blank_table_can_be_filled_in_and_sent(world):
    client = world.client(world.sender)
    header = client.get("/organiser/results/blank.csv").content.decode("utf-8-sig").strip().split(",")
    filled = [{"place": "1", "id1": "a", "id2": "b"}, {"place": "2", "id1": "c", "id2": "d"}]
    lines = [header, *([row.get(column, "") for column in header] for row in filled)]
    data = "\n".join(map(",".join, lines)).encode()
    submit(client, preview(client, data, f"/organiser/events/{world.notify().pk}/upload/"))
    assert Submission.objects.get().points == 3000


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"ends_at": "2026-07-01T18:00"}, "must end after it starts"),
        ({"starts_at": "0001-01-01T00:00"}, "check the year"),
        ({"special_table": "10 20"}, "No place can earn more"),
        ({"special_table": "10,5 3"}, "is not a number of points"),
        ({"boards": "7", "special_table": "10"}, "too short"),
    ],
)
def test_a_bad_notification_is_explained(world, change, message):
    form = {
        "name": "Open",
        "kind": "pairs",
        "boards": 18,
        "starts_at": "2026-07-01T19:00",
        "ends_at": "2026-07-01T22:00",
    }
    assert message in world.client(world.sender).post("/organiser/events/new/", form | change).text
    assert not Event.objects.exists()


@pytest.mark.parametrize(
    ("files", "pasted", "words"),
    [(501, 0, "at most 500 files"), (0, 2 << 20, "more than 1 MB of text")],
)
def test_an_upload_over_a_limit_names_the_limit(world, settings, files, pasted, words):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 1 << 20
    form = {"file": [SimpleUploadedFile(f"{n}.csv", GOOD) for n in range(files)], "pasted": "x" * pasted}
    response = world.client(world.sender).post("/organiser/upload/", form)
    assert (response.status_code, words in response.text, Draft.objects.count()) == (400, True, 0)
