"""A command has no preview, so it names each life title that it takes away."""

from collections.abc import Callable, Iterable

from registry.models import Player
from titles.standings.effects import LostTitle


def warn_of_lost_titles(lost: Iterable[LostTitle], say: Callable[[str], None], kept: bool = False) -> None:
    outcome = "It is kept by a grant." if kept else "The secretary can keep it by a grant."
    for player, title, won_on in lost:
        name = Player.objects.get(pk=player).name
        say(f"warning: the {title.name} of {name} (player {player}), won on {won_on}, loses its basis. {outcome}")
