"""A data folder and a backup of each release, opened on the database that the tests run on."""

import json
import os
import shutil
from itertools import product
from pathlib import Path

import pytest

from registry.models.results import Obstacle
from tests.releases.stored import stored
from tests.support.world import PASSWORD

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/interface.json"))
DATABASE = "postgresql" if os.environ.get("DATABASE_URL") else "sqlite"
pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def use(folder):
    """Runs in the upgraded installation: what it holds, and whether people can go on where they were."""
    from allauth.mfa.adapter import get_adapter
    from django.contrib.auth import authenticate
    from django.test import Client

    from registry.intake.checklist import reassess
    from registry.models import Submission
    from tests.releases.rankings import assert_same_ranking, assert_stored_as_today, changed_by_scoring_again
    from tests.support.commands import call

    expected = json.loads(Path(folder, "expected.json").read_text())
    held, found, client = expected["held"], stored(), Client(HTTP_HOST="localhost")
    for row in expected["tables"]["registry.submission"]:
        version = Submission.objects.get(pk=row["id"])
        assert_same_ranking(version, json.loads(row["packed_ranking"]))
        assert version.status != "waiting" or reassess(version).scored.placings == version.placings, version
    assert_stored_as_today()
    assert changed_by_scoring_again() == []
    assert_same_appearances(expected["tables"])
    result = client.get(f"/api/v1/results/{held['waiting']}", HTTP_AUTHORIZATION=f"Bearer {held['token']}").json()
    assert [(award["player_id"], award["points"]) for award in result["awards"]][:2] == [("new", "15"), ("c", "10.50")]
    assert "Name a" in client.get(f"/check/{held['certificate']}/").text
    secretary = authenticate(username="secretary@example.org", password=PASSWORD)
    assert get_adapter().decrypt(secretary.authenticator_set.get(type="totp").data["secret"]) == held["codes"]
    client.force_login(secretary, "django.contrib.auth.backends.ModelBackend")
    for version in found["tables"]["registry.submission"]:
        assert client.get(f"/admin/registry/submission/{version['id']}/").status_code == 200
    seen = reassess(Submission.objects.get(pk=held["waiting"])).awards_digest
    client.post(f"/admin/registry/submission/{held['waiting']}/approve/", {"seen": seen})
    assert ",ONE:new,15.00," in call("standings")[0]
    call("verify")
    print(json.dumps(found))


def assert_same_appearances(tables):
    from registry.accounts.appearances import appearances, seats_of
    from registry.models import Account

    people = {
        row["id"]: (row["organiser_id"], row["key"], row["name"]) for row in tables.get("registry.participant", ())
    }
    columns = ("submission_id", "place", "field_size", "role")
    released = {
        (*people[row["participant_id"]], *map(row.get, columns)) for row in tables.get("registry.appearance", ())
    }
    today = set()
    for one in appearances(seats_of(Account.objects.all())) if released else ():
        written, role = one.seat.spelling, one.seat.role.replace("counted", "player")
        account = written.account
        today.add((account.organiser_id, account.key, written.name, one.result.pk, one.place, one.field_size, role))
    assert today == released


def assert_same_sources(released, today):
    """Two dates stood for a roster and for the secretary, and roster lines are accounts now. Takes both out."""
    players = {row["id"]: row for row in today["registry.player"]}
    own = {row["home_id"]: row for row in today["registry.account"]}
    for row, detail in product(released["registry.player"], ("name", "country")):
        day, account, source = row.pop(f"{detail}_from"), own[row["id"]], f"{detail}_source"
        assert players[row["id"]][source] == (3 if day == "9999-12-31" and not row["erased"] else None)
        if day and day != "9999-12-31":
            given = (2, None) if day == "9999-12-30" else (1, day)
            assert (account[detail], account[source], account[f"{detail}_from"]) == (row[detail], *given)
    by_key = {(row["organiser_id"], row["key"]): row for row in own.values()}
    for line in released.pop("registry.rosterline", ()):
        account = by_key[line["organiser_id"], line["key"]]
        assert (account["name"], account["country"], account["name_source"]) == (line["name"], line["country"], 2)


def as_one_inbox(released, today):
    """Queries have joined the organisers' requests, above their keys, and both point at accounts."""
    requests, queries = released.setdefault("registry.request", []), released.pop("registry.query", [])
    accounts = {(row["organiser_id"], row["key"]): row["id"] for row in today["registry.account"]}
    own = {row["home_id"]: row["id"] for row in today["registry.account"]}
    offset = max((row["id"] for row in requests), default=0)
    for row in requests:
        row |= {"text": row.pop("reason"), "account_id": accounts[row["organiser_id"], row.pop("key")]}
    for row in queries:
        row |= {"id": offset + row["id"], "earlier_number": row["id"], "account_id": own.get(row.pop("player_id"))}
    moved = [row for row in today["registry.request"] if row["organiser_id"] is None]
    assert [{column: row[column] for column in queries[0]} for row in moved] == queries
    for action in released["registry.action"]:
        if action["subject_type"] == "registry.query":
            action["verb"] = action["verb"].replace("query.sent", "query.opened").replace("query.", "request.")
            action |= {"subject_type": "registry.request", "subject_id": offset + action["subject_id"]}


def unpack(release, database, folder):
    shutil.unpack_archive(release / f"{database}.zip", folder)
    return json.loads((folder / "expected.json").read_text())


def assert_whole(installation, expected, folder):
    """A migration may add tables, columns and rows. One that changes a released value must say so here."""
    found = json.loads(installation.python(f"from {__name__} import use; use({str(folder)!r})"))
    assert (found["reports"], found["files"]) == (expected["reports"], expected["files"])
    keys = {key["submission_id"]: key for key in found["tables"]["registry.requestkey"]}
    for version in found["tables"]["registry.submission"]:  # idempotency keys have a table of their own now
        key = keys.get(version["id"], {})
        version |= {"request_key": key.get("digest"), "request_options": key.get("options", "")}
    log = expected["tables"]["registry.action"]
    private = {one["subject_id"] for one in log if one["verb"] == "result.approved" and "message" not in one}
    for version in expected["tables"]["registry.submission"]:  # the first release's notes on approval are in the log
        if version["id"] in private:
            version["reason"] = ""
    for version in found["tables"]["registry.submission"]:  # it is a code now
        code, value = version["obstacle"], version["obstacle_value"]
        version["waits_because"] = code and Obstacle(code).label.format(value)
    for event in found["tables"]["registry.event"]:
        event["reason"] += event["move_refusal"] and f"The move was declined: {event['move_refusal']}"
    stated = {one["id"] for one in log if "arrived_at" in one["details"]}
    rows = (*found["tables"]["registry.event"], *found["tables"]["registry.submission"])
    assert {row["entered_id"] for row in rows} - {None} == stated
    proposed = {
        (table, row["id"]): row["proposed_table"]
        for table in ("registry.event", "registry.series")
        for row in found["tables"][table]
        if row["proposed_table"]
    }
    logged = [one for one in log if one["details"].get("proposed_table")]
    assert proposed == {(one["subject_type"], one["subject_id"]): one["details"]["proposed_table"] for one in logged}
    # People and rankings are rows now, which `use` has compared. A file's digest is of it as it was read.
    people = {row["id"]: row for row in expected["tables"].get("registry.participant", ())}
    accounts = {(row["organiser_id"], row["key"]): row["id"] for row in found["tables"]["registry.account"]}
    for sign in expected["tables"].get("registry.sign", ()):
        who = people[sign.pop("participant_id")]
        sign["account_id"] = accounts[who["organiser_id"], who["key"]]
    for version in expected["tables"]["registry.submission"]:
        del version["packed_ranking"], version["awards_digest"], version["places_digest"]
    for table in ("registry.participant", "registry.participantword", "registry.appearance"):
        expected["tables"].pop(table, None)
    for token in expected["tables"]["registry.token"]:  # its requests in one minute are counted in a cache now
        del token["uses"]
    expected["tables"]["titles.balancecount"] = expected["tables"].pop("titles.rung")
    assert_same_sources(expected["tables"], found["tables"])
    as_one_inbox(expected["tables"], found["tables"])
    for table, rows in expected["tables"].items():
        today = [{column: row[column] for column in rows[0]} for row in found["tables"][table]] if rows else []
        assert [row for row in rows if row not in today] == [], table


def test_the_record_has_something_in_each_of_our_tables(release, tmp_path):
    tables = unpack(release, DATABASE, tmp_path)["tables"]
    assert {table for table, rows in tables.items() if not rows} <= {
        "auth.group",
        "account.emailaddress",
        "account.emailconfirmation",
    }


def test_a_data_folder_opens_whole(release, installation):
    expected = unpack(release, DATABASE, installation.folder)
    if DATABASE == "postgresql":
        installation.sql((installation.folder / "database.sql").read_text())
    installation.run("verify")
    assert_whole(installation, expected, installation.folder)


@pytest.mark.parametrize("made_on", ["sqlite", "postgresql"])
def test_a_backup_opens_whole(release, made_on, installation):
    expected = unpack(release, made_on, installation.folder / "old")
    installation.run("restore", "old/backup.zip")
    assert_whole(installation, expected, installation.folder / "old")
