"""Short ways to name people, for the tests of who is who."""

from registry.intake.decisions import Choices
from registry.models import Account
from tests.support.world import day
from titles.players import bans, linking
from titles.players import services as players
from titles.rosters.services import take_roster_file


def take(world, text, organiser=None):
    data = f"id,name,country,old_id\n{text}\n".encode()
    return take_roster_file(world.sender, organiser or world.organiser, data=data)


def send(world, *rows, on="2026-05-30", **details):
    """An individual event. Each row is "id,name,country", or the beginning of that, best first."""
    lines = [f"{place},{row}{',' * (2 - row.count(','))}\n" for place, row in enumerate(rows, 1)]
    event = world.notify(on, kind="individual", **details)
    data = "".join(["place,id1,name1,country1\n", *lines]).encode()
    return world.send(event, data, at=event.ends_at, choices=Choices(answers={"same-ranking": "yes"}))


def post(world, *rows, **details):
    return world.approve(send(world, *rows, **details))


def account(world, player_ref, organiser=None):
    return Account.objects.get(organiser=organiser or world.organiser, player_ref=player_ref)


def details(world, player_ref, organiser=None):
    player = world.player(player_ref, organiser)
    return player.name, player.country, player.wbf_number


def ban(world, player):
    days = {"first_day": day("2026-05-01"), "last_day": day("2026-05-31")}
    return bans.ban_player(world.secretary, player, **days, reason="Ruled")


def link(world, kept, other):
    linking.link_players(world.secretary, kept, other=other, reason="One person")


def unlink(world, kept, other):
    linking.unlink_player(world.secretary, kept, other=other, reason="Two people")


def hide(world, player):
    players.set_hidden(world.secretary, player, hidden=True, reason="Asked")


def edit(world, player, **given):
    player.refresh_from_db()
    now = {name: getattr(player, name) for name in ("name", "country", "wbf_number")}
    players.edit_player(world.secretary, player, **now | given, reason="Asked")


def codes(found):
    return [finding.code for finding in found.findings]


class Platform:
    def __init__(self, world, sender=None):
        self.client, self.cursor = world.api_client(sender or world.sender), 0

    def get(self, path):
        return self.client.get(f"/api/v1{path}").json()

    def post(self, path, **body):
        return self.client.post(f"/api/v1{path}", body, "application/json").json()

    def news(self, *fields):
        page = self.get(f"/changes?cursor={self.cursor}")
        self.cursor = page["cursor"]
        return [tuple(item.get(name) for name in fields) for item in page["items"]]
