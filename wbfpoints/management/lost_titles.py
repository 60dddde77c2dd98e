"""A command has no preview, so it names each life title that it takes away."""

from collections.abc import Callable

from titles.effects import Effects


def warn_of_lost_titles(effects: Effects, say: Callable[[str], None], kept: bool = False) -> None:
    """`effects` has looked up its names."""
    outcome = "It is kept by a grant." if kept else "The secretary can keep it by a grant."
    for player, title, won_on in effects.lost_life_titles():
        name = effects.names[player]
        say(f"warning: the {title.name} of {name} (player {player}), won on {won_on}, loses its basis. {outcome}")
