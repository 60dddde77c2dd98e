import pytest

from registry.accounts.search import matching, search
from registry.models import Player
from registry.models.players import shown
from tests.support.world import FOUR_PAIRS
from titles.players.linking import link_players
from titles.standings.listing import standings_lines

EARNER, OTHER = "Zofia Quillfeather", "Åsa O'Brien-Lind"


@pytest.fixture
def played(world):
    world.post(entrants=("~Zofia_Quillfeather ~王小明", *FOUR_PAIRS, "~Åsa_O'Brien-Lind ~李大伟"))


def test_the_beginning_of_any_word_finds_those_who_earned_and_those_who_never_did(world, played):
    def names(found):
        return list(found.values_list("name", flat=True))

    public = Player.objects.filter(shown())
    for text, name in {"zof": EARNER, "quill z": EARNER, "王": "王小明"}.items():
        assert names(Player.objects.filter(matching(text))) == [name]
        assert names(Player.objects.filter(pk__in=search(text, public))) == [name]
    for text, name in {"as": OTHER, "Ås lin": OTHER, "o'bri": OTHER, "李": "李大伟"}.items():
        assert not search(text, public)
        assert names(Player.objects.filter(matching(text))) == [name]
        assert names(Player.objects.filter(pk__in=search(text, Player.objects.all()))) == [name]
    assert "Brien-Lind" in world.client(world.secretary).get("/admin/registry/player/?q=lin").text


def test_the_standings_give_a_players_accounts_in_one_order(world):
    players = []
    for code in ("AB", "A-Z"):
        organiser = world.sanction(code)
        world.sender = world.join(f"{code}@example.org", organiser)
        world.post("2026-05-20" if players else "2026-05-30", organiser=organiser)
        players.append(world.player("a", organiser))
    link_players(world.secretary, players[0], other=players[1], reason="One person")
    assert "A-Z:a;AB:a" in [line.accounts for line in standings_lines(None, print)]
