import re

import pytest
import requests

from tests.support.installation import wait_for
from tests.support.wizard import games_table
from tests.system.faults.visitors import Visitor

pytestmark = pytest.mark.xdist_group("faults")

GAMES = "/api/v1/wizard/games"


def test_games_sent_twice_at_once_count_once_and_the_worker_awards_their_month(site, meanwhile):
    token = re.search(r"wobp_[\w-]+", site.secretary.post("/admin/wizard/rulechange/token/", name="Games").text)[0]

    def send(path=GAMES, token=token, **body):
        try:
            answer = Visitor(site).request("POST", path, {"Authorization": f"Bearer {token}"}, **body)
        except requests.HTTPError as fault:
            answer = fault.response
        return answer.status_code, answer.json()

    def game(*players, key="Zoë's"):
        seats = [{"player": name, "place": place} for place, name in enumerate(players, 1)]
        return {"game": key, "played_at": "2026-03-11T12:00:00Z", "kind": "regular", "players": seats}

    file = {"file": ("games.csv", games_table("Zoë bob cy"))}
    both = [meanwhile(send, f"{GAMES}/file", files=file) for _ in range(2)]
    assert sorted((one.result()[1]["recorded"], one.result()[1]["skipped"]) for one in both) == [(0, 40), (40, 0)]
    good, short = game("Zoë", "bob", "cy"), game("Zoë", "bob", key="short")
    status, problem = send(json={"games": [good, short]})
    assert (status, problem["findings"][0]["where"]) == (422, "game 2, player 1")
    assert send(json={"games": [game("Zo\0ë", "bob", "cy", key="\0")]})[0] == 422
    assert [send(token=other, json={"games": [good]})[0] for other in ("wobp_unknown", site.token)] == [401, 403]
    assert site.count("wizard_game") == 40

    wait_for(lambda: site.count("wizard_month WHERE closed_at IS NOT NULL"), "the month's awards")
    paid = "wizard_award JOIN wizard_player p ON p.id = player_id"
    awards = site.sql(f"SELECT name FROM {paid} GROUP BY name ORDER BY sum(mp) DESC")
    assert awards == [("Zoë",), ("bob",), ("cy",)]
    assert "Zoë" in Visitor(site).get("/wizard/levels/").text
    assert [send(json={"games": [good]})[1]["recorded"] for _ in range(2)] == [1, 0]
