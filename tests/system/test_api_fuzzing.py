import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.support.installation import ROOT

pytestmark = [pytest.mark.server, pytest.mark.postgresql_is_enough]

MAKE_TOKEN = """
import datetime as dt
from titles.api_access import tokens
from tests.support.world import World

world = World()
world.post("2024-05-30")
# In one of these zones the walk-through's event, at two minutes to midnight, is still to come today.
world.organiser.time_zone = "UTC" if dt.datetime.now(dt.UTC).hour < 22 else "Asia/Tokyo"
world.organiser.save()
print(tokens.create_organiser_token(world.sender, world.sender.user.person, name="Test"))
print(dt.datetime.now(world.organiser.zone).date())
"""


@pytest.fixture
def site(installation):
    installation.environment["WBFPOINTS_API_RATE"] = "100000"
    installation.serve()
    installation.token, installation.today = installation.python(MAKE_TOKEN).split()
    return installation


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not on PATH")
def test_the_walk_through_in_the_docs_works(site, tmp_path):
    script = "\necho\n".join(re.findall(r"```sh\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL))
    given = os.environ | {"SITE": site.url, "TOKEN": site.token, "DAY": site.today}
    done = subprocess.run(["bash", "-ec", script], env=given, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    event, check, result, replacement, series = map(json.loads, done.stdout.splitlines()[:5])
    assert (check["valid"], check["event"]) == (True, event["id"])
    assert (result["status"], result["unnotified"]) == ("waiting", False)
    assert result["awards"][0] == {
        "field": "",
        "place": 1,
        "player_id": "11",
        "name": "Zoë Lund",
        "points": "15",
        "player": None,
    }
    assert (replacement["version"], replacement["awards"][0]["player_id"]) == (2, "13")
    assert series["event_count"] > 100
    _, added, planned, checked, whole, replaced, corrected = map(json.loads, filter(None, done.stdout.splitlines()[5:]))
    assert (added["plan"]["method"], planned["proposed_because"], checked["valid"]) == ("sessions", "", True)
    assert [step["place"] for step in whole["combined"]["entrants"][0]["way"]] == [2, 1]
    assert (whole["awards"][0]["player_id"], replaced["unsent"]) == ("13", True)
    assert (corrected["version"], corrected["awards"][0]["player_id"]) == (2, "11")


def test_schemathesis_finds_no_server_error(site, tmp_path):
    command = [
        *(sys.executable, "-m", "schemathesis.cli", "run", f"{site.url}/api/v1/openapi.json"),
        *("--header", f"Authorization: Bearer {site.token}", "--seed", "1", "--phases", "fuzzing"),
        *("--max-examples", os.environ.get("WBFPOINTS_API_EXAMPLES", "20"), "--suppress-health-check", "all"),
        *("--checks", "not_a_server_error,response_schema_conformance,status_code_conformance"),
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + site.server.log.read_text()
    assert re.search(r"\d{3} generated", done.stdout), done.stdout
